#include "lower/prepare.h"

#include "mir/dead_code.h"
#include "optimize/explain_stack.h"
#include "optimize/passes.h"
#include "optimize/stack_sharing.h"
#include "optimize/value_facts.h"

namespace swell {
namespace {

/// Promotion can reveal the pointers that were stored in the objects it removes.
constexpr unsigned kMaxPromotions = 2;
/// Each round takes one level of a nest of loops.
constexpr unsigned kMaxUnrollings = 4;

class Optimizer {
public:
  Optimizer(Function& function, const StackLifetimes& lifetimes)
      : function_(function), lifetimes_(lifetimes) {}

  void run() {
    simplifyGraph(function_);
    // Unoptimised IR reaches its variables through flat pointers. Without them there is much less
    // to number.
    if (inferAddressSpaces(function_) && hasStackObjects(function_)) {
      removeDeadCode(function_);
      promote(false);
    }
    simplify();
    for (unsigned round = 0; round < kMaxPromotions && promote(true); ++round)
      simplify();
    unroll();
    lifetimes_.shareSlots(function_);
    if (hasWideDivision_) {
      shortenWideDivisions(function_);
      forgetGraph();
    }
    markUnclobberedLoads(function_);

    ValueFacts facts(function_, loops());
    formGlobalAddresses(function_, dominators(), loops(), facts);
    shareLocalBases(function_, dominators(), facts);
    mergeAccesses(function_, facts);
    mergeBufferAccesses(function_);
    if (loops().size() > 0)
      shareCommonAddends(function_);
    hoistInvariants(function_, loops(), facts, removeDeadCode(function_));
    sinkInstructions(function_, dominators(), loops());
    if (combineWaveAtomics(function_))
      removeDeadCode(function_);
  }

private:
  const DominatorTree& dominators() {
    return dominators_ ? *dominators_ : dominators_.emplace(function_);
  }
  const LoopForest& loops() { return loops_ ? *loops_ : loops_.emplace(function_, dominators()); }
  void forgetGraph() {
    dominators_.reset();
    loops_.reset();
  }

  bool promote(bool takesIndexed) {
    if (!promoteStackObjects(function_, takesIndexed))
      return false;
    isUnoptimized_ = true;
    inferAddressSpaces(function_);
    return true;
  }

  void simplify() {
    Findings findings = numberValues(function_, dominators());
    hasWideDivision_ = findings.hasWideDivision;
    // Promotion empties the arms of branches.
    if (findings.hasConstantBranch || isUnoptimized_) {
      simplifyGraph(function_);
      forgetGraph();
    }
    removeDeadCode(function_);
  }

  void unroll() {
    for (unsigned round = 0; round < kMaxUnrollings; ++round) {
      Unrolling done = unrollLoops(function_, loops(), isUnoptimized_);
      if (done == Unrolling::None)
        return;
      simplifyGraph(function_);
      forgetGraph();
      if (done == Unrolling::Rotated)
        return;
      simplify();
      if (promote(true))
        simplify();
    }
  }

  Function& function_;
  const StackLifetimes& lifetimes_;
  std::optional<DominatorTree> dominators_;
  std::optional<LoopForest> loops_;
  /// An optimiser would have left no variable on the stack.
  bool isUnoptimized_ = false;
  bool hasWideDivision_ = false;
};

} // namespace

void prepare(Function& function) {
  StackLifetimes lifetimes(function);
  if (function.optimizing())
    Optimizer(function, lifetimes).run();
  else
    removeDeadCode(function);
  if (function.decisions)
    explainStack(function);
  for (Block& block : function.blocks)
    block.unrollHint = UnrollHint::None;
}

} // namespace swell
