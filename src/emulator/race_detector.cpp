// Keeps the last accesses to each byte, and compares each new one with them.
#include "emulator/race_detector.h"

#include "emulator/fault.h"
#include "emulator/step.h"

#include <algorithm>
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

void RaceDetector::before(Wave& wave, const Step& step) {
  step_ = &step;
  if (step.unit == Unit::Scalar || step.unit == Unit::Vector || step.unit == Unit::Dual)
    return;
  ++clock_;
  if (step.unit == Unit::Lds && has(step.opcode, OpcodeFlag::AlwaysGds))
    synchronise(wave.group->index, wave.index, clock_);
}

void RaceDetector::synchronise(uint64_t group, unsigned wave, uint32_t time) {
  for (uint32_t* clock : {&waveClocks_[waveKey(group, wave)], &groupClocks_[group]})
    *clock = std::max(*clock, time);
}

RaceDetector::Kind RaceDetector::kindOf(const Wave& wave, const Access& access) const {
  if (access.isAtomic)
    return step_->transfer.stores ? Kind::AtomicUpdate : Kind::AtomicLoad;
  if (!access.stores)
    return Kind::Load;
  return step_->transfer.coherent || waveClocks_.contains(waveKey(wave.group->index, wave.index))
             ? Kind::MaybeAtomicStore
             : Kind::Store;
}

bool RaceDetector::mayBothBeAtomic(Kind first, Kind second) const {
  const auto [lesser, greater] = std::minmax(first, second);
  if (lesser >= Kind::AtomicLoad || lanes_ != Lanes::InOneStore)
    return lesser >= Kind::AtomicLoad;
  return greater == Kind::AtomicLoad || (greater == Kind::AtomicUpdate && lesser != Kind::Store);
}

bool RaceDetector::conflicts(const Touch& earlier, const Touch& later, const Wave& wave,
                             Space space) const {
  if (earlier.kind == Kind::None || mayBothBeAtomic(earlier.kind, later.kind))
    return false;
  const auto synchronised = [&](const Clocks& clocks, uint64_t key) {
    const auto found = clocks.find(key);
    return found != clocks.end() && found->second > earlier.time;
  };
  // An atomic on each side since the first access may have been a release and its acquire.
  if (earlier.group != later.group)
    return !synchronised(groupClocks_, earlier.group) || !synchronised(groupClocks_, later.group);
  if (wave.barriersPassed > earlier.barriers)
    return false;
  if (earlier.wave != later.wave)
    return !synchronised(waveClocks_, waveKey(earlier.group, earlier.wave)) ||
           !synchronised(waveClocks_, waveKey(later.group, later.wave));
  if (lanes_ == Lanes::InOneStore)
    return earlier.time == later.time && earlier.instruction == later.instruction &&
           earlier.lane != later.lane;
  return space == Space::Global && (earlier.lane != later.lane || earlier.lane == kAllLanes);
}

void RaceDetector::access(Wave& wave, const Access& access) {
  const Place& place = access.place;
  const uint64_t group = wave.group->index;
  const Touch touch{.instruction = static_cast<uint32_t>(wave.address),
                    .group = static_cast<uint32_t>(group),
                    .barriers = static_cast<uint32_t>(wave.barriers),
                    .time = clock_,
                    .wave = static_cast<uint8_t>(wave.index),
                    .lane = static_cast<uint8_t>(place.lane.value_or(kAllLanes)),
                    .kind = kindOf(wave, access)};
  if (access.isAtomic)
    synchronise(group, wave.index, clock_);
  const bool watched = place.space == Space::Global
                           ? watchesGlobal_ && watchesGlobal_(place.address)
                           : place.space == Space::Lds &&
                                 (wave.group->waves.size() > 1 || lanes_ == Lanes::InOneStore);
  if (!watched)
    return;
  Lines& lines = place.space == Space::Global ? global_ : lds_[group];
  const bool isWhole = (place.address | access.size) % 4 == 0;
  std::vector<History>* line = nullptr;
  for (uint64_t address = place.address; address != place.address + access.size;
       address += kLineBytes / line->size()) {
    if (line == nullptr || address % kLineBytes == 0) {
      line = &lines.try_emplace(address / kLineBytes, kLineBytes / 4).first->second;
      if (!isWhole && line->size() != kLineBytes) {
        line->resize(kLineBytes);
        for (unsigned byte = kLineBytes; byte-- != 0;)
          (*line)[byte] = (*line)[byte / 4];
      }
    }
    record((*line)[address % kLineBytes * line->size() / kLineBytes], touch, wave, access, address);
  }
}

void RaceDetector::record(History& history, const Touch& touch, const Wave& wave,
                          const Access& access, uint64_t address) {
  const Space space = access.place.space;
  const auto side = [&](const Touch& from, bool stores) {
    return Race::Side{wave.address + static_cast<int32_t>(from.instruction - touch.instruction),
                      from.group, from.wave, from.lane == kAllLanes ? 0U : from.lane, stores};
  };
  const auto compare = [&](const Touch& earlier, bool stored) {
    if (conflicts(earlier, touch, wave, space))
      handler_({space, address, side(earlier, stored), side(touch, access.stores)});
  };
  if (!access.stores) {
    // These two may be a release and its acquire.
    if (history.store.kind != Kind::None && mayBothBeAtomic(history.store.kind, touch.kind)) {
      synchronise(history.store.group, history.store.wave, history.store.time);
      synchronise(touch.group, touch.wave, touch.time);
    }
    compare(history.store, true);
    // Loads from two waves are kept if there are any: a store can share a wave with only one.
    const Touch& newest = history.loads[0];
    if (newest.wave != touch.wave || newest.group != touch.group ||
        (newest.lane != touch.lane && history.loads[1].kind == Kind::None))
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

std::string describe(const Race::Side& side, bool namesGroup) {
  return fmt::format("a {} by {}wave {}, lane {}", side.stores ? "store" : "load",
                     namesGroup ? fmt::format("work-group {}, ", side.group) : "", side.wave,
                     side.lane);
}

void faultAtRace(const Race& race, const Memory& memory) {
  const bool isOneGroup = race.earlier.group == race.later.group;
  const std::string where =
      race.space == Space::Lds
          ? fmt::format("LDS address {:#x}", race.address)
          : fmt::format("address {:#x}, {},", race.address, memory.describe(race.address));
  Fault fault(fmt::format("this {} races at {} with {}: {}", race.later.stores ? "store" : "load",
                          where, describe(race.earlier, !isOneGroup),
                          race.isWithinWave() ? "one instruction stores both values"
                          : isOneGroup        ? "no barrier comes between"
                                              : "no atomic orders them"),
              race.later.lane);
  fault.earlier = race.earlier.instruction;
  throw Fault(fault);
}

} // namespace swell::emulator
