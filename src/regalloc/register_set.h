// A set of the registers of one file.
#pragma once

#include "analysis/register_units.h"

#include <array>

namespace swell {

/// Registers are numbered from 0 within their file.
class RegisterSet {
public:
  static constexpr unsigned kSize = 256;
  static constexpr unsigned kNone = 0xffff;

  static constexpr RegisterSet range(unsigned first, unsigned count) {
    RegisterSet set;
    for (unsigned i = 0; i < kWords; ++i)
      set.words_[i] = lowBits(first + count > 64 * i ? first + count - 64 * i : 0) &
                      ~lowBits(first > 64 * i ? first - 64 * i : 0);
    return set;
  }
  static constexpr RegisterSet repeating(uint64_t pattern) {
    RegisterSet set;
    set.words_.fill(pattern);
    return set;
  }

  bool has(unsigned r) const { return r < kSize && (words_[r / 64] >> r % 64 & 1) != 0; }
  bool hasAll(unsigned first, unsigned count) const {
    for (unsigned i = 0; i < count; ++i)
      if (!has(first + i))
        return false;
    return true;
  }
  void add(unsigned r) { words_[r / 64] |= uint64_t{1} << r % 64; }
  void remove(unsigned r) { words_[r / 64] &= ~(uint64_t{1} << r % 64); }
  bool empty() const { return (words_[0] | words_[1] | words_[2] | words_[3]) == 0; }
  unsigned count() const {
    return std::popcount(words_[0]) + std::popcount(words_[1]) + std::popcount(words_[2]) +
           std::popcount(words_[3]);
  }
  unsigned first() const {
    for (unsigned i = 0; i < kWords; ++i)
      if (words_[i])
        return 64 * i + std::countr_zero(words_[i]);
    return kNone;
  }
  template <class Visit>
  void forEach(Visit visit) const {
    std::array<uint64_t, kWords> words = words_;
    for (unsigned i = 0; i < kWords; ++i)
      for (; words[i]; words[i] &= words[i] - 1)
        visit(64 * i + std::countr_zero(words[i]));
  }

  /// The registers where `count` consecutive members start, on a multiple of `alignment`.
  RegisterSet runs(unsigned count, unsigned alignment) const {
    RegisterSet starts = *this;
    for (unsigned length = 1; length < count;) {
      unsigned step = std::min(length, count - length);
      for (unsigned i = 0; i < kWords; ++i)
        starts.words_[i] &=
            starts.words_[i] >> step | (i + 1 < kWords ? starts.words_[i + 1] << (64 - step) : 0);
      length += step;
    }
    return starts & repeating(~uint64_t{0} / lowBits(alignment));
  }

  constexpr RegisterSet operator&(RegisterSet other) const {
    for (unsigned i = 0; i < kWords; ++i)
      other.words_[i] &= words_[i];
    return other;
  }
  constexpr RegisterSet operator|(RegisterSet other) const {
    for (unsigned i = 0; i < kWords; ++i)
      other.words_[i] |= words_[i];
    return other;
  }
  constexpr RegisterSet operator-(RegisterSet other) const {
    for (unsigned i = 0; i < kWords; ++i)
      other.words_[i] = words_[i] & ~other.words_[i];
    return other;
  }
  RegisterSet& operator|=(RegisterSet other) { return *this = *this | other; }

private:
  static constexpr unsigned kWords = kSize / 64;
  std::array<uint64_t, kWords> words_{};
};

constexpr Register firstRegister(RegisterFile file) {
  return file == RegisterFile::Vector ? reg::kVgpr0 : reg::kSgpr0;
}

} // namespace swell
