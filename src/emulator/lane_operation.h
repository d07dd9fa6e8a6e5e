// A vector ALU operation as a pure function over 32 lanes, with no registers in sight. Whoever
// fetches the operands (the emulator, or an interpreter of MIR) calls evaluate(); wave64 does so
// twice.
#pragma once

#include "emulator/float_format.h"
#include "target/opcode_facts.h"

#include <algorithm>
#include <array>
#include <cstdint>

namespace swell::emulator {

constexpr unsigned kBlockLanes = 32;
constexpr unsigned kMaximumSources = 3;

/// One dword for each lane of a block.
using LaneDwords = std::array<uint32_t, kBlockLanes>;

enum class LaneType : uint8_t { None, Int16, Int32, Int64, Half, Single, Double };

constexpr bool isFloat(LaneType type) {
  return type >= LaneType::Half;
}
constexpr bool is16Bit(LaneType type) {
  return type == LaneType::Int16 || type == LaneType::Half;
}
constexpr bool is64Bit(LaneType type) {
  return type == LaneType::Int64 || type == LaneType::Double;
}

/// The operands and results of one evaluation. A 16-bit value is in the low half of its dword.
struct LaneBlock {
  std::array<const uint32_t*, kMaximumSources> low{};
  /// The upper dwords of 64-bit sources.
  std::array<const uint32_t*, kMaximumSources> high{};
  LaneDwords resultLow;
  LaneDwords resultHigh;
  /// A bit for each lane: the carry in, or the selector.
  uint32_t maskIn = 0;
  /// A bit for each lane: the carry out, or the comparison's result.
  uint32_t maskOut = 0;
  uint32_t firstLane = 0;
  FloatMode mode;
  uint8_t outcomes = 0;
  bool clamp = false;
  /// Units in the last place, added to the magnitude of a reciprocal.
  int8_t reciprocalError = 0;
};

enum LaneFlag : uint8_t {
  /// Denormal sources are not flushed, whatever the mode.
  kKeepsInput = 1,
  /// Denormal results are not flushed, whatever the mode.
  kKeepsOutput = 2,
  /// Denormals are flushed both ways, whatever the mode.
  kAlwaysFlushes = 4,
  kReadsMask = 8,
  kWritesMask = 16,
  /// The result does not depend on the rounding mode.
  kIgnoresRounding = 32,
  kReciprocal = 64,
  /// The result is no float, but `run` obeys the clamp bit.
  kClampsItself = 128,
};

struct LaneOperation {
  void (*run)(LaneBlock&) = nullptr;
  LaneType result = LaneType::None;
  std::array<LaneType, kMaximumSources> sources{};
  uint8_t sourceCount = 0;
  uint8_t flags = 0;
  /// For a comparison; or the truth table of a BITOP3.
  uint8_t outcomes = 0;
  bool usesFloats = false;
};

/// In the order of the OMOD field.
enum class OutputScale : uint8_t { None, Double, Quadruple, Half };

struct LaneModifiers {
  /// A bit for each source.
  uint8_t absolute = 0;
  uint8_t negate = 0;
  OutputScale scale = OutputScale::None;
  bool clamp = false;
};

template <typename Layout>
typename Layout::Bits clampedToUnit(typename Layout::Bits bits, FloatMode mode) {
  if (Layout::isNan(bits))
    return mode.clampsNanToZero() ? 0 : bits;
  return (bits & Layout::kSign) != 0 ? 0 : std::min(bits, Layout::kOne);
}

/// One step of V_PRNG_B32's shift register.
constexpr uint32_t nextRandom(uint32_t state) {
  constexpr uint32_t kFeedback = 197;
  return (state << 1) ^ ((state >> 31) * kFeedback);
}

/// Applies the source modifiers, the operation under the block's mode, and the output modifiers.
/// The block's source pointers are not valid afterwards.
void evaluate(const LaneOperation& operation, LaneModifiers modifiers, LaneBlock& block);

} // namespace swell::emulator
