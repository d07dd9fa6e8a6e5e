// Finds the variant of an instruction that takes the operands and modifiers as they were written.
#pragma once

#include "asm/assembly_parser.h"

namespace swell {

struct WrittenOperand {
  enum Kind : uint8_t { Registers, Integer, Float, Off, Label } kind = Integer;
  Operand::Modifiers modifiers;
  SmallVector<Operand, 1> registers; ///< More than one only for a list in brackets.
  int64_t integer = 0;
  double real = 0;
};

/// `name`, `name:value` or `name:[a,b,...]`. A bare name has the value 1.
struct WrittenModifier {
  std::string_view name;
  int64_t value = 1;
  SmallVector<unsigned> list;
};

struct WrittenInstruction {
  std::string mnemonic; ///< In lower case, with any `_e32` or the like.
  std::vector<WrittenOperand> operands;
  std::vector<WrittenModifier> modifiers;
};

AssemblyStatement matchInstruction(const WrittenInstruction& written, const Subtarget& target);

} // namespace swell
