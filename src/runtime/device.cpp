#include "runtime/device.h"

#include "support/bits.h"
#include "support/error.h"

#include <algorithm>

namespace swell::runtime {
namespace {

/// It stops counting at 2^32.
uint64_t wavesAtMost(const emulator::Launch& launch, uint32_t waveSize) {
  const auto times = [](uint64_t product, const emulator::Extent& extent) {
    for (const uint32_t size : extent)
      product = std::min<uint64_t>(product * size, UINT32_MAX);
    return product;
  };
  return times(divideRoundingUp(times(1, launch.block), waveSize), launch.grid);
}

} // namespace

Module::~Module() {
  object_.unload();
}

LoadedKernel& Module::kernel(std::string_view name) {
  const auto known = kernels_.find(name);
  return known != kernels_.end()
             ? known->second
             : kernels_.try_emplace(std::string(name), object_, object_.kernel(name)).first->second;
}

std::span<uint8_t> Module::variable(std::string_view name) const {
  const auto symbol = std::ranges::find(object_.symbols(), name, &ElfSymbol::name);
  if (symbol == object_.symbols().end() || !symbol->defined || symbol->function || symbol->absolute)
    fail("the code object exports no variable '{}'", name);
  const uint64_t address = object_.base() + symbol->value;
  const emulator::Region* region = object_.memory().find(address);
  if (region == nullptr || !region->holds(address, symbol->size))
    fail("the variable '{}' is in no loaded segment", name);
  return {region->at(address), symbol->size};
}

emulator::Services Device::servicesFor(const KernelMetadata& kernel) {
  emulator::Services services;
  for (const ArgumentMetadata& argument : kernel.arguments) {
    if (argument.kind == "hidden_hostcall_buffer")
      services.hostcallBuffer =
          (hostCalls_ ? *hostCalls_ : hostCalls_.emplace(memory_, heap_)).address();
    else if (argument.kind == "hidden_printf_buffer")
      services.printfBuffer =
          (printfBuffer_ ? *printfBuffer_ : printfBuffer_.emplace(memory_)).address();
    else if (argument.kind == "hidden_heap_v1")
      services.heap = heap_.records();
  }
  return services;
}

emulator::Statistics Device::launch(LoadedKernel& kernel, emulator::Launch launch,
                                    const Printer& print) {
  const KernelMetadata& metadata = kernel.kernel.metadata;
  std::string complaint;
  const Printer noteAndPrint = [&](Stream stream, std::string_view text) {
    if (stream == Stream::Errors && complaint.empty())
      complaint = text.substr(0, text.find_last_not_of('\n') + 1);
    print(stream, text);
  };
  launch.services = servicesFor(metadata);
  if (launch.services.hostcallBuffer != 0) {
    hostCalls_->prepare(wavesAtMost(launch, metadata.waveSize));
    launch.interrupt = [&](uint32_t) { hostCalls_->serve(noteAndPrint); };
  }
  const auto drain = [&] {
    return launch.services.printfBuffer == 0 ||
           printfBuffer_->drain(*metadata.printfFormats, noteAndPrint);
  };
  const auto abandon = [&] {
    if (launch.services.hostcallBuffer != 0)
      hostCalls_->abandon();
    drain();
  };

  emulator::Statistics statistics;
  try {
    statistics = emulator::run(kernel.object, kernel.kernel, launch, kernel.program);
  } catch (const emulator::KernelFault& fault) {
    abandon();
    if (complaint.empty())
      throw;
    throw emulator::KernelFault(fmt::format("{}\n  after printing: {}", fault.what(), complaint),
                                fault.place);
  } catch (...) {
    abandon();
    throw;
  }
  if (!drain())
    throw emulator::KernelFault(
        fmt::format("kernel '{}' left a record in the printf buffer that the metadata's "
                    "'amdhsa.printf' does not describe",
                    metadata.name),
        {});
  return statistics;
}

} // namespace swell::runtime
