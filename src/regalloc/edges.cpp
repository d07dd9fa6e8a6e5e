// Where units are at the start of a block, and the copies that bring each edge into line.
#include "regalloc/assigner.h"

#include "mir/cfg.h"

#include <algorithm>
#include <tuple>

namespace swell {

using enum Opcode;

BlockId EdgeBlocks::get(BlockId from, BlockId to) {
  Edge& edge = edges_[from][edges_[from][0].to && edges_[from][0].to != to ? 1 : 0];
  if (!edge.block)
    edge = {to, function_.addBlock()};
  return edge.block;
}

void EdgeBlocks::finish() {
  if (function_.blocks.size() == edges_.size())
    return;
  std::vector<BlockId> order;
  std::vector<BlockId> rare;
  for (BlockId from : edges_.ids()) {
    order.push_back(from);
    for (auto [to, block] : edges_[from]) {
      if (!block)
        continue;
      const Inst& conditional = function_[function_[from].insts[firstTerminator(function_, from)]];
      bool isSkip = conditional.opcode == S_CBRANCH_EXECZ && conditional[0].block() == to;
      (isSkip ? rare : order).push_back(block);
      redirectBranches(function_, from, to, block);
      Builder(function_, block).emit(S_BRANCH, {}, {to});
    }
  }
  order.insert(order.end(), rare.begin(), rare.end());
  computeEdges(function_);
  reorderBlocks(function_, order);
}

std::span<uint16_t> Assigner::entryPlaces(BlockId block) {
  const Grouped<Unit>& live = allocation_.liveness.liveIn(file_);
  return {entryPlaces_.data() + live.start(block.index), live[block.index].size()};
}

void Assigner::enterBlock() {
  (written_ - free_).forEach([&](unsigned r) {
    if (occupants_[r])
      vacate(r);
  });
  std::span<const Unit> units = allocation_.liveness.liveIn(file_, builder_.block);
  std::span<const uint16_t> places = entryPlaces(builder_.block);
  for (size_t i = 0; i < units.size(); ++i)
    if (places[i] != kNowhere)
      occupy(places[i], units[i]);
}

/// Spills, once, what a loop has no room for and does not use, and reloads what it has room for.
void Assigner::prepareForLoop(LoopId loop, std::span<const Unit> units, std::span<uint16_t> places,
                              RegisterSet& open) {
  constexpr int kSlack = 2;
  int excess = static_cast<int>(loopPressures_[loop] - allocatable_.count()) + kSlack;
  std::vector<std::pair<uint32_t, uint32_t>> byDistance;
  BlockId header = allocation_.loops[loop].header;
  for (uint32_t i = 0; i < units.size(); ++i) {
    excess -= places[i] == kNowhere;
    byDistance.emplace_back(nextUses_->distance(units[i], header, affinities_.blockStart(header)),
                            i);
  }
  std::sort(byDistance.begin(), byDistance.end());
  auto isUsedInLoop = [](const auto& entry) { return entry.first < NextUses::kLoopExit; };
  int missing = std::count_if(byDistance.begin(), byDistance.end(), [&](const auto& entry) {
    return isUsedInLoop(entry) && places[entry.second] == kNowhere;
  });
  for (auto entry = byDistance.rbegin();
       entry != byDistance.rend() && !isUsedInLoop(*entry) && excess + missing > 0; ++entry) {
    if (uint16_t r = std::exchange(places[entry->second], kNowhere); r != kNowhere) {
      markSpilled(units[entry->second]);
      open.add(r);
      --excess;
    }
  }
  for (const auto& entry : byDistance) {
    uint16_t& place = places[entry.second];
    if (!isUsedInLoop(entry) || excess >= 0)
      break;
    if (place == kNowhere && (place = choose(units.subspan(entry.second, 1), open)) != kNowhere) {
      open.remove(place);
      ++excess;
    }
  }
}

/// A tuple that is scattered on entry to a loop would be put together in each iteration.
void Assigner::gatherTuples(std::span<const Unit> units, std::span<uint16_t> places,
                            RegisterSet& open) {
  std::vector<std::tuple<TupleId, uint8_t, uint32_t>> members;
  for (uint32_t i = 0; i < units.size(); ++i)
    if (const Preference& unit = affinities_[units[i]];
        unit.tuple && places[i] != kNowhere &&
        affinities_[unit.tuple].end > affinities_.blockEnd(builder_.block))
      members.emplace_back(unit.tuple, unit.offset, i);
  std::ranges::sort(members);
  for (size_t first = 0; first < members.size(); ++first) {
    TupleId id = std::get<TupleId>(members[first]);
    Tuple& tuple = affinities_[id];
    auto placeOf = [&](unsigned offset) -> uint16_t& {
      return places[std::get<uint32_t>(members[first + offset])];
    };
    bool isWhole = first + tuple.size <= members.size();
    bool isTogether = placeOf(0) % alignmentOf(tuple.size) == 0;
    RegisterSet held;
    for (unsigned i = 0; isWhole && i < tuple.size; ++i) {
      isWhole =
          std::get<TupleId>(members[first + i]) == id && std::get<uint8_t>(members[first + i]) == i;
      isTogether &= placeOf(i) == placeOf(0) + i;
      held.add(placeOf(i));
    }
    if (!isWhole || isTogether)
      continue;
    unsigned start = firstFit(open | (held & allocatable_), tuple.size, alignmentOf(tuple.size),
                              tuple.crossesCall);
    if (start == kNowhere)
      continue;
    tuple.start = start;
    open = (open | (held & allocatable_)) - RegisterSet::range(start, tuple.size);
    for (unsigned i = 0; i < tuple.size; ++i)
      placeOf(i) = start + i;
  }
}

unsigned Assigner::choosePhi(const PhiInput& input, RegisterSet& open, std::span<const Unit> units,
                             std::span<uint16_t> places) {
  do {
    // A register that is free on both edges can be written before the branch.
    for (RegisterSet candidates : {open & free_, open})
      if (unsigned r = choose({&input.phi, 1}, candidates); r != kNowhere)
        return r;
  } while (widen());
  uint16_t* victim = nullptr;
  uint32_t bestWorth = 0;
  for (size_t i = 0; i < units.size(); ++i) {
    if (places[i] != kNowhere && evictionWorth(units[i]) >= bestWorth) {
      victim = &places[i];
      bestWorth = evictionWorth(units[i]);
    }
  }
  markSpilled(victim ? units[victim - places.data()] : input.phi);
  return victim ? std::exchange(*victim, kNowhere) : kNowhere;
}

/// What has a planned place goes there. The rest take registers that the plan leaves idle, for the
/// whole of a loop if there are any.
void Assigner::decideEntryByPlan(BlockId successor, RegisterSet& open) {
  std::span<const Unit> units = allocation_.liveness.liveIn(file_, successor);
  std::span<uint16_t> places = entryPlaces(successor);
  const LoopForest& loops = allocation_.loops;
  bool isHeader = loops.isHeader(successor);
  auto follow = [&](Unit unit) {
    unsigned r = plannedPlace(unit);
    if (!open.has(r))
      return kNowhere;
    open.remove(r);
    return static_cast<uint16_t>(r);
  };
  for (const PhiInput& input : allocation_.liveness.phiInputs(file_, builder_.block))
    if (input.successor == successor)
      states_[input.phi].home = follow(input.phi);
  SmallVector<uint32_t, 16> unplanned;
  for (uint32_t i = 0; i < units.size(); ++i) {
    if (places[i] == kNowhere && !isHeader)
      continue;
    if (uint16_t r = follow(units[i]); r != kNowhere)
      places[i] = r;
    else
      unplanned.push_back(i);
  }
  if (unplanned.empty())
    return;
  Segment stretch{
      plan_->bundles().blockStart(successor),
      plan_->bundles().blockEnd(isHeader ? loops[loops.loopOf(successor)].last : successor)};
  bool isCrowded =
      isHeader && nextUses_ && loopPressures_[loops.loopOf(successor)] > allocatable_.count();
  if (nextUses_)
    std::ranges::sort(unplanned, {}, [&](uint32_t i) {
      return std::pair(nextUses_->distance(units[i], successor, affinities_.blockStart(successor)),
                       i);
    });
  RegisterSet idle = plan_->idleDuring(stretch, open & usable_);
  for (uint32_t i : unplanned) {
    uint16_t& place = places[i];
    if (place == kNowhere)
      continue;
    if (!idle.has(place) && !isHeader && !isCrowded && open.has(place)) {
      // It moves when the plan needs its register.
    } else if (!idle.has(place)) {
      place = idle.first();
      // What a loop does not use would only be moved round in it.
      bool isInTheWay = isCrowded || (isHeader && nextUses_ && (allocatable_ - usable_).empty() &&
                                      nextUses_->distance(units[i], successor,
                                                          affinities_.blockStart(successor)) >=
                                          NextUses::kLoopExit);
      while (place == kNowhere && !isInTheWay && (place = (open & usable_).first()) == kNowhere &&
             widen()) {
      }
    }
    if (place == kNowhere) {
      markSpilled(units[i]);
      continue;
    }
    open.remove(place);
    idle.remove(place);
  }
}

void Assigner::decideEntry(BlockId successor) {
  std::span<const Unit> units = allocation_.liveness.liveIn(file_, successor);
  std::span<uint16_t> places = entryPlaces(successor);
  for (size_t i = 0; i < units.size(); ++i)
    places[i] = states_[units[i]].location;
  std::span<const PhiInput> inputs = allocation_.liveness.phiInputs(file_, builder_.block);
  bool isHeader = allocation_.loops.isHeader(successor);
  if (inputs.empty() && !isHeader && !plan_)
    return;
  RegisterSet open = allocatable_;
  if (plan_)
    decideEntryByPlan(successor, open);
  for (uint16_t place : places)
    if (place != kNowhere)
      open.remove(place);
  auto settle = [&](const PhiInput& input, unsigned r) {
    states_[input.phi].home = r;
    if (r != kNowhere)
      open.remove(r);
  };
  for (const PhiInput& input : inputs)
    if (input.successor == successor && input.source && !plan_ &&
        open.has(states_[input.source].location))
      settle(input, states_[input.source].location);
  if (mayReloadFor(successor))
    prepareForLoop(allocation_.loops.loopOf(successor), units, places, open);
  if (isHeader && !plan_)
    gatherTuples(units, places, open);
  uint32_t lastEdge = 0;
  for (BlockId predecessor : function_[successor].predecessors)
    lastEdge = std::max(lastEdge, affinities_.blockEnd(predecessor));
  for (const PhiInput& input : inputs) {
    if (input.successor != successor)
      continue;
    if (states_[input.phi].home == kNowhere)
      settle(input, choosePhi(input, open, units, places));
    if (states_[input.phi].home != kNowhere && !plan_)
      reserve(states_[input.phi].home, lastEdge);
  }
}

/// Calls `visit(destination, source)` for all that an edge carries, even what is in its place.
template <class Visit>
void Assigner::forEachCarried(BlockId successor, bool phisOnly, Visit visit) {
  std::span<const Unit> units = allocation_.liveness.liveIn(file_, successor);
  std::span<const uint16_t> places = entryPlaces(successor);
  for (size_t i = 0; !phisOnly && i < units.size(); ++i)
    if (places[i] != kNowhere)
      visit(registerOperand(places[i]), placeOf(units[i]));
  for (const PhiInput& input : allocation_.liveness.phiInputs(file_, builder_.block)) {
    unsigned home = states_[input.phi].home;
    if (input.successor == successor)
      visit(home == kNowhere ? spillSlot(input.phi) : registerOperand(home),
            input.source ? placeOf(input.source) : input.constant);
  }
}

Assigner::Edge Assigner::copiesFor(BlockId successor) {
  bool isFirst = !std::exchange(hasEntry_[successor], true);
  if (isFirst)
    decideEntry(successor);
  Edge edge{successor};
  forEachCarried(successor, isFirst && !allocation_.loops.isHeader(successor) && !plan_,
                 [&](Operand destination, Operand source) {
                   if (destination != source && !source.isNone())
                     edge.copies.push_back({destination, source});
                 });
  return edge;
}

bool Assigner::disturbs(const Copies& copies, BlockId successor) {
  RegisterSet sources;
  forEachCarried(successor, false, [&](Operand, Operand source) {
    if (source.isRegister())
      sources.add(source.reg() - firstRegister(file_));
  });
  return std::ranges::any_of(copies, [&](const Copy& copy) {
    return !copy.destination.isRegister() ||
           sources.has(copy.destination.reg() - firstRegister(file_));
  });
}

void Assigner::leaveBlock(const Inst* fork) {
  BlockId block = builder_.block;
  SmallVector<BlockId, 2> successors(allocation_.liveness.successors(file_, block));
  std::array<Edge, 2> edges;
  for (size_t i = 0; i < successors.size(); ++i)
    edges[i] = copiesFor(successors[i]);

  // One edge's copies can go before the branch if they disturb nothing that the other edge needs.
  // A back edge has the first chance, and the way out of a loop has none if it can have a block.
  if (edges[1].successor < edges[0].successor)
    std::swap(edges[0], edges[1]);
  for (size_t i = 0; i < successors.size(); ++i) {
    if (i == 1 && !fork && edges[0].successor <= block)
      break;
    if (!edges[i].copies.empty() &&
        (successors.size() == 1 || !disturbs(edges[i].copies, edges[1 - i].successor))) {
      copier_.emit(std::exchange(edges[i].copies, {}));
      break;
    }
  }
  for (Edge& edge : edges) {
    if (edge.copies.empty())
      continue;
    if (fork) {
      copier_.emitForLanes(std::move(edge.copies), (*fork)[0],
                           (*fork)[1].block() == edge.successor);
    } else {
      builder_.block = allocation_.edgeBlocks.get(block, edge.successor);
      copier_.emit(std::move(edge.copies));
      builder_.block = block;
    }
  }
  for (InstId id : terminators_)
    builder_.append(id);
}

} // namespace swell
