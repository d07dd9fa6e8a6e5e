// `instruction-select`. Before: a legal generic function with banks, in canonical form. After:
// machine instructions in SSA form, each with operands that its encoding can hold. Every phi is of
// one dword or one lane mask, and a divergent branch is SI_NON_UNIFORM_BRCOND_PSEUDO.
#pragma once

#include "mir/function.h"

namespace swell {

void selectInstructions(Function& function);

} // namespace swell
