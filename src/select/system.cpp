#include "select/system.h"

#include "select/regroup.h"
#include "target/intrinsics.h"

#include <algorithm>

namespace swell::selection {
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
void resetM0(Emitter& isel) {
  if (isel.keepsM0)
    isel.builder.emit(S_MOV_B32, {physical(reg::kM0)}, {imm(-1)});
}

Value emitWithM0(Emitter& isel, Operand m0, Opcode opcode, OperandList sources) {
  isel.emitInto(S_MOV_B32, {physical(reg::kM0)}, {m0});
  Value result = isel.emit(opcode, sources);
  resetM0(isel);
  return result;
}

void selectClock(Emitter& isel, const Inst& inst) {
  constexpr unsigned kShaderCycles = 29;
  constexpr unsigned kShaderCyclesHigh = 30;
  constexpr unsigned kMessageRealTime = 131;
  Value result = inst.result();
  if (inst.opcode == G_READSTEADYCOUNTER) {
    if (isel.can(S_SENDMSG_RTN_B64))
      return isel.define(result, isel.emit(S_SENDMSG_RTN_B64, {imm(kMessageRealTime)}));
    // LLVM's answer where there is no such clock is zero.
    return isel.can(S_MEMREALTIME) ? isel.define(result, isel.emit(S_MEMREALTIME, {}))
                                   : isel.defineAs(result, {imm(0), imm(0)});
  }
  if (!isel.target.has(Feature::Gfx10_3Insts))
    return isel.define(result, isel.emit(S_MEMTIME, {}));
  if (!isel.target.atLeast(Generation::Gfx12))
    return isel.defineAs(
        result, {isel.emit(S_GETREG_B32, {imm(hardwareRegister(kShaderCycles, 20))}), imm(0)});
  // If the high half changed meanwhile, the clock passed the moment when the low one was zero.
  Value before = isel.emit(S_GETREG_B32, {imm(hardwareRegister(kShaderCyclesHigh, 32))});
  Value low = isel.emit(S_GETREG_B32, {imm(hardwareRegister(kShaderCycles, 32))});
  Value high = isel.emit(S_GETREG_B32, {imm(hardwareRegister(kShaderCyclesHigh, 32))});
  isel.emit(S_CMP_EQ_U32, {before, high});
  isel.defineAs(result, {isel.emit(S_CSELECT_B32, {low, imm(0)}), high});
}

void selectTrap(Emitter& isel, const Inst& inst) {
  constexpr unsigned kTrapId = 2;
  constexpr unsigned kDebugTrapId = 3;
  constexpr unsigned kMessageInterrupt = 1;
  constexpr unsigned kMessageDoorbell = 128;
  // Only ROCm has a trap handler.
  if (isel.target.os != Os::Hsa) {
    if (inst.opcode == G_TRAP)
      isel.builder.emit(END_WAVE, {}, {});
    return;
  }
  isel.emit(S_TRAP, {imm(inst.opcode == G_TRAP ? kTrapId : kDebugTrapId)});
  // Before GFX9 the handler is given the queue in s[0:1], which the instruction lists as a use.
  if (!inst.uses().empty()) {
    Pieces operands(isel.last->operands());
    operands.append(inst.uses());
    isel.function.setOperands(*isel.last, operands);
  }
  if (inst.opcode == G_TRAP && isel.target.has(Feature::PrivilegedTrapBug)) {
    // A privileged wave ignores the trap, so it reports the abort to its queue itself, and halts.
    constexpr unsigned kDoorbellMask = 0x3ff;
    constexpr unsigned kWaveAbort = 0x400;
    constexpr unsigned kFatalHalt = 5;
    Value doorbell = isel.emit(
        S_AND_B32, {isel.emit(S_SENDMSG_RTN_B32, {imm(kMessageDoorbell)}), imm(kDoorbellMask)});
    isel.emitInto(S_OR_B32, {physical(reg::kM0)}, {doorbell, imm(kWaveAbort)});
    isel.emit(S_SENDMSG, {imm(kMessageInterrupt)});
    isel.emit(S_SETHALT, {imm(kFatalHalt)});
  }
}

bool selectSystemIntrinsic(Emitter& isel, const Inst& inst) {
  constexpr int kWorkGroupBarrier = -1;
  Intrinsic id = inst.intrinsic();
  switch (id) {
  case Intrinsic::SBarrier:
    // The lanes of a single wave already run in step.
    if (isel.function.optimizing() &&
        isel.function.info.maxFlatWorkGroupSize <= isel.target.waveSize()) {
      isel.builder.emit(WAVE_BARRIER, {}, {});
    } else if (isel.target.has(Feature::SplitBarriers)) {
      isel.emit(S_BARRIER_SIGNAL_IMM, {imm(kWorkGroupBarrier)});
      isel.emit(S_BARRIER_WAIT, {imm(kWorkGroupBarrier & 0xffff)});
    } else {
      isel.emit(S_BARRIER, {});
    }
    return true;
  case Intrinsic::SBarrierSignal:
    isel.emit(S_BARRIER_SIGNAL_IMM, {imm(isel.constantArgument(inst, 0))});
    return true;
  case Intrinsic::WaveBarrier:
    isel.builder.emit(WAVE_BARRIER, {}, {});
    return true;
  case Intrinsic::SchedBarrier:
    isel.builder.emit(SCHED_BARRIER, {}, {imm(isel.constantArgument(inst, 0))});
    return true;
  case Intrinsic::Asyncmark:
    isel.builder.emit(ASYNCMARK, {}, {});
    return true;
  case Intrinsic::WaitAsyncmark:
    isel.builder.emit(WAIT_ASYNCMARK, {}, {imm(isel.constantArgument(inst, 0) & 0xffff)});
    return true;
  case Intrinsic::WaveId: {
    constexpr Register kHolder = reg::kTtmp0 + 8;
    constexpr unsigned kFirstBit = 25;
    constexpr unsigned kBits = 5;
    // A COPY costs nothing, but where there are calls the allocator takes it for a call's result.
    const Opcode move = isel.function.info.hasCalls() ? S_MOV_B32 : COPY;
    Value holder =
        isel.builder.emit(move, {isel.newValue(1, Bank::Sgpr)}, {physical(kHolder)}).result();
    isel.define(inst.result(), extractBits(isel, holder, kFirstBit, kBits, false));
    return true;
  }
  case Intrinsic::SchedGroupBarrier:
    isel.builder.emit(SCHED_GROUP_BARRIER, {},
                      {imm(isel.constantArgument(inst, 0)), imm(isel.constantArgument(inst, 1)),
                       imm(isel.constantArgument(inst, 2))});
    return true;
  case Intrinsic::IglpOpt:
    isel.builder.emit(IGLP_OPT, {}, {imm(isel.constantArgument(inst, 0))});
    return true;
  case Intrinsic::SSendmsg:
  case Intrinsic::SSendmsghalt:
    emitWithM0(isel, inst.source(2), id == Intrinsic::SSendmsg ? S_SENDMSG : S_SENDMSGHALT,
               {imm(isel.constantArgument(inst, 0))});
    return true;
  case Intrinsic::SSendmsgRtn:
    isel.define(inst.result(),
                isel.emit(isel.type(inst.result()) == s64 ? S_SENDMSG_RTN_B64 : S_SENDMSG_RTN_B32,
                          {imm(isel.constantArgument(inst, 0))}));
    return true;
  case Intrinsic::SSetreg:
    if (Operand bits = isel.piece(inst.source(2)); bits.isImmediate() && isel.function.optimizing())
      isel.builder.emit(S_SETREG_IMM32_B32, {},
                        {bits, imm(isel.constantArgument(inst, 0) & 0xffff)});
    else
      isel.emit(S_SETREG_B32, {isel.inBank(inst.source(2), Bank::Sgpr),
                               imm(isel.constantArgument(inst, 0) & 0xffff)});
    return true;
  case Intrinsic::DsAppend:
  case Intrinsic::DsConsume: {
    AddressSpace space = isel.type(inst.source(1)).addressSpace();
    if (space != AddressSpace::Local)
      isel.cannotSelect(inst);
    isel.define(inst.result(),
                emitWithM0(isel, inst.source(1), id == Intrinsic::DsAppend ? DS_APPEND : DS_CONSUME,
                           {imm(0), imm(0)}));
    isel.last->memory = isel.function.memoryOperands.add(
        {.bits = 32, .space = space, .flags = MemoryFlag::Volatile, .alignLog2 = 2});
    return true;
  }
  case Intrinsic::Endpgm:
    isel.builder.emit(END_WAVE, {}, {});
    return true;
  default:
    break;
  }
  const auto* row = std::ranges::find(kControls, id, &std::pair<Intrinsic, Opcode>::first);
  if (row == std::end(kControls))
    return false;
  Value result = inst.uses().size() > 1
                     ? isel.emit(row->second, {imm(isel.constantArgument(inst, 0) & 0xffff)})
                     : isel.emit(row->second, {});
  if (result)
    isel.define(inst.result(), result);
  return true;
}

} // namespace swell::selection
