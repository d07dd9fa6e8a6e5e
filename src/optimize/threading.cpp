// Jump threading. A block that only tests a phi is bypassed by the edges that give the phi a
// constant. Clang leaves every scope that has a variable through such a block, and so does an
// inlined function that returns true or false.
#include "analysis/constant_folding.h"
#include "mir/cfg.h"
#include "optimize/closing.h"
#include "optimize/passes.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

constexpr size_t kMaxDispatchSize = 6;
constexpr size_t kMaxPredecessors = 32;
constexpr unsigned kMaxThreadedDepth = 8;

class Threader {
public:
  Threader(Function& function, const IndexedVector<Value, uint32_t>& useCounts)
      : function_(function), useCounts_(useCounts) {}

  bool run() {
    if (!findDispatchers())
      return false;
    DominatorTree dominators(function_);
    LoopForest loops(function_, dominators);
    closeSpans(function_, dominators, spans_, spanOf_);
    keepsConvergence_.resize(loops.size());
    std::erase_if(spans_, [&](const Span& span) {
      for (LoopId loop = loops.loopOf(span.last); loop; loop = loops[loop].parent)
        if (!keepsConvergence(dominators, loops, loop))
          return true;
      return false;
    });
    for (const Span& span : spans_)
      for (BlockId from : SmallVector<BlockId, 2>(function_[span.last].predecessors))
        if (BlockId to = destination(from, span.last))
          bypass(from, span.last, to);
    sortBlocks(function_);
    return true;
  }

private:
  /// The phi or constant that decides a condition, or none.
  Value testedBy(Value condition) const {
    const Inst& def = function_.def(condition);
    if (def.opcode == G_ICMP && function_.constantOf(def.source(2)))
      return def.source(1);
    return condition;
  }

  const Inst* conditionalOf(BlockId block) const {
    const std::vector<InstId>& insts = function_[block].insts;
    return insts.size() >= 2 && function_[insts.end()[-2]].opcode == G_BRCOND
               ? &function_[insts.end()[-2]]
               : nullptr;
  }

  /// Does it do nothing but go on, by a test of one value if there is a choice?
  bool onlyDispatches(BlockId block) const {
    std::span<const InstId> insts = function_[block].insts;
    const Inst* conditional = conditionalOf(block);
    for (auto id = insts.rbegin(); id != insts.rend() && !function_[*id].isPhi(); ++id) {
      const Inst& inst = function_[*id];
      bool isTest = conditional && inst.opcode == G_ICMP && inst[0] == (*conditional)[0] &&
                    useCounts_[inst.result()] == 1 && testedBy(inst.result()) != inst.result();
      // Without the end of its lifetime an object only lives longer.
      if (!isTest && inst.opcode != G_BR && inst.opcode != G_BRCOND && inst.opcode != LIFETIME_END)
        return false;
      if (static_cast<size_t>(id - insts.rbegin()) > kMaxDispatchSize &&
          inst.opcode != LIFETIME_END)
        return false;
    }
    const auto& predecessors = function_[block].predecessors;
    return block.index != 0 && predecessors.size() <= kMaxPredecessors &&
           std::ranges::none_of(predecessors, [&](BlockId from) { return from >= block; });
  }

  /// Marks the blocks that a constant passes on its way to a test. Returns whether one does.
  bool traceBack(Value value, unsigned depth) {
    constexpr unsigned kMaxDepth = 8;
    const Inst& def = function_.def(value);
    if (!def.isPhi() || depth == kMaxDepth || !onlyDispatches(def.block))
      return def.opcode == G_CONSTANT && depth > 0;
    if (isTraced_.empty())
      isTraced_.resize(function_.values.size());
    if (isTraced_[value] == 0) {
      isTraced_[value] = 1;
      for (unsigned i = 1; i < def.operandCount; i += 2)
        if (traceBack(def[i].value(), depth + 1))
          isTraced_[value] = 2;
      if (isTraced_[value] == 2)
        dispatchers_.push_back(def.block);
    }
    return isTraced_[value] == 2;
  }

  bool findDispatchers() {
    for (BlockId block : function_.blocks.ids())
      if (const Inst* conditional = conditionalOf(block);
          conditional && onlyDispatches(block) && traceBack(testedBy(conditional->source(0)), 0))
        dispatchers_.push_back(block);
    if (dispatchers_.empty())
      return false;
    std::ranges::sort(dispatchers_);
    spanOf_.resize(function_.blocks.size());
    for (BlockId block : dispatchers_)
      if (!spanOf_[block])
        spanOf_[block] = spans_.add({block});
    return true;
  }

  /// What a value that a block uses is, for the lanes that come by one edge.
  Value translate(Value value, BlockId from, BlockId block) const {
    const Inst& def = function_.def(value);
    return def.isPhi() && def.block == block ? incoming(def, from).value() : value;
  }

  BlockId destination(BlockId from, BlockId block) const {
    BlockId to = function_[function_[block].insts.back()][0].block();
    if (const Inst* conditional = conditionalOf(block)) {
      const Inst& test = function_.def(conditional->source(0));
      Value tested = testedBy(conditional->source(0));
      std::optional<uint64_t> bits = function_.constantOf(translate(tested, from, block));
      if (!bits)
        return {};
      if (tested == conditional->source(0)
              ? *bits != 0
              : evaluateCompare(test[1].predicate(), *bits, *function_.constantOf(test.source(2)),
                                function_.type(tested).bits()))
        to = (*conditional)[1].block();
    }
    // A second latch would hide the loop's count, and a phi cannot tell two edges of a block apart.
    return to <= block || function_[from].successors.contains(to) ? BlockId() : to;
  }

  /// A block from which the latch can no longer be reached has left its loop, and lanes of
  /// different iterations would then run its convergent operations together. It stays if, without
  /// passing a dispatcher, it reaches a block that every iteration runs.
  bool keepsConvergence(const DominatorTree& dominators, const LoopForest& loops, LoopId loop) {
    if (keepsConvergence_[loop] || loops[loop].depth > kMaxThreadedDepth)
      return keepsConvergence_[loop].value_or(false);
    BlockId header = loops[loop].header;
    auto walkBack = [&](std::vector<BlockId> pending, bool passesDispatchers) {
      std::vector<BlockId> reached;
      ++visit_;
      while (!pending.empty()) {
        BlockId block = pending.back();
        pending.pop_back();
        if (std::exchange(visits_[block], visit_) == visit_ ||
            (spanOf_[block] && !passesDispatchers))
          continue;
        reached.push_back(block);
        if (block != header)
          pending.insert(pending.end(), function_[block].predecessors.begin(),
                         function_[block].predecessors.end());
      }
      return reached;
    };
    visits_.resize(function_.blocks.size());
    std::vector<BlockId> latches;
    std::ranges::copy_if(function_[header].predecessors, std::back_inserter(latches),
                         [&](BlockId from) { return from >= header; });
    std::vector<BlockId> members = walkBack(latches, true);
    std::vector<BlockId> alwaysRun;
    std::ranges::copy_if(members, std::back_inserter(alwaysRun),
                         [&](BlockId block) { return dominators.dominates(block, latches[0]); });
    walkBack(std::move(alwaysRun), false);
    keepsConvergence_[loop] = std::ranges::all_of(members, [&](BlockId block) {
      return visits_[block] == visit_ ||
             std::ranges::none_of(function_[block].insts,
                                  [&](InstId id) { return isConvergent(function_[id]); });
    });
    return *keepsConvergence_[loop];
  }

  void bypass(BlockId from, BlockId block, BlockId to) {
    for (InstId id : phis(function_, to)) {
      SmallVector<Operand, 16> operands(function_[id].operands());
      operands.push_back(translate(incoming(function_[id], block).value(), from, block));
      operands.push_back(from);
      function_.setOperands(function_[id], operands);
    }
    for (InstId id : phis(function_, block)) {
      Inst& phi = function_[id];
      Operand* pair = &incoming(phi, from);
      std::copy(pair + 2, phi.operandData + phi.operandCount, pair);
      phi.operandCount -= 2;
    }
    redirectBranches(function_, from, block, to);
    std::ranges::replace(function_[from].successors, block, to);
    auto& predecessors = function_[block].predecessors;
    predecessors.erase(std::ranges::find(predecessors, from));
    function_[to].predecessors.push_back(from);
  }

  Function& function_;
  const IndexedVector<Value, uint32_t>& useCounts_;
  IndexedVector<Value, uint8_t> isTraced_; ///< 1 once it is seen, and 2 if a constant reaches it.
  std::vector<BlockId> dispatchers_;
  IndexedVector<LoopId, Span> spans_;
  IndexedVector<BlockId, LoopId> spanOf_;
  IndexedVector<LoopId, std::optional<bool>> keepsConvergence_;
  IndexedVector<BlockId, uint32_t> visits_;
  uint32_t visit_ = 0;
};

} // namespace

bool threadJumps(Function& function, const IndexedVector<Value, uint32_t>& useCounts) {
  return function.blocks.size() > 2 && Threader(function, useCounts).run();
}

} // namespace swell
