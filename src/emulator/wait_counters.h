// A wave's outstanding memory operations. The emulator performs an access when it is issued, but
// its registers stay off limits until a wait proves that it has finished, so no timing can hide a
// missing wait.
#pragma once

#include "emulator/register_file.h"

#include <vector>

namespace swell::emulator {

enum class Counter : uint8_t { VectorLoad, VectorStore, LdsAndScalar };
constexpr size_t kCounterCount = 3;

/// Operations of one queue write their registers in order, except for Scalar. A FLAT instruction
/// is in two queues.
enum class Queue : uint8_t { Load, Sample, Store, Lds, Scalar };

class WaitCounters {
public:
  /// Records an operation issued by the instruction at `address`, and returns its ticket. Faults if
  /// it might be overtaken by an earlier one that writes the same register.
  uint64_t issue(Queue queue, const Location& result, uint64_t address);
  /// The same for a FLAT instruction; returns the ticket of its vector memory part.
  uint64_t issueFlat(Queue queue, const Location& result, uint64_t address);

  /// Finishes every operation that must be over when the counter is at most `count`.
  void wait(Counter counter, unsigned count);

  /// Faults if a load to one of the registers is outstanding.
  void check(const RegisterSet& registers) const {
    if (anyPending_ && pending_.meets(registers)) {
      checkQueues(registers, nullptr);
    }
  }

  /// The ticket of the counter's latest operation that is in order with its others.
  uint64_t issued(Counter counter) const { return issued_[index(counter)]; }
  /// Tickets up to this one have finished.
  uint64_t finished(Counter counter) const { return finished_[index(counter)]; }

private:
  struct Pending {
    RegisterSet registers;
    uint64_t ticket;
    uint64_t address;
    Queue queue;
  };

  static size_t index(Counter counter) { return static_cast<size_t>(counter); }
  void checkQueues(const RegisterSet& registers, const Queue* inOrder) const;
  uint64_t record(Queue queue, const Location& result, uint64_t address);

  std::vector<Pending> loads_;
  RegisterSet pending_;
  bool anyPending_ = false;
  std::array<uint64_t, kCounterCount> issued_{};
  std::array<uint64_t, kCounterCount> finished_{};
};

} // namespace swell::emulator
