// The ways in which a vector ALU instruction takes its sources.
#pragma once

#include "emulator/step.h"
#include "emulator/wave.h"

namespace swell::emulator {

enum class VectorForm : uint8_t { Plain, SubDword, Mixed, PackedDwords, Packed, Dot };

/// The step must have its operands, modifiers and operation.
void chooseVectorHandler(VectorForm form, Step& step, unsigned waveSize);
/// Fills in `step.bound`, from its operands and modifiers.
void bindOperands(Step& step, unsigned waveSize);

// For what an operation cannot do in place: a plain instruction, and one block of it.
void executeGenerally(Wave& wave, const Step& step);
uint32_t executeBlock(Wave& wave, const Step& step, unsigned firstLane);

inline void writeMask(Wave& wave, const Step& step, uint64_t mask) {
  wave.write(step.maskResult, mask);
  if (step.writesExec)
    wave.write(Location::scalar(kExec, wave.laneCount / 32), mask);
}

/// Four sums, each of one window of the first source, in four dwords.
void executeWideQuadSum(Wave& wave, const Step& step);

} // namespace swell::emulator
