// A sum that starts at zero is cleared before the branch round its loop, and again on the way in.
// This removes a move of a constant that the only block before has just made.
#pragma once

#include "mir/function.h"

namespace swell {

void removeRepeatedMoves(Function& function);

} // namespace swell
