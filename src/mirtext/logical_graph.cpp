#include "mirtext/logical_graph.h"

#include "analysis/dominators.h"
#include "mir/module.h"

#include <algorithm>

namespace swell {
namespace {

/// The layout has each block after its dominator, so back edges change nothing.
class LogicalDominators {
public:
  explicit LogicalDominators(const Function& function) : idoms_(function.blocks.size()) {
    for (BlockId block : idoms_.ids())
      for (BlockId from : function.logicalEdges[block].predecessors)
        if (from < block)
          idoms_[block] = idoms_[block] ? common(idoms_[block], from) : from;
  }

  bool dominates(BlockId a, BlockId b) const {
    while (b && b > a)
      b = idoms_[b];
    return a == b;
  }

private:
  BlockId common(BlockId a, BlockId b) const {
    while (a != b) {
      BlockId& later = a > b ? a : b;
      later = idoms_[later] ? idoms_[later] : BlockId(0);
    }
    return a;
  }

  IndexedVector<BlockId, BlockId> idoms_;
};

} // namespace

void verifyLogicalEdges(const Function& function) {
  const auto& graph = function.logicalEdges;
  auto listsOnce = [&](BlockId block, auto list, BlockId other) {
    return block.index < graph.size() && std::ranges::count(graph[block].*list, other) == 1;
  };
  for (BlockId block : graph.ids()) {
    const auto& [predecessors, successors] = graph[block];
    bool isSound =
        successors.size() <= 2 && (block.index == 0       ? predecessors.empty()
                                   : predecessors.empty() ? successors.empty()
                                                          : std::ranges::min(predecessors) < block);
    for (BlockId from : predecessors)
      isSound &= listsOnce(from, &LogicalEdges::successors, block);
    for (BlockId to : successors)
      isSound &= listsOnce(to, &LogicalEdges::predecessors, block);
    for (InstId id : function[block].insts)
      if (function[id].opcode == Opcode::SPLIT_LANES)
        for (Operand target : function[id].uses())
          isSound &= !target.isBlock() || successors.contains(target.block());
    if (!isSound)
      fail(function[block].insts.empty() ? function.module.globals[function.global].location
                                         : function[function[block].insts.front()].location,
           "block {} of '{}' has lanes' edges that do not match", block.index, function.name());
  }
}

void verifyLoweredDefinitions(const Function& function) {
  LogicalDominators forLanes(function);
  DominatorTree forWave(function);
  IndexedVector<Value, BlockId> definedIn(function.values.size());
  auto checkUse = [&](const Inst& inst, Operand use, BlockId block) {
    if (!use.isValue() || use.has(OperandFlag::ImplicitDef) ||
        function.values[use.value()].isVariable)
      return;
    BlockId source = definedIn[use.value()];
    if (!source || !(function.bank(use.value()) == Bank::Vgpr ? forLanes.dominates(source, block)
                                                              : forWave.dominates(source, block)))
      fail(inst.location, "malformed {}: %{} is not defined before this use",
           opcodeName(inst.opcode), use.payload);
  };
  std::vector<const Inst*> allPhis;
  for (BlockId block : function.blocks.ids()) {
    for (InstId id : function[block].insts) {
      const Inst& inst = function[id];
      if (inst.isPhi())
        allPhis.push_back(&inst);
      else
        for (Operand use : inst.uses())
          checkUse(inst, use, block);
      for (unsigned i = 0; i < inst.operandCount; ++i)
        if ((i < inst.defCount || inst[i].has(OperandFlag::ImplicitDef)) && inst[i].isValue() &&
            std::exchange(definedIn[inst[i].value()], block) &&
            !function.values[inst[i].value()].isVariable)
          fail(inst.location, "malformed {}: %{} is defined twice", opcodeName(inst.opcode),
               inst[i].payload);
    }
  }
  for (const Inst* phi : allPhis)
    for (unsigned i = 1; i < phi->operandCount; i += 2)
      checkUse(*phi, (*phi)[i], (*phi)[i + 1].block());
}

} // namespace swell
