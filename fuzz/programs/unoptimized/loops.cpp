// `for`, `while` and `do`, with their counters in memory.
#include "source_writer.h"

#include "support/bits.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

namespace swell::fuzz {
namespace {

/// For a whole nest. It keeps a program's run to some thousands of statements.
constexpr unsigned kMostTurns = 64;

bool holds(std::string_view predicate, uint64_t a, uint64_t b, unsigned bits) {
  uint64_t bias = predicate[0] == 's' ? uint64_t{1} << (bits - 1) : 0;
  a = (a + bias) & lowBits(bits);
  b = (b + bias) & lowBits(bits);
  return predicate == "ne"           ? a != b
         : predicate.ends_with("lt") ? a < b
         : predicate.ends_with("le") ? a <= b
         : predicate.ends_with("gt") ? a > b
                                     : a >= b;
}

} // namespace

struct SourceWriter::Count {
  Shape shape;
  uint64_t start;
  int step;
  std::string_view predicate;
  uint64_t bound;

  int64_t at(unsigned turn) const { return signExtend(start + int64_t{step} * turn, shape.bits); }
};

/// A counter whose test passes `tests` times and then fails. It may wrap on the way.
SourceWriter::Count SourceWriter::chooseCount(unsigned tests) {
  if (random.percent(50))
    return {kWord, 0, 1, random.oneOf({"slt", "slt", "ult", "ne"}), tests};
  while (true) {
    Count count{random.oneOf({kByte, kShort, kWord, kWord, kWord, kLong})};
    uint64_t half = uint64_t{1} << (count.shape.bits - 1);
    count.start =
        random.oneOf<uint64_t>({0, 0, 1, 5, tests, -uint64_t{tests / 2}, half - tests / 2});
    count.step = random.oneOf({1, 1, 1, 2, 3, -1, -1, -2, 60});
    count.predicate = random.oneOf({"ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"});
    count.bound = static_cast<uint64_t>(count.at(tests)) + random.below(5) - 2;
    unsigned passed = 0;
    while (passed <= tests &&
           holds(count.predicate, count.at(passed), count.bound, count.shape.bits))
      ++passed;
    if (passed == tests)
      return count;
  }
}

std::string SourceWriter::loopHint() {
  if (random.percent(20))
    return "";
  std::string hint =
      random.oneOf({"", "", "", "", "enable\"", "full\"", "disable\"", "count\", i32 "});
  if (hint.starts_with("count"))
    hint += std::to_string(random.oneOf({1, 2, 2, 3, 4, 8}));
  return ", !llvm.loop " +
         source_.table.loopNode(hint.empty() ? "" : "!\"llvm.loop.unroll." + hint);
}

/// Ends by going to `next`. Where variables must be destroyed, clang sends every way out through
/// one block, which then switches on where to go.
void SourceWriter::loopBody(Nesting inner, Label& next, Label& end, const Body& body,
                            bool isOrderly) {
  inner.leave = inner.repeat = nullptr;
  inner.isConverged &= isOrderly;
  inner.knowsLanes &= isOrderly;
  if (isOrderly || random.percent(60)) {
    if (!isOrderly) {
      inner.leave = [&] { jump(end); };
      inner.repeat = [&] { jump(next); };
    }
    body(inner);
    return jump(next);
  }
  Term slot = allocate("i32", 4);
  Label& cleanup = label("cleanup");
  Label& onward = label("cleanup.cont");
  auto leaveFor = [&](int destination) {
    write("store $, $, align 4", {number(kWord, destination), slot});
    jump(cleanup);
  };
  inner.leave = [&] { leaveFor(2); };
  inner.repeat = [&] { leaveFor(4); };
  body(inner);
  jumpStatement(inner);
  leaveFor(0);
  enter(cleanup);
  Label& never = label("unreachable");
  Label* targets[] = {&never, &onward, &end, &next};
  branch(fmt::format("switch $, label %{} [ i32 0, label %{} i32 2, label %{} i32 4, label %{} ]",
                     never.name, onward.name, end.name, next.name),
         {emit(kWord, "load i32, $, align 4", {slot})}, targets);
  enter(never);
  write("unreachable");
  enter(onward);
  jump(next);
}

void SourceWriter::loopStatement(const Nesting& nesting, unsigned turns,
                                 const std::function<Term()>& stays,
                                 const std::function<void()>& step, const Body& body,
                                 bool testsFirst) {
  Label& header = label(testsFirst ? "for.cond" : "do.body");
  Label& next = label(testsFirst ? "for.inc" : "do.cond");
  Label& end = label(testsFirst ? "for.end" : "do.end");
  Nesting inner = nesting;
  inner.turns *= std::max(turns, 1u);
  unsigned outerTurns = std::exchange(turns_, inner.turns);
  jump(header);
  enter(header);
  if (testsFirst) {
    Label& first = label("for.body");
    fork(stays(), first, end);
    enter(first);
  }
  loopBody(inner, next, end, body, random.percent(55));
  enter(next);
  step();
  Label* targets[] = {&header, &end};
  std::string hint = loopHint();
  if (testsFirst)
    branch("br label %" + header.name + hint, {}, std::span(targets).first(1));
  else
    branch(fmt::format("br $, label %{}, label %{}{}", header.name, end.name, hint), {stays()},
           targets);
  enter(end);
  turns_ = outerTurns;
}

/// Runs every turn.
void SourceWriter::simpleLoop(unsigned count, const std::function<void(Term)>& body) {
  Variable counter = newVariable(source_.table.scalar(kWord));
  counter.place.rights.isConstant = true;
  counter.range = {0, count - 1};
  assign(counter.place, number(kWord, 0));
  variables_.push_back(counter);
  Label& header = label("for.cond");
  Label& first = label("for.body");
  Label& end = label("for.end");
  unsigned outerTurns = std::exchange(turns_, turns_ * count);
  jump(header);
  enter(header);
  fork(binary("icmp slt", read(counter.place), count), first, end);
  enter(first);
  body(cast("sext", read(counter.place), kLong));
  assign(counter.place, binary("add nsw", read(counter.place), 1));
  Label* targets[] = {&header};
  branch("br label %" + header.name + loopHint(), {}, targets);
  enter(end);
  turns_ = outerTurns;
  variables_.pop_back();
  markLifetime(counter, "end");
}

/// The number of turns is fixed, though the compiler may not know it.
void SourceWriter::countedLoop(const Nesting& nesting, unsigned budget) {
  unsigned turns = random.oneOf({0, 1, 2, 2, 3, 3, 4, 4, 4, 7, 8, 12, 16, 37});
  turns = std::min(turns, kMostTurns / nesting.turns);
  bool testsFirst = turns == 0 || random.percent(80);
  Count count = chooseCount(turns - !testsFirst);
  if (!testsFirst)
    count.start -= count.step;
  Shape shape = count.shape;
  bool wraps = false;
  for (unsigned turn = 0; turn < turns; ++turn)
    wraps |= Whole{count.at(turn)} + count.step != count.at(turn + 1);
  Variable counter = newVariable(source_.table.scalar(shape));
  counter.place.rights.isConstant = true;
  int64_t ends[] = {count.at(0), count.at(std::max(turns, 1u) - 1)};
  if (!wraps && ends[0] == static_cast<int32_t>(ends[0]))
    counter.range = {std::min(ends[0], ends[1]), std::max(ends[0], ends[1])};
  auto perhapsHidden = [&](uint64_t value, unsigned chance) {
    Term known = number(shape, static_cast<int64_t>(value));
    return random.percent(chance) ? binary("xor", convert(hidden(0).value, shape), known) : known;
  };
  assign(counter.place, perhapsHidden(count.start, 8));
  variables_.push_back(counter);
  loopStatement(
      nesting, turns,
      [&] {
        Term now = read(counter.place);
        return binary(fmt::format("icmp {}", count.predicate), now, perhapsHidden(count.bound, 25));
      },
      [&] {
        const char* name = !wraps && random.percent(80) ? "add nsw" : "add";
        assign(counter.place, binary(name, read(counter.place), count.step));
      },
      [&](const Nesting& inner) { block(inner, budget); }, testsFirst);
  variables_.pop_back();
  if (random.percent(25))
    observe(read(counter.place));
  markLifetime(counter, "end");
}

/// Its start or its bound is data, or an outer counter.
void SourceWriter::boundedLoop(Nesting nesting, unsigned budget) {
  unsigned most =
      std::bit_floor(std::min(random.oneOf({4u, 4u, 8u, 16u}), kMostTurns / nesting.turns));
  nesting.isConverged = false;
  const SourceType& word = source_.table.scalar(kWord);
  Variable bound = newVariable(word);
  Variable counter = newVariable(word);
  auto data = [&] { return binary("and", leaf(kWord), most - 1); };
  bool descends = random.percent(20);
  Term low = random.percent(25) ? data() : number(kWord, 0);
  Term high = random.percent(85) ? data() : number(kWord, most - 1);
  assign(bound.place, descends ? low : high);
  assign(counter.place, descends ? high : low);
  counter.place.rights.isConstant = true;
  counter.range = {0, most - 1};
  variables_.push_back(counter);
  std::string predicate = descends ? random.oneOf({"icmp sgt", "icmp ugt", "icmp sge"})
                                   : random.oneOf({"icmp slt", "icmp slt", "icmp ult", "icmp sle"});
  int step = descends ? -1 : random.oneOf({1, 1, 1, 2, 3});
  loopStatement(
      nesting, most,
      [&] {
        Term now = read(counter.place);
        Term stays = binary(predicate, now, read(bound.place));
        return random.percent(85)
                   ? stays
                   : choice(stays, [&] { return test(0); }, [&] { return number(kBool, 0); });
      },
      [&] { assign(counter.place, binary("add nsw", read(counter.place), step)); },
      [&](const Nesting& inner) { block(inner, budget); });
  variables_.pop_back();
  if (random.percent(35))
    observe(read(counter.place));
  markLifetime(counter, "end");
  markLifetime(bound, "end");
}

/// A range-based `for`.
void SourceWriter::pointerLoop(const Nesting& nesting, unsigned budget) {
  auto array = findPlace([&](const SourceType& type, const Rights&) {
    return type.kind == SourceType::Array && type.length * nesting.turns <= kMostTurns;
  });
  if (!array)
    return countedLoop(nesting, budget);
  Variable cursor = referenceTo(element(*array, number(kLong, 0)));
  Term end = element(*array, number(kLong, array->type->length)).address;
  variables_.push_back(cursor);
  loopStatement(
      nesting, array->type->length,
      [&] {
        Term now = placeOf(cursor).address;
        return emit(kBool, random.percent(70) ? "icmp ne $, #" : "icmp ult $, #", {now, end});
      },
      [&] {
        Term next =
            emit(end.shape,
                 fmt::format("getelementptr inbounds nuw {}, $, i32 1", cursor.place.type->text),
                 {placeOf(cursor).address});
        write("store $, $", {next, cursor.place.address});
      },
      [&](const Nesting& inner) { block(inner, budget); });
  variables_.pop_back();
}

/// An accumulator in memory whose address does not change, and which the terms may alias.
void SourceWriter::reduction(const Nesting& nesting) {
  Place total = findPlace([](const SourceType& type, const Rights& rights) {
                  return type.kind == SourceType::Scalar && !rights.isConstant &&
                         rights.space != kStack && !(rights.isExclusive && rights.space == kFlat);
                }).value_or(checksum_);
  Variable reference = referenceTo(total);
  simpleLoop(std::min(random.oneOf({3u, 4u, 9u, 20u}), kMostTurns / nesting.turns), [&](Term) {
    cost_ += turns_;
    Term term = valueFor(*total.type, 1);
    Place place = placeOf(reference);
    assign(place, operate(read(place), term));
  });
}

} // namespace swell::fuzz
