// Watches one compilation, and makes its report.
#pragma once

#include "driver/observer.h"
#include "report/report.h"

#include <memory>

namespace swell::report {

/// An observer for CompileOptions::reporter. The report must have the first input's name and any
/// dynamic LDS, and is complete once the compilation has succeeded.
std::unique_ptr<CompileObserver> makeReporter(Report& report);

} // namespace swell::report
