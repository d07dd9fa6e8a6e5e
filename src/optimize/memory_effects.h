// What an instruction, or a whole loop, may do to memory.
#pragma once

#include "analysis/loops.h"

namespace swell {

/// Parts of memory that no access but a flat one can share.
enum class Region : uint8_t { Stack, Lds, Device };
using Regions = Flags<Region, uint8_t>;
constexpr Regions kAllRegions = {Region::Stack, Region::Lds, Region::Device};

Regions regionsOf(AddressSpace space);

/// The regions where a load could give anything after this instruction. A simple store has none,
/// since its memory operand says more. Other waves cannot write a lane's stack.
Regions clobberedRegions(const Function& function, const Inst& inst);

struct LoopEffects {
  /// Its simple stores, with those that differ only in their types as one.
  SmallVector<MemoryOperand, 2> stores;
  Regions clobbered;

  void addStore(const MemoryOperand& memory);
  bool mayOverwrite(const MemoryOperand& read) const;
};

/// Those of each loop include those of the loops in it.
IndexedVector<LoopId, LoopEffects> findLoopEffects(const Function& function,
                                                   const LoopForest& loops);

} // namespace swell
