// Gives whole-wave values their VGPRs, by a linear scan of the function.
#pragma once

#include "mir/function.h"

namespace swell {

/// Replaces `values` with physical VGPRs from v0. Tuples are at
/// even numbers. Returns how many it took.
unsigned assignWholeWaveVgprs(Function& function, std::span<const Value> values);

} // namespace swell
