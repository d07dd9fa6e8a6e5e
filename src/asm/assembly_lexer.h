// Reads the tokens of one line of assembly: names, strings and numbers. A comment ends the line.
#pragma once

#include "support/error.h"

#include <array>
#include <optional>

namespace swell {

constexpr bool isDecimalDigit(char c) {
  return c >= '0' && c <= '9';
}

/// Letters, digits, `_`, `.` and `$`.
inline bool isAssemblyNameCharacter(char c) {
  static constexpr auto kTable = [] {
    std::array<bool, 256> table{};
    for (unsigned char member : std::string_view("abcdefghijklmnopqrstuvwxyz0123456789_.$"
                                                 "ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
      table[member] = true;
    return table;
  }();
  return kTable[static_cast<unsigned char>(c)];
}

/// `text` itself if it has no capital letter, and else a view of `storage`.
std::string_view inLowerCase(std::string_view text, std::string& storage);

/// Always stands at the start of a token, so a copy of it is a look ahead.
class AssemblyLexer {
public:
  AssemblyLexer() = default;
  explicit AssemblyLexer(std::string_view text)
      : next_(text.data()), end_(text.data() + text.size()) {
    skip(0);
  }

  bool atEnd() const { return next_ == end_; }
  const char* position() const { return next_; }
  /// With any comment.
  std::string_view rest() const { return {next_, end_}; }
  /// Zero beyond the end.
  char peek(size_t ahead = 0) const { return ahead < rest().size() ? next_[ahead] : '\0'; }
  bool startsWith(std::string_view text) const { return rest().starts_with(text); }

  /// Passes that many characters, and any space or comment after them.
  void skip(size_t count) {
    next_ += count;
    while (next_ != end_ && (*next_ == ' ' || *next_ == '\t' || *next_ == '\r' || *next_ == '\f'))
      ++next_;
    if (next_ != end_ && (*next_ == ';' || *next_ == '#' || (*next_ == '/' && peek(1) == '/')))
      end_ = next_;
  }
  bool accept(char c) { return peek() == c && (skip(1), true); }
  bool accept(std::string_view text) { return startsWith(text) && (skip(text.size()), true); }
  void expect(char c) {
    if (!accept(c))
      unexpected(fmt::format("'{}'", c));
  }
  void expectEnd() const {
    if (!atEnd())
      unexpected("the end of the line");
  }

  /// Empty if no name comes next.
  std::string_view peekName() const {
    const char* end = next_;
    while (end != end_ && isAssemblyNameCharacter(*end))
      ++end;
    return {next_, end};
  }
  std::string_view name() {
    std::string_view found = peekName();
    skip(found.size());
    return found;
  }
  bool acceptWord(std::string_view word) {
    return startsWith(word) && !isAssemblyNameCharacter(peek(word.size())) &&
           (skip(word.size()), true);
  }
  /// Takes `word(`.
  bool acceptCall(std::string_view word) {
    AssemblyLexer ahead = *this;
    return peek() == word[0] && ahead.acceptWord(word) && ahead.accept('(') &&
           (*this = ahead, true);
  }

  /// A name, plain or in quotes. The result may be a view of `storage`.
  std::string_view symbolName(std::string& storage);
  /// In quotes, with C's escapes.
  std::string string();
  /// The rest of the line, without its comment and the space before that.
  std::string_view text();
  /// Decimal, hexadecimal, octal or binary, or a character in single quotes.
  uint64_t integer();
  /// With its sign. Nothing is taken unless the number has a point or an exponent.
  std::optional<double> floatingPoint();

  [[noreturn]] void unexpected(std::string_view wanted) const;

private:
  char escapedCharacter();

  const char* next_ = nullptr;
  const char* end_ = nullptr;
};

/// The length of the string in double quotes, or the character in single ones, that `text` starts
/// with. A quote that is never closed has a length of one.
size_t quotedLength(std::string_view text);

} // namespace swell
