#include "exec/signals.h"

#include "exec/status.h"

namespace swell::exec {

bool Condition::holds(int64_t value) const {
  value &= mask;
  switch (kind) {
  case Kind::Equal:
    return value == operand;
  case Kind::NotEqual:
    return value != operand;
  case Kind::Less:
    return value < operand;
  default:
    return value >= operand;
  }
}

uint64_t timestamp() {
  return std::chrono::nanoseconds(Clock::now().time_since_epoch()).count();
}

Clock::time_point deadlineAfter(uint64_t nanoseconds) {
  return nanoseconds > INT64_MAX / 2 ? Clock::time_point::max()
                                     : Clock::now() + std::chrono::nanoseconds(nanoseconds);
}

Signal& Signals::create(int64_t value, Signal::Kind kind) {
  constexpr size_t kSlabSignals = 1024;
  const std::scoped_lock lock(mutex_);
  if (unused_.empty()) {
    const emulator::Region& slab =
        memory_.adopt("the signals", emulator::HostBytes::zeros(kSlabSignals * sizeof(Signal)),
                      emulator::Protection::ReadWrite);
    for (size_t index = 0; index < kSlabSignals; ++index)
      unused_.push_back(new (slab.bytes.data() + (index * sizeof(Signal))) Signal{});
  }
  Signal& signal = *unused_.front();
  unused_.pop_front();
  signal.kind = kind;
  signal.mailbox = &signal.letter;
  signal.eventId = 1;
  signal.isPolled = false;
  signal.start = signal.end = 0;
  signal.value = value;
  return signal;
}

void Signals::destroy(Signal& signal) {
  const std::scoped_lock lock(mutex_);
  require(signal.kind != Signal::Kind::Invalid, Status::InvalidSignal);
  signal.kind = Signal::Kind::Invalid;
  unused_.push_back(&signal);
}

void Signals::changed(const Signal& signal) {
  eventOf(signal).notify();
  anyChange_.notify();
}

void Signals::ring(Signal& doorbell, int64_t index) {
  // Threads that share a queue may ring out of turn.
  int64_t latest = doorbell.value;
  while (latest < index && !doorbell.value.compare_exchange_weak(latest, index))
    ;
  // It is a store that orders the packet before the look for sleepers.
  doorbell.value += 0;
  eventOf(doorbell).notify();
}

void Signals::wakeAll() {
  for (Event& event : events_)
    event.notify();
  anyChange_.notify();
}

void Signals::complete(Signal* signal, uint64_t start) {
  if (signal == nullptr)
    return;
  signal->start = start;
  signal->end = timestamp();
  --signal->value;
  changed(*signal);
}

} // namespace swell::exec
