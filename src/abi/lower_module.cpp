// The steps that need the whole module. After them, each function can be compiled alone.
#include "abi/abi.h"
#include "abi/lowering.h"
#include "mir/builder.h"
#include "mir/cfg.h"
#include "optimize/optimize.h"

#include <algorithm>

namespace swell {
namespace {

/// Clears `hasKnownCallers` where a caller could be allocated before its callee, or would lose a
/// scratch descriptor that it keeps in callee-saved registers.
void checkKnownCallers(Module& module, const CallGraph& graph) {
  std::vector<GlobalId> order = postOrder(module, [&](GlobalId id) -> const auto& {
    return module.globals[id].function->info.callees;
  });
  bool movesDescriptor = std::ranges::any_of(order, [&](GlobalId id) {
    Register first = module.globals[id].function->info.scratchResource;
    return first != reg::kNone && first != reg::sgpr(0);
  });
  IndexedVector<GlobalId, uint8_t> isDone(module.globals.size());
  for (GlobalId id : order) {
    Global& global = module.globals[id];
    for (GlobalId callee : global.function->info.callees)
      module.globals[callee].hasKnownCallers &= isDone[callee] != 0;
    isDone[id] = true;
    global.hasKnownCallers &= !graph[id].isAddressTaken && !movesDescriptor &&
                              global.function->info.convention == CallingConvention::C;
  }
}

/// An error with no place of its own gets the function's.
void runOn(const Global& global, void (*step)(Function&)) {
  try {
    step(*global.function);
  } catch (const Error& error) {
    throw Error(error.what(), error.location() ? error.location() : global.location);
  }
}

} // namespace

void lowerModule(Module& module, bool waivesServices) {
  for (Global& global : module.globals) {
    if (global.function) {
      unifyReturns(*global.function);
      runOn(global, lowerFatPointers);
    }
  }

  reconcileDenormalModes(module);
  optimizeModule(module);

  std::optional<CallGraph> graph(module);
  if (trapUnreachedLdsUsers(module, *graph))
    graph.emplace(module);
  if (removeUnusedFunctions(module, *graph))
    graph.emplace(module);

  for (Global& global : module.globals)
    if (global.function && module.optimizationLevel > 0)
      identifyMemoryObjects(*global.function);
  IndexedVector<GlobalId, uint8_t> usesDynamicLds = layOutLds(module, *graph);
  deriveInputs(module, *graph);
  if (waivesServices)
    waiveUnusedServices(module, *graph);
  for (GlobalId id : module.globals.ids()) {
    if (Function* function = module.globals[id].function.get()) {
      if (function->info.isKernel())
        addHiddenArguments(*function, usesDynamicLds[id]);
      runOn(module.globals[id], applyCallingConvention);
    }
  }
  declareScratchSymbols(module);
  checkKnownCallers(module, *graph);
}

} // namespace swell
