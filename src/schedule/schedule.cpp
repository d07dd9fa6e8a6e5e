// A top-down list scheduler over a sliding window.
//
// It keeps, for each instruction not yet placed, the registers that would be in use there if the
// rest ran in their first order. Moving an instruction up raises that figure for those it passes,
// and is allowed only if none goes over the budget. The oldest can always go, so the walk cannot
// corner itself as a greedy scheduler can.
#include "schedule/schedule.h"

#include "schedule/sink.h"

#include <algorithm>

namespace swell {
namespace {

class Scheduler {
public:
  Scheduler(Function& function, const RegisterUnits& units, const Liveness& liveness)
      : function_(function), units_(units), liveness_(liveness), graph_(function, units),
        sinker_(function, units, liveness, graph_), states_(units.size()) {}

  /// Also leaves, in `demand_`, the pressure at each of the block's instructions.
  Pressure measure(BlockId block) {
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
      const Inst& inst = function_[insts[i]];
      Pressure after = live;
      units_.forEachDef(inst, [&](Unit unit, RegisterFile file) {
        if (states_[unit].stamp == stamp_ && std::exchange(states_[unit].isLive, false))
          --live[file];
        else
          ++after[file];
      });
      if (!inst.isPhi())
        units_.forEachUse(inst, use);
      for (RegisterFile file : kRegisterFiles) {
        demand_[file][i] = after[file];
        peak[file] = std::max({peak[file], after[file], live[file]});
      }
    }
    return peak;
  }

  /// Leaves the block in whichever order, of its own and the sunk ones, needs the fewest VGPRs.
  Pressure relieve(BlockId block, Pressure pressure) {
    std::vector<InstId>& insts = function_[block].insts;
    std::vector<InstId> best = insts;
    for (Sinking sinking : {Sinking::Instructions, Sinking::Chains}) {
      sinker_.run(block, sinking);
      if (Pressure sunk = measure(block); sunk.vector < pressure.vector) {
        pressure = sunk;
        best = insts;
      } else {
        insts = best;
      }
    }
    return pressure;
  }

  Pressure schedule(BlockId block, Pressure budget) {
    peak_ = measure(block);
    budget_ = budget;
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
          consume(function_[insts[i]]);
      start = next;
    }
    return peak_;
  }

private:
  struct UnitState {
    uint32_t stamp = 0;
    uint32_t remainingUses = 0;
    bool isLive = false;
  };
  using Change = PerFile<int32_t>;
  static constexpr int32_t kPlaced = INT32_MIN / 2;

  void consume(const Inst& inst) {
    if (!inst.isPhi())
      units_.forEachUse(inst, [&](Unit unit, RegisterFile) { --states_[unit].remainingUses; });
  }

  /// What running it now adds to the registers in use.
  Change changeOf(const Inst& inst) {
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
  bool tryToPass(size_t first, size_t end, Change change) {
    Change highest;
    for (RegisterFile file : kRegisterFiles) {
      if (change[file] <= 0)
        continue;
      const int32_t* demand = demand_[file].data();
      for (size_t i = first; i < end; ++i)
        highest[file] = std::max(highest[file], demand[i]);
      highest[file] += change[file];
      if (highest[file] > static_cast<int32_t>(budget_[file]))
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

  /// Of those that can start soonest, the one with the longest path after it; then the oldest.
  uint32_t* pick(uint32_t oldest, uint32_t now) {
    uint32_t* best = nullptr;
    uint64_t bestKey = UINT64_MAX;
    for (uint32_t& node : ready_) {
      if (node - oldest >= DependenceGraph::kWindow ||
          (node != oldest && blockedUntil_[node] > placed_.size()))
        continue;
      const DependenceGraph::Node& candidate = graph_.nodes[node];
      uint64_t stall = std::max(candidate.readyAt, now) - now;
      uint64_t key = stall << 48 | uint64_t{UINT32_MAX - candidate.height} << 16 | (node - oldest);
      if (key < bestKey) {
        bestKey = key;
        best = &node;
      }
    }
    return best;
  }

  void scheduleRun(std::span<InstId> insts, size_t offset) {
    graph_.build(insts);
    auto& nodes = graph_.nodes;
    ready_.clear();
    placed_.clear();
    blockedUntil_.assign(insts.size(), 0);
    uint32_t admitted = 0;
    uint32_t now = 0;
    for (uint32_t oldest = 0; oldest < insts.size();) {
      for (; admitted < std::min<size_t>(insts.size(), oldest + DependenceGraph::kWindow);
           ++admitted)
        if (nodes[admitted].waitingFor == 0)
          ready_.push_back(admitted);
      uint32_t* chosen = pick(oldest, now);
      uint32_t node = *chosen;
      const Inst& inst = function_[insts[node]];
      if (node != oldest && !tryToPass(offset + oldest, offset + node, changeOf(inst))) {
        constexpr uint32_t kRetryAfter = 8;
        blockedUntil_[node] = placed_.size() + kRetryAfter;
        continue;
      }
      *chosen = ready_.back();
      ready_.pop_back();
      placed_.push_back(insts[node]);
      consume(inst);
      demand_.scalar[offset + node] = demand_.vector[offset + node] = kPlaced;
      now = std::max(now, nodes[node].readyAt);
      for (uint32_t edge = nodes[node].firstEdge; edge != DependenceGraph::kNone;
           edge = graph_.edges[edge].next) {
        uint32_t successor = graph_.edges[edge].successor;
        nodes[successor].readyAt =
            std::max(nodes[successor].readyAt, now + graph_.edges[edge].latency);
        if (--nodes[successor].waitingFor == 0 && successor < admitted)
          ready_.push_back(successor);
      }
      ++now;
      while (oldest < insts.size() && demand_.vector[offset + oldest] < kPlaced / 2)
        ++oldest;
    }
    std::copy(placed_.begin(), placed_.end(), insts.begin());
  }

  Function& function_;
  const RegisterUnits& units_;
  const Liveness& liveness_;
  DependenceGraph graph_;
  Sinker sinker_;
  IndexedVector<Unit, UnitState> states_;
  uint32_t stamp_ = 0;
  PerFile<std::vector<int32_t>> demand_;
  Pressure budget_;
  Pressure peak_;
  std::vector<uint32_t> ready_;
  std::vector<uint32_t> blockedUntil_;
  std::vector<InstId> placed_;
};

} // namespace

IndexedVector<BlockId, Pressure> scheduleInstructions(Function& function,
                                                      const RegisterUnits& units,
                                                      const Liveness& liveness, Pressure limit) {
  Scheduler scheduler(function, units, liveness);
  IndexedVector<BlockId, Pressure> pressures(function.blocks.size());
  for (BlockId block : function.blocks.ids())
    pressures[block] = scheduler.measure(block);
  if (!function.optimizing())
    return pressures;
  // Some room is left for the allocator to line tuples up in.
  constexpr uint32_t kSlack = 6;
  const Subtarget& target = function.target;
  auto roundUp = [&](uint32_t vgprs) {
    return std::min(limit.vector,
                    target.vgprsForWaves(target.wavesForVgprs(std::min(vgprs, limit.vector))));
  };
  // Sinking leaves loads next to their uses, so it needs room to hoist them again, and it is
  // pointless where LDS already keeps the extra waves out.
  constexpr uint32_t kHoistingRoom = 10;
  uint32_t harmless =
      std::min(limit.vector, target.vgprsForWaves(target.wavesForLds(
                                 function.info.ldsBytes, function.info.maxFlatWorkGroupSize)));
  uint32_t affordable = roundUp(1);
  for (BlockId block : function.blocks.ids()) {
    uint32_t needed = pressures[block].vector;
    if (needed > std::max(affordable, harmless)) {
      pressures[block] = scheduler.relieve(block, pressures[block]);
      needed = std::min(needed, pressures[block].vector + kHoistingRoom);
    }
    affordable = std::max(affordable, roundUp(needed));
  }
  // Before GFX10, SGPRs can cost waves too. VCC and its kin come out of the same share.
  constexpr uint32_t kSpecialSgprs = 6;
  uint32_t sgprs = target.sgprsForWaves(target.wavesForVgprs(affordable)) - kSpecialSgprs;
  for (Pressure pressure : pressures)
    sgprs = std::max(sgprs, pressure.scalar);
  sgprs = std::min(sgprs, limit.scalar);
  Pressure budget = {sgprs - std::min(sgprs, 2 * kSlack), affordable};
  budget.vector -= std::min(budget.vector, kSlack);
  for (BlockId block : function.blocks.ids())
    if (function[block].insts.size() > 3)
      pressures[block] = scheduler.schedule(block, budget);
  return pressures;
}

} // namespace swell
