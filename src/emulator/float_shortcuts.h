// Some operations branch on rare cases, or call the host's library, and so do not vectorise. Each
// function here gives the same result as its namesake in float_functions.h for usual values, with
// no branch, and marks a lane that has others.
#pragma once

#include "emulator/float_functions.h"

#include <numbers>

namespace swell::emulator::usual {

using real::exponentField;

/// All ones unless the value is from `least` to `most`.
inline uint32_t outside(int32_t value, int32_t least, int32_t most) {
  return spread(static_cast<uint32_t>(value - least) > static_cast<uint32_t>(most - least));
}

template <typename T>
uint32_t unlessNormal(T value) {
  return outside(exponentField(value), 1, LayoutOf<T>::kMaximumExponent - 1);
}

/// Compares as dwords, so that the result suits a vector of them.
template <typename T>
uint32_t unlessZero(T value) {
  const uint64_t magnitude = LayoutOf<T>::magnitude(bitsOf(value));
  return spread((static_cast<uint32_t>(magnitude) | static_cast<uint32_t>(magnitude >> 32)) != 0);
}

template <typename T>
T powerOfTwo(int32_t exponent) {
  using Layout = LayoutOf<T>;
  return std::bit_cast<T>(static_cast<typename Layout::Bits>(exponent + uint32_t{Layout::kBias})
                          << Layout::kFractionBits);
}

template <typename T>
T scale(Lane& lane, T a, int32_t exponent) {
  lane.isUnusual = spread(exponent <= -LayoutOf<T>::kBias) | spread(exponent > LayoutOf<T>::kBias);
  return a * powerOfTwo<T>(exponent);
}

/// A vector of them may be converted by a subtraction, which gives -0 for 0 when it rounds down.
inline float fromUnsigned(Lane& lane, uint32_t a) {
  lane.isUnusual = spread(lane.mode.rounding(true) == Rounding::Down);
  return static_cast<float>(a);
}

template <typename T>
T mantissa(Lane& lane, T a) {
  using Layout = LayoutOf<T>;
  lane.isUnusual = unlessNormal(a) & unlessZero(a);
  const T half = std::bit_cast<T>((bitsOf(a) & ~Layout::kInfinity) | bitsOf(T{0.5}));
  return a == 0 ? a : half;
}

template <typename T>
int32_t exponent(Lane& lane, T a) {
  lane.isUnusual = unlessNormal(a) & unlessZero(a);
  return (exponentField(a) - LayoutOf<T>::kBias + 1) & unlessZero(a);
}

/// Both operands and their quotient are far from the ends of the range, or the numerator is zero.
template <typename T>
uint32_t unlessModerate(T denominator, T numerator) {
  using Limits = real::DivisionLimits<T>;
  constexpr int kLargest = LayoutOf<T>::kMaximumExponent - 1;
  return outside(exponentField(denominator), 1, kLargest - 2) |
         (unlessZero(numerator) &
          (outside(exponentField(numerator), Limits::kTinyNumerator + 1, kLargest) |
           outside(exponentField(numerator) - exponentField(denominator), 2 - LayoutOf<T>::kBias,
                   Limits::kHugeQuotient - 1)));
}

template <typename T>
T divisionScale(Lane& lane, T value, T denominator, T numerator) {
  lane.isUnusual =
      unlessModerate(denominator, numerator) | (unlessNormal(value) & unlessZero(value));
  return numerator == 0 ? defaultNan<T>() : value;
}

template <typename T>
T divisionLastStep(Lane& lane, T a, T b, T quotient) {
  lane.isUnusual = -lane.maskIn;
  return std::fma(a, b, quotient);
}

template <typename T>
T divisionFixup(Lane& lane, T quotient, T denominator, T numerator) {
  using Layout = LayoutOf<T>;
  lane.isUnusual =
      unlessModerate(denominator, numerator) | (unlessZero(numerator) & unlessNormal(quotient));
  const T magnitude = numerator == 0 ? 0 : std::abs(quotient);
  return std::bit_cast<T>(bitsOf(magnitude) |
                          ((bitsOf(numerator) ^ bitsOf(denominator)) & Layout::kSign));
}

/// Sums a series with the ratio of each term's coefficient to the last's.
template <int Terms, auto Ratio>
double series(double x) {
  static constexpr auto kCoefficients = [] {
    std::array<double, Terms> coefficients{1};
    for (int term = 1; term < Terms; ++term)
      coefficients[term] = coefficients[term - 1] * Ratio(term);
    return coefficients;
  }();
  double sum = kCoefficients.back();
#pragma GCC unroll 16
  for (int term = Terms - 2; term >= 0; --term)
    sum = sum * x + kCoefficients[term];
  return sum;
}

/// The series below are within 2^-42 of the truth, so they round to the float that the library's
/// result does, unless they are that near halfway between two.
inline double checkedForFloat(Lane& lane, double value) {
  constexpr int32_t kHalfway = 1 << (DoubleLayout::kFractionBits - SingleLayout::kFractionBits - 1);
  constexpr int32_t kMargin = 1 << 12;
  lane.isUnusual |= ~outside(static_cast<uint32_t>(bitsOf(value)) % (2 * kHalfway),
                             kHalfway - kMargin, kHalfway + kMargin);
  return value;
}

inline double exponential(Lane& lane, float a) {
  constexpr float kFar = 200;
  // A denormal result is flushed, unless it rounds up to the least normal one.
  lane.isUnusual = spread(std::isnan(a)) | (spread(a > -127) & spread(a < -126));
  const float raised = a > -kFar ? a : -kFar;
  const float near = raised < kFar ? raised : kFar;
  const float whole = std::nearbyint(near);
  const double power = series<12, [](int term) { return std::numbers::ln2 / term; }>(near - whole);
  return checkedForFloat(lane, power * powerOfTwo<double>(static_cast<int32_t>(whole)));
}

inline double logarithm(Lane& lane, float a) {
  constexpr uint32_t kRootOfHalf = 0x3f3504f3;
  lane.isUnusual = unlessNormal(a) | spread(a < 0);
  const int32_t whole =
      static_cast<int32_t>(bitsOf(a) - kRootOfHalf) >> SingleLayout::kFractionBits;
  const double rest = std::bit_cast<float>(
      bitsOf(a) - (static_cast<uint32_t>(whole) << SingleLayout::kFractionBits));
  // The logarithm is twice the inverse hyperbolic tangent of this.
  const double ratio = (rest - 1) / (rest + 1);
  const double sum =
      series<9, [](int term) { return (2. * term - 1) / (2 * term + 1); }>(ratio * ratio);
  return checkedForFloat(lane, whole + 2 * std::numbers::log2e * ratio * sum);
}

/// Of at most a quarter turn.
inline double sineOfQuarter(Lane& lane, double turns) {
  const double angle = 2 * std::numbers::pi * turns;
  const double value =
      angle * series<10, [](int term) { return -1. / (2 * term * (2 * term + 1)); }>(angle * angle);
  lane.isUnusual = unlessNormal(static_cast<float>(value) / 2);
  return checkedForFloat(lane, value);
}

inline double sine(Lane& lane, float turns) {
  const double reduced = turns - std::nearbyint(turns);
  const double mirrored = std::copysign(0.5, reduced) - reduced;
  return sineOfQuarter(lane, std::abs(reduced) > 0.25 ? mirrored : reduced);
}

inline double cosine(Lane& lane, float turns) {
  return sineOfQuarter(lane, 0.25 - std::abs(turns - std::nearbyint(turns)));
}

} // namespace swell::emulator::usual
