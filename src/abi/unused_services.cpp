// Finds the kernels that read neither the host-call buffer nor the heap, as LLVM's attributor does.
// The runtime starts a thread for the first and fills megabytes for the second, and HIP 6.3 breaks
// a cooperative launch that is the first to ask for the heap.
#include "abi/lowering.h"
#include "target/intrinsics.h"

#include <algorithm>

namespace swell {
namespace {

using Services = Flags<HiddenArgument>;
constexpr Services kAllServices{HiddenArgument::HostcallBuffer, HiddenArgument::Heap};

/// Where a value points, if that is a constant distance into the hidden arguments.
std::optional<uint64_t> offsetInHidden(const Function& function, Value pointer) {
  constexpr unsigned kLongestChain = 8;
  uint64_t offset = 0;
  for (unsigned step = 0; step <= kLongestChain; ++step) {
    if (function.type(pointer).bits() != 64 || !function.values[pointer].def)
      break;
    const Inst& inst = function.def(pointer);
    if (inst.isIntrinsic(Intrinsic::ImplicitargPtr))
      return offset;
    if (inst.opcode != Opcode::G_PTR_ADD || !function.constantOf(inst.source(1)))
      break;
    offset += *function.constantOf(inst.source(1));
    pointer = inst.source(0);
  }
  return std::nullopt;
}

/// Any use of the pointer but a load at a constant offset may read anything.
Services servicesReadBy(const Function& function) {
  Services read;
  for (const Block& block : function.blocks) {
    for (InstId id : block.insts) {
      const Inst& inst = function[id];
      if (inst.isIntrinsic(Intrinsic::KernargSegmentPtr))
        return kAllServices;
      for (const Operand& use : inst.uses()) {
        const auto offset = use.isValue() ? offsetInHidden(function, use.value()) : std::nullopt;
        if (!offset ||
            (inst.opcode == Opcode::G_PTR_ADD && offsetInHidden(function, inst.result())))
          continue;
        if (inst.opcode != Opcode::G_LOAD)
          return kAllServices;
        read |= hiddenArgumentsAt(*offset, function.memory(inst).bytes());
      }
    }
  }
  return read;
}

} // namespace

void waiveUnusedServices(Module& module, const CallGraph& graph) {
  const auto mayGain = [](const Global& global) {
    return global.function && global.function->info.isKernel() &&
           !global.function->info.waivedArguments.hasAny(kAllServices);
  };
  if (module.codeObjectVersion < 5 || std::ranges::none_of(module.globals, mayGain))
    return;
  IndexedVector<GlobalId, Services> read(module.globals.size());
  std::ranges::fill(read, kAllServices);
  // So a recursion, a declaration and whatever can be replaced all keep that.
  for (GlobalId id : graph.bottomUp()) {
    const Global& global = module.globals[id];
    FunctionInfo& info = global.function->info;
    if (info.hasIndirectCall || (global.linkage == Linkage::Weak && !info.isKernel()))
      continue;
    Services own =
        info.inputs.hasAny({Input::ImplicitArgumentPointer, Input::KernargSegmentPointer})
            ? servicesReadBy(*global.function)
            : Services();
    for (GlobalId callee : info.callees)
      if (callee != id)
        own |= read[callee];
    read[id] = own;
    if (mayGain(global))
      for (HiddenArgument service : {HiddenArgument::HostcallBuffer, HiddenArgument::Heap})
        info.waivedArguments.set(service, !own.has(service));
  }
}

} // namespace swell
