// Selects what only moves bits about: copies, constants, merges and extensions.
#pragma once

#include "select/emitter.h"

namespace swell::selection {

void selectConstant(PieceMap& isel, const Inst& inst);
void keepInstruction(Emitter& isel, const Inst& inst);
void selectCopy(Emitter& isel, const Inst& inst);
Operand shiftRight(Emitter& isel, Operand piece, unsigned amount);
Operand extractBits(Emitter& isel, Operand piece, unsigned offset, unsigned width, bool isSigned);
/// A value of up to 32 bits, with its upper bits made good.
Operand extended(Emitter& isel, Value value, bool isSigned);
Operand pack(Emitter& isel, Operand low, Operand high);
void selectMerge(Emitter& isel, const Inst& inst);
void selectUnmerge(Emitter& isel, const Inst& inst);
void selectTruncate(Emitter& isel, const Inst& inst);
void selectExtend(Emitter& isel, const Inst& inst);

} // namespace swell::selection
