// What all vector memory instructions share once a lane's address is known: the size and operation
// of each, and moving data between VGPRs and memory.
#pragma once

#include "emulator/lane_access.h"
#include "emulator/step.h"
#include "emulator/texel_format.h"

#include <cstring>

namespace swell::emulator {

/// Locates a memory instruction's operands, and takes its size and operation from the opcode table.
void prepareTransfer(const DecodedInst& inst, const Subtarget& target, Step& step);

/// Issues the instruction as a load if it brings data back, and otherwise as a store.
void issueVectorMemory(Wave& wave, const Step& step);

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

/// The same for every active lane. Plain loads of dwords, the most common access, take a short cut.
template <class PlaceOf>
void transferLanes(Wave& wave, const Step& step, PlaceOf placeOf) {
  const Transfer transfer = step.transfer;
  const bool plain = !transfer.stores && !transfer.coherent && !transfer.toLds &&
                     transfer.bytes >= 4 && wave.device->releases.empty() &&
                     wave.group->releases.empty() && wave.group->ldsLoads.empty() &&
                     wave.device->monitors.empty();
  const size_t laneCount = wave.laneCount;
  uint32_t* const result = wave.vgpr(step.result.index);
  forEachLane(wave.exec(), [&](unsigned lane) {
    const Place place = placeOf(lane);
    const uint8_t* bytes = plain ? knownBytes(wave, place, transfer.bytes) : nullptr;
    if (bytes == nullptr)
      return transferLane(wave, step, placeOf(lane));
    for (size_t dword = 0; 4 * dword < transfer.bytes; ++dword)
      std::memcpy(&result[dword * laneCount + lane], bytes + 4 * dword, 4);
  });
}

/// The channels of a formatted access lie in consecutive VGPRs, or with D16 in consecutive halves.
Texel readChannels(Wave& wave, const Step& step, unsigned lane, const TexelFormat& format);
void writeChannels(Wave& wave, const Step& step, unsigned lane, const TexelFormat& format,
                   const Texel& texel);

Texel loadTexel(Wave& wave, const Place& place, const TexelFormat& format, bool coherent);
void storeTexel(Wave& wave, const Place& place, const TexelFormat& format, const Texel& texel);

} // namespace swell::emulator
