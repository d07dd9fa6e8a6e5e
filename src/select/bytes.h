// Finds the shifts, masks and ors that only move whole bytes about, which one V_PERM_B32 can do.
#pragma once

#include "select/emitter.h"

namespace swell::selection {

Operand matchPermute(Emitter& isel, const Inst& inst);

} // namespace swell::selection
