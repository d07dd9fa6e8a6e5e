// What the scalar unit can do. Bank selection decides by it, and earlier passes predict by it.
#pragma once

#include "mir/function.h"

namespace swell {

/// Can a generic instruction whose sources are all in SGPRs leave its results there too?
bool hasScalarForm(const Function& function, const Inst& inst);

} // namespace swell
