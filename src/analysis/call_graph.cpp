#include "analysis/call_graph.h"

namespace swell {

GlobalId directCallee(const Function& function, const Inst& call) {
  Operand callee = call.uses()[1];
  return callee.isSymbol() ? function.symbols[callee.symbol()].global : GlobalId();
}

CallGraph::CallGraph(const Module& module)
    : module_(module), nodes_(module.globals.size()), visits_(module.globals.size()) {
  for (GlobalId id : module.globals.ids()) {
    const Global& global = module.globals[id];
    Node& node = nodes_[id];
    for (const DataRelocation& relocation : global.relocations)
      node.references.push_back(relocation.target);
    if (global.aliasee)
      node.references.push_back(global.aliasee);
    const Function* function = global.function.get();
    if (!function || (function->symbols.empty() && function->callSites.empty()))
      continue;
    for (const Block& block : function->blocks) {
      for (InstId instId : block.insts) {
        const Inst& inst = (*function)[instId];
        if (inst.opcode == Opcode::G_GLOBAL_VALUE)
          node.references.push_back(function->symbols[inst[1].symbol()].global);
        else if (inst.opcode == Opcode::G_CALL && directCallee(*function, inst))
          node.callees.push_back(directCallee(*function, inst));
        else if (inst.opcode == Opcode::G_CALL)
          node.hasIndirectCall = true;
      }
    }
  }
  for (const Node& node : nodes_) {
    for (GlobalId callee : node.callees)
      ++nodes_[callee].callCount;
    for (GlobalId target : node.references) {
      const Function* function = module.globals[target].function.get();
      if (!std::exchange(nodes_[target].isAddressTaken, true) && function &&
          !function->info.isEntry())
        indirectTargets_.push_back(target);
    }
  }
}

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

std::vector<GlobalId> CallGraph::bottomUp() const {
  return postOrder(module_, [&](GlobalId id) -> const auto& { return nodes_[id].callees; });
}

std::vector<GlobalId> CallGraph::reachableFrom(GlobalId root) {
  ++visit_;
  std::vector<GlobalId> reached;
  auto visit = [&](GlobalId id) {
    if (module_.globals[id].function && std::exchange(visits_[id], visit_) != visit_)
      reached.push_back(id);
  };
  visit(root);
  bool mayCallAnything = false;
  for (size_t i = 0; i < reached.size(); ++i) {
    const Node& node = nodes_[reached[i]];
    bool leavesModule = node.hasIndirectCall;
    for (GlobalId callee : node.callees) {
      visit(callee);
      leavesModule |= !module_.globals[callee].function;
    }
    if (leavesModule && !std::exchange(mayCallAnything, true))
      for (GlobalId target : indirectTargets_)
        visit(target);
  }
  return reached;
}

} // namespace swell
