// Puts a generic function's graph in the form that uniformity analysis and mask lowering need.
#pragma once

#include "mir/function.h"

namespace swell {

/// Afterwards the graph is reducible and has at most one exit, the last block. Each loop is entered
/// from a preheader with no other successor, and has one latch, its last block. The order is
/// topological but for back edges, and keeps loops and dominator subtrees together.
void canonicalizeControlFlow(Function& function);

} // namespace swell
