// Reads and writes the operands of vector instructions, a block of 32 lanes at a time.
#pragma once

#include "emulator/lane_operation.h"
#include "emulator/wave.h"

#include <algorithm>
#include <cstring>

namespace swell::emulator {

/// One dword of an operand for the lanes from `firstLane`. It is the register itself where it can
/// be, and otherwise `spare`.
inline const uint32_t* fetchDword(Wave& wave, const Location& location, unsigned dword,
                                  unsigned firstLane, LaneDwords& spare) {
  if (location.isVector())
    return wave.vgpr(location.index + dword) + firstLane;
  const auto value = static_cast<uint32_t>(wave.read(location) >> (32 * dword));
  for (uint32_t& lane : spare)
    lane = value;
  return spare.data();
}

inline const uint32_t* upperHalves(const uint32_t* dwords, LaneDwords& spare) {
  LaneDwords halves;
  for (unsigned lane = 0; lane < kBlockLanes; ++lane)
    halves[lane] = dwords[lane] >> 16;
  spare = halves;
  return spare.data();
}

/// The other half of the register keeps its value.
inline void writeHalf(uint32_t& dword, uint32_t value, bool high) {
  dword = high ? (dword & 0xffff) | value << 16 : (dword & 0xffff0000) | (value & 0xffff);
}

/// Item `item` of `width` bits, counted through one lane's registers or a scalar's bits.
inline uint64_t readItem(Wave& wave, const Location& location, unsigned lane, unsigned item,
                         unsigned width) {
  const unsigned bit = item * width;
  if (!location.isVector())
    return (wave.read(location) >> (bit % 64)) & lowBits(width);
  const uint32_t* word = wave.vgpr(location.index + bit / 32) + lane;
  return (joinDwords(word[0], bit % 32 + width > 32 ? word[wave.laneCount] : 0) >> (bit % 32)) &
         lowBits(width);
}

inline void writeItem(Wave& wave, const Location& location, unsigned lane, unsigned item,
                      unsigned width, uint64_t value) {
  const unsigned bit = item * width;
  const uint64_t mask = lowBits(width) << (bit % 32);
  for (unsigned shift = 0; shift < 64 && mask >> shift != 0; shift += 32) {
    uint32_t& word = wave.vgpr(location.index + (bit + shift) / 32)[lane];
    word ^= (word ^ (value << (bit % 32) >> shift)) & (mask >> shift);
  }
}

/// A source after DPP has moved it between lanes, and the lanes that are still on.
struct PermutedSource {
  alignas(kHostVectorBytes) std::array<std::array<uint32_t, kMaximumLanes>, 2> dwords;
  uint64_t enabled = 0;
};

struct DataParallel;

/// Works out `lanes` and `enabled`. Faults if the processor has no such control.
void routeLanes(DataParallel& dpp, const Subtarget& target);
void permuteLanes(Wave& wave, const DataParallel& dpp, const Location& source,
                  PermutedSource& result);

} // namespace swell::emulator
