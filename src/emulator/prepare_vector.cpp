// Makes the step of a vector ALU instruction: its operands, its modifiers and its operation.
#include "emulator/execute_vector.h"
#include "emulator/fault.h"
#include "emulator/vector_operands.h"
#include "emulator/vector_operations.h"

#include <utility>

namespace swell::emulator {
namespace {

bool isPair(OperandType type) {
  return type == OperandType::V2F16 || type == OperandType::V2I16 || type == OperandType::V2BF16;
}

bool isPairOfDwords(OperandType type) {
  return type == OperandType::V2F32 || type == OperandType::V2I32;
}

/// Only VOP3P has fields for the upper halves; other encodings read pairs as they stand.
void addSource(const DecodedInst& inst, unsigned index, unsigned position, const Subtarget& target,
               Step& step) {
  const Operand operand = inst.operands[index];
  const OperandType type = operandInfo(inst.opcode)[index].type;
  const bool vop3p = info(inst.opcode).format == Format::Vop3p;
  Location& source = step.sources[position] = locate(inst, index);
  const auto bit = [&](OperandFlag flag) { return operand.has(flag) << position; };
  step.modifiers.negate |= bit(OperandFlag::Neg);
  step.selectHigh |= bit(OperandFlag::OpSelHi);
  if (vop3p && (isPair(type) || isPairOfDwords(type)) && !has(inst.opcode, OpcodeFlag::Matrix))
    step.negateHigh |= bit(OperandFlag::Abs);
  else
    step.modifiers.absolute |= bit(OperandFlag::Abs);
  step.sdwa.signExtends |= bit(OperandFlag::Sext);
  if (isPairOfDwords(type))
    source.constant &= UINT32_MAX;
  if (!isPair(type))
    return;
  // Before GFX11 v_pk_fmac_f16 reads zero in the high half of an inline constant.
  const bool copiesConstant = vop3p ? type == OperandType::V2BF16
                                    : info(inst.opcode).base != Opcode::V_PK_FMAC_F16_e32 ||
                                          target.atLeast(Generation::Gfx11);
  if (hasLane(inst.inlineConstants, index) && copiesConstant)
    source.constant = (source.constant & 0xffff) * 0x10001;
  if (!vop3p) {
    if (does(inst.opcode, Action::Convert))
      return;
    if (operand.has(OperandFlag::Abs))
      throw Fault("the absolute value of a packed source is not implemented");
    source.high = false;
    step.selectHigh |= 1 << position;
    step.negateHigh |= bit(OperandFlag::Neg);
  }
}

void addOperands(const DecodedInst& inst, const Subtarget& target, Step& step) {
  const unsigned waveSize = target.waveSize();
  const OpcodeInfo& opcode = info(inst.opcode);
  const auto slots = operandInfo(inst.opcode);
  if (opcode.flags.has(OpcodeFlag::ReadsVcc))
    step.maskSource = Location::scalar(kVcc, waveSize / 32);
  if (opcode.flags.has(OpcodeFlag::WritesVcc))
    step.maskResult = Location::scalar(kVcc, waveSize / 32);
  step.writesExec = opcode.flags.has(OpcodeFlag::WritesExec);
  unsigned position = 0;
  for (unsigned index = 0; index < slots.size(); ++index) {
    const OperandRole role = slots[index].role;
    if (slots[index].operandClass == OperandClass::LaneMask)
      (role == OperandRole::Sdst ? step.maskResult : step.maskSource) = locate(inst, index);
    else if (role == OperandRole::Vdst)
      step.result = locate(inst, index);
    else if ((role >= OperandRole::Src0 && role <= OperandRole::Src2) ||
             role == OperandRole::Literal)
      addSource(inst, index, position++, target, step);
    // The table is stricter than the hardware about the third source of DPP and WMMA.
    const bool takesAny = role == OperandRole::Src2 &&
                          (isDpp(opcode.variant) || opcode.flags.has(OpcodeFlag::Matrix));
    if (slots[index].operandClass == OperandClass::Vgpr && !takesAny &&
        !locate(inst, index).isVector())
      throw Fault("an operand that must be a VGPR is not one");
  }
  if (step.maskSource.isVector())
    throw Fault("a lane mask is in a VGPR");
  step.modifiers.clamp = inst.flags.has(InstFlag::Clamp);
  step.modifiers.scale = inst.flags.has(InstFlag::Multiply2)   ? OutputScale::Double
                         : inst.flags.has(InstFlag::Multiply4) ? OutputScale::Quadruple
                         : inst.flags.has(InstFlag::Divide2)   ? OutputScale::Half
                                                               : OutputScale::None;
}

DataParallel dataParallelOf(const DecodedInst& inst) {
  if (!inst[OperandRole::Dpp8Selectors].isNone())
    return {.control = inst.field(OperandRole::Dpp8Selectors),
            .kind = DataParallel::Kind::Eight,
            .fetchesInactive = inst.field(OperandRole::DppFetchInactive) != 0};
  return {.control = inst.field(OperandRole::DppControl),
          .kind = DataParallel::Kind::Row,
          .rowMask = static_cast<uint8_t>(inst.field(OperandRole::DppRowMask)),
          .bankMask = static_cast<uint8_t>(inst.field(OperandRole::DppBankMask)),
          .zeroFills = (inst.field(OperandRole::DppBoundControl) & 1) != 0,
          .fetchesInactive = (inst.field(OperandRole::DppBoundControl) & 2) != 0};
}

SubDword subDwordOf(const DecodedInst& inst, uint8_t signExtends) {
  const auto selection = [&](OperandRole role) -> uint8_t {
    if (inst.field(role) > sdwa::kDword)
      throw Fault("an SDWA selection is not valid");
    return inst[role].isNone() ? sdwa::kDword : inst.field(role);
  };
  return {.isUsed = true,
          .sources = {selection(OperandRole::SdwaSource0), selection(OperandRole::SdwaSource1)},
          .signExtends = signExtends,
          .result = selection(OperandRole::SdwaResult),
          .unused = static_cast<uint8_t>(inst.field(OperandRole::SdwaUnused))};
}

/// Up to GFX8 every 16-bit result does. GFX9 spares the instructions that are new, or have op_sel,
/// and its multiply-adds.
bool clearsHighHalf(Opcode base, const Subtarget& target) {
  if (target.generation() != Generation::Gfx9)
    return !target.atLeast(Generation::Gfx9);
  return has(base, Trait::Legacy) || (hasShortForm(base, target) && base != Opcode::V_MAC_F16_e64);
}

VectorForm formOf(Opcode base, const Step& step) {
  const OperandType type = operandInfo(base)[operandIndex(base, OperandRole::Src0)].type;
  if (step.sdwa.isUsed)
    return VectorForm::SubDword;
  if (type == OperandType::Mixed)
    return VectorForm::Mixed;
  if (isPairOfDwords(type))
    return VectorForm::PackedDwords;
  if (!isPair(type))
    return VectorForm::Plain;
  return is16Bit(step.operation.sources[0]) ? VectorForm::Packed : VectorForm::Dot;
}

/// What an instruction, or a generation, changes about an operation of the table.
void adjustOperation(const DecodedInst& inst, const Subtarget& target, Step& step) {
  using enum Opcode;
  const Opcode base = info(inst.opcode).base;
  step.result.high |= base == V_FMA_MIXHI_F16 || base == V_MAD_MIXHI_F16;
  step.clearsHighHalf = is16Bit(step.operation.result) && clearsHighHalf(base, target);
  step.operation.outcomes |= inst.field(OperandRole::TruthTable);
  if (base == V_CVT_PKACCUM_U8_F32_e64)
    step.sources[2] = step.result;
  // RDNA3's and RDNA4's manuals list the float dot products among those that ignore clamp.
  if (has(base, OpcodeFlag::Dot) && step.operation.usesFloats && target.atLeast(Generation::Gfx11))
    step.modifiers.clamp = false;
  // Before GFX9, minima and maxima pass denormals through.
  if (!target.atLeast(Generation::Gfx9) && (step.operation.flags & kKeepsOutput) != 0)
    step.operation.flags |= kKeepsInput;
  // An erratum: on GFX6 this mask is not to be trusted, so it stays as it was.
  if (base == V_DIV_SCALE_F64_e64 && target.generation() == Generation::Gfx6)
    step.maskResult = {};
}

void prepareOperation(const DecodedInst& inst, const Subtarget& target, Step& step) {
  addOperands(inst, target, step);
  if (isDpp(info(inst.opcode).variant)) {
    step.dpp = dataParallelOf(inst);
    step.dpp.source = dppSource(inst.opcode, target) == OperandRole::Src1 ? 1 : 0;
    routeLanes(step.dpp, target);
  }
  if (info(inst.opcode).variant == Variant::Sdwa)
    step.sdwa = subDwordOf(inst, step.sdwa.signExtends);
  const Opcode base = info(inst.opcode).base;
  if (has(base, OpcodeFlag::Matrix))
    return prepareMatrix(inst, target, step);
  if (factsOf(base).vectorTwin != Opcode::None) {
    step.operation = findScalarFloatOperation(base);
    step.execute = executeOnScalars;
    return;
  }
  if (base == Opcode::V_MQSAD_U32_U8_e64) {
    step.operation = findVectorOperation(Opcode::V_MSAD_U8_e64);
    step.execute = executeWideQuadSum;
    return;
  }
  if (base == Opcode::V_DOT4_I32_IU8 || base == Opcode::V_DOT8_I32_IU4) {
    const uint8_t signs = std::exchange(step.modifiers.negate, 0);
    step.operation =
        mixedSignDot(base == Opcode::V_DOT4_I32_IU8 ? 8 : 4, hasLane(signs, 0), hasLane(signs, 1));
  } else {
    step.operation = findVectorOperation(base);
  }
  if (!step.operation.run)
    return does(base, Action::Convert) ? prepareConversion(inst, target, step)
                                       : prepareCrossLane(inst, target, step);
  adjustOperation(inst, target, step);
  chooseVectorHandler(formOf(base, step), step, target.waveSize());
}

} // namespace

void prepareVector(const DecodedInst& inst, const Subtarget& target, Step& step) {
  prepareOperation(inst, target, step);
  if (step.execute != nullptr)
    refuseUnmodelledModifiers(inst, step);
}

} // namespace swell::emulator
