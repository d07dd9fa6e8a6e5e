// Selects the vector unit's accesses through buffer descriptors.
#pragma once

#include "mir/buffer_access.h"
#include "select/emitter.h"

namespace swell::selection {

Operand unpackedHalves(Emitter& isel, Value data, unsigned count);
Pieces packedHalves(Emitter& isel, Operand channels);
void selectBuffer(Emitter& isel, const Inst& inst, const BufferAccess& access);

} // namespace swell::selection
