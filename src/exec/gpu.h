// The one emulated GPU of a process: its memory, signals and loader, and the running of a kernel.
#pragma once

#include "emulator/global_wave_sync.h"
#include "emulator/launch.h"
#include "exec/allocations.h"
#include "exec/executable.h"
#include "exec/managed_memory.h"
#include "exec/options.h"
#include "exec/shared_profile.h"
#include "exec/virtual_memory.h"
#include "exec/watcher.h"
#include "runtime/gpu_model.h"
#include "runtime/sanitizer.h"

namespace swell::exec {

/// HSA's handles.
enum class Agent : uint64_t { Cpu = 1, Gpu };

/// Prints one of swell's errors on standard error.
void complain(std::string_view message);

/// Its threads may run until the process ends, so it must never be destroyed.
class Gpu {
public:
  /// As a small real GPU has. Programs size their grids by it, and more would only slow them.
  static constexpr unsigned kComputeUnits = 32;

  Gpu(Options options, std::string profilePath);

  const Subtarget& target() const { return target_; }
  const runtime::Checks& checks() const { return checks_; }
  unsigned simdsPerComputeUnit() const { return runtime::simdsInUnit(target_); }
  unsigned wavesPerComputeUnit() const {
    return simdsPerComputeUnit() * target_.processor->maxWaves;
  }

  /// Runs a packet's kernel on this thread, and returns whether it finished. A fault is printed.
  bool run(const emulator::DispatchPacket& packet, emulator::Submission submission,
           bool isCooperative);
  /// Does `work` once all the signals are zero, here if they already are, and then completes one.
  void after(std::span<Signal* const> dependencies, Signal* completion, std::function<void()> work);

  /// From a fault until a reset, no kernel runs and nothing waits for a kernel's work.
  bool hasFaulted() const { return hasFaulted_; }
  void fault(std::string_view message);
  void reset() { hasFaulted_ = false; }

private:
  Options options_;
  Subtarget target_;
  runtime::Checks checks_;

public:
  emulator::Memory memory{emulator::Addresses::Host};
  Signals signals{memory};
  Allocations allocations{memory};
  ManagedMemory managedMemory{memory};
  VirtualMemory virtualMemory{memory};
  Loader loader{memory, target_};
  SharedProfile profile;
  /// The program's handlers may block, so copies have a thread of their own.
  Watcher handlers{signals, "swell-handlers"};

private:
  emulator::Launch launchOf(const emulator::Submission& submission, bool isCooperative);

  Watcher copies_{signals, "swell-copies"};
  emulator::GlobalWaveSync waveSync_;
  std::atomic<bool> hasFaulted_ = false;
};

} // namespace swell::exec
