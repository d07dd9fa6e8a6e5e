// Machine instructions as assembly text, which llvm-mc turns into the bytes that the encoder gives.
#pragma once

#include "mir/function.h"

namespace swell {

/// What names an instruction's symbols and blocks: their function, or one text for any of them.
struct OperandNames {
  const Function* function = nullptr;
  std::string_view text;
};

/// Appends an instruction on physical registers. With no names, a branch target must be an
/// immediate, as in the encoding.
void printInstruction(std::string& out, const Inst& inst, const Subtarget& target,
                      OperandNames names = {});
/// The same for a VOPD pair of 32-bit opcodes.
void printDual(std::string& out, const Inst& x, const Inst& y, const Subtarget& target,
               OperandNames names = {});

void printRegister(std::string& out, Register first, unsigned dwords);
/// Quoted where an assembler would need that.
void printSymbolName(std::string& out, std::string_view name);
/// In quotes, with escapes.
std::string stringLiteral(std::string_view text);
void printSymbol(std::string& out, const Module& module, const Symbol& symbol);
void printBlockLabel(std::string& out, const Function& function, BlockId block);

struct Global;
/// A private global's name has the prefix that keeps it out of a linked object.
std::string symbolName(const Global& global);

} // namespace swell
