// Selects integer arithmetic. Sums and products of 16 bits use the 32-bit instructions where those
// are shorter, since the junk above the low half cannot reach it.
#pragma once

#include "select/emitter.h"

namespace swell::selection {

Operand add(Emitter& isel, Operand a, Operand b);
void selectAdd(Emitter& isel, const Inst& inst);
void selectSubtract(Emitter& isel, const Inst& inst);
std::array<Operand, 2> addWide(Emitter& isel, Operand a, Operand low, Operand high);
void selectPointerAdd(Emitter& isel, const Inst& inst);
void selectMultiply(Emitter& isel, const Inst& inst);
Operand multiplyHigh(Emitter& isel, Operand a, Operand b, bool isSigned);
void selectMultiplyHigh(Emitter& isel, const Inst& inst);
void selectWideMultiplyAdd(Emitter& isel, const Inst& inst);
void selectSignedCarry(Emitter& isel, const Inst& inst);
void selectCarry(Emitter& isel, const Inst& inst);
void selectMinMax(Emitter& isel, const Inst& inst);
void selectAbsolute(Emitter& isel, const Inst& inst);
void selectSaturating(Emitter& isel, const Inst& inst);

} // namespace swell::selection
