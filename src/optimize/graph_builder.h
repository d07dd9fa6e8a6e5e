// Builds a control-flow graph forwards, with its dominator tree. A block is made only once all its
// forward edges are known, so straight runs become one block, empty blocks go, and a short branch
// becomes selects (if-conversion).
#pragma once

#include "simplify/simplifier.h"

namespace swell {

/// A way out of a finished block, to one that is still to be made.
struct Edge {
  BlockId from;
  Operand* target = nullptr; ///< In a conditional branch. Null where the block just goes on.
  uint32_t inputs = 0;       ///< The first of the values that it gives to phis.
};
using Edges = SmallVector<Edge, 2>;

class GraphBuilder {
public:
  /// Starts the function's first block.
  explicit GraphBuilder(Simplifier& builder);

  bool isDominatedBy(BlockId block) const { return dominates(block, builder_.block); }
  /// What the branches that lead here say of a boolean.
  std::optional<bool> decide(Value condition) const;

  /// A select of a phi, on the condition of the branch that the phi joins, is another such phi.
  Value selectByPhi(Value condition, Value ifTrue, Value ifFalse);

  /// Keeps values for an edge's `inputs`.
  uint32_t hold(std::span<const Value> values);
  std::span<const Value> inputsOf(Edge edge, size_t count) const {
    return {inputs_.data() + edge.inputs, count};
  }

  /// Ends the block. Gives the ways out for true and for false.
  std::array<Edge, 2> branch(Value condition);
  /// The block is cheap, and one way out of its only predecessor, `other`, goes where its own way
  /// for `polarity` does. Moves it there, and gives the one condition for both branches.
  Value mergeWithFork(Value condition, bool polarity, Edge other);
  /// Goes on where these edges meet, and gives the value of each phi.
  void join(Edges edges, std::span<Value> values);

  /// Starts a loop, and replaces each value by a phi that has it on entry. Gives the header.
  BlockId openLoop(std::span<Value> values);
  void closeLoop(BlockId header, std::optional<Edge> back, UnrollHint hint);

  /// Gives the blocks their edge lists.
  void finish();
  /// Has a loop a phi that turned out to be needless?
  bool hasNeedlessPhi() const { return hasNeedlessPhi_; }

private:
  struct Node {
    BlockId idom;
    BlockId jump; ///< An ancestor, at the distances of Myers's skew-binary lists.
    uint32_t depth = 0;
    Operand* entry = nullptr; ///< The conditional edge that is its only way in, if that is so.
    bool isDeleted = false;
  };
  struct Fact {
    BlockId block;
    bool value = false;
  };

  bool dominates(BlockId a, BlockId b) const;
  BlockId ancestorAt(BlockId block, uint32_t depth) const;
  BlockId commonDominator(BlockId a, BlockId b) const;
  BlockId addBlock(BlockId idom);
  void connect(Edge edge, BlockId to);
  const Inst& conditionalOf(BlockId fork) const;
  void learn(Value condition, bool value, unsigned depth = 0);
  std::optional<unsigned> speculationCost(BlockId arm, bool lessLast = false) const;
  bool endInLikeLoads(Edge first, Edge second, size_t count) const;
  void absorb(BlockId arm);
  bool convertToSelects(Edge& first, Edge second, size_t count);
  void convertShortBranches(Edges& edges, size_t count);
  void skipEmptyBlocks(Edges& edges);
  Value mergeInputs(std::span<const Edge> edges, size_t position);
  Value mergeTwins(Value value);

  Simplifier& builder_;
  Function& function_;
  IndexedVector<BlockId, Node> nodes_;
  IndexedVector<Value, Fact> facts_;
  std::vector<Value> inputs_;
  bool hasDeleted_ = false;
  bool hasNeedlessPhi_ = false;
};

} // namespace swell
