// A front end that unrolls a tile computes x + 1, x + 2 and so on once, and adds a counter to each
// in a loop. They then hold a register each. To add the counter to x costs one more instruction.
#include "lower/passes.h"
#include "mir/generic_builder.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

constexpr unsigned kFewestSharers = 6;
constexpr size_t kMaxSharedSums = 8;

bool addsExactly(const Inst& inst) {
  return inst.opcode == G_ADD || (inst.opcode == G_OR && inst.has(InstFlag::Disjoint));
}

class AddendSharer : GenericBuilder {
public:
  using GenericBuilder::GenericBuilder;

  void run(BlockId current) {
    sums_.clear();
    for (InstId id : function[current].insts)
      if (auto [sum, constant] = regroup(function[id]); sum)
        ++sum->sharers;
    if (std::ranges::none_of(sums_, [](const Sum& sum) { return sum.sharers >= kFewestSharers; }))
      return;
    for (InstId id : rewrite(current)) {
      Inst& inst = function[id];
      if (auto [sum, constant] = regroup(inst); sum && sum->sharers >= kFewestSharers) {
        location = inst.location;
        if (!sum->value)
          sum->value = apply(sum->opcode, sum->common, sum->addend);
        inst.opcode = sum->opcode;
        inst.flags = {};
        inst[1] = sum->value;
        inst[2] = constant;
      }
      append(id);
    }
  }

private:
  struct Sum {
    Opcode opcode;
    Value common;
    Value addend;
    unsigned sharers = 0;
    Value value;
  };

  /// Reads (common + constant) + addend, where the inner sum is in another block.
  std::pair<Sum*, Value> regroup(const Inst& outer) {
    if ((outer.opcode != G_ADD && outer.opcode != G_OR) || type(outer.result()) != s32)
      return {};
    for (unsigned i = 0; i < 2; ++i) {
      const Inst& inner = function.def(outer.source(i));
      Value addend = outer.source(1 - i);
      bool adds = addsExactly(inner) && addsExactly(outer);
      if (inner.block == outer.block || (!adds && inner.opcode != outer.opcode) ||
          !function.constantOf(inner.source(1)) || function.constantOf(addend))
        continue;
      Opcode opcode = adds ? G_ADD : G_OR;
      for (Sum& sum : sums_)
        if (sum.opcode == opcode && sum.common == inner.source(0) && sum.addend == addend)
          return {&sum, inner.source(1)};
      if (sums_.size() == kMaxSharedSums)
        sums_.erase(std::ranges::min_element(sums_, {}, &Sum::sharers));
      return {&sums_.emplace_back(Sum{opcode, inner.source(0), addend}), inner.source(1)};
    }
    return {};
  }

  std::vector<Sum> sums_;
};

} // namespace

void shareCommonAddends(Function& function) {
  AddendSharer sharer(function);
  for (BlockId block : function.blocks.ids())
    sharer.run(block);
}

} // namespace swell
