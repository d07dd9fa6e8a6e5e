// Runs a machine instruction on the emulator. Each virtual register that it names borrows a
// physical one for that long, so selected and allocated code have one set of semantics.
#include "asm/encoder.h"
#include "emulator/program.h"
#include "interpreter/activation.h"
#include "target/inline_constants.h"

#include <algorithm>

namespace swell::interpreter {
namespace {

using emulator::Location;

/// An instruction with an index in M0 reaches the rest of a tuple this large.
constexpr unsigned kLargestTuple = 32;

/// A second name, such as S_AND_B32_term, tells the compiler more and the hardware nothing.
Opcode withoutAlias(Opcode opcode, const Subtarget& target) {
  if (info(opcode).format >= Format::Smem)
    return opcode;
  const Opcode real = findMnemonic(mnemonic(opcode, target), target);
  return real != Opcode::None && info(real).operandCount == info(opcode).operandCount ? real
                                                                                      : opcode;
}

class Stager {
public:
  Stager(Activation& activation, const Inst& inst) : activation_(activation), inst_(inst) {
    for (const Operand operand : inst.operands())
      if (operand.isRegister())
        taken_.add(emulator::locateRegister(operand));
  }

  MachineStep run() {
    const auto slots = operandInfo(inst_.opcode);
    decoded_ = {.opcode = withoutAlias(inst_.opcode, activation_.function.target),
                .flags = inst_.flags,
                .operandCount = static_cast<unsigned>(inst_.defCount + explicitUses(inst_).size())};
    if (decoded_.operandCount > DecodedInst::kMaximumOperands)
      refuse("an instruction with so many operands");
    constexpr OperandInfo kImageAddress{.operandClass = OperandClass::Vgpr};
    for (unsigned index = 0; index < decoded_.operandCount; ++index)
      translate(index, index < slots.size() ? slots[index] : kImageAddress);
    result_.step =
        emulator::prepareStep(decoded_, activation_.function.target, activation_.wave.allocated);
    return std::move(result_);
  }

private:
  void translate(unsigned index, const OperandInfo& slot) {
    const Operand operand = inst_[index];
    Operand& translated = decoded_.operands[index] = operand;
    if (slot.tied && index >= inst_.defCount && tie(operand, slot.tiedToSecond ? 1 : 0)) {
      translated =
          decoded_.operands[slot.tiedToSecond ? 1 : 0].withoutModifiers().with(operand.flags);
    } else if (operand.isValue()) {
      translated = stage(operand, slot, index < inst_.defCount).with(operand.flags);
    } else if (operand.isSymbol()) {
      decoded_.constants[index] = relocate(activation_.function.symbols[operand.symbol()]);
      translated = imm(decoded_.constants[index]);
    } else if (operand.isConstant()) {
      decoded_.constants[index] = constantBits(operand);
      if (slot.operandClass != OperandClass::Field &&
          isInlineConstant(constantBits(operand), slot.type))
        decoded_.inlineConstants |= 1U << index;
    } else if (operand.isNone() && slot.operandClass == OperandClass::Vgpr) {
      translated = physical(reg::kVgpr0, std::max<unsigned>(slot.dwords, 1));
    } else if (operand.kind == OperandKind::FrameSlot) {
      refuse("a stack object in a machine instruction");
    }
  }

  /// Makes a result's register start out as the operand, if the result is virtual.
  bool tie(Operand operand, unsigned position) {
    // A product reads a constant accumulator itself, for each of its elements.
    if (!inst_[position].isValue() || operand.isRegister() ||
        (operand.isConstant() && inst_.is(OpcodeFlag::Matrix)))
      return false;
    StagedOperand& staged =
        *std::ranges::find(result_.staged, inst_[position], &StagedOperand::output);
    staged.input = operand;
    return true;
  }

  Location borrow(bool vector, unsigned dwords) {
    const unsigned count =
        vector ? activation_.wave.allocated.vgprs : activation_.wave.allocated.sgprs;
    for (unsigned first = 0; first + dwords <= count; first += 4) {
      const Location location =
          vector ? Location::vector(first, dwords) : Location::scalar(first, dwords);
      if (!taken_.meets(emulator::RegisterSet(location))) {
        taken_.add(location);
        return location;
      }
    }
    throw Fault("the instruction's operands do not fit in the registers");
  }

  Operand stage(Operand operand, const OperandInfo& slot, bool isResult) {
    const Function& function = activation_.function;
    const Bank bank = function.bank(operand.value());
    const bool vector = bank == Bank::None ? slot.operandClass == OperandClass::Vgpr ||
                                                 slot.operandClass == OperandClass::VectorSource
                        : inst_.block      ? bank == Bank::Vgpr || bank == Bank::Agpr
                                           : slot.operandClass != OperandClass::Sgpr;
    const unsigned dwords = function.dwords(operand);
    const unsigned rest = function.dwords(operand.value()) - operand.offset;
    const Operand whole = inst_.is(OpcodeFlag::ReadsM0) && !isResult && rest <= kLargestTuple
                              ? operand.part(0, rest)
                              : operand.part(0, dwords);
    const Location location = borrow(vector, whole.dwords);
    result_.staged.push_back({whole, isResult ? operand : Operand(), location});
    return physical(location.index + (vector ? reg::kVgpr0 : 0), dwords);
  }

  /// A relocation measures from its literal, and s_getpc gives the address that follows itself.
  uint32_t relocate(const Symbol& symbol) {
    using enum Relocation;
    const Relocation kind = symbol.relocation;
    Program& program = activation_.program;
    uint64_t value = symbol.offset + (kind >= GotPcRel32Lo ? program.tableEntryOf(symbol.global)
                                                           : program.addressOf(symbol.global));
    if (kind >= Rel32Lo) {
      uint64_t position = 0;
      for (const InstId id : activation_.function[inst_.block].insts) {
        const Inst& other = activation_.function[id];
        if (&other == &inst_)
          break;
        position += std::ranges::any_of(other.uses(), &Operand::isSymbol) ? 8 : 4;
        position = other.opcode == Opcode::S_GETPC_B64 ? 0 : position;
      }
      value -= Program::kProgramCounter + position + 4;
    }
    return kind == Abs32Hi || kind == Rel32Hi || kind == GotPcRel32Hi ? value >> 32 : value;
  }

  Activation& activation_;
  const Inst& inst_;
  emulator::RegisterSet taken_;
  DecodedInst decoded_;
  MachineStep result_;
};

Storage storageAt(emulator::Wave& wave, const Location& location) {
  return location.isVector() ? Storage{wave.vgpr(location.index), location.dwords, wave.laneCount}
                             : Storage{&wave.scalars[location.index], location.dwords};
}

void copyLanes(const Storage& to, const Storage& from, uint64_t lanes) {
  if (to.lanes == from.lanes && lanes == lowBits(to.lanes)) {
    std::copy_n(from.data, std::min(to.dwords, from.dwords) * to.lanes, to.data);
    return;
  }
  for (unsigned dword = 0; dword < std::min(to.dwords, from.dwords); ++dword)
    forEachLane(lanes, [&](unsigned lane) { to.at(dword, lane) = from.at(dword, lane); });
}

void execute(Activation& activation, const MachineStep& machine) {
  emulator::Wave& wave = activation.wave;
  const uint64_t all = lowBits(wave.laneCount);
  const uint64_t first = uint64_t{1} << activation.firstLane();
  const uint64_t written = has(machine.step.opcode, OpcodeFlag::ReadsExec) ? wave.exec() : all;
  SmallVector<uint32_t, 512> saved;
  for (const StagedOperand& staged : machine.staged) {
    const Storage borrowed = storageAt(wave, staged.location);
    saved.append({borrowed.data, size_t{borrowed.dwords} * borrowed.lanes});
    copyLanes(borrowed, activation.storageOf(staged.input), borrowed.lanes == 1 ? first : all);
  }
  wave.next = Program::kProgramCounter;
  emulator::execute(wave, machine.step);
  // Every load has arrived: waits are for `swell run` to check.
  if (machine.step.unit > emulator::Unit::Dual)
    wave.counters.reset(wave.target().generation());
  const uint32_t* next = saved.data();
  for (const StagedOperand& staged : machine.staged) {
    const Storage borrowed = storageAt(wave, staged.location);
    if (staged.output.isValue()) {
      const Storage output = activation.storageOf(staged.output);
      copyLanes(output, borrowed, output.lanes == 1 ? first : written);
    }
    const size_t size = size_t{borrowed.dwords} * borrowed.lanes;
    std::copy_n(next, size, borrowed.data);
    next += size;
  }
}

} // namespace

void executeMachine(Activation& activation, InstId id, InstId partner) {
  const auto stepOf = [&](InstId which) -> MachineStep& {
    std::unique_ptr<MachineStep>& machine = activation.plan.steps[which];
    if (!machine)
      machine = std::make_unique<MachineStep>(Stager(activation, activation.function[which]).run());
    return *machine;
  };
  MachineStep& machine = stepOf(id);
  if (partner) {
    machine.step.partner = &stepOf(partner).step;
    emulator::prepareDual(machine.step);
  }
  execute(activation, machine);
}

void executeAs(Activation& activation, Opcode opcode, std::initializer_list<RoleOperand> operands) {
  SmallVector<Operand> list;
  for (const OperandInfo& slot : operandInfo(opcode)) {
    const auto* given = std::ranges::find(operands, slot.role, &RoleOperand::role);
    list.push_back(given != operands.end() ? given->operand : slot.tied ? Operand() : imm(0));
  }
  const Inst inst{opcode, info(opcode).defCount, {}, list.data(), list.size()};
  execute(activation, Stager(activation, inst).run());
}

} // namespace swell::interpreter
