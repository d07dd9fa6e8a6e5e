// Loop strength reduction, for a legal function in canonical form, which it leaves in that form.
#pragma once

#include "mir/function.h"

namespace swell {

class KnownBits;
class Uniformity;
struct Loop;

/// Rewrites the 32-bit offsets and the exit test of each innermost loop, where that makes the loop
/// shorter. Returns whether it added a block, after which the graph must be made canonical again.
bool reduceLoopStrength(Function& function);

/// Shortens the test of a loop that leaves when a uniform counter equals a bound.
bool shortenExitTest(Function& function, const Loop& loop, BlockId preheader,
                     const Uniformity& uniformity, KnownBits& known,
                     const IndexedVector<Value, uint32_t>& useCounts);

} // namespace swell
