// Schoolbook arithmetic on 32-bit words.
#include "interpreter/wide_integer.h"

#include "support/bits.h"

#include <algorithm>
#include <charconv>
#include <fmt/core.h>

namespace swell::interpreter {

WideInteger::WideInteger(unsigned width, uint64_t value)
    : width_(width), words_(divideRoundingUp(width, 32)) {
  for (unsigned i = 0; i < std::min(words_.size(), 2U); ++i)
    words_[i] = value >> (32 * i);
  trim();
}

WideInteger::WideInteger(unsigned width, std::span<const uint32_t> words)
    : width_(width), words_(divideRoundingUp(width, 32)) {
  std::copy_n(words.begin(), std::min<size_t>(words.size(), words_.size()), words_.begin());
  trim();
}

std::optional<WideInteger> WideInteger::parse(unsigned width, std::string_view text) {
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative ? 1 : 0);
  const int base = text.starts_with("0x") ? 16 : 10;
  text.remove_prefix(base == 16 ? 2 : 0);
  // The spare bits catch what one more digit adds.
  const unsigned roomy = width + 8;
  WideInteger value(roomy, 0);
  for (const char& letter : text) {
    unsigned digit = 0;
    if (std::from_chars(&letter, &letter + 1, digit, base).ec != std::errc())
      return std::nullopt;
    value = value * WideInteger(roomy, base) + WideInteger(roomy, digit);
    if (value.significantBits() > width)
      return std::nullopt;
  }
  value = value.resized(width);
  if (text.empty() || (negative && !value.isZero() && !(-value).isNegative()))
    return std::nullopt;
  return negative ? -value : value;
}

void WideInteger::trim() {
  if (width_ % 32 != 0)
    words_.back() &= lowBits(width_ % 32);
}

uint64_t WideInteger::atMost(uint64_t limit) const {
  return significantBits() > 64 ? limit : std::min(low(), limit);
}

unsigned WideInteger::significantBits() const {
  for (unsigned i = words_.size(); i-- > 0;)
    if (words_[i] != 0)
      return 32 * i + std::bit_width(words_[i]);
  return 0;
}

WideInteger WideInteger::resized(unsigned width, bool isSigned) const {
  if (isSigned && isNegative())
    return ~WideInteger(width, (~*this).words());
  return {width, words()};
}

WideInteger WideInteger::extract(unsigned first, unsigned width) const {
  WideInteger result(width, 0);
  for (unsigned i = 0; i < result.words_.size(); ++i) {
    const unsigned from = first / 32 + i;
    result.words_[i] = (word(from) | uint64_t{word(from + 1)} << 32) >> (first % 32);
  }
  result.trim();
  return result;
}

void WideInteger::insert(unsigned first, const WideInteger& part) {
  for (unsigned i = 0; i < part.words_.size(); ++i) {
    const uint64_t mask = lowBits(std::min(part.width_ - 32 * i, 32U)) << (first % 32);
    const uint64_t bits = uint64_t{part.words_[i]} << (first % 32);
    for (unsigned half = 0; half < 2; ++half)
      if (const unsigned to = first / 32 + i + half; to < words_.size())
        words_[to] = (words_[to] & ~(mask >> (32 * half))) | bits >> (32 * half);
  }
  trim();
}

void WideInteger::setBit(unsigned position, bool on) {
  insert(position, WideInteger(1, on));
}

WideInteger WideInteger::operator~() const {
  WideInteger result = *this;
  for (uint32_t& each : result.words_)
    each = ~each;
  result.trim();
  return result;
}

WideInteger WideInteger::operator+(const WideInteger& other) const {
  WideInteger result = *this;
  uint64_t sum = 0;
  for (unsigned i = 0; i < words_.size(); ++i) {
    sum = (sum >> 32) + words_[i] + other.word(i);
    result.words_[i] = sum;
  }
  result.trim();
  return result;
}

WideInteger WideInteger::operator*(const WideInteger& other) const {
  WideInteger result(width_, 0);
  for (unsigned i = 0; i < words_.size(); ++i) {
    uint64_t sum = 0;
    for (unsigned j = i; j < words_.size(); ++j) {
      sum = (sum >> 32) + result.words_[j] + uint64_t{words_[i]} * other.word(j - i);
      result.words_[j] = sum;
    }
  }
  result.trim();
  return result;
}

WideInteger WideInteger::operator&(const WideInteger& other) const {
  WideInteger result = *this;
  for (unsigned i = 0; i < words_.size(); ++i)
    result.words_[i] &= other.word(i);
  return result;
}

WideInteger WideInteger::operator<<(unsigned amount) const {
  WideInteger result(width_, 0);
  result.insert(amount, *this);
  return result;
}

std::pair<WideInteger, WideInteger> WideInteger::divide(const WideInteger& divisor) const {
  if (width_ <= 64)
    return {{width_, low() / divisor.low()}, {width_, low() % divisor.low()}};
  WideInteger quotient(width_, 0);
  WideInteger remainder(width_ + 1, 0);
  const WideInteger step = divisor.resized(width_ + 1);
  for (unsigned position = significantBits(); position-- > 0;) {
    remainder = remainder << 1;
    remainder.setBit(0, bit(position));
    if (!remainder.isLess(step)) {
      remainder = remainder - step;
      quotient.setBit(position, true);
    }
  }
  return {quotient, remainder.resized(width_)};
}

bool WideInteger::operator==(const WideInteger& other) const {
  return width_ == other.width_ && std::ranges::equal(words(), other.words());
}

bool WideInteger::isLess(const WideInteger& other, bool isSigned) const {
  if (isSigned && isNegative() != other.isNegative())
    return isNegative();
  for (unsigned i = words_.size(); i-- > 0;)
    if (words_[i] != other.word(i))
      return words_[i] < other.word(i);
  return false;
}

std::string WideInteger::toString() const {
  unsigned i = (std::max(significantBits(), 1U) - 1) / 32;
  std::string text = fmt::format("{:#x}", word(i));
  while (i-- > 0)
    text += fmt::format("{:08x}", word(i));
  return text;
}

} // namespace swell::interpreter
