#include "prepare/prepare.h"

#include "mir/dead_code.h"
#include "prepare/passes.h"
#include "prepare/value_facts.h"

namespace swell {
namespace {

/// Promotion can reveal the pointers that were stored in the objects it removes.
constexpr unsigned kMaxPromotions = 2;
/// Each round takes one level of a nest of loops.
constexpr unsigned kMaxUnrollings = 4;

Findings simplify(Function& function) {
  inferAddressSpaces(function);
  Findings findings = numberValues(function);
  if (findings.hasConstantBranch)
    simplifyGraph(function);
  removeDeadCode(function);
  return findings;
}

void optimize(Function& function) {
  simplifyGraph(function);
  Findings findings = simplify(function);
  // An optimiser would have left no variable on the stack.
  bool isUnoptimized = false;
  for (unsigned round = 0; round < kMaxPromotions && promoteStackObjects(function); ++round) {
    findings = simplify(function);
    isUnoptimized = true;
  }
  for (unsigned round = 0; round < kMaxUnrollings && unrollLoops(function, isUnoptimized);
       ++round) {
    simplifyGraph(function);
    findings = simplify(function);
    if (promoteStackObjects(function))
      findings = simplify(function);
  }
  if (findings.hasWideDivision)
    shortenWideDivisions(function);
  markUnclobberedLoads(function);

  // The graph is now final.
  DominatorTree dominators(function);
  LoopForest loops(function, dominators);
  ValueFacts facts(function, loops);
  formGlobalAddresses(function, dominators, loops, facts);
  mergeAccesses(function, facts);
  hoistInvariants(function, loops, facts, removeDeadCode(function));
  sinkInstructions(function, loops);
}

} // namespace

void prepare(Function& function) {
  if (function.optimizing())
    optimize(function);
  else
    removeDeadCode(function);
  for (const Block& block : function.blocks)
    if (Inst& last = function[block.insts.back()]; last.opcode == Opcode::G_BR)
      last.flags = {};
}

} // namespace swell
