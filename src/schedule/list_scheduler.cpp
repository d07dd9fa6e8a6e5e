#include "schedule/list_scheduler.h"

#include <algorithm>

namespace swell {

bool hasProducts(const Function& function, BlockId block) {
  return std::ranges::any_of(function[block].insts,
                             [&](InstId id) { return function[id].is(OpcodeFlag::Matrix); });
}

/// The result of such a product needs registers while its factors still have theirs.
static bool startsWideSum(const Inst& inst) {
  constexpr unsigned kAddend = 3;
  return inst.is(OpcodeFlag::Matrix) && inst[kAddend].isImmediate() &&
         operandInfo(inst.opcode)[0].earlyClobber;
}

Pressure Scheduler::measure(BlockId block) {
  ++stamp_;
  Pressure live;
  auto use = [&](Unit unit, RegisterFile file) {
    UnitState& state = states_[unit];
    if (std::exchange(state.stamp, stamp_) != stamp_)
      state = {stamp_};
    live[file] += !std::exchange(state.isLive, true);
    ++state.remainingUses;
  };
  for (RegisterFile file : kRegisterFiles)
    liveness_.forEachLiveOut(file, block, [&](Unit unit) { use(unit, file); });
  const auto& insts = function_[block].insts;
  Pressure peak = live;
  for (RegisterFile file : kRegisterFiles)
    demand_[file].resize(insts.size());
  for (size_t i = insts.size(); i-- > 0;) {
    Pressure after = live;
    units_.forEachDef(insts[i], [&](Unit unit, RegisterFile file) {
      if (states_[unit].stamp == stamp_ && std::exchange(states_[unit].isLive, false))
        --live[file];
      else
        ++after[file];
    });
    units_.forEachUse(insts[i], use);
    if (startsWideSum(function_[insts[i]]))
      after.vector = live.vector + units_.defs(insts[i], RegisterFile::Vector).size();
    demand_.scalar[i] = static_cast<int32_t>(after.scalar);
    demand_.vector[i] = static_cast<int32_t>(after.vector);
    peak.scalar = std::max(peak.scalar, std::max(after.scalar, live.scalar));
    peak.vector = std::max(peak.vector, std::max(after.vector, live.vector));
  }
  return peak;
}

Pressure Scheduler::relieve(BlockId block, Pressure pressure) {
  auto cost = [&](Pressure each) { return each.vector + std::max(each.scalar, limit_.scalar); };
  bool spillsSgprs = pressure.scalar > limit_.scalar;
  std::vector<InstId>& insts = function_[block].insts;
  std::vector<InstId> best = insts;
  constexpr Sinking kPlain[] = {Sinking::Instructions, Sinking::Chains};
  constexpr Sinking kForProducts[] = {Sinking::Products};
  for (Sinking sinking :
       hasProducts(function_, block) ? std::span<const Sinking>(kForProducts) : kPlain) {
    sinker_.run(block, sinking, spillsSgprs);
    if (Pressure sunk = measure(block); cost(sunk) < cost(pressure)) {
      pressure = sunk;
      best = insts;
    } else {
      insts = best;
    }
  }
  return pressure;
}

/// The VGPRs that are live all through the block, and that it does not read.
uint32_t Scheduler::countPassing(BlockId block) const {
  std::vector<bool> isRead(units_.size());
  for (InstId id : function_[block].insts)
    for (Unit unit : units_.uses(id, RegisterFile::Vector))
      isRead[unit.index] = true;
  return std::ranges::count_if(liveness_.liveIn(RegisterFile::Vector, block),
                               [&](Unit unit) { return !isRead[unit.index]; });
}

Pressure Scheduler::schedule(BlockId block, Pressure budget) {
  peak_ = measure(block);
  estimate = {};
  budget_ = budget;
  // The registers that a block of products needs anyway may as well hide latency. Beyond the limit,
  // only what passes through unused can be spilled at no cost to it.
  if (peak_.vector > budget.vector && hasProducts(function_, block))
    budget_.vector = peak_.vector <= limit_.vector
                         ? peak_.vector
                         : std::min(peak_.vector, budget.vector + countPassing(block));
  auto& insts = function_[block].insts;
  for (size_t start = 0; start < insts.size();) {
    size_t end = start;
    while (end < insts.size() && !isSchedulingBoundary(function_[insts[end]]))
      ++end;
    size_t next = std::max(end, start + 1);
    if (end - start > 2)
      scheduleRun(std::span(insts).subspan(start, end - start), start);
    else
      for (size_t i = start; i < next; ++i)
        consume(insts[i]);
    start = next;
  }
  return peak_;
}

void Scheduler::consume(InstId inst) {
  units_.forEachUse(inst, [&](Unit unit, RegisterFile) { --states_[unit].remainingUses; });
}

/// What running it now adds to the registers in use.
Scheduler::Change Scheduler::changeOf(InstId inst) {
  Change change;
  units_.forEachUse(inst, [&](Unit unit, RegisterFile file) {
    change[file] -= --states_[unit].remainingUses == 0;
  });
  units_.forEachUse(inst, [&](Unit unit, RegisterFile) { ++states_[unit].remainingUses; });
  units_.forEachDef(
      inst, [&](Unit unit, RegisterFile file) { change[file] += states_[unit].stamp == stamp_; });
  return change;
}

/// Raises the demand of the instructions that one passes, if the budget allows.
bool Scheduler::tryToPass(size_t first, size_t end, Change change, Change withheld) {
  Change highest;
  for (RegisterFile file : kRegisterFiles) {
    if (change[file] <= 0)
      continue;
    const int32_t* demand = demand_[file].data();
    for (size_t i = first; i < end; ++i)
      highest[file] = std::max(highest[file], demand[i]);
    highest[file] += change[file];
    if (highest[file] + withheld[file] > static_cast<int32_t>(budget_[file]))
      return false;
  }
  for (RegisterFile file : kRegisterFiles) {
    int32_t* demand = demand_[file].data();
    if (int32_t added = change[file])
      for (size_t i = first; i < end; ++i)
        demand[i] += added;
    peak_[file] = std::max<uint32_t>(peak_[file], highest[file]);
  }
  return true;
}

/// The VGPRs that a node must leave to slower loads, if it goes further up than its own latency
/// calls for.
int32_t Scheduler::withheldFrom(const DependenceGraph::Node& node, uint32_t distance) const {
  constexpr uint32_t kNear = 16;
  constexpr int32_t kRoomForTuples = 8;
  constexpr int32_t kRoomForLds = 8;
  // With many loads ahead of it, one more gains less than an LDS read that is not waited for.
  if (node.urgency == Urgency::Memory)
    return distance > 2 * kNear && !graph_.hasProducts
               ? std::min(toLoad_[static_cast<size_t>(Urgency::Lds)], kRoomForLds)
               : 0;
  if (distance <= (node.urgency == Urgency::Lds ? 2 : 1) * kNear)
    return 0;
  return (graph_.hasProducts ? kRoomForTuples : 0) + toLoad_[static_cast<size_t>(Urgency::Memory)] +
         (node.urgency == Urgency::None ? toLoad_[static_cast<size_t>(Urgency::Lds)] : 0);
}

/// Of those that can start soonest: the oldest that a load from memory waits for, or else the one
/// with the longest path after it, and then the oldest. Loads that are near each other wait for
/// all their addresses, and go as one clause.
uint32_t* Scheduler::pick(uint32_t oldest, uint32_t now, bool isInClause) {
  constexpr uint32_t kClauseStall = 5;
  constexpr uint32_t kClauseReach = 12;
  uint32_t* best = nullptr;
  uint32_t* address = nullptr;
  uint64_t bestKey = UINT64_MAX;
  for (uint32_t& node : ready_) {
    const DependenceGraph::Node& candidate = graph_.nodes[node];
    if (bestKey >> 48 == 0 && candidate.urgency != Urgency::Memory)
      break;
    if (isBlocked(node) && node != oldest)
      continue;
    uint64_t stall = std::max(candidate.readyAt, now) - now;
    uint64_t rank = UINT32_MAX - candidate.height;
    if (candidate.urgency == Urgency::Memory) {
      rank = 1;
      if (stall <= kClauseStall && !candidate.loadsFromMemory())
        address = address && *address < node ? address : &node;
      else if (stall <= kClauseStall && isInClause)
        stall = rank = 0;
    }
    uint64_t key = stall << 48 | rank << 16 | (node - oldest);
    if (key < bestKey) {
      bestKey = key;
      best = &node;
    }
  }
  bool startsClause = !isInClause && graph_.nodes[*best].loadsFromMemory();
  return startsClause && address && *address < *best + kClauseReach ? address : best;
}

/// First a product, then the oldest that a load from memory waits for, and then the one with the
/// longest path after it.
uint32_t Scheduler::rankOf(uint32_t node) const {
  const DependenceGraph::Node& own = graph_.nodes[node];
  bool leads = own.timing.matrixBusy != 0 && function_.target.has(Feature::Matrix);
  return uint32_t{!leads} << 31 | (own.urgency == Urgency::Memory ? 0 : INT32_MAX - own.height);
}

void Scheduler::makeReady(uint32_t node) {
  auto order = [&](uint32_t each) { return uint64_t{ranks_[each]} << 32 | each; };
  ready_.insert(std::ranges::lower_bound(ready_, order(node), {}, order), node);
}

/// The first in rank of those that can start soonest. A pattern of groups overrules that.
uint32_t* Scheduler::pickBesideProducts(uint32_t oldest, uint32_t now) {
  uint32_t* best = nullptr;
  uint64_t bestKey = UINT64_MAX;
  for (uint32_t& node : ready_) {
    const DependenceGraph::Node& candidate = graph_.nodes[node];
    if (isBlocked(node) && node != oldest)
      continue;
    bool isProduct = candidate.timing.matrixBusy != 0;
    uint64_t stall = std::max({candidate.readyAt, now, isProduct ? matrixFreeAt_ : 0,
                               candidate.drainsLoads ? loadsArriveAt_ : 0}) -
                     now;
    if (stall == 0 && !pattern_.isActive())
      return &node;
    uint64_t key = stall << 48 | uint64_t{ranks_[node]} << 16 | (node - oldest);
    if (pattern_.isActive()) {
      GroupPattern::Claim claim = pattern_.claimOf(node);
      // What belongs to no group may fill a stall.
      key |= uint64_t{claim == GroupPattern::Claim::Early} << 63;
      key &= ~(uint64_t{claim == GroupPattern::Claim::Wanted} << 47);
    }
    if (key < bestKey) {
      bestKey = key;
      best = &node;
    }
  }
  return best;
}

/// Younger loads and their addresses must not take the registers that an older load waits for.
void Scheduler::block(uint32_t node) {
  constexpr uint32_t kRetryAfter = 8;
  DependenceGraph::Node& blocked = graph_.nodes[node];
  bool isLoad = blocked.loadsFromMemory();
  blocked.blockedUntil = placed_.size() + (isLoad ? kRetryAfter / 2 : kRetryAfter);
  estimate.isStarved |= blocked.urgency == Urgency::Memory || blocked.loadedVgprs != 0;
  if (isLoad)
    starvedLoad_ = node;
}

bool Scheduler::isBlocked(uint32_t node) const {
  const DependenceGraph::Node& own = graph_.nodes[node];
  return own.blockedUntil > placed_.size() ||
         (node > starvedLoad_ && own.urgency == Urgency::Memory &&
          graph_.nodes[starvedLoad_].blockedUntil > placed_.size());
}

void Scheduler::scheduleRun(std::span<InstId> insts, size_t offset) {
  graph_.build(insts);
  auto& nodes = graph_.nodes;
  ready_.clear();
  placed_.clear();
  bool isInClause = false;
  uint32_t admitted = 0;
  uint32_t now = 0;
  uint32_t busy = 0;
  matrixFreeAt_ = loadsArriveAt_ = 0;
  starvedLoad_ = DependenceGraph::kNone;
  pattern_.read(function_, insts);
  ranks_.resize(insts.size());
  for (uint32_t node = 0; node < ranks_.size(); ++node)
    ranks_[node] = rankOf(node);
  for (uint32_t oldest = 0; oldest < insts.size();) {
    for (; admitted < std::min<size_t>(insts.size(), oldest + DependenceGraph::kWindow);
         ++admitted) {
      toLoad_[static_cast<size_t>(nodes[admitted].urgency)] += nodes[admitted].loadedVgprs;
      if (nodes[admitted].waitingFor == 0)
        makeReady(admitted);
    }
    uint32_t* chosen = graph_.hasProducts || pattern_.isActive() ? pickBesideProducts(oldest, now)
                                                                 : pick(oldest, now, isInClause);
    uint32_t node = *chosen;
    Timing timing = nodes[node].timing;
    if (node != oldest && !tryToPass(offset + oldest, offset + node, changeOf(insts[node]),
                                     {0, withheldFrom(nodes[node], node - oldest)})) {
      block(node);
      continue;
    }
    toLoad_[static_cast<size_t>(nodes[node].urgency)] -= nodes[node].loadedVgprs;
    if (pattern_.isActive())
      pattern_.place(node);
    isInClause = nodes[node].loadsFromMemory();
    ready_.erase(ready_.begin() + (chosen - ready_.data()));
    placed_.push_back(insts[node]);
    consume(insts[node]);
    demand_.scalar[offset + node] = demand_.vector[offset + node] = kPlaced;
    if (timing.matrixBusy != 0) {
      busy += std::max(now, matrixFreeAt_) - now;
      now = std::max({now, matrixFreeAt_, nodes[node].readyAt});
      matrixFreeAt_ = now + timing.matrixBusy;
      // The clock leaves out a WMMA's time, so that LDS reads go well ahead. Memory still has it.
      if (!function_.target.has(Feature::Matrix))
        loadsArriveAt_ -= std::min<uint32_t>(loadsArriveAt_, timing.latency);
    }
    now = std::max({now, nodes[node].readyAt, nodes[node].drainsLoads ? loadsArriveAt_ : 0});
    if (isInClause)
      loadsArriveAt_ = now + timing.latency;
    for (uint32_t edge = nodes[node].firstEdge; edge != DependenceGraph::kNone;
         edge = graph_.edges[edge].next) {
      uint32_t successor = graph_.edges[edge].successor;
      nodes[successor].readyAt =
          std::max(nodes[successor].readyAt, now + graph_.edges[edge].latency);
      if (--nodes[successor].waitingFor == 0 && successor < admitted)
        makeReady(successor);
    }
    now += timing.issue;
    busy += timing.issue;
    while (oldest < insts.size() && demand_.vector[offset + oldest] < kPlaced / 2)
      ++oldest;
  }
  estimate.hasProducts |= graph_.hasProducts;
  estimate.busy += busy;
  estimate.stalled += now - busy;
  std::copy(placed_.begin(), placed_.end(), insts.begin());
}

} // namespace swell
