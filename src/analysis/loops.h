// The natural loops of a function. A cycle with several entries is not among them.
#pragma once

#include "analysis/dominators.h"

namespace swell {

using LoopId = Index<struct LoopTag>;

struct Loop {
  BlockId header;
  BlockId last; ///< Its block with the highest index.
  LoopId parent;
  uint32_t depth = 1;
};

class LoopForest {
public:
  LoopForest(const Function& function, const DominatorTree& dominators);
  /// For a function in canonical form, where the blocks of each loop are consecutive.
  explicit LoopForest(const Function& function);

  const Loop& operator[](LoopId loop) const { return loops_[loop]; }
  IndexRange<LoopId> ids() const { return loops_.ids(); }
  size_t size() const { return loops_.size(); }
  /// The innermost loop that holds a block, if any does.
  LoopId loopOf(BlockId block) const { return loopOf_[block]; }
  unsigned depth(BlockId block) const { return loopOf(block) ? loops_[loopOf(block)].depth : 0; }
  bool isHeader(BlockId block) const {
    return loopOf(block) && loops_[loopOf(block)].header == block;
  }
  /// No loop at all stands for the whole function.
  bool contains(LoopId loop, BlockId block) const {
    if (!loop)
      return true;
    if (consecutive_)
      return loops_[loop].header <= block && block <= loops_[loop].last;
    LoopId inner = loopOf(block);
    while (inner && loops_[inner].depth > loops_[loop].depth)
      inner = loops_[inner].parent;
    return inner == loop;
  }
  /// The outermost loop that holds `from` but not `to`, if there is one.
  LoopId outermostLeft(BlockId from, BlockId to) const;

private:
  IndexedVector<LoopId, Loop> loops_;
  IndexedVector<BlockId, LoopId> loopOf_;
  bool consecutive_ = false;
};

} // namespace swell
