// Closed SSA form, which for loops is LCSSA: what a span of blocks defines is used outside it only
// by phis on the edges that leave it. The span can then be copied, or bypassed, with no other
// repair.
#pragma once

#include "analysis/loops.h"

namespace swell {

/// Consecutive blocks, of which the first dominates the rest. Spans nest, as loops do.
struct Span {
  BlockId last;
  LoopId parent;
};

/// `spanOf` gives the innermost span of each block, if it is in one.
void closeSpans(Function& function, const DominatorTree& dominators,
                const IndexedVector<LoopId, Span>& spans,
                const IndexedVector<BlockId, LoopId>& spanOf);

} // namespace swell
