// Notes for a report each divergent branch, load and waterfall loop, with the shortest chain back
// to a value that differs between lanes by its nature.
#pragma once

#include "regbank/waterfall.h"

namespace swell {

/// The function must have a log, and be as the analyses found it.
void explainDivergence(const Function& function, const LoopForest& loops,
                       const Uniformity& uniformity, std::span<const Waterfall> waterfalls);

} // namespace swell
