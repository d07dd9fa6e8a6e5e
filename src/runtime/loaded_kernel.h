// A kernel with its decoded instructions, which serve every launch of it.
#pragma once

#include "emulator/code_object.h"
#include "emulator/program.h"

namespace swell::runtime {

struct LoadedKernel {
  LoadedKernel(const emulator::CodeObject& owner, emulator::Kernel described)
      : object(owner), kernel(std::move(described)),
        program(owner.memory(), owner.targetOf(kernel), kernel.descriptor.registers) {}

  const emulator::CodeObject& object;
  const emulator::Kernel kernel;
  emulator::Program program;
};

} // namespace swell::runtime
