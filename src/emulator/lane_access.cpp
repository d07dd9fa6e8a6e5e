// Finds the bytes behind an address, or faults, and tells the release checker what was touched.
#include "emulator/lane_access.h"

#include "emulator/fault.h"
#include "emulator/footprint.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <fmt/core.h>
#include <mutex>

namespace swell::emulator {
namespace {

enum class Use : uint8_t { Load, Store };

/// The bytes from `place` to the end of what holds it; empty if nothing does. The caller is about
/// to use `wanted` of them.
std::span<uint8_t> bytesFrom(Wave& wave, const Place& place, Use use, unsigned wanted) {
  if (place.space == Space::Global) {
    const Region* region = wave.device->findRegion(place.address);
    if (region == nullptr) {
      return {};
    }
    if (use == Use::Store && region->protection != Protection::ReadWrite) {
      throw Fault(fmt::format("store to read-only address {:#x}: {}", place.address,
                              wave.device->memory->describe(place.address)),
                  place.lane);
    }
    const uint64_t offset = place.address - region->address;
    const auto bytes = region->bytes.subspan(offset);
    if (wave.device->footprint != nullptr && region->protection == Protection::ReadWrite)
      if (RegionFootprint* footprint = wave.device->footprint->follow(*region, use == Use::Store))
        footprint->add(offset, std::min<size_t>(wanted, bytes.size()), use == Use::Store);
    return bytes;
  }
  const bool lds = place.space == Space::Lds;
  const size_t size = lds ? wave.group->ldsSize : wave.scratchSize;
  if (place.address >= size) {
    return {};
  }
  uint8_t* start =
      lds ? reinterpret_cast<uint8_t*>(wave.group->lds.data())
          : reinterpret_cast<uint8_t*>(wave.scratch.data()) + (place.lane.value_or(0) * size);
  return {start + place.address, size - place.address};
}

[[noreturn, gnu::noinline]] void outOfBounds(const Wave& wave, const Place& place, unsigned size,
                                             Use use) {
  std::string where;
  if (place.space == Space::Global) {
    where = fmt::format("address {:#x}: {}", place.address,
                        wave.device->memory->describe(place.address));
  } else if (place.space == Space::Lds) {
    where = fmt::format("LDS address {:#x}: the work-group has {} bytes", place.address,
                        wave.group->ldsSize);
  } else {
    where = fmt::format("scratch address {:#x}: each lane has {} bytes", place.address,
                        wave.scratchSize);
  }
  throw Fault(fmt::format("{}-byte {} out of bounds at {}", size,
                          use == Use::Load ? "load" : "store", where),
              place.lane);
}

/// An access that its first region does not hold whole: it may go on in the next.
[[gnu::noinline]] void copyBytewise(Wave& wave, const Place& place, uint8_t* result,
                                    const uint8_t* data, unsigned size) {
  const Use use = result != nullptr ? Use::Load : Use::Store;
  // A compiler may widen a load up to its alignment, since that cannot reach another page.
  const bool mayOverhang = use == Use::Load && place.address % std::bit_ceil(size) == 0;
  for (unsigned offset = 0; offset < size; ++offset) {
    const auto bytes = bytesFrom(wave, {place.space, place.address + offset, place.lane}, use, 1);
    if (bytes.empty() && (offset == 0 || !mayOverhang)) {
      outOfBounds(wave, place, size, use);
    }
    if (use == Use::Store) {
      bytes[0] = data[offset];
    } else {
      result[offset] = bytes.empty() ? static_cast<uint8_t>(junkWord(offset)) : bytes[0];
    }
  }
}

void copy(void* to, const void* from, unsigned size) {
  // The common size gets a single move.
  if (size == sizeof(uint32_t)) {
    std::memcpy(to, from, sizeof(uint32_t));
  } else {
    std::memcpy(to, from, size);
  }
}

void store(Wave& wave, const Place& place, const void* data, unsigned size, bool isAtomic) {
  const auto bytes = bytesFrom(wave, place, Use::Store, size);
  for (Monitor* monitor : wave.device->monitors)
    monitor->access(wave, {place, size, data, true, isAtomic,
                           bytes.size() < size || std::memcmp(bytes.data(), data, size) != 0});
  if (wave.device->dropsGlobalStores && place.space == Space::Global)
    return;
  if (bytes.size() >= size) {
    copy(bytes.data(), data, size);
  } else {
    copyBytewise(wave, place, nullptr, static_cast<const uint8_t*>(data), size);
  }
}

/// Compilers make an atomic of 8 or 16 bits from one of these on the dword that holds it.
bool servesSubDwords(Atomic atomic) {
  return atomic == Atomic::CompareSwap || atomic == Atomic::And || atomic == Atomic::Or ||
         atomic == Atomic::Xor;
}

/// Whether other threads may access these bytes atomically meanwhile.
bool isSharedWord(const Wave& wave, const Place& place, std::span<uint8_t> bytes, unsigned size) {
  return wave.device->isShared && place.space == Space::Global && (size == 4 || size == 8) &&
         bytes.size() >= size && reinterpret_cast<uintptr_t>(bytes.data()) % size == 0;
}

template <class Word>
std::atomic_ref<Word> wordAt(std::span<uint8_t> bytes) {
  return std::atomic_ref(*reinterpret_cast<Word*>(bytes.data()));
}

/// Returns the old value.
template <class Word, class Update>
uint64_t updateWord(std::span<uint8_t> bytes, Update update) {
  Word old = wordAt<Word>(bytes).load(std::memory_order_relaxed);
  while (!wordAt<Word>(bytes).compare_exchange_weak(old, update(old))) {
  }
  return old;
}

/// What follows from a load, besides its result.
void noteLoad(Wave& wave, const Place& place, const void* result, unsigned size, bool coherent) {
  for (Monitor* monitor : wave.device->monitors)
    monitor->access(wave, {place, size, result, false, coherent});
  WorkGroup& group = *wave.group;
  const bool lds = place.space == Space::Lds;
  if (lds && !group.ldsLoads.empty())
    group.ldsLoads.checkRead(wave, place.lane, place.address, size);
  if (coherent && place.space == Space::Global) {
    wave.observedFlag = place.address;
    group.polled = true;
  }
  if (coherent || !place.lane || place.space == Space::Scratch)
    return;
  for (unsigned offset = 0; offset < size; offset += sizeof(uint32_t)) {
    const uint64_t address = flatAddress(place.space, place.address + offset);
    (lds ? group.ldsReleases : group.globalReleases).checkLoad(wave, *place.lane, address);
    if (!lds && wave.acquiredFlag != 0)
      wave.device->releases.checkLoad(wave, *place.lane, address);
  }
}

} // namespace

void loadBytes(Wave& wave, const Place& place, void* result, unsigned size, bool coherent) {
  const auto bytes = bytesFrom(wave, place, Use::Load, size);
  if (coherent && isSharedWord(wave, place, bytes, size)) {
    const uint64_t word =
        size == 4 ? wordAt<uint32_t>(bytes).load() : wordAt<uint64_t>(bytes).load();
    copy(result, &word, size);
  } else if (bytes.size() >= size) {
    copy(result, bytes.data(), size);
  } else {
    copyBytewise(wave, place, static_cast<uint8_t*>(result), nullptr, size);
  }
  noteLoad(wave, place, result, size, coherent);
}

void storeBytes(Wave& wave, const Place& place, const void* data, unsigned size, bool followed) {
  store(wave, place, data, size, false);
  StoresInFlight* stores = followedStores(wave, place.space);
  if (stores != nullptr && followed && place.lane)
    stores->addLane(flatAddress(place.space, place.address), size, storeTicket(wave, place.space),
                    wave.address);
}

[[gnu::flatten]] uint64_t updateAtomically(Wave& wave, const Place& place, Atomic atomic,
                                           unsigned size, uint64_t data, uint64_t second) {
  if (place.address % size != 0) {
    throw Fault(fmt::format("{}-byte atomic at misaligned address {:#x}", size, place.address),
                place.lane);
  }
  if (place.space == Space::Global)
    wave.device->requireOrder();
  const auto update = [&](uint64_t old) {
    return applyAtomic(atomic, {old, data, second, size, place.space == Space::Lds, wave.mode,
                                !wave.target().has(Feature::Gfx940Insts) &&
                                    !wave.target().atLeast(Generation::Gfx12)});
  };
  uint64_t old = 0;
  if (const auto bytes = bytesFrom(wave, place, Use::Store, size);
      isSharedWord(wave, place, bytes, size)) {
    old = size == 4 ? updateWord<uint32_t>(bytes, update) : updateWord<uint64_t>(bytes, update);
    noteLoad(wave, place, &old, size, true);
    const uint64_t value = wave.device->monitors.empty() ? 0 : update(old);
    for (Monitor* monitor : wave.device->monitors)
      monitor->access(wave,
                      {place, size, &value, true, true, std::memcmp(&old, &value, size) != 0});
  } else if (size == 4 && !bytes.empty() && bytes.size() < size && servesSubDwords(atomic)) {
    // The dword overhangs, which is right as long as the bytes outside keep their value.
    static std::mutex partialDwords;
    const std::scoped_lock lock(partialDwords);
    loadBytes(wave, place, &old, size, true);
    const uint64_t value = update(old);
    const bool staysInside = static_cast<uint32_t>(old ^ value) >> (8 * bytes.size()) == 0;
    store(wave, place, &value, staysInside ? bytes.size() : size, true);
  } else {
    // Reading a dword into half of `old` would stall its next use.
    uint32_t dword = 0;
    loadBytes(wave, place, size == 4 ? static_cast<void*>(&dword) : &old, size, true);
    old |= dword;
    const uint64_t value = update(old);
    store(wave, place, &value, size, true);
  }
  if (place.space == Space::Global && !wave.globalStores.empty()) {
    wave.device->releases.atomic(wave, wave.globalStores, place.address);
  }
  return old;
}

} // namespace swell::emulator
