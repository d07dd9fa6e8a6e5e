// Signals, their handlers, and the times that they record.
#include "preload/entry.h"
#include "preload/orders.h"

#include <cstdlib>

namespace swell::exec {
namespace {

using Times = std::array<uint64_t, 2>;

int64_t announce(Signal* signal, int64_t old) {
  startedGpu()->signals.changed(*signal);
  return old;
}

} // namespace

SWELL_EXPORT Status hsa_signal_create(int64_t value, uint32_t, const Agent*, Signal** result) {
  return guarded([&](Gpu& gpu) {
    require(result != nullptr);
    *result = &gpu.signals.create(value);
  });
}

SWELL_EXPORT Status hsa_amd_signal_create(int64_t value, uint32_t count, const Agent* consumers,
                                          uint64_t, Signal** result) {
  return hsa_signal_create(value, count, consumers, result);
}

SWELL_EXPORT Status hsa_signal_destroy(Signal* signal) {
  return guarded([&](Gpu& gpu) {
    require(signal != nullptr);
    gpu.signals.destroy(*signal);
  });
}

SWELL_EXPORT Status hsa_amd_signal_value_pointer(Signal* signal, void** result) {
  return guarded([&](Gpu&) {
    require(signal != nullptr, Status::InvalidSignal);
    signal->isPolled = true;
    put<void*>(result, &signal->value);
  });
}

SWELL_EXPORT int64_t hsa_signal_load_relaxed(Signal* signal) {
  return signal->value;
}
SWELL_LOAD_ORDERS(hsa_signal_load);

SWELL_EXPORT void hsa_signal_store_relaxed(Signal* signal, int64_t value) {
  if (signal->kind != Signal::Kind::Doorbell)
    announce(signal, signal->value.exchange(value));
  else if (refuseOrphan())
    std::abort(); // As on a real GPU, whose doorbells a child does not inherit.
  else
    startedGpu()->signals.ring(*signal, value);
}
SWELL_STORE_ORDERS(hsa_signal_store);

SWELL_EXPORT void hsa_signal_silent_store_relaxed(Signal* signal, int64_t value) {
  signal->value = value;
}
SWELL_ALIAS(hsa_signal_silent_store, screlease);

SWELL_EXPORT int64_t hsa_signal_exchange_relaxed(Signal* signal, int64_t value) {
  return announce(signal, signal->value.exchange(value));
}
SWELL_ALL_ORDERS(hsa_signal_exchange);

SWELL_EXPORT int64_t hsa_signal_cas_relaxed(Signal* signal, int64_t expected, int64_t value) {
  signal->value.compare_exchange_strong(expected, value);
  return announce(signal, expected);
}
SWELL_ALL_ORDERS(hsa_signal_cas);

#define SWELL_UPDATE(name, operation)                                                              \
  SWELL_EXPORT void name##_relaxed(Signal* signal, int64_t value) {                                \
    announce(signal, signal->value.operation(value));                                              \
  }                                                                                                \
  SWELL_ALL_ORDERS(name)

SWELL_UPDATE(hsa_signal_add, fetch_add);
SWELL_UPDATE(hsa_signal_subtract, fetch_sub);
SWELL_UPDATE(hsa_signal_and, fetch_and);
SWELL_UPDATE(hsa_signal_or, fetch_or);
SWELL_UPDATE(hsa_signal_xor, fetch_xor);

/// An active wait sleeps too, since the kernel that it waits for needs the processor.
SWELL_EXPORT int64_t hsa_signal_wait_relaxed(Signal* signal, Condition::Kind kind, int64_t operand,
                                             uint64_t timeout, uint32_t) {
  int64_t value = 0;
  const Condition condition{kind, operand};
  startedGpu()->signals.wait(
      *signal, [&] { return condition.holds(value = signal->value); }, deadlineAfter(timeout));
  return value;
}
SWELL_LOAD_ORDERS(hsa_signal_wait);

SWELL_EXPORT uint32_t hsa_amd_signal_wait_any(uint32_t count, Signal** signals,
                                              Condition::Kind* kinds, int64_t* operands,
                                              uint64_t timeout, uint32_t, int64_t* result) {
  uint32_t index = 0;
  int64_t value = 0;
  const auto findOne = [&] {
    for (index = 0; index < count; ++index)
      if (signals[index] != nullptr &&
          Condition{kinds[index], operands[index]}.holds(value = signals[index]->value))
        return true;
    return false;
  };
  if (!startedGpu()->signals.anyChange().wait(findOne, deadlineAfter(timeout)))
    return UINT32_MAX;
  if (result != nullptr)
    *result = value;
  return index;
}

SWELL_EXPORT Status hsa_amd_signal_async_handler(Signal* signal, Condition::Kind kind,
                                                 int64_t operand, bool (*handler)(int64_t, void*),
                                                 void* data) {
  return guarded([&](Gpu& gpu) {
    require(signal != nullptr, Status::InvalidSignal);
    require(handler != nullptr);
    gpu.handlers.add(signal, {kind, operand}, [=](int64_t value) { return handler(value, data); });
  });
}

SWELL_EXPORT Status hsa_amd_async_function(void (*function)(void*), void* data) {
  return guarded([&](Gpu& gpu) {
    require(function != nullptr);
    gpu.handlers.add(nullptr, {}, [=](int64_t) {
      function(data);
      return false;
    });
  });
}

SWELL_EXPORT Status hsa_amd_profiling_get_async_copy_time(Signal* signal, Times* times) {
  return guarded([&](Gpu&) {
    require(signal != nullptr, Status::InvalidSignal);
    put<Times>(times, {signal->start, signal->end});
  });
}

SWELL_EXPORT Status hsa_amd_profiling_get_dispatch_time(Agent, Signal* signal, Times* times) {
  return hsa_amd_profiling_get_async_copy_time(signal, times);
}

/// Times are always recorded.
SWELL_EXPORT Status hsa_amd_profiling_async_copy_enable(bool) {
  return guarded([](Gpu&) {});
}

} // namespace swell::exec
