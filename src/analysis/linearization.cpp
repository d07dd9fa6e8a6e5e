#include "analysis/linearization.h"

#include <algorithm>

namespace swell {

Linearization::Linearization(const Function& function, const LoopForest& loops)
    : function_(function), loops_(loops), blocks_(function.blocks.size()),
      divergentLoops_(loops.size()) {}

/// Last first, which is the cheap order in which to add them to a set.
void Linearization::listExits() {
  std::vector<Grouped<BlockId>::Entry> entries;
  for (uint32_t i = function_.blocks.size(); i-- > 0;)
    for (BlockId exit : function_[BlockId(i)].successors)
      for (LoopId loop = loops_.loopOf(BlockId(i)); loop && exit > loops_[loop].last;
           loop = loops_[loop].parent)
        entries.push_back({loop.index, exit});
  exits_.emplace(loops_.size(), entries);
}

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

void Linearization::markLoopsLeft(BlockId block, BlockId target, bool branchIsDivergent) {
  for (LoopId id = loops_.loopOf(block); !loops_.contains(id, target); id = loops_[id].parent) {
    const Loop& loop = loops_[id];
    if (divergentLoops_[id] || !(branchIsDivergent || nextAwaited(block) <= loop.last))
      continue;
    divergentLoops_[id] = true;
    revisit(loop.header);
    if (!exits_)
      listExits();
    // Lanes that left in earlier iterations wait at the exits all through the loop.
    for (BlockId exit : (*exits_)[id.index])
      blocks_[loop.header].waiting = insert(blocks_[loop.header].waiting, exit);
  }
}

BlockId Linearization::advance(BlockId block, bool branchIsDivergent) {
  const auto& successors = function_[block].successors;
  Set waiting = waitingDuring(block);
  for (BlockId successor : successors) {
    if (successor > block) {
      blocks_[successor].isJoin |= contains(waiting, successor);
      markLoopsLeft(block, successor, branchIsDivergent);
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
  // Going back at once would walk an inner loop again for each loop round it.
  LoopId loop = loops_.loopOf(block);
  bool endsNest = loop && !loops_[loop].parent && loops_[loop].last == block;
  return endsNest && restart_ ? std::exchange(restart_, {}) : BlockId(block.index + 1);
}

LoopId Linearization::divergentLoopLeft(BlockId from, BlockId to) const {
  LoopId left;
  for (LoopId loop = loops_.loopOf(from); !loops_.contains(loop, to); loop = loops_[loop].parent)
    if (divergentLoops_[loop])
      left = loop;
  return left;
}

} // namespace swell
