// Loops that a counter and a constant bound keep to a known number of iterations.
#pragma once

#include "analysis/known_bits.h"
#include "analysis/loops.h"

#include <functional>

namespace swell {

/// The two edges into a loop's header.
struct LoopEdges {
  BlockId entering;
  BlockId latch;
};

/// A header's phi that starts at a constant and goes up or down by one.
struct LoopCounter {
  Value phi;
  uint64_t start = 0;
  int64_t step = 0;
};

struct LoopCount {
  LoopCounter counter;
  BlockId test; ///< The header or the latch. It leaves the loop once the count is reached.
  /// How often the back edge is taken, unless another exit is taken first. The counter does not
  /// come back to any value in that time.
  uint32_t repeats = 0;
};

/// There are none if the header has any other predecessor.
std::optional<LoopEdges> findLoopEdges(const Function& function, const LoopForest& loops,
                                       LoopId loop);
std::optional<LoopCounter> asCounter(const Function& function, const Inst& phi, LoopEdges edges);
std::optional<LoopCount> countLoop(const Function& function, const LoopForest& loops, LoopId loop,
                                   LoopEdges edges);

/// What is known of a header's phi that goes up by an invariant step, in every iteration or, with
/// `isPastTest`, in those that pass the header's test. `knownOf` is asked of invariants, and of the
/// phi for its value on entry.
Known counterRange(const Function& function, const LoopForest& loops, const Inst& phi,
                   BlockId latch, bool isPastTest, const std::function<Known(Value)>& knownOf);

} // namespace swell
