// Finds the variant of an instruction that takes the operands and modifiers as they were written.
#pragma once

#include "asm/encoder.h"
#include "asm/mnemonics.h"

namespace swell {

/// A label, or an instruction that the encoder accepts.
struct AssemblyStatement {
  Opcode opcode = Opcode::None; ///< None for a label.
  InstFlags flags;
  /// A branch's target is a Block operand, and any other expression that is not yet known a Symbol.
  SmallVector<Operand, 16> operands;

  bool isLabel() const { return opcode == Opcode::None; }
  /// Lasts as long as this statement stays where it is.
  Inst view() { return {opcode, info(opcode).defCount, flags, operands.data(), operands.size()}; }
};

struct WrittenOperand {
  enum Kind : uint8_t { Register, List, Integer, Float, Off, Unresolved } kind = Integer;
  Operand::Modifiers modifiers;
  bool isLiteral = false; ///< In `lit()`.
  bool isKnown = false;   ///< Unresolved, but `integer` has its value.
  uint32_t node = 0;      ///< Of an Unresolved expression.
  uint32_t firstListed = 0;
  uint32_t listedCount = 0;
  Operand physical;
  int64_t integer = 0;
  double real = 0;
};

/// `name`, `name:value` or `name:[a,b,...]`. A bare name has the value 1.
struct WrittenModifier {
  std::string_view name;
  int64_t value = 1;
  size_t count = 0;
  std::array<uint8_t, 8> list{};
};

struct WrittenInstruction {
  SmallVector<WrittenOperand> operands;
  SmallVector<WrittenModifier> modifiers;
  SmallVector<Operand> listed; ///< The registers of each List.
};

/// Throws unless each register follows the one before.
Operand joinRegisters(std::span<const Operand> registers);

/// A constant in `lit()` takes a literal even where it could be inline. To the encoder it is a
/// symbol, whose payload is the literal and whose size holds the constant's kind.
constexpr Operand forcedLiteral(Operand constant) {
  return {OperandKind::Symbol, constant.payload, static_cast<unsigned>(constant.kind)};
}
constexpr bool isForcedLiteral(Operand operand) {
  return operand.isSymbol() && operand.dwords != 0;
}
constexpr Operand unforcedLiteral(Operand operand) {
  return Operand(static_cast<OperandKind>(operand.dwords), operand.payload).with(operand.flags);
}

/// Takes the first form that the encoder accepts. Half of a pair is left for encodeDual.
Encoding matchInstruction(const Mnemonic& mnemonic, const WrittenInstruction& written,
                          const Subtarget& target, AssemblyStatement& result);

} // namespace swell
