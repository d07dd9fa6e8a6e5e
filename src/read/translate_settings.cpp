// ROCm's device libraries hold code for every processor, and choose among it by reading constants
// named `__oclc_*`. The branches that those decide are folded here, before anything is refused.
#include "read/translator.h"

#include "mir/cfg.h"
#include "mir/substitution.h"
#include "simplify/simplifier.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

/// Simplifies a function in place, block by block, and folds the branches that it decides.
class Folder final : Simplifier::Client {
public:
  explicit Folder(Function& function)
      : function_(function),
        builder_(function, *this, Simplifier::Code::Generic, function.instCount()) {}

  /// The blocks are in reverse post-order, so one pass sees each definition before its uses.
  void run() {
    for (BlockId block : function_.blocks.ids()) {
      for (InstId id : builder_.rewrite(block)) {
        const Inst& inst = function_[id];
        folded_.apply(inst);
        builder_.location = inst.location;
        if (!canDecideBranch(inst))
          builder_.append(id);
        else
          folded_.replace(inst.result(), builder_.make(inst.opcode, function_.type(inst.result()),
                                                       inst.uses(), inst.flags));
      }
      std::vector<InstId>& insts = function_[block].insts;
      if (insts.size() >= 2 && function_[insts.end()[-2]].opcode == G_BRCOND)
        foldBranch(block, insts);
    }
    folded_.apply(function_);
    computeEdges(function_);
    sortBlocks(function_);
  }

private:
  bool isDominatedBy(BlockId) const override { return false; }
  Results produce(const Operation& operation) override { return builder_.compute(operation); }

  bool canDecideBranch(const Inst& inst) const {
    constexpr Opcode kOpcodes[] = {G_TRUNC, G_ZEXT, G_FREEZE, G_SELECT, G_AND,
                                   G_OR,    G_XOR,  G_ADD,    G_ICMP};
    return std::ranges::find(kOpcodes, inst.opcode) != std::end(kOpcodes) &&
           std::ranges::any_of(inst.uses(), [&](Operand use) {
             return use.isValue() && function_.constantOf(use.value());
           });
  }

  void foldBranch(BlockId block, std::vector<InstId>& insts) {
    const Inst& branch = function_[insts.end()[-2]];
    std::optional<uint64_t> condition = function_.constantOf(branch.source(0));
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
  Simplifier builder_;
  Substitution folded_;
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
