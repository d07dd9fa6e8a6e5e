#include "mir/frame.h"

#include "mir/module.h"

#include <algorithm>

namespace swell {

FrameRegisters frameRegisters(const Function& function) {
  FrameRegisters registers;
  if (function.info.isKernel())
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

void layOutFrame(Function& function) {
  // COMPUTE_TMPRING_SIZE.WAVESIZE counts 256 bytes in 15 bits, for the whole wave.
  const uint64_t limit = lowBits(15) * 256 / function.target.waveSize();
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
