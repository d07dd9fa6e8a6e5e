// The ds_gws instructions. A queued wave yields, and runs its instruction again at its next turn.
#include "emulator/global_wave_sync.h"

#include "emulator/dispatch.h"
#include "emulator/fault.h"
#include "emulator/lane_access.h"
#include "emulator/step.h"

#include <fmt/core.h>

namespace swell::emulator {
namespace {

using enum Opcode;

constexpr Field kResourceBase{16, 6};
constexpr uint32_t kCounterMask = 0xfff;
constexpr uint64_t kMostWavesInGroup = 32;

void executeWaveSync(Wave& wave, const Step& step) {
  if (wave.device->dispatch == nullptr)
    throw Fault("GWS needs the waves of a launch to run together");
  wave.device->requireOrder();
  const unsigned lane = wave.exec() == 0 ? 0 : std::countr_zero(wave.exec());
  const unsigned resource =
      (kResourceBase.get(wave.scalars[kM0]) + step.immediate) % GlobalWaveSync::kResources;
  if (wave.device->dispatch->waveSync().perform(
          step.opcode, resource, wave.read(step.sources[kData], lane),
          (wave.group->index * kMostWavesInGroup) + wave.index)) {
    wave.counters.issue(Queue::Lds, {}, wave.address);
    retireAccesses(wave);
    return;
  }
  wave.next = wave.address;
  wave.status = WaveStatus::Yielding;
  wave.group->polled = true;
}

} // namespace

bool GlobalWaveSync::perform(Opcode opcode, unsigned resource, uint32_t value, uint64_t wave) {
  const std::scoped_lock lock(mutex_);
  Resource& state = resources_[resource];
  if (opcode == DS_GWS_INIT) {
    state = {.isInitialised = true, .counter = value & kCounterMask};
    return true;
  }
  if (!state.isInitialised)
    throw Fault(fmt::format("nothing has initialised GWS resource {}; a grid that synchronises "
                            "needs a cooperative launch",
                            resource));
  if (opcode != DS_GWS_BARRIER && opcode != DS_GWS_SEMA_P) {
    if (opcode == DS_GWS_SEMA_RELEASE_ALL)
      state.counter = state.queued.size();
    else
      state.counter += opcode == DS_GWS_SEMA_BR ? value & kCounterMask : 1;
    return true;
  }

  const auto [entry, isNew] = state.queued.try_emplace(wave, state.round);
  bool passes = false;
  if (opcode == DS_GWS_SEMA_P) {
    passes = state.counter != 0;
    state.counter -= passes;
  } else {
    // The last wave to arrive gives the count for the next round.
    if (isNew && state.counter-- == 0) {
      state.counter = value & kCounterMask;
      ++state.round;
    }
    passes = entry->second != state.round;
  }
  if (passes)
    state.queued.erase(entry);
  return passes;
}

bool prepareWaveSync(const DecodedInst& inst, Step& step) {
  switch (inst.opcode) {
  case DS_GWS_INIT:
  case DS_GWS_BARRIER:
  case DS_GWS_SEMA_BR:
    step.sources[kData] = locate(inst, 0);
    [[fallthrough]];
  case DS_GWS_SEMA_V:
  case DS_GWS_SEMA_P:
  case DS_GWS_SEMA_RELEASE_ALL:
    step.immediate = inst.field(OperandRole::Offset);
    step.execute = executeWaveSync;
    step.endsRun = true;
    return true;
  default:
    return false;
  }
}

} // namespace swell::emulator
