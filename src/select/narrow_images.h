// Leaves out of an image load or sample the channels that nothing reads. Part of `si-peephole`.
#pragma once

#include "mir/function.h"

namespace swell {

void narrowImageReads(Function& function);

} // namespace swell
