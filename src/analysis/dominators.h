// The dominator tree, by Cooper, Harvey and Kennedy's "A Simple, Fast Dominance Algorithm".
#pragma once

#include "mir/function.h"

namespace swell {

class DominatorTree {
public:
  explicit DominatorTree(const Function& function);

  bool isReachable(BlockId block) const { return nodes_[block].size != 0; }
  /// None for the first block and for unreachable ones.
  BlockId idom(BlockId block) const { return nodes_[block].idom; }
  /// A block dominates itself. Both must be reachable.
  bool dominates(BlockId a, BlockId b) const {
    return nodes_[b].number - nodes_[a].number < nodes_[a].size;
  }
  /// The reachable blocks, in reverse post-order of the graph.
  std::span<const BlockId> order() const { return order_; }

private:
  struct Node {
    BlockId idom;
    uint32_t number = 0; ///< In pre-order of the tree.
    uint32_t size = 0;   ///< Of the subtree.
  };
  /// `parents` are positions in the order.
  void numberTree(std::span<const uint32_t> parents);

  IndexedVector<BlockId, Node> nodes_;
  std::vector<BlockId> order_;
};

} // namespace swell
