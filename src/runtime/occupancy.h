// How many waves of a kernel a SIMD can hold, and what keeps more out.
#pragma once

#include "elf/kernel_metadata.h"
#include "target/processor.h"

#include <array>
#include <string_view>

namespace swell::emulator {
struct KernelDescriptor;
} // namespace swell::emulator

namespace swell::runtime {

enum class Limiter : uint8_t { Vgprs, Sgprs, Lds, Attribute };
constexpr std::string_view kLimiterNames[] = {"vgprs", "sgprs", "lds", "attribute"};

/// In waves on a SIMD.
struct Occupancy {
  uint32_t waves = 0;
  uint32_t mostWaves = 0;
  std::array<uint32_t, std::size(kLimiterNames)> allowed{}; ///< By each Limiter alone.

  bool isLimitedBy(size_t limiter) const { return waves < mostWaves && allowed[limiter] == waves; }
  bool isLimitedBy(Limiter limiter) const { return isLimitedBy(static_cast<size_t>(limiter)); }
};

/// Gives the metadata what only the descriptor says: the registers that are allocated.
void addAllocation(KernelMetadata& kernel, const emulator::KernelDescriptor& descriptor,
                   const Subtarget& target);

/// For the kernel's largest work-group. There are no waves if it needs more than the processor has.
Occupancy occupancyOf(const KernelMetadata& kernel, Subtarget target, uint32_t dynamicLdsBytes = 0);

} // namespace swell::runtime
