// The floating-point formats and the MODE register. A half is held in a double while it is worked
// on: that is wide enough for one operation and one rounding to give the correctly rounded result.
#pragma once

#include <bit>
#include <cstdint>

namespace swell::emulator {

/// In the order of MODE.FP_ROUND.
enum class Rounding : uint8_t { NearestEven, Up, Down, TowardZero };

/// The MODE register. Halves share their fields with doubles.
struct FloatMode {
  static constexpr unsigned kDenormalShift = 4;
  static constexpr uint32_t kDx10Clamp = 1U << 8;
  static constexpr uint32_t kIeee = 1U << 9;
  static constexpr uint32_t kHalfOverflow = 1U << 23;
  static constexpr uint32_t kVgprIndexing = 1U << 27;
  static constexpr uint32_t kKeepAllDenormals = 0xfU << kDenormalShift;
  /// Those for rounding and denormals.
  static constexpr uint8_t kSingleFields = 0x33;
  static constexpr uint8_t kOtherFields = 0xcc;

  uint32_t bits = kKeepAllDenormals | kDx10Clamp | kIeee;
  /// GFX12 has neither of those last two bits. Any NaN clamps to zero, and loses to a number.
  bool hasFixedNans = false;

  Rounding rounding(bool single) const {
    return static_cast<Rounding>((bits >> (single ? 0 : 2)) & 3);
  }
  bool flushesInput(bool single) const { return (denormals(single) & 1) == 0; }
  bool flushesOutput(bool single) const { return (denormals(single) & 2) == 0; }
  bool clampsNanToZero() const { return hasFixedNans || (bits & kDx10Clamp) != 0; }
  bool ieee() const { return (bits / kIeee & ~uint32_t{hasFixedNans} & 1) != 0; }
  bool indexesVgprs() const { return (bits & kVgprIndexing) != 0; }
  bool saturatesHalves() const { return (bits & kHalfOverflow) != 0; }

private:
  uint32_t denormals(bool single) const { return bits >> (kDenormalShift + (single ? 0 : 2)); }
};

template <typename Storage, int ExponentBits, int FractionBits>
struct FloatLayout {
  using Bits = Storage;
  static constexpr int kFractionBits = FractionBits;
  static constexpr int kMaximumExponent = (1 << ExponentBits) - 1;
  static constexpr int kBias = kMaximumExponent / 2;
  static constexpr Bits kSign = Bits{1} << (ExponentBits + FractionBits);
  static constexpr Bits kInfinity = Bits{kMaximumExponent} << FractionBits;
  static constexpr Bits kQuiet = Bits{1} << (FractionBits - 1);
  static constexpr Bits kOne = Bits{kBias} << FractionBits;
  /// What an invalid operation gives.
  static constexpr Bits kDefaultNan = kSign | kInfinity | kQuiet;

  static constexpr Bits magnitude(Bits bits) { return bits & (kSign - 1); }
  static constexpr int exponent(Bits bits) {
    return static_cast<int>(magnitude(bits) >> FractionBits);
  }
  static constexpr bool isNan(Bits bits) { return magnitude(bits) > kInfinity; }
  static constexpr Bits flushed(Bits bits) { return (bits & kInfinity) == 0 ? bits & kSign : bits; }
};

using HalfLayout = FloatLayout<uint16_t, 5, 10>;
using SingleLayout = FloatLayout<uint32_t, 8, 23>;
using DoubleLayout = FloatLayout<uint64_t, 11, 52>;

template <typename T>
struct LayoutOf;
template <>
struct LayoutOf<float> : SingleLayout {};
template <>
struct LayoutOf<double> : DoubleLayout {};

template <typename T>
auto bitsOf(T value) {
  return std::bit_cast<typename LayoutOf<T>::Bits>(value);
}

template <typename T>
T quieted(T value) {
  return std::bit_cast<T>(bitsOf(value) | LayoutOf<T>::kQuiet);
}

template <typename T>
bool isSignalling(T value) {
  return LayoutOf<T>::isNan(bitsOf(value)) && (bitsOf(value) & LayoutOf<T>::kQuiet) == 0;
}

template <typename T>
T defaultNan() {
  return std::bit_cast<T>(LayoutOf<T>::kDefaultNan);
}

template <typename T>
T flushed(T value) {
  return std::bit_cast<T>(LayoutOf<T>::flushed(bitsOf(value)));
}

// The conversions of halves have no branches, so that loops over lanes vectorise.

/// Of the low 16 bits. Exact: a NaN keeps its payload, and stays signalling if it was.
template <typename T>
T widenHalf(uint32_t half) {
  using Wide = LayoutOf<T>;
  using Bits = typename Wide::Bits;
  constexpr int kShift = Wide::kFractionBits - HalfLayout::kFractionBits;
  constexpr Bits kExtraBias = Bits{Wide::kBias - HalfLayout::kBias} << Wide::kFractionBits;
  constexpr Bits kSmallest = Bits{1} << Wide::kFractionBits;
  const Bits magnitude = (static_cast<Bits>(half) & (HalfLayout::kSign - 1)) << kShift;
  // A denormal is read as if it had the least normal exponent, less the leading one that this adds.
  const Bits denormal = bitsOf(std::bit_cast<T>(magnitude + kExtraBias + kSmallest) -
                               std::bit_cast<T>(kExtraBias + kSmallest)) &
                        ~Wide::kSign;
  const Bits normal = magnitude + kExtraBias;
  const Bits finite = normal ^ ((normal ^ denormal) & -Bits{magnitude < kSmallest});
  const Bits sign = (static_cast<Bits>(half) & HalfLayout::kSign) << (8 * sizeof(T) - 16);
  const Bits isSpecial = -Bits{magnitude >= Bits{HalfLayout::kInfinity} << kShift};
  return std::bit_cast<T>(sign | finite | (Wide::kInfinity & isSpecial));
}

inline double halfToDouble(uint64_t half) {
  return widenHalf<double>(half);
}

/// Rounds and overflows as the mode says.
inline uint32_t narrowToHalf(double value, FloatMode mode) {
  // The upper dword has all that a half keeps. Of the lower it matters only whether it is zero.
  constexpr int kFractionBits = DoubleLayout::kFractionBits - 32;
  constexpr int kShift = kFractionBits - HalfLayout::kFractionBits;
  constexpr uint32_t kLeadingBit = 1U << kFractionBits;
  const auto sticky = static_cast<uint32_t>(bitsOf(value));
  const uint32_t bits = static_cast<uint32_t>(bitsOf(value) >> 32) | (sticky != 0 ? 1 : 0);
  const uint32_t negative = bits >> 31;
  const uint32_t fraction = bits & (kLeadingBit - 1);
  const auto wideExponent = static_cast<int32_t>(bits << 1 >> (kFractionBits + 1));
  const uint32_t significand = fraction | (wideExponent != 0 ? kLeadingBit : 0);
  const int32_t exponent = wideExponent - (DoubleLayout::kBias - HalfLayout::kBias);
  const int32_t normalExponent = exponent > 1 ? exponent : 1;
  const int32_t wanted = kShift + normalExponent - exponent;
  const int32_t shift = wanted < 30 ? wanted : 30;
  const uint32_t dropped = (1U << shift) - 1;
  const auto rounding = static_cast<uint32_t>(mode.rounding(false));
  const uint32_t nearest = (rounding - 1) >> 31;
  const uint32_t outward = ((rounding ^ (negative + 1)) - 1) >> 31;
  const uint32_t bias =
      (-nearest & ((dropped >> 1) + ((significand >> shift) & 1))) | (-outward & dropped);
  // The significand's leading bit adds one to the exponent field, as does a carry from rounding.
  const uint32_t rounded = ((significand + bias) >> shift) +
                           (static_cast<uint32_t>(normalExponent - 1) << HalfLayout::kFractionBits);
  const uint32_t largest =
      HalfLayout::kInfinity - 1 + ((nearest | outward) & ~(mode.bits / FloatMode::kHalfOverflow));
  const uint32_t finite = rounded < largest ? rounded : largest;
  const uint32_t payload = fraction >> kShift;
  const uint32_t lost = fraction != 0 ? HalfLayout::kQuiet : 0;
  const uint32_t special = HalfLayout::kInfinity | (payload != 0 ? payload : lost);
  return negative << 15 | (wideExponent == DoubleLayout::kMaximumExponent ? special : finite);
}

inline uint16_t doubleToHalf(double value, Rounding rounding = Rounding::NearestEven) {
  return narrowToHalf(value, {static_cast<uint32_t>(rounding) << 2});
}

inline float bfloatToFloat(uint16_t value) {
  return std::bit_cast<float>(uint32_t{value} << 16);
}

/// Rounds to nearest, ties to even.
inline uint16_t floatToBfloat(float value) {
  const uint32_t bits = bitsOf(value);
  const uint32_t rounded = bits + 0x7fff + ((bits >> 16) & 1);
  return (SingleLayout::isNan(bits) ? bits | SingleLayout::kQuiet : rounded) >> 16;
}

/// Sets the host's rounding mode for a scope. The rest of the program assumes nearest-even.
class HostRounding {
public:
  explicit HostRounding(Rounding rounding);
  HostRounding(const HostRounding&) = delete;
  HostRounding& operator=(const HostRounding&) = delete;
  ~HostRounding();
};

} // namespace swell::emulator
