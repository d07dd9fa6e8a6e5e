#include "regbank/waterfall.h"

#include "mir/builder.h"
#include "mir/cfg.h"
#include "regbank/scalar_forms.h"
#include "target/intrinsics.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

class WaterfallInserter : Builder {
public:
  using Builder::Builder;

  void run(std::span<const Waterfall> waterfalls) {
    for (BlockId original : function.blocks.ids()) {
      order_.push_back(original);
      auto isHere = [&] {
        return !waterfalls.empty() && function[waterfalls[0].inst].block == original;
      };
      if (!isHere())
        continue;
      std::vector<InstId> insts = rewrite(original);
      auto next = insts.begin();
      for (; isHere(); waterfalls = waterfalls.subspan(1)) {
        auto first = std::find(next, insts.end(), waterfalls[0].inst);
        auto last = first;
        // A call takes the copies of its arguments and results along.
        if (function[*first].opcode == G_SI_CALL) {
          while (function[*first].opcode != ADJCALLSTACKUP)
            --first;
          while (function[*last].opcode != ADJCALLSTACKDOWN)
            ++last;
        }
        for (; next != first; ++next)
          append(*next);
        next = last + 1;
        wrap(waterfalls[0], {first, next});
      }
      for (; next != insts.end(); ++next)
        append(*next);
    }
    reorderBlocks(function, order_);
  }

private:
  Opcode forWave(Opcode wave32, Opcode wave64) const {
    return function.target.waveSize() == 32 ? wave32 : wave64;
  }

  void continueIn(BlockId next) {
    emit(G_BR, {}, {next});
    addEdge(function, block, next);
    block = order_.emplace_back(next);
  }

  /// The first active lane's value. `matches` is narrowed to the lanes that have the same.
  Value readFirstLane(Value value, Value& matches) {
    Type type = function.type(value);
    SmallVector<Operand> parts;
    for (unsigned i = 0; i < type.dwords(); ++i)
      parts.push_back(type == s32 ? value : function.addValue(s32, Bank::Vgpr));
    if (type != s32)
      emit(parts.size() == 1 ? G_PTRTOINT : G_UNMERGE_VALUES, parts, {value});
    SmallVector<Operand> firsts;
    for (Operand part : parts)
      firsts.push_back(build(G_INTRINSIC, s32, Bank::Sgpr, {Intrinsic::Readfirstlane, part}));
    for (unsigned i = 0; i < parts.size(); i += 2) {
      auto pair = [&](const SmallVector<Operand>& list, Bank bank) {
        return i + 1 < list.size() ? build(G_MERGE_VALUES, s64, bank, {list[i], list[i + 1]})
                                   : list[i];
      };
      Operand first = pair(firsts, Bank::Sgpr);
      Value same = build(G_ICMP, s1, Bank::Vcc, {Predicate::Eq, first, pair(parts, Bank::Vgpr)});
      matches = matches ? build(G_AND, s1, Bank::Vcc, {matches, same}) : same;
    }
    if (type == s32)
      return firsts[0].value();
    return build(parts.size() == 1 ? G_INTTOPTR
                 : type.isVector() ? G_BUILD_VECTOR
                                   : G_MERGE_VALUES,
                 type, Bank::Sgpr, firsts);
  }

  void wrap(const Waterfall& waterfall, std::span<const InstId> contents) {
    Inst& inst = function[waterfall.inst];
    location = inst.location;
    // What only computes a value stays outside: a lane mask made inside would hold one trip's
    // lanes.
    std::vector<InstId> inside;
    std::vector<InstId> after;
    bool isPast = false;
    for (InstId id : contents) {
      const Inst& each = function[id];
      bool computes = id != waterfall.inst && each.defCount > 0 && each[0].isValue();
      if (computes && !isPast)
        append(id);
      else if (computes && !each.memory && !each[1].isRegister() &&
               (function.bank(each.result()) == Bank::Vcc || !after.empty()))
        after.push_back(id);
      else
        inside.push_back(id);
      isPast |= id == waterfall.inst;
    }

    Operand exec = physical(reg::kExecLo, function.target.laneMaskDwords());
    Type mask = Type::scalar(function.target.waveSize());
    BlockId header = function.addBlock();
    BlockId body = function.addBlock();
    BlockId restore = function.addBlock();
    BlockId rest = function.addBlock();
    moveSuccessors(function, block, rest);
    Value saved = build(forWave(S_MOV_B32, S_MOV_B64), mask, Bank::Sgpr, {exec});
    continueIn(header);
    Value matches;
    for (unsigned position : waterfall.operands)
      inst[position] = readFirstLane(inst[position].value(), matches);
    Value remaining =
        build(forWave(S_AND_SAVEEXEC_B32, S_AND_SAVEEXEC_B64), mask, Bank::Sgpr, {matches});
    continueIn(body);
    for (InstId id : inside)
      append(id);
    emit(forWave(S_XOR_B32_term, S_XOR_B64_term), {exec}, {exec, remaining});
    emit(SI_WATERFALL_LOOP, {}, {header});
    addEdge(function, body, header);
    continueIn(restore);
    emit(forWave(S_MOV_B32_term, S_MOV_B64_term), {exec}, {saved});
    continueIn(rest);
    for (InstId id : after)
      append(id);
  }

  std::vector<BlockId> order_;
};

} // namespace

std::vector<Waterfall> findWaterfalls(const Function& function, const Uniformity& uniformity) {
  std::vector<Waterfall> waterfalls;
  for (const Block& block : function.blocks) {
    for (InstId id : block.insts) {
      const Inst& inst = function[id];
      if (inst.opcode != G_INTRINSIC && inst.opcode != G_SI_CALL && !inst.memory)
        continue;
      Waterfall waterfall{id, {}};
      for (unsigned position : scalarOnlyOperands(function, inst))
        if (inst[position].isValue() &&
            uniformity.isDivergentAt(inst[position].value(), inst.block))
          waterfall.operands.push_back(position);
      if (!waterfall.operands.empty())
        waterfalls.push_back(std::move(waterfall));
    }
  }
  return waterfalls;
}

void insertWaterfallLoops(Function& function, std::span<const Waterfall> waterfalls) {
  if (!waterfalls.empty())
    WaterfallInserter(function).run(waterfalls);
}

} // namespace swell
