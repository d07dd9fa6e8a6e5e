// Finds a store that was still in flight at a release. Machine code does not say which barriers and
// atomics are releases, so the fault comes when another wave relies on one: it reads the location
// with a plain load after passing the same barrier, or after acquiring the same atomic.
#pragma once

#include "emulator/wait_counters.h"

#include <deque>
#include <unordered_map>

namespace swell::emulator {

struct Wave;

/// A store that a wave has issued and not waited for. LDS addresses are in the shared aperture.
struct StoreInFlight {
  uint64_t address;
  uint64_t ticket;
  uint64_t instruction;
};

/// One wave's stores in flight on one counter, oldest first.
struct StoresInFlight {
  std::deque<StoreInFlight> stores;
  /// The newest that a barrier has seen, and the newest that an atomic has seen.
  uint64_t atBarrier = 0;
  uint64_t atAtomic = 0;
};

/// The stores to one memory (a group's LDS, or global memory) that a release left in flight.
class ReleaseChecker {
public:
  bool empty() const { return unreleased_.empty(); }

  void barrier(const Wave& wave, StoresInFlight& stores);
  void atomic(const Wave& wave, StoresInFlight& stores, uint64_t flag);

  /// Drops the stores that have finished. Any later release covers them.
  void finish(const Wave& wave, StoresInFlight& stores, uint64_t lastTicket);

  void checkLoad(const Wave& wave, unsigned lane, uint64_t address) const;

private:
  struct Unreleased {
    uint64_t group = 0;
    unsigned wave = 0;
    uint64_t instruction = 0;
    /// How many barriers the writer had reached, counting the one that left the store in flight.
    uint64_t barrier = UINT64_MAX;
    /// The address of the atomic that left it in flight.
    uint64_t flag = 0;
  };

  template <typename Mark>
  void publish(const Wave& wave, const StoresInFlight& stores, uint64_t& seen, Mark mark);

  std::unordered_map<uint64_t, Unreleased> unreleased_;
};

} // namespace swell::emulator
