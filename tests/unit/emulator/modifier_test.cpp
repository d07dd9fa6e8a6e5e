// No modifier is ignored in silence. Each bit of each vector encoding is flipped in turn; where
// that changes only a modifier, the instruction must then fault, or give another result on some
// input.
#include "asm/assembly_syntax.h"
#include "asm/encoder.h"
#include "emulator/fault.h"
#include "emulator/program.h"
#include "emulator/wave.h"

#include <gtest/gtest.h>
#include <map>
#include <random>
#include <regex>
#include <set>

namespace swell::emulator {
namespace {

/// Modifiers that the manuals give no effect on a result, as patterns for "OPCODE modifier".
constexpr const char* kWithoutEffect[] = {
    // A compare's clamp only asks for an exception. Some compares do not look at their sources, or
    // not at their signs.
    "V_CMP.* clamp",
    "V_CMPS?X?_(F|T|TRU)_.*",
    "V_CMPS?X?_[OU]_F.* (neg|abs):.",
    // These are even functions of that source.
    "V_(COS|FREXP_EXP|TRIG_PREOP)_.* (neg|abs):0",
    // Only the low bits of that source count, or the other source is an unsigned byte.
    "V_CMPX?_CLASS_.* (neg|abs|sext):1",
    "V_((LSHL|LSHR|ASHR)REV_...|CVT_F32_UBYTE0|CVT_OFF_F32_I4|FFBL_B32)_sdwa sext:0",
    "V_(AND_B32|MUL_HI_U32_U24)_sdwa sext:.",
    // A byte, read as a float, is a denormal or with its sign a NaN, and both convert to zero.
    "V_CVT_(FLR_|RPI_|NORM_)?[IU].._F.._sdwa sext:0",
    // The result is within [0, 1].
    "V_TRIG_PREOP_F64_e64 clamp",
    // From GFX11, which is where these forms are, a float dot product ignores clamp.
    "V_(DOT2_F16_F16|DOT4_F32_|DOT2_F32_B?F16_(e64_)?dpp).* clamp",
    // A scale is only an exponent.
    "V_CVT_SCALEF32_.* (neg|abs):[12]",
    // The operand has no halves to choose between.
    "V_(S?WMMAC?|DOT[48]|PK_MOV)_.* op_sel_hi:.",
    "V_DOT2_[FIU]32_.* op_sel_hi:2",
};

struct Instance {
  Encoding encoding;
  unsigned vgprs = 0;
};

uint32_t fieldFor(Opcode opcode, OperandRole role, const DecodedInst& inst, unsigned selection) {
  using enum OperandRole;
  constexpr uint32_t kOwnLaneOfQuad = 0xe4;
  constexpr uint32_t kOwnLaneOfEight = 0xfac688;
  if (role == SdwaResult)
    return sdwa::kDword;
  if (role == DppRowMask || role == DppBankMask)
    return 0xf;
  if (role == DppControl)
    return operandInfo(opcode)[0].dwords > 1 ? kRowBroadcast : kOwnLaneOfQuad;
  if (role == SdwaSource0 || role == SdwaSource1)
    return selection;
  if (role == TruthTable)
    return 0x96;
  // The operands of an F8F6F4 product have as many registers as their format has bits.
  if ((role == Cbsz || role == Blgp) && opcodeName(opcode).find("F8F6F4") != std::string_view::npos)
    return 8 - inst.operands[role == Cbsz ? 1 : 2].dwords;
  return role == Dpp8Selectors ? kOwnLaneOfEight : 0;
}

/// Each operand has registers of its own. Empty if that cannot be encoded, as with AGPRs.
std::optional<Instance> instanceOf(Opcode opcode, unsigned selection, const Subtarget& target) {
  DecodedInst inst{.opcode = opcode};
  unsigned next = 0;
  for (const OperandInfo& slot : operandInfo(opcode)) {
    Operand operand = physical(reg::sgpr(2 * inst.operandCount), slot.dwords);
    if (slot.tied) {
      operand = inst.operands[slot.tiedToSecond];
    } else if (slot.operandClass == OperandClass::Field) {
      operand = imm(fieldFor(opcode, slot.role, inst, selection));
    } else if (slot.operandClass == OperandClass::LaneMask) {
      operand = physical(reg::kVccLo, target.laneMaskDwords());
    } else if (slot.operandClass == OperandClass::Vgpr ||
               slot.operandClass == OperandClass::VectorSource) {
      operand = physical(reg::vgpr(next), slot.dwords);
      next += alignUp(unsigned{slot.dwords}, 2u);
    }
    if (has(opcode, OpcodeFlag::HasOpSelHi) && isSource(slot.role))
      operand.flags.set(OperandFlag::OpSelHi);
    inst.operands[inst.operandCount++] = operand;
  }
  try {
    return Instance{encode(inst.view(), target), next};
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::optional<DecodedInst> decodeOne(const Encoding& encoding, const Subtarget& target) {
  const auto decoded = decode(
      {reinterpret_cast<const uint8_t*>(encoding.words.data()), size_t{4} * encoding.size}, target);
  return decoded ? std::optional(decoded->first) : std::nullopt;
}

/// The modifier in which alone two instructions differ, or nothing.
std::string modifierBetween(const DecodedInst& a, const DecodedInst& b) {
  if (a.opcode != b.opcode)
    return {};
  std::string found = a.flags == b.flags ? "" : b.flags.has(InstFlag::Clamp) ? "clamp" : "omod";
  constexpr std::pair<OperandFlag, const char*> kNames[] = {{OperandFlag::Neg, "neg"},
                                                            {OperandFlag::Abs, "abs"},
                                                            {OperandFlag::OpSel, "op_sel"},
                                                            {OperandFlag::OpSelHi, "op_sel_hi"},
                                                            {OperandFlag::Sext, "sext"}};
  const auto slots = operandInfo(a.opcode);
  for (unsigned i = 0; i < a.operandCount; ++i) {
    if (a.operands[i].withoutModifiers() != b.operands[i].withoutModifiers())
      return {};
    const int source = static_cast<int>(slots[i].role) - static_cast<int>(OperandRole::Src0);
    for (auto [flag, name] : kNames)
      if (found.empty() && a.operands[i].has(flag) != b.operands[i].has(flag))
        found = source < 0 ? fmt::format("{}:result", name) : fmt::format("{}:{}", name, source);
  }
  return found;
}

/// A dword that is an interesting number, whatever type it is read as.
uint32_t randomDword(std::mt19937& random) {
  const auto bits = static_cast<uint32_t>(random());
  const auto near = [&](uint32_t one, unsigned fraction, unsigned sign) {
    const auto more = static_cast<uint32_t>(random());
    return (more >> 31 << sign) | (one - (4U << fraction) + more % (12U << fraction));
  };
  switch (random() % 8) {
  case 0:
    return near(0x3f800000, 23, 31);
  case 1:
    return near(0x3ff00000, 20, 31);
  case 2:
  case 3:
    return near(0x3c00, 10, 15) << 16 | near(0x3c00, 10, 15);
  case 4:
    return (bits % 9 - 4) ^ (bits & 0x80000000);
  case 5:
    return bits % 2 != 0 ? 0x7fffffff - bits % 64 : bits | 0x7ff87e00;
  default:
    return bits;
  }
}

class Bench {
public:
  explicit Bench(const Subtarget& target) : device_{.memory = &memory_, .target = target} {
    std::mt19937 random(1);
    for (uint32_t& dword : pool_)
      dword = randomDword(random);
  }

  /// Whether the two differ in what they leave, or in whether they fault.
  bool tellsApart(const DecodedInst& a, const DecodedInst& b, unsigned vgprs) {
    const unsigned rounds = has(a.opcode, OpcodeFlag::Matrix) ? 4 : kRounds;
    try {
      const Step first = prepareStep(a, device_.target, {});
      const Step second = prepareStep(b, device_.target, {});
      for (unsigned round = 0; round < rounds; ++round) {
        const Wave x = run(first, vgprs, round);
        const Wave y = run(second, vgprs, round);
        if (x.vgprs != y.vgprs || x.scalars != y.scalars)
          return true;
      }
    } catch (const Fault&) {
      return true;
    }
    return false;
  }

private:
  static constexpr unsigned kRounds = 48;

  Wave run(const Step& step, unsigned vgprs, unsigned round) {
    const unsigned lanes = device_.target.waveSize();
    const auto* start = pool_.data() + size_t{131} * round;
    Wave wave{.laneCount = lanes,
              .allocated = {.vgprs = vgprs},
              .vgprs = {start, start + size_t{vgprs} * lanes},
              .device = &device_,
              .group = &group_};
    // Equal sources, and small floats that a matrix product does not turn into NaNs.
    for (size_t i = 0; i < wave.vgprs.size(); ++i) {
      if (has(step.opcode, OpcodeFlag::Matrix) && round % 2 == 0)
        wave.vgprs[i] &= 0xb7b7b7b7;
      else if (round % 8 == 7)
        wave.vgprs[i] = start[i % lanes];
    }
    std::copy_n(start, kExec, wave.scalars.begin());
    wave.scalars[kM0] = 0;
    wave.scalars[kExec] = has(step.opcode, OpcodeFlag::Matrix) || round % 2 == 0 ? ~0U : 0x5a5a5a5a;
    wave.scalars[kExec + 1] = lanes == 64 ? wave.scalars[kExec] : 0;
    // omod works only with IEEE mode off and denormal results flushed.
    wave.mode.bits = round % 4 == 3 ? FloatMode().bits : FloatMode::kDx10Clamp;
    step.execute(wave, step);
    return wave;
  }

  Memory memory_;
  Device device_;
  WorkGroup group_;
  std::vector<uint32_t> pool_ = std::vector<uint32_t>(1 << 16);
};

struct Survey {
  std::set<Opcode> seen;
  /// For each "OPCODE modifier": whether it has made a difference.
  std::map<std::string, bool> matters;

  void add(Opcode opcode, unsigned selection, const Subtarget& target, Bench& bench) {
    const auto instance = instanceOf(opcode, selection, target);
    const auto plain = instance ? decodeOne(instance->encoding, target) : std::nullopt;
    if (!plain)
      return;
    seen.insert(opcode);
    for (unsigned bit = 0; bit < 32 * instance->encoding.size; ++bit) {
      Encoding flipped = instance->encoding;
      flipped.words[bit / 32] ^= 1U << bit % 32;
      const auto modified = decodeOne(flipped, target);
      const std::string modifier = modified ? modifierBetween(*plain, *modified) : "";
      if (modifier.empty())
        continue;
      bool& found = matters[fmt::format("{} {}", opcodeName(plain->opcode), modifier)];
      found = found || bench.tellsApart(*plain, *modified, instance->vgprs);
    }
  }
};

TEST(Modifiers, EachIsModelledOrFaults) {
  Survey survey;
  for (const char* name : {"gfx950", "gfx942", "gfx90a", "gfx1200", "gfx1151", "gfx1030", "gfx1010",
                           "gfx900", "fiji", "hawaii", "tahiti"}) {
    const Subtarget target(findProcessor(name));
    Bench bench(target);
    for (unsigned number = 0; number < kOpcodeCount; ++number) {
      const auto opcode = static_cast<Opcode>(number);
      if (!has(opcode, OpcodeFlag::Valu) || !isAvailable(opcode, target) ||
          survey.seen.contains(opcode))
        continue;
      survey.add(opcode, sdwa::kDword, target, bench);
      if (info(opcode).variant == Variant::Sdwa)
        survey.add(opcode, sdwa::kByte0, target, bench);
    }
  }
  std::set<std::string> ignored;
  for (const auto& [name, matters] : survey.matters)
    if (!matters)
      ignored.insert(name);
  EXPECT_GT(survey.seen.size(), 2000U);
  EXPECT_GT(survey.matters.size(), 8000U);
  for (const char* pattern : kWithoutEffect) {
    const std::regex known(pattern);
    EXPECT_NE(
        std::erase_if(ignored, [&](const auto& each) { return std::regex_match(each, known); }), 0U)
        << pattern << " is no longer needed";
  }
  for (const std::string& each : ignored)
    ADD_FAILURE() << "ignored: " << each;
}

} // namespace
} // namespace swell::emulator
