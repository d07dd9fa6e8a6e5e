// Turns machine code back into opcodes and operands, in the form that the compiler holds them.
// The opcode table says which operands an instruction has; this knows where each generation puts
// their fields.
#pragma once

#include "mir/instruction.h"

#include <array>
#include <optional>

namespace swell {

/// The operands are those of operandInfo(), then an image instruction's addresses. A branch target
/// is an immediate: the signed distance in dwords from the next instruction.
struct DecodedInst {
  static constexpr size_t kMaximumOperands = 26;

  Opcode opcode = Opcode::None;
  InstFlags flags;
  unsigned operandCount = 0;
  std::array<Operand, kMaximumOperands> operands{};
  /// All 64 bits of each constant operand; an Operand cannot hold every one of them.
  std::array<uint64_t, kMaximumOperands> constants{};
  /// A bit for each operand that is an inline constant.
  uint32_t inlineConstants = 0;

  /// The operand with that role; of kind None if the opcode has none.
  Operand operator[](OperandRole role) const {
    const int index = operandIndex(opcode, role);
    return index < 0 ? Operand() : operands[index];
  }

  /// An immediate field, or zero if the opcode has none.
  uint32_t field(OperandRole role) const { return (*this)[role].payload; }

  /// An instruction whose operands are those of this object.
  Inst view() { return {opcode, info(opcode).defCount, flags, operands.data(), operandCount}; }
};

struct Decoded {
  DecodedInst first;
  /// The Y half of a VOPD pair.
  std::optional<DecodedInst> second;
  /// In bytes.
  unsigned size = 0;
};

/// Decodes the instruction at the start of `bytes`. Empty if it is cut short, or is none that the
/// opcode table has for this processor.
std::optional<Decoded> decode(std::span<const uint8_t> bytes, const Subtarget& target);

/// What an image instruction's address registers hold, in order.
struct ImageAddressLayout {
  /// Dwords before the coordinates: the texel offset (first, if any), bias, reference, derivatives.
  unsigned leadingDwords = 0;
  /// The coordinates, with any slice, sample, level or clamp; 16 bits each with A16.
  unsigned components = 0;
  unsigned dwords = 0;
  bool hasOffset = false;
  bool compares = false;
};

ImageAddressLayout imageAddressLayout(Opcode opcode, unsigned dimension, bool a16);

} // namespace swell
