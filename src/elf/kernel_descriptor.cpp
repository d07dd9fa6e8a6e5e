// Kernel descriptors. One list of fields gives both the bytes and the assembler's directives.
#include "elf/kernel_descriptor.h"

#include "mir/frame.h"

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

constexpr uint32_t kSgprEncodingGranule = 8;
constexpr uint32_t kAccumulatorGranule = 4;
/// What every wave is given on a processor with SgprInitBug.
constexpr uint32_t kFixedSgprs = 96;
constexpr uint32_t kArchitecturalVgprs = 256;

struct Field {
  std::string_view directive; ///< After ".amdhsa_". Empty if the assembler derives the field.
  Word word;
  uint8_t shift;
  uint32_t value;
  bool exists = true;
};

/// Up to GFX9, VCC, XNACK_MASK and FLAT_SCRATCH are the wave's last SGPRs, counted from the top in
/// that order, so one that is used brings those above it.
uint32_t extraSgprs(const RegisterUsage& registers, const Subtarget& target) {
  if (!target.atLeast(Generation::Gfx10)) {
    if (registers.usesFlatScratch || target.has(Feature::ArchitectedFlatScratch))
      return target.atLeast(Generation::Gfx8) ? 6 : 4;
    if (target.has(Feature::Xnack))
      return 4;
  }
  return registers.usesVcc ? 2 : 0;
}

/// The most SGPRs that llvm-mc lets a kernel have, with the extra ones.
uint32_t mostSgprs(uint32_t extra, const Subtarget& target) {
  if (target.has(Feature::SgprInitBug))
    return kFixedSgprs;
  return target.processor->sgprCount + (target.atLeast(Generation::Gfx8) ? extra : 0);
}

/// The fewest SGPRs that keep more than that many waves off a SIMD.
uint32_t cappingSgprs(unsigned waves, const Subtarget& target) {
  constexpr uint32_t kTrapHandlerSgprs = 16;
  bool isLarge = target.atLeast(Generation::Gfx8);
  uint32_t granule = isLarge ? 16 : 8;
  uint32_t share = (isLarge ? 800 : 512) / (waves + 1) - kTrapHandlerSgprs;
  return std::min(share / granule * granule + 1, mostSgprs(0, target));
}

/// Where the AGPRs start, in a file that they share with the VGPRs.
uint32_t accumulatorOffset(const RegisterUsage& registers) {
  return alignUp(std::max(registers.vgprs, 1u), kAccumulatorGranule);
}

uint32_t totalVgprs(const RegisterUsage& registers, const Subtarget& target) {
  if (target.has(Feature::Gfx90aInsts) && registers.agprs != 0)
    return accumulatorOffset(registers) + registers.agprs;
  return std::max(registers.vgprs, registers.agprs);
}

uint32_t totalVgprsForWaves(unsigned waves, const Subtarget& target) {
  const Processor& processor = *target.processor;
  if (!target.has(Feature::Gfx90aInsts))
    return target.vgprsForWaves(waves);
  return processor.vgprsPerSimd / waves / processor.vgprGranule * processor.vgprGranule;
}

std::vector<Field> fields(const EmittedFunction& kernel, const KernelResources& resources) {
  using enum Feature;
  const FunctionInfo& info = kernel.info;
  const Subtarget& target = kernel.target;
  const RegisterUsage& registers = resources.registers;
  auto uses = [&](Input input) { return info.inputs.has(input); };
  bool isRdna = target.atLeast(Generation::Gfx10);
  bool isUnified = target.has(Gfx90aInsts);
  bool setsUpScratch = !target.has(ArchitectedFlatScratch);
  uint32_t vgprBlocks =
      divideRoundingUp(resources.allocatedVgprs, target.has(Wave64) && !isUnified ? 4 : 8) - 1;
  uint32_t sgprBlocks = divideRoundingUp(resources.allocatedSgprs, kSgprEncodingGranule) - 1;
  // GFX6 has no directive that stops llvm-mc from adding FLAT_SCRATCH.
  uint32_t extra = extraSgprs(
      target.has(FlatAddressSpace) ? registers : RegisterUsage{.usesFlatScratch = true}, target);
  constexpr uint32_t kLineBytes = 128;
  uint32_t lines = divideRoundingUp(kernel.code.size() * sizeof(uint32_t), kLineBytes);
  uint32_t mostLines = lowBits(target.atLeast(Generation::Gfx12) ? 8 : 6);
  uint32_t lastWorkItemId = uses(Input::WorkItemIdZ) ? 2 : uses(Input::WorkItemIdY) ? 1 : 0;
  return {
      {"group_segment_fixed_size", GroupSize, 0, info.ldsBytes},
      {"private_segment_fixed_size", PrivateSize, 0, resources.scratchBytes},
      {"kernarg_size", KernargSize, 0, info.kernargBytes},
      {"user_sgpr_count", Rsrc2, 1, info.userSgprCount},
      {"user_sgpr_private_segment_buffer", Properties, 0, uses(Input::PrivateSegmentBuffer),
       setsUpScratch},
      {"user_sgpr_dispatch_ptr", Properties, 1, uses(Input::DispatchPointer)},
      {"user_sgpr_queue_ptr", Properties, 2, uses(Input::QueuePointer)},
      {"user_sgpr_kernarg_segment_ptr", Properties, 3, uses(Input::KernargSegmentPointer)},
      {"user_sgpr_dispatch_id", Properties, 4, uses(Input::DispatchId)},
      {"user_sgpr_flat_scratch_init", Properties, 5, uses(Input::FlatScratchInit), setsUpScratch},
      {"user_sgpr_kernarg_preload_length", Properties, 16, info.kernargPreloadDwords,
       target.has(KernargPreload)},
      {"wavefront_size32", Properties, 10, !target.has(Wave64), isRdna},
      {"uses_dynamic_stack", Properties, 11, resources.hasDynamicStack},
      {setsUpScratch ? "system_sgpr_private_segment_wavefront_offset" : "enable_private_segment",
       Rsrc2, 0, resources.scratchBytes || resources.hasDynamicStack},
      {"system_sgpr_workgroup_id_x", Rsrc2, 7, uses(Input::WorkGroupIdX)},
      {"system_sgpr_workgroup_id_y", Rsrc2, 8, uses(Input::WorkGroupIdY)},
      {"system_sgpr_workgroup_id_z", Rsrc2, 9, uses(Input::WorkGroupIdZ)},
      {"system_vgpr_workitem_id", Rsrc2, 11, lastWorkItemId},
      {"", Rsrc1, 0, vgprBlocks},
      {"", Rsrc1, 6, sgprBlocks, !isRdna},
      {"", Rsrc3, 0, accumulatorOffset(registers) / kAccumulatorGranule - 1, isUnified},
      {"next_free_vgpr", NoWord, 0, resources.allocatedVgprs},
      {"next_free_sgpr", NoWord, 0, std::max(resources.allocatedSgprs, extra) - extra},
      {"accum_offset", NoWord, 0, accumulatorOffset(registers), isUnified},
      // A work-group that is split over compute units has no LDS.
      {"tg_split", Rsrc3, 16, target.has(TgSplit) && info.ldsBytes == 0, isUnified},
      {"reserve_vcc", NoWord, 0, registers.usesVcc},
      {"reserve_flat_scratch", NoWord, 0, registers.usesFlatScratch,
       setsUpScratch && target.has(FlatAddressSpace)},
      {"float_denorm_mode_32", Rsrc1, 16, info.mode.denormals32.field()},
      {"float_denorm_mode_16_64", Rsrc1, 18, info.mode.denormals16And64.field()},
      {"dx10_clamp", Rsrc1, 21, info.mode.dx10Clamp, target.has(IeeeMode)},
      {"ieee_mode", Rsrc1, 23, info.mode.ieee, target.has(IeeeMode)},
      {"workgroup_processor_mode", Rsrc1, 29, !target.has(CuMode), isRdna},
      {"memory_ordered", Rsrc1, 30, 1, isRdna},
      {"forward_progress", Rsrc1, 31, 1, isRdna},
      {"inst_pref_size", Rsrc3, 4, std::min(lines, mostLines), target.atLeast(Generation::Gfx11)},
  };
}

/// Code that we cannot see may use every register that the kernel can be given.
void assumeAllUsed(RegisterUsage& registers, uint32_t launchable, const Subtarget& target) {
  registers.usesVcc = true;
  registers.usesFlatScratch |=
      target.has(Feature::FlatAddressSpace) && !target.atLeast(Generation::Gfx10);
  uint32_t extra = extraSgprs(registers, target);
  registers.sgprs = mostSgprs(extra, target) - extra;
  if (target.has(Feature::Gfx90aInsts)) {
    registers.agprs =
        std::max(registers.agprs, launchable - std::min(launchable, kArchitecturalVgprs));
    registers.vgprs = launchable - alignUp(registers.agprs, kAccumulatorGranule);
  } else {
    registers.vgprs = launchable;
    registers.agprs = target.has(Feature::Matrix) ? launchable : 0;
  }
}

} // namespace

KernelResources kernelResources(const EmittedFunction& kernel, const ResourceUsage& usage) {
  const FunctionInfo& info = kernel.info;
  const Subtarget& target = kernel.target;
  if (usage.stackBytes > maxScratchBytes(target))
    fail("it needs {} bytes of stack for each work-item, and the limit is {}", usage.stackBytes,
         maxScratchBytes(target));
  KernelResources resources{.registers = usage.registers,
                            .scratchBytes = static_cast<uint32_t>(usage.stackBytes),
                            .hasDynamicStack = usage.hasDynamicStack};

  RegisterUsage& registers = resources.registers;
  uint32_t launchable =
      totalVgprsForWaves(target.wavesForWorkGroup(info.maxFlatWorkGroupSize), target);
  if (totalVgprs(registers, target) > launchable)
    fail("with its callees it needs {} VGPRs, and a work-group of {} can have {}",
         totalVgprs(registers, target), info.maxFlatWorkGroupSize, launchable);
  if (usage.callsExternal)
    assumeAllUsed(registers, launchable, target);
  registers.sgprs = std::max<uint32_t>({registers.sgprs, info.preloadedSgprs, info.userSgprCount});
  resources.totalVgprs = totalVgprs(registers, target);
  resources.totalSgprs = registers.sgprs + extraSgprs(registers, target);
  if (uint32_t most = mostSgprs(extraSgprs(registers, target), target); resources.totalSgprs > most)
    fail("with its callees it needs {} SGPRs, and the limit is {}", resources.totalSgprs, most);
  if (target.has(Feature::SgprInitBug))
    resources.totalSgprs = kFixedSgprs;

  resources.allocatedVgprs = std::max(resources.totalVgprs, 1u);
  resources.allocatedSgprs = std::max(resources.totalSgprs, 1u);
  if (info.maxWaves != 0 && info.maxWaves < target.processor->maxWaves) {
    // No number of VGPRs gives fewer waves than all of them do.
    unsigned fewest =
        target.has(Feature::Gfx90aInsts) ? 1 : target.wavesForVgprs(kArchitecturalVgprs);
    unsigned waves = std::max<unsigned>(info.maxWaves, fewest);
    uint32_t capping = std::min(totalVgprsForWaves(waves + 1, target) + 1, launchable);
    resources.allocatedVgprs = std::max(resources.allocatedVgprs, capping);
    if (!target.atLeast(Generation::Gfx10))
      resources.allocatedSgprs =
          std::max(resources.allocatedSgprs, cappingSgprs(info.maxWaves, target));
  }
  return resources;
}

KernelDescriptor encodeDescriptor(const EmittedFunction& kernel, const KernelResources& resources) {
  KernelDescriptor words{};
  for (const Field& field : fields(kernel, resources))
    if (field.exists && field.word != NoWord)
      words[field.word] |= field.value << field.shift;
  return words;
}

void printDescriptor(std::string& out, const EmittedFunction& kernel,
                     const KernelResources& resources) {
  for (const Field& field : fields(kernel, resources))
    if (field.exists && !field.directive.empty())
      out += fmt::format("\t\t.amdhsa_{} {}\n", field.directive, field.value);
}

} // namespace swell
