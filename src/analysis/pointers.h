// What a generic pointer is a constant offset from.
#pragma once

#include "mir/function.h"

namespace swell {

/// Two with one base are the same address only if their offsets are the same.
struct SplitPointer {
  Value base; ///< None for a constant address.
  int64_t offset = 0;
};

inline SplitPointer splitPointer(const Function& function, Value pointer) {
  const Inst& def = function.def(pointer);
  Value constant = def.opcode == Opcode::G_PTR_ADD ? def.source(1) : pointer;
  std::optional<uint64_t> bits = function.constantOf(constant);
  int64_t offset = bits ? signExtend(*bits, function.type(constant).bits()) : 0;
  // Far from the ends of the range, offsets that differ are addresses that differ.
  if (!bits || !fitsSigned(offset, 30))
    return {pointer};
  return {def.opcode == Opcode::G_PTR_ADD ? def.source(0) : Value(), offset};
}

/// A fixed place in a stack object or a variable, which may be reached through a flat pointer.
struct ObjectAddress {
  const Inst* object = nullptr; ///< Its G_FRAME_INDEX or G_GLOBAL_VALUE, or null if it has none.
  int64_t offset = 0;

  /// Are so many bytes from here inside a stack object? With none, its end counts too.
  bool isInStackObject(const Function& function, unsigned bytes = 0) const {
    return object && object->opcode == Opcode::G_FRAME_INDEX && offset >= 0 &&
           offset + bytes <= function.frame[(*object)[1].frameSlot()].bytes;
  }
};

inline ObjectAddress objectAddressOf(const Function& function, Value pointer) {
  SplitPointer outer = splitPointer(function, pointer);
  if (outer.base && function.type(pointer).addressSpace() == AddressSpace::Flat &&
      function.def(outer.base).opcode == Opcode::G_ADDRSPACE_CAST) {
    SplitPointer inner = splitPointer(function, function.def(outer.base).source(0));
    outer = {inner.base, inner.offset + outer.offset};
  }
  const Inst* def = outer.base ? &function.def(outer.base) : nullptr;
  if (def && def->opcode == Opcode::G_GLOBAL_VALUE)
    return {def, outer.offset + function.symbols[(*def)[1].symbol()].offset};
  return def && def->opcode == Opcode::G_FRAME_INDEX ? ObjectAddress{def, outer.offset}
                                                     : ObjectAddress();
}

} // namespace swell
