// How the emulator numbers a wave's registers, whatever the generation's encoding is, and sets of
// them.
#pragma once

#include <array>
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

class RegisterSet {
public:
  RegisterSet() = default;
  explicit RegisterSet(const Location& location) { add(location); }

  /// The location must lie within the register file.
  void add(const Location& location) {
    const unsigned first = location.index + (location.isVector() ? kFirstVgpr : 0);
    for (unsigned number = first; number < first + location.dwords; ++number) {
      words_[number / 64] |= uint64_t{1} << (number % 64);
    }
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
  std::array<uint64_t, (kRegisterCount + 63) / 64> words_{};
};

} // namespace swell::emulator
