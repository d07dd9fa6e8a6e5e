// Makes a graph reducible. Every edge to an entry of a cycle with several goes to a new header,
// which has the entries' phis, and a phi that says which entry each lane wants.
#include "analysis/irreducible.h"

#include "mir/builder.h"
#include "mir/cfg.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;
using Region = std::vector<BlockId>;

class Reducer {
public:
  explicit Reducer(Function& function) : function_(function) {}

  void run() {
    std::vector<Region> regions{reversePostOrder(function_)};
    while (!regions.empty()) {
      Region region = std::move(regions.back());
      regions.pop_back();
      for (Region& cycle : findCycles(region)) {
        uint32_t mark = markBlocks(cycle);
        Region entries;
        for (BlockId block : cycle) {
          const auto& sources = function_[block].predecessors;
          if (std::any_of(sources.begin(), sources.end(),
                          [&](BlockId p) { return marks_[p] != mark; }))
            entries.push_back(block);
        }
        // What is left without the header may hold cycles of its own.
        if (entries.size() == 1)
          std::erase(cycle, entries[0]);
        else
          dispatch(entries);
        regions.push_back(std::move(cycle));
      }
    }
  }

private:
  uint32_t markBlocks(const Region& region) {
    marks_.resize(function_.blocks.size());
    ++lastMark_;
    for (BlockId block : region)
      marks_[block] = lastMark_;
    return lastMark_;
  }

  Region postOrder(const Region& region) {
    uint32_t unseen = markBlocks(region);
    uint32_t seen = ++lastMark_;
    Region order;
    std::vector<std::pair<BlockId, unsigned>> stack;
    auto visit = [&](BlockId block) {
      if (marks_[block] == unseen) {
        marks_[block] = seen;
        stack.emplace_back(block, 0);
      }
    };
    for (BlockId root : region) {
      for (visit(root); !stack.empty();) {
        auto& [block, next] = stack.back();
        if (next < function_[block].successors.size()) {
          visit(function_[block].successors[next++]);
        } else {
          order.push_back(block);
          stack.pop_back();
        }
      }
    }
    return order;
  }

  /// The strongly connected components of more than one block, by Kosaraju's algorithm.
  std::vector<Region> findCycles(const Region& region) {
    Region order = postOrder(region);
    uint32_t unassigned = lastMark_;
    std::vector<Region> cycles;
    for (auto root = order.rbegin(); root != order.rend(); ++root) {
      Region component;
      auto take = [&](BlockId block) {
        if (marks_[block] == unassigned) {
          marks_[block] = 0;
          component.push_back(block);
        }
      };
      take(*root);
      for (size_t i = 0; i < component.size(); ++i)
        for (BlockId predecessor : function_[component[i]].predecessors)
          take(predecessor);
      if (component.size() > 1)
        cycles.push_back(std::move(component));
    }
    return cycles;
  }

  struct Edge {
    BlockId block;
    size_t entry;
  };

  /// An edge serves one entry, so the first phi of a type in each entry shares one in the header,
  /// and so on. The edges are in the order of their entries.
  void mergePhis(Builder& header, const Region& entries, std::span<const Edge> edges) {
    struct Shared {
      std::vector<Value> phis;
      size_t entry = 0;
      size_t taken = 0; ///< By that entry.
    };
    std::vector<std::pair<Type, Shared>> byType;
    std::vector<Operand> operands;
    for (size_t i = 0, first = 0; i < entries.size(); ++i) {
      size_t end = first + function_[entries[i]].predecessors.size();
      for (InstId id : phis(function_, entries[i])) {
        Value result = function_[id].result();
        Type type = function_.type(result);
        auto found = std::ranges::find(byType, type, &std::pair<Type, Shared>::first);
        Shared& shared =
            found != byType.end() ? found->second : byType.emplace_back(type, Shared()).second;
        if (std::exchange(shared.entry, i) != i)
          shared.taken = 0;
        if (shared.taken == shared.phis.size()) {
          operands.clear();
          for (Edge edge : edges)
            operands.insert(operands.end(), {function_.undefined(type), edge.block});
          shared.phis.push_back(header.build(G_PHI, type, operands));
        }
        Value chosen = shared.phis[shared.taken++];
        for (size_t k = first; k < end; ++k)
          function_.def(chosen)[1 + 2 * k] = incoming(function_[id], edges[k].block);
        // The entry keeps a value of its own, which a later visit to the header does not change.
        function_[id].opcode = COPY;
        function_.setOperands(function_[id], OperandList{result, chosen});
      }
      function_[entries[i]].predecessors.clear();
      first = end;
    }
  }

  void dispatch(const Region& entries) {
    std::vector<Edge> edges;
    for (size_t i = 0; i < entries.size(); ++i)
      for (BlockId source : SmallVector<BlockId, 2>(function_[entries[i]].predecessors))
        edges.push_back({splitEdge(function_, source, entries[i], G_BR), i});

    Builder builder(function_, function_.addBlock());
    mergePhis(builder, entries, edges);
    std::vector<Operand> operands;
    for (Edge edge : edges) {
      operands.push_back(function_.constant(s32, edge.entry));
      operands.push_back(edge.block);
      redirectBranches(function_, edge.block, entries[edge.entry], builder.block);
      function_[edge.block].successors.clear();
      addEdge(function_, edge.block, builder.block);
    }
    Value wanted = builder.build(G_PHI, s32, operands);

    for (size_t i = 0; i + 1 < entries.size(); ++i) {
      BlockId rest = i + 2 == entries.size() ? entries.back() : function_.addBlock();
      Value isThis = builder.build(G_ICMP, s1, {Predicate::Eq, wanted, function_.constant(s32, i)});
      builder.emit(G_BRCOND, {}, {isThis, entries[i]});
      builder.emit(G_BR, {}, {rest});
      addEdge(function_, builder.block, entries[i]);
      addEdge(function_, builder.block, rest);
      builder.block = rest;
    }
  }

  Function& function_;
  IndexedVector<BlockId, uint32_t> marks_;
  uint32_t lastMark_ = 0;
};

} // namespace

bool isReducible(const Function& function, const DominatorTree& dominators) {
  IndexedVector<BlockId, uint8_t> seen(function.blocks.size());
  for (BlockId block : dominators.order()) {
    seen[block] = true;
    for (BlockId successor : function[block].successors)
      if (seen[successor] && !dominators.dominates(successor, block))
        return false;
  }
  return true;
}

void makeReducible(Function& function) {
  Reducer(function).run();
}

} // namespace swell
