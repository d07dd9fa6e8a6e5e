// Variables, the paths to their parts, and the accesses to those.
#include "source_writer.h"

#include <algorithm>

#include <fmt/core.h>

namespace swell::fuzz {
namespace {

constexpr Rights kPointeeRights{.space = kFlat, .isImmortal = true};
/// A longer array is visited by a loop.
constexpr unsigned kLongestWrittenOut = 3;

template <class Wanted>
bool contains(const SourceType& type, const Rights& rights, const Wanted& wanted) {
  return wanted(type, rights) || std::ranges::any_of(type.members, [&](const SourceType* member) {
           return contains(*member, type.kind == SourceType::Pointer ? kPointeeRights : rights,
                           wanted);
         });
}

} // namespace

Term SourceWriter::allocate(const std::string& type, unsigned alignment, Term* alloca) {
  Term slot =
      emitAtEntry(kStack, fmt::format("alloca {}, align {}, addrspace(5)", type, alignment));
  if (alloca)
    *alloca = slot;
  return source_.isFlat ? emitAtEntry(kFlat, fmt::format("addrspacecast ptr addrspace(5) {} to ptr",
                                                         textOf(slot)))
                        : slot;
}

Variable SourceWriter::newVariable(const SourceType& type, bool mayHaveLifetime) {
  Term alloca;
  Term address = allocate(type.text, type.alignment, &alloca);
  Variable variable{.place = {.type = &type,
                              .address = address,
                              .rights = {address.shape, address.id, false, true},
                              .mayHoldNan = !type.isAggregate()},
                    .alloca = alloca,
                    .hasLifetime = mayHaveLifetime && source_.hasLifetimes};
  markLifetime(variable, "start");
  return variable;
}

Variable SourceWriter::referenceTo(const Place& place) {
  Term slot = allocate(place.address.shape.text(), 8);
  write("store $, $", {place.address, slot});
  return {{place.type, slot, place.rights}, Variable::Reference};
}

void SourceWriter::markLifetime(const Variable& variable, std::string_view end) {
  if (variable.hasLifetime && variable.alloca)
    call({}, fmt::format("@llvm.lifetime.{}.p5", end), {*variable.alloca});
}

Place SourceWriter::placeOf(const Variable& variable) {
  Place place = variable.place;
  Shape space = place.rights.space;
  if (variable.kind == Variable::Reference)
    place.address = emit(space, fmt::format("load {}, $", space.text()), {place.address});
  if (variable.kind == Variable::PerItem)
    place.address = emit(space, fmt::format("getelementptr inbounds {}, $, $", place.type->text),
                         {place.address, cast("zext", item_, kLong)});
  return place;
}

Place SourceWriter::member(const Place& place, unsigned index) {
  const SourceType& type = *place.type;
  Term address =
      emit(place.address.shape,
           fmt::format("getelementptr inbounds nuw {}, $, i32 0, i32 {}", type.text, index),
           {place.address});
  return {type.members[index], address, place.rights, place.tbaaBase ? place.tbaaBase : &type,
          place.tbaaOffset + type.offsets[index]};
}

Place SourceWriter::element(const Place& place, Term index) {
  const SourceType& type = *place.type;
  std::string pattern =
      random.percent(70)
          ? fmt::format("getelementptr inbounds {}, $, i64 0, $", type.text)
          : fmt::format("getelementptr {}{}, $, $",
                        random.oneOf({"", "inbounds ", "inbounds nuw "}), type.members[0]->text);
  return {type.members[0], emit(place.address.shape, pattern, {place.address, index}),
          place.rights};
}

Place SourceWriter::pointee(const Place& place) {
  return {place.type->members[0], read(place), kPointeeRights};
}

/// A uniform number that the compiler cannot know.
Ranged SourceWriter::hidden(int64_t value) {
  Term zero = binary("ashr", call(kWord, "@llvm.amdgcn.workgroup.id.x", {}), 5);
  return {binary("xor", zero, value), {value, value}};
}

Ranged SourceWriter::counterValue(const Variable& counter) {
  Term value = read(placeOf(counter));
  return {cast(value.shape == kLong ? "trunc" : "sext", value, kWord),
          counter.range.value_or(Interval{0, UINT32_MAX})};
}

/// A sum of multiples of counters. Its parts may be huge and cancel.
Term SourceWriter::affineIndex(unsigned length) {
  std::vector<Ranged> terms;
  Interval sum{0, 0};
  for (const Variable& counter : std::vector(variables_.rbegin(), variables_.rend())) {
    int factor = random.oneOf({1, 1, 1, 1, 2, 3, 4, -1});
    if (!counter.range || random.percent(20) ||
        sum.high - sum.low + (counter.range->high - counter.range->low) * std::abs(factor) >=
            length)
      continue;
    Ranged term = counterValue(counter);
    terms.push_back(factor == 1   ? term
                    : factor == 4 ? combine("shl", term, fixed(kWord, 2))
                                  : combine("mul", term, fixed(kWord, factor)));
    sum = {sum.low + terms.back().range.low, sum.high + terms.back().range.high};
  }
  auto start = static_cast<int64_t>(random.below(length - (sum.high - sum.low)) - sum.low);
  if (start != 0 || terms.empty())
    terms.push_back(fixed(kWord, start));
  if (random.percent(10)) {
    int64_t huge = random.oneOf<int64_t>({INT32_MAX, INT32_MIN, 0, 5000});
    huge += int64_t{random.below(41)} - 20;
    terms.push_back(hidden(huge));
    terms.push_back(random.percent(50) ? hidden(-huge) : fixed(kWord, -huge));
  }
  std::ranges::rotate(terms, terms.begin() + random.below(terms.size()));
  Ranged total = terms[0];
  for (const Ranged& term : std::span(terms).subspan(1))
    total = combine("add", total, term);
  return total.value;
}

Term SourceWriter::subscript(unsigned length) {
  Term index;
  if (openSubscripts_ > 0 || random.percent(85)) {
    index = affineIndex(length);
  } else {
    ++openSubscripts_;
    index = leaf(kWord);
    --openSubscripts_;
    index = random.percent(50) ? binary("urem", index, length)
                               : binary("and", index, std::bit_floor(length) - 1);
  }
  if (textOf(index)[0] != '%')
    return named(kLong, textOf(index));
  return random.percent(15)
             ? index
             : cast(random.oneOf({"sext", "sext", "zext", "zext nneg"}), index, kLong);
}

/// Favours recent variables.
std::optional<Place> SourceWriter::findPlace(const Wanted& wanted) {
  std::vector<Variable> candidates = variables_;
  std::erase_if(candidates, [&](const Variable& variable) {
    return !contains(*variable.place.type, variable.place.rights, wanted);
  });
  if (candidates.empty())
    return std::nullopt;
  size_t reach = random.percent(40) ? std::min<size_t>(3, candidates.size()) : candidates.size();
  return descend(placeOf(candidates.rbegin()[random.below(reach)]), wanted);
}

Place SourceWriter::descend(Place place, const Wanted& wanted) {
  while (true) {
    const SourceType& type = *place.type;
    bool isPointer = type.kind == SourceType::Pointer;
    std::vector<unsigned> ways;
    for (unsigned i = 0; i < type.members.size(); ++i)
      if (contains(*type.members[i], isPointer ? kPointeeRights : place.rights, wanted))
        ways.push_back(i);
    if (ways.empty() || (wanted(type, place.rights) && random.percent(50)))
      return place;
    place = isPointer                        ? pointee(place)
            : type.kind == SourceType::Array ? element(place, subscript(type.length))
                                             : member(place, random.among(ways));
  }
}

Place SourceWriter::writableNumber() {
  return findPlace([](const SourceType& type, const Rights& rights) {
           return type.isNumber() && !rights.isConstant;
         })
      .value_or(checksum_);
}

std::string SourceWriter::accessSuffix(const Place& place) {
  std::string text = fmt::format(", align {}", place.type->alignment);
  if (source_.hasTbaa && !place.type->isAggregate())
    text += ", !tbaa " + source_.table.node(fmt::format(
                             "{}, {}, i64 {}", (place.tbaaBase ? place.tbaaBase : place.type)->tbaa,
                             place.type->tbaa, place.tbaaOffset));
  return text;
}

/// An aggregate's term has no shape.
Term SourceWriter::read(const Place& place) {
  const SourceType& type = *place.type;
  std::string pattern = fmt::format("load {}{}, ${}", random.below(300) == 0 ? "volatile " : "",
                                    type.text, accessSuffix(place));
  if (type.kind != SourceType::Bool)
    return emit(type.shape, pattern, {place.address});
  if (source_.hasTbaa)
    pattern += fmt::format(", !range {}, !noundef !0", source_.table.node("i8 0, i8 2"));
  Term byte = emit(kByte, pattern, {place.address});
  return random.percent(25) ? binary("icmp ne", byte, 0)
                            : cast(random.oneOf({"trunc", "trunc nuw"}), byte, kBool);
}

void SourceWriter::assign(const Place& place, Term value) {
  const SourceType& type = *place.type;
  if (type.kind == SourceType::Bool)
    value = cast("zext", value, kByte);
  if (type.kind == SourceType::Scalar && !place.mayHoldNan)
    value = withoutNan(value);
  write(fmt::format("store {} #, ${}", type.text, accessSuffix(place)), {value, place.address});
}

Term SourceWriter::addressIn(Shape space, const Place& place) {
  return cast("addrspacecast", place.address, space);
}

/// The two are the same object, or do not overlap.
void SourceWriter::copyObject(const Place& to, const Place& from) {
  const SourceType& type = *to.type;
  if (!type.isAggregate() || (type.bytes <= 32 && random.percent(25)))
    return assign(to, read(from));
  std::string name = fmt::format("@llvm.{}.{}.{}.i64", random.percent(85) ? "memcpy" : "memmove",
                                 to.address.shape.suffix(), from.address.shape.suffix());
  style_.declarations.insert(fmt::format("declare void {}({}, {}, i64, i1)\n", name,
                                         to.address.shape.text(), from.address.shape.text()));
  write(fmt::format("call void {0}({1} align {3} #, {2} align {3} #, i64 {4}, i1 false)", name,
                    to.address.shape.text(), from.address.shape.text(), type.alignment, type.bytes),
        {to.address, from.address});
}

/// With `memset`. The object has no pointers.
void SourceWriter::fill(const Place& place) {
  Term byte = place.type->takesAnyBits ? leaf(kByte) : number(kByte, 0);
  copy("memset", place.address, byte, number(kWord, place.type->bytes));
}

void SourceWriter::forEachLeaf(const Place& place, const std::function<void(const Place&)>& visit) {
  const SourceType& type = *place.type;
  if (!type.isAggregate())
    return visit(place);
  if (type.kind == SourceType::Struct) {
    for (unsigned i = 0; i < type.members.size(); ++i)
      forEachLeaf(member(place, i), visit);
  } else if (type.length > kLongestWrittenOut || type.members[0]->isAggregate()) {
    simpleLoop(type.length, [&](Term index) { forEachLeaf(element(place, index), visit); });
  } else {
    for (unsigned i = 0; i < type.length; ++i)
      visit(element(place, number(kLong, i)));
  }
}

/// `place` is not yet among the variables.
void SourceWriter::initialize(const Place& place) {
  const SourceType& type = *place.type;
  cost_ += turns_ * (1 + type.bytes / 8);
  if (type.isAggregate() && random.percent(70)) {
    if (auto from =
            findPlace([&](const SourceType& other, const Rights&) { return &other == &type; }))
      return copyObject(place, *from);
    if (!type.hasPointers && random.percent(50))
      return fill(place);
  }
  forEachLeaf(place, [&](const Place& part) {
    assign(part, valueFor(*part.type, type.isAggregate() ? 0 : 1));
  });
}

void SourceWriter::observe(Term value) {
  if (value.shape.isPointer())
    return;
  value = cast("bitcast", withoutNan(value), value.shape.integer());
  if (value.shape.count)
    value = cast("bitcast", value, kWord.integer(value.shape.totalBits()));
  while (value.shape.bits > 32) {
    unsigned half = (value.shape.bits + 1) / 2;
    value = cast("trunc", binary("add", value, binary("lshr", value, half)), kWord.integer(half));
  }
  value = cast("zext", value, kWord);
  assign(checksum_, binary("add", binary("mul", read(checksum_), 31), value));
}

void SourceWriter::observe(const Place& place) {
  cost_ += turns_ * (1 + place.type->bytes / 8);
  forEachLeaf(place, [&](const Place& part) {
    observe(
        read(descend(part, [](const SourceType& type, const Rights&) { return type.isNumber(); })));
  });
}

} // namespace swell::fuzz
