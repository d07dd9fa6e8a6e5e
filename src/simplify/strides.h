// An unrolled body computes a + (i + 1) * stride, a + (i + 2) * stride and so on. Each of those is
// the one before plus the stride, whatever wraps (straight-line strength reduction).
#pragma once

#include "simplify/simplifier.h"

namespace swell {

class Strides {
public:
  Strides(Simplifier& builder, const Simplifier::Client& client)
      : builder_(builder), function_(builder.function), client_(client) {}

  /// A multiplication or an addition.
  Value compute(const Operation& operation);

private:
  /// (index + lead) * stride
  struct Product {
    struct Sum {
      Value addend;
      Value value;
    };
    Value index;
    Value stride;
    uint32_t lead = 0;
    /// index + lead, if `value` is a multiplication. An `or disjoint` is not that sum if it is
    /// poison, so nothing steps from its product.
    Value factor;
    Value value;
    std::optional<size_t> earlier; ///< The product that it is one stride beyond.
    SmallVector<Sum, 2> sums;
  };

  bool isAvailable(Value value) const { return client_.isDominatedBy(function_.def(value).block); }
  Value multiply(const Operation& operation);
  Value add(const Operation& operation);

  Simplifier& builder_;
  Function& function_;
  const Simplifier::Client& client_;
  std::vector<Product> products_;
};

} // namespace swell
