// Which selected instructions read other lanes, and which of them may read what a V_WRITELANE has
// left in an inactive one.
#pragma once

#include "mir/function.h"

namespace swell {

inline bool hasLanes(const Function& function, Operand operand) {
  return operand.isValue() && function.bank(operand.value()) != Bank::Sgpr;
}
inline bool isLaneMask(const Function& function, Operand operand) {
  return operand.isValue() && function.bank(operand.value()) == Bank::Vcc;
}

bool crossesLanes(const Function& function, const Inst& inst);

/// Does a cross-lane instruction read this operand in other lanes than the one that it writes?
bool isReadAcrossLanes(const Inst& inst, unsigned index);

/// The def-use paths from a V_WRITELANE to a cross-lane read, through phis, copies and other
/// V_WRITELANEs. Nothing else carries an inactive lane from its sources to its result.
struct LaneReadbacks {
  std::vector<Operand*> reads;
  std::vector<InstId> carriers;
};

/// The instructions that are `excluded` do not count as readers.
LaneReadbacks findLaneReadbacks(const Function& function,
                                const IndexedVector<InstId, uint8_t>& excluded);

} // namespace swell
