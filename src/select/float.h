// Selects floating-point arithmetic and conversions.
#pragma once

#include "select/emitter.h"

namespace swell::selection {

bool maximumCanonicalizes(const GenericView& isel, Type source);
void selectFloat(Emitter& isel, const Inst& inst);
void defineClamped(Emitter& isel, const Inst& inst, Value source);
void selectFloatAdd(Emitter& isel, const Inst& inst);
void selectFloatMinMax(Emitter& isel, const Inst& inst);
void selectFloatSign(Emitter& isel, const Inst& inst);
void selectConversion(Emitter& isel, const Inst& inst);

} // namespace swell::selection
