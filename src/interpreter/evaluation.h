// The interpreter's entry points: one function on one wave, or a kernel over a grid.
#pragma once

#include "emulator/launch.h"
#include "emulator/wave.h"
#include "interpreter/claims.h"
#include "interpreter/wide_integer.h"
#include "mir/function.h"

namespace swell::interpreter {

struct Options {
  /// Units in the last place to add to the magnitude of each reciprocal: -1, 0 or 1.
  int8_t reciprocalError = 0;
  uint32_t ldsBytes = 64 * 1024;
  /// Scratch for each lane, beyond the function's own frame.
  uint32_t stackBytes = 4096;
  uint64_t instructionLimit = 10'000'000;
  Claims* claims = nullptr; ///< Without them, flags and alignments are ignored.
};

/// A physical register that the function writes, or an implicit use on a return, S_ENDPGM or S_NOP.
struct Output {
  Operand operand;
  bool isImplicitUse = false;
  /// One for a scalar. Otherwise one for each lane, which is empty if the lane did not take part.
  std::vector<std::optional<WideInteger>> values;

  const std::optional<WideInteger>& operator[](unsigned lane) const {
    return values[values.size() == 1 ? 0 : lane];
  }
};

/// One run of one function. All lanes are active, the stack pointer is zero and, where scratch
/// needs one, s[0:3] of a callable function is its descriptor. Other registers start as junk.
class Evaluation {
public:
  /// `memory` holds whatever the function's pointers reach, and gets the module's variables.
  Evaluation(const Function& function, emulator::Memory& memory, const Options& options = {});
  Evaluation(const Evaluation&) = delete;
  Evaluation& operator=(const Evaluation&) = delete;

  /// The values repeat across the lanes of a VGPR tuple. Any other register takes one.
  void set(Operand physicalRegister, std::span<const WideInteger> values);
  WideInteger get(Operand physicalRegister, unsigned lane = 0);

  /// Gives the outputs in the order in which they were first met. Throws a located Error on a
  /// fault.
  std::vector<Output> run();
  std::span<const uint32_t> lds() const { return group_.lds; }

private:
  emulator::Location locate(Operand physicalRegister) const;

  const Function& function_;
  Options options_;
  emulator::Device device_;
  emulator::WorkGroup group_;
};

/// Runs a kernel's MIR as emulator::run() runs its code, one work-group after another. The waves
/// start as `kernel`, the finished code of the same function, says. Monitors see groups start, and
/// accesses.
void runKernel(const Function& function, const emulator::CodeObject& object,
               const emulator::Kernel& kernel, const emulator::Launch& launch,
               int8_t reciprocalError = 0, Claims* claims = nullptr);

} // namespace swell::interpreter
