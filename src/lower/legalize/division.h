// Exact integer division of 32 and 64 bits: by a multiplication if the divisor is constant
// (Granlund and Montgomery), otherwise by a reciprocal and corrections (Rodeheffer).
#pragma once

#include "lower/legalize/legal_builder.h"

namespace swell::legalization {

Results lowerDivision(LegalBuilder& mir, const Operation& operation);

} // namespace swell::legalization
