#include "exec/watcher.h"

#include <algorithm>

namespace swell::exec {

void Watcher::add(const Signal* signal, Condition condition, Action action) {
  std::call_once(started_, [this] { startThread(name_, [this] { run(); }).detach(); });
  {
    const std::scoped_lock lock(mutex_);
    new_.push_back({signal, condition, std::move(action)});
    hasNew_ = true;
  }
  added_.notify();
  signals_.anyChange().notify();
}

void Watcher::run() {
  std::list<Task> tasks;
  int64_t value = 0;
  const auto isDue = [&](const Task& task) {
    return task.signal == nullptr || task.condition.holds(value = task.signal->value);
  };
  while (true) {
    (tasks.empty() ? added_ : signals_.anyChange()).wait([&] {
      return hasNew_ || std::ranges::any_of(tasks, isDue);
    });
    {
      const std::scoped_lock lock(mutex_);
      tasks.splice(tasks.end(), new_);
      hasNew_ = false;
    }
    tasks.remove_if([&](const Task& task) { return isDue(task) && !task.action(value); });
  }
}

} // namespace swell::exec
