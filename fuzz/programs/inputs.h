// The memory and arguments that a seed gives a kernel. The host and the emulator both start here.
#pragma once

#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <iterator>
#include <vector>

namespace swell::fuzz {

/// SplitMix64. The standard distributions differ between libraries, and a seed's program must not.
class Random {
public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t bits() {
    uint64_t x = state_ += 0x9e3779b97f4a7c15;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
  }
  unsigned below(size_t count) { return bits() % count; }
  unsigned between(unsigned least, unsigned most) { return least + below(most - least + 1); }
  bool percent(unsigned chance) { return below(100) < chance; }
  template <class T>
  T oneOf(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  template <class Range>
  auto among(const Range& choices) {
    return std::data(choices)[below(std::size(choices))];
  }

  /// As often as not, a number near zero or near a power of two.
  uint64_t integer(unsigned width) {
    unsigned kind = below(8);
    uint64_t power = uint64_t{1} << (percent(40) ? width - 1 : below(width));
    return kind == 0   ? power
           : kind == 1 ? power - 1
           : kind == 2 ? ~power + below(2)
           : kind == 3 ? below(70)
           : kind == 4 ? uint64_t{below(20)} - 16
           : kind == 5 ? bits() & (power - 1)
                       : bits();
  }

private:
  uint64_t state_;
};

constexpr unsigned kInputBytes = 2048;
/// A window is memory that only one work-item uses, and that is aligned to 16 bytes.
constexpr unsigned kWindowBytes = 64;
/// For each work-item: two windows, and then the values that it reports.
constexpr unsigned kOutputBytes = 1280;
/// After all of those come the counters that every work-item updates.
constexpr unsigned kCounterBytes = 64;

/// The kernel takes the output, the input and then these.
struct Scalars {
  uint32_t word;
  uint64_t wide;
  uint16_t half;
  uint32_t second;
  uint8_t byte;
};

struct Inputs {
  std::vector<uint8_t> input;
  std::vector<uint8_t> output;
  Scalars scalars;

  Inputs(uint64_t seed, unsigned workItems)
      : input(kInputBytes), output(workItems * kOutputBytes + kCounterBytes) {
    Random random(~seed);
    for (size_t at = 0; at < input.size();) {
      size_t size = at % 8 == 0 && random.percent(30) ? 8 : 4;
      uint64_t value = random.integer(size * 8);
      std::memcpy(&input[at], &value, size);
      at += size;
    }
    for (size_t at = 0; at < output.size(); at += 8) {
      uint64_t value = random.bits();
      std::memcpy(&output[at], &value, 8);
    }
    scalars = {static_cast<uint32_t>(random.integer(32)), random.integer(64),
               static_cast<uint16_t>(random.integer(16)), static_cast<uint32_t>(random.bits()),
               static_cast<uint8_t>(random.integer(8))};
  }
};

} // namespace swell::fuzz
