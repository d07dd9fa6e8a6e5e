// Each path from a span to a later use passes a block outside the span whose immediate dominator is
// inside it. That block, a head of the span's exits, gets the phi.
#include "optimize/closing.h"

#include <algorithm>
#include <unordered_map>

namespace swell {
namespace {

class Closer {
public:
  Closer(Function& function, const DominatorTree& dominators,
         const IndexedVector<LoopId, Span>& spans, const IndexedVector<BlockId, LoopId>& spanOf)
      : function_(function), dominators_(dominators), spans_(spans), spanOf_(spanOf),
        heads_(spans.size()) {}

  void run() {
    for (BlockId block : function_.blocks.ids())
      if (BlockId idom = dominators_.idom(block))
        for (LoopId span = spanOf_[idom]; span && spans_[span].last < block;
             span = spans_[span].parent)
          heads_[span].push_back(block);
    for (const Block& block : function_.blocks)
      for (InstId id : block.insts)
        close(function_[id]);
    // NOLINTNEXTLINE(modernize-span-convert): it grows.
    for (size_t i = 0; i < added_.size(); ++i)
      close(function_[added_[i]]);

    std::ranges::sort(added_, {}, [&](InstId id) { return std::pair(function_[id].block, id); });
    for (auto first = added_.begin(); first != added_.end();) {
      BlockId block = function_[*first].block;
      auto last = std::find_if(first, added_.end(),
                               [&](InstId id) { return function_[id].block != block; });
      function_[block].insts.insert(function_[block].insts.begin(), first, last);
      first = last;
    }
  }

private:
  void close(const Inst& inst) {
    for (Operand& use : inst.uses()) {
      if (!use.isValue())
        continue;
      BlockId user = inst.isPhi() ? (&use)[1].block() : inst.block;
      while (LoopId left = outermostLeft(function_.def(use.value()).block, user))
        use.payload = phiFor(use.value(), headAbove(left, user)).index;
    }
  }

  LoopId outermostLeft(BlockId from, BlockId to) const {
    LoopId left;
    for (LoopId span = spanOf_[from]; span && spans_[span].last < to; span = spans_[span].parent)
      left = span;
    return left;
  }

  BlockId headAbove(LoopId span, BlockId user) const {
    const auto& heads = heads_[span];
    const BlockId* head = std::ranges::upper_bound(heads, user);
    while (!dominators_.dominates(*--head, user))
      SWELL_CHECK(head != heads.begin());
    return *head;
  }

  Value phiFor(Value value, BlockId head) {
    auto [entry, isNew] = phis_.try_emplace(uint64_t{value.index} << 32 | head.index);
    if (!isNew)
      return entry->second;
    const auto& predecessors = function_[head].predecessors;
    InstId id =
        added_.emplace_back(function_.addInst(Opcode::G_PHI, 1, 1 + 2 * predecessors.size()));
    Inst& phi = function_[id];
    phi.block = head;
    phi.location = function_.def(value).location;
    phi[0] = entry->second = function_.values.add({function_.type(value), id});
    for (uint32_t i = 0; i < predecessors.size(); ++i) {
      phi[1 + 2 * i] = value;
      phi[2 + 2 * i] = predecessors[i];
    }
    return entry->second;
  }

  Function& function_;
  const DominatorTree& dominators_;
  const IndexedVector<LoopId, Span>& spans_;
  const IndexedVector<BlockId, LoopId>& spanOf_;
  IndexedVector<LoopId, SmallVector<BlockId, 2>> heads_; ///< In order.
  std::unordered_map<uint64_t, Value> phis_;             ///< By value and head.
  std::vector<InstId> added_;
};

} // namespace

void closeSpans(Function& function, const DominatorTree& dominators,
                const IndexedVector<LoopId, Span>& spans,
                const IndexedVector<BlockId, LoopId>& spanOf) {
  Closer(function, dominators, spans, spanOf).run();
}

} // namespace swell
