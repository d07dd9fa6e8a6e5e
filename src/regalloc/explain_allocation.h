// Notes for a report what the allocator was asked to fit, and what it had to spill.
// The function must have a log.
#pragma once

#include "analysis/liveness.h"
#include "analysis/loops.h"

namespace swell {

/// Call it before any register is assigned.
void explainPressure(const Function& function, const RegisterUnits& units, const Liveness& liveness,
                     const LoopForest& loops);

/// Call it while spills are still SPILL_SAVE and SPILL_RESTORE, and have their `slots`.
void explainSpills(const Function& function, Pressure limits,
                   const IndexedVector<Unit, uint32_t>& slots);

} // namespace swell
