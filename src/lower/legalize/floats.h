// Lowers floating-point arithmetic other than division: rounding, minima, signs and tests.
#pragma once

#include "lower/legalize/legal_builder.h"

namespace swell::legalization {

bool mayBeDenormal(const VirtualValues& mir, Value value);
Results lowerFloatMinMax(LegalBuilder& mir, const Operation& operation);
Results lowerCopySign(LegalBuilder& mir, const Operation& operation);
Results lowerRounding(LegalBuilder& mir, const Operation& operation);
Results lowerExponent(LegalBuilder& mir, const Operation& operation);
Results lowerMultiplyAdd(LegalBuilder& mir, const Operation& operation);
Results lowerFloatTest(LegalBuilder& mir, const Operation& operation);
Results lowerOtherFloat(LegalBuilder& mir, const Operation& operation);

} // namespace swell::legalization
