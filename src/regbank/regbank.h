// `regbankselect`. Before: a legal generic function in canonical form. After: every value has a
// bank. A branch is divergent exactly when its condition is in `vcc`; an operand that must be in
// SGPRs is uniform; and what leaves a divergent loop does so through a COPY inside it.
//
// A vector instruction may still read an `sgpr` value: the selector decides what needs a copy.
#pragma once

#include "mir/function.h"

namespace swell {

void selectRegisterBanks(Function& function);

} // namespace swell
