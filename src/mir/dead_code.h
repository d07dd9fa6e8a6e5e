// Use counts, and the removal of instructions that nothing needs.
#pragma once

#include "mir/function.h"

namespace swell {

/// Must the instruction stay even if nothing uses its results?
bool hasEffects(const Function& function, const Inst& inst);

IndexedVector<Value, uint32_t> countUses(const Function& function);

/// Removes all that no effect depends on, cycles of phis too. Returns the use counts of the rest.
IndexedVector<Value, uint32_t> removeDeadCode(Function& function);

} // namespace swell
