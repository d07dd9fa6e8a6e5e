// Waterfall loops, for an operand that must be in SGPRs but differs between lanes.
#pragma once

#include "analysis/uniformity.h"

namespace swell {

/// Wraps each such instruction in a loop that runs it once for each distinct value, with the lanes
/// that have that value. Returns whether there was any; the function stays in canonical form.
bool insertWaterfallLoops(Function& function, const Uniformity& uniformity);

} // namespace swell
