#include "mir/frame.h"

#include "mir/module.h"

#include <algorithm>

namespace swell {

FrameRegisters frameRegisters(const Function& function) {
  FrameRegisters registers;
  if (!function.target.has(Feature::FlatScratch))
    registers.scaleLog2 = std::countr_zero(function.target.waveSize());
  if (function.info.isEntry())
    return registers;
  for (const FrameObject& object : function.frame)
    if (object.bytes > 0 && !object.isFixed)
      registers.alignment = std::max(registers.alignment, 1u << object.alignLog2);
  bool isRealigned = registers.alignment > kStackAlignment;
  bool movesStackPointer =
      function.info.hasCalls() || function.info.hasDynamicAlloca || isRealigned;
  registers.base = movesStackPointer ? reg::kFramePointer : reg::kStackPointer;
  registers.arguments = isRealigned ? reg::kBasePointer : registers.base;
  return registers;
}

/// COMPUTE_TMPRING_SIZE.WAVESIZE has the whole wave's size.
uint32_t maxScratchBytes(const Subtarget& target) {
  uint64_t waveBytes = target.atLeast(Generation::Gfx12)   ? lowBits(18) * 256
                       : target.atLeast(Generation::Gfx11) ? lowBits(15) * 256
                                                           : lowBits(13) * 1024;
  return waveBytes / target.waveSize();
}

void layOutFrame(Function& function) {
  const uint64_t limit = maxScratchBytes(function.target);
  uint64_t end = 0;
  for (const FrameObject& object : function.frame)
    if (object.isFixed)
      end = std::max<uint64_t>(end, object.offset + object.bytes);
  for (FrameObject& object : function.frame) {
    if (object.isFixed || object.bytes == 0)
      continue;
    end = alignUp(end, uint64_t{1} << object.alignLog2);
    object.offset = static_cast<int32_t>(end);
    end += object.bytes;
  }
  if (end > limit)
    fail(function.module.globals[function.global].location,
         "'{}' needs {} bytes of stack for each lane, and the limit is {}", function.name(), end,
         limit);
  function.info.frameBytes = alignUp(end, 4);
}

} // namespace swell
