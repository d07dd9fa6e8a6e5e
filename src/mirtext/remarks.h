// What a body says that is not code: debug values and locations, labels and unwinding directives.
//
// Passes never see these, so they cannot change the code. They are kept as text, by the place in
// the input of the instruction that they go with, since passes hand that on to what replaces it.
#pragma once

#include "mir/function.h"

#include <map>

namespace swell {

/// A line of its own, such as DBG_VALUE.
struct Remark {
  /// The text before each virtual register, and after the last.
  std::vector<std::string> text;
  std::vector<Operand> registers;
  SourceLocation neighbour; ///< The instruction before it, or the block's first.
  bool comesFirst = false;  ///< It is before its neighbour.
  BlockId block;            ///< For when the block has no instructions.
};

struct Remarks {
  std::vector<Remark> lines;
  std::map<uint32_t, std::string> debugLocations; ///< By the instruction's offset in the input.
};

bool isRemarkOpcode(std::string_view name);

/// Each block's remarks, with the position of the instruction that each is printed before.
using PlacedRemarks = std::vector<std::pair<size_t, const Remark*>>;
IndexedVector<BlockId, PlacedRemarks> placeRemarks(const Function& function,
                                                   const Remarks& remarks);

} // namespace swell
