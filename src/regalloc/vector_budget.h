// How many VGPRs and AGPRs a function may use.
//
// gfx908 has as many AGPRs as VGPRs, in a file of their own. From gfx90a the two share one file,
// and AGPRs add to what a wave can have only if it is alone on its SIMD.
#pragma once

#include "mir/function.h"
#include "regalloc/register_set.h"

namespace swell {

class VectorBudget {
public:
  explicit VectorBudget(const Function& function);

  /// An attribute cannot take away the fewest that the code needs, beyond those `setAside`.
  unsigned vgprs(unsigned setAside = 0) const;
  /// Those that the allocator may hand out, if `pressure` units are planned for at once.
  unsigned agprsForValues(uint32_t pressure) const;
  /// Those that can stand in for spill slots, once `taken` hold values.
  unsigned agprsForSlots(unsigned taken) const;
  /// Those that inline assembly may overwrite, here or in a callee, and the convention preserves.
  RegisterSet agprsToSave(RegisterSet written) const;
  /// The most units that can be in registers at once.
  unsigned forValues() const { return vgprs() + (isPlanned() && mayBorrow_ ? agprs_ : 0); }
  /// Is the function one of those that gain from a RegisterPlan?
  bool isPlanned() const;

private:
  const Function& function_;
  unsigned vgprs_;
  unsigned agprs_ = 0;
  bool hasProducts_ = false;
  bool needsAgprs_ = false; ///< Some operand can be nothing else.
  bool mayBorrow_ = false;  ///< AGPRs may hold what could be in VGPRs.
};

/// The AGPRs that the inline assembly of any function but an entry may take.
unsigned countCalleeAgprs(const Module& module);

} // namespace swell
