// Lowers the integer operations that have no instruction at their size, other than division.
#pragma once

#include "lower/legalize/legal_builder.h"

namespace swell::legalization {

Results lowerMultiplyHigh(LegalBuilder& mir, const Operation& operation);
Results lowerMinMax(LegalBuilder& mir, const Operation& operation);
Results lowerAbsolute(LegalBuilder& mir, const Operation& operation);
Results lowerCarry(LegalBuilder& mir, const Operation& operation);
Results lowerOverflow(LegalBuilder& mir, const Operation& operation);
Results lowerSaturating(LegalBuilder& mir, const Operation& operation);
Results lowerThreeWay(LegalBuilder& mir, const Operation& operation);
Results lowerDifference(LegalBuilder& mir, const Operation& operation);
Results lowerFunnelShift(LegalBuilder& mir, const Operation& operation);
Results lowerBitCount(LegalBuilder& mir, const Operation& operation);
Results lowerBitOrder(LegalBuilder& mir, const Operation& operation);
Results lowerBitfield(LegalBuilder& mir, const Operation& operation);
Results lowerSignExtendInRegister(LegalBuilder& mir, const Operation& operation);

} // namespace swell::legalization
