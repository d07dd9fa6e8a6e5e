// Questions about generic instructions that several passes ask.
#pragma once

#include "mir/function.h"

namespace swell {

/// Does the instruction only compute its results from its operands, in each lane by itself?
bool isPure(const Inst& inst);

/// Does what it does depend on which lanes run it together?
bool isConvergent(const Inst& inst);

/// Does it only rename bits, or become a modifier or an offset of its users?
bool isFree(const Function& function, const Inst& inst);

/// Could a load give something else after it than before, through this wave's writes or another's?
bool mayChangeMemory(const Function& function, const Inst& inst);

/// The position, among the sources, of the pointer of a load, store or atomic.
inline unsigned pointerPosition(const Inst& access) {
  return access.opcode == Opcode::G_STORE ? 1 : 0;
}

inline bool isAccess(const Inst& inst) {
  return inst.memory && inst.opcode != Opcode::G_FENCE && inst.opcode != Opcode::G_INTRINSIC;
}

inline bool isLifetimeMarker(const Inst& inst) {
  return inst.opcode == Opcode::LIFETIME_START || inst.opcode == Opcode::LIFETIME_END;
}

} // namespace swell
