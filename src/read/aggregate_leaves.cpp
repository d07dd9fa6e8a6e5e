#include "read/aggregate_leaves.h"

#include <algorithm>

namespace swell {

uint32_t AggregateLeaves::spanOf(IrValue aggregate) {
  uint32_t span = 1;
  while (span < aggregate.type->leafCount)
    span *= kFanOut;
  return span;
}

AggregateLeaves::Tree AggregateLeaves::addRun(std::span<const Value> leaves) {
  auto run = static_cast<Tree>(leaves_.size());
  leaves_.insert(leaves_.end(), leaves.begin(), leaves.end());
  return run;
}

Value AggregateLeaves::at(IrValue aggregate, uint32_t index) const {
  Tree tree = aggregate.value.index;
  for (uint32_t span = tree & kIsNode ? spanOf(aggregate) : 0; tree & kIsNode; index %= span) {
    span /= kFanOut;
    tree = nodes_[tree & ~kIsNode][index / span];
  }
  return leaves_[tree + index];
}

ValueList AggregateLeaves::list(IrValue aggregate, uint32_t first, uint32_t count) const {
  ValueList leaves;
  for (uint32_t i = 0; i < count; ++i)
    leaves.push_back(at(aggregate, first + i));
  return leaves;
}

IrValue AggregateLeaves::part(IrValue aggregate, uint32_t first, const IrType* type) {
  if (aggregate.value.index & kIsNode)
    return add(type, list(aggregate, first, type->leafCount));
  return {type, Value(aggregate.value.index + first)};
}

IrValue AggregateLeaves::with(IrValue aggregate, uint32_t first, std::span<const Value> leaves) {
  if (aggregate.type->leafCount <= leaves.size() * kFanOut) {
    ValueList all = list(aggregate, 0, aggregate.type->leafCount);
    std::ranges::copy(leaves, all.begin() + first);
    return add(aggregate.type, all);
  }
  Tree tree = aggregate.value.index;
  Tree run = addRun(leaves);
  for (uint32_t i = 0; i < leaves.size(); ++i)
    tree = replace(tree, spanOf(aggregate), first + i, run + i);
  return {aggregate.type, Value(tree)};
}

AggregateLeaves::Tree AggregateLeaves::replace(Tree tree, uint32_t span, uint32_t index,
                                               Tree leaf) {
  if (span == 1)
    return leaf;
  span /= kFanOut;
  std::array<Tree, kFanOut> children{};
  for (uint32_t i = 0; i < kFanOut; ++i)
    children[i] = tree & kIsNode ? nodes_[tree & ~kIsNode][i] : tree + i * span;
  children[index / span] = replace(children[index / span], span, index % span, leaf);
  nodes_.push_back(children);
  return kIsNode | static_cast<Tree>(nodes_.size() - 1);
}

} // namespace swell
