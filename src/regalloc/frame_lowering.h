// Replaces the pseudo-instructions that allocation leaves, and adds the prologue and epilogue.
#pragma once

#include "regalloc/register_rules.h"

namespace swell {

struct FramePlan {
  IndexedVector<Unit, uint32_t> slots;
  PerFile<unsigned> slotCounts;
  /// Their lanes hold the SGPRs' slots, then the SGPRs that the caller wants back.
  SmallVector<Register, 4> laneRegisters;
  PerFile<RegisterSet> saved;
};

void lowerFrame(Function& function, const RegisterRules& rules, const FramePlan& plan);

} // namespace swell
