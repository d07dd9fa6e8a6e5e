// Reads an instruction's operands and modifiers. assembly_matcher.cpp then picks the opcode.
#include "asm/instruction_parser.h"

#include "asm/layouts.h"
#include "asm/symbolic_operands.h"

#include <algorithm>

namespace swell {
namespace {

constexpr unsigned kMaxTuple = 32;
constexpr size_t kMaxWrittenOperands = 16;

struct RegisterFile {
  std::string_view prefix;
  Register first;
  unsigned count;
};
constexpr RegisterFile kRegisterFiles[] = {{"v", reg::kVgpr0, reg::kAgpr0 - reg::kVgpr0},
                                           {"s", reg::kSgpr0, reg::kVccLo},
                                           {"acc", reg::kAgpr0, reg::kCount - reg::kAgpr0},
                                           {"a", reg::kAgpr0, reg::kCount - reg::kAgpr0},
                                           {"ttmp", reg::kTtmp0, reg::kNull - reg::kTtmp0}};

/// The modifiers that need no value. Each can also be written with `no` before it.
constexpr std::string_view kBareModifiers[] = {
    "offen", "idxen", "glc", "slc",    "dlc",   "sc0",        "sc1",
    "nt",    "scc",   "lds", "gds",    "clamp", "unorm",      "da",
    "r128",  "a16",   "d16", "addr64", "tfe",   "row_mirror", "row_half_mirror",
    "lwe"};

bool isBareModifier(std::string_view name) {
  return std::ranges::find(kBareModifiers, name) != std::end(kBareModifiers);
}

bool isNegatedModifier(std::string_view name) {
  return name.starts_with("no") && isBareModifier(name.substr(2));
}

/// The file of `v7`, `v7.h` or `v[`, and not of a symbol such as `v7_base`.
const RegisterFile* registerFileAt(const AssemblyLexer& lexer) {
  for (const RegisterFile& file : kRegisterFiles) {
    if (lexer.peek() != file.prefix[0] ||
        (file.prefix.size() > 1 && !lexer.startsWith(file.prefix)))
      continue;
    size_t end = file.prefix.size();
    if (!isDecimalDigit(lexer.peek(end))) {
      while (lexer.peek(end) == ' ')
        ++end;
      if (lexer.peek(end) == '[')
        return &file;
      continue;
    }
    while (isDecimalDigit(lexer.peek(end)))
      ++end;
    if (file.first == reg::kVgpr0 && lexer.peek(end) == '.' &&
        (lexer.peek(end + 1) == 'l' || lexer.peek(end + 1) == 'h'))
      end += 2;
    return isAssemblyNameCharacter(lexer.peek(end)) || lexer.peek(end) == '@' ? nullptr : &file;
  }
  return nullptr;
}

const NamedRegister* namedRegisterAt(const AssemblyLexer& lexer) {
  if (isDecimalDigit(lexer.peek()))
    return nullptr;
  std::string_view word = lexer.peekName();
  if (word.size() < 2 || lexer.peek(word.size()) == '@')
    return nullptr;
  for (const NamedRegister& named : namedRegisters())
    if (named.name[0] == word[0] && named.name == word)
      return &named;
  return nullptr;
}

/// A minus sign is a modifier before a register or an absolute value, and else part of a number.
bool acceptNegation(AssemblyLexer& lexer) {
  AssemblyLexer ahead = lexer;
  if (!ahead.accept('-') || isDecimalDigit(ahead.peek()))
    return false;
  return (ahead.peek() == '|' || ahead.peek() == '[' || registerFileAt(ahead) ||
          namedRegisterAt(ahead) || ahead.acceptCall("abs")) &&
         lexer.accept('-');
}

bool atEndOfInstruction(const AssemblyLexer& lexer) {
  return lexer.atEnd() || (lexer.peek() == ':' && lexer.peek(1) == ':');
}

} // namespace

bool InstructionParser::parseRegister(AssemblyLexer& lexer, Operand& result) {
  const RegisterFile* file = registerFileAt(lexer);
  if (!file) {
    const NamedRegister* named = namedRegisterAt(lexer);
    if (named) {
      lexer.skip(named->name.size());
      result = physical(named->first, std::max<unsigned>(named->dwords, 1));
    }
    return named != nullptr;
  }
  AssemblyLexer start = lexer;
  lexer.skip(file->prefix.size());
  unsigned first = 0;
  unsigned last = 0;
  if (lexer.accept('[')) {
    first = expressions_.bounded(lexer, UINT16_MAX);
    last = lexer.accept(':') ? expressions_.bounded(lexer, UINT16_MAX) : first;
    lexer.expect(']');
  } else {
    size_t length = 0;
    for (; isDecimalDigit(lexer.peek(length)); ++length)
      first = std::min<unsigned>(first * 10 + lexer.peek(length) - '0', UINT16_MAX);
    lexer.skip(length);
    last = first;
  }
  if (last < first || last >= file->count || last - first >= kMaxTuple) {
    lexer = start;
    fail("there is no register {}[{}:{}]", file->prefix, first, last);
  }
  result = physical(file->first + first, last - first + 1);
  if (file->first == reg::kVgpr0) {
    result_.vgprs = std::max(result_.vgprs, last + 1);
    if (lexer.peek() == '.' && !lexer.acceptWord(".l") && lexer.acceptWord(".h"))
      result.flags.set(OperandFlag::OpSel);
  } else if (file->first == reg::kSgpr0) {
    result_.sgprs = std::max(result_.sgprs, last + 1);
  }
  return true;
}

/// `[v0, v1]`, which is a tuple or an image's addresses. One of those may itself be such a tuple.
void InstructionParser::parseRegisterList(AssemblyLexer& lexer, WrittenOperand& operand) {
  operand.kind = WrittenOperand::List;
  operand.firstListed = written_.listed.size();
  do {
    bool isNested = lexer.accept('[');
    size_t first = written_.listed.size();
    do {
      if (!parseRegister(lexer, written_.listed.emplace_back()))
        lexer.unexpected("a register");
    } while (isNested && lexer.accept(','));
    if (isNested) {
      lexer.expect(']');
      written_.listed[first] = joinRegisters(std::span(written_.listed).subspan(first));
      written_.listed.resize(first + 1);
    }
  } while (lexer.accept(','));
  lexer.expect(']');
  operand.listedCount = written_.listed.size() - operand.firstListed;
}

void InstructionParser::parseValue(AssemblyLexer& lexer, WrittenOperand& operand, bool insideBars) {
  if (parseRegister(lexer, operand.physical)) {
    operand.kind = WrittenOperand::Register;
    return;
  }
  if (lexer.accept('['))
    return parseRegisterList(lexer, operand);
  operand.isLiteral = lexer.acceptCall("lit");
  if (operand.isLiteral && (registerFileAt(lexer) || namedRegisterAt(lexer)))
    lexer.unexpected("a number");
  if (std::optional<double> real = lexer.floatingPoint()) {
    operand.kind = WrittenOperand::Float;
    operand.real = *real;
  } else if (std::optional<int64_t> call =
                 isDecimalDigit(lexer.peek())
                     ? std::nullopt
                     : SymbolicOperands(lexer, expressions_, target_).call()) {
    operand.integer = *call;
  } else {
    Expression expression = insideBars && !operand.isLiteral ? expressions_.parsePrimary(lexer)
                                                             : expressions_.parse(lexer);
    std::optional<Relocatable> value = expressions_.evaluate(expression);
    operand.isKnown = value && value->isNumber();
    operand.integer = operand.isKnown ? value->constant : 0;
    // A distance between labels is a literal however small it is, so that no size depends on one.
    if (!operand.isKnown || value->usesLabels) {
      operand.kind = WrittenOperand::Unresolved;
      operand.node = expression.node;
    }
  }
  if (operand.isLiteral)
    lexer.expect(')');
}

void InstructionParser::parseOperand(AssemblyLexer& lexer, WrittenOperand& operand) {
  if (parseRegister(lexer, operand.physical)) {
    operand.kind = WrittenOperand::Register;
    return;
  }
  if (isDecimalDigit(lexer.peek()))
    return parseValue(lexer, operand, false);
  if (lexer.acceptWord("off")) {
    operand.kind = WrittenOperand::Off;
    return;
  }
  if (lexer.acceptCall("sext")) {
    operand.modifiers.set(OperandFlag::Sext);
    parseValue(lexer, operand, false);
    return lexer.expect(')');
  }
  bool negCall = lexer.acceptCall("neg");
  operand.modifiers.set(OperandFlag::Neg, negCall || acceptNegation(lexer));
  bool absCall = lexer.acceptCall("abs");
  bool bars = !absCall && lexer.accept('|');
  operand.modifiers.set(OperandFlag::Abs, absCall || bars);
  parseValue(lexer, operand, bars);
  if (absCall || bars)
    lexer.expect(bars ? '|' : ')');
  if (negCall)
    lexer.expect(')');
}

/// Commas are optional, and a symbol may have any name. `scc` and `a16` are registers as well as
/// modifiers, and are operands only after a comma.
bool InstructionParser::atModifier(AssemblyLexer lexer, bool isOperandDue) const {
  if (isDecimalDigit(lexer.peek()) || !isAssemblyNameCharacter(lexer.peek()))
    return false;
  AssemblyLexer start = lexer;
  std::string_view name = lexer.name();
  if (lexer.peek() == ':' && lexer.peek(1) != ':')
    return true;
  if (name == "scc" || name == "a16")
    return !isOperandDue;
  if (isOperandDue && (name.starts_with("vcc") || name.starts_with("exec")))
    return false;
  if (name == "off" || lexer.peek() == '(' || registerFileAt(start) || namedRegisterAt(start))
    return false;
  bool isModifier = isBareModifier(name) || isNegatedModifier(name);
  if (isModifier != isOperandDue)
    return isModifier;
  return expressions_.find(name) == kNoEntry;
}

void InstructionParser::parseModifier(AssemblyLexer& lexer) {
  constexpr std::string_view kDimensionPrefix = "SQ_RSRC_IMG_";
  if (written_.modifiers.size() == kMaxWrittenOperands)
    fail("the instruction has too many modifiers");
  WrittenModifier& modifier = written_.modifiers.emplace_back(lexer.name());
  if (atEndOfInstruction(lexer) || !lexer.accept(':')) {
    if (isNegatedModifier(modifier.name))
      modifier = {modifier.name.substr(2), 0};
    return;
  }
  SymbolicOperands symbolic(lexer, expressions_, target_);
  if (modifier.name == "format") {
    modifier.value = symbolic.bufferFormat();
  } else if (lexer.accept('[')) {
    do {
      if (modifier.count == modifier.list.size())
        fail("{} has too many entries", modifier.name);
      modifier.list[modifier.count++] = expressions_.bounded(lexer, UINT8_MAX);
    } while (lexer.accept(','));
    lexer.expect(']');
  } else if (modifier.name == "th" && lexer.acceptWord("TH_DEFAULT")) {
    written_.modifiers.pop_back();
  } else if (std::span names = valueNames(modifier.name); !names.empty()) {
    lexer.accept(kDimensionPrefix);
    std::string_view name = lexer.peekName();
    modifier.value =
        positionOfName(names, name == "TH_ATOMIC_RT_RETURN" ? "TH_ATOMIC_RETURN" : name);
    lexer.name();
  } else {
    std::optional<int64_t> call = symbolic.call();
    modifier.value = call ? *call : expressions_.absolute(lexer);
  }
}

/// The forms that most of a compiler's operands have: `v1`, `s[2:3]` and `64`, before a comma or
/// the end. Anything else is left for the general rules.
bool InstructionParser::parsePlainOperand(AssemblyLexer& lexer) {
  constexpr size_t kMostDigits = 9;
  std::string_view text = lexer.rest();
  size_t length = 0;
  auto accept = [&](char c) { return length < text.size() && text[length] == c && ++length; };
  auto number = [&](uint32_t& value) {
    size_t first = length;
    for (value = 0; length < text.size() && isDecimalDigit(text[length]); ++length)
      value = value * 10 + text[length] - '0';
    return length - first == 1 || (length - first - 1 < kMostDigits && text[first] != '0');
  };
  bool isVector = accept('v');
  bool isRegister = isVector || accept('s');
  uint32_t first = 0;
  uint32_t last = 0;
  bool isTuple = isRegister && accept('[');
  if (!number(first) || (isTuple && !(accept(':') && number(last) && accept(']'))))
    return false;
  last = isTuple ? last : first;
  // After a space a number could go on as an expression, and a register cannot.
  if (length < text.size() && text[length] != ',' && (text[length] != ' ' || !isRegister))
    return false;
  const RegisterFile& file = kRegisterFiles[isVector ? 0 : 1];
  if (isRegister && (last >= file.count || last - first >= kMaxTuple))
    return false;
  WrittenOperand& operand = written_.operands.emplace_back();
  operand.integer = first;
  if (isRegister) {
    operand.kind = WrittenOperand::Register;
    operand.physical = physical(file.first + first, last - first + 1);
    unsigned& count = isVector ? result_.vgprs : result_.sgprs;
    count = std::max(count, last + 1);
  }
  lexer.skip(length);
  return true;
}

void InstructionParser::parseWritten(AssemblyLexer& lexer, const Mnemonic& mnemonic) {
  written_.operands.clear();
  written_.modifiers.clear();
  written_.listed.clear();
  SymbolicOperands symbolic(lexer, expressions_, target_);
  if (mnemonic.base == Opcode::S_WAITCNT)
    written_.operands.emplace_back().integer = symbolic.waitCounts();
  else if (mnemonic.base == Opcode::S_WAITCNT_DEPCTR)
    written_.operands.emplace_back().integer = symbolic.dependencyCounts();
  else if (mnemonic.base == Opcode::S_DELAY_ALU)
    written_.operands.emplace_back().integer = symbolic.aluDelay();
  for (bool isDue = true; !atEndOfInstruction(lexer); isDue = lexer.accept(',')) {
    if (written_.operands.size() == kMaxWrittenOperands)
      fail("the instruction has too many operands");
    if (isDue && parsePlainOperand(lexer))
      continue;
    if (atModifier(lexer, isDue))
      parseModifier(lexer);
    else
      parseOperand(lexer, written_.operands.emplace_back());
  }
}

void InstructionParser::parseHalf(AssemblyLexer& lexer, AssemblyStatement& half) {
  AssemblyLexer start = lexer;
  const Mnemonic& mnemonic = mnemonics_.find(lexer.peekName());
  if (!mnemonic.isDual)
    fail("both halves of a pair start with v_dual_");
  lexer.name();
  parseWritten(lexer, mnemonic);
  std::swap(lexer, start);
  matchInstruction(mnemonic, written_, target_, half);
  lexer = start;
}

ParsedInstruction& InstructionParser::parse(AssemblyLexer& lexer, std::string_view name) {
  result_.vgprs = result_.sgprs = 0;
  result_.second.opcode = Opcode::None;
  AssemblyLexer start = lexer;
  if (name.empty())
    lexer.unexpected("an instruction");
  const Mnemonic& mnemonic = mnemonics_.find(name);
  result_.saysLong = mnemonic.saysLong;
  if (mnemonic.isDual) {
    parseHalf(lexer, result_.first);
    if (!lexer.accept("::"))
      lexer.unexpected("'::'");
    parseHalf(lexer, result_.second);
    lexer.expectEnd();
    std::swap(lexer, start);
    result_.encoding = encodeDual(result_.first.view(), result_.second.view(), target_);
    result_.first.flags.set(InstFlag::DualWithNext);
  } else {
    lexer.skip(name.size());
    parseWritten(lexer, mnemonic);
    lexer.expectEnd();
    std::swap(lexer, start);
    result_.encoding = matchInstruction(mnemonic, written_, target_, result_.first);
  }
  if (Operand unresolved = result_.encoding.unresolved; !unresolved.isNone())
    result_.unresolved = isForcedLiteral(unresolved) ? Expression{unresolved.payload}
                                                     : Expression{0, unresolved.payload};
  lexer = start;
  return result_;
}

} // namespace swell
