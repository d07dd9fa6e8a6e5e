// Loading a code object, and the questions that any object answers.
#include "api/object.h"

#include "api/boundary.h"
#include "elf/open_objects.h"
#include "emulator/code_object.h"
#include "runtime/occupancy.h"
#include "support/demangle.h"

#include <unordered_map>
#include <utility>

using namespace swell;
using namespace swell::api;

namespace {

swell_kernel viewOf(const KernelMetadata& kernel, size_t parameters, const Subtarget& target) {
  const ResourceMetadata& used = kernel.resources;
  const auto& block = kernel.requiredGroupSize;
  return {.name = kernel.name.c_str(),
          .parameter_count = static_cast<uint32_t>(parameters),
          .kernarg_bytes = kernel.kernargSize,
          .wave_size = kernel.waveSize,
          .max_block_size = kernel.maximumGroupSize,
          .required_block = {block[0], block[1], block[2]},
          .vgprs = used.vgprs,
          .agprs = used.agprs,
          .sgprs = used.sgprs,
          .spilled_vgprs = used.spilledVgprs,
          .spilled_sgprs = used.spilledSgprs,
          .lds_bytes = used.ldsBytes,
          .scratch_bytes = used.scratchBytes,
          .has_dynamic_stack = used.hasDynamicStack,
          .occupancy = runtime::occupancyOf(kernel, target).waves};
}

/// A descriptor that is missing is an error only when its kernel is launched.
std::vector<KernelMetadata> kernelsOf(const emulator::CodeObject& object) {
  std::unordered_map<std::string_view, uint64_t> addresses;
  for (const ElfSymbol& symbol : object.symbols())
    addresses[symbol.name] = symbol.defined ? object.base() + symbol.value : 0;
  std::vector<KernelMetadata> kernels = object.kernels();
  for (KernelMetadata& kernel : kernels) {
    uint64_t address = addresses[kernel.symbol];
    emulator::Region* region = object.memory().find(address);
    if (!region || !region->holds(address, emulator::kDescriptorSize))
      continue;
    const emulator::KernelDescriptor descriptor =
        emulator::parseDescriptor(region->at(address), address, object.target());
    runtime::addAllocation(kernel, descriptor, object.target());
  }
  return kernels;
}

const char* expose(const std::string* text, size_t* size) {
  if (size)
    *size = text ? text->size() : 0;
  return text ? text->c_str() : nullptr;
}

} // namespace

swell_object::swell_object(std::string contents, uint32_t kind, const Subtarget& target,
                           std::vector<KernelMetadata> described)
    : bytes(std::move(contents)), output(kind), processor(target.processor->name),
      metadata(std::move(described)) {
  parameters.reserve(metadata.size());
  for (const KernelMetadata& kernel : metadata) {
    std::vector<swell_parameter>& list = parameters.emplace_back();
    for (const ArgumentMetadata& argument : kernel.arguments)
      if (!argument.isHidden())
        list.push_back({argument.name.c_str(), argument.typeName.c_str(), argument.kind.c_str(),
                        argument.offset, argument.size});
    kernels.push_back({viewOf(kernel, list.size(), target), list.data()});
  }
}

uint32_t swell_api_version() {
  return SWELL_API_VERSION;
}

const char* swell_version() {
  return SWELL_VERSION;
}

const char* swell_processor_name(size_t index) {
  // The table's names are whole string literals.
  return index < processors().size() ? processors()[index].name.data() : nullptr;
}

swell_status swell_object_load(const void* data, size_t size, swell_object** object,
                               swell_diagnostics** diagnostics) {
  const swell_source source{nullptr, data, size};
  return swell_object_open(&source, nullptr, nullptr, object, diagnostics);
}

swell_status swell_object_open(const swell_source* file, const char* processor, const char* kernel,
                               swell_object** object, swell_diagnostics** diagnostics) {
  return guard(diagnostics, [&] {
    require(object != nullptr, "the address for the object is null");
    *object = nullptr;
    require(file != nullptr, "the file is null");
    std::string_view contents = asText(bytesOf(file->data, file->size, "the code object"));
    ObjectChoice choice{.cpu = textOf(processor)};
    if (kernel)
      choice.functions = {kernel};
    std::string log;
    FoundObject found = onlyObject(findCodeObjects(textOf(file->name), contents, choice, log));
    emulator::Memory memory;
    const emulator::CodeObject loaded(asBytes(found.bytes), memory);
    *object =
        new swell_object(found.bytes, SWELL_OUTPUT_CODE_OBJECT, loaded.target(), kernelsOf(loaded));
  });
}

void swell_object_free(swell_object* object) {
  delete object;
}

const void* swell_object_data(const swell_object* object, size_t* size) {
  return expose(object ? &object->bytes : nullptr, size);
}

const char* swell_object_assembly(const swell_object* object, size_t* size) {
  if (object && object->output == SWELL_OUTPUT_ASSEMBLY)
    return expose(&object->bytes, size);
  return expose(object && !object->assembly.empty() ? &object->assembly : nullptr, size);
}

const char* swell_object_report(const swell_object* object, size_t* size) {
  return expose(object && !object->report.empty() ? &object->report : nullptr, size);
}

const char* swell_object_processor(const swell_object* object) {
  return object ? object->processor.c_str() : "";
}

size_t swell_object_kernel_count(const swell_object* object) {
  return object ? object->kernels.size() : 0;
}

const swell_kernel* swell_object_kernel(const swell_object* object, size_t index) {
  return index < swell_object_kernel_count(object) ? &object->kernels[index].view : nullptr;
}

const swell_kernel* swell_object_find_kernel(const swell_object* object, const char* name) {
  for (size_t i = 0; name && i < swell_object_kernel_count(object); ++i)
    if (object->metadata[i].name == name)
      return &object->kernels[i].view;
  const swell_kernel* found = nullptr;
  try {
    for (size_t i = 0; name && i < swell_object_kernel_count(object); ++i)
      if (namesSymbol(name, object->metadata[i].name) &&
          std::exchange(found, &object->kernels[i].view))
        return nullptr;
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
  return found;
}

const swell_parameter* swell_kernel_parameter(const swell_kernel* kernel, size_t index) {
  if (!kernel || index >= kernel->parameter_count)
    return nullptr;
  return &reinterpret_cast<const KernelView*>(kernel)->parameters[index];
}
