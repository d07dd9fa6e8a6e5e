#include "optimize/memory_effects.h"

#include "analysis/aliasing.h"
#include "analysis/pointers.h"
#include "optimize/properties.h"
#include "target/intrinsics.h"

#include <algorithm>

namespace swell {

Regions regionsOf(AddressSpace space) {
  return space == AddressSpace::Flat      ? kAllRegions
         : space == AddressSpace::Private ? Regions(Region::Stack)
         : space == AddressSpace::Local   ? Regions(Region::Lds)
                                          : Regions(Region::Device);
}

Regions clobberedRegions(const Function& function, const Inst& inst) {
  constexpr Regions kShared = {Region::Lds, Region::Device};
  if (!mayChangeMemory(function, inst) || isLifetimeMarker(inst) ||
      (inst.opcode == Opcode::G_STORE && function.memory(inst).isSimple()))
    return {};
  if (inst.is(OpcodeFlag::ThroughPointer))
    return kShared | regionsOf(function.memory(inst).space);
  return inst.opcode == Opcode::G_INTRINSIC || inst.opcode == Opcode::G_FENCE ? kShared
                                                                              : kAllRegions;
}

void LoopEffects::addStore(const MemoryOperand& memory) {
  constexpr size_t kMaxStoreKinds = 8;
  auto* kind = std::ranges::find_if(stores, [&](const MemoryOperand& other) {
    return other.space == memory.space && other.object == memory.object &&
           other.scopes == memory.scopes;
  });
  if (kind != stores.end())
    kind->intersectAliasFacts(memory);
  else if (stores.size() < kMaxStoreKinds)
    stores.push_back(memory);
  else
    clobbered |= regionsOf(memory.space);
}

bool LoopEffects::mayOverwrite(const MemoryOperand& read) const {
  return !read.has(MemoryFlag::Invariant) &&
         (clobbered.hasAny(regionsOf(read.space)) ||
          std::ranges::any_of(stores,
                              [&](const MemoryOperand& store) { return mayAlias(store, read); }));
}

IndexedVector<LoopId, LoopEffects> findLoopEffects(const Function& function,
                                                   const LoopForest& loops) {
  IndexedVector<LoopId, LoopEffects> effects(loops.size());
  for (BlockId block : function.blocks.ids()) {
    LoopId loop = loops.loopOf(block);
    for (InstId id : loop ? std::span(function[block].insts) : std::span<const InstId>()) {
      const Inst& inst = function[id];
      if (inst.opcode != Opcode::G_STORE || !function.memory(inst).isSimple()) {
        effects[loop].clobbered |= clobberedRegions(function, inst);
        continue;
      }
      // An invariant load could have the same base, and then their types are not believed.
      MemoryOperand memory = function.memory(inst);
      if (Value base = splitPointer(function, inst.source(1)).base;
          !base || loops.loopOf(function.def(base).block) != loop)
        memory.typeTag = {};
      effects[loop].addStore(memory);
    }
  }
  // Inner loops come first.
  for (LoopId loop : loops.ids()) {
    if (LoopId parent = loops[loop].parent) {
      effects[parent].clobbered |= effects[loop].clobbered;
      for (const MemoryOperand& store : effects[loop].stores)
        effects[parent].addStore(store);
    }
  }
  return effects;
}

} // namespace swell
