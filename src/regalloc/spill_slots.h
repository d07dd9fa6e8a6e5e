// Numbers spill slots, so that units that are never live together share one.
#pragma once

#include "regalloc/affinity.h"

namespace swell {

/// Sets each unit's entry in `slots`, and returns how many slots there are.
unsigned numberSpillSlots(std::span<const Unit> spilled, const Affinities& affinities,
                          IndexedVector<Unit, uint32_t>& slots);

} // namespace swell
