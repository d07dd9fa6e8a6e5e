// Runs work-groups on one thread. They start in launch order, and their waves take turns. One group
// is resident at a time, until all that are resident seem to be waiting for one that is not.
#pragma once

#include "emulator/dispatch.h"
#include "emulator/fault.h"
#include "emulator/program.h"

#include <atomic>
#include <list>
#include <random>

namespace swell::emulator {

/// What the threads of a launch share.
struct SharedLaunch {
  const CodeObject& object;
  const Kernel& kernel;
  const Launch& launch;
  const Dispatch& dispatch;
  Program& program;
  unsigned threads = 1;
  /// The first work-group that no thread has taken.
  alignas(kHostVectorBytes) std::atomic<uint64_t> nextGroup = 0;
  /// The resident groups besides each thread's first.
  std::atomic<uint64_t> earlyGroups = 0;
  /// Every thread is to stop at once.
  alignas(kHostVectorBytes) std::atomic<bool> isAbandoned = false;
};

class Scheduler {
public:
  /// All that decides what it does next, besides global memory.
  struct State {
    /// A list, because waves point to their group.
    std::list<WorkGroup> resident;
    /// The groups that it has taken and not started.
    uint64_t next = 0;
    uint64_t end = 0;
    Statistics statistics;
    uint64_t sinceFinish = 0;
  };

  explicit Scheduler(SharedLaunch& shared);

  /// Returns when no group is left to take, or after about so many instructions.
  void run(uint64_t instructions = UINT64_MAX);

  const State& state() const { return state_; }
  void restore(const State& state);
  Device& device() { return device_; }

  /// Called every few milliseconds with its own counts.
  std::function<void(const Statistics&)> progress;

private:
  bool takeGroups();
  bool claimRoom();
  uint64_t random(uint64_t bound) { return random_() % bound; }
  uint64_t nextGroupIndex();
  void admit();
  bool runGroup(WorkGroup& group);
  void runWave(Wave& wave);
  uint64_t runTurn(Wave& wave, uint64_t turn);
  [[noreturn]] void report(const Wave& wave, const Fault& fault) const;

  SharedLaunch& shared_;
  Device device_;
  State state_;
  /// Their storage is used again.
  std::list<WorkGroup> finished_;
  /// For a shuffled launch: its choices, and the groups of a window that have yet to start.
  std::minstd_rand random_;
  std::vector<uint64_t> window_;
  uint64_t executed_ = 0;
  uint64_t sinceProgress_ = 0;
};

} // namespace swell::emulator
