// Gathers a block's loads and stores into groups that have one base and can change places: each
// load could be done where the first of its group is, and each store where the last is.
#pragma once

#include "mir/function.h"

namespace swell {

struct GroupedAccess {
  InstId inst;
  uint32_t position; ///< In its block.
  int64_t offset;
  uint32_t bytes;
  int64_t end() const { return offset + bytes; }
};

struct AccessGroup {
  Value base; ///< None for constant addresses.
  bool stores = false;
  MemoryOperand memory; ///< Of its first member.
  SmallVector<GroupedAccess, 4> members;
  /// For loads: the span of the stores from the same base that have come between them.
  int64_t writtenBegin = INT64_MAX;
  int64_t writtenEnd = INT64_MIN;
};

/// Is this one of the dword-aligned pointers that a function is given in SGPRs?
bool isInputPointer(const Function& function, Value pointer);

/// Leaves out a lone access, unless it is a load from an input pointer.
std::vector<AccessGroup> findAccessGroups(const Function& function, BlockId block);

} // namespace swell
