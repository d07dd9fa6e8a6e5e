// The operands of inline assembly whose constraints ask for immediates. In IR that has had no
// optimiser, one may become a constant only when its function is inlined or its loop unrolled.
#pragma once

#include "mir/function.h"

namespace swell {

/// The immediate, if the value is a constant that can be one. Or else the value.
Operand asAssemblyImmediate(const Function& function, Value value);

/// Makes immediates of those that are still values. Throws if one is not a constant by now.
void resolveAssemblyImmediates(Function& function);

} // namespace swell
