// Scheduling after register allocation.
#pragma once

#include "mir/function.h"

namespace swell {

/// `postmisched`: moves dependent instructions apart and VOPD partners together. Memory
/// instructions keep their order, and those that were neighbours stay so.
void schedulePostAllocation(Function& function);

} // namespace swell
