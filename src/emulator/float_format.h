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

  uint32_t bits = kKeepAllDenormals | kDx10Clamp | kIeee;
  /// GFX12 has neither of those last two bits. Any NaN clamps to zero, and loses to a number.
  bool hasFixedNans = false;

  Rounding rounding(bool single) const {
    return static_cast<Rounding>((bits >> (single ? 0 : 2)) & 3);
  }
  bool flushesInput(bool single) const { return (denormals(single) & 1) == 0; }
  bool flushesOutput(bool single) const { return (denormals(single) & 2) == 0; }
  bool clampsNanToZero() const { return hasFixedNans || (bits & kDx10Clamp) != 0; }
  bool ieee() const { return !hasFixedNans && (bits & kIeee) != 0; }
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

/// Exact. A NaN keeps its payload, and stays signalling if it was.
double halfToDouble(uint16_t half);

uint16_t doubleToHalf(double value, Rounding rounding = Rounding::NearestEven);

inline float bfloatToFloat(uint16_t value) {
  return std::bit_cast<float>(uint32_t{value} << 16);
}

/// Rounds to nearest, ties to even.
uint16_t floatToBfloat(float value);

/// Sets the host's rounding mode for a scope. The rest of the program assumes nearest-even.
class HostRounding {
public:
  explicit HostRounding(Rounding rounding);
  HostRounding(const HostRounding&) = delete;
  HostRounding& operator=(const HostRounding&) = delete;
  ~HostRounding();
};

} // namespace swell::emulator
