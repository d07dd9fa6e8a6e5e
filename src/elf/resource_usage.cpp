// Propagates register counts and stack sizes from callees to callers. An indirect call may reach
// any function of the module that is not a kernel.
#include "elf/resource_usage.h"

#include "elf/placement.h"
#include "mir/module.h"

#include <algorithm>

namespace swell {
namespace {

constexpr uint32_t kNotHere = UINT32_MAX;

/// A node for each function, and a last one that stands for an indirect call.
class CallGraph {
public:
  CallGraph(const Module& module, std::span<const EmittedFunction> functions)
      : usage(functions.size() + 1), callees_(functions.size() + 1) {
    IndexedVector<GlobalId, uint32_t> nodeOf(module.globals.size(), kNotHere);
    for (uint32_t node = 0; node < functions.size(); ++node)
      nodeOf[functions[node].global] = node;
    for (uint32_t node = 0; node < functions.size(); ++node) {
      const FunctionInfo& info = functions[node].info;
      usage[node] = {functions[node].registers, info.frameBytes,
                     info.hasDynamicAlloca || info.hasIndirectCall};
      if (!info.isEntry())
        callees_.back().push_back(node);
      if (info.hasIndirectCall)
        callees_[node].push_back(functions.size());
      for (GlobalId callee : info.callees) {
        uint32_t target = nodeOf[resolveAlias(module, callee).global];
        if (target == kNotHere)
          usage[node].callsExternal = usage[node].hasDynamicStack = true;
        else
          callees_[node].push_back(target);
      }
    }
  }

  /// Adds up the stack in a depth-first walk, and returns the nodes in post-order.
  std::vector<uint32_t> sumStacks() {
    enum class State : uint8_t { New, Open, Done };
    std::vector<State> state(usage.size());
    std::vector<uint32_t> order;
    std::vector<std::pair<uint32_t, uint32_t>> path; // a node, and how many callees are seen
    for (uint32_t root = 0; root < usage.size(); ++root) {
      if (state[root] == State::New)
        path.emplace_back(root, 0);
      while (!path.empty()) {
        uint32_t node = path.back().first;
        state[node] = State::Open;
        if (path.back().second < callees_[node].size()) {
          uint32_t callee = callees_[node][path.back().second++];
          if (state[callee] == State::New)
            path.emplace_back(callee, 0);
          continue;
        }
        uint64_t deepest = 0;
        for (uint32_t callee : callees_[node]) {
          if (state[callee] == State::Open)
            usage[node].hasDynamicStack = true;
          else
            deepest = std::max(deepest, usage[callee].stackBytes);
        }
        usage[node].stackBytes += deepest;
        state[node] = State::Done;
        order.push_back(node);
        path.pop_back();
      }
    }
    return order;
  }

  bool absorbCallees(uint32_t node) {
    ResourceUsage merged = usage[node];
    for (uint32_t callee : callees_[node]) {
      const ResourceUsage& other = usage[callee];
      merged.registers.vgprs = std::max(merged.registers.vgprs, other.registers.vgprs);
      merged.registers.sgprs = std::max(merged.registers.sgprs, other.registers.sgprs);
      merged.registers.agprs = std::max(merged.registers.agprs, other.registers.agprs);
      merged.registers.usesFlatScratch |= other.registers.usesFlatScratch;
      merged.registers.usesVcc |= other.registers.usesVcc;
      merged.hasDynamicStack |= other.hasDynamicStack;
      merged.callsExternal |= other.callsExternal;
    }
    return std::exchange(usage[node], merged) != merged;
  }

  std::vector<ResourceUsage> usage;

private:
  std::vector<std::vector<uint32_t>> callees_;
};

} // namespace

std::vector<ResourceUsage> propagateResources(const Module& module,
                                              std::span<const EmittedFunction> functions) {
  CallGraph graph(module, functions);
  std::vector<uint32_t> order = graph.sumStacks();
  for (bool changed = true; changed;) {
    changed = false;
    for (uint32_t node : order)
      changed |= graph.absorbCallees(node);
  }
  graph.usage.pop_back();
  return std::move(graph.usage);
}

} // namespace swell
