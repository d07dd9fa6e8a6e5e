// The verifier's rules for a function whose branches are lowered, and which so has two graphs.
#pragma once

#include "mir/function.h"

namespace swell {

/// The lanes' edges are listed at both ends, and are those of each SPLIT_LANES.
void verifyLogicalEdges(const Function& function);

/// Only a variable has two definitions. A VGPR's dominates its uses in the lanes' graph. An SGPR's
/// need only come first, since the wave may skip it together with all that reads it.
void verifyLoweredDefinitions(const Function& function);

} // namespace swell
