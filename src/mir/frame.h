// A function's stack frame, in bytes of each lane's scratch. The stack grows upwards. A frame holds
// the incoming arguments, then the allocas, then what register allocation adds.
#pragma once

#include "mir/function.h"

namespace swell {

constexpr unsigned kStackAlignment = 16;

struct FrameRegisters {
  /// What offsets count from. A kernel's frame starts at address 0 and has none.
  Register base = reg::kNone;
  /// The incoming stack pointer, which differs from the base only in an over-aligned frame.
  Register arguments = reg::kNone;
  unsigned alignment = kStackAlignment;
};

FrameRegisters frameRegisters(const Function& function);

/// Gives each alloca its offset, and sets FunctionInfo::frameBytes to where they end.
void layOutFrame(Function& function);

} // namespace swell
