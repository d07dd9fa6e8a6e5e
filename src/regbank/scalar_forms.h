// Which operands only the scalar unit can supply.
#pragma once

#include "mir/function.h"

namespace swell {

/// The positions of the operands that must be the same in every lane, because they go in SGPRs.
SmallVector<unsigned, 2> scalarOnlyOperands(const Function& function, const Inst& inst);

/// Can a uniform result be had in SGPRs even from sources in VGPRs, by reading one lane?
bool mayReadLanes(const Inst& inst);

} // namespace swell
