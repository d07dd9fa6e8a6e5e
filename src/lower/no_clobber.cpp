// The scalar cache does not see a kernel's own stores, so a scalar load is right only for memory
// that is as it was at the launch. This finds the loads that no store to their object can precede.
#include "lower/passes.h"
#include "target/intrinsics.h"

namespace swell {
namespace {

using enum Opcode;

/// A set of objects, by their numbers modulo its size.
using ObjectSet = uint64_t;
constexpr unsigned kObjectBits = 63;
/// Not an object: an atomic or volatile read, which may have seen another wave's signal.
constexpr ObjectSet kHasPolled = ObjectSet{1} << kObjectBits;
constexpr ObjectSet kEverything = ~kHasPolled;
constexpr unsigned kMaxSweeps = 16;

ObjectSet objectsOf(const MemoryOperand& memory) {
  return memory.object == 0 ? kEverything : ObjectSet{1} << memory.object % kObjectBits;
}

bool mayBeGlobal(AddressSpace space) {
  return space != AddressSpace::Local && space != AddressSpace::Private &&
         space != AddressSpace::Region;
}

/// What may have been written once an instruction has run.
ObjectSet after(const Function& function, const Inst& inst, ObjectSet written) {
  if (inst.opcode == G_SI_CALL || (inst.opcode == INLINEASM && inst.has(InstFlag::SideEffects)) ||
      (inst.opcode == G_INTRINSIC && has(inst.intrinsic(), IntrinsicFlag::WritesMemory)))
    return ~ObjectSet{0};
  if (!inst.memory)
    return written;
  const MemoryOperand& memory = function.memory(inst);
  if (isAccess(inst) && inst.is(OpcodeFlag::MayStore) && mayBeGlobal(memory.space))
    written |= objectsOf(memory);
  if (isAccess(inst) && inst.defCount > 0 && !memory.isSimple())
    written |= kHasPolled;
  // An acquire that pairs with another wave's release shows that wave's stores, wherever they are.
  bool acquires = memory.failureOrdering >= Ordering::Acquire ||
                  (memory.ordering >= Ordering::Acquire && memory.ordering != Ordering::Release);
  if (acquires && (written & kHasPolled))
    written |= kEverything;
  return written;
}

} // namespace

void markUnclobberedLoads(Function& function) {
  if (!function.info.isEntry())
    return;
  IndexedVector<BlockId, SmallVector<InstId, 4>> relevant(function.blocks.size());
  for (BlockId block : function.blocks.ids())
    for (InstId id : function[block].insts)
      if (const Inst& inst = function[id];
          inst.memory || inst.opcode == G_SI_CALL || inst.has(InstFlag::SideEffects))
        relevant[block].push_back(id);

  IndexedVector<BlockId, ObjectSet> onEntry(function.blocks.size());
  bool changed = true;
  for (unsigned round = 0; std::exchange(changed, false); ++round) {
    if (round == kMaxSweeps)
      return;
    for (BlockId block : function.blocks.ids()) {
      ObjectSet written = onEntry[block];
      for (InstId id : relevant[block])
        written = after(function, function[id], written);
      for (BlockId successor : function[block].successors) {
        changed |= successor <= block && (written & ~onEntry[successor]) != 0;
        onEntry[successor] |= written;
      }
    }
  }

  for (BlockId block : function.blocks.ids()) {
    ObjectSet written = onEntry[block];
    for (InstId id : relevant[block]) {
      const Inst& inst = function[id];
      if (inst.opcode == G_LOAD) {
        MemoryOperand& memory = function.memoryOperands[inst.memory];
        if (memory.space == AddressSpace::Global && memory.isSimple() &&
            (written & objectsOf(memory)) == 0)
          memory.flags.set(MemoryFlag::NoClobber);
      }
      written = after(function, inst, written);
    }
  }
}

} // namespace swell
