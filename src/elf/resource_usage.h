// What a function needs while it runs, with everything that it may call.
#pragma once

#include "elf/emit.h"

namespace swell {

struct ResourceUsage {
  RegisterUsage registers;
  uint64_t stackBytes = 0; ///< For each lane, along the deepest chain of calls with no cycle.
  /// Recursion, a dynamic alloca or an unknown callee: the runtime must choose the stack's size.
  bool hasDynamicStack = false;
  bool callsExternal = false;
  bool operator==(const ResourceUsage&) const = default;
};

/// One for each function, in the same order.
std::vector<ResourceUsage> propagateResources(const Module& module,
                                              std::span<const EmittedFunction> functions);

} // namespace swell
