// The state of a wave before anything initialises it.
#include "emulator/wave.h"

#include "emulator/fault.h"
#include "emulator/footprint.h"

#include <algorithm>

namespace swell::emulator {
namespace {

struct JunkFiller {
  template <HostLevel>
  static void run(std::span<uint32_t> words, uint32_t seed) {
    for (uint32_t& word : words)
      word = junkWord(seed++);
  }
};

} // namespace

void fillWithJunk(std::span<uint32_t> words, uint32_t seed) {
  kVersions<JunkFiller>.best()(words, seed);
}

Region* Device::findOtherRegion(uint64_t address) {
  Region* region = memory->find(address);
  if (region != nullptr) {
    std::shift_right(recentRegions.begin(), recentRegions.end(), 1);
    recentRegions[0] = region;
  }
  return region;
}

void Device::requireOrder() {
  neededOrder = true;
  if (footprint != nullptr)
    throw OrderMatters();
}

void Wave::reset(const RegisterCounts& counts, uint32_t scratchBytes, uint32_t seed) {
  status = WaveStatus::Running;
  laneCount = target().waveSize();
  allocated = counts;
  counters.reset(target().generation());
  globalStores.clear();
  ldsStores.clear();
  clock = barriers = barriersPassed = observedFlag = acquiredFlag = 0;
  scratchSize = scratchBytes;
  vgprs.resize(size_t{counts.agprs != 0 ? kFirstAgpr + counts.agprs : counts.vgprs} * laneCount);
  scratch.resize(size_t{scratchBytes} / 4 * laneCount);
  fillWithJunk(scalars, seed);
  // Those between the last VGPR and the first AGPR cannot be reached.
  const std::span<uint32_t> vectors(vgprs);
  const size_t firstAgpr = std::min(size_t{kFirstAgpr} * laneCount, vectors.size());
  fillWithJunk(vectors.first(size_t{counts.vgprs} * laneCount), seed + scalars.size());
  fillWithJunk(vectors.subspan(firstAgpr), seed + scalars.size() + firstAgpr);
  fillWithJunk(scratch, ~seed);
  scalars[kScc] = (seed >> 4) & 1;
  if (device->startsWithZeros)
    for (const std::span<uint32_t> words : {std::span<uint32_t>(scalars), {vgprs}, {scratch}})
      std::ranges::fill(words, 0);
  // Junk would be a limit so high that leaving M0 unset would do no harm.
  if (target().has(Feature::LdsNeedsM0))
    scalars[kM0] = 0;
}

/// Before GFX9 it is a lane's size, then an offset in units of 256 bytes; after, an address.
uint64_t Wave::flatScratch() const {
  constexpr unsigned kOffsetShift = 8;
  if (target().generation() < Generation::Gfx9)
    return joinDwords(scratchSize, (kFlatScratchOffset + scratchOffset) >> kOffsetShift);
  return kScratchBacking + scratchOffset;
}

void Wave::requireFlatScratch() const {
  if (!target().has(Feature::ArchitectedFlatScratch) &&
      read(Location::scalar(kFlatScratch, 2)) != flatScratch())
    throw Fault("scratch is accessed, but FLAT_SCRATCH has not been set to this wave's");
}

} // namespace swell::emulator
