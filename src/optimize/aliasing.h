// What generic pointers add to the alias query: a base and a constant offset.
#pragma once

#include "analysis/aliasing.h"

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

} // namespace swell
