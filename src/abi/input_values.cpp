// The code that reads a function's inputs: from their registers, or from the hidden arguments.
#include "abi/input_table.h"
#include "abi/inputs.h"
#include "abi/lowering.h"
#include "mir/substitution.h"

#include <algorithm>

namespace swell {
namespace {

using enum Input;
using enum Opcode;

constexpr MemoryOperand kHiddenArgument = {
    .space = AddressSpace::Constant,
    .flags = {MemoryFlag::Invariant, MemoryFlag::Dereferenceable},
    .alignLog2 = 2};
constexpr unsigned kWorkGroupIdBits = 16;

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
  unsigned bits = std::bit_width(function_.info.workItemLimit(dimension) - 1);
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
  Input input = queueInput(function);
  if (!passesQueueToTraps(function.target) || !function.info.inputs.has(input))
    return;
  auto traps = [&](const Block& block) {
    return std::ranges::any_of(block.insts,
                               [&](InstId id) { return function[id].opcode == G_TRAP; });
  };
  if (std::ranges::none_of(function.blocks, traps))
    return;
  GenericBuilder builder(function);
  Value pointer;
  atEntry(builder, [&] { pointer = InputValues(builder, input).pass(input); });
  for (BlockId block : function.blocks.ids()) {
    for (InstId id : builder.rewrite(block)) {
      if (function[id].opcode == G_TRAP) {
        builder.location = function[id].location;
        Value queue = input == QueuePointer
                          ? pointer
                          : builder.load(s64, builder.offsetPointer(pointer, kQueuePointerOffset),
                                         kHiddenArgument.part(0, 64));
        builder.emit(COPY, {physical(reg::sgpr(0), 2)}, {queue});
      }
      builder.append(id);
    }
  }
}

void loadApertures(Function& function) {
  // Of the private base and the shared base.
  constexpr uint32_t kHiddenOffsets[] = {192, 196};
  constexpr uint32_t kQueueOffsets[] = {68, 64};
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
  Input input = queueInput(function);
  const uint32_t* offsets = input == QueuePointer ? kQueueOffsets : kHiddenOffsets;
  if (!function.info.inputs.has(input))
    fail(function[copies[0]].location, "on {}, '{}' cannot know where LDS and scratch memory are",
         function.target.processor->name, function.name());
  GenericBuilder builder(function);
  Substitution bases;
  atEntry(builder, [&] {
    Value pointer = InputValues(builder, input).pass(input);
    Value loaded[2];
    for (InstId id : copies) {
      bool isShared = function[id][1].reg() == reg::kSharedBase;
      if (!loaded[isShared]) {
        Value high = builder.load(s32, builder.offsetPointer(pointer, offsets[isShared]),
                                  kHiddenArgument.part(0, 32));
        loaded[isShared] = builder.build(G_MERGE_VALUES, s64, {function.constant(s32, 0), high});
      }
      bases.replace(function[id].result(), loaded[isShared]);
    }
  });
  bases.apply(function);
}

} // namespace swell
