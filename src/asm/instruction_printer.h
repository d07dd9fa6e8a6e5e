// Machine instructions as assembly text, which llvm-mc turns into the bytes that the encoder gives.
#pragma once

#include "mir/function.h"

namespace swell {

/// Appends an instruction on physical registers. `function` names its symbols and blocks; without
/// one, a branch target must be an immediate, as in the encoding.
void printInstruction(std::string& out, const Inst& inst, const Subtarget& target,
                      const Function* function = nullptr);
/// The same for a VOPD pair of 32-bit opcodes.
void printDual(std::string& out, const Inst& x, const Inst& y, const Subtarget& target,
               const Function* function = nullptr);

void printRegister(std::string& out, Register first, unsigned dwords);
/// Quoted where an assembler would need that.
void printSymbolName(std::string& out, std::string_view name);
void printSymbol(std::string& out, const Module& module, const Symbol& symbol);
void printBlockLabel(std::string& out, const Function& function, BlockId block);

struct Global;
/// A private global's name has the prefix that keeps it out of a linked object.
std::string symbolName(const Global& global);

} // namespace swell
