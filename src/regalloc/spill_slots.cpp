#include "regalloc/spill_slots.h"

#include <algorithm>
#include <queue>

namespace swell {

unsigned numberSpillSlots(std::span<const Unit> spilled, const Affinities& affinities,
                          IndexedVector<Unit, uint32_t>& slots) {
  std::vector<Unit> units(spilled.begin(), spilled.end());
  std::sort(units.begin(), units.end(), [&](Unit a, Unit b) {
    return std::pair(affinities[a].start, a) < std::pair(affinities[b].start, b);
  });
  using EndAndSlot = std::pair<uint32_t, uint32_t>;
  std::priority_queue<EndAndSlot, std::vector<EndAndSlot>, std::greater<>> occupied;
  unsigned count = 0;
  for (Unit unit : units) {
    if (!occupied.empty() && occupied.top().first < affinities[unit].start) {
      slots[unit] = occupied.top().second;
      occupied.pop();
    } else {
      slots[unit] = count++;
    }
    occupied.emplace(affinities[unit].end, slots[unit]);
  }
  return count;
}

} // namespace swell
