// Selects calls, inline assembly, and the addresses of globals.
#pragma once

#include "select/emitter.h"

namespace swell::selection {

void selectCall(Emitter& isel, const Inst& inst);
void selectInlineAssembly(Emitter& isel, const Inst& inst);
void selectGlobalAddress(Emitter& isel, const Inst& inst);

} // namespace swell::selection
