// What memory is known to hold, during one walk over the blocks in order. Every write between two
// points of the walk counts as coming between them, and all is forgotten where a loop starts.
#pragma once

#include "analysis/dominators.h"

namespace swell {

class MemoryContents {
public:
  MemoryContents(const Function& function, const DominatorTree& dominators)
      : function_(function), dominators_(dominators) {}

  void enter(BlockId block);
  /// Takes note of any instruction that stays.
  void record(const Inst& inst);
  /// An earlier value with the bits that a load would read, if one is known.
  Value find(const Inst& load) const;

private:
  struct Entry {
    const Inst* access = nullptr;
    uint32_t writeCount = 0; ///< The writes up to it, its own included.
  };
  void forget();
  bool mayOverwrite(const Inst& store, const Inst& load) const;

  const Function& function_;
  const DominatorTree& dominators_;
  BlockId block_;
  /// The latest access through each pointer, unless another pointer has taken its place.
  std::array<Entry, 256> entries_;
  std::vector<const Inst*> writes_;
  uint32_t forgottenBefore_ = 0;
};

} // namespace swell
