// Tidies the control-flow graph after inlining and folding.
#include "mir/cfg.h"
#include "mir/generic_builder.h"
#include "mir/substitution.h"
#include "optimize/passes.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

/// A divergent branch and its join take about this many instructions.
constexpr unsigned kMaxSpeculated = 5;
constexpr size_t kMaxJoined = 8;

/// Drops the predecessors, and their phi operands, that no longer list a block as a successor.
void dropStalePredecessors(Function& function, BlockId block) {
  auto isStale = [&](BlockId from) { return !function[from].successors.contains(block); };
  auto& predecessors = function[block].predecessors;
  predecessors.erase(std::remove_if(predecessors.begin(), predecessors.end(), isStale),
                     predecessors.end());
  for (InstId id : phis(function, block)) {
    Inst& phi = function[id];
    uint32_t kept = 1;
    for (uint32_t i = 1; i < phi.operandCount; i += 2) {
      if (!isStale(phi[i + 1].block())) {
        phi[kept++] = phi[i];
        phi[kept++] = phi[i + 1];
      }
    }
    phi.operandCount = kept;
  }
}

bool isNeverEntered(const Function& function, BlockId block) {
  return function[function[block].insts.front()].opcode == SI_MASKED_UNREACHABLE;
}

bool foldBranch(Function& function, BlockId block) {
  std::vector<InstId>& insts = function[block].insts;
  if (function[block].successors.size() != 2)
    return false;
  const Inst& conditional = function[insts[insts.size() - 2]];
  Inst& jump = function[insts.back()];
  BlockId ifTrue = conditional[1].block();
  BlockId ifFalse = jump[0].block();
  std::optional<uint64_t> taken = function.constantOf(conditional.source(0));
  if (!taken && (isNeverEntered(function, ifTrue) || isNeverEntered(function, ifFalse)))
    taken = isNeverEntered(function, ifFalse);
  if (!taken)
    return false;
  jump[0] = *taken ? ifTrue : ifFalse;
  insts.erase(insts.end() - 2);
  function[block].successors = {jump[0].block()};
  return true;
}

/// What an arm of a branch costs, if it can as well be run always.
std::optional<unsigned> speculationCost(const Function& function, BlockId arm) {
  constexpr Opcode kCheap[] = {G_ADD,  G_SUB,  G_AND,    G_OR,   G_XOR,  G_SHL,
                               G_LSHR, G_ASHR, G_SMIN,   G_SMAX, G_UMIN, G_UMAX,
                               G_ICMP, G_FCMP, G_SELECT, G_FADD, G_FSUB, G_FMUL};
  const std::vector<InstId>& insts = function[arm].insts;
  if (insts.size() > 2 * kMaxSpeculated)
    return std::nullopt;
  unsigned cost = 0;
  for (InstId id : std::span(insts).first(insts.size() - 1)) {
    const Inst& inst = function[id];
    if (std::ranges::find(kCheap, inst.opcode) != std::end(kCheap))
      cost += function.type(inst.result()).dwords();
    else if (!isFree(function, inst))
      return std::nullopt;
  }
  return cost;
}

/// Runs both arms of a short branch, and makes selects of the phis where they meet.
bool flattenBranch(Function& function, BlockId block) {
  std::vector<InstId>& insts = function[block].insts;
  if (function[block].successors.size() != 2 ||
      function[insts[insts.size() - 2]].opcode != G_BRCOND)
    return false;
  const Inst& conditional = function[insts[insts.size() - 2]];
  // For each way: the last block before the join, and the join.
  std::array<BlockId, 2> arms = {conditional[1].block(), function[insts.back()][0].block()};
  std::array<BlockId, 2> joins = arms;
  unsigned cost = 0;
  for (unsigned i = 0; i < 2; ++i) {
    const Block& arm = function[arms[i]];
    std::optional<unsigned> own = arm.predecessors.size() == 1 && arm.successors.size() == 1
                                      ? speculationCost(function, arms[i])
                                      : std::nullopt;
    if (own)
      joins[i] = arm.successors[0];
    else
      arms[i] = block;
    cost += own.value_or(0);
  }
  BlockId join = joins[0];
  if (join != joins[1] || join <= std::max(arms[0], arms[1]) ||
      function[join].predecessors.size() > kMaxJoined)
    return false;
  for (InstId id : phis(function, join))
    if (incoming(function[id], arms[0]) != incoming(function[id], arms[1]))
      cost += function.type(function[id].result()).dwords();
  if (cost > kMaxSpeculated)
    return false;

  GenericBuilder builder(function, block);
  builder.location = conditional.location;
  insts.resize(insts.size() - 2);
  for (BlockId arm : arms) {
    if (arm == block)
      continue;
    function[arm].insts.pop_back();
    for (InstId id : std::exchange(function[arm].insts, {}))
      builder.append(id);
    function[arm].successors.clear();
  }
  for (InstId id : phis(function, join)) {
    Operand& first = incoming(function[id], arms[0]);
    if (Operand second = incoming(function[id], arms[1]); first != second)
      first = builder.choose(conditional.source(0), first.value(), second.value());
    incoming(function[id], arms[1]) = first;
    if (arms[1] != block)
      std::ranges::replace(function[id].uses(), Operand(arms[0]), Operand(block));
  }
  builder.emit(G_BR, {}, {join});
  function[block].successors = {join};
  if (!function[join].predecessors.contains(block))
    function[join].predecessors.push_back(block);
  dropStalePredecessors(function, join);
  return true;
}

/// Appends a block's only successor to it, if the block is that one's only predecessor.
bool absorbSuccessor(Function& function, BlockId block, Substitution& values) {
  if (function[block].successors.size() != 1)
    return false;
  BlockId next = function[block].successors[0];
  if (function[next].predecessors.size() != 1)
    return false;
  function[block].insts.pop_back();
  for (InstId id : std::exchange(function[next].insts, {})) {
    if (function[id].isPhi()) {
      values.replace(function[id].result(), function[id].source(0));
    } else {
      function[id].block = block;
      function[block].insts.push_back(id);
    }
  }
  moveSuccessors(function, next, block);
  return true;
}

} // namespace

void simplifyGraph(Function& function) {
  bool folded = false;
  for (BlockId block : function.blocks.ids())
    folded |= foldBranch(function, block);
  if (folded) {
    for (BlockId block : function.blocks.ids())
      dropStalePredecessors(function, block);
    sortBlocks(function);
  }

  Substitution values;
  bool joined = false;
  for (BlockId block : function.blocks.ids())
    while (absorbSuccessor(function, block, values))
      joined = true;
  // Inner branches come later, and go first.
  bool flattened = false;
  for (size_t index = function.blocks.size(); index-- > 0;) {
    if (flattenBranch(function, BlockId(index))) {
      flattened = true;
      if (function[function[BlockId(index)].successors[0]].insts.size() <= 2 * kMaxSpeculated)
        absorbSuccessor(function, BlockId(index), values);
    }
  }
  for (size_t index = 0; flattened && index < function.blocks.size(); ++index)
    while (absorbSuccessor(function, BlockId(index), values))
      ;
  joined |= flattened;
  if (joined)
    sortBlocks(function);
  values.apply(function);
}

} // namespace swell
