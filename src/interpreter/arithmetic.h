// The generic opcodes that work on each element of each lane by itself, as LLVM's "Generic Opcodes"
// and its language reference define them. Poison is junk.
#pragma once

#include "emulator/float_format.h"
#include "interpreter/wide_integer.h"
#include "mir/operand.h"
#include "target/opcodes.h"

#include <array>

namespace swell::interpreter {

struct ElementOperation {
  Opcode opcode = Opcode::None;
  Predicate predicate = Predicate::False;
  uint32_t immediate = 0;
  emulator::FloatMode mode;
  std::array<WideInteger, 3> sources;
  /// On entry these are junk of the right widths.
  std::array<WideInteger, 2> results;
  bool isPoison = false; ///< Set by an integer operation that has no result for its sources.
};

/// Each returns false if the opcode is not of its kind.
bool computeInteger(ElementOperation& operation);
bool computeFloat(ElementOperation& operation);

/// The same in every lane, so that a uniform value stays uniform.
WideInteger junk(unsigned width, uint32_t seed = 0);

/// Faults if a carry or condition is neither 0 nor 1.
bool truthOf(const WideInteger& condition);

} // namespace swell::interpreter
