// The clean-ups and memory optimisations that run on generic Machine IR before the legalizer.
#pragma once

#include "mir/function.h"

namespace swell {

/// Runs after `lowerModule`. Leaves no dead code, and the blocks sorted.
void prepare(Function& function);

} // namespace swell
