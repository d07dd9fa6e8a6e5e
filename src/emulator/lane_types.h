// What a function of one lane's values works with. Type tags say how each operand is read and the
// result is written, so one function serves several widths.
#pragma once

#include "emulator/bits.h"
#include "emulator/lane_operation.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

namespace swell::emulator {

/// What a lane function may know and set besides its operands; it takes this first if it needs it.
struct Lane {
  unsigned index;
  FloatMode mode;
  uint32_t outcomes;
  /// 0 or 1. A bool would not vectorise beside dwords.
  uint32_t maskIn;
  uint32_t maskOut;
  bool clamp;
  /// A shortcut sets this to all ones if it does not hold for the lane.
  uint32_t isUnusual = 0;
};

template <typename T, LaneType Type>
struct IntegerTag {
  using Value = T;
  static constexpr LaneType kType = Type;
  static Value fromBits(uint64_t bits) { return static_cast<T>(bits); }
  template <typename U>
  static uint64_t toBits(U value, FloatMode /*mode*/) {
    return static_cast<std::make_unsigned_t<T>>(value);
  }
};

template <typename T, LaneType Type>
struct FloatTag {
  using Value = T;
  using Layout = LayoutOf<T>;
  static constexpr LaneType kType = Type;
  static Value fromBits(uint64_t bits) {
    return std::bit_cast<T>(static_cast<typename Layout::Bits>(bits));
  }
  template <typename U>
  static uint64_t toBits(U value, FloatMode /*mode*/) {
    return bitsOf(static_cast<T>(value));
  }
};

using U16 = IntegerTag<uint16_t, LaneType::Int16>;
using I16 = IntegerTag<int16_t, LaneType::Int16>;
using U32 = IntegerTag<uint32_t, LaneType::Int32>;
using I32 = IntegerTag<int32_t, LaneType::Int32>;
using U64 = IntegerTag<uint64_t, LaneType::Int64>;
using I64 = IntegerTag<int64_t, LaneType::Int64>;
using F32 = FloatTag<float, LaneType::Single>;
using F64 = FloatTag<double, LaneType::Double>;
/// The bits of a float, for operations that move or inspect it.
using RawF16 = IntegerTag<uint16_t, LaneType::Half>;
using RawF32 = IntegerTag<uint32_t, LaneType::Single>;
using RawF64 = IntegerTag<uint64_t, LaneType::Double>;
/// No result but the lane's bit of the output mask.
using NoResult = IntegerTag<uint8_t, LaneType::None>;

struct U24 : U32 {
  static Value fromBits(uint64_t bits) { return static_cast<Value>(bits & lowBits(24)); }
};

struct I24 : I32 {
  static Value fromBits(uint64_t bits) { return static_cast<Value>(signExtend(bits, 24)); }
};

struct F16 {
  using Value = double;
  using Layout = HalfLayout;
  static constexpr LaneType kType = LaneType::Half;
  static Value fromBits(uint64_t bits) { return halfToDouble(bits); }
  static uint64_t toBits(double value, FloatMode mode) { return narrowToHalf(value, mode); }
};

template <typename T, typename Wide>
T saturated(Wide value) {
  return static_cast<T>(
      std::clamp<Wide>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
}

/// The NaN that arithmetic gives: the first one among its sources, quieted, or else the default.
/// Hosts disagree about this, and a host compiler may swap operands.
template <typename T>
T resultNan() {
  return defaultNan<T>();
}

template <typename T, typename First, typename... Others>
T resultNan([[maybe_unused]] First first, Others... others) {
  const T later = resultNan<T>(others...);
  if constexpr (std::is_floating_point_v<First>) {
    const T quiet = quieted(static_cast<T>(first));
    return std::isnan(first) ? quiet : later;
  } else {
    return later;
  }
}

} // namespace swell::emulator
