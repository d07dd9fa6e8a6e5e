#include "exec/gpu.h"

#include "exec/blits.h"
#include "runtime/profiler.h"

#include <algorithm>
#include <cstdio>

namespace swell::exec {

void complain(std::string_view message) {
  std::fputs(fmt::format("swell: error: {}\n", message).c_str(), stderr);
}

Gpu::Gpu(Options options, std::string profilePath)
    : options_(std::move(options)), target_(parseDevice(options_.mcpu)),
      checks_(runtime::parseChecks(options_.checks)), profile(std::move(profilePath)) {}

emulator::Launch Gpu::launchOf(const emulator::Submission& submission, bool isCooperative) {
  emulator::Launch launch;
  launch.submission = submission;
  launch.instructionLimit = options_.instructionLimit;
  launch.checksReleases = !options_.allowsRaces;
  launch.threads = options_.threads;
  launch.shuffleSeed = options_.shuffleSeed;
  launch.isDeterministic = false;
  launch.isCooperative = isCooperative;
  launch.residentWaves = kComputeUnits * wavesPerComputeUnit();
  launch.interrupt = [this](uint32_t) { signals.wakeAll(); };
  // This kernel may be waiting for the one that faulted.
  launch.progress = [this](const emulator::Statistics&) {
    if (hasFaulted_)
      fail("another kernel has faulted");
  };
  return launch;
}

bool Gpu::run(const emulator::DispatchPacket& packet, emulator::Submission submission,
              bool isCooperative) {
  if (hasFaulted_)
    return false;
  submission.waveSync = &waveSync_;
  try {
    const std::shared_ptr<void> regions = memory.hold();
    const std::shared_ptr<LoadedKernel> loaded = loader.kernelAt(packet.descriptor);
    emulator::Launch launch = launchOf(submission, isCooperative);
    runtime::Profiler profiler;
    const bool isProfiled = profile.wants(loaded->kernel);
    if (isProfiled)
      launch.monitors.push_back(&profiler);
    if (launch.monitors.empty() && runBlit(loaded->kernel.metadata, packet, memory))
      return true;
    // The runtime's own kernels copy what is unwritten, which then stays so.
    const runtime::Sanitizer sanitizer(
        isRuntimeKernel(loaded->kernel.metadata) ? runtime::Checks() : checks_, memory, launch);
    emulator::run(loaded->object, loaded->kernel, launch, loaded->program);
    if (isProfiled)
      profile.add(loaded->object, loaded->kernel, profiler);
    return true;
  } catch (const std::bad_alloc&) {
    fault("out of memory");
  } catch (const std::exception& error) {
    fault(error.what());
  }
  return false;
}

void Gpu::fault(std::string_view message) {
  static std::mutex mutex;
  // The message must be out before the program can learn of the fault and exit.
  const std::scoped_lock lock(mutex);
  if (!hasFaulted_)
    complain(message);
  // The program may well abort.
  profile.flush();
  hasFaulted_ = true;
  signals.wakeAll();
}

void Gpu::after(std::span<Signal* const> dependencies, Signal* completion,
                std::function<void()> work) {
  const auto pending =
      std::ranges::find_if(dependencies, [](const Signal* signal) { return signal->value != 0; });
  if (pending == dependencies.end()) {
    const uint64_t start = timestamp();
    work();
    return signals.complete(completion, start);
  }
  copies_.add(*pending, {},
              [=, this, rest = std::vector(pending + 1, dependencies.end())](int64_t) {
                after(rest, completion, work);
                return false;
              });
}

} // namespace swell::exec
