// Selects floating-point arithmetic on the scalar unit, which has no source modifiers.
#pragma once

#include "select/emitter.h"

namespace swell::selection {

bool selectScalarFloat(Emitter& isel, const Inst& inst);

} // namespace swell::selection
