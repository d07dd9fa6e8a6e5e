#include "emulator/scheduler.h"

#include "emulator/footprint.h"

#include <algorithm>
#include <numeric>
#include <thread>

namespace swell::emulator {
namespace {

/// No more groups start early once their scratch takes this much.
constexpr size_t kMaximumResidentScratch = size_t{1} << 29;
constexpr uint64_t kProgressInterval = 1 << 20;
/// A thread takes groups for about this many instructions at a time.
constexpr uint64_t kShareInstructions = 1 << 14;

/// A shuffled launch picks each group from so many, since one may wait for an earlier one to start.
constexpr uint64_t kShuffledWindow = 64;
/// It keeps so many resident, and its turns are at most two to this power.
constexpr size_t kShuffledResidents = 4;
constexpr unsigned kShuffledTurnBits = 8;

void executeWatched(Wave& wave, const Step& step) {
  wave.address = step.address;
  wave.next = step.address + step.size;
  if (wave.counters.mayMeet(step.touchedSummary))
    wave.counters.check(step.touched, step.result);
  for (Monitor* monitor : wave.device->monitors)
    monitor->before(wave, step);
  execute(wave, step);
  for (Monitor* monitor : wave.device->monitors)
    monitor->after(wave, step);
}

} // namespace

Scheduler::Scheduler(SharedLaunch& shared)
    : shared_(shared), device_{.memory = &shared.object.memory(),
                               .target = shared.dispatch.target(),
                               .checksReleases = shared.launch.checksReleases,
                               .delaysLdsLoads = true,
                               .groupsSpanCaches = shared.kernel.descriptor.spansComputeUnits,
                               .monitors = shared.launch.monitors,
                               .dispatch = &shared.dispatch,
                               .interrupt = shared.launch.interrupt,
                               .isShared = !shared.launch.isDeterministic},
      random_(junkWord(shared.launch.shuffleSeed) ^ shared.launch.shuffleSeed) {}

void Scheduler::restore(const State& state) {
  state_ = state;
  for (WorkGroup& group : state_.resident)
    for (Wave& wave : group.waves)
      wave.group = &group;
}

void Scheduler::report(const Wave& wave, const Fault& fault) const {
  const auto instruction = [&](uint64_t address) {
    return fmt::format("{}: {}", shared_.object.describeCode(address),
                       shared_.program.text(address));
  };
  const Extent& id = wave.group->id;
  throw KernelFault(fmt::format("kernel '{}', work-group ({},{},{}), wave {}{}: {}\n  at {}{}",
                                shared_.kernel.metadata.name, id[0], id[1], id[2], wave.index,
                                fault.lane ? fmt::format(", lane {}", *fault.lane) : "",
                                fault.what(), instruction(wave.address),
                                fault.earlier ? "\n  after " + instruction(*fault.earlier) : ""),
                    shared_.object.sourceOf(wave.address));
}

/// The emulator's inner loop. Returns how many instructions it ran.
uint64_t Scheduler::runTurn(Wave& wave, uint64_t turn) {
  Program& program = shared_.program;
  const bool isWatched = !device_.monitors.empty();
  UnitCounts counts{};
  uint64_t left = turn;
  while (left != 0 && wave.status == WaveStatus::Running) {
    const Run* run = program.find(wave.next);
    if (run == nullptr) [[unlikely]] {
      // After a wild jump, the fault names the instruction that jumped.
      if (program.isCode(wave.next))
        wave.address = wave.next;
      run = &program.load(wave.next);
    }
    if (run->length > left || isWatched || wave.mode.indexesVgprs()) [[unlikely]] {
      executeWatched(wave, *run->first);
      ++state_.statistics.instructions[static_cast<size_t>(run->first->unit)];
      --left;
      continue;
    }
    wave.next = run->end;
    for (const Step* step : run->steps) {
      wave.address = step->address;
      if (wave.counters.mayMeet(step->touchedSummary)) [[unlikely]]
        wave.counters.check(step->touched, step->result);
      step->execute(wave, *step);
    }
    for (size_t unit = 0; unit < counts.size(); ++unit)
      counts[unit] += run->counts[unit];
    left -= run->length;
  }
  for (size_t unit = 0; unit < kUnitCount; ++unit)
    state_.statistics.instructions[unit] += counts[unit];
  return turn - left;
}

void Scheduler::runWave(Wave& wave) {
  const Launch& launch = shared_.launch;
  const uint64_t wanted =
      launch.shuffleSeed != 0 ? 1 + random(uint64_t{2} << random(kShuffledTurnBits)) : launch.turn;
  const uint64_t turn =
      std::min({wanted, launch.instructionLimit - state_.sinceFinish, uint64_t{UINT32_MAX}});
  uint64_t executed = 0;
  try {
    if (turn == 0) {
      wave.address = wave.next;
      throw Fault(fmt::format("no work-group finished in {} instructions; if the kernel does end, "
                              "raise --max-instructions",
                              launch.instructionLimit));
    }
    executed = runTurn(wave, turn);
  } catch (const Fault& fault) {
    report(wave, fault);
  }
  executed_ += executed;
  state_.sinceFinish += executed;
  sinceProgress_ += executed;
  if (sinceProgress_ >= kProgressInterval && progress) {
    sinceProgress_ = 0;
    progress(state_.statistics);
  }
}

/// Gives each wave a turn, and returns whether all have ended.
bool Scheduler::runGroup(WorkGroup& group) {
  bool running = false;
  bool waiting = false;
  for (Wave& wave : group.waves) {
    if (wave.status == WaveStatus::Running && (shared_.launch.shuffleSeed == 0 || random(2) == 0))
      runWave(wave);
    if (wave.status == WaveStatus::Yielding)
      wave.status = WaveStatus::Running;
    running |= wave.status == WaveStatus::Running;
    waiting |= wave.status == WaveStatus::AtBarrier;
  }
  // A barrier does not wait for waves that have ended.
  uint64_t reached = UINT64_MAX;
  for (const Wave& wave : group.waves)
    if (wave.status != WaveStatus::Ended)
      reached = std::min(reached, wave.barriers);
  for (Wave& wave : group.waves) {
    if (wave.status == WaveStatus::AtBarrier && wave.barriers <= reached) {
      wave.status = WaveStatus::Running;
      wave.barriersPassed = wave.barriers;
    }
  }
  group.polled &= running;
  return !running && !waiting;
}

/// Returns whether it has a group to start.
bool Scheduler::takeGroups() {
  if (state_.next != state_.end)
    return true;
  const uint64_t count = shared_.dispatch.groupCount();
  const uint64_t taken = shared_.nextGroup.load(std::memory_order_relaxed);
  if (taken >= count || (device_.footprint != nullptr && device_.footprint->isFull()))
    return false;
  // Short groups go in shares, so that threads seldom meet; but every thread gets several shares.
  uint64_t share = 1;
  if (shared_.threads > 1 && state_.resident.empty())
    share += std::min(kShareInstructions * state_.statistics.groups / (executed_ + 1),
                      (count - taken) / shared_.threads / 4);
  state_.next = std::min(shared_.nextGroup.fetch_add(share, std::memory_order_relaxed), count);
  state_.end = std::min(state_.next + share, count);
  return state_.next != state_.end;
}

/// Returns whether it has a group to start early, and room for it.
bool Scheduler::claimRoom() {
  device_.requireOrder();
  const uint64_t waves =
      (++shared_.earlyGroups + shared_.threads) * shared_.dispatch.wavesInGroup();
  const uint64_t scratch = waves * 4 * state_.resident.front().waves[0].scratch.size();
  if ((shared_.launch.isCooperative ||
       (waves <= shared_.launch.residentWaves && scratch <= kMaximumResidentScratch)) &&
      takeGroups())
    return true;
  --shared_.earlyGroups;
  return false;
}

uint64_t Scheduler::nextGroupIndex() {
  const uint64_t index = state_.next++;
  if (shared_.launch.shuffleSeed == 0)
    return index;
  if (window_.empty()) {
    const uint64_t room = shared_.launch.residentWaves / shared_.dispatch.wavesInGroup();
    window_.resize(std::min(
        {kShuffledWindow, std::max<uint64_t>(room, 1), shared_.dispatch.groupCount() - index}));
    std::iota(window_.begin(), window_.end(), index);
  }
  std::swap(window_[random(window_.size())], window_.back());
  const uint64_t chosen = window_.back();
  window_.pop_back();
  return chosen;
}

void Scheduler::admit() {
  std::list<WorkGroup>& resident = state_.resident;
  if (finished_.empty())
    finished_.emplace_back();
  resident.splice(resident.end(), finished_, finished_.begin());
  shared_.dispatch.start(resident.back(), nextGroupIndex(), device_);
  for (Monitor* monitor : device_.monitors)
    monitor->groupStarted(resident.back());
  state_.statistics.waves += resident.back().waves.size();
}

void Scheduler::run(uint64_t instructions) {
  std::list<WorkGroup>& resident = state_.resident;
  const uint64_t before = executed_;
  const bool shuffles = shared_.launch.shuffleSeed != 0;
  while (executed_ - before < instructions &&
         !shared_.isAbandoned.load(std::memory_order_relaxed)) {
    const bool isStuck = std::ranges::all_of(resident, &WorkGroup::polled);
    if (isStuck || (shuffles && resident.size() < kShuffledResidents)) {
      if (resident.empty() ? takeGroups() : claimRoom())
        admit();
      else if (resident.empty())
        return;
      else if (device_.isShared && isStuck)
        std::this_thread::yield();
    }
    for (auto next = resident.begin(); next != resident.end();) {
      const auto group = next++;
      // A shuffled turn may be too short to come round to the polling again.
      if (!shuffles || isStuck)
        group->polled = false;
      if (runGroup(*group)) {
        for (Monitor* monitor : device_.monitors)
          monitor->groupEnded(*group);
        finished_.splice(finished_.end(), resident, group);
        if (!resident.empty())
          --shared_.earlyGroups;
        ++state_.statistics.groups;
        state_.sinceFinish = 0;
      }
    }
  }
}

} // namespace swell::emulator
