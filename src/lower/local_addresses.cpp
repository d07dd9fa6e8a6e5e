// A front end that unrolls a tile leaves each of its LDS addresses as a sum of its own, with the
// constant anywhere in it, and hoists them all. Those that differ only by constants can share one
// register, with the rest in their offset fields. The sums are modulo 2^32.
#include "analysis/aliasing.h"
#include "analysis/dominators.h"
#include "analysis/pointers.h"
#include "lower/linear_address.h"
#include "lower/passes.h"
#include "mir/generic_builder.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace swell {
namespace {

using enum Opcode;

class LocalBaseSharer : GenericBuilder {
public:
  LocalBaseSharer(Function& function, const DominatorTree& dominators, ValueFacts& facts)
      : GenericBuilder(function), dominators_(dominators), facts_(facts) {}

  void run() {
    for (const Block& each : function.blocks)
      for (InstId id : each.insts)
        if (const Inst& inst = function[id]; (inst.opcode == G_LOAD || inst.opcode == G_STORE) &&
                                             function.memory(inst).space == AddressSpace::Local)
          classify(inst[1].value());
    if (std::ranges::none_of(families_, [](const auto& entry) { return entry.second.isLarge(); }))
      return;
    for (BlockId each : function.blocks.ids()) {
      for (InstId id : rewrite(each)) {
        if (Inst& inst = function[id]; inst.opcode == G_PTR_ADD)
          rebase(inst);
        append(id);
      }
    }
  }

private:
  struct Family {
    LinearAddress sum;
    unsigned bases = 0;
    Value shared;

    bool isLarge() const { return bases >= 3; }
  };
  struct Member {
    Family* family = nullptr;
    uint32_t offset = 0;
    bool isKnown = false;
  };

  void classify(Value pointer) {
    auto [base, offset] = splitPointer(function, pointer);
    if (!base || function.def(base).opcode != G_PTR_ADD)
      return;
    members_.resize(function.values.size());
    if (!members_[base].isKnown)
      members_[base] = expand(base);
    members_[pointer] = {members_[base].family,
                         static_cast<uint32_t>(members_[base].offset + offset), true};
  }

  Member expand(Value base) {
    LinearAddress sum = expandAddress(function, facts_, base);
    if (std::optional<uint64_t> start = function.constantOf(sum.base)) {
      sum.constant += *start;
      sum.base = {};
    }
    std::vector<uint32_t> key = {sum.base.index};
    for (const LinearAddress::Term& term : sum.terms) {
      if (type(term.value) != s32)
        return {.isKnown = true};
      key.insert(key.end(), {term.value.index, static_cast<uint32_t>(term.scale)});
    }
    if (sum.terms.empty())
      return {.isKnown = true};
    Family& family = families_.try_emplace(std::move(key), Family{sum}).first->second;
    ++family.bases;
    return {&family, static_cast<uint32_t>(sum.constant), true};
  }

  /// What changes least often comes first, and so can leave loops or go to the scalar unit.
  Value buildSum(LinearAddress& sum, Type pointer) {
    std::ranges::sort(sum.terms, {}, [&](const LinearAddress::Term& term) {
      Facts facts = facts_[term.value];
      return std::tuple(facts.depth, !facts.isUniform, term.value);
    });
    Value total = sum.base;
    for (const LinearAddress::Term& term : sum.terms) {
      auto scale = static_cast<uint32_t>(term.scale);
      Value scaled = scale == 1 ? term.value
                     : std::has_single_bit(scale)
                         ? apply(G_SHL, term.value, std::countr_zero(scale))
                         : apply(G_MUL, term.value, scale);
      total = total ? apply(G_PTR_ADD, total, scaled) : build(G_INTTOPTR, pointer, {scaled});
    }
    return total;
  }

  void rebase(Inst& inst) {
    constexpr uint32_t kLargestOffset = 0xffff;
    if (inst.result().index >= members_.size())
      return;
    auto [family, offset, isKnown] = members_[inst.result()];
    if (!family || !family->isLarge() || offset > kLargestOffset)
      return;
    location = inst.location;
    if (!family->shared || !dominators_.dominates(function.def(family->shared).block, block))
      family->shared = buildSum(family->sum, type(inst.result()));
    inst[1] = family->shared;
    inst[2] = function.constant(s32, offset);
    inst.flags = {};
  }

  const DominatorTree& dominators_;
  ValueFacts& facts_;
  std::map<std::vector<uint32_t>, Family> families_;
  IndexedVector<Value, Member> members_;
};

} // namespace

void shareLocalBases(Function& function, const DominatorTree& dominators, ValueFacts& facts) {
  // GFX6 adds an offset only to a base that is known not to be negative.
  if (function.target.atLeast(Generation::Gfx7))
    LocalBaseSharer(function, dominators, facts).run();
}

} // namespace swell
