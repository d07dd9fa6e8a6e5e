// Selects reads and writes of a vector's elements, through M0 or with a select for each.
#pragma once

#include "select/emitter.h"

namespace swell::selection {

void selectExtractElement(Emitter& isel, const Inst& inst);
void selectInsertElement(Emitter& isel, const Inst& inst);

} // namespace swell::selection
