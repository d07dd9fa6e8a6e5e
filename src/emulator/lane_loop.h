// Turns a function of one lane's values into a LaneOperation.
#pragma once

#include "emulator/execute_vector.h"
#include "emulator/lane_types.h"
#include "emulator/wave.h"

#include <utility>

namespace swell::emulator {
namespace detail {

/// One dword of a source, for a block of lanes: the register's bits that are kept, and others to
/// flip. That covers scalars, constants, abs and neg with no branch.
struct SourceLanes {
  const uint32_t* lanes = nullptr;
  uint32_t kept = UINT32_MAX;
  uint32_t flipped = 0;

  uint32_t operator[](unsigned lane) const { return (lanes[lane] & kept) ^ flipped; }
};

template <typename Tag>
struct Source {
  SourceLanes low;
  SourceLanes high;

  typename Tag::Value operator[](unsigned lane) const {
    if constexpr (is64Bit(Tag::kType))
      return Tag::fromBits(joinDwords(low[lane], high[lane]));
    else
      return Tag::fromBits(low[lane]);
  }
};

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
  static constexpr bool kIsShortcut = !std::is_null_pointer_v<decltype(Otherwise)>;
  static constexpr bool kHasMask = Result::kType == LaneType::None || (Flags & kWritesMask) != 0;
  using Indices = std::index_sequence_for<Sources...>;

  /// Returns false, with nothing written, if a shortcut does not hold.
  template <HostLevel Level, bool Saturate>
  static bool loop(const LaneContext& given, uint32_t& maskOut, Source<Sources>... sources) {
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
      const uint64_t bits = computeLane<Function, Flags, Result, Saturate>(lane, sources[index]...);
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
        return false;
      writeDwords(given.toLow, low, active);
      if constexpr (is64Bit(Result::kType))
        writeDwords(given.toHigh, high, active);
    }
    if constexpr (kHasMask)
      maskOut = packLanes<Level>(mask) & active;
    return true;
  }

  template <HostLevel Level, bool Saturate, size_t... Index>
  static uint32_t runOn(const LaneOperands& given, std::index_sequence<Index...> /*sources*/) {
    uint32_t mask = 0;
    [[maybe_unused]] const bool isDone = loop<Level, Saturate>(
        given, mask, Source<Sources>{{given.low[Index]}, {given.high[Index]}}...);
    if constexpr (kIsShortcut) {
      if (!isDone)
        return LaneLoop<Otherwise, Flags, Result, false, nullptr, Sources...>::runRarely(given);
    }
    return mask;
  }

  /// Saturating, if it can. One version is enough.
  [[gnu::noinline]] static uint32_t runRarely(const LaneOperands& given) {
    return runOn<HostLevel::Baseline, CanSaturate>(given, Indices());
  }

  template <HostLevel Level>
  static uint32_t run(const LaneOperands& given) {
    if constexpr (CanSaturate) {
      if (given.clamp) [[unlikely]]
        return runRarely(given);
    }
    return runOn<Level, false>(given, Indices());
  }

  /// A whole instruction, in one function, if it has no modifiers but abs and neg.
  template <unsigned Lanes>
  struct InPlace {
    template <HostLevel Level, size_t... Index>
    static uint32_t runBlock(Wave& wave, const Step& step, unsigned firstLane,
                             std::index_sequence<Index...> /*sources*/) {
      uint32_t* const vgprs = wave.vgprs.data() + firstLane;
      const auto lanesOf = [&](const BoundDword& bound) {
        return SourceLanes{vgprs + bound.vgprOffset, bound.keptOfVgpr,
                           (wave.scalars[bound.sgpr] & bound.keptOfSgpr) ^ bound.flipped};
      };
      const LaneContext context{vgprs + step.bound.resultOffset,
                                vgprs + step.bound.resultOffset + Lanes,
                                wave.scalars[kExec + firstLane / kBlockLanes],
                                (Flags & kReadsMask) != 0
                                    ? static_cast<uint32_t>(wave.read(step.maskSource) >> firstLane)
                                    : 0,
                                firstLane,
                                wave.mode,
                                step.operation.outcomes,
                                false};
      uint32_t mask = 0;
      if (!loop<Level, false>(
              context, mask,
              Source<Sources>{lanesOf(step.bound.low[Index]), lanesOf(step.bound.high[Index])}...))
        return executeBlock(wave, step, firstLane);
      return mask;
    }

    template <HostLevel Level>
    static void run(Wave& wave, const Step& step) {
      constexpr bool kUsesFloats = isFloat(Result::kType) || (isFloat(Sources::kType) || ...);
      // A baseline that few hosts are left with is not worth the room.
      if ((Level == HostLevel::Baseline && kHasHigherLevels) ||
          (kUsesFloats && !step.operation.isBare(wave.mode))) [[unlikely]]
        return executeGenerally(wave, step);
      uint64_t mask = 0;
#pragma GCC unroll 1
      for (unsigned firstLane = 0; firstLane < Lanes; firstLane += kBlockLanes)
        mask |= uint64_t{runBlock<Level>(wave, step, firstLane, Indices())} << firstLane;
      if constexpr (kHasMask)
        writeMask(wave, step, mask);
    }
  };

  static constexpr decltype(LaneOperation::inPlace) inPlace() {
    if constexpr (is16Bit(Result::kType) || (Flags & (kAlwaysFlushes | kReciprocal)) != 0)
      return {};
    else
      return {kVersions<InPlace<kBlockLanes>>, kVersions<InPlace<kMaximumLanes>>};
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
  using Loop = LaneLoop<Function, Flags, Result, CanSaturate, Otherwise, Sources...>;
  return {.run = kVersions<Loop>,
          .inPlace = Loop::inPlace(),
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
