// Replaces each instruction with the shortest one that does the same, now that registers are known.
// The 32-bit vector encodings are also the only ones that can join a VOPD pair.
#include "finalize/passes.h"

#include "analysis/register_access.h"
#include "target/inline_constants.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

constexpr InstFlags kOutputModifiers{InstFlag::Clamp, InstFlag::Multiply2, InstFlag::Multiply4,
                                     InstFlag::Divide2};
constexpr Operand::Modifiers kNegAbs{OperandFlag::Neg, OperandFlag::Abs};
constexpr Register kEndOfShortHalves = reg::vgpr(128);

struct ImmediateCompare {
  Opcode compare;
  Opcode ifSigned; ///< For a constant that fits 16 bits, sign-extended.
  Opcode ifUnsigned;
};
constexpr ImmediateCompare kImmediateCompares[] = {
    {S_CMP_EQ_I32, S_CMPK_EQ_I32, S_CMPK_EQ_U32}, {S_CMP_EQ_U32, S_CMPK_EQ_I32, S_CMPK_EQ_U32},
    {S_CMP_LG_I32, S_CMPK_LG_I32, S_CMPK_LG_U32}, {S_CMP_LG_U32, S_CMPK_LG_I32, S_CMPK_LG_U32},
    {S_CMP_GT_I32, S_CMPK_GT_I32, None},          {S_CMP_GT_U32, None, S_CMPK_GT_U32},
    {S_CMP_GE_I32, S_CMPK_GE_I32, None},          {S_CMP_GE_U32, None, S_CMPK_GE_U32},
    {S_CMP_LT_I32, S_CMPK_LT_I32, None},          {S_CMP_LT_U32, None, S_CMPK_LT_U32},
    {S_CMP_LE_I32, S_CMPK_LE_I32, None},          {S_CMP_LE_U32, None, S_CMPK_LE_U32},
};

bool isLiteral(Operand operand, OperandType type = OperandType::I32) {
  return operand.isImmediate() && !isInlineConstant(operand.payload, type);
}

bool isShortLiteral(Operand operand) {
  return isLiteral(operand) && fitsSigned(operand.immediate(), 16);
}

/// An SGPR, or another register that a destination field can name.
bool isScalarDestination(Operand operand) {
  return operand.isRegister() && operand.reg() <= reg::kExecHi;
}

void shrinkCompare(Inst& inst) {
  if (isLiteral(inst[0]) && info(inst.opcode).commuted != None) {
    std::swap(inst[0], inst[1]);
    inst.opcode = info(inst.opcode).commuted;
  }
  if (!isScalarDestination(inst[0]) || !isLiteral(inst[1]))
    return;
  const ImmediateCompare* row =
      std::ranges::find(kImmediateCompares, inst.opcode, &ImmediateCompare::compare);
  if (row == std::end(kImmediateCompares))
    return;
  if (row->ifSigned != None && fitsSigned(inst[1].immediate(), 16))
    inst.opcode = row->ifSigned;
  else if (row->ifUnsigned != None && inst[1].payload <= UINT16_MAX)
    inst.opcode = row->ifUnsigned;
}

void shrinkScalar(Inst& inst, const Subtarget& target) {
  if (inst.opcode == S_MOV_B32 && isShortLiteral(inst[1])) {
    inst.opcode = S_MOVK_I32;
  } else if (inst.opcode == S_ADD_I32 || inst.opcode == S_MUL_I32) {
    if (inst[1].isImmediate())
      std::swap(inst[1], inst[2]);
    if (inst[1] == inst[0] && isShortLiteral(inst[2]))
      inst.opcode = inst.opcode == S_ADD_I32 ? S_ADDK_I32 : S_MULK_I32;
  } else if (info(inst.opcode).format == Format::Sopc && isAvailable(S_CMPK_EQ_I32, target)) {
    shrinkCompare(inst);
  }
}

/// Can the operand be written in a 32-bit encoding, other than as a lane mask?
bool fitsShortForm(Operand operand, const OperandInfo& expected, bool namesHalves) {
  if (operand.flags.hasAny(kNegAbs))
    return false;
  if (isVgpr(operand) && expected.is16Bit() && namesHalves)
    return operand.reg() < kEndOfShortHalves;
  return !operand.has(OperandFlag::OpSel);
}

bool allFitShortForm(const Inst& inst, const Subtarget& target) {
  bool namesHalves = inst.is(OpcodeFlag::HalfRegisters) && target.atLeast(Generation::Gfx11);
  // LLVM's assembler for GFX12 knows a high half only as op_sel.
  if (target.atLeast(Generation::Gfx12) && inst.is(OpcodeFlag::HasOpSel) &&
      std::ranges::any_of(inst.operands(), [](Operand o) { return o.has(OperandFlag::OpSel); }))
    return false;
  std::span<const OperandInfo> expected = operandInfo(inst.opcode);
  for (size_t i = 0; i < expected.size(); ++i) {
    bool fits = expected[i].operandClass == OperandClass::LaneMask
                    ? inst[i].isRegister() && inst[i].reg() == reg::kVccLo
                : expected[i].operandClass == OperandClass::Field
                    ? inst[i] == imm(0)
                    : fitsShortForm(inst[i], expected[i], namesHalves);
    if (!fits)
      return false;
  }
  return true;
}

/// A 32-bit encoding implies VCC for each lane mask, and zero for each field.
void dropImpliedOperands(Inst& inst) {
  std::span<const OperandInfo> expected = operandInfo(inst.opcode);
  uint32_t kept = 0;
  for (uint32_t i = 0; i < inst.operandCount; ++i)
    if (i >= expected.size() || (expected[i].operandClass != OperandClass::LaneMask &&
                                 expected[i].operandClass != OperandClass::Field))
      inst[kept++] = inst[i];
  inst.operandCount = kept;
}

/// a + -b is a - b, and so on.
void absorbNegation(Inst& inst) {
  bool isAdd = inst.opcode == V_ADD_F32_e64;
  if (isAdd && inst[1].has(OperandFlag::Neg))
    std::swap(inst[1], inst[2]);
  if (inst[2].has(OperandFlag::Neg)) {
    inst[2].flags.clear(OperandFlag::Neg);
    inst.opcode = isAdd ? V_SUB_F32_e64 : V_ADD_F32_e64;
  }
}

/// A multiply-add's 32-bit forms: into its addend, with a constant addend, with a constant factor.
struct MultiplyAddForms {
  Opcode wide, accumulating, withAddend = None, withFactor = None;
};
constexpr MultiplyAddForms kMultiplyAdds[] = {
    {V_FMA_F32_e64, V_FMAC_F32_e32, V_FMAAK_F32, V_FMAMK_F32},
    {V_MAD_F32_e64, V_MAC_F32_e32, V_MADAK_F32, V_MADMK_F32},
    {V_FMA_F16_e64, V_FMAC_F16_e32, V_FMAAK_F16, V_FMAMK_F16},
    {V_MAD_F16_e64, V_MAC_F16_e32},
    {V_MAD_LEGACY_F16_e64, V_MAC_F16_e32},
    {V_FMA_F64_e64, V_FMAC_F64_e32},
};

void shrinkMultiplyAdd(Inst& inst, const MultiplyAddForms& forms, const Subtarget& target) {
  if (!isAvailable(forms.accumulating, target) || !allFitShortForm(inst, target))
    return;
  if (!isVgpr(inst[2]))
    std::swap(inst[1], inst[2]);
  if (!isVgpr(inst[2]))
    return;
  if (inst[3] == inst[0]) {
    inst.opcode = forms.accumulating;
    return;
  }
  if (!target.has(Feature::Vop3Literal) || forms.withAddend == None)
    return;
  // Turning an inline constant into a literal keeps the size, and allows a VOPD pair.
  if (inst[3].isImmediate() && !inst[1].isSymbol() &&
      !isLiteral(inst[1], operandInfo(forms.wide)[1].type)) {
    inst.opcode = forms.withAddend;
  } else if (inst[1].isImmediate() && isVgpr(inst[3])) {
    std::swap(inst[1], inst[2]);
    inst.opcode = forms.withFactor;
  }
}

void shrinkVector(Inst& inst, const Subtarget& target) {
  if (inst.flags.hasAny(kOutputModifiers))
    return;
  if (info(inst.opcode).e32 == None) {
    if (const auto* forms = std::ranges::find(kMultiplyAdds, inst.opcode, &MultiplyAddForms::wide);
        forms != std::end(kMultiplyAdds))
      shrinkMultiplyAdd(inst, *forms, target);
    return;
  }
  if (inst.opcode == V_ADD_F32_e64 || inst.opcode == V_SUB_F32_e64)
    absorbNegation(inst);
  Opcode wide = inst.opcode;
  if (!allFitShortForm(inst, target))
    return;
  bool hasSecondSource = info(info(wide).e32).format != Format::Vop1;
  unsigned first = inst.defCount;
  bool swaps = hasSecondSource && !isVgpr(inst[first + 1]);
  if (swaps) {
    wide = info(wide).commuted;
    if (wide == None || !isVgpr(inst[first]))
      return;
  }
  Opcode narrow = info(wide).e32;
  if (!isAvailable(narrow, target))
    return;
  if (swaps)
    std::swap(inst[first], inst[first + 1]);
  if (info(narrow).operandCount != info(wide).operandCount)
    dropImpliedOperands(inst);
  inst.opcode = narrow;
  inst.defCount = info(narrow).defCount;
}

} // namespace

void shrinkInstructions(Function& function) {
  for (const Block& block : function.blocks) {
    for (InstId id : block.insts) {
      Inst& inst = function[id];
      if (inst.has(InstFlag::SideEffects))
        continue;
      if (info(inst.opcode).variant == Variant::E64)
        shrinkVector(inst, function.target);
      else if (inst.is(OpcodeFlag::Salu))
        shrinkScalar(inst, function.target);
    }
  }
}

} // namespace swell
