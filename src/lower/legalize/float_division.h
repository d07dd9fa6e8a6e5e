// Lowers floating-point division and square roots, to the accuracy that their flags ask for.
#pragma once

#include "lower/legalize/legal_builder.h"

namespace swell::legalization {

Value divideWithoutDenormals(LegalBuilder& mir, Value a, Value b);
Results lowerFloatDivide(LegalBuilder& mir, const Operation& operation);
Results lowerSquareRoot(LegalBuilder& mir, const Operation& operation);

} // namespace swell::legalization
