// Selects what talks to the rest of the machine: traps, clocks, barriers and messages, and keeps M0
// set where LDS needs it.
#pragma once

#include "select/emitter.h"

namespace swell::selection {

void resetM0(Emitter& isel);
Value emitWithM0(Emitter& isel, Operand m0, Opcode opcode, OperandList sources);
void selectClock(Emitter& isel, const Inst& inst);
void selectTrap(Emitter& isel, const Inst& inst);
bool selectSystemIntrinsic(Emitter& isel, const Inst& inst);

} // namespace swell::selection
