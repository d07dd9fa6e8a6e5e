// The counters of "Data Dependency Resolution" in each ISA manual, under the least favourable
// timing.
#include "emulator/wait_counters.h"

#include "asm/wait_fields.h"
#include "emulator/fault.h"

#include <algorithm>
#include <fmt/core.h>

namespace swell::emulator {
namespace {

using enum Generation;

/// The ticket of an operation that may finish at any time: only a count of zero proves it over, and
/// it proves nothing about what was issued before it.
constexpr uint64_t kUnordered = UINT64_MAX;

constexpr std::array<std::string_view, kQueueCount> kNames{"vmcnt",   "", "vscnt",
                                                           "lgkmcnt", "", "expcnt"};
constexpr std::array<std::string_view, kQueueCount> kSplitNames{"loadcnt", "samplecnt", "storecnt",
                                                                "dscnt",   "kmcnt",     "expcnt"};

} // namespace

void WaitCounters::reset(Generation generation) {
  generation_ = generation;
  const waitcnt::Counts largest = waitcnt::largest(generation);
  for (size_t index = 0; index < kQueueCount; ++index) {
    auto queue = static_cast<Queue>(index);
    Counter& counter = counters_[index];
    counter.issued = counter.finished = counter.emptied = 0;
    counter.limit = queue == Queue::StoreData ? largest.exports
                    : queue >= Queue::Lds     ? largest.ldsAndScalar
                                              : largest.vectorMemory;
    counter.ordered.clear();
    counter.unordered.clear();
    if (generation < Gfx12) {
      if (queue == Queue::Sample || (queue == Queue::Store && generation < Gfx10))
        queue = Queue::Load;
      else if (queue == Queue::Scalar)
        queue = Queue::Lds;
    }
    counterIndices_[index] = static_cast<uint8_t>(queue);
  }
  recount();
}

std::string_view WaitCounters::counterName(Queue queue) const {
  return (generation_ < Gfx12 ? kNames : kSplitNames)[indexOf(queue)];
}

template <class Visit>
void WaitCounters::forEachPending(Visit visit) const {
  for (const Counter& counter : counters_)
    for (const Fifo<Pending>* operations : {&counter.ordered, &counter.unordered})
      std::ranges::for_each(operations->items(), visit);
}

void WaitCounters::issue(Queue queue, const Location& result, uint64_t address) {
  if (result.exists() && pending_.add(result)) [[unlikely]]
    checkOvertaking(queue, result);
  record(queue, result, address, queue != Queue::Scalar);
}

[[gnu::noinline]] void WaitCounters::checkOvertaking(Queue queue, const Location& result) {
  // GFX12's vector memory counts in order, but may write its registers in any.
  const bool writesInOrder = queue == Queue::Lds || (queue != Queue::Scalar && generation_ < Gfx12);
  reportLatest(RegisterSet(result), [&](const Pending& other) {
    return other.queue != Queue::StoreData &&
           (!writesInOrder || other.queue != queue || other.ticket == kUnordered);
  });
  overlaps_ = true;
}

void WaitCounters::issueFlat(Queue queue, const Location& result, uint64_t address) {
  if (result.exists()) {
    if (pending_.add(result))
      check(RegisterSet(result));
    overlaps_ = true;
  }
  // Before GFX10, the counter of the memory that it does not reach falls early.
  record(Queue::Lds, result, address, generation_ >= Gfx10);
  record(queue, result, address, generation_ >= Gfx10);
}

/// A load's result must be in `pending_` already.
[[gnu::always_inline]] inline void WaitCounters::record(Queue queue, const Location& result,
                                                        uint64_t address, bool inOrder) {
  Counter& counter = counters_[indexOf(queue)];
  const uint64_t ticket = inOrder ? ++counter.issued : kUnordered;
  if (result.exists()) {
    const RegisterRange registers(result);
    Pending& operation = (inOrder ? counter.ordered : counter.unordered).push();
    operation.ticket = ticket;
    operation.address = address;
    operation.order = ++recorded_;
    operation.registers = registers;
    operation.queue = queue;
    summary_.add(registers);
    overlaps_ |= queue == Queue::StoreData;
  }
  if (counter.issued - counter.finished > counter.limit)
    finish(queue, counter.limit);
}

void WaitCounters::recordData(const Location& data, uint64_t address) {
  record(Queue::StoreData, data, address, true);
}

void WaitCounters::finish(Queue queue, unsigned count) {
  Counter& counter = counters_[indexOf(queue)];
  counter.finished = counter.issued - count;
  bool arrived = false;
  const auto retire = [&](Fifo<Pending>& operations, uint64_t lastTicket) {
    for (; !operations.empty() && operations.front().ticket <= lastTicket; operations.pop()) {
      pending_.remove(operations.front().registers);
      arrived = true;
    }
  };
  retire(counter.ordered, counter.finished);
  if (count == 0) {
    ++counter.emptied;
    retire(counter.unordered, kUnordered);
    // A store that has finished has read its data.
    if (queue == Queue::Load)
      retire(counters_[indexOf(Queue::StoreData)].ordered, kUnordered);
  }
  if (arrived && overlaps_) [[unlikely]]
    recount();
  else if (arrived)
    summary_ = pending_.summary();
}

[[gnu::noinline]] void WaitCounters::recount() {
  pending_ = {};
  summary_ = {};
  overlaps_ = false;
  forEachPending([&](const Pending& operation) {
    overlaps_ |= operation.queue == Queue::StoreData || pending_.add(operation.registers);
    summary_.add(operation.registers);
  });
}

void WaitCounters::check(const RegisterSet& registers, const Location& result) const {
  if (pending_.meets(registers))
    reportLatest(registers, [](const Pending& other) { return other.queue != Queue::StoreData; });
  if (generation_ == Gfx6)
    reportLatest(RegisterSet(result),
                 [](const Pending& other) { return other.queue == Queue::StoreData; });
}

template <class Test>
void WaitCounters::reportLatest(const RegisterSet& registers, Test isCulprit) const {
  const Pending* latest = nullptr;
  unsigned number = 0;
  forEachPending([&](const Pending& other) {
    if (!isCulprit(other) || (latest != nullptr && latest->order > other.order))
      return;
    for (unsigned index = other.registers.count; index-- != 0;) {
      if (registers.contains(other.registers.first + index)) {
        latest = &other;
        number = other.registers.first + index;
      }
    }
  });
  if (latest != nullptr)
    report(*latest, number);
}

void WaitCounters::report(const Pending& operation, unsigned number) const {
  const uint64_t count =
      operation.ticket == kUnordered ? 0 : issued(operation.queue) - operation.ticket;
  const std::string_view name = counterName(operation.queue);
  Fault fault(fmt::format("{} is {}; this needs {}", registerName(number),
                          operation.queue == Queue::StoreData
                              ? "overwritten before a store has read it"
                              : "used or overwritten before its load arrives",
                          generation_ < Gfx12 ? fmt::format("s_waitcnt {}({})", name, count)
                                              : fmt::format("s_wait_{} {}", name, count)));
  fault.earlier = operation.address;
  throw Fault(fault);
}

} // namespace swell::emulator
