#include "schedule/sink.h"

namespace swell {

Sinker::UnitState& Sinker::state(Unit unit) {
  if (states_[unit].stamp != stamp_)
    states_[unit] = {stamp_};
  return states_[unit];
}

bool Sinker::isWorthPuttingOff(InstId id, Sinking sinking) {
  auto growth = std::ssize(units_.defs(id, RegisterFile::Vector)) +
                (countsSgprs_ ? std::ssize(units_.defs(id, RegisterFile::Scalar)) : 0);
  units_.forEachUse(id, [&](Unit unit, RegisterFile file) {
    UnitState& used = state(unit);
    if ((file == RegisterFile::Vector || countsSgprs_) && used.lastUse == id &&
        !(sinking == Sinking::Chains && used.isPutOff)) {
      used.lastUse = {};
      --growth;
    }
  });
  return growth > 0;
}

bool Sinker::takesNoRoom(InstId inst) {
  int growth = 0;
  int freed = 0;
  units_.forEachDef(inst, [&](Unit, RegisterFile) { ++growth; });
  units_.forEachUse(inst, [&](Unit unit, RegisterFile file) {
    freed += --states_[unit].remainingUses == 0 && file == RegisterFile::Vector;
  });
  units_.forEachUse(inst, [&](Unit unit, RegisterFile) { ++states_[unit].remainingUses; });
  return growth <= freed && freed > 0;
}

void Sinker::reorder(std::span<InstId> insts, Sinking sinking) {
  graph_.build(insts);
  std::vector<Grouped<uint32_t>::Entry> entries;
  for (uint32_t node = 0; node < insts.size(); ++node)
    for (uint32_t edge = graph_.nodes[node].firstEdge; edge != DependenceGraph::kNone;
         edge = graph_.edges[edge].next)
      entries.push_back({graph_.edges[edge].successor, node});
  Grouped<uint32_t> predecessors(insts.size(), entries);

  std::vector<InstId> order;
  std::vector<uint8_t> isPlaced(insts.size());
  std::vector<std::pair<uint32_t, uint32_t>> stack; // A node, and its predecessors seen so far.
  auto markResults = [&](uint32_t node, bool isPutOff) {
    units_.forEachDef(insts[node],
                      [&](Unit unit, RegisterFile) { state(unit).isPutOff = isPutOff; });
  };
  std::vector<uint32_t> eager;
  auto issue = [&](uint32_t first) {
    eager.assign(1, first);
    for (size_t i = 0; i < eager.size(); ++i) {
      uint32_t node = eager[i];
      isPlaced[node] = true;
      markResults(node, false);
      order.push_back(insts[node]);
      units_.forEachUse(insts[node],
                        [&](Unit unit, RegisterFile) { --states_[unit].remainingUses; });
      for (uint32_t edge = graph_.nodes[node].firstEdge; edge != DependenceGraph::kNone;
           edge = graph_.edges[edge].next)
        if (uint32_t user = graph_.edges[edge].successor;
            --graph_.nodes[user].waitingFor == 0 && takesNoRoom(insts[user]))
          eager.push_back(user);
    }
  };
  auto place = [&](uint32_t root) {
    if (!isPlaced[root])
      stack.emplace_back(root, 0);
    while (!stack.empty()) {
      auto [node, seen] = stack.back();
      if (seen < predecessors[node].size()) {
        ++stack.back().second;
        if (!isPlaced[predecessors[node][seen]])
          stack.emplace_back(predecessors[node][seen], 0);
        continue;
      }
      stack.pop_back();
      if (!isPlaced[node])
        issue(node);
    }
  };
  for (uint32_t node = 0; node < insts.size(); ++node) {
    if (isPlaced[node])
      continue;
    if (isWorthPuttingOff(insts[node], sinking))
      markResults(node, true);
    else
      place(node);
  }
  for (uint32_t node = 0; node < insts.size(); ++node)
    place(node);
  std::copy(order.begin(), order.end(), insts.begin());
}

void Sinker::run(BlockId block, Sinking sinking, bool countsSgprs) {
  countsSgprs_ = countsSgprs;
  states_.resize(units_.size());
  ++stamp_;
  std::vector<InstId>& insts = function_[block].insts;
  for (InstId id : insts)
    units_.forEachUse(id, [&](Unit unit, RegisterFile) {
      state(unit).lastUse = id;
      ++states_[unit].remainingUses;
    });
  for (RegisterFile file : kRegisterFiles)
    liveness_.forEachLiveOut(file, block, [&](Unit unit) {
      state(unit).lastUse = {};
      ++states_[unit].remainingUses;
    });
  for (size_t start = 0, end = 0; start < insts.size(); start = end + 1) {
    for (end = start; end < insts.size() && !isSchedulingBoundary(function_[insts[end]]);)
      ++end;
    if (end - start > 2)
      reorder(std::span(insts).subspan(start, end - start), sinking);
  }
}

} // namespace swell
