// Global scheduling of loads: one that follows a branch and its join goes before the branch, so
// that the arms hide its latency. The two blocks are control equivalent, so nothing is speculated.
// Likewise a store that waits for a load goes after the join, if the arms have a load to issue.
//
// Before: a legal function in canonical form.
#pragma once

#include "mir/function.h"

namespace swell {

void hoistLoads(Function& function);

} // namespace swell
