// A compiled kernel's resources, and the fields of its descriptor.
#include "elf/kernel_descriptor.h"

#include "asm/register_counts.h"
#include "mir/frame.h"

#include <algorithm>

namespace swell {
namespace {

constexpr uint32_t kArchitecturalVgprs = 256;

uint32_t extraSgprs(const RegisterUsage& registers, const Subtarget& target) {
  return swell::extraSgprs(registers.usesVcc, registers.usesFlatScratch, target.has(Feature::Xnack),
                           target);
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
  return swell::totalVgprs(registers.agprs,
                           std::max<uint32_t>(registers.vgprs, registers.agprs != 0), target);
}

uint32_t totalVgprsForWaves(unsigned waves, const Subtarget& target) {
  const Processor& processor = *target.processor;
  if (!target.has(Feature::Gfx90aInsts))
    return target.vgprsForWaves(waves);
  return processor.vgprsPerSimd / waves / processor.vgprGranule * processor.vgprGranule;
}

using FieldValue = std::pair<DescriptorField, uint32_t>;

/// Those that are left out keep their usual values.
std::vector<FieldValue> fields(const EmittedFunction& kernel, const KernelResources& resources) {
  using enum DescriptorField;
  const FunctionInfo& info = kernel.info;
  const Subtarget& target = kernel.target;
  const RegisterUsage& registers = resources.registers;
  auto uses = [&](Input input) { return info.inputs.has(input); };
  // GFX6 has no directive that stops an assembler from adding FLAT_SCRATCH.
  uint32_t extra = extraSgprs(
      target.has(Feature::FlatAddressSpace) ? registers : RegisterUsage{.usesFlatScratch = true},
      target);
  constexpr uint32_t kLineBytes = 128;
  uint32_t lines = divideRoundingUp(kernel.code.size() * sizeof(uint32_t), kLineBytes);
  bool usesScratch = resources.scratchBytes || resources.hasDynamicStack;
  return {
      {GroupSegmentSize, info.ldsBytes},
      {PrivateSegmentSize, resources.scratchBytes},
      {KernargSize, info.kernargBytes},
      {UserSgprCount, info.userSgprCount},
      {PrivateSegmentBuffer, uses(Input::PrivateSegmentBuffer)},
      {DispatchPointer, uses(Input::DispatchPointer)},
      {QueuePointer, uses(Input::QueuePointer)},
      {KernargPointer, uses(Input::KernargSegmentPointer)},
      {DispatchId, uses(Input::DispatchId)},
      {FlatScratchInit, uses(Input::FlatScratchInit)},
      {PreloadLength, info.kernargPreloadDwords},
      {Wave32, !target.has(Feature::Wave64)},
      {DynamicStack, resources.hasDynamicStack},
      {ScratchWaveOffset, usesScratch},
      {PrivateSegment, usesScratch},
      {WorkGroupIdX, uses(Input::WorkGroupIdX)},
      {WorkGroupIdY, uses(Input::WorkGroupIdY)},
      {WorkGroupIdZ, uses(Input::WorkGroupIdZ)},
      {LastWorkItemId, uses(Input::WorkItemIdZ)   ? 2
                       : uses(Input::WorkItemIdY) ? 1
                                                  : 0},
      {NextFreeVgpr, resources.allocatedVgprs},
      {NextFreeSgpr, std::max(resources.allocatedSgprs, extra) - extra},
      {AccumulatorOffset, accumulatorOffset(registers)},
      // A work-group that is split over compute units has no LDS.
      {TgSplit, target.has(Feature::TgSplit) && info.ldsBytes == 0},
      {ReserveVcc, registers.usesVcc},
      {ReserveFlatScratch, registers.usesFlatScratch || !target.has(Feature::FlatAddressSpace)},
      {DenormalMode32, info.mode.denormals32.field()},
      {DenormalMode16And64, info.mode.denormals16And64.field()},
      {Dx10Clamp, info.mode.dx10Clamp},
      {IeeeMode, info.mode.ieee},
      {WorkGroupProcessorMode, !target.has(Feature::CuMode)},
      {MemoryOrdered, 1},
      {ForwardProgress, 1},
      {PrefetchLines, std::min(lines, largestValue(PrefetchLines, target))},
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
  DescriptorValues values = usualDescriptorValues(kernel.target);
  for (auto [field, value] : fields(kernel, resources))
    values[field] = value;
  return packDescriptor(values, kernel.target);
}

void printDescriptor(std::string& out, const EmittedFunction& kernel,
                     const KernelResources& resources) {
  for (auto [field, value] : fields(kernel, resources))
    printDescriptorField(out, field, value, kernel.target);
}

} // namespace swell
