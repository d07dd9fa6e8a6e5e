// Splits loads and stores into the sizes that instructions have, and lowers pointer arithmetic
// and casts between address spaces.
#pragma once

#include "lower/legalize/legal_builder.h"

namespace swell::legalization {

/// The bits of the next access, of what remains.
unsigned nextAccessBits(const Subtarget& target, const MemoryOperand& remaining, bool isLoad,
                        SourceLocation location);
Value legalPointer(LegalBuilder& mir, Value pointer);
Value load(LegalBuilder& mir, Opcode opcode, Type resultType, Value pointer, MemoryOperand memory);
void store(LegalBuilder& mir, Value value, Value pointer, MemoryOperand memory);
Results lowerCompareSwap(LegalBuilder& mir, const Inst& inst);
void lowerMemoryCopy(LegalBuilder& mir, const Inst& inst);
Results lowerPointerAdd(LegalBuilder& mir, const Operation& operation);
Value aperture(LegalBuilder& mir, AddressSpace space);
Results lowerAddressSpaceCast(LegalBuilder& mir, const Operation& operation);

} // namespace swell::legalization
