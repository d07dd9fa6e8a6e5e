// Which inputs a function has, and their registers. They are derived from what the code reads.
// Clang's "amdgpu-no-*" attributes are not trusted: it marks a kernel "amdgpu-no-workitem-id-x"
// even where the kernel reads that ID.
#include "abi/inputs.h"

#include "abi/input_table.h"
#include "abi/lowering.h"

#include <algorithm>

namespace swell {
namespace {

using enum Input;
using enum Opcode;

/// An erratum: a wave32 kernel must have this many SGPRs initialised, user and system together.
constexpr unsigned kLeastInitialisedSgprs = 16;
constexpr unsigned kUserSgprLimit = 16;
constexpr Input kWorkGroupIds[] = {WorkGroupIdX, WorkGroupIdY, WorkGroupIdZ};
constexpr Input kUserSgprs[] = {ImplicitBufferPointer, PrivateSegmentBuffer,  DispatchPointer,
                                QueuePointer,          KernargSegmentPointer, DispatchId,
                                FlatScratchInit};
// With architected SGPRs every function finds the work-group IDs here. Y and Z share a register.
constexpr Register kWorkGroupIdX = reg::kTtmp0 + 9;
constexpr Register kWorkGroupIdYZ = reg::kTtmp0 + 7;
/// From GFX9 a hull or geometry shader runs merged with the stage before, which has this layout.
constexpr Register kMergedWaveOffset = reg::sgpr(5);

/// The legalizer may test which aperture a flat atomic's address is in.
bool needsAperture(const Function& function, const Inst& inst) {
  if (inst.opcode == G_ADDRSPACE_CAST)
    return function.type(inst.result()).elementBits() > function.type(inst.source(0)).elementBits();
  if (inst.is(OpcodeFlag::MayLoad) && inst.is(OpcodeFlag::MayStore) && inst.defCount > 0)
    return inst.memory && function.memory(inst).space == AddressSpace::Flat;
  return inst.isIntrinsic(Intrinsic::IsShared) || inst.isIntrinsic(Intrinsic::IsPrivate);
}

/// Does the first SGPR of a kernel hold the descriptor of scratch memory?
bool isGivenScratchResource(const Function& function) {
  const Subtarget& target = function.target;
  return function.info.isKernel() && (target.os == Os::Hsa || target.os == Os::Mesa) &&
         !target.has(Feature::FlatScratch);
}

/// One that is set up in the prologue must be clear of inputs and results, and last through calls.
Register chooseScratchResource(const Function& function, unsigned takenSgprs) {
  constexpr unsigned kKeptByEveryCallee = 64;
  constexpr unsigned kPastStackRegisters = 36;
  const FunctionInfo& info = function.info;
  if (function.target.has(Feature::FlatScratch))
    return reg::kNone;
  if (!info.isEntry() || isGivenScratchResource(function))
    return reg::sgpr(0);
  // PAL's table is found through s0 or s8, whether or not that is an argument.
  unsigned first = alignUp(std::max(takenSgprs, 1u), 4);
  if (first == 8 && function.target.os == Os::Pal)
    first += 4;
  if (first == reg::kStackPointer)
    first = kPastStackRegisters;
  if (info.hasCalls())
    first = std::max<unsigned>(alignUp(first, 16), kKeptByEveryCallee);
  if (first + 4 > function.target.processor->sgprCount)
    fail(function.module.globals[function.global].location,
         "'{}' leaves no SGPRs for the descriptor of scratch memory", function.name());
  return reg::sgpr(first);
}

/// The dwords of a kernel's leading `inreg` arguments, as far as they fit in `room` SGPRs.
unsigned preloadableDwords(const Function& function, unsigned room) {
  if (!function.info.isKernel() || !function.target.has(Feature::KernargPreload))
    return 0;
  unsigned dwords = 0;
  for (const Parameter& parameter : function.signature.parameters) {
    const KernelArgument& argument = function.info.arguments[parameter.argument];
    unsigned end = divideRoundingUp(argument.offset + argument.size, 4);
    if (!parameter.inRegister || parameter.byReference || end > room)
      break;
    dwords = end;
  }
  return dwords;
}

} // namespace

unsigned inputDwords(Input input) {
  if (input == PrivateSegmentBuffer)
    return 4;
  return input <= FlatScratchInit || input == ImplicitArgumentPointer ? 2 : 1;
}

Operand inputRegister(Input input) {
  return physical(describe(input).inCallee, inputDwords(input));
}

Flags<Input> inputsOfCallee(const Module& module, GlobalId callee) {
  if (callee && module.globals[callee].function && module.globals[callee].linkage != Linkage::Weak)
    return module.globals[callee].function->info.inputs;
  Flags<Input> all = FlatScratchInit;
  for (const InputInfo& row : kInputs)
    all.set(row.input, row.inCallee != reg::kNone);
  return all;
}

/// In a callable function, FlatScratchInit only says that its kernels must do the initialising.
Flags<Input> directInputs(const Function& function) {
  const Subtarget& target = function.target;
  bool hasFlat = target.has(Feature::FlatAddressSpace);
  bool loadsApertures = hasFlat && !target.has(Feature::ApertureRegisters);
  Flags<Input> inputs;
  for (const Block& block : function.blocks) {
    for (InstId id : block.insts) {
      const Inst& inst = function[id];
      if (const InputInfo* row = readsInput(inst) ? inputReadBy(inst.intrinsic()) : nullptr)
        inputs.set(row->input);
      if (inst.opcode == G_ADDRSPACE_CAST &&
          function.type(inst.source(0)).addressSpace() == AddressSpace::Private)
        inputs.set(FlatScratchInit);
      if ((loadsApertures && needsAperture(function, inst)) ||
          (inst.opcode == G_TRAP && passesQueueToTraps(target)))
        inputs.set(queueInput(function));
    }
  }
  if (!function.info.isEntry())
    inputs.clear({KernargSegmentPointer, ImplicitBufferPointer});
  return inputs;
}

void completeInputs(Function& function) {
  FunctionInfo& info = function.info;
  const Subtarget& target = function.target;
  Flags<Input>& inputs = info.inputs;
  if (info.isShader() || info.convention == CallingConvention::Graphics) {
    Flags<Input> before = std::exchange(inputs, {});
    bool isCompute = !info.isShader() || info.convention == CallingConvention::Compute;
    for (Input input : kWorkGroupIds)
      inputs.set(input, before.has(input) && isCompute && target.has(Feature::ArchitectedSgprs));
  }
  if (!info.isEntry())
    return;
  inputs.set(ImplicitBufferPointer, info.isShader() && target.os == Os::Mesa);
  inputs.set(PrivateSegmentWaveOffset, !target.has(Feature::ArchitectedFlatScratch));
  inputs.set(PrivateSegmentBuffer, isGivenScratchResource(function));
  if (!inputs.has(PrivateSegmentBuffer) || !target.has(Feature::FlatAddressSpace))
    inputs.clear(FlatScratchInit);
  if (info.isShader())
    return;
  inputs |= {WorkGroupIdX, WorkItemIdX};
  for (unsigned dimension : {1, 2})
    if (info.workItemLimit(dimension) == 1)
      inputs.clear(kWorkItemIds[dimension]);
  if (inputs.has(WorkItemIdZ))
    inputs.set(WorkItemIdY);
  // The reader of MIR comes here when the hidden arguments have been added.
  bool hasOnlyHidden = !info.arguments.empty() && info.arguments[0].offset == 0 &&
                       info.arguments[0].valueKind.starts_with("hidden_");
  if ((info.kernargBytes > 0 && !hasOnlyHidden) || inputs.has(ImplicitArgumentPointer))
    inputs.set(KernargSegmentPointer);
}

void deriveInputs(Module& module, const CallGraph& graph) {
  std::vector<GlobalId> order = graph.bottomUp();
  for (GlobalId id : order) {
    Function& function = *module.globals[id].function;
    FunctionInfo& info = function.info;
    info.inputs = directInputs(function);
    info.hasIndirectCall = graph[id].hasIndirectCall;
    if (info.hasIndirectCall)
      info.inputs |= inputsOfCallee(module, {});
    info.callees = graph[id].callees;
    std::sort(info.callees.begin(), info.callees.end());
    info.callees.erase(std::unique(info.callees.begin(), info.callees.end()), info.callees.end());
    for (const Block& block : function.blocks)
      for (InstId call : info.hasCalls() ? std::span(block.insts) : std::span<const InstId>())
        if (function[call].opcode == G_CALL)
          info.callsGraphicsFunction |=
              function.callSites[function[call].uses()[0].immediate()].convention ==
              CallingConvention::Graphics;
  }
  // Only recursion needs more than one round.
  for (bool changed = true; std::exchange(changed, false);) {
    for (GlobalId id : order) {
      FunctionInfo& info = module.globals[id].function->info;
      Flags<Input> before = info.inputs;
      for (GlobalId callee : info.callees)
        info.inputs |= inputsOfCallee(module, callee);
      changed |= info.inputs != before;
    }
  }
  for (GlobalId id : order)
    completeInputs(*module.globals[id].function);
}

void placeInputs(Function& function, unsigned argumentSgprs, unsigned resultSgprs) {
  FunctionInfo& info = function.info;
  const Subtarget& target = function.target;
  auto place = [&](Input input) -> Register& {
    return info.inputRegisters[static_cast<unsigned>(input)];
  };
  info.inputRegisters.fill(reg::kNone);
  unsigned next = 0;
  auto takeSgprs = [&](Input input) {
    if (info.inputs.has(input))
      place(input) = reg::sgpr(std::exchange(next, next + inputDwords(input)));
  };
  if (!info.isEntry()) {
    for (const InputInfo& row : kInputs)
      place(row.input) = row.inCallee;
  } else {
    for (Input input : kUserSgprs)
      takeSgprs(input);
    info.kernargPreloadDwords = preloadableDwords(function, kUserSgprLimit - next);
    next += argumentSgprs + info.kernargPreloadDwords;
    if (info.isKernel() && target.has(Feature::UserSgprInit16Bug) && target.waveSize() == 32) {
      auto system =
          std::ranges::count_if(kWorkGroupIds, [&](Input id) { return info.inputs.has(id); });
      next = std::max<unsigned>(next, kLeastInitialisedSgprs - system);
    }
    info.userSgprCount = next;
    for (Input input : kWorkGroupIds)
      if (!target.has(Feature::ArchitectedSgprs))
        takeSgprs(input);
    if (target.atLeast(Generation::Gfx9) && (info.convention == CallingConvention::Hull ||
                                             info.convention == CallingConvention::Geometry)) {
      place(PrivateSegmentWaveOffset) = kMergedWaveOffset;
      next = std::max<unsigned>(next, kMergedWaveOffset + 1);
    } else {
      takeSgprs(PrivateSegmentWaveOffset);
    }
    info.preloadedSgprs = next;
    for (unsigned dimension = 0; dimension < 3; ++dimension) {
      if (!info.inputs.has(kWorkItemIds[dimension]))
        continue;
      info.preloadedVgprs = target.has(Feature::PackedWorkItemIds) ? 1 : dimension + 1;
      place(kWorkItemIds[dimension]) = reg::vgpr(info.preloadedVgprs - 1);
    }
  }
  if (target.has(Feature::ArchitectedSgprs))
    for (Input input : kWorkGroupIds)
      place(input) = input == WorkGroupIdX ? kWorkGroupIdX : kWorkGroupIdYZ;
  info.scratchResource = chooseScratchResource(function, std::max(next, resultSgprs));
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

} // namespace swell
