#include "analysis/dominators.h"

#include "mir/cfg.h"

#include <algorithm>

namespace swell {

DominatorTree::DominatorTree(const Function& function)
    : nodes_(function.blocks.size()), order_(reversePostOrder(function)) {
  constexpr uint32_t kUnknown = UINT32_MAX;
  IndexedVector<BlockId, uint32_t> positions(function.blocks.size(), kUnknown);
  for (uint32_t i = 0; i < order_.size(); ++i)
    positions[order_[i]] = i;

  std::vector<uint32_t> parents(order_.size(), kUnknown);
  parents[0] = 0;
  SmallVector<uint32_t> known;
  // Returns whether anything changed. The first walk leaves out the edges that go backwards.
  std::vector<std::pair<BlockId, BlockId>> backEdges;
  auto walk = [&] {
    bool changed = false;
    for (uint32_t i = 1; i < order_.size(); ++i) {
      const auto& predecessors = function[order_[i]].predecessors;
      if (predecessors.size() == 1) {
        parents[i] = positions[predecessors[0]];
        continue;
      }
      known.clear();
      for (BlockId predecessor : predecessors) {
        if (positions[predecessor] == kUnknown)
          continue;
        if (parents[positions[predecessor]] != kUnknown)
          known.push_back(positions[predecessor]);
        else
          backEdges.emplace_back(predecessor, order_[i]);
      }
      // Deepest first, so that a long chain of exits to one block is climbed only once.
      std::sort(known.begin(), known.end(), std::greater<>());
      uint32_t common = known[0];
      for (uint32_t other : known) {
        while (common != other) {
          uint32_t& deeper = common > other ? common : other;
          deeper = parents[deeper];
        }
      }
      changed |= std::exchange(parents[i], common) != common;
    }
    return changed;
  };
  walk();
  numberTree(parents);
  // An edge to a dominator changes nothing, so only an irreducible graph needs more walks.
  if (std::ranges::all_of(backEdges, [&](auto edge) { return dominates(edge.second, edge.first); }))
    return;
  while (walk()) {
  }
  std::ranges::fill(nodes_, Node());
  numberTree(parents);
}

void DominatorTree::numberTree(std::span<const uint32_t> parents) {
  for (uint32_t i = order_.size(); i-- > 0;) {
    Node& node = nodes_[order_[i]];
    ++node.size;
    if (i > 0) {
      node.idom = order_[parents[i]];
      nodes_[node.idom].size += node.size;
    }
  }
  std::vector<uint32_t> nextChild(order_.size(), 1);
  for (uint32_t i = 1; i < order_.size(); ++i) {
    Node& node = nodes_[order_[i]];
    node.number = nextChild[parents[i]];
    nextChild[parents[i]] += node.size;
    nextChild[i] = node.number + 1;
  }
}

} // namespace swell
