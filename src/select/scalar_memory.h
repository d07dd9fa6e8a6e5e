// Selects the scalar unit's loads, from pointers and from buffers.
#pragma once

#include "mir/buffer_access.h"
#include "select/emitter.h"

namespace swell::selection {

void selectScalarLoad(Emitter& isel, const Inst& inst);
void selectScalarBufferLoad(Emitter& isel, const Inst& inst, const BufferAccess& access);

} // namespace swell::selection
