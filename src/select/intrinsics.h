// Selects the target's intrinsics, other than images and moves between lanes.
#pragma once

#include "select/emitter.h"

namespace swell::selection {

void selectIntrinsic(Emitter& isel, const Inst& inst);

} // namespace swell::selection
