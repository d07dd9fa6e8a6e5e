// Branches, calls, barriers, messages and the hardware registers.
#include "emulator/dispatch.h"
#include "emulator/execute_vector.h"
#include "emulator/fault.h"
#include "emulator/lane_access.h"
#include "emulator/step.h"

#include <algorithm>

namespace swell::emulator {
namespace {

using enum Opcode;

constexpr Field kRegisterId{0, 6};
constexpr Field kRegisterOffset{6, 5};
constexpr Field kRegisterSizeLessOne{11, 5};
constexpr uint32_t kModeRegister = 1;
constexpr uint32_t kPlaceRegister = 4;
constexpr uint32_t kAperturesRegister = 15;
constexpr uint32_t kFlatScratchRegister = 20;
constexpr uint32_t kChipletRegister = 20;
constexpr uint32_t kRdnaPlaceRegister = 23;
constexpr uint32_t kCyclesRegister = 29;
constexpr unsigned kCyclesBits = 20;
constexpr unsigned kApertureShift = 48;

constexpr Field kVgprIndex{0, 8};
constexpr Field kIndexedOperands{12, 4};
constexpr int16_t kWorkGroupBarrier = -1;

constexpr int32_t kDebugTrap = 3;
constexpr int32_t kInterrupt = 1;
constexpr int32_t kReleaseVgprs = 3;
constexpr int32_t kGetRealTime = 131;

bool always(const Wave&) {
  return true;
}
bool sccSet(const Wave& wave) {
  return wave.scalars[kScc] != 0;
}
template <unsigned Mask>
bool anyLane(const Wave& wave) {
  return wave.laneMask(Mask) != 0;
}

template <auto Test, bool Taken>
void branch(Wave& wave, const Step& step) {
  if (Test(wave) == Taken)
    wave.next += int64_t{step.immediate} * 4;
}

void saveAddress(Wave& wave, const Step& step) {
  wave.write(step.result, wave.next);
}

void jump(Wave& wave, const Step& step) {
  const uint64_t target = wave.read(step.sources[0]);
  saveAddress(wave, step);
  wave.next = target;
}

void call(Wave& wave, const Step& step) {
  saveAddress(wave, step);
  branch<always, true>(wave, step);
}

void arrive(Wave& wave) {
  ++wave.barriers;
  if (wave.group->waves.size() > 1) {
    wave.group->ldsReleases.barrier(wave, wave.ldsStores);
    // The waves of one compute unit share a cache, which keeps their accesses in order.
    if (wave.device->groupsSpanCaches)
      wave.group->globalReleases.barrier(wave, wave.globalStores);
  }
}

void barrier(Wave& wave, const Step&) {
  arrive(wave);
  wave.status = WaveStatus::AtBarrier;
}

void requireWorkGroupBarrier(const Wave& wave, const Step& step) {
  if (static_cast<int16_t>(wave.read(step.sources[0])) != kWorkGroupBarrier)
    throw Fault("barriers other than the work-group's are not implemented in the emulator");
}

void signalBarrier(Wave& wave, const Step& step) {
  requireWorkGroupBarrier(wave, step);
  arrive(wave);
}

void signalBarrierFirst(Wave& wave, const Step& step) {
  const auto isAhead = [&](const Wave& other) { return other.barriers > wave.barriers; };
  wave.scalars[kScc] = std::ranges::none_of(wave.group->waves, isAhead);
  signalBarrier(wave, step);
}

void waitAtBarrier(Wave& wave, const Step& step) {
  requireWorkGroupBarrier(wave, step);
  if (wave.device->checksReleases && wave.barriers == wave.barriersPassed &&
      wave.group->waves.size() > 1)
    throw Fault("the wave waits at a barrier that it has not signalled");
  wave.status = WaveStatus::AtBarrier;
}

void end(Wave& wave, const Step&) {
  wave.group->ldsLoads.deliver(wave, UINT64_MAX);
  wave.status = WaveStatus::Ended;
}

void sleep(Wave& wave, const Step&) {
  wave.status = WaveStatus::Yielding;
  wave.group->polled = true;
}

void trap(Wave&, const Step& step) {
  if (step.immediate != kDebugTrap)
    throw Fault("the kernel trapped");
}

void runOffTheEnd(Wave&, const Step&) {
  throw Fault("the wave ran into the padding after the code");
}

void sendMessage(Wave& wave, const Step& step) {
  if (step.immediate == kInterrupt && wave.device->interrupt) {
    wave.device->requireOrder();
    wave.device->interrupt(wave.scalars[kM0]);
  } else if (step.immediate != kReleaseVgprs) {
    throw Fault("the message needs a host or a graphics pipeline, and the emulator has neither");
  }
}

void requestValue(Wave& wave, const Step& step) {
  if (step.immediate != kGetRealTime)
    throw Fault("the message needs a host, and the emulator has none");
  wave.counters.issue(Queue::Scalar, step.result, wave.address);
  wave.write(step.result, timeOf(wave));
}

void setBits(uint32_t& word, Field field, uint32_t value) {
  const auto mask = static_cast<uint32_t>(lowBits(field.width) << field.first);
  word = (word & ~mask) | ((value << field.first) & mask);
}

template <unsigned First>
void setModeField(Wave& wave, const Step& step) {
  setBits(wave.mode.bits, {First, 4}, step.immediate);
}

Field selectedField(uint32_t selector) {
  return {kRegisterOffset.get(selector), kRegisterSizeLessOne.get(selector) + 1};
}

[[noreturn]] void unknownRegister(uint32_t id) {
  throw Fault(fmt::format("this use of hardware register {} is not implemented", id));
}

/// Null unless the register is one that holds what is written to it.
uint32_t* writableRegister(Wave& wave, uint32_t id) {
  if (wave.target().generation() == Generation::Gfx10 && id - kFlatScratchRegister < 2)
    return &wave.scalars[kFlatScratch + id - kFlatScratchRegister];
  return id == kModeRegister ? &wave.mode.bits : nullptr;
}

uint32_t readRegister(Wave& wave, uint32_t id) {
  const Subtarget& target = wave.target();
  if (const uint32_t* word = writableRegister(wave, id))
    return *word;
  if (id == kAperturesRegister && target.has(Feature::ApertureRegisters) &&
      !target.atLeast(Generation::Gfx12))
    return kPrivateAperture >> kApertureShift | kSharedAperture >> kApertureShift << 16;
  if (target.atLeast(Generation::Gfx12) && id - kCyclesRegister < 2)
    return timeOf(wave) >> (32 * (id - kCyclesRegister));
  if (id != kCyclesRegister || !target.atLeast(Generation::Gfx10))
    unknownRegister(id);
  return timeOf(wave) & lowBits(kCyclesBits);
}

/// Whether the field is of HW_ID or XCC_ID, and names a place that many waves share. The lower
/// bits would have to tell resident waves apart.
bool namesComputeUnit(const Subtarget& target, uint32_t selector) {
  constexpr unsigned kWaveSlotBits = 8;
  const uint32_t id = kRegisterId.get(selector);
  if (target.generation() == Generation::Gfx9 && target.has(Feature::ArchitectedFlatScratch) &&
      id == kChipletRegister)
    return true;
  return id == (target.atLeast(Generation::Gfx10) ? kRdnaPlaceRegister : kPlaceRegister) &&
         kRegisterOffset.get(selector) >= kWaveSlotBits;
}

void getRegister(Wave& wave, const Step& step) {
  const auto selector = static_cast<uint32_t>(step.immediate);
  if (namesComputeUnit(wave.target(), selector))
    return wave.write(step.result, 0);
  wave.write(step.result,
             selectedField(selector).get(readRegister(wave, kRegisterId.get(selector))));
}

void setRegister(Wave& wave, const Step& step) {
  const auto selector = static_cast<uint32_t>(step.immediate);
  uint32_t* word = writableRegister(wave, kRegisterId.get(selector));
  if (word == nullptr)
    unknownRegister(kRegisterId.get(selector));
  setBits(*word, selectedField(selector), wave.read(step.sources[0]));
}

void setVgprIndex(Wave& wave, const Step& step) {
  setBits(wave.scalars[kM0], kVgprIndex, wave.read(step.sources[0]));
}

void setIndexedOperands(Wave& wave, const Step& step) {
  setBits(wave.scalars[kM0], kIndexedOperands, step.immediate);
}

void startIndexing(Wave& wave, const Step& step) {
  setVgprIndex(wave, step);
  setIndexedOperands(wave, step);
  wave.mode.bits |= FloatMode::kVgprIndexing;
}

void stopIndexing(Wave& wave, const Step&) {
  wave.mode.bits &= ~FloatMode::kVgprIndexing;
}

struct Row {
  Opcode opcode;
  Step::Handler handler;
};

constexpr Row kRows[] = {
    {S_BRANCH, branch<always, true>},
    {S_CBRANCH_SCC0, branch<sccSet, false>},
    {S_CBRANCH_SCC1, branch<sccSet, true>},
    {S_CBRANCH_VCCZ, branch<anyLane<kVcc>, false>},
    {S_CBRANCH_VCCNZ, branch<anyLane<kVcc>, true>},
    {S_CBRANCH_EXECZ, branch<anyLane<kExec>, false>},
    {S_CBRANCH_EXECNZ, branch<anyLane<kExec>, true>},
    {S_GETPC_B64, saveAddress},
    {S_SETPC_B64, jump},
    {S_SWAPPC_B64, jump},
    {S_CALL_B64, call},
    {S_BARRIER, barrier},
    {S_BARRIER_SIGNAL_IMM, signalBarrier},
    {S_BARRIER_SIGNAL_ISFIRST_IMM, signalBarrierFirst},
    {S_BARRIER_WAIT, waitAtBarrier},
    {S_SET_GPR_IDX_ON, startIndexing},
    {S_SET_GPR_IDX_OFF, stopIndexing},
    {S_SET_GPR_IDX_IDX, setVgprIndex},
    {S_SET_GPR_IDX_MODE, setIndexedOperands},
    {S_SLEEP_VAR, sleep},
    {S_ENDPGM, end},
    {S_SLEEP, sleep},
    {S_TRAP, trap},
    {S_CODE_END, runOffTheEnd},
    {S_SENDMSG, sendMessage},
    {S_SENDMSG_RTN_B32, requestValue},
    {S_SENDMSG_RTN_B64, requestValue},
    {S_ROUND_MODE, setModeField<0>},
    {S_DENORM_MODE, setModeField<FloatMode::kDenormalShift>},
    {S_GETREG_B32, getRegister},
    {S_SETREG_B32, setRegister},
    {S_SETREG_IMM32_B32, setRegister},
};

/// These affect only timing, tracing or a debugger.
constexpr Opcode kWithoutEffect[] = {
    S_NOP,
    S_CLAUSE,
    S_DELAY_ALU,
    S_WAITCNT_DEPCTR,
    S_INST_PREFETCH,
    S_WAITCNT_EXPCNT,
    S_WAIT_EXPCNT,
    S_WAIT_BVHCNT,
    S_SETPRIO,
    S_WAKEUP,
    S_VERSION,
    S_ICACHE_INV,
    S_INCPERFLEVEL,
    S_DECPERFLEVEL,
    S_TTRACEDATA,
    S_TTRACEDATA_IMM,
    S_CBRANCH_CDBGSYS,
    S_CBRANCH_CDBGUSER,
    S_CBRANCH_CDBGSYS_OR_USER,
    S_CBRANCH_CDBGSYS_AND_USER,
};

} // namespace

void executeIndexed(Wave& wave, const Step& step) {
  constexpr unsigned kResultBit = 3;
  const uint32_t operands = kIndexedOperands.get(wave.scalars[kM0]);
  Step moved = step;
  const auto move = [&](Location& location, unsigned bit) {
    if (location.isVector() && hasLane(operands, bit) && wave.exec() != 0)
      location = indexed(wave, location, kVgprIndex.get(wave.scalars[kM0]));
  };
  const bool accumulates =
      info(step.opcode).e32 != Opcode::None && step.sources[2].index == step.result.index;
  move(moved.result, kResultBit);
  for (unsigned source = 0; source < kMaximumSources; ++source)
    move(moved.sources[source], source == 2 && accumulates ? kResultBit : source);
  bindOperands(moved, wave.laneCount);
  moved.execute(wave, moved);
}

void prepareControl(const DecodedInst& inst, Step& step) {
  step.unit = Unit::Control;
  step.immediate = inst.field(OperandRole::Simm16) | inst.field(OperandRole::Target) |
                   inst.field(OperandRole::Message) | inst.field(OperandRole::Count);
  const Row* row = std::ranges::find(kRows, inst.opcode, &Row::opcode);
  step.endsRun = row != std::end(kRows);
  if (step.endsRun)
    step.execute = row->handler;
  else if (std::ranges::count(kWithoutEffect, inst.opcode) != 0)
    step.execute = executeNothing;
  else
    prepareWait(inst, step);
}

} // namespace swell::emulator
