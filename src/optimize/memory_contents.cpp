#include "optimize/memory_contents.h"

#include "analysis/aliasing.h"
#include "optimize/properties.h"
#include "target/intrinsics.h"

namespace swell {
namespace {

using enum Opcode;

/// A query gives up after so many accesses, which keeps the pass linear.
constexpr size_t kMaxAccessesPassed = 32;
constexpr Region kRegions[] = {Region::Stack, Region::Lds, Region::Device};

} // namespace

void MemoryContents::clobber(Regions regions) {
  for (Region region : kRegions) {
    if (History& history = histories_[static_cast<size_t>(region)]; regions.has(region)) {
      history.writes.clear();
      history.reads.clear();
      history.clobberedAt = ++time_;
    }
  }
}

void MemoryContents::note(std::vector<Access> History::* list, MemoryId memory, Value pointer) {
  ++time_;
  for (Region region : kRegions)
    if (regionsOf(function_.memoryOperands[memory].space).has(region))
      (histories_[static_cast<size_t>(region)].*list).push_back({memory, pointer, time_});
}

bool MemoryContents::isTouchedSince(std::vector<Access> History::* list, uint32_t time,
                                    Value pointer, const MemoryOperand& memory) const {
  for (Region region : kRegions) {
    const History& history = histories_[static_cast<size_t>(region)];
    if (!regionsOf(memory.space).has(region))
      continue;
    if (history.clobberedAt > time)
      return true;
    const std::vector<Access>& accesses = history.*list;
    if (accesses.size() > kMaxAccessesPassed &&
        accesses[accesses.size() - kMaxAccessesPassed].time > time)
      return true;
    for (auto other = accesses.rbegin(); other != accesses.rend() && other->time > time; ++other)
      if (mayOverlap(function_, other->pointer, function_.memoryOperands[other->memory], pointer,
                     memory))
        return true;
  }
  return false;
}

void MemoryContents::record(const Inst& inst) {
  if (Regions regions = clobberedRegions(function_, inst); !regions.empty())
    clobber(regions);
  if (inst.is(OpcodeFlag::MayLoad) ||
      (inst.opcode == G_INTRINSIC && has(inst.intrinsic(), IntrinsicFlag::ReadsMemory)))
    unknownReadAt_ = ++time_;
}

void MemoryContents::enterLoop(const LoopEffects& effects, bool keepsScopes) {
  clobber(effects.clobbered);
  for (MemoryOperand store : effects.stores) {
    if (!keepsScopes)
      store.scopes = {};
    note(&History::writes, function_.memoryOperands.add(store), {});
  }
}

MemoryContents::Entry& MemoryContents::entryFor(Value pointer) {
  if (pointer.index >= entries_.size())
    entries_.resize(function_.values.capacity());
  return entries_[pointer];
}

/// An earlier value with the bits that are there now, if one is known.
Value MemoryContents::contents(Value pointer, const MemoryOperand& memory) {
  Entry entry = entryFor(pointer);
  if (!entry.inst)
    return {};
  const Inst& access = function_[entry.inst];
  const MemoryOperand& earlier = function_.memory(access);
  Value value = access[0].value();
  if (earlier.bits != memory.bits || function_.type(value).bits() != memory.bits ||
      memory.bits % 8 != 0 || !graph_.isDominatedBy(access.block) ||
      (!memory.has(MemoryFlag::Invariant) &&
       isTouchedSince(&History::writes, entry.time, pointer, memory)))
    return {};
  return value;
}

Value MemoryContents::load(Type type, Value pointer, const MemoryOperand& memory) {
  if (Value known = type.bits() == memory.bits ? contents(pointer, memory) : Value()) {
    // The earlier load now stands for this one too, wherever a later pass moves it.
    if (const Inst& earlier = function_[entryFor(pointer).inst]; earlier.opcode == G_LOAD)
      function_.memoryOperands[earlier.memory].typeTag.intersect(memory.typeTag);
    return builder_.makeCast(known, type);
  }
  Value result = builder_.load(type, pointer, memory);
  if (!memory.has(MemoryFlag::Invariant))
    note(&History::reads, function_.def(result).memory, pointer);
  entryFor(pointer) = {function_.values[result].def, time_};
  return result;
}

void MemoryContents::store(Value value, Value pointer, const MemoryOperand& memory) {
  // A stack object forgets what it holds when its lifetime starts again.
  if (function_.type(value).bits() == memory.bits && !regionsOf(memory.space).has(Region::Stack) &&
      contents(pointer, memory) == value)
    return;
  if (Entry entry = entryFor(pointer); entry.inst) {
    Inst& earlier = function_[entry.inst];
    if (earlier.opcode == G_STORE && earlier.block == builder_.block &&
        function_.memory(earlier).bits <= memory.bits && unknownReadAt_ < entry.time &&
        !isTouchedSince(&History::reads, entry.time, pointer, function_.memory(earlier)))
      earlier = {.opcode = KILL, .block = earlier.block};
  }
  builder_.store(value, pointer, memory);
  InstId id = function_[builder_.block].insts.back();
  note(&History::writes, function_[id].memory, pointer);
  entryFor(pointer) = {id, time_};
}

} // namespace swell
