// One lane's access to global memory, LDS or scratch, with its bounds checked.
#pragma once

#include "emulator/atomics.h"
#include "emulator/wave.h"

#include <atomic>
#include <optional>

namespace swell::emulator {

enum class Space : uint8_t { Global, Lds, Scratch };

struct Place {
  Space space;
  uint64_t address;
  /// Empty for a scalar access.
  std::optional<unsigned> lane;
};

/// The aperture is chosen before the offset is added.
inline Place flatPlace(uint64_t base, unsigned lane, int32_t offset = 0) {
  const uint64_t aperture = base & ~uint64_t{UINT32_MAX};
  if (aperture != kSharedAperture && aperture != kPrivateAperture)
    return {Space::Global, base + offset, lane};
  return {aperture == kSharedAperture ? Space::Lds : Space::Scratch, base + offset - aperture,
          lane};
}

/// As the release check knows it.
constexpr uint64_t flatAddress(Space space, uint64_t address) {
  return space == Space::Lds ? kSharedAperture + address : address;
}

/// Where the release check keeps the wave's stores to a space; null if it has no need of them.
inline StoresInFlight* followedStores(Wave& wave, Space space) {
  if (!wave.device->checksReleases)
    return nullptr;
  if (space == Space::Global)
    return &wave.globalStores;
  return space == Space::Lds && wave.group->waves.size() > 1 ? &wave.ldsStores : nullptr;
}

inline uint64_t storeTicket(const Wave& wave, Space space) {
  return wave.counters.issued(space == Space::Lds ? Queue::Lds : Queue::Store);
}

/// `coherent` marks a load that may be an atomic one, and so may race with a store.
void loadBytes(Wave& wave, const Place& place, void* result, unsigned size, bool coherent = false);

/// The instruction must be issued to the wave's counters first, if the release check is to follow
/// it.
void storeBytes(Wave& wave, const Place& place, const void* data, unsigned size,
                bool followed = true);

/// Returns the old value.
uint64_t updateAtomically(Wave& wave, const Place& place, Atomic atomic, unsigned size,
                          uint64_t data, uint64_t second);

/// A fence of the host's, for work-groups that run on its threads.
inline void orderAccesses(std::memory_order order) {
#ifndef __SANITIZE_THREAD__
  std::atomic_thread_fence(order);
#else
  // GCC refuses a fence under ThreadSanitizer, which does not follow them.
  std::atomic_signal_fence(order);
#endif
}

/// Forgets the stores that the wave's counters show to have finished, and delivers such loads to
/// LDS.
inline void retireAccesses(Wave& wave) {
  orderAccesses(std::memory_order_acq_rel);
  const auto retire = [&](StoresInFlight& stores, Queue queue, ReleaseChecker& barriers) {
    for (; !stores.empty() && stores.front().ticket <= wave.counters.finished(queue);
         stores.pop()) {
      if (stores.front().isPublished)
        barriers.forget(wave, stores.front());
      if (stores.front().precedesAtomic)
        wave.device->releases.forget(wave, stores.front());
    }
  };
  retire(wave.globalStores, Queue::Store, wave.group->globalReleases);
  retire(wave.ldsStores, Queue::Lds, wave.group->ldsReleases);
  if (!wave.group->ldsLoads.empty())
    wave.group->ldsLoads.deliver(wave, wave.counters.finished(Queue::Load));
}

} // namespace swell::emulator
