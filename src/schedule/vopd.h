// Dual issue: which two vector instructions can share a VOPD encoding, and the pass that joins
// them.
#pragma once

#include "mir/function.h"

namespace swell {

/// What decides whether an instruction can pair, in a form that is quick to compare.
struct DualProfile {
  /// A bit for each read or write port that it takes, as written and with its sources exchanged.
  /// Zero if it cannot pair in that form.
  uint16_t ports[2] = {};
  bool canLead = false;
  /// From GFX12, the second of two moves reads through another port, so their banks do not matter.
  bool isFreeMove = false;
  uint8_t scalarCount = 0;
  Register scalars[2] = {};
  Operand literal;

  explicit operator bool() const { return ports[0] != 0; }
};

inline bool hasVopd(const Subtarget& target) {
  return target.has(Feature::Vopd) && !target.has(Feature::Wave64);
}

DualProfile dualProfile(const Inst& inst, const Subtarget& target);

struct DualPlan {
  bool exchangeFirstSources = false;
  bool exchangeSecondSources = false;
  bool secondLeads = false;
};

/// How `first` and then `second` can issue together, if they can.
std::optional<DualPlan> planDual(const Inst& first, const DualProfile& firstProfile,
                                 const Inst& second, const DualProfile& secondProfile);

/// `gcn-create-vopd`: joins neighbours. Running a pair's halves in order still gives its result.
void createVopd(Function& function);

} // namespace swell
