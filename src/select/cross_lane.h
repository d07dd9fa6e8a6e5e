// Selects ballots, and the intrinsics that move data between lanes.
#pragma once

#include "select/emitter.h"

namespace swell::selection {

void selectBallot(Emitter& isel, const Inst& inst);
void selectLaneMove(Emitter& isel, const Inst& inst);

} // namespace swell::selection
