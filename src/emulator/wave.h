// The state that instructions work on: the device, a work-group and a wave.
#pragma once

#include "emulator/bits.h"
#include "emulator/float_format.h"
#include "emulator/lds_loads.h"
#include "emulator/memory.h"
#include "emulator/monitor.h"
#include "emulator/release_checker.h"
#include "emulator/wait_counters.h"
#include "target/processor.h"

#include <functional>

namespace swell::emulator {

class Dispatch;
class Footprint;

/// Each thread of a launch has its own.
struct Device {
  Memory* memory = nullptr;
  Subtarget target;
  /// For atomics.
  ReleaseChecker releases;
  bool checksReleases = true;
  /// Off for code that has no waits yet.
  bool delaysLdsLoads = false;
  bool groupsSpanCaches = true;
  /// Added to the last place of each reciprocal, which the hardware may get that wrong.
  int8_t reciprocalError = 0;
  std::span<Monitor* const> monitors;
  /// Registers, LDS and scratch start as zeros, and not as junk.
  bool startsWithZeros = false;
  const Dispatch* dispatch = nullptr;
  std::function<void(uint32_t)> interrupt;
  /// Other threads may use global memory meanwhile, with atomics.
  bool isShared = false;
  bool dropsGlobalStores = false;
  /// Set while work-groups run out of order, in the hope that it makes no difference.
  Footprint* footprint = nullptr;
  bool neededOrder = false;
  std::array<Region*, 8> recentRegions{};

  /// As Memory::find.
  Region* findRegion(uint64_t address) {
    for (Region* region : recentRegions)
      if (region != nullptr && address - region->address < region->bytes.size())
        return region;
    return findOtherRegion(address);
  }
  Region* findOtherRegion(uint64_t address);

  /// What comes next may depend on the order of work-groups, or cannot be undone.
  void requireOrder();
};

struct WorkGroup;

enum class WaveStatus : uint8_t { Running, Yielding, AtBarrier, Ended };

struct Wave {
  /// The address of the instruction being executed, and of the one to follow it.
  uint64_t address = 0;
  uint64_t next = 0;
  WaveStatus status = WaveStatus::Running;
  unsigned laneCount = 0;
  RegisterCounts allocated;
  FloatMode mode;
  std::array<uint32_t, kFirstVgpr> scalars{};
  /// Register by register, lane by lane.
  AlignedDwords vgprs;
  /// Lane by lane, `scratchSize` bytes each.
  std::vector<uint32_t> scratch;
  uint32_t scratchSize = 0;
  /// Where this wave's scratch starts in the backing.
  uint32_t scratchOffset = 0;
  WaitCounters counters;

  Device* device = nullptr;
  WorkGroup* group = nullptr;
  unsigned index = 0;
  /// Stands in for time: it grows by one each time it is read.
  uint64_t clock = 0;

  StoresInFlight globalStores;
  StoresInFlight ldsStores;
  /// How many it has reached, and how many it has gone on from.
  uint64_t barriers = 0;
  uint64_t barriersPassed = 0;
  /// The last global address read coherently, and the last one followed by a cache invalidation.
  uint64_t observedFlag = 0;
  uint64_t acquiredFlag = 0;

  /// Sizes the registers and scratch for the device's wave size, and fills them with junk.
  void reset(const RegisterCounts& counts, uint32_t scratchBytes, uint32_t seed);

  const Subtarget& target() const { return device->target; }
  /// What FLAT_SCRATCH must hold for flat and scratch instructions to reach this wave's scratch.
  uint64_t flatScratch() const;
  void requireFlatScratch() const;
  uint32_t* vgpr(unsigned number) { return vgprs.data() + (size_t{number} * laneCount); }

  uint64_t laneMask(unsigned number) const {
    return joinDwords(scalars[number], laneCount > 32 ? scalars[number + 1] : 0);
  }
  uint64_t exec() const { return laneMask(kExec); }

  /// The value of an operand that is not a VGPR; zero if there is none.
  uint64_t read(const Location& location) const {
    if (!location.isScalar()) {
      return location.constant;
    }
    return joinDwords(scalars[location.index],
                      location.dwords > 1 ? scalars[location.index + 1] : 0);
  }

  /// One lane's value of any operand of up to 64 bits.
  uint64_t read(const Location& location, unsigned lane) {
    if (!location.isVector()) {
      return read(location);
    }
    return joinDwords(vgpr(location.index)[lane],
                      location.dwords > 1 ? vgpr(location.index + 1U)[lane] : 0);
  }

  /// Writes a scalar result, unless it goes to the null register.
  void write(const Location& location, uint64_t value) {
    if (location.isScalar()) {
      scalars[location.index] = static_cast<uint32_t>(value);
      if (location.dwords > 1) {
        scalars[location.index + 1] = static_cast<uint32_t>(value >> 32);
      }
    }
  }
};

struct WorkGroup {
  /// In launch order.
  uint64_t index = 0;
  std::array<uint32_t, 3> id{};
  std::vector<Wave> waves;
  std::vector<uint32_t> lds;
  uint32_t ldsSize = 0;
  /// For barriers.
  ReleaseChecker ldsReleases;
  ReleaseChecker globalReleases;
  LdsLoads ldsLoads;
  /// Set by instructions with which a wave might be waiting for another group.
  bool polled = false;
};

void fillWithJunk(std::span<uint32_t> words, uint32_t seed);

/// Calls `visit` with the number of each lane in the mask, from the lowest.
template <typename Visit>
void forEachLane(uint64_t mask, Visit visit) {
  for (; mask != 0; mask &= mask - 1) {
    visit(static_cast<unsigned>(std::countr_zero(mask)));
  }
}

constexpr bool hasLane(uint64_t mask, unsigned lane) {
  return ((mask >> lane) & 1) != 0;
}

} // namespace swell::emulator
