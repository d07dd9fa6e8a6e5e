// A report on finished code, with no IR: what the metadata, the descriptors and the instructions
// say.
#pragma once

#include "report/report.h"

#include <span>

namespace swell::report {

/// Adds the object's kernels, or those of them that are named.
void addCodeObject(Report& report, std::string_view object, std::span<const std::string> only);

} // namespace swell::report
