#include "regalloc/next_use.h"

#include <algorithm>

namespace swell {

NextUses::NextUses(const Function& function, const RegisterUnits& units, const Liveness& liveness,
                   const LoopForest& loops, const Affinities& affinities, RegisterFile file)
    : loops_(loops), affinities_(affinities) {
  std::vector<Grouped<uint32_t>::Entry> entries;
  // Allocation of the other file may have added blocks and instructions, which have no position.
  for (BlockId block : affinities.blocks()) {
    uint32_t position = affinities.blockStart(block);
    for (InstId id : function[block].insts) {
      if (!affinities.hasPosition(id))
        continue;
      for (Unit unit : units.uses(id, file))
        entries.push_back({unit.index, position});
      ++position;
    }
    for (const PhiInput& input : liveness.phiInputs(file, block))
      if (input.source)
        entries.push_back({input.source.index, affinities.blockEnd(block)});
  }
  positions_ = {units.size(), entries};
}

uint32_t NextUses::distance(Unit unit, BlockId block, uint32_t position) const {
  constexpr unsigned kMaxLoops = 8;
  std::span<const uint32_t> uses = positions_[unit.index];
  auto next = std::lower_bound(uses.begin(), uses.end(), position);
  uint32_t exits = 0;
  for (LoopId loop = loops_.loopOf(block); loop && exits < kMaxLoops;
       loop = loops_[loop].parent, ++exits) {
    uint32_t first = affinities_.blockStart(loops_[loop].header);
    uint32_t last = affinities_.blockEnd(loops_[loop].last);
    if (next != uses.end() && *next <= last)
      break;
    auto again = std::lower_bound(uses.begin(), next, first);
    if (again != next && affinities_[unit].start < first)
      return exits * kLoopExit + (last - position) + (*again - first);
  }
  return next == uses.end() ? kMaxLoops * kLoopExit * 2 : exits * kLoopExit + (*next - position);
}

} // namespace swell
