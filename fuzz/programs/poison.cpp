// Computes poison and discards it, as clang does when it speculates. A flagged operation usually
// has a plain twin before or after it, and both get users that a compiler has facts about.
// What may be poison never enters the pool.
#include "writer.h"

#include "support/bits.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace swell::fuzz {
namespace {

constexpr FlaggedOperation kFlagged[] = {
    {"add", "nuw"},    {"add", "nsw"},     {"sub", "nuw"},      {"sub", "nuw"},
    {"sub", "nsw"},    {"mul", "nuw"},     {"mul", "nsw"},      {"shl", "nuw"},
    {"shl", "nsw"},    {"lshr", "exact"},  {"ashr", "exact"},   {"udiv", "exact"},
    {"sdiv", "exact"}, {"or", "disjoint"}, {"or", "disjoint"},  {"zext", "nneg"},
    {"trunc", "nuw"},  {"trunc", "nsw"},   {"icmp", "samesign"}};

constexpr FlaggedOperation kSums[] = {
    {"add", ""}, {"add", "nuw"}, {"add", "nsw"}, {"or", "disjoint"}};

bool isShift(std::string_view name) {
  return name == "shl" || name.ends_with("shr");
}

} // namespace

/// Wider integers have no cheap test for overflow on the host.
Shape Writer::poisonShape() {
  Shape shape = integerShape();
  shape.count = std::min(shape.count, 4u);
  return shape.bits < 8 || shape.bits > 64 || random.percent(40) ? kWord : shape;
}

/// Often narrow, so that a flag holds for some inputs and the compiler knows some bits.
Term Writer::narrowOperand(Shape shape) {
  Term value = operand(shape, 0);
  unsigned width = random.between(1, shape.bits - 1);
  switch (random.below(5)) {
  case 0:
    return value;
  case 1:
    return binary(random.oneOf({"lshr", "ashr", "shl"}), value, width);
  default:
    return binary("and", value, static_cast<int64_t>(lowBits(width)));
  }
}

/// `b` is a constant for a division, and is not used by a cast.
Term Writer::compute(FlaggedOperation operation, Term a, Term b) {
  std::string name = fmt::format("{} {}", operation.name, operation.flag);
  if (operation.name == "zext" || operation.name == "trunc") {
    unsigned bits = operation.name == "zext" ? 2 * a.shape.bits : a.shape.bits / 2;
    const char* back = operation.name == "zext"  ? "trunc"
                       : operation.flag == "nsw" ? "sext"
                                                 : "zext";
    Term resized = cast(name, a, a.shape.integer(bits));
    return cast(back, operation.name == "zext" ? binary("lshr", resized, 1) : resized, a.shape);
  }
  if (operation.name == "icmp")
    return cast("sext", binary(name + " ult", a, b), a.shape);
  return binary(name, a, b);
}

/// Where the flag is true. Most of these do without the operation itself, which would be a twin.
Term Writer::flagHolds(FlaggedOperation operation, Term a, Term b) {
  auto [name, flag] = operation;
  Shape shape = a.shape;
  if (flag.empty())
    return number(shape.integer(1), 1);
  if (flag == "disjoint")
    return binary("icmp eq", binary("and", a, b), 0);
  if (flag == "nneg" || flag == "samesign")
    return binary("icmp sge", flag == "nneg" ? a : binary("xor", a, b), 0);
  if (name.ends_with("div"))
    return binary("icmp eq", binary(name == "udiv" ? "urem" : "srem", a, b), 0);
  if (name == "trunc")
    b = number(shape, shape.bits - shape.bits / 2);
  if (flag == "exact")
    return binary("icmp eq", binary("shl", binary("lshr", a, b), b), a);
  if (name == "shl" || name == "trunc")
    return binary("icmp eq", binary(flag == "nuw" ? "lshr" : "ashr", binary("shl", a, b), b), a);
  if (name == "sub" && flag == "nuw")
    return binary("icmp uge", a, b);
  std::string pair = fmt::format("{{ {}, {} }}", shape.text(), shape.integer(1).text());
  Term both =
      call(shape, pair, fmt::format("@llvm.{}{}.with.overflow.{}", flag[1], name, shape.suffix()),
           Terms{a, b});
  return binary("xor", emit(shape.integer(1), "extractvalue " + pair + " #, 1", {both}), -1);
}

Guarded Writer::flagged(FlaggedOperation operation, Guarded a, Term b) {
  Term value = compute(operation, a.value, b);
  Term holds = flagHolds(operation, a.value, b);
  return {value, select(a.holds, holds, number(holds.shape, 0))};
}

/// Users that pass poison on. One seed gives twins the same users, which can then be merged too.
Term Writer::exploit(Term value, Term other, uint64_t seed) {
  Random choices(seed);
  Shape shape = value.shape;
  // A false fact is most often about the high bits, and this asks for it and shows it.
  if (choices.percent(60))
    value = binary("xor", value, binary("lshr", value, shape.bits - choices.between(1, 4)));
  for (unsigned count = choices.oneOf({0, 1, 1, 1, 2, 3}); count > 0; --count) {
    unsigned width = choices.between(1, shape.bits - 1);
    auto mask = static_cast<int64_t>(lowBits(width));
    switch (choices.below(8)) {
    case 0:
    case 1:
      value = binary(choices.oneOf({"lshr", "lshr", "ashr", "shl"}), value, width);
      break;
    case 2:
      mask = choices.percent(50) ? mask : ~mask;
      value = binary(choices.oneOf({"and", "and", "add", "or"}), value, mask);
      break;
    case 3:
    case 4:
      value = binary(choices.oneOf({"urem", "udiv", "sdiv", "mul"}), value, 7);
      break;
    case 5:
      value = binary(choices.oneOf({"mul", "mul", "add"}), value, other);
      break;
    case 6:
      value = select(binary(choices.oneOf({"icmp ugt", "icmp sgt"}), value, mask), other, value);
      break;
    default:
      value =
          cast(choices.oneOf({"zext", "sext"}), cast("trunc", value, shape.integer(width)), shape);
    }
  }
  return value;
}

/// `taken()` where the condition holds, and `otherwise` where it does not, by a branch.
Term Writer::branchOn(Term condition, const std::function<Term()>& taken, Term otherwise) {
  Label& arm = label();
  Label& end = label();
  fork(condition, arm, end);
  place(arm, 0);
  Term value = taken();
  jump(end);
  place(end, 0);
  Term phi = emit(value.shape,
                  fmt::format("phi {} [ #, %{} ], [ #, %{} ]", value.shape.text(),
                              end.edges[0].source, end.edges[1].source),
                  {otherwise, value});
  phi.isUniform &= condition.isUniform;
  return phi;
}

/// Zero, whatever bits the freeze gives, as long as it gives all of its uses the same.
Term Writer::frozenDifference(Term value) {
  Term frozen = emit(value.shape, "freeze $", {value});
  unsigned width = random.between(1, value.shape.bits - 1);
  auto mask = static_cast<int64_t>(lowBits(width));
  Term high = binary("lshr", frozen, width);
  if (random.percent(50)) {
    // The product is too dear to be speculated, so the branch stays.
    Term isSmall = binary("icmp ule", frozen, mask);
    Term zero = number(value.shape, 0);
    return value.shape.count ? select(isSmall, high, zero)
                             : branchOn(isSmall, [&] { return binary("mul", high, 3); }, zero);
  }
  Term low = binary("and", frozen, mask);
  return binary("sub", binary("add", binary("shl", high, width), low), frozen);
}

/// A defined element of a vector that has this as another.
Term Writer::neighbourOf(Term value) {
  Shape shape = random.oneOf({kByte.times(4), kShort.times(2), kWord.times(2)});
  Term element = cast(shape.bits < value.shape.bits ? "trunc" : "zext", value, shape.element());
  Term vector = emit(shape, "insertelement $, $, i32 0", {operand(shape), element});
  const char* name = random.oneOf({"xor", "add", "or"});
  vector = binary(name, vector, operand(shape));
  return emit(shape.element(), "extractelement $, i32 1", {vector});
}

/// Keeps a value that is never poison, and that is the guarded one where that is not.
void Writer::discardPoison(Guarded guarded) {
  auto [value, holds] = guarded;
  Shape shape = value.shape;
  Term fallback = operand(shape, 50);
  unsigned way = random.below(8);
  if (way < 2 && !holds.shape.count) {
    // The phi may bring a second poison, or an undefined value.
    Term skipped = way == 0 ? fallback : named(shape, random.oneOf({"poison", "undef"}));
    // Most processors keep a converted value in a VGPR, even if it is uniform.
    bool converts = shape == kWord && random.percent(50);
    auto taken = [&] {
      return converts ? cast("bitcast", cast("uitofp", guarded.value, {Shape::Float, 32}), shape)
                      : guarded.value;
    };
    value = branchOn(holds, taken, skipped);
    if (way == 0) {
      keep(value);
      return;
    }
  }
  if (shape.kind == Shape::Integer && shape.bits > 1 && random.percent(way == 1 ? 70 : 20))
    fallback = binary("add", fallback, frozenDifference(value));
  if (shape.kind == Shape::Integer && !shape.count && random.percent(10))
    keep(neighbourOf(value));
  keep(select(holds, way == 2 ? emit(shape, "freeze $", {value}) : value, fallback));
}

/// The plain operation, on these operands or on vectors that have them. Those meet the flagged one
/// only once the compiler has split them.
void Writer::plainTwin(FlaggedOperation operation, Term a, Term b, Term other, uint64_t users) {
  operation.flag = "";
  if (Shape shape = a.shape; random.percent(50) && std::has_single_bit(shape.bits)) {
    Term lane = number(kWord, random.below(2));
    for (Term* term : {&a, &b, &other}) {
      Shape pair = shape.times(2);
      *term = shape.count ? emit(shape.element(), "extractelement $, $", {*term, lane})
                          : emit(pair, "insertelement $, $, $", {number(pair, 1), *term, lane});
    }
  }
  Term value = compute(operation, a, b);
  value = keep(exploit(value, other, random.percent(40) ? users : random.bits()));
  if (random.percent(50) && (isKernel_ || !style_.trial.isUnoptimized))
    report(value);
}

void Writer::twins() {
  Shape shape = poisonShape();
  FlaggedOperation operation = random.among(kFlagged);
  Term a = narrowOperand(shape);
  Term b = operation.name.ends_with("div") ? number(shape, random.oneOf({2, 3, 4, 6}))
           : isShift(operation.name)       ? below(shape, shape.bits)
           : random.percent(30)            ? number(shape, random.between(1, 9))
                                           : narrowOperand(shape);
  Term other = narrowOperand(shape);
  uint64_t users = random.bits();
  unsigned order = random.below(5);
  if (order == 0)
    plainTwin(operation, a, b, other, users);
  Term value = exploit(compute(operation, a, b), other, users);
  if (order > 1)
    plainTwin(operation, a, b, other, users);
  discardPoison({value, flagHolds(operation, a, b)});
}

/// addend + (index + 1) * stride, addend + (index + 2) * stride and so on, as unrolling leaves.
void Writer::strides() {
  Term index = narrowOperand(kWord);
  Term stride = narrowOperand(kWord);
  Term addend = narrowOperand(kWord);
  bool adds = random.percent(50);
  int64_t lead = random.oneOf({-1, 0, 0, 1, 1, 3});
  for (int64_t end = lead + random.between(2, 4); lead < end; ++lead) {
    FlaggedOperation sum = random.among(kSums);
    Guarded term{index, number(kBool, 1)};
    if (lead != 0)
      term = flagged(sum, term, number(kWord, lead));
    term = flagged({"mul", random.oneOf({"", "", "nsw", "nuw"})}, term, stride);
    if (adds)
      term = flagged(random.among(kSums), term, addend);
    if (random.percent(50)) {
      Term twin = binary(sum.name, index, lead);
      keep(random.percent(50) ? twin : binary("mul", twin, stride));
    }
    discardPoison(term);
  }
}

/// Operations that have no flag, and are poison for some operands.
void Writer::partialOperation() {
  Shape shape = poisonShape();
  Term a = narrowOperand(shape);
  Guarded result;
  switch (random.below(4)) {
  case 0: {
    Term amount = random.percent(10) ? number(shape, shape.bits + random.below(3))
                                     : below(shape, random.oneOf({2 * shape.bits, 128u}));
    result.value = binary(random.oneOf({"shl", "lshr", "ashr"}), a, amount);
    result.holds = binary("icmp ult", amount, shape.bits);
    break;
  }
  case 1: {
    std::string_view name = random.oneOf({"ctlz", "cttz", "abs"});
    result.value = intrinsic(name, {a, number(kBool, 1)});
    result.holds =
        binary("icmp ne", a, name == "abs" ? static_cast<int64_t>(~lowBits(shape.bits - 1)) : 0);
    break;
  }
  case 2: {
    Shape single{Shape::Float, random.oneOf({32u, 64u}), shape.count};
    Term source = operand(single, 0);
    bool isSigned = random.percent(50);
    double limit = std::ldexp(1, static_cast<int>(shape.bits) - isSigned);
    result.value = cast(isSigned ? "fptosi" : "fptoui", source, shape);
    Term isAbove = binary("fcmp ogt", source, real(single, isSigned ? -limit : -1));
    result.holds = binary("and", isAbove, binary("fcmp olt", source, real(single, limit)));
    break;
  }
  default: {
    Shape vector = shape.times(random.between(2, 4));
    Term index = below(kWord, 8);
    Term whole = operand(vector, 0);
    result.value = random.percent(50) ? emit(shape.element(), "extractelement $, $", {whole, index})
                                      : emit(vector, "insertelement $, $, $",
                                             {whole, operand(shape.element()), index});
    result.holds = binary("icmp ult", index, vector.count);
  }
  }
  Term other = narrowOperand(result.value.shape);
  discardPoison({exploit(result.value, other, random.bits()), result.holds});
}

/// `nnan` and `ninf`, with a plain twin.
void Writer::fastMathTwins() {
  constexpr unsigned kNans = 0x3;
  constexpr unsigned kInfinities = 0x204;
  Shape shape = floatShape();
  Term a = flushed(operand(shape, 0));
  Term b = flushed(operand(shape));
  std::string_view name = random.oneOf({"fadd", "fsub", "fmul"});
  bool rulesOutNans = random.percent(50);
  auto operate = [&](std::string_view flag) {
    return binary(fmt::format("{} {}", name, flag), a, b);
  };
  bool isPlainFirst = random.percent(50);
  std::string_view flag = rulesOutNans ? "nnan" : "ninf";
  Term first = operate(isPlainFirst ? "" : flag);
  Term second = operate(isPlainFirst ? flag : "");
  Term plain = isPlainFirst ? first : second;
  Term fails = number(shape.integer(1), 0);
  for (Term term : {a, b, plain})
    fails = binary("or", fails,
                   call(fails.shape, "@llvm.is.fpclass." + shape.suffix(),
                        {term, number(kWord, rulesOutNans ? kNans : kInfinities)}));
  // A clamp is selected differently for what cannot be a NaN.
  auto clamp = [&](Term value) {
    Term lowered = intrinsic("minnum", {flushed(value), real(shape, 1)});
    return withOneZero(intrinsic("maxnum", {lowered, real(shape, 0)}));
  };
  Term value = clamp(isPlainFirst ? second : first);
  keep(clamp(plain));
  discardPoison({value, binary("xor", fails, -1)});
}

/// Loads through an index that is right modulo 2^32, and whose sums may break their flags.
void Writer::speculatedAddress() {
  constexpr unsigned kWords = kWindowBytes / 4;
  Term base = window();
  Term bias = random.percent(50) ? operand(kWord, 0)
                                 : number(kWord, random.oneOf({INT32_MAX - 3, -4, INT32_MIN}));
  Term biased = binary("add", below(kWord, kWords / 2), bias);
  Term back = binary("sub", number(kWord, 0), bias);
  Term lead = number(kWord, random.below(kWords / 2));
  bool leadsFirst = random.percent(50);
  const char* extension = random.oneOf({"sext", "zext"});
  auto address = [&](std::string_view flag) {
    Guarded index{biased, number(kBool, 1)};
    for (Term addend : {leadsFirst ? lead : back, leadsFirst ? back : lead})
      index = flagged({"add", flag}, index, addend);
    return Guarded{offset(base, cast(extension, index.value, kLong), 4), index.holds};
  };
  for (unsigned count = random.between(1, 3); count > 0; --count) {
    Guarded pointer = address(random.oneOf({"", "nsw", "nuw"}));
    if (random.percent(50))
      keep(load(select(pointer.holds, pointer.value, base), 4, kWord));
    else
      keep(branchOn(pointer.holds, [&] { return load(pointer.value, 4, kWord); }, item_));
  }
  if (base.shape == kBuffer)
    return;
  // An `inbounds` pointer that may be far outside, and a plain twin that comes back.
  Term far = cast("sext", narrowOperand(kWord), kLong);
  Term inside = emit(base.shape, "getelementptr inbounds i8, $, $", {base, far});
  keep(load(select(binary("icmp ult", far, kWindowBytes), inside, base), 1, kByte));
  Term outside = emit(base.shape, "getelementptr i8, $, $", {base, far});
  Term home = binary("sub", cast("zext", lead, kLong), far);
  keep(load(emit(base.shape, "getelementptr i8, $, $", {outside, home}), 1, kByte));
}

} // namespace swell::fuzz
