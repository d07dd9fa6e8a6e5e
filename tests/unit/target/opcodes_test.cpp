// The links between opcodes, and the look-ups. Encodings are tested in unit/object.
#include "target/opcodes.h"

#include <gtest/gtest.h>

namespace swell {
namespace {

using enum Opcode;

TEST(Opcodes, EachIsFoundByItsNumberAndItsMnemonic) {
  for (unsigned i = 0; i < kOpcodeCount; ++i) {
    auto opcode = static_cast<Opcode>(i);
    const OpcodeInfo& row = info(opcode);
    std::string_view name = opcodeName(opcode);
    if (row.format == Format::Pseudo || name.ends_with("_term") || name.ends_with("_soft") ||
        name.ends_with("_return"))
      continue;
    Opcode found =
        findOpcode(Generation::Gfx11, row.format, opcodeNumber(opcode, Generation::Gfx11));
    ASSERT_TRUE(found != None) << name;
    EXPECT_TRUE(withVariant(found, row.variant, row.flags.has(OpcodeFlag::AtomicReturn)) == opcode)
        << name;
    EXPECT_TRUE(findMnemonic(mnemonic(opcode)) == row.base) << name;
    EXPECT_TRUE(row.commuted == None || info(row.commuted).commuted == opcode) << name;
    EXPECT_TRUE(row.inverted == None || info(row.inverted).inverted == opcode) << name;
  }
}

TEST(Opcodes, ComparesMirrorAndInvert) {
  EXPECT_TRUE(info(V_CMP_NLT_F32_e64).commuted == V_CMP_NGT_F32_e64);
  EXPECT_TRUE(info(V_CMP_LT_F32_e32).inverted == V_CMP_NLT_F32_e32);
  EXPECT_TRUE(info(V_CMP_LT_I32_e32).inverted == V_CMP_GE_I32_e32);
  EXPECT_TRUE(info(S_CMP_EQ_U32).inverted == S_CMP_LG_U32);
  EXPECT_TRUE(info(V_CMP_CLASS_F32_e64).commuted == None);
}

TEST(Opcodes, MirNamesHaveTheirSpellingSuffixes) {
  EXPECT_EQ(mirName(V_FMA_F16_e64), "V_FMA_F16_gfx9_fake16_e64");
  EXPECT_EQ(mirName(V_CMPX_EQ_U16_nosdst_e32), "V_CMPX_EQ_U16_fake16_nosdst_e32");
  EXPECT_EQ(mirName(DS_READ_B32), "DS_READ_B32_gfx9");
  EXPECT_EQ(mirName(G_ADD), "G_ADD");
}

} // namespace
} // namespace swell
