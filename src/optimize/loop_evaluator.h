// Runs just the integer arithmetic of a loop that some values depend on, from the constants that it
// starts with. That finds trip counts, whatever the counter's step, and the phis that never change
// (the optimistic part of sparse conditional constant propagation).
#pragma once

#include "optimize/outline.h"

namespace swell {

/// A constant, or a constant more than some value, by a sum that has these flags.
struct Symbolic {
  Value base;
  uint64_t offset = 0;
  InstFlags flags;
};
Symbolic symbolicOf(const Function& function, Value value);

/// What a value from before a loop is, or one of its header's phis on entry.
using EntryValues = std::function<Symbolic(Value)>;

/// How many times the header runs at most, or 0 if that is not known to be within the limit.
uint32_t countIterations(const Outline& outline, LoopId loop, const EntryValues& entry,
                         uint64_t limit);

/// Does a phi of the header have its first value in every iteration?
bool staysConstant(const Outline& outline, LoopId loop, const EntryValues& entry, Value phi);

} // namespace swell
