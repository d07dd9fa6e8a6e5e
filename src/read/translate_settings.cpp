// ROCm's device libraries hold code for every processor, and choose among it by reading constants
// named `__oclc_*`. The branches that those decide are folded here, before anything is refused.
#include "read/translator.h"

#include "mir/cfg.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;
using Known = std::optional<uint64_t>;

bool holds(Predicate predicate, uint64_t a, uint64_t b, unsigned bits) {
  int64_t x = signExtend(a, bits);
  int64_t y = signExtend(b, bits);
  const bool results[] = {a == b, a != b,  (a > b), a >= b,  (a < b),
                          a <= b, (x > y), x >= y,  (x < y), x <= y};
  return results[static_cast<unsigned>(predicate) - static_cast<unsigned>(Predicate::Eq)];
}

class Folder {
public:
  explicit Folder(Function& function) : function_(function), known_(function.values.size()) {}

  /// The blocks are in reverse post-order, so one pass sees each definition before its uses.
  void run() {
    for (BlockId block : function_.blocks.ids()) {
      std::vector<InstId>& insts = function_[block].insts;
      for (InstId id : insts) {
        const Inst& inst = function_[id];
        if (inst.defCount != 1)
          continue;
        if (Type type = function_.type(inst.result()); !type.isVector() && type.bits() <= 64)
          if (Known result = evaluate(inst, lowBits(type.bits())))
            known_[inst.result()] = *result & lowBits(type.bits());
      }
      if (insts.size() >= 2 && function_[insts.end()[-2]].opcode == G_BRCOND)
        foldBranch(block, insts);
    }
    computeEdges(function_);
    sortBlocks(function_);
  }

private:
  Known valueOf(Value value) const {
    Known constant = function_.constantOf(value);
    return constant ? constant : known_[value];
  }

  Known evaluate(const Inst& inst, uint64_t ones) const {
    auto source = [&](unsigned position) { return valueOf(inst.source(position)); };
    auto bitsOf = [&](unsigned position) { return function_.type(inst.source(position)).bits(); };
    switch (inst.opcode) {
    case G_TRUNC:
    case G_ZEXT:
    case G_FREEZE:
      return source(0);
    case G_SELECT:
      return source(0) ? source(*source(0) ? 1 : 2) : source(1) == source(2) ? source(1) : Known();
    case G_AND:
      return source(0) && source(1)               ? *source(0) & *source(1)
             : source(0) == 0U || source(1) == 0U ? Known(0)
                                                  : Known();
    case G_OR:
      return source(0) && source(1)                   ? *source(0) | *source(1)
             : source(0) == ones || source(1) == ones ? Known(ones)
                                                      : Known();
    case G_XOR:
      return source(0) && source(1) ? *source(0) ^ *source(1) : Known();
    case G_ADD:
      return source(0) && source(1) ? *source(0) + *source(1) : Known();
    case G_ICMP:
      return source(1) && source(2) && bitsOf(1) <= 64
                 ? holds(inst[1].predicate(), *source(1), *source(2), bitsOf(1))
                 : Known();
    default:
      return {};
    }
  }

  void foldBranch(BlockId block, std::vector<InstId>& insts) {
    const Inst& branch = function_[insts.end()[-2]];
    Known condition = valueOf(branch.source(0));
    if (!condition)
      return;
    Operand& target = function_[insts.back()][0];
    BlockId dropped = *condition ? std::exchange(target, branch[1]).block() : branch[1].block();
    insts.erase(insts.end() - 2);
    for (InstId id : phis(function_, dropped)) {
      Inst& phi = function_[id];
      Operand* pair = &incoming(phi, block);
      std::copy(pair + 2, phi.operandData + phi.operandCount, pair);
      phi.operandCount -= 2;
    }
  }

  Function& function_;
  IndexedVector<Value, Known> known_;
};

} // namespace

IrValue Translator::setting(const Constant& value) {
  readsSettings_ = true;
  return constant(value);
}

/// Leaves a marker whose survival `applySettings` checks.
IrValue Translator::refuseIfReached(const Error& error, const IrType* result) {
  refusals_.emplace_back(InstId(function.instCount()), error);
  emit(G_IMPLICIT_DEF, {function.addValue(s32)}, {});
  if (result->is(TypeKind::Void))
    return {};
  return constant({result, ConstantKind::Undefined, {}, location});
}

void Translator::applySettings() {
  Folder(function).run();
  if (refusals_.empty())
    return;
  for (const Block& kept : function.blocks)
    for (InstId id : kept.insts)
      if (auto refusal = std::ranges::lower_bound(refusals_, id.index, {},
                                                  [](const auto& row) { return row.first.index; });
          refusal != refusals_.end() && refusal->first == id)
        throw Error(refusal->second);
}

} // namespace swell
