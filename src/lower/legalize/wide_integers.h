// Sums, products, logic, shifts, compares and selects that no one instruction is wide enough for.
#pragma once

#include "lower/legalize/legal_builder.h"

namespace swell::legalization {

Results narrowAdd(LegalBuilder& mir, const Operation& operation);
Results narrowMultiply(LegalBuilder& mir, const Operation& operation);
Results narrowLogic(LegalBuilder& mir, const Operation& operation);
Results lowerShift(LegalBuilder& mir, const Operation& operation);
Results lowerCompare(LegalBuilder& mir, const Operation& operation);
Results lowerSelect(LegalBuilder& mir, const Operation& operation);

} // namespace swell::legalization
