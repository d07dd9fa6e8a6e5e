// The library's own threads, and how they and the program's threads wait.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace swell::exec {

using Clock = std::chrono::steady_clock;

/// The thread takes none of the program's signals, nor its floating-point modes.
std::thread startThread(const char* name, std::function<void()> body);

/// Lets threads sleep until a condition on atomics may have changed. With none asleep, telling them
/// costs one load.
class Event {
public:
  /// Call it after a sequentially consistent store.
  void notify() {
    if (sleepers_.load() != 0) {
      {
        const std::scoped_lock lock(mutex_);
      }
      changed_.notify_all();
    }
  }

  /// Returns whether `isDone` held before the deadline. If there is a `period`, it looks that
  /// often, for changes that nobody announces.
  template <class Predicate>
  bool wait(Predicate isDone, Clock::time_point deadline = Clock::time_point::max(),
            Clock::duration period = std::chrono::hours(1)) {
    if (isDone())
      return true;
    for (const auto end = std::min(deadline, Clock::now() + kSpinTime); Clock::now() < end;) {
      std::this_thread::yield();
      if (isDone())
        return true;
    }
    std::unique_lock lock(mutex_);
    ++sleepers_;
    bool done = isDone();
    for (; !done && Clock::now() < deadline; done = isDone())
      changed_.wait_until(lock, std::min(deadline, Clock::now() + period));
    --sleepers_;
    return done;
  }

private:
  /// About what a sleep and a wake-up cost, which is more than a small launch does.
  static constexpr std::chrono::microseconds kSpinTime{50};

  std::atomic<unsigned> sleepers_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
};

} // namespace swell::exec
