#include "finalize/wait.h"

#include "asm/wait_fields.h"
#include "target/opcode_facts.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

struct SplitWait {
  Opcode opcode, soft;
  Counter counter;
};
constexpr SplitWait kSplitWaits[] = {{S_WAIT_LOADCNT, S_WAIT_LOADCNT_soft, Loads},
                                     {S_WAIT_DSCNT, S_WAIT_DSCNT_soft, Lds},
                                     {S_WAIT_EXPCNT, None, Exports},
                                     {S_WAIT_SAMPLECNT, S_WAIT_SAMPLECNT_soft, Samples},
                                     {S_WAIT_KMCNT, S_WAIT_KMCNT_soft, Scalars}};

void emitSplit(Builder& builder, Wait wait, bool isSoft) {
  using namespace waitcnt;
  if (!isSoft && wait.counts[Lds] != swell::kNoWait) {
    bool withLoads = wait.counts[Loads] != swell::kNoWait;
    if (uint8_t& other = withLoads ? wait.counts[Loads] : wait.stores; other != swell::kNoWait) {
      unsigned counts = kCombinedMemory.with(wait.counts[Lds], other);
      builder.emit(withLoads ? S_WAIT_LOADCNT_DSCNT : S_WAIT_STORECNT_DSCNT, {}, {imm(counts)});
      other = wait.counts[Lds] = swell::kNoWait;
    }
  }
  auto emit = [&](Opcode opcode, unsigned count) {
    if (count != swell::kNoWait)
      builder.emit(opcode, {}, {imm(count)});
  };
  for (const SplitWait& row : kSplitWaits)
    emit(isSoft && row.soft != None ? row.soft : row.opcode, wait.counts[row.counter]);
  emit(isSoft ? S_WAIT_BVHCNT_soft : S_WAIT_BVHCNT, wait.rays);
  emit(isSoft ? S_WAIT_STORECNT_soft : S_WAIT_STORECNT, wait.stores);
}

} // namespace

unsigned largestCount(Counter counter, const Subtarget& target) {
  constexpr unsigned kLargestScalarCount = 31;
  waitcnt::Counts largest = waitcnt::largest(target.generation());
  return counter == Lds       ? largest.ldsAndScalar
         : counter == Exports ? largest.exports
         : counter == Scalars ? kLargestScalarCount
                              : largest.vectorMemory;
}

void Wait::needStores(const Subtarget& target) {
  (target.has(Feature::StoreCounter) ? stores : counts[Loads]) = 0;
}

void Wait::add(const Wait& other) {
  for (Counter counter : kCounters)
    need(counter, other.counts[counter]);
  stores = std::min(stores, other.stores);
  rays = std::min(rays, other.rays);
}

bool isSoftWait(Opcode opcode) {
  return has(opcode, Trait::SoftWait);
}

std::optional<Wait> readWait(const Inst& inst, const Subtarget& target) {
  Wait wait;
  auto need = [&](Counter counter, unsigned count) {
    if (count < largestCount(counter, target))
      wait.need(counter, count);
  };
  auto count = [&] { return std::min(inst.operands().back().payload, kNoWait); };
  switch (inst.opcode) {
  case S_WAITCNT:
  case S_WAITCNT_soft: {
    if (target.has(Feature::SplitCounters))
      return std::nullopt;
    waitcnt::Counts counts = waitcnt::unpack(inst[0].payload, target.generation());
    need(Loads, counts.vectorMemory);
    need(Lds, counts.ldsAndScalar);
    need(Exports, counts.exports);
    return wait;
  }
  case S_WAITCNT_VSCNT:
  case S_WAITCNT_VSCNT_soft:
    if (inst[0].reg() != reg::kNull)
      return std::nullopt;
    [[fallthrough]];
  case S_WAIT_STORECNT:
  case S_WAIT_STORECNT_soft:
    wait.stores = count();
    return wait;
  case S_WAIT_BVHCNT:
  case S_WAIT_BVHCNT_soft:
    wait.rays = count();
    return wait;
  case S_WAIT_LOADCNT_DSCNT:
  case S_WAIT_STORECNT_DSCNT:
    need(Lds, waitcnt::kCombinedLds.get(inst[0].payload));
    (inst.opcode == S_WAIT_LOADCNT_DSCNT ? wait.counts[Loads] : wait.stores) =
        waitcnt::kCombinedMemory.get(inst[0].payload);
    return wait;
  default:
    for (const SplitWait& row : kSplitWaits) {
      if (inst.opcode == row.opcode || inst.opcode == row.soft) {
        need(row.counter, count());
        return wait;
      }
    }
    return std::nullopt;
  }
}

void emitWait(Builder& builder, const Wait& wait, bool isSoft) {
  const Subtarget& target = builder.function.target;
  if (target.has(Feature::SplitCounters))
    return emitSplit(builder, wait, isSoft);
  auto count = [&](Counter counter) {
    return std::min<unsigned>(wait.counts[counter], largestCount(counter, target));
  };
  waitcnt::Counts counts{count(Loads), count(Exports), count(Lds)};
  if (counts != waitcnt::largest(target.generation()))
    builder.emit(isSoft ? S_WAITCNT_soft : S_WAITCNT, {},
                 {imm(waitcnt::pack(counts, target.generation()))});
  if (wait.stores != kNoWait)
    builder.emit(isSoft ? S_WAITCNT_VSCNT_soft : S_WAITCNT_VSCNT, {},
                 {physical(reg::kNull), imm(wait.stores)});
}

} // namespace swell
