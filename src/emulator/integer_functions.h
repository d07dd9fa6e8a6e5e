// Integer operations on one lane's values, from chapter 16 of the RDNA3 ISA manual. The scalar unit
// shares them. Those that can saturate return the exact result in a wider type.
#pragma once

#include "emulator/lane_types.h"

#include <bit>

namespace swell::emulator::integer {

template <typename T>
constexpr unsigned kWidth = 8 * sizeof(T);

template <typename T>
T identity(T a) {
  return a;
}
template <typename T>
T bitNot(T a) {
  return ~a;
}
template <typename T>
T bitAnd(T a, T b) {
  return a & b;
}
template <typename T>
T bitOr(T a, T b) {
  return a | b;
}
template <typename T>
T bitXor(T a, T b) {
  return a ^ b;
}
template <typename T>
T bitNand(T a, T b) {
  return ~(a & b);
}
template <typename T>
T bitNor(T a, T b) {
  return ~(a | b);
}
template <typename T>
T bitXnor(T a, T b) {
  return ~(a ^ b);
}
template <typename T>
T andNotFirst(T a, T b) {
  return ~a & b;
}
template <typename T>
T orNotFirst(T a, T b) {
  return ~a | b;
}
template <typename T>
T andNotSecond(T a, T b) {
  return a & ~b;
}
template <typename T>
T orNotSecond(T a, T b) {
  return a | ~b;
}
inline uint32_t xor3(uint32_t a, uint32_t b, uint32_t c) {
  return a ^ b ^ c;
}
inline uint32_t or3(uint32_t a, uint32_t b, uint32_t c) {
  return a | b | c;
}
inline uint32_t andOr(uint32_t a, uint32_t b, uint32_t c) {
  return (a & b) | c;
}
inline uint32_t xorAdd(uint32_t a, uint32_t b, uint32_t c) {
  return (a ^ b) + c;
}
inline uint32_t add3(uint32_t a, uint32_t b, uint32_t c) {
  return a + b + c;
}
inline uint32_t shiftAdd(uint32_t a, uint32_t b, uint32_t c) {
  return (a << (b & 31)) + c;
}
inline uint32_t shiftOr(uint32_t a, uint32_t b, uint32_t c) {
  return (a << (b & 31)) | c;
}
/// A shift of more than four is taken as none.
inline uint64_t shiftAddWide(uint64_t a, uint32_t b, uint64_t c) {
  return (a << ((b & 7) > 4 ? 0 : b & 7)) + c;
}
inline uint32_t lookUpBits(Lane& lane, uint32_t a, uint32_t b, uint32_t c) {
  uint32_t result = 0;
  for (unsigned row = 0; row < 8; ++row) {
    result |= -((lane.outcomes >> row) & 1) & ((row & 4) != 0 ? a : ~a) &
              ((row & 2) != 0 ? b : ~b) & ((row & 1) != 0 ? c : ~c);
  }
  return result;
}
inline uint32_t addShift(uint32_t a, uint32_t b, uint32_t c) {
  return (a + b) << (c & 31);
}

inline int64_t add(int64_t a, int64_t b) {
  return a + b;
}
inline int64_t subtract(int64_t a, int64_t b) {
  return a - b;
}
inline int64_t subtractReversed(int64_t a, int64_t b) {
  return b - a;
}
inline uint32_t multiplyLow(uint32_t a, uint32_t b) {
  return a * b;
}
/// For sources of at most 24 bits.
inline int64_t multiply(int64_t a, int64_t b) {
  return a * b;
}
inline int64_t multiplyAdd(int64_t a, int64_t b, int64_t c) {
  return (a * b) + c;
}
template <typename Wide>
Wide multiplyHigh(Wide a, Wide b) {
  return (a * b) >> 32;
}

inline int64_t withCarryOut(Lane& lane, int64_t exact) {
  lane.maskOut = static_cast<uint64_t>(exact) >> 32 & 1;
  return exact;
}

inline int64_t addWithCarry(Lane& lane, int64_t a, int64_t b) {
  return withCarryOut(lane, a + b + int64_t{lane.maskIn});
}

inline int64_t subtractWithBorrow(Lane& lane, int64_t a, int64_t b) {
  return withCarryOut(lane, a - b - int64_t{lane.maskIn});
}

inline int64_t subtractReversedWithBorrow(Lane& lane, int64_t a, int64_t b) {
  return withCarryOut(lane, b - a - int64_t{lane.maskIn});
}

/// The mask takes bit 64 of the 65-bit result, which for the signed form is its sign.
template <typename T>
T multiplyAddWide(Lane& lane, T a, T b, T c) {
  const auto product = static_cast<uint64_t>(a * b);
  const auto addend = static_cast<uint64_t>(c);
  const uint64_t sum = product + addend;
  const uint64_t carries = (product & addend) | ((product | addend) & ~sum);
  const uint64_t top = (std::is_signed_v<T> ? carries ^ product ^ addend : carries) >> 63;
  lane.maskOut = top;
  const uint64_t overflows = std::is_signed_v<T> ? top ^ sum >> 63 : top;
  const uint64_t limit = std::is_signed_v<T> ? INT64_MAX + top : UINT64_MAX;
  return sum ^ ((sum ^ limit) & -(overflows & lane.clamp));
}

template <typename T>
T select(Lane& lane, T a, T b) {
  return blend(a, b, -lane.maskIn);
}

template <typename T>
uint32_t compare(Lane& lane, T a, T b) {
  const auto holds = [&](uint32_t outcome) { return lane.outcomes / outcome % 2; };
  const uint32_t ifLess = holds(kLess);
  const uint32_t ifEqual = holds(kEqual);
  const uint32_t ifGreater = holds(kGreater);
  const uint32_t unlessLess = a == b ? ifEqual : ifGreater;
  return a < b ? ifLess : unlessLess;
}

template <typename T>
T minimum(T a, T b) {
  return std::min(a, b);
}
template <typename T>
T maximum(T a, T b) {
  return std::max(a, b);
}
template <typename T>
T minimum3(T a, T b, T c) {
  return std::min(std::min(a, b), c);
}
template <typename T>
T maximum3(T a, T b, T c) {
  return std::max(std::max(a, b), c);
}
template <typename T>
T minimumMaximum(T a, T b, T c) {
  return std::max(std::min(a, b), c);
}
template <typename T>
T maximumMinimum(T a, T b, T c) {
  return std::min(std::max(a, b), c);
}

template <typename T>
T median(T a, T b, T c) {
  return std::max(std::min(a, b), std::min(std::max(a, b), c));
}

template <typename T>
T shiftLeft(T value, uint32_t amount) {
  return static_cast<T>(value << (amount % kWidth<T>));
}

/// Arithmetic if T is signed.
template <typename T>
T shiftRight(T value, uint32_t amount) {
  return static_cast<T>(value >> (amount % kWidth<T>));
}

template <typename T>
T shiftLeftReversed(uint32_t amount, T value) {
  return shiftLeft(value, amount);
}

template <typename T>
T shiftRightReversed(uint32_t amount, T value) {
  return shiftRight(value, amount);
}

/// A width beyond the type's takes every bit from the offset up.
template <typename T>
T extractField(T value, uint32_t offset, uint32_t width) {
  const T shifted = shiftRight(value, offset);
  if (width == 0 || width >= kWidth<T>) {
    return width == 0 ? 0 : shifted;
  }
  if constexpr (std::is_signed_v<T>) {
    return static_cast<T>(signExtend(static_cast<uint64_t>(shifted), width));
  } else {
    return static_cast<T>(shifted & lowBits(width));
  }
}

template <typename T>
T extractVectorField(T value, uint32_t offset, uint32_t width) {
  const uint32_t unused = -width & 31;
  const T field =
      static_cast<T>(static_cast<uint32_t>(shiftRight(value, offset)) << unused) >> unused;
  return unused == 0 ? 0 : field;
}

template <typename T>
T fieldMask(uint32_t width, uint32_t offset) {
  return shiftLeft<T>(shiftLeft<T>(1, width) - 1, offset);
}

inline uint32_t insertField(uint32_t mask, uint32_t a, uint32_t b) {
  return (mask & a) | (~mask & b);
}

inline uint32_t alignBits(uint32_t high, uint32_t low, uint32_t amount) {
  return low >> (amount & 31) | high << 1 << (~amount & 31);
}

inline uint32_t alignBytes(uint32_t high, uint32_t low, uint32_t amount) {
  return alignBits(high, low, amount * 8);
}

template <typename T>
T reverseBits(T value) {
  constexpr unsigned kLevels = std::countr_zero(kWidth<T>);
#pragma GCC unroll 6
  for (unsigned level = 0; level < kLevels; ++level) {
    const unsigned width = 1U << level;
    const T lower = ~T{0} / ((T{1} << width) + 1);
    value = (value & lower) << width | ((value >> width) & lower);
  }
  return value;
}

template <typename T>
int32_t leadingZeros(T value) {
  return value == 0 ? -1 : std::countl_zero(value);
}

template <typename T>
int32_t trailingZeros(T value) {
  return value == 0 ? -1 : std::countr_zero(value);
}

template <typename T>
int32_t leadingSignBits(T value) {
  return leadingZeros(static_cast<std::make_unsigned_t<T>>(value < 0 ? ~value : value));
}

inline uint32_t countBits(uint32_t value, uint32_t addend) {
  return static_cast<uint32_t>(std::popcount(value)) + addend;
}

/// Counts the bits of one half of a lane mask that belong to lower lanes.
template <unsigned FirstLane>
uint32_t countLowerLanes(Lane& lane, uint32_t mask, uint32_t addend) {
  return countBits(mask & static_cast<uint32_t>(lowBits(lane.index) >> FirstLane), addend);
}

inline uint32_t permuteBytes(uint32_t high, uint32_t low, uint32_t selectors) {
  constexpr uint32_t kFirstSignSelector = 8;
  constexpr uint32_t kZeroSelector = 12;
  uint32_t result = 0;
  for (unsigned shift = 0; shift < 32; shift += 8) {
    const uint32_t selector = (selectors >> shift) & 0xff;
    // Selectors 8 to 11 spread the signs of bytes 1, 3, 5 and 7.
    const uint32_t index = selector < kFirstSignSelector ? selector : 2 * selector + 1;
    const uint32_t data = (((index & 4) != 0 ? high : low) >> (8 * (index & 3))) & 0xff;
    const uint32_t selected = selector < kFirstSignSelector ? data : -(data >> 7) & 0xff;
    const uint32_t constant = selector == kZeroSelector ? 0 : 0xff;
    const uint32_t byte = selector < kZeroSelector ? selected : constant;
    result |= byte << shift;
  }
  return result;
}

inline uint32_t averageBytes(uint32_t a, uint32_t b, uint32_t roundUp) {
  uint32_t result = 0;
  for (unsigned shift = 0; shift < 32; shift += 8) {
    const uint32_t sum = ((a >> shift) & 0xff) + ((b >> shift) & 0xff) + ((roundUp >> shift) & 1);
    result |= (sum >> 1) << shift;
  }
  return result;
}

/// The masked form skips the elements where the second source is zero.
template <unsigned Width, bool Masked = false, unsigned Shift = 0>
int64_t sumOfDifferences(uint32_t a, uint32_t b, int64_t addend) {
  int64_t sum = 0;
  for (unsigned shift = 0; shift < 32; shift += Width) {
    const auto x = static_cast<int64_t>((a >> shift) & lowBits(Width));
    const auto y = static_cast<int64_t>((b >> shift) & lowBits(Width));
    sum += Masked && y == 0 ? 0 : std::max(x - y, y - x);
  }
  return (sum << Shift) + addend;
}

template <bool Masked>
uint64_t quadSumOfDifferences(uint64_t a, uint32_t b, uint64_t addends) {
  uint64_t result = 0;
  for (unsigned part = 0; part < 4; ++part) {
    const int64_t sum = sumOfDifferences<8, Masked>(static_cast<uint32_t>(a >> (8 * part)), b,
                                                    static_cast<uint16_t>(addends >> (16 * part)));
    result |= uint64_t{static_cast<uint16_t>(sum)} << (16 * part);
  }
  return result;
}

template <unsigned Width, bool Signed>
int64_t element(uint32_t packed, unsigned shift) {
  return Signed ? signExtend(packed >> shift, Width)
                : static_cast<int64_t>((packed >> shift) & lowBits(Width));
}

template <unsigned Width, bool FirstSigned, bool SecondSigned>
int64_t dot(uint32_t a, uint32_t b, int64_t addend) {
  for (unsigned shift = 0; shift < 32; shift += Width) {
    addend += element<Width, FirstSigned>(a, shift) * element<Width, SecondSigned>(b, shift);
  }
  return addend;
}

inline uint32_t packHalves(uint32_t low, uint32_t high) {
  return (low & 0xffff) | (high << 16);
}

template <typename T>
uint32_t packSaturated(int64_t low, int64_t high) {
  return packHalves(static_cast<uint16_t>(saturated<T>(low)),
                    static_cast<uint16_t>(saturated<T>(high)));
}

template <typename T>
uint32_t shiftToBytes(int32_t low, int32_t high, uint32_t amount) {
  const auto byte = [&](int32_t value) {
    return static_cast<uint8_t>(saturated<T>(value >> (amount & 31)));
  };
  return byte(low) | (uint32_t{byte(high)} << 8);
}

inline uint32_t saturateToBytes(uint32_t halves) {
  return saturated<uint8_t>(element<16, true>(halves, 0)) |
         (uint32_t{saturated<uint8_t>(element<16, true>(halves, 16))} << 8);
}

} // namespace swell::emulator::integer
