#include "regalloc/assigner.h"

#include "mir/cfg.h"

#include <algorithm>

namespace swell {

using enum Opcode;

Assigner::Assigner(const Allocation& allocation, RegisterFile file, RegisterSet allocatable,
                   Register spares)
    : function_(allocation.function), allocation_(allocation), rules_(allocation.rules),
      units_(allocation.units), affinities_(allocation.affinities), file_(file),
      builder_(function_), copier_(builder_, rules_, file, spares),
      loopPressures_(allocation.loops.size()), allocatable_(allocatable), usable_(allocatable),
      free_(allocatable), states_(units_.size()),
      entryPlaces_(allocation.liveness.liveIn(file).itemCount(), kNowhere),
      hasEntry_(allocation.pressures.size()) {
  const LoopForest& loops = allocation.loops;
  uint32_t peak = 0;
  for (BlockId block : hasEntry_.ids()) {
    uint32_t pressure = allocation.pressures[block][file];
    peak = std::max(peak, pressure);
    for (LoopId loop = loops.loopOf(block); loop && loopPressures_[loop] < pressure;
         loop = loops[loop].parent)
      loopPressures_[loop] = pressure;
  }
  if (file == RegisterFile::Vector) {
    // What lives across a call goes above the registers that the callee has taken anyway.
    unsigned byCalls =
        (allocatable - rules_.keptByCalls.vector - registersOf(RegisterClass::Agpr)).count();
    unsigned needed = peak + (allocation.plans ? byCalls : 0);
    unsigned waves = function_.target.wavesForVgprs(std::min(needed, RegisterSet::kFirstAgpr));
    usable_ = allocatable & (RegisterSet::range(0, function_.target.vgprsForWaves(waves)) |
                             registersOf(RegisterClass::Agpr));
    constexpr uint32_t kRoom = 6;
    if (allocation.plans)
      plan_.emplace(Bundles(function_, rules_, units_, allocation.liveness, loops,
                            affinities_.blocks(), peak + kRoom <= usable_.count()),
                    units_.size(), usable_, rules_.calleeSaved.vector, peak,
                    (allocatable - usable_).empty());
  }
  // Copies that line up a tuple can take this many more.
  constexpr uint32_t kMargin = 16;
  if (peak + kMargin > (allocatable & registersOf(RegisterClass::Plain)).count() ||
      function_.info.hasCalls())
    nextUses_.emplace(function_, units_, allocation.liveness, loops, affinities_, file);
}

void Assigner::run() {
  for (Unit unit : allocation_.liveness.unlisted())
    if (units_[unit].file == file_)
      markSpilled(unit);
  hasEntry_[BlockId(0)] = true;
  for (BlockId block : hasEntry_.ids())
    if (hasEntry_[block])
      assignBlock(block);
  if (!spilledUnits_.empty())
    insertSaves();
}

/// Lists, last first, the units that each instruction reads for the last time or writes in vain.
void Assigner::findDeaths(std::span<const InstId> insts) {
  uint32_t live = ++stamp_;
  allocation_.liveness.forEachLiveOut(file_, builder_.block,
                                      [&](Unit unit) { states_[unit].stamp = live; });
  for (uint32_t i = insts.size(); i-- > 0;) {
    for (Unit unit : units_.defs(insts[i], file_))
      if (std::exchange(states_[unit].stamp, 0) != live)
        deaths_.push_back({i, unit, true});
    for (Unit unit : units_.uses(insts[i], file_))
      if (std::exchange(states_[unit].stamp, live) != live)
        deaths_.push_back({i, unit, false});
  }
}

void Assigner::assignBlock(BlockId block) {
  // A lane leaves the block where it forks. What follows that touches no VGPR.
  size_t exit = firstTerminator(function_, block);
  std::vector<InstId> insts = builder_.rewrite(block);
  const Inst* fork = nullptr;
  if (file_ == RegisterFile::Vector && allocation_.liveness.successors(file_, block).size() == 2) {
    auto found = std::find_if(insts.rbegin(), insts.rend(),
                              [&](InstId id) { return function_[id].opcode == SPLIT_LANES; });
    if (found != insts.rend()) {
      fork = &function_[*found];
      exit = insts.rend() - found - 1;
    }
  }
  // It leaves the body of a waterfall loop where it is dropped from EXEC.
  for (size_t i = exit; file_ == RegisterFile::Vector && !fork && i-- > 0;) {
    const Inst& inst = function_[insts[i]];
    if (units_.touches(insts[i], file_) || inst.opcode == SI_CALL)
      break;
    if ((inst.opcode == S_XOR_B32 || inst.opcode == S_XOR_B64) && inst[0].isRegister() &&
        inst[0].reg() == reg::kExecLo)
      exit = i;
  }
  bool returns = allocation_.liveness.successors(file_, block).empty();
  position_ = affinities_.blockStart(block);
  point_ = plan_ ? plan_->bundles().blockStart(block) : 0;
  enterBlock();
  findDeaths(insts);
  for (uint32_t i = 0; i < (returns ? insts.size() : exit); ++i) {
    const Inst& inst = function_[insts[i]];
    ++stamp_;
    size_t firstDeath = deaths_.size();
    for (; firstDeath > 0 && deaths_[firstDeath - 1].inst == i; --firstDeath)
      if (!deaths_[firstDeath - 1].isResult || !units_[deaths_[firstDeath - 1].unit].isVariable)
        states_[deaths_[firstDeath - 1].unit].stamp = stamp_;
    if (!inst.isPhi()) {
      if (!assignPlainly(insts[i]))
        assign(insts[i]);
    } else if (units_.fileOf(inst[0]) == file_) {
      for (Unit unit : units_.of(inst[0])) {
        if (states_[unit].home == kNowhere)
          continue;
        anchorTuple(states_[unit].home, unit);
        occupy(states_[unit].home, unit);
        definitions_.push_back({unit, {}, block, states_[unit].home});
      }
    } else if (file_ == RegisterFile::Scalar) {
      builder_.append(insts[i]);
    }
    for (; deaths_.size() > firstDeath; deaths_.pop_back()) {
      unsigned r = states_[deaths_.back().unit].location;
      if (!deaths_.back().isResult || r == kNowhere)
        continue;
      // To overwrite what a load wrote in vain means waiting for the load.
      constexpr uint32_t kLoadShadow = 24;
      if (inst.is(OpcodeFlag::MayLoad))
        reserve(r, position_ + kLoadShadow);
      vacate(r);
    }
    if (inst.opcode == ENTRY && !function_.info.isEntry())
      alignInputs();
    position_ += affinities_.hasPosition(insts[i]);
    ++point_;
  }
  if (returns)
    return;
  if (!insts.empty())
    builder_.location = function_[insts.back()].location;
  terminators_.assign(insts.begin() + exit + (fork ? 1 : 0), insts.end());
  leaveBlock(fork);
}

void Assigner::insertSaves() {
  std::erase_if(definitions_,
                [&](const Definition& definition) { return !states_[definition.unit].isSpilled; });
  for (auto next = definitions_.begin(); next != definitions_.end();) {
    BlockId block = next->block;
    auto saveResultsOf = [&](InstId id) {
      for (; next != definitions_.end() && next->block == block && next->inst == id; ++next)
        builder_.emit(SPILL_SAVE, {}, {registerOperand(next->location), spillSlot(next->unit)});
    };
    for (InstId id : builder_.rewrite(block)) {
      builder_.location = function_[id].location;
      if (!function_[id].isPhi())
        saveResultsOf({});
      builder_.append(id);
      saveResultsOf(id);
    }
    SWELL_CHECK(next == definitions_.end() || next->block != block);
  }
}

void Assigner::occupy(unsigned r, Unit unit) {
  occupants_[r] = unit;
  arrivals_[r] = 0;
  states_[unit].location = r;
  free_.remove(r);
  written_.add(r);
}

/// A tuple with no other member in a register goes wherever this one has gone.
void Assigner::anchorTuple(unsigned r, Unit unit) {
  const Preference& preference = affinities_[unit];
  if (!preference.tuple || r < preference.offset || plannedPlace(unit) != kNowhere)
    return;
  Tuple& tuple = affinities_[preference.tuple];
  unsigned start = r - preference.offset;
  if (tuple.start == start || hasPlacedMember(preference.tuple) ||
      start % alignmentOf(tuple.size) != 0 || !usable_.hasAll(start, tuple.size))
    return;
  tuple.start = start;
  for (unsigned i = 0; i < tuple.size; ++i)
    reserve(start + i, tuple.end);
}

bool Assigner::hasPlacedMember(TupleId id) const {
  const Tuple& tuple = affinities_[id];
  for (unsigned i = 0; tuple.start != kNowhere && i < tuple.size; ++i)
    if (Unit occupant = occupants_[tuple.start + i];
        occupant && affinities_[occupant].tuple == id && affinities_[occupant].offset == i)
      return true;
  return false;
}

void Assigner::vacate(unsigned r) {
  states_[std::exchange(occupants_[r], {})].location = kNowhere;
  if (allocatable_.has(r))
    free_.add(r);
}

void Assigner::release(Unit unit) {
  if (states_[unit].location != kNowhere)
    vacate(states_[unit].location);
}

void Assigner::markSpilled(Unit unit) {
  if (!units_[unit].isRematerializable && !std::exchange(states_[unit].isSpilled, true))
    spilledUnits_.push_back(unit);
}

Operand Assigner::placeOf(Unit unit) const {
  if (states_[unit].location != kNowhere)
    return registerOperand(states_[unit].location);
  return units_[unit].isRematerializable ? units_[unit].constant : spillSlot(unit);
}

/// Gives up a wave of occupancy for more registers, if that is allowed.
bool Assigner::widen() {
  unsigned next = (allocatable_ - usable_).first();
  if (next == RegisterSet::kNone)
    return false;
  const Subtarget& target = function_.target;
  usable_ |=
      allocatable_ & RegisterSet::range(0, target.vgprsForWaves(target.wavesForVgprs(next + 1)));
  return true;
}

/// A constant needs no slot, and a unit that has one needs no second save. One that the plan has
/// no room for would have to go sooner or later.
uint32_t Assigner::evictionWorth(Unit unit) const {
  uint64_t distance = nextUses_ ? nextUses_->distance(unit, builder_.block, position_)
                                : affinities_[unit].end - position_;
  if (plan_ && plannedPlace(unit) == kNowhere)
    distance *= 8;
  return std::min<uint64_t>(distance * (units_[unit].isRematerializable ? 8
                                        : states_[unit].isSpilled       ? 2
                                                                        : 1),
                            UINT32_MAX);
}

unsigned Assigner::bestVictim(RegisterSet among) const {
  unsigned best = RegisterSet::kNone;
  uint32_t bestWorth = 0;
  among.forEach([&](unsigned r) {
    if (!occupants_[r])
      return;
    if (uint32_t worth = evictionWorth(occupants_[r]);
        best == RegisterSet::kNone || worth > bestWorth) {
      best = r;
      bestWorth = worth;
    }
  });
  return best;
}

} // namespace swell
