// Scheduling before register allocation: hides latency as far as the register budget allows.
#pragma once

#include "analysis/liveness.h"

namespace swell {

/// Reorders each block, without costing the function a wave of occupancy or, beyond `limit`, a
/// spill. Returns each block's pressure afterwards. At -O0 it only measures.
IndexedVector<BlockId, Pressure> scheduleInstructions(Function& function,
                                                      const RegisterUnits& units,
                                                      const Liveness& liveness, Pressure limit);

} // namespace swell
