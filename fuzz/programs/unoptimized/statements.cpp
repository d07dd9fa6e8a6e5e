// C's statements, but for its loops.
#include "source_writer.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

namespace swell::fuzz {
namespace {

bool isWritableAggregate(const SourceType& type, const Rights& rights) {
  return type.isAggregate() && !rights.isConstant;
}

} // namespace

Label& SourceWriter::label(std::string_view name) {
  Label& fresh = Writer::label();
  fresh.name.replace(0, 1, name);
  return fresh;
}

void SourceWriter::enter(Label& label) {
  Pool none;
  place(label, 0, &none);
}

void SourceWriter::declare() {
  if (random.percent(20)) {
    if (auto place = findPlace([](const SourceType&, const Rights&) { return true; })) {
      if (source_.isFlat) {
        place->address = addressIn(kFlat, *place);
        place->rights.space = kFlat;
      }
      return variables_.push_back(referenceTo(*place));
    }
  }
  bool isScalar = turns_ > 8 || random.percent(50);
  Variable variable = newVariable(*random.among(isScalar ? source_.scalars : source_.types));
  initialize(variable.place);
  variables_.push_back(variable);
}

/// `x = e` or `x += e`.
void SourceWriter::update() {
  Place place = writableNumber();
  Term value = valueFor(*place.type, random.between(1, 2));
  assign(place, random.percent(60) ? operate(read(place), value) : value);
}

/// A store that is dead, unless what comes between reads it.
void SourceWriter::overwrite() {
  Place place = writableNumber();
  assign(place, valueFor(*place.type, 0));
  if (random.percent(60))
    random.percent(50) ? update() : observe(expression(kWord, 1));
  Label* end = random.percent(30) ? &label("if.end") : nullptr;
  if (end) {
    Label& then = label("if.then");
    fork(test(0), then, *end);
    enter(then);
  }
  assign(place, valueFor(*place.type, 1));
  if (end) {
    jump(*end);
    enter(*end);
  }
}

void SourceWriter::assignAggregate() {
  auto to = findPlace([](const SourceType& type, const Rights& rights) {
    return !type.isNumber() && !rights.isConstant;
  });
  if (!to)
    return;
  const SourceType& type = *to->type;
  if (type.kind == SourceType::Pointer)
    return assign(*to, valueFor(type, 1));
  cost_ += turns_ * type.bytes / 16;
  if (!type.hasPointers && random.percent(20))
    return fill(*to);
  Place from =
      findPlace([&](const SourceType& other, const Rights&) { return &other == &type; }).value();
  if (from.rights.isConstant || random.percent(75))
    return copyObject(*to, from);
  Variable swapped = newVariable(type);
  copyObject(swapped.place, *to);
  copyObject(*to, from);
  copyObject(from, swapped.place);
  markLifetime(swapped, "end");
}

/// A first-class aggregate.
void SourceWriter::changeMembers() {
  auto place = findPlace([](const SourceType& type, const Rights& rights) {
    return isWritableAggregate(type, rights) && type.bytes <= 48;
  });
  if (!place)
    return;
  const std::string& text = place->type->text;
  auto somePart = [&](std::string& path) {
    const SourceType* type = place->type;
    while (type->isAggregate()) {
      bool isArray = type->kind == SourceType::Array;
      unsigned index = random.below(isArray ? type->length : type->members.size());
      path += fmt::format(", {}", index);
      type = type->members[isArray ? 0 : index];
    }
    return type;
  };
  Term whole = read(*place);
  std::string path;
  const SourceType& part = *somePart(path);
  Term value = withoutNan(valueFor(part, 1));
  value = part.kind == SourceType::Bool ? cast("zext", value, kByte) : value;
  Term changed = emit({}, fmt::format("insertvalue {} #, ${}", text, path), {whole, value});
  if (random.percent(30))
    changed = emit({}, fmt::format("select $, {0} #, {0} #", text), {test(0), changed, whole});
  path.clear();
  Shape shape = somePart(path)->shape;
  observe(emit(shape, fmt::format("extractvalue {} #{}", text, path), {changed}));
  assign(*place, changed);
}

/// `memmove` within an array.
void SourceWriter::moveElements() {
  auto array = findPlace([](const SourceType& type, const Rights& rights) {
    return type.kind == SourceType::Array && !rights.isConstant && type.length > 1;
  });
  if (!array)
    return;
  unsigned count = random.between(1, array->type->length - 1);
  unsigned starts = array->type->length - count + 1;
  Place ends[] = {element(*array, subscript(starts)), element(*array, subscript(starts))};
  cost_ += turns_ * array->type->bytes / 8;
  copy("memmove", ends[0].address, ends[1].address, number(kWord, count * ends[0].type->bytes));
}

/// Accesses as through a union, which cut across members.
void SourceWriter::pun() {
  auto place = findPlace([](const SourceType& type, const Rights& rights) {
    return type.takesAnyBits && !rights.isConstant && type.bytes > 1;
  });
  if (!place)
    return;
  unsigned room = place->type->bytes;
  for (unsigned count = random.between(1, 3); count > 0; --count) {
    Shape shape = random.oneOf(
        {kByte, kShort, kWord, kWord, kLong, kShort.times(2), kWord.times(2), kWord.times(3)});
    shape = shape.totalBits() / 8 > room ? kByte : shape;
    unsigned step = 1 << random.below(4);
    Term index = subscript((room - shape.totalBits() / 8) / step + 1);
    Term address = offset(place->address, index, step);
    std::string suffix = fmt::format(", align {}", std::min(step, place->type->alignment));
    if (source_.hasTbaa)
      suffix +=
          ", !tbaa " + source_.table.node(fmt::format("{0}, {0}, i64 0", source_.table.charNode()));
    if (random.percent(50))
      observe(emit(shape, fmt::format("load {}, ${}", shape.text(), suffix), {address}));
    else
      write("store $, $" + suffix, {leaf(shape), address});
  }
}

/// Reads another work-item's part of `@shared` between two barriers, and changes its own.
void SourceWriter::readNeighbour() {
  auto isNumber = [](const SourceType& type, const Rights&) { return type.isNumber(); };
  auto synchronize = [&] { random.percent(50) ? barrier() : void(call({}, "@synchronize", {})); };
  Variable shared = *std::ranges::find(variables_, Variable::PerItem, &Variable::kind);
  // One seed gives one path, so the part that is read is the part that is written.
  uint64_t seed = random.bits();
  auto partOf = [&](const Place& whole) {
    Random saved = std::exchange(random, Random(seed));
    ++openSubscripts_;
    Place part = descend(whole, isNumber);
    --openSubscripts_;
    random = saved;
    return part;
  };
  Place own = partOf(placeOf(shared));
  assign(own, valueFor(*own.type, 1));
  Term other = random.percent(30)   ? number(kWord, random.below(style_.trial.block))
               : random.percent(50) ? binary("xor", item_, random.below(4))
                                    : binary("urem", leaf(kWord), style_.trial.block);
  Place theirs = shared.place;
  theirs.address =
      emit(theirs.address.shape, fmt::format("getelementptr inbounds {}, $, $", theirs.type->text),
           {theirs.address, other});
  synchronize();
  observe(read(partOf(theirs)));
  synchronize();
}

void SourceWriter::simpleStatement(const Nesting& nesting) {
  cost_ += turns_;
  switch (random.below(20)) {
  case 0:
  case 1:
    return declare();
  case 2:
  case 3:
    return assignAggregate();
  case 4:
    return overwrite();
  case 5:
    return random.percent(50) ? changeMembers() : moveElements();
  case 6:
    return pun();
  case 7:
    return observe(borrowOperation());
  case 8:
  case 9:
  case 10:
    if (auto result = callHelper())
      observe(*result);
    return;
  case 11:
  case 12:
    return jumpStatement(nesting);
  case 13:
  case 14:
    if (nesting.isConverged)
      return readNeighbour();
    [[fallthrough]];
  case 15:
    if (nesting.knowsLanes && random.percent(50))
      return observe(borrow([&] { readLanes(nesting.isConverged, random.below(16)); }, false));
    return observe(expression(kWord, 1));
  default:
    return update();
  }
}

/// A `break`, a `continue` or a `return`, under a condition.
void SourceWriter::jumpStatement(const Nesting& nesting) {
  std::vector<std::function<void()>> jumps = {nesting.leave, nesting.repeat};
  if (exit_ && random.percent(40))
    jumps.emplace_back([&] {
      if (result_)
        initialize(*result_);
      jump(*exit_);
    });
  std::erase(jumps, nullptr);
  if (jumps.empty())
    return update();
  Label& then = label("if.then");
  Label& end = label("if.end");
  fork(test(1), then, end);
  enter(then);
  if (random.percent(40))
    update();
  random.among(jumps)();
  enter(end);
}

void SourceWriter::ifStatement(const Nesting& nesting, unsigned budget) {
  Nesting inner = nesting;
  bool isInvariant = random.percent(nesting.turns > 1 ? 30 : 10);
  inner.isConverged &= isInvariant;
  Label& then = label("if.then");
  Label& end = label("if.end");
  Label& otherwise = random.percent(50) ? label("if.else") : end;
  fork(isInvariant ? invariantTest() : test(2), then, otherwise);
  for (Label* arm : {&then, &otherwise}) {
    enter(*arm);
    if (arm == &end)
      return;
    block(inner, &otherwise == &end ? budget : budget / 2);
    jump(end);
  }
  enter(end);
}

void SourceWriter::switchStatement(const Nesting& nesting, unsigned budget) {
  Label& end = label("sw.epilog");
  std::vector<Label*> cases(random.between(2, 4));
  for (Label*& each : cases)
    each = &label("sw.bb");
  Term selector = leaf(kWord);
  selector = random.percent(70) ? binary("and", selector, 7) : binary("srem", selector, 5);
  std::vector<Label*> targets = {random.percent(50) ? &end : cases.back()};
  std::string text = fmt::format("switch $, label %{} [", targets[0]->name);
  for (int value = random.oneOf({0, 0, 1, -2}); value < 7; value += random.between(1, 2)) {
    targets.push_back(random.among(cases));
    text += fmt::format(" i32 {}, label %{}", value, targets.back()->name);
  }
  branch(text + " ]", {selector}, targets);
  Nesting inner{[&] { jump(end); }, nesting.repeat, nesting.turns};
  // Cases that only choose a constant can become a table.
  Variable table = newVariable(source_.table.scalar(kWord), false);
  bool isTable = random.percent(30) && targets[0] != &end;
  for (size_t i = 0; i < cases.size(); ++i) {
    enter(*cases[i]);
    if (isTable)
      assign(table.place, smallConstant(kWord));
    else
      block(inner, budget / cases.size());
    jump(i + 1 < cases.size() && random.percent(25) ? *cases[i + 1] : end);
  }
  enter(end);
  if (isTable)
    observe(read(table.place));
}

void SourceWriter::statements(const Nesting& nesting, unsigned budget) {
  unsigned outerTurns = std::exchange(turns_, nesting.turns);
  for (unsigned count = random.oneOf({budget ? 0 : 1, 1, 1, 2}); count > 0; --count)
    simpleStatement(nesting);
  while (budget > 0) {
    unsigned share = random.between(1, budget);
    budget -= share--;
    unsigned way = random.below(12);
    way < 3    ? ifStatement(nesting, share)
    : way == 3 ? switchStatement(nesting, share)
    : way == 4 ? pointerLoop(nesting, share)
    : way == 5 ? reduction(nesting)
    : way < 8  ? boundedLoop(nesting, share)
               : countedLoop(nesting, share);
    if (random.percent(60))
      simpleStatement(nesting);
  }
  turns_ = outerTurns;
}

void SourceWriter::block(const Nesting& nesting, unsigned budget) {
  size_t outer = variables_.size();
  statements(nesting, budget);
  while (variables_.size() > outer) {
    Variable variable = variables_.back();
    if (random.percent(70))
      observe(read(descend(placeOf(variable),
                           [](const SourceType& type, const Rights&) { return type.isNumber(); })));
    markLifetime(variable, "end");
    variables_.pop_back();
  }
}

} // namespace swell::fuzz
