// The passes that take one function from generic instructions to finished ones.
#pragma once

#include "mir/function.h"

#include <functional>

namespace swell {

/// Called with a pass's name, after it has run.
using PassObserver = std::function<void(std::string_view pass, const Function&)>;

std::vector<std::string_view> passNames();
void runPipeline(Function& function, const PassObserver& observer);

} // namespace swell
