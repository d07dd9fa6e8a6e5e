// An unrolled body computes a + (i + 1) * stride, a + (i + 2) * stride and so on. Each of those is
// the one before plus the stride, whatever wraps (straight-line strength reduction).
#include "optimize/value_numbering.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

constexpr size_t kRecentProducts = 16;
constexpr size_t kMaxSums = 4;

} // namespace

bool ValueNumbering::isAvailable(Value value) {
  BlockId home = function.def(values_(value)).block;
  return home && dominators_.dominates(home, block);
}

Value ValueNumbering::foldStride(const Inst& inst) {
  if (type(inst.result()) != s32)
    return {};
  auto factorOf = [&](unsigned position) {
    const Inst& def = function.def(inst.source(position));
    bool adds = def.opcode == G_ADD || (def.opcode == G_OR && def.has(InstFlag::Disjoint));
    std::optional<uint64_t> lead = adds ? function.constantOf(def.source(1)) : std::nullopt;
    return Product{lead ? def.source(0) : inst.source(position), inst.source(1 - position),
                   static_cast<uint32_t>(lead.value_or(0)), inst.result(), inst.source(position)};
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
      return earlier.earlier ? standIn(values_(earlier.value)) : Value();
    if (distance != 1)
      continue;
    bool hasSum = earlier.factor && earlier.lead != 0;
    if (hasSum && match(earlier.factor, G_OR)) {
      // The chain starts here instead, with a true sum.
      if (!match(product.factor, G_OR) || product.lead == 0)
        continue;
      return make(G_MUL, make(G_ADD, product.index, function.constant(s32, product.lead)),
                  product.stride);
    }
    // The earlier product may be speculated and poison where this one is not.
    if (hasSum)
      standIn(earlier.factor);
    Value before = standIn(values_(earlier.value));
    product.earlier = i;
    product.factor = {};
    product.value = make(G_ADD, before, product.stride);
    products_.push_back(product);
    return product.value;
  }
  products_.push_back(product);
  return {};
}

Value ValueNumbering::foldStridedSum(const Inst& inst) {
  for (size_t i = products_.size(), end = i - std::min(i, kRecentProducts); i-- > end;) {
    Product& product = products_[i];
    unsigned position = inst.source(1) == product.value;
    if (inst.source(position) != product.value)
      continue;
    Value addend = inst.source(1 - position);
    Value sum = inst.result();
    if (product.earlier)
      for (auto [other, before] : products_[*product.earlier].sums)
        if (other == addend && isAvailable(before))
          sum = before;
    bool steps = sum != inst.result();
    if (steps)
      sum = apply(G_ADD, standIn(values_(sum)), product.stride);
    if (product.sums.size() < kMaxSums)
      product.sums.push_back({addend, sum});
    return steps ? sum : Value();
  }
  return {};
}

} // namespace swell
