#include "mir/dead_code.h"

#include <algorithm>

namespace swell {

bool hasEffects(const Function& function, const Inst& inst) {
  using enum OpcodeFlag;
  if (info(inst.opcode).flags.hasAny({MayStore, SideEffects, Terminator, WritesExec, WritesMode}) ||
      inst.has(InstFlag::SideEffects))
    return true;
  if (inst.defCount > 0 && inst[0].isRegister() && inst[0].reg() != reg::kNull)
    return true;
  return inst.memory && !function.memory(inst).isSimple();
}

IndexedVector<Value, uint32_t> countUses(const Function& function) {
  IndexedVector<Value, uint32_t> counts(function.values.size());
  for (const Block& block : function.blocks)
    for (InstId id : block.insts)
      for (Operand use : function[id].uses())
        if (use.isValue())
          ++counts[use.value()];
  return counts;
}

namespace {

/// One backward walk finds nearly everything; a loop's phi can bring back what it has passed.
class LiveInstructions {
public:
  explicit LiveInstructions(Function& function)
      : counts(function.values.size()), function_(function), states_(function.instCount()) {}

  void walk(const Block& block) {
    bool sccIsNeeded = false;
    InstId next;
    for (auto id = block.insts.rbegin(); id != block.insts.rend(); ++id) {
      const Inst& inst = function_[*id];
      bool writesScc = inst.is(OpcodeFlag::WritesScc);
      bool live = states_[*id] == State::Wanted || (writesScc && sccIsNeeded) ||
                  hasEffects(function_, inst);
      states_[*id] = State::Passed;
      if (live)
        markLive(*id);
      if (writesScc) {
        for (; next; next = sccWriters_[next.index].second)
          sccWriters_[next.index].first = *id;
        sccIsNeeded = false;
      }
      if (inst.is(OpcodeFlag::ReadsScc)) {
        sccIsNeeded |= live;
        sccWriters_.resize(states_.size());
        sccWriters_[id->index].second = std::exchange(next, *id);
      }
    }
  }

  void finish() {
    while (!revived_.empty()) {
      InstId id = revived_.back();
      revived_.pop_back();
      markLive(id);
      if (function_[id].is(OpcodeFlag::ReadsScc) && sccWriters_[id.index].first)
        want(sccWriters_[id.index].first);
    }
  }

  bool isLive(InstId id) const { return states_[id] == State::Live; }
  IndexedVector<Value, uint32_t> counts;

private:
  enum class State : uint8_t { Unseen, Wanted, Passed, Live };

  void want(InstId id) {
    if (states_[id] == State::Unseen) {
      states_[id] = State::Wanted;
    } else if (states_[id] == State::Passed) {
      states_[id] = State::Live;
      revived_.push_back(id);
    }
  }

  void markLive(InstId id) {
    states_[id] = State::Live;
    for (Operand use : function_[id].uses())
      if (use.isValue() && counts[use.value()]++ == 0 && function_.values[use.value()].def)
        want(function_.values[use.value()].def);
  }

  Function& function_;
  IndexedVector<InstId, State> states_;
  std::vector<InstId> revived_;
  /// For each reader of SCC: its writer, and the next reader that waits for the same one.
  std::vector<std::pair<InstId, InstId>> sccWriters_;
};

} // namespace

IndexedVector<Value, uint32_t> removeDeadCode(Function& function) {
  LiveInstructions live(function);
  for (auto block = function.blocks.rbegin(); block != function.blocks.rend(); ++block)
    live.walk(*block);
  live.finish();
  for (Block& block : function.blocks)
    std::erase_if(block.insts, [&](InstId id) { return !live.isLive(id); });
  return std::move(live.counts);
}

} // namespace swell
