// A function's stack frame, in bytes of each lane's scratch. The stack grows upwards. A frame holds
// the incoming arguments, then the allocas, then what register allocation adds.
#pragma once

#include "mir/function.h"

namespace swell {

constexpr unsigned kStackAlignment = 16;

struct FrameRegisters {
  /// What offsets count from. A kernel's or shader's frame starts at address 0 and has none.
  Register base = reg::kNone;
  /// The incoming stack pointer, which differs from the base only in an over-aligned frame.
  Register arguments = reg::kNone;
  unsigned alignment = kStackAlignment;
  /// With buffer scratch, the stack, frame and base pointers count the whole wave's bytes.
  unsigned scaleLog2 = 0;
};

FrameRegisters frameRegisters(const Function& function);

/// The most scratch memory that each lane can have.
uint32_t maxScratchBytes(const Subtarget& target);

/// The greatest immediate offset of an access to scratch memory.
inline uint32_t maxScratchOffset(const Subtarget& target) {
  return lowBits(target.atLeast(Generation::Gfx12) ? 23 : 12);
}

/// Gives each alloca its offset, and sets FunctionInfo::frameBytes to where they end.
void layOutFrame(Function& function);

} // namespace swell
