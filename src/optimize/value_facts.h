// What decides where an address is best computed: how large a value can be, whether the scalar
// unit is likely to hold it, and in how many loops it changes. Worked out on demand, and
// remembered.
#pragma once

#include "optimize/counted_loops.h"

namespace swell {

struct Facts {
  static constexpr uint32_t kUnbounded = UINT32_MAX;
  /// A bound is below the sign bit. A sum, product or left shift that has one does not wrap, and
  /// its sources have bounds too.
  uint32_t maximum = kUnbounded;
  uint16_t depth = 0;
  bool isUniform = false; ///< Only a guess, which no result may depend on.
  bool isKnown = false;

  bool isBounded() const { return maximum != kUnbounded; }
};

class ValueFacts {
public:
  ValueFacts(const Function& function, const LoopForest& loops);

  Facts operator[](Value value) { return query(value, 0); }

private:
  Facts query(Value value, unsigned distance);
  Facts compute(const Inst& inst, unsigned distance);
  Facts computePhi(const Inst& phi, unsigned distance);
  uint64_t maximumOf(const Inst& inst, std::span<const Facts> sources) const;

  const Function& function_;
  const LoopForest& loops_;
  /// Found at the start, for a query may come while a block is being rewritten.
  IndexedVector<LoopId, std::optional<LoopCount>> counts_;
  IndexedVector<Value, Facts> facts_;
};

} // namespace swell
