// The graph has a node for each value and for each block's branch. An edge leads from a cause to
// its effect, and one breadth-first search from the sources gives every node its nearest cause.
#include "regbank/explain_divergence.h"

#include "analysis/decisions.h"
#include "support/grouped.h"
#include "target/intrinsics.h"

#include <algorithm>

namespace swell {
namespace {

class DivergenceTracer {
public:
  DivergenceTracer(const Function& function, const LoopForest& loops, const Uniformity& uniformity)
      : function_(function), loops_(loops), uniformity_(uniformity), log_(*function.decisions),
        nodes_(log_.divergences), partedBy_(function.blocks.size()), leftBy_(loops.size()) {}

  void run(std::span<const Waterfall> waterfalls) {
    nodes_.assign(function_.values.size() + function_.blocks.size(), {});
    // Lanes can wait at a loop's exit because of a branch that comes later in the loop.
    for (unsigned round = 0; round < 2; ++round)
      for (BlockId block : function_.blocks.ids())
        blameBranches(block);
    for (const Block& block : function_.blocks)
      for (InstId id : block.insts)
        visit(function_[id]);
    search();
    for (const Waterfall& waterfall : waterfalls) {
      const Inst& inst = function_[waterfall.inst];
      addUse(inst.opcode == Opcode::G_SI_CALL ? Use::WaterfallCall : Use::WaterfallAccess, inst,
             causeAt(inst[waterfall.operands[0]], inst.block));
    }
  }

private:
  using Kind = Divergence::Kind;
  using Use = DivergentUse::Kind;

  DivergenceId nodeOf(BlockId branch) const {
    return branch ? DivergenceId(function_.values.size() + branch.index) : DivergenceId();
  }

  /// What makes an operand divergent where it is used, if anything does.
  DivergenceId causeAt(Operand use, BlockId block) const {
    if (!use.isValue() || !uniformity_.isDivergentAt(use.value(), block))
      return {};
    if (uniformity_.isDivergent(use.value()))
      return DivergenceId(use.value().index);
    BlockId home = function_.def(use.value()).block;
    return nodeOf(leftBy_[uniformity_.linearization().divergentLoopLeft(home, block)]);
  }

  bool forks(BlockId block) const {
    const auto& insts = function_[block].insts;
    if (insts.size() < 2)
      return false;
    const Inst& branch = function_[insts.end()[-2]];
    return branch.opcode == Opcode::G_BRCOND && uniformity_.isDivergentAt(branch.source(0), block);
  }

  /// Lanes wait for a successor because this block forks, or because others wait already.
  void blameBranches(BlockId block) {
    BlockId awaited = uniformity_.linearization().nextAwaited(block);
    BlockId culprit = forks(block) ? block : awaited ? partedBy_[awaited] : BlockId();
    for (BlockId successor : function_[block].successors) {
      if (successor <= block)
        continue;
      if (!partedBy_[successor] && (forks(block) || awaited <= successor))
        partedBy_[successor] = culprit;
      for (LoopId loop = loops_.loopOf(block); !loops_.contains(loop, successor);
           loop = loops_[loop].parent)
        if (!leftBy_[loop] && (forks(block) || awaited <= loops_[loop].last))
          leftBy_[loop] = culprit;
    }
  }

  Kind sourceKind(const Inst& inst) const {
    if (inst.opcode == Opcode::COPY)
      return isWorkItemId(inst) ? Kind::WorkItemId : Kind::Incoming;
    if (inst.is(OpcodeFlag::MayStore) && inst.memory)
      return Kind::Atomic;
    if (inst.opcode == Opcode::G_INTRINSIC)
      return has(inst.intrinsic(), IntrinsicFlag::Input)          ? Kind::WorkItemId
             : has(inst.intrinsic(), IntrinsicFlag::WritesMemory) ? Kind::Atomic
                                                                  : Kind::LaneOperation;
    if (!inst.memory)
      return Kind::LaneOperation;
    return function_.memory(inst).space == AddressSpace::Flat ? Kind::FlatLoad : Kind::PrivateLoad;
  }

  /// Inputs are copied from their registers at the start, before any call.
  bool isWorkItemId(const Inst& copy) const {
    const FunctionInfo& info = function_.info;
    return !hasPassedCall_ &&
           std::ranges::any_of(
               std::array{Input::WorkItemIdX, Input::WorkItemIdY, Input::WorkItemIdZ},
               [&](Input id) {
                 return info.inputs.has(id) && info.registerOf(id) == copy[1].reg();
               });
  }

  bool readsMemory(const Inst& inst) const {
    if (inst.opcode == Opcode::G_INTRINSIC)
      return has(inst.intrinsic(), IntrinsicFlag::ReadsMemory);
    return inst.is(OpcodeFlag::MayLoad);
  }

  /// A load that the scalar unit might have done, had its address been uniform.
  bool readsDeviceMemory(const Inst& inst) const {
    if (inst.opcode == Opcode::G_INTRINSIC)
      return readsMemory(inst) && has(inst.intrinsic(), IntrinsicFlag::Buffer);
    return readsMemory(inst) && inst.memory && function_.memory(inst).space != AddressSpace::Local;
  }

  void visit(const Inst& inst) {
    hasPassedCall_ |= inst.opcode == Opcode::G_SI_CALL;
    if (inst.opcode == Opcode::G_BRCOND && forks(inst.block))
      return visitBranch(inst);
    for (Operand def : inst.defs()) {
      if (!def.isValue() || !uniformity_.isDivergent(def.value()))
        continue;
      DivergenceId node(def.value().index);
      if (inst.opcode == Opcode::INLINEASM || Uniformity::ownDivergence(function_, inst)) {
        nodes_[node] = {sourceKind(inst), inst.location};
        queue_.push_back(node);
        continue;
      }
      nodes_[node] = {readsMemory(inst) ? Kind::Loaded : Kind::Computed, inst.location};
      for (Operand use : inst.uses())
        addEdge(causeAt(use, inst.block), node);
      if (inst.isPhi() && uniformity_.linearization().isJoin(inst.block))
        addEdge(nodeOf(partedBy_[inst.block]), node);
      if (readsDeviceMemory(inst) && def == inst[0])
        loads_.push_back(&inst);
      if (inst.isPhi())
        phis_.push_back(node);
    }
  }

  void visitBranch(const Inst& branch) {
    LoopId loop = loops_.loopOf(branch.block);
    bool leaves = std::ranges::any_of(function_[branch.block].successors, [&](BlockId successor) {
      return !loops_.contains(loop, successor);
    });
    DivergenceId cause = causeAt(branch[0], branch.block);
    nodes_[nodeOf(branch.block)] = {leaves ? Kind::LoopExit : Kind::Branch, branch.location};
    addEdge(cause, nodeOf(branch.block));
    addUse(leaves ? Use::LoopExit : Use::Branch, branch, cause);
  }

  void addEdge(DivergenceId cause, DivergenceId effect) {
    if (cause)
      edges_.push_back({cause.index, effect});
  }

  void addUse(Use kind, const Inst& inst, DivergenceId cause) {
    log_.divergentUses.push_back({kind, {inst.location, loops_.depth(inst.block)}, cause});
  }

  void search() {
    Grouped<DivergenceId> effects(nodes_.size(), edges_);
    size_t next = 0;
    auto drain = [&] {
      for (; next < queue_.size(); ++next) {
        for (DivergenceId effect : effects[queue_[next].index]) {
          if (!nodes_[effect].cause && nodes_[effect].kind != Kind::Assumed) {
            nodes_[effect].cause = queue_[next];
            queue_.push_back(effect);
          }
        }
      }
    };
    drain();
    for (DivergenceId phi : phis_) {
      Divergence& node = nodes_[phi];
      if (!node.cause) {
        // The analysis gives up on a loop whose phis do not settle.
        node.kind = Kind::Assumed;
        queue_.push_back(phi);
        drain();
      }
    }
    for (const Inst* load : loads_)
      addUse(Use::Load, *load, nodes_[DivergenceId(load->result().index)].cause);
  }

  const Function& function_;
  const LoopForest& loops_;
  const Uniformity& uniformity_;
  DecisionLog& log_;
  IndexedVector<DivergenceId, Divergence>& nodes_;
  /// The block whose branch makes lanes wait for each block, or leave each loop apart.
  IndexedVector<BlockId, BlockId> partedBy_;
  IndexedVector<LoopId, BlockId> leftBy_;
  std::vector<Grouped<DivergenceId>::Entry> edges_;
  std::vector<DivergenceId> queue_;
  std::vector<DivergenceId> phis_;
  std::vector<const Inst*> loads_;
  bool hasPassedCall_ = false;
};

} // namespace

void explainDivergence(const Function& function, const LoopForest& loops,
                       const Uniformity& uniformity, std::span<const Waterfall> waterfalls) {
  DivergenceTracer(function, loops, uniformity).run(waterfalls);
}

} // namespace swell
