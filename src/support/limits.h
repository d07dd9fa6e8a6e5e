// The largest inputs that swell takes. docs/limits.md states these, and those of single files.
#pragma once

#include <cstddef>

namespace swell {

constexpr size_t kMaxInputBytes = size_t{1} << 30;
/// Of types, constants and YAML. The readers recurse this deep.
constexpr unsigned kMaxNesting = 200;
/// The legalizer rounds a width up and doubles it, and a product's code grows as its square.
constexpr unsigned kMaxIntegerBits = 1 << 14;
constexpr size_t kMaxVectorBits = size_t{1} << 20;

} // namespace swell
