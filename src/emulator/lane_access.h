// One lane's access to global memory, LDS or scratch, with its bounds checked.
#pragma once

#include "emulator/atomics.h"
#include "emulator/wave.h"

#include <optional>

namespace swell::emulator {

enum class Space : uint8_t { Global, Lds, Scratch };

struct Place {
  Space space;
  uint64_t address;
  /// Empty for a scalar access.
  std::optional<unsigned> lane;
};

/// `coherent` marks a load that may be an atomic one, and so may race with a store.
void loadBytes(Wave& wave, const Place& place, void* result, unsigned size, bool coherent = false);

/// The instruction must be issued to the wave's counters first.
void storeBytes(Wave& wave, const Place& place, const void* data, unsigned size);

/// Returns the old value.
uint64_t updateAtomically(Wave& wave, const Place& place, Atomic atomic, unsigned size,
                          uint64_t data, uint64_t second);

/// Forgets the stores that the wave's counters show to have finished.
void retireStores(Wave& wave);

} // namespace swell::emulator
