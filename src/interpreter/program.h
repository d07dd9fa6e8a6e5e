// What all the waves that run a module's functions share: the addresses of its globals, and what
// has been worked out about each function. It is valid until a pass changes one of them.
#pragma once

#include "emulator/memory.h"
#include "emulator/step.h"
#include "interpreter/claims.h"
#include "mir/function.h"
#include "mir/module.h"

namespace swell::interpreter {

/// A virtual register that an instruction finds in a physical one, borrowed while it runs.
struct StagedOperand {
  /// What is copied in. If it is no value, the register's contents stay.
  Operand input;
  /// What is copied out, if anything.
  Operand output;
  emulator::Location location;
};

/// A machine instruction as the emulator runs it.
struct MachineStep {
  emulator::Step step;
  std::vector<StagedOperand> staged;
};

struct FunctionPlan {
  /// Whether a branch can send lanes different ways, as it can until branches are lowered.
  bool splitsLanes = false;
  /// Whether the code itself sets up its frame, as it does once registers are allocated.
  bool hasPrologue = true;
  /// Lanes that wait for a lower rank run first. Those that go round a loop wait for its end.
  IndexedVector<BlockId, uint32_t> rank;
  IndexedVector<BlockId, uint32_t> repeatRank;
  /// The phis that name each block, with the position of the operand that they take from it.
  IndexedVector<BlockId, std::vector<std::pair<InstId, uint32_t>>> phiInputs;
  IndexedVector<FrameSlot, uint32_t> frameOffsets;
  uint32_t frameBytes = 0;
  IndexedVector<InstId, std::unique_ptr<MachineStep>> steps;
  IndexedVector<InstId, uint8_t> wholeWaveSlice; ///< Empty if there is none.
};

class Program {
public:
  /// What `s_getpc_b64` gives, wherever it is. Relocations are resolved to suit.
  static constexpr uint64_t kProgramCounter = 0x5000'ffff'ff00;

  Program(const Module& module, emulator::Memory& memory, Claims* claims = nullptr);

  /// Without them, flags and alignments are ignored.
  Claims* const claims;

  FunctionPlan& planOf(const Function& function);

  /// A variable gets its memory when this is first called for it, or for one that points to it.
  uint64_t addressOf(GlobalId global);
  /// The address of a slot that holds the global's address.
  uint64_t tableEntryOf(GlobalId global);
  /// Faults unless a function with a body is there.
  const Function& functionAt(uint64_t address) const;

private:
  uint64_t place(GlobalId global, std::vector<GlobalId>& unrelocated);

  const Module& module_;
  emulator::Memory& memory_;
  uint64_t code_;
  IndexedVector<GlobalId, uint64_t> addresses_;
  IndexedVector<GlobalId, uint64_t> tableEntries_;
  IndexedVector<GlobalId, std::unique_ptr<FunctionPlan>> plans_;
};

} // namespace swell::interpreter
