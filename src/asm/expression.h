// The symbols and expressions of assembly text. An expression is folded as it is read; only what
// waits for a later definition, or stands for an address, is kept as a graph.
#pragma once

#include "asm/assembly_lexer.h"
#include "support/small_vector.h"
#include "target/processor.h"

#include <deque>
#include <functional>
#include <unordered_map>
#include <vector>

namespace swell {

constexpr uint32_t kNoEntry = UINT32_MAX;

struct Expression {
  int64_t constant = 0;
  uint32_t node = kNoEntry;

  bool isConstant() const { return node == kNoEntry; }
};

/// What follows a symbol's `@`.
enum class Specifier : uint8_t {
  None,
  Abs32Lo,
  Abs32Hi,
  Rel32Lo,
  Rel32Hi,
  GotPcRel32Lo,
  GotPcRel32Hi,
  Abs64,
  Rel64,
  GotPcRel,
};
/// By Specifier. The first seven are also by Relocation.
constexpr std::string_view kSpecifierNames[] = {
    "",          "@abs32@lo",      "@abs32@hi",      "@rel32@lo",
    "@rel32@hi", "@gotpcrel32@lo", "@gotpcrel32@hi", "@abs64",
    "@rel64",    "@gotpcrel"};

/// `plus - minus + constant`, where each of the two is a symbol or kNoEntry.
struct Relocatable {
  int64_t constant = 0;
  uint32_t plus = kNoEntry;
  uint32_t minus = kNoEntry;
  Specifier specifier = Specifier::None;
  bool usesLabels = false; ///< Even if they have cancelled out.

  bool isAbsolute() const { return plus == kNoEntry && minus == kNoEntry; }
  bool isNumber() const { return isAbsolute() && specifier == Specifier::None; }
};

struct SectionOffset {
  uint32_t section = kNoEntry;
  uint64_t offset = 0;
};

struct AssemblySymbol {
  enum State : uint8_t { Undefined, Label, Variable };

  std::string_view name;
  State state = Undefined;
  /// It has no entry of its own in an object: `1:`, `.`, a variable's earlier value, or a symbol
  /// that the assembler defines.
  bool isInternal = false;
  SourceLocation location; ///< Of its definition, or else its first mention.
  /// Of a label; also of a variable that has been found to stand for an address.
  SectionOffset place;
  uint32_t aliasee = kNoEntry; ///< The label that such a variable counts from.
  Expression value;
  uint32_t reference = kNoEntry; ///< The node that all its uses share.
};

class Expressions {
public:
  enum class Operator : uint8_t;

  /// Set for each statement, and kept by the symbols that it makes.
  SourceLocation location;
  /// The value of `.`, and the target. Each throws where there is none.
  std::function<SectionOffset()> here;
  std::function<const Subtarget&()> target;

  /// Makes the symbol if there is none.
  uint32_t symbolNamed(std::string_view name);
  uint32_t find(std::string_view name) const;
  /// It stays the same over text whose meaning no symbol can change.
  uint64_t lookUpCount() const { return lookUps_; }
  AssemblySymbol& operator[](uint32_t symbol) { return symbols_[symbol]; }
  uint32_t symbolCount() const { return symbols_.size(); }

  /// A name of digits can be defined again and again.
  uint32_t defineLabel(std::string_view name, SectionOffset place);
  /// Earlier uses keep the earlier value, and uses before any definition get the first.
  void assign(uint32_t symbol, Expression value);
  Expression reference(uint32_t symbol);
  /// `to@specifier - from`
  Expression distance(uint32_t to, Specifier specifier, uint32_t from);

  /// With GNU as's operators and precedence, and the functions that llc writes.
  Expression parse(AssemblyLexer& lexer);
  /// An expression with no binary operator outside parentheses.
  Expression parsePrimary(AssemblyLexer& lexer);
  /// An expression whose value must be known by now.
  int64_t absolute(AssemblyLexer& lexer);
  /// The same, from 0 to `most`.
  uint64_t bounded(AssemblyLexer& lexer, uint64_t most);

  /// Empty if it names a symbol that is not yet defined.
  std::optional<Relocatable> evaluate(Expression expression);
  /// Throws unless it is a number.
  int64_t number(Expression expression);
  /// From here on, a symbol that is not defined is another object's.
  void close() { isClosed_ = true; }
  /// As an instruction's literal, does it count from its own place? LLVM goes by the form: it does
  /// if it names a symbol outside any subtraction.
  bool isPcRelative(Expression expression) const {
    return !expression.isConstant() && nodes_[expression.node].isPcRelative;
  }

private:
  struct Node {
    Operator operation;
    bool isPcRelative = false;
    bool isKnown = false;
    uint32_t first = 0; ///< In `arguments_`; for a reference, the symbol.
    uint32_t count = 0;
    uint32_t blocker = kNoEntry; ///< The undefined symbol that last stopped its evaluation.
    uint64_t visit = 0;
    Relocatable value;
  };

  uint32_t addInternal(std::string_view name);
  uint32_t numberedLabel(std::string_view digits, bool isForward);
  Expression combine(Operator operation, std::span<const Expression> arguments);
  Expression parseBinary(AssemblyLexer& lexer, unsigned precedence);
  Expression parseName(AssemblyLexer& lexer);
  std::optional<Expression> parseCall(AssemblyLexer& lexer);
  std::span<const Expression> argumentsOf(const Node& node) const;
  Relocatable valueOf(Expression expression) const;
  Relocatable compute(const Node& node);
  Relocatable computeReference(uint32_t symbol);
  Relocatable add(Relocatable a, Relocatable b) const;
  int64_t fold(Operator operation, std::span<const int64_t> values) const;

  std::vector<AssemblySymbol> symbols_;
  std::deque<std::string> names_;
  std::unordered_map<std::string_view, uint32_t> byName_;
  /// For `1:`, the latest such label and the next.
  std::unordered_map<std::string, std::array<uint32_t, 2>> numbered_;
  std::vector<Node> nodes_;
  std::vector<Expression> arguments_;
  mutable uint64_t lookUps_ = 0;
  uint64_t visits_ = 0;
  uint64_t steps_ = 0;
  unsigned depth_ = 0;
  bool isClosed_ = false;
};

enum class Expressions::Operator : uint8_t {
  Reference,
  Specify, ///< A reference, and a Specifier as a constant.
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  ShiftLeft,
  ShiftRight,
  And,
  Or,
  OrNot,
  Xor,
  Equal,
  NotEqual,
  Less,
  LessOrEqual,
  Greater,
  GreaterOrEqual,
  LogicalAnd,
  LogicalOr,
  LogicalNot,
  Maximum,
  AlignTo,
  TotalVgprs,
  ExtraSgprs,
  Occupancy,
};

} // namespace swell
