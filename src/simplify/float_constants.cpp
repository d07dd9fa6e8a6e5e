// A double has more than twice the digits of a float, so rounding a sum, product, quotient or
// root to a double and then to a narrower type gives the same as rounding it once.
#include "simplify/float_constants.h"

#include <cmath>

namespace swell {
namespace {

using enum Opcode;

constexpr int kHalfFractionBits = 10;
constexpr int kHalfBias = 15;
constexpr uint64_t kHalfInfinity = 0x7c00;

double smallestNormal(Type type) {
  return type.bits() == 16 ? 0x1p-14 : type.bits() == 32 ? 0x1p-126 : 0x1p-1022;
}

/// Hardware decides on flushing before it rounds, and a host after, so the edge is left alone too.
bool isSafeInMode(double value, Type type, const FloatMode& mode) {
  return !std::isnan(value) &&
         (value == 0 || std::abs(value) > smallestNormal(type) || mode.denormals(type).keepsAll());
}

double fromHalf(uint64_t bits) {
  uint64_t magnitude = bits & lowBits(15);
  auto exponent = static_cast<int>(magnitude >> kHalfFractionBits);
  uint64_t digits = (magnitude & lowBits(kHalfFractionBits)) | (exponent != 0) << kHalfFractionBits;
  double value = magnitude > kHalfInfinity ? NAN
                 : magnitude == kHalfInfinity
                     ? INFINITY
                     : std::ldexp(static_cast<double>(digits),
                                  std::max(exponent, 1) - kHalfBias - kHalfFractionBits);
  return magnitude == bits ? value : -value;
}

uint64_t toHalf(double value) {
  uint64_t sign = std::signbit(value) ? 0x8000 : 0;
  double magnitude = std::abs(value);
  if (magnitude >= 0x1p16)
    return sign | kHalfInfinity;
  int exponent = magnitude < smallestNormal(s16) ? 1 - kHalfBias : std::ilogb(magnitude);
  auto digits =
      static_cast<uint64_t>(std::nearbyint(std::ldexp(magnitude, kHalfFractionBits - exponent)));
  // The leading digit, and any carry from rounding, add to the exponent's field.
  return sign | ((static_cast<uint64_t>(exponent + kHalfBias - 1) << kHalfFractionBits) + digits);
}

} // namespace

bool isDenormal(double value, Type type) {
  return value != 0 && std::abs(value) < smallestNormal(type);
}

std::optional<double> decodeFloat(uint64_t bits, Type type, const FloatMode& mode) {
  double value = type == s16   ? fromHalf(bits)
                 : type == s32 ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                 : type == s64 ? std::bit_cast<double>(bits)
                               : NAN;
  return isSafeInMode(value, type, mode) ? std::optional(value) : std::nullopt;
}

uint64_t roundToFloat(double value, Type type) {
  return type == s16   ? toHalf(value)
         : type == s32 ? std::bit_cast<uint32_t>(static_cast<float>(value))
                       : std::bit_cast<uint64_t>(value);
}

std::optional<uint64_t> encodeFloat(double value, Type type, const FloatMode& mode) {
  if ((type != s16 && type != s32 && type != s64) || !isSafeInMode(value, type, mode))
    return std::nullopt;
  return roundToFloat(value, type);
}

std::optional<double> evaluateFloat(Opcode opcode, std::span<const double> sources, Type type) {
  double a = sources[0];
  double b = sources[sources.size() > 1];
  switch (opcode) {
  case G_FADD:
    return a + b;
  case G_FSUB:
    return a - b;
  case G_FMUL:
    return a * b;
  case G_FDIV:
    return a / b;
  case G_FMA:
    if (type == s32)
      return std::fmaf(static_cast<float>(a), static_cast<float>(b),
                       static_cast<float>(sources[2]));
    return type == s64 ? std::optional(std::fma(a, b, sources[2])) : std::nullopt;
  case G_FMINNUM:
  case G_FMINIMUM:
  case G_FMINIMUMNUM:
    return a < b || (a == b && std::signbit(a)) ? a : b;
  case G_FMAXNUM:
  case G_FMAXIMUM:
  case G_FMAXIMUMNUM:
    return a > b || (a == b && !std::signbit(a)) ? a : b;
  case G_FCOPYSIGN:
    return std::copysign(a, b);
  case G_FCANONICALIZE:
  case G_FPEXT:
  case G_FPTRUNC:
    return a;
  case G_FSQRT:
    return std::sqrt(a);
  case G_FCEIL:
    return std::ceil(a);
  case G_FFLOOR:
    return std::floor(a);
  case G_INTRINSIC_TRUNC:
    return std::trunc(a);
  case G_INTRINSIC_ROUND:
    return std::round(a);
  case G_FRINT:
  case G_FNEARBYINT:
  case G_INTRINSIC_ROUNDEVEN:
    return std::nearbyint(a);
  default:
    return std::nullopt;
  }
}

} // namespace swell
