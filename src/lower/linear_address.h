// An address as a base, multiples of integers and a constant. It looks through an extension
// wherever flags or bounds say that the arithmetic under it does not wrap.
#pragma once

#include "optimize/value_facts.h"

namespace swell {

struct LinearAddress {
  struct Term {
    Value value;
    bool isSigned = false; ///< How it is extended to 64 bits.
    uint64_t scale = 0;
    bool operator==(const Term&) const = default;
  };
  Value base;
  SmallVector<Term, 6> terms; ///< In the order of their values, each once.
  uint64_t constant = 0;
};

/// Takes apart all that it can. The address must be one that is accessed, and so not poison.
LinearAddress expandAddress(const Function& function, ValueFacts& facts, Value pointer);

/// The same, but keeps whole what the scalar unit or a 32-bit offset could take as it is, unless
/// that changes in the loop at `depth`.
LinearAddress splitAddress(const Function& function, ValueFacts& facts, Value pointer,
                           unsigned depth);

} // namespace swell
