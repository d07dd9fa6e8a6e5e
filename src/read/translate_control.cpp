// Branches, switches, returns and phis. A phi's operands are filled in when all blocks are known.
#include "read/translator.h"

#include "mir/cfg.h"

#include <algorithm>

namespace swell {

using enum Opcode;

BlockId Translator::addInnerBlock() {
  origins_.add({head_, {}});
  return function.addBlock();
}

void Translator::emitJump(BlockId target) {
  if (target.index == 0)
    fail(location, "a function's first block cannot be the target of a branch");
  emit(G_BR, {}, {target});
}

void Translator::emitBranch(Value condition, BlockId ifTrue, BlockId ifFalse) {
  if (ifTrue.index == 0)
    return emitJump(ifTrue);
  if (ifTrue != ifFalse)
    emit(G_BRCOND, {}, {condition, ifTrue});
  emitJump(ifFalse);
}

void Translator::jump(BlockId target) {
  origins_[head_].exit = block;
  emitJump(target);
}

void Translator::branch(IrValue condition, BlockId ifTrue, BlockId ifFalse) {
  require(condition.type == boolean_, "a condition of type i1", condition.type);
  origins_[head_].exit = block;
  emitBranch(condition.value, ifTrue, ifFalse);
}

void Translator::returnValue(IrValue value) {
  const IrType* type = value.type ? value.type : types_.primitive(TypeKind::Void);
  if (type != resultType_)
    fail(location, "this function returns '{}', not '{}'", toString(resultType_), toString(type));
  SmallVector<Operand> uses;
  for (Value leaf : value.type ? leaves(value) : ValueList())
    uses.push_back(leaf);
  emit(G_RETURN, {}, uses);
}

void Translator::unreachable() {
  emit(SI_MASKED_UNREACHABLE, {}, {});
}

/// The value is known to be within `bounds`, whose target is the default.
void Translator::emitCaseTree(Value value, std::span<const CaseRange> ranges, CaseRange bounds) {
  constexpr size_t kLongestChain = 3;
  if (ranges.size() > kLongestChain) {
    size_t half = ranges.size() / 2;
    uint64_t pivot = ranges[half].first;
    BlockId low = addInnerBlock();
    BlockId high = addInnerBlock();
    emitBranch(compare(Predicate::Ult, value, pivot), low, high);
    block = low;
    emitCaseTree(value, ranges.first(half), {bounds.first, pivot - 1, bounds.target});
    block = high;
    return emitCaseTree(value, ranges.subspan(half), {pivot, bounds.last, bounds.target});
  }
  Value matches;
  for (size_t i = 0; i < ranges.size(); ++i) {
    const CaseRange& range = ranges[i];
    if (range.first == bounds.first && range.last == bounds.last)
      return emitJump(range.target);
    Value test;
    if (range.first == range.last)
      test = compare(Predicate::Eq, value, range.first);
    else if (range.first == bounds.first)
      test = compare(Predicate::Ule, value, range.last);
    else if (range.last == bounds.last)
      test = compare(Predicate::Uge, value, range.first);
    else
      test = compare(Predicate::Ule, apply(G_ADD, value, -range.first), range.last - range.first);
    if (range.first == bounds.first)
      bounds.first = range.last + 1;
    matches = matches ? apply(G_OR, matches, test) : test;
    if (i + 1 == ranges.size())
      return emitBranch(matches, range.target, bounds.target);
    if (ranges[i + 1].target != range.target) {
      BlockId next = addInnerBlock();
      emitBranch(std::exchange(matches, {}), range.target, next);
      block = next;
    }
  }
  emitJump(bounds.target);
}

void Translator::switchOn(IrValue value, BlockId otherwise, std::span<const SwitchCase> cases) {
  require(value.type->is(TypeKind::Integer), "an integer", value.type);
  origins_[head_].exit = block;
  for (const SwitchCase& entry : cases)
    if (entry.value.type != value.type || entry.value.kind > ConstantKind::Bytes)
      fail(entry.value.location, "a case must be a number of type '{}'", toString(value.type));
  unsigned bits = value.type->low.bits();
  if (bits > 64) {
    for (const SwitchCase& entry : cases) {
      BlockId next = addInnerBlock();
      emitBranch(compare(Predicate::Eq, value.value, leafConstant(entry.value)), entry.target,
                 next);
      block = next;
    }
    return emitJump(otherwise);
  }

  std::vector<SwitchCase> sorted(cases.begin(), cases.end());
  std::sort(sorted.begin(), sorted.end(), [](const SwitchCase& a, const SwitchCase& b) {
    return std::pair(a.value.bits, a.value.location.offset) <
           std::pair(b.value.bits, b.value.location.offset);
  });
  // Cases that go to the default stay, so that every IR edge is still an edge.
  std::vector<CaseRange> ranges;
  for (const SwitchCase& entry : sorted) {
    uint64_t number = entry.value.bits;
    if (!ranges.empty() && ranges.back().last == number)
      fail(entry.value.location, "this case appears twice");
    if (!ranges.empty() && ranges.back().last + 1 == number && ranges.back().target == entry.target)
      ranges.back().last = number;
    else
      ranges.push_back({number, number, entry.target});
  }
  uint64_t covered = 0;
  for (const CaseRange& range : ranges)
    covered += range.last - range.first + 1;
  if (covered > lowBits(bits)) {
    // The default cannot be taken, but its phis expect this predecessor. An unreachable block
    // provides it.
    BlockId current = std::exchange(block, addInnerBlock());
    emitJump(otherwise);
    block = current;
  }
  emitCaseTree(value.value, ranges, {0, lowBits(bits), otherwise});
}

IrValue Translator::phi(const IrType* type, std::span<const IrPhiInput> inputs, InstFlags flags) {
  IrValue result = freshValue(type);
  phis_.push_back({type, function.instCount(), static_cast<uint32_t>(phiInputs_.size()),
                   static_cast<uint32_t>(inputs.size()), block, location});
  phiInputs_.insert(phiInputs_.end(), inputs.begin(), inputs.end());
  for (const IrPhiInput& input : inputs)
    if (!input.constant && !locals_[input.slot].firstUse)
      locals_[input.slot].firstUse = input.location;
  for (Value leaf : leaves(result))
    emit(G_PHI, {leaf}, {}, flags);
  return result;
}

IrValue Translator::phiInputValue(const IrPhiInput& input, const IrType* type) {
  block = origins_[input.predecessor].exit;
  if (!input.constant)
    return useFromElsewhere(input.slot, type, block, input.location, false);
  std::vector<InstId>& insts = function[block].insts;
  auto first = static_cast<ptrdiff_t>(firstTerminator(function, block));
  auto end = static_cast<ptrdiff_t>(insts.size());
  IrValue value = constant(*input.constant);
  std::rotate(insts.begin() + first, insts.begin() + end, insts.end());
  return value;
}

void Translator::completePhis() {
  struct Incoming {
    const PendingPhi* phi = nullptr;
    const IrPhiInput* input = nullptr;
    IrValue value;
    bool isPredecessor = false;
  };
  IndexedVector<BlockId, Incoming> incoming(phis_.empty() ? 0 : function.blocks.size());
  for (const PendingPhi& phi : phis_) {
    location = phi.location;
    std::span inputs = std::span(phiInputs_).subspan(phi.firstInput, phi.inputCount);
    for (const IrPhiInput& input : inputs) {
      Incoming& entry = incoming[input.predecessor];
      IrValue value = phiInputValue(input, phi.type);
      if (entry.phi != &phi) {
        entry = {&phi, &input, value};
        continue;
      }
      // A constant that takes instructions is a new value each time, so it cannot be compared.
      bool comparable = !input.constant || !entry.input->constant ||
                        (phi.type->low && function.constantOf(value.value));
      if (comparable && value.value != entry.value.value)
        fail(input.location, "this phi has two different values for one predecessor");
    }
    const auto& predecessors = function[phi.block].predecessors;
    for (BlockId predecessor : predecessors) {
      Incoming& entry = incoming[origins_[predecessor].head];
      if (entry.phi != &phi)
        fail(location, "this phi needs a value for each predecessor of its block");
      entry.isPredecessor = true;
    }
    for (const IrPhiInput& input : inputs)
      if (!incoming[input.predecessor].isPredecessor)
        fail(input.location, "this value's block does not branch to the phi's");

    for (uint32_t leaf = 0; leaf < phi.type->leafCount; ++leaf) {
      Inst& inst = function[InstId(phi.firstInst + leaf)];
      SmallVector<Operand, 16> operands = {inst[0]};
      for (BlockId predecessor : predecessors) {
        IrValue value = incoming[origins_[predecessor].head].value;
        operands.push_back(phi.type->low ? value.value : leaves_.at(value, leaf));
        operands.push_back(predecessor);
      }
      function.setOperands(inst, operands);
    }
  }
}

} // namespace swell
