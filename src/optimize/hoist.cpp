// Moves what does not change in a loop to the block before it. Each result then holds a register
// throughout the loop, so a loop has an allowance of each kind.
#include "analysis/aliasing.h"
#include "analysis/pointers.h"
#include "mir/builder.h"
#include "mir/cfg.h"
#include "optimize/counted_loops.h"
#include "optimize/memory_effects.h"
#include "optimize/passes.h"
#include "optimize/value_facts.h"
#include "target/intrinsics.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

// In dwords.
constexpr int kScalarAllowance = 16;
constexpr int kVectorAllowance = 16;
/// A loop that carries this many dwords is short of registers, and gets half the allowance.
constexpr unsigned kManyCarried = 96;
constexpr int kReciprocalDwords = 1;
constexpr unsigned kMaxLoopDepth = 8;
constexpr unsigned kMaxFreeChain = 4;

class Hoister {
public:
  Hoister(Function& function, const LoopForest& loops, ValueFacts& facts,
          const IndexedVector<Value, uint32_t>& useCounts)
      : function_(function), loops_(loops), facts_(facts), useCounts_(useCounts),
        states_(loops.size()), effects_(findLoopEffects(function, loops)) {}

  void run() {
    for (LoopId loop : loops_.ids())
      findEntry(loop);
    forEachLoopBlock([&](BlockId block) {
      for (InstId id : function_[block].insts)
        if (const Inst& inst = function_[id]; mayChangeMemory(function_, inst))
          noteEffect(inst);
    });
    bool moved = false;
    forEachLoopBlock([&](BlockId block) {
      for (InstId id : function_[block].insts) {
        moved |= regroupAddress(function_[id]);
        if (const Inst& inst = function_[id]; canMove(inst) && !isFree(function_, inst)) {
          while (leaveLoop(id))
            moved = true;
          moved |= startDivisionEarly(inst);
        }
      }
    });
    if (!moved)
      return;
    forEachLoopBlock([&](BlockId block) {
      std::erase_if(function_[block].insts,
                    [&](InstId id) { return function_[id].block != block; });
    });
    for (State& state : states_) {
      std::erase_if(state.arrivals,
                    [&](InstId id) { return function_[id].block != state.entering; });
      if (!state.arrivals.empty()) {
        std::vector<InstId>& insts = function_[state.entering].insts;
        insts.insert(insts.begin() +
                         static_cast<ptrdiff_t>(firstTerminator(function_, state.entering)),
                     state.arrivals.begin(), state.arrivals.end());
      }
    }
  }

private:
  struct State {
    BlockId entering; ///< None if nothing may leave the loop.
    int allowance[2] = {kVectorAllowance, kScalarAllowance};
    bool mayChangeMode = false;
    SmallVector<Value, 2> divisors;
    std::vector<InstId> arrivals;
  };

  template <class Visit>
  void forEachLoopBlock(Visit visit) {
    for (BlockId block : function_.blocks.ids())
      if (loops_.loopOf(block))
        visit(block);
  }

  void findEntry(LoopId loop) {
    std::optional<LoopEdges> edges =
        loops_[loop].depth <= kMaxLoopDepth ? findLoopEdges(function_, loops_, loop) : std::nullopt;
    if (!edges || loops_.loopOf(edges->entering) != loops_[loop].parent)
      return;
    // Two loops that one block enters would need their arrivals merged.
    for (BlockId successor : function_[edges->entering].successors)
      if (loops_.isHeader(successor) && successor < loops_[loop].header)
        return;
    states_[loop].entering = edges->entering;
    unsigned carried = 0;
    for (InstId id : phis(function_, loops_[loop].header))
      carried += function_.type(function_[id].result()).dwords();
    if (carried >= kManyCarried)
      states_[loop].allowance[0] /= 2;
  }

  void noteEffect(const Inst& inst) {
    // Calls, inline assembly and intrinsics such as s_setreg can change how floats are computed.
    bool mayChangeMode = !inst.memory && !(inst.opcode == G_INTRINSIC &&
                                           has(inst.intrinsic(), IntrinsicFlag::Convergent));
    LoopId loop = loops_.loopOf(inst.block);
    while (loops_[loop].depth > kMaxLoopDepth)
      loop = loops_[loop].parent;
    for (; loop; loop = loops_[loop].parent) {
      State& state = states_[loop];
      if (mayChangeMode && inst.opcode != G_INTRINSIC)
        state.entering = {};
      state.mayChangeMode |= mayChangeMode;
    }
  }

  bool canMove(const Inst& inst) const {
    // A comparison is best beside its user, which can then take it from VCC or SCC.
    return inst.defCount > 0 && inst[0].isValue() && inst.opcode != G_ICMP &&
           inst.opcode != G_FCMP &&
           (isPure(inst) || (inst.opcode == G_LOAD && function_.memory(inst).isSimple()));
  }

  /// It must be sure to run, and to find the same bits each time.
  bool canLoadEarly(const Inst& load, LoopId loop) const {
    const State& state = states_[loop];
    const MemoryOperand& memory = function_.memory(load);
    return load.block == loops_[loop].header && function_[state.entering].successors.size() == 1 &&
           !effects_[loop].mayOverwrite(memory);
  }

  /// Gathers the free instructions that must go too, in order, and counts the registers saved.
  bool gatherSources(OperandList uses, LoopId loop, unsigned chain, SmallVector<InstId, 8>& free,
                     int (&saved)[2]) {
    for (Operand use : uses) {
      if (!use.isValue())
        continue;
      Value value = use.value();
      const Inst& def = function_.def(value);
      if (def.opcode == G_CONSTANT || def.opcode == G_IMPLICIT_DEF)
        continue;
      if (!loops_.contains(loop, def.block)) {
        if (value.index >= useCounts_.size() || useCounts_[value] == 1)
          saved[facts_[value].isUniform] += static_cast<int>(function_.type(value).dwords());
      } else if (!free.contains(function_.values[value].def)) {
        if (chain == kMaxFreeChain || !isFree(function_, def) ||
            !gatherSources(def.uses(), loop, chain + 1, free, saved))
          return false;
        free.push_back(function_.values[value].def);
      }
    }
    return true;
  }

  bool leaveLoop(InstId id) {
    const Inst& inst = function_[id];
    LoopId loop = loops_.loopOf(inst.block);
    if (!loop || !states_[loop].entering)
      return false;
    State& state = states_[loop];
    SmallVector<InstId, 8> moving;
    int saved[2] = {};
    if ((state.mayChangeMode && inst.opcode >= G_FADD) ||
        !gatherSources(inst.uses(), loop, 0, moving, saved) ||
        (inst.opcode == G_LOAD && !canLoadEarly(inst, loop)))
      return false;
    bool isUniform = facts_[inst.result()].isUniform;
    auto cost = static_cast<int>(inst.defCount * function_.type(inst.result()).dwords());
    if (cost > state.allowance[isUniform] + saved[isUniform])
      return false;
    state.allowance[isUniform] -= cost;
    state.allowance[0] += saved[0];
    state.allowance[1] += saved[1];
    moving.push_back(id);
    for (InstId moved : moving) {
      function_[moved].block = state.entering;
      state.arrivals.push_back(moved);
    }
    return true;
  }

  /// Makes (p + a) + b into p + (a + b), where only the lanes' 64-bit pointer changes in the loop.
  bool regroupAddress(Inst& outer) {
    if (outer.opcode != G_PTR_ADD || function_.type(outer.source(1)) != s64)
      return false;
    const Inst& inner = function_.def(outer.source(0));
    LoopId loop = loops_.loopOf(outer.block);
    if (!loop || !states_[loop].entering || inner.opcode != G_PTR_ADD ||
        inner.block != outer.block || useCounts_[inner.result()] != 1 ||
        function_.constantOf(outer.source(1)) || function_.constantOf(inner.source(1)) ||
        facts_[inner.source(0)].isUniform)
      return false;
    State& state = states_[loop];
    Operand addends[] = {inner[2], outer[2]};
    SmallVector<InstId, 8> moving;
    int saved[2] = {};
    if (!gatherSources(addends, loop, 0, moving, saved) || state.allowance[0] + saved[0] < 2)
      return false;
    state.allowance[0] += saved[0] - 2;
    for (InstId moved : moving) {
      function_[moved].block = state.entering;
      state.arrivals.push_back(moved);
    }
    Builder builder(function_, state.entering);
    builder.location = outer.location;
    outer[1] = inner[1];
    outer[2] = builder.build(G_ADD, s64, addends);
    outer.flags = {};
    state.arrivals.push_back(function_[state.entering].insts.back());
    function_[state.entering].insts.pop_back();
    return true;
  }

  /// Much of a division is finding the divisor's reciprocal. This divides something else by it
  /// before the loop. The legalizer then reuses that reciprocal, and the rest is dead.
  bool startDivisionEarly(const Inst& inst) {
    bool isSigned = inst.opcode == G_SDIV || inst.opcode == G_SREM;
    bool isFloat = inst.opcode == G_FDIV &&
                   inst.flags.hasAny({InstFlag::AllowReciprocal, InstFlag::ApproximateFunctions,
                                      InstFlag::Allows2Point5Ulp});
    if ((!isSigned && !isFloat && inst.opcode != G_UDIV && inst.opcode != G_UREM) ||
        function_.type(inst.result()) != s32)
      return false;
    // LLVM freezes the sources beside a division whose remainder is needed too.
    const Inst& def = function_.def(inst.source(1));
    Value divisor = def.opcode == G_FREEZE ? def.source(0) : inst.source(1);
    LoopId loop = loops_.loopOf(inst.block);
    if (!loop || !states_[loop].entering || function_.constantOf(divisor) ||
        function_.isUndefined(divisor) || loops_.contains(loop, function_.def(divisor).block))
      return false;
    State& state = states_[loop];
    if (state.mayChangeMode)
      return false;
    int& allowance = state.allowance[!isFloat && facts_[divisor].isUniform];
    int cost = isSigned ? kReciprocalDwords + 1 : kReciprocalDwords;
    if (allowance < cost || state.divisors.contains(divisor))
      return false;
    allowance -= cost;
    state.divisors.push_back(divisor);
    Builder builder(function_, state.entering);
    builder.location = inst.location;
    std::vector<InstId>& insts = function_[state.entering].insts;
    auto size = std::ssize(insts);
    if (def.opcode == G_FREEZE)
      divisor = builder.build(G_FREEZE, s32, {divisor});
    Value unknown = builder.build(G_FREEZE, s32, {function_.undefined(s32)});
    builder.build(inst.opcode, s32, {unknown, divisor}, inst.flags);
    state.arrivals.insert(state.arrivals.end(), insts.begin() + size, insts.end());
    insts.resize(size);
    return true;
  }

  Function& function_;
  const LoopForest& loops_;
  ValueFacts& facts_;
  const IndexedVector<Value, uint32_t>& useCounts_;
  IndexedVector<LoopId, State> states_;
  IndexedVector<LoopId, LoopEffects> effects_;
};

} // namespace

void hoistInvariants(Function& function, const LoopForest& loops, ValueFacts& facts,
                     const IndexedVector<Value, uint32_t>& useCounts) {
  if (loops.size() > 0)
    Hoister(function, loops, facts, useCounts).run();
}

} // namespace swell
