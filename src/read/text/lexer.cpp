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

/// What a character starts. The first three can also continue a name.
enum class Start : uint8_t { Word, Number, Comdat, Punctuation, Name, Gap, Other };

struct CharacterTables {
  std::array<Start, 256> start;
  std::array<Token, 256> token; ///< Of punctuation, or of a name's sigil.
};

constexpr CharacterTables kCharacters = [] {
  CharacterTables tables{};
  tables.start.fill(Start::Other);
  auto set = [&](std::string_view characters, Start start) {
    for (char c : characters)
      tables.start[c] = start;
  };
  auto setTokens = [&](std::string_view characters, Start start, Token first) {
    set(characters, start);
    for (size_t i = 0; i < characters.size(); ++i)
      tables.token[characters[i]] = static_cast<Token>(static_cast<size_t>(first) + i);
  };
  setTokens("=,*|:()[]{}<>", Start::Punctuation, Token::Equals);
  setTokens("%@!#", Start::Name, Token::LocalName);
  set("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ._", Start::Word);
  set("0123456789-", Start::Number);
  set("$", Start::Comdat);
  set(" \n\t\r;/^", Start::Gap);
  return tables;
}();

Start startOf(char c) {
  return kCharacters.start[static_cast<unsigned char>(c)];
}

bool isInName(char c) {
  return startOf(c) <= Start::Comdat;
}

/// Up to eight characters, as a little-endian load gives them.
constexpr uint64_t headOf(std::string_view word) {
  uint64_t head = 0;
  for (size_t i = 0; i < word.size() && i < sizeof head; ++i)
    head |= uint64_t{static_cast<unsigned char>(word[i])} << 8 * i;
  return head;
}

struct Keyword {
  std::string_view spelling;
  Token token;
  uint32_t detail;
  uint64_t head = headOf(spelling);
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

constexpr unsigned kKeywordSlotsLog2 = 10;

constexpr unsigned keywordSlot(uint64_t head, size_t length) {
  constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  return (head + length) * kGoldenRatio >> (64 - kKeywordSlotsLog2);
}

/// Open addressing over `kKeywords`, whose first row marks an empty slot.
constexpr auto kKeywordTable = [] {
  std::array<uint8_t, (1 << kKeywordSlotsLog2) + std::size(kKeywords)> table{};
  static_assert(std::size(kKeywords) <= UINT8_MAX);
  for (unsigned i = 1; i < std::size(kKeywords); ++i) {
    unsigned slot = keywordSlot(kKeywords[i].head, kKeywords[i].spelling.size());
    while (table[slot] != 0)
      ++slot;
    table[slot] = i;
  }
  return table;
}();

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
  while (isInName(*cursor))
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
  if (startOf(*cursor) == Start::Gap)
    return skipGap(cursor);
  lexToken(cursor);
}

inline void Lexer::lexToken(const char* cursor) {
  Start start = startOf(*cursor);
  start_ = cursor;
  if (start == Start::Word)
    return lexWord();
  token = kCharacters.token[static_cast<unsigned char>(*cursor)];
  cursor_ = cursor + 1;
  if (start == Start::Name)
    lexName();
  else if (start == Start::Number)
    lexNumber();
  else if (start != Start::Punctuation)
    lexRareToken();
}

[[gnu::noinline]] void Lexer::skipGap(const char* cursor) {
  for (; startOf(*cursor) == Start::Gap; ++cursor) {
    while (*cursor == ' ')
      ++cursor;
    char c = *cursor;
    // An entry of the summary for link-time optimisation, such as ^0, is as good as a comment.
    if (c == ';' || (c == '^' && isDigit(cursor[1]) && (cursor == begin_ || cursor[-1] == '\n'))) {
      cursor = endOfLine(cursor) - 1;
    } else if (c == '/' && cursor[1] == '*') {
      size_t length = std::string_view(cursor, end_).find("*/", 2);
      if (length == std::string_view::npos)
        break;
      cursor += length + 1;
    } else if (c == '/' || c == '^' || startOf(c) != Start::Gap) {
      break;
    } else if (cursor + 1 == end_) {
      start_ = cursor_ = cursor;
      token = Token::End;
      return;
    }
  }
  lexToken(cursor);
}

[[gnu::noinline]] void Lexer::lexRareToken() {
  if (*start_ == '+')
    return lexNumber();
  if (*start_ == '$') {
    token = Token::ComdatName;
    return lexLabel() ? void() : lexName();
  }
  if (*start_ != '"')
    fail(location(), "unexpected character (0x{:02x})", static_cast<unsigned char>(*start_));
  cursor_ = start_;
  lexString();
  number = kNotNumbered;
  token = *cursor_ == ':' ? Token::Label : Token::String;
  cursor_ += token == Token::Label;
}

[[gnu::noinline]] void Lexer::lexName() {
  const char* first = cursor_;
  uint64_t value = 0;
  const char* digitsEnd = readDigits(first, value);
  const char* end = skipName(digitsEnd);
  if (end == first)
    return lexSigil();
  number = end != digitsEnd || end - first > kMaxNameDigits ? kNotNumbered : value;
  text = {first, end};
  cursor_ = end;
}

/// One that no plain name follows.
[[gnu::noinline]] void Lexer::lexSigil() {
  if (token == Token::MetadataName) {
    token = Token::Exclamation;
    return;
  }
  if (*cursor_ != '"')
    fail(location(), "expected a name after '{}'", *start_);
  number = kNotNumbered;
  lexString();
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

[[gnu::noinline]] void Lexer::lexNumber() {
  const char* end = readDigits(start_, number);
  if (end == start_ || *end == ':' || isInName(*end))
    return lexOtherNumber();
  token = Token::Integer;
  text = {start_, end};
  cursor_ = end;
}

/// One with a sign, a float, or a label that starts like a number.
[[gnu::noinline]] void Lexer::lexOtherNumber() {
  const char* digits = start_ + !isDigit(*start_);
  const char* cursor = readDigits(digits, number);
  token = Token::Integer;
  if (*cursor == ':' || isInName(*cursor)) {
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

[[gnu::noinline]] void Lexer::lexWord() {
  const char* first = start_;
  const char* end = skipName(first + 1);
  size_t length = end - first;
  text = {first, length};
  cursor_ = end;
  // Most words are compared by one load, which must stay within the text.
  constexpr std::string_view kSpace = " addrspace(";
  if (*end == ':' || static_cast<size_t>(end_ - end) <= kSpace.size() + 2)
    return lexOtherWord();
  uint64_t head = 0;
  std::memcpy(&head, first, sizeof head);
  if (length < sizeof head)
    head &= (uint64_t{1} << 8 * length) - 1;
  const Keyword* keyword = &kKeywords[kKeywordTable[keywordSlot(head, length)]];
  if (keyword->head != head || length >= sizeof head)
    return lexOtherWord();
  token = keyword->token;
  number = keyword->detail;
  // A third of the tokens of unoptimised IR spell pointers' address spaces.
  if (keyword->token == Token::Ptr && std::memcmp(end, kSpace.data(), kSpace.size()) == 0 &&
      isDigit(end[kSpace.size()]) && end[kSpace.size() + 1] == ')') {
    token = Token::PtrInSpace;
    number = end[kSpace.size()] - '0';
    cursor_ = end + kSpace.size() + 2;
  }
}

[[gnu::noinline]] void Lexer::lexOtherWord() {
  if (*cursor_ == ':' && lexLabel())
    return;
  if (isDigit(start_[1]) && (*start_ == 'i' || *start_ == 'b') &&
      readDigits(start_ + 1, number) == cursor_) {
    token = Token::IntegerType;
    if (cursor_ - start_ > kMaxNameDigits)
      number = kNotNumbered;
    return;
  }
  uint64_t head = 0;
  if (text.size() >= sizeof head)
    std::memcpy(&head, text.data(), sizeof head);
  else
    head = headOf(text);
  const uint8_t* row = &kKeywordTable[keywordSlot(head, text.size())];
  while (*row != 0 && (kKeywords[*row].head != head || kKeywords[*row].spelling != text))
    ++row;
  token = kKeywords[*row].token;
  number = kKeywords[*row].detail;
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
