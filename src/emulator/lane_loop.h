// Turns a function of one lane's values into a LaneOperation. Type tags say how each operand is
// read and the result is written, so one function serves several widths.
#pragma once

#include "emulator/bits.h"
#include "emulator/lane_operation.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>
#include <utility>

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

namespace detail {

template <typename Tag>
typename Tag::Value load(const LaneOperands& operands, size_t source, unsigned lane) {
  if constexpr (is64Bit(Tag::kType)) {
    return Tag::fromBits(joinDwords(operands.low[source][lane], operands.high[source][lane]));
  } else {
    return Tag::fromBits(operands.low[source][lane]);
  }
}

template <auto Function, uint8_t Flags, typename Result, bool Saturate, typename... Values>
uint64_t computeLane(Lane& lane, Values... values) {
  auto result = [&] {
    if constexpr (std::is_invocable_v<decltype(Function), Lane&, Values...>) {
      return Function(lane, values...);
    } else {
      return Function(values...);
    }
  }();
  using Returned = decltype(result);
  if constexpr (Result::kType == LaneType::None) {
    lane.maskOut = result;
  } else if constexpr (std::is_floating_point_v<Returned> && (Flags & kKeepsOutput) == 0) {
    const auto nan = resultNan<Returned>(values...);
    result = std::isnan(result) ? nan : result;
  } else if constexpr (Saturate) {
    return Result::toBits(saturated<typename Result::Value>(result), lane.mode);
  }
  return Result::toBits(result, lane.mode);
}

/// If there is an `Otherwise`, the function is a shortcut for it.
template <auto Function, uint8_t Flags, typename Result, bool CanSaturate, auto Otherwise,
          typename... Sources>
struct LaneLoop {
  template <HostLevel Level, bool Saturate, size_t... Index>
  static uint32_t loop(const LaneOperands& given, std::index_sequence<Index...> /*sources*/) {
    constexpr bool kIsShortcut = !std::is_null_pointer_v<decltype(Otherwise)>;
    // As copies, these are known not to change with the results.
    const uint32_t active = given.active;
    const uint32_t maskIn = given.maskIn;
    const uint32_t firstLane = given.firstLane;
    const uint32_t outcomes = given.outcomes;
    const FloatMode mode{given.mode.bits, given.mode.hasFixedNans};
    const bool clamp = given.clamp;
    LaneDwords low;
    LaneDwords high;
    LaneDwords mask;
    LaneDwords unusual;
    SWELL_INDEPENDENT_LANES
    for (unsigned index = 0; index < kBlockLanes; ++index) {
      Lane lane{firstLane + index, mode, outcomes, spreadLane(maskIn, index) & 1, 0, clamp};
      const uint64_t bits = computeLane<Function, Flags, Result, Saturate>(
          lane, load<Sources>(given, Index, index)...);
      mask[index] = -lane.maskOut;
      if constexpr (kIsShortcut) {
        low[index] = static_cast<uint32_t>(bits);
        high[index] = static_cast<uint32_t>(bits >> 32);
        unusual[index] = lane.isUnusual;
      } else if constexpr (Result::kType != LaneType::None) {
        given.toLow[index] = blend(given.toLow[index], bits, spreadLane(active, index));
        if constexpr (is64Bit(Result::kType))
          given.toHigh[index] = blend(given.toHigh[index], bits >> 32, spreadLane(active, index));
      }
    }
    if constexpr (kIsShortcut) {
      if ((packLanes<Level>(unusual) & active) != 0)
        return LaneLoop<Otherwise, Flags, Result, false, nullptr, Sources...>::runRarely(given);
      writeDwords(given.toLow, low, active);
      if constexpr (is64Bit(Result::kType))
        writeDwords(given.toHigh, high, active);
    }
    if constexpr (Result::kType == LaneType::None || (Flags & kWritesMask) != 0)
      return packLanes<Level>(mask);
    return 0;
  }

  /// Saturating, if it can. One version is enough.
  [[gnu::noinline]] static uint32_t runRarely(const LaneOperands& given) {
    return loop<HostLevel::Baseline, CanSaturate>(given, std::index_sequence_for<Sources...>());
  }

  template <HostLevel Level>
  static uint32_t run(const LaneOperands& given) {
    if constexpr (CanSaturate) {
      if (given.clamp) [[unlikely]]
        return runRarely(given);
    }
    return loop<Level, false>(given, std::index_sequence_for<Sources...>());
  }
};

constexpr uint8_t modeFieldsOf(LaneType type) {
  if (!isFloat(type))
    return 0;
  return type == LaneType::Single ? FloatMode::kSingleFields : FloatMode::kOtherFields;
}

template <auto Function, uint8_t Flags, typename Result, bool CanSaturate, auto Otherwise,
          typename... Sources>
constexpr LaneOperation describe() {
  return {.run = kVersions<LaneLoop<Function, Flags, Result, CanSaturate, Otherwise, Sources...>>,
          .result = Result::kType,
          .sources = {Sources::kType...},
          .sourceCount = sizeof...(Sources),
          .flags = static_cast<uint8_t>(Flags | (CanSaturate ? kClampsItself : 0) |
                                        (Result::kType == LaneType::None ? kWritesMask : 0)),
          .usesFloats = isFloat(Result::kType) || (isFloat(Sources::kType) || ...),
          .modeFields = static_cast<uint8_t>(
              (modeFieldsOf(Result::kType) | ... | modeFieldsOf(Sources::kType)))};
}

} // namespace detail

template <auto Function, uint8_t Flags, typename Result, typename... Sources>
constexpr LaneOperation kFlagged =
    detail::describe<Function, Flags, Result, false, nullptr, Sources...>();

template <auto Function, typename Result, typename... Sources>
constexpr LaneOperation kPlain = kFlagged<Function, 0, Result, Sources...>;

template <auto Shortcut, auto Function, uint8_t Flags, typename Result, typename... Sources>
constexpr LaneOperation kWithShortcut =
    detail::describe<Shortcut, Flags, Result, false, Function, Sources...>();

/// The function returns its exact result in a wider type: the clamp bit saturates it, else it
/// wraps.
template <auto Function, uint8_t Flags, typename Result, typename... Sources>
constexpr LaneOperation kSaturating =
    detail::describe<Function, Flags, Result, true, nullptr, Sources...>();

} // namespace swell::emulator
