// Inputs are derived from what the code reads. Clang's "amdgpu-no-*" attributes are not trusted:
// it marks a kernel "amdgpu-no-workitem-id-x" even where the kernel reads that ID.
#include "frontend/inputs.h"

#include "frontend/lowering.h"
#include "target/intrinsics.h"

#include <algorithm>

namespace swell {
namespace {

using enum Input;
using enum Opcode;

constexpr Type kConstantPointer = Type::pointer(AddressSpace::Constant);
constexpr unsigned kWorkItemIdBits = 10;
/// An erratum: a wave32 kernel must have this many SGPRs initialised, user and system together.
constexpr unsigned kLeastInitialisedSgprs = 16;
constexpr Input kWorkItemIds[] = {WorkItemIdX, WorkItemIdY, WorkItemIdZ};
constexpr Input kWorkGroupIds[] = {WorkGroupIdX, WorkGroupIdY, WorkGroupIdZ};

struct InputInfo {
  Input input;
  Intrinsic reader;
  Type type;
  Register inCallee;
};

constexpr InputInfo kInputs[] = {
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

/// One more than the greatest work-item ID.
unsigned workItemLimit(const FunctionInfo& info, unsigned dimension) {
  unsigned required = info.requiredWorkGroupSize[dimension];
  return required != 0 ? required : info.maxFlatWorkGroupSize;
}

Flags<Input> directInputs(const Function& function) {
  Flags<Input> inputs;
  for (const Block& block : function.blocks)
    for (InstId id : block.insts)
      if (function[id].opcode == G_INTRINSIC)
        if (const InputInfo* row = inputReadBy(function[id].intrinsic()))
          inputs.set(row->input);
  if (!function.info.isKernel())
    inputs.clear(KernargSegmentPointer);
  return inputs;
}

void completeKernelInputs(FunctionInfo& info) {
  info.inputs |= {WorkGroupIdX, WorkItemIdX};
  for (unsigned dimension : {1, 2})
    if (workItemLimit(info, dimension) == 1)
      info.inputs.clear(kWorkItemIds[dimension]);
  if (info.inputs.has(WorkItemIdZ))
    info.inputs.set(WorkItemIdY);
  if (info.kernargBytes > 0 || info.inputs.has(ImplicitArgumentPointer))
    info.inputs.set(KernargSegmentPointer);
}

} // namespace

Operand inputRegister(Input input) {
  return physical(describe(input).inCallee, describe(input).type.dwords());
}

Flags<Input> inputsOfCallee(const Module& module, GlobalId callee) {
  if (callee && module.globals[callee].function && module.globals[callee].linkage != Linkage::Weak)
    return module.globals[callee].function->info.inputs;
  Flags<Input> all;
  for (const InputInfo& row : kInputs)
    all.set(row.input, row.inCallee != reg::kNone);
  return all;
}

void deriveInputs(Module& module, const CallGraph& graph) {
  std::vector<GlobalId> order = graph.bottomUp();
  for (GlobalId id : order) {
    FunctionInfo& info = module.globals[id].function->info;
    info.inputs = directInputs(*module.globals[id].function);
    info.hasIndirectCall = graph[id].hasIndirectCall;
    if (info.hasIndirectCall)
      info.inputs |= inputsOfCallee(module, {});
    info.callees = graph[id].callees;
    std::sort(info.callees.begin(), info.callees.end());
    info.callees.erase(std::unique(info.callees.begin(), info.callees.end()), info.callees.end());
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
    if (FunctionInfo& info = module.globals[id].function->info; info.isKernel())
      completeKernelInputs(info);
}

InputValues::InputValues(GenericBuilder& builder, uint32_t hiddenArgumentOffset)
    : builder_(builder), function_(builder.function), hiddenArgumentOffset_(hiddenArgumentOffset) {
  if (function_.info.isKernel()) {
    receiveInKernel();
    return;
  }
  for (const InputInfo& row : kInputs) {
    Input holder = reg::isVector(row.inCallee) ? WorkItemIdX : row.input;
    if (function_.info.inputs.has(row.input) && !value(holder))
      receive(holder, inputRegister(holder));
  }
}

void InputValues::receive(Input input, Operand source) {
  value(input) = builder_.build(COPY, describe(input).type, {source});
}

void InputValues::receiveInKernel() {
  FunctionInfo& info = function_.info;
  unsigned next = 0;
  for (Input input : {DispatchPointer, QueuePointer, KernargSegmentPointer, DispatchId}) {
    if (info.inputs.has(input)) {
      receive(input, physical(reg::sgpr(next), 2));
      next += 2;
    }
  }
  if (function_.target.has(Feature::UserSgprInit16Bug) && function_.target.waveSize() == 32) {
    auto system =
        std::ranges::count_if(kWorkGroupIds, [&](Input id) { return info.inputs.has(id); });
    next = std::max<unsigned>(next, kLeastInitialisedSgprs - system);
  }
  info.userSgprCount = next;
  for (Input input : kWorkGroupIds)
    if (info.inputs.has(input))
      receive(input, physical(reg::sgpr(next++)));
  unsigned registers = function_.target.has(Feature::PackedWorkItemIds) ? 1 : 3;
  for (unsigned dimension = 0; dimension < registers; ++dimension)
    if (info.inputs.has(kWorkItemIds[dimension]))
      receive(kWorkItemIds[dimension], physical(reg::vgpr(dimension)));
}

Value InputValues::workItemId(unsigned dimension) {
  unsigned bits = std::bit_width(workItemLimit(function_.info, dimension) - 1);
  if (bits == 0)
    return function_.constant(s32, 0);
  if (Value own = value(kWorkItemIds[dimension]))
    return builder_.apply(G_AND, own, lowBits(bits));
  return builder_.build(G_UBFX, s32,
                        {value(WorkItemIdX), function_.constant(s32, dimension * kWorkItemIdBits),
                         function_.constant(s32, bits)});
}

Value InputValues::read(Intrinsic id) {
  if (id == Intrinsic::Wavefrontsize)
    return function_.constant(s32, function_.target.waveSize());
  if (id == Intrinsic::Groupstaticsize) {
    if (!function_.info.isKernel())
      fail(builder_.location, "only a kernel knows its static LDS size");
    return function_.constant(s32, function_.info.ldsBytes);
  }
  Input input = inputReadBy(id)->input;
  if (input >= WorkItemIdX && input <= WorkItemIdZ)
    return workItemId(static_cast<unsigned>(input) - static_cast<unsigned>(WorkItemIdX));
  if (input == KernargSegmentPointer && !function_.info.isKernel())
    return function_.constant(kConstantPointer, 0);
  return pass(input);
}

Value InputValues::pass(Input input) {
  if (input == ImplicitArgumentPointer && function_.info.isKernel())
    return builder_.offsetPointer(kernelArguments(), hiddenArgumentOffset_);
  Value result = value(input);
  for (unsigned dimension : {1, 2})
    if (Value own = value(kWorkItemIds[dimension]); own && input == WorkItemIdX)
      result =
          builder_.apply(G_OR, result, builder_.apply(G_SHL, own, dimension * kWorkItemIdBits));
  return result;
}

} // namespace swell
