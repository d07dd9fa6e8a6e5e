// Floating-point operations on one lane's values, from chapter 16 of the RDNA3 ISA manual. T is
// float, or double for both doubles and halves. Where the hardware may be one unit off in the last
// place, these round correctly.
#pragma once

#include "emulator/element_format.h"
#include "emulator/integer_functions.h"

#include <cmath>

namespace swell::emulator::real {

template <typename T>
T add(T a, T b) {
  return a + b;
}
template <typename T>
T subtract(T a, T b) {
  return a - b;
}
template <typename T>
T subtractReversed(T a, T b) {
  return b - a;
}
template <typename T>
T multiply(T a, T b) {
  return a * b;
}
template <typename T>
T fusedMultiplyAdd(T a, T b, T c) {
  return std::fma(a, b, c);
}
template <typename T>
T truncate(T a) {
  return std::trunc(a);
}
template <typename T>
T ceiling(T a) {
  return std::ceil(a);
}
template <typename T>
T floor(T a) {
  return std::floor(a);
}
template <typename T>
T roundToEven(T a) {
  return std::nearbyint(a);
}
template <typename T>
T reciprocal(T a) {
  return 1 / a;
}
template <typename T>
T squareRoot(T a) {
  return std::sqrt(a);
}
template <typename T>
T scale(T a, int32_t exponent) {
  return std::ldexp(a, exponent);
}
template <typename From, typename To>
To convert(From a) {
  return static_cast<To>(a);
}
float fromUnsigned(uint32_t a);
inline double reciprocalRoot(double a) {
  return 1 / std::sqrt(a);
}
inline double exponential(double a) {
  return std::exp2(a);
}
inline double logarithm(double a) {
  return std::log2(a);
}

/// The exponent is limited so that the double stays finite and the half's rounding sees it.
inline double scaleHalf(double a, int32_t exponent) {
  return std::ldexp(a, std::clamp(exponent, -64, 64));
}

/// DirectX 9's rule: zero times anything is zero.
inline float legacyMultiply(float a, float b) {
  return a == 0 || b == 0 ? 0 : a * b;
}

inline float legacyMultiplyAdd(float a, float b, float c) {
  return a == 0 || b == 0 ? c : std::fma(a, b, c);
}

/// MAD rounds its product, and flushes denormals throughout.
template <bool Legacy = false>
float unfusedMultiplyAdd(float a, float b, float c) {
  const float product = Legacy ? legacyMultiply(flushed(a), flushed(b)) : flushed(a) * flushed(b);
  return flushed(flushed(product) + flushed(c));
}

inline double unfusedMultiplyAddHalf(Lane& lane, double a, double b, double c) {
  return halfToDouble(HalfLayout::flushed(doubleToHalf(a * b, lane.mode.rounding(false)))) + c;
}

inline float legacyMinimum(float a, float b) {
  return a < b ? a : b;
}
inline float legacyMaximum(float a, float b) {
  return a >= b ? a : b;
}

/// GFX6 and GFX7 have forms that give the largest finite value, or zero, in place of an infinity.
template <auto Function, typename T, bool ToZero = false>
T withoutInfinity(T a) {
  const auto result = static_cast<T>(Function(a));
  return std::isinf(result) ? std::copysign(ToZero ? 0 : std::numeric_limits<T>::max(), result)
                            : result;
}

inline float lightingMultiply(float a, float b, float c) {
  constexpr float kLowest = std::numeric_limits<float>::lowest();
  return b > kLowest && c > 0 ? legacyMultiply(a, b) : kLowest;
}

/// The argument is in turns.
double sine(double turns);
double cosine(double turns);

template <typename Tag>
typename Tag::Value fraction(typename Tag::Value a) {
  // When the host rounds down, a compiler's own floor may give -0 for 0.
  const auto difference = a - std::copysign(std::floor(a), a);
  const auto belowOne = Tag::fromBits(Tag::Layout::kOne - 1);
  return difference > belowOne ? belowOne : difference;
}

template <typename T>
T mantissa(T a) {
  int exponent = 0;
  return std::isfinite(a) ? std::frexp(a, &exponent) : a;
}

template <typename T>
int32_t exponent(T a) {
  int result = 0;
  static_cast<void>(std::frexp(a, &result));
  return std::isfinite(a) ? result : 0;
}

/// Minimum or maximum, with -0 below +0. A quiet NaN loses; in IEEE mode a signalling one wins.
template <bool Maximum, typename T>
T extreme(FloatMode mode, T a, T b) {
  using Layout = LayoutOf<T>;
  using Bits = typename Layout::Bits;
  const Bits x = bitsOf(a);
  const Bits y = bitsOf(b);
  const Bits ifEqual = Maximum ? x & y : x | y;
  const Bits ifUnequal = (Maximum ? a > b : a < b) ? x : y;
  const Bits ifOrdered = a == b ? ifEqual : ifUnequal;
  const Bits bothNans = x | (Layout::kQuiet * mode.hasFixedNans);
  const Bits secondNan = std::isnan(a) ? bothNans : x;
  Bits result = std::isnan(b) ? secondNan : ifOrdered;
  const Bits signals = Layout::kQuiet * mode.ieee();
  for (const Bits source : {y, x}) {
    const Bits ifNan = (~source & signals) != 0 ? source | Layout::kQuiet : result;
    result = Layout::isNan(source) ? ifNan : result;
  }
  return std::bit_cast<T>(result);
}

template <typename T>
T minimum(Lane& lane, T a, T b) {
  return extreme<false>(lane.mode, a, b);
}
template <typename T>
T maximum(Lane& lane, T a, T b) {
  return extreme<true>(lane.mode, a, b);
}

template <bool FirstMaximum, bool SecondMaximum, typename T>
T extreme3(Lane& lane, T a, T b, T c) {
  return extreme<SecondMaximum>(lane.mode, extreme<FirstMaximum>(lane.mode, a, b), c);
}

/// IEEE 754-2019's minimum or maximum: any NaN wins, and a signalling one first.
template <bool Maximum, typename T>
T strictExtreme(T a, T b) {
  if (!std::isunordered(a, b)) {
    return extreme<Maximum>({}, a, b);
  }
  return quieted(isSignalling(a) || (std::isnan(a) && !isSignalling(b)) ? a : b);
}

template <bool FirstMaximum, bool SecondMaximum, typename T>
T strictExtreme3(T a, T b, T c) {
  return strictExtreme<SecondMaximum>(strictExtreme<FirstMaximum>(a, b), c);
}

template <typename T>
T median(Lane& lane, T a, T b, T c) {
  const T smallest = extreme3<false, false>(lane, a, b, c);
  const T largest = extreme3<true, true>(lane, a, b, c);
  const T other = largest == b ? c : b;
  const T middle = maximum(lane, largest == a ? b : a, largest == a ? c : other);
  const T ofLastTwo = std::isunordered(b, c) ? smallest : middle;
  return std::isnan(a) ? smallest : ofLastTwo;
}

template <typename T>
uint32_t compare(Lane& lane, T a, T b) {
  const uint32_t ifUnordered = lane.outcomes / kUnordered % 2;
  const uint32_t ifOrdered = integer::compare(lane, a, b);
  return std::isunordered(a, b) ? ifUnordered : ifOrdered;
}

/// From bit 0: signalling NaN, quiet NaN, then from -infinity to +infinity.
template <typename Layout>
uint32_t isInClass(typename Layout::Bits bits, uint32_t classes) {
  constexpr unsigned kNegativeZero = 5;
  constexpr unsigned kPositiveZero = 6;
  const auto magnitude = Layout::magnitude(bits);
  const unsigned stepsFromZero = unsigned{magnitude != 0} + unsigned{Layout::exponent(bits) != 0} +
                                 unsigned{magnitude == Layout::kInfinity};
  unsigned index =
      (bits & Layout::kSign) != 0 ? kNegativeZero - stepsFromZero : kPositiveZero + stepsFromZero;
  if (Layout::isNan(bits)) {
    index = (bits & Layout::kQuiet) != 0 ? 1 : 0;
  }
  return (classes >> index) & 1;
}

/// Truncates and saturates; a NaN gives zero.
template <typename T>
T toInteger(double a) {
  constexpr double kLeast = std::numeric_limits<T>::min();
  constexpr double kMost = std::numeric_limits<T>::max();
  const double number = std::isnan(a) ? 0 : a;
  const double raised = number < kLeast ? kLeast : number;
  const double within = raised > kMost ? kMost : raised;
  if constexpr (std::is_same_v<T, uint32_t>) {
    // Before AVX-512 a vector converts only to signed integers.
    constexpr double kMiddle = 0x1p31;
    return static_cast<T>(static_cast<int32_t>(std::trunc(within) - kMiddle)) ^ 0x8000'0000;
  } else {
    return static_cast<T>(static_cast<int32_t>(within));
  }
}

inline int32_t floorToInteger(double a) {
  return toInteger<int32_t>(std::floor(a));
}
inline int32_t nearestInteger(double a) {
  return toInteger<int32_t>(std::floor(a + 0.5));
}

template <typename T>
T toNormalized(double a) {
  const double largest = std::numeric_limits<T>::max();
  return toInteger<T>(std::nearbyint(std::clamp(a, -1.0, 1.0) * largest));
}

template <auto Convert>
uint32_t packConverted(double low, double high) {
  return integer::packHalves(static_cast<uint16_t>(Convert(low)),
                             static_cast<uint16_t>(Convert(high)));
}

/// What `evaluate` does for a result that is one float, for each half of a pair.
inline uint16_t finishHalf(const Lane& lane, uint16_t half) {
  if (lane.mode.flushesOutput(false))
    half = HalfLayout::flushed(half);
  return lane.clamp ? clampedToUnit<HalfLayout>(half, lane.mode) : half;
}

inline uint32_t packTruncatedHalves(Lane& lane, double low, double high) {
  const auto narrow = [&](double value) {
    const uint16_t half = doubleToHalf(value, Rounding::TowardZero);
    return finishHalf(lane, half);
  };
  return integer::packHalves(narrow(low), narrow(high));
}

inline uint32_t packRoundedHalves(Lane& lane, double low, double high) {
  const auto narrow = [&](double value) {
    const uint16_t half = doubleToHalf(std::isnan(value) ? quieted(value) : value);
    return finishHalf(lane, half);
  };
  return integer::packHalves(narrow(low), narrow(high));
}

inline uint32_t packBfloats(float low, float high) {
  return integer::packHalves(floatToBfloat(low), floatToBfloat(high));
}

inline uint32_t insertAsByte(double value, uint32_t position, uint32_t packed) {
  const unsigned shift = 8 * (position & 3);
  const uint32_t byte = toInteger<uint8_t>(std::nearbyint(value));
  return (packed & ~(0xffU << shift)) | (byte << shift);
}

template <unsigned Byte>
float fromByte(uint32_t packed) {
  return static_cast<float>((packed >> (8 * Byte)) & 0xff);
}

inline float fromSixteenths(uint32_t value) {
  return static_cast<float>(signExtend(value, 4)) / 16;
}

struct CubeFace {
  float id;
  float s;
  float t;
  float majorAxis;
};

CubeFace cubeFace(float x, float y, float z);

template <float CubeFace::* Part>
float cube(float x, float y, float z) {
  return cubeFace(x, y, z).*Part;
}

inline float halfAt(uint32_t packed, unsigned shift) {
  return widenHalf<float>(packed >> shift);
}

inline float bfloatAt(uint32_t packed, unsigned shift) {
  return bfloatToFloat(static_cast<uint16_t>(packed >> shift));
}

/// The products are exact in a double; the manual does not say how their sum is rounded.
template <auto Element>
double dot2(uint32_t a, uint32_t b, double addend) {
  return (double{Element(a, 0)} * Element(b, 0)) + (double{Element(a, 16)} * Element(b, 16)) +
         addend;
}

inline double dot2Halves(uint32_t a, uint32_t b, double addend) {
  const double sum = dot2<halfAt>(a, b, addend);
  const auto nan = resultNan<double>(addend);
  return std::isnan(sum) ? nan : sum;
}

template <Element First, Element Second>
double dot4(uint32_t a, uint32_t b, double addend) {
  for (unsigned shift = 0; shift < 32; shift += 8) {
    addend += valueOf(First, a >> shift) * valueOf(Second, b >> shift);
  }
  return addend;
}

/// Flushes denormals throughout.
uint16_t dot2Bfloat(uint32_t a, uint32_t b, uint16_t addend);

template <typename T>
struct DivisionLimits;

template <>
struct DivisionLimits<float> {
  static constexpr int kScale = 64;
  static constexpr int kHugeQuotient = 96;
  static constexpr int kTinyNumerator = 23;
};

template <>
struct DivisionLimits<double> {
  static constexpr int kScale = 128;
  static constexpr int kHugeQuotient = 768;
  static constexpr int kTinyNumerator = 53;
};

template <typename T>
int exponentField(T value) {
  return LayoutOf<T>::exponent(bitsOf(value));
}

/// The three helpers of a correctly rounded division: scale the operands into the range where
/// Newton's steps are exact, undo that in the last step, and settle the special cases.
template <typename T>
T divisionScale(Lane& lane, T value, T denominator, T numerator);
template <typename T>
T divisionLastStep(Lane& lane, T a, T b, T quotient);
template <typename T>
T divisionFixup(Lane& lane, T quotient, T denominator, T numerator);

/// The 53 bits of 2/pi that matter for reducing `value`, or the `segment`th 53 after them.
double twoOverPiSegment(double value, uint32_t segment);

} // namespace swell::emulator::real
