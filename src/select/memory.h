// Selects loads, stores and atomics. Cache bits and waits come later, from the memory operand.
#pragma once

#include "select/addressing.h"
#include "select/emitter.h"

namespace swell::selection {

Value emitMemory(Emitter& isel, Opcode opcode, const MemoryFields& fields, MemoryId memory,
                 bool returnsValue = false);
void selectLoad(Emitter& isel, const Inst& inst);
/// If only a sign extension from `bits` uses a vector load of that many, makes the load extend it.
bool foldSignIntoLoad(PieceMap& isel, Value loaded, unsigned bits);
void selectStore(Emitter& isel, const Inst& inst);
Opcode atomicInstruction(const GenericView& isel, const Inst& inst, Opcode generic, Format format);
void selectAtomic(Emitter& isel, const Inst& inst);

} // namespace swell::selection
