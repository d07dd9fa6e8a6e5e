// Which loops are unrolled, and how far.
#pragma once

#include "optimize/loop_evaluator.h"

namespace swell {

/// Is this phi of a header stepped by a constant in each iteration, by any integer operation?
bool isCounter(const Function& function, const Inst& phi, BlockId latch);

/// How many times the header runs at most, if the loop should become straight code; else 0.
uint32_t countFullCopies(const Outline& outline, LoopId loop, const EntryValues& entry);

/// The copies of the body that a loop which tests at the bottom should have in each iteration.
uint32_t choosePartialCopies(const LoopShape& shape, std::optional<uint32_t> iterations);

/// An innermost loop that goes on while its counter, once stepped up, is short of an invariant.
struct LoopBound {
  Value counter;
  Value end;
  uint64_t step;
  Predicate goesOnIf; ///< Slt, Ult or Ne.
};
/// There is none if the loop has another exit, or a convergent operation, which the lanes that take
/// the remainder early would no longer run with the others.
std::optional<LoopBound> findBound(const Outline& outline, LoopId loop);
uint32_t chooseRuntimeCopies(const Outline& outline, LoopId loop, const LoopBound& bound);

/// Should a loop that tests at the top get a guard, and test at the bottom?
bool shouldRotate(const Outline& outline, LoopId loop);

} // namespace swell
