// A wave's outstanding memory operations. The emulator performs an access when it is issued, but
// its registers stay off limits until a wait proves that it has finished, so no timing can hide a
// missing wait.
#pragma once

#include "emulator/register_file.h"
#include "target/processor.h"

#include <vector>

namespace swell::emulator {

/// Operations of one queue finish in order, except for Scalar. StoreData is GFX6's: a store that
/// has yet to read its VGPRs. Several queues may share a counter, which is named after the first.
enum class Queue : uint8_t { Load, Sample, Store, Lds, Scalar, StoreData };
constexpr size_t kQueueCount = 6;

class WaitCounters {
public:
  WaitCounters() = default;
  explicit WaitCounters(Generation generation) : generation_(generation) {}

  /// Records an operation issued by the instruction at `address`. Faults if it might be overtaken
  /// by an earlier one that writes the same register.
  void issue(Queue queue, const Location& result, uint64_t address);
  /// The same for a FLAT instruction, which is in the LDS queue too.
  void issueFlat(Queue queue, const Location& result, uint64_t address);
  /// Keeps a store's data from being overwritten, on a generation that reads it late.
  void holdData(const Location& data, uint64_t address);

  /// Finishes every operation that must be over when the queue's counter is at most `count`.
  void wait(Queue queue, unsigned count);

  /// Faults if a load to one of the registers is outstanding, or a store has yet to read `result`.
  void check(const RegisterSet& registers, const Location& result = {}) const {
    if (anyPending_ && (pending_.meets(registers) || generation_ == Generation::Gfx6)) {
      checkQueues(registers, nullptr);
      checkOverwrite(result);
    }
  }

  /// The ticket of the latest operation on the queue's counter that is in order with its others.
  uint64_t issued(Queue queue) const { return issued_[counterOf(queue)]; }
  /// Tickets up to this one have finished.
  uint64_t finished(Queue queue) const { return finished_[counterOf(queue)]; }
  /// How many waits there have been for a count of zero.
  uint64_t timesEmptied(Queue queue) const { return emptied_[counterOf(queue)]; }

  /// Such as "vmcnt".
  std::string_view counterName(Queue queue) const;

private:
  struct Pending {
    RegisterSet registers;
    uint64_t ticket;
    uint64_t address;
    Queue queue;
  };

  size_t counterOf(Queue queue) const;
  unsigned limitOf(Queue queue) const;
  void checkQueues(const RegisterSet& registers, const Queue* inOrder) const;
  void checkOverwrite(const Location& result) const;
  [[noreturn]] void report(const Pending& operation, const RegisterSet& registers) const;
  void record(Queue queue, const Location& result, uint64_t address, bool inOrder);

  Generation generation_ = Generation::Gfx11;
  std::vector<Pending> operations_;
  RegisterSet pending_;
  bool anyPending_ = false;
  std::array<uint64_t, kQueueCount> issued_{};
  std::array<uint64_t, kQueueCount> finished_{};
  std::array<uint64_t, kQueueCount> emptied_{};
};

} // namespace swell::emulator
