// The floating-point helpers, against the host's arithmetic.
#include "emulator/float_functions.h"

#include <gtest/gtest.h>
#include <numbers>
#include <random>

namespace swell::emulator {
namespace {

TEST(Half, EveryValueSurvivesWidening) {
  for (uint32_t bits = 0; bits <= UINT16_MAX; ++bits)
    ASSERT_EQ(doubleToHalf(halfToDouble(bits)), bits);
}

TEST(Half, RoundsBetweenEveryPairOfNeighbours) {
  for (uint16_t low = 0; low + 1 < HalfLayout::kInfinity; ++low) {
    const double tie = (halfToDouble(low) + halfToDouble(low + 1)) / 2;
    ASSERT_EQ(doubleToHalf(tie), low + (low & 1));
    ASSERT_EQ(doubleToHalf(std::nextafter(tie, 0)), low);
    ASSERT_EQ(doubleToHalf(std::nextafter(tie, 1e9)), low + 1);
    ASSERT_EQ(doubleToHalf(tie, Rounding::Up), low + 1);
    ASSERT_EQ(doubleToHalf(-tie, Rounding::Up), HalfLayout::kSign | low);
    ASSERT_EQ(doubleToHalf(tie, Rounding::TowardZero), low);
  }
}

TEST(Half, OverflowsAndUnderflowsByTheMode) {
  EXPECT_EQ(doubleToHalf(65520), 0x7c00);
  EXPECT_EQ(doubleToHalf(65519), 0x7bff);
  EXPECT_EQ(doubleToHalf(1e300, Rounding::Down), 0x7bff);
  EXPECT_EQ(doubleToHalf(1e-300, Rounding::Up), 1);
  EXPECT_EQ(doubleToHalf(1e-300), 0);
}

/// The sequence that the three helpers exist for: Newton's steps on the scaled operands.
template <class T>
T divide(T numerator, T denominator) {
  Lane lane{};
  const T d = real::divisionScale(lane, denominator, denominator, numerator);
  const T n = real::divisionScale(lane, numerator, denominator, numerator);
  T reciprocal = flushed(1 / flushed(d));
  reciprocal = std::fma(std::fma(-d, reciprocal, T{1}), reciprocal, reciprocal);
  T quotient = n * reciprocal;
  if (std::is_same_v<T, float>)
    quotient = std::fma(std::fma(-d, quotient, n), reciprocal, quotient);
  lane.maskIn = lane.maskOut;
  quotient = real::divisionLastStep(lane, std::fma(-d, quotient, n), reciprocal, quotient);
  return real::divisionFixup(lane, quotient, denominator, numerator);
}

template <class T>
void checkDivision() {
  using Layout = LayoutOf<T>;
  std::mt19937_64 random(1);
  const auto pick = [&] {
    auto bits = static_cast<typename Layout::Bits>(random());
    // Short fractions make exact quotients and ties; the extreme exponents need the scaling.
    if (random() % 2 == 0)
      bits &= ~lowBits(random() % (Layout::kFractionBits + 1));
    if (random() % 2 == 0) {
      const uint64_t exponent = (random() % 64 - 8) & Layout::kMaximumExponent;
      bits = (bits & ~Layout::kInfinity) | exponent << Layout::kFractionBits;
    }
    return std::bit_cast<T>(bits);
  };
  for (int trial = 0; trial < 300'000; ++trial) {
    const T a = pick();
    const T b = pick();
    if (std::isnan(a / b))
      ASSERT_TRUE(std::isnan(divide(a, b)));
    else
      ASSERT_EQ(bitsOf(divide(a, b)), bitsOf(a / b)) << std::hexfloat << a << " / " << b;
  }
}

TEST(Division, IsCorrectlyRoundedForFloats) {
  checkDivision<float>();
}

TEST(Division, IsCorrectlyRoundedForDoubles) {
  checkDivision<double>();
}

TEST(TwoOverPi, SegmentsReduceAHugeAngle) {
  EXPECT_DOUBLE_EQ(real::twoOverPiSegment(1, 0), 2 * std::numbers::inv_pi);
  for (int exponent = 60; exponent < 940; exponent += 11) {
    const double angle = std::ldexp(1, exponent);
    double quadrants = 0;
    for (uint32_t segment = 0; segment < 3; ++segment)
      quadrants += std::fmod(angle * real::twoOverPiSegment(angle, segment), 4);
    EXPECT_NEAR(std::sin(quadrants * std::numbers::pi / 2), std::sin(angle), 1e-12) << exponent;
  }
}

} // namespace
} // namespace swell::emulator
