// Advances a clock for each wave. The latencies are the opcode table's; the rates are those that
// the ISA manuals give for each class of instruction.
#include "emulator/timer.h"

#include "asm/wait_fields.h"
#include "emulator/step.h"

#include <algorithm>

namespace swell::emulator {
namespace {

constexpr unsigned kTakenBranchCycles = 16;
constexpr unsigned kCyclesPerMatrixPass = 4;
constexpr unsigned kQuarterRate = 4;
constexpr unsigned kDelayBits = 4;

bool isRdna(const Wave& wave) {
  return wave.target().atLeast(Generation::Gfx10);
}

/// Before GFX10 a wave has a turn to issue in every fourth cycle.
unsigned slotOf(const Wave& wave) {
  return isRdna(wave) ? 1 : 4;
}

/// How many times as long as a 32-bit addition it keeps its unit busy.
unsigned slownessOf(Opcode opcode, const Subtarget& target) {
  const auto isAsSlowAs = [&](Opcode other) { return info(opcode).latency >= info(other).latency; };
  const bool rdna = target.atLeast(Generation::Gfx10);
  if (has(opcode, OpcodeFlag::Matrix))
    return info(opcode).latency;
  if (isAsSlowAs(Opcode::V_RCP_F64_e64))
    return rdna ? 32 : 8;
  if (isAsSlowAs(Opcode::V_FMA_F64_e64))
    return rdna ? 16 : target.has(Feature::Gfx90aInsts) ? 1 : kQuarterRate;
  if (isAsSlowAs(Opcode::V_MUL_LO_U32_e64))
    return kQuarterRate;
  return isAsSlowAs(Opcode::V_LSHLREV_B64_e64) ? 2 : 1;
}

uint64_t sourcesReady(std::span<const uint64_t> ready, const Step& step) {
  uint64_t time = 0;
  const auto read = [&](unsigned number) { time = std::max(time, ready[number]); };
  for (const Step* half = &step; half != nullptr; half = half->partner) {
    for (const Location& source : half->sources)
      forEachRegister(source, read);
    forEachRegister(half->maskSource, read);
  }
  constexpr std::pair<OpcodeFlag, unsigned> kImplicit[] = {
      {OpcodeFlag::ReadsVcc, kVcc}, {OpcodeFlag::ReadsScc, kScc}, {OpcodeFlag::ReadsExec, kExec}};
  for (const auto& [flag, number] : kImplicit)
    if (has(step.opcode, flag) && (number != kExec || step.unit == Unit::Control))
      read(number);
  return time;
}

void pushFront(std::span<uint64_t> history, uint64_t time) {
  std::shift_right(history.begin(), history.end(), 1);
  history[0] = time;
}

} // namespace

void Timer::groupStarted(WorkGroup& group) {
  groups_[&group].clocks.resize(group.waves.size());
}

void Timer::groupEnded(WorkGroup& group) {
  groups_.erase(&group);
  lastKey_ = nullptr;
}

Timer::Group& Timer::groupOf(const Wave& wave) {
  if (wave.group != lastKey_)
    last_ = &groups_[lastKey_ = wave.group];
  return *last_;
}

void Timer::waitUntil(Clock& clock, uint64_t time, Cause cause) {
  if (time <= clock.now)
    return;
  cycles_[static_cast<size_t>(cause)] += time - clock.now;
  clock.now = time;
}

void Timer::applyDelays(Clock& clock) {
  for (const unsigned code : {delay::kFirst.get(clock.delays), unsigned{clock.secondDelay}}) {
    uint64_t time = 0;
    if (code > delay::kSaluCycles)
      time = clock.scalar;
    else if (code > delay::kTranscendental && code < delay::kSaluCycles)
      time = clock.transcendental[code - delay::kTranscendental - 1];
    else if (code > delay::kValu && code <= delay::kTranscendental)
      time = clock.vector[code - 1];
    waitUntil(clock, time, Cause::Dependency);
  }
  clock.delays >>= kDelayBits;
  clock.secondDelay = 0;
}

void Timer::issueAlu(Clock& clock, const Wave& wave, const Step& step) {
  const Subtarget& target = wave.target();
  const bool isVector = step.unit != Unit::Scalar;
  const bool isTranscendental = has(step.opcode, OpcodeFlag::Transcendental);
  unsigned cost = slotOf(wave);
  if (has(step.opcode, OpcodeFlag::Mfma)) {
    waitUntil(clock, clock.sideUnit, Cause::Issue);
    clock.sideUnit = clock.now + kCyclesPerMatrixPass * matrixPasses(step.opcode, target);
  } else if (isVector) {
    const unsigned slowness = slownessOf(step.opcode, target);
    cost *= isRdna(wave) ? wave.laneCount / 32 : 1;
    if (isRdna(wave) && isTranscendental && slowness == kQuarterRate) {
      waitUntil(clock, clock.sideUnit, Cause::Issue);
      clock.sideUnit = clock.now + uint64_t{cost} * slowness;
    } else {
      cost *= slowness;
    }
  }
  // Before GFX10 a result is ready at the wave's next turn, or else s_nop must cover it.
  const uint64_t ready = isRdna(wave) ? clock.now + info(step.opcode).latency : 0;
  waitUntil(clock, clock.now + cost, Cause::Issue);
  const auto write = [&](unsigned number) {
    clock.ready[number] = ready;
    if (isVector && number < kFirstVgpr)
      clock.vectorToScalar = ready;
  };
  for (const Step* half = &step; half != nullptr; half = half->partner) {
    forEachRegister(half->result, write);
    forEachRegister(half->maskResult, write);
  }
  if (has(step.opcode, OpcodeFlag::WritesScc))
    write(kScc);
  if (has(step.opcode, OpcodeFlag::WritesExec))
    write(kExec);
  if (!isVector) {
    clock.scalar = ready;
    return;
  }
  clock.anyVector = std::max(clock.anyVector, ready);
  pushFront(isTranscendental ? std::span<uint64_t>(clock.transcendental) : clock.vector, ready);
}

void Timer::issueControl(Clock& clock, const Wave& wave, const Step& step) {
  const auto immediate = static_cast<unsigned>(step.immediate);
  unsigned slots = 1;
  switch (step.opcode) {
  case Opcode::S_NOP:
    slots += immediate & lowBits(4);
    break;
  case Opcode::S_CLAUSE:
    return;
  case Opcode::S_DELAY_ALU: {
    const unsigned skip = delay::kSkip.get(immediate);
    const unsigned second = delay::kSecond.get(immediate);
    clock.delays = delay::kFirst.get(immediate) | (skip != 0 ? second << (kDelayBits * skip) : 0);
    clock.secondDelay = skip == 0 ? second : 0;
    return;
  }
  case Opcode::S_WAITCNT_DEPCTR:
    if (depctr::kValuVgprWrites.get(immediate) == 0)
      waitUntil(clock, clock.anyVector, Cause::Dependency);
    if (depctr::kValuSgprWrites.get(immediate) == 0 || depctr::kValuVccWrites.get(immediate) == 0)
      waitUntil(clock, clock.vectorToScalar, Cause::Dependency);
    if (depctr::kSaluSgprWrites.get(immediate) == 0)
      waitUntil(clock, clock.scalar, Cause::Dependency);
    break;
  default:
    break;
  }
  waitUntil(clock, clock.now + uint64_t{slots} * slotOf(wave), Cause::Issue);
}

void Timer::before(Wave& wave, const Step& step) {
  Group& group = groupOf(wave);
  Clock& clock = group.clocks[wave.index];
  if (clock.barriersPassed != wave.barriersPassed) {
    clock.barriersPassed = wave.barriersPassed;
    waitUntil(clock, group.arrivals[wave.barriersPassed % 2], Cause::Barrier);
  }
  const bool isVector = step.unit == Unit::Vector || step.unit == Unit::Dual;
  if (isRdna(wave)) {
    if (step.opcode != Opcode::S_DELAY_ALU)
      applyDelays(clock);
    const uint64_t stall = std::max(sourcesReady(clock.ready, step), clock.now) - clock.now;
    waitUntil(clock, clock.now + stall, Cause::Dependency);
    // From GFX11 a stall that no s_delay_alu announced holds the VALU, so another wave loses it
    // too.
    if (isVector && wave.target().atLeast(Generation::Gfx11))
      cycles_[static_cast<size_t>(Cause::Undeclared)] += stall;
  }
  if (isVector || step.unit == Unit::Scalar)
    issueAlu(clock, wave, step);
  else
    issueControl(clock, wave, step);
}

/// The wave's own counters know which queue an access joined, and what a wait has proved finished.
void Timer::followCounters(Clock& clock, const Wave& wave, const Step& step) {
  const uint64_t finish = clock.now + info(step.opcode).latency;
  for (const Queue queue : {Queue::Load, Queue::Sample, Queue::Store, Queue::Lds, Queue::Scalar}) {
    Counter& counter = clock.counters[static_cast<size_t>(queue)];
    const auto finishOf = [&](uint64_t ticket) -> uint64_t& {
      return counter.ordered[ticket % counter.ordered.size()];
    };
    for (; counter.issued < wave.counters.issued(queue); ++counter.issued)
      finishOf(counter.issued + 1) = std::max(finishOf(counter.issued), finish);
    if (queue == Queue::Scalar
            ? step.unit == Unit::ScalarMemory
            : queue == Queue::Load && !isRdna(wave) && info(step.opcode).format == Format::Flat)
      counter.unordered = finish;
    waitUntil(clock, finishOf(wave.counters.finished(queue)), Cause::Memory);
    if (counter.emptied != wave.counters.timesEmptied(queue)) {
      counter.emptied = wave.counters.timesEmptied(queue);
      waitUntil(clock, counter.unordered, Cause::Memory);
    }
  }
}

void Timer::after(Wave& wave, const Step& step) {
  if (step.unit == Unit::Scalar || step.unit == Unit::Vector || step.unit == Unit::Dual)
    return;
  Group& group = groupOf(wave);
  Clock& clock = group.clocks[wave.index];
  followCounters(clock, wave, step);
  if (wave.next != wave.address + step.size)
    waitUntil(clock, clock.now + kTakenBranchCycles, Cause::Branch);
  if (step.opcode == Opcode::S_BARRIER || step.opcode == Opcode::S_BARRIER_SIGNAL_IMM ||
      step.opcode == Opcode::S_BARRIER_SIGNAL_ISFIRST_IMM) {
    uint64_t& arrival = group.arrivals[wave.barriers % 2];
    arrival = std::max(arrival, clock.now);
  }
}

} // namespace swell::emulator
