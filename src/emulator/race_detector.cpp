// Keeps the last accesses to each byte, and compares each new one with them.
#include "emulator/race_detector.h"

#include "emulator/fault.h"

#include <fmt/core.h>

namespace swell::emulator {
namespace {

/// The lane of a scalar access, which every lane of the wave makes.
constexpr uint8_t kAllLanes = UINT8_MAX;

uint64_t waveKey(uint64_t group, unsigned wave) {
  return group << 8 | wave;
}

} // namespace

void RaceDetector::groupEnded(WorkGroup& group) {
  lds_.erase(group.index);
  for (const Wave& wave : group.waves)
    waveClocks_.erase(waveKey(group.index, wave.index));
}

bool RaceDetector::conflicts(const Touch& earlier, const Touch& later, const Wave& wave,
                             Space space) const {
  if (earlier.instruction == 0 || (earlier.isAtomic && later.isAtomic))
    return false;
  const auto usedAtomicSince = [&](const Clocks& clocks, uint64_t key) {
    const auto found = clocks.find(key);
    return found != clocks.end() && found->second > earlier.atomics;
  };
  // An atomic on each side since the first access may have been a release and its acquire.
  if (earlier.group != later.group)
    return !usedAtomicSince(groupClocks_, earlier.group) ||
           !usedAtomicSince(groupClocks_, later.group);
  if (wave.barriersPassed > earlier.barriers)
    return false;
  if (earlier.wave != later.wave)
    return !usedAtomicSince(waveClocks_, waveKey(earlier.group, earlier.wave)) ||
           !usedAtomicSince(waveClocks_, waveKey(later.group, later.wave));
  return space == Space::Global && (earlier.lane != later.lane || earlier.lane == kAllLanes);
}

void RaceDetector::access(Wave& wave, const Access& access) {
  const Place& place = access.place;
  const uint64_t group = wave.group->index;
  if (access.isAtomic)
    waveClocks_[waveKey(group, wave.index)] = groupClocks_[group] = ++clock_;
  const bool watched = place.space == Space::Global
                           ? watchesGlobal_ && watchesGlobal_(place.address)
                           : place.space == Space::Lds && wave.group->waves.size() > 1;
  if (!watched)
    return;
  const Touch touch{.instruction = wave.address,
                    .group = static_cast<uint32_t>(group),
                    .barriers = static_cast<uint32_t>(wave.barriers),
                    .atomics = clock_,
                    .wave = static_cast<uint8_t>(wave.index),
                    .lane = static_cast<uint8_t>(place.lane.value_or(kAllLanes)),
                    .isAtomic = access.isAtomic};
  const auto side = [](const Touch& from, bool stores) {
    return Race::Side{from.instruction, from.group, from.wave,
                      from.lane == kAllLanes ? 0U : from.lane, stores};
  };
  Lines& lines = place.space == Space::Global ? global_ : lds_[group];
  History* line = nullptr;
  for (uint64_t address = place.address; address != place.address + access.size; ++address) {
    if (line == nullptr || address % kLineBytes == 0)
      line = lines[address / kLineBytes].data();
    History& history = line[address % kLineBytes];
    const auto compare = [&](const Touch& earlier, bool stored) {
      if (conflicts(earlier, touch, wave, place.space))
        handler_({place.space, address, side(earlier, stored), side(touch, access.stores)});
    };
    if (!access.stores) {
      compare(history.store, true);
      // Loads from two waves are kept if there are any: a store can share a wave with only one.
      const Touch& newest = history.loads[0];
      const Touch& older = history.loads[1];
      if (newest.wave != touch.wave || newest.group != touch.group ||
          (newest.lane != touch.lane && older.instruction == 0))
        history.loads[1] = newest;
      history.loads[0] = touch;
    } else if (!access.changes) {
      // A store of what is there already matters only if another store changes it.
      history.silentStore = touch;
    } else {
      compare(history.store, true);
      compare(history.silentStore, true);
      for (const Touch& load : history.loads)
        compare(load, false);
      history = {touch};
    }
  }
}

std::string describe(const Race::Side& side, bool namesGroup) {
  return fmt::format("a {} by {}wave {}, lane {}", side.stores ? "store" : "load",
                     namesGroup ? fmt::format("work-group {}, ", side.group) : "", side.wave,
                     side.lane);
}

void faultAtRace(const Race& race) {
  Fault fault(fmt::format("this {} races at LDS address {:#x} with {}: no barrier comes between",
                          race.later.stores ? "store" : "load", race.address,
                          describe(race.earlier, false)),
              race.later.lane);
  fault.earlier = race.earlier.instruction;
  throw Fault(fault);
}

} // namespace swell::emulator
