#include "mirtext/scanner.h"

#include "support/limits.h"

#include "mirtext/syntax.h"

#include <charconv>

namespace swell {
namespace {

bool isWordCharacter(unsigned char c) {
  return std::isalnum(c) || c == '_' || c == '-' || c == '.' || c == '$';
}

} // namespace

SourceLocation Scanner::location() {
  peek();
  return {static_cast<uint32_t>(base_ + position_)};
}

char Scanner::peek() {
  while (!atEnd()) {
    char c = text_[position_];
    if (c == ' ' || c == '\t' || c == '\r') {
      ++position_;
    } else if (text_.substr(position_).starts_with("/*")) {
      size_t end = text_.find("*/", position_ + 2);
      if (end == std::string_view::npos)
        return c;
      position_ = end + 2;
    } else {
      return c == ';' ? '\n' : c;
    }
  }
  return '\n';
}

void Scanner::nextLine() {
  if (!atLineEnd())
    failExpected("the end of the line");
  size_t end = text_.find('\n', position_);
  position_ = end == std::string_view::npos ? text_.size() : end + 1;
}

std::string_view Scanner::textUntil(std::string_view stops) {
  size_t start = position_;
  bool isQuoted = false;
  for (int depth = 0; !atEnd() && text_[position_] != '\n' && text_[position_] != '\r';
       ++position_) {
    char c = text_[position_];
    isQuoted ^= c == '"';
    if (isQuoted)
      continue;
    if (c == ';' || (depth <= 0 && stops.find(c) != std::string_view::npos))
      break;
    depth += c == '(' ? 1 : c == ')' ? -1 : 0;
  }
  return text_.substr(start, position_ - start);
}

bool Scanner::acceptNote() {
  size_t start = position_;
  if (accept(";") && accept("swell:"))
    return true;
  position_ = start;
  return false;
}

bool Scanner::startsWith(std::string_view prefix) {
  peek();
  return text_.substr(position_).starts_with(prefix);
}

bool Scanner::accept(std::string_view prefix) {
  bool found = startsWith(prefix);
  position_ += found ? prefix.size() : 0;
  return found;
}

void Scanner::expect(std::string_view prefix) {
  if (!accept(prefix))
    failExpected(fmt::format("'{}'", prefix));
}

std::string_view Scanner::peekWord() {
  peek();
  size_t end = position_;
  while (end < text_.size() && isWordCharacter(text_[end]))
    ++end;
  return text_.substr(position_, end - position_);
}

std::string_view Scanner::word() {
  std::string_view result = peekWord();
  if (result.empty())
    failExpected("a name");
  position_ += result.size();
  return result;
}

bool Scanner::acceptWord(std::string_view wanted) {
  return peekWord() == wanted && accept(wanted);
}

std::string_view Scanner::registerWord() {
  std::string_view result = peekWord();
  result = result.substr(0, result.find('.'));
  if (result.empty())
    failExpected("a register's name");
  position_ += result.size();
  return result;
}

std::string Scanner::name() {
  if (!accept("\""))
    return std::string(word());
  std::string result;
  while (!atEnd() && text_[position_] != '"' && text_[position_] != '\n') {
    char c = text_[position_++];
    std::string_view digits = text_.substr(position_, 2);
    uint8_t code = 0;
    if (c == '\\' && digits.starts_with('\\')) {
      ++position_;
    } else if (c == '\\' &&
               std::from_chars(digits.data(), digits.data() + digits.size(), code, 16).ptr ==
                   digits.data() + 2) {
      c = static_cast<char>(code);
      position_ += 2;
    }
    result += c;
  }
  expect("\"");
  return result;
}

bool Scanner::atNumber() {
  char c = peek();
  return c == '-' || (c >= '0' && c <= '9');
}

int64_t Scanner::integer() {
  SourceLocation start = location();
  bool isNegative = accept("-");
  int base = accept("0x") ? 16 : 10;
  uint64_t magnitude = 0;
  auto [end, error] =
      std::from_chars(text_.data() + position_, text_.data() + text_.size(), magnitude, base);
  if (error == std::errc::invalid_argument)
    failExpected("a number");
  if (error != std::errc() || (isNegative && magnitude > uint64_t{1} << 63))
    fail(start, "this number does not fit in 64 bits");
  position_ = end - text_.data();
  return static_cast<int64_t>(isNegative ? -magnitude : magnitude);
}

uint32_t Scanner::number(uint32_t greatest) {
  SourceLocation start = location();
  int64_t value = integer();
  if (value < 0 || value > greatest)
    fail(start, "expected a number from 0 to {}", greatest);
  return value;
}

Type Scanner::elementType() {
  if (accept("p"))
    return Type::pointer(static_cast<AddressSpace>(number(UINT16_MAX)));
  SourceLocation start = location();
  if (!accept("s"))
    failExpected("a type such as s32, p1 or <2 x s16>");
  unsigned bits = number(kMaxIntegerBits);
  if (bits == 0)
    fail(start, "a type must have at least one bit");
  return Type::scalar(bits);
}

Type Scanner::type() {
  if (!accept("<"))
    return elementType();
  SourceLocation start = location();
  unsigned count = number(Type::kMaxElements);
  if (count < 2)
    fail(start, "a vector must have at least two elements");
  expect("x");
  Type element = elementType();
  expect(">");
  if (count * element.bits() > kMaxVectorBits)
    fail(start, "a vector must have at most {} bits", kMaxVectorBits);
  return Type::vector(count, element);
}

void Scanner::skipBalanced(char open, char close) {
  for (size_t depth = 1; depth > 0;) {
    char c = peek();
    if (c == '\n')
      failExpected(fmt::format("'{}'", close));
    if (c == '"') {
      name();
      continue;
    }
    depth = depth + (c == open) - (c == close);
    ++position_;
  }
}

void Scanner::failExpected(std::string_view what) {
  fail(location(), "expected {}", what);
}

} // namespace swell
