// Puts variables, which are read and written in any block, into SSA form (Cytron and others).
#pragma once

#include "analysis/dominators.h"
#include "mir/builder.h"

namespace swell {

/// First note every read and write, with each block's in order. Then `rewrite`.
class Variables {
public:
  explicit Variables(Function& function) : function_(function), dominators_(function) {}

  uint32_t add(Type type);
  size_t size() const { return variables_.size(); }
  Type type(uint32_t variable) const { return variables_[variable].type; }
  void noteRead(uint32_t variable, BlockId block);
  void noteWrite(uint32_t variable, BlockId block);

  /// Calls `visit(id)` for each instruction, to append it or what replaces it to the builder's
  /// block. `visit` reads and writes the variables as was noted.
  template <class Visit>
  void rewrite(Builder& builder, Visit visit) {
    start();
    while (BlockId block = nextBlock()) {
      std::vector<InstId> old = builder.rewrite(block);
      enter(builder);
      for (InstId id : old)
        visit(id);
      feedSuccessors(block);
    }
  }
  Value read(uint32_t variable);
  void write(uint32_t variable, Value value);

private:
  struct Variable {
    Type type;
    Value current;
    SmallVector<BlockId, 2> writers;
    bool crossesBlocks = false;
  };
  struct Phi {
    uint32_t variable;
    InstId inst;
  };
  struct Undo {
    uint32_t variable;
    Value value;
  };
  struct Pending {
    BlockId block;
    uint32_t undoSize;
  };

  void start();
  void placePhis();
  void addPhi(uint32_t variable, BlockId block);
  BlockId nextBlock();
  void enter(Builder& builder);
  void feedSuccessors(BlockId block);

  Function& function_;
  DominatorTree dominators_;
  std::vector<Variable> variables_;
  IndexedVector<BlockId, SmallVector<Phi, 2>> phis_;
  IndexedVector<BlockId, SmallVector<BlockId, 2>> children_;
  /// For each edge, in the order of the successors: its position among the predecessors.
  IndexedVector<BlockId, std::array<uint32_t, 2>> edgePositions_;
  std::vector<Undo> undo_;
  std::vector<Pending> pending_;
};

} // namespace swell
