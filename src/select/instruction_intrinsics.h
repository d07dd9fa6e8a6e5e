// Selects the intrinsics of target/instruction_intrinsics.def, by their rows, and the loads that go
// straight to LDS.
#pragma once

#include "select/emitter.h"

namespace swell::selection {

void selectInstructionIntrinsic(Emitter& isel, const Inst& inst);
void selectLoadToLds(Emitter& isel, const Inst& inst);

} // namespace swell::selection
