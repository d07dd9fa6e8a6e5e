// Lowers logarithms, exponentials, powers, sines and cosines to the base-2 instructions. Those have
// no f64 forms: programs get them from a library, as they do with LLVM.
#pragma once

#include "lower/legalize/legal_builder.h"

namespace swell::legalization {

Value viaSingle(LegalBuilder& mir, const Operation& operation);
Results lowerLogarithm(LegalBuilder& mir, const Operation& operation);
Results lowerExponential(LegalBuilder& mir, const Operation& operation);
Results lowerPower(LegalBuilder& mir, const Operation& operation);
Results lowerTrigonometric(LegalBuilder& mir, const Operation& operation);

} // namespace swell::legalization
