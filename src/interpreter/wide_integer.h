// An integer of any width, with wrapping arithmetic. The operands of an operation have one width.
#pragma once

#include "support/small_vector.h"

#include <optional>
#include <string>
#include <string_view>

namespace swell::interpreter {

class WideInteger {
public:
  WideInteger() = default;
  WideInteger(unsigned width, uint64_t value);
  /// Missing words are zero.
  WideInteger(unsigned width, std::span<const uint32_t> words);
  static WideInteger ones(unsigned width) { return ~WideInteger(width, 0); }
  /// Decimal or `0x` digits, with any minus sign. Empty if the text is not that, or does not fit.
  static std::optional<WideInteger> parse(unsigned width, std::string_view text);

  unsigned width() const { return width_; }
  std::span<const uint32_t> words() const { return words_; }
  uint32_t word(unsigned index) const { return index < words_.size() ? words_[index] : 0; }
  uint64_t low() const { return word(0) | uint64_t{word(1)} << 32; }
  /// The value, or `limit` if that is less.
  uint64_t atMost(uint64_t limit) const;
  bool bit(unsigned position) const { return ((word(position / 32) >> (position % 32)) & 1) != 0; }
  bool isNegative() const { return bit(width_ - 1); }
  bool isZero() const { return significantBits() == 0; }
  unsigned significantBits() const;

  /// Truncates, or extends with zeros or the sign.
  WideInteger resized(unsigned width, bool isSigned = false) const;
  WideInteger extract(unsigned first, unsigned width) const;
  void insert(unsigned first, const WideInteger& part);
  void setBit(unsigned position, bool on);

  WideInteger operator~() const;
  WideInteger operator-() const { return ~*this + WideInteger(width_, 1); }
  WideInteger operator+(const WideInteger& other) const;
  WideInteger operator-(const WideInteger& other) const { return *this + -other; }
  WideInteger operator*(const WideInteger& other) const;
  WideInteger operator&(const WideInteger& other) const;
  WideInteger operator|(const WideInteger& other) const { return ~(~*this & ~other); }
  WideInteger operator^(const WideInteger& other) const {
    return (*this | other) & ~(*this & other);
  }
  WideInteger operator<<(unsigned amount) const;
  WideInteger operator>>(unsigned amount) const { return extract(amount, width_); }
  WideInteger magnitude() const { return isNegative() ? -*this : *this; }
  /// The unsigned quotient and remainder. The divisor must not be zero.
  std::pair<WideInteger, WideInteger> divide(const WideInteger& divisor) const;

  bool operator==(const WideInteger& other) const;
  bool isLess(const WideInteger& other, bool isSigned = false) const;

  /// In hexadecimal, with `0x`.
  std::string toString() const;

private:
  void trim();

  unsigned width_ = 0;
  /// The lowest first. Bits beyond the width are zero.
  SmallVector<uint32_t, 4> words_;
};

} // namespace swell::interpreter
