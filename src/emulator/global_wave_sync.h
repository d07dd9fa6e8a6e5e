// The GWS unit: barriers and semaphores between the waves of a whole device, with which a grid
// synchronises up to GFX10 (RDNA3 ISA, 13.4.4). It outlives a launch, as one sets it up for the
// next.
#pragma once

#include "target/opcodes.h"

#include <array>
#include <map>
#include <mutex>

namespace swell::emulator {

class GlobalWaveSync {
public:
  static constexpr unsigned kResources = 64;

  /// Does a ds_gws instruction for the wave with that number, and returns whether the wave may go
  /// on. If not it is queued, and must ask again.
  bool perform(Opcode opcode, unsigned resource, uint32_t value, uint64_t wave);

private:
  struct Resource {
    bool isInitialised = false;
    uint32_t counter = 0;
    /// How many times a barrier has opened, and what that was when each queued wave came.
    uint64_t round = 0;
    std::map<uint64_t, uint64_t> queued;
  };

  std::mutex mutex_;
  std::array<Resource, kResources> resources_;
};

} // namespace swell::emulator
