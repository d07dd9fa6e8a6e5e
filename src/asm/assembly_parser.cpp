// Splits assembly text into statements, reads each one's operands and modifiers, and resolves
// labels. assembly_matcher.cpp then picks the opcode.
#include "asm/assembly_parser.h"

#include "asm/assembly_lexer.h"
#include "asm/assembly_matcher.h"
#include "asm/assembly_syntax.h"
#include "asm/encoder.h"
#include "asm/wait_fields.h"

#include <algorithm>
#include <cctype>

namespace swell {
namespace {

constexpr std::string_view kDualPrefix = "v_dual_";
constexpr size_t npos = std::string_view::npos;

/// `;` starts a comment for this target; only a line break ends a statement.
std::string withoutComments(std::string_view text) {
  std::string code;
  while (!text.empty()) {
    if (text.starts_with("/*")) {
      size_t end = text.find("*/", 2);
      if (end == npos)
        fail("a comment never ends");
      text.remove_prefix(end + 2);
      code += ' ';
    } else if (text[0] == ';' || text[0] == '#' || text.starts_with("//")) {
      text.remove_prefix(std::min(text.find('\n'), text.size()));
    } else {
      code += text[0];
      text.remove_prefix(1);
    }
  }
  return code;
}

bool isDigits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == npos;
}

unsigned positionOf(std::span<const std::string_view> names, std::string_view name) {
  auto found = std::ranges::find(names, name);
  if (found == names.end() || name.empty())
    fail("unknown name '{}'", name);
  return found - names.begin();
}

/// `vmcnt(0) & lgkmcnt(1)` and the like.
int64_t parseFields(AssemblyLexer& lexer, std::span<const ImmediateField> fields, unsigned value) {
  if (std::ranges::find(fields, lexer.peekName(), &ImmediateField::name) == fields.end())
    return lexer.expression();
  while (!lexer.atEnd()) {
    auto field = std::ranges::find(fields, lexer.peekName(), &ImmediateField::name);
    if (field == fields.end() || !lexer.acceptCall(field->name))
      lexer.unexpected(fmt::format("a field such as {}(...)", fields[0].name));
    if (field->name == delay::kSkip.name)
      value = field->with(value, positionOf(delay::kSkipNames, lexer.name()));
    else if (field->name == delay::kFirst.name || field->name == delay::kSecond.name)
      value = field->with(value, positionOf(delay::kDependencyNames, lexer.name()));
    else
      value = field->with(value, lexer.bounded(field->max()));
    lexer.expect(")");
    lexer.accept("&") || lexer.accept("|") || lexer.accept(",");
  }
  return value;
}

int64_t parseWait(AssemblyLexer& lexer, Generation generation) {
  auto nextCounter = [&] {
    return std::ranges::find(waitcnt::kCounters, lexer.peekName(), &waitcnt::NamedCounter::name);
  };
  if (nextCounter() == std::end(waitcnt::kCounters))
    return lexer.expression();
  waitcnt::Counts counts = waitcnt::largest(generation);
  while (!lexer.atEnd()) {
    const waitcnt::NamedCounter* counter = nextCounter();
    if (counter == std::end(waitcnt::kCounters) || !lexer.acceptCall(counter->name))
      lexer.unexpected("a field such as vmcnt(...)");
    counts.*counter->member = lexer.bounded(waitcnt::largest(generation).*counter->member);
    lexer.expect(")");
    lexer.accept("&") || lexer.accept(",");
  }
  return waitcnt::pack(counts, generation);
}

void parseValue(AssemblyLexer& lexer, WrittenOperand& operand, bool insideBars) {
  if (std::optional<Operand> found = lexer.physicalRegister()) {
    operand.kind = WrittenOperand::Registers;
    operand.registers.push_back(*found);
  } else if (std::optional<double> real = lexer.floatingPoint()) {
    operand.kind = WrittenOperand::Float;
    operand.real = *real;
  } else {
    operand.integer = insideBars ? lexer.primary() : lexer.expression();
  }
}

/// A minus sign is a modifier before a register or an absolute value, and else part of a number.
bool acceptNegation(AssemblyLexer& lexer) {
  AssemblyLexer ahead = lexer;
  if (!ahead.accept("-") ||
      !(ahead.startsWith("|") || ahead.peekName() == "abs" || ahead.physicalRegister()))
    return false;
  return lexer.accept("-");
}

WrittenOperand parseOperand(AssemblyLexer& lexer) {
  WrittenOperand operand;
  if (lexer.peekName() == "off") {
    lexer.name();
    operand.kind = WrittenOperand::Off;
    return operand;
  }
  if (lexer.accept("[")) {
    operand.kind = WrittenOperand::Registers;
    do {
      std::optional<Operand> found = lexer.physicalRegister();
      if (!found)
        lexer.unexpected("a register");
      operand.registers.push_back(*found);
    } while (lexer.accept(","));
    lexer.expect("]");
    return operand;
  }
  if (lexer.acceptCall("sext")) {
    operand.modifiers.set(OperandFlag::Sext);
    parseValue(lexer, operand, false);
    lexer.expect(")");
    return operand;
  }
  bool negCall = lexer.acceptCall("neg");
  operand.modifiers.set(OperandFlag::Neg, negCall || acceptNegation(lexer));
  bool absCall = lexer.acceptCall("abs");
  bool bars = !absCall && lexer.accept("|");
  operand.modifiers.set(OperandFlag::Abs, absCall || bars);
  parseValue(lexer, operand, bars);
  if (absCall || bars)
    lexer.expect(bars ? "|" : ")");
  if (negCall)
    lexer.expect(")");
  return operand;
}

/// Modifiers start with a letter, as do the operands that this leaves out. `scc` and `a16` are
/// both, and are operands only where one is due.
bool atModifier(AssemblyLexer lexer, bool isOperandDue = false) {
  std::string_view name = lexer.peekName();
  if (name == "scc" || name == "a16")
    return !isOperandDue;
  if (name.empty() || !std::isalpha(static_cast<unsigned char>(name[0])) || name == "off" ||
      lexer.physicalRegister())
    return false;
  lexer.name();
  return !lexer.startsWith("(");
}

WrittenModifier parseModifier(AssemblyLexer& lexer) {
  constexpr std::string_view kDimensionPrefix = "SQ_RSRC_IMG_";
  if (!atModifier(lexer))
    lexer.unexpected("a comma or a modifier");
  WrittenModifier modifier{lexer.name()};
  if (lexer.startsWith("::") || !lexer.accept(":"))
    return modifier;
  if (!valueNames(modifier.name).empty()) {
    lexer.accept(kDimensionPrefix);
    modifier.value = positionOf(valueNames(modifier.name), lexer.name());
  } else if (lexer.accept("[")) {
    do
      modifier.list.push_back(lexer.bounded(UINT8_MAX));
    while (lexer.accept(","));
    lexer.expect("]");
  } else {
    modifier.value = lexer.expression();
  }
  return modifier;
}

class Parser {
public:
  explicit Parser(const Subtarget& target) : target_(target) {}

  void parseLine(std::string_view line) {
    AssemblyLexer lexer(line);
    while (parseLabel(lexer)) {
    }
    if (lexer.atEnd())
      return;
    WrittenInstruction written = parseInstruction(lexer);
    if (!written.mnemonic.starts_with(kDualPrefix)) {
      statements_.push_back(matchInstruction(written, target_));
    } else {
      lexer.expect("::");
      AssemblyStatement x = matchHalf(written);
      AssemblyStatement y = matchHalf(parseInstruction(lexer));
      encodeDual(x.view(), y.view(), target_);
      x.flags.set(InstFlag::DualWithNext);
      statements_.push_back(std::move(x));
      statements_.push_back(std::move(y));
    }
    if (!lexer.atEnd())
      lexer.unexpected("the end of the line");
  }

  std::vector<AssemblyStatement> finish() {
    for (const Label& use : uses_)
      statements_[use.statement].operands.back() = BlockId(findLabel(use));
    return std::move(statements_);
  }

private:
  struct Label {
    std::string_view name;
    size_t statement;
  };

  bool parseLabel(AssemblyLexer& lexer) {
    AssemblyLexer ahead = lexer;
    std::string_view name = ahead.name();
    if (name.empty() || !ahead.accept(":"))
      return false;
    if (!isDigits(name) && std::ranges::find(labels_, name, &Label::name) != labels_.end())
      fail("the label '{}' is defined twice", name);
    labels_.push_back({name, statements_.size()});
    statements_.emplace_back();
    lexer = ahead;
    return true;
  }

  /// `1b` is the nearest `1:` before the use, and `1f` the nearest after it.
  size_t findLabel(const Label& use) const {
    std::string_view digits = use.name.substr(0, use.name.size() - 1);
    bool isBackward = isDigits(digits) && use.name.back() == 'b';
    bool isForward = isDigits(digits) && use.name.back() == 'f';
    const Label* found = nullptr;
    for (const Label& label : labels_) {
      bool precedes = label.statement < use.statement;
      if (isBackward  ? label.name == digits && precedes
          : isForward ? label.name == digits && !precedes && !found
                      : label.name == use.name && !isDigits(use.name))
        found = &label;
    }
    if (!found)
      fail("a branch must go to a label in the same piece of assembly, and '{}' is not one",
           use.name);
    return found->statement;
  }

  WrittenInstruction parseInstruction(AssemblyLexer& lexer) {
    WrittenInstruction written{std::string(lexer.name())};
    if (written.mnemonic.empty())
      lexer.unexpected("an instruction");
    if (written.mnemonic.starts_with('.'))
      fail("directives are not supported; write instructions");
    for (char& c : written.mnemonic)
      c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    auto atEnd = [&] { return lexer.atEnd() || lexer.startsWith("::"); };
    if (written.mnemonic == "s_waitcnt")
      written.operands.push_back({.integer = parseWait(lexer, target_.generation())});
    else if (written.mnemonic == "s_waitcnt_depctr" || written.mnemonic == "s_wait_alu")
      written.operands.push_back({.integer = parseFields(lexer, depctr::kFields, depctr::kNoWait)});
    else if (written.mnemonic == "s_delay_alu")
      written.operands.push_back({.integer = parseFields(lexer, delay::kFields, 0)});
    else if (written.mnemonic == "s_branch" || written.mnemonic.starts_with("s_cbranch"))
      parseTarget(lexer, written);
    else if (written.mnemonic == "s_call_b64")
      fail("s_call_b64 is not supported");
    for (bool isDue = true; !atEnd() && !atModifier(lexer, isDue); isDue = lexer.accept(",")) {
      written.operands.push_back(parseOperand(lexer));
    }
    while (!atEnd()) {
      written.modifiers.push_back(parseModifier(lexer));
      lexer.accept(",");
    }
    return written;
  }

  /// A number of words would not survive the waits and hints that are added later.
  void parseTarget(AssemblyLexer& lexer, WrittenInstruction& written) {
    if (lexer.peekName().empty())
      lexer.unexpected("a label");
    uses_.push_back({lexer.name(), statements_.size()});
    written.operands.push_back({WrittenOperand::Label});
  }

  AssemblyStatement matchHalf(WrittenInstruction written) const {
    if (!written.mnemonic.starts_with(kDualPrefix))
      fail("both halves of a pair start with {}", kDualPrefix);
    written.mnemonic = "v_" + written.mnemonic.substr(kDualPrefix.size()) + "_e32";
    return matchInstruction(written, target_);
  }

  const Subtarget& target_;
  std::vector<AssemblyStatement> statements_;
  std::vector<Label> labels_;
  std::vector<Label> uses_;
};

} // namespace

std::vector<AssemblyStatement> parseAssembly(std::string_view text, const Subtarget& target) {
  std::string code = withoutComments(text);
  Parser parser(target);
  for (std::string_view rest = code; !rest.empty();) {
    std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    try {
      parser.parseLine(line);
    } catch (const Error& error) {
      line = line.substr(0, line.find_last_not_of(" \t\r") + 1);
      fail("'{}': {}", line.substr(line.find_first_not_of(" \t")), error.what());
    }
  }
  return parser.finish();
}

} // namespace swell
