// Generic instructions that compute a lane's results from its own sources, and the
// pseudo-instructions that only move values.
#include "interpreter/activation.h"
#include "mir/frame.h"

#include <algorithm>
#include <utility>

namespace swell::interpreter {
namespace {

using enum Opcode;

void computeElements(Activation& activation, const Inst& inst) {
  ElementOperation operation{.opcode = inst.opcode, .mode = activation.wave.mode};
  SmallVector<Operand, 3> sources;
  for (const Operand operand : explicitUses(inst)) {
    if (operand.kind == OperandKind::Predicate)
      operation.predicate = operand.predicate();
    else if (operand.isImmediate())
      operation.immediate = operand.payload;
    else
      sources.push_back(operand);
  }
  if (inst.defCount == 0 || inst.defCount > operation.results.size() ||
      sources.size() > operation.sources.size())
    refuse(opcodeName(inst.opcode));
  std::array<WideInteger, 2> poison;
  std::array<WideInteger, 2> results;
  for (unsigned i = 0; i < inst.defCount; ++i) {
    poison[i] = junk(activation.typeOf(inst[i]).elementBits(), inst[i].payload);
    results[i] = WideInteger(activation.typeOf(inst[i]).bits(), 0);
  }
  forEachLane(activation.lanesFor(inst), [&](unsigned lane) {
    for (unsigned element = 0; element < activation.typeOf(inst[0]).count(); ++element) {
      for (unsigned i = 0; i < sources.size(); ++i) {
        WideInteger& source = operation.sources[i] = activation.read(sources[i], lane);
        if (const Type type = activation.typeOf(sources[i]); type.isVector())
          source = source.extract(element * type.elementBits(), type.elementBits());
      }
      operation.results = poison;
      if (!computeInteger(operation) && !computeFloat(operation))
        refuse(opcodeName(inst.opcode));
      if (Claims* claims = activation.program.claims;
          claims != nullptr &&
          (std::exchange(operation.isPoison, false) || !flagsHold(operation, inst.flags))) {
        claims->madePoison = true;
        operation.results = poison;
      }
      for (unsigned i = 0; i < inst.defCount; ++i)
        results[i].insert(element * poison[i].width(), operation.results[i]);
    }
    for (unsigned i = 0; i < inst.defCount; ++i)
      activation.write(inst[i], lane, results[i]);
  });
}

WideInteger castPointer(const WideInteger& pointer, AddressSpace from, AddressSpace to,
                        const FunctionInfo& info) {
  const auto isSegment = [](AddressSpace space) {
    return space == AddressSpace::Local || space == AddressSpace::Private;
  };
  if (from == AddressSpace::BufferResource)
    return pointer.resized(pointerBits(to)) << (pointerBits(to) - pointer.width());
  if (from == AddressSpace::Constant32Bit && pointerBits(to) == 64)
    return {64, emulator::joinDwords(pointer.word(0), info.addressHighBits)};
  // The null pointer of LDS and scratch is all ones.
  if (isSegment(to) && !isSegment(from) && pointer.isZero())
    return WideInteger::ones(32);
  if (!isSegment(from) || isSegment(to))
    return pointer.resized(pointerBits(to));
  const uint64_t aperture =
      from == AddressSpace::Local ? emulator::kSharedAperture : emulator::kPrivateAperture;
  return {64, (~pointer).isZero() ? 0 : aperture | pointer.low()};
}

/// Returns false if the opcode does more than move bits.
bool regroup(Activation& activation, const Inst& inst, unsigned lane) {
  if (inst.defCount == 0)
    return false;
  const auto uses = explicitUses(inst);
  const auto source = [&](unsigned index) { return activation.read(uses[index], lane); };
  const Type type = activation.typeOf(inst[0]);
  const auto isInRange = [&](const WideInteger& index, unsigned count) {
    if (index.atMost(count) == count && activation.program.claims != nullptr)
      activation.program.claims->madePoison = true;
    return index.atMost(count) < count;
  };
  WideInteger result = junk(type.bits(), inst[0].payload);
  switch (inst.opcode) {
  case G_MERGE_VALUES:
  case G_BUILD_VECTOR:
  case G_BUILD_VECTOR_TRUNC:
  case G_CONCAT_VECTORS:
    for (unsigned i = 0, width = type.bits() / uses.size(); i < uses.size(); ++i)
      result.insert(i * width, source(i).resized(width));
    break;
  case G_UNMERGE_VALUES:
    result = source(0);
    for (unsigned i = 0; i < inst.defCount; ++i)
      activation.write(inst[i], lane, result.extract(i * type.bits(), type.bits()));
    return true;
  case G_BITCAST:
    result = source(0);
    break;
  case G_EXTRACT:
    result = source(0) >> uses[1].payload;
    break;
  case G_INSERT:
    result = source(0);
    result.insert(uses[2].payload, source(1));
    break;
  case G_EXTRACT_SUBVECTOR:
    result = source(0) >> (uses[1].payload * type.elementBits());
    break;
  case G_INSERT_SUBVECTOR:
    result = source(0);
    result.insert(uses[2].payload * type.elementBits(), source(1));
    break;
  case G_SHUFFLE_VECTOR: {
    const unsigned count = activation.typeOf(uses[0]).count();
    const unsigned width = type.elementBits();
    for (unsigned i = 0; i + 2 < uses.size(); ++i)
      if (const unsigned from = uses[i + 2].payload; from < 2 * count)
        result.insert(i * width, source(from / count).extract(from % count * width, width));
    break;
  }
  case G_AMDGPU_READANYLANE:
    result = activation.read(uses[0], activation.firstLane());
    break;
  case G_AMDGPU_COPY_SCC_VCC:
    result = WideInteger(1, 0);
    forEachLane(activation.wave.exec(),
                [&](unsigned each) { result = result | activation.read(uses[0], each); });
    break;
  case G_AMDGPU_WAVE_ADDRESS:
    result = source(0) >> frameRegisters(activation.function).scaleLog2;
    break;
  case G_EXTRACT_VECTOR_ELT:
    if (isInRange(source(1), activation.typeOf(uses[0]).count()))
      result = source(0).extract(source(1).low() * type.bits(), type.bits());
    break;
  case G_INSERT_VECTOR_ELT:
    if (isInRange(source(2), type.count())) {
      result = source(0);
      result.insert(source(2).low() * type.elementBits(), source(1).resized(type.elementBits()));
    }
    break;
  case G_ADDRSPACE_CAST: {
    const Type from = activation.typeOf(uses[0]);
    for (unsigned i = 0; i < type.count(); ++i)
      result.insert(i * type.elementBits(),
                    castPointer(source(0).extract(i * from.elementBits(), from.elementBits()),
                                from.addressSpace(), type.addressSpace(),
                                activation.function.info));
    break;
  }
  case G_CONSTANT:
    result = WideInteger(64, emulator::joinDwords(uses[0].payload, uses[1].payload));
    break;
  case G_FRAME_INDEX: {
    const FrameSlot slot = uses[0].frameSlot();
    const uint32_t base = activation.function.frame[slot].isFixed ? activation.argumentAddress
                                                                  : activation.frameAddress;
    result = WideInteger(32, base + activation.plan.frameOffsets[slot]);
    break;
  }
  case G_GLOBAL_VALUE: {
    const Symbol& symbol = activation.function.symbols[uses[0].symbol()];
    result = WideInteger(64, activation.program.addressOf(symbol.global) + symbol.offset);
    break;
  }
  case G_STACKSAVE:
    result = WideInteger(32, activation.stackPointer());
    break;
  case G_READCYCLECOUNTER:
  case G_READSTEADYCOUNTER:
    result = WideInteger(64, activation.wave.clock);
    break;
  default:
    return false;
  }
  activation.write(inst[0], lane, result);
  return true;
}

/// The wave has one stack pointer, so every lane gets as much as any asks for.
void allocateOnStack(Activation& activation, const Inst& inst) {
  constexpr uint64_t kAlignment = 16;
  uint64_t size = 0;
  forEachLane(activation.wave.exec(), [&](unsigned lane) {
    size = std::max(size, activation.read(inst[1], lane).atMost(UINT32_MAX));
  });
  const uint64_t address = alignUp(activation.stackPointer(), std::max(inst[2].payload, 1U));
  activation.setStackRegister(reg::kStackPointer, alignUp(address + size, kAlignment));
  forEachLane(activation.lanesFor(inst),
              [&](unsigned lane) { activation.write(inst[0], lane, {32, address}); });
}

void copy(Activation& activation, const Inst& inst) {
  const uint64_t exec = activation.wave.exec();
  // Until branches are lowered, a copy is how a lane mask leaves a loop with each lane's last bit.
  if (activation.plan.splitsLanes && activation.isLaneMask(inst[0]) &&
      activation.isLaneMask(inst[1]))
    forEachLane(exec, [&](unsigned lane) {
      activation.write(inst[0], lane, activation.read(inst[1], lane));
    });
  else
    activation.copy(inst[0], inst[1], exec);
}

} // namespace

bool executePseudo(Activation& activation, const Inst& inst) {
  switch (inst.opcode) {
  case COPY:
    copy(activation, inst);
    return true;
  case REG_SEQUENCE: {
    unsigned first = 0;
    for (const Operand part : explicitUses(inst)) {
      const unsigned dwords =
          part.isValue() || part.isRegister() ? activation.function.dwords(part) : 1;
      activation.copy(inst[0].part(first, dwords), part.isValue() ? part.part(0, dwords) : part,
                      activation.wave.exec());
      first += dwords;
    }
    return true;
  }
  case INDEXED_READ:
  case INDEXED_WRITE: {
    const uint64_t index = uint64_t{activation.wave.scalars[reg::kM0]} + inst[2].payload;
    if (index >= activation.function.dwords(inst[1]))
      throw Fault("M0 indexes a register outside the tuple");
    const uint64_t lanes = activation.wave.exec();
    activation.copy(inst[0], inst.opcode == INDEXED_READ ? inst[1].part(index) : inst[1], lanes);
    if (inst.opcode == INDEXED_WRITE)
      activation.copy(inst[0].part(index), inst[3], lanes);
    return true;
  }
  case ENTRY:
    refuse("a function between 'live-units' and 'regalloc'");
  case SI_PC_ADD_REL_OFFSET: {
    const Symbol& symbol = activation.function.symbols[inst[1].symbol()];
    const uint64_t address = symbol.relocation == Relocation::GotPcRel32Lo
                                 ? activation.program.tableEntryOf(symbol.global)
                                 : activation.program.addressOf(symbol.global);
    activation.write(inst[0], activation.firstLane(), {64, address + symbol.offset});
    return true;
  }
  case G_DYN_STACKALLOC:
    allocateOnStack(activation, inst);
    return true;
  case G_STACKRESTORE:
    activation.setStackRegister(reg::kStackPointer,
                                activation.read(inst[0], activation.firstLane()).low());
    return true;
  case G_TRAP:
    throw Fault("the function trapped");
  case END_WAVE:
    if (activation.wave.exec() != 0)
      activation.wave.status = emulator::WaveStatus::Ended;
    return true;
  case IMPLICIT_DEF:
  case G_IMPLICIT_DEF:
  case G_FENCE:
  case ATOMIC_FENCE:
  case WAVE_BARRIER:
  case SCHED_BARRIER:
  case SCHED_GROUP_BARRIER:
  case IGLP_OPT:
  case ASYNCMARK:
  case WAIT_ASYNCMARK:
  case S_WAITCNT_lds_direct:
  case ADJCALLSTACKUP:
  case ADJCALLSTACKDOWN:
  case SPLIT_LANES:
  case G_DEBUGTRAP:
  case G_PREFETCH:
  case LIFETIME_START:
  case LIFETIME_END:
  case KILL:
    return true;
  default:
    return false;
  }
}

void executeGeneric(Activation& activation, const Inst& inst) {
  if (inst.opcode == G_INTRINSIC)
    return executeIntrinsic(activation, inst);
  if (executeMemory(activation, inst) || executeAsLaneOperation(activation, inst))
    return;
  if (inst.opcode == G_READCYCLECOUNTER || inst.opcode == G_READSTEADYCOUNTER)
    ++activation.wave.clock;
  for (uint64_t lanes = activation.lanesFor(inst); lanes != 0; lanes &= lanes - 1)
    if (!regroup(activation, inst, std::countr_zero(lanes)))
      return computeElements(activation, inst);
}

} // namespace swell::interpreter
