// How far away each unit's next use is, which decides what to spill (Belady; Braun and Hack).
#pragma once

#include "regalloc/affinity.h"

namespace swell {

class NextUses {
public:
  /// Leaving a loop is taken to be this far, so that what the loop uses stays in registers.
  static constexpr uint32_t kLoopExit = 1 << 24;

  NextUses(const Function& function, const RegisterUnits& units, const Liveness& liveness,
           const LoopForest& loops, const Affinities& affinities, RegisterFile file);
  uint32_t distance(Unit unit, BlockId block, uint32_t position) const;

private:
  const LoopForest& loops_;
  const Affinities& affinities_;
  Grouped<uint32_t> positions_;
};

} // namespace swell
