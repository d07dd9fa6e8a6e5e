// Fills one function with random code. No operation is undefined, no value in the pool is poison,
// and the bits of a NaN never decide an integer or stay in memory.
#pragma once

#include "builder.h"
#include "mir/function_info.h"
#include "products.h"
#include "trial.h"

#include <functional>
#include <optional>

namespace swell::fuzz {

class Writer;

/// What a work-item has room for in `@tiles`.
constexpr unsigned kMostFactors = 4;
constexpr unsigned kFactorBytes = 32;
/// `@columns` has a row of 8 bytes for each work-item at each of these steps.
constexpr unsigned kColumnRows = 16;
constexpr unsigned kRowBytes = 1024;

struct Callee {
  std::string name; ///< It has a twin, for indirect calls to choose between.
  Shape result;
  std::vector<Shape> parameters;
};

/// An instruction's name, and a poison-generating flag or none.
struct FlaggedOperation {
  std::string_view name;
  std::string_view flag;
};

/// A value that may be poison, except where `holds` is true.
struct Guarded {
  Term value;
  Term holds;
};

using Whole = __int128;

struct Interval {
  Whole low;
  Whole high;
};

/// An integer that is in a range, modulo its own size.
struct Ranged {
  Term value;
  Interval range;
};

/// What one program's functions share. Each seed picks a few types and kinds of operation, and
/// leaves the rest out (Groce et al., "Swarm testing").
struct Style {
  const Trial& trial;
  std::vector<Shape> shapes;
  std::vector<Shape> spaces; ///< Of the windows.
  std::vector<void (Writer::*)()> operations;
  unsigned uniformShare = 0;
  DenormalMode singleDenormals;
  DenormalMode otherDenormals;
  std::vector<Callee> callees;
  std::set<std::string> declarations;
  unsigned reportRoom = kOutputBytes - 2 * kWindowBytes;
  unsigned reportedBytes = 0;
};

struct Scope {
  std::vector<Label*> escapes; ///< Later blocks that code here may jump to.
  unsigned depth = 0;          ///< Of loops.
  bool isConverged = false;    ///< Do all the group's work-items get here together?
  bool knowsLanes = false;     ///< Is it plain which lanes of a wave run this together?
};

class Writer : public FunctionBuilder {
public:
  Writer(Random& random, Style& style);

  // program.cpp
  std::string writeKernel();
  std::string writeCallee(const Callee& callee, const std::string& name, unsigned budget);

  // operations.cpp: each adds a value to the pool.
  void arithmetic();
  void shift();
  void division();
  void integerIntrinsic();
  void carry();
  void bitField();
  void narrowArithmetic();
  void comparison();
  void conversion();
  void shuffle();
  void assembly();

  // algebra.cpp
  void affineChain();
  void identities();
  void compareIdiom();
  void selectIdiom();
  void floatIdentities();
  void contraction();
  void assembleVector();

  // floats.cpp
  void floating();

  // poison.cpp
  void twins();
  void strides();
  void partialOperation();
  void fastMathTwins();
  void speculatedAddress();

  // memory.cpp
  void loadInput();
  void loadWindow();
  void storeWindow();
  void neighbours();
  void cursor();
  void atomic();
  void floatAtomic();
  void aggregate();
  void comparePointers();
  void transfer();
  void deriveWindow();

protected:
  // algebra.cpp
  Ranged fixed(Shape shape, int64_t value);
  /// `add`, `sub`, `mul` or `shl`, with some of the flags that are true of it.
  Ranged combine(std::string_view name, Ranged a, Ranged b);
  Shape algebraShape();
  Term anyCompare(Term a, Term b);
  Term smallConstant(Shape shape);
  Ranged rangedOperand(Shape shape);
  Term treeOver(std::span<const Term> leaves, unsigned depth);

  // conversions.cpp
  Shape someShape();
  Shape integerShape();
  Term anyValue();
  Term operand(Shape shape, unsigned constantChance = 20);
  Term condition();
  Term below(Shape shape, unsigned limit);
  Term withoutNan(Term value);
  Term convert(Term value, Shape shape);
  Term reshape(Term value, Shape shape);
  Term convertElements(Term value, Shape shape);
  Term toInteger(Term value, Shape shape);
  Term shuffled(Term a, Term b, unsigned count);

  // floats.cpp
  Shape floatShape();
  DenormalMode denormalsOf(Shape shape) const;
  Term zeroIfTiny(Term value, unsigned normals);
  Term flushed(Term value);
  Term floatSource(Term value);
  Term floatResult(Term value);
  Term withOneZero(Term value);

  // poison.cpp
  Shape poisonShape();
  Term narrowOperand(Shape shape);
  Term compute(FlaggedOperation operation, Term a, Term b);
  Term flagHolds(FlaggedOperation operation, Term a, Term b);
  Guarded flagged(FlaggedOperation operation, Guarded a, Term b);
  Term exploit(Term value, Term other, uint64_t seed);
  Term branchOn(Term condition, const std::function<Term()>& taken, Term otherwise);
  Term frozenDifference(Term value);
  Term neighbourOf(Term value);
  void discardPoison(Guarded guarded);
  void plainTwin(FlaggedOperation operation, Term a, Term b, Term other, uint64_t users);

  // memory.cpp
  std::string ordering();
  Term window(Shape space = {});
  Term offset(Term base, Term index, unsigned stride);
  Term offset(Term base, int64_t bytes);
  Term within(Term base, unsigned room, unsigned bytes, unsigned alignment);
  Term load(Term pointer, unsigned alignment, Shape shape);
  void store(Term pointer, unsigned alignment, Term value);
  void copy(std::string_view name, Term to, Term from, Term bytes);
  Term readInput(Shape shape);
  void report(Term value);

  // control_flow.cpp
  void region(const Scope& scope, unsigned budget);
  void straight();
  void join(Label& label);
  void forkEitherWay(Label& one, Label& other);
  void arms(std::span<Label* const> labels, Label& end, Scope scope, unsigned budget, bool mayFall);
  Term turns(bool isUniform);
  Term startCycle(Label& header, const Pool* dominating = nullptr);
  void barrier();
  void conditional(const Scope& scope, unsigned budget);
  void multiway(const Scope& scope, unsigned budget);
  void escape(const Scope& scope, unsigned budget);
  void deadEnd(const Scope& scope, unsigned budget);
  void lattice(const Scope& scope, unsigned budget);
  void loop(const Scope& scope, unsigned budget);
  void tangle(const Scope& scope, unsigned budget);
  void callSomething(const Scope& scope, unsigned budget);
  void exchange(const Scope& scope, unsigned budget);
  void readLanes(bool isConverged, unsigned variant);
  void columns(const Scope& scope, unsigned budget);
  void crossLane(const Scope& scope, unsigned budget);
  void crowd(const Scope& scope, unsigned budget);
  void chooseConstructs();
  void body(Scope scope, unsigned budget, Shape result);

  // matrices.cpp
  Term toFactor(const Product& product, Term bits);
  Term readFactor(const Product& product, Term turn);
  void stage(std::vector<Term>& factors, bool isConverged);
  Term smallSums(Shape shape);
  Term multiply(const Product& product, Term a, Term b, Term c);
  void schedulingHint();
  Term waveCondition();
  void accumulate(const Product& product, std::span<Term> sums, std::span<const Term> factors);
  Term matrixCycle(const Product& product, const Scope& scope, unsigned budget);
  void matrixLoop(const Scope& scope, unsigned budget);

  // program.cpp
  bool has(Shape space) const;
  void openStack();
  void openKernel();
  std::string closeKernel();
  std::string registerLimits();
  std::string denormalAttributes();

  Style& style_;
  std::vector<void (Writer::*)(const Scope&, unsigned)> constructs_;
  unsigned mostPhis_ = 0;
  bool isKernel_ = false;
  bool repeats_ = false; ///< May a work-item run the current block twice?
  Term results_;
  Term input_;
  Term item_;
  Term groupResults_;
  Term counters_;
};

} // namespace swell::fuzz
