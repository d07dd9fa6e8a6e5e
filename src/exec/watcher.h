// A thread that does each of its tasks once that task's signal meets a condition.
#pragma once

#include "exec/signals.h"

#include <list>

namespace swell::exec {

class Watcher {
public:
  /// Given the signal's value, it returns whether to go on watching.
  using Action = std::function<bool(int64_t)>;

  /// It must never be destroyed. The thread starts with the first task.
  Watcher(Signals& signals, const char* name) : signals_(signals), name_(name) {}

  /// With no signal, the task is due at once.
  void add(const Signal* signal, Condition condition, Action action);

private:
  struct Task {
    const Signal* signal;
    Condition condition;
    Action action;
  };

  [[noreturn]] void run();

  Signals& signals_;
  const char* name_;
  std::once_flag started_;
  /// An idle thread waits for this, and so is not woken by every signal.
  Event added_;
  std::atomic<bool> hasNew_ = false;
  std::mutex mutex_;
  std::list<Task> new_;
};

} // namespace swell::exec
