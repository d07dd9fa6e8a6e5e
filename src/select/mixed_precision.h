// Folds conversions between f32 and the 16-bit formats into mixed-precision multiply-adds, and into
// the instructions that convert two values and pack them.
#pragma once

#include "select/emitter.h"

namespace swell::selection {

bool canMixPrecisions(const GenericView& isel);
const Inst* matchWidenedHalf(const PieceMap& isel, Operand source);
Value emitMixed(Emitter& isel, Opcode opcode, std::array<Operand, 3> terms, Operand kept = {});
Value matchMixedArithmetic(Emitter& isel, Opcode opcode, Operand a, Operand b);
std::optional<std::array<Operand, 3>> matchMixedTerms(const GenericView& isel, Value single);
Value matchJoinedConversions(Emitter& isel, const Inst& inst);
Value matchBFloatConversion(Emitter& isel, const Inst& inst);
Value matchConvertedPair(Emitter& isel, Value low, Value high);

} // namespace swell::selection
