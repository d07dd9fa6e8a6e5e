// Tidies the graph once registers are assigned.
#pragma once

#include "mir/function.h"

namespace swell {

/// Before: every branch is explicit. After: empty blocks and needless branches are gone, blocks
/// fall through where they can, and the edge lists are up to date.
void foldBranches(Function& function);

} // namespace swell
