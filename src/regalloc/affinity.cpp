#include "regalloc/affinity.h"

#include <algorithm>

namespace swell {

using enum Opcode;

Affinities::Affinities(const Function& function, const RegisterRules& rules,
                       const RegisterUnits& units, const Liveness& liveness,
                       const LoopForest& loops)
    : target_(function.target), rules_(rules), units_(units), instCount_(function.instCount()),
      preferences_(units.size()) {
  uint32_t position = 0;
  for (BlockId block : function.blocks.ids()) {
    blockStarts_.push_back(position);
    for (InstId id : function[block].insts)
      visit(function[id], position++);
    for (RegisterFile file : kRegisterFiles) {
      for (const PhiInput& input : liveness.phiInputs(file, block)) {
        Preference& phi = preferences_[input.phi];
        phi.start = std::min(phi.start, position - 1);
        phi.end = std::max(phi.end, position - 1);
        if (!input.source)
          continue;
        // A copy on a back edge costs more than one on the way out.
        Preference& source = preferences_[input.source];
        source.end = std::max(source.end, position - 1);
        Unit other = input.phi;
        if (!source.successor || input.successor <= block)
          std::swap(source.successor, other);
        source.partner = other ? other : source.partner;
        if (!phi.partner && (input.successor <= block || source.start > phi.start))
          phi.partner = input.source;
      }
    }
  }
  blockStarts_.push_back(position);
  extendOverLoops(liveness, loops);
  for (auto [source, result] : inPlace_)
    if (preferences_[source].end <= preferences_[result].start)
      preferences_[source].successor = result;
  for (const TupleUse& use : tupleUses_)
    if (!joinExisting(use))
      formTuple(use);
  markCallCrossings();
  yieldVcc();
}

void Affinities::visit(const Inst& inst, uint32_t position) {
  std::span<const OperandInfo> table = operandInfo(inst.opcode);
  if (inst.opcode == SI_CALL)
    calls_.push_back(position);
  if (inst.is(OpcodeFlag::ReadsVcc))
    vccReads_.push_back(position);
  for (unsigned i = 0; i < (inst.isPhi() ? 1 : inst.operandCount); ++i) {
    Operand operand = inst[i];
    if (!operand.isValue())
      continue;
    std::span<const Unit> units = units_.of(operand);
    bool isDef = i < inst.defCount || operand.has(OperandFlag::ImplicitDef);
    // The 32-bit encodings can only read and write a lane mask in VCC.
    bool wantsVcc = !isDef && i < table.size() && table[i].operandClass == OperandClass::LaneMask;
    wantsVcc |= isDef && hasShortForm(inst.opcode, target_) &&
                table[i].operandClass == OperandClass::LaneMask;
    for (size_t dword = 0; dword < units.size(); ++dword) {
      Preference& unit = preferences_[units[dword]];
      unit.start = std::min(unit.start, position);
      unit.end = std::max(unit.end, position);
      if (!isDef && operand.has(OperandFlag::Implicit))
        unit.fixed = inst[i + 1].reg() % reg::kVgpr0 + dword;
      else if (wantsVcc)
        unit.fixed = reg::kVccLo + dword;
    }
    if (units.size() > 1 && isDef && !preferences_[units[0]].tuple) {
      TupleId tuple = addTuple(units.size());
      for (size_t dword = 0; dword < units.size(); ++dword) {
        preferences_[units[dword]].tuple = tuple;
        preferences_[units[dword]].offset = dword;
      }
    }
    if (units.size() > 1)
      tupleUses_.push_back({units, position});
    bool isAddend = i == 3 && hasAccumulatingForm(inst.opcode, target_) &&
                    units_.fileOf(operand) == RegisterFile::Vector;
    if (isAddend || tiedResult(inst, i) >= 0)
      for (size_t dword = 0; dword < units.size(); ++dword)
        inPlace_.emplace_back(units[dword], units_.of(inst[0])[dword]);
  }
}

void Affinities::extendOverLoops(const Liveness& liveness, const LoopForest& loops) {
  for (LoopId loop : loops.ids())
    for (RegisterFile file : kRegisterFiles)
      for (Unit unit : liveness.liveIn(file, loops[loop].header))
        preferences_[unit].end = std::max(preferences_[unit].end, blockEnd(loops[loop].last));
  for (Unit unit : liveness.unlisted())
    preferences_[unit].end = blockStarts_.back();
}

void Affinities::markCallCrossings() {
  if (calls_.empty())
    return;
  for (Preference& unit : preferences_) {
    auto call = std::upper_bound(calls_.begin(), calls_.end(), unit.start);
    unit.crossesCall = call != calls_.end() && *call < unit.end;
    if (unit.crossesCall && unit.tuple)
      tuples_[unit.tuple].crossesCall = true;
  }
}

/// A mask that lives across an instruction that must have another in VCC would be pushed out.
void Affinities::yieldVcc() {
  if (vccReads_.empty())
    return;
  for (Unit unit : preferences_.ids()) {
    Preference& mask = preferences_[unit];
    if (units_[unit].file != RegisterFile::Scalar ||
        (mask.fixed != reg::kVccLo && mask.fixed != reg::kVccHi))
      continue;
    auto read = std::ranges::upper_bound(vccReads_, mask.start);
    if (read != vccReads_.end() && *read < mask.end)
      mask.fixed = RegisterSet::kNone;
  }
}

TupleId Affinities::addTuple(unsigned size) {
  TupleId tuple = tuples_.add(
      {.firstSlot = static_cast<uint32_t>(slotEnds_.size()), .size = static_cast<uint8_t>(size)});
  slotEnds_.resize(slotEnds_.size() + size);
  return tuple;
}

void Affinities::join(Unit unit, TupleId tuple, unsigned offset) {
  Preference& preference = preferences_[unit];
  preference.tuple = tuple;
  preference.offset = offset;
  uint32_t& end = slotEnds_[tuples_[tuple].firstSlot + offset];
  end = std::max(end, preference.end);
}

/// Succeeds if the operand fits in the tuple that one of its units is in: each other unit is there
/// already, or is written after its place falls empty, or belongs elsewhere and can be copied in.
bool Affinities::joinExisting(const TupleUse& use) {
  unsigned count = use.units.size();
  for (unsigned anchor = 0; anchor < count; ++anchor) {
    const Preference& held = preferences_[use.units[anchor]];
    TupleId tuple = held.tuple;
    unsigned first = held.offset - anchor;
    if (!tuple || held.offset < anchor || first + count > tuples_[tuple].size ||
        first % rules_.alignment(units_[use.units[0]].file, count) != 0)
      continue;
    bool fits = true;
    for (unsigned i = 0; i < count && fits; ++i) {
      const Preference& unit = preferences_[use.units[i]];
      uint32_t vacated = slotEnds_[tuples_[tuple].firstSlot + first + i];
      fits = (unit.tuple == tuple && unit.offset == first + i) ||
             vacated <= (unit.tuple ? use.position - 1 : unit.start);
    }
    if (!fits)
      continue;
    for (unsigned i = 0; i < count; ++i) {
      const Preference& unit = preferences_[use.units[i]];
      if (!unit.tuple || (unit.tuple == tuple && unit.offset == first + i))
        join(use.units[i], tuple, first + i);
    }
    tuples_[tuple].end = std::max(tuples_[tuple].end, use.position);
    return true;
  }
  return false;
}

/// The new tuple takes over the smaller ones that it holds whole.
void Affinities::formTuple(const TupleUse& use) {
  unsigned count = use.units.size();
  TupleId tuple = addTuple(count);
  tuples_[tuple].end = use.position;
  for (unsigned i = 0; i < count; ++i) {
    TupleId inner = preferences_[use.units[i]].tuple;
    unsigned size = inner ? tuples_[inner].size : 1;
    bool isWhole = inner != tuple && i + size <= count &&
                   i % rules_.alignment(units_[use.units[i]].file, size) == 0;
    for (unsigned j = 0; inner && isWhole && j < size; ++j)
      isWhole = preferences_[use.units[i + j]].tuple == inner &&
                preferences_[use.units[i + j]].offset == j;
    for (unsigned j = 0; isWhole && j < size; ++j)
      join(use.units[i + j], tuple, i + j);
  }
}

} // namespace swell
