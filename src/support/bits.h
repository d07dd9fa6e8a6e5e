// Bit arithmetic that <bit> lacks, and sets of enumerated flags.
#pragma once

#include <bit>
#include <cstdint>

namespace swell {

/// The lowest `count` bits, for a count from 0 to 64 and beyond.
constexpr uint64_t lowBits(unsigned count) {
  return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
}

/// The signed value of the lowest `width` bits, for a width from 1 to 64.
constexpr int64_t signExtend(uint64_t value, unsigned width) {
  return static_cast<int64_t>(value << (64 - width)) >> (64 - width);
}

constexpr bool fitsSigned(int64_t value, unsigned width) {
  return signExtend(value, width) == value;
}

constexpr uint64_t divideRoundingUp(uint64_t value, uint64_t divisor) {
  return (value + divisor - 1) / divisor;
}

constexpr uint64_t alignUp(uint64_t value, uint64_t alignment) {
  return divideRoundingUp(value, alignment) * alignment;
}

/// A set of the enumerators of `Enum`, which count from 0.
template <class Enum, class Word = uint32_t>
struct Flags {
  Word bits = 0;

  constexpr Flags() = default;
  template <class... More>
  constexpr Flags(Enum first, More... more) : bits((bit(first) | ... | bit(more))) {}
  static constexpr Flags fromBits(Word bits) {
    Flags flags;
    flags.bits = bits;
    return flags;
  }

  constexpr bool has(Enum flag) const { return (bits & bit(flag)) != 0; }
  constexpr bool hasAny(Flags other) const { return (bits & other.bits) != 0; }
  constexpr bool hasAll(Flags other) const { return (bits & other.bits) == other.bits; }
  constexpr bool empty() const { return bits == 0; }
  constexpr void set(Enum flag, bool on = true) {
    bits = on ? bits | bit(flag) : bits & ~bit(flag);
  }
  constexpr void clear(Flags other) { bits &= ~other.bits; }
  constexpr void toggle(Enum flag) { bits ^= bit(flag); }
  constexpr Flags operator|(Flags other) const { return fromBits(bits | other.bits); }
  constexpr Flags operator&(Flags other) const { return fromBits(bits & other.bits); }
  constexpr Flags& operator|=(Flags other) { return *this = *this | other; }
  constexpr bool operator==(const Flags&) const = default;

private:
  static constexpr Word bit(Enum flag) { return Word{1} << static_cast<unsigned>(flag); }
};

/// The inverse of an odd number modulo 2^64, by Newton's iteration.
constexpr uint64_t inverseOf(uint64_t odd) {
  uint64_t inverse = odd;
  while (odd * inverse != 1)
    inverse *= 2 - odd * inverse;
  return inverse;
}

} // namespace swell
