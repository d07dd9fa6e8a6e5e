// The scheduler. Work-groups start in launch order, and their waves take turns. One group is
// resident at a time, until all that are resident seem to be waiting for one that is not.
#include "emulator/launch.h"

#include "emulator/dispatch.h"
#include "emulator/fault.h"
#include "emulator/program.h"

#include <algorithm>
#include <list>

namespace swell::emulator {
namespace {

/// No more groups start early once their scratch takes this much.
constexpr size_t kMaximumResidentScratch = size_t{1} << 29;
constexpr uint64_t kProgressInterval = 1 << 20;

void executeWatched(Wave& wave, const Step& step) {
  for (Monitor* monitor : wave.device->monitors)
    monitor->before(wave, step);
  execute(wave, step);
  for (Monitor* monitor : wave.device->monitors)
    monitor->after(wave, step);
}

class Scheduler {
public:
  Scheduler(const CodeObject& object, const Kernel& kernel, const Launch& launch, Program& program)
      : object_(object), kernel_(kernel), launch_(launch), dispatch_(object, kernel, launch),
        program_(program), device_{.memory = &object.memory(),
                                   .target = dispatch_.target(),
                                   .checksReleases = launch.checksReleases,
                                   .delaysLdsLoads = true,
                                   .groupsSpanCaches = kernel.descriptor.spansComputeUnits,
                                   .monitors = launch.monitors,
                                   .dispatch = &dispatch_,
                                   .interrupt = launch.interrupt} {}

  Statistics run();

private:
  void admit();
  bool runGroup(WorkGroup& group);
  void runWave(Wave& wave);
  [[noreturn]] void report(const Wave& wave, const Fault& fault) const;

  const CodeObject& object_;
  const Kernel& kernel_;
  const Launch& launch_;
  Dispatch dispatch_;
  Program& program_;
  Device device_;
  /// Lists, because waves point to their group.
  std::list<WorkGroup> resident_;
  std::list<WorkGroup> finished_;
  uint64_t started_ = 0;
  Statistics statistics_;
  uint64_t sinceFinish_ = 0;
  uint64_t sinceProgress_ = 0;
};

void Scheduler::report(const Wave& wave, const Fault& fault) const {
  const auto instruction = [&](uint64_t address) {
    return fmt::format("{}: {}", object_.describeCode(address), program_.text(address));
  };
  const Extent& id = wave.group->id;
  throw KernelFault(fmt::format("kernel '{}', work-group ({},{},{}), wave {}{}: {}\n  at {}{}",
                                kernel_.metadata.name, id[0], id[1], id[2], wave.index,
                                fault.lane ? fmt::format(", lane {}", *fault.lane) : "",
                                fault.what(), instruction(wave.address),
                                fault.earlier ? "\n  after " + instruction(*fault.earlier) : ""),
                    object_.sourceOf(wave.address));
}

void Scheduler::runWave(Wave& wave) {
  const uint64_t turn = std::min(launch_.turn, launch_.instructionLimit - sinceFinish_);
  uint64_t executed = 0;
  try {
    if (turn == 0) {
      wave.address = wave.next;
      throw Fault(fmt::format("no work-group finished in {} instructions; if the kernel does end, "
                              "raise --max-instructions",
                              launch_.instructionLimit));
    }
    for (; executed < turn && wave.status == WaveStatus::Running; ++executed) {
      // After a wild jump, the fault names the instruction that jumped.
      const uint64_t address = wave.next;
      const Step* known = program_.find(address);
      if (known != nullptr || program_.isCode(address))
        wave.address = address;
      const Step& step = known != nullptr ? *known : program_.load(address);
      wave.next = address + step.size;
      wave.counters.check(step.touched, step.result);
      if (device_.monitors.empty()) [[likely]]
        execute(wave, step);
      else
        executeWatched(wave, step);
      ++statistics_.instructions[static_cast<size_t>(step.unit)];
    }
  } catch (const Fault& fault) {
    report(wave, fault);
  }
  sinceFinish_ += executed;
  sinceProgress_ += executed;
  if (sinceProgress_ >= kProgressInterval && launch_.progress) {
    sinceProgress_ = 0;
    launch_.progress(statistics_);
  }
}

/// Gives each wave a turn, and returns whether all have ended.
bool Scheduler::runGroup(WorkGroup& group) {
  bool running = false;
  bool waiting = false;
  for (Wave& wave : group.waves) {
    if (wave.status == WaveStatus::Running)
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

void Scheduler::admit() {
  if (finished_.empty())
    finished_.emplace_back();
  resident_.splice(resident_.end(), finished_, finished_.begin());
  dispatch_.start(resident_.back(), started_++, device_);
  for (Monitor* monitor : device_.monitors)
    monitor->groupStarted(resident_.back());
  statistics_.waves += resident_.back().waves.size();
}

Statistics Scheduler::run() {
  while (statistics_.groups < dispatch_.groupCount()) {
    const bool stuck = std::ranges::all_of(resident_, &WorkGroup::polled);
    const size_t waves = resident_.empty() ? 0 : resident_.size() * resident_.front().waves.size();
    const size_t scratch = waves == 0 ? 0 : waves * 4 * resident_.front().waves[0].scratch.size();
    if (stuck && started_ < dispatch_.groupCount() &&
        waves + dispatch_.wavesInGroup() <= launch_.residentWaves &&
        scratch < kMaximumResidentScratch)
      admit();
    for (auto next = resident_.begin(); next != resident_.end();) {
      const auto group = next++;
      group->polled = false;
      if (runGroup(*group)) {
        for (Monitor* monitor : device_.monitors)
          monitor->groupEnded(*group);
        finished_.splice(finished_.end(), resident_, group);
        ++statistics_.groups;
        sinceFinish_ = 0;
      }
    }
  }
  return statistics_;
}

} // namespace

Statistics run(const CodeObject& object, const Kernel& kernel, const Launch& launch) {
  Program program(object.memory(), object.targetOf(kernel), kernel.descriptor.registers);
  return run(object, kernel, launch, program);
}

Statistics run(const CodeObject& object, const Kernel& kernel, const Launch& launch,
               Program& program) {
  const auto held = object.memory().hold();
  return Scheduler(object, kernel, launch, program).run();
}

} // namespace swell::emulator
