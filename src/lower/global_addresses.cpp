// Chooses how each address in global memory is computed. One that is a constant away from an
// earlier one in its block is made from that. Otherwise, where it can be, it becomes a uniform base
// plus a 32-bit offset, which an instruction takes as they are.
#include "analysis/aliasing.h"
#include "analysis/pointers.h"
#include "lower/linear_address.h"
#include "lower/passes.h"
#include "mir/generic_builder.h"

#include <algorithm>
#include <tuple>

namespace swell {
namespace {

using enum Opcode;
using Term = LinearAddress::Term;

constexpr size_t kRecentAddresses = 24;
constexpr size_t kRecentResults = 64;
/// Each costs three scalar instructions, which a loop or many accesses must repay.
constexpr size_t kMaxWideTerms = 4;
constexpr ptrdiff_t kManyAccesses = 16;
constexpr unsigned kDistanceBits = 29;
constexpr unsigned kMaxSharedShift = 31;

constexpr ptrdiff_t kSomeAccesses = 8;

/// `base + sext(index) * scale`
struct Element {
  Value base;
  uint64_t scale = 0;
  Value index;

  bool isInArrayOf(const Element& other) const {
    return base == other.base && scale == other.scale;
  }
};

Element asElement(const Function& function, Value pointer) {
  const Inst& sum = function.def(pointer);
  const Inst* offset = &function.def(sum.source(1));
  uint64_t scale = 1;
  if (offset->opcode == G_SHL || offset->opcode == G_MUL) {
    uint64_t factor = function.constantOf(offset->source(1)).value_or(0);
    scale = offset->opcode == G_MUL      ? factor
            : factor != 0 && factor < 32 ? uint64_t{1} << factor
                                         : 0;
    offset = &function.def(offset->source(0));
  }
  if (scale == 0 || scale > INT32_MAX || offset->opcode != G_SEXT ||
      function.type(offset->source(0)) != s32)
    return {};
  return {sum.source(0), scale, offset->source(0)};
}

class AddressFormer : GenericBuilder {
public:
  AddressFormer(Function& function, const DominatorTree& dominators, const LoopForest& loops,
                ValueFacts& facts)
      : GenericBuilder(function), dominators_(dominators), loops_(loops), facts_(facts) {}

  void run() {
    for (BlockId current : function.blocks.ids()) {
      accessCount_ = std::ranges::count_if(function[current].insts,
                                           [&](InstId id) { return isCandidate(function[id]); });
      if (accessCount_ == 0)
        continue;
      anchors_.clear();
      for (InstId id : rewrite(current)) {
        if (Inst& inst = function[id]; isCandidate(inst)) {
          location = inst.location;
          Operand& pointer = inst.uses()[pointerPosition(inst)];
          pointer = form(pointer.value());
        }
        append(id);
      }
    }
  }

private:
  /// A pointer, and the address that it holds.
  struct Anchor {
    LinearAddress address;
    Value pointer;
    Value original; ///< The base that its access had, and the constant that went with that.
    uint64_t originalConstant;
    Element element; ///< What `original` points to, if it has that form.
  };

  bool isCandidate(const Inst& inst) const {
    if (!isAccess(inst))
      return false;
    Value pointer = inst.source(pointerPosition(inst));
    if (type(pointer) != Type::pointer(AddressSpace::Global) &&
        type(pointer) != Type::pointer(AddressSpace::Constant))
      return false;
    Value base = splitPointer(function, pointer).base;
    return base && function.def(base).opcode == G_PTR_ADD;
  }

  Value form(Value pointer) {
    SplitPointer split = splitPointer(function, pointer);
    auto recent = std::span(anchors_).last(std::min(anchors_.size(), kRecentAddresses));
    auto from = [&](const Anchor& anchor, uint64_t constant) {
      auto distance = static_cast<int64_t>(constant - anchor.address.constant);
      bool isAsItWas = anchor.pointer == split.base && distance == split.offset;
      return isAsItWas ? pointer : offsetPointer(anchor.pointer, distance, {});
    };
    for (const Anchor& anchor : recent)
      if (anchor.original == split.base)
        return from(anchor, anchor.originalConstant + split.offset);

    LinearAddress address = expandAddress(function, facts_, pointer);
    for (const Anchor& anchor : recent)
      if (anchor.address.base == address.base &&
          std::ranges::equal(anchor.address.terms, address.terms) &&
          fitsSigned(static_cast<int64_t>(address.constant - anchor.address.constant),
                     kDistanceBits))
        return from(anchor, address.constant);

    Element element = asElement(function, split.base);
    uint64_t constant = address.constant;
    std::optional<SplitPointer> formed = withScalarBase(pointer, split);
    SplitPointer chosen = formed ? *formed : oneStrideOn(recent, element, split).value_or(split);
    address.constant -= chosen.offset;
    anchors_.push_back(
        {std::move(address), chosen.base, split.base, constant - split.offset, element});
    return from(anchors_.back(), constant);
  }

  /// An element that is a uniform number of elements beyond an earlier one takes one addition.
  std::optional<SplitPointer> oneStrideOn(std::span<const Anchor> recent, const Element& element,
                                          SplitPointer old) {
    if (!element.base || accessCount_ < kSomeAccesses)
      return std::nullopt;
    const Inst& step = function.def(element.index);
    if (step.opcode != G_ADD || !step.has(InstFlag::NoSignedWrap))
      return std::nullopt;
    for (const Anchor& anchor : recent) {
      if (step.source(0) != anchor.element.index || !element.isInArrayOf(anchor.element) ||
          !facts_[step.source(1)].isUniform || facts_[step.source(0)].isUniform)
        continue;
      Term stride{step.source(1), true, element.scale};
      auto lead = static_cast<int64_t>(anchor.originalConstant - anchor.address.constant);
      return SplitPointer{apply(G_PTR_ADD, anchor.pointer, sum({&stride, 1}, s64)),
                          lead + old.offset};
    }
    return std::nullopt;
  }

  std::optional<SplitPointer> withScalarBase(Value pointer, SplitPointer old) {
    if (!function.target.has(Feature::GlobalInsts))
      return std::nullopt;
    unsigned depth = loops_.depth(block);
    LinearAddress address = splitAddress(function, facts_, pointer, depth);
    auto constant = static_cast<int64_t>(address.constant);
    if (!facts_[address.base].isUniform || !fitsSigned(constant, kDistanceBits))
      return std::nullopt;
    SmallVector<Term, 6> narrow;
    SmallVector<Term, 6> wide;
    uint64_t reach = 0;
    bool gains = false;
    for (const Term& term : address.terms) {
      Facts facts = facts_[term.value];
      std::optional<uint32_t> bound = facts_.bound(term.value);
      if (bound && term.scale <= UINT32_MAX && reach + *bound * term.scale <= UINT32_MAX) {
        reach += *bound * term.scale;
        narrow.push_back(term);
        gains |= !facts.isUniform || (depth > 0 && facts.depth == depth);
      } else if (facts.isUniform) {
        wide.push_back(term);
      } else {
        return std::nullopt;
      }
    }
    bool isMuchUsed = depth > 0 || accessCount_ >= kManyAccesses;
    if (!gains || wide.size() > (isMuchUsed ? kMaxWideTerms : 1))
      return std::nullopt;
    // The selector finds the plainest case by itself.
    if (address.terms.size() == 1 && facts_[narrow[0].value].depth == 0 && constant == old.offset &&
        address.base == function.def(old.base).source(0))
      return std::nullopt;
    Value base = address.base;
    auto make = [&] {
      if (!wide.empty())
        base = reuse(G_PTR_ADD, type(base), base, wideSum(wide));
      base = reuse(G_PTR_ADD, type(base), base, reuse(G_ZEXT, s64, sum(narrow, s32)));
    };
    // Where the old address was made, other blocks can share it.
    BlockId home = function.def(old.base).block;
    if (home != block && loops_.loopOf(home) == loops_.loopOf(block))
      atEndOf(home, make);
    else
      make();
    return SplitPointer{base, constant};
  }

  /// A 64-bit shift is an instruction of its own, so the terms share one.
  Value wideSum(std::span<Term> terms) {
    uint64_t scales = uint64_t{1} << kMaxSharedShift;
    for (const Term& term : terms)
      scales |= term.scale;
    unsigned shift = std::countr_zero(scales);
    for (Term& term : terms)
      term.scale = static_cast<int64_t>(term.scale) >> shift;
    Value total = sum(terms, s64);
    return shift == 0 ? total : reuse(G_SHL, s64, total, function.constant(s64, shift));
  }

  /// Adds up what changes least first, so that it can leave loops.
  Value sum(std::span<Term> terms, Type to) {
    auto rank = [&](const Term& term) {
      return std::tuple(facts_[term.value].depth, !facts_[term.value].isUniform, term.value,
                        term.isSigned);
    };
    std::ranges::sort(terms, {}, rank);
    Value total;
    for (const Term& term : terms) {
      Value part = term.value;
      if (type(part) != to)
        part = reuse(type(part).bits() > to.bits() ? G_TRUNC
                     : term.isSigned               ? G_SEXT
                                                   : G_ZEXT,
                     to, part);
      if (!std::has_single_bit(term.scale))
        part = reuse(G_MUL, to, part, function.constant(to, term.scale));
      else if (term.scale != 1)
        part = reuse(G_SHL, to, part, function.constant(to, std::countr_zero(term.scale)));
      total = total ? reuse(G_ADD, to, total, part) : part;
    }
    return total;
  }

  Value reuse(Opcode opcode, Type to, Value a, Value b = {}) {
    for (const Inst* made : std::span(made_).last(std::min(made_.size(), kRecentResults)))
      if (made->source(0) == a && made->opcode == opcode && (!b || made->source(1) == b) &&
          type(made->result()) == to && dominators_.dominates(made->block, block))
        return made->result();
    Value result = b ? build(opcode, to, {a, b}) : build(opcode, to, {a});
    made_.push_back(&function.def(result));
    return result;
  }

  const DominatorTree& dominators_;
  const LoopForest& loops_;
  ValueFacts& facts_;
  ptrdiff_t accessCount_ = 0; ///< In this block.
  std::vector<Anchor> anchors_;
  std::vector<const Inst*> made_;
};

} // namespace

void formGlobalAddresses(Function& function, const DominatorTree& dominators,
                         const LoopForest& loops, ValueFacts& facts) {
  AddressFormer(function, dominators, loops, facts).run();
}

} // namespace swell
