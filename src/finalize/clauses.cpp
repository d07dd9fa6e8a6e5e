// Inserts s_clause before each run of memory instructions of one kind, so that no other wave's
// accesses come between them. Before: waits are in place, so a run has no dependence inside it.
#include "finalize/passes.h"

#include "analysis/register_access.h"
#include "mir/builder.h"

namespace swell {
namespace {

/// The field allows 63, but GFX11 can hang on more than this.
constexpr size_t kMaxClauseLength = 32;

struct ClauseKind {
  Format unit = Format::Pseudo; ///< Pseudo if the instruction joins no clause.
  bool samples = false;
  bool operator==(const ClauseKind&) const = default;
};

ClauseKind kindOf(const Inst& inst, const Subtarget& target) {
  Format format = info(inst.opcode).format;
  if (format != Format::Smem && !isVectorMemory(format))
    return {};
  // Only loads gain from a clause, and inline assembly may have its own.
  if (!inst.is(OpcodeFlag::MayLoad) || inst.is(OpcodeFlag::MayStore) ||
      inst.has(InstFlag::SideEffects) || isJoinedToNext(inst))
    return {};
  // GFX10.1 mishandles separate image addresses in a clause.
  if (format == Format::Mimg && target.has(Feature::Gfx10_1Bugs) &&
      inst.operandCount > info(inst.opcode).operandCount + 1u)
    return {};
  bool hasOwnUnit = format == Format::Smem || format == Format::Flat || format == Format::Mimg;
  bool samples = format == Format::Mimg && (inst.is(OpcodeFlag::Gather) ||
                                            operandIndex(inst.opcode, OperandRole::Sampler) >= 0);
  return {hasOwnUnit ? format : Format::Global, samples};
}

} // namespace

void formClauses(Function& function) {
  if (!function.target.has(Feature::HardClauses))
    return;
  Builder builder(function);
  std::vector<std::pair<size_t, size_t>> runs; // the first position, and the length
  for (BlockId block : function.blocks.ids()) {
    const std::vector<InstId>& insts = function[block].insts;
    runs.clear();
    for (size_t first = 0, end = 0; first < insts.size(); first = end) {
      ClauseKind kind = kindOf(function[insts[first]], function.target);
      end = first + 1;
      if (kind == ClauseKind() || (first != 0 && isJoinedToNext(function[insts[first - 1]])))
        continue;
      while (end < insts.size() && end - first < kMaxClauseLength &&
             kindOf(function[insts[end]], function.target) == kind)
        ++end;
      if (end - first > 1)
        runs.emplace_back(first, end - first);
    }
    if (runs.empty())
      continue;
    std::vector<InstId> old = builder.rewrite(block);
    auto run = runs.begin();
    for (size_t i = 0; i < old.size(); ++i) {
      if (run != runs.end() && run->first == i)
        builder.emit(Opcode::S_CLAUSE, {}, {imm(run++->second - 1)});
      function[block].insts.push_back(old[i]);
    }
  }
}

} // namespace swell
