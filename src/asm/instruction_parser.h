// Reads one instruction, or one VOPD pair, and encodes it.
#pragma once

#include "asm/assembly_matcher.h"
#include "asm/expression.h"

namespace swell {

struct ParsedInstruction {
  AssemblyStatement first;
  AssemblyStatement second; ///< The Y half of a VOPD pair, or else a statement with no opcode.
  Encoding encoding;
  /// The value of `encoding.unresolved`, if there is one: a branch's target or a literal.
  Expression unresolved;
  bool saysLong = false; ///< Its mnemonic has `_e64`.
  /// One more than the highest number that the text names.
  unsigned vgprs = 0;
  unsigned sgprs = 0;
};

class InstructionParser {
public:
  InstructionParser(const Subtarget& target, Expressions& expressions)
      : target_(target), expressions_(expressions), mnemonics_(target_) {}
  InstructionParser(const InstructionParser&) = delete;

  /// Takes the whole line. The result lasts until the next call. After an Error, the lexer stands
  /// where the fault is.
  ParsedInstruction& parse(AssemblyLexer& lexer) { return parse(lexer, lexer.peekName()); }
  /// The same, for a caller that has already found the name that comes next.
  ParsedInstruction& parse(AssemblyLexer& lexer, std::string_view name);

  const Subtarget& target() const { return target_; }

private:
  void parseWritten(AssemblyLexer& lexer, const Mnemonic& mnemonic);
  bool parsePlainOperand(AssemblyLexer& lexer);
  void parseOperand(AssemblyLexer& lexer, WrittenOperand& operand);
  void parseValue(AssemblyLexer& lexer, WrittenOperand& operand, bool insideBars);
  void parseRegisterList(AssemblyLexer& lexer, WrittenOperand& operand);
  bool parseRegister(AssemblyLexer& lexer, Operand& result);
  bool atModifier(AssemblyLexer lexer, bool isOperandDue) const;
  void parseModifier(AssemblyLexer& lexer);
  void parseHalf(AssemblyLexer& lexer, AssemblyStatement& half);

  const Subtarget target_;
  Expressions& expressions_;
  Mnemonics mnemonics_;
  WrittenInstruction written_;
  ParsedInstruction result_;
};

} // namespace swell
