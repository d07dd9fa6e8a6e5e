#include "asm/assembly_lexer.h"

#include <algorithm>
#include <charconv>

namespace swell {
namespace {

constexpr bool isCapital(char c) {
  return c >= 'A' && c <= 'Z';
}

constexpr char lowered(char c) {
  return isCapital(c) ? static_cast<char>(c - 'A' + 'a') : c;
}

} // namespace

std::string_view inLowerCase(std::string_view text, std::string& storage) {
  if (std::ranges::none_of(text, isCapital))
    return text;
  storage.resize(text.size());
  std::ranges::transform(text, storage.begin(), lowered);
  return storage;
}

size_t quotedLength(std::string_view text) {
  if (text[0] == '\'') {
    size_t close = text.substr(1).starts_with('\\') ? 3 : 2;
    return close < text.size() && text[close] == '\'' ? close + 1 : 1;
  }
  for (size_t i = 1; i < text.size() && text[i] != '\n'; i += text[i] == '\\' ? 2 : 1)
    if (text[i] == '"')
      return i + 1;
  return 1;
}

void AssemblyLexer::unexpected(std::string_view wanted) const {
  constexpr size_t kMostShown = 40;
  if (atEnd())
    fail("expected {} at the end", wanted);
  fail("expected {} at '{}'", wanted, AssemblyLexer(rest().substr(0, kMostShown)).text());
}

std::string_view AssemblyLexer::symbolName(std::string& storage) {
  if (peek() != '"') {
    if (peekName().empty() || isDecimalDigit(peek()))
      unexpected("a name");
    return name();
  }
  storage = string();
  if (storage.empty() || storage.find('\0') != std::string::npos)
    fail("a name cannot be empty, nor hold a zero byte");
  return storage;
}

/// What follows a backslash.
char AssemblyLexer::escapedCharacter() {
  constexpr std::string_view kLetters = "bfnrt\"\\'";
  constexpr std::string_view kMeanings = "\b\f\n\r\t\"\\'";
  if (size_t found = kLetters.find(peek()); found != std::string_view::npos)
    return ++next_, kMeanings[found];
  bool isHexadecimal = lowered(peek()) == 'x';
  const char* last = isHexadecimal ? end_ : next_ + std::min<size_t>(rest().size(), 3);
  uint64_t value = 0;
  auto [end, error] = std::from_chars(next_ + isHexadecimal, last, value, isHexadecimal ? 16 : 8);
  if (error != std::errc() || (!isHexadecimal && value > UINT8_MAX))
    unexpected("an escape such as \\n, \\101 or \\x41");
  next_ = end;
  return static_cast<char>(value);
}

std::string AssemblyLexer::string() {
  if (peek() != '"')
    unexpected("a string in quotes");
  if (quotedLength(rest()) == 1)
    fail("a string never ends");
  std::string value;
  for (++next_; *next_ != '"';) {
    char c = *next_++;
    value += c == '\\' ? escapedCharacter() : c;
  }
  skip(1);
  return value;
}

std::string_view AssemblyLexer::text() {
  const char* first = next_;
  const char* last = next_;
  for (bool closes = true; !atEnd();) {
    size_t length = (peek() == '"' && closes) || peek() == '\'' ? quotedLength(rest()) : 1;
    closes &= peek() != '"' || length > 1;
    last = next_ + length;
    skip(length);
  }
  return {first, last};
}

uint64_t AssemblyLexer::integer() {
  if (peek() == '\'' && quotedLength(rest()) > 1) {
    const char* close = next_ + quotedLength(rest()) - 1;
    next_ += 2;
    char c = next_[-1] == '\\' ? escapedCharacter() : next_[-1];
    skip(close + 1 - next_);
    return static_cast<unsigned char>(c);
  }
  std::string_view word = peekName();
  std::string_view digits = word;
  // C's suffixes mean nothing here.
  while (digits.size() > 1 && (lowered(digits.back()) == 'l' || lowered(digits.back()) == 'u'))
    digits.remove_suffix(1);
  int base = 10;
  if (digits.size() > 1 && digits[0] == '0') {
    base = lowered(digits[1]) == 'x' ? 16 : lowered(digits[1]) == 'b' ? 2 : 8;
    digits.remove_prefix(base == 8 ? 1 : 2);
  }
  uint64_t value = 0;
  auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
  if (error == std::errc::result_out_of_range)
    fail("a number does not fit 64 bits");
  if (error != std::errc() || end != digits.data() + digits.size())
    unexpected("a number");
  skip(word.size());
  return value;
}

std::optional<double> AssemblyLexer::floatingPoint() {
  AssemblyLexer ahead = *this;
  bool isNegative = ahead.accept('-');
  bool isHexadecimal = ahead.peek() == '0' && lowered(ahead.peek(1)) == 'x';
  size_t first = isHexadecimal ? 2 : 0;
  size_t mark = first;
  auto isDigit = [&](char c) {
    return isDecimalDigit(c) || (isHexadecimal && lowered(c) >= 'a' && lowered(c) <= 'f');
  };
  while (isDigit(ahead.peek(mark)))
    ++mark;
  bool hasPoint = ahead.peek(mark) == '.' && (mark > first || isDigit(ahead.peek(mark + 1)));
  if (!hasPoint && (mark == first || lowered(ahead.peek(mark)) != (isHexadecimal ? 'p' : 'e')))
    return std::nullopt;
  double value = 0;
  auto [end, error] =
      std::from_chars(ahead.next_ + first, end_, value,
                      isHexadecimal ? std::chars_format::hex : std::chars_format::general);
  if (error != std::errc())
    fail("a number is beyond the range of a double");
  if (end != end_ && isAssemblyNameCharacter(*end))
    return std::nullopt;
  skip(end - next_);
  return isNegative ? -value : value;
}

} // namespace swell
