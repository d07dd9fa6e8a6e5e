// The leaves of a function's structure and array values. An aggregate is a run of leaves or a
// persistent radix tree over such runs, so a chain of `insertvalue` is not quadratic.
#pragma once

#include "mir/generic_builder.h"
#include "read/ir_module.h"

#include <array>

namespace swell {

class AggregateLeaves {
public:
  IrValue add(const IrType* type, std::span<const Value> leaves) {
    return {type, Value(addRun(leaves))};
  }
  Value at(IrValue aggregate, uint32_t index) const;
  ValueList list(IrValue aggregate, uint32_t first, uint32_t count) const;
  /// The member of this type that starts at leaf `first`.
  IrValue part(IrValue aggregate, uint32_t first, const IrType* type);
  /// A copy, with other leaves from `first` on.
  IrValue with(IrValue aggregate, uint32_t first, std::span<const Value> leaves);

private:
  /// The start of a run in `leaves_` or, with kIsNode, an index into `nodes_`.
  using Tree = uint32_t;
  static constexpr Tree kIsNode = 1u << 31;
  static constexpr uint32_t kFanOut = 8;

  /// How many leaves the root has room for.
  static uint32_t spanOf(IrValue aggregate);
  Tree addRun(std::span<const Value> leaves);
  Tree replace(Tree tree, uint32_t span, uint32_t index, Tree leaf);

  std::vector<Value> leaves_;
  std::vector<std::array<Tree, kFanOut>> nodes_;
};

} // namespace swell
