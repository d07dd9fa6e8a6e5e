// The profile of `swell exec --profile`, to which the program and each child of it add their own.
#pragma once

#include "exec/blits.h"
#include "runtime/profile.h"

#include <mutex>

namespace swell::exec {

class SharedProfile {
public:
  /// With no path there is no profile.
  explicit SharedProfile(std::string path) : path_(std::move(path)) {}

  /// The kernels with which HIP copies and fills are left out.
  bool wants(const emulator::Kernel& kernel) const {
    return !path_.empty() && !isRuntimeKernel(kernel.metadata);
  }

  void add(const emulator::CodeObject& object, const emulator::Kernel& kernel,
           const runtime::Profiler& profiler);

  /// Moves what this process has gathered into the file. A failure is printed.
  void flush();

private:
  std::string path_;
  std::mutex mutex_;
  runtime::Profile gathered_;
};

} // namespace swell::exec
