// Tracks stores that a barrier or an atomic left in flight. The table is empty, and costs a load
// one test, in a program that waits for its stores before each of those.
#include "emulator/release_checker.h"

#include "emulator/fault.h"
#include "emulator/wave.h"

#include <fmt/core.h>

namespace swell::emulator {
namespace {

/// Bounds the memory spent on a kernel whose relaxed atomics follow many stores.
constexpr size_t kMaximumTracked = size_t{1} << 18;

} // namespace

template <typename Mark>
void ReleaseChecker::publish(const Wave& wave, const StoresInFlight& stores, uint64_t& seen,
                             Mark mark) {
  for (auto store = stores.stores.rbegin(); store != stores.stores.rend() && store->ticket > seen &&
                                            unreleased_.size() < kMaximumTracked;
       ++store) {
    Unreleased& entry = unreleased_[store->address];
    if (entry.group != wave.group->index || entry.wave != wave.index) {
      entry = {.group = wave.group->index, .wave = wave.index};
    }
    entry.instruction = store->instruction;
    mark(entry);
  }
  if (!stores.stores.empty()) {
    seen = stores.stores.back().ticket;
  }
}

void ReleaseChecker::barrier(const Wave& wave, StoresInFlight& stores) {
  publish(wave, stores, stores.atBarrier,
          [&](Unreleased& entry) { entry.barrier = wave.barriers; });
}

void ReleaseChecker::atomic(const Wave& wave, StoresInFlight& stores, uint64_t flag) {
  publish(wave, stores, stores.atAtomic, [&](Unreleased& entry) { entry.flag = flag; });
}

void ReleaseChecker::finish(const Wave& wave, StoresInFlight& stores, uint64_t lastTicket) {
  for (; !stores.stores.empty() && stores.stores.front().ticket <= lastTicket;
       stores.stores.pop_front()) {
    const StoreInFlight& store = stores.stores.front();
    if (store.ticket > std::max(stores.atBarrier, stores.atAtomic)) {
      continue;
    }
    const auto entry = unreleased_.find(store.address);
    if (entry != unreleased_.end() && entry->second.group == wave.group->index &&
        entry->second.wave == wave.index) {
      unreleased_.erase(entry);
    }
  }
}

void ReleaseChecker::checkLoad(const Wave& wave, unsigned lane, uint64_t address) const {
  const auto found = unreleased_.find(address);
  if (found == unreleased_.end()) {
    return;
  }
  const Unreleased& entry = found->second;
  const bool sameGroup = entry.group == wave.group->index;
  const bool global = this == &wave.device->releases;
  // The waves of one compute unit share a cache, which keeps their accesses in order.
  if (sameGroup && (entry.wave == wave.index || (global && !wave.device->groupsSpanCaches))) {
    return;
  }
  const bool byBarrier = sameGroup && wave.barriersPassed >= entry.barrier;
  if (!byBarrier && (entry.flag == 0 || entry.flag != wave.acquiredFlag)) {
    return;
  }
  Fault fault(fmt::format("address {:#x} is read, but wave {}{} had not waited for its store there "
                          "({}) when it reached the {} that this wave synchronized with",
                          global ? address : address - kSharedAperture, entry.wave,
                          sameGroup ? "" : " of another work-group",
                          wave.counters.counterName(global ? Queue::Store : Queue::Lds),
                          byBarrier ? "barrier" : "atomic"),
              lane);
  fault.earlier = entry.instruction;
  throw Fault(fault);
}

} // namespace swell::emulator
