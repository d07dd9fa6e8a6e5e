// Every GFX11 opcode, with random operands: llvm-mc must make the encoder's bytes of the printer's
// text, and so must our own parser.
#include "object/assembly_parser.h"
#include "object/assembly_syntax.h"
#include "object/encoder.h"
#include "object/instruction_printer.h"
#include "target/inline_constants.h"
#include "unit/llvm_tools.h"

#include <gtest/gtest.h>

#include <random>

namespace swell {
namespace {

using enum OperandRole;

Subtarget gfx1100(bool wave64 = false) {
  Subtarget target(findProcessor("gfx1100"));
  target.features.set(Feature::Wave64, wave64);
  target.features.set(Feature::ScalarFloat);
  return target;
}

std::string bytesOf(const Encoding& encoding) {
  return {reinterpret_cast<const char*>(encoding.words.data()), encoding.size * sizeof(uint32_t)};
}

std::string assembleOurselves(std::string_view text, const Subtarget& target) {
  std::vector<AssemblyStatement> statements = parseAssembly(text, target);
  if (statements.size() == 2)
    return bytesOf(encodeDual(statements[0].view(), statements[1].view(), target));
  return bytesOf(encode(statements.at(0).view(), target));
}

class Generator {
public:
  explicit Generator(const Subtarget& target) : target_(target) {}

  AssemblyStatement make(Opcode opcode) {
    AssemblyStatement made{opcode};
    for (const OperandInfo& expected : operandInfo(opcode)) {
      Operand operand =
          expected.tied ? made.operands[expected.tiedToSecond] : pick(opcode, expected);
      made.operands.push_back(expected.tied ? operand
                                            : operand.with(modifiers(opcode, expected, operand)));
    }
    made.flags.set(InstFlag::Clamp, has(opcode, OpcodeFlag::HasClamp) && below(2));
    if (has(opcode, OpcodeFlag::HasOutputModifier) && below(2))
      made.flags.set(
          std::array{InstFlag::Multiply2, InstFlag::Multiply4, InstFlag::Divide2}[below(3)]);
    return made;
  }

  unsigned below(unsigned limit) { return random_() % limit; }

private:
  Operand sgprs(unsigned dwords) { return physical(reg::sgpr(4 * below(20)), dwords); }
  Operand vgprs(unsigned dwords) {
    return physical(reg::vgpr(below(below(2) ? 120 : 240)), dwords);
  }

  Operand constant(OperandType type) {
    if (type == OperandType::Mixed || type == OperandType::Bits || below(3) == 0)
      return imm(static_cast<int>(below(81)) - 16);
    uint64_t bits = below(2) ? inlineFloatBits(below(8), type) : 0x1234;
    if (type == OperandType::F64 || bits > UINT32_MAX)
      return {OperandKind::HighImmediate,
              static_cast<uint32_t>(bits > UINT32_MAX ? bits >> 32 : bits)};
    return imm(bits);
  }

  Operand field(Opcode opcode, OperandRole role) {
    switch (role) {
    case Literal:
      return imm(0x1234);
    case CachePolicy:
      return imm(below(8));
    case Offset:
      return imm(static_cast<int>(below(4000)) - (below(4) ? 0 : 4000));
    case DppControl:
      return imm(below(0x170));
    case DppRowMask:
    case DppBankMask:
      return imm(below(16));
    case DppBoundControl:
      return imm(below(4));
    case Gds:
    case DppFetchInactive:
      return imm(below(2));
    case Dpp8Selectors:
      return imm(below(1 << 24));
    case Simm16:
      return imm(below(opcode == Opcode::S_DELAY_ALU ? 1 << 11 : 1 << 16));
    case Swizzle:
      return imm(0);
    default:
      return imm(below(64));
    }
  }

  Operand pick(Opcode opcode, const OperandInfo& expected) {
    if (mnemonic(opcode).starts_with("s_waitcnt_") && expected.role == Sdst)
      return physical(reg::kNull);
    switch (expected.operandClass) {
    case OperandClass::Vgpr:
      return vgprs(expected.dwords);
    case OperandClass::Sgpr:
      return sgprs(expected.dwords);
    case OperandClass::LaneMask:
      return sgprs(target_.laneMaskDwords());
    case OperandClass::VectorSource:
      if (below(2))
        return vgprs(expected.dwords);
      [[fallthrough]];
    case OperandClass::ScalarSource:
      return below(2) || info(opcode).format == Format::Smem ? sgprs(expected.dwords)
                                                             : constant(expected.type);
    default:
      return field(opcode, expected.role);
    }
  }

  Operand::Modifiers modifiers(Opcode opcode, const OperandInfo& expected, Operand operand) {
    Operand::Modifiers flags;
    bool isSigned = expected.takesModifiers && info(opcode).variant != Variant::Dpp8;
    bool isIntegerDot = has(opcode, OpcodeFlag::HasNegLoHi) &&
                        (!has(opcode, OpcodeFlag::HasOpSelHi) || has(opcode, OpcodeFlag::Matrix));
    flags.set(OperandFlag::Neg, isSigned && below(2) && (!isIntegerDot || expected.role != Src2));
    flags.set(OperandFlag::Abs, isSigned && below(2) && !isIntegerDot);
    if (has(opcode, OpcodeFlag::HalfRegisters) && expected.is16Bit() && operand.isRegister())
      flags.set(OperandFlag::OpSel, below(2));
    if (has(opcode, OpcodeFlag::HasOpSelHi) && isSource(expected.role) && !isIntegerDot) {
      bool isDot = mnemonic(opcode).starts_with("v_dot");
      flags.set(OperandFlag::OpSel, !isDot && below(2));
      flags.set(OperandFlag::OpSelHi, isDot || below(2));
    }
    return flags;
  }

  const Subtarget& target_;
  std::mt19937 random_{1};
};

struct Case {
  std::string text;
  std::string bytes;
};

void expectAgreement(const std::vector<Case>& cases, const Subtarget& target) {
  std::string text;
  for (const Case& one : cases)
    text += one.text + "\n.p2alignl 4, 0\n";
  Workspace workspace;
  workspace.assemble(text, "a.o",
                     target.has(Feature::Wave64) ? "-mattr=+salu-float,+wavefrontsize64"
                                                 : "-mattr=+salu-float");
  std::string theirs = workspace.section("a.o", ".text");
  constexpr size_t kSlot = 16;
  for (size_t i = 0; i < cases.size(); ++i) {
    std::string padded = cases[i].bytes;
    padded.resize(kSlot);
    EXPECT_EQ(padded, theirs.substr(i * kSlot, kSlot)) << cases[i].text;
  }
}

void expectParserAgrees(const Case& one, const Subtarget& target) {
  try {
    EXPECT_EQ(assembleOurselves(one.text, target), one.bytes) << one.text;
  } catch (const Error& error) {
    ADD_FAILURE() << error.what();
  }
}

std::vector<Case> randomCases(const Subtarget& target, unsigned each) {
  Generator generator(target);
  std::vector<Case> cases;
  for (unsigned i = 0; i < kOpcodeCount; ++i) {
    auto opcode = static_cast<Opcode>(i);
    bool onlyWave32 = has(opcode, OpcodeFlag::Matrix) && target.has(Feature::Wave64);
    if (!isAvailable(opcode, target) || info(opcode).format == Format::Mimg || onlyWave32)
      continue;
    unsigned made = 0;
    for (unsigned tries = 0; made < each && tries < 200; ++tries) {
      AssemblyStatement statement = generator.make(opcode);
      Case one;
      try {
        one.bytes = bytesOf(encode(statement.view(), target));
      } catch (const Error&) {
        continue; // The operands break a rule, such as that of the constant bus.
      }
      printInstruction(one.text, statement.view(), target);
      if (operandIndex(opcode, Target) < 0)
        expectParserAgrees(one, target);
      cases.push_back(std::move(one));
      ++made;
    }
    EXPECT_EQ(made, each) << opcodeName(opcode);
  }
  return cases;
}

TEST(Encoding, EveryOpcodeInWave32) {
  expectAgreement(randomCases(gfx1100(), 4), gfx1100());
}

TEST(Encoding, EveryOpcodeInWave64) {
  expectAgreement(randomCases(gfx1100(true), 1), gfx1100(true));
}

/// The address dwords of a 1-D access, which the parts of the mnemonic add up to.
unsigned addressCount(std::string_view name) {
  std::string parts = std::string(name) + "_";
  unsigned count = 1;
  for (std::string_view part : {"_mip_", "_l_", "_b_", "_c_", "_o_", "_cl_", "_d_", "_d_"})
    count += parts.find(part) != std::string::npos ? 1 : 0;
  return count;
}

TEST(Encoding, EveryImageOpcode) {
  Subtarget target = gfx1100();
  std::vector<Case> cases;
  for (unsigned i = 0; i < kOpcodeCount; ++i) {
    auto opcode = static_cast<Opcode>(i);
    if (info(opcode).format != Format::Mimg)
      continue;
    std::string_view name = mnemonic(opcode);
    bool isMultisampled = opcode == Opcode::IMAGE_MSAA_LOAD;
    bool isPair = name.ends_with("cmpswap");
    unsigned count = isMultisampled ? 3 : addressCount(name);
    for (bool scattered : {false, true}) {
      std::string addresses = fmt::format("v[20:{}]", 19 + count);
      if (scattered && count > 1) {
        addresses = "[";
        for (unsigned k = 0; k < std::min(count - 1, 4u); ++k)
          addresses += fmt::format("v{}, ", 40 + 3 * k);
        addresses += fmt::format("v[60:{}]]", 60 + std::max(count, 5u) - 5);
      }
      std::string text = fmt::format(
          "{} v[4:{}], {}, s[8:15]{} dmask:{} dim:SQ_RSRC_IMG_{} unorm{} slc", name,
          has(opcode, OpcodeFlag::Gather) ? 7 : 4 + isPair, addresses,
          operandIndex(opcode, Sampler) >= 0 ? ", s[16:19]" : "", isPair ? 3 : 1,
          isMultisampled ? "2D_MSAA" : "1D", has(opcode, OpcodeFlag::AtomicReturn) ? " glc" : "");
      AssemblyStatement parsed = parseAssembly(text, target).at(0);
      EXPECT_EQ(parsed.opcode, opcode) << text;
      Case one{"", bytesOf(encode(parsed.view(), target))};
      printInstruction(one.text, parsed.view(), target);
      cases.push_back(one);
    }
  }
  expectAgreement(cases, target);
}

TEST(Encoding, EveryDualPair) {
  Subtarget target = gfx1100();
  Generator generator(target);
  std::vector<Case> cases;
  for (unsigned x = 0; x < kFirstDualNumberOnlyForY; ++x) {
    for (unsigned y = 0; y < 32; ++y) {
      if (findDualOpcode(x) == Opcode::None || findDualOpcode(y) == Opcode::None)
        continue;
      for (unsigned made = 0; made < 4;) {
        AssemblyStatement first = generator.make(findDualOpcode(x));
        AssemblyStatement second = generator.make(findDualOpcode(y));
        Case one;
        try {
          one.bytes = bytesOf(encodeDual(first.view(), second.view(), target));
        } catch (const Error&) {
          continue;
        }
        printDual(one.text, first.view(), second.view(), target);
        expectParserAgrees(one, target);
        cases.push_back(one);
        ++made;
      }
    }
  }
  EXPECT_EQ(cases.size(), 13u * 16 * 4);
  expectAgreement(cases, target);
}

TEST(Parser, ReadsWhatPeopleWrite) {
  std::vector<Case> cases;
  for (const char* text : {
           "V_PERM_B32 v0, 0, v1, v2;",
           "v_add_f32 v0, v1, s2",
           "v_add_f32 v0, -1.5, v2 // a comment",
           "v_add_f32 v0, -abs(v1), neg(2.0) clamp div:2",
           "v_mul_f16 v0, 0.333, v200",
           "v_add_f64 v[0:1], 100.0, v[2:3]",
           "v_add_f64 v[0:1], 0x40590000, -1",
           "v_cndmask_b32 v0, v1, v2",
           "v_cmp_eq_u32 vcc_lo, 1, v2",
           "v_add_u32 v0, (1 << 4) + 3 * 2 | 1, v[1]",
           "v_mov_b32 v0, v1 row_shr:1 bound_ctrl:0",
           "v_mov_b32_dpp v0, v1 quad_perm:[1,0,3,2] row_mask:0xa",
           "v_permlanex16_b32 v0, v1, s2, 0x76543210 op_sel:[1,0]",
           "v_pk_add_f16 v0, v1, 1.0 op_sel_hi:[1,0]",
           "v_wmma_f16_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7] op_sel:[0,0,1]",
           "s_mov_b32 m0, -1",
           "s_mov_b64 s[0:1], 0xffffffff",
           "s_mov_b64 s[0:1], src_shared_base",
           "s_load_dwordx2 s[0:1], s[2:3]",
           "s_waitcnt vmcnt(3) & lgkmcnt(0)",
           "s_waitcnt 0",
           "s_waitcnt_depctr depctr_va_vdst(0)",
           "s_getreg_b32 s0, hwreg(HW_REG_HW_ID1, 10, 4)",
           "s_sendmsg_rtn_b64 s[0:1], sendmsg(MSG_RTN_GET_REALTIME)",
           "s_endpgm",
           "ds_read_b32 v0, v1 offset:0x10",
           "ds_swizzle_b32 v0, v1 offset:swizzle(QUAD_PERM,1,0,3,2)",
           "ds_swizzle_b32 v0, v1 offset:swizzle(SWAP,4)",
           "ds_swizzle_b32 v0, v1 offset:swizzle(REVERSE,8)",
           "ds_swizzle_b32 v0, v1 offset:swizzle(BROADCAST,8,3)",
           "ds_swizzle_b32 v0, v1 offset:swizzle(BITMASK_PERM,\"01pip\")",
           "global_load_dwordx4 v[0:3], v[4:5], off glc dlc",
           "image_load v[0:1], v4, s[8:15] dmask:0x3 dim:2D r128 a16 tfe lwe d16",
       })
    cases.push_back({text, assembleOurselves(text, gfx1100())});
  expectAgreement(cases, gfx1100());
}

TEST(Parser, SaysWhatIsWrong) {
  std::string deep = "s_nop " + std::string(1000, '(');
  for (auto [text, message] : std::initializer_list<std::pair<std::string_view, const char*>>{
           {"v_frobnicate v0", "no instruction 'v_frobnicate'"},
           {"v_add_f32 v0, v1", "no form of the instruction"},
           {"v_add_f32 v0, v1, v2 glc", "no form of the instruction"},
           {"v_fma_f32 v0, s0, s1, s2", "too many SGPRs"},
           {"v_fma_f32 v0, 100, 200, v1", "two different literals"},
           {"v_mov_b32 v256, 0", "no register"},
           {"v_mov_b32 v0, 0x100000000", "does not fit"},
           {"s_mov_b64 s[1:2], 0", "aligned"},
           {"s_mov_b32 s0, v0", "must be scalar"},
           {"s_mov_b32 s0, 1 / 0", "division by zero"},
           {"ds_load_b32 v0, v1 offset:65536", "does not fit"},
           {"v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v2, v4", "even and one odd"},
           {"s_branch elsewhere", "label in the same"},
           {"s_branch 4", "label in the same"},
           {"a:\na:", "defined twice"},
           {".long 0", "directives are not supported"},
           {"/* open", "never ends"},
           {deep, "nested too deeply"},
       }) {
    try {
      parseAssembly(text, gfx1100());
      ADD_FAILURE() << text << " was accepted";
    } catch (const Error& error) {
      EXPECT_NE(std::string_view(error.what()).find(message), std::string_view::npos)
          << error.what();
    }
  }
}

TEST(Encoding, RefusesAConstantThatTheLiteralWouldChange) {
  AssemblyStatement move{Opcode::S_MOV_B64, {}, {physical(0, 2), imm(-100)}};
  EXPECT_THROW(encode(move.view(), gfx1100()), Error);
  AssemblyStatement floor{Opcode::V_FLOOR_F64_e32, {}, {physical(reg::kVgpr0, 2), imm(100)}};
  EXPECT_THROW(encode(floor.view(), gfx1100()), Error);
}

} // namespace
} // namespace swell
