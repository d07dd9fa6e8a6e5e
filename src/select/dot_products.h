// Finds sums of the products of the bytes, or the halves, of two dwords.
#pragma once

#include "select/emitter.h"

namespace swell::selection {

Value matchDotProduct(Emitter& isel, Value first, Value second);

} // namespace swell::selection
