// The intrinsics that need more than their operands in registers, and buffer accesses.
#pragma once

#include "lower/legalize/legal_builder.h"
#include "mir/buffer_access.h"

namespace swell::legalization {

/// Gives nothing, and emits nothing, for an intrinsic that stays.
Value lowerIntrinsic(LegalBuilder& mir, const Inst& inst);
/// Gives what is loaded, if anything. An access with no generic opcode stays, and gives no results;
/// it only gains its memory operand.
std::optional<Results> lowerBufferAccess(LegalBuilder& mir, Inst& inst, const BufferAccess& access);

} // namespace swell::legalization
