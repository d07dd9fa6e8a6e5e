// Gives LDS variables their addresses. A variable that a callable function uses has one address in
// all the kernels that reach it, so that no code needs a table. Each kernel's own variables follow,
// and then its dynamic LDS. All come after what "amdgpu-lds-size" reserves.
#include "abi/lowering.h"
#include "analysis/decisions.h"
#include "mir/builder.h"
#include "mir/substitution.h"

#include <algorithm>

namespace swell {
namespace {

/// The widest LDS access needs this.
constexpr uint64_t kUsefulAlignment = 16;

bool isLds(const Global& global) {
  return global.kind == GlobalKind::Variable && global.space == AddressSpace::Local;
}

bool isDynamic(const Global& variable) {
  return !variable.isDefined && variable.size == 0;
}

/// As much as the size allows without padding, which lets neighbouring accesses merge.
uint64_t alignmentOf(const Global& variable) {
  uint64_t free = variable.size == 0 ? 1 : 1u << std::countr_zero(variable.size | kUsefulAlignment);
  return std::max(uint64_t{1} << variable.alignLog2, free);
}

void checkLdsSize(const Function& kernel, uint64_t bytes) {
  const Processor& processor = *kernel.target.processor;
  SourceLocation location = kernel.module.globals[kernel.global].location;
  if (bytes > processor.ldsBytes)
    fail(location, "the kernel '{}' needs {} bytes of LDS, but a work-group on {} can have {}",
         kernel.name(), bytes, processor.name, processor.ldsBytes);
  if (kernel.info.maxLdsBytes != 0 && bytes > kernel.info.maxLdsBytes)
    fail(location, "the kernel '{}' needs {} bytes of LDS, but its \"amdgpu-lds-size\" allows {}",
         kernel.name(), bytes, kernel.info.maxLdsBytes);
}

class LdsLayout {
public:
  LdsLayout(Module& module, CallGraph& graph)
      : module_(module), graph_(graph), variables_(module.globals.size()) {}

  IndexedVector<GlobalId, uint8_t> run() {
    for (GlobalId id : module_.globals.ids())
      if (Function* function = module_.globals[id].function.get();
          function && function->info.isEntry())
        collect(*function);
    placeShared();
    uint64_t sharedDynamic = 0;
    for (Kernel& kernel : kernels_) {
      placeOwn(kernel);
      if (kernel.sharesDynamic)
        sharedDynamic = std::max(sharedDynamic, alignUp(kernel.end, sharedDynamicAlignment_));
    }

    IndexedVector<GlobalId, uint8_t> usesDynamic(module_.globals.size());
    for (Kernel& kernel : kernels_) {
      uint64_t end = kernel.sharesDynamic ? sharedDynamic : kernel.end;
      checkLdsSize(*kernel.function, end);
      kernel.function->info.ldsBytes = end;
      usesDynamic[kernel.function->global] = kernel.dynamicAlignment != 0;
      for (auto [id, address] : kernel.own)
        variables_[id].address = address;
      replaceAddresses(*kernel.function, end);
    }
    for (Global& global : module_.globals)
      if (global.function && !global.function->info.isEntry())
        replaceAddresses(*global.function, sharedDynamic);
    for (Global& global : module_.globals)
      global.isDefined &= !isLds(global);
    return usesDynamic;
  }

private:
  struct Kernel {
    Function* function;
    std::vector<std::pair<GlobalId, uint64_t>> own; ///< Variables, and then their addresses.
    uint64_t end = 0;
    uint64_t dynamicAlignment = 0; ///< 0 without dynamic LDS.
    bool sharesDynamic = false;
  };
  struct Variable {
    std::vector<uint32_t> kernels;
    bool isShared = false;
    uint64_t address = 0;
  };

  void collect(Function& function) {
    auto index = static_cast<uint32_t>(kernels_.size());
    Kernel& kernel = kernels_.emplace_back(Kernel{&function, {}, function.info.ldsBytes});
    for (GlobalId user : graph_.reachableFrom(function.global)) {
      for (GlobalId id : graph_[user].references) {
        const Global& global = module_.globals[id];
        if (!isLds(global))
          continue;
        bool isInCallee = user != function.global;
        if (isDynamic(global)) {
          kernel.dynamicAlignment = std::max(kernel.dynamicAlignment, alignmentOf(global));
          kernel.sharesDynamic |= isInCallee;
          continue;
        }
        Variable& variable = variables_[id];
        variable.isShared |= isInCallee;
        if (variable.kernels.empty() || variable.kernels.back() != index) {
          variable.kernels.push_back(index);
          kernel.own.emplace_back(id, 0);
          if (function.decisions)
            function.decisions->ldsVariables.push_back(id);
        }
      }
    }
    if (kernel.sharesDynamic)
      sharedDynamicAlignment_ = std::max(sharedDynamicAlignment_, kernel.dynamicAlignment);
  }

  /// The most widely shared go first, which leaves the fewest holes.
  void placeShared() {
    std::vector<GlobalId> shared;
    for (GlobalId id : variables_.ids())
      if (variables_[id].isShared)
        shared.push_back(id);
    auto rank = [&](GlobalId id) {
      return std::tuple(variables_[id].kernels.size(), alignmentOf(module_.globals[id]), ~id.index);
    };
    std::sort(shared.begin(), shared.end(),
              [&](GlobalId a, GlobalId b) { return rank(a) > rank(b); });
    for (GlobalId id : shared) {
      Variable& variable = variables_[id];
      for (uint32_t kernel : variable.kernels)
        variable.address = std::max(variable.address, kernels_[kernel].end);
      variable.address = alignUp(variable.address, alignmentOf(module_.globals[id]));
      for (uint32_t kernel : variable.kernels)
        kernels_[kernel].end = variable.address + module_.globals[id].size;
    }
  }

  void placeOwn(Kernel& kernel) {
    std::erase_if(kernel.own, [&](const auto& entry) { return variables_[entry.first].isShared; });
    auto rank = [&](GlobalId id) { return std::pair(alignmentOf(module_.globals[id]), ~id.index); };
    std::sort(kernel.own.begin(), kernel.own.end(),
              [&](const auto& a, const auto& b) { return rank(a.first) > rank(b.first); });
    for (auto& [id, address] : kernel.own) {
      address = alignUp(kernel.end, alignmentOf(module_.globals[id]));
      kernel.end = address + module_.globals[id].size;
    }
    kernel.end = alignUp(kernel.end, std::max<uint64_t>(kernel.dynamicAlignment, 1));
  }

  void replaceAddresses(Function& function, uint64_t dynamicAddress) {
    if (std::ranges::none_of(graph_[function.global].references,
                             [&](GlobalId id) { return isLds(module_.globals[id]); }))
      return;
    Substitution addresses;
    for (Block& block : function.blocks) {
      std::erase_if(block.insts, [&](InstId id) {
        const Inst& inst = function[id];
        if (inst.opcode != Opcode::G_GLOBAL_VALUE)
          return false;
        GlobalId variable = function.symbols[inst[1].symbol()].global;
        const Global& global = module_.globals[variable];
        if (!isLds(global))
          return false;
        uint64_t address = isDynamic(global) ? dynamicAddress : variables_[variable].address;
        addresses.replace(inst.result(), function.constant(function.type(inst.result()), address));
        return true;
      });
    }
    addresses.apply(function);
  }

  Module& module_;
  CallGraph& graph_;
  IndexedVector<GlobalId, Variable> variables_;
  std::vector<Kernel> kernels_;
  uint64_t sharedDynamicAlignment_ = 1;
};

} // namespace

bool trapUnreachedLdsUsers(Module& module, CallGraph& graph) {
  if (std::ranges::none_of(module.globals, isLds))
    return false;
  IndexedVector<GlobalId, uint8_t> isReached(module.globals.size());
  for (GlobalId id : module.globals.ids())
    if (module.globals[id].function && module.globals[id].function->info.isEntry())
      for (GlobalId reached : graph.reachableFrom(id))
        isReached[reached] = true;

  bool changed = false;
  for (GlobalId id : module.globals.ids()) {
    Global& global = module.globals[id];
    if (!global.function || isReached[id] ||
        std::ranges::none_of(graph[id].references,
                             [&](GlobalId used) { return isLds(module.globals[used]); }))
      continue;
    auto trap = std::make_unique<Function>(module, id);
    trap->target = global.function->target;
    trap->info = global.function->info;
    trap->signature = global.function->signature;
    Builder builder(*trap, trap->addBlock());
    builder.location = global.location;
    builder.emit(Opcode::G_TRAP, {}, {});
    builder.emit(Opcode::SI_MASKED_UNREACHABLE, {}, {});
    global.function = std::move(trap);
    changed = true;
  }
  return changed;
}

IndexedVector<GlobalId, uint8_t> layOutLds(Module& module, CallGraph& graph) {
  if (std::ranges::none_of(module.globals, [](const Global& global) {
        return isLds(global) || (global.function && global.function->info.ldsBytes != 0);
      }))
    return IndexedVector<GlobalId, uint8_t>(module.globals.size());
  return LdsLayout(module, graph).run();
}

} // namespace swell
