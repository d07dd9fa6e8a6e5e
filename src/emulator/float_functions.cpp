// The floating-point operations that take more than a line or two: division's helpers,
// trigonometry and cube maps.
#include "emulator/float_functions.h"

#include <numbers>

namespace swell::emulator::real {
namespace {

/// The first 1,201 bits of the fraction of 2/pi, most significant first.
constexpr std::array<uint64_t, 19> kTwoOverPi{
    0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
    0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
    0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000};

/// The sine of an angle of -0.5 to 0.5 turns, exact at multiples of a quarter turn.
double sineOfReduced(double turns) {
  if (std::abs(turns) > 0.25) {
    turns = std::copysign(0.5, turns) - turns;
  }
  return std::sin(2 * std::numbers::pi * turns);
}

} // namespace

float fromUnsigned(uint32_t a) {
  return static_cast<float>(a);
}

double sine(double turns) {
  return turns == 0 ? turns : sineOfReduced(turns - std::round(turns));
}

double cosine(double turns) {
  return sineOfReduced(0.25 - std::abs(turns - std::round(turns)));
}

CubeFace cubeFace(float x, float y, float z) {
  if (std::abs(z) >= std::abs(x) && std::abs(z) >= std::abs(y)) {
    return z < 0 ? CubeFace{5, -x, -y, 2 * z} : CubeFace{4, x, -y, 2 * z};
  }
  if (std::abs(y) >= std::abs(x)) {
    return y < 0 ? CubeFace{3, x, -z, 2 * y} : CubeFace{2, x, z, 2 * y};
  }
  return x < 0 ? CubeFace{1, z, -y, 2 * x} : CubeFace{0, -z, -y, 2 * x};
}

uint16_t dot2Bfloat(uint32_t a, uint32_t b, uint16_t addend) {
  constexpr auto kElement = [](uint32_t packed, unsigned shift) {
    return flushed(bfloatAt(packed, shift));
  };
  return floatToBfloat(flushed(static_cast<float>(dot2<kElement>(a, b, kElement(addend, 0)))));
}

// The manual's pseudocode for the three helpers cannot be taken literally, because no division
// would come out right: it scales a huge denominator up, undoes a scale of 2^64 with 2^32, and
// tests the denominator where only the quotient can have overflowed. These follow its stated
// purpose.
template <typename T>
T divisionScale(Lane& lane, T value, T denominator, T numerator) {
  using Limits = DivisionLimits<T>;
  constexpr T kSmallestNormal = std::numeric_limits<T>::min();
  if (numerator == 0 || denominator == 0) {
    return defaultNan<T>();
  }
  const T up = std::ldexp(value, Limits::kScale);
  const T down = std::ldexp(value, -Limits::kScale);
  if (exponentField(numerator) - exponentField(denominator) >= Limits::kHugeQuotient) {
    lane.maskOut = true;
    return value == denominator ? up : value;
  }
  if (exponentField(denominator) == 0) {
    return up;
  }
  const bool tinyReciprocal = std::abs(denominator) > 1 / kSmallestNormal;
  const bool tinyQuotient = std::abs(numerator) / kSmallestNormal < std::abs(denominator);
  lane.maskOut = tinyQuotient;
  if (tinyReciprocal) {
    return !tinyQuotient || value == denominator ? down : value;
  }
  if (tinyQuotient) {
    return value == numerator ? up : value;
  }
  return exponentField(numerator) <= Limits::kTinyNumerator ? up : value;
}

template <typename T>
T divisionLastStep(Lane& lane, T a, T b, T quotient) {
  constexpr int kScale = DivisionLimits<T>::kScale;
  T sum = std::fma(a, b, quotient);
  if (!lane.maskIn) {
    return sum;
  }
  if (std::abs(quotient) >= 1) {
    return std::ldexp(sum, kScale);
  }
  // The scaling is fused. Rounding twice differs only where the first lands halfway between two
  // denormals, and there the part that it dropped decides.
  const T halfStep = std::ldexp(std::numeric_limits<T>::denorm_min(), kScale - 1);
  const T dropped = std::fma(a, b, quotient - sum);
  if (lane.mode.rounding(std::is_same_v<T, float>) == Rounding::NearestEven && dropped != 0 &&
      std::abs(sum - std::ldexp(std::ldexp(sum, -kScale), kScale)) == halfStep) {
    sum += std::copysign(halfStep, dropped);
  }
  return std::ldexp(sum, -kScale);
}

template <typename T>
T divisionFixup(Lane& lane, T quotient, T denominator, T numerator) {
  using Limits = std::numeric_limits<T>;
  if (std::isnan(numerator) || std::isnan(denominator)) {
    return quieted(std::isnan(numerator) ? numerator : denominator);
  }
  if ((numerator == 0 && denominator == 0) || (std::isinf(numerator) && std::isinf(denominator))) {
    return defaultNan<T>();
  }
  const bool negative = std::signbit(numerator) != std::signbit(denominator);
  const Rounding rounding = lane.mode.rounding(std::is_same_v<T, float>);
  const bool outward = rounding == (negative ? Rounding::Down : Rounding::Up);
  constexpr int kUnderflow = -(LayoutOf<T>::kBias + LayoutOf<T>::kFractionBits);
  T magnitude = std::abs(quotient);
  if (denominator == 0 || std::isinf(numerator)) {
    magnitude = Limits::infinity();
  } else if (numerator == 0 || std::isinf(denominator)) {
    magnitude = 0;
  } else if (exponentField(numerator) - exponentField(denominator) < kUnderflow) {
    magnitude = outward ? Limits::denorm_min() : 0;
  } else if (!std::isfinite(quotient)) {
    magnitude = outward || rounding == Rounding::NearestEven ? Limits::infinity() : Limits::max();
  }
  return negative ? -magnitude : magnitude;
}

template float divisionScale(Lane&, float, float, float);
template double divisionScale(Lane&, double, double, double);
template float divisionLastStep(Lane&, float, float, float);
template double divisionLastStep(Lane&, double, double, double);
template float divisionFixup(Lane&, float, float, float);
template double divisionFixup(Lane&, double, double, double);

double twoOverPiSegment(double value, uint32_t segment) {
  constexpr int kSegmentBits = 53;
  constexpr int kLargestUnshifted = 1077;
  constexpr int kFirstScaled = 1968;
  constexpr int kLargeScale = 128;
  constexpr int kLowestBit = -1074;
  const int exponent = exponentField(value);
  const int shift =
      (static_cast<int>(segment & 31) * kSegmentBits) + std::max(exponent - kLargestUnshifted, 0);
  const auto word = [](size_t index) { return index < kTwoOverPi.size() ? kTwoOverPi[index] : 0; };
  const auto index = static_cast<size_t>(shift / 64);
  const int bit = shift % 64;
  uint64_t bits = (word(index) << bit) | (bit == 0 ? 0 : word(index + 1) >> (64 - bit));
  bits >>= 64 - kSegmentBits;
  const int scale = -kSegmentBits - shift + (exponent >= kFirstScaled ? kLargeScale : 0);
  // A denormal result is truncated.
  bits &= ~lowBits(static_cast<unsigned>(std::max(kLowestBit - scale, 0)));
  return std::ldexp(static_cast<double>(bits), scale);
}

} // namespace swell::emulator::real
