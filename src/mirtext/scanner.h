// The tokens of a function's body. A line is a unit, so only `nextLine` passes a line's end.
#pragma once

#include "mir/type.h"
#include "support/error.h"

#include <algorithm>

namespace swell {

class Scanner {
public:
  /// `text` is part of the input, and starts at offset `base` in it.
  Scanner(std::string_view text, size_t base) : text_(text), base_(base) {}

  SourceLocation location();
  /// The next character that is not a space, or a newline at a comment or the end.
  char peek();
  bool atLineEnd() { return peek() == '\n'; }
  bool atEnd() const { return position_ >= text_.size(); }
  /// The rest of the line must be empty or a comment.
  void nextLine();
  /// The text up to one of those characters, a comment or the line's end, passing over strings and
  /// whatever is in parentheses. It keeps its spaces.
  std::string_view textUntil(std::string_view stops);
  /// At a line's end, steps into its note if it has one.
  bool acceptNote();

  bool startsWith(std::string_view prefix);
  bool accept(std::string_view prefix);
  void expect(std::string_view prefix);
  /// Letters, digits and `_-.$`; it may be empty.
  std::string_view peekWord();
  std::string_view word();
  bool acceptWord(std::string_view wanted);
  /// Letters, digits and `_-`.
  std::string_view registerWord();
  /// A word, or a quoted string without its escapes.
  std::string name();

  bool atNumber();
  /// The bits of a signed or unsigned 64-bit number.
  int64_t integer();
  uint32_t number(uint32_t greatest = UINT32_MAX);
  Type type();
  /// Passes over all up to and including the `close` that matches an `open` already read.
  void skipBalanced(char open, char close);

  [[noreturn]] void failExpected(std::string_view what);

private:
  Type elementType();

  std::string_view text_;
  size_t base_;
  size_t position_ = 0;
};

} // namespace swell
