// Numbers spill slots, so that units that are never live together share one.
#pragma once

#include "regalloc/affinity.h"

namespace swell {

constexpr unsigned kWidestSpill = 4;

/// The dwords that one access can move. A scratch buffer interleaves its lanes dword by dword.
inline unsigned widestSpill(const Subtarget& target) {
  return target.has(Feature::FlatScratch) ? kWidestSpill : 1;
}

/// Sets each unit's entry in `slots`, and returns how many slots there are.
/// Up to `widest` neighbours in a tuple get consecutive slots.
unsigned numberSpillSlots(std::span<const Unit> spilled, const Affinities& affinities,
                          unsigned widest, IndexedVector<Unit, uint32_t>& slots);

} // namespace swell
