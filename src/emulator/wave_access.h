// A whole wave's load or store at once, with one check of bounds. It does what the lanes would do
// one by one, and leaves to them whatever is unusual: faults, atomics and watched launches.
#pragma once

#include "emulator/lane_access.h"

namespace swell::emulator {

/// A lane's address is `base + uint32(registers + wrapping)`, or `base + registers` for a pair.
struct WaveAddresses {
  Space space;
  Location registers;
  uint64_t base = 0;
  uint32_t wrapping = 0;
  /// A buffer's range: where the part after `base` ends. Beyond, loads give zero and stores drop.
  uint64_t rangeEnd = UINT64_MAX;
  /// To the access's size, or to a dword if that is less.
  bool mustBeAligned = false;
  /// An LDS instruction with two addresses adds one of these to each.
  bool isPair = false;
  std::array<uint32_t, 2> pairOffsets{};
};

/// Returns false, with nothing done, if the lanes must go one by one.
bool transferWave(Wave& wave, const Step& step, const WaveAddresses& addresses);

} // namespace swell::emulator
