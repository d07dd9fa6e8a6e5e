// A whole module as assembly text.
#pragma once

#include "elf/metadata_writer.h"

namespace swell {

std::string writeAssembly(const Module& module, std::span<const EmittedFunction> functions,
                          std::span<const EmittedKernel> kernels);

} // namespace swell
