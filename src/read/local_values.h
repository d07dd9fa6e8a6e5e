// A function's IR values and labels, by slot. A value may be used before it is defined, so uses
// are checked against dominance once the whole function has been read.
#pragma once

#include "read/ir_module.h"

namespace swell {

class LocalValues {
public:
  struct Slot {
    IrValue value; ///< Until it is defined, what stands in for it.
    BlockId block; ///< Where a value is defined, or the block that a label names.
    SourceLocation firstUse;
    bool isDefined = false;
    bool isLabel = false;
  };

  uint32_t add() {
    slots_.emplace_back();
    return slots_.size() - 1;
  }
  void reserve(size_t count) { slots_.reserve(count); }
  Slot& operator[](uint32_t slot) { return slots_[slot]; }

  /// Records a use in a block. One that comes before the definition in the text is `early`.
  void recordUse(uint32_t slot, BlockId block, SourceLocation location, bool early) {
    uses_.push_back({slot, block, location, early});
  }

  void checkAllDefined() const;
  /// `numbers` gives each block's index now that they are sorted, or none if it was unreachable.
  void checkDominance(const Function& function,
                      const IndexedVector<BlockId, BlockId>& numbers) const;

private:
  struct Use {
    uint32_t slot;
    BlockId block;
    SourceLocation location;
    bool early;
  };
  std::vector<Slot> slots_;
  std::vector<Use> uses_;
};

} // namespace swell
