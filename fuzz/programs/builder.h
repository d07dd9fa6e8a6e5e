// Writes one function in SSA form, keeping a pool of the values that dominate the current point.
// A seed must give one program under every compiler, so a call has at most one argument that draws
// random numbers or writes code, unless they are in braces.
#pragma once

#include "inputs.h"

#include <deque>
#include <set>
#include <span>
#include <string>

namespace swell::fuzz {

struct Shape {
  enum Kind : uint8_t { Integer, Float, Pointer, Bfloat };
  Kind kind = Integer;
  unsigned bits = 0;  ///< Of an element. For a pointer, its address space.
  unsigned count = 0; ///< 0 for a scalar.

  bool operator==(const Shape&) const = default;
  bool isFloat() const { return kind == Float || kind == Bfloat; }
  unsigned fractionBits() const {
    return kind == Bfloat ? 7 : bits == 16 ? 10 : bits == 32 ? 23 : 52;
  }
  bool isPointer() const { return kind == Pointer; }
  unsigned totalBits() const { return bits * (count ? count : 1); }
  Shape element() const { return {kind, bits}; }
  Shape times(unsigned elements) const { return {kind, bits, elements}; }
  Shape integer(unsigned width) const { return {Integer, width, count}; }
  Shape integer() const { return integer(bits); }
  std::string text() const;
  /// As an intrinsic's name has it.
  std::string suffix() const;
};
constexpr Shape kBool{Shape::Integer, 1};
constexpr Shape kByte{Shape::Integer, 8};
constexpr Shape kShort{Shape::Integer, 16};
constexpr Shape kWord{Shape::Integer, 32};
constexpr Shape kLong{Shape::Integer, 64};
constexpr Shape kFlat{Shape::Pointer, 0};
constexpr Shape kGlobal{Shape::Pointer, 1};
constexpr Shape kShared{Shape::Pointer, 3};
constexpr Shape kReadOnly{Shape::Pointer, 4};
constexpr Shape kStack{Shape::Pointer, 5};
constexpr Shape kBuffer{Shape::Pointer, 7};

struct Term {
  Shape shape;
  uint32_t id = 0;
  bool isUniform = true; ///< A guess, which only steers choices.
};
using Terms = std::initializer_list<Term>;
/// In order of id.
using Pool = std::vector<Term>;

/// A block that may not have been written yet. Its phis get their inputs last of all.
struct Label {
  struct Edge {
    std::string source;
    Pool pool;
    std::string turn;
  };
  std::string name;
  std::vector<Edge> edges;
  std::vector<Term> phis;
  std::string counter; ///< The phi that counts a cycle's turns.
  std::string lines;
};

class FunctionBuilder {
public:
  FunctionBuilder(Random& random, std::set<std::string>& declarations);

  Term named(Shape shape, std::string text, bool isUniform = true);
  /// Sign-extended to the shape's width, and in every element.
  Term number(Shape shape, int64_t value);
  Term real(Shape shape, double value);
  Term anyConstant(Shape shape);
  const std::string& textOf(Term term) const { return texts_[term.id]; }

  /// In a pattern, `$` is the next operand with its type, and `#` is the next without.
  void write(std::string_view pattern, Terms operands = {});
  Term emit(Shape shape, std::string_view pattern, Terms operands);
  /// Goes before all that `emit` has written.
  Term emitAtEntry(Shape shape, std::string_view text);
  Term binary(std::string_view name, Term a, Term b);
  Term binary(std::string_view name, Term a, int64_t b);
  Term select(Term condition, Term a, Term b);
  Term cast(std::string_view name, Term value, Shape shape);
  /// Declares the callee if it is an intrinsic.
  Term call(Shape shape, const std::string& type, const std::string& callee,
            std::span<const Term> operands);
  Term call(Shape shape, const std::string& callee, Terms operands);
  /// One that is named for its first operand's type, and returns that.
  Term intrinsic(std::string_view name, Terms operands);

  Term keep(Term term);
  bool isUnused(Term term) const { return !isUsed_[term.id]; }
  /// Favours recent and unused values, so that chains form, but reaches far back too.
  Term choose(const Pool& candidates);

  Label& label();
  void branch(std::string_view pattern, Terms operands, std::span<Label* const> targets,
              const std::string& turn = "0");
  void jump(Label& target, const std::string& turn = "0");
  void fork(Term condition, Label& taken, Label& otherwise, const std::string& turn = "0");
  /// Starts a block. Without `dominating`, its edges so far decide what dominates it.
  void place(Label& label, unsigned phiCount, const Pool* dominating = nullptr);
  std::string finish();

  Random& random;
  Pool pool;
  bool wantsUniform = false;

private:
  std::string constantText(Shape shape, bool isRandom, int64_t whole, double real);
  Term fresh(Shape shape, bool isUniform);
  std::string incoming(Term phi, const Label::Edge& edge);

  std::set<std::string>& declarations_;
  std::deque<std::string> texts_;
  std::vector<uint8_t> isUsed_;
  std::deque<Label> labels_;
  std::vector<Label*> placed_;
  std::string entryLines_;
};

} // namespace swell::fuzz
