#include "regbank/waterfall.h"

#include "mir/builder.h"
#include "mir/cfg.h"
#include "regbank/scalar_forms.h"
#include "target/intrinsics.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

/// The first active lane's value. `matches` is narrowed to the lanes that have the same.
Value readFirstLane(Builder& builder, Value value, Value& matches) {
  Function& function = builder.function;
  Type type = function.type(value);
  SmallVector<Operand> parts;
  for (unsigned i = 0; i < type.dwords(); ++i)
    parts.push_back(function.addValue(s32));
  builder.emit(parts.size() == 1 ? G_BITCAST : G_UNMERGE_VALUES, parts, {value});
  SmallVector<Operand> firsts;
  for (Operand part : parts)
    firsts.push_back(builder.build(G_INTRINSIC, s32, {Intrinsic::Readfirstlane, part}));
  for (unsigned i = 0; i < parts.size(); i += 2) {
    auto pair = [&](const SmallVector<Operand>& list) {
      return i + 1 < list.size() ? builder.build(G_MERGE_VALUES, s64, {list[i], list[i + 1]})
                                 : list[i];
    };
    Value same = builder.build(G_ICMP, s1, {Predicate::Eq, pair(firsts), pair(parts)});
    matches = matches ? builder.build(G_AND, s1, {matches, same}) : same;
  }
  return builder.build(parts.size() == 1 ? G_BITCAST
                       : type.isVector() ? G_BUILD_VECTOR
                                         : G_MERGE_VALUES,
                       type, firsts);
}

/// The instructions that go in the loop: a call takes its argument and result copies along.
std::pair<size_t, size_t> extent(const Function& function, std::span<const InstId> insts,
                                 size_t position) {
  size_t first = position;
  size_t last = position;
  if (function[insts[position]].opcode == G_SI_CALL) {
    while (function[insts[first]].opcode != ADJCALLSTACKUP)
      --first;
    while (function[insts[last]].opcode != ADJCALLSTACKDOWN)
      ++last;
  }
  return {first, last + 1};
}

class WaterfallInserter {
public:
  WaterfallInserter(Function& function, const Uniformity& uniformity)
      : function_(function), uniformity_(uniformity), builder_(function) {}

  bool run() {
    // Decide first: the analysis knows only the blocks as they are now.
    IndexedVector<BlockId, std::vector<Job>> jobs(function_.blocks.size());
    bool any = false;
    for (BlockId block : jobs.ids()) {
      const auto& insts = function_[block].insts;
      for (size_t i = 0; i < insts.size(); ++i) {
        const Inst& inst = function_[insts[i]];
        if (inst.opcode != G_INTRINSIC && inst.opcode != G_SI_CALL)
          continue;
        Job job{i, {}};
        for (unsigned position : scalarOnlyOperands(function_, inst))
          if (uniformity_.isDivergentAt(inst[position].value(), block))
            job.operands.push_back(position);
        if (!job.operands.empty())
          jobs[block].push_back(std::move(job));
      }
      any |= !jobs[block].empty();
    }
    if (!any)
      return false;
    for (BlockId block : jobs.ids()) {
      order_.push_back(block);
      if (!jobs[block].empty())
        rewrite(block, jobs[block]);
    }
    reorderBlocks(function_, order_);
    return true;
  }

private:
  struct Job {
    size_t position;
    SmallVector<unsigned, 2> operands;
  };

  BlockId addBlock() { return order_.emplace_back(function_.addBlock()); }

  void branch(Value condition, BlockId taken, BlockId otherwise) {
    if (condition) {
      builder_.emit(G_BRCOND, {}, {condition, taken});
      addEdge(function_, builder_.block, taken);
    }
    builder_.emit(G_BR, {}, {otherwise});
    addEdge(function_, builder_.block, otherwise);
  }

  void rewrite(BlockId block, std::span<const Job> jobs) {
    std::vector<InstId> insts = builder_.rewrite(block);
    size_t next = 0;
    for (const Job& job : jobs) {
      auto [first, end] = extent(function_, insts, job.position);
      for (; next < first; ++next)
        builder_.append(insts[next]);
      wrap(function_[insts[job.position]], job, std::span(insts).subspan(first, end - first));
      next = end;
    }
    for (; next < insts.size(); ++next)
      builder_.append(insts[next]);
  }

  void wrap(Inst& inst, const Job& job, std::span<const InstId> contents) {
    BlockId header = addBlock();
    BlockId body = addBlock();
    BlockId latch = addBlock();
    BlockId rest = addBlock();
    moveSuccessors(function_, builder_.block, rest);
    builder_.location = inst.location;
    // What only prepares the operands may lie in a call's sequence; it goes before the loop.
    auto needed = contents.begin();
    for (unsigned position : job.operands)
      if (auto def = std::find(contents.begin(), contents.end(),
                               function_.values[inst[position].value()].def);
          def != contents.end())
        needed = std::max(needed, def + 1);
    std::vector<InstId> inside;
    for (auto id = contents.begin(); id != contents.end(); ++id) {
      if (id < needed && function_[*id].defCount > 0 && function_[*id][0].isValue())
        builder_.append(*id);
      else
        inside.push_back(*id);
    }
    branch({}, {}, header);

    builder_.block = header;
    Value matches;
    for (unsigned position : job.operands)
      inst[position] = readFirstLane(builder_, inst[position].value(), matches);
    branch(matches, body, latch);

    builder_.block = body;
    for (InstId id : inside)
      builder_.append(id);
    branch({}, {}, latch);

    // Each result gets a new name in the body, and its old one as a phi.
    builder_.block = latch;
    std::vector<std::pair<Operand, Operand>> renamed;
    for (InstId id : inside) {
      for (Operand& use : function_[id].uses())
        for (auto [old, name] : renamed)
          use = use == old ? name : use;
      for (Operand& def : function_[id].defs()) {
        if (!def.isValue())
          continue;
        Type type = function_.type(def.value());
        Value inner = function_.values.add({type, id});
        builder_.emit(G_PHI, {def}, {inner, body, function_.undefined(type), header});
        renamed.emplace_back(std::exchange(def, inner), inner);
      }
    }
    branch(matches, rest, header);
    builder_.block = rest;
  }

  Function& function_;
  const Uniformity& uniformity_;
  Builder builder_;
  std::vector<BlockId> order_;
};

} // namespace

bool insertWaterfallLoops(Function& function, const Uniformity& uniformity) {
  return WaterfallInserter(function, uniformity).run();
}

} // namespace swell
