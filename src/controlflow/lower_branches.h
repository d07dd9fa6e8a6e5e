// Turns divergent branches into changes of EXEC.
//
// Before: a selected function in canonical form. After: the blocks' edges are the wave's paths,
// `logicalEdges` are a lane's, and no block of the source runs with EXEC zero. A block that lanes
// wait for is preceded by a guard block that gives EXEC those lanes. Where the logical graph forks
// there is a SPLIT_LANES, after which nothing in the block touches a VGPR.
#pragma once

#include "mir/function.h"

namespace swell {

void lowerDivergentBranches(Function& function);

} // namespace swell
