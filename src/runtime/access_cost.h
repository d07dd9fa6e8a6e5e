// What one instruction's addresses cost: cycles lost to LDS bank conflicts, and the segments of
// global memory that it touches. docs/profile.md gives the rules.
#pragma once

#include "target/processor.h"

#include <span>

namespace swell::runtime {

struct LaneAccess {
  uint64_t address;
  uint16_t size;
  uint8_t lane;
};

struct BankCost {
  uint32_t cycles = 0;
  /// Those beyond one for each phase.
  uint32_t conflicts = 0;
};

enum class LdsUse : uint8_t { Load, Store, Atomic };

/// The accesses are in the order of their lanes, and a lane has two in `ds_read2` and `ds_write2`.
BankCost bankCostOf(std::span<const LaneAccess> accesses, LdsUse use, const Subtarget& target);

constexpr unsigned kSegmentBytes = 64;

struct SegmentCost {
  uint32_t segments = 0;
  /// They are more than the same number of bytes could touch if they were consecutive.
  bool isUncoalesced = false;
};

/// Sorts the accesses.
SegmentCost segmentCostOf(std::span<LaneAccess> accesses);

} // namespace swell::runtime
