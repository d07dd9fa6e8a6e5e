// Joins a profile to the report of the IR that the profiled code was built from.
#pragma once

#include "report/report.h"
#include "runtime/profile.h"

namespace swell::report {

/// Gives each kernel the entry of its name and processor: one with the same instructions if there
/// is one, and the costliest otherwise. Throws if the profile has none for any kernel.
void attachProfile(Report& report, const runtime::Profile& profile);

} // namespace swell::report
