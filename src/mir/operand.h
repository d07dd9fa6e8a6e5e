// An instruction's operand, in eight bytes.
#pragma once

#include "support/bits.h"
#include "support/index.h"
#include "target/registers.h"

namespace swell {

/// A virtual register.
using Value = Index<struct ValueTag>;
using BlockId = Index<struct BlockTag>;
using InstId = Index<struct InstTag>;
using GlobalId = Index<struct GlobalTag>;
using SymbolId = Index<struct SymbolTag>;
using FrameSlot = Index<struct FrameSlotTag>;
using MemoryId = Index<struct MemoryTag>;
enum class Intrinsic : uint16_t;

/// LLVM's predicates and numbers. A float one is the bits unordered, less, greater and equal.
enum class Predicate : uint8_t {
  False,
  Oeq,
  Ogt,
  Oge,
  Olt,
  Ole,
  One,
  Ord,
  Uno,
  Ueq,
  FUgt,
  FUge,
  FUlt,
  FUle,
  Une,
  True,
  Eq = 32,
  Ne,
  Ugt,
  Uge,
  Ult,
  Ule,
  Sgt,
  Sge,
  Slt,
  Sle,
};
Predicate inverse(Predicate predicate);
/// The predicate that gives the same answer when the sources change places.
Predicate swapped(Predicate predicate);

enum class OperandKind : uint8_t {
  None, ///< Absent, as `off` is in assembly.
  Value,
  Register,
  Immediate,     ///< Sign-extended for a 64-bit operand; a 16-bit one reads the low half.
  HighImmediate, ///< A 64-bit constant with this high half and a low half of zero.
  Block,
  Symbol,
  FrameSlot,
  Predicate,
  Intrinsic,
};

enum class OperandFlag : uint8_t {
  // Source modifiers, in the order of LLVM's srcN_modifiers.
  Neg,   ///< In a packed instruction, neg_lo.
  Abs,   ///< In a packed instruction other than a mix, neg_hi.
  OpSel, ///< The high half of a 16-bit source or result; packed: the low lane reads the high half.
  OpSelHi, ///< Packed: the high lane reads the high half, as it usually does. Mix: the source is
           ///< f16.
  Sext,
  Implicit,
  ImplicitDef, ///< With Implicit: a register that is written.
  Undef,       ///< A register whose contents do not matter.
};

struct Operand {
  using Modifiers = Flags<OperandFlag, uint8_t>;

  uint32_t payload = 0;
  OperandKind kind = OperandKind::None;
  Modifiers flags;
  uint8_t offset = 0; ///< A value: the first dword of the part that is meant.
  uint8_t dwords = 0; ///< A register: its size. A value: the size of that part, or 0 for all of it.

  constexpr Operand() = default;
  constexpr Operand(Value value) : payload(value.index), kind(OperandKind::Value) {}
  constexpr Operand(BlockId block) : payload(block.index), kind(OperandKind::Block) {}
  constexpr Operand(SymbolId symbol) : payload(symbol.index), kind(OperandKind::Symbol) {}
  constexpr Operand(FrameSlot slot) : payload(slot.index), kind(OperandKind::FrameSlot) {}
  constexpr Operand(Predicate predicate)
      : payload(static_cast<uint32_t>(predicate)), kind(OperandKind::Predicate) {}
  /// The variant is what the name adds to a family, such as an image's dimension.
  constexpr Operand(Intrinsic id, unsigned variant = 0)
      : payload(static_cast<uint32_t>(id) | variant << 16), kind(OperandKind::Intrinsic) {}
  constexpr Operand(OperandKind kind, uint32_t payload, unsigned dwords = 0)
      : payload(payload), kind(kind), dwords(dwords) {}

  constexpr bool operator==(const Operand&) const = default;
  constexpr bool isNone() const { return kind == OperandKind::None; }
  constexpr bool isValue() const { return kind == OperandKind::Value; }
  constexpr bool isRegister() const { return kind == OperandKind::Register; }
  constexpr bool isImmediate() const { return kind == OperandKind::Immediate; }
  constexpr bool isConstant() const { return isImmediate() || kind == OperandKind::HighImmediate; }
  constexpr bool isBlock() const { return kind == OperandKind::Block; }
  constexpr bool isSymbol() const { return kind == OperandKind::Symbol; }
  constexpr bool has(OperandFlag flag) const { return flags.has(flag); }

  constexpr Value value() const { return assert(isValue()), Value(payload); }
  constexpr Register reg() const { return assert(isRegister()), static_cast<Register>(payload); }
  constexpr int32_t immediate() const {
    return assert(isImmediate()), static_cast<int32_t>(payload);
  }
  constexpr BlockId block() const { return assert(isBlock()), BlockId(payload); }
  constexpr SymbolId symbol() const { return assert(isSymbol()), SymbolId(payload); }
  constexpr FrameSlot frameSlot() const { return FrameSlot(payload); }
  constexpr Predicate predicate() const { return static_cast<Predicate>(payload); }
  constexpr Intrinsic intrinsic() const { return static_cast<Intrinsic>(payload & 0xffff); }
  constexpr unsigned variant() const { return payload >> 16; }

  constexpr Operand with(Modifiers more) const {
    Operand result = *this;
    result.flags |= more;
    return result;
  }
  constexpr Operand withoutModifiers() const {
    Operand result = *this;
    result.flags = {};
    return result;
  }
  /// Some dwords of a value or register.
  constexpr Operand part(unsigned first, unsigned count = 1) const {
    Operand result = *this;
    if (isRegister())
      result.payload += first;
    else
      result.offset += first;
    result.dwords = count;
    return result;
  }
};
static_assert(sizeof(Operand) == 8);

constexpr Operand imm(int64_t value) {
  return {OperandKind::Immediate, static_cast<uint32_t>(value)};
}
constexpr Operand physical(Register first, unsigned dwords = 1) {
  return {OperandKind::Register, first, dwords};
}
constexpr Operand implicitUse(Operand operand) {
  return operand.with(OperandFlag::Implicit);
}
constexpr Operand implicitDef(Operand operand) {
  return operand.with({OperandFlag::Implicit, OperandFlag::ImplicitDef});
}

} // namespace swell
