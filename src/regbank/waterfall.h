// Waterfall loops, for an instruction that needs in SGPRs a value that differs between lanes.
// Each trip takes the first remaining lane's value, and runs the instruction for the lanes that
// share it. The loop manages EXEC itself, in LLVM's shape:
//
//   before:  saved = S_MOV $exec
//   header:  first = readfirstlane value;  remaining = S_AND_SAVEEXEC (first == value)
//   body:    the instruction;  $exec = S_XOR_term $exec, remaining;  SI_WATERFALL_LOOP header
//   restore: $exec = S_MOV_term saved
#pragma once

#include "analysis/uniformity.h"

namespace swell {

struct Waterfall {
  InstId inst;
  SmallVector<unsigned, 2> operands;
};

/// The instructions that need a loop, in order.
std::vector<Waterfall> findWaterfalls(const Function& function, const Uniformity& uniformity);
/// Call it once values have their banks.
void insertWaterfallLoops(Function& function, std::span<const Waterfall> waterfalls);

} // namespace swell
