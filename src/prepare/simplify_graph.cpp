// Tidies the control-flow graph after inlining and folding.
#include "mir/cfg.h"
#include "mir/substitution.h"
#include "prepare/passes.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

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
  if (joined)
    sortBlocks(function);
  values.apply(function);
}

} // namespace swell
