// Gives one instruction its registers, moving, evicting and reloading units to meet its
// constraints.
#include "regalloc/assigner.h"

#include "target/machine_model.h"

#include <algorithm>

namespace swell {

using enum Opcode;

void Assigner::outOfRegisters() const {
  fail(inst_->location, "this instruction needs more {} than '{}' may use",
       file_ == RegisterFile::Vector ? "VGPRs" : "SGPRs", function_.name());
}

Operand Assigner::originOf(Unit unit) const {
  for (const Moved& moved : moved_)
    if (moved.unit == unit)
      return moved.origin;
  return placeOf(unit);
}

/// Takes a unit out of its register, to be put down elsewhere by the parallel copy.
void Assigner::lift(Unit unit) {
  if (std::none_of(moved_.begin(), moved_.end(),
                   [&](const Moved& moved) { return moved.unit == unit; }))
    moved_.push_back({unit, placeOf(unit)});
  release(unit);
}

bool Assigner::isInPlace(const Access& use) const {
  unsigned start = states_[use.units[0]].location;
  if (start == kNowhere || start % alignmentOf(use.units.size()) != 0 ||
      (use.fixed != kNowhere && start != use.fixed) || !registersOf(use.registerClass).has(start))
    return false;
  for (size_t i = 0; i < use.units.size(); ++i)
    if (states_[use.units[i]].location != start + i ||
        (use.partner >= 0 &&
         (!isDying(use.units[i]) || read_.has(start + i) || !allocatable_.has(start + i))))
      return false;
  return true;
}

/// A tied source goes where the plan has its result.
unsigned Assigner::plannedPlace(const Access& use) const {
  if (!plan_)
    return kNowhere;
  return use.partner >= 0 ? plan_->placeOf(accesses_.defs[use.partner].units) : plan_->placeOf(use);
}

/// Would a tied source, by staying where it is, keep its result from the plan's place?
bool Assigner::strays(const Access& use) const {
  unsigned planned = use.partner >= 0 ? plannedPlace(use) : kNowhere;
  return planned != states_[use.units[0]].location && suits(use, planned, allocatable_);
}

/// Selection counts a value that is read twice as one on the constant bus, so it needs one place.
const Access* Assigner::placedTwin(const Access& use) const {
  for (const Access& other : accesses_.uses)
    if (other.start != kNowhere && other.fixed == kNowhere && other.partner < 0 &&
        use.partner < 0 && registersOf(use.registerClass).has(other.start) &&
        std::ranges::equal(other.units, use.units))
      return &other;
  return nullptr;
}

/// A tuple that is scattered, and will be needed whole again, stays where it is first put together.
void Assigner::adoptPlace(const Access& use, unsigned start) {
  TupleId id = affinities_[use.units[0]].tuple;
  if (!id || use.fixed != kNowhere || use.partner >= 0 ||
      affinities_[id].size != use.units.size() || affinities_[id].end <= position_)
    return;
  // It may have to go back at the end of the block.
  constexpr uint32_t kLongBlock = 48;
  if (uint32_t last = affinities_.blockEnd(builder_.block);
      affinities_[id].end > last && last - position_ < kLongBlock)
    return;
  for (size_t i = 0; i < use.units.size(); ++i)
    if (affinities_[use.units[i]].tuple != id || affinities_[use.units[i]].offset != i)
      return;
  affinities_[id].start = start;
}

void Assigner::placeUse(Access& use, unsigned start) {
  use.start = start;
  for (size_t i = 0; i < use.units.size(); ++i) {
    Unit unit = use.units[i];
    unsigned r = start + i;
    unsigned location = states_[unit].location;
    bool isOverwritten = use.partner >= 0 || accesses_.clobbers.has(r);
    if (location == r && isOverwritten && !isDying(unit)) {
      lift(unit);
    } else if (location != r) {
      if (read_.has(r))
        outOfRegisters();
      if (occupants_[r])
        lift(occupants_[r]);
      // A unit that lives on keeps its own register, unless this is the tuple it belongs in.
      const Preference& preference = affinities_[unit];
      bool belongsHere = plannedPlace(unit) != kNowhere
                             ? plannedPlace(unit) == r
                             : use.fixed == kNowhere && preference.tuple &&
                                   preference.offset >= i &&
                                   affinities_[preference.tuple].start == r - preference.offset;
      if (read_.has(location) ||
          (!isDying(unit) && (isOverwritten || (location != kNowhere && !belongsHere)))) {
        copies_.push_back({registerOperand(r), originOf(unit)});
      } else {
        lift(unit);
        occupy(r, unit);
      }
    }
    read_.add(r);
    written_.add(r);
    if (!occupants_[r] || isDying(occupants_[r]))
      released_.add(r);
  }
}

/// To move what a load has yet to write means waiting for it, and for all the loads before it.
unsigned Assigner::waitToMove(unsigned r) const {
  return arrivals_[r] - std::min(arrivals_[r], position_);
}

/// The registers among `usable` that take the fewest moves to clear for an operand.
unsigned Assigner::cheapestWindow(const Access& access, RegisterSet usable, bool isDef) {
  unsigned count = access.units.size();
  RegisterSet open = (free_ - read_ - results_) & registersOf(access.registerClass);
  while ((open & usable_).count() < count && widen()) {
  }
  if (count == 1 && (usable & usable_ & free_).empty())
    if (unsigned victim = bestVictim(usable & usable_); victim != RegisterSet::kNone)
      return victim;
  constexpr unsigned kCopy = 4;
  constexpr unsigned kDisplace = 8;
  unsigned best = RegisterSet::kNone;
  unsigned bestCost = UINT32_MAX;
  do {
    (usable & usable_).runs(count, alignmentOf(count)).forEach([&](unsigned start) {
      unsigned cost = 0;
      for (unsigned i = 0; i < count; ++i) {
        Unit occupant = occupants_[start + i];
        if (!isDef && occupant == access.units[i] && (access.partner < 0 || isDying(occupant)))
          continue;
        cost += kCopy + (occupant && !released_.has(start + i)
                             ? kDisplace + bool(affinities_[occupant].tuple) + waitToMove(start + i)
                             : reserved_.has(start + i));
      }
      if (cost < bestCost) {
        best = start;
        bestCost = cost;
      }
    });
  } while (best == RegisterSet::kNone && widen());
  if (best == RegisterSet::kNone)
    outOfRegisters();
  return best;
}

/// With few registers, operands that stay where they are can leave no room for another tuple.
bool Assigner::mustPackUses(RegisterSet usable) const {
  constexpr unsigned kLongestRun = 64;
  unsigned missing = 0;
  unsigned tuples = 0;
  usable = usable & registersOf(RegisterClass::Plain);
  for (const Access& use : accesses_.uses) {
    if (isInPlace(use)) {
      usable = usable - RegisterSet::range(states_[use.units[0]].location, use.units.size());
    } else if (use.start == kNowhere && use.units.size() > 1) {
      missing += use.units.size();
      ++tuples;
    }
  }
  // Each tuple that goes where it likes may cut the run in two.
  unsigned needed = std::min(missing * tuples, kLongestRun);
  return needed > 0 && usable.runs(needed, alignmentOf(needed)).empty();
}

/// Or for a wide result that may share no register with a source.
bool Assigner::usesCrowdOutResult(RegisterSet usable) const {
  if (accesses_.defs.empty())
    return false;
  const Access& def = accesses_.defs[0];
  if (!def.earlyClobber || def.partner >= 0 || def.fixed != kNowhere || def.units.size() <= 2)
    return false;
  usable = usable & registersOf(def.registerClass);
  for (const Access& use : accesses_.uses) {
    if (!isInPlace(use)) // It may be put anywhere.
      return nextUses_ && usable.runs(2 * def.units.size() + 4, 4).empty();
    usable = usable - RegisterSet::range(states_[use.units[0]].location, use.units.size());
  }
  return usable.runs(def.units.size(), alignmentOf(def.units.size())).empty();
}

void Assigner::placeUses() {
  RegisterSet fixedResults;
  if (accesses_.isConstrained) {
    for (Access& use : accesses_.uses)
      if (use.fixed != kNowhere)
        placeUse(use, use.fixed);
    for (const Access& def : accesses_.defs)
      if (def.fixed != kNowhere)
        fixedResults |= RegisterSet::range(def.fixed, def.units.size());
  }
  // A call may read what it clobbers, but inline assembly may not.
  RegisterSet forbidden =
      inst_->opcode == INLINEASM ? accesses_.clobbers | fixedResults : RegisterSet();
  // A matrix product's factors may not share registers with its accumulator.
  auto place = [&](Access& use, unsigned start) {
    placeUse(use, start);
    if (use.partner >= 0 && accesses_.defs[use.partner].earlyClobber)
      forbidden |= RegisterSet::range(start, use.units.size());
  };
  // Tied operands, then tuples, have the first claim on where their units are.
  bool packsAll = usesCrowdOutResult(allocatable_ - read_ - forbidden);
  bool packs = packsAll || (nextUses_ && mustPackUses(allocatable_ - read_ - forbidden));
  bool allPlaced = !packs;
  for (bool tied : {true, false}) {
    for (Access& use : accesses_.uses) {
      if (packs || use.start != kNowhere || (use.partner >= 0) != tied)
        continue;
      unsigned start = states_[use.units[0]].location;
      if (isInPlace(use) && (!tied || !strays(use)) &&
          (forbidden.empty() ||
           (forbidden & RegisterSet::range(start, use.units.size())).empty()) &&
          (allPlaced || use.units.size() > 1))
        place(use, start);
      else
        allPlaced = false;
    }
  }
  while (!allPlaced) {
    Access* widest = nullptr;
    for (Access& use : accesses_.uses)
      if (use.start == kNowhere && (!widest || use.units.size() > widest->units.size()))
        widest = &use;
    if (!widest)
      break;
    if (const Access* twin = placedTwin(*widest)) {
      widest->start = twin->start;
      continue;
    }
    unsigned start = states_[widest->units[0]].location;
    RegisterSet usable = (allocatable_ - read_ - forbidden) & registersOf(widest->registerClass);
    if (unsigned count = widest->units.size(); packsAll || (packs && count > 1)) {
      start = usable.runs(count, alignmentOf(count)).first();
      if (start == kNowhere)
        outOfRegisters();
    } else if (isInPlace(*widest) && !strays(*widest) &&
               (forbidden & RegisterSet::range(start, widest->units.size())).empty()) {
      // It stays.
    } else if (start = plannedPlace(*widest); !suits(*widest, start, usable)) {
      bool isAbsent = std::ranges::none_of(widest->units, [&](Unit unit) {
        return registersOf(widest->registerClass).has(states_[unit].location);
      });
      start = widest->partner >= 0 ? choose(accesses_.defs[widest->partner].units, usable & free_)
              : isAbsent           ? choose(widest->units, usable & free_)
                                   : kNowhere;
      if (start == kNowhere)
        start = cheapestWindow(*widest, usable, false);
      adoptPlace(*widest, start);
    }
    place(*widest, start);
  }
}

void Assigner::placeDef(Access& def, unsigned start) {
  def.start = start;
  for (unsigned r = start; r < start + def.units.size(); ++r) {
    if (occupants_[r] && !released_.has(r)) {
      if (read_.has(r))
        copies_.push_back({registerOperand(r), originOf(occupants_[r])});
      lift(occupants_[r]);
    }
    results_.add(r);
  }
}

void Assigner::placeDefs() {
  for (Access& def : accesses_.defs)
    if (def.fixed != kNowhere || def.partner >= 0)
      placeDef(def, def.partner >= 0 ? accesses_.uses[def.partner].start : def.fixed);
  for (Access& def : accesses_.defs) {
    if (def.start != kNowhere)
      continue;
    RegisterSet allowed =
        (allocatable_ - results_ - accesses_.clobbers) & registersOf(def.registerClass);
    RegisterSet usable = allowed - (def.earlyClobber ? read_ : read_ - released_);
    if (unsigned planned = plan_ ? plan_->placeOf(def.units) : kNowhere;
        suits(def, planned, usable)) {
      placeDef(def, planned);
      continue;
    }
    RegisterSet open = usable & (free_ | released_);
    // A carry that nothing reads is thrown away, unless VCC is there for the shorter encoding.
    if (def.operand == inst_->operandData + 1 && inst_->is(OpcodeFlag::Valu) &&
        file_ == RegisterFile::Scalar && isDying(def.units[0]) &&
        !states_[def.units[0]].isSpilled &&
        !(hasShortForm(inst_->opcode, function_.target) &&
          open.hasAll(reg::kVccLo, def.units.size())) &&
        function_.target.generation() >= Generation::Gfx10) {
      *def.operand = physical(reg::kNull, def.units.size());
      def.units = {};
      continue;
    }
    unsigned start = RegisterSet::kNone;
    if (hasAccumulatingForm(inst_->opcode, function_.target)) {
      const Access& addend = accesses_.uses.empty() ? def : accesses_.uses.back();
      bool replacesAddend = addend.operand == inst_->operandData + 3 &&
                            open.hasAll(addend.start, def.units.size()) &&
                            !affinities_[def.units[0]].crossesCall;
      start = preferred(def.units, open, replacesAddend ? addend.start : kNowhere);
    }
    if (isReplayable(function_.target, *inst_))
      start = chooseForLoad(def, open);
    if (start == kNowhere)
      start = choose(def.units, open);
    // If sources that live on leave no room between them, the result overwrites a copy of some.
    if (start == kNowhere && !def.earlyClobber &&
        usable.runs(def.units.size(), alignmentOf(def.units.size())).empty())
      usable = allowed;
    placeDef(def, start != kNowhere ? start : cheapestWindow(def, usable, true));
  }
}

/// Finds a place for each unit that has been pushed out of its own.
void Assigner::rehome() {
  if (accesses_.isConstrained)
    (accesses_.clobbers - released_).forEach([&](unsigned r) {
      if (occupants_[r])
        lift(occupants_[r]);
    });
  RegisterSet usable = allocatable_ - read_ - results_ - accesses_.clobbers;
  for (uint32_t i = 0; i < moved_.size(); ++i) {
    Unit unit = moved_[i].unit;
    if (states_[unit].location != kNowhere || isDying(unit) || !moved_[i].origin.isRegister() ||
        states_[unit].stamp == kEvicted)
      continue;
    unsigned r = units_[unit].isRematerializable ? kNowhere : choose({&unit, 1}, usable & free_);
    while (r == kNowhere && !units_[unit].isRematerializable && widen())
      r = choose({&unit, 1}, usable & free_);
    if (r == kNowhere && !units_[unit].isRematerializable) {
      r = bestVictim(usable);
      if (r != kNowhere && evictionWorth(occupants_[r]) > evictionWorth(unit)) {
        states_[occupants_[r]].stamp = kEvicted;
        lift(occupants_[r]);
      } else {
        r = kNowhere;
      }
    }
    if (r != kNowhere)
      occupy(r, unit);
  }
  for (auto [unit, origin] : moved_) {
    if (states_[unit].location != kNowhere)
      copies_.push_back({placeOf(unit), origin});
    else if (!isDying(unit))
      markSpilled(unit);
    if (states_[unit].stamp == kEvicted)
      states_[unit].stamp = 0;
  }
  moved_.clear();
}

/// The calling convention may pass a pointer in an odd pair, which no instruction could read.
void Assigner::alignInputs() {
  for (unsigned r = 1; alignmentOf(2) == 2 && r + 1 < RegisterSet::kSize; r += 2) {
    std::array<Unit, 2> pair = {occupants_[r], occupants_[r + 1]};
    TupleId id = pair[0] && pair[1] ? affinities_[pair[0]].tuple : TupleId();
    if (!id || affinities_[id].size != 2 || affinities_[pair[1]].tuple != id ||
        affinities_[pair[0]].offset != 0 || affinities_[pair[1]].offset != 1)
      continue;
    unsigned start = affinities_[id].start = firstFit(free_, 2, 2, affinities_[id].crossesCall);
    if (start == kNowhere)
      return;
    copier_.emit({{registerOperand(start), registerOperand(r)},
                  {registerOperand(start + 1), registerOperand(r + 1)}});
    for (unsigned i = 0; i < 2; ++i) {
      vacate(r + i);
      occupy(start + i, pair[i]);
    }
  }
}

void Assigner::define(InstId id, std::span<const Unit> units, unsigned start) {
  for (size_t i = 0; i < units.size(); ++i) {
    auto r = static_cast<uint16_t>(start + i);
    anchorTuple(r, units[i]);
    occupy(r, units[i]);
    lastResult_ = states_[units[i]].home = r;
    if (function_[id].opcode != IMPLICIT_DEF)
      definitions_.push_back({units[i], id, builder_.block, r});
  }
}

/// The short way for most instructions: one that has nothing in this file, or an ALU operation with
/// no constraint, whose sources are in place and whose result finds room.
bool Assigner::assignPlainly(InstId id) {
  Inst& inst = function_[id];
  const OpcodeInfo& row = info(inst.opcode);
  if (row.format == Format::Pseudo || (inst.defCount > 0 && inst[0] == physical(reg::kM0)))
    return false;
  if (!units_.touches(id, file_)) {
    builder_.append(id);
    return true;
  }
  constexpr unsigned kMaxOperands = 4;
  if (!row.flags.hasAny({OpcodeFlag::Salu, OpcodeFlag::Valu}) || inst.defCount > 1 ||
      inst.operandCount != row.operandCount || inst.operandCount > kMaxOperands)
    return false;
  std::span<const OperandInfo> table = operandInfo(inst.opcode);
  std::array<uint16_t, kMaxOperands> starts;
  starts.fill(kNowhere);
  RegisterSet open = free_ & registersOf(RegisterClass::Plain);
  for (unsigned i = inst.defCount; i < inst.operandCount; ++i) {
    if (!inst[i].isValue() || units_.fileOf(inst[i]) != file_)
      continue;
    std::span<const Unit> units = units_.of(inst[i]);
    starts[i] = states_[units[0]].location;
    if (table[i].tied || starts[i] >= RegisterSet::kFirstAgpr ||
        table[i].operandClass == OperandClass::Agpr ||
        (units.size() > 1 && !isInPlace({&inst[i], units})))
      return false;
    for (Unit unit : units)
      if (isDying(unit) && allocatable_.has(states_[unit].location))
        open.add(states_[unit].location);
  }
  std::span<const Unit> results = units_.defs(id, file_);
  if (!results.empty()) {
    if (table[0].earlyClobber || table[0].operandClass == OperandClass::Agpr)
      return false;
    if (table[0].operandClass == OperandClass::LaneMask && function_.target.runsInTwoPasses())
      open = free_;
    if (plan_) {
      starts[0] = plan_->placeOf(results);
      if (!suits({&inst[0], results}, starts[0], open))
        return false;
    } else if (hasAccumulatingForm(inst.opcode, function_.target)) {
      bool replacesAddend =
          open.hasAll(starts[3], results.size()) && !affinities_[results[0]].crossesCall;
      starts[0] = preferred(results, open, replacesAddend ? starts[3] : kNowhere);
    }
    if (starts[0] == kNowhere && (starts[0] = choose(results, open)) == kNowhere)
      return false;
  }
  for (unsigned i = 0; i < inst.operandCount; ++i)
    if (starts[i] != kNowhere)
      inst[i] = registerOperand(starts[i], units_.of(inst[i]).size()).with(inst[i].flags);
  for (Unit unit : units_.uses(id, file_))
    if (isDying(unit))
      release(unit);
  builder_.append(id);
  define(id, results, starts[0]);
  readByClause_ = {};
  return true;
}

void Assigner::assign(InstId id) {
  Inst& inst = function_[id];
  accesses_.collect(function_, units_, rules_, inst, file_);
  if (accesses_.defs.empty() && accesses_.uses.empty() && !accesses_.isConstrained)
    return builder_.append(id);
  inst_ = &inst;
  read_ = released_ = results_ = {};
  placeUses();
  placeDefs();
  readByClause_ = isReplayable(function_.target, inst) ? readByClause_ | read_ : RegisterSet();
  if (!moved_.empty() || accesses_.isConstrained)
    rehome();
  if (!copies_.empty()) {
    copies_.erase(std::remove_if(copies_.begin(), copies_.end(),
                                 [](const Copy& copy) {
                                   return copy.source.isNone() || copy.source == copy.destination;
                                 }),
                  copies_.end());
    builder_.location = inst.location;
    copier_.emit(std::move(copies_));
    copies_.clear();
  }
  builder_.append(id);

  auto rewrite = [&](const Access& access) {
    *access.operand =
        access.operand->has(OperandFlag::Implicit)
            ? Operand()
            : registerOperand(access.start, access.units.size()).with(access.operand->flags);
  };
  for (const Access& use : accesses_.uses) {
    rewrite(use);
    for (Unit unit : use.units)
      if (isDying(unit))
        release(unit);
  }
  for (const Access& def : accesses_.defs) {
    if (def.units.empty())
      continue;
    rewrite(def);
    define(id, def.units, def.start);
    if (file_ == RegisterFile::Vector && inst.is(OpcodeFlag::MayLoad))
      std::fill_n(&arrivals_[def.start], def.units.size(),
                  position_ + timingOf(inst.opcode, function_.target).latency);
  }
  written_ |= inst.opcode == INLINEASM ? accesses_.clobbers : RegisterSet();
}

} // namespace swell
