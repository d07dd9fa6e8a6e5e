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

size_t WaitCounters::counterOf(Queue queue) const {
  if (generation_ < Gfx12) {
    if (queue == Queue::Sample || (queue == Queue::Store && generation_ < Gfx10))
      queue = Queue::Load;
    else if (queue == Queue::Scalar)
      queue = Queue::Lds;
  }
  return static_cast<size_t>(queue);
}

std::string_view WaitCounters::counterName(Queue queue) const {
  return (generation_ < Gfx12 ? kNames : kSplitNames)[counterOf(queue)];
}

/// A wave stalls sooner than let a counter pass this, which finishes its oldest operation.
unsigned WaitCounters::limitOf(Queue queue) const {
  const waitcnt::Counts largest = waitcnt::largest(generation_);
  if (queue == Queue::StoreData)
    return largest.exports;
  return queue >= Queue::Lds ? largest.ldsAndScalar : largest.vectorMemory;
}

void WaitCounters::issue(Queue queue, const Location& result, uint64_t address) {
  // GFX12's vector memory counts in order, but may write its registers in any.
  const bool writesInOrder = queue == Queue::Lds || (queue != Queue::Scalar && generation_ < Gfx12);
  if (const RegisterSet registers(result); pending_.meets(registers))
    checkQueues(registers, writesInOrder ? &queue : nullptr);
  record(queue, result, address, queue != Queue::Scalar);
}

void WaitCounters::issueFlat(Queue queue, const Location& result, uint64_t address) {
  check(RegisterSet(result));
  // Before GFX10, the counter of the memory that it does not reach falls early.
  record(Queue::Lds, result, address, generation_ >= Gfx10);
  record(queue, result, address, generation_ >= Gfx10);
}

void WaitCounters::holdData(const Location& data, uint64_t address) {
  if (generation_ == Gfx6 && data.exists())
    record(Queue::StoreData, data, address, true);
}

void WaitCounters::record(Queue queue, const Location& result, uint64_t address, bool inOrder) {
  const uint64_t ticket = inOrder ? ++issued_[counterOf(queue)] : kUnordered;
  if (result.exists()) {
    operations_.push_back({RegisterSet(result), ticket, address, queue});
    if (queue != Queue::StoreData)
      pending_.add(result);
    anyPending_ = true;
  }
  if (issued(queue) - finished(queue) > limitOf(queue))
    wait(queue, limitOf(queue));
}

void WaitCounters::wait(Queue queue, unsigned count) {
  const size_t counter = counterOf(queue);
  uint64_t& finished = finished_[counter];
  emptied_[counter] += count == 0 ? 1 : 0;
  if (issued(queue) - finished > count)
    finished = issued(queue) - count;
  const size_t arrived = std::erase_if(operations_, [&](const Pending& operation) {
    // A store that has finished has read its data.
    if (operation.queue == Queue::StoreData && queue == Queue::Load && count == 0)
      return true;
    return counterOf(operation.queue) == counter && (count == 0 || operation.ticket <= finished);
  });
  if (arrived == 0)
    return;
  pending_ = {};
  for (const Pending& operation : operations_)
    if (operation.queue != Queue::StoreData)
      pending_.add(operation.registers);
  anyPending_ = !operations_.empty();
}

void WaitCounters::checkQueues(const RegisterSet& registers, const Queue* inOrder) const {
  for (auto other = operations_.rbegin(); other != operations_.rend(); ++other)
    if (other->queue != Queue::StoreData && other->registers.meets(registers) &&
        (inOrder == nullptr || other->queue != *inOrder || other->ticket == kUnordered))
      report(*other, registers);
}

void WaitCounters::checkOverwrite(const Location& result) const {
  const RegisterSet registers(result);
  for (auto other = operations_.rbegin(); other != operations_.rend(); ++other)
    if (other->queue == Queue::StoreData && other->registers.meets(registers))
      report(*other, registers);
}

void WaitCounters::report(const Pending& operation, const RegisterSet& registers) const {
  unsigned number = 0;
  while (!registers.contains(number) || !operation.registers.contains(number))
    ++number;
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
