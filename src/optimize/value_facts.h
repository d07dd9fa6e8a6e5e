// What decides where an address is best computed: how large a value can be, whether the scalar
// unit is likely to hold it, and in how many loops it changes. Worked out on demand, and
// remembered. The bounds are those of `KnownBits`, and the rules for instructions are those of
// `Uniformity` and `hasScalarForm`.
#pragma once

#include "optimize/counted_loops.h"

namespace swell {

struct Facts {
  uint16_t depth = 0;
  bool isUniform = false; ///< Only a guess, which no result may depend on.
  bool isKnown = false;
};

class ValueFacts {
public:
  ValueFacts(const Function& function, const LoopForest& loops);

  Facts operator[](Value value) { return query(value, 0); }
  /// The most that an integer can be, if that is below both its own sign bit and a dword's.
  std::optional<uint32_t> bound(Value value);
  /// Do the bounds of its sources keep a sum, product or left shift within a bound too? A bound on
  /// the result alone would not show that nothing wraps.
  bool staysBounded(const Inst& inst);

private:
  Facts query(Value value, unsigned distance);
  Facts compute(const Inst& inst, unsigned distance);
  Facts computePhi(const Inst& phi, unsigned distance);
  void boundCounters(LoopId loop, LoopEdges edges);

  const Function& function_;
  const LoopForest& loops_;
  KnownBits known_;
  IndexedVector<Value, Facts> facts_;
};

} // namespace swell
