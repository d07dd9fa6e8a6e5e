// The two ways in which a rule covers every path: forward dataflow to a fixed point, and a walk
// backwards from one instruction.
#pragma once

#include "check/reachable_code.h"

#include <set>

namespace swell::check {

/// `step(state, id, reports)` moves a state over an instruction, and `State::merge` says whether it
/// added anything. Once nothing changes, each instruction is stepped over once with `reports` set.
template <class State, class Step>
void followForwards(const ReachableCode& code, Step step) {
  const auto continuesBlock = [&](NodeId id) {
    return id != 0 && code[id].predecessors.size() == 1 && code[id].predecessors[0] == id - 1 &&
           code[id - 1].successors.size() == 1;
  };
  const size_t count = code.nodes().size();
  std::unordered_map<NodeId, State> states;
  std::set<NodeId> pending;
  for (NodeId id = 0; id < count; ++id)
    if (!continuesBlock(id))
      pending.insert(pending.end(), id);
  const std::vector<NodeId> starts(pending.begin(), pending.end());
  const auto runBlock = [&](NodeId id, bool reports) {
    State state = states[id];
    step(state, id, reports);
    while (id + 1 < count && continuesBlock(id + 1))
      step(state, ++id, reports);
    for (const NodeId next : code[id].successors)
      if (!reports && states[next].merge(state))
        pending.insert(next);
  };
  // Whole sweeps, so that a loop's body is not run again for each of its back edges.
  for (NodeId at = 0; !pending.empty();) {
    auto next = pending.lower_bound(at);
    next = next == pending.end() ? pending.begin() : next;
    at = *next + 1;
    pending.erase(next);
    runBlock(at - 1, false);
  }
  for (const NodeId id : starts)
    runBlock(id, true);
}

enum class Look : uint8_t { Further, NoFurther, Found };

/// Calls `look(state, node)` on what comes before `start`, along each path. The state, an integer,
/// starts at zero and must take few values. Gives the node that was found, or null.
template <class Visit>
const Node* lookBack(const ReachableCode& code, NodeId start, Visit look) {
  struct Path {
    NodeId id;
    uint64_t state;
  };
  SmallVector<Path> paths{{start, 0}};
  std::set<std::pair<NodeId, uint64_t>> seen;
  while (!paths.empty()) {
    const auto [id, state] = paths.back();
    paths.pop_back();
    const auto& predecessors = code[id].predecessors;
    // Paths can meet again only where control flow forks, or in a loop with no way in or out.
    for (const NodeId earlier : predecessors) {
      if ((code[earlier].successors.size() > 1 || earlier >= id) &&
          !seen.emplace(earlier, state).second)
        continue;
      uint64_t changed = state;
      const Look verdict = look(changed, code[earlier]);
      if (verdict == Look::Found)
        return &code[earlier];
      if (verdict == Look::Further && !code[earlier].isUnknownCall())
        paths.push_back({earlier, changed});
    }
  }
  return nullptr;
}

} // namespace swell::check
