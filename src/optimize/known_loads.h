// Loads whose results are known without a store: those of constant variables, and those of the
// launch's sizes where the kernel's attributes fix them.
#pragma once

#include "simplify/simplifier.h"

namespace swell {

Value foldKnownLoad(Simplifier& builder, Type type, Value pointer, const MemoryOperand& memory);

/// Does this comparison ask whether the work-group is a whole one, in a kernel that has no other?
bool isFullGroupTest(const Function& function, const Operation& comparison);

/// Are both addresses that a select chooses from inside stack objects?
bool canLoadBoth(const Function& function, const Inst& select, const MemoryOperand& memory);

} // namespace swell
