// Lowers STRICT_WWM and SET_INACTIVE, once branches are lowered.
//
// After: what must be computed for inactive lanes runs in regions that start by setting EXEC to -1.
// Those name no virtual VGPR, so the allocator puts nothing there that could overwrite another
// value's inactive lanes. Their VGPRs are physical, count from v0, and are live along the wave's
// graph.
#pragma once

#include "mir/function.h"

namespace swell {

/// Returns how many VGPRs the regions use. The allocator must set that many aside for them.
unsigned lowerWholeWaveMode(Function& function);

} // namespace swell
