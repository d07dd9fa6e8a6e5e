#include "controlflow/lower_branches.h"

#include "analysis/linearization.h"
#include "controlflow/lane_masks.h"
#include "mir/cfg.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

/// How a guard finds the lanes that wait for its block.
enum class Lanes : uint8_t {
  Irrelevant,  ///< The block only ends the kernel.
  Restored,    ///< All that ran its dominator.
  OneEdge,     ///< Those that ran its only predecessor, and took the branch here.
  Accumulated, ///< A mask that each edge adds to.
};

struct Fork {
  Operand condition;
  BlockId taken;
  BlockId otherwise;
};

/// An assignment to a scalar phi that has become a variable.
struct Assignment {
  BlockId successor;
  Value variable;
  Operand source;
  bool isFirst;
};

struct Plan {
  BlockId guard;
  Lanes lanes = Lanes::Accumulated;
  BlockId dominator; ///< The closest one that is not in a loop that has been left.
  Value waiting;
  Value savedExec;
  Fork fork; ///< If the block's branch is divergent.
  SmallVector<Value, 2> clearedHere;
  SmallVector<Value, 2> declaredHere;
  SmallVector<Assignment, 1> assignments;
};

class BranchLowering {
public:
  explicit BranchLowering(Function& function)
      : function_(function), dominators_(function), loops_(function),
        linearization_(function, loops_), builder_(function), plans_(function.blocks.size()) {}

  void run() {
    for (BlockId block : plans_.ids()) {
      const auto& insts = function_[block].insts;
      if (function_[block].successors.size() == 2)
        if (const Inst& branch = function_[insts[insts.size() - 2]];
            branch.opcode == SI_NON_UNIFORM_BRCOND_PSEUDO)
          plans_[block].fork = {branch[0], branch[1].block(), function_[insts.back()][0].block()};
    }
    for (BlockId block : plans_.ids())
      if (const auto& insts = function_[block].insts;
          insts.size() > 2 && function_[insts[insts.size() - 2]].opcode == SI_WATERFALL_LOOP)
        lowerWaterfall(block);
    for (BlockId block(0); block.index < plans_.size();)
      block = linearization_.advance(block, isDivergent(block));
    planGuards();
    keepBooleansLeavingLoops();
    for (BlockId block : plans_.ids()) {
      if (plans_[block].guard)
        emitGuard(block);
      order_.push_back(block);
      lowerExit(block);
    }
    finish();
  }

private:
  bool isDivergent(BlockId block) const { return bool(plans_[block].fork.taken); }

  Value savedExec(BlockId block) {
    if (!plans_[block].savedExec)
      plans_[block].savedExec = builder_.newMask();
    return plans_[block].savedExec;
  }

  /// The wave goes round a waterfall loop by itself, so its branch counts as uniform.
  void lowerWaterfall(BlockId body) {
    auto& insts = function_[body].insts;
    Inst& branch = function_[insts[insts.size() - 2]];
    BlockId header = branch[0].block();
    BlockId restore = function_[insts.back()][0].block();
    auto& opening = function_[header].insts;
    Inst& exclusion = function_[insts[insts.size() - 3]];
    Inst& restoration = function_[function_[restore].insts[0]];
    bool isWave32 = function_.target.waveSize() == 32;
    if (header.index + 1 != body.index || restore.index != body.index + 1 || opening.size() < 2 ||
        function_[opening.end()[-2]].opcode !=
            (isWave32 ? S_AND_SAVEEXEC_B32 : S_AND_SAVEEXEC_B64) ||
        exclusion.opcode != (isWave32 ? S_XOR_B32_term : S_XOR_B64_term) ||
        restoration.opcode != (isWave32 ? S_MOV_B32_term : S_MOV_B64_term) ||
        function_[restore].insts.size() != 2)
      fail(branch.location, "this waterfall loop does not have the usual shape");
    branch.opcode = S_CBRANCH_EXECNZ;
    exclusion.opcode = isWave32 ? S_XOR_B32 : S_XOR_B64;
    restoration.opcode = isWave32 ? S_MOV_B32 : S_MOV_B64;
    builder_.block = header;
    builder_.location = branch.location;
    builder_.emit(SPLIT_LANES, {}, {function_[opening.end()[-2]][1], body, header});
    std::rotate(opening.end() - 3, opening.end() - 1, opening.end());
    waterfalls_.push_back(opening.end()[-2]);
  }

  /// A lane goes round the header alone until its turn comes, and then leaves.
  void followLanesThroughWaterfall(BlockId header) const {
    auto& graph = function_.logicalEdges;
    BlockId body(header.index + 1);
    BlockId restore(header.index + 2);
    BlockId rest = graph[restore].successors[0];
    std::ranges::replace(graph[header].predecessors, body, header);
    graph[header].successors.push_back(header);
    graph[body].successors = {rest};
    graph[restore] = {};
    std::ranges::replace(graph[rest].predecessors, restore, body);
  }

  void planGuards() {
    // The blocks so far, less those with no edge past the current one.
    std::vector<BlockId> jumping;
    auto farthest = [&](BlockId block) { return std::ranges::max(function_[block].successors); };
    for (BlockId block : plans_.ids()) {
      while (!jumping.empty() && farthest(jumping.back()) <= block)
        jumping.pop_back();
      if (linearization_.isAwaited(block))
        planGuard(block, jumping.empty() ? BlockId() : jumping.back());
      if (!function_[block].successors.empty())
        jumping.push_back(block);
    }
  }

  void planGuard(BlockId block, BlockId lastToJumpOver) {
    Plan& plan = plans_[block];
    plan.guard = function_.addBlock();
    plan.dominator = dominators_.idom(block);
    LoopId left = loops_.outermostLeft(plan.dominator, block);
    if (left)
      plan.dominator = dominators_.idom(loops_[left].header);
    if (function_.info.isEntry() && function_[block].insts.size() == 1 &&
        function_[block].successors.empty()) {
      plan.lanes = Lanes::Irrelevant;
    } else if (!lastToJumpOver || lastToJumpOver < plan.dominator) {
      plan.lanes = Lanes::Restored;
      savedExec(plan.dominator);
    } else if (!left && function_[block].predecessors.size() == 1 && isDivergent(plan.dominator)) {
      plan.lanes = Lanes::OneEdge;
      savedExec(plan.dominator);
    } else {
      plan.waiting = builder_.newVariable();
      if (!isDivergent(plan.dominator) || !function_[plan.dominator].successors.contains(block))
        plans_[plan.dominator].clearedHere.push_back(plan.waiting);
    }
    demoteScalarPhis(block);
  }

  /// The wave does not reach the block by the edges that its phis name.
  void demoteScalarPhis(BlockId block) {
    BlockId first = std::ranges::min(function_[block].predecessors);
    std::erase_if(function_[block].insts, [&](InstId id) {
      const Inst& phi = function_[id];
      if (!phi.isPhi() || function_.bank(phi.result()) == Bank::Vgpr)
        return false;
      function_.values[phi.result()].isVariable = true;
      plans_[plans_[block].dominator].declaredHere.push_back(phi.result());
      for (unsigned i = 1; i < phi.operandCount; i += 2) {
        BlockId from = phi[i + 1].block();
        if (!phi[i].isNone())
          plans_[from].assignments.push_back(
              {block, phi.result(), phi[i], from == first && !loops_.outermostLeft(from, block)});
      }
      return true;
    });
  }

  /// The only copies of lane masks are those that take one out of a divergent loop.
  void keepBooleansLeavingLoops() {
    auto isExport = [&](InstId id) {
      return function_[id].opcode == COPY && function_[id][0].isValue() &&
             function_.bank(function_[id].result()) == Bank::Vcc && function_[id][1].isValue();
    };
    for (BlockId block : plans_.ids()) {
      if (std::ranges::none_of(function_[block].insts, isExport))
        continue;
      LoopId loop = linearization_.divergentLoopLeft(block, BlockId(0));
      if (!loop)
        continue;
      for (InstId id : builder_.rewrite(block)) {
        if (!isExport(id)) {
          builder_.append(id);
          continue;
        }
        Value variable = function_[id].result();
        function_.values[variable].isVariable = true;
        plans_[dominators_.idom(loops_[loop].header)].declaredHere.push_back(variable);
        builder_.merge(variable, function_[id][1]);
      }
    }
  }

  void emitGuard(BlockId block) {
    const Plan& plan = plans_[block];
    const Plan& dominator = plans_[plan.dominator];
    builder_.block = order_.emplace_back(plan.guard);
    if (plan.lanes == Lanes::OneEdge)
      builder_.restrict(builder_.exec(), dominator.savedExec, dominator.fork.condition,
                        dominator.fork.taken == block);
    else if (plan.lanes != Lanes::Irrelevant)
      builder_.move(builder_.exec(),
                    plan.lanes == Lanes::Restored ? dominator.savedExec : plan.waiting);
    if (BlockId next = linearization_.nextAwaited(block); next && plan.lanes >= Lanes::OneEdge)
      builder_.emit(S_CBRANCH_EXECZ, {}, {plans_[next].guard});
    builder_.emit(S_BRANCH, {}, {block});
  }

  void assignPhis(BlockId block, BlockId successor) {
    for (const Assignment& assignment : plans_[block].assignments) {
      if (assignment.successor != successor)
        continue;
      if (assignment.isFirst || !linearization_.isJoin(successor))
        builder_.move(assignment.variable, assignment.source);
      else
        builder_.merge(assignment.variable, assignment.source);
    }
  }

  /// Sends all the active lanes from `block` towards `target`.
  void jump(BlockId block, BlockId target) {
    assignPhis(block, target);
    BlockId next = linearization_.nextAwaited(block);
    bool waits = target > block && next <= target;
    if (Value waiting = plans_[target].waiting; waiting && waits)
      builder_.add(waiting, waiting, builder_.exec());
    builder_.emit(S_BRANCH, {}, {waits ? plans_[next].guard : target});
  }

  void lowerExit(BlockId block) {
    const Plan& plan = plans_[block];
    auto& insts = function_[block].insts;
    SmallVector<InstId, 2> terminators{
        std::span<const InstId>(insts).subspan(firstTerminator(function_, block))};
    insts.resize(insts.size() - terminators.size());
    builder_.block = block;
    builder_.location = function_[terminators[0]].location;
    // None of these writes SCC, which a uniform branch is about to read.
    for (Value variable : plan.declaredHere)
      builder_.emit(IMPLICIT_DEF, {variable}, {});
    for (Value variable : plan.clearedHere)
      builder_.move(variable, imm(0));
    if (isDivergent(block))
      return lowerFork(block);
    if (plan.savedExec)
      builder_.move(plan.savedExec, builder_.exec());
    SmallVector<BlockId, 2> successors = function_[block].successors;
    if (successors.size() == 1)
      return jump(block, successors[0]);
    for (InstId id : terminators)
      builder_.append(id);
    for (BlockId successor : successors) {
      if (!plans_[successor].guard)
        continue;
      builder_.block = order_.emplace_back(splitEdge(function_, block, successor, S_BRANCH));
      function_[builder_.block].insts.clear();
      jump(block, successor);
    }
  }

  void lowerFork(BlockId block) {
    const Plan& plan = plans_[block];
    auto [condition, taken, otherwise] = plan.fork;
    auto [earlier, later] = std::minmax({taken, otherwise});
    BlockId next = std::min(linearization_.nextAwaited(block), later);
    bool continues = earlier < next;
    for (BlockId target : {earlier, later}) {
      assignPhis(block, target);
      Value waiting = plans_[target].waiting;
      if (!waiting || (target == earlier && continues))
        continue;
      if (plans_[target].dominator == block)
        builder_.restrict(waiting, builder_.exec(), condition, target == taken);
      else
        builder_.add(waiting, waiting, builder_.activeLanes(condition, target == taken));
    }
    // With nothing to add to it, a mask that is only passed by must still say that no lane waits.
    if (Value waiting = plans_[earlier].waiting;
        waiting && continues && plans_[earlier].dominator == block)
      builder_.move(waiting, imm(0));
    builder_.emit(SPLIT_LANES, {}, {condition, taken, otherwise});
    if (continues)
      builder_.restrictExec(plan.savedExec, condition, earlier == taken);
    else if (plan.savedExec)
      builder_.move(plan.savedExec, builder_.exec());
    if (continues && earlier > block) {
      builder_.emit(S_CBRANCH_EXECZ, {}, {plans_[next].guard});
      builder_.emit(S_BRANCH, {}, {earlier});
      return;
    }
    if (continues)
      builder_.emit(S_CBRANCH_EXECNZ, {}, {earlier});
    builder_.emit(S_BRANCH, {}, {plans_[next].guard});
  }

  /// The edge lists still hold the logical graph.
  void finish() {
    reorderBlocks(function_, order_);
    auto& graph = function_.logicalEdges;
    graph.reserve(function_.blocks.size());
    for (const Block& block : function_.blocks)
      graph.push_back({block.predecessors, block.successors});
    for (InstId inHeader : waterfalls_)
      followLanesThroughWaterfall(function_[inHeader].block);
    computeEdges(function_);
  }

  Function& function_;
  DominatorTree dominators_;
  LoopForest loops_;
  Linearization linearization_;
  MaskBuilder builder_;
  IndexedVector<BlockId, Plan> plans_;
  std::vector<BlockId> order_;
  std::vector<InstId> waterfalls_;
};

} // namespace

void lowerDivergentBranches(Function& function) {
  if (function.blocks.size() == 1)
    function.logicalEdges.resize(1);
  else
    BranchLowering(function).run();
}

} // namespace swell
