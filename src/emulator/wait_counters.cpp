// The counters of section 5.6 of the RDNA3 ISA manual, under the least favourable timing.
#include "emulator/wait_counters.h"

#include "emulator/fault.h"

#include <algorithm>
#include <fmt/core.h>

namespace swell::emulator {
namespace {

/// A wave stalls sooner than let a counter pass this, which finishes its oldest operation.
constexpr unsigned kCounterLimit = 63;

constexpr std::array kCounterOfQueue{Counter::VectorLoad, Counter::VectorLoad, Counter::VectorStore,
                                     Counter::LdsAndScalar, Counter::LdsAndScalar};
constexpr std::array kCounterNames{"vmcnt", "vscnt", "lgkmcnt"};

Counter counterOf(Queue queue) {
  return kCounterOfQueue[static_cast<size_t>(queue)];
}

} // namespace

uint64_t WaitCounters::issue(Queue queue, const Location& result, uint64_t address) {
  const RegisterSet registers(result);
  if (pending_.meets(registers)) {
    checkQueues(registers, queue == Queue::Scalar ? nullptr : &queue);
  }
  return record(queue, result, address);
}

uint64_t WaitCounters::issueFlat(Queue queue, const Location& result, uint64_t address) {
  check(RegisterSet(result));
  record(Queue::Lds, result, address);
  return record(queue, result, address);
}

uint64_t WaitCounters::record(Queue queue, const Location& result, uint64_t address) {
  const Counter counter = counterOf(queue);
  // A scalar load may finish first, so it proves nothing about what was issued before it.
  const uint64_t ticket = queue == Queue::Scalar ? UINT64_MAX : ++issued_[index(counter)];
  if (result.exists()) {
    loads_.push_back({RegisterSet(result), ticket, address, queue});
    pending_.add(result);
    anyPending_ = true;
  }
  if (issued(counter) - finished(counter) > kCounterLimit) {
    wait(counter, kCounterLimit);
  }
  return ticket;
}

void WaitCounters::wait(Counter counter, unsigned count) {
  uint64_t& finished = finished_[index(counter)];
  if (issued(counter) - finished > count) {
    finished = issued(counter) - count;
  }
  const size_t arrived = std::erase_if(loads_, [&](const Pending& load) {
    return counterOf(load.queue) == counter && (count == 0 || load.ticket <= finished);
  });
  if (arrived != 0) {
    pending_ = {};
    for (const Pending& load : loads_) {
      pending_.add(load.registers);
    }
    anyPending_ = !loads_.empty();
  }
}

void WaitCounters::checkQueues(const RegisterSet& registers, const Queue* inOrder) const {
  const auto load = std::find_if(loads_.rbegin(), loads_.rend(), [&](const Pending& other) {
    return other.registers.meets(registers) && (inOrder == nullptr || other.queue != *inOrder);
  });
  if (load == loads_.rend()) {
    return;
  }
  unsigned number = 0;
  while (!registers.contains(number) || !load->registers.contains(number)) {
    ++number;
  }
  const Counter counter = counterOf(load->queue);
  const uint64_t count = load->queue == Queue::Scalar ? 0 : issued(counter) - load->ticket;
  Fault fault(fmt::format("{} is used or overwritten before its load arrives; this needs "
                          "s_waitcnt {}({})",
                          registerName(number), kCounterNames[index(counter)], count));
  fault.earlier = load->address;
  throw Fault(fault);
}

} // namespace swell::emulator
