// Float operations on constants. A half, a float and a double are told apart by their sizes.
#pragma once

#include "mir/function_info.h"
#include "target/opcodes.h"

#include <optional>
#include <span>

namespace swell {

bool isDenormal(double value, Type type);

/// None for a NaN, whose payload no fold keeps, and for a denormal that the mode may flush.
std::optional<double> decodeFloat(uint64_t bits, Type type, const FloatMode& mode);
/// To nearest even. None for a NaN, and where the mode may flush the result.
std::optional<uint64_t> encodeFloat(double value, Type type, const FloatMode& mode);
/// The same, whatever the mode.
uint64_t roundToFloat(double value, Type type);

/// A result that `encodeFloat` rounds correctly, for the opcodes that IEEE 754 defines exactly.
std::optional<double> evaluateFloat(Opcode opcode, std::span<const double> sources, Type type);

} // namespace swell
