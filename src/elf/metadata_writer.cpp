// Builds the code object's metadata as a tree.
// Keys are added in sorted order, as LLVM's assembler leaves them, so both routes give one note.
#include "elf/metadata_writer.h"

#include "asm/instruction_printer.h"
#include "elf/metadata_document.h"
#include "elf/placement.h"
#include "elf/streamer.h"
#include "mir/module.h"

#include <algorithm>

namespace swell {
namespace {

/// Version 4 cannot ask the runtime for a stack of unknown size, so it gets as much as llc assumes.
constexpr uint32_t kAssumedStackBytes = 16384;

using Node = MetadataNode;

void describeArgument(Node& map, const KernelArgument& argument) {
  map.children.reserve(6);
  map.addText(".access", argument.access);
  map.addText(".actual_access", argument.actualAccess);
  map.addText(".address_space", argument.addressSpace);
  map.addNonZero(".is_const", argument.isConst, Node::Boolean);
  map.addNonZero(".is_pipe", argument.isPipe, Node::Boolean);
  map.addNonZero(".is_restrict", argument.isRestrict, Node::Boolean);
  map.addNonZero(".is_volatile", argument.isVolatile, Node::Boolean);
  map.addText(".name", argument.name);
  map.addNumber(".offset", argument.offset);
  map.addNonZero(".pointee_align", argument.pointeeAlign);
  map.addNumber(".size", argument.size);
  map.addText(".type_name", argument.typeName);
  map.addText(".value_kind", argument.valueKind);
}

void describeKernel(Node& map, const Module& module, const EmittedKernel& kernel) {
  const FunctionInfo& info = kernel.function->info;
  const Subtarget& target = kernel.function->target;
  const RegisterUsage& registers = kernel.resources.registers;
  const Global& global = module.globals[kernel.symbol];
  bool isFromVersion5 = module.codeObjectVersion >= 5;
  if (target.has(Feature::Matrix))
    map.addNumber(".agpr_count", registers.agprs);
  Node& arguments = map.add(".args", Node::List);
  arguments.children.reserve(info.arguments.size());
  for (const KernelArgument& argument : info.arguments)
    describeArgument(arguments.add({}, Node::Map), argument);
  map.addNumber(".group_segment_fixed_size", info.ldsBytes);
  map.addNumber(".kernarg_segment_align", info.kernargAlignment);
  map.addNumber(".kernarg_segment_size", info.kernargBytes);
  map.addText(".language", module.openClVersion.empty() ? "" : "OpenCL C");
  map.addNumbers(".language_version", module.openClVersion);
  map.addNumber(".max_flat_workgroup_size", info.maxFlatWorkGroupSize);
  map.addText(".name", global.name);
  map.addNumber(".private_segment_fixed_size", kernel.resources.scratchBytes);
  map.addNumbers(".reqd_workgroup_size", info.requiredWorkGroupSize);
  map.addNumber(".sgpr_count", kernel.resources.totalSgprs);
  map.addNumber(".sgpr_spill_count", info.spilledSgprs);
  map.addText(".symbol", symbolName(global) + ".kd");
  map.addNonZero(".uniform_work_group_size", isFromVersion5 && info.uniformWorkGroupSize);
  if (isFromVersion5)
    map.add(".uses_dynamic_stack", Node::Boolean).number = kernel.resources.hasDynamicStack;
  map.addText(".vec_type_hint", info.vectorTypeHint);
  map.addNumber(".vgpr_count", kernel.resources.totalVgprs);
  map.addNumber(".vgpr_spill_count", info.spilledVgprs);
  map.addNumber(".wavefront_size", target.waveSize());
  if (isFromVersion5 && target.atLeast(Generation::Gfx10))
    map.addNumber(".workgroup_processor_mode", !target.has(Feature::CuMode));
  map.addNumbers(".workgroup_size_hint", info.workGroupSizeHint);
}

Node describeModule(const Module& module, std::span<const EmittedKernel> kernels) {
  Node root;
  Node& list = root.add("amdhsa.kernels", Node::List);
  for (const EmittedKernel& kernel : kernels)
    describeKernel(list.add({}, Node::Map), module, kernel);
  if (!module.printfFormats.empty()) {
    Node& formats = root.add("amdhsa.printf", Node::List);
    for (const std::string& format : module.printfFormats)
      formats.add({}, Node::Text).text = format;
  }
  root.addText("amdhsa.target", targetId(module.target));
  // Code object versions 5 and 6 share a schema.
  root.addNumbers("amdhsa.version", std::array{1u, module.codeObjectVersion >= 5 ? 2u : 1u});
  return root;
}

} // namespace

std::vector<EmittedKernel> findKernels(const Module& module,
                                       std::span<const EmittedFunction> functions) {
  std::vector<ResourceUsage> usage = propagateResources(module, functions);
  IndexedVector<GlobalId, SmallVector<GlobalId, 1>> names(module.globals.size());
  for (GlobalId id : module.globals.ids())
    if (!module.globals[id].isLocal())
      names[resolveAlias(module, id).global].push_back(id);
  std::vector<EmittedKernel> kernels;
  for (size_t i = 0; i < functions.size(); ++i) {
    if (!functions[i].info.isKernel())
      continue;
    if (module.codeObjectVersion < 5 && std::exchange(usage[i].hasDynamicStack, false))
      usage[i].stackBytes += kAssumedStackBytes;
    try {
      KernelResources resources = kernelResources(functions[i], usage[i]);
      for (GlobalId name : names[functions[i].global])
        kernels.push_back({name, &functions[i], resources});
    } catch (const Error& error) {
      const Global& global = module.globals[functions[i].global];
      fail(global.location, "the kernel '{}' cannot be launched: {}", global.name, error.what());
    }
  }
  return kernels;
}

KernelMetadata metadataOf(const Module& module, const EmittedKernel& kernel) {
  const FunctionInfo& info = kernel.function->info;
  const Subtarget& target = kernel.function->target;
  const KernelResources& resources = kernel.resources;
  const Global& global = module.globals[kernel.symbol];
  KernelMetadata result{.name = global.name,
                        .symbol = symbolName(global) + ".kd",
                        .kernargSize = info.kernargBytes,
                        .maximumGroupSize = info.maxFlatWorkGroupSize,
                        .waveSize = target.waveSize(),
                        .resources = {.vgprs = resources.totalVgprs,
                                      .agprs = resources.registers.agprs,
                                      .allocatedVgprs = resources.allocatedVgprs,
                                      .allocatedSgprs = resources.allocatedSgprs,
                                      .sgprs = resources.totalSgprs,
                                      .spilledVgprs = info.spilledVgprs,
                                      .spilledSgprs = info.spilledSgprs,
                                      .ldsBytes = info.ldsBytes,
                                      .scratchBytes = resources.scratchBytes,
                                      .hasDynamicStack = resources.hasDynamicStack,
                                      .spansComputeUnits = target.atLeast(Generation::Gfx10) &&
                                                           !target.has(Feature::CuMode)}};
  std::ranges::copy(info.requiredWorkGroupSize, result.requiredGroupSize.begin());
  for (const KernelArgument& argument : info.arguments)
    result.arguments.push_back(
        {.kind = std::string(argument.valueKind),
         .typeName =
             std::string(argument.typeName.empty() ? argument.scalarType : argument.typeName),
         .offset = argument.offset,
         .size = argument.size,
         .pointeeAlignment = argument.pointeeAlign,
         .name = std::string(argument.name)});
  return result;
}

std::string metadataNote(const Module& module, std::span<const EmittedKernel> kernels) {
  return packMetadata(describeModule(module, kernels));
}

std::string metadataYaml(const Module& module, std::span<const EmittedKernel> kernels) {
  return printMetadata(describeModule(module, kernels));
}

} // namespace swell
