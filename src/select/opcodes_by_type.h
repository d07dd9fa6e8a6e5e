#pragma once

#include "mir/type.h"
#include "target/opcodes.h"

namespace swell::selection {

/// One operation's opcodes for 16, 32 and 64 bits, and for two halves.
struct OpcodesByType {
  Opcode half = Opcode::None;
  Opcode single = Opcode::None;
  Opcode wide = Opcode::None;
  Opcode packed = Opcode::None;

  Opcode operator[](Type type) const {
    if (type.isVector())
      return type == v2s16 ? packed : Opcode::None;
    return type.bits() == 16   ? half
           : type.bits() == 32 ? single
           : type.bits() == 64 ? wide
                               : Opcode::None;
  }
};

} // namespace swell::selection
