// Notes for a report which stack objects stay in scratch memory, and why.
#pragma once

#include "analysis/decisions.h"

namespace swell {

/// A later verdict on the object replaces this one. Returns false, for "not promoted".
bool keepOnStack(const Function& function, FrameSlot slot, StackVerdict verdict);

/// Lists the objects that are left, with their accesses. The function must have a log.
void explainStack(const Function& function);

} // namespace swell
