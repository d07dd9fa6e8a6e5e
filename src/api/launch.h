// A launch through the C API, which is the same for `swell_run` and for a device.
#pragma once

#include "runtime/arguments.h"
#include "runtime/device.h"
#include "runtime/profile.h"
#include "swell/swell.h"

namespace swell::api {

/// `profile` may be null.
void launchOn(runtime::Device& device, runtime::Module& module, const swell_launch* launch,
              runtime::Placement placement, runtime::Profile* profile);

} // namespace swell::api
