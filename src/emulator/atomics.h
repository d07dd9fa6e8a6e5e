// The read-modify-write operations that LDS, global, buffer and image atomics share.
#pragma once

#include "emulator/float_format.h"
#include "target/opcode_facts.h"

namespace swell::emulator {

using Atomic = AtomicAction;

struct AtomicOperands {
  uint64_t old;
  uint64_t data;
  /// The value to compare with, or the second datum.
  uint64_t second;
  /// 4 or 8.
  unsigned bytes;
  bool inLds;
  FloatMode mode;
  /// Whether the cache's adder flushes the floats that it is given, whatever the mode.
  bool adderFlushes = true;
};

/// The value that the operation leaves in memory.
uint64_t applyAtomic(Atomic atomic, const AtomicOperands& operands);

} // namespace swell::emulator
