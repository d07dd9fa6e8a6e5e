// Branches, calls, waits, barriers, messages and the hardware registers.
#include "emulator/fault.h"
#include "emulator/lane_access.h"
#include "emulator/step.h"
#include "object/wait_fields.h"

#include <algorithm>

namespace swell::emulator {
namespace {

using enum Opcode;

constexpr unsigned kCountMask = 63;

constexpr Field kRegisterId{0, 6};
constexpr Field kRegisterOffset{6, 5};
constexpr Field kRegisterSizeLessOne{11, 5};
constexpr uint32_t kModeRegister = 1;
constexpr uint32_t kCyclesRegister = 29;
constexpr unsigned kCyclesBits = 20;

constexpr int32_t kDebugTrap = 3;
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

void wait(Wave& wave, const Step& step) {
  const auto counts = static_cast<uint32_t>(step.immediate);
  wave.counters.wait(Counter::VectorLoad, waitcnt::kVectorMemory.get(counts));
  wave.counters.wait(Counter::LdsAndScalar, waitcnt::kLdsAndScalar.get(counts));
  retireStores(wave);
}

template <Counter Which>
void waitForOne(Wave& wave, const Step& step) {
  wave.counters.wait(Which, (wave.read(step.sources[0]) + step.immediate) & kCountMask);
  retireStores(wave);
}

void waitForAll(Wave& wave, const Step&) {
  for (Counter counter : {Counter::VectorLoad, Counter::VectorStore, Counter::LdsAndScalar})
    wave.counters.wait(counter, 0);
  retireStores(wave);
}

void barrier(Wave& wave, const Step&) {
  wave.status = WaveStatus::AtBarrier;
  ++wave.barriers;
  if (wave.group->waves.size() > 1) {
    wave.group->releases.barrier(wave, wave.ldsStores);
    wave.device->releases.barrier(wave, wave.globalStores);
  }
}

void end(Wave& wave, const Step&) {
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

void sendMessage(Wave&, const Step& step) {
  if (step.immediate != kReleaseVgprs)
    throw Fault("the message needs a host or a graphics pipeline, and the emulator has neither");
}

void requestValue(Wave& wave, const Step& step) {
  if (step.immediate != kGetRealTime)
    throw Fault("the message needs a host, and the emulator has none");
  wave.counters.issue(Queue::Scalar, step.result, wave.address);
  wave.write(step.result, ++wave.clock);
}

void setModeBits(Wave& wave, Field field, uint32_t value) {
  const auto mask = static_cast<uint32_t>(lowBits(field.width) << field.first);
  wave.mode.bits = (wave.mode.bits & ~mask) | ((value << field.first) & mask);
}

template <unsigned First>
void setModeField(Wave& wave, const Step& step) {
  setModeBits(wave, {First, 4}, step.immediate);
}

Field selectedField(uint32_t selector) {
  return {kRegisterOffset.get(selector), kRegisterSizeLessOne.get(selector) + 1};
}

[[noreturn]] void unknownRegister(uint32_t id) {
  throw Fault(fmt::format("this use of hardware register {} is not implemented", id));
}

void getRegister(Wave& wave, const Step& step) {
  const auto selector = static_cast<uint32_t>(step.immediate);
  const uint32_t id = kRegisterId.get(selector);
  if (id != kModeRegister && id != kCyclesRegister)
    unknownRegister(id);
  const uint32_t value = id == kModeRegister ? wave.mode.bits : ++wave.clock & lowBits(kCyclesBits);
  wave.write(step.result, selectedField(selector).get(value));
}

void setRegister(Wave& wave, const Step& step) {
  const auto selector = static_cast<uint32_t>(step.immediate);
  if (kRegisterId.get(selector) != kModeRegister)
    unknownRegister(kRegisterId.get(selector));
  setModeBits(wave, selectedField(selector), wave.read(step.sources[0]));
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
    {S_WAITCNT, wait},
    {S_WAITCNT_VMCNT, waitForOne<Counter::VectorLoad>},
    {S_WAITCNT_VSCNT, waitForOne<Counter::VectorStore>},
    {S_WAITCNT_LGKMCNT, waitForOne<Counter::LdsAndScalar>},
    {S_WAIT_IDLE, waitForAll},
    {S_BARRIER, barrier},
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

void prepareControl(const DecodedInst& inst, Step& step) {
  step.unit = Unit::Control;
  step.immediate = inst.field(OperandRole::Simm16) | inst.field(OperandRole::Target) |
                   inst.field(OperandRole::Message);
  if (const Row* row = std::ranges::find(kRows, inst.opcode, &Row::opcode); row != std::end(kRows))
    step.execute = row->handler;
  else if (std::ranges::count(kWithoutEffect, inst.opcode) != 0)
    step.execute = executeNothing;
}

} // namespace swell::emulator
