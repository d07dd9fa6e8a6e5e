// Alias analysis: whether two accesses can touch the same bytes. The optimiser, the scheduler and
// the wait pass all ask here.
#pragma once

#include "mir/function.h"

namespace swell {

inline bool isOwnMemory(AddressSpace space) {
  return space == AddressSpace::Local || space == AddressSpace::Private;
}

/// As far as their address spaces, objects, alias scopes and types tell. Ordering is the caller's
/// concern.
///
/// GPU code often puns types through a cast, which works under LLVM because TBAA is asked last. So
/// types are not believed on the stack, nor where the caller sees that both have one base pointer.
inline bool mayAlias(const MemoryOperand& a, const MemoryOperand& b, bool haveOneBase = false) {
  if (a.has(MemoryFlag::Invariant) || b.has(MemoryFlag::Invariant) ||
      (a.object != 0 && b.object != 0 && a.object != b.object) || a.scopes.excludes(b.scopes))
    return false;
  if (a.typeTag.excludes(b.typeTag) && !haveOneBase && a.space != AddressSpace::Private &&
      b.space != AddressSpace::Private)
    return false;
  return a.space == b.space || a.space == AddressSpace::Flat || b.space == AddressSpace::Flat ||
         (!isOwnMemory(a.space) && !isOwnMemory(b.space));
}

/// Of two generic accesses, whose constant offsets from one base tell more. The first may have no
/// pointer.
bool mayOverlap(const Function& function, Value a, const MemoryOperand& first, Value b,
                const MemoryOperand& second);

/// The description of a machine instruction's access, or null if it must keep its order with every
/// other. That of a load to LDS is of the LDS that it writes.
const MemoryOperand* reorderableAccess(const Function& function, const Inst& inst);

/// Must two machine instructions keep their order, if one of them writes? Before allocation this
/// also tells apart constant offsets from one address.
bool mayAlias(const Function& function, const Inst& a, const Inst& b);

} // namespace swell
