// Addressing modes: how much of an address an instruction's own fields can hold.
#pragma once

#include "select/emitter.h"

namespace swell::selection {

/// The operands of a memory instruction, by role.
struct MemoryFields {
  Variant variant = Variant::Plain;
  Operand vectorAddress;
  Operand scalarAddress;
  Operand scalarOffset;
  int32_t offset = 0;
  int32_t secondOffset = 0;
  Operand data;
  Operand secondData;
  uint32_t cachePolicy = 0;
  bool isSwizzled = false;
  uint32_t bufferFormat = 0;
};

struct BaseAndOffset {
  Value base;
  int64_t offset = 0;
  bool staysInObject = true;
};

BaseAndOffset splitAddress(const GenericView& isel, Value pointer, int64_t extra);
Operand offsetPointer(Emitter& isel, Value pointer, int64_t offset, Bank bank);
Operand widePointer(OperandFormer& isel, Value pointer);
MemoryFields globalAddress(Emitter& isel, Value pointer, int64_t extra);
MemoryFields localAddress(Emitter& isel, Value pointer, int64_t extra, uint32_t limit);
MemoryFields address(Emitter& isel, Value pointer, AddressSpace space, int64_t extra = 0);

} // namespace swell::selection
