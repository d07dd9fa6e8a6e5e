// Control flow. A branch on a lane's own condition leaves lanes waiting for blocks, and the wave
// always runs the earliest that has any, so lanes meet again as soon as they can. Once branches are
// lowered no lane ever waits here: the code's own EXEC does that work.
#include "interpreter/wave_runner.h"

#include "analysis/whole_wave.h"
#include "mir/frame.h"
#include "mir/printer.h"

#include <algorithm>

namespace swell::interpreter {
namespace {

using enum Opcode;
using emulator::WaveStatus;

constexpr size_t kDeepestCall = 4096;

bool isTaken(const emulator::Wave& wave, Opcode opcode) {
  switch (opcode) {
  case G_BR:
  case S_BRANCH:
    return true;
  case S_CBRANCH_SCC0:
  case S_CBRANCH_SCC1:
    return (wave.scalars[emulator::kScc] != 0) == (opcode == S_CBRANCH_SCC1);
  case S_CBRANCH_VCCZ:
  case S_CBRANCH_VCCNZ:
    return (wave.laneMask(emulator::kVcc) != 0) == (opcode == S_CBRANCH_VCCNZ);
  case S_CBRANCH_EXECZ:
    return wave.exec() == 0;
  case S_CBRANCH_EXECNZ:
  case SI_WATERFALL_LOOP:
    return wave.exec() != 0;
  default:
    refuse(opcodeName(opcode));
  }
}

} // namespace

WaveRunner::WaveRunner(Program& program, emulator::Wave& wave, const Function& function,
                       Observer observer)
    : program_(program), wave_(wave), observer_(std::move(observer)) {
  enter(function);
}

void WaveRunner::setExec(uint64_t lanes) {
  wave_.write(emulator::Location::scalar(emulator::kExec, wave_.laneCount / 32), lanes);
}

void WaveRunner::enter(const Function& function) {
  if (calls_.size() == kDeepestCall)
    throw Fault(fmt::format("calls are nested {} deep", kDeepestCall));
  Call& call = calls_.emplace_back(Call{.activation = Activation(program_, wave_, function)});
  call.lanes = call.entryLanes = wave_.exec();
  Activation& activation = call.activation;
  std::copy_n(&wave_.scalars[reg::kStackPointer], 3, call.stackRegisters.begin());
  const FunctionInfo& info = function.info;
  const FrameRegisters registers = frameRegisters(function);
  const bool movesStack = info.hasCalls() || info.hasDynamicAlloca;
  if (activation.plan.hasPrologue)
    return;
  // This stands in for the prologue that register allocation adds.
  const uint32_t incoming = info.isEntry() ? 0 : activation.stackPointer();
  activation.frameAddress = alignUp(incoming, registers.alignment);
  if (!info.isEntry() && registers.base != reg::kStackPointer) {
    activation.setStackRegister(registers.arguments, incoming);
    activation.setStackRegister(registers.base, activation.frameAddress);
  }
  activation.argumentAddress = incoming;
  if (movesStack)
    activation.setStackRegister(
        reg::kStackPointer,
        alignUp(activation.frameAddress + activation.plan.frameBytes, kStackAlignment));
}

/// Records what the phis that name this block take from it, for the lanes that go to `target`.
/// Once branches are lowered a phi's block need not be a successor, and the last record counts.
void WaveRunner::feedPhis(Call& call, BlockId target, uint64_t lanes) {
  Activation& activation = call.activation;
  const bool joins = std::ranges::count(call.waiting, target, &Waiting::block) != 0;
  for (const auto& [id, position] : activation.plan.phiInputs[call.block]) {
    const Inst& phi = activation.function[id];
    if (activation.plan.splitsLanes && phi.block != target)
      continue;
    const Operand incoming = activation.incoming(phi[0]);
    const Operand source = phi[position];
    if (source.isNone() || (source.isValue() && activation.function.isUndefined(source.value())))
      continue;
    if (!joins || !activation.isLaneMask(incoming)) {
      activation.copy(incoming, source, lanes);
      if (const auto& slice = activation.plan.wholeWaveSlice; !slice.empty() && slice[id])
        call.shadows.copy(activation, incoming.value(), source, lanes);
      continue;
    }
    const Storage mask = activation.storageOf(incoming);
    const uint64_t earlier = WideInteger(64, {mask.data, mask.dwords}).low();
    activation.copy(incoming, source, lanes);
    for (unsigned dword = 0; dword < mask.dwords; ++dword)
      mask.data[dword] ^= (mask.data[dword] ^ (earlier >> (32 * dword))) & ~(lanes >> (32 * dword));
  }
}

void WaveRunner::wait(Call& call, BlockId target, uint64_t lanes) {
  feedPhis(call, target, lanes);
  const FunctionPlan& plan = call.activation.plan;
  const uint32_t rank =
      plan.rank[target] <= plan.rank[call.block] ? plan.repeatRank[target] : plan.rank[target];
  const auto entry = std::ranges::lower_bound(call.waiting, rank, std::greater(), &Waiting::rank);
  if (entry != call.waiting.end() && entry->rank == rank)
    entry->lanes |= lanes;
  else
    call.waiting.insert(entry, {rank, target, lanes});
}

void WaveRunner::resume(Call& call) {
  call.block = call.waiting.back().block;
  call.position = 0;
  call.lanes = call.waiting.back().lanes;
  call.waiting.pop_back();
  setExec(call.lanes);
}

void WaveRunner::jump(Call& call, BlockId target) {
  // Code that has changed EXEC, as a waterfall loop does, runs on until it has put it back.
  if (!call.waiting.empty() && wave_.exec() == call.lanes) {
    wait(call, target, call.lanes);
    return resume(call);
  }
  const bool lowered = !call.activation.plan.splitsLanes;
  feedPhis(call, target, lowered ? call.lanes | wave_.exec() : wave_.exec());
  call.block = target;
  call.position = 0;
  if (lowered)
    call.lanes = wave_.exec();
}

/// The lanes that do not take the branch go on to the next instruction.
void WaveRunner::split(Call& call, const Inst& branch) {
  Activation& activation = call.activation;
  const Operand condition = branch[0];
  const bool isMask = branch.opcode != G_BRCOND;
  uint64_t taken = 0;
  if (!isMask && activation.isScalar(condition)) {
    if (truthOf(activation.read(condition, 0)))
      jump(call, branch[1].block());
    return;
  }
  const Storage mask = activation.storageOf(condition);
  forEachLane(wave_.exec(), [&](unsigned lane) {
    const bool goes = isMask ? hasLane(mask.at(lane / 32, 0), lane % 32)
                             : truthOf(activation.read(condition, lane));
    taken |= uint64_t{goes} << lane;
  });
  if (taken == 0)
    return;
  wait(call, branch[1].block(), taken);
  call.lanes = wave_.exec() & ~taken;
  setExec(call.lanes);
  if (call.lanes == 0)
    resume(call);
}

void WaveRunner::finishLanes(Call& call) {
  if (!call.waiting.empty())
    return resume(call);
  if (call.activation.plan.splitsLanes)
    setExec(call.entryLanes);
  if (!call.activation.plan.hasPrologue && calls_.size() > 1)
    std::ranges::copy(call.stackRegisters, &wave_.scalars[reg::kStackPointer]);
  calls_.pop_back();
  if (calls_.empty())
    wave_.status = WaveStatus::Ended;
}

bool WaveRunner::transfer(Call& call, const Inst& inst) {
  Activation& activation = call.activation;
  if (inst.is(OpcodeFlag::Call)) {
    if (inst.opcode != SI_CALL && inst.opcode != G_SI_CALL && inst.opcode != S_SWAPPC_B64)
      refuse(opcodeName(inst.opcode));
    const uint64_t address = activation.read(inst[1], activation.firstLane()).low();
    forEachLane(wave_.exec(), [&](unsigned lane) {
      if (activation.read(inst[1], lane).low() != address)
        refuse("a call to different functions in different lanes");
    });
    enter(program_.functionAt(address));
  } else if (inst.opcode == S_ENDPGM && calls_.size() > 1) {
    wave_.status = WaveStatus::Ended;
  } else if (inst.is(OpcodeFlag::Return) || inst.opcode == S_ENDPGM) {
    finishLanes(call);
  } else if (inst.opcode == G_BRCOND || inst.opcode == SI_NON_UNIFORM_BRCOND_PSEUDO) {
    split(call, inst);
  } else if (!inst.is(OpcodeFlag::Branch)) {
    return false;
  } else if (isTaken(wave_, inst.opcode)) {
    jump(call, inst[0].block());
  }
  return true;
}

void WaveRunner::step(Call& call) {
  Activation& activation = call.activation;
  const Function& function = activation.function;
  const Block& block = function[call.block];
  if (call.position == block.insts.size()) {
    const BlockId next(call.block.index + 1);
    return block.successors.contains(next) ? jump(call, next) : finishLanes(call);
  }
  const InstId id = block.insts[call.position++];
  const Inst& inst = function[id];
  const bool observed = observer_ && calls_.size() == 1;
  try {
    if (observed && (inst.is(OpcodeFlag::Return) || inst.opcode == S_ENDPGM))
      observer_(activation, inst);
    if (transfer(call, inst) || inst.opcode == SI_MASKED_UNREACHABLE)
      return;
    InstId partner;
    if (inst.has(InstFlag::DualWithNext) && call.position < block.insts.size())
      partner = block.insts[call.position++];
    const auto execute = [&] {
      if (inst.isPhi())
        activation.copy(inst[0], activation.incoming(inst[0]), wave_.exec());
      else if (isStrictWwm(inst) || isSetInactive(inst))
        activation.copy(inst[0], inst.uses()[inst.opcode == G_INTRINSIC], wave_.exec());
      else if (info(inst.opcode).format != Format::Pseudo)
        executeMachine(activation, id, partner);
      else if (!executePseudo(activation, inst))
        executeGeneric(activation, inst);
    };
    const auto& slice = activation.plan.wholeWaveSlice;
    if (!slice.empty() && slice[id] && onlyComputes(function, inst))
      call.shadows.run(activation, inst, execute);
    else
      execute();
    if (!slice.empty() && slice[id] && inst.isPhi())
      call.shadows.copy(activation, inst.result(), activation.incoming(inst[0]), wave_.exec());
    if (observed)
      observer_(activation, inst);
    if (observed && partner)
      observer_(activation, function[partner]);
  } catch (const Fault& fault) {
    std::string text = toString(function, inst);
    text.erase(text.find_last_not_of('\n') + 1);
    fail(inst.location, "in '{}'{}: {}\n  at {}", function.name(),
         fault.lane ? fmt::format(", lane {}", *fault.lane) : "", fault.what(), text);
  }
}

uint64_t WaveRunner::run(uint64_t limit) {
  uint64_t executed = 0;
  try {
    for (; executed < limit && wave_.status == WaveStatus::Running; ++executed)
      step(calls_.back());
  } catch (const Fault& fault) {
    fail("in '{}': {}", calls_.back().activation.function.name(), fault.what());
  }
  return executed;
}

} // namespace swell::interpreter
