// The links between opcodes, and the look-ups. Encodings are tested in unit/asm.
#include "target/opcodes.h"

#include <gtest/gtest.h>

namespace swell {
namespace {

using enum Opcode;

Subtarget targetOf(std::string_view name) {
  return Subtarget(findProcessor(name));
}

TEST(Opcodes, AProcessorHasTheFeaturesThatItsOpcodesNeed) {
  for (const Processor& processor : processors()) {
    for (unsigned i = 0; i < kOpcodeCount; ++i) {
      const OpcodeInfo& row = info(static_cast<Opcode>(i));
      bool isInSet = (row.availability >> static_cast<unsigned>(processor.instructionSet) & 1) != 0;
      EXPECT_TRUE(!isInSet || row.needs == Feature::Count || processor.features.has(row.needs))
          << opcodeName(static_cast<Opcode>(i)) << " on " << processor.name;
    }
  }
}

TEST(Opcodes, EachIsFoundByItsNumberAndItsMnemonic) {
  for (const Processor& processor : processors()) {
    Subtarget target(processor);
    for (unsigned i = 0; i < kOpcodeCount; ++i) {
      auto opcode = static_cast<Opcode>(i);
      if (!isAvailable(opcode, target))
        continue;
      std::string_view name = opcodeName(opcode);
      Opcode found = findOpcode(target, info(opcode).format, opcodeNumber(opcode, target));
      ASSERT_TRUE(found != None) << name << " on " << processor.name;
      ASSERT_EQ(mnemonic(found, target), mnemonic(opcode, target)) << processor.name;
      found = findMnemonic(mnemonic(opcode, target), target);
      ASSERT_TRUE(found != None) << name << " on " << processor.name;
    }
  }
}

TEST(Opcodes, LinksLeadBack) {
  for (unsigned i = 0; i < kOpcodeCount; ++i) {
    auto opcode = static_cast<Opcode>(i);
    const OpcodeInfo& row = info(opcode);
    std::string_view name = opcodeName(opcode);
    EXPECT_TRUE(withVariant(row.base, row.variant, has(opcode, OpcodeFlag::AtomicReturn)) ==
                    opcode ||
                row.format == Format::Pseudo)
        << name;
    EXPECT_TRUE(row.commuted == None || info(row.commuted).commuted == opcode) << name;
    EXPECT_TRUE(row.inverted == None || info(row.inverted).inverted == opcode) << name;
  }
}

TEST(Opcodes, AMnemonicMeansWhatTheProcessorMeansByIt) {
  EXPECT_TRUE(findMnemonic("v_add_u32", targetOf("fiji")) == V_ADD_CO_U32_e64);
  EXPECT_TRUE(findMnemonic("v_add_u32", targetOf("gfx900")) == V_ADD_U32_e64);
  EXPECT_TRUE(findMnemonic("s_load_dword", targetOf("gfx1100")) == S_LOAD_DWORD_IMM);
  EXPECT_TRUE(findMnemonic("v_mac_f32", targetOf("gfx1100")) == None);
}

TEST(Opcodes, ComparesMirrorAndInvert) {
  EXPECT_TRUE(info(V_CMP_NLT_F32_e64).commuted == V_CMP_NGT_F32_e64);
  EXPECT_TRUE(info(V_CMP_LT_F32_e32).inverted == V_CMP_NLT_F32_e32);
  EXPECT_TRUE(info(V_CMP_LT_I32_e32).inverted == V_CMP_GE_I32_e32);
  EXPECT_TRUE(info(S_CMP_EQ_U32).inverted == S_CMP_LG_U32);
  EXPECT_TRUE(info(V_CMP_CLASS_F32_e64).commuted == None);
}

TEST(Opcodes, MirNamesHaveTheirSpellingSuffixes) {
  Subtarget gfx1100 = targetOf("gfx1100");
  EXPECT_EQ(mirName(V_FMA_F16_e64, gfx1100), "V_FMA_F16_gfx9_fake16_e64");
  EXPECT_EQ(mirName(V_FMA_LEGACY_F16_e64, targetOf("fiji")), "V_FMA_F16_e64");
  EXPECT_EQ(mirName(V_CMPX_EQ_U16_nosdst_e32, gfx1100), "V_CMPX_EQ_U16_fake16_nosdst_e32");
  EXPECT_EQ(mirName(DS_READ_B32, gfx1100), "DS_READ_B32_gfx9");
  EXPECT_EQ(mirName(DS_READ_B32, targetOf("fiji")), "DS_READ_B32");
  EXPECT_EQ(mirName(BUFFER_LOAD_DWORD_OFFEN, targetOf("gfx1200")),
            "BUFFER_LOAD_DWORD_VBUFFER_OFFEN");
  EXPECT_EQ(mirName(G_ADD, gfx1100), "G_ADD");
}

} // namespace
} // namespace swell
