// What a machine instruction does: the `does` column of the opcode table. Ask this, and never
// search an opcode's name. All variants of an instruction have the same facts.
#pragma once

#include "target/opcodes.h"

#include <array>

namespace swell {

/// Only the families that some code has to tell apart.
enum class Action : uint8_t {
  Other,
  Move,
  AccumulatorMove,
  IndexedMove,  ///< `movrel`: M0 is added to a register's number.
  SetIndexMode, ///< `s_set_gpr_idx_*`
  PermuteLanes, ///< `v_permlane*`
  Select,
  Add,
  Subtract,
  Multiply,
  HighProduct,
  MultiplyAdd, ///< Fused or not, and the dot products.
  ShiftAdd,
  And,
  Or,
  SetBit,
  ShiftRight,
  Extremum, ///< A minimum, a maximum, a median or a mix of those.
  Compare,
  Classify,
  Convert,
  Exponent, ///< `frexp_exp`
  Reciprocal,
  Approximate, ///< The other transcendentals, and the square root.
  FixDivision,
  WaitForCounters, ///< `s_waitcnt` and those with a suffix to that; not GFX12's waits.
  GetImageSize,
  GetImageLod,
};

/// The read-modify-write operations that LDS, global, buffer and image atomics share.
enum class AtomicAction : uint8_t {
  None,
  Swap,
  CompareSwap,
  Add,
  Subtract,
  SubtractReversed,
  SubtractClamped,
  SubtractIfAtLeast,
  Increment,
  Decrement,
  MinimumSigned,
  MaximumSigned,
  MinimumUnsigned,
  MaximumUnsigned,
  And,
  Or,
  Xor,
  MaskedOr,
  Wrap,
  ExchangeIfNegative,
  // The rest are on floats.
  PackedHalfAdd,
  PackedBfloatAdd,
  FloatAdd,
  FloatMinimum,
  FloatMaximum,
  FloatCompareSwap,
};

enum class Trait : uint8_t {
  Legacy,
  SoftWait,       ///< It may be weakened or dropped where nothing is outstanding.
  ConstantSource, ///< The form for a register there is another opcode.
  AmountFirst,    ///< A `ShiftRight` whose first source is the amount.
  Sparse,
  // Conversions.
  Interleaved, ///< The elements come from the first two sources in turn.
  Scaled,
  Stochastic,
  // Memory.
  LowHalf, ///< D16: each value is half of a register.
  HighHalf,
  Transposes,
  Ordered,
  OperandInLds, ///< `ds_*_src2`
  ComparandFirst,
  Stride64,
  AddsLaneId,
  ScalarBuffer,
  ScalarScratch,
  Invalidates,
  WritesBack,
  // Images. The first seven say what the address has besides coordinates.
  TexelOffset,
  DepthCompare,
  Bias,
  Slopes,
  HalfSlopes,
  Lod, ///< A level of detail, or a clamp of it.
  MipLevel,
  RawTexel,
  Multisample,
  Horizontal,
};

struct DataType {
  /// `Float` and `Bfloat` also have the formats of 4 to 8 bits, `fp8` and `bf8` and so on.
  enum Kind : uint8_t { None, Bits, Unsigned, Signed, EitherSign, Float, Bfloat, TruncatedFloat };
  Kind kind = None;
  uint16_t bits = 0;

  bool operator==(const DataType&) const = default;
  bool isFloat() const { return kind >= Float; }
};

/// How two numbers can compare.
enum Outcome : uint8_t { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8 };

struct OpcodeFacts {
  Action action = Action::Other;
  AtomicAction atomic = AtomicAction::None;
  Flags<Trait> traits;
  /// The result's, then the sources' where those differ. A compare has that of its sources, and a
  /// memory instruction that of what one lane moves at one address.
  std::array<DataType, 3> types{};
  uint8_t elements = 1; ///< Of a packed operation or conversion.
  uint8_t channels = 0; ///< Of a formatted buffer access.
  uint8_t outcomes = 0; ///< Those for which a compare is true.
  /// A matrix product's result is square, and `depth` is the length of a row of A.
  uint8_t side = 0;
  uint8_t depth = 0;
  /// For float arithmetic with a scalar result, the vector instruction that computes the same.
  Opcode vectorTwin = Opcode::None;

  bool has(Trait trait) const { return traits.has(trait); }
  unsigned accessBytes() const { return types[0].bits / 8; }
  bool isFloatAtomic() const { return atomic >= AtomicAction::PackedHalfAdd; }
};

/// A generic or pseudo opcode, and Opcode::None, have the defaults.
const OpcodeFacts& factsOf(Opcode opcode);

inline bool has(Opcode opcode, Trait trait) {
  return factsOf(opcode).has(trait);
}
inline bool does(Opcode opcode, Action action) {
  return factsOf(opcode).action == action;
}
inline bool isDoubleMatrix(Opcode opcode) {
  return has(opcode, OpcodeFlag::Mfma) && factsOf(opcode).types[0].bits == 64;
}
inline bool classifiesHalves(Opcode opcode) {
  return does(opcode, Action::Classify) && factsOf(opcode).types[0].bits == 16;
}

} // namespace swell
