// Writes one function as clang does before any LLVM pass: every variable is an alloca, and every
// statement loads what it needs. Every variable is initialised, and no pointer dangles.
#pragma once

#include "../writer.h"
#include "types.h"

namespace swell::fuzz {

/// The end of a work-item's output holds variables.
constexpr unsigned kGlobalVariableBytes = 256;

/// What may be done with an object.
struct Rights {
  Shape space;
  uint32_t root = 0; ///< Tells exclusive objects apart.
  bool isConstant = false;
  /// Nothing reaches it but through its root, so it may be a `noalias` argument.
  bool isExclusive = false;
  /// It lasts as long as the kernel and is not exclusive, so its address may be stored anywhere.
  bool isImmortal = false;
};

/// An lvalue.
struct Place {
  const SourceType* type = nullptr;
  Term address;
  Rights rights;
  const SourceType* tbaaBase = nullptr; ///< The outermost structure of the access path, if any.
  unsigned tbaaOffset = 0;
  bool mayHoldNan = false; ///< It is a whole scalar on the stack, whose bytes nothing copies.
};

struct Variable {
  enum Kind : uint8_t {
    Direct,
    Reference, ///< `place.address` is a slot that holds the address.
    PerItem    ///< `place.address` is an array with an element for each work-item.
  };
  Place place;
  Kind kind = Direct;
  std::optional<Term> alloca;
  bool hasLifetime = false;
  std::optional<Interval> range; ///< Of a loop's counter or bound, as an i32.
};

enum class Passing : uint8_t { Value, Coerced, Reference, NoAlias, ByValue, ByReference, Result };

struct Parameter {
  const SourceType* type = nullptr;
  Passing passing = Passing::Value;
  Shape space; ///< Of a pointer.
  bool isConstant = false;
  std::string fixedArgument; ///< What most calls pass.

  std::string typeText() const;
  /// With its attributes.
  std::string text() const;
};

struct Helper {
  std::string name;
  std::optional<Parameter> result;
  std::vector<Parameter> parameters;
  unsigned cost = 0; ///< About how many statements a call runs.

  bool returnsInMemory() const { return result && result->passing == Passing::Result; }
  std::string resultText() const;
};

/// What one program's functions share.
struct Source {
  SourceTypes table;
  std::vector<const SourceType*> scalars;
  std::vector<const SourceType*> types;
  const SourceType* shared = nullptr;       ///< Of an element of `@shared`. It has every pointee.
  std::vector<const SourceType*> constants; ///< Of `@constant.0` and so on.
  std::vector<Helper> helpers;
  bool isFlat = false; ///< HIP's way, with flat pointers, and not OpenCL's.
  bool hasTbaa = false;
  bool hasLifetimes = false;
  unsigned constantShare = 0;
};

struct Nesting {
  std::function<void()> leave;  ///< Writes a `break`, if there may be one.
  std::function<void()> repeat; ///< Writes a `continue`.
  unsigned turns = 1;           ///< How often the code may run in one call.
  bool isConverged = false;
  bool knowsLanes = false;
};

class SourceWriter : public Writer {
public:
  SourceWriter(Random& random, Style& style, Source& source);

  // functions.cpp
  std::string writeHelper(Helper& helper);
  std::string writeSourceKernel();

private:
  using Wanted = std::function<bool(const SourceType&, const Rights&)>;
  using Body = std::function<void(const Nesting&)>;
  struct Count;
  struct Passed;

  // places.cpp
  Term allocate(const std::string& type, unsigned alignment, Term* alloca = nullptr);
  Variable newVariable(const SourceType& type, bool mayHaveLifetime = true);
  Variable referenceTo(const Place& place);
  void markLifetime(const Variable& variable, std::string_view end);
  Place placeOf(const Variable& variable);
  Place member(const Place& place, unsigned index);
  Place element(const Place& place, Term index);
  Place pointee(const Place& place);
  Ranged hidden(int64_t value);
  Ranged counterValue(const Variable& counter);
  Term affineIndex(unsigned length);
  Term subscript(unsigned length);
  std::optional<Place> findPlace(const Wanted& wanted);
  Place descend(Place place, const Wanted& wanted);
  Place writableNumber();
  std::string accessSuffix(const Place& place);
  Term read(const Place& place);
  void assign(const Place& place, Term value);
  Term addressIn(Shape space, const Place& place);
  void copyObject(const Place& to, const Place& from);
  void fill(const Place& place);
  void forEachLeaf(const Place& place, const std::function<void(const Place&)>& visit);
  void initialize(const Place& place);
  void observe(Term value);
  void observe(const Place& place);

  // expressions.cpp
  Term leaf(Shape shape);
  Term expression(Shape shape, unsigned depth);
  Term valueFor(const SourceType& type, unsigned depth);
  Term operate(Term a, Term b);
  Term choice(Term test, const std::function<Term()>& taken, const std::function<Term()>& other);
  Term test(unsigned depth);
  Term invariantTest();
  Term borrow(const std::function<void()>& write, bool needsWindows);
  Term borrowOperation();

  // statements.cpp
  Label& label(std::string_view name);
  void enter(Label& label);
  void block(const Nesting& nesting, unsigned budget);
  void statements(const Nesting& nesting, unsigned budget);
  void simpleStatement(const Nesting& nesting);
  void declare();
  void update();
  void overwrite();
  void assignAggregate();
  void changeMembers();
  void moveElements();
  void pun();
  void readNeighbour();
  void ifStatement(const Nesting& nesting, unsigned budget);
  void switchStatement(const Nesting& nesting, unsigned budget);
  void jumpStatement(const Nesting& nesting);

  // loops.cpp
  Count chooseCount(unsigned tests);
  std::string loopHint();
  void loopBody(Nesting inner, Label& next, Label& end, const Body& body, bool isOrderly);
  void loopStatement(const Nesting& nesting, unsigned turns, const std::function<Term()>& stays,
                     const std::function<void()>& step, const Body& body, bool testsFirst = true);
  void simpleLoop(unsigned count, const std::function<void(Term)>& body);
  void countedLoop(const Nesting& nesting, unsigned budget);
  void boundedLoop(Nesting nesting, unsigned budget);
  void pointerLoop(const Nesting& nesting, unsigned budget);
  void reduction(const Nesting& nesting);

  // functions.cpp
  std::optional<std::string> argumentFor(const Parameter& parameter, std::vector<Passed>& passed,
                                         std::vector<Variable>& temporaries);
  std::optional<Term> callHelper();
  void receive(const Parameter& parameter, const std::string& name);
  void addModuleVariables();
  void addGlobalVariables();

  Source& source_;
  std::vector<Variable> variables_;
  std::vector<Term> windowSlots_;
  std::vector<Shape> windowSpaces_;
  Place checksum_;
  std::optional<Place> result_;
  Label* exit_ = nullptr; ///< Where `return` goes, if there may be one.
  unsigned turns_ = 1;
  unsigned cost_ = 0;
  unsigned openCalls_ = 0;
  unsigned openSubscripts_ = 0;
};

/// The types, variables and functions of a module. Its metadata goes to `metadata`.
std::string writeSource(Random& random, Style& style, std::string& metadata);

} // namespace swell::fuzz
