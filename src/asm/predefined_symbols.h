// The symbols that assembly text can use without defining them.
#pragma once

#include "asm/expression.h"

namespace swell {

/// Gives the symbol a value, and keeps it out of the object.
uint32_t definePredefinedSymbol(Expressions& expressions, std::string_view name, int64_t value);

/// `.amdgcn.gfx_generation_number`, with the minor number and the stepping.
void defineProcessorSymbols(Expressions& expressions, const Subtarget& target);

} // namespace swell
