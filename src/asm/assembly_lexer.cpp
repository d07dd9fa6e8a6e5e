// Names, registers and constant expressions in assembly text.
#include "asm/assembly_lexer.h"

#include "asm/assembly_syntax.h"

#include <algorithm>
#include <cctype>
#include <charconv>

namespace swell {
namespace {

constexpr unsigned kMaxDepth = 64;
constexpr unsigned kMaxTuple = 32;

struct NamedValue {
  std::string_view name;
  unsigned value;
};

constexpr NamedValue kHardwareRegisters[] = {
    {"HW_REG_MODE", 1},
    {"HW_REG_STATUS", 2},
    {"HW_REG_TRAPSTS", 3},
    {"HW_REG_GPR_ALLOC", 5},
    {"HW_REG_LDS_ALLOC", 6},
    {"HW_REG_IB_STS", 7},
    {"HW_REG_SH_MEM_BASES", 15},
    {"HW_REG_FLAT_SCR_LO", 20},
    {"HW_REG_FLAT_SCR_HI", 21},
    {"HW_REG_HW_ID1", 23},
    {"HW_REG_HW_ID2", 24},
    {"HW_REG_SHADER_CYCLES", 29},
    {"HW_REG_HW_ID", 4},
    {"HW_REG_XCC_ID", 20},
    {"HW_REG_SCRATCH_BASE_LO", 20},
    {"HW_REG_SCRATCH_BASE_HI", 21},
    {"HW_REG_SHADER_CYCLES_LO", 29},
    {"HW_REG_SHADER_CYCLES_HI", 30},
    {"HW_REG_WAVE_MODE", 1},
    {"HW_REG_WAVE_STATUS", 2},
    {"HW_REG_WAVE_HW_ID1", 23},
    {"HW_REG_WAVE_HW_ID2", 24},
};

constexpr NamedValue kMessages[] = {
    {"MSG_INTERRUPT", 1},       {"MSG_DEALLOC_VGPRS", 3}, {"MSG_RTN_GET_DOORBELL", 128},
    {"MSG_RTN_GET_DDID", 129},  {"MSG_RTN_GET_TMA", 130}, {"MSG_RTN_GET_REALTIME", 131},
    {"MSG_RTN_SAVE_WAVE", 132}, {"MSG_RTN_GET_TBA", 133},
};

struct RegisterFile {
  std::string_view prefix;
  Register first;
  unsigned count;
};
constexpr RegisterFile kRegisterFiles[] = {{"v", reg::kVgpr0, reg::kAgpr0 - reg::kVgpr0},
                                           {"acc", reg::kAgpr0, reg::kCount - reg::kAgpr0},
                                           {"a", reg::kAgpr0, reg::kCount - reg::kAgpr0},
                                           {"s", reg::kSgpr0, reg::kVccLo},
                                           {"ttmp", reg::kTtmp0, reg::kNull - reg::kTtmp0}};

struct Operator {
  std::string_view text;
  unsigned precedence;
};
constexpr Operator kOperators[] = {{"+", 0}, {"-", 0}, {"|", 1}, {"&", 1},  {"^", 1},
                                   {"*", 2}, {"/", 2}, {"%", 2}, {"<<", 2}, {">>", 2}};
constexpr unsigned kPrecedenceLevels = 3;

int64_t apply(char symbol, uint64_t a, uint64_t b) {
  if ((symbol == '/' || symbol == '%') && (b == 0 || b == ~uint64_t{0}))
    return b == 0 ? (fail("division by zero"), 0) : symbol == '/' ? 0 - a : 0;
  switch (symbol) {
  case '+':
    return a + b;
  case '-':
    return a - b;
  case '|':
    return a | b;
  case '&':
    return a & b;
  case '^':
    return a ^ b;
  case '*':
    return a * b;
  case '/':
    return static_cast<int64_t>(a) / static_cast<int64_t>(b);
  case '%':
    return static_cast<int64_t>(a) % static_cast<int64_t>(b);
  case '<':
    return b < 64 ? a << b : 0;
  default:
    return b < 64 ? a >> b : 0;
  }
}

template <class Number, class... Base>
bool parseWhole(std::string_view text, Number& value, Base... base) {
  auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  return error == std::errc() && end == text.data() + text.size();
}

unsigned namedOrNumber(AssemblyLexer& lexer, std::span<const NamedValue> names, unsigned most) {
  auto found = std::ranges::find(names, lexer.peekName(), &NamedValue::name);
  if (found == names.end())
    return lexer.bounded(most);
  lexer.name();
  return found->value;
}

} // namespace

bool AssemblyLexer::atEnd() {
  rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r"), rest_.size()));
  return rest_.empty();
}

bool AssemblyLexer::startsWith(std::string_view text) {
  return !atEnd() && rest_.starts_with(text);
}

bool AssemblyLexer::accept(std::string_view text) {
  bool found = startsWith(text);
  rest_.remove_prefix(found ? text.size() : 0);
  return found;
}

void AssemblyLexer::expect(std::string_view text) {
  if (!accept(text))
    unexpected(fmt::format("'{}'", text));
}

void AssemblyLexer::unexpected(std::string_view wanted) {
  if (atEnd())
    fail("expected {} at the end", wanted);
  fail("expected {} at '{}'", wanted, rest_);
}

std::string_view AssemblyLexer::peekName() {
  atEnd();
  auto end = std::ranges::find_if_not(
      rest_, [](unsigned char c) { return std::isalnum(c) || c == '_' || c == '.' || c == '$'; });
  return rest_.substr(0, end - rest_.begin());
}

std::string_view AssemblyLexer::name() {
  std::string_view found = peekName();
  rest_.remove_prefix(found.size());
  return found;
}

bool AssemblyLexer::acceptCall(std::string_view word) {
  AssemblyLexer ahead = *this;
  if (ahead.name() != word || !ahead.accept("("))
    return false;
  *this = ahead;
  return true;
}

std::optional<Operand> AssemblyLexer::physicalRegister() {
  std::string_view word = peekName();
  for (const NamedRegister& named : namedRegisters())
    if (word == named.name)
      return name(), physical(named.first, std::max<unsigned>(named.dwords, 1));
  bool isHigh = word.ends_with(".h");
  if (word.starts_with('v') && (isHigh || word.ends_with(".l")))
    word.remove_suffix(2);
  for (const RegisterFile& file : kRegisterFiles) {
    if (!word.starts_with(file.prefix))
      continue;
    unsigned first = 0;
    unsigned last = 0;
    if (word == file.prefix && rest_.substr(word.size()).starts_with('[')) {
      rest_.remove_prefix(word.size() + 1);
      first = bounded(file.count - 1);
      last = accept(":") ? bounded(file.count - 1) : first;
      expect("]");
    } else if (parseWhole(word.substr(file.prefix.size()), first)) {
      name();
      last = first;
    } else {
      continue;
    }
    if (last < first || last >= file.count || last - first >= kMaxTuple)
      fail("there is no register {}[{}:{}]", file.prefix, first, last);
    Operand operand = physical(file.first + first, last - first + 1);
    return isHigh ? operand.with(OperandFlag::OpSel) : operand;
  }
  return std::nullopt;
}

std::optional<double> AssemblyLexer::floatingPoint() {
  atEnd();
  double value = 0;
  auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
  std::string_view text = rest_.substr(0, end - rest_.data());
  if (error != std::errc() || text.find_first_of(".eE") == std::string_view::npos)
    return std::nullopt;
  rest_.remove_prefix(text.size());
  return value;
}

int64_t AssemblyLexer::expression() {
  return binary(0);
}

int64_t AssemblyLexer::binary(unsigned precedence) {
  if (precedence == kPrecedenceLevels)
    return primary();
  int64_t value = binary(precedence + 1);
  while (true) {
    const Operator* found = std::ranges::find_if(kOperators, [&](const Operator& candidate) {
      return candidate.precedence == precedence && accept(candidate.text);
    });
    if (found == std::end(kOperators))
      return value;
    value = apply(found->text[0], value, binary(precedence + 1));
  }
}

int64_t AssemblyLexer::primary() {
  if (++depth_ > kMaxDepth)
    fail("an expression is nested too deeply");
  int64_t value = 0;
  auto closed = [&](int64_t inside) { return expect(")"), inside; };
  if (accept("-"))
    value = apply('-', 0, primary());
  else if (accept("~"))
    value = ~primary();
  else if (accept("(") || acceptCall("lit"))
    value = closed(expression());
  else if (acceptCall("hwreg"))
    value = closed(hardwareRegister());
  else if (acceptCall("sendmsg"))
    value = closed(message());
  else if (acceptCall("gpr_idx"))
    value = closed(indexedOperands());
  else if (acceptCall("swizzle"))
    value = closed(swizzle());
  else
    value = number();
  --depth_;
  return value;
}

int64_t AssemblyLexer::number() {
  std::string_view digits = peekName();
  int base = 10;
  if (digits.size() > 1 && digits[0] == '0') {
    int letter = std::tolower(static_cast<unsigned char>(digits[1]));
    base = letter == 'x' ? 16 : letter == 'b' ? 2 : 8;
    digits.remove_prefix(base == 8 ? 1 : 2);
  }
  uint64_t value = 0;
  if (!parseWhole(digits, value, base))
    unexpected("a register or a number");
  name();
  return static_cast<int64_t>(value);
}

unsigned AssemblyLexer::bounded(unsigned most) {
  int64_t value = expression();
  if (value < 0 || value > most)
    fail("{} is not from 0 to {}", value, most);
  return value;
}

int64_t AssemblyLexer::hardwareRegister() {
  unsigned id = namedOrNumber(*this, kHardwareRegisters, 63);
  unsigned offset = 0;
  unsigned width = 32;
  if (accept(",")) {
    offset = bounded(31);
    expect(",");
    width = bounded(32);
  }
  if (width == 0)
    fail("a field of a hardware register has at least one bit");
  return id | offset << 6 | (width - 1) << 11;
}

int64_t AssemblyLexer::message() {
  return namedOrNumber(*this, kMessages, 255);
}

int64_t AssemblyLexer::indexedOperands() {
  constexpr NamedValue kOperands[] = {{"SRC0", 1}, {"SRC1", 2}, {"SRC2", 4}, {"DST", 8}};
  unsigned mask = 0;
  for (bool more = !startsWith(")"); more; more = accept(","))
    mask |= namedOrNumber(*this, kOperands, 15);
  return mask;
}

/// A lane reads lane `((its own & keep) | set) ^ invert`, within a group of 32.
static int64_t maskSwizzle(unsigned keep, unsigned set, unsigned invert) {
  return keep | set << 5 | invert << 10;
}

int64_t AssemblyLexer::laneMaskSwizzle() {
  constexpr size_t kBits = 5;
  expect("\"");
  std::string_view pattern = name();
  expect("\"");
  if (pattern.size() != kBits || pattern.find_first_not_of("01pi") != std::string_view::npos)
    fail("a swizzle mask is five of 0, 1, p and i");
  auto bitsOf = [&](std::string_view letters) {
    unsigned bits = 0;
    for (char c : pattern)
      bits = bits << 1 | (letters.find(c) != std::string_view::npos ? 1 : 0);
    return bits;
  };
  return maskSwizzle(bitsOf("pi"), bitsOf("1"), bitsOf("i"));
}

int64_t AssemblyLexer::swizzle() {
  constexpr unsigned kQuadMode = 0x8000;
  constexpr unsigned kLanes = 32;
  std::string_view mode = name();
  if (mode == "QUAD_PERM") {
    unsigned value = kQuadMode;
    for (unsigned lane = 0; lane < 4; ++lane) {
      expect(",");
      value |= bounded(3) << 2 * lane;
    }
    return value;
  }
  expect(",");
  if (mode == "BITMASK_PERM")
    return laneMaskSwizzle();
  unsigned group = bounded(mode == "SWAP" ? kLanes / 2 : kLanes);
  if (!std::has_single_bit(group))
    fail("a swizzle's group size is a power of two");
  if (mode == "SWAP" || mode == "REVERSE")
    return maskSwizzle(kLanes - 1, 0, mode == "SWAP" ? group : group - 1);
  if (mode != "BROADCAST")
    fail("unknown swizzle '{}'", mode);
  expect(",");
  return maskSwizzle(kLanes - group, bounded(group - 1), 0);
}

} // namespace swell
