// The floating-point literals of LLVM IR text, in the spellings of every release.
#pragma once

#include "read/ir_types.h"

#include <optional>

namespace swell {

/// A double's bits in a narrower float type, if that loses nothing.
std::optional<uint64_t> narrowExactly(uint64_t doubleBits, TypeKind kind);

/// The bits of a literal in a scalar float type. A number is rounded once, to nearest even.
/// Throws if the text is no literal, or if the type cannot hold it.
uint64_t readFloatLiteral(std::string_view text, const IrType* type, SourceLocation location);

} // namespace swell
