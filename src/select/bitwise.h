// Selects logic, shifts, bit fields and bit counts.
#pragma once

#include "select/emitter.h"

namespace swell::selection {

Operand logicPiece(Emitter& isel, Opcode opcode, Operand a, Operand b);
void selectLogic(Emitter& isel, const Inst& inst);
void selectShift(Emitter& isel, const Inst& inst);
void selectBitfield(Emitter& isel, const Inst& inst);
void selectBitCount(Emitter& isel, const Inst& inst);
void selectBitOrder(Emitter& isel, const Inst& inst);

} // namespace swell::selection
