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
  spare.fill(static_cast<uint32_t>(wave.read(location) >> (32 * dword)));
  return spare.data();
}

inline const uint32_t* upperHalves(const uint32_t* dwords, LaneDwords& spare) {
  for (unsigned lane = 0; lane < kBlockLanes; ++lane)
    spare[lane] = dwords[lane] >> 16;
  return spare.data();
}

inline void writeDwords(uint32_t* lanes, const LaneDwords& values, uint32_t active) {
  if (active == UINT32_MAX)
    std::memcpy(lanes, values.data(), sizeof values);
  else
    forEachLane(active, [&](unsigned lane) { lanes[lane] = values[lane]; });
}

/// The other half of the register keeps its value.
inline void writeHalf(uint32_t& dword, uint32_t value, bool high) {
  dword = high ? (dword & 0xffff) | value << 16 : (dword & 0xffff0000) | (value & 0xffff);
}

struct DataParallel;

/// Permutes a block's first source as DPP does, and returns the lanes of `active` that stay on.
uint32_t permuteLanes(const DataParallel& dpp, const uint32_t* source, unsigned firstLane,
                      uint32_t active, LaneDwords& result);

} // namespace swell::emulator
