// The vector ALU as pure functions of lanes, chosen by base opcode, so that every encoding of an
// instruction, and any interpreter, shares one definition.
#pragma once

#include "emulator/lane_operation.h"
#include "target/opcodes.h"

namespace swell::emulator {

/// `run` is null if the opcode is not a function of one lane's sources.
LaneOperation findVectorOperation(Opcode base);

/// The same for a scalar float instruction, or a vector one that works on scalars.
LaneOperation findScalarFloatOperation(Opcode base);

/// The dot products of 8- or 4-bit elements whose neg modifiers say which sources are signed.
LaneOperation mixedSignDot(unsigned width, bool firstSigned, bool secondSigned);

// The tables behind findVectorOperation.
struct VectorRow {
  Opcode opcode;
  LaneOperation operation;
};
LaneOperation findIntegerOperation(Opcode base);
LaneOperation findFloatOperation(Opcode base);

} // namespace swell::emulator
