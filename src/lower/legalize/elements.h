// Lowers shuffles, and reads and writes of a vector's elements.
#pragma once

#include "lower/legalize/legal_builder.h"

namespace swell::legalization {

Results lowerShuffle(LegalBuilder& mir, const Operation& operation);
Results lowerExtractElement(LegalBuilder& mir, const Operation& operation);
Results lowerInsertElement(LegalBuilder& mir, const Operation& operation);

} // namespace swell::legalization
