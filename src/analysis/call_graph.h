// What each function of a module calls and refers to. It is built again after any change.
#pragma once

#include "mir/function.h"
#include "mir/module.h"

namespace swell {

class CallGraph {
public:
  struct Node {
    std::vector<GlobalId> callees;    ///< One for each direct call.
    std::vector<GlobalId> references; ///< Globals whose addresses it takes or holds.
    bool hasIndirectCall = false;
    bool isAddressTaken = false;
    uint32_t callCount = 0; ///< Direct calls of it.
  };

  explicit CallGraph(const Module& module);

  const Node& operator[](GlobalId global) const { return nodes_[global]; }
  /// The defined functions, with callees before their callers except round a cycle.
  std::vector<GlobalId> bottomUp() const;
  /// The defined functions that a call of `root` can run, starting with itself.
  std::vector<GlobalId> reachableFrom(GlobalId root);

private:
  const Module& module_;
  IndexedVector<GlobalId, Node> nodes_;
  std::vector<GlobalId> indirectTargets_;
  IndexedVector<GlobalId, uint32_t> visits_;
  uint32_t visit_ = 0;
};

/// The defined functions, each after its `calleesOf` except round a cycle.
template <class Callees>
std::vector<GlobalId> postOrder(const Module& module, Callees calleesOf) {
  std::vector<GlobalId> order;
  IndexedVector<GlobalId, uint8_t> seen(module.globals.size());
  std::vector<std::pair<GlobalId, size_t>> stack;
  auto visit = [&](GlobalId id) {
    if (module.globals[id].function && !std::exchange(seen[id], true))
      stack.emplace_back(id, 0);
  };
  for (GlobalId root : module.globals.ids()) {
    for (visit(root); !stack.empty();) {
      auto& [id, next] = stack.back();
      if (next < calleesOf(id).size()) {
        visit(calleesOf(id)[next++]);
      } else {
        order.push_back(id);
        stack.pop_back();
      }
    }
  }
  return order;
}

/// Leaves as declarations the local functions that nothing can reach. Returns whether there were
/// any.
bool removeUnusedFunctions(Module& module, const CallGraph& graph);

/// The function that a G_CALL names, if it is direct.
GlobalId directCallee(const Function& function, const Inst& call);

} // namespace swell
