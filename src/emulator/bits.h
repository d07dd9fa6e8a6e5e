// Bit fields of instruction words and descriptors, and the junk that fills undefined storage.
#pragma once

#include "support/bits.h"

namespace swell::emulator {

constexpr uint64_t joinDwords(uint32_t low, uint32_t high) {
  return low | (uint64_t{high} << 32);
}

/// A field of a structure of dwords, numbered as in AMD's tables. It may span two dwords.
struct Field {
  unsigned first;
  unsigned width;

  constexpr uint64_t get(const uint32_t* words) const {
    const unsigned shift = first % 32;
    const uint32_t* word = words + (first / 32);
    return (joinDwords(word[0], shift + width > 32 ? word[1] : 0) >> shift) & lowBits(width);
  }

  constexpr uint32_t get(uint32_t word) const {
    return static_cast<uint32_t>((word >> first) & lowBits(width));
  }

  /// Sets a field that holds zero.
  constexpr void set(uint32_t* words, uint64_t value) const {
    const uint64_t placed = (value & lowBits(width)) << (first % 32);
    words[first / 32] |= static_cast<uint32_t>(placed);
    if ((placed >> 32) != 0) {
      words[(first / 32) + 1] |= static_cast<uint32_t>(placed >> 32);
    }
  }
};

/// Repeatable junk that differs from word to word. No byte of it is zero, and read as a float it is
/// never denormal, which would slow the host down in inactive lanes.
constexpr uint32_t junkWord(uint32_t index) {
  constexpr uint32_t kGoldenRatio = 0x9e3779b1;
  constexpr uint32_t kAlwaysSet = 0x41010101;
  return ((index + 1) * kGoldenRatio) | kAlwaysSet;
}

} // namespace swell::emulator
