// Seen from one lane, a mask is that lane's own bit: whether it waits for the `else`, or has left
// the loop. Each mask becomes an ordinary value that is 1 or 0, and so do the phis between them.
#include "mirtext/structured_flow.h"

#include "mir/dead_code.h"
#include "mir/generic_builder.h"
#include "target/intrinsics.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

/// The pseudo-instruction that does the same, or None if this is not part of structured flow.
Opcode roleOf(const Inst& inst) {
  constexpr std::pair<Intrinsic, Opcode> kRoles[] = {{Intrinsic::If, SI_IF},
                                                     {Intrinsic::Else, SI_ELSE},
                                                     {Intrinsic::Loop, SI_LOOP},
                                                     {Intrinsic::IfBreak, SI_IF_BREAK},
                                                     {Intrinsic::EndCf, SI_END_CF}};
  for (auto [id, opcode] : kRoles)
    if (inst.opcode == opcode || inst.isIntrinsic(id))
      return opcode;
  return None;
}

template <class Visit>
void forEachInstruction(Function& function, Visit visit) {
  for (const Block& block : function.blocks)
    for (InstId id : block.insts)
      visit(function[id]);
}

/// Masks must come from structured flow, or be zero, and go only to it.
void checkMasks(Function& function) {
  IndexedVector<Value, uint8_t> isMask(function.values.size());
  auto usesMask = [&](const Inst& inst) {
    return std::ranges::any_of(inst.uses(),
                               [&](Operand use) { return use.isValue() && isMask[use.value()]; });
  };
  auto moves = [](const Inst& inst) {
    return (inst.isPhi() || inst.opcode == COPY) && inst[0].isValue();
  };
  for (bool changed = true; std::exchange(changed, false);) {
    forEachInstruction(function, [&](const Inst& inst) {
      Opcode role = roleOf(inst);
      bool makesMask = role == SI_IF || role == SI_ELSE || role == SI_IF_BREAK;
      if ((makesMask || (moves(inst) && usesMask(inst))) && inst.defs().back().isValue())
        changed |= !std::exchange(isMask[inst.defs().back().value()], true);
    });
  }
  auto isMaskOrZero = [&](Operand use) {
    return use.isValue() && (isMask[use.value()] || function.isConstant(use.value(), 0) ||
                             function.isUndefined(use.value()));
  };
  forEachInstruction(function, [&](const Inst& inst) {
    Opcode role = roleOf(inst);
    bool fits = role != None || !usesMask(inst);
    if (moves(inst) && !fits) {
      fits = std::ranges::all_of(inst.uses(),
                                 [&](Operand use) { return use.isBlock() || isMaskOrZero(use); });
    } else if (role != None) {
      std::span<const Operand> uses = inst.uses().subspan(inst.opcode == G_INTRINSIC ? 1 : 0);
      bool takesCondition = role == SI_IF || role == SI_IF_BREAK;
      fits = std::ranges::all_of(inst.defs(), &Operand::isValue) &&
             (!takesCondition || (uses[0].isValue() && function.type(uses[0].value()) == s1)) &&
             (role == SI_IF || isMaskOrZero(uses[takesCondition]));
    }
    if (!fits)
      fail(inst.location, "the masks of llvm.amdgcn.if, SI_IF and their kin can only be passed "
                          "to each other");
  });
}

/// Returns whether a lane goes on to the block that follows, and not to the one that is named.
Value lowerForOneLane(GenericBuilder& builder, const Inst& inst, Opcode role) {
  unsigned first = inst.opcode == G_INTRINSIC ? 1 : 0;
  Value source = inst.source(first);
  if (role == SI_IF_BREAK) {
    Value left = inst.source(first + 1);
    builder.emit(G_OR, {inst[0]}, {builder.resize(source, builder.type(left)), left});
    return {};
  }
  Value goesOn = role == SI_IF ? source : builder.compare(Predicate::Ne, source, 0);
  if (role != SI_LOOP)
    builder.emit(G_ZEXT, {inst.defs().back()}, {builder.apply(G_XOR, goesOn, 1)});
  return goesOn;
}

} // namespace

void removeStructuredFlow(Function& function) {
  bool hasAny = false;
  forEachInstruction(function, [&](const Inst& inst) { hasAny |= roleOf(inst) != None; });
  if (!hasAny)
    return;
  checkMasks(function);
  // LLVM gives the masks and conditions register classes, which no longer suit them.
  for (Value value : function.values.ids())
    if (!function.constantOf(value) && !function.isUndefined(value))
      function.values[value].bank = Bank::None;
  GenericBuilder builder(function);
  for (BlockId block : function.blocks.ids()) {
    for (InstId id : builder.rewrite(block)) {
      const Inst& inst = function[id];
      Opcode role = roleOf(inst);
      builder.location = inst.location;
      if (role == None)
        builder.append(id);
      if (role == None || role == SI_END_CF)
        continue;
      Value goesOn = lowerForOneLane(builder, inst, role);
      if (goesOn && inst.opcode == G_INTRINSIC)
        builder.emit(COPY, {inst[0]}, {goesOn});
      else if (goesOn)
        builder.emit(G_BRCOND, {}, {builder.apply(G_XOR, goesOn, 1), inst.operands().back()});
    }
  }
}

void joinStructuredBranches(Function& function) {
  std::optional<IndexedVector<Value, uint32_t>> useCounts;
  for (Block& block : function.blocks) {
    std::vector<InstId>& insts = block.insts;
    if (insts.size() < 3 || function[insts.end()[-2]].opcode != G_BRCOND)
      continue;
    Inst& branch = function[insts.end()[-2]];
    const Inst* negation = &function.def(branch.source(0));
    if (negation->opcode != G_XOR || !function.isConstant(negation->source(1), 1))
      negation = nullptr;
    Value tested = negation ? negation->source(0) : branch.source(0);
    InstId id = function.values[tested].def;
    Inst& marker = function[id];
    Opcode role = roleOf(marker);
    if (role == None || role == SI_IF_BREAK || marker.block != branch.block)
      continue;
    if (!useCounts)
      useCounts = countUses(function);
    // The mask is defined at the end of the block from now on.
    auto usesMask = [&](InstId user) {
      return role != SI_LOOP && std::ranges::count(function[user].uses(), marker[1]) != 0 &&
             !function[user].isPhi();
    };
    if ((*useCounts)[tested] != 1 || (*useCounts)[branch.source(0)] != 1 ||
        std::ranges::any_of(insts, usesMask))
      continue;
    if (!negation)
      std::swap(branch[1], function[insts.back()][0]);
    SmallVector<Operand, 3> operands(marker.defs().subspan(1));
    operands.append(OperandList{marker.uses()[1], branch[1]});
    if (role != SI_LOOP) {
      function.values[marker.result(1)].def = insts.end()[-2];
      function.values[marker.result(1)].bank = Bank::Sgpr;
    }
    if (Value source = marker.source(1);
        !function.constantOf(source) && !function.isUndefined(source))
      function.values[source].bank = role == SI_IF ? Bank::Vcc : Bank::Sgpr;
    branch.opcode = role;
    branch.defCount = marker.defCount - 1;
    function.setOperands(branch, operands);
    std::erase_if(insts, [&](InstId each) { return each == id || &function[each] == negation; });
  }
}

} // namespace swell
