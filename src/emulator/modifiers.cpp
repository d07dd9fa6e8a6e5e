// The modifiers that an encoding can hold but that the emulator gives no meaning, mostly because
// the manuals give none. An instruction with one faults, so that no modifier is ignored in silence.
#include "emulator/fault.h"
#include "emulator/step.h"
#include "emulator/wave.h"

namespace swell::emulator {
namespace {

[[noreturn]] void refuse(std::string_view modifier, const DecodedInst& inst) {
  throw Fault(
      fmt::format("{} on {} is not implemented in the emulator", modifier, mnemonic(inst.opcode)));
}

void checkOutputModifiers(const DecodedInst& inst, const Step& step) {
  const LaneOperation& operation = step.operation;
  const bool isLaneWise(operation.run);
  const bool givesFloat = isLaneWise && isFloat(operation.result);
  if (step.modifiers.scale != OutputScale::None &&
      (!givesFloat || !has(inst.opcode, OpcodeFlag::HasOutputModifier)))
    refuse("omod", inst);
  // A compare's clamp bit only asks for an exception.
  const bool clamps = isLaneWise
                          ? givesFloat || operation.result == LaneType::None ||
                                (operation.flags & kClampsItself) != 0
                          : has(inst.opcode, OpcodeFlag::Matrix) && isInteger(step.matrix.output);
  if (step.modifiers.clamp && !clamps)
    refuse("clamp", inst);
}

/// A conversion's op_sel bits, between them, number the part that is read or written.
bool conversionReadsOpSel(const DecodedInst& inst, OperandRole role, const Conversion& conversion) {
  if (!inst[OperandRole::ByteSelect].isNone())
    return true;
  const unsigned sourceBits =
      conversion.interleaves ? 32 : conversion.count * widthOf(conversion.from);
  const unsigned resultBits = conversion.count * widthOf(conversion.to);
  switch (role) {
  case OperandRole::Src0:
    return sourceBits <= 16;
  case OperandRole::Src1:
    return sourceBits == 8;
  case OperandRole::Src2:
    return resultBits == 8;
  default:
    return resultBits <= 16;
  }
}

bool readsOpSel(const DecodedInst& inst, const OperandInfo& slot, const Step& step) {
  using enum OperandRole;
  const OpcodeInfo& row = info(inst.opcode);
  // A sparse product's index key and a permutation's two controls lie in the same bits.
  if (row.flags.has(OpcodeFlag::Matrix))
    return !inst[IndexKey].isNone() || (slot.role == Src2 && row.flags.has(OpcodeFlag::HasOpSel));
  if (step.conversion.from != step.conversion.to)
    return conversionReadsOpSel(inst, slot.role, step.conversion);
  if (!step.operation.run)
    return slot.is16Bit() ||
           ((slot.role == Src0 || slot.role == Src1) && row.flags.has(OpcodeFlag::Convergent) &&
            row.flags.has(OpcodeFlag::HasOpSel));
  if (slot.role == Vdst)
    return is16Bit(step.operation.result) && step.result.isVector();
  if (row.format == Format::Vop3p)
    return slot.type != OperandType::I32 && slot.type != OperandType::F32;
  const unsigned position = static_cast<unsigned>(slot.role) - static_cast<unsigned>(Src0);
  return slot.type != OperandType::V2F16 && is16Bit(step.operation.sources[position]);
}

bool readsSign(const DecodedInst& inst, Operand operand, const OperandInfo& slot,
               const Step& step) {
  if (!has(inst.opcode, OpcodeFlag::HasNegLoHi))
    return slot.takesModifiers;
  using enum OperandType;
  const bool holdsIntegers = slot.type == I32 || slot.type == V2I16 || slot.type == V2I32;
  if (has(inst.opcode, OpcodeFlag::Matrix) ? !isInteger(step.matrix.output) : !holdsIntegers)
    return true;
  // For integers only neg_lo of a product's factor means anything: that it is signed.
  return (slot.takesModifiers || has(inst.opcode, OpcodeFlag::Matrix)) &&
         slot.role != OperandRole::Src2 && !operand.has(OperandFlag::Abs);
}

} // namespace

void refuseUnmodelledModifiers(const DecodedInst& inst, const Step& step) {
  checkOutputModifiers(inst, step);
  const auto slots = operandInfo(inst.opcode);
  for (size_t index = 0; index < slots.size(); ++index) {
    const OperandInfo& slot = slots[index];
    const Operand operand = inst.operands[index];
    if (slot.role != OperandRole::Vdst &&
        (slot.role < OperandRole::Src0 || slot.role > OperandRole::Src2))
      continue;
    if (operand.has(OperandFlag::OpSel) && !readsOpSel(inst, slot, step))
      refuse("this op_sel", inst);
    if (operand.flags.hasAny({OperandFlag::Neg, OperandFlag::Abs}) &&
        !readsSign(inst, operand, slot, step))
      refuse("this neg or abs", inst);
    if (operand.has(OperandFlag::Sext) && !step.operation.run)
      refuse("this sext", inst);
  }
}

} // namespace swell::emulator
