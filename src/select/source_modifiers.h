// Folds negations, magnitudes and the choice of a half into the sources of a vector instruction.
#pragma once

#include "select/operand_former.h"

namespace swell::selection {

Operand foldHighHalf(const PieceMap& isel, Operand piece);
Operand foldModifiers(OperandFormer& isel, Operand operand, Opcode opcode,
                      const OperandInfo& wanted);

} // namespace swell::selection
