// Tracks stores that a barrier or an atomic left in flight. That costs a load one test, in a
// program that waits for its stores before each of those.
#include "emulator/release_checker.h"

#include "emulator/fault.h"
#include "emulator/wave.h"

#include <fmt/core.h>
#include <utility>

namespace swell::emulator {
namespace {

/// Bounds the memory spent on a kernel whose relaxed atomics follow many stores.
constexpr size_t kMaximumTracked = size_t{1} << 18;

template <class Visit>
void forEachDword(const StoreInFlight& store, Visit visit) {
  forEachLane(store.lanes, [&](unsigned lane) {
    for (unsigned offset = 0; offset < store.bytes; offset += 4)
      visit(store.base + store.offsets[lane] + offset);
  });
}

} // namespace

void StoresInFlight::addLane(uint64_t address, unsigned bytes, uint64_t ticket,
                             uint64_t instruction) {
  constexpr uint64_t kMiddle = uint64_t{1} << 31;
  if (empty() || back().ticket != ticket || back().instruction != instruction ||
      back().bytes != bytes || back().lanes == UINT32_MAX || back().barrier != 0 ||
      back().precedesAtomic || address - back().base > UINT32_MAX)
    add(address - kMiddle, 0, bytes, ticket, instruction);
  const int slot = std::countr_one(back().lanes);
  back().lanes |= 1U << slot;
  back().offsets[slot] = address - back().base;
}

void ReleaseChecker::cover(const StoreInFlight& store) {
  forEachLane(store.lanes, [&](unsigned lane) {
    first_ = std::min(first_, store.base + store.offsets[lane]);
    end_ = std::max(end_, store.base + store.offsets[lane] + store.bytes);
  });
}

void ReleaseChecker::publish(const StoreInFlight& store, const Unreleased& entry) {
  if (unreleased_.size() < kMaximumTracked)
    forEachDword(store, [&](uint64_t address) { unreleased_[address] = entry; });
}

void ReleaseChecker::barrier(const Wave& wave, StoresInFlight& stores) {
  const auto items = stores.items();
  for (auto store = items.rbegin(); store != items.rend() && store->barrier == 0; ++store) {
    store->barrier = wave.barriers;
    cover(*store);
    isBehind_ = true;
  }
}

void ReleaseChecker::atomic(const Wave& wave, StoresInFlight& stores, uint64_t flag) {
  const auto items = stores.items();
  for (auto store = items.rbegin(); store != items.rend() && !store->precedesAtomic; ++store) {
    store->precedesAtomic = true;
    cover(*store);
    publish(*store, {wave.group->index, wave.index, store->instruction, UINT64_MAX, flag});
  }
}

void ReleaseChecker::forget(const Wave& wave, const StoreInFlight& store) {
  forEachDword(store, [&](uint64_t address) {
    const auto entry = unreleased_.find(address);
    if (entry != unreleased_.end() && entry->second.group == wave.group->index &&
        entry->second.wave == wave.index)
      unreleased_.erase(entry);
  });
}

void ReleaseChecker::checkLoad(const Wave& wave, unsigned lane, uint64_t address) {
  if (!covers(address, address + 1))
    return;
  const bool global = this != &wave.group->ldsReleases;
  if (std::exchange(isBehind_, false))
    for (Wave& writer : wave.group->waves)
      for (StoreInFlight& store : (global ? writer.globalStores : writer.ldsStores).items())
        if (store.barrier != 0 && !std::exchange(store.isPublished, true))
          publish(store, {wave.group->index, writer.index, store.instruction, store.barrier});
  const auto found = unreleased_.find(address);
  if (found == unreleased_.end()) {
    return;
  }
  const Unreleased& entry = found->second;
  const bool sameGroup = entry.group == wave.group->index;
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
