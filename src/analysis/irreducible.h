// Cycles with several entries, which are not natural loops.
#pragma once

#include "analysis/dominators.h"

namespace swell {

bool isReducible(const Function& function, const DominatorTree& dominators);

/// Gives each cycle that has several entries a single header, which dispatches to them.
void makeReducible(Function& function);

} // namespace swell
