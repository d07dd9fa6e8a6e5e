// Which units are live where blocks meet: SGPRs along the wave's graph, VGPRs along a lane's.
// Each unit is followed back from its uses, so the cost is the size of the answer. That is kept in
// proportion to the function's size, by leaving out units that live long.
#pragma once

#include "analysis/register_units.h"
#include "support/grouped.h"

namespace swell {

/// What one dword of a phi gets along one edge: a unit, or else a constant, or else nothing.
struct PhiInput {
  BlockId successor;
  Unit phi;
  Unit source;
  Operand constant;
};

/// The most registers that are in use at once.
using Pressure = PerFile<uint32_t>;

class Liveness {
public:
  Liveness(const Function& function, const RegisterUnits& units);

  /// Without the block's own phis.
  const Grouped<Unit>& liveIn(RegisterFile file) const { return liveIn_[file]; }
  std::span<const Unit> liveIn(RegisterFile file, BlockId block) const {
    return liveIn_[file][block.index];
  }
  /// What a block gives to its successors' phis, in the order of those phis.
  std::span<const PhiInput> phiInputs(RegisterFile file, BlockId block) const {
    return phiInputs_[file][block.index];
  }
  std::span<const BlockId> successors(RegisterFile file, BlockId block) const {
    return file == RegisterFile::Vector ? function_.logicalEdges[block].successors
                                        : function_[block].successors;
  }
  /// These are in no block's list, so they must be in memory wherever blocks meet.
  std::span<const Unit> unlisted() const { return unlisted_; }
  /// May visit a unit more than once.
  template <class Visit>
  void forEachLiveOut(RegisterFile file, BlockId block, Visit visit) const {
    for (BlockId successor : successors(file, block))
      for (Unit unit : liveIn(file, successor))
        visit(unit);
    for (const PhiInput& input : phiInputs(file, block))
      if (input.source)
        visit(input.source);
  }

private:
  void collectPhiInputs(const RegisterUnits& units);

  const Function& function_;
  PerFile<Grouped<Unit>> liveIn_;
  PerFile<Grouped<PhiInput>> phiInputs_;
  std::vector<Unit> unlisted_;
};

} // namespace swell
