// Reads expressions by precedence climbing.
#include "asm/expression.h"

#include <algorithm>

namespace swell {
namespace {

using Operation = Expressions::Operator;

constexpr unsigned kMaxExpressionDepth = 200;

struct BinaryOperator {
  std::string_view text;
  unsigned precedence;
  Operation operation;
};
/// A spelling comes before any that is its prefix.
constexpr BinaryOperator kBinaryOperators[] = {
    {"+", 4, Operation::Add},          {"-", 4, Operation::Subtract},
    {"*", 6, Operation::Multiply},     {"/", 6, Operation::Divide},
    {"%", 6, Operation::Remainder},    {"<<", 6, Operation::ShiftLeft},
    {">>", 6, Operation::ShiftRight},  {"||", 1, Operation::LogicalOr},
    {"&&", 2, Operation::LogicalAnd},  {"==", 3, Operation::Equal},
    {"!=", 3, Operation::NotEqual},    {"<>", 3, Operation::NotEqual},
    {"<=", 3, Operation::LessOrEqual}, {">=", 3, Operation::GreaterOrEqual},
    {"<", 3, Operation::Less},         {">", 3, Operation::Greater},
    {"|", 5, Operation::Or},           {"!", 5, Operation::OrNot},
    {"^", 5, Operation::Xor},          {"&", 5, Operation::And}};

struct BuiltInFunction {
  std::string_view name;
  Operation operation;
  unsigned argumentCount; ///< Zero for any number.
};
constexpr BuiltInFunction kBuiltInFunctions[] = {
    {"max", Operation::Maximum, 0},           {"or", Operation::Or, 0},
    {"alignto", Operation::AlignTo, 2},       {"totalnumvgprs", Operation::TotalVgprs, 2},
    {"extrasgprs", Operation::ExtraSgprs, 3}, {"occupancy", Operation::Occupancy, 7}};

const BinaryOperator* nextBinaryOperator(const AssemblyLexer& lexer) {
  char next = lexer.peek();
  if (lexer.atEnd() || next == ',' || next == ')' || next == ']' || next == ':' ||
      isAssemblyNameCharacter(next))
    return nullptr;
  for (const BinaryOperator& candidate : kBinaryOperators)
    if (lexer.startsWith(candidate.text))
      return &candidate;
  return nullptr;
}

Specifier parseSpecifier(AssemblyLexer& lexer) {
  std::string written;
  while (lexer.accept('@'))
    (written += '@') += lexer.name();
  std::string storage;
  const auto* found = std::ranges::find(kSpecifierNames, inLowerCase(written, storage));
  if (found == std::end(kSpecifierNames))
    fail("there is no relocation '{}'", written);
  return static_cast<Specifier>(found - kSpecifierNames);
}

} // namespace

Expression Expressions::parse(AssemblyLexer& lexer) {
  return parseBinary(lexer, 0);
}

Expression Expressions::parseBinary(AssemblyLexer& lexer, unsigned precedence) {
  Expression left = parsePrimary(lexer);
  for (const BinaryOperator* next = nextBinaryOperator(lexer);
       next && next->precedence > precedence; next = nextBinaryOperator(lexer)) {
    lexer.skip(next->text.size());
    left = combine(next->operation, std::array{left, parseBinary(lexer, next->precedence)});
  }
  return left;
}

Expression Expressions::parsePrimary(AssemblyLexer& lexer) {
  if (isDecimalDigit(lexer.peek()) || lexer.peek() == '\'') {
    std::string_view word = lexer.peekName();
    std::string_view digits = word.substr(0, word.size() - 1);
    if ((word.ends_with('b') || word.ends_with('f')) && std::ranges::all_of(digits, isDecimalDigit))
      return lexer.name(), reference(numberedLabel(digits, word.back() == 'f'));
    return {static_cast<int64_t>(lexer.integer())};
  }
  struct Nesting {
    unsigned& depth;
    ~Nesting() { --depth; }
  } nesting{++depth_};
  if (depth_ > kMaxExpressionDepth)
    fail("an expression is nested too deeply");
  if (lexer.accept('-'))
    return combine(Operator::Subtract, std::array{Expression{0}, parsePrimary(lexer)});
  if (lexer.accept('~'))
    return combine(Operator::Xor, std::array{Expression{-1}, parsePrimary(lexer)});
  if (lexer.accept('!'))
    return combine(Operator::LogicalNot, std::array{parsePrimary(lexer)});
  if (lexer.accept('+'))
    return parsePrimary(lexer);
  if (lexer.accept('(')) {
    Expression inside = parse(lexer);
    lexer.expect(')');
    return inside;
  }
  std::optional<Expression> call = parseCall(lexer);
  return call ? *call : parseName(lexer);
}

std::optional<Expression> Expressions::parseCall(AssemblyLexer& lexer) {
  for (const BuiltInFunction& function : kBuiltInFunctions) {
    if (!lexer.acceptCall(function.name))
      continue;
    SmallVector<Expression> arguments;
    do
      arguments.push_back(parse(lexer));
    while (lexer.accept(','));
    lexer.expect(')');
    if (function.argumentCount != 0 && arguments.size() != function.argumentCount)
      fail("{}() takes {} arguments", function.name, function.argumentCount);
    return combine(function.operation, arguments);
  }
  return std::nullopt;
}

Expression Expressions::parseName(AssemblyLexer& lexer) {
  if (lexer.peek() != '"' && lexer.peekName().empty())
    lexer.unexpected("a register, a number or a symbol");
  uint32_t index = kNoEntry;
  if (lexer.acceptWord(".")) {
    SectionOffset place = here();
    index = addInternal(".");
    symbols_[index].state = AssemblySymbol::Label;
    symbols_[index].place = place;
  } else {
    std::string storage;
    index = symbolNamed(lexer.symbolName(storage));
  }
  if (lexer.peek() == '@') {
    Expression specifier{static_cast<int64_t>(parseSpecifier(lexer))};
    return combine(Operator::Specify, std::array{reference(index), specifier});
  }
  const AssemblySymbol& symbol = symbols_[index];
  bool isConstant = symbol.state == AssemblySymbol::Variable && symbol.value.isConstant();
  return isConstant ? symbol.value : reference(index);
}

int64_t Expressions::absolute(AssemblyLexer& lexer) {
  AssemblyLexer start = lexer;
  Expression expression = parse(lexer);
  if (expression.isConstant())
    return expression.constant;
  // An error points to the start of the expression.
  std::swap(lexer, start);
  int64_t value = number(expression);
  lexer = start;
  return value;
}

uint64_t Expressions::bounded(AssemblyLexer& lexer, uint64_t most) {
  AssemblyLexer start = lexer;
  int64_t value = absolute(lexer);
  if (value < 0 || static_cast<uint64_t>(value) > most) {
    lexer = start;
    fail("{} is not from 0 to {}", value, most);
  }
  return value;
}

} // namespace swell
