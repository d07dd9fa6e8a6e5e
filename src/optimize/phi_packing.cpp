// SROA makes a phi of each half or byte of an array, and each would hold a register. Those whose
// inputs are the parts of one dword become one phi of that dword.
#include "mir/cfg.h"
#include "mir/generic_builder.h"
#include "mir/substitution.h"
#include "optimize/passes.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

constexpr size_t kMaxPackedInputs = 4;

/// A value's place among the results of a split.
struct Lane {
  InstId split;
  uint32_t position = 0;
  auto operator<=>(const Lane&) const = default;
};

class PhiPacker : GenericBuilder {
public:
  using GenericBuilder::GenericBuilder;

  bool run() {
    bool changed = false;
    for (BlockId current : function.blocks.ids()) {
      std::vector<InstId> narrow;
      for (InstId id : phis(function, current)) {
        if (Type part = type(function[id].result()); part == s16 || part == s8) {
          replaced_.apply(function[id]);
          narrow.push_back(id);
        }
      }
      size_t inputs = function[current].predecessors.size();
      // The last input of a header's phi is the one that comes round the loop.
      for (size_t input = inputs; narrow.size() > 1 && inputs <= kMaxPackedInputs && input-- > 0;)
        groupBy(narrow, function[current].predecessors[input]);
      if (!groups_.empty()) {
        pack(current);
        changed = true;
      }
    }
    replaced_.apply(function);
    return changed;
  }

private:
  using Group = SmallVector<InstId, 4>;

  Lane laneOf(Value value) const {
    const Inst& def = function.def(value);
    return def.opcode == G_UNMERGE_VALUES
               ? Lane{function.values[value].def, value.index - def.result().index}
               : Lane();
  }

  bool isDword(const Group& group, BlockId from) const {
    Lane first = laneOf(incoming(function[group[0]], from).value());
    for (uint32_t i = 0; i < group.size(); ++i)
      if (laneOf(incoming(function[group[i]], from).value()) !=
          Lane{first.split, first.position + i})
        return false;
    return first.split && first.position % group.size() == 0;
  }

  /// To pack the other inputs must cost nothing, unless it is done once before a loop.
  bool isFreeElsewhere(const Group& group, BlockId chosen) const {
    BlockId home = function[group[0]].block;
    return std::ranges::all_of(function[home].predecessors, [&](BlockId from) {
      return (chosen >= home && from < home) || isDword(group, from) ||
             std::ranges::all_of(group, [&](InstId id) {
               Opcode opcode = function.def(incoming(function[id], from).value()).opcode;
               return opcode == G_CONSTANT || opcode == G_IMPLICIT_DEF || opcode == G_PHI;
             });
    });
  }

  void groupBy(std::vector<InstId>& narrow, BlockId from) {
    std::ranges::sort(narrow, {}, [&](InstId id) {
      return std::pair(laneOf(incoming(function[id], from).value()), id);
    });
    std::vector<InstId> rest;
    for (size_t i = 0; i < narrow.size();) {
      size_t count = 32 / type(function[narrow[i]].result()).bits();
      Group group(std::span<const InstId>(narrow).subspan(i, std::min(count, narrow.size() - i)));
      if (group.size() == count && isDword(group, from) && isFreeElsewhere(group, from)) {
        groups_.push_back(group);
        i += count;
      } else {
        rest.push_back(narrow[i++]);
      }
    }
    narrow = std::move(rest);
  }

  void pack(BlockId home) {
    std::vector<SmallVector<Operand>> inputs(groups_.size());
    for (size_t i = 0; i < groups_.size(); ++i) {
      location = function[groups_[i][0]].location;
      for (BlockId from : function[home].predecessors) {
        ValueList parts;
        for (InstId id : groups_[i])
          parts.push_back(incoming(function[id], from).value());
        atEndOf(from,
                [&] { inputs[i].push_back(join(type(parts[0]).withCount(parts.size()), parts)); });
        inputs[i].push_back(from);
      }
      for (InstId id : groups_[i])
        function[id].block = {};
    }
    size_t phiCount = phis(function, home).size();
    std::vector<InstId> old = rewrite(home);
    for (InstId id : std::span(old).first(phiCount))
      if (function[id].block)
        append(id);
    ValueList dwords;
    for (const SmallVector<Operand>& operands : inputs)
      dwords.push_back(build(G_PHI, type(operands[0].value()), operands));
    for (size_t i = 0; i < groups_.size(); ++i) {
      // The parts of a split are numbered in order, which the old results need not be.
      ValueList parts = elements(dwords[i]);
      for (size_t part = 0; part < parts.size(); ++part)
        replaced_.replace(function[groups_[i][part]].result(), parts[part]);
    }
    for (InstId id : std::span(old).subspan(phiCount))
      append(id);
    groups_.clear();
  }

  std::vector<Group> groups_;
  Substitution replaced_;
};

} // namespace

bool packNarrowPhis(Function& function) {
  return PhiPacker(function).run();
}

} // namespace swell
