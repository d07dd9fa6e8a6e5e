// The whole opcode table against llvm-mc, on one processor of each instruction set. With random
// operands, llvm-mc and our own parser must make the encoder's bytes of the printer's text, and
// both decoders must find the instruction in those bytes.
#include "asm/instruction_printer.h"
#include "unit/asm/instructions.h"

#include <gtest/gtest.h>

namespace swell {

// GoogleTest looks for this name.
// NOLINTNEXTLINE(readability-identifier-naming, misc-use-internal-linkage)
void PrintTo(const Subtarget& target, std::ostream* out) {
  *out << target.processor->name;
}

namespace {

struct Cases {
  std::vector<Opcode> opcodes;
  std::vector<std::string> texts;
  std::vector<Encoding> encodings;

  /// Draws operands until they break no rule, such as that of the constant bus.
  void add(Opcode opcode, Generator& generator, const Subtarget& target) {
    std::string reason;
    for (unsigned tries = 0; tries < 500; ++tries) {
      AssemblyStatement statement = generator.make(opcode, tries);
      try {
        encodings.push_back(encode(statement.view(), target));
      } catch (const Error& error) {
        reason = error.what();
        continue;
      }
      opcodes.push_back(opcode);
      return printInstruction(texts.emplace_back(), statement.view(), target);
    }
    ADD_FAILURE() << reason;
  }
};

std::string reencoded(const Encoding& encoding, const Subtarget& target) {
  std::optional<Decoded> decoded = decode(
      {reinterpret_cast<const uint8_t*>(encoding.words.data()), encoding.size * sizeof(uint32_t)},
      target);
  if (!decoded)
    return "not decoded";
  try {
    return bytesOf(decoded->second
                       ? encodeDual(decoded->first.view(), decoded->second->view(), target)
                       : encode(decoded->first.view(), target));
  } catch (const Error& error) {
    return error.what();
  }
}

/// Without the suffixes, which llvm-mc prints only for some instructions.
std::string_view firstWord(std::string_view text) {
  text = text.substr(0, text.find(' '));
  for (std::string_view suffix : {"_dpp", "_sdwa", "_e32", "_e64"})
    text.remove_suffix(text.ends_with(suffix) ? suffix.size() : 0);
  return text;
}

void expectAgreement(const Cases& cases, const Subtarget& target) {
  std::vector<std::string> bytes;
  for (const Encoding& encoding : cases.encodings)
    bytes.push_back(bytesOf(encoding));
  std::vector<std::string> assembled = askLlvm(cases.texts, target);
  bool disassembles = target.atLeast(Generation::Gfx8);
  std::vector<std::string> disassembled = disassembles ? askLlvm(bytes, target, true) : cases.texts;
  std::string faults;
  for (size_t i = 0; i < bytes.size(); ++i) {
    auto expect = [&](std::string_view who, std::string_view got, std::string_view wanted) {
      if (got != wanted)
        faults += fmt::format("{}: {} gives '{}', not {}\n", cases.texts[i], who, got, wanted);
    };
    std::string_view text = cases.texts[i];
    if (text.starts_with(".long")) {
      text.remove_prefix(text.find("; ") + 2);
      expect("its words", std::to_string(std::stoul(cases.texts[i].substr(6), nullptr, 0)),
             std::to_string(cases.encodings[i].words[0]));
    } else {
      expect("llvm-mc", assembled[i], bytes[i]);
      expect("its disassembler", firstWord(disassembled[i]), firstWord(text));
    }
    expect("the decoder", reencoded(cases.encodings[i], target), bytes[i]);
    if (operandIndex(cases.opcodes[i], OperandRole::Target) < 0)
      expect("the parser", assembleOurselves(text, target), bytes[i]);
  }
  EXPECT_TRUE(faults.empty()) << faults;
}

/// The first processor of each instruction set, and wave64 where there is a choice.
std::vector<Subtarget> representatives() {
  std::vector<Subtarget> targets;
  uint32_t seen = 0;
  for (const Processor& processor : processors()) {
    uint32_t set = 1u << static_cast<unsigned>(processor.instructionSet);
    if ((std::exchange(seen, seen | set) & set) == 0)
      targets.emplace_back(processor);
  }
  for (const char* name : {"gfx1030", "gfx1100", "gfx1200"})
    targets.push_back(targetOf(name, "+wavefrontsize64"));
  return targets;
}

/// For each opcode, an instance in the text of the first processor that has it.
const Cases& samples() {
  static const Cases kSamples = [] {
    Cases cases;
    std::vector<Subtarget> targets = representatives();
    for (unsigned i = 0; i < kOpcodeCount; ++i) {
      auto opcode = static_cast<Opcode>(i);
      auto target =
          std::ranges::find_if(targets, [&](const Subtarget& t) { return isAvailable(opcode, t); });
      if (target == targets.end())
        continue;
      Generator generator(*target);
      cases.add(opcode, generator, *target);
    }
    return cases;
  }();
  return kSamples;
}

class Table : public testing::TestWithParam<Subtarget> {};

TEST_P(Table, EveryOpcodeThatItHas) {
  const Subtarget& target = GetParam();
  Generator generator(target);
  Cases cases;
  for (unsigned i = 0; i < kOpcodeCount; ++i)
    if (isAvailable(static_cast<Opcode>(i), target))
      cases.add(static_cast<Opcode>(i), generator, target);
  EXPECT_GT(cases.texts.size(), 1000u);
  expectAgreement(cases, target);
}

/// llvm-mc may take the text for another instruction, as `v_add_u32` is two. Then so must we.
TEST_P(Table, NoOpcodeThatItLacks) {
  const Subtarget& target = GetParam();
  // Where these are gone, llvm-mc reads them as their unsigned neighbours.
  constexpr Opcode kAliases[] = {Opcode::V_MUL_LO_I32_e64, Opcode::V_DOT4_I32_I8,
                                 Opcode::V_DOT8_I32_I4};
  std::vector<std::string> texts;
  for (size_t i = 0; i < samples().texts.size(); ++i)
    if (!isAvailable(samples().opcodes[i], target) &&
        std::ranges::count(kAliases, samples().opcodes[i]) == 0)
      texts.push_back(samples().texts[i]);
  std::vector<std::string> assembled = askLlvm(texts, target);
  std::string faults;
  for (size_t i = 0; i < texts.size(); ++i)
    if (!assembled[i].empty() && assembled[i] != assembleOurselves(texts[i], target))
      faults += fmt::format("{}: llvm-mc gives {}\n", texts[i], assembled[i]);
  EXPECT_TRUE(faults.empty()) << faults;
}

INSTANTIATE_TEST_SUITE_P(Each, Table, testing::ValuesIn(representatives()), [](const auto& test) {
  std::string name = fmt::format("{}_wave{}", test.param.processor->name, test.param.waveSize());
  std::ranges::replace(name, '-', '_');
  return name;
});

Cases everyDualPair(const Subtarget& target) {
  Generator generator(target);
  Cases cases;
  for (unsigned x = 0; x < kFirstDualNumberOnlyForY; ++x) {
    for (unsigned y = 0; y < 32; ++y) {
      auto exists = [&](Opcode half) { return half != Opcode::None && isAvailable(half, target); };
      for (unsigned made = 0; made < 2 && exists(findDualOpcode(x)) && exists(findDualOpcode(y));) {
        AssemblyStatement first = generator.make(findDualOpcode(x));
        AssemblyStatement second = generator.make(findDualOpcode(y));
        // llvm-mc counts vcc_lo twice where the other half reads it as a lane mask.
        if (first.operands[1] == physical(reg::kVccLo) ||
            second.operands[1] == physical(reg::kVccLo))
          continue;
        try {
          cases.encodings.push_back(encodeDual(first.view(), second.view(), target));
        } catch (const Error&) {
          continue;
        }
        cases.opcodes.push_back(first.opcode);
        printDual(cases.texts.emplace_back(), first.view(), second.view(), target);
        ++made;
      }
    }
  }
  return cases;
}

TEST(Encoding, EveryDualPair) {
  for (auto [name, count] : {std::pair("gfx1100", 13u * 16), std::pair("gfx1200", 12u * 15)}) {
    Cases cases = everyDualPair(targetOf(name));
    EXPECT_EQ(cases.texts.size(), 2 * count);
    expectAgreement(cases, targetOf(name));
  }
}

TEST(Encoding, RefusesAConstantThatTheLiteralWouldChange) {
  AssemblyStatement move{Opcode::S_MOV_B64, {}, {physical(0, 2), imm(-100)}};
  EXPECT_THROW(encode(move.view(), targetOf("gfx1100")), Error);
  AssemblyStatement floor{Opcode::V_FLOOR_F64_e32, {}, {physical(reg::kVgpr0, 2), imm(100)}};
  EXPECT_THROW(encode(floor.view(), targetOf("gfx1100")), Error);
}

} // namespace
} // namespace swell
