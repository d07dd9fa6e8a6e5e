// How a kernel's registers add up. The compiler's descriptors and the assembler's both count so.
#pragma once

#include "target/processor.h"

#include <algorithm>

namespace swell {

constexpr uint32_t kAccumulatorGranule = 4;

/// Up to GFX9, VCC, XNACK_MASK and FLAT_SCRATCH are the wave's last SGPRs, counted from the top in
/// that order, so one that is used brings those above it.
inline uint32_t extraSgprs(bool usesVcc, bool usesFlatScratch, bool usesXnack,
                           const Subtarget& target) {
  if (!target.atLeast(Generation::Gfx10)) {
    if (usesFlatScratch || target.has(Feature::ArchitectedFlatScratch))
      return target.atLeast(Generation::Gfx8) ? 6 : 4;
    if (usesXnack && target.atLeast(Generation::Gfx8))
      return 4;
  }
  return usesVcc ? 2 : 0;
}

/// From gfx90a the AGPRs follow the VGPRs in one file.
inline uint64_t totalVgprs(uint64_t agprs, uint64_t vgprs, const Subtarget& target) {
  if (target.has(Feature::Gfx90aInsts) && agprs != 0)
    return alignUp(vgprs, kAccumulatorGranule) + agprs;
  return std::max(vgprs, agprs);
}

} // namespace swell
