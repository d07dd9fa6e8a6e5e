// What the functions of a module must agree on.
#pragma once

#include "mir/module.h"

namespace swell {

/// Inlines, lays out LDS and applies the calling convention. After it, functions can be compiled
/// independently. Unused internal functions and all LDS variables are left as declarations that
/// nothing refers to.
void lowerModule(Module& module);

} // namespace swell
