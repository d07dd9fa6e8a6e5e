#include "analysis/aliasing.h"

#include "analysis/pointers.h"

namespace swell {
namespace {

Operand fieldIn(const Inst& inst, OperandRole role) {
  int index = operandIndex(inst.opcode, role);
  return index < 0 ? Operand() : inst[index];
}

bool haveOneBase(const Inst& a, const Inst& b) {
  return fieldIn(a, OperandRole::Vaddr) == fieldIn(b, OperandRole::Vaddr) &&
         fieldIn(a, OperandRole::Saddr) == fieldIn(b, OperandRole::Saddr);
}

/// Are their addresses the same values but for the offset fields, and their bytes apart?
bool areOffsetsApart(const Inst& a, unsigned bytesOfA, const Inst& b, unsigned bytesOfB) {
  using enum OperandRole;
  Format format = info(a.opcode).format;
  if (format != info(b.opcode).format || bytesOfA == 0 || bytesOfB == 0 ||
      (format != Format::Ds && format != Format::Global && format != Format::Flat))
    return false;
  for (OperandRole role : {Vaddr, Saddr})
    if (fieldIn(a, role) != fieldIn(b, role) || fieldIn(a, role).isRegister())
      return false;
  if (!fieldIn(a, Vaddr).isValue() || !fieldIn(a, Offset).isImmediate() ||
      !fieldIn(b, Offset).isImmediate())
    return false;
  int64_t distance = int64_t{fieldIn(b, Offset).immediate()} - fieldIn(a, Offset).immediate();
  return distance >= bytesOfA || -distance >= bytesOfB;
}

} // namespace

bool mayOverlap(const Function& function, Value a, const MemoryOperand& first, Value b,
                const MemoryOperand& second) {
  if (!a)
    return mayAlias(first, second);
  if (!mayAlias(first, second, true))
    return false;
  SplitPointer x = splitPointer(function, a);
  SplitPointer y = splitPointer(function, b);
  if (x.base != y.base)
    return mayAlias(first, second);
  return first.space != second.space ||
         (x.offset < y.offset + second.bytes() && y.offset < x.offset + first.bytes());
}

const MemoryOperand* reorderableAccess(const Function& function, const Inst& inst) {
  if (!inst.memory)
    return nullptr;
  const MemoryOperand& memory = function.memory(inst);
  bool isComplete = memory.space == AddressSpace::Local || !inst.is(OpcodeFlag::LoadsToLds);
  return memory.isSimple() && isComplete ? &memory : nullptr;
}

bool mayAlias(const Function& function, const Inst& a, const Inst& b) {
  const MemoryOperand* first = reorderableAccess(function, a);
  const MemoryOperand* second = reorderableAccess(function, b);
  if (!first || !second)
    return true;
  return mayAlias(*first, *second, first->typeTag.excludes(second->typeTag) && haveOneBase(a, b)) &&
         (first->space != second->space || !areOffsetsApart(a, first->bytes(), b, second->bytes()));
}

} // namespace swell
