#include "lower/prepare.h"

#include "lower/passes.h"
#include "mir/dead_code.h"
#include "optimize/explain_stack.h"
#include "optimize/optimize.h"
#include "optimize/passes.h"
#include "optimize/stack_sharing.h"
#include "optimize/value_facts.h"

namespace swell {
namespace {

void shapeForTarget(Function& function) {
  shortenWideDivisions(function);
  markUnclobberedLoads(function);

  DominatorTree dominators(function);
  LoopForest loops(function, dominators);
  ValueFacts facts(function, loops);
  formGlobalAddresses(function, dominators, loops, facts);
  shareLocalBases(function, dominators, facts);
  mergeAccesses(function, facts);
  mergeBufferAccesses(function);
  if (loops.size() > 0)
    shareCommonAddends(function);
  removeDeadCode(function);
  hoistInvariants(function, loops, facts);
  if (promoteLoopScalars(function, loops)) {
    dominators = DominatorTree(function);
    loops = LoopForest(function, dominators);
  }
  sinkInstructions(function, dominators, loops);
  pairOperations(function);
  if (combineWaveAtomics(function))
    removeDeadCode(function);
}

} // namespace

void prepare(Function& function) {
  StackLifetimes lifetimes(function);
  if (function.optimizing()) {
    optimizeFunction(function);
    lifetimes.shareSlots(function);
    shapeForTarget(function);
  } else {
    removeDeadCode(function);
  }
  if (function.decisions)
    explainStack(function);
  for (Block& block : function.blocks)
    block.unrollHint = UnrollHint::None;
}

} // namespace swell
