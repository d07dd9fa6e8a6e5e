// The first step of encoding: each operand is checked and turned into the value of its field.
// encoder.cpp and memory_encoder.cpp then place the fields.
#pragma once

#include "asm/encoder.h"

#include <algorithm>

namespace swell {

/// What the two halves of a VOPD pair share: the literal and the scalar values that are read.
struct ScalarReads {
  bool hasLiteral = false;
  uint32_t literal = 0;
  Operand unresolved;
  unsigned registerCount = 0;
  std::array<uint32_t, 8> registers; ///< The first register, and above it the size.

  void addRegister(Register first, unsigned dwords) {
    uint32_t read = first | dwords << 16;
    auto end = registers.begin() + registerCount;
    if (first != reg::kNull && std::find(registers.begin(), end, read) == end)
      registers[registerCount++] = read;
  }
  unsigned count() const { return registerCount + (hasLiteral ? 1 : 0); }
};

class EncodedOperands {
public:
  EncodedOperands(const Inst& inst, const Subtarget& target, ScalarReads& reads);

  /// A register's field is its number as a 9-bit source, with an AGPR as the VGPR of that number.
  uint32_t operator[](OperandRole role) const { return fields_[static_cast<unsigned>(role)]; }
  /// For the fields that hold only VGPRs.
  uint32_t low(OperandRole role) const { return (*this)[role] & 0xff; }
  bool present(OperandRole role) const { return present_ >> static_cast<unsigned>(role) & 1; }
  uint32_t isAgpr(OperandRole role) const { return agprs_ >> static_cast<unsigned>(role) & 1; }
  /// An unsigned field.
  uint32_t bits(OperandRole role, unsigned width) const;
  uint32_t signedBits(OperandRole role, unsigned width) const;
  bool isShort() const { return row.format < Format::Vop3; }

  [[noreturn]] void refuse(std::string_view reason) const;

  const Inst& inst;
  const OpcodeInfo& row;
  const Subtarget& target;
  ScalarReads& reads;
  uint32_t number = 0;
  // One bit for each source; op_sel has a fourth for the result.
  uint32_t neg = 0;
  uint32_t abs = 0;
  uint32_t sext = 0;
  uint32_t opSel = 0;
  uint32_t opSelHi = 0;
  uint32_t clamp = 0;
  uint32_t outputModifier = 0;

private:
  [[noreturn]] void refuseOperand(std::string_view wanted) const;
  void setField(OperandRole role, uint32_t value);
  bool isPlainVgpr(Operand operand, const OperandInfo& expected) const;
  void readOperand(Operand operand, const OperandInfo& expected);
  uint32_t readField(Operand operand, const OperandInfo& expected);
  uint32_t readLabel(Operand operand);
  uint32_t readVectorRegister(Operand operand, const OperandInfo& expected);
  uint32_t readRegister(Operand operand, const OperandInfo& expected);
  bool isBufferOffset(const OperandInfo& expected) const;
  uint32_t readUnbussedSource(Register number, const OperandInfo& expected);
  uint32_t readConstant(Operand operand, const OperandInfo& expected);
  uint32_t useLiteral(Operand operand, OperandType type);
  uint32_t readModifiers(Operand operand, const OperandInfo& expected);
  bool takesClamp() const;
  void finishVector();

  size_t position_ = 0;
  std::array<uint32_t, kRoleCount> fields_{};
  uint64_t present_ = 0;
  uint64_t agprs_ = 0;
};

Encoding encodeMemory(const EncodedOperands& operands);

} // namespace swell
