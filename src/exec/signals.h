// HSA signals: 64-bit values in device memory that the host and kernels change and wait for.
#pragma once

#include "emulator/memory.h"
#include "exec/threads.h"

#include <array>
#include <deque>

namespace swell::exec {

/// amd_signal_t, whose address is the handle. A kernel that changes the value then writes to the
/// mailbox and interrupts the host.
struct alignas(64) Signal {
  enum class Kind : int64_t { Invalid = 0, User = 1, Doorbell = -1 };

  Kind kind;
  std::atomic<int64_t> value;
  uint64_t* mailbox;
  uint32_t eventId;
  /// The program has the value's address, so it may change unannounced.
  std::atomic<bool> isPolled;
  /// When the last work that it marks began and ended.
  std::atomic<uint64_t> start;
  std::atomic<uint64_t> end;
  uint64_t queue;
  uint64_t letter;
};
static_assert(sizeof(Signal) == 64);

struct Condition {
  enum class Kind : uint32_t { Equal, NotEqual, Less, NotLess };

  Kind kind = Kind::Equal;
  int64_t operand = 0;
  int64_t mask = -1;

  bool holds(int64_t value) const;
};

/// In nanoseconds.
uint64_t timestamp();
Clock::time_point deadlineAfter(uint64_t nanoseconds);

class Signals {
public:
  explicit Signals(emulator::Memory& memory) : memory_(memory) {}

  Signal& create(int64_t value, Signal::Kind kind = Signal::Kind::User);
  void destroy(Signal& signal);

  /// Wakes those who wait for a signal that has been changed.
  void changed(const Signal& signal);
  /// Announces the packets of a queue up to that index.
  void ring(Signal& doorbell, int64_t index);
  /// Wakes all, as an interrupt does not say which signal it is for.
  void wakeAll();
  /// Marks the end of work that began at `start`. The signal may be null.
  void complete(Signal* signal, uint64_t start);

  /// Returns whether `isDone` held in time. That may read the signal, and whatever wakeAll()
  /// follows.
  template <class Predicate>
  bool wait(const Signal& signal, Predicate isDone,
            Clock::time_point deadline = Clock::time_point::max()) {
    return signal.isPolled ? eventOf(signal).wait(isDone, deadline, kPollingPeriod)
                           : eventOf(signal).wait(isDone, deadline);
  }

  /// It follows every signal but the doorbells.
  Event& anyChange() { return anyChange_; }

private:
  static constexpr std::chrono::microseconds kPollingPeriod{200};

  Event& eventOf(const Signal& signal) {
    return events_[reinterpret_cast<uintptr_t>(&signal) / sizeof signal % events_.size()];
  }

  emulator::Memory& memory_;
  std::array<Event, 61> events_;
  Event anyChange_;
  std::mutex mutex_;
  /// Their memory is never freed, so a thread may finish announcing one that has been destroyed.
  std::deque<Signal*> unused_;
};

} // namespace swell::exec
