// The steps of `prepare`. Each takes and leaves a function in SSA form with its blocks sorted.
#pragma once

#include "mir/function.h"

namespace swell {

/// Removes branches that cannot be taken, and joins blocks that always run one after the other.
void simplifyGraph(Function& function);

/// Gives flat accesses the address space that their pointers are known to be in.
void inferAddressSpaces(Function& function);

/// Folds constants and identities, puts addresses in their best form, and reuses results.
/// Returns whether it left a branch on a constant.
bool numberValues(Function& function);

/// Turns stack objects whose addresses go nowhere else into values. Returns whether there were any.
/// Dead code can keep an object in memory, so remove it first.
bool promoteStackObjects(Function& function);

/// Marks a kernel's loads of global memory that nothing in the kernel can have written.
void markUnclobberedLoads(Function& function);

/// Joins neighbouring loads, and neighbouring stores, within each block.
void mergeAccesses(Function& function);

/// Moves a computation to the one later block that uses it.
void sinkInstructions(Function& function);

/// Does the instruction only compute its results from its operands, in each lane by itself?
bool isPure(const Inst& inst);

/// The position, among the sources, of the pointer of a load, store or atomic.
inline unsigned pointerPosition(const Inst& access) {
  return access.opcode == Opcode::G_STORE ? 1 : 0;
}

inline bool isAccess(const Inst& inst) {
  return inst.memory && inst.opcode != Opcode::G_FENCE && inst.opcode != Opcode::G_INTRINSIC;
}

} // namespace swell
