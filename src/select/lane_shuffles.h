// A ds.bpermute whose address depends on nothing but the lane's number, as in HIP's __shfl_xor, can
// be a move that needs no address and, mostly, no trip through the LDS.
#pragma once

#include "select/emitter.h"

namespace swell::selection {

/// The moved dword, if each lane reads the one whose number is its own xor a constant below 32.
Value matchButterfly(Emitter& isel, Value address, Operand data);

} // namespace swell::selection
