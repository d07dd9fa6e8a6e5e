// Expressions that an instcombine would rewrite, and near misses of them.
#include "writer.h"

#include "support/bits.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace swell::fuzz {
namespace {

constexpr const char* kPredicates[] = {"eq",  "ne",  "ugt", "uge", "ult",
                                       "ule", "sgt", "sge", "slt", "sle"};

/// The same range among the 2^bits numbers from `least`, unless it goes round their end.
std::optional<Interval> readFrom(Interval range, Whole least, unsigned bits) {
  Whole count = Whole{1} << bits;
  Whole low = ((range.low - least) % count + count) % count + least;
  Whole high = low + (range.high - range.low);
  return high < least + count ? std::optional(Interval{low, high}) : std::nullopt;
}

/// Empty if the ends are too large to compute.
std::optional<Interval> apply(std::string_view name, Interval a, Interval b) {
  if (name == "add")
    return Interval{a.low + b.low, a.high + b.high};
  if (name == "sub")
    return Interval{a.low - b.high, a.high - b.low};
  if (name == "shl")
    b = {Whole{1} << b.low, Whole{1} << b.high};
  auto size = [](Interval range) { return static_cast<double>(std::max(-range.low, range.high)); };
  if (size(a) * size(b) > 0x1p100)
    return std::nullopt;
  auto [low, high] = std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
  return Interval{low, high};
}

} // namespace

Ranged Writer::fixed(Shape shape, int64_t value) {
  return {number(shape, value), {value, value}};
}

Ranged Writer::combine(std::string_view name, Ranged a, Ranged b) {
  unsigned bits = a.value.shape.bits;
  Whole count = Whole{1} << bits;
  std::string text(name);
  for (Whole least : {Whole{0}, -count / 2}) {
    auto x = readFrom(a.range, least, bits);
    auto y = readFrom(b.range, least, bits);
    auto result = x && y ? apply(name, *x, *y) : std::nullopt;
    if (result && result->low >= least && result->high < least + count &&
        random.percent(least ? 85 : 40))
      text += least ? " nsw" : " nuw";
  }
  auto range = apply(name, a.range, b.range);
  bool isKnown = range && range->high - range->low < count;
  return {binary(text, a.value, b.value), isKnown ? *range : Interval{0, count - 1}};
}

Shape Writer::algebraShape() {
  Shape shape = integerShape();
  return shape.bits < 8 || shape.bits > 64 || shape.count > 4 ? kWord : shape;
}

Term Writer::anyCompare(Term a, Term b) {
  return binary(fmt::format("icmp {}", random.among(kPredicates)), a, b);
}

Term Writer::smallConstant(Shape shape) {
  if (random.percent(25))
    return anyConstant(shape);
  int64_t power = static_cast<int64_t>(uint64_t{1} << random.below(std::min(shape.bits, 64u)));
  return number(shape, random.oneOf<int64_t>({0, 1, 1, -1, -1, 2, 3, 4, -4, 7, 255, power}));
}

Ranged Writer::rangedOperand(Shape shape) {
  unsigned width = random.between(1, shape.bits - 1);
  Whole count = Whole{1} << width;
  Term value = operand(shape, 0);
  switch (random.below(5)) {
  case 0:
    return {value, {0, (Whole{1} << shape.bits) - 1}};
  case 1:
    return {binary("ashr", value, shape.bits - width), {-count / 2, count / 2 - 1}};
  case 2:
    return {cast("sext", cast("trunc", value, shape.integer(width)), shape),
            {-count / 2, count / 2 - 1}};
  case 3:
    return {binary("lshr", value, shape.bits - width), {0, count - 1}};
  default:
    return {binary("and", value, lowBits(width)), {0, count - 1}};
  }
}

/// Sums and products with constants, and then a user for which their flags or range matter.
void Writer::affineChain() {
  Shape shape = algebraShape();
  Ranged first = rangedOperand(shape);
  Ranged value = first;
  for (unsigned steps = random.between(1, 4); steps > 0; --steps) {
    std::string_view name = random.oneOf({"add", "add", "add", "sub", "sub", "mul", "shl"});
    int64_t constant = random.percent(75) ? int64_t{random.below(25)} - 8
                                          : signExtend(random.integer(shape.bits), shape.bits);
    Ranged other = name == "shl"        ? fixed(shape, random.below(6))
                   : random.percent(70) ? fixed(shape, constant)
                   : random.percent(50) ? first
                                        : rangedOperand(shape);
    bool swaps = name != "shl" && random.percent(25);
    value = combine(name, swaps ? other : value, swaps ? value : other);
    if (random.percent(15))
      keep(value.value);
  }
  Whole end = random.oneOf({value.range.low, value.range.high, Whole{0}});
  end += int64_t{random.below(3)} - 1;
  switch (random.below(6)) {
  case 0:
    keep(anyCompare(value.value, number(shape, static_cast<int64_t>(end))));
    break;
  case 1:
    keep(anyCompare(value.value, combine("add", first, fixed(shape, random.below(4))).value));
    break;
  case 2:
    keep(cast(random.oneOf({"sext", "zext"}), value.value, shape.integer(64)));
    break;
  case 3: {
    std::string_view name = random.oneOf({"sdiv", "udiv", "srem", "urem", "ashr", "lshr"});
    keep(
        binary(name, value.value,
               name.ends_with("shr") ? random.below(6) : random.oneOf({1, 2, 4, 8, 64, 3, 6, -4})));
    break;
  }
  default:
    keep(value.value);
  }
}

Term Writer::treeOver(std::span<const Term> leaves, unsigned depth) {
  if (depth == 0 || random.percent(15))
    return random.among(leaves);
  Term a = treeOver(leaves, depth - 1);
  Shape shape = a.shape;
  unsigned amount = random.percent(50) ? random.oneOf({1u, 2u, 4u, shape.bits / 2, shape.bits - 1})
                                       : random.below(shape.bits);
  switch (random.below(16)) {
  case 0:
    return binary("xor", a, -1);
  case 1:
    return binary("sub", number(shape, 0), a);
  case 2:
  case 3:
    return binary(random.oneOf({"shl", "shl", "lshr", "ashr"}), a, amount);
  case 4: {
    Term narrow = cast("trunc", a, shape.integer(std::max(amount, 1u)));
    return cast(random.oneOf({"sext", "zext"}), narrow, shape);
  }
  case 5: {
    Term test = anyCompare(a, treeOver(leaves, depth - 1));
    if (random.percent(40))
      return cast(random.oneOf({"sext", "zext"}), test, shape);
    return emit(shape, "select $, $, $", {test, treeOver(leaves, depth - 1), random.among(leaves)});
  }
  case 6: {
    const char* name = random.oneOf({"smin", "smax", "umin", "umax"});
    return intrinsic(name, {a, treeOver(leaves, depth - 1)});
  }
  case 7: {
    const char* name = random.oneOf({"udiv", "urem", "sdiv", "srem"});
    return binary(name, a, int64_t{1} << std::min(amount, shape.bits - 2));
  }
  default: {
    const char* name = random.oneOf({"add", "add", "sub", "sub", "mul", "and", "and", "or", "xor"});
    Term b = treeOver(leaves, depth - 1);
    return random.percent(50) ? binary(name, a, b) : binary(name, b, a);
  }
  }
}

/// The leaves are few, so they cancel and absorb one another.
void Writer::identities() {
  Shape shape = algebraShape();
  Term a = operand(shape, 0);
  std::vector<Term> leaves = {a, a, operand(shape, 10), smallConstant(shape), smallConstant(shape)};
  if (random.percent(40))
    leaves.push_back(treeOver(leaves, 1));
  for (unsigned count = random.between(1, 2); count > 0; --count)
    keep(treeOver(leaves, random.between(2, 3)));
}

/// Compares of extended values, and several compares of one value.
void Writer::compareIdiom() {
  Shape shape = algebraShape();
  Shape narrow = shape.integer(random.oneOf({1u, shape.bits / 4, shape.bits / 2}));
  auto extended = [&] {
    Term value = cast("trunc", operand(shape, 0), narrow);
    return cast(random.oneOf({"sext", "zext"}), value, shape);
  };
  auto edge = [&] {
    int64_t power = int64_t{1} << (narrow.bits - random.below(2));
    int64_t centre = random.oneOf<int64_t>({0, 0, 2, power, -power});
    return number(shape, centre + random.below(3) - 1);
  };
  Term a = random.percent(70) ? extended() : operand(shape, 0);
  Term b = random.percent(30) ? extended() : edge();
  Term test = anyCompare(a, b);
  if (random.percent(50)) {
    Term left = random.percent(75) ? a : extended();
    Term other = anyCompare(left, random.percent(40) ? b : edge());
    unsigned way = random.below(6);
    test = way == 0   ? select(test, other, number(test.shape, 0))
           : way == 1 ? select(test, number(test.shape, 1), other)
                      : binary(random.oneOf({"and", "or", "xor", "icmp eq"}), test, other);
  }
  if (random.percent(25))
    test = binary("xor", test, 1);
  if (random.percent(25)) {
    Term bit = cast("zext", test, shape);
    test = anyCompare(bit, number(shape, random.below(2)));
  }
  keep(test);
}

/// Minimum, maximum, magnitude, clamps and rotations, as a source writes them.
void Writer::selectIdiom() {
  Shape shape = algebraShape();
  Term a = operand(shape, 0);
  Term b = random.percent(50) ? smallConstant(shape) : operand(shape, 0);
  auto either = [&](Term test, Term x, Term y) {
    return random.percent(50) ? select(test, x, y) : select(test, y, x);
  };
  switch (random.below(6)) {
  case 0: {
    Term test = anyCompare(a, number(shape, random.oneOf({0, 0, -1, 1})));
    keep(either(test, binary("sub", number(shape, 0), a), a));
    break;
  }
  case 1: {
    Term test = anyCompare(a, b);
    Term one = smallConstant(shape);
    Term chosen = either(test, one, smallConstant(shape));
    keep(treeOver(Terms{chosen, chosen, one, smallConstant(shape)}, 1));
    break;
  }
  case 2: {
    unsigned amount = random.between(1, shape.bits - 2);
    Term right = binary("lshr", a, shape.bits - amount - random.percent(20));
    Term left = binary("shl", a, amount);
    keep(binary(random.oneOf({"add", "or", "xor"}), left, right));
    break;
  }
  case 3: {
    Term test = anyCompare(a, b);
    Term inner = either(test, a, operand(shape));
    keep(either(test, inner, treeOver(Terms{a, b}, 1)));
    break;
  }
  default:
    for (unsigned count = random.between(1, 2); count > 0; --count, b = smallConstant(shape)) {
      Term bound = random.percent(15) ? binary("add", b, random.oneOf({-1, 1})) : b;
      a = either(anyCompare(a, bound), a, b);
    }
    keep(a);
  }
}

/// Operations with the constants that have identities, most of which fail for a zero or a NaN.
void Writer::floatIdentities() {
  Shape shape = floatShape();
  Term first = operand(shape, 25);
  Term value = first;
  for (unsigned steps = random.between(1, 3); steps > 0; --steps) {
    if (random.percent(30))
      value = random.percent(60) ? emit(shape, "fneg $", {value}) : intrinsic("fabs", {value});
    Term other = random.percent(20) ? first
                 : random.percent(20)
                     ? anyConstant(shape)
                     : real(shape, random.oneOf<double>({0, -0.0, 1, -1, 2, 0.5, 3, -4}));
    const char* name = random.oneOf({"fadd", "fsub", "fmul", "fdiv"});
    // An identity that is folded away need not flush its source.
    Term sources[] = {flushed(value), flushed(other)};
    bool swaps = random.percent(30);
    value = floatResult(binary(name, sources[swaps], sources[!swaps]));
  }
  keep(value);
}

/// Sums of products of small integers, which are exact however they are fused or ordered.
void Writer::contraction() {
  Shape shape = floatShape();
  shape = shape.kind == Shape::Bfloat ? Shape{Shape::Float, 32, shape.count} : shape;
  std::string flags = random.oneOf({" contract", " fast", " reassoc nsz"});
  auto withSign = [&](Term value) {
    value = random.percent(15) ? intrinsic("fabs", {value}) : value;
    return random.percent(30) ? emit(shape, "fneg $", {value}) : value;
  };
  auto small = [&] {
    if (random.percent(20))
      return real(shape, random.below(8));
    Shape source = random.percent(40) ? Shape{Shape::Float, 16, shape.count} : shape;
    return withSign(cast("fpext", cast("sitofp", operand(shape.integer(4)), source), shape));
  };
  Term total = small();
  for (unsigned count = random.between(1, 3); count > 0; --count) {
    Term factors[] = {small(), small()};
    if (random.percent(20)) {
      total = intrinsic("fmuladd", {factors[0], factors[1], total});
      continue;
    }
    Term terms[] = {withSign(total), withSign(binary("fmul" + flags, factors[0], factors[1]))};
    bool swaps = random.percent(50);
    total = binary(random.oneOf({"fadd", "fsub"}) + flags, terms[swaps], terms[!swaps]);
  }
  keep(cast("fptosi", total, shape.integer(32)));
}

/// A vector whose elements may be in different register files.
void Writer::assembleVector() {
  Shape shape = someShape();
  if (!shape.count || shape.count > 5)
    shape = random.oneOf({kShort, kWord}).times(2);
  Term vector = named(shape, "poison");
  for (unsigned i = 0; i < shape.count; ++i) {
    wantsUniform = random.percent(50);
    vector =
        emit(shape, "insertelement $, $, $", {vector, operand(shape.element()), number(kWord, i)});
  }
  keep(shape.isFloat() || random.percent(50)
           ? vector
           : convert(cast("bitcast", vector, kWord.integer(shape.totalBits())), kLong));
}

} // namespace swell::fuzz
