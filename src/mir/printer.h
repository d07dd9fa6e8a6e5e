// Machine IR as text.
#pragma once

#include "mir/function.h"

namespace swell {

std::string toString(const Function& function, const Inst& inst);
std::string toString(const Function& function);

} // namespace swell
