// One call of a function on one wave: its virtual registers, and access to any operand.
// Physical registers and memory are the emulator's.
#pragma once

#include "emulator/fault.h"
#include "emulator/wave.h"
#include "interpreter/arithmetic.h"
#include "interpreter/program.h"

namespace swell::interpreter {

using emulator::Fault;
using emulator::forEachLane;
using emulator::hasLane;

/// The dwords of an operand.
struct Storage {
  uint32_t* data = nullptr;
  unsigned dwords = 0;
  /// 1 if the wave has one value.
  unsigned lanes = 1;

  uint32_t& at(unsigned dword, unsigned lane) const {
    return data[dword * lanes + (lanes == 1 ? 0 : lane)];
  }
};

class Activation {
public:
  Activation(Program& program, emulator::Wave& wave, const Function& function);

  Program& program;
  emulator::Wave& wave;
  const Function& function;
  FunctionPlan& plan;
  /// Where the frame starts in each lane's scratch.
  uint32_t frameAddress = 0;
  /// Where its incoming arguments start, which differs only in an over-aligned frame.
  uint32_t argumentAddress = 0;

  /// A value that stands for what a phi will take when its block runs.
  Operand incoming(Operand phiResult) const;

  Type typeOf(Operand operand) const;
  bool isLaneMask(Operand operand) const;
  /// Whether it has one value for the wave. A lane mask has one for each lane.
  bool isScalar(Operand operand) const;
  Storage storageOf(Operand operand);

  /// The bits of its type. A lane mask gives the lane's bit.
  WideInteger read(Operand operand, unsigned lane);
  /// Bits above the type become junk. Faults if the operand is scalar, and the first active lane
  /// has given it another value.
  void write(Operand operand, unsigned lane, const WideInteger& value);
  /// As COPY does, for some lanes.
  void copy(Operand to, Operand from, uint64_t lanes);

  unsigned firstLane() const { return wave.exec() == 0 ? 0 : std::countr_zero(wave.exec()); }
  /// The active lanes; but what writes only scalars runs even with none.
  uint64_t lanesFor(const Inst& inst) const;

  /// In bytes of one lane's scratch.
  uint32_t stackPointer() const;
  void setStackRegister(Register which, uint32_t address);

private:
  const ValueInfo& infoOf(Operand operand) const;
  void initialize(Operand operand);

  /// Each is empty until it is touched. Those of `incoming` follow the function's own.
  std::vector<std::vector<uint32_t>> values_;
  std::array<uint32_t, 2> constant_{};
};

/// Without the implicit ones.
std::span<const Operand> explicitUses(const Inst& inst);

[[noreturn]] void refuse(std::string_view what);

// Each runs one kind of instruction; those that return false do so for any other kind.
bool executePseudo(Activation& activation, const Inst& inst);
bool executeMemory(Activation& activation, const Inst& inst);
void executeGeneric(Activation& activation, const Inst& inst);
void executeIntrinsic(Activation& activation, const Inst& inst);
void executeBufferIntrinsic(Activation& activation, const Inst& inst);
/// For an intrinsic or an opcode that is one vector instruction.
bool executeAsLaneOperation(Activation& activation, const Inst& inst);

/// With `DualWithNext`, `partner` is the other half.
void executeMachine(Activation& activation, InstId id, InstId partner);

struct RoleOperand {
  OperandRole role;
  Operand operand;
};
/// Runs a machine instruction that is not in the function. Other fields are zero.
void executeAs(Activation& activation, Opcode opcode, std::initializer_list<RoleOperand> operands);

} // namespace swell::interpreter
