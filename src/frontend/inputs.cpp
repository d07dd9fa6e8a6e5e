// Inputs are derived from what the code reads. Clang's "amdgpu-no-*" attributes are not trusted:
// it marks a kernel "amdgpu-no-workitem-id-x" even where the kernel reads that ID.
#include "frontend/inputs.h"

#include "frontend/lowering.h"
#include "mir/substitution.h"
#include "target/intrinsics.h"

#include <algorithm>

namespace swell {
namespace {

using enum Input;
using enum Opcode;

constexpr Type kConstantPointer = Type::pointer(AddressSpace::Constant);
constexpr MemoryOperand kHiddenArgument = {
    .space = AddressSpace::Constant,
    .flags = {MemoryFlag::Invariant, MemoryFlag::Dereferenceable},
    .alignLog2 = 2};
/// An erratum: a wave32 kernel must have this many SGPRs initialised, user and system together.
constexpr unsigned kLeastInitialisedSgprs = 16;
constexpr unsigned kUserSgprLimit = 16;
constexpr Input kWorkItemIds[] = {WorkItemIdX, WorkItemIdY, WorkItemIdZ};
constexpr Input kWorkGroupIds[] = {WorkGroupIdX, WorkGroupIdY, WorkGroupIdZ};
constexpr Input kUserSgprs[] = {ImplicitBufferPointer, PrivateSegmentBuffer,  DispatchPointer,
                                QueuePointer,          KernargSegmentPointer, DispatchId,
                                FlatScratchInit};
// With architected SGPRs every function finds the work-group IDs here. Y and Z share a register.
constexpr Register kWorkGroupIdX = reg::kTtmp0 + 9;
constexpr Register kWorkGroupIdYZ = reg::kTtmp0 + 7;
constexpr unsigned kWorkGroupIdBits = 16;
/// From GFX9 a hull or geometry shader runs merged with the stage before, which has this layout.
constexpr Register kMergedWaveOffset = reg::sgpr(5);

struct InputInfo {
  Input input;
  Intrinsic reader;
  Type type;
  Register inCallee;
};

constexpr InputInfo kInputs[] = {
    {ImplicitBufferPointer, Intrinsic::ImplicitBufferPtr, kConstantPointer, reg::kNone},
    {DispatchPointer, Intrinsic::DispatchPtr, kConstantPointer, reg::sgpr(4)},
    {QueuePointer, Intrinsic::QueuePtr, kConstantPointer, reg::sgpr(6)},
    {KernargSegmentPointer, Intrinsic::KernargSegmentPtr, kConstantPointer, reg::kNone},
    {ImplicitArgumentPointer, Intrinsic::ImplicitargPtr, kConstantPointer, reg::sgpr(8)},
    {DispatchId, Intrinsic::DispatchId, s64, reg::sgpr(10)},
    {WorkGroupIdX, Intrinsic::WorkgroupIdX, s32, reg::sgpr(12)},
    {WorkGroupIdY, Intrinsic::WorkgroupIdY, s32, reg::sgpr(13)},
    {WorkGroupIdZ, Intrinsic::WorkgroupIdZ, s32, reg::sgpr(14)},
    {WorkItemIdX, Intrinsic::WorkitemIdX, s32, reg::vgpr(31)},
    {WorkItemIdY, Intrinsic::WorkitemIdY, s32, reg::vgpr(31)},
    {WorkItemIdZ, Intrinsic::WorkitemIdZ, s32, reg::vgpr(31)},
};

const InputInfo& describe(Input input) {
  return *std::ranges::find(kInputs, input, &InputInfo::input);
}

const InputInfo* inputReadBy(Intrinsic id) {
  const InputInfo* found = std::ranges::find(kInputs, id, &InputInfo::reader);
  return found == std::end(kInputs) ? nullptr : found;
}

bool readsInput(const Inst& inst) {
  return inst.opcode == G_INTRINSIC && has(inst.intrinsic(), IntrinsicFlag::Input);
}

/// One more than the greatest work-item ID.
unsigned workItemLimit(const FunctionInfo& info, unsigned dimension) {
  unsigned required = info.requiredWorkGroupSize[dimension];
  return required != 0 ? required : info.maxFlatWorkGroupSize;
}

/// The legalizer may test which aperture a flat atomic's address is in.
bool needsAperture(const Function& function, const Inst& inst) {
  if (inst.opcode == G_ADDRSPACE_CAST)
    return function.type(inst.result()).elementBits() > function.type(inst.source(0)).elementBits();
  if (inst.is(OpcodeFlag::MayLoad) && inst.is(OpcodeFlag::MayStore) && inst.defCount > 0)
    return inst.memory && function.memory(inst).space == AddressSpace::Flat;
  return inst.isIntrinsic(Intrinsic::IsShared) || inst.isIntrinsic(Intrinsic::IsPrivate);
}

/// From GFX9 the trap handler can find the queue by itself.
bool passesQueueToTraps(const Subtarget& target) {
  return target.os == Os::Hsa && !target.atLeast(Generation::Gfx9);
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

/// Puts `build`'s instructions at the start of the function.
template <class Build>
void atEntry(GenericBuilder& builder, Build build) {
  std::vector<InstId> rest = builder.rewrite(BlockId(0));
  builder.location = builder.function.module.globals[builder.function.global].location;
  build();
  for (InstId id : rest)
    builder.append(id);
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
        inputs.set(ImplicitArgumentPointer);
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
    if (workItemLimit(info, dimension) == 1)
      inputs.clear(kWorkItemIds[dimension]);
  if (inputs.has(WorkItemIdZ))
    inputs.set(WorkItemIdY);
  if (info.kernargBytes > 0 || inputs.has(ImplicitArgumentPointer))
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

InputValues::InputValues(GenericBuilder& builder, Flags<Input> wanted)
    : builder_(builder), function_(builder.function) {
  const FunctionInfo& info = function_.info;
  if (wanted.has(ImplicitArgumentPointer))
    wanted.set(KernargSegmentPointer);
  const InputInfo* last = nullptr;
  for (const InputInfo& row : kInputs) {
    Register source = info.registerOf(row.input);
    if (!wanted.has(row.input) || !info.inputs.has(row.input) || source == reg::kNone)
      continue;
    value(row.input) = last && info.registerOf(last->input) == source
                           ? value(last->input)
                           : builder.build(COPY, row.type, {physical(source, row.type.dwords())});
    last = &row;
  }
}

Value InputValues::workItemId(unsigned dimension) {
  unsigned bits = std::bit_width(workItemLimit(function_.info, dimension) - 1);
  Value holder = value(kWorkItemIds[dimension]);
  if (bits == 0)
    return function_.constant(s32, 0);
  if (!holder)
    return function_.undefined(s32);
  if (dimension == 0 ||
      (function_.info.isKernel() && !function_.target.has(Feature::PackedWorkItemIds)))
    return builder_.apply(G_AND, holder, lowBits(bits));
  return builder_.build(G_UBFX, s32,
                        {holder, function_.constant(s32, dimension * kWorkItemIdBits),
                         function_.constant(s32, bits)});
}

Value InputValues::workGroupId(Input input) {
  Value holder = pass(input);
  if (input == WorkGroupIdX || !function_.target.has(Feature::ArchitectedSgprs))
    return holder;
  return input == WorkGroupIdY ? builder_.apply(G_AND, holder, lowBits(kWorkGroupIdBits))
                               : builder_.apply(G_LSHR, holder, kWorkGroupIdBits);
}

Value InputValues::read(Intrinsic id) {
  if (id == Intrinsic::Wavefrontsize)
    return function_.constant(s32, function_.target.waveSize());
  if (id == Intrinsic::Groupstaticsize) {
    if (!function_.info.isEntry())
      fail(builder_.location, "only a kernel knows its static LDS size");
    return function_.constant(s32, function_.info.ldsBytes);
  }
  Input input = inputReadBy(id)->input;
  if (input >= WorkItemIdX && input <= WorkItemIdZ)
    return workItemId(static_cast<unsigned>(input) - static_cast<unsigned>(WorkItemIdX));
  if (input >= WorkGroupIdX && input <= WorkGroupIdZ)
    return workGroupId(input);
  if (input == KernargSegmentPointer && !function_.info.isKernel())
    return function_.constant(kConstantPointer, 0);
  return pass(input);
}

/// As in LLVM, an input that a shader does not have is undefined.
Value InputValues::pass(Input input) {
  bool isKernel = function_.info.isKernel();
  if (input == ImplicitArgumentPointer && isKernel)
    return builder_.offsetPointer(kernelArguments(), hiddenArgumentOffset(function_));
  Value result = value(input);
  for (unsigned dimension : {1, 2}) {
    Value own = input == WorkItemIdX ? value(kWorkItemIds[dimension]) : Value();
    if (own && isKernel && !function_.target.has(Feature::PackedWorkItemIds))
      result =
          builder_.apply(G_OR, result, builder_.apply(G_SHL, own, dimension * kWorkItemIdBits));
    else if (!result)
      result = own;
  }
  return result ? result : function_.undefined(describe(input).type);
}

void lowerInputIntrinsics(Function& function) {
  if (std::ranges::none_of(function.blocks, [&](const Block& block) {
        return std::ranges::any_of(block.insts,
                                   [&](InstId id) { return readsInput(function[id]); });
      }))
    return;
  GenericBuilder builder(function);
  std::optional<InputValues> inputs;
  Flags<Input> wanted = directInputs(function);
  atEntry(builder, [&] { inputs.emplace(builder, wanted); });
  for (BlockId block : function.blocks.ids()) {
    for (InstId id : builder.rewrite(block)) {
      const Inst& inst = function[id];
      builder.location = inst.location;
      if (!readsInput(inst)) {
        builder.append(id);
        continue;
      }
      Value read = inputs->read(inst.intrinsic());
      if (function.type(read) != function.type(inst.result()))
        fail(inst.location, "{} gives {}", info(inst.intrinsic()).name,
             toString(function.type(read)));
      builder.emit(COPY, {inst[0]}, {read});
    }
  }
}

void passQueueToTraps(Function& function) {
  constexpr uint32_t kQueuePointerOffset = 200;
  if (!passesQueueToTraps(function.target) || !function.info.inputs.has(ImplicitArgumentPointer))
    return;
  auto traps = [&](const Block& block) {
    return std::ranges::any_of(block.insts,
                               [&](InstId id) { return function[id].opcode == G_TRAP; });
  };
  if (std::ranges::none_of(function.blocks, traps))
    return;
  GenericBuilder builder(function);
  Value hidden;
  atEntry(builder, [&] {
    hidden = InputValues(builder, ImplicitArgumentPointer).pass(ImplicitArgumentPointer);
  });
  for (BlockId block : function.blocks.ids()) {
    for (InstId id : builder.rewrite(block)) {
      if (function[id].opcode == G_TRAP) {
        builder.location = function[id].location;
        Value queue = builder.load(s64, builder.offsetPointer(hidden, kQueuePointerOffset),
                                   kHiddenArgument.part(0, 64));
        builder.emit(COPY, {physical(reg::sgpr(0), 2)}, {queue});
      }
      builder.append(id);
    }
  }
}

void loadApertures(Function& function) {
  constexpr uint32_t kPrivateBaseOffset = 192;
  constexpr uint32_t kSharedBaseOffset = 196;
  if (function.target.has(Feature::ApertureRegisters))
    return;
  auto readsAperture = [&](InstId id) {
    const Inst& inst = function[id];
    return inst.opcode == COPY &&
           (inst[1] == physical(reg::kSharedBase, 2) || inst[1] == physical(reg::kPrivateBase, 2));
  };
  std::vector<InstId> copies;
  for (Block& block : function.blocks) {
    std::ranges::copy_if(block.insts, std::back_inserter(copies), readsAperture);
    std::erase_if(block.insts, readsAperture);
  }
  if (copies.empty())
    return;
  if (!function.info.inputs.has(ImplicitArgumentPointer))
    fail(function[copies[0]].location, "on {}, '{}' cannot know where LDS and scratch memory are",
         function.target.processor->name, function.name());
  GenericBuilder builder(function);
  Substitution bases;
  atEntry(builder, [&] {
    Value hidden = InputValues(builder, ImplicitArgumentPointer).pass(ImplicitArgumentPointer);
    Value loaded[2];
    for (InstId id : copies) {
      bool isShared = function[id][1].reg() == reg::kSharedBase;
      if (!loaded[isShared]) {
        Value high = builder.load(
            s32, builder.offsetPointer(hidden, isShared ? kSharedBaseOffset : kPrivateBaseOffset),
            kHiddenArgument.part(0, 32));
        loaded[isShared] = builder.build(G_MERGE_VALUES, s64, {function.constant(s32, 0), high});
      }
      bases.replace(function[id].result(), loaded[isShared]);
    }
  });
  bases.apply(function);
}

} // namespace swell
