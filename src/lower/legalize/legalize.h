// `legalizer`. Before: generic instructions on any types. After: only the operations and types that
// the selector has instructions for, with no dead code.
#pragma once

#include "mir/function.h"

namespace swell {

constexpr unsigned kWidestTupleBits = 1024;

/// Does the type fill a register or a tuple that exists, with elements that instructions can reach?
bool isRegisterType(Type type);
/// Throws at the first instruction that the legalizer would not leave.
void verifyLegality(const Function& function);

void legalize(Function& function);

/// The first step: operations that need a loop get one. These are atomics that the hardware lacks,
/// division beyond 64 bits, and the exact floating-point remainder.
void expandToLoops(Function& function);

/// Makes zero of the undefined values that a freeze's source is computed from.
void defineFrozenInputs(Function& function);

} // namespace swell
