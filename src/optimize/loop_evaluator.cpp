#include "optimize/loop_evaluator.h"

#include "analysis/constant_folding.h"
#include "mir/cfg.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

class LoopEvaluator {
public:
  LoopEvaluator(const Outline& outline, LoopId loop, const EntryValues& entry)
      : outline_(outline), function_(outline.function), loop_(loop), shape_(outline.shapes[loop]),
        entry_(entry) {}

  uint32_t count(uint64_t limit) {
    readsFlags_ = true;
    for (uint32_t iterations = 1; iterations <= limit; ++iterations) {
      for (BlockId test : shape_.tests) {
        const Inst& branch = function_[function_[test].insts.end()[-2]];
        if (Bits taken = bitsOf(evaluate(branch.source(0), 0));
            taken && (*taken != 0) != outline_.isIn(loop_, branch[1].block()))
          return iterations;
      }
      if (!std::exchange(hasDecided_, false))
        return 0;
      step();
      for (Counter& counter : counters_)
        counter.now = counter.next;
      isFirst_ = false;
    }
    return 0;
  }

  /// It does if each phi that it depends on gets its first value back.
  bool staysConstant(Value phi) {
    if (!bitsOf(evaluate(phi, 0)))
      return false;
    step();
    return std::ranges::all_of(counters_, [](const Counter& counter) {
      return !bitsOf(counter.now) || bitsOf(counter.next) == bitsOf(counter.now);
    });
  }

private:
  using Bits = std::optional<uint64_t>;
  using Result = std::optional<Symbolic>;
  struct Counter {
    Value phi;
    Value step;
    Result now, next;
  };
  /// The operations that are followed for one value.
  static constexpr unsigned kMaxWork = 48;
  static constexpr size_t kMaxCounters = 4;

  static Bits bitsOf(Result result) {
    return result && !result->base ? Bits(result->offset) : Bits();
  }
  static Result constant(Bits bits) { return bits ? Result({{}, *bits}) : Result(); }

  void step() {
    // NOLINTNEXTLINE(modernize-loop-convert): it grows in the first iteration.
    for (size_t i = 0; i < counters_.size(); ++i) {
      Result next = evaluate(counters_[i].step, 0);
      counters_[i].next = next;
    }
  }

  Result evaluatePhi(const Inst& phi) {
    if (phi.block != (*outline_.loops)[loop_].header)
      return {};
    for (const Counter& counter : counters_)
      if (counter.phi == phi.result())
        return counter.now;
    if (!isFirst_ || counters_.size() == kMaxCounters)
      return {};
    counters_.push_back({phi.result(), incoming(phi, shape_.latch).value(), entry_(phi.result())});
    return counters_.back().now;
  }

  Result evaluate(Value value, unsigned depth) {
    if (depth == 0)
      work_ = 0;
    const Inst& def = function_.def(value);
    Type type = function_.type(value);
    if (type.isVector() || type.bits() > 64)
      return {};
    if (!outline_.isIn(loop_, def.block))
      return entry_(value);
    if (def.opcode == G_PHI)
      return evaluatePhi(def);
    Result result = ++work_ > kMaxWork ? Result() : evaluateOperation(def, type.bits(), depth + 1);
    if (result)
      result->offset &= lowBits(type.bits());
    return result;
  }

  Bits compare(const Inst& inst, Result a, Result b) {
    Predicate predicate = inst[1].predicate();
    unsigned bits = function_.type(inst.source(1)).bits();
    if (!a || !b || a->base != b->base)
      return {};
    if (a->base) {
      InstFlag needed = function_.type(inst.source(1)).isPointer() ? InstFlag::InBounds
                        : predicate >= Predicate::Sgt              ? InstFlag::NoSignedWrap
                                                                   : InstFlag::NoUnsignedWrap;
      auto isExact = [&](Result side) { return side->offset == 0 || side->flags.has(needed); };
      if (!readsFlags_ || (predicate > Predicate::Ne && !(isExact(a) && isExact(b))))
        return {};
    }
    hasDecided_ = true;
    return evaluateCompare(predicate, a->offset, b->offset, bits);
  }

  Result evaluateOperation(const Inst& inst, unsigned bits, unsigned depth) {
    auto source = [&](unsigned position) { return evaluate(inst.source(position), depth); };
    switch (inst.opcode) {
    case G_ZEXT:
    case G_TRUNC:
    case G_FREEZE:
      return constant(bitsOf(source(0)));
    case G_SEXT: {
      Bits narrow = bitsOf(source(0));
      return narrow ? constant(signExtend(*narrow, function_.type(inst.source(0)).bits()))
                    : Result();
    }
    case G_ICMP: {
      Result a = source(1);
      return constant(compare(inst, a, source(2)));
    }
    case G_SELECT: {
      if (Bits condition = bitsOf(source(0)))
        return source(*condition != 0 ? 1 : 2);
      Bits a = bitsOf(source(1));
      return constant(a && a == bitsOf(source(2)) ? a : Bits());
    }
    default:
      break;
    }
    if (inst.defCount != 1 || inst.operandCount != 3 || !inst[1].isValue() || !inst[2].isValue() ||
        inst.memory)
      return {};
    Result left = source(0);
    Bits a = bitsOf(left);
    Bits b = bitsOf(source(1));
    if ((inst.opcode == G_ADD || inst.opcode == G_PTR_ADD) && left && b)
      return Symbolic{left->base, left->offset + *b,
                      left->offset == 0 ? inst.flags : left->flags & inst.flags};
    if (a && b)
      return constant(evaluateBinary(inst.opcode, *a, *b, bits));
    Bits absorbing = inst.opcode == G_AND ? 0 : inst.opcode == G_OR ? lowBits(bits) : Bits();
    return constant(a == absorbing || b == absorbing ? absorbing : Bits());
  }

  const Outline& outline_;
  const Function& function_;
  LoopId loop_;
  const LoopShape& shape_;
  const EntryValues& entry_;
  SmallVector<Counter, kMaxCounters> counters_;
  unsigned work_ = 0;
  bool isFirst_ = true;
  bool hasDecided_ = false; ///< Some comparison had an answer in this iteration.
  /// A count is only a plan, which the simplifier's own folds carry out, so it may rest on flags.
  bool readsFlags_ = false;
};

} // namespace

Symbolic symbolicOf(const Function& function, Value value) {
  if (std::optional<uint64_t> bits = function.constantOf(value))
    return {{}, *bits};
  const Inst& def = function.def(value);
  bool isDisjoint = def.opcode == G_OR && def.has(InstFlag::Disjoint);
  std::optional<uint64_t> offset = def.opcode == G_ADD || def.opcode == G_PTR_ADD || isDisjoint
                                       ? function.constantOf(def.source(1))
                                       : std::nullopt;
  if (!offset)
    return {value};
  return {def.source(0), *offset,
          isDisjoint ? InstFlags(InstFlag::NoSignedWrap, InstFlag::NoUnsignedWrap) : def.flags};
}

uint32_t countIterations(const Outline& outline, LoopId loop, const EntryValues& entry,
                         uint64_t limit) {
  return LoopEvaluator(outline, loop, entry).count(limit);
}

bool staysConstant(const Outline& outline, LoopId loop, const EntryValues& entry, Value phi) {
  return LoopEvaluator(outline, loop, entry).staysConstant(phi);
}

} // namespace swell
