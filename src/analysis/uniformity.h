// Which values of a generic function in canonical form are the same in every active lane.
#pragma once

#include "analysis/linearization.h"

namespace swell {

class Uniformity {
public:
  Uniformity(const Function& function, const LoopForest& loops);

  bool isDivergent(Value value) const { return divergent_[value]; }
  /// Lanes that left a loop at different times see different values of what it defines.
  bool isStale(Value value, BlockId use) const {
    return linearization_.hasDivergentLoop() &&
           linearization_.divergentLoopLeft(function_.def(value).block, use);
  }
  bool isDivergentAt(Value value, BlockId use) const {
    return isDivergent(value) || isStale(value, use);
  }
  const Linearization& linearization() const { return linearization_; }

  /// Whether an instruction's results are divergent, if that does not depend on its operands.
  static std::optional<bool> ownDivergence(const Function& function, const Inst& inst);

private:
  bool computeDivergence(const Inst& inst) const;
  bool phiIsDivergent(const Inst& phi) const;
  bool visit(BlockId block);
  bool updateHeader(BlockId header);

  const Function& function_;
  Linearization linearization_;
  IndexedVector<Value, uint8_t> divergent_;
};

/// The same rules on demand, for a function that is not yet canonical. That has no model of where
/// lanes meet, so this gives up at a phi. It never guesses.
bool isSurelyUniform(const Function& function, Value value, BlockId use);

} // namespace swell
