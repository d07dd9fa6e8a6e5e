// The arguments that the runtime appends to a kernel's own, from code object version 5.
#include "frontend/lowering.h"

#include <algorithm>

namespace swell {
namespace {

constexpr uint32_t kHiddenBytes = 256;
constexpr uint32_t kHiddenAlignment = 8;

struct Slot {
  uint32_t offset;
  uint32_t size;
  std::string_view kind;
  std::optional<HiddenArgument> waiver;
};

constexpr std::string_view kPrintfBuffer = "hidden_printf_buffer";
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
    {80, 8, "hidden_hostcall_buffer", HiddenArgument::HostcallBuffer},
    {88, 8, "hidden_multigrid_sync_arg", HiddenArgument::MultigridSync},
    {96, 8, "hidden_heap_v1", HiddenArgument::Heap},
    {104, 8, "hidden_default_queue", HiddenArgument::DefaultQueue},
    {112, 8, "hidden_completion_action", HiddenArgument::CompletionAction},
    {120, 4, kDynamicLdsSize},
    {192, 4, kPrivateBase},
    {196, 4, kSharedBase},
    {200, 8, "hidden_queue_ptr", HiddenArgument::QueuePointer},
};

} // namespace

uint32_t hiddenArgumentOffset(const Function& kernel) {
  return kernel.info.kernargBytes - kHiddenBytes;
}

void addHiddenArguments(Function& kernel, bool usesDynamicLds) {
  FunctionInfo& info = kernel.info;
  bool isHsa = kernel.target.os == Os::Hsa;
  auto first = static_cast<uint32_t>(alignUp(info.kernargBytes, isHsa ? kHiddenAlignment : 4));
  // Scalar loads read whole dwords.
  info.kernargBytes = alignUp(info.kernargBytes, 4);
  Flags<HiddenArgument> waived = info.waivedArguments;
  if ((waived.has(HiddenArgument::All) || !isHsa) &&
      !info.inputs.has(Input::ImplicitArgumentPointer))
    return;

  usesDynamicLds |= std::ranges::any_of(info.arguments, [](const KernelArgument& argument) {
    return argument.valueKind == "dynamic_shared_pointer";
  });
  for (const Slot& slot : kSlots) {
    if ((slot.waiver && waived.has(*slot.waiver)) ||
        (slot.kind == kPrintfBuffer && kernel.module.printfFormats.empty()) ||
        (slot.kind == kDynamicLdsSize && !usesDynamicLds) ||
        ((slot.kind == kPrivateBase || slot.kind == kSharedBase) &&
         kernel.target.has(Feature::ApertureRegisters)))
      continue;
    info.arguments.push_back({first + slot.offset, slot.size, slot.kind});
  }
  info.kernargBytes = first + kHiddenBytes;
  info.kernargAlignment = std::max(info.kernargAlignment, kHiddenAlignment);
}

} // namespace swell
