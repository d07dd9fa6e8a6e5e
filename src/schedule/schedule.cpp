// Chooses the registers that a function is scheduled within: those of the best occupancy that it
// can reach or, if loads from memory then wait too long for them, those of a lower one.
#include "schedule/schedule.h"

#include "analysis/loops.h"
#include "schedule/list_scheduler.h"

#include <algorithm>

namespace swell {
namespace {

/// Some room is left for the allocator to line tuples up in.
constexpr uint32_t kSlack = 6;

class Budgeter {
public:
  Budgeter(Function& function, Scheduler& scheduler, Pressure limit,
           IndexedVector<BlockId, Pressure>& pressures)
      : function_(function), target_(function.target), scheduler_(scheduler), limit_(limit),
        pressures_(pressures), estimates_(pressures.size()),
        wavesForLds_(
            target_.wavesForLds(function.info.ldsBytes, function.info.maxFlatWorkGroupSize)) {}

  void run() {
    uint32_t vgprs = relieveBlocks();
    Pressure budget = budgetFor(vgprs);
    std::vector<InstId> before;
    for (BlockId block : function_.blocks.ids()) {
      if (!gainsFromScheduling(block)) {
        estimates_[block].busy = function_[block].insts.size();
        continue;
      }
      before = function_[block].insts;
      pressures_[block] = scheduler_.schedule(block, budget);
      estimates_[block] = scheduler_.estimate;
      if (scheduler_.estimate.isStarved && vgprs < limit_.vector)
        starved_.push_back({block, std::move(before)});
    }
    constexpr unsigned kMaxSteps = 2;
    for (unsigned step = 0; step < kMaxSteps && vgprs < limit_.vector && tryMoreRegisters(vgprs);
         ++step)
      vgprs = nextBudget(vgprs);
  }

private:
  struct StarvedBlock {
    BlockId block;
    std::vector<InstId> unscheduled;
  };

  /// Before GFX10 an ALU result is ready for the next instruction. From then on, `postmisched`
  /// does as well for a short block of ALU work.
  bool gainsFromScheduling(BlockId block) const {
    constexpr size_t kShortBlock = 24;
    const std::vector<InstId>& insts = function_[block].insts;
    if (insts.size() > kShortBlock &&
        (target_.atLeast(Generation::Gfx10) || target_.has(Feature::Matrix)))
      return true;
    return insts.size() > 3 && std::ranges::any_of(insts, [&](InstId id) {
             return info(function_[id].opcode)
                 .flags.hasAny({OpcodeFlag::MayLoad, OpcodeFlag::Matrix});
           });
  }

  /// A wave with more than it can have of VGPRs keeps the rest in AGPRs.
  unsigned wavesFor(uint32_t vgprs) const { return std::max(target_.wavesForVgprs(vgprs), 1u); }

  uint32_t roundUp(uint32_t vgprs) const {
    // Beyond the VGPRs there may be AGPRs, which cost nothing more but hold only some values.
    constexpr uint32_t kAgprRoom = 32;
    if (vgprs > target_.vgprsForWaves(1))
      return std::min(limit_.vector, vgprs + kAgprRoom);
    return std::min(limit_.vector,
                    target_.vgprsForWaves(target_.wavesForVgprs(std::min(vgprs, limit_.vector))));
  }

  /// Returns the VGPRs that the best occupancy within reach allows.
  uint32_t relieveBlocks() {
    // Sinking leaves loads next to their uses, so it needs room to hoist them again, and it is
    // pointless where LDS already keeps the extra waves out.
    constexpr uint32_t kHoistingRoom = 4;
    uint32_t harmless = std::min(limit_.vector, target_.vgprsForWaves(wavesForLds_));
    uint32_t affordable = roundUp(1);
    uint32_t mostVgprs = target_.vgprsForWaves(1);
    for (BlockId block : function_.blocks.ids()) {
      uint32_t needed = pressures_[block].vector;
      if (needed > std::max(affordable, harmless) || pressures_[block].scalar > limit_.scalar) {
        pressures_[block] = scheduler_.relieve(block, pressures_[block]);
        needed = std::max(pressures_[block].vector,
                          std::min(needed, pressures_[block].vector + kHoistingRoom));
      }
      if (hasProducts(function_, block)) {
        multiplies_ = true;
        needed = std::max(needed, std::min(mostVgprs, pressures_[block].vector + kHoistingRoom));
      }
      affordable = std::max(affordable, roundUp(needed));
    }
    return affordable;
  }

  Pressure budgetFor(uint32_t vgprs) const {
    // Before GFX10, SGPRs can cost waves too. VCC and its kin come out of the same share.
    constexpr uint32_t kSpecialSgprs = 6;
    uint32_t sgprs = target_.sgprsForWaves(wavesFor(vgprs)) - kSpecialSgprs;
    for (Pressure pressure : pressures_)
      sgprs = std::max(sgprs, pressure.scalar);
    sgprs = std::min(sgprs, limit_.scalar);
    // The wide tuples of products leave gaps in proportion. Otherwise a small budget has a small
    // share to spare: a larger one where tuples must be aligned. Both are set by the corpus's
    // cycles.
    constexpr uint32_t kVgprsForEachGap = 16;
    uint32_t share = target_.has(Feature::Gfx90aInsts) ? 8 : 12;
    uint32_t slack =
        multiplies_ ? std::max(kSlack, vgprs / kVgprsForEachGap) : std::min(kSlack, vgprs / share);
    return {sgprs - std::min(sgprs, 2 * kSlack), vgprs - std::min(vgprs, slack)};
  }

  /// The waves of a SIMD take turns to issue, and share their stalls, unless they multiply tiles:
  /// those keep in step, from barrier to barrier. With `isIdeal`, the starved blocks have no
  /// stalls.
  double costOf(const IndexedVector<BlockId, Estimate>& estimates, uint32_t vgprs,
                bool isIdeal = false) const {
    constexpr unsigned kTripsLog2 = 3;
    constexpr unsigned kMaxDepth = 4;
    double waves = std::min<unsigned>(wavesFor(vgprs), wavesForLds_);
    double cost = 0;
    for (BlockId block : estimates.ids()) {
      const Estimate& estimate = estimates[block];
      cost += (estimate.busy + (isIdeal && estimate.isStarved
                                    ? 0
                                    : estimate.stalled / (estimate.hasProducts ? 1 : waves))) *
              (1 << kTripsLog2 * std::min(loops_->depth(block), kMaxDepth));
    }
    return cost;
  }

  /// Enough more for another load or two, and twice that if LDS keeps the extra waves out anyway.
  uint32_t nextBudget(uint32_t vgprs) const {
    constexpr uint32_t kStep = 8;
    return roundUp(vgprs + (costsNoWave(vgprs + 2 * kStep) ? 2 : 1) * kStep);
  }

  bool costsNoWave(uint32_t vgprs) const { return wavesFor(vgprs) >= wavesForLds_; }

  bool tryMoreRegisters(uint32_t vgprs) {
    constexpr double kWorthAWave = 0.8;
    constexpr double kWorthRegisters = 0.9;
    if (starved_.empty())
      return false;
    if (!loops_)
      loops_.emplace(function_);
    uint32_t more = nextBudget(vgprs);
    double toBeat = (costsNoWave(more) ? kWorthRegisters : kWorthAWave) * costOf(estimates_, vgprs);
    if (costOf(estimates_, more, true) >= toBeat)
      return false;
    IndexedVector<BlockId, Estimate> estimates = estimates_;
    IndexedVector<BlockId, Pressure> pressures = pressures_;
    Pressure budget = budgetFor(more);
    std::vector<std::vector<InstId>> kept;
    for (const auto& [block, unscheduled] : starved_) {
      kept.push_back(std::exchange(function_[block].insts, unscheduled));
      pressures[block] = scheduler_.schedule(block, budget);
      estimates[block] = scheduler_.estimate;
    }
    if (costOf(estimates, more) >= toBeat) {
      for (size_t i = 0; i < kept.size(); ++i)
        function_[starved_[i].block].insts = std::move(kept[i]);
      return false;
    }
    estimates_ = std::move(estimates);
    pressures_ = std::move(pressures);
    return true;
  }

  Function& function_;
  const Subtarget& target_;
  Scheduler& scheduler_;
  Pressure limit_;
  IndexedVector<BlockId, Pressure>& pressures_;
  IndexedVector<BlockId, Estimate> estimates_;
  unsigned wavesForLds_;
  bool multiplies_ = false;
  std::vector<StarvedBlock> starved_;
  std::optional<LoopForest> loops_;
};

} // namespace

IndexedVector<BlockId, Pressure> scheduleInstructions(Function& function,
                                                      const RegisterUnits& units,
                                                      const Liveness& liveness, Pressure limit) {
  Scheduler scheduler(function, units, liveness, limit);
  IndexedVector<BlockId, Pressure> pressures(function.blocks.size());
  for (BlockId block : function.blocks.ids())
    pressures[block] = scheduler.measure(block);
  if (function.optimizing())
    Budgeter(function, scheduler, limit, pressures).run();
  return pressures;
}

} // namespace swell
