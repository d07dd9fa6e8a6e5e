#include "analysis/loops.h"

#include <algorithm>

namespace swell {

LoopForest::LoopForest(const Function& function, const DominatorTree& dominators)
    : loopOf_(function.blocks.size()) {
  // Inner loops are found first. `outermost` is a union-find over those found so far.
  IndexedVector<LoopId, LoopId> outermost;
  auto find = [&](LoopId loop) {
    while (outermost[loop] != loop)
      loop = outermost[loop] = outermost[outermost[loop]];
    return loop;
  };
  std::vector<BlockId> stack;
  auto pushPredecessors = [&](BlockId block, BlockId header) {
    for (BlockId predecessor : function[block].predecessors)
      if (dominators.isReachable(predecessor) && dominators.dominates(header, predecessor))
        stack.push_back(predecessor);
  };
  for (auto header = dominators.order().rbegin(); header != dominators.order().rend(); ++header) {
    pushPredecessors(*header, *header);
    if (stack.empty())
      continue;
    LoopId loop = loopOf_[*header] = loops_.add({*header, *header});
    outermost.push_back(loop);
    while (!stack.empty()) {
      BlockId block = stack.back();
      stack.pop_back();
      if (!loopOf_[block]) {
        loopOf_[block] = loop;
      } else if (LoopId inner = find(loopOf_[block]); inner != loop) {
        outermost[inner] = loops_[inner].parent = loop;
        loops_[loop].last = std::max(loops_[loop].last, loops_[inner].last);
        block = loops_[inner].header;
      } else {
        continue;
      }
      loops_[loop].last = std::max(loops_[loop].last, block);
      pushPredecessors(block, *header);
    }
  }
  for (auto loop = loops_.rbegin(); loop != loops_.rend(); ++loop)
    if (loop->parent)
      loop->depth = loops_[loop->parent].depth + 1;
}

LoopForest::LoopForest(const Function& function)
    : loopOf_(function.blocks.size()), consecutive_(true) {
  LoopId current;
  for (BlockId block : function.blocks.ids()) {
    while (current && loops_[current].last < block)
      current = loops_[current].parent;
    for (BlockId predecessor : function[block].predecessors)
      if (predecessor >= block)
        current =
            loops_.add({block, predecessor, current, current ? loops_[current].depth + 1 : 1});
    loopOf_[block] = current;
  }
}

LoopId LoopForest::outermostLeft(BlockId from, BlockId to) const {
  LoopId left;
  for (LoopId loop = loopOf(from); !contains(loop, to); loop = loops_[loop].parent)
    left = loop;
  return left;
}

} // namespace swell
