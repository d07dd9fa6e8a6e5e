// Forward dataflow for the passes that insert instructions according to what came before.
#pragma once

#include "mir/function.h"

namespace swell {

/// Calls `visit(block, stateOnEntry)`, which returns the state on exit, until nothing changes.
/// A block's last visit has its final state. `State::merge` says whether it learned anything.
/// Code with no loop is visited once.
template <class State, class Visit>
void solveForward(const Function& function, Visit visit) {
  size_t count = function.blocks.size();
  IndexedVector<BlockId, State> onEntry(count);
  std::vector<uint8_t> isStale(count, 1);
  for (size_t first = 0; first < count;) {
    size_t restart = count;
    for (size_t i = first; i < count; ++i) {
      if (!std::exchange(isStale[i], 0))
        continue;
      const State& onExit = visit(BlockId(i), onEntry[BlockId(i)]);
      for (BlockId successor : function[BlockId(i)].successors) {
        if (!onEntry[successor].merge(onExit))
          continue;
        isStale[successor.index] = 1;
        if (successor.index <= i && successor.index < restart)
          restart = successor.index;
      }
    }
    first = restart;
  }
}

} // namespace swell
