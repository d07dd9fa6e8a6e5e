// What surrounds every vector ALU operation: abs and neg, denormal flushing, the rounding mode,
// omod and clamp (RDNA3 ISA, sections 7.2.2 to 7.2.4).
#include "emulator/lane_operation.h"

#include "emulator/bits.h"

#include <algorithm>
#include <cmath>

namespace swell::emulator {
namespace {

struct SourceCopy {
  LaneDwords low;
  LaneDwords high;
};

/// Replaces the bits of each float in place; `high` is used only for doubles.
template <class Change>
void changeFloats(LaneType type, LaneDwords& low, LaneDwords& high, Change change) {
  if (type == LaneType::Single) {
    for (uint32_t& word : low)
      word = change(SingleLayout(), word);
  } else if (type == LaneType::Half) {
    for (uint32_t& word : low)
      word = change(HalfLayout(), static_cast<uint16_t>(word));
  } else {
    for (unsigned lane = 0; lane < kBlockLanes; ++lane) {
      const uint64_t bits = change(DoubleLayout(), joinDwords(low[lane], high[lane]));
      low[lane] = static_cast<uint32_t>(bits);
      high[lane] = static_cast<uint32_t>(bits >> 32);
    }
  }
}

void flush(LaneType type, LaneDwords& low, LaneDwords& high) {
  changeFloats(type, low, high,
               []<class Layout>(Layout, auto bits) { return Layout::flushed(bits); });
}

void prepareSource(const LaneOperation& operation, LaneModifiers modifiers, unsigned index,
                   LaneBlock& block, SourceCopy& copy) {
  const LaneType type = operation.sources[index];
  const bool absolute = ((modifiers.absolute >> index) & 1) != 0;
  const bool negate = ((modifiers.negate >> index) & 1) != 0;
  const bool flushes = isFloat(type) && (operation.flags & kKeepsInput) == 0 &&
                       ((operation.flags & kAlwaysFlushes) != 0 ||
                        block.mode.flushesInput(type == LaneType::Single));
  if (type == LaneType::None || !(absolute || negate || flushes)) {
    return;
  }
  std::memcpy(copy.low.data(), block.low[index], sizeof copy.low);
  block.low[index] = copy.low.data();
  if (is64Bit(type)) {
    std::memcpy(copy.high.data(), block.high[index], sizeof copy.high);
    block.high[index] = copy.high.data();
  }
  const uint32_t kept = absolute ? ~signBit(type) : ~0U;
  const uint32_t flipped = negate ? signBit(type) : 0;
  for (uint32_t& word : is64Bit(type) ? copy.high : copy.low) {
    word = (word & kept) ^ flipped;
  }
  if (flushes) {
    flush(type, copy.low, copy.high);
  }
}

void clampResults(LaneType type, LaneBlock& block) {
  changeFloats(type, block.resultLow, block.resultHigh,
               [mode = block.mode]<class Layout>(Layout, auto bits) {
                 return clampedToUnit<Layout>(bits, mode);
               });
}

/// A scaled result that is denormal or zero becomes +0.
template <typename Layout>
typename Layout::Bits zeroIfTiny(typename Layout::Bits bits) {
  return Layout::exponent(bits) == 0 ? 0 : bits;
}

[[gnu::noinline]] void scaleResults(LaneType type, OutputScale scale, LaneBlock& block) {
  static constexpr std::array kFactors{1.0F, 2.0F, 4.0F, 0.5F};
  const float factor = kFactors[static_cast<size_t>(scale)];
  for (unsigned lane = 0; lane < kBlockLanes; ++lane) {
    uint32_t& low = block.resultLow[lane];
    if (type == LaneType::Single) {
      low = zeroIfTiny<SingleLayout>(bitsOf(std::bit_cast<float>(low) * factor));
    } else if (type == LaneType::Half) {
      const double value = halfToDouble(static_cast<uint16_t>(low)) * factor;
      low = zeroIfTiny<HalfLayout>(doubleToHalf(value, block.mode.rounding(false)));
    } else {
      uint32_t& high = block.resultHigh[lane];
      const double value = std::bit_cast<double>(joinDwords(low, high)) * factor;
      const uint64_t bits = zeroIfTiny<DoubleLayout>(bitsOf(value));
      low = static_cast<uint32_t>(bits);
      high = static_cast<uint32_t>(bits >> 32);
    }
  }
}

/// Zeros, infinities and NaNs are exact, and so is every reciprocal of a half.
[[gnu::noinline]] void perturbResults(LaneType type, LaneBlock& block) {
  for (unsigned lane = 0; lane < kBlockLanes; ++lane) {
    uint32_t& low = block.resultLow[lane];
    uint32_t& high = block.resultHigh[lane];
    if (type == LaneType::Single && std::isnormal(std::bit_cast<float>(low))) {
      low += block.reciprocalError;
    } else if (type == LaneType::Double &&
               std::isnormal(std::bit_cast<double>(joinDwords(low, high)))) {
      const uint64_t bits = joinDwords(low, high) + block.reciprocalError;
      low = static_cast<uint32_t>(bits);
      high = static_cast<uint32_t>(bits >> 32);
    }
  }
}

template <HostLevel Level>
void runBare(const LaneOperation& operation, bool clamp, LaneBlock& block) {
  block.maskOut =
      operation.run[Level]({{block.resultLow.data(), block.resultHigh.data(), block.active,
                             block.maskIn, block.firstLane, block.mode, operation.outcomes, clamp},
                            block.low,
                            block.high});
}

struct Evaluator {
  template <HostLevel Level>
  static void run(const LaneOperation& operation, LaneModifiers modifiers, LaneBlock& block);
};

template <HostLevel Level>
void Evaluator::run(const LaneOperation& operation, LaneModifiers modifiers, LaneBlock& block) {
  std::array<SourceCopy, kMaximumSources> copies;
  for (unsigned index = 0; index < operation.sourceCount; ++index) {
    prepareSource(operation, modifiers, index, block, copies[index]);
  }
  const LaneType type = operation.result;
  const bool single = type == LaneType::Single;
  const Rounding rounding = block.mode.rounding(single);
  if (isFloat(type) && rounding != Rounding::NearestEven &&
      (operation.flags & kIgnoresRounding) == 0) {
    const HostRounding scope(rounding);
    runBare<Level>(operation, modifiers.clamp, block);
  } else {
    runBare<Level>(operation, modifiers.clamp, block);
  }
  block.low = {};
  block.high = {};
  if (!isFloat(type)) {
    return;
  }
  if ((operation.flags & kReciprocal) != 0 && block.reciprocalError != 0) {
    perturbResults(type, block);
  }
  const bool flushes = (operation.flags & kAlwaysFlushes) != 0 || block.mode.flushesOutput(single);
  if (flushes && (operation.flags & kKeepsOutput) == 0) {
    flush(type, block.resultLow, block.resultHigh);
  }
  if (modifiers.scale != OutputScale::None && flushes && !block.mode.ieee()) {
    scaleResults(type, modifiers.scale, block);
  }
  if (modifiers.clamp) {
    clampResults(type, block);
  }
}

} // namespace

void evaluate(const LaneOperation& operation, LaneModifiers modifiers, LaneBlock& block) {
  kVersions<Evaluator>.best()(operation, modifiers, block);
}

} // namespace swell::emulator
