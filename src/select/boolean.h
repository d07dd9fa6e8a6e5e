// Selects compares, selects and logic on booleans, and keeps track of what SCC holds.
#pragma once

#include "select/emitter.h"

namespace swell::selection {

Value vectorCompare(Emitter& isel, Predicate predicate, Operand a, Operand b, Type compared);
void selectCompare(Emitter& isel, const Inst& inst);
void defineFromScc(Emitter& isel, Value generic);
/// Defines a boolean from the lanes that a vector instruction found it true in.
void defineFromMask(Emitter& isel, Value generic, Operand mask);
/// Sets SCC if the mask has any lane.
void testMask(Emitter& isel, Operand mask);
Operand bitOf(Emitter& isel, Value condition, bool isSigned);
/// Makes SCC a uniform boolean or, if this returns false, its complement.
bool setScc(Emitter& isel, Value condition);
void selectMaskLogic(Emitter& isel, const Inst& inst);
void selectSelect(Emitter& isel, const Inst& inst);
Operand activeLanes(Emitter& isel, Value condition);

} // namespace swell::selection
