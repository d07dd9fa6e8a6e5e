// Generic integer operations on constants of up to 64 bits, which are given zero-extended.
#pragma once

#include "mir/instruction.h"

#include <optional>

namespace swell {

/// The result may have junk above `bits`. There is none where it is poison or undefined.
std::optional<uint64_t> evaluateBinary(Opcode opcode, uint64_t a, uint64_t b, unsigned bits);
/// A magnitude, a count of bits or a reordering of them.
uint64_t evaluateUnary(Opcode opcode, uint64_t a, unsigned bits);
bool evaluateCompare(Predicate predicate, uint64_t a, uint64_t b, unsigned bits);

} // namespace swell
