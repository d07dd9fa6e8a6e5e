// What the rebuilder knows of a function before it walks it.
#pragma once

#include "optimize/memory_effects.h"

#include <functional>

namespace swell {

struct LoopShape {
  BlockId latch; ///< None if there are several.
  /// Some of the blocks that can leave the loop, and that every iteration which goes on runs.
  SmallVector<BlockId, 2> tests;
  UnrollHint hint = UnrollHint::None;
  /// Of an iteration, in instructions that are likely to be left once it is unrolled.
  uint64_t size = 1;
  bool indexesArray = false; ///< A counter picks from a stack object or a vector.
  bool indexesLds = false;
  bool branches = false;
  bool calls = false;
  bool hasInnerLoop = false;
};

/// Making one gives the function a reducible graph in which the blocks of each loop are
/// consecutive, and loop-closed SSA form (LCSSA): what a loop defines is used outside it only by
/// phis on its exits. So the loop's blocks can be copied any number of times.
class Outline {
public:
  /// The instructions that a call is likely to become.
  using CallSize = std::function<uint64_t(const Inst&)>;
  Outline(Function& function, IndexedVector<Value, uint32_t> useCounts, const CallSize& callSize);

  const Function& function;
  IndexedVector<Value, uint32_t> useCounts;
  std::optional<LoopForest> loops; ///< None if there are none.
  IndexedVector<LoopId, LoopShape> shapes;
  IndexedVector<LoopId, LoopEffects> effects;

  LoopId loopOf(BlockId block) const { return loops ? loops->loopOf(block) : LoopId(); }
  bool isIn(LoopId loop, BlockId block) const {
    return (*loops)[loop].header <= block && block <= (*loops)[loop].last;
  }

private:
  void findTests(LoopId loop, const DominatorTree& dominators);
  void measure(const CallSize& callSize);
};

} // namespace swell
