// The `does` column agrees with the other columns, which llvm-mc checks.
#include "target/opcode_facts.h"

#include <algorithm>
#include <gtest/gtest.h>

namespace swell {
namespace {

template <class Visit>
void forEachMachineOpcode(Visit visit) {
  for (unsigned index = 0; index < kOpcodeCount; ++index) {
    if (auto opcode = static_cast<Opcode>(index); info(opcode).format != Format::Pseudo) {
      SCOPED_TRACE(opcodeName(opcode));
      visit(opcode, factsOf(opcode));
    }
  }
}

TEST(OpcodeFacts, AnAccessFillsItsRegisters) {
  forEachMachineOpcode([](Opcode opcode, const OpcodeFacts& facts) {
    Format format = info(opcode).format;
    int data =
        std::max(operandIndex(opcode, OperandRole::Vdst), operandIndex(opcode, OperandRole::Vdata));
    if (!isVectorMemory(format) || format == Format::Mimg || data < 0 || facts.channels != 0 ||
        facts.has(Trait::Transposes))
      return;
    bool compares =
        facts.atomic == AtomicAction::CompareSwap || facts.atomic == AtomicAction::FloatCompareSwap;
    EXPECT_EQ(operandInfo(opcode)[data].dwords,
              divideRoundingUp(facts.accessBytes(), 4) * (1 + compares));
  });
}

TEST(OpcodeFacts, AnAtomicHasAnOperation) {
  forEachMachineOpcode([](Opcode opcode, const OpcodeFacts& facts) {
    if (info(opcode).format != Format::Ds) {
      EXPECT_EQ(has(opcode, OpcodeFlag::Atomic), facts.atomic != AtomicAction::None);
    }
  });
}

TEST(OpcodeFacts, OppositeComparesShareNoOutcome) {
  forEachMachineOpcode([](Opcode opcode, const OpcodeFacts& facts) {
    if (info(opcode).inverted == Opcode::None)
      return;
    unsigned possible = kLess | kEqual | kGreater | (facts.types[0].isFloat() ? kUnordered : 0);
    EXPECT_EQ((facts.outcomes ^ factsOf(info(opcode).inverted).outcomes) & possible, possible);
  });
}

TEST(OpcodeFacts, AProductHasAShape) {
  forEachMachineOpcode([](Opcode opcode, const OpcodeFacts& facts) {
    EXPECT_EQ(has(opcode, OpcodeFlag::Matrix), facts.side != 0 && facts.depth != 0);
  });
}

TEST(OpcodeFacts, OtherOpcodesHaveNone) {
  for (Opcode opcode : {Opcode::G_ADD, Opcode::COPY, Opcode::None})
    EXPECT_TRUE(does(opcode, Action::Other) && factsOf(opcode).accessBytes() == 0);
}

} // namespace
} // namespace swell
