#include "read/local_values.h"

#include "analysis/dominators.h"

namespace swell {

void LocalValues::checkAllDefined() const {
  for (const Slot& slot : slots_)
    if (!slot.isDefined)
      fail(slot.firstUse, "this {} is never defined", slot.isLabel ? "label" : "value");
}

void LocalValues::checkDominance(const Function& function,
                                 const IndexedVector<BlockId, BlockId>& numbers) const {
  if (uses_.empty())
    return;
  DominatorTree dominators(function);
  for (const Use& use : uses_) {
    BlockId user = numbers[use.block];
    BlockId definer = numbers[slots_[use.slot].block];
    if (user && (!definer || (definer == user ? use.early : !dominators.dominates(definer, user))))
      fail(use.location, "this value's definition does not dominate this use");
  }
}

} // namespace swell
