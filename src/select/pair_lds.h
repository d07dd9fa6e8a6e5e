// Joins LDS accesses that share an address register into the instructions with two offsets.
#pragma once

#include "mir/function.h"

namespace swell {

/// Works on selected code in SSA form. A load moves up to its partner, and a store down to its.
void pairLdsAccesses(Function& function);

} // namespace swell
