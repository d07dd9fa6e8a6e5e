// What the functions of a module must agree on.
#pragma once

#include "mir/module.h"

namespace swell {

/// Inlines, lays out LDS and applies the calling convention. After it, functions can be compiled
/// independently. Unused internal functions and all LDS variables are left as declarations that
/// nothing refers to. MIR text takes a kernel's hidden arguments from its attributes, so code that
/// may become MIR cannot waive more.
void lowerModule(Module& module, bool waivesServices = false);

} // namespace swell
