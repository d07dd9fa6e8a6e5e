// Where each unit would like to be, so that tuples, phis and tied operands need no copies.
// All of this is advice: the assignment is right whether or not it follows it.
#pragma once

#include "analysis/liveness.h"
#include "analysis/loops.h"
#include "regalloc/register_rules.h"

namespace swell {

using TupleId = Index<struct TupleTag>;

/// Units that are best kept in consecutive registers. Several may have the same offset in turn.
struct Tuple {
  uint32_t firstSlot = 0;
  uint32_t end = 0; ///< The position of its last use as a whole.
  uint16_t start = RegisterSet::kNone;
  uint8_t size = 0;
  bool crossesCall = false;
};

struct Preference {
  // Positions count instructions in layout order. The unit is never live outside this interval.
  uint32_t start = UINT32_MAX;
  uint32_t end = 0;
  Unit successor; ///< The phi or tied result that it turns into.
  /// Another phi that it turns into or, for a phi, an input that is not yet made when its place is
  /// chosen.
  Unit partner;
  TupleId tuple;
  uint16_t fixed = RegisterSet::kNone;
  uint8_t offset = 0;
  bool crossesCall = false;
};

/// The result that must have the registers of an operand, or -1. It is not for inline assembly.
inline int tiedResult(const Inst& inst, unsigned operand) {
  std::span<const OperandInfo> table = operandInfo(inst.opcode);
  if (operand < table.size())
    return table[operand].tied ? table[operand].tiedToSecond : -1;
  return inst.opcode == Opcode::INDEXED_WRITE && operand == 1 ? 0 : -1;
}

/// Is it a multiply-add that has a 32-bit encoding if it overwrites its addend?
inline bool hasAccumulatingForm(Opcode opcode, const Subtarget& target) {
  using enum Opcode;
  Opcode form = opcode == V_FMA_F32_e64   ? V_FMAC_F32_e32
                : opcode == V_FMA_F16_e64 ? V_FMAC_F16_e32
                : opcode == V_MAD_F32_e64 ? V_MAC_F32_e32
                : opcode == V_FMA_F64_e64 ? V_FMAC_F64_e32
                                          : None;
  return form != None && isAvailable(form, target);
}

class Affinities {
public:
  Affinities(const Function& function, const RegisterRules& rules, const RegisterUnits& units,
             const Liveness& liveness, const LoopForest& loops);

  const Preference& operator[](Unit unit) const { return preferences_[unit]; }
  Tuple& operator[](TupleId tuple) { return tuples_[tuple]; }
  /// Instructions that allocation adds have none.
  bool hasPosition(InstId id) const { return id.index < instCount_; }
  IndexRange<BlockId> blocks() const { return {static_cast<uint32_t>(blockStarts_.size() - 1)}; }
  uint32_t blockStart(BlockId block) const { return blockStarts_[block.index]; }
  /// The position of its last instruction.
  uint32_t blockEnd(BlockId block) const { return blockStarts_[block.index + 1] - 1; }

private:
  struct TupleUse {
    std::span<const Unit> units;
    uint32_t position;
  };
  void visit(const Inst& inst, uint32_t position);
  void extendOverLoops(const Liveness& liveness, const LoopForest& loops);
  void markCallCrossings();
  void yieldVcc();
  TupleId addTuple(unsigned size);
  void join(Unit unit, TupleId tuple, unsigned offset);
  bool joinExisting(const TupleUse& use);
  void formTuple(const TupleUse& use);

  const Subtarget& target_;
  const RegisterRules& rules_;
  const RegisterUnits& units_;
  uint32_t instCount_;
  IndexedVector<Unit, Preference> preferences_;
  IndexedVector<TupleId, Tuple> tuples_;
  std::vector<uint32_t> slotEnds_; ///< When each place in each tuple is last occupied.
  std::vector<uint32_t> blockStarts_;
  std::vector<uint32_t> calls_;
  std::vector<uint32_t> vccReads_;
  std::vector<TupleUse> tupleUses_;
  std::vector<std::pair<Unit, Unit>> inPlace_; ///< A source, and the result that can replace it.
};

} // namespace swell
