#include "regalloc/explain_allocation.h"

#include "analysis/decisions.h"

#include <algorithm>

namespace swell {
namespace {

/// A phi stands for no work, so its origin is that of its last input: in a loop, the update.
void findOrigins(const Function& function, const RegisterUnits& units, const Liveness& liveness) {
  auto& origins = function.decisions->origins;
  origins.resize(units.size());
  for (const Block& block : function.blocks)
    for (InstId id : block.insts)
      units.forEachDef(id, [&](Unit unit, RegisterFile) { origins[unit] = function[id].location; });
  // An update can itself be a phi, of an inner loop.
  for (unsigned round = 0; round < 2; ++round)
    for (BlockId block : function.blocks.ids())
      for (RegisterFile file : kRegisterFiles)
        for (const PhiInput& input : liveness.phiInputs(file, block))
          if (input.source && origins[input.source])
            origins[input.phi] = origins[input.source];
}

/// Walks blocks backwards, keeping the live units of one file.
class PressureWalk {
public:
  PressureWalk(const Function& function, const RegisterUnits& units, const Liveness& liveness,
               RegisterFile file)
      : function_(function), units_(units), liveness_(liveness), file_(file),
        positions_(units.size(), kDead) {}

  /// Calls `visit(inst, live)` with what each instruction reads, then with what it has written.
  template <class Visit>
  void run(BlockId block, Visit visit) {
    while (!live_.empty())
      remove(live_.back());
    liveness_.forEachLiveOut(file_, block, [&](Unit unit) { add(unit); });
    const auto& insts = function_[block].insts;
    for (auto id = insts.rbegin(); id != insts.rend() && !function_[*id].isPhi(); ++id) {
      units_.forEachDef(*id, [&](Unit unit, RegisterFile) { add(unit); });
      visit(*id, live_);
      units_.forEachDef(*id, [&](Unit unit, RegisterFile) { remove(unit); });
      units_.forEachUse(*id, [&](Unit unit, RegisterFile) { add(unit); });
      visit(*id, live_);
    }
  }

private:
  static constexpr uint32_t kDead = UINT32_MAX;

  void add(Unit unit) {
    if (units_[unit].file == file_ && positions_[unit] == kDead) {
      positions_[unit] = live_.size();
      live_.push_back(unit);
    }
  }

  void remove(Unit unit) {
    if (positions_[unit] == kDead)
      return;
    positions_[live_.back()] = positions_[unit];
    live_[positions_[unit]] = live_.back();
    live_.pop_back();
    positions_[unit] = kDead;
  }

  const Function& function_;
  const RegisterUnits& units_;
  const Liveness& liveness_;
  RegisterFile file_;
  IndexedVector<Unit, uint32_t> positions_;
  std::vector<Unit> live_;
};

/// What follows a SPLIT_LANES changes EXEC. If that is only a jump, which may yet be removed, the
/// instruction before stands for it.
void findForks(const Function& function) {
  for (const Block& block : function.blocks) {
    auto split = std::ranges::find(block.insts, Opcode::SPLIT_LANES,
                                   [&](InstId id) { return function[id].opcode; });
    if (split == block.insts.end())
      continue;
    if (function[split[1]].opcode != Opcode::S_BRANCH)
      function.decisions->forks.push_back(split[1]);
    else if (split != block.insts.begin())
      function.decisions->forks.push_back(split[-1]);
  }
}

} // namespace

void explainPressure(const Function& function, const RegisterUnits& units, const Liveness& liveness,
                     const LoopForest& loops) {
  DecisionLog& log = *function.decisions;
  findOrigins(function, units, liveness);
  findForks(function);
  log.pressures.resize(function.instCount());
  for (RegisterFile file : kRegisterFiles) {
    PressureWalk walk(function, units, liveness, file);
    PressurePeak& peak = log.peaks[file];
    BlockId peakBlock;
    for (BlockId block : function.blocks.ids()) {
      // A block that only sets EXEC is on no lane's path, so it knows nothing of the VGPRs.
      if (liveness.successors(RegisterFile::Vector, block).empty() &&
          !function[block].successors.empty())
        continue;
      walk.run(block, [&](InstId id, std::span<const Unit> live) {
        auto count = static_cast<uint32_t>(live.size());
        Pressure& pressure = log.pressures[id] ? *log.pressures[id] : log.pressures[id].emplace();
        pressure[file] = std::max(pressure[file], count);
        // Of equal peaks, the one in the deepest loop, and then the first.
        auto rank = std::pair(count, loops.depth(block));
        auto best = std::pair(peak.count, peak.site.loopDepth);
        if (rank > best || (rank == best && block == peakBlock)) {
          peak = {count, id, {function[id].location, loops.depth(block)}};
          peakBlock = block;
        }
      });
    }
    if (peakBlock)
      walk.run(peakBlock, [&](InstId id, std::span<const Unit> live) {
        if (id == peak.inst && live.size() == peak.count && peak.origins.empty())
          for (Unit unit : live)
            peak.origins.push_back(log.origins[unit]);
      });
  }
}

void explainSpills(const Function& function, Pressure limits,
                   const IndexedVector<Unit, uint32_t>& slots) {
  using Home = SpillMove::Home;
  DecisionLog& log = *function.decisions;
  log.registerLimits = limits;
  LoopForest loops(function, DominatorTree(function));
  for (BlockId block : function.blocks.ids()) {
    for (InstId id : function[block].insts) {
      const Inst& inst = function[id];
      bool isSave = inst.opcode == Opcode::SPILL_SAVE;
      if (!isSave && inst.opcode != Opcode::SPILL_RESTORE)
        continue;
      Unit unit(inst[1].payload);
      Home home = !reg::isVector(inst[0].reg())           ? Home::Lane
                  : slots[unit] < function.info.agprCount ? Home::Agpr
                                                          : Home::Scratch;
      log.spillMoves.push_back({home, isSave, unit, {inst.location, loops.depth(block)}});
    }
  }
}

} // namespace swell
