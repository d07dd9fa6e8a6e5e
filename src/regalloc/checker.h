// Proves that an allocation gives every instruction the values that it had, for all inputs.
//
// As in regalloc2's checker, a forward dataflow finds which values each register and slot is sure
// to hold. SGPRs are followed along the wave's graph. VGPRs are followed for one lane along its own
// graph, once for each way that it can leave a divergent branch.
#pragma once

#include "analysis/liveness.h"
#include "regalloc/frame_lowering.h"

namespace swell {

class AllocationChecker {
public:
  /// Records the function before it is allocated. Of `liveness` it takes only a lane's graph.
  AllocationChecker(const Function& function, const RegisterUnits& units, const Liveness& liveness);

  /// Call it when both files are assigned, before the frame is lowered. Throws at the first
  /// instruction that may read the wrong value.
  void check(const RegisterRules& rules, const FramePlan& plan) const;

private:
  class Walk;
  struct OriginalBlock {
    std::vector<InstId> phis;
    std::vector<InstId> body; ///< Without the phis and the fork, which allocation may remove.
    InstId fork;
    SmallVector<BlockId, 2> laneSuccessors;
  };

  const Function& function_;
  const RegisterUnits& units_;
  IndexedVector<BlockId, OriginalBlock> blocks_;
  /// An instruction that is not in here is one of the allocator's.
  IndexedVector<InstId, BlockId> homes_;
  Grouped<Operand> operands_;
  /// The move or IMPLICIT_DEF of each unit that is the same wherever it is made.
  IndexedVector<Unit, InstId> constants_;
};

} // namespace swell
