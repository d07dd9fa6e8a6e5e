#include "emulator/barrier_checker.h"

#include "emulator/fault.h"
#include "emulator/step.h"
#include "emulator/wave.h"

#include <fmt/core.h>
#include <utility>

namespace swell::emulator {

void BarrierChecker::groupStarted(WorkGroup& group) {
  Group& state = groups_[&group] = {.counted = std::vector<uint64_t>(group.waves.size())};
  for (const Wave& wave : group.waves)
    state.lanes.push_back(wave.exec());
}

void BarrierChecker::groupEnded(WorkGroup& group) {
  groups_.erase(&group);
}

void BarrierChecker::after(Wave& wave, const Step& step) {
  if (!step.endsRun)
    return;
  Group& state = groups_.at(wave.group);
  if (wave.status == WaveStatus::Ended && wave.barriers < state.barriers) {
    // The barrier's line says more than that of the kernel's end.
    wave.address = state.instruction;
    throw Fault(fmt::format("the wave ended without reaching this barrier, at which wave {} waits",
                            state.wave));
  }
  if (std::exchange(state.counted[wave.index], wave.barriers) == wave.barriers)
    return;
  if (const uint64_t missing = state.lanes[wave.index] & ~wave.exec(); missing != 0)
    throw Fault("this lane misses a barrier that others of its wave reach",
                std::countr_zero(missing));
  for (const Wave& other : wave.group->waves)
    if (other.status == WaveStatus::Ended)
      throw Fault(fmt::format("wave {} ended without reaching this barrier", other.index));
  if (wave.barriers > state.barriers) {
    state.barriers = wave.barriers;
    state.instruction = wave.address;
    state.wave = wave.index;
  } else if (wave.barriers == state.barriers && wave.address != state.instruction) {
    Fault fault(
        fmt::format("the wave reaches this barrier, and wave {} waits at another", state.wave));
    fault.earlier = state.instruction;
    throw Fault(fault);
  }
}

} // namespace swell::emulator
