// LICM. What a loop's other instructions read of its invariant ones holds a register throughout the
// loop once it is hoisted, and what only the hoisted ones read no longer does. So whole expressions
// move, by what they save against what they add to that sum, within an allowance for each file.
#include "mir/builder.h"
#include "mir/cfg.h"
#include "optimize/counted_loops.h"
#include "optimize/memory_effects.h"
#include "optimize/passes.h"
#include "optimize/value_facts.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

/// In dwords of each file. A loop that carries many is short of VGPRs, and gets half.
constexpr int kAllowance = 16;
constexpr unsigned kManyCarried = 96;
/// Expressions that save several instructions for each dword may take this many allowances.
constexpr int kRichAllowances = 4;
constexpr int kRichSaving = 3;
constexpr int kReciprocalDwords = 1;
constexpr unsigned kMaxLoopDepth = 8;
constexpr size_t kMaxExpression = 48;

class Hoister {
public:
  Hoister(Function& function, const LoopForest& loops, ValueFacts& facts)
      : function_(function), loops_(loops), facts_(facts),
        effects_(findLoopEffects(function, loops)), members_(loops.size()), traits_(loops.size()) {}

  void run() {
    survey();
    // Inner loops come first.
    for (LoopId loop : loops_.ids()) {
      if (LoopId parent = loops_[loop].parent) {
        traits_[parent].mayChangeMode |= traits_[loop].mayChangeMode;
        traits_[parent].isOpaque |= traits_[loop].isOpaque;
      }
      if (start(loop))
        hoistFromLoop();
    }
  }

private:
  struct Traits {
    bool mayChangeMode =
        false;             ///< An intrinsic such as s_setreg can change how floats are computed.
    bool isOpaque = false; ///< It has a call or inline assembly.
  };
  struct Usage {
    LoopId loop;         ///< The one that `inLoop` and `isInvariant` are for.
    uint32_t inLoop = 0; ///< The uses that are still there.
    uint32_t total = 0;
    BlockId lastUser{0};
    bool isInvariant = false;
  };
  using Dwords = std::array<int, 2>; ///< VGPRs and SGPRs.

  void survey() {
    usage_.resize(function_.values.size());
    for (BlockId block : function_.blocks.ids()) {
      LoopId loop = loops_.loopOf(block);
      for (LoopId holder = loop;
           holder && loops_[loop].depth - loops_[holder].depth < kMaxLoopDepth;
           holder = loops_[holder].parent)
        members_[holder].push_back(block);
      for (InstId id : function_[block].insts) {
        const Inst& inst = function_[id];
        for (Operand use : inst.uses()) {
          if (use.isValue()) {
            usage_[use.value()].lastUser = block;
            ++usage_[use.value()].total;
          }
        }
        if (loop && !inst.memory && mayChangeMemory(function_, inst)) {
          traits_[loop].isOpaque |= inst.opcode != G_INTRINSIC;
          traits_[loop].mayChangeMode |= !isConvergent(inst);
        }
      }
    }
  }

  bool start(LoopId loop) {
    std::optional<LoopEdges> edges = findLoopEdges(function_, loops_, loop);
    if (!edges || traits_[loop].isOpaque || loops_[loop].depth > kMaxLoopDepth ||
        loops_.loopOf(edges->entering) != loops_[loop].parent)
      return false;
    loop_ = loop;
    entering_ = edges->entering;
    unsigned carried = 0;
    for (InstId id : phis(function_, loops_[loop].header))
      carried += function_.type(function_[id].result()).dwords();
    allowance_ = {carried >= kManyCarried ? kAllowance / 2 : kAllowance, kAllowance};
    taken_ = {};
    divisors_.clear();
    return true;
  }

  Usage& usageOf(Value value) {
    if (value.index >= usage_.size())
      usage_.resize(function_.values.size());
    Usage& usage = usage_[value];
    if (std::exchange(usage.loop, loop_) != loop_) {
      usage.inLoop = 0;
      usage.isInvariant = false;
    }
    return usage;
  }

  bool isInside(Value value) const { return loops_.contains(loop_, function_.def(value).block); }
  bool isInvariant(Value value) { return !isInside(value) || usageOf(value).isInvariant; }

  bool canMove(const Inst& inst) const {
    if (inst.defCount == 0 || !inst[0].isValue() || loops_.loopOf(inst.block) != loop_ ||
        (traits_[loop_].mayChangeMode && !inst.is(OpcodeFlag::IntegerOperation)))
      return false;
    if (inst.opcode != G_LOAD)
      return isPure(inst);
    // It must be safe to run, and find the same bits each time.
    const MemoryOperand& memory = function_.memory(inst);
    return memory.isSimple() && !effects_[loop_].mayOverwrite(memory) &&
           (memory.has(MemoryFlag::Dereferenceable) ||
            (inst.block == loops_[loop_].header && function_[entering_].successors.size() == 1));
  }

  /// Is it best left beside its users, even if its sources move? A uniform comparison then gives
  /// them SCC.
  bool staysWithUsers(const Inst& inst) {
    return isFree(function_, inst) ||
           (function_.type(inst.result()) == s1 && facts_[inst.result()].isUniform);
  }

  void hoistFromLoop() {
    std::vector<InstId> varying;
    for (BlockId block : members_[loop_]) {
      for (InstId id : function_[block].insts) {
        const Inst& inst = function_[id];
        bool isFixed = canMove(inst);
        for (Operand use : inst.uses()) {
          if (use.isValue()) {
            ++usageOf(use.value()).inLoop;
            isFixed = isFixed && isInvariant(use.value());
          }
        }
        if (!isFixed)
          varying.push_back(id);
        for (Operand def : isFixed ? inst.defs() : std::span<Operand>())
          usageOf(def.value()).isInvariant = true;
      }
    }
    roots_.clear();
    for (InstId id : varying) {
      regroupAddress(function_[id]);
      addRoots(function_[id], 0);
    }
    // What an expression frees may pay for an earlier one.
    for (bool isRich : {true, false, false})
      for (InstId root : roots_)
        while (function_[root].block != entering_ && tryHoisting(root, isRich))
          ;
    for (InstId id : varying)
      startDivisionEarly(function_[id]);
    if (arrivals_.empty())
      return;
    for (BlockId block : members_[loop_])
      std::erase_if(function_[block].insts,
                    [&](InstId id) { return function_[id].block != block; });
    Builder builder(function_);
    builder.atEndOf(entering_, [&] {
      for (InstId id : std::exchange(arrivals_, {}))
        builder.append(id);
    });
  }

  void addRoots(const Inst& user, unsigned depth) {
    constexpr unsigned kMaxFreeChain = 4;
    for (Operand use : user.uses()) {
      if (!use.isValue() || !isInside(use.value()) || !usageOf(use.value()).isInvariant)
        continue;
      const Inst& def = function_.def(use.value());
      if (!staysWithUsers(def))
        roots_.push_back(function_.values[use.value()].def);
      else if (depth < kMaxFreeChain)
        addRoots(def, depth + 1);
    }
  }

  /// Adds the instructions of an expression that are still in the loop, sources first.
  bool gather(InstId id, SmallVector<InstId, kMaxExpression>& expression, unsigned depth) {
    if (expression.contains(id))
      return true;
    for (Operand use : function_[id].uses())
      if (use.isValue() && isInside(use.value()) &&
          (depth == kMaxExpression ||
           !gather(function_.values[use.value()].def, expression, depth + 1)))
        return false;
    expression.push_back(id);
    return expression.size() < kMaxExpression;
  }

  void charge(Dwords& cost, Value value, int sign) {
    Type type = function_.type(value);
    if (type == s1)
      cost[1] += sign * static_cast<int>(function_.target.laneMaskDwords());
    else
      cost[facts_[value].isUniform] += sign * static_cast<int>(type.dwords());
  }

  /// Takes the expression's uses out of the loop. Gives what that adds to the registers in use
  /// there.
  Dwords withdraw(std::span<const InstId> expression) {
    Dwords cost{};
    for (InstId id : expression) {
      for (Operand use : function_[id].uses()) {
        if (!use.isValue() || --usageOf(use.value()).inLoop != 0 || isInside(use.value()))
          continue;
        Opcode opcode = function_.def(use.value()).opcode;
        if (opcode != G_CONSTANT && opcode != G_IMPLICIT_DEF &&
            usage_[use.value()].lastUser <= loops_[loop_].last)
          charge(cost, use.value(), -1);
      }
    }
    for (InstId id : expression)
      for (Operand def : function_[id].defs())
        if (usageOf(def.value()).inLoop > 0)
          charge(cost, def.value(), 1);
    return cost;
  }

  /// Of an expression that is too long, takes the start.
  bool tryHoisting(InstId root, bool isRich) {
    SmallVector<InstId, kMaxExpression> expression;
    gather(root, expression, 0);
    if (expression.empty())
      return false;
    Dwords cost = withdraw(expression);
    auto saved = std::ranges::count_if(
        expression, [&](InstId id) { return !isFree(function_, function_[id]); });
    bool fits = true;
    for (unsigned file = 0; file < 2; ++file)
      fits &= cost[file] <= 0 ||
              (isRich ? saved >= kRichSaving * cost[file] &&
                            taken_[file] + cost[file] <= allowance_[file] * kRichAllowances
                      : taken_[file] + cost[file] <= allowance_[file]);
    for (InstId id : expression) {
      if (fits) {
        function_[id].block = entering_;
        arrivals_.push_back(id);
        continue;
      }
      for (Operand use : function_[id].uses())
        if (use.isValue())
          ++usageOf(use.value()).inLoop;
    }
    if (fits)
      taken_ = {taken_[0] + cost[0], taken_[1] + cost[1]};
    return fits;
  }

  /// Makes (p + a) + b into p + (a + b), where only the lanes' 64-bit pointer changes in the loop.
  void regroupAddress(Inst& outer) {
    if (outer.opcode != G_PTR_ADD || function_.type(outer.source(1)) != s64 ||
        loops_.loopOf(outer.block) != loop_)
      return;
    Inst& inner = function_.def(outer.source(0));
    if (inner.opcode != G_PTR_ADD || inner.block != outer.block ||
        usage_[inner.result()].total != 1 || function_.constantOf(outer.source(1)) ||
        function_.constantOf(inner.source(1)) || facts_[inner.source(0)].isUniform ||
        isInvariant(inner.source(0)) || !isInvariant(inner.source(1)) ||
        !isInvariant(outer.source(1)) || taken_[0] + 2 > allowance_[0])
      return;
    SmallVector<InstId, kMaxExpression> expression;
    for (Value addend : {inner.source(1), outer.source(1)})
      if (isInside(addend) && !gather(function_.values[addend].def, expression, 0))
        return;
    Builder builder(function_, outer.block);
    builder.location = outer.location;
    Value sum = builder.build(G_ADD, s64, {inner[2], outer[2]});
    expression.push_back(function_[outer.block].insts.back());
    function_[outer.block].insts.pop_back();
    usageOf(sum).inLoop = 1;
    Dwords cost = withdraw(expression);
    taken_ = {taken_[0] + cost[0], taken_[1] + cost[1]};
    for (InstId id : expression) {
      function_[id].block = entering_;
      arrivals_.push_back(id);
    }
    outer[1] = inner[1];
    outer[2] = sum;
    outer.flags = {};
  }

  /// Much of a division is finding the divisor's reciprocal. This divides something else by it
  /// before the loop. The legalizer then reuses that reciprocal, and the rest is dead.
  void startDivisionEarly(const Inst& inst) {
    bool isSigned = inst.opcode == G_SDIV || inst.opcode == G_SREM;
    bool isFloat = inst.opcode == G_FDIV &&
                   inst.flags.hasAny({InstFlag::AllowReciprocal, InstFlag::ApproximateFunctions,
                                      InstFlag::Allows2Point5Ulp});
    if ((!isSigned && !isFloat && inst.opcode != G_UDIV && inst.opcode != G_UREM) ||
        function_.type(inst.result()) != s32 || loops_.loopOf(inst.block) != loop_)
      return;
    // LLVM freezes the sources beside a division whose remainder is needed too.
    const Inst& def = function_.def(inst.source(1));
    bool isFrozenInside = def.opcode == G_FREEZE && isInside(inst.source(1));
    Value divisor = isFrozenInside ? def.source(0) : inst.source(1);
    if (function_.constantOf(divisor) || function_.isUndefined(divisor) || isInside(divisor) ||
        traits_[loop_].mayChangeMode)
      return;
    unsigned file = !isFloat && facts_[divisor].isUniform;
    int cost = isSigned ? kReciprocalDwords + 1 : kReciprocalDwords;
    if (taken_[file] + cost > allowance_[file] * kRichAllowances || divisors_.contains(divisor))
      return;
    taken_[file] += cost;
    divisors_.push_back(divisor);
    Builder builder(function_, entering_);
    builder.location = inst.location;
    std::vector<InstId>& insts = function_[entering_].insts;
    auto size = std::ssize(insts);
    if (isFrozenInside)
      divisor = builder.build(G_FREEZE, s32, {divisor});
    Value unknown = builder.build(G_FREEZE, s32, {function_.undefined(s32)});
    builder.build(inst.opcode, s32, {unknown, divisor}, inst.flags);
    arrivals_.insert(arrivals_.end(), insts.begin() + size, insts.end());
    insts.resize(size);
  }

  Function& function_;
  const LoopForest& loops_;
  ValueFacts& facts_;
  IndexedVector<LoopId, LoopEffects> effects_;
  IndexedVector<LoopId, std::vector<BlockId>> members_; ///< With those of inner loops.
  IndexedVector<LoopId, Traits> traits_;
  IndexedVector<Value, Usage> usage_;
  // Of the loop in hand.
  LoopId loop_;
  BlockId entering_;
  Dwords allowance_{};
  Dwords taken_{};
  std::vector<InstId> roots_;
  std::vector<InstId> arrivals_;
  SmallVector<Value, 2> divisors_;
};

} // namespace

void hoistInvariants(Function& function, const LoopForest& loops, ValueFacts& facts) {
  if (loops.size() > 0)
    Hoister(function, loops, facts).run();
}

} // namespace swell
