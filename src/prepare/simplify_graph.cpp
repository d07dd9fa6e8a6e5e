// Tidies the control-flow graph after inlining and folding.
#include "mir/cfg.h"
#include "mir/substitution.h"
#include "prepare/passes.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

void removeEdge(Function& function, BlockId from, BlockId to) {
  auto& successors = function[from].successors;
  auto& predecessors = function[to].predecessors;
  successors.erase(std::find(successors.begin(), successors.end(), to));
  predecessors.erase(std::find(predecessors.begin(), predecessors.end(), from));
  for (InstId id : phis(function, to)) {
    Inst& phi = function[id];
    Operand* pair = &incoming(phi, from);
    std::copy(pair + 2, phi.operands().data() + phi.operandCount, pair);
    phi.operandCount -= 2;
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
  removeEdge(function, block, *taken ? ifFalse : ifTrue);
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
  if (folded)
    sortBlocks(function);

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
