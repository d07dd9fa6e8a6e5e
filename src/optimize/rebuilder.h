// The state of `rebuildFunction`, which its files share.
#pragma once

#include "optimize/memory_contents.h"
#include "optimize/rebuild.h"
#include "optimize/unroll_plan.h"
#include "simplify/offsets.h"
#include "simplify/strides.h"

namespace swell {

/// The function that is being built.
class Construction final : Simplifier::Client {
public:
  Construction(Function& function, const RebuildOptions& options, size_t expectedSize);

  Function& function;
  const RebuildOptions& options;
  Simplifier builder;
  GraphBuilder graph;
  MemoryContents memory;
  bool hasMoreToDo = false;

  bool isDominatedBy(BlockId block) const override { return graph.isDominatedBy(block); }
  Results produce(const Operation& operation) override;
  /// A simple load, or what it is known to give.
  Value load(Type type, Value pointer, const MemoryOperand& described);

private:
  Strides strides_;
};

/// One walk over the blocks of the old body, or of a callee.
class Walk {
public:
  Walk(Construction& construction, const Outline& outline);

  /// Of the function's own old body.
  void run();
  /// Of a callee. Returns whether it can return, and then leaves the builder where it does.
  bool runCall(std::span<const Operand> arguments, ValueList& results);

private:
  struct ActiveLoop {
    LoopId id;
    uint32_t peelsLeft = 0;  ///< Iterations that are still to become straight code.
    uint32_t copiesLeft = 0; ///< In the loop that is being built, after the one in hand.
    uint32_t copies = 1;
    BlockId header; ///< Of the loop that is being built, once it is open.
    bool isRotated = false;
    ValueList carried; ///< The old values that its phis stand for.
    /// If the count is known: the counter's phi, and its value when the last whole group is done.
    Value counter;
    uint64_t end = 0;
    uint32_t leftOver = 0;
    /// If it is known only at run time: whole groups go first, and then a loop of the remainder.
    std::optional<LoopBound> bound;
    Edge skipping;
    bool isRemainder = false;
  };

  // walk.cpp
  void walkBlocks();
  Value map(Value value);
  void define(Value old, Value value);
  Operand map(Operand operand);
  bool enter(BlockId block);
  void copyBlock(BlockId block);
  /// Returns whether what follows can be reached.
  bool copy(const Inst& inst);
  bool copyPure(const Inst& inst, OperandList sources);
  void copyPlainly(const Inst& inst, OperandList sources);
  MemoryOperand memoryOf(MemoryId id) const;
  uint32_t positionOf(BlockId from, const Inst& phi);
  Edge withInputs(Edge edge, BlockId from, BlockId to);
  void copyBranch(const Inst& conditional, BlockId ifFalse);
  Value mergeTests(Value condition, BlockId from, std::array<BlockId, 2> targets);
  void findAddresses();

  // walk_calls.cpp
  bool copyCall(const Inst& call, SmallVector<Operand, 16>& sources);
  Value receive(unsigned index);

  // walk_loops.cpp
  BlockId startIteration(LoopId id);
  void planLoop(ActiveLoop& loop);
  void openLoop(ActiveLoop& loop);
  ValueList chooseCarried(ActiveLoop& loop);
  void describeCounter(const Inst& old, Value phi, const ActiveLoop& loop);
  uint32_t holdPhis(BlockId header);
  Value testForGroup(const ActiveLoop& loop, Value start);
  void testAfterGroup(ActiveLoop& loop, BlockId latch);
  uint32_t holdMapped(std::span<const Value> values);
  bool endIteration(ActiveLoop& loop);
  std::optional<Edge> takeBackEdge(const ActiveLoop& loop);
  std::optional<Edge> endGroup(ActiveLoop& loop);
  std::optional<bool> forcedWay(const Inst& conditional);

  Construction& made_;
  Function& function_;
  Simplifier& builder_;
  GraphBuilder& graph_;
  const Outline& outline_;
  const Function& source_;
  IndexedVector<Value, Value> values_;
  IndexedVector<BlockId, Edges> pending_; ///< The edges that wait for each block.
  IndexedVector<BlockId, std::array<uint32_t, 2>> positions_; ///< In each successor's phis.
  IndexedVector<Value, uint8_t> isAddress_;
  std::vector<ActiveLoop> loops_;
  // A callee's.
  bool isCallee_ = false;
  std::span<const Operand> arguments_;
  IndexedVector<FrameSlot, FrameSlot> slots_;
  BlockId returning_;
  ValueList results_;
};

} // namespace swell
