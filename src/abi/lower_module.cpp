// The steps that need the whole module. After them, each function can be compiled alone.
#include "abi/abi.h"
#include "abi/lowering.h"
#include "mir/builder.h"
#include "mir/cfg.h"
#include "optimize/optimize.h"

#include <algorithm>

namespace swell {
namespace {

/// Returns whether any function was removed.
bool removeUnusedFunctions(Module& module, const CallGraph& graph) {
  IndexedVector<GlobalId, uint8_t> isUsed(module.globals.size());
  std::vector<GlobalId> pending;
  auto use = [&](GlobalId id) {
    if (!std::exchange(isUsed[id], true))
      pending.push_back(id);
  };
  for (GlobalId id : module.globals.ids()) {
    const Global& global = module.globals[id];
    if (!global.function || !global.isLocal() || global.isRetained ||
        global.function->info.isEntry())
      use(id);
  }
  while (!pending.empty()) {
    const CallGraph::Node& node = graph[pending.back()];
    pending.pop_back();
    for (const auto* list : {&node.callees, &node.references})
      for (GlobalId id : *list)
        use(id);
  }
  bool removed = false;
  for (GlobalId id : module.globals.ids()) {
    if (!isUsed[id]) {
      module.globals[id].function.reset();
      module.globals[id].isDefined = false;
      removed = true;
    }
  }
  return removed;
}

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

void declareScratchSymbols(Module& module) {
  if (module.target.has(Feature::FlatScratch) ||
      std::ranges::none_of(module.globals, [](const Global& global) {
        return global.function && global.function->info.isEntry() &&
               !global.function->info.inputs.has(Input::PrivateSegmentBuffer);
      }))
    return;
  for (unsigned i = 0; i < std::size(module.scratchSymbols); ++i) {
    std::string name = fmt::format("SCRATCH_RSRC_DWORD{}", i);
    module.scratchSymbols[i] =
        GlobalId(std::ranges::find(module.globals, name, &Global::name) - module.globals.begin());
    if (module.scratchSymbols[i].index == module.globals.size())
      module.globals[module.globals.add({})].name = name;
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

void lowerModule(Module& module) {
  for (Global& global : module.globals) {
    if (global.function) {
      unifyReturns(*global.function);
      runOn(global, lowerFatPointers);
    }
  }

  std::optional<CallGraph> graph(module);
  auto rebuildIf = [&](bool changed) {
    if (changed)
      graph.emplace(module);
    return changed;
  };
  auto prune = [&] {
    rebuildIf(trapUnreachedLdsUsers(module, *graph));
    rebuildIf(removeUnusedFunctions(module, *graph));
  };
  prune();
  if (rebuildIf(inlineCalls(module, *graph)))
    prune();
  reconcileDenormalModes(module, *graph);

  for (Global& global : module.globals)
    if (global.function && module.optimizationLevel > 0)
      identifyMemoryObjects(*global.function);
  IndexedVector<GlobalId, uint8_t> usesDynamicLds = layOutLds(module, *graph);
  deriveInputs(module, *graph);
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
