// A kernel's code as steps. A run of instructions is decoded when a wave first reaches it, so data
// among the code, and functions that the kernel never calls, do no harm. Threads may share it.
#pragma once

#include "emulator/memory.h"
#include "emulator/step.h"
#include "emulator/wave.h"

#include <atomic>
#include <deque>
#include <mutex>

namespace swell::emulator {

/// Faults if the instruction is not implemented, or names a register that is not allocated.
Step prepareStep(const DecodedInst& inst, const Subtarget& target, const RegisterCounts& allocated);

inline void execute(Wave& wave, const Step& step) {
  if (wave.mode.indexesVgprs() && step.unit == Unit::Vector) [[unlikely]]
    executeIndexed(wave, step);
  else
    step.execute(wave, step);
}

/// A count for each Unit, rounded up to fill a vector.
using UnitCounts = std::array<uint32_t, std::bit_ceil(kUnitCount)>;

/// Some instructions that follow one another with no choice.
struct Run {
  /// Without those that do nothing.
  std::span<const Step* const> steps;
  /// The address after the last.
  uint64_t end = 0;
  uint64_t length = 0;
  UnitCounts counts{};
  const Step* first = nullptr;
};

class Program {
public:
  Program(Memory& memory, const Subtarget& target, const RegisterCounts& allocated)
      : memory_(memory), target_(target), allocated_(allocated) {}

  /// The run from an address, if it has been loaded.
  const Run* find(uint64_t address) const {
    const uint64_t size = tableSize_.load(std::memory_order_acquire);
    // The rotation turns a misaligned offset into a huge index.
    const uint64_t index = size == 0 ? 0 : std::rotr(address - start_, 2);
    return index < size ? entry(index).load(std::memory_order_acquire) : nullptr;
  }

  /// Faults if there is no instruction there that can run.
  const Run& load(uint64_t address);

  bool isCode(uint64_t address) const { return !codeAt(address).empty(); }

  /// The instruction as assembly, or its first dword if it has no meaning.
  std::string text(uint64_t address) const;

private:
  std::span<const uint8_t> codeAt(uint64_t address) const;

  const Step& decodeStep(uint64_t address);
  std::atomic_ref<const Run*> entry(uint64_t index) const {
    return std::atomic_ref(reinterpret_cast<const Run**>(table_.data())[index]);
  }

  Memory& memory_;
  Subtarget target_;
  RegisterCounts allocated_;
  /// The runs of the code segment that waves are in, by their offset from its start in dwords.
  uint64_t start_ = 0;
  HostBytes table_;
  std::atomic<uint64_t> tableSize_ = 0;

  std::mutex mutex_;
  std::deque<Step> steps_;
  std::deque<Run> runs_;
  std::deque<std::vector<const Step*>> lists_;
};

} // namespace swell::emulator
