// Conversions to and from the 16-bit formats, done on the bits so that the host needs neither.
#include "emulator/float_format.h"

#include "emulator/bits.h"

#include <algorithm>
#include <array>
#include <cfenv>

namespace swell::emulator {
namespace {

constexpr int kExtraFractionBits = DoubleLayout::kFractionBits - HalfLayout::kFractionBits;
constexpr int kExtraBias = DoubleLayout::kBias - HalfLayout::kBias;
constexpr double kSmallestHalf = 0x1p-24;

} // namespace

double halfToDouble(uint16_t half) {
  const uint64_t sign = (half & HalfLayout::kSign) != 0 ? DoubleLayout::kSign : 0;
  const uint64_t magnitude = HalfLayout::magnitude(half);
  const int exponent = HalfLayout::exponent(half);
  uint64_t bits = magnitude << kExtraFractionBits;
  if (exponent == 0) {
    bits = bitsOf(static_cast<double>(magnitude) * kSmallestHalf);
  } else if (exponent == HalfLayout::kMaximumExponent) {
    bits |= DoubleLayout::kInfinity;
  } else {
    bits += uint64_t{kExtraBias} << DoubleLayout::kFractionBits;
  }
  return std::bit_cast<double>(sign | bits);
}

uint16_t doubleToHalf(double value, Rounding rounding) {
  const uint64_t bits = bitsOf(value);
  const bool negative = (bits & DoubleLayout::kSign) != 0;
  const uint16_t sign = negative ? HalfLayout::kSign : 0;
  const uint64_t fraction = bits & lowBits(DoubleLayout::kFractionBits);
  const int wideExponent = DoubleLayout::exponent(bits);
  if (wideExponent == DoubleLayout::kMaximumExponent) {
    const auto payload = static_cast<uint16_t>(fraction >> kExtraFractionBits);
    const bool lostPayload = fraction != 0 && payload == 0;
    return sign | HalfLayout::kInfinity | (lostPayload ? HalfLayout::kQuiet : payload);
  }
  const uint64_t significand =
      wideExponent == 0 ? fraction : fraction | (uint64_t{1} << DoubleLayout::kFractionBits);
  const int exponent = wideExponent - kExtraBias;
  const int shift = std::min(kExtraFractionBits + std::max(1 - exponent, 0), 63);
  const uint64_t dropped = significand & lowBits(shift);
  const uint64_t tie = uint64_t{1} << (shift - 1);
  // The significand's leading bit adds one to the exponent field, as does a carry from rounding.
  uint64_t result = (significand >> shift) +
                    (static_cast<uint64_t>(std::max(exponent - 1, 0)) << HalfLayout::kFractionBits);
  const bool nearest = rounding == Rounding::NearestEven;
  const bool outward = rounding == (negative ? Rounding::Down : Rounding::Up);
  if (nearest ? dropped + (result & 1) > tie : outward && dropped != 0) {
    ++result;
  }
  const uint64_t largest = HalfLayout::kInfinity - (nearest || outward ? 0 : 1);
  return sign | static_cast<uint16_t>(std::min(result, largest));
}

uint16_t floatToBfloat(float value) {
  const uint32_t bits = bitsOf(value);
  if (SingleLayout::isNan(bits)) {
    return static_cast<uint16_t>((bits | SingleLayout::kQuiet) >> 16);
  }
  return static_cast<uint16_t>((bits + 0x7fff + ((bits >> 16) & 1)) >> 16);
}

HostRounding::HostRounding(Rounding rounding) {
  static constexpr std::array kHostModes{FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  std::fesetround(kHostModes[static_cast<size_t>(rounding)]);
}

HostRounding::~HostRounding() {
  std::fesetround(FE_TONEAREST);
}

} // namespace swell::emulator
