#include "optimize/stack_sharing.h"

#include <algorithm>

namespace swell {

using enum Opcode;

StackLifetimes::StackLifetimes(Function& function) {
  auto isMarker = [&](InstId id) {
    return function[id].opcode == LIFETIME_START || function[id].opcode == LIFETIME_END;
  };
  // An object with no start is alive from the entry. A marker with no slot could mean any.
  bool areKnown = function.optimizing();
  for (const Block& block : function.blocks) {
    for (InstId id : block.insts) {
      if (isMarker(id) && function[id].operandCount != 1)
        areKnown = false;
      else if (function[id].opcode == LIFETIME_START &&
               !function.frame[function[id][0].frameSlot()].isFixed)
        slots_.push_back(function[id][0].frameSlot());
    }
  }
  std::ranges::sort(slots_, {},
                    [&](FrameSlot slot) { return std::pair(~function.frame[slot].bytes, slot); });
  slots_.erase(std::unique(slots_.begin(), slots_.end()), slots_.end());
  slots_.resize(areKnown && slots_.size() > 1 ? std::min(slots_.size(), kMaxObjects) : 0);
  if (!slots_.empty())
    findOverlaps(function);
  for (Block& block : function.blocks)
    std::erase_if(block.insts, isMarker);
}

/// Two objects overlap if one may be alive where the other starts.
void StackLifetimes::findOverlaps(const Function& function) {
  IndexedVector<FrameSlot, uint32_t> numbers(function.frame.size(), kMaxObjects);
  for (uint32_t i = 0; i < slots_.size(); ++i)
    numbers[slots_[i]] = i;
  struct Marker {
    uint32_t object;
    bool starts;
  };
  IndexedVector<BlockId, SmallVector<Marker, 2>> markers(function.blocks.size());
  for (BlockId block : function.blocks.ids())
    for (InstId id : function[block].insts)
      if (const Inst& inst = function[id];
          (inst.opcode == LIFETIME_START || inst.opcode == LIFETIME_END) &&
          numbers[inst[0].frameSlot()] != kMaxObjects)
        markers[block].push_back({numbers[inst[0].frameSlot()], inst.opcode == LIFETIME_START});

  overlaps_.resize(slots_.size());
  IndexedVector<BlockId, Objects> aliveAtEnd(function.blocks.size());
  for (bool changed = true; std::exchange(changed, false);) {
    for (BlockId block : function.blocks.ids()) {
      Objects alive;
      for (BlockId predecessor : function[block].predecessors)
        alive |= aliveAtEnd[predecessor];
      for (auto [object, starts] : markers[block]) {
        if (starts)
          overlaps_[object] |= alive;
        alive[object] = starts;
      }
      changed |= std::exchange(aliveAtEnd[block], alive) != alive;
    }
  }
}

void StackLifetimes::shareSlots(Function& function) const {
  struct Colour {
    FrameSlot slot;
    Objects members, overlaps;
  };
  std::vector<Colour> colours;
  IndexedVector<FrameSlot, FrameSlot> homes;
  for (size_t i = 0; i < slots_.size(); ++i) {
    FrameObject& object = function.frame[slots_[i]];
    if (object.bytes == 0)
      continue;
    auto colour = std::ranges::find_if(colours, [&](const Colour& other) {
      return !other.overlaps[i] && (other.members & overlaps_[i]).none();
    });
    if (colour == colours.end()) {
      colour = colours.insert(colour, {slots_[i]});
    } else {
      FrameObject& home = function.frame[colour->slot];
      home.alignLog2 = std::max(home.alignLog2, object.alignLog2);
      home.bytes = std::max(home.bytes, std::exchange(object.bytes, 0));
      homes.resize(function.frame.size());
      homes[slots_[i]] = colour->slot;
    }
    colour->members.set(i);
    colour->overlaps |= overlaps_[i];
  }
  if (homes.empty())
    return;
  for (const Block& block : function.blocks)
    for (InstId id : block.insts)
      if (const Inst& inst = function[id];
          inst.opcode == G_FRAME_INDEX && homes[inst[1].frameSlot()])
        inst[1] = homes[inst[1].frameSlot()];
  for (MemoryOperand& memory : function.memoryOperands)
    if (memory.space == AddressSpace::Private || memory.space == AddressSpace::Flat) {
      memory.object = 0;
      memory.scopes = {};
      memory.typeTag = {};
    }
}

} // namespace swell
