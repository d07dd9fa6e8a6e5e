#include "runtime/occupancy.h"

#include "emulator/code_object.h"

#include <algorithm>

namespace swell::runtime {

void addAllocation(KernelMetadata& kernel, const emulator::KernelDescriptor& descriptor,
                   const Subtarget& target) {
  const emulator::RegisterCounts& counts = descriptor.registers;
  // The descriptor rounds up, so only what is beyond that was asked for.
  constexpr uint32_t kSgprGranule = 8;
  if (counts.sgprs > alignUp(kernel.resources.sgprs, kSgprGranule))
    kernel.resources.allocatedSgprs = alignUp(counts.sgprs, kSgprGranule) - kSgprGranule + 1;
  // Before version 5 the metadata lacks it.
  kernel.resources.spansComputeUnits =
      target.atLeast(Generation::Gfx10) && descriptor.spansComputeUnits;
  kernel.resources.allocatedVgprs =
      counts.vgprs + (target.has(Feature::Gfx90aInsts) ? counts.agprs : 0);
}

Occupancy occupancyOf(const KernelMetadata& kernel, Subtarget target, uint32_t dynamicLdsBytes) {
  constexpr uint32_t kLargestBlock = 1024;
  constexpr uint32_t kMostRegisters = 512;
  const ResourceMetadata& used = kernel.resources;
  target.features.set(Feature::Wave64, kernel.waveSize == 64);
  target.features.set(Feature::CuMode, !used.spansComputeUnits);
  const uint32_t most = target.processor->maxWaves;
  const uint64_t lds = uint64_t{used.ldsBytes} + dynamicLdsBytes;
  if (lds > target.processor->ldsBytes || std::max(used.vgprs, used.sgprs) > kMostRegisters)
    return {.mostWaves = most};
  const uint32_t byVgprs = target.wavesForVgprs(std::max(used.vgprs, 1U));
  const uint32_t bySgprs = target.wavesForSgprs(used.sgprs);
  const uint32_t byLds =
      target.wavesForLds(lds, std::clamp(kernel.maximumGroupSize, 1U, kLargestBlock));
  // A kernel keeps waves out by asking for registers that it does not use.
  const uint32_t capped = std::min(target.wavesForVgprs(std::max(used.allocatedVgprs, 1U)),
                                   target.wavesForSgprs(used.allocatedSgprs));
  Occupancy occupancy{
      .mostWaves = most,
      .allowed = {byVgprs, bySgprs, byLds, capped < std::min(byVgprs, bySgprs) ? capped : most}};
  occupancy.waves = std::ranges::min(occupancy.allowed);
  return occupancy;
}

} // namespace swell::runtime
