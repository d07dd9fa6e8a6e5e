// HSA's loader: executables, their symbols, and the kernel that a packet's descriptor belongs to.
#pragma once

#include "emulator/code_object.h"
#include "runtime/loaded_kernel.h"

#include <mutex>
#include <unordered_map>

namespace swell::exec {

using runtime::LoadedKernel;

/// A code object, which stays in device memory for as long as this lives.
class LoadedObject {
public:
  LoadedObject(std::span<const uint8_t> file, emulator::Memory& memory,
               const emulator::Loading& loading);
  LoadedObject(const LoadedObject&) = delete;
  LoadedObject& operator=(const LoadedObject&) = delete;
  ~LoadedObject() { object_.unload(); }

  const emulator::CodeObject& object() const { return object_; }
  /// Null unless a kernel's descriptor is there.
  const KernelMetadata* metadataAt(uint64_t descriptor) const;
  LoadedKernel* kernelAt(uint64_t descriptor);

private:
  struct Entry {
    const KernelMetadata* metadata;
    std::unique_ptr<LoadedKernel> kernel;
  };

  emulator::CodeObject object_;
  std::mutex mutex_;
  std::unordered_map<uint64_t, Entry> kernels_;
};

/// Every object that is loaded.
class Loader {
public:
  Loader(emulator::Memory& memory, const Subtarget& device) : memory_(memory), device_(device) {}

  /// Throws Error if the file is damaged or is for another processor.
  std::shared_ptr<LoadedObject> load(std::span<const uint8_t> file,
                                     const emulator::Loading& loading);
  void unload(const LoadedObject& object);

  /// The result keeps its object loaded. Throws Error if no kernel has that descriptor.
  std::shared_ptr<LoadedKernel> kernelAt(uint64_t descriptor) const;

private:
  emulator::Memory& memory_;
  const Subtarget& device_;
  mutable std::mutex mutex_;
  std::map<uint64_t, std::shared_ptr<LoadedObject>> objects_;
};

struct Symbol {
  enum class Kind : uint32_t { Variable, Kernel, Function };

  Kind kind;
  std::string_view name;
  uint64_t address;
  uint64_t size;
  const KernelMetadata* kernel;
};

class Executable {
public:
  explicit Executable(Loader& loader) : loader_(loader) {}
  Executable(const Executable&) = delete;
  Executable& operator=(const Executable&) = delete;
  ~Executable();

  void define(std::string name, uint64_t address);
  const LoadedObject& load(std::span<const uint8_t> file);
  void freeze();

  bool isFrozen() const { return isFrozen_; }
  const std::map<std::string_view, Symbol>& symbols() const { return symbols_; }

private:
  Loader& loader_;
  bool isFrozen_ = false;
  emulator::Loading loading_{.hasWritableConstants = true};
  std::vector<std::shared_ptr<LoadedObject>> objects_;
  std::map<std::string_view, Symbol> symbols_;
};

} // namespace swell::exec
