#include "controlflow/lane_masks.h"

namespace swell {

using enum Opcode;

Value MaskBuilder::newVariable() {
  Value variable = newMask();
  function.values[variable].isVariable = true;
  return variable;
}

void MaskBuilder::move(Operand result, Operand source) {
  emit(function.dwords(result) == 1 ? S_MOV_B32 : S_MOV_B64, {result}, {source});
}

void MaskBuilder::restrict(Operand result, Operand lanes, Operand condition, bool whenSet) {
  emit(whenSet ? forWave(S_AND_B32, S_AND_B64) : forWave(S_ANDN2_B32, S_ANDN2_B64), {result},
       {lanes, condition});
}

void MaskBuilder::restrictExec(Value saved, Operand condition, bool whenSet) {
  bool takesOneStep = whenSet || isAvailable(S_ANDN1_SAVEEXEC_B64, function.target);
  if (saved && !takesOneStep)
    move(saved, exec());
  if (!saved || !takesOneStep)
    return restrict(exec(), exec(), condition, whenSet);
  emit(whenSet ? forWave(S_AND_SAVEEXEC_B32, S_AND_SAVEEXEC_B64)
               : forWave(S_ANDN1_SAVEEXEC_B32, S_ANDN1_SAVEEXEC_B64),
       {saved}, {condition});
}

void MaskBuilder::add(Operand result, Operand a, Operand b) {
  emit(forWave(S_OR_B32, S_OR_B64), {result}, {a, b});
}

/// A vector instruction writes zeros for the lanes that are inactive.
bool MaskBuilder::hasOnlyActiveLanes(Operand mask, unsigned depth) const {
  constexpr unsigned kMaxDepth = 3;
  if (!mask.isValue() || depth > kMaxDepth || function.values[mask.value()].isVariable)
    return mask == exec();
  const Inst& def = function.def(mask.value());
  auto source = [&](unsigned position) { return hasOnlyActiveLanes(def[position], depth + 1); };
  if (def.block != block)
    return false;
  switch (def.opcode) {
  case S_AND_B32:
  case S_AND_B64:
    return source(1) || source(2);
  case S_OR_B32:
  case S_OR_B64:
  case S_XOR_B32:
  case S_XOR_B64:
    return source(1) && source(2);
  case S_ANDN2_B32:
  case S_ANDN2_B64:
    return source(1);
  default:
    return def.is(OpcodeFlag::Valu);
  }
}

Operand MaskBuilder::activeLanes(Operand condition, bool whenSet) {
  if (whenSet && condition == imm(-1))
    return exec();
  if (whenSet && hasOnlyActiveLanes(condition))
    return condition;
  Value lanes = newMask();
  restrict(lanes, exec(), condition, whenSet);
  return lanes;
}

void MaskBuilder::merge(Value variable, Operand source) {
  if (source == imm(-1))
    return add(variable, variable, exec());
  if (source == imm(0))
    return restrict(variable, variable, exec(), false);
  Operand fresh = activeLanes(source, true);
  restrict(variable, variable, exec(), false);
  add(variable, variable, fresh);
}

} // namespace swell
