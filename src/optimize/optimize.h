// The middle end.
#pragma once

#include "analysis/call_graph.h"

namespace swell {

/// Returns whether any call was inlined.
bool inlineCalls(Module& module, const CallGraph& graph);

/// Sets `MemoryOperand::object` where an access can only be to one object.
void identifyMemoryObjects(Function& function);

} // namespace swell
