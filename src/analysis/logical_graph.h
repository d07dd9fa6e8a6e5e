// One lane's paths through a function whose control flow has been lowered. VGPRs are live along
// these edges, and VGPR phis name them. The blocks' own edges are the wave's paths.
#pragma once

#include "mir/function.h"

namespace swell {

struct LogicalEdges {
  SmallVector<BlockId, 2> predecessors;
  SmallVector<BlockId, 2> successors;
};

/// A block that only sets EXEC has no logical edges.
using LogicalGraph = IndexedVector<BlockId, LogicalEdges>;

} // namespace swell
