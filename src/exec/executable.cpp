#include "exec/executable.h"

#include "exec/options.h"
#include "exec/status.h"
#include "support/demangle.h"
#include "support/error.h"

namespace swell::exec {
namespace {

emulator::Kernel demangledKernel(const emulator::CodeObject& object, std::string_view name) {
  emulator::Kernel kernel = object.kernel(name);
  kernel.metadata.name = demangled(name);
  return kernel;
}

bool runsOn(const Subtarget& code, const Subtarget& device) {
  const auto agrees = [](Setting wanted, Setting given) {
    return wanted == Setting::Any || wanted == Setting::Unsupported || wanted == given;
  };
  // A generic target's name is the start of its members' names, with dashes between the numbers.
  std::string family(code.processor->name);
  std::erase(family, '-');
  const bool isGeneric = code.has(Feature::GenericTarget);
  if (isGeneric)
    family.resize(family.size() - std::string_view("generic").size());
  const bool isMember = isGeneric && code.has(Feature::Matrix) == device.has(Feature::Matrix) &&
                        (device.processor->name.starts_with(family) ||
                         (code.has(Feature::Matrix) && device.has(Feature::Gfx950Insts)));
  return (code.processor == device.processor || isMember) && agrees(code.xnack, device.xnack) &&
         agrees(code.sramEcc, device.sramEcc);
}

} // namespace

LoadedObject::LoadedObject(std::span<const uint8_t> file, emulator::Memory& memory,
                           const emulator::Loading& loading)
    : object_(file, memory, loading) {
  std::unordered_map<std::string_view, const KernelMetadata*> bySymbol;
  for (const KernelMetadata& kernel : object_.kernels())
    bySymbol[kernel.symbol] = &kernel;
  for (const ElfSymbol& symbol : object_.symbols())
    if (const auto kernel = bySymbol.find(symbol.name); kernel != bySymbol.end() && symbol.defined)
      kernels_[object_.base() + symbol.value].metadata = kernel->second;
}

const KernelMetadata* LoadedObject::metadataAt(uint64_t descriptor) const {
  const auto entry = kernels_.find(descriptor);
  return entry == kernels_.end() ? nullptr : entry->second.metadata;
}

LoadedKernel* LoadedObject::kernelAt(uint64_t descriptor) {
  const auto entry = kernels_.find(descriptor);
  if (entry == kernels_.end())
    return nullptr;
  const std::scoped_lock lock(mutex_);
  auto& [metadata, kernel] = entry->second;
  if (!kernel)
    kernel = std::make_unique<LoadedKernel>(object_, demangledKernel(object_, metadata->name));
  return kernel.get();
}

std::shared_ptr<LoadedObject> Loader::load(std::span<const uint8_t> file,
                                           const emulator::Loading& loading) {
  auto loaded = std::make_shared<LoadedObject>(file, memory_, loading);
  if (const Subtarget& code = loaded->object().target(); !runsOn(code, device_))
    fail("the code object is for {}, and the GPU is a {}", targetIdOf(code), targetIdOf(device_));
  const std::scoped_lock lock(mutex_);
  return objects_[loaded->object().base()] = loaded;
}

void Loader::unload(const LoadedObject& object) {
  const std::scoped_lock lock(mutex_);
  objects_.erase(object.object().base());
}

std::shared_ptr<LoadedKernel> Loader::kernelAt(uint64_t descriptor) const {
  std::shared_ptr<LoadedObject> object;
  {
    const std::scoped_lock lock(mutex_);
    if (const auto next = objects_.upper_bound(descriptor); next != objects_.begin())
      object = std::prev(next)->second;
  }
  LoadedKernel* kernel = object ? object->kernelAt(descriptor) : nullptr;
  if (kernel == nullptr)
    fail("a packet launches {:#x}, which is not a loaded kernel", descriptor);
  return {object, kernel};
}

Executable::~Executable() {
  for (const auto& object : objects_)
    loader_.unload(*object);
}

void Executable::define(std::string name, uint64_t address) {
  require(!isFrozen_, Status::FrozenExecutable);
  require(loading_.externals.emplace(std::move(name), address).second,
          Status::VariableAlreadyDefined);
}

const LoadedObject& Executable::load(std::span<const uint8_t> file) {
  require(!isFrozen_, Status::FrozenExecutable);
  const LoadedObject& loaded = *objects_.emplace_back(loader_.load(file, loading_));
  for (const ElfSymbol& symbol : loaded.object().symbols()) {
    if (!symbol.defined || symbol.name.empty())
      continue;
    const uint64_t address = (symbol.absolute ? 0 : loaded.object().base()) + symbol.value;
    const KernelMetadata* kernel = loaded.metadataAt(address);
    if (kernel != nullptr && kernel->symbol != symbol.name)
      kernel = nullptr;
    const Symbol::Kind kind = kernel != nullptr ? Symbol::Kind::Kernel
                              : symbol.function ? Symbol::Kind::Function
                                                : Symbol::Kind::Variable;
    symbols_.emplace(symbol.name, Symbol{kind, symbol.name, address, symbol.size, kernel});
    loading_.externals.emplace(symbol.name, address);
  }
  return loaded;
}

void Executable::freeze() {
  require(!isFrozen_, Status::FrozenExecutable);
  isFrozen_ = true;
  loading_.externals.clear();
}

} // namespace swell::exec
