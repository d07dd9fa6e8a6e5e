#include "regalloc/spill_slots.h"

#include <algorithm>
#include <queue>

namespace swell {

namespace {

/// Hands out runs of consecutive slots, in the order in which their lives start.
class SlotPool {
public:
  unsigned take(unsigned width, uint32_t start, uint32_t end) {
    unsigned first = count_;
    unsigned found = width;
    while (found <= kWidestSpill && (runs_[found].empty() || runs_[found].top().first >= start))
      ++found;
    if (found > kWidestSpill) {
      count_ += width;
    } else {
      EndAndSlot run = runs_[found].top();
      runs_[found].pop();
      first = run.second;
      if (found > width)
        runs_[found - width].emplace(run.first, first + width);
    }
    runs_[width].emplace(end, first);
    return first;
  }
  unsigned count() const { return count_; }

private:
  using EndAndSlot = std::pair<uint32_t, uint32_t>;
  /// By width, with the first to fall free on top.
  std::array<std::priority_queue<EndAndSlot, std::vector<EndAndSlot>, std::greater<>>,
             kWidestSpill + 1>
      runs_;
  unsigned count_ = 0;
};

} // namespace

unsigned numberSpillSlots(std::span<const Unit> spilled, const Affinities& affinities,
                          unsigned widest, IndexedVector<Unit, uint32_t>& slots) {
  std::vector<Unit> units(spilled.begin(), spilled.end());
  std::ranges::sort(units, {}, [&](Unit unit) { return std::pair(affinities[unit].start, unit); });
  SlotPool pool;
  for (size_t i = 0; i < units.size();) {
    const Preference& leader = affinities[units[i]];
    uint32_t end = leader.end;
    unsigned width = 1;
    for (; width < widest && i + width < units.size() && leader.tuple; ++width) {
      const Preference& next = affinities[units[i + width]];
      if (next.tuple != leader.tuple || next.offset != leader.offset + width)
        break;
      end = std::max(end, next.end);
    }
    unsigned slot = pool.take(width, leader.start, end);
    for (; width > 0; --width)
      slots[units[i++]] = slot++;
  }
  return pool.count();
}

} // namespace swell
