// A kernel's code as steps. Each instruction is decoded when a wave first reaches it, so data among
// the code, and functions that the kernel never calls, do no harm.
#pragma once

#include "emulator/memory.h"
#include "emulator/step.h"
#include "emulator/wave.h"

#include <deque>

namespace swell::emulator {

/// Faults if the instruction is not implemented, or names a register that is not allocated.
Step prepareStep(const DecodedInst& inst, const Subtarget& target, const RegisterCounts& allocated);

inline void execute(Wave& wave, const Step& step) {
  if (wave.mode.indexesVgprs() && step.unit == Unit::Vector) [[unlikely]]
    executeIndexed(wave, step);
  else
    step.execute(wave, step);
}

class Program {
public:
  Program(Memory& memory, const Subtarget& target, const RegisterCounts& allocated)
      : memory_(memory), target_(target), allocated_(allocated) {}

  /// The step at an address, if it has been loaded.
  const Step* find(uint64_t address) const {
    // The rotation turns a misaligned offset into a huge index.
    const uint64_t index = std::rotr(address - start_, 2);
    return index < byDword_.size() ? byDword_[index] : nullptr;
  }

  /// Faults if there is no instruction there that can run.
  const Step& load(uint64_t address);

  bool isCode(uint64_t address) const { return !codeAt(address).empty(); }

  /// The instruction as assembly, or its first dword if it has no meaning.
  std::string text(uint64_t address) const;

private:
  std::span<const uint8_t> codeAt(uint64_t address) const;

  Memory& memory_;
  Subtarget target_;
  RegisterCounts allocated_;
  /// The steps of the code segment that waves are in, by their offset from its start.
  uint64_t start_ = 0;
  std::vector<const Step*> byDword_;
  std::deque<Step> steps_;
};

} // namespace swell::emulator
