// The range analysis: which bits of a generic scalar or pointer of up to 64 bits are known, and how
// large it can be. Answers are worked out on demand, a few definitions deep, and remembered.
//
// They describe the bits that the hardware computes, even for poison, so no flag such as `nuw` is
// ever read. An answer then stays true when value numbering drops a flag, and when the legalizer
// packs a poison element into one dword with a defined one.
#pragma once

#include "mir/function.h"

#include <algorithm>

namespace swell {

/// Bits beyond the type's size count as known zeros.
struct Known {
  uint64_t zero = 0;
  uint64_t one = 0;
  uint64_t most = UINT64_MAX; ///< A bound that may be tighter than the bits give.

  /// The bits that may be ones.
  uint64_t possible() const { return ~zero; }
  uint64_t maximum() const { return std::min(~zero, most); }
  static Known atMost(uint64_t maximum) { return {~lowBits(std::bit_width(maximum)), 0, maximum}; }
  /// The bits needed to hold the value as an unsigned number.
  unsigned activeBits() const { return std::bit_width(maximum()); }
  unsigned trailingZeros() const { return std::countr_one(zero); }
  bool isConstant() const { return (zero | one) == ~uint64_t{0}; }
};

class KnownBits {
public:
  explicit KnownBits(const Function& function) : function_(function) {}

  Known operator[](Value value) { return query(value, 0); }
  /// Records what is known of a value from outside its definition, before anything has asked.
  void assume(Value value, Known known);
  /// The bits needed to hold the value as a signed number.
  unsigned signedBits(Value value) { return querySigned(value, 0); }
  bool isNonNegative(Value value) {
    unsigned bits = function_.type(value).bits();
    return bits <= 64 && (*this)[value].activeBits() < bits;
  }

private:
  Known query(Value value, unsigned depth) {
    uint32_t slot = value.index < slots_.size() ? slots_[value] : 0;
    return slot ? answers_[slot - 1] : find(value, depth);
  }
  Known find(Value value, unsigned depth);
  Known compute(Value value, const Inst& inst, unsigned depth);
  Known computeShift(const Inst& inst, unsigned bits, unsigned depth);
  Known computeIntrinsic(const Inst& inst, unsigned depth);
  unsigned querySigned(Value value, unsigned depth);

  const Function& function_;
  IndexedVector<Value, uint32_t> slots_; ///< One more than the position in `answers_`.
  std::vector<Known> answers_;
};

} // namespace swell
