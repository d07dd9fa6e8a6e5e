// The arguments that the runtime appends to a kernel's own.
#include "abi/lowering.h"

#include <algorithm>

namespace swell {
namespace {

constexpr uint32_t kHiddenAlignment = 8;

struct Slot {
  uint32_t offset;
  uint32_t size;
  std::string_view kind;
  std::optional<HiddenArgument> waiver;
};

constexpr std::string_view kPrintfBuffer = "hidden_printf_buffer";
constexpr std::string_view kHostcallBuffer = "hidden_hostcall_buffer";
constexpr std::string_view kDynamicLdsSize = "hidden_dynamic_lds_size";
constexpr std::string_view kPrivateBase = "hidden_private_base";
constexpr std::string_view kSharedBase = "hidden_shared_base";

constexpr Slot kSlots[] = {
    {0, 4, "hidden_block_count_x"},
    {4, 4, "hidden_block_count_y"},
    {8, 4, "hidden_block_count_z"},
    {12, 2, "hidden_group_size_x"},
    {14, 2, "hidden_group_size_y"},
    {16, 2, "hidden_group_size_z"},
    {18, 2, "hidden_remainder_x"},
    {20, 2, "hidden_remainder_y"},
    {22, 2, "hidden_remainder_z"},
    {40, 8, "hidden_global_offset_x"},
    {48, 8, "hidden_global_offset_y"},
    {56, 8, "hidden_global_offset_z"},
    {64, 2, "hidden_grid_dims"},
    {72, 8, kPrintfBuffer},
    {80, 8, kHostcallBuffer, HiddenArgument::HostcallBuffer},
    {88, 8, "hidden_multigrid_sync_arg", HiddenArgument::MultigridSync},
    {96, 8, "hidden_heap_v1", HiddenArgument::Heap},
    {104, 8, "hidden_default_queue", HiddenArgument::DefaultQueue},
    {112, 8, "hidden_completion_action", HiddenArgument::CompletionAction},
    {120, 4, kDynamicLdsSize},
    {192, 4, kPrivateBase},
    {196, 4, kSharedBase},
    {200, 8, "hidden_queue_ptr", HiddenArgument::QueuePointer},
};

/// Code object version 4 has seven slots of 8 bytes, and names those that are unused too.
constexpr Slot kVersion4Slots[] = {
    {0, 8, "hidden_global_offset_x"},
    {8, 8, "hidden_global_offset_y"},
    {16, 8, "hidden_global_offset_z"},
    {24, 8, kHostcallBuffer, HiddenArgument::HostcallBuffer},
    {32, 8, "hidden_default_queue", HiddenArgument::DefaultQueue},
    {40, 8, "hidden_completion_action", HiddenArgument::CompletionAction},
    {48, 8, "hidden_multigrid_sync_arg", HiddenArgument::MultigridSync},
};

/// From version 5 the layout is fixed, so an attribute can only add room after it.
uint32_t hiddenBytes(const Function& kernel) {
  constexpr uint32_t kVersion4Bytes = 56;
  constexpr uint32_t kBytes = 256;
  std::optional<uint32_t> asked = kernel.info.hiddenArgumentBytes;
  if (kernel.module.codeObjectVersion < 5)
    return alignUp(asked.value_or(kVersion4Bytes), 4);
  return alignUp(std::max(asked.value_or(0), kBytes), 4);
}

void describeVersion4(Function& kernel, uint32_t first) {
  for (const Slot& slot : kVersion4Slots) {
    std::string_view kind = slot.kind;
    if (kind == kHostcallBuffer && !kernel.module.printfFormats.empty())
      kind = kPrintfBuffer;
    else if (slot.waiver && kernel.info.waivedArguments.has(*slot.waiver))
      kind = "hidden_none";
    if (slot.offset + slot.size <= kernel.info.hiddenArgumentBytes.value_or(UINT16_MAX))
      kernel.info.arguments.push_back({first + slot.offset, slot.size, kind});
  }
}

void describeVersion5(Function& kernel, uint32_t first, bool usesDynamicLds) {
  FunctionInfo& info = kernel.info;
  usesDynamicLds |= std::ranges::any_of(info.arguments, [](const KernelArgument& argument) {
    return argument.valueKind == "dynamic_shared_pointer";
  });
  for (const Slot& slot : kSlots) {
    if ((slot.waiver && info.waivedArguments.has(*slot.waiver)) ||
        (slot.kind == kPrintfBuffer && kernel.module.printfFormats.empty()) ||
        (slot.kind == kDynamicLdsSize && !usesDynamicLds) ||
        ((slot.kind == kPrivateBase || slot.kind == kSharedBase) &&
         kernel.target.has(Feature::ApertureRegisters)))
      continue;
    info.arguments.push_back({first + slot.offset, slot.size, slot.kind});
  }
}

} // namespace

Flags<HiddenArgument> hiddenArgumentsAt(uint64_t offset, uint64_t size) {
  Flags<HiddenArgument> found;
  for (const Slot& slot : kSlots)
    if (slot.waiver && (offset - slot.offset < slot.size || slot.offset - offset < size))
      found.set(*slot.waiver);
  return found;
}

uint32_t hiddenArgumentOffset(const Function& kernel) {
  return kernel.info.kernargBytes - hiddenBytes(kernel);
}

void addHiddenArguments(Function& kernel, bool usesDynamicLds) {
  FunctionInfo& info = kernel.info;
  bool isHsa = kernel.target.os == Os::Hsa;
  auto first = static_cast<uint32_t>(alignUp(info.kernargBytes, isHsa ? kHiddenAlignment : 4));
  // Scalar loads read whole dwords.
  info.kernargBytes = alignUp(info.kernargBytes, 4);
  if ((info.waivedArguments.has(HiddenArgument::All) || !isHsa) &&
      !info.inputs.has(Input::ImplicitArgumentPointer))
    return;

  if (kernel.module.codeObjectVersion < 5)
    describeVersion4(kernel, first);
  else
    describeVersion5(kernel, first, usesDynamicLds);
  info.kernargBytes = first + hiddenBytes(kernel);
  info.kernargAlignment = std::max(info.kernargAlignment, kHiddenAlignment);
}

} // namespace swell
