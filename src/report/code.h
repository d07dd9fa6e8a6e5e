// A finished function's instructions and blocks, with what its log says of each.
#pragma once

#include "analysis/decisions.h"
#include "report/report.h"

namespace swell::report {

/// For anything but a VOPD pair.
Category categoryOf(Opcode opcode);

Code describeCode(const Function& function, const DecisionLog& log);

} // namespace swell::report
