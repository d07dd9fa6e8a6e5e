// The values of `swell run --arg`: reads the arrays, checks their types, and binds each argument.
#pragma once

#include "cli/npy.h"
#include "runtime/arguments.h"

#include <map>

namespace swell {

/// The buffers and images, by the argument's index. The kernel works on them in place.
using ArrayArguments = std::map<size_t, NpyArray>;

ArrayArguments addArguments(runtime::ArgumentBinder& binder, std::span<const std::string> texts,
                            const KernelMetadata& kernel);

} // namespace swell
