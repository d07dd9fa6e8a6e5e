// The state of a wave before anything initialises it.
#include "emulator/wave.h"

namespace swell::emulator {

void Wave::reset(const RegisterCounts& counts, uint32_t scratchBytes, uint32_t seed) {
  status = WaveStatus::Running;
  laneCount = target().waveSize();
  allocated = counts;
  counters = {};
  globalStores = {};
  ldsStores = {};
  barriers = observedFlag = acquiredFlag = 0;
  scratchSize = scratchBytes;
  vgprs.resize(size_t{counts.agprs != 0 ? kFirstAgpr + counts.agprs : counts.vgprs} * laneCount);
  scratch.resize(size_t{scratchBytes} / 4 * laneCount);
  fillWithJunk(scalars, seed);
  fillWithJunk(vgprs, seed + scalars.size());
  fillWithJunk(scratch, ~seed);
  scalars[kScc] = (seed >> 4) & 1;
}

/// Before GFX9 it is a lane's size, then an offset in units of 256 bytes; after, an address.
uint64_t Wave::flatScratch() const {
  constexpr unsigned kOffsetShift = 8;
  if (target().generation() < Generation::Gfx9)
    return joinDwords(scratchSize, (kFlatScratchOffset + scratchOffset) >> kOffsetShift);
  return kScratchBacking + scratchOffset;
}

} // namespace swell::emulator
