// Selects what talks to the rest of the machine: traps, clocks, barriers and messages, and keeps M0
// set where LDS needs it.
#include "select/selector.h"

#include "target/intrinsics.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

// Instructions with at most one operand, a constant.
constexpr std::pair<Intrinsic, Opcode> kControls[] = {
    {Intrinsic::SSleep, S_SLEEP},
    {Intrinsic::SNop, S_NOP},
    {Intrinsic::SSetprio, S_SETPRIO},
    {Intrinsic::SWaitcnt, S_WAITCNT},
    {Intrinsic::SSethalt, S_SETHALT},
    {Intrinsic::SIncperflevel, S_INCPERFLEVEL},
    {Intrinsic::SDecperflevel, S_DECPERFLEVEL},
    {Intrinsic::SDcacheInv, S_DCACHE_INV},
    {Intrinsic::SGetreg, S_GETREG_B32},
    {Intrinsic::SGetpc, S_GETPC_B64},
    {Intrinsic::SMemtime, S_MEMTIME},
    {Intrinsic::SMemrealtime, S_MEMREALTIME},
    {Intrinsic::SBarrierWait, S_BARRIER_WAIT},
};

/// The operand of s_getreg for a register's low bits.
constexpr unsigned hardwareRegister(unsigned number, unsigned bits) {
  return number | (bits - 1) << 11;
}

} // namespace

/// Before GFX9, M0 limits the LDS addresses that can be reached. It is all ones from the top of the
/// function, and is put back after each other use.
void Selector::resetM0() {
  if (keepsM0_)
    builder_.emit(S_MOV_B32, {physical(reg::kM0)}, {imm(-1)});
}

Value Selector::emitWithM0(Operand m0, Opcode opcode, OperandList sources) {
  emitInto(S_MOV_B32, {physical(reg::kM0)}, {m0});
  Value result = emit(opcode, sources);
  resetM0();
  return result;
}

void Selector::selectClock(const Inst& inst) {
  constexpr unsigned kShaderCycles = 29;
  constexpr unsigned kShaderCyclesHigh = 30;
  constexpr unsigned kMessageRealTime = 131;
  Value result = inst.result();
  if (inst.opcode == G_READSTEADYCOUNTER) {
    if (can(S_SENDMSG_RTN_B64))
      return define(result, emit(S_SENDMSG_RTN_B64, {imm(kMessageRealTime)}));
    // LLVM's answer where there is no such clock is zero.
    return can(S_MEMREALTIME) ? define(result, emit(S_MEMREALTIME, {}))
                              : defineAs(result, {imm(0), imm(0)});
  }
  if (!target_.has(Feature::Gfx10_3Insts))
    return define(result, emit(S_MEMTIME, {}));
  if (!target_.atLeast(Generation::Gfx12))
    return defineAs(result,
                    {emit(S_GETREG_B32, {imm(hardwareRegister(kShaderCycles, 20))}), imm(0)});
  // If the high half changed meanwhile, the clock passed the moment when the low one was zero.
  Value before = emit(S_GETREG_B32, {imm(hardwareRegister(kShaderCyclesHigh, 32))});
  Value low = emit(S_GETREG_B32, {imm(hardwareRegister(kShaderCycles, 32))});
  Value high = emit(S_GETREG_B32, {imm(hardwareRegister(kShaderCyclesHigh, 32))});
  emit(S_CMP_EQ_U32, {before, high});
  defineAs(result, {emit(S_CSELECT_B32, {low, imm(0)}), high});
}

void Selector::selectTrap(const Inst& inst) {
  constexpr unsigned kTrapId = 2;
  constexpr unsigned kDebugTrapId = 3;
  constexpr unsigned kMessageInterrupt = 1;
  constexpr unsigned kMessageDoorbell = 128;
  // Only ROCm has a trap handler.
  if (target_.os != Os::Hsa) {
    if (inst.opcode == G_TRAP)
      builder_.emit(END_WAVE, {}, {});
    return;
  }
  emit(S_TRAP, {imm(inst.opcode == G_TRAP ? kTrapId : kDebugTrapId)});
  // Before GFX9 the handler is given the queue in s[0:1], which the instruction lists as a use.
  if (!inst.uses().empty()) {
    Pieces operands(last_->operands());
    operands.append(inst.uses());
    function_.setOperands(*last_, operands);
  }
  if (inst.opcode == G_TRAP && target_.has(Feature::PrivilegedTrapBug)) {
    // A privileged wave ignores the trap, so it reports the abort to its queue itself, and halts.
    constexpr unsigned kDoorbellMask = 0x3ff;
    constexpr unsigned kWaveAbort = 0x400;
    constexpr unsigned kFatalHalt = 5;
    Value doorbell =
        emit(S_AND_B32, {emit(S_SENDMSG_RTN_B32, {imm(kMessageDoorbell)}), imm(kDoorbellMask)});
    emitInto(S_OR_B32, {physical(reg::kM0)}, {doorbell, imm(kWaveAbort)});
    emit(S_SENDMSG, {imm(kMessageInterrupt)});
    emit(S_SETHALT, {imm(kFatalHalt)});
  }
}

bool Selector::selectSystemIntrinsic(const Inst& inst) {
  constexpr int kWorkGroupBarrier = -1;
  Intrinsic id = inst.intrinsic();
  switch (id) {
  case Intrinsic::SBarrier:
    // The lanes of a single wave already run in step.
    if (function_.optimizing() && function_.info.maxFlatWorkGroupSize <= target_.waveSize()) {
      builder_.emit(WAVE_BARRIER, {}, {});
    } else if (target_.has(Feature::SplitBarriers)) {
      emit(S_BARRIER_SIGNAL_IMM, {imm(kWorkGroupBarrier)});
      emit(S_BARRIER_WAIT, {imm(kWorkGroupBarrier & 0xffff)});
    } else {
      emit(S_BARRIER, {});
    }
    return true;
  case Intrinsic::SBarrierSignal:
    emit(S_BARRIER_SIGNAL_IMM, {imm(constantArgument(inst, 0))});
    return true;
  case Intrinsic::WaveBarrier:
    builder_.emit(WAVE_BARRIER, {}, {});
    return true;
  case Intrinsic::SchedBarrier:
    builder_.emit(SCHED_BARRIER, {}, {imm(constantArgument(inst, 0))});
    return true;
  case Intrinsic::Asyncmark:
    builder_.emit(ASYNCMARK, {}, {});
    return true;
  case Intrinsic::WaitAsyncmark:
    builder_.emit(WAIT_ASYNCMARK, {}, {imm(constantArgument(inst, 0) & 0xffff)});
    return true;
  case Intrinsic::WaveId: {
    constexpr Register kHolder = reg::kTtmp0 + 8;
    constexpr unsigned kFirstBit = 25;
    constexpr unsigned kBits = 5;
    Value holder = builder_.emit(COPY, {newValue(1, Bank::Sgpr)}, {physical(kHolder)}).result();
    define(inst.result(), extractBits(holder, kFirstBit, kBits, false));
    return true;
  }
  case Intrinsic::SchedGroupBarrier:
    builder_.emit(SCHED_GROUP_BARRIER, {},
                  {imm(constantArgument(inst, 0)), imm(constantArgument(inst, 1)),
                   imm(constantArgument(inst, 2))});
    return true;
  case Intrinsic::IglpOpt:
    builder_.emit(IGLP_OPT, {}, {imm(constantArgument(inst, 0))});
    return true;
  case Intrinsic::SSendmsg:
  case Intrinsic::SSendmsghalt:
    emitWithM0(inst.source(2), id == Intrinsic::SSendmsg ? S_SENDMSG : S_SENDMSGHALT,
               {imm(constantArgument(inst, 0))});
    return true;
  case Intrinsic::SSendmsgRtn:
    define(inst.result(), emit(type(inst.result()) == s64 ? S_SENDMSG_RTN_B64 : S_SENDMSG_RTN_B32,
                               {imm(constantArgument(inst, 0))}));
    return true;
  case Intrinsic::SSetreg:
    if (Operand bits = piece(inst.source(2)); bits.isImmediate() && function_.optimizing())
      builder_.emit(S_SETREG_IMM32_B32, {}, {bits, imm(constantArgument(inst, 0) & 0xffff)});
    else
      emit(S_SETREG_B32,
           {inBank(inst.source(2), Bank::Sgpr), imm(constantArgument(inst, 0) & 0xffff)});
    return true;
  case Intrinsic::DsAppend:
  case Intrinsic::DsConsume: {
    AddressSpace space = type(inst.source(1)).addressSpace();
    if (space != AddressSpace::Local)
      cannotSelect(inst);
    define(inst.result(),
           emitWithM0(inst.source(1), id == Intrinsic::DsAppend ? DS_APPEND : DS_CONSUME,
                      {imm(0), imm(0)}));
    last_->memory = function_.memoryOperands.add(
        {.bits = 32, .space = space, .flags = MemoryFlag::Volatile, .alignLog2 = 2});
    return true;
  }
  case Intrinsic::Endpgm:
    builder_.emit(END_WAVE, {}, {});
    return true;
  default:
    break;
  }
  const auto* row = std::ranges::find(kControls, id, &std::pair<Intrinsic, Opcode>::first);
  if (row == std::end(kControls))
    return false;
  Value result = inst.uses().size() > 1
                     ? emit(row->second, {imm(constantArgument(inst, 0) & 0xffff)})
                     : emit(row->second, {});
  if (result)
    define(inst.result(), result);
  return true;
}

} // namespace swell
