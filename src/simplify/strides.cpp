#include "simplify/strides.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

constexpr size_t kRecentProducts = 16;
constexpr size_t kMaxSums = 4;

} // namespace

Value Strides::compute(const Operation& operation) {
  if (operation.type != s32 || (operation.opcode == G_ADD && products_.empty()) ||
      function_.constantOf(operation[0]) || function_.constantOf(operation[1]))
    return builder_.compute(operation).first;
  return operation.opcode == G_MUL ? multiply(operation) : add(operation);
}

Value Strides::multiply(const Operation& operation) {
  auto factorOf = [&](unsigned position) {
    Simplifier::WithConstant sum = builder_.matchOffset(operation[position]);
    return Product{sum ? sum.value : operation[position], operation[1 - position],
                   static_cast<uint32_t>(sum.constant), operation[position]};
  };
  Product product = factorOf(0).lead != 0 ? factorOf(0) : factorOf(1);
  for (size_t i = products_.size(), end = i - std::min(i, kRecentProducts); i-- > end;) {
    const Product& earlier = products_[i];
    bool isSwapped = earlier.lead == 0 && earlier.index == product.stride;
    if (earlier.index != (isSwapped ? product.stride : product.index) ||
        earlier.stride != (isSwapped ? product.index : product.stride))
      continue;
    if (!isAvailable(earlier.value))
      continue;
    uint32_t distance = product.lead - earlier.lead;
    if (distance == 0)
      return earlier.earlier ? builder_.standIn(earlier.value) : builder_.compute(operation).first;
    if (distance != 1)
      continue;
    bool hasSum = earlier.factor && earlier.lead != 0;
    if (hasSum && builder_.match(earlier.factor, G_OR)) {
      // The chain starts here instead, with a true sum.
      if (!builder_.match(product.factor, G_OR) || product.lead == 0)
        continue;
      return builder_.make(G_MUL, builder_.makeWith(G_ADD, product.index, product.lead),
                           product.stride);
    }
    // The earlier product may be speculated and poison where this one is not.
    if (hasSum)
      builder_.standIn(earlier.factor);
    Value before = builder_.standIn(earlier.value);
    product.earlier = i;
    product.factor = {};
    product.value = builder_.make(G_ADD, before, product.stride);
    products_.push_back(product);
    return product.value;
  }
  product.value = builder_.compute(operation).first;
  if (builder_.match(product.value, G_MUL))
    products_.push_back(product);
  return product.value;
}

Value Strides::add(const Operation& operation) {
  for (size_t i = products_.size(), end = i - std::min(i, kRecentProducts); i-- > end;) {
    unsigned position = operation[1] == products_[i].value;
    if (operation[position] != products_[i].value)
      continue;
    Value addend = operation[1 - position];
    Value before;
    if (std::optional<size_t> earlier = products_[i].earlier)
      for (auto [other, value] : products_[*earlier].sums)
        if (other == addend && isAvailable(value))
          before = value;
    Value sum =
        before
            ? builder_.compute({G_ADD, s32, {builder_.standIn(before), products_[i].stride}}).first
            : builder_.compute(operation).first;
    if (products_[i].sums.size() < kMaxSums)
      products_[i].sums.push_back({addend, sum});
    return sum;
  }
  return builder_.compute(operation).first;
}

} // namespace swell
