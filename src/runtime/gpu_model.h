// A whole GPU for each processor, and the time that a launch would take on it. The model is for
// ranking builds of one kernel, and has not been calibrated. docs/profile.md gives it.
#pragma once

#include "emulator/code_object.h"

namespace swell::runtime {

class Profiler;

/// The figures of a well-known product.
struct GpuModel {
  uint32_t computeUnits;
  uint32_t megahertz;
  uint32_t gigabytesPerSecond;
};

GpuModel gpuModelOf(const Processor& processor);

inline uint32_t simdsInUnit(const Subtarget& target) {
  return target.atLeast(Generation::Gfx10) ? 2 : 4;
}

/// Of the launch that `profiler` watched.
uint64_t modelNanoseconds(const emulator::Kernel& kernel, const Subtarget& target,
                          const Profiler& profiler);

} // namespace swell::runtime
