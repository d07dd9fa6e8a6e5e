// Constants that fit in a source operand's field, and so need no literal dword.
#pragma once

#include "target/opcodes.h"

namespace swell {

/// Values of a source field that are not registers.
namespace source {
constexpr unsigned kZero = 128;
constexpr unsigned kMinusOne = 193;
constexpr unsigned kMinusSixteen = 208;
constexpr unsigned kDpp8 = 233;
constexpr unsigned kDpp8FetchInactive = 234;
constexpr unsigned kFirstFloat = 240;
constexpr unsigned kFloatCount = 9; ///< 0.5, 1, 2 and 4, each then negated, and 1 / (2 pi).
constexpr unsigned kInverseTwoPi = 248;
constexpr unsigned kSdwa = 249;
constexpr unsigned kDpp16 = 250;
constexpr unsigned kLiteral = 255;
} // namespace source

/// The source field for a constant with these bits, or source::kLiteral. Bits beyond the type's
/// size are ignored. A packed constant is both halves, before op_sel picks from them.
unsigned encodeConstant(uint64_t bits, OperandType type);

/// GFX6 and GFX7 lack 1 / (2 pi) and all half-precision constants, which the forms without a
/// subtarget take for granted.
inline unsigned encodeConstant(uint64_t bits, OperandType type, const Subtarget& target) {
  unsigned field = encodeConstant(bits, type);
  bool isLacking = field == source::kInverseTwoPi && !target.has(Feature::InverseTwoPiConstant);
  isLacking |=
      type == OperandType::F16 && field >= source::kFirstFloat && !target.has(Feature::Insts16Bit);
  return isLacking ? source::kLiteral : field;
}

inline bool isInlineConstant(uint64_t bits, OperandType type) {
  return encodeConstant(bits, type) != source::kLiteral;
}
inline bool isInlineConstant(uint64_t bits, OperandType type, const Subtarget& target) {
  return encodeConstant(bits, type, target) != source::kLiteral;
}

/// The bits of the float constant `source::kFirstFloat + index` for an operand of that type.
uint64_t inlineFloatBits(unsigned index, OperandType type);

} // namespace swell
