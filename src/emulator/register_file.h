// How the emulator numbers a wave's registers, whatever the generation's encoding is, and sets of
// them.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string>

namespace swell::emulator {

constexpr unsigned kMaximumLanes = 64;

/// SGPRs come first, then these, then the VGPRs and the AGPRs.
constexpr unsigned kSgprCount = 106;
constexpr unsigned kVcc = 106;
constexpr unsigned kTrapTemporaries = 108;
constexpr unsigned kScc = 124;
constexpr unsigned kM0 = 125;
constexpr unsigned kExec = 126;
constexpr unsigned kFlatScratch = 128;
constexpr unsigned kXnackMask = 130;
constexpr unsigned kFirstVgpr = 132;
/// Counted from v0, as a Location counts.
constexpr unsigned kFirstAgpr = 256;
constexpr unsigned kRegisterCount = kFirstVgpr + (2 * kFirstAgpr);

/// The registers that a wave is given.
struct RegisterCounts {
  unsigned sgprs = kSgprCount;
  unsigned vgprs = kFirstAgpr;
  unsigned agprs = 0;
};

std::string registerName(unsigned number);

/// Where an operand is.
struct Location {
  enum class Kind : uint8_t { None, Scalar, Vector, Constant };

  Kind kind = Kind::None;
  uint8_t dwords = 0;
  /// Whether a 16-bit operand is the upper half.
  bool high = false;
  /// Counted from s0 or v0.
  uint16_t index = 0;
  uint64_t constant = 0;

  static Location scalar(unsigned index, unsigned dwords = 1) {
    return {Kind::Scalar, static_cast<uint8_t>(dwords), false, static_cast<uint16_t>(index), 0};
  }
  static Location vector(unsigned index, unsigned dwords = 1) {
    return {Kind::Vector, static_cast<uint8_t>(dwords), false, static_cast<uint16_t>(index), 0};
  }
  static Location immediate(uint64_t value) { return {Kind::Constant, 0, false, 0, value}; }

  bool exists() const { return kind != Kind::None; }
  bool isVector() const { return kind == Kind::Vector; }
  bool isScalar() const { return kind == Kind::Scalar; }
};

/// Calls `visit` with the number of each register of a location.
template <class Visit>
void forEachRegister(const Location& location, Visit visit) {
  const unsigned first = location.index + (location.isVector() ? kFirstVgpr : 0);
  for (unsigned number = first; number < first + location.dwords; ++number)
    visit(number);
}

/// The registers of a location, which must lie within the register file.
struct RegisterRange {
  uint16_t first = 0;
  uint8_t count = 0;

  RegisterRange() = default;
  RegisterRange(const Location& location) // NOLINT(google-explicit-constructor)
      : first(location.index + (location.isVector() ? kFirstVgpr : 0)), count(location.dwords) {}
};

class RegisterSet {
public:
  /// A set folded into two words. Sets that meet have summaries that meet.
  struct Summary {
    uint64_t scalars = 0;
    uint64_t vectors = 0;

    void add(RegisterRange range) {
      const uint64_t bits = std::rotl((uint64_t{1} << range.count) - 1, range.first % 64);
      (range.first < kFlatScratch ? scalars : vectors) |= bits;
    }
    bool meets(const Summary& other) const {
      return ((scalars & other.scalars) | (vectors & other.vectors)) != 0;
    }
  };

  RegisterSet() = default;
  explicit RegisterSet(RegisterRange range) { add(range); }

  /// Returns whether any was there already.
  bool add(RegisterRange range) {
    uint64_t common = 0;
    forEachWord(range, [&](uint64_t& word, uint64_t bits) {
      common |= word & bits;
      word |= bits;
    });
    return common != 0;
  }

  void remove(RegisterRange range) {
    forEachWord(range, [](uint64_t& word, uint64_t bits) { word &= ~bits; });
  }

  Summary summary() const {
    Summary folded{words_[0] | words_[1], 0};
#pragma GCC unroll 16
    for (size_t word = 2; word < kWords; ++word)
      folded.vectors |= words_[word];
    return folded;
  }

  void add(const RegisterSet& other) {
    for (size_t word = 0; word < words_.size(); ++word) {
      words_[word] |= other.words_[word];
    }
  }

  bool meets(const RegisterSet& other) const {
    uint64_t common = 0;
    for (size_t word = 0; word < words_.size(); ++word) {
      common |= words_[word] & other.words_[word];
    }
    return common != 0;
  }

  bool contains(unsigned number) const { return ((words_[number / 64] >> (number % 64)) & 1) != 0; }

private:
  static constexpr size_t kWords = (kRegisterCount + 63) / 64;

  static_assert(kFlatScratch == 2 * 64, "no operand spans the two parts of a summary");

  template <class Change>
  void forEachWord(RegisterRange range, Change change) {
    const uint64_t bits = (uint64_t{1} << range.count) - 1;
    const unsigned shift = range.first % 64;
    change(words_[range.first / 64], bits << shift);
    if (shift + range.count > 64) [[unlikely]]
      change(words_[range.first / 64 + 1], bits >> (64 - shift));
  }

  std::array<uint64_t, kWords> words_{};
};

} // namespace swell::emulator
