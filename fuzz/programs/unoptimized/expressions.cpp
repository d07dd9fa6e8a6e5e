// C's expressions. Anything less usual is borrowed from `Writer`, with loaded values as its pool.
#include "source_writer.h"

#include <algorithm>

#include <fmt/core.h>

namespace swell::fuzz {

Term SourceWriter::leaf(Shape shape) {
  if (random.percent(source_.constantShare))
    return shape.isFloat() ? anyConstant(shape) : smallConstant(shape);
  std::optional<Place> place;
  if (random.percent(75))
    place = findPlace([&](const SourceType& type, const Rights&) {
      return type.isNumber() && (type.kind == SourceType::Bool ? kBool : type.shape) == shape;
    });
  if (!place)
    place = findPlace([](const SourceType& type, const Rights&) { return type.isNumber(); });
  Term value = place ? read(*place) : item_;
  return shape == kBool && value.shape == kWord ? binary("icmp ne", value, 0)
                                                : convert(value, shape);
}

/// A narrow integer is promoted, and then cannot overflow.
Term SourceWriter::operate(Term a, Term b) {
  Shape shape = a.shape;
  if (shape.isFloat()) {
    a = flushed(a);
    b = flushed(b);
    return floatResult(
        binary(random.oneOf({"fadd", "fadd", "fsub", "fmul", "fmul", "fdiv"}), a, b));
  }
  std::string name = random.oneOf({"add", "add", "add", "sub", "mul", "and", "or", "xor", "xor"});
  if (shape.count || shape.bits >= 32)
    return binary(name, a, b);
  bool isSigned = shape != kBool && random.percent(50);
  a = cast(isSigned ? "sext" : "zext", a, kWord);
  b = cast(isSigned ? "sext" : "zext", b, kWord);
  if (name == "add" || name == "sub" || (name == "mul" && (isSigned || shape.bits < 16)))
    name += " nsw";
  Term result = binary(name, a, b);
  return shape == kBool ? binary("icmp ne", result, 0) : cast("trunc", result, shape);
}

Term SourceWriter::choice(Term test, const std::function<Term()>& taken,
                          const std::function<Term()>& other) {
  Label& first = label("cond.true");
  Label& second = label("cond.false");
  Label& end = label("cond.end");
  fork(test, first, second);
  enter(first);
  Term a = taken();
  jump(end);
  enter(second);
  Term b = other();
  jump(end);
  enter(end);
  return emit(a.shape,
              fmt::format("phi {} [ #, %{} ], [ #, %{} ]", a.shape.text(), end.edges[0].source,
                          end.edges[1].source),
              {a, b});
}

Term SourceWriter::test(unsigned depth) {
  unsigned way = random.below(depth ? 10 : 7);
  if (way == 0)
    return leaf(kBool);
  if (way == 1)
    return invariantTest();
  if (way < 4) {
    Term word = leaf(kWord);
    Term bits = binary("and", word, random.oneOf({1, 2, 3, 4, 0x11}));
    return binary(random.oneOf({"icmp eq", "icmp ne"}), bits, 0);
  }
  if (way < 7) {
    Shape shape = random.percent(60) ? kWord : random.among(source_.scalars)->shape.element();
    Term sides[] = {flushed(expression(shape, depth / 2)), flushed(leaf(shape))};
    return shape.isFloat()
               ? binary(random.oneOf({"fcmp olt", "fcmp oge", "fcmp une"}), sides[0], sides[1])
               : anyCompare(sides[0], sides[1]);
  }
  Term left = test(depth - 1);
  if (way == 7)
    return binary("xor", left, 1);
  bool isAnd = way == 8;
  Label& right = label(isAnd ? "land.rhs" : "lor.rhs");
  Label& end = label(isAnd ? "land.end" : "lor.end");
  fork(left, isAnd ? right : end, isAnd ? end : right);
  enter(right);
  Term second = test(depth - 1);
  jump(end);
  enter(end);
  return emit(kBool,
              fmt::format("phi i1 [ {}, %{} ], [ #, %{} ]", !isAnd, end.edges[0].source,
                          end.edges[1].source),
              {second});
}

/// Uniform, and the same in every iteration of a loop.
Term SourceWriter::invariantTest() {
  Term word = isKernel_ ? named(kWord, "%second") : hidden(random.below(16)).value;
  return binary("icmp ne", binary("and", word, 1 << random.below(4)), 0);
}

/// Returns the last value that `write` adds to the pool, and observes those that it leaves unused.
Term SourceWriter::borrow(const std::function<void()>& write, bool needsWindows) {
  // A pool of constants, once they are propagated, tests the folding of every operation.
  bool isConstant = random.percent(15);
  std::vector<Term> values;
  for (unsigned count = random.between(2, 3); count > 0; --count) {
    const SourceType& type = *random.among(source_.scalars);
    Shape shape = type.kind == SourceType::Bool ? kBool : type.shape;
    Term value = isConstant ? anyConstant(shape) : leaf(shape);
    if (textOf(value)[0] != '%') {
      Place temporary = newVariable(type, false).place;
      assign(temporary, value);
      value = read(temporary);
    }
    values.push_back(value);
  }
  for (size_t i = 0; needsWindows && i < windowSlots_.size(); ++i)
    values.push_back(emit(windowSpaces_[i], fmt::format("load {}, $", windowSpaces_[i].text()),
                          {windowSlots_[i]}));
  pool.clear();
  for (Term value : values)
    keep(value);
  uint32_t newest = pool.back().id;
  wantsUniform = random.percent(style_.uniformShare);
  write();
  Pool results = pool;
  std::erase_if(results, [&](Term term) { return term.id <= newest || term.shape.isPointer(); });
  if (results.empty())
    return values[0];
  for (Term result : std::span(results).first(results.size() - 1))
    if (isUnused(result))
      observe(result);
  return results.back();
}

Term SourceWriter::borrowOperation() {
  constexpr void (Writer::* kWithWindows[])() = {
      &Writer::loadWindow, &Writer::storeWindow,      &Writer::atomic,   &Writer::floatAtomic,
      &Writer::aggregate,  &Writer::comparePointers,  &Writer::transfer, &Writer::deriveWindow,
      &Writer::neighbours, &Writer::speculatedAddress};
  auto operation = random.among(style_.operations);
  bool needsWindows = std::ranges::count(kWithWindows, operation) != 0;
  if (random.percent(40) || (needsWindows && !isKernel_)) {
    operation = random.oneOf({&Writer::affineChain, &Writer::affineChain, &Writer::identities,
                              &Writer::identities, &Writer::compareIdiom, &Writer::selectIdiom});
    needsWindows = false;
  }
  cost_ += 2 * turns_;
  return borrow([&] { (this->*operation)(); }, needsWindows);
}

Term SourceWriter::expression(Shape shape, unsigned depth) {
  if (depth == 0)
    return leaf(shape);
  if (shape == kBool)
    return test(depth);
  auto part = [&] { return expression(shape, depth - 1); };
  switch (random.below(12)) {
  case 0:
    return choice(test(depth - 1), part, part);
  case 1:
  case 2:
    return convert(borrowOperation(), shape);
  case 3:
  case 4:
    if (auto result = callHelper())
      return convert(*result, shape);
    [[fallthrough]];
  case 5:
    return part();
  default: {
    Term a = part();
    return operate(a, part());
  }
  }
}

/// Not an aggregate.
Term SourceWriter::valueFor(const SourceType& type, unsigned depth) {
  if (type.kind != SourceType::Pointer)
    return expression(type.kind == SourceType::Bool ? kBool : type.shape, depth);
  auto target = [&] {
    auto place = findPlace([&](const SourceType& other, const Rights& rights) {
      return &other == type.members[0] && rights.isImmortal;
    });
    return addressIn(kFlat, place.value());
  };
  return depth > 0 && random.percent(30) ? choice(test(0), target, target) : target();
}

} // namespace swell::fuzz
