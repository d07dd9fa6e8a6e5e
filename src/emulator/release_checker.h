// Finds a store that was still in flight at a release. Machine code does not say which barriers and
// atomics are releases, so the fault comes when another wave relies on one: it reads the location
// with a plain load after passing the same barrier, or after acquiring the same atomic.
#pragma once

#include "emulator/fifo.h"
#include "emulator/host_vectors.h"

#include <unordered_map>

namespace swell::emulator {

struct Wave;

/// A store by a block of lanes that has not been waited for. LDS addresses are in the shared
/// aperture.
struct StoreInFlight {
  std::array<uint32_t, kBlockLanes> offsets;
  uint64_t base;
  uint64_t ticket;
  uint64_t instruction;
  /// How many barriers the wave had reached, counting the first that left this in flight; or zero.
  uint64_t barrier;
  uint32_t lanes;
  uint8_t bytes;
  bool isPublished;
  bool precedesAtomic;
};

/// One wave's stores in flight on one counter.
class StoresInFlight : public Fifo<StoreInFlight> {
public:
  /// The caller fills in the offsets.
  StoreInFlight& add(uint64_t base, uint32_t lanes, unsigned bytes, uint64_t ticket,
                     uint64_t instruction) {
    StoreInFlight& store = push();
    store.base = base;
    store.ticket = ticket;
    store.instruction = instruction;
    store.barrier = 0;
    store.lanes = lanes;
    store.bytes = bytes;
    store.isPublished = store.precedesAtomic = false;
    return store;
  }

  void addLane(uint64_t address, unsigned bytes, uint64_t ticket, uint64_t instruction);
};

/// The stores to one memory that one kind of release left in flight: a group's barriers, for its
/// LDS and for global memory, or the device's atomics.
class ReleaseChecker {
public:
  /// If not, no load of these addresses needs checkLoad().
  bool covers(uint64_t first, uint64_t end) const { return first < end_ && first_ < end; }

  void barrier(const Wave& wave, StoresInFlight& stores);
  void atomic(const Wave& wave, StoresInFlight& stores, uint64_t flag);

  /// The store has finished. Any later release covers it.
  void forget(const Wave& wave, const StoreInFlight& store);

  void checkLoad(const Wave& wave, unsigned lane, uint64_t address);

private:
  struct Unreleased {
    uint64_t group = 0;
    unsigned wave = 0;
    uint64_t instruction = 0;
    uint64_t barrier = UINT64_MAX;
    /// The address of the atomic that left it in flight.
    uint64_t flag = 0;
  };

  void cover(const StoreInFlight& store);
  void publish(const StoreInFlight& store, const Unreleased& entry);

  uint64_t first_ = UINT64_MAX;
  uint64_t end_ = 0;
  /// Stores that a barrier has left in flight enter the table only when a load comes near them.
  bool isBehind_ = false;
  std::unordered_map<uint64_t, Unreleased> unreleased_;
};

} // namespace swell::emulator
