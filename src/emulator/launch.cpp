// Spreads a launch over threads. It starts on the caller's, and others join if it goes on for long.
#include "emulator/launch.h"

#include "emulator/footprint.h"
#include "emulator/scheduler.h"

#include <condition_variable>
#include <system_error>
#include <thread>
#include <utility>

namespace swell::emulator {
namespace {

/// They take a few times as long as starting a thread does.
constexpr uint64_t kInstructionsAlone = 1 << 15;
constexpr std::chrono::milliseconds kProgressPeriod(10);

class Launcher {
public:
  Launcher(const CodeObject& object, const Kernel& kernel, const Launch& launch, Program& program)
      : launch_(launch), dispatch_(object, kernel, launch),
        shared_{object, kernel, launch, dispatch_, program}, own_(shared_) {
    if (launch.progress)
      own_.progress = [this](const Statistics&) { reportProgress(); };
  }

  Statistics run();

private:
  uint64_t groupsLeft() const {
    return dispatch_.groupCount() - std::min(shared_.nextGroup.load(), dispatch_.groupCount());
  }
  void reportProgress();
  void help(size_t index, Footprint* footprint);
  void runTogether(Speculation* speculation);
  bool speculate(bool& notesAllReads);

  const Launch& launch_;
  Dispatch dispatch_;
  SharedLaunch shared_;
  Scheduler own_;
  /// Of the helpers that have gone.
  Statistics helped_;
  Statistics reported_;
  bool isCancelled_ = false;

  std::mutex mutex_;
  std::condition_variable helperEnded_;
  size_t helpersAtWork_ = 0;
  std::vector<Statistics> helpers_;
  std::exception_ptr failure_;
};

void Launcher::reportProgress() {
  Statistics sum = own_.state().statistics;
  sum += helped_;
  {
    const std::lock_guard lock(mutex_);
    for (const Statistics& helper : helpers_)
      sum += helper;
  }
  // Work that is undone is not seen to be.
  if (sum.total() > reported_.total() && sum.groups >= reported_.groups)
    reported_ = sum;
  isCancelled_ = true;
  launch_.progress(reported_);
  isCancelled_ = false;
}

void Launcher::help(size_t index, Footprint* footprint) {
  Scheduler scheduler(shared_);
  scheduler.device().footprint = footprint;
  scheduler.progress = [&](const Statistics& statistics) {
    const std::lock_guard lock(mutex_);
    helpers_[index] = statistics;
  };
  std::exception_ptr failure;
  try {
    scheduler.run();
  } catch (...) {
    failure = std::current_exception();
  }
  const std::lock_guard lock(mutex_);
  if (failure && !shared_.isAbandoned.exchange(true))
    failure_ = failure;
  helpers_[index] = scheduler.state().statistics;
  --helpersAtWork_;
  helperEnded_.notify_one();
}

/// Returns when every thread has stopped, and throws what stopped the first.
void Launcher::runTogether(Speculation* speculation) {
  helpers_.assign(std::min<uint64_t>(shared_.threads - 1, groupsLeft()), {});
  helpersAtWork_ = helpers_.size();
  std::vector<Footprint*> footprints;
  for (size_t index = 0; index <= helpers_.size(); ++index)
    footprints.push_back(speculation != nullptr ? &speculation->addThread() : nullptr);
  own_.device().footprint = footprints.back();
  std::vector<std::jthread> threads;
  try {
    for (size_t index = 0; index < helpers_.size(); ++index) {
      try {
        threads.emplace_back(&Launcher::help, this, index, footprints[index]);
      } catch (const std::system_error&) {
        // The threads that there are take its share.
        const std::lock_guard lock(mutex_);
        --helpersAtWork_;
      }
    }
    own_.run();
    for (bool hasEnded = !launch_.progress; !hasEnded;) {
      std::unique_lock lock(mutex_);
      hasEnded = helperEnded_.wait_for(lock, kProgressPeriod, [&] { return helpersAtWork_ == 0; });
      lock.unlock();
      if (!hasEnded)
        reportProgress();
    }
  } catch (...) {
    const std::lock_guard lock(mutex_);
    if (!shared_.isAbandoned.exchange(true) || isCancelled_)
      failure_ = std::current_exception();
  }
  threads.clear();
  own_.device().footprint = nullptr;
  shared_.isAbandoned = false;
  if (failure_)
    std::rethrow_exception(std::exchange(failure_, nullptr));
}

/// Runs some groups on all threads. If that may not give one thread's result, it goes back to where
/// it was. Returns whether to go on with threads.
bool Launcher::speculate(bool& notesAllReads) {
  const Scheduler::State start = own_.state();
  const uint64_t nextGroup = shared_.nextGroup;
  Speculation speculation(notesAllReads);
  bool triesAgain = false;
  try {
    runTogether(&speculation);
    if (!speculation.hasConflict()) {
      for (const Statistics& helper : std::exchange(helpers_, {}))
        helped_ += helper;
      return true;
    }
  } catch (const OrderMatters& reason) {
    notesAllReads = triesAgain = reason.missedReads;
  } catch (const KernelFault&) {
    // One thread finds the first fault, if this was not itself the work of a race.
    if (isCancelled_)
      throw;
  }
  speculation.undo();
  own_.restore(start);
  shared_.nextGroup = nextGroup;
  helpers_.clear();
  return triesAgain;
}

Statistics Launcher::run() {
  if (launch_.threads != 1 && launch_.monitors.empty() && launch_.shuffleSeed == 0) {
    own_.run(kInstructionsAlone);
    if (groupsLeft() != 0) {
      const unsigned wanted =
          launch_.threads != 0 ? launch_.threads : std::thread::hardware_concurrency();
      shared_.threads =
          std::max(std::min(wanted, launch_.residentWaves / dispatch_.wavesInGroup()), 1U);
    }
  }
  if (shared_.threads > 1 && !launch_.isDeterministic) {
    runTogether(nullptr);
  } else if (shared_.threads > 1 && !own_.device().neededOrder) {
    for (bool notesAllReads = false; groupsLeft() != 0 && speculate(notesAllReads);) {
    }
  }
  shared_.threads = 1;
  own_.run();
  Statistics sum = own_.state().statistics;
  sum += helped_;
  for (const Statistics& helper : helpers_)
    sum += helper;
  return sum;
}

} // namespace

Statistics run(const CodeObject& object, const Kernel& kernel, const Launch& launch) {
  Program program(object.memory(), object.targetOf(kernel), kernel.descriptor.registers);
  return run(object, kernel, launch, program);
}

Statistics run(const CodeObject& object, const Kernel& kernel, const Launch& launch,
               Program& program) {
  const auto held = object.memory().hold();
  return Launcher(object, kernel, launch, program).run();
}

} // namespace swell::emulator
