// What the printer and the parser both know about assembly text: the order of an instruction's
// operands, and the names of registers, fields and constants.
#pragma once

#include "mir/instruction.h"
#include "support/small_vector.h"

namespace swell {

/// One of the operands between commas.
struct SyntaxSlot {
  enum Kind : uint8_t { Stored, Vcc, Off, ImageAddresses } kind;
  uint8_t index = 0; ///< For Stored.
};
SmallVector<SyntaxSlot> syntaxSlots(Opcode opcode);

/// A field written after the operands, as `name` or `name:value`.
struct NamedField {
  OperandRole role;
  std::string_view name;
  enum Style : uint8_t { Bit, Decimal, Hexadecimal } style;
  uint8_t bit = 0;         ///< For Bit.
  bool isRequired = false; ///< Written even when it is zero.
};
/// In the order in which an assembler wants them.
std::span<const NamedField> namedFields();

struct NamedRegister {
  std::string_view name;
  Register first;
  uint8_t dwords; ///< 0 if any size will do.
};
std::span<const NamedRegister> namedRegisters();

/// A range of DPP16's control field, written `name:N` for N from `low` to `high`, or as a bare
/// name.
struct DppPattern {
  std::string_view name;
  uint16_t base;
  uint8_t low;
  uint8_t high;
};
std::span<const DppPattern> dppPatterns();
constexpr unsigned kLastQuadPermutation = 0xff;
/// Null for a quad permutation, and for a value that means nothing.
const DppPattern* findDppPattern(unsigned control);

/// The values of `dim:`, without "SQ_RSRC_IMG_".
std::span<const std::string_view> imageDimensionNames();

/// The address operands of an image instruction.
std::span<const Operand> imageAddresses(const Inst& inst);

constexpr bool isSource(OperandRole role) {
  return role >= OperandRole::Src0 && role <= OperandRole::Src2;
}
constexpr unsigned sourceNumber(OperandRole role) {
  return static_cast<unsigned>(role) - static_cast<unsigned>(OperandRole::Src0);
}

/// The entries of `op_sel:[...]`: the sources' positions, then for VOP3 the result's, or -1.
SmallVector<int, 4> opSelOperands(Opcode opcode);

} // namespace swell
