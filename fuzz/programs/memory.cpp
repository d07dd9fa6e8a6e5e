// Accesses to the input, to windows in every address space, and to the output.
// Every pointer in the pool is the start of a window, all of whose bytes are defined.
#include "writer.h"

#include "support/bits.h"

#include <algorithm>

#include <fmt/core.h>

namespace swell::fuzz {
namespace {

/// The type that holds a value in memory with no bits of padding.
Shape inMemory(Shape shape) {
  shape.bits = shape.count ? std::max(std::bit_ceil(shape.bits), 8u) : alignUp(shape.bits, 8);
  return shape;
}

unsigned bytesOf(Shape shape) {
  return inMemory(shape).totalBits() / 8;
}

unsigned chooseAlignment(Random& random, Shape shape) {
  unsigned natural = std::min(std::bit_ceil(bytesOf(shape)), 16u);
  return random.percent(70) ? natural : 1 << random.below(5);
}

} // namespace

Term Writer::window(Shape space) {
  Pool candidates = pool;
  std::erase_if(candidates, [&](Term term) {
    return space.isPointer() ? term.shape != space : !term.shape.isPointer();
  });
  return choose(candidates);
}

Term Writer::offset(Term base, Term index, unsigned stride) {
  const char* flags = random.oneOf({"", "inbounds ", "inbounds ", "inbounds nuw "});
  return emit(base.shape, fmt::format("getelementptr {}[{} x i8], $, $", flags, stride),
              {base, index});
}

Term Writer::offset(Term base, int64_t bytes) {
  if (bytes == 0)
    return base;
  return bytes > 0 ? offset(base, number(kWord, bytes), 1)
                   : emit(base.shape, "getelementptr i8, $, $", {base, number(kWord, bytes)});
}

/// An address of `bytes` bytes among the `room` at `base`.
Term Writer::within(Term base, unsigned room, unsigned bytes, unsigned alignment) {
  unsigned places = (room - bytes) / alignment + 1;
  if (random.percent(50))
    return offset(base, alignment * random.below(places));
  unsigned span = std::min(std::bit_floor(random.between(1, places)), 128u);
  int64_t fixed = alignment * random.below(places - span + 1);
  Shape indexShape = random.oneOf({kWord, kWord, kWord, kLong, kShort, kByte});
  Term index = below(indexShape, span);
  if (random.percent(20)) {
    int64_t beyond = random.between(1, 5000);
    Term far = emit(base.shape, "getelementptr i8, $, $", {base, number(kWord, fixed + beyond)});
    Term moved =
        emit(base.shape, fmt::format("getelementptr [{} x i8], $, $", alignment), {far, index});
    return offset(moved, -beyond);
  }
  return offset(offset(base, index, alignment), fixed);
}

Term Writer::load(Term pointer, unsigned alignment, Shape shape) {
  const char* kind = random.percent(3) ? "volatile " : "";
  Term value = emit(inMemory(shape),
                    fmt::format("load {}{}, $, align {}", kind, inMemory(shape).text(), alignment),
                    {pointer});
  return withoutNan(cast("trunc", value, shape));
}

void Writer::store(Term pointer, unsigned alignment, Term value) {
  value = withoutNan(value);
  value = cast(random.oneOf({"zext", "sext"}), value, inMemory(value.shape));
  write(fmt::format("store {}$, $, align {}", random.percent(3) ? "volatile " : "", alignment),
        {value, pointer});
}

Term Writer::readInput(Shape shape) {
  constexpr unsigned kTableBytes = 128;
  unsigned alignment = chooseAlignment(random, shape);
  if (random.percent(10))
    return load(within(named(kReadOnly, "@table"), kTableBytes, bytesOf(shape), alignment),
                alignment, shape);
  Term base = random.percent(30) ? cast("addrspacecast", input_, kReadOnly) : input_;
  // These need no operand, so the search for one ends.
  constexpr unsigned kMostRows = 68;
  unsigned rows = style_.trial.block <= kMostRows ? style_.trial.block : 64;
  if (!wantsUniform && random.percent(70))
    base = offset(base, rows == style_.trial.block ? item_ : binary("urem", item_, rows), 16);
  unsigned room = kInputBytes - 16 * rows - bytesOf(shape);
  return load(offset(base, alignment * random.below(room / alignment)), alignment, shape);
}

void Writer::loadInput() {
  Shape shape = someShape();
  unsigned alignment = chooseAlignment(random, shape);
  unsigned stride = alignUp(bytesOf(shape), alignment);
  // Neighbours, which can be merged.
  unsigned count = random.oneOf({1, 1, 2, 4});
  Term base = random.percent(30) ? cast("addrspacecast", input_, kReadOnly) : input_;
  Term first = within(base, kInputBytes, count * stride, alignment);
  for (unsigned i = 0; i < count; ++i)
    keep(load(offset(first, i * stride), alignment, shape));
}

void Writer::loadWindow() {
  Shape shape = someShape();
  unsigned alignment = chooseAlignment(random, shape);
  unsigned stride = alignUp(bytesOf(shape), alignment);
  unsigned count = std::min(random.oneOf({1u, 1u, 2u, 3u}), kWindowBytes / stride);
  Term first = within(window(), kWindowBytes, count * stride, alignment);
  for (unsigned i = 0; i < count; ++i)
    keep(load(offset(first, i * stride), alignment, shape));
}

void Writer::storeWindow() {
  Shape shape = someShape();
  unsigned alignment = chooseAlignment(random, shape);
  unsigned stride = alignUp(bytesOf(shape), alignment);
  unsigned count = std::min(random.oneOf({1u, 1u, 2u, 3u}), kWindowBytes / stride);
  Term base = window();
  Term first = within(base, kWindowBytes, count * stride, alignment);
  for (unsigned i = 0; i < count; ++i) {
    Term value = operand(shape);
    store(offset(first, i * stride), alignment, value);
  }
  if (random.percent(40))
    keep(load(within(base, kWindowBytes, 4, 4), 4, kWord));
}

/// Accesses that may be merged, unless one between them gets in the way.
void Writer::neighbours() {
  constexpr unsigned kPlaces = 6;
  Shape shape = random.oneOf({kByte, kShort, kWord, kWord, kLong});
  unsigned bytes = bytesOf(shape);
  unsigned alignment = std::max(bytes, 1u << random.below(5));
  Term base = within(window(), kWindowBytes, kPlaces * bytes, alignment);
  for (unsigned count = random.between(2, 7); count > 0; --count) {
    unsigned at = bytes * random.below(kPlaces);
    unsigned known = 1 << std::countr_zero(at | alignment);
    Term pointer = offset(base, at);
    if (random.percent(10))
      storeWindow();
    if (random.percent(50))
      keep(load(pointer, known, shape));
    else
      store(pointer, known, operand(shape));
  }
}

/// An address with a part that may be uniform and one that may not.
void Writer::cursor() {
  Term pointer = cast("addrspacecast", input_, kReadOnly);
  for (bool isUniform : {true, false}) {
    wantsUniform = isUniform;
    pointer = offset(pointer, binary("and", operand(kWord, 0), 31), 16);
  }
  keep(load(pointer, 16, someShape()));
}

std::string Writer::ordering() {
  std::string scope = random.oneOf({"syncscope(\"workgroup\") ", "syncscope(\"agent\") ", ""});
  return scope + random.oneOf({"monotonic", "monotonic", "acq_rel", "seq_cst"});
}

void Writer::atomic() {
  std::string order = ordering();
  if (isKernel_ && random.percent(30)) {
    // Each counter has one operation, whose order does not matter.
    constexpr const char* kUpdates[] = {"add", "xor", "umax", "min"};
    unsigned which = random.below(2 * std::size(kUpdates));
    Term value = operand(which % 2 ? kLong : kWord);
    emit(value.shape, fmt::format("atomicrmw {} $, $ {}", kUpdates[which / 2], order),
         {offset(counters_, 8 * which), value});
    return;
  }
  Term base = window();
  if (base.shape == kBuffer)
    return;
  Shape shape = random.oneOf({kWord, kWord, kWord, kLong, kLong, kShort, kByte});
  Term pointer = within(base, kWindowBytes, bytesOf(shape), bytesOf(shape));
  Term value = operand(shape);
  if (random.percent(25)) {
    Term expected = random.percent(50) ? load(pointer, bytesOf(shape), shape) : operand(shape);
    Term both = emit(shape, "cmpxchg $, $, $ " + order + " monotonic", {pointer, expected, value});
    keep(emit(shape, fmt::format("extractvalue {{ {}, i1 }} #, 0", shape.text()), {both}));
    keep(emit(kBool, fmt::format("extractvalue {{ {}, i1 }} #, 1", shape.text()), {both}));
    return;
  }
  const char* name = random.oneOf({"add", "sub", "and", "or", "xor", "nand", "max", "min", "umax",
                                   "umin", "xchg", "uinc_wrap", "udec_wrap"});
  Term old = emit(shape, fmt::format("atomicrmw {} $, $ {}", name, order), {pointer, value});
  if (random.percent(70))
    keep(old);
}

/// The place gets a number first, and loses any NaN afterwards.
void Writer::floatAtomic() {
  Shape shape = random.oneOf<Shape>({{Shape::Float, 32},
                                     {Shape::Float, 32},
                                     {Shape::Float, 64},
                                     {Shape::Float, 16},
                                     {Shape::Float, 16, 2},
                                     {Shape::Bfloat, 16},
                                     {Shape::Bfloat, 16, 2}});
  unsigned bytes = bytesOf(shape);
  Term pointer = within(window(), kWindowBytes, bytes, bytes);
  store(pointer, bytes, flushed(operand(shape)));
  std::string_view name =
      random.oneOf({"fadd", "fadd", "fadd", "fsub", "fmin", "fmax", "fminimum", "fmaximum"});
  std::string order = ordering();
  // These let the compiler choose the instruction over a loop.
  for (const char* promise : {"fine.grained", "remote"})
    if (random.percent(70))
      order += fmt::format(", !amdgpu.no.{}.memory !0", promise);
  Term old = emit(shape, fmt::format("atomicrmw {} $, $ {}", name, order),
                  {pointer, flushed(operand(shape))});
  if (random.percent(60))
    keep(old);
  Term now = flushed(load(pointer, bytes, shape));
  store(pointer, bytes, name == "fmin" || name == "fmax" ? withOneZero(now) : now);
}

/// Loads a structure whole, changes some members, stores it whole, and loads members alone.
void Writer::aggregate() {
  constexpr unsigned kMostBytes = 48;
  struct Leaf {
    Shape shape;
    std::string path;    ///< For extractvalue.
    std::string indices; ///< For getelementptr.
  };
  std::vector<Leaf> leaves;
  std::string type;
  unsigned count = random.between(2, 4);
  unsigned array = random.below(count);
  for (unsigned i = 0; i < count; ++i) {
    // The host lays these out alike.
    Shape shape = inMemory(someShape());
    if (!std::has_single_bit(bytesOf(shape)) || bytesOf(shape) > 8 || random.percent(40))
      shape = random.oneOf({kByte, kShort, kWord, kLong});
    unsigned length = i == array ? random.between(1, std::min(24 / bytesOf(shape), 12u)) : 0;
    type += i ? ", " : "";
    type += length ? fmt::format("[{} x {}]", length, shape.text()) : shape.text();
    if (length == 0)
      leaves.push_back({shape, fmt::format("{}", i), fmt::format("i32 {}", i)});
    for (unsigned j = 0; j < length; ++j)
      leaves.push_back({shape, fmt::format("{}, {}", i, j), fmt::format("i32 {}, i32 {}", i, j)});
  }
  bool isPacked = random.percent(50);
  type = isPacked ? "<{ " + type + " }>" : "{ " + type + " }";
  unsigned alignment = random.oneOf({1, 4, 8, 8, 16});
  Term from = within(window(), kWindowBytes, kMostBytes, alignment);
  Term loaded = emit(kWord, fmt::format("load {}, $, align {}", type, alignment), {from});
  auto member = [&](Term whole, const Leaf& leaf) {
    return withoutNan(
        emit(leaf.shape, fmt::format("extractvalue {} #, {}", type, leaf.path), {whole}));
  };
  Term changed = loaded;
  bool hasFloats = false;
  for (const Leaf& leaf : leaves) {
    hasFloats |= leaf.shape.isFloat();
    if (leaf.shape.isFloat() || random.percent(40))
      changed = emit(kWord, fmt::format("insertvalue {} #, $, {}", type, leaf.path),
                     {changed, withoutNan(operand(leaf.shape))});
  }
  keep(member(loaded, random.among(leaves)));
  if (!hasFloats && random.percent(40))
    changed =
        emit(kWord, fmt::format("select $, {0} #, {0} #", type), {condition(), changed, loaded});
  Term to = within(window(), kWindowBytes, kMostBytes, alignment);
  write(fmt::format("store {} #, $, align {}", type, alignment), {changed, to});
  for (unsigned reads = 2; reads > 0; --reads) {
    Leaf leaf = random.among(leaves);
    Term pointer = emit(
        to.shape, fmt::format("getelementptr inbounds {}, $, i32 0, {}", type, leaf.indices), {to});
    keep(load(pointer, 1, leaf.shape));
  }
  // The store has left any padding undefined.
  for (unsigned at = 0; !isPacked && at < kMostBytes; at += 16) {
    Term filler = anyConstant(kWord.times(4));
    store(offset(to, at), alignment, filler);
  }
}

/// Only compares whose answers do not depend on where a window is.
void Writer::comparePointers() {
  Term base = window();
  if (base.shape == kBuffer)
    return;
  bool isWide = base.shape == kFlat || base.shape == kGlobal;
  bool isOrdered = random.percent(60);
  auto near = [&] {
    // A 32-bit pointer can wrap just below its window.
    if (random.percent(40) || (isOrdered && !isWide))
      return within(base, kWindowBytes, 1, 1);
    Term index = binary("sub", below(kLong, 8), 4);
    unsigned shift = random.oneOf({0, 4, 11, isWide && !isOrdered ? 32 : 2});
    return emit(base.shape, "getelementptr i8, $, $", {base, binary("shl", index, shift)});
  };
  Term a = near();
  Term b = random.percent(30) ? base : near();
  if (isWide && random.percent(20))
    b = emit(b.shape, "select $, $, " + b.shape.text() + " null", {condition(), b});
  else if (random.percent(30)) {
    Shape address = isWide ? kLong : kWord;
    Term end = cast("ptrtoint", a, address);
    keep(binary("sub", end, cast("ptrtoint", b, address)));
  }
  const char* predicate =
      isOrdered ? random.oneOf({"ult", "ule", "ugt", "uge"}) : random.oneOf({"eq", "ne"});
  keep(emit(kBool, fmt::format("icmp {} $, #", predicate), {a, b}));
}

void Writer::copy(std::string_view name, Term to, Term from, Term bytes) {
  std::string source = from.shape.isPointer() ? from.shape.suffix() + '.' : "";
  call({}, fmt::format("@llvm.{}.{}.{}i32", name, to.shape.suffix(), source),
       {to, from, bytes, number(kBool, 0)});
}

void Writer::transfer() {
  Term base = window();
  if (base.shape == kBuffer)
    return;
  unsigned most = random.between(1, 40);
  Term bytes = random.percent(70) ? number(kWord, most) : below(kWord, most);
  Term to = within(base, kWindowBytes, most, 1 << random.below(4));
  unsigned way = random.below(3);
  Term from = way == 0   ? operand(kByte, 50)
              : way == 1 ? within(input_, kInputBytes, most, 4)
                         : within(window(base.shape), kWindowBytes, most, 4);
  copy(way == 0 ? "memset" : way == 1 ? "memcpy" : "memmove", to, from, bytes);
}

void Writer::deriveWindow() {
  Term one = window();
  if (has(kFlat) && one.shape != kBuffer && one.shape != kFlat && random.percent(50))
    keep(cast("addrspacecast", one, kFlat));
  else
    keep(emit(one.shape, "select $, $, $", {condition(), one, window(one.shape)}));
}

/// Makes the output depend on a value. A place that may be written again keeps a sum.
void Writer::report(Term value) {
  if (value.shape.isPointer())
    value = load(offset(value, 4 * random.below(kWindowBytes / 4)), 4, kWord);
  unsigned room = style_.reportRoom;
  unsigned bytes = std::bit_ceil(bytesOf(value.shape));
  unsigned start = alignUp(style_.reportedBytes, bytes);
  style_.reportedBytes = start + bytes;
  unsigned alignment = std::min(bytes, 16u);
  Term pointer = offset(results_, 2 * kWindowBytes + start % room);
  if (start >= room || (repeats_ && random.percent(50))) {
    value = cast("bitcast", withoutNan(value), value.shape.integer());
    value = cast("zext", value, inMemory(value.shape));
    value = binary("add", value, load(pointer, alignment, value.shape));
  }
  store(pointer, alignment, value);
}

} // namespace swell::fuzz
