// What the processor and the calling conventions ask of one function's registers.
#pragma once

#include "regalloc/register_set.h"

namespace swell {

class RegisterRules {
public:
  explicit RegisterRules(const Function& function);

  /// SGPR pairs start on even registers, and longer tuples on multiples of four. From gfx90a,
  /// CDNA's VGPR tuples start on even registers.
  unsigned alignment(RegisterFile file, unsigned count) const {
    if (file == RegisterFile::Vector)
      return count == 1 ? 1 : vectorAlignment_;
    return count <= 2 ? count : 4;
  }
  RegisterSet overwrittenBy(const Inst& call, RegisterFile file) const;

  RegisterSet allocatableSgprs;
  /// What the function must leave as it found it.
  PerFile<RegisterSet> calleeSaved;
  /// What none of the function's calls overwrites.
  PerFile<RegisterSet> keptByCalls;
  // Never allocated, and never preserved. The pair is for swaps, saving EXEC and long branches.
  Register spareOffset;
  Register sparePair;

private:
  const Function& function_;
  unsigned vectorAlignment_;
};

/// The waves that each SIMD must be able to hold.
unsigned requiredWaves(const Function& function);

} // namespace swell
