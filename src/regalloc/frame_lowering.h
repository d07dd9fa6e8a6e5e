// Replaces the pseudo-instructions that allocation leaves, and adds the prologue and epilogue.
#pragma once

#include "regalloc/register_rules.h"

namespace swell {

struct FramePlan {
  IndexedVector<Unit, uint32_t> slots;
  PerFile<unsigned> slotCounts;
  /// Their lanes hold the SGPRs' slots, then the SGPRs that the caller wants back.
  SmallVector<Register, 4> laneRegisters;
  unsigned wholeWaveVgprs = 0; ///< The last so many of those hold whole-wave values instead.
  PerFile<RegisterSet> saved;
  /// The AGPRs from this one are the first `FunctionInfo::agprCount` slots of the vector file.
  unsigned firstSlotAgpr = 0;
  /// Holds nothing. On gfx908 an AGPR passes through it, to or from a slot.
  Register spareVgpr = reg::kNone;
};

void lowerFrame(Function& function, const RegisterRules& rules, const FramePlan& plan);

} // namespace swell
