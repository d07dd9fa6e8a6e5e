// Selects accesses to private memory, and the addresses of the stack.
//
// A private pointer counts one lane's bytes. Scratch instructions take it as it is. Without them,
// memory is a swizzled buffer: a lane's dwords lie a wave of dwords apart, so no access is wider
// than one, and the stack registers and `soffset` count the bytes of the whole wave.
#pragma once

#include "select/emitter.h"

namespace swell::selection {

/// A load or store of private memory, of any size.
void selectScratchAccess(Emitter& isel, const Inst& inst);
void selectStack(Emitter& isel, const Inst& inst);

} // namespace swell::selection
