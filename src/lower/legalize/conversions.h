// Lowers conversions between floats, and between floats and integers of any size. Each rounds once.
#pragma once

#include "lower/legalize/legal_builder.h"

namespace swell::legalization {

Results lowerFloatResize(LegalBuilder& mir, const Operation& operation);
Results lowerFloatToInteger(LegalBuilder& mir, const Operation& operation);
Results lowerSaturatingConversion(LegalBuilder& mir, const Operation& operation);
Results lowerIntegerToFloat(LegalBuilder& mir, const Operation& operation);

} // namespace swell::legalization
