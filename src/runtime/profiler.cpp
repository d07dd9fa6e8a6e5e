#include "runtime/profiler.h"

#include "emulator/lane_access.h"
#include "emulator/step.h"

#include <utility>

namespace swell::runtime {

void Profiler::groupStarted(emulator::WorkGroup& group) {
  timer_.groupStarted(group);
  ++groups_;
  waves_ += group.waves.size();
  ldsBytes_ = group.ldsSize;
}

void Profiler::groupEnded(emulator::WorkGroup& group) {
  timer_.groupEnded(group);
}

void Profiler::before(emulator::Wave& wave, const emulator::Step& step) {
  constexpr uint64_t kBarrierBytes = 4;
  timer_.before(wave, step);
  lds_.clear();
  global_.clear();
  // The timer learns how long a wave waited only when it goes on to the next instruction.
  const uint64_t atBarriers = timer_.cycles()[static_cast<size_t>(emulator::Cause::Barrier)];
  if (const uint64_t waited = atBarriers - std::exchange(chargedToBarriers_, atBarriers)) {
    costs_[wave.address - kBarrierBytes].cycles += waited;
    charged_ += waited;
  }
}

void Profiler::access(emulator::Wave&, const emulator::Access& access) {
  const emulator::Place& place = access.place;
  if (!place.lane || place.space == emulator::Space::Scratch)
    return;
  const bool isLds = place.space == emulator::Space::Lds;
  // An atomic is seen as a load and then as a store.
  const bool endsAtomic = access.stores && access.isAtomic;
  if (isLds)
    ldsUse_ = endsAtomic ? LdsUse::Atomic : access.stores ? LdsUse::Store : LdsUse::Load;
  if (!endsAtomic)
    (isLds ? lds_ : global_)
        .push_back(
            {place.address, static_cast<uint16_t>(access.size), static_cast<uint8_t>(*place.lane)});
}

void Profiler::after(emulator::Wave& wave, const emulator::Step& step) {
  timer_.after(wave, step);
  Cost& cost = costs_[wave.address];
  ++cost.instructions;
  const uint64_t cycles = timer_.total();
  cost.cycles += cycles - std::exchange(charged_, cycles);
  // A load to LDS lands during a later instruction, in consecutive banks.
  if (!lds_.empty() && step.transfer.bytes != 0 && !step.transfer.toLds) {
    const BankCost banks = bankCostOf(lds_, ldsUse_, wave.target());
    ++cost.ldsAccesses;
    cost.ldsCycles += banks.cycles;
    cost.bankConflicts += banks.conflicts;
  }
  if (!global_.empty()) {
    const SegmentCost touched = segmentCostOf(global_);
    ++cost.globalAccesses;
    cost.segments += touched.segments;
    cost.uncoalescedAccesses += touched.isUncoalesced ? 1 : 0;
    addToFootprint();
  }
}

void Profiler::addToFootprint() {
  uint64_t* bits = nullptr;
  uint64_t key = 0;
  for (const LaneAccess& access : global_) {
    const uint64_t segment = access.address / kSegmentBytes;
    if (bits == nullptr || segment / 64 != key)
      bits = &footprint_[key = segment / 64];
    *bits |= uint64_t{1} << segment % 64;
  }
}

uint64_t Profiler::distinctSegments() const {
  uint64_t count = 0;
  for (const auto& [key, bits] : footprint_)
    count += std::popcount(bits);
  return count;
}

Cost Profiler::total() const {
  Cost sum;
  for (const auto& [address, cost] : costs_)
    sum += cost;
  return sum;
}

} // namespace swell::runtime
