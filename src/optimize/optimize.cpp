// The order of the middle end's steps. SROA and the rebuilder feed each other: an inlined call or
// an unrolled loop lets an object be promoted, and its values then fold. They run in turn for as
// long as either reports progress, which for IR that is optimised already is once.
#include "optimize/optimize.h"

#include "mir/builder.h"
#include "mir/cfg.h"
#include "mir/dead_code.h"
#include "optimize/inliner.h"
#include "optimize/passes.h"

namespace swell {
namespace {

using enum Opcode;

constexpr unsigned kMaxWalks = 8;
/// An object that holds the address of another must go first.
constexpr unsigned kMaxPromotions = 6;
// What unrolling may add to a function, in instructions and in copies of the function.
constexpr uint64_t kUnrollingGrowth = 1 << 17;
constexpr uint64_t kFinalUnrollingGrowth = 1 << 15;
constexpr uint64_t kUnrollingFactor = 2;

/// Keeps `useCounts` true. Returns whether any object was promoted.
bool promoteAll(Function& function, bool takesIndexed, IndexedVector<Value, uint32_t>& useCounts) {
  unsigned rounds = 0;
  while (rounds < kMaxPromotions && promoteStackObjects(function, takesIndexed)) {
    useCounts = removeDeadCode(function);
    ++rounds;
  }
  return rounds > 0;
}

/// Keeps `useCounts` true. Returns whether another walk is likely to change the graph.
bool rebuild(Function& function, const RebuildOptions& options,
             IndexedVector<Value, uint32_t>& useCounts) {
  bool threaded = threadJumps(function, useCounts);
  if (packNarrowPhis(function) || threaded)
    useCounts = removeDeadCode(function);
  bool hasMoreToDo = rebuildFunction(function, std::move(useCounts), options);
  useCounts = removeDeadCode(function);
  return hasMoreToDo;
}

void optimizeBeforeAbi(Function& function, Inliner& inliner, bool isCalled) {
  bool inlines = inliner.mayInlineInto(function);
  RebuildOptions options{.inlining = &inliner,
                         .sizeLimit = function.instCount() * kUnrollingFactor +
                                      std::min(kUnrollingGrowth, inliner.allowance())};
  if (!function.optimizing()) {
    if (inlines)
      rebuildFunction(function, countUses(function), options);
    return;
  }
  IndexedVector<Value, uint32_t> useCounts;
  if (!promoteAll(function, false, useCounts)) {
    // The ABI and the callers need nothing more, and after the ABI it is a task of its own.
    if (!inlines && (!isCalled || function.info.noInline))
      return;
    useCounts = removeDeadCode(function);
  }
  for (unsigned walk = 0; walk < kMaxWalks; ++walk) {
    bool hasMoreToDo = rebuild(function, options, useCounts);
    if (!promoteAll(function, false, useCounts) && !(hasMoreToDo && hasStackObjects(function)))
      break;
  }
}

/// Other objects have their own copies of a `linkonce` function, so this one's is its own affair.
/// So is a hidden weak one where there are no other objects; HIP's headers put several in every
/// module.
void internalize(Module& module, const CallGraph& graph) {
  for (GlobalId id : module.globals.ids()) {
    Global& global = module.globals[id];
    bool isOwn = (global.isDiscardable && !global.isInterposable) ||
                 (module.isWholeProgram && global.linkage == Linkage::Weak &&
                  global.visibility == Visibility::Hidden && graph[id].callCount == 0);
    if (global.function && isOwn && !global.isRetained && !graph[id].isAddressTaken &&
        !global.function->info.isEntry()) {
      global.makeInternal();
      global.hasKnownCallers = true;
    }
  }
}

} // namespace

void optimizeModule(Module& module) {
  std::optional<CallGraph> graph(module);
  if (module.optimizationLevel > 0)
    internalize(module, *graph);
  if (removeUnusedFunctions(module, *graph))
    graph.emplace(module);
  {
    Inliner inliner(module, *graph);
    for (GlobalId id : graph->bottomUp()) {
      Function& function = *module.globals[id].function;
      uint32_t size = function.instCount();
      optimizeBeforeAbi(function, inliner, (*graph)[id].callCount > 0);
      if (!(*graph)[id].callees.empty() || (*graph)[id].callCount > 0)
        inliner.finished(function, size);
    }
  }
  if (module.optimizationLevel == 0)
    return;
  graph.emplace(module);
  if (removeUnusedFunctions(module, *graph))
    graph.emplace(module);
  specializeArguments(module, *graph);
}

void optimizeFunction(Function& function) {
  RebuildOptions options{.isFinal = true,
                         .sizeLimit =
                             function.instCount() * kUnrollingFactor + kFinalUnrollingGrowth};
  inferAddressSpaces(function);
  IndexedVector<Value, uint32_t> useCounts = removeDeadCode(function);
  if (promoteAll(function, false, useCounts) && inferAddressSpaces(function))
    useCounts = removeDeadCode(function);
  for (unsigned walk = 0; walk < kMaxWalks; ++walk) {
    bool hasMoreToDo = rebuild(function, options, useCounts);
    // A variable index is the last resort, since unrolling may yet make it a constant.
    bool promoted = promoteAll(function, !hasMoreToDo || walk + 2 >= kMaxWalks, useCounts);
    if (promoted && inferAddressSpaces(function))
      useCounts = removeDeadCode(function);
    if (!promoted && !hasMoreToDo)
      break;
  }
}

void unifyReturns(Function& function) {
  SmallVector<InstId> returns;
  for (const Block& block : function.blocks)
    if (function[block.insts.back()].opcode == Opcode::G_RETURN)
      returns.push_back(block.insts.back());
  if (returns.size() < 2)
    return;
  Builder builder(function, function.addBlock());
  builder.location = function[returns.back()].location;
  SmallVector<Operand> results;
  for (unsigned i = 0; i < function.signature.results.size(); ++i) {
    SmallVector<Operand> incoming;
    for (InstId id : returns) {
      incoming.push_back(function[id][i]);
      incoming.push_back(function[id].block);
    }
    results.push_back(builder.build(Opcode::G_PHI, function.signature.results[i].type, incoming));
  }
  builder.emit(Opcode::G_RETURN, {}, results);
  for (InstId id : returns) {
    function[id].opcode = Opcode::G_BR;
    function.setOperands(function[id], OperandList{builder.block});
    addEdge(function, function[id].block, builder.block);
  }
}

} // namespace swell
