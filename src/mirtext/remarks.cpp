#include "mirtext/remarks.h"

#include "analysis/register_access.h"
#include "mir/cfg.h"

#include <algorithm>

namespace swell {

bool isRemarkOpcode(std::string_view name) {
  constexpr std::string_view kNames[] = {"DBG_VALUE", "DBG_VALUE_LIST", "DBG_INSTR_REF",  "DBG_PHI",
                                         "DBG_LABEL", "EH_LABEL",       "CFI_INSTRUCTION"};
  return std::ranges::count(kNames, name) != 0;
}

/// If a remark's neighbour is gone, it follows the nearest instruction before that in the input.
IndexedVector<BlockId, PlacedRemarks> placeRemarks(const Function& function,
                                                   const Remarks& remarks) {
  struct Span {
    BlockId block;
    size_t first;
    size_t end;
  };
  IndexedVector<BlockId, PlacedRemarks> placed(function.blocks.size());
  if (remarks.lines.empty())
    return placed;
  std::map<uint32_t, Span> spans;
  for (BlockId block : function.blocks.ids()) {
    const std::vector<InstId>& insts = function[block].insts;
    for (size_t i = 0; i < insts.size(); ++i) {
      Span& span = spans[function[insts[i]].location.offset];
      span = {block, span.block == block ? span.first : i, i + 1};
    }
  }
  for (const Remark& remark : remarks.lines) {
    BlockId block(std::min<size_t>(remark.block.index, function.blocks.size() - 1));
    size_t position = 0;
    if (auto next = spans.upper_bound(remark.neighbour.offset);
        remark.neighbour && next != spans.begin()) {
      auto [offset, span] = *std::prev(next);
      block = span.block;
      position = remark.comesFirst && offset == remark.neighbour.offset ? span.first : span.end;
    }
    const std::vector<InstId>& insts = function[block].insts;
    while (position > 0 && position < insts.size() && isJoinedToNext(function[insts[position - 1]]))
      ++position;
    position = std::clamp(position, phis(function, block).size(), firstTerminator(function, block));
    placed[block].emplace_back(position, &remark);
  }
  for (PlacedRemarks& list : placed)
    std::ranges::sort(list);
  return placed;
}

} // namespace swell
