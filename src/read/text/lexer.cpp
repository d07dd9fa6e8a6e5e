#include "read/text/lexer.h"

#include "mir/function_info.h"
#include "mir/instruction.h"
#include "read/ir_types.h"
#include "support/file.h"

#include <algorithm>
#include <cstring>

namespace swell {
namespace {

constexpr bool isDigit(char c) {
  return c >= '0' && c <= '9';
}

struct CharacterInfo {
  Token punctuation = Token::End;
  bool isInName = false;
  bool startsGap = false; ///< White space, or the first character of a comment.
};

constexpr auto kCharacters = [] {
  std::array<CharacterInfo, 256> table{};
  std::string_view punctuation = "=,*|:()[]{}<>";
  for (size_t i = 0; i < punctuation.size(); ++i)
    table[punctuation[i]].punctuation = static_cast<Token>(static_cast<size_t>(Token::Equals) + i);
  for (char c : std::string_view("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                 "0123456789$._-"))
    table[c].isInName = true;
  for (char c : std::string_view(" \n\t\r;/^"))
    table[c].startsGap = true;
  return table;
}();

const CharacterInfo& classify(char c) {
  return kCharacters[static_cast<unsigned char>(c)];
}

struct Keyword {
  std::string_view spelling;
  Token token;
  uint32_t detail;
};

constexpr uint32_t flagBits(InstFlags flags) {
  return flags.bits;
}

constexpr InstFlags kFastMath = {InstFlag::NoNans,        InstFlag::NoInfs,
                                 InstFlag::NoSignedZeros, InstFlag::AllowReciprocal,
                                 InstFlag::AllowContract, InstFlag::ApproximateFunctions,
                                 InstFlag::Reassociate};

constexpr Keyword kKeywords[] = {
    {"", Token::Word, 0},
#define SWELL_KEYWORD(spelling, token, detail)                                                     \
  {spelling, Token::token, static_cast<uint32_t>(detail)},
#include "read/text/keywords.def"
};

constexpr unsigned kKeywordSlots = 1024;

constexpr unsigned keywordSlot(std::string_view word) {
  return (word.front() * 89u + word[word.size() / 2] * 347u + word.back() * 19u + word.size()) %
         kKeywordSlots;
}

/// Open addressing over `kKeywords`, whose first row marks an empty slot.
constexpr auto kKeywordTable = [] {
  std::array<uint8_t, kKeywordSlots> table{};
  static_assert(std::size(kKeywords) <= UINT8_MAX);
  for (unsigned i = 1; i < std::size(kKeywords); ++i) {
    unsigned slot = keywordSlot(kKeywords[i].spelling);
    while (table[slot] != 0)
      slot = (slot + 1) % kKeywordSlots;
    table[slot] = i;
  }
  return table;
}();

/// Words are too short for a call to memcmp to pay.
bool isSameWord(std::string_view a, std::string_view b) {
  if (a.size() != b.size())
    return false;
  for (size_t i = 0; i < a.size(); ++i)
    if (a[i] != b[i])
      return false;
  return true;
}

int hexDigit(char c) {
  char lower = static_cast<char>(c | ' ');
  return isDigit(c) ? c - '0' : lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

const char* readDigits(const char* cursor, uint64_t& number) {
  uint64_t value = 0;
  for (; isDigit(*cursor); ++cursor)
    value = value * 10 + (*cursor - '0');
  number = value;
  return cursor;
}

const char* skipName(const char* cursor) {
  while (classify(*cursor).isInName)
    ++cursor;
  return cursor;
}

/// A longer run of digits could overflow, so it is a name like any other.
constexpr ptrdiff_t kMaxNameDigits = 18;

/// A carriage return alone ends a line too, as it does for LLVM.
const char* endOfLine(const char* cursor) {
  while (*cursor != '\n' && *cursor != '\r')
    ++cursor;
  return cursor;
}

} // namespace

Lexer::Lexer(std::string_view source, uint32_t base)
    : begin_(source.data()), end_(begin_ + source.size()), base_(base) {
  start_ = cursor_ = begin_;
  SWELL_CHECK(source.ends_with('\n'));
  refuseUtf16(source);
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (source.starts_with(kByteOrderMark))
    cursor_ += kByteOrderMark.size();
}

void Lexer::seek(SourceLocation location) {
  cursor_ = begin_ + (location.offset - base_);
  next();
}

void Lexer::next() {
  // A token never ends the text, and most follow another directly or after one space.
  const char* cursor = cursor_ + (*cursor_ == ' ');
  for (; classify(*cursor).startsGap; ++cursor) {
    char c = *cursor;
    // An entry of the summary for link-time optimisation, such as ^0, is as good as a comment.
    if (c == ';' || (c == '^' && isDigit(cursor[1]) && (cursor == begin_ || cursor[-1] == '\n'))) {
      cursor = endOfLine(cursor) - 1;
    } else if (c == '/' && cursor[1] == '*') {
      size_t length = std::string_view(cursor, end_).find("*/", 2);
      if (length == std::string_view::npos)
        break;
      cursor += length + 1;
    } else if (c == '/' || c == '^') {
      break;
    } else if (cursor + 1 == end_) {
      start_ = cursor_ = cursor;
      token = Token::End;
      return;
    }
  }
  start_ = cursor_ = cursor;
  const CharacterInfo& character = classify(*cursor);
  if (character.punctuation != Token::End) {
    token = character.punctuation;
    ++cursor_;
    return;
  }
  switch (*cursor) {
  case '%':
    return lexName(Token::LocalName);
  case '@':
    return lexName(Token::GlobalName);
  case '#':
    return lexName(Token::AttributeName);
  case '$':
    return lexLabel() ? void() : lexName(Token::ComdatName);
  case '!':
    if (classify(cursor[1]).isInName)
      return lexName(Token::MetadataName);
    token = Token::Exclamation;
    ++cursor_;
    return;
  case '"':
    lexString();
    number = kNotNumbered;
    token = *cursor_ == ':' ? Token::Label : Token::String;
    cursor_ += token == Token::Label;
    return;
  default:
    if (isDigit(*cursor) || *cursor == '-' || *cursor == '+')
      return lexNumber();
    if (!character.isInName)
      fail(location(), "unexpected character (0x{:02x})", static_cast<unsigned char>(*cursor));
    return lexWord();
  }
}

void Lexer::lexName(Token kind) {
  token = kind;
  const char* first = ++cursor_;
  if (*first == '"') {
    number = kNotNumbered;
    return lexString();
  }
  const char* digitsEnd = readDigits(first, number);
  cursor_ = skipName(digitsEnd);
  if (cursor_ != digitsEnd || digitsEnd - first > kMaxNameDigits)
    number = kNotNumbered;
  if (cursor_ == first)
    fail(location(), "expected a name after '{}'", *start_);
  text = {first, cursor_};
}

bool Lexer::lexLabel() {
  const char* end = skipName(start_);
  if (*end != ':')
    return false;
  if (readDigits(start_, number) != end || end - start_ > kMaxNameDigits)
    number = kNotNumbered;
  token = Token::Label;
  text = {start_, end};
  cursor_ = end + 1;
  return true;
}

void Lexer::lexNumber() {
  const char* digits = start_ + !isDigit(*start_);
  const char* cursor = readDigits(digits, number);
  token = Token::Integer;
  if (*cursor == ':' || classify(*cursor).isInName) {
    if (lexLabel())
      return;
    if (*cursor == '.' || (*cursor == 'x' && cursor == digits + 1 && number == 0)) {
      token = Token::Float;
      cursor = skipName(cursor);
      if (*cursor == '+')
        cursor = skipName(cursor + 1);
    }
  }
  if (!isDigit(*digits)) {
    std::string_view word(digits, skipName(digits));
    if (word != "inf" && word != "qnan" && word != "nan" && word != "snan")
      fail(location(), "expected a digit after '{}'", *start_);
    token = Token::Float;
    cursor = word.end();
    if (*cursor == '(') {
      cursor = skipName(cursor + 1);
      cursor += *cursor == ')';
    }
  }
  if (*start_ == '-')
    number = -number;
  text = {start_, cursor};
  cursor_ = cursor;
}

void Lexer::lexWord() {
  cursor_ = skipName(start_);
  text = {start_, cursor_};
  if (*cursor_ == ':' && lexLabel())
    return;
  if (isDigit(start_[1]) && (*start_ == 'i' || *start_ == 'b') &&
      readDigits(start_ + 1, number) == cursor_) {
    token = Token::IntegerType;
    if (cursor_ - start_ > kMaxNameDigits)
      number = kNotNumbered;
    return;
  }
  unsigned slot = keywordSlot(text);
  while (kKeywordTable[slot] != 0 && !isSameWord(kKeywords[kKeywordTable[slot]].spelling, text))
    slot = (slot + 1) % kKeywordSlots;
  token = kKeywords[kKeywordTable[slot]].token;
  number = kKeywords[kKeywordTable[slot]].detail;
  if (token != Token::Word)
    return;
  if (*cursor_ == '"' && text == "c") {
    token = Token::ByteString;
    lexString();
  } else if (text == "...") {
    token = Token::Ellipsis;
  } else if (text.starts_with("f0x")) {
    token = Token::Float;
  }
}

void Lexer::lexString() {
  const char* first = cursor_ + 1;
  const auto* last = static_cast<const char*>(std::memchr(first, '"', end_ - first));
  if (!last)
    fail(location(), "this string has no closing quote");
  cursor_ = last + 1;
  text = {first, last};
  if (text.find('\\') == std::string_view::npos)
    return;
  char* const copy = unescaped_.allocate<char>(text.size());
  char* out = copy;
  for (const char* in = first; in < last; ++in) {
    if (*in == '\\' && hexDigit(in[1]) >= 0 && hexDigit(in[2]) >= 0) {
      *out++ = static_cast<char>(hexDigit(in[1]) * 16 + hexDigit(in[2]));
      in += 2;
    } else {
      *out++ = *in;
      in += in[0] == '\\' && in[1] == '\\';
    }
  }
  text = {copy, out};
}

/// Brackets and quotes are rare, so this looks for them with memchr, and only then asks whether a
/// comment has begun on that line.
void Lexer::skipGroup() {
  const char open = *start_;
  const char close = open == '(' ? ')' : open == '[' ? ']' : '}';
  auto find = [](const char* from, const char* to, char wanted) {
    const void* found = std::memchr(from, wanted, to - from);
    return found ? static_cast<const char*>(found) : to;
  };
  size_t depth = 1;
  const char* nextClose = start_;
  const char* nextOpen = start_;
  const char* nextQuote = start_;
  for (const char* cursor = cursor_;;) {
    nextClose = nextClose < cursor ? find(cursor, end_, close) : nextClose;
    if (nextClose == end_)
      break;
    nextOpen = nextOpen < cursor ? find(cursor, nextClose, open) : nextOpen;
    nextQuote = nextQuote < cursor ? find(cursor, nextClose, '"') : nextQuote;
    const char* found = std::min(nextOpen, nextQuote);
    const char* before = found;
    while (before != cursor && before[-1] != '\n' && before[-1] != '\r' && before[-1] != ';')
      --before;
    if (before != cursor && before[-1] == ';') {
      cursor = endOfLine(found);
    } else if (*found == '"') {
      cursor = find(found + 1, end_, '"');
      cursor += cursor != end_;
    } else if (cursor = found + 1; (*found == open ? ++depth : --depth) == 0) {
      cursor_ = cursor;
      return next();
    }
  }
  fail(location(), "this '{}' has no matching '{}'", open, close);
}

} // namespace swell
