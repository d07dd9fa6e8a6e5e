// Stack colouring: objects whose lifetimes never overlap share a slot.
#pragma once

#include "mir/function.h"

#include <bitset>

namespace swell {

/// Which stack objects can be alive at once. It stays true for as long as no access is moved.
class StackLifetimes {
public:
  /// Reads the function's lifetime markers, and removes them.
  explicit StackLifetimes(Function& function);

  /// Merges the objects that are still in memory, and forgets that their accesses do not alias.
  void shareSlots(Function& function) const;

private:
  /// Only the largest so many are followed.
  static constexpr size_t kMaxObjects = 512;
  using Objects = std::bitset<kMaxObjects>;

  void findOverlaps(const Function& function);

  std::vector<FrameSlot> slots_; ///< The largest first.
  std::vector<Objects> overlaps_;
};

} // namespace swell
