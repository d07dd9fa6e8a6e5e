// Lowers the operations that only move bits about, and freezes.
#pragma once

#include "lower/legalize/legal_builder.h"

namespace swell::legalization {

Results lowerFreeze(LegalBuilder& mir, const Operation& operation);
Results regroup(LegalBuilder& mir, const Operation& operation);

} // namespace swell::legalization
