// The emulated GPU behind `swell run`, the C API and Python. It keeps code objects, their
// variables, their decoded instructions and the heap from launch to launch, and serves the kernels'
// host calls. One thread at a time may use it.
#pragma once

#include "emulator/launch.h"
#include "runtime/host_calls.h"
#include "runtime/loaded_kernel.h"
#include "runtime/printf_buffer.h"

#include <optional>

namespace swell::runtime {

/// A code object on a device, which must outlive it.
class Module {
public:
  Module(std::span<const uint8_t> file, emulator::Memory& memory) : object_(file, memory) {}
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module();

  const emulator::CodeObject& object() const { return object_; }

  /// These two throw if the object exports no such thing.
  LoadedKernel& kernel(std::string_view name);
  std::span<uint8_t> variable(std::string_view name) const;

private:
  emulator::CodeObject object_;
  std::map<std::string, LoadedKernel, std::less<>> kernels_;
};

class Device {
public:
  explicit Device(emulator::Addresses addresses) : memory_(addresses), heap_(memory_) {}

  emulator::Memory& memory() { return memory_; }

  /// Runs the kernel, and gives `print` what it prints, even if it then faults. A fault's message
  /// has the first thing that the kernel wrote to stderr, which is where an assertion goes.
  emulator::Statistics launch(LoadedKernel& kernel, emulator::Launch launch, const Printer& print);

private:
  emulator::Services servicesFor(const KernelMetadata& kernel);

  emulator::Memory memory_;
  DeviceHeap heap_;
  /// Each is made for the first kernel that asks for it.
  std::optional<HostCalls> hostCalls_;
  std::optional<PrintfBuffer> printfBuffer_;
};

} // namespace swell::runtime
