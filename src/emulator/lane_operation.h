// A vector ALU operation as a pure function over 32 lanes, with no registers in sight. Whoever
// fetches the operands (the emulator, or an interpreter of MIR) calls evaluate(); wave64 does so
// twice.
#pragma once

#include "emulator/float_format.h"
#include "emulator/host_vectors.h"
#include "target/opcode_facts.h"

#include <algorithm>
#include <array>
#include <cstdint>

namespace swell::emulator {

constexpr unsigned kMaximumSources = 3;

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

constexpr uint32_t signBit(LaneType type) {
  return is16Bit(type) ? HalfLayout::kSign : SingleLayout::kSign;
}

struct Step;
struct Wave;

/// What the bare operation needs besides its sources.
struct LaneContext {
  /// They may be sources too.
  uint32_t* toLow;
  uint32_t* toHigh;
  /// A bit for each lane: whether its result is written.
  uint32_t active;
  /// A bit for each lane: the carry in, or the selector.
  uint32_t maskIn;
  uint32_t firstLane;
  FloatMode mode;
  uint8_t outcomes;
  bool clamp;
};

/// A 16-bit value is in the low half of its dword.
struct LaneOperands : LaneContext {
  std::array<const uint32_t*, kMaximumSources> low;
  /// The upper dwords of 64-bit sources.
  std::array<const uint32_t*, kMaximumSources> high;
};

/// The operands and results of one evaluation.
struct LaneBlock {
  LaneDwords resultLow;
  LaneDwords resultHigh;
  std::array<const uint32_t*, kMaximumSources> low{};
  std::array<const uint32_t*, kMaximumSources> high{};
  /// The results of the other lanes are not needed.
  uint32_t active = UINT32_MAX;
  uint32_t maskIn = 0;
  /// A bit for each lane: the carry out, or the comparison's result.
  uint32_t maskOut = 0;
  uint32_t firstLane = 0;
  FloatMode mode;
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
  /// Returns the mask out.
  Versions<uint32_t(const LaneOperands&)> run;
  /// Executes a step whose operands are bound, in wave32 and in wave64. Not every operation can.
  std::array<Versions<void(Wave&, const Step&)>, 2> inPlace;
  LaneType result = LaneType::None;
  std::array<LaneType, kMaximumSources> sources{};
  uint8_t sourceCount = 0;
  uint8_t flags = 0;
  /// For a comparison; or the truth table of a BITOP3.
  uint8_t outcomes = 0;
  bool usesFloats = false;
  /// The fields of MODE that call for more than `run`, unless they are as by default.
  uint8_t modeFields = 0;

  /// With no modifiers, is `run` all that evaluate() would do?
  bool isBare(FloatMode mode) const { return ((mode.bits ^ FloatMode().bits) & modeFields) == 0; }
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
  using Bits = typename Layout::Bits;
  const Bits ifNan = bits & (mode.clampsNanToZero() ? 0 : ~Bits{0});
  const Bits ifPositive = bits < Layout::kOne ? bits : Layout::kOne;
  const Bits ifNumber = bits >= Layout::kSign ? 0 : ifPositive;
  return Layout::isNan(bits) ? ifNan : ifNumber;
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
