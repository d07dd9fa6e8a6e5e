#include "analysis/uniformity.h"

#include "mir/cfg.h"
#include "mir/module.h"
#include "target/intrinsics.h"

#include <algorithm>

namespace swell {

Uniformity::Uniformity(const Function& function, const LoopForest& loops)
    : function_(function), linearization_(function, loops), divergent_(function.values.size()) {
  // A loop is walked again when one of its header's phis turns divergent. To keep that linear,
  // phis that are still changing after this many rounds are all taken to be divergent.
  constexpr unsigned kMaxRounds = 8;
  IndexedVector<LoopId, uint8_t> rounds(loops.size());
  for (BlockId block(0); block.index < function.blocks.size();) {
    bool branchIsDivergent = visit(block);
    LoopId loop = loops.loopOf(block);
    if (loop && loops[loop].last == block && updateHeader(loops[loop].header)) {
      linearization_.revisit(loops[loop].header);
      if (++rounds[loop] == kMaxRounds)
        for (InstId phi : phis(function, loops[loop].header))
          divergent_[function[phi].result()] = true;
    }
    block = linearization_.advance(block, branchIsDivergent);
  }
}

bool Uniformity::updateHeader(BlockId header) {
  bool changed = false;
  for (InstId id : phis(function_, header))
    if (!divergent_[function_[id].result()] && phiIsDivergent(function_[id])) {
      divergent_[function_[id].result()] = true;
      changed = true;
    }
  return changed;
}

/// Returns whether the block's branch is divergent.
bool Uniformity::visit(BlockId block) {
  bool branchIsDivergent = false;
  for (InstId id : function_[block].insts) {
    const Inst& inst = function_[id];
    if (inst.opcode == Opcode::G_BRCOND) {
      branchIsDivergent = isDivergentAt(inst.source(0), block);
    } else if (inst.opcode == Opcode::INLINEASM) {
      const auto& constraints =
          function_.module.inlineAssembly[inst[inst.defCount].immediate()].constraints;
      for (unsigned i = 0; i < inst.defCount; ++i)
        divergent_[inst.result(i)] =
            constraints[i].bank != Bank::Sgpr || function_.type(inst.result(i)) == s1;
    } else if (inst.defCount > 0 && inst[0].isValue() && !divergent_[inst.result()] &&
               computeDivergence(inst)) {
      for (Operand def : inst.defs())
        if (def.isValue())
          divergent_[def.value()] = true;
    }
  }
  return branchIsDivergent;
}

bool Uniformity::phiIsDivergent(const Inst& phi) const {
  if (linearization_.isJoin(phi.block))
    return true;
  for (unsigned i = 1; i < phi.operandCount; i += 2)
    if (isDivergentAt(phi[i].value(), phi.block))
      return true;
  return false;
}

std::optional<bool> Uniformity::ownDivergence(const Function& function, const Inst& inst) {
  switch (inst.opcode) {
  case Opcode::COPY:
    if (inst[1].isRegister())
      return reg::isVector(inst[1].reg());
    break;
  case Opcode::G_INTRINSIC:
    if (info(inst.intrinsic()).flags.hasAny({IntrinsicFlag::Divergent, IntrinsicFlag::Uniform}))
      return has(inst.intrinsic(), IntrinsicFlag::Divergent);
    break;
  case Opcode::G_DYN_STACKALLOC:
    return false;
  default:
    break;
  }
  if (info(inst.opcode).format != Format::Pseudo)
    return function.bank(inst.result()) != Bank::Sgpr;
  if (inst.memory) {
    // Each lane has its own scratch, and its own turn at an atomic.
    AddressSpace space = function.memory(inst).space;
    if (space == AddressSpace::Private || space == AddressSpace::Flat ||
        inst.is(OpcodeFlag::MayStore))
      return true;
  }
  return std::nullopt;
}

bool Uniformity::computeDivergence(const Inst& inst) const {
  if (inst.opcode == Opcode::G_PHI)
    return phiIsDivergent(inst);
  if (std::optional<bool> own = ownDivergence(function_, inst))
    return *own;
  for (Operand use : inst.uses())
    if (use.isValue() && isDivergentAt(use.value(), inst.block))
      return true;
  return false;
}

static bool isSurelyUniform(const Function& function, Value value, BlockId use, unsigned& budget) {
  const Inst& def = function.def(value);
  if (def.opcode == Opcode::G_CONSTANT || def.opcode == Opcode::G_GLOBAL_VALUE)
    return true;
  // An undefined value is whatever each lane's register held, and a boolean in SGPRs is a mask.
  if (budget == 0 || def.isPhi() || def.opcode == Opcode::G_IMPLICIT_DEF ||
      (def.opcode == Opcode::COPY ? function.type(value) == s1 : !def.is(OpcodeFlag::Generic)))
    return false;
  --budget;
  // Lanes may leave a loop at different times. What can change with time must therefore be made
  // once, or by the very lanes that use it.
  bool isFresh = def.block.index == 0 || def.block == use;
  if (std::optional<bool> own = Uniformity::ownDivergence(function, def))
    return !*own && isFresh;
  bool isFixedLoad =
      def.opcode == Opcode::G_LOAD && function.memory(def).has(MemoryFlag::Invariant);
  if (def.opcode == Opcode::G_INTRINSIC || def.is(OpcodeFlag::SideEffects) ||
      (def.is(OpcodeFlag::MayLoad) && !isFixedLoad))
    return false;
  return std::ranges::all_of(def.uses(), [&](Operand source) {
    return !source.isValue() || isSurelyUniform(function, source.value(), use, budget);
  });
}

bool isSurelyUniform(const Function& function, Value value, BlockId use) {
  constexpr unsigned kMaxInstructions = 32;
  unsigned budget = kMaxInstructions;
  return isSurelyUniform(function, value, use, budget);
}

} // namespace swell
