// Kernel descriptors. One list of fields gives both the bytes and the assembler's directives.
#include "object/kernel_descriptor.h"

#include "object/placement.h"

#include <algorithm>

namespace swell {
namespace {

/// The descriptor's words.
enum Word : uint8_t {
  GroupSize,
  PrivateSize,
  KernargSize,
  Rsrc3 = 11,
  Rsrc1,
  Rsrc2,
  Properties,
  NoWord
};

constexpr uint32_t kKeepDenormals = 3;
constexpr uint32_t kMaxPrefetchLines = 63;
/// A wave's scratch is given in 15 bits, in units of 256 bytes.
constexpr uint64_t kMaxScratchPerWave = lowBits(15) * 256;

struct Field {
  std::string_view directive; ///< After ".amdhsa_". Empty if the assembler derives the field.
  Word word;
  uint8_t shift;
  uint32_t value;
};

std::vector<Field> fields(const EmittedFunction& kernel, const KernelResources& resources) {
  const FunctionInfo& info = kernel.info;
  auto uses = [&](Input input) { return info.inputs.has(input); };
  bool isWave64 = kernel.target.has(Feature::Wave64);
  uint32_t vgprBlocks = divideRoundingUp(resources.allocatedVgprs, isWave64 ? 4 : 8) - 1;
  uint32_t lines =
      divideRoundingUp(kernel.code.size() * sizeof(uint32_t), 1 << kInstructionCacheLineLog2);
  uint32_t lastWorkItemId = uses(Input::WorkItemIdZ) ? 2 : uses(Input::WorkItemIdY) ? 1 : 0;
  return {
      {"group_segment_fixed_size", GroupSize, 0, info.ldsBytes},
      {"private_segment_fixed_size", PrivateSize, 0, resources.scratchBytes},
      {"kernarg_size", KernargSize, 0, info.kernargBytes},
      {"user_sgpr_count", Rsrc2, 1, info.userSgprCount},
      {"user_sgpr_dispatch_ptr", Properties, 1, uses(Input::DispatchPointer)},
      {"user_sgpr_queue_ptr", Properties, 2, uses(Input::QueuePointer)},
      {"user_sgpr_kernarg_segment_ptr", Properties, 3, uses(Input::KernargSegmentPointer)},
      {"user_sgpr_dispatch_id", Properties, 4, uses(Input::DispatchId)},
      {"wavefront_size32", Properties, 10, !isWave64},
      {"uses_dynamic_stack", Properties, 11, resources.hasDynamicStack},
      {"enable_private_segment", Rsrc2, 0, resources.scratchBytes || resources.hasDynamicStack},
      {"system_sgpr_workgroup_id_x", Rsrc2, 7, uses(Input::WorkGroupIdX)},
      {"system_sgpr_workgroup_id_y", Rsrc2, 8, uses(Input::WorkGroupIdY)},
      {"system_sgpr_workgroup_id_z", Rsrc2, 9, uses(Input::WorkGroupIdZ)},
      {"system_vgpr_workitem_id", Rsrc2, 11, lastWorkItemId},
      {"", Rsrc1, 0, vgprBlocks},
      {"next_free_vgpr", NoWord, 0, resources.allocatedVgprs},
      {"next_free_sgpr", NoWord, 0, resources.registers.sgprs},
      {"reserve_vcc", NoWord, 0, resources.registers.usesVcc},
      {"float_denorm_mode_32", Rsrc1, 16, info.mode.denormals32 ? kKeepDenormals : 0},
      {"float_denorm_mode_16_64", Rsrc1, 18, info.mode.denormals16And64 ? kKeepDenormals : 0},
      {"dx10_clamp", Rsrc1, 21, info.mode.dx10Clamp},
      {"ieee_mode", Rsrc1, 23, info.mode.ieee},
      {"workgroup_processor_mode", Rsrc1, 29, !kernel.target.has(Feature::CuMode)},
      {"memory_ordered", Rsrc1, 30, 1},
      {"forward_progress", Rsrc1, 31, 1},
      {"inst_pref_size", Rsrc3, 4, std::min(lines, kMaxPrefetchLines)},
  };
}

} // namespace

KernelResources kernelResources(const EmittedFunction& kernel, const ResourceUsage& usage) {
  const FunctionInfo& info = kernel.info;
  const Subtarget& target = kernel.target;
  KernelResources resources{usage.registers, 0, static_cast<uint32_t>(usage.stackBytes),
                            usage.hasDynamicStack};
  if (usage.stackBytes * target.waveSize() > kMaxScratchPerWave)
    fail("it needs {} bytes of stack for each work-item, and the limit is {}", usage.stackBytes,
         kMaxScratchPerWave / target.waveSize());

  RegisterUsage& registers = resources.registers;
  uint32_t launchable = target.vgprsForWaves(target.wavesForWorkGroup(info.maxFlatWorkGroupSize));
  if (registers.vgprs > launchable)
    fail("with its callees it needs {} VGPRs, and a work-group of {} can have {}", registers.vgprs,
         info.maxFlatWorkGroupSize, launchable);
  if (usage.callsExternal)
    registers = {launchable, target.processor->sgprCount, true};
  uint32_t preloaded = info.userSgprCount;
  for (Input id : {Input::WorkGroupIdX, Input::WorkGroupIdY, Input::WorkGroupIdZ})
    preloaded += info.inputs.has(id) ? 1 : 0;
  registers.sgprs = std::max(registers.sgprs, preloaded);

  resources.allocatedVgprs = std::max(registers.vgprs, 1u);
  if (info.maxWaves != 0 && info.maxWaves < target.processor->maxWaves) {
    uint32_t capping = std::min(target.vgprsForWaves(info.maxWaves + 1) + 1, launchable);
    resources.allocatedVgprs = std::max(resources.allocatedVgprs, capping);
  }
  return resources;
}

KernelDescriptor encodeDescriptor(const EmittedFunction& kernel, const KernelResources& resources) {
  KernelDescriptor words{};
  for (const Field& field : fields(kernel, resources))
    if (field.word != NoWord)
      words[field.word] |= field.value << field.shift;
  return words;
}

void printDescriptor(std::string& out, const EmittedFunction& kernel,
                     const KernelResources& resources) {
  for (const Field& field : fields(kernel, resources))
    if (!field.directive.empty())
      out += fmt::format("\t\t.amdhsa_{} {}\n", field.directive, field.value);
}

} // namespace swell
