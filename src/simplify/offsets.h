// Moves the constant parts of an address outermost, where the selector puts them in an offset
// field. Accesses that differ only by constants then share one base, and can be merged.
#pragma once

#include "simplify/simplifier.h"

namespace swell {

/// Gives what replaces a G_PTR_ADD that an access uses, if anything does.
Value separateConstantOffset(Simplifier& builder, const Operation& operation);

} // namespace swell
