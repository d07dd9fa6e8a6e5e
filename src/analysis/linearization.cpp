#include "analysis/linearization.h"

#include <algorithm>

namespace swell {

Linearization::Linearization(const Function& function, const LoopForest& loops)
    : function_(function), loops_(loops), blocks_(function.blocks.size()),
      divergentLoops_(loops.size()) {}

Linearization::Set Linearization::waitingDuring(BlockId block) const {
  Set set = blocks_[block].waiting;
  return first(set) == block ? cells_[set].rest : set;
}

bool Linearization::contains(Set set, BlockId block) const {
  while (first(set) < block)
    set = cells_[set].rest;
  return first(set) == block;
}

Linearization::Set Linearization::merge(Set a, Set b) {
  SmallVector<BlockId, 16> front;
  Set wholeA = a;
  Set wholeB = b;
  bool aHasMore = false;
  bool bHasMore = false;
  while (a && b && a != b) {
    BlockId least = std::min(first(a), first(b));
    front.push_back(least);
    aHasMore |= first(b) != least;
    bHasMore |= first(a) != least;
    a = first(a) == least ? cells_[a].rest : a;
    b = first(b) == least ? cells_[b].rest : b;
  }
  if (!bHasMore && (!b || a == b))
    return wholeA;
  if (!aHasMore && (!a || a == b))
    return wholeB;
  Set result = a ? a : b;
  for (; !front.empty(); front.pop_back())
    result = cells_.add({front.back(), result});
  return result;
}

/// The wave goes to `target`, if there is one and no lanes wait for it or for an earlier block.
void Linearization::flow(Set waiting, BlockId target) {
  if (first(waiting) <= target) {
    waiting = target ? insert(waiting, target) : waiting;
    target = first(waiting);
  }
  if (target)
    blocks_[target].waiting = merge(blocks_[target].waiting, waiting);
}

/// Returns the header of the outermost loop that this edge newly shows to be divergent.
BlockId Linearization::markLoopsLeft(BlockId block, BlockId target, bool branchIsDivergent) {
  BlockId restart;
  for (LoopId id = loops_.loopOf(block); !loops_.contains(id, target); id = loops_[id].parent) {
    const Loop& loop = loops_[id];
    if (divergentLoops_[id] || !(branchIsDivergent || nextAwaited(block) <= loop.last))
      continue;
    divergentLoops_[id] = true;
    restart = loop.header;
    // Lanes that left in earlier iterations wait at the exits all through the loop.
    for (uint32_t i = loop.last.index + 1; i-- > loop.header.index;)
      for (BlockId exit : function_[BlockId(i)].successors)
        if (exit > loop.last)
          blocks_[restart].waiting = insert(blocks_[restart].waiting, exit);
  }
  return restart;
}

BlockId Linearization::advance(BlockId block, bool branchIsDivergent) {
  const auto& successors = function_[block].successors;
  Set waiting = waitingDuring(block);
  BlockId next(block.index + 1);
  for (BlockId successor : successors) {
    if (successor > block) {
      blocks_[successor].isJoin |= contains(waiting, successor);
      next = std::min(next, markLoopsLeft(block, successor, branchIsDivergent));
    }
  }
  auto forward = [&](BlockId successor) { return successor > block ? successor : BlockId(); };
  if (branchIsDivergent) {
    auto [earlier, later] = std::minmax(successors[0], successors[1]);
    flow(insert(waiting, later), forward(earlier));
  } else {
    for (BlockId successor : successors)
      flow(waiting, forward(successor));
  }
  return next;
}

LoopId Linearization::divergentLoopLeft(BlockId from, BlockId to) const {
  LoopId left;
  for (LoopId loop = loops_.loopOf(from); !loops_.contains(loop, to); loop = loops_[loop].parent)
    if (divergentLoops_[loop])
      left = loop;
  return left;
}

} // namespace swell
