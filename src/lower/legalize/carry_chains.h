// Recognises the ways in which portable code writes additions and subtractions of several words,
// so that each word takes one instruction and the carry stays in its flag.
#pragma once

#include "lower/legalize/legal_builder.h"

namespace swell::legalization {

/// One word of (a + b) + carry, where `second` is the outer sum's, as a single operation.
Results mergeCarries(LegalBuilder& mir, Opcode opcode, OperandList second, unsigned depth = 0);
Value simplifyCarryUnion(LegalBuilder& mir, Value a, Value b);
/// A sum of several words is less than an addend exactly if it carried.
Value carryOf(LegalBuilder& mir, Value sum, Value addend);

} // namespace swell::legalization
