#include "frontend/local_values.h"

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

void LocalValues::replaceStandIns(Function& function) const {
  if (resolutions_.empty())
    return;
  IndexedVector<Value, Value> replacements(function.values.size());
  for (auto [standIn, value] : resolutions_)
    replacements[standIn] = value;
  // A cast that needs no code can resolve one stand-in to another. Only unreachable code, which
  // has gone, can make a cycle of them.
  auto resolved = [&](Value value) {
    Value last = value;
    while (replacements[last])
      last = replacements[last];
    while (value != last)
      value = std::exchange(replacements[value], last);
    return last;
  };
  for (const Block& block : function.blocks)
    for (InstId id : block.insts)
      for (Operand& use : function[id].uses())
        if (use.isValue() && replacements[use.value()])
          use = resolved(use.value());
}

} // namespace swell
