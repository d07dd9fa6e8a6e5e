#include "read/ir_floats.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace swell {
namespace {

struct BinaryFormat {
  int exponentBits;
  int fractionBits;

  int width() const { return 1 + exponentBits + fractionBits; }
  int bias() const { return (1 << (exponentBits - 1)) - 1; }
  uint64_t signBit() const { return uint64_t{1} << (width() - 1); }
  uint64_t quietBit() const { return uint64_t{1} << (fractionBits - 1); }
  uint64_t infinity() const { return lowBits(exponentBits) << fractionBits; }
};

constexpr BinaryFormat kBinary64{11, 52};

BinaryFormat binaryFormatOf(TypeKind kind) {
  return kind == TypeKind::Half     ? BinaryFormat{5, 10}
         : kind == TypeKind::BFloat ? BinaryFormat{8, 7}
         : kind == TypeKind::Float  ? BinaryFormat{8, 23}
                                    : kBinary64;
}

/// significand * 2^exponent
struct Magnitude {
  uint64_t significand = 0;
  int64_t exponent = 0;
};

struct Rounded {
  uint64_t bits = 0; ///< Infinity, if it overflowed.
  bool isExact = true;
  bool wasTie = false;
};

Rounded roundToFormat(Magnitude value, BinaryFormat format) {
  if (value.significand == 0)
    return {};
  int spare = std::countl_zero(value.significand);
  __uint128_t significand = value.significand << spare;
  int64_t biased = value.exponent - spare + 63 + format.bias();
  if (biased > int64_t{2} * format.bias())
    return {format.infinity(), false};
  // A denormal has the exponent of the least normal number, and fewer bits.
  int64_t scale = std::max<int64_t>(biased, 1);
  int64_t dropped = std::min<int64_t>(63 - format.fractionBits + scale - biased, 65);
  auto kept = static_cast<uint64_t>(significand >> dropped);
  __uint128_t rest = significand - (__uint128_t{kept} << dropped);
  __uint128_t half = __uint128_t{1} << (dropped - 1);
  kept += rest > half || (rest == half && kept % 2 == 1);
  // The leading one, and any carry out of it, add to the exponent.
  return {(static_cast<uint64_t>(scale - 1) << format.fractionBits) + kept, rest == 0,
          rest == half};
}

Magnitude magnitudeOf(double value) {
  constexpr int kBits = 63;
  int exponent = 0;
  double fraction = std::frexp(std::fabs(value), &exponent);
  return {static_cast<uint64_t>(std::ldexp(fraction, kBits)), exponent - kBits};
}

/// The digits of a decimal number, from its first that is not zero to its last.
std::string significantDigits(std::string_view number) {
  std::string digits(number.substr(0, number.find_first_of("eE")));
  std::erase(digits, '.');
  digits.erase(0, digits.find_first_not_of('0'));
  digits.erase(digits.find_last_not_of('0') + 1);
  return digits;
}

class FloatLiteral {
public:
  FloatLiteral(const IrType* type, SourceLocation location)
      : type_(type), format_(binaryFormatOf(type->kind)), location_(location) {}

  uint64_t read(std::string_view text) const {
    if (text.starts_with("f0x"))
      return ownBits(text.substr(3), std::ssize(text) - 3 == format_.width() / 4);
    if (text.starts_with("0xH") || text.starts_with("0xR"))
      return ownBits(text.substr(3), type_->is(text[2] == 'H' ? TypeKind::Half : TypeKind::BFloat));
    if (text.starts_with("0x") && text.find('.') == std::string_view::npos)
      return narrowed(whole<uint64_t>(text.substr(2), 16));
    uint64_t sign = text.starts_with('-') ? format_.signBit() : 0;
    text.remove_prefix(text.starts_with('-') || text.starts_with('+'));
    if (text == "inf")
      return sign | format_.infinity();
    if (text == "qnan")
      return sign | format_.infinity() | format_.quietBit();
    if (text.starts_with("nan(") || text.starts_with("snan("))
      return sign | nan(text);
    return sign | (text.starts_with("0x") ? hexadecimal(text.substr(2)) : decimal(text));
  }

private:
  [[noreturn]] void failSyntax() const {
    fail(location_, "this is not a valid floating-point number");
  }
  [[noreturn]] void failRange() const {
    fail(location_, "this number is outside the range of '{}'", toString(type_));
  }

  template <typename Integer>
  Integer whole(std::string_view digits, int base) const {
    Integer value = 0;
    auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
    if (error != std::errc() || end != digits.end())
      failSyntax();
    return value;
  }

  uint64_t ownBits(std::string_view digits, bool suitsType) const {
    auto bits = whole<uint64_t>(digits, 16);
    if (!suitsType || bits > lowBits(format_.width()))
      fail(location_, "this constant cannot have type '{}'", toString(type_));
    return bits;
  }

  /// Up to release 22, the bits of a double stood for a number of any type.
  uint64_t narrowed(uint64_t bits) const {
    std::optional<uint64_t> result = narrowExactly(bits, type_->kind);
    if (!result)
      fail(location_, "'{}' cannot hold the double that has these bits exactly", toString(type_));
    return *result;
  }

  /// nan(0x...) or snan(0x...). The payload is what follows the quiet bit.
  uint64_t nan(std::string_view text) const {
    bool isQuiet = text.starts_with('n');
    text.remove_prefix(text.find('('));
    if (!text.starts_with("(0x") || !text.ends_with(')'))
      failSyntax();
    auto payload = whole<uint64_t>(text.substr(3, text.size() - 4), 16);
    if (payload >= format_.quietBit() || (payload == 0 && !isQuiet))
      fail(location_, "a NaN of type '{}' cannot have this payload", toString(type_));
    return format_.infinity() | (isQuiet ? format_.quietBit() : 0) | payload;
  }

  uint64_t inRange(Magnitude value) const {
    uint64_t bits = roundToFormat(value, format_).bits;
    if (bits == format_.infinity() || (bits == 0 && value.significand != 0))
      failRange();
    return bits;
  }

  /// As in C: 1.8p+3, after the 0x.
  uint64_t hexadecimal(std::string_view text) const {
    size_t point = text.find('.');
    size_t power = text.find_first_of("pP");
    if (power == std::string_view::npos || point == 0 || point > power)
      failSyntax();
    std::string_view exponent = text.substr(power + 1);
    Magnitude value{0, whole<int32_t>(exponent.substr(exponent.starts_with('+')), 10)};
    for (size_t i = 0; i < power; ++i) {
      if (i == point)
        continue;
      auto digit = whole<unsigned>(text.substr(i, 1), 16);
      // Digits that do not fit are far below the last place, so a sticky bit stands for them.
      bool fits = value.significand >> 60 == 0;
      value.significand = fits ? value.significand << 4 | digit : value.significand | (digit != 0);
      value.exponent += (fits ? 0 : 4) - (i > point ? 4 : 0);
    }
    return inRange(value);
  }

  uint64_t decimal(std::string_view text) const {
    double nearest = 0;
    auto [end, error] = std::from_chars(text.begin(), text.end(), nearest);
    if (error == std::errc::result_out_of_range)
      failRange();
    if (error != std::errc() || end != text.end() || text[0] < '0' || text[0] > '9')
      failSyntax();
    Magnitude value = magnitudeOf(nearest);
    // Rounding twice is wrong only if the first lands on a tie of the second. The digits then say
    // which side the number is on: no tie is a power of ten, so they start at the same place.
    if (roundToFormat(value, format_).wasTie) {
      constexpr int kDigitsOfAnyTie = 120;
      int side = significantDigits(text).compare(
          significantDigits(fmt::format("{:.{}e}", nearest, kDigitsOfAnyTie)));
      value.significand += std::clamp(side, -1, 1);
    }
    return inRange(value);
  }

  const IrType* type_;
  BinaryFormat format_;
  SourceLocation location_;
};

} // namespace

std::optional<uint64_t> narrowExactly(uint64_t doubleBits, TypeKind kind) {
  BinaryFormat format = binaryFormatOf(kind);
  Rounded result;
  if ((doubleBits & kBinary64.infinity()) == kBinary64.infinity()) {
    int dropped = kBinary64.fractionBits - format.fractionBits;
    result = {format.infinity() | (doubleBits & lowBits(kBinary64.fractionBits)) >> dropped,
              (doubleBits & lowBits(dropped)) == 0};
  } else {
    result = roundToFormat(magnitudeOf(std::bit_cast<double>(doubleBits)), format);
  }
  if (!result.isExact)
    return std::nullopt;
  return result.bits | (doubleBits & kBinary64.signBit() ? format.signBit() : 0);
}

uint64_t readFloatLiteral(std::string_view text, const IrType* type, SourceLocation location) {
  return FloatLiteral(type, location).read(text);
}

} // namespace swell
