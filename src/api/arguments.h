// The arguments of a swell_launch.
#pragma once

#include "runtime/arguments.h"
#include "swell/swell.h"

namespace swell::api {

void addArguments(runtime::ArgumentBinder& binder, std::span<const swell_argument> arguments);

} // namespace swell::api
