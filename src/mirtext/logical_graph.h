// The verifier's rules for a function whose branches are lowered, and which so has two graphs.
#pragma once

#include "mir/function.h"

namespace swell {

/// The lanes' edges are listed at both ends, and are those of each SPLIT_LANES.
void verifyLogicalEdges(const Function& function);

/// Only a variable has two definitions. Any other dominates its uses: a VGPR's in the lanes' graph,
/// and an SGPR's in the wave's.
void verifyLoweredDefinitions(const Function& function);

} // namespace swell
