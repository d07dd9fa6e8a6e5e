// Machine instructions to bytes. What the hardware cannot encode is an Error at the
// instruction's location, so nothing is ever truncated to fit.
#pragma once

#include "mir/instruction.h"
#include "target/inline_constants.h"

#include <array>

namespace swell {

constexpr unsigned kRoleCount = static_cast<unsigned>(OperandRole::D16) + 1;
/// In a VGPR's number, in a 32-bit encoding of an instruction that names halves.
constexpr unsigned kHighHalf = 0x80;
/// What a VOP2 instruction's number gains in the 64-bit encoding.
constexpr unsigned kVop2InVop3 = 0x100;
/// The VOP3P instruction that goes before a scaled MFMA.
constexpr unsigned kScalePrefixNumber = 0x2c;

struct Encoding {
  std::array<uint32_t, 5> words{};
  unsigned size = 0; ///< In words.
  /// A symbol or block, whose place is the last word: all of it for a literal, or the low half of
  /// a branch. A block as a literal is its distance in bytes from the start of the instruction.
  Operand unresolved;
};

Encoding encode(const Inst& inst, const Subtarget& target);
/// A VOPD pair of 32-bit opcodes.
Encoding encodeDual(const Inst& x, const Inst& y, const Subtarget& target);

/// Distinct SGPRs and literals that this vector instruction may read.
unsigned constantBusLimit(Opcode opcode, const Subtarget& target);

/// Marks an immediate from assembly text as the literal's own bits, however the hardware extends
/// it.
constexpr OperandFlag kRawLiteral = OperandFlag::Sext;

/// An inline constant that an Operand has no bits for, as if it were a register of that number.
constexpr Operand inlineSource(unsigned field) {
  return physical(field);
}

inline uint64_t constantBits(Operand constant) {
  if (constant.has(kRawLiteral))
    return constant.payload;
  return constant.isImmediate() ? constant.immediate() : uint64_t{constant.payload} << 32;
}

inline OperandType constantType(Operand constant, const OperandInfo& expected) {
  if (expected.type != OperandType::Mixed)
    return expected.type;
  return constant.has(OperandFlag::OpSelHi) ? OperandType::F16 : OperandType::F32;
}

inline uint32_t literalBits(Operand constant, OperandType type) {
  return OperandInfo{.type = type}.is16Bit() ? constant.payload & 0xffff : constant.payload;
}

/// Assembly text has no way to put neg or abs on a double's literal, so they go into its sign.
inline Operand withSignFolded(Operand operand, const Subtarget& target) {
  constexpr uint32_t kSign = 1u << 31;
  if (operand.kind != OperandKind::HighImmediate ||
      isInlineConstant(constantBits(operand), OperandType::F64, target))
    return operand;
  operand.payload &= operand.has(OperandFlag::Abs) ? ~kSign : ~0u;
  operand.payload ^= operand.has(OperandFlag::Neg) ? kSign : 0;
  return operand.withoutModifiers();
}

/// For an atomic, GLC says only whether it returns a value.
inline unsigned effectiveCachePolicy(Opcode opcode, unsigned policy) {
  if (!has(opcode, OpcodeFlag::Atomic))
    return policy;
  return (policy & ~cache::kGlc) | (has(opcode, OpcodeFlag::AtomicReturn) ? cache::kGlc : 0);
}

} // namespace swell
