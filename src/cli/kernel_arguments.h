// The values of `swell run --arg`: turns each into a kernel argument, putting buffers, images and
// samplers in device memory.
#pragma once

#include "emulator/launch.h"

namespace swell {

/// A buffer or image, to be written out after the run.
struct ArrayArgument {
  size_t index;
  std::string npyHeader;
  const emulator::Region* region;
};

struct KernelArguments {
  std::vector<emulator::Argument> values;
  std::vector<ArrayArgument> arrays;
};

KernelArguments loadArguments(std::span<const std::string> texts,
                              const emulator::KernelMetadata& kernel,
                              const emulator::CodeObject& object);

} // namespace swell
