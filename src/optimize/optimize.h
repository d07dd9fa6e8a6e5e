// The middle end: what GPU code needs of an optimiser, for IR that has had one or not.
#pragma once

#include "mir/function.h"
#include "mir/module.h"

namespace swell {

/// Runs before the ABI. Takes functions callees first: promotes each one's stack objects, inlines
/// into it, and simplifies it. Then gives the functions that remain what all their calls agree on.
void optimizeModule(Module& module);

/// Runs after the ABI, and has the same steps but inlining. Leaves no dead code.
void optimizeFunction(Function& function);

/// Gives a function at most one G_RETURN.
void unifyReturns(Function& function);

/// Sets `MemoryOperand::object` where an access can only be to one object.
void identifyMemoryObjects(Function& function);

} // namespace swell
