// The decoder and the steps, on random instruction words of every encoding.
#include "asm/encoder.h"
#include "emulator/fault.h"
#include "emulator/program.h"
#include "emulator/wave.h"

#include <gtest/gtest.h>
#include <random>
#include <set>

namespace swell::emulator {
namespace {

using Words = std::array<uint32_t, 3>;

std::optional<Decoded> decodeWords(std::span<const uint32_t> words, const Subtarget& target) {
  return decode({reinterpret_cast<const uint8_t*>(words.data()), words.size_bytes()}, target);
}

/// Calls `visit` on seeded random instructions. Sparse operand fields are more often valid.
template <class Visit>
void forRandomInstructions(const Subtarget& target, int trials, Visit visit) {
  std::mt19937 random(1);
  const auto sparse = [&] {
    uint32_t bits = ~0U;
    for (int draw = 0; draw < 3; ++draw)
      bits &= random();
    return bits;
  };
  for (int trial = 0; trial < trials; ++trial) {
    // Every encoding with many opcodes starts with a one, or with five of them after a zero.
    constexpr uint32_t kStarts[] = {0, 0x7c000000, 0xc0000000, 0xd4000000, 0xbe000000};
    const uint32_t start = kStarts[random() % std::size(kStarts)];
    const uint32_t free = start == 0 ? ~0U : (start & -start) - 1;
    const uint32_t low = trial % 2 == 0 ? sparse() : static_cast<uint32_t>(random());
    const Words words{start | (static_cast<uint32_t>(random()) & free & ~0xffffU) | (low & 0xffff),
                      trial % 3 == 0 ? static_cast<uint32_t>(random()) : sparse(), sparse()};
    if (auto decoded = decodeWords(words, target))
      visit(*decoded);
  }
}

TEST(Decoder, ReadsBackWhatTheEncoderWrites) {
  const Subtarget target(findProcessor("gfx1100"));
  std::set<Opcode> seen;
  forRandomInstructions(target, 150'000, [&](Decoded& decoded) {
    Encoding encoding;
    try {
      encoding = decoded.second ? encodeDual(decoded.first.view(), decoded.second->view(), target)
                                : encode(decoded.first.view(), target);
    } catch (const Error&) {
      return;
    }
    const auto words = std::span(encoding.words).first(encoding.size);
    const auto again = decodeWords(words, target);
    ASSERT_TRUE(again) << opcodeName(decoded.first.opcode);
    ASSERT_EQ(again->first.opcode, decoded.first.opcode);
    ASSERT_EQ(again->size, words.size_bytes());
    for (unsigned i = 0; i < decoded.first.operandCount; ++i)
      ASSERT_TRUE(!decoded.first.operands[i].isRegister() ||
                  again->first.operands[i].payload == decoded.first.operands[i].payload)
          << opcodeName(decoded.first.opcode);
    ASSERT_FALSE(decodeWords(words.first(words.size() - 1), target));
    seen.insert(info(decoded.first.opcode).base);
  });
  EXPECT_GT(seen.size(), 700U);
}

bool isKnownToBeMissing(std::string_view name) {
  for (std::string_view part :
       {"gws",           "gs_reg",       "ordered",      "_pck",         "_c_",   "msaa",
        "get_lod",       "gather4h",     "rfe",          "setkill",      "halt",  "wait_event",
        "saved",         "src2",         "s_scratch",    "setvskip",     "tr_b6", "global_load_tr",
        "barrier_state", "barrier_init", "barrier_join", "barrier_leave"})
    if (name.find(part) != std::string_view::npos)
      return true;
  return name.ends_with("_c");
}

/// Any operands that the opcode accepts.
DecodedInst instanceOf(Opcode opcode) {
  DecodedInst inst{.opcode = opcode};
  for (const OperandInfo& slot : operandInfo(opcode)) {
    Operand& operand = inst.operands[inst.operandCount++];
    operand = physical(slot.operandClass == OperandClass::Vgpr ? reg::kVgpr0 : reg::kSgpr0,
                       std::max<unsigned>(slot.dwords, 1));
    if (slot.operandClass == OperandClass::Field)
      operand = imm(slot.role != OperandRole::Dmask         ? 0
                    : mnemonic(opcode).ends_with("cmpswap") ? 3
                                                            : 1);
    // The operands of an F8F6F4 product have as many registers as their format has bits.
    if (opcodeName(opcode).find("F8F6F4") != std::string_view::npos &&
        (slot.role == OperandRole::Cbsz || slot.role == OperandRole::Blgp))
      operand = imm(8 - inst.operands[slot.role == OperandRole::Cbsz ? 1 : 2].dwords);
  }
  return inst;
}

constexpr const char* kProcessors[] = {"tahiti",  "hawaii",  "fiji",   "gfx900",  "gfx908",
                                       "gfx90a",  "gfx942",  "gfx950", "gfx1010", "gfx1030",
                                       "gfx1100", "gfx1151", "gfx1200"};

Subtarget targetOf(const char* name, bool wave64) {
  Subtarget target(findProcessor(name));
  target.applyFeatures(wave64 ? "+wavefrontsize64" : "");
  return target;
}

TEST(Steps, EveryOpcodeHasSemantics) {
  std::set<Opcode> seen;
  for (const char* name : kProcessors) {
    for (const bool wave64 : {false, true}) {
      const Subtarget target = targetOf(name, wave64);
      for (unsigned number = 0; number < kOpcodeCount; ++number) {
        const auto opcode = static_cast<Opcode>(number);
        const std::string_view spelling = opcodeName(opcode);
        // An alias never comes from the decoder, and M0 names only barriers that GFX12 lacks.
        if (!isAvailable(opcode, target) || !seen.insert(opcode).second ||
            isKnownToBeMissing(mnemonic(opcode)) || spelling.ends_with("_term") ||
            spelling.ends_with("_soft") || spelling.ends_with("_return") ||
            spelling.ends_with("_M0") ||
            (isDpp(info(opcode).variant) &&
             (has(opcode, OpcodeFlag::ReadsM0) || spelling.starts_with("V_NOP"))))
          continue;
        EXPECT_NO_THROW(prepareStep(instanceOf(opcode), target, {.agprs = kFirstAgpr}))
            << spelling << " on " << name;
      }
    }
  }
}

/// Whatever its bits are, an instruction runs or faults, and writes only registers that it names.
void runRandomInstructions(const Subtarget& target) {
  constexpr unsigned kVgprs = 64;
  const unsigned waveSize = target.waveSize();
  Memory memory;
  Device device{.memory = &memory, .target = target};
  WorkGroup group;
  std::vector<uint32_t> initial(size_t{kVgprs} * waveSize);
  fillWithJunk(initial, 0);
  unsigned completed = 0;
  forRandomInstructions(target, 40'000, [&](const Decoded& decoded) {
    Wave wave{.laneCount = waveSize,
              .allocated = {.vgprs = kVgprs},
              .vgprs = {initial.begin(), initial.end()},
              .device = &device,
              .group = &group};
    fillWithJunk(wave.scalars, completed);
    wave.scalars[kM0] = 0;
    try {
      const Step step = prepareStep(decoded.first, target, wave.allocated);
      step.execute(wave, step);
      ++completed;
      RegisterSet named = step.touched;
      named.add(step.result);
      for (unsigned vgpr = 0; vgpr < kVgprs; ++vgpr)
        ASSERT_TRUE(named.contains(kFirstVgpr + vgpr) ||
                    std::equal(wave.vgpr(vgpr), wave.vgpr(vgpr + 1), &initial[vgpr * waveSize]))
            << opcodeName(step.opcode);
    } catch (const Fault&) {
    }
  });
  EXPECT_GT(completed, 1000U) << target.processor->name;
}

TEST(Steps, RandomInstructionsStayInTheirRegisters) {
  for (const char* name : {"hawaii", "gfx900", "gfx950", "gfx1030", "gfx1100", "gfx1200"})
    runRandomInstructions(targetOf(name, false));
  runRandomInstructions(targetOf("gfx1200", true));
}

} // namespace
} // namespace swell::emulator
