// Partial linearization (Moll and Hack, PLDI 2018) of a function in canonical form.
//
// A wave runs blocks in order. Lanes that want a later block than the one the wave takes wait for
// it, and the wave never passes a block that lanes may be waiting for. Uniformity analysis and the
// lowering of branches both use this one model, so they cannot disagree about where lanes meet.
#pragma once

#include "analysis/loops.h"
#include "support/grouped.h"

#include <algorithm>
#include <optional>

namespace swell {

class Linearization {
public:
  Linearization(const Function& function, const LoopForest& loops);

  /// Follows a block's branch. Call it for each block in order, going on from the block that it
  /// returns: at the end of a nest, that is the header of a loop that has turned out to be
  /// divergent.
  BlockId advance(BlockId block, bool branchIsDivergent);
  /// Has the walk come back to the header of a loop that it is in.
  void revisit(BlockId header) { restart_ = std::min(restart_, header); }
  bool hasDivergentLoop() const { return exits_.has_value(); }

  /// Do lanes that came by different edges, or at different times, run this block together?
  bool isJoin(BlockId block) const { return blocks_[block].isJoin; }
  /// Do lanes wait for this block?
  bool isAwaited(BlockId block) const { return first(blocks_[block].waiting) == block; }
  /// The first block that lanes may be waiting for while this one runs.
  BlockId nextAwaited(BlockId block) const { return first(waitingDuring(block)); }
  /// Can lanes leave this loop in different iterations?
  bool isDivergent(LoopId loop) const { return divergentLoops_[loop]; }
  /// The outermost divergent loop that holds `from` but not `to`, if there is one.
  LoopId divergentLoopLeft(BlockId from, BlockId to) const;

private:
  // A set of blocks is a sorted list that shares its tail with the set it was made from.
  using Set = Index<struct SetTag>;
  struct Cell {
    BlockId block;
    Set rest;
  };
  struct State {
    Set waiting;
    bool isJoin = false;
  };

  BlockId first(Set set) const { return set ? cells_[set].block : BlockId(); }
  Set waitingDuring(BlockId block) const;
  bool contains(Set set, BlockId block) const;
  Set merge(Set a, Set b);
  Set insert(Set set, BlockId block) { return merge(set, cells_.add({block, {}})); }
  void flow(Set waiting, BlockId target);
  void listExits();
  void markLoopsLeft(BlockId block, BlockId target, bool branchIsDivergent);

  const Function& function_;
  const LoopForest& loops_;
  IndexedVector<Set, Cell> cells_;
  IndexedVector<BlockId, State> blocks_;
  IndexedVector<LoopId, uint8_t> divergentLoops_;
  std::optional<Grouped<BlockId>> exits_; ///< Of each loop, once one is divergent.
  BlockId restart_;
};

} // namespace swell
