// The ways in which a vector ALU instruction takes its sources.
#pragma once

#include "emulator/step.h"

namespace swell::emulator {

enum class VectorForm : uint8_t { Plain, SubDword, Mixed, PackedDwords, Packed, Dot };

/// The step must have its operands, modifiers and operation.
Step::Handler vectorHandler(VectorForm form, const Step& step, unsigned waveSize);

/// Four sums, each of one window of the first source, in four dwords.
void executeWideQuadSum(Wave& wave, const Step& step);

} // namespace swell::emulator
