// The start of a kernel or shader, where the hardware leaves scratch memory half set up.
#pragma once

#include "mir/builder.h"

namespace swell {

/// Completes the descriptor of buffer scratch, and points FLAT_SCRATCH at the wave's part if flat
/// accesses can reach it. Every input must still be in its register.
void setUpScratch(Builder& builder);

} // namespace swell
