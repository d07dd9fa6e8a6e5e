// `si-peephole`: folds a selected instruction into its only user, where an encoding has room for
// it. A lane move becomes DPP, a byte or half becomes SDWA, and a packed load from LDS writes its
// half.
#pragma once

#include "mir/function.h"

namespace swell {

void foldIntoUsers(Function& function);

} // namespace swell
