// LLVM marks divergent control flow before selection, with intrinsics and then pseudo-instructions
// that pass masks of lanes to each other. swell works from plain branches.
#pragma once

#include "mir/function.h"

namespace swell {

/// Turns amdgcn.if, SI_IF and their kin back into branches, in a function with no banks yet.
/// Throws if a mask is used for anything else.
void removeStructuredFlow(Function& function);

/// Joins amdgcn.if, else and loop with the branches that test them, as LLVM's legalizer does.
void joinStructuredBranches(Function& function);

} // namespace swell
