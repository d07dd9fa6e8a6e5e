// A top-down list scheduler over a sliding window.
//
// It keeps, for each instruction not yet placed, the registers that would be in use there if the
// rest ran in their first order. Moving an instruction up raises that figure for those it passes,
// and is allowed only if none goes over the budget. The oldest can always go, so the walk cannot
// corner itself as a greedy scheduler can.
//
// Loads from memory go first, in the order of the source, and have the first claim on the budget.
// Where there are matrix products, those go whenever their unit is free, with the rest between.
#pragma once

#include "schedule/hints.h"
#include "schedule/sink.h"

namespace swell {

/// What a block's schedule would cost one wave that ran by itself.
struct Estimate {
  uint32_t busy = 0;
  uint32_t stalled = 0;
  bool isStarved = false; ///< A load had to wait for registers.
  bool hasProducts = false;
};

bool hasProducts(const Function& function, BlockId block);

class Scheduler {
public:
  Scheduler(Function& function, const RegisterUnits& units, const Liveness& liveness,
            Pressure limit)
      : function_(function), units_(units), liveness_(liveness), limit_(limit),
        graph_(function, units, liveness), sinker_(function, units, liveness, graph_),
        states_(units.size()) {}

  /// Also leaves, in `demand_`, the pressure at each of the block's instructions.
  Pressure measure(BlockId block);
  /// Leaves the block in whichever order, of its own and the sunk ones, needs the fewest VGPRs, and
  /// SGPRs beyond the limit.
  Pressure relieve(BlockId block, Pressure pressure);
  Pressure schedule(BlockId block, Pressure budget);
  Estimate estimate; ///< Of the block last scheduled.

private:
  struct UnitState {
    uint32_t stamp = 0;
    uint32_t remainingUses = 0;
    bool isLive = false;
  };
  using Change = PerFile<int32_t>;
  static constexpr int32_t kPlaced = INT32_MIN / 2;

  uint32_t countPassing(BlockId block) const;
  void consume(InstId inst);
  Change changeOf(InstId inst);
  bool tryToPass(size_t first, size_t end, Change change, Change withheld);
  int32_t withheldFrom(const DependenceGraph::Node& node, uint32_t distance) const;
  uint32_t* pick(uint32_t oldest, uint32_t now, bool isInClause);
  uint32_t rankOf(uint32_t node) const;
  void makeReady(uint32_t node);
  uint32_t* pickBesideProducts(uint32_t oldest, uint32_t now);
  void block(uint32_t node);
  bool isBlocked(uint32_t node) const;
  void scheduleRun(std::span<InstId> insts, size_t offset);
  Function& function_;
  const RegisterUnits& units_;
  const Liveness& liveness_;
  Pressure limit_;
  DependenceGraph graph_;
  Sinker sinker_;
  GroupPattern pattern_;
  IndexedVector<Unit, UnitState> states_;
  uint32_t stamp_ = 0;
  PerFile<std::vector<int32_t>> demand_;
  Pressure budget_;
  Pressure peak_;
  uint32_t matrixFreeAt_ = 0;
  uint32_t loadsArriveAt_ = 0;
  uint32_t starvedLoad_ = DependenceGraph::kNone; ///< The last that had to wait for registers.
  std::vector<uint32_t> ready_;                   ///< In the order of rank and age.
  std::vector<uint32_t> ranks_;
  std::vector<InstId> placed_;
  std::array<int32_t, 3> toLoad_{}; ///< By urgency, the VGPRs of the window's unplaced loads.
};

} // namespace swell
