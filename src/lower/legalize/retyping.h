// Does an operation at other types: in parts of a vector, as a wider integer or as a wider float.
#pragma once

#include "lower/legalize/legal_builder.h"

namespace swell::legalization {

bool readsRegisterPairs(LegalBuilder& mir, const Operation& operation, unsigned first);
Results splitVector(LegalBuilder& mir, const Operation& operation, bool inPairs);
Results widen(LegalBuilder& mir, const Operation& operation, Opcode extension);
/// Computes an f16 operation in a wider format.
Results promote(LegalBuilder& mir, const Operation& operation, Type wider = s32);

} // namespace swell::legalization
