// The types that registers hold, and how any other type is held or cut up.
#pragma once

#include "lower/legalize/legalize.h"

namespace swell::legalization {

/// The type itself if it is a register type, or else the next that holds it.
Type containerOf(Type type);
/// The types of the parts that a phi or a select of this type is split into.
SmallVector<Type, 8> partsOf(Type type);
/// The type itself, or if no tuple holds it, pieces that tuples do.
SmallVector<Type, 8> tuplesOf(Type type);

} // namespace swell::legalization
