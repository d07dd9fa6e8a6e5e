// A wave's outstanding memory operations. The emulator performs an access when it is issued, but
// its registers stay off limits until a wait proves that it has finished, so no timing can hide a
// missing wait.
#pragma once

#include "emulator/fifo.h"
#include "emulator/register_file.h"
#include "target/processor.h"

namespace swell::emulator {

/// Operations of one queue finish in order, except for Scalar. StoreData is GFX6's: a store that
/// has yet to read its VGPRs. Several queues may share a counter, which is named after the first.
enum class Queue : uint8_t { Load, Sample, Store, Lds, Scalar, StoreData };
constexpr size_t kQueueCount = 6;

class WaitCounters {
public:
  WaitCounters() { reset(Generation::Gfx11); }

  /// Forgets every operation.
  void reset(Generation generation);

  /// Records an operation issued by the instruction at `address`. Faults if it might be overtaken
  /// by an earlier one that writes the same register.
  void issue(Queue queue, const Location& result, uint64_t address);
  /// The same for a FLAT instruction, which is in the LDS queue too.
  void issueFlat(Queue queue, const Location& result, uint64_t address);
  /// Keeps a store's data from being overwritten, on a generation that reads it late.
  void holdData(const Location& data, uint64_t address) {
    if (generation_ == Generation::Gfx6 && data.exists())
      recordData(data, address);
  }

  /// Finishes every operation that must be over when the queue's counter is at most `count`.
  void wait(Queue queue, unsigned count) {
    if (count == 0 || issued(queue) - finished(queue) > count)
      finish(queue, count);
  }

  /// If not, check() would pass for any set of registers with that summary.
  bool mayMeet(const RegisterSet::Summary& registers) const { return summary_.meets(registers); }
  /// Faults if a load to one of the registers is outstanding, or a store has yet to read `result`.
  void check(const RegisterSet& registers, const Location& result = {}) const;

  /// The ticket of the latest operation on the queue's counter that is in order with its others.
  uint64_t issued(Queue queue) const { return counterOf(queue).issued; }
  /// Tickets up to this one have finished.
  uint64_t finished(Queue queue) const { return counterOf(queue).finished; }
  /// How many waits there have been for a count of zero.
  uint64_t timesEmptied(Queue queue) const { return counterOf(queue).emptied; }

  /// Such as "vmcnt".
  std::string_view counterName(Queue queue) const;

private:
  struct Pending {
    uint64_t ticket;
    uint64_t address;
    /// Among the operations of all counters.
    uint64_t order;
    RegisterRange registers;
    Queue queue;
  };
  struct Counter {
    uint64_t issued = 0;
    uint64_t finished = 0;
    uint64_t emptied = 0;
    /// A wave stalls sooner than let the count pass this, which finishes its oldest operation.
    unsigned limit = 0;
    Fifo<Pending> ordered;
    Fifo<Pending> unordered;
  };

  size_t indexOf(Queue queue) const { return counterIndices_[static_cast<size_t>(queue)]; }
  const Counter& counterOf(Queue queue) const { return counters_[indexOf(queue)]; }
  template <class Visit>
  void forEachPending(Visit visit) const;
  template <class Test>
  void reportLatest(const RegisterSet& registers, Test isCulprit) const;
  [[noreturn]] void report(const Pending& operation, unsigned number) const;
  void checkOvertaking(Queue queue, const Location& result);
  void record(Queue queue, const Location& result, uint64_t address, bool inOrder);
  void recordData(const Location& data, uint64_t address);
  void finish(Queue queue, unsigned count);
  void recount();

  RegisterSet::Summary summary_;
  /// The results of the loads that are outstanding.
  RegisterSet pending_;
  /// Whether two outstanding operations may name one register.
  bool overlaps_ = false;
  Generation generation_ = Generation::Gfx11;
  std::array<uint8_t, kQueueCount> counterIndices_{};
  uint64_t recorded_ = 0;
  std::array<Counter, kQueueCount> counters_;
};

} // namespace swell::emulator
