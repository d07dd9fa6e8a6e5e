// What all vector memory instructions share once a lane's address is known: the size and operation
// of each, and moving data between VGPRs and memory.
#pragma once

#include "emulator/lane_access.h"
#include "emulator/step.h"
#include "emulator/texel_format.h"
#include "emulator/wave_access.h"

namespace swell::emulator {

/// Locates a memory instruction's operands, and takes its size and operation from the opcode table.
void prepareTransfer(const DecodedInst& inst, const Subtarget& target, Step& step);

/// Issues the instruction as a load if it brings data back, and otherwise as a store.
inline void issueVectorMemory(Wave& wave, const Step& step) {
  const bool loads = step.result.exists() || step.transfer.toLds;
  wave.counters.issue(loads ? Queue::Load : Queue::Store, step.result, wave.address);
  wave.counters.holdData(step.sources[kData], wave.address);
  retireAccesses(wave);
}

/// Invalidates or writes back a cache.
void controlCache(Wave& wave, const Step& step);

/// Faults unless the address is a multiple of `alignment`.
void requireAlignment(const Place& place, unsigned alignment);

/// The lanes of each group of `side` hold a matrix, row by row. Each ends up with one of its
/// columns.
void transposeResult(Wave& wave, const Step& step, unsigned side, unsigned width);

/// One lane's data, as it lies in memory.
using LaneData = std::array<uint32_t, 4>;

/// The dwords of `source` from `firstDword` that a store or an atomic takes.
LaneData readData(Wave& wave, const Transfer& transfer, const Location& source, unsigned lane,
                  unsigned firstDword = 0);

/// Extends a loaded value and writes it to the result, from `firstDword`, if there is a result.
void writeData(Wave& wave, const Step& step, unsigned lane, const LaneData& data,
               unsigned firstDword = 0);

/// The whole load, store or atomic for the lane of `place`.
void transferLane(Wave& wave, const Step& step, const Place& place);

/// The same for every active lane: all at once if they can, and otherwise one by one.
template <class PlaceOf>
void transferLanes(Wave& wave, const Step& step, const WaveAddresses& addresses, PlaceOf placeOf) {
  if (!transferWave(wave, step, addresses))
    forEachLane(wave.exec(), [&](unsigned lane) { transferLane(wave, step, placeOf(lane)); });
}

/// Starts the loads to LDS of a block of lanes, whose data this is, dword by dword.
void loadToLds(Wave& wave, const Step& step, unsigned firstLane, uint32_t lanes,
               std::span<const LaneDwords> data);

/// A load to half of a register. With error correction on, it cannot keep the other half. Code for
/// either setting may rely on neither.
class HalfLoad {
public:
  HalfLoad(const Wave& wave, const Transfer& transfer)
      : shift_(transfer.part == Transfer::Part::HighHalf ? 16 : 0),
        kept_(spread(!wave.target().has(Feature::SramEcc))),
        junk_(~kept_ & spread(wave.target().sramEcc != Setting::On)) {}

  uint32_t merge(uint32_t old, uint32_t value) const {
    const uint32_t other = (old & kept_) | (junkWord(value) & junk_);
    return (other & ~(0xffffU << shift_)) | (value & 0xffff) << shift_;
  }

private:
  unsigned shift_;
  uint32_t kept_;
  uint32_t junk_;
};

/// The channels of a formatted access lie in consecutive VGPRs, or with D16 in consecutive halves.
Texel readChannels(Wave& wave, const Step& step, unsigned lane, const TexelFormat& format);
void writeChannels(Wave& wave, const Step& step, unsigned lane, const TexelFormat& format,
                   const Texel& texel);

Texel loadTexel(Wave& wave, const Place& place, const TexelFormat& format, bool coherent);
void storeTexel(Wave& wave, const Place& place, const TexelFormat& format, const Texel& texel);

} // namespace swell::emulator
