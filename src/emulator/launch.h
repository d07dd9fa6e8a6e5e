// Runs one kernel of a loaded code object over a grid. This is the emulator's entry point.
#pragma once

#include "emulator/aql.h"
#include "emulator/code_object.h"
#include "emulator/monitor.h"
#include "emulator/statistics.h"
#include "support/error.h"

#include <functional>
#include <optional>

namespace swell::emulator {

class GlobalWaveSync;

/// An explicit kernel argument. What a pointer points to must already be in the object's memory.
struct Argument {
  enum class Kind : uint8_t { Value, Buffer, Image, Sampler, Null, Local };

  Kind kind = Kind::Value;
  /// What goes in the argument segment, for all but Null and Local.
  std::vector<uint8_t> bytes;
  uint32_t localSize = 0;

  static Argument pointer(Kind kind, uint64_t address);
};

/// The addresses that hidden arguments give a kernel for what the host does for it.
struct Services {
  uint64_t hostcallBuffer = 0;
  uint64_t printfBuffer = 0;
  uint64_t heap = 0;
};

/// A launch that a runtime has put in a queue: addresses in device memory, and the packet's index.
struct Submission {
  uint64_t packet = 0;
  uint64_t queue = 0;
  uint64_t index = 0;
  /// The device's, which keeps its state between launches.
  GlobalWaveSync* waveSync = nullptr;
};

struct Launch {
  /// If there is one, its packet gives the grid, the arguments, the LDS and the stack.
  std::optional<Submission> submission;
  /// In work-groups.
  Extent grid{1, 1, 1};
  Extent block{1, 1, 1};
  /// What get_work_dim() returns.
  unsigned dimensions = 1;
  std::vector<Argument> arguments;
  /// LDS beyond the kernel's own and that of its Local arguments.
  uint32_t dynamicLds = 0;
  /// Scratch for each lane beyond the kernel's own, if its descriptor says that it has a dynamic
  /// stack.
  uint32_t dynamicStack = 16 * 1024;
  /// The most instructions that may run without a work-group finishing.
  uint64_t instructionLimit = 200'000'000;
  bool checksReleases = true;
  /// The instructions that a wave runs before the next has its turn.
  uint64_t turn = 4096;
  /// If it is not zero, it chooses the order of work-groups and waves, on one thread.
  uint32_t shuffleSeed = 0;
  /// Chooses the junk in registers, LDS and scratch.
  uint32_t junkSeed = 0;
  /// How many threads may run work-groups; 0 is one for each processor.
  unsigned threads = 1;
  /// The result is that of one thread, even if work-groups race. If not, they run as on a GPU, and
  /// the host's other threads may share memory with them through atomics.
  bool isDeterministic = true;
  /// Every work-group is resident at once.
  bool isCooperative = false;
  /// The most waves that the device holds at once, on all threads. A runtime has one host-call
  /// packet for each.
  uint32_t residentWaves = 3072;
  Services services;
  /// Called with M0, on the wave's thread, when a wave interrupts the host.
  std::function<void(uint32_t)> interrupt;
  /// With any, the launch keeps to one thread.
  std::vector<Monitor*> monitors;
  /// Called every few milliseconds with the counts so far.
  std::function<void(const Statistics&)> progress;
};

class KernelFault : public Error {
public:
  KernelFault(std::string message, SourcePlace source)
      : Error(std::move(message)), place(std::move(source)) {}

  SourcePlace place; ///< Of the instruction, from the line table.
};

/// Throws Error if the launch does not suit the kernel, and KernelFault if the kernel faults.
Statistics run(const CodeObject& object, const Kernel& kernel, const Launch& launch);

class Program;
/// The same, keeping the decoded instructions for another launch of the kernel.
Statistics run(const CodeObject& object, const Kernel& kernel, const Launch& launch,
               Program& program);

} // namespace swell::emulator
