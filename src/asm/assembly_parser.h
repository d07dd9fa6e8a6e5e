// Parses assembly text: instructions, labels and comments. Directives and symbols are refused.
#pragma once

#include "mir/instruction.h"
#include "support/small_vector.h"

#include <vector>

namespace swell {

/// A label, or an instruction that the encoder accepts.
struct AssemblyStatement {
  Opcode opcode = Opcode::None; ///< None for a label.
  InstFlags flags;
  /// A branch's target is a Block operand, whose index is that of the label's statement.
  SmallVector<Operand> operands;

  bool isLabel() const { return opcode == Opcode::None; }
  /// Lasts as long as this statement stays where it is.
  Inst view() { return {opcode, info(opcode).defCount, flags, operands.data(), operands.size()}; }
};

/// Throws an Error, with no location, that quotes the line at fault.
std::vector<AssemblyStatement> parseAssembly(std::string_view text, const Subtarget& target);

} // namespace swell
