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

/// The function that a G_CALL names, if it is direct.
GlobalId directCallee(const Function& function, const Inst& call);

} // namespace swell
