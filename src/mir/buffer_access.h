// A load, store or atomic through a buffer descriptor, which MIR can write in two ways: as an
// intrinsic, or once it is legal as a G_AMDGPU_BUFFER instruction.
#pragma once

#include "mir/function.h"

namespace swell {

struct BufferAccess {
  Intrinsic operation;   ///< The raw form, or SBufferLoad.
  bool isSigned = false; ///< A narrow load extends its sign.
  /// Positions of the operands that must be in SGPRs. A scalar load has no `scalarOffset`.
  unsigned descriptor = 0, scalarOffset = 0;
  Value index; ///< Only a structured buffer has one.
  Value offset;
  uint32_t fixedOffset = 0;
  uint32_t format = 0;
  uint32_t policy = 0;
};

/// Nothing, for any other instruction.
std::optional<BufferAccess> bufferAccess(const Function& function, const Inst& inst);

/// What a raw intrinsic does, as the generic atomic on a pointer, or None if it is not an atomic.
Opcode atomicOperation(Intrinsic operation);

/// The generic opcode for a raw intrinsic or SBufferLoad, or None if it has none.
Opcode bufferOpcode(Intrinsic operation, unsigned bits, bool hasHalves);

} // namespace swell
