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
  if (!wantsUniform && random.percent(70))
    base = offset(base, item_, 16);
  unsigned room = kInputBytes - 16 * style_.trial.block - bytesOf(shape);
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

void Writer::atomic() {
  std::string order = random.oneOf({"syncscope(\"workgroup\") ", "syncscope(\"agent\") ", ""});
  order += random.oneOf({"monotonic", "monotonic", "acq_rel", "seq_cst"});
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
  constexpr unsigned kRoom = kOutputBytes - 2 * kWindowBytes;
  unsigned bytes = std::bit_ceil(bytesOf(value.shape));
  unsigned start = alignUp(style_.reportedBytes, bytes);
  style_.reportedBytes = start + bytes;
  unsigned alignment = std::min(bytes, 16u);
  Term pointer = offset(results_, 2 * kWindowBytes + start % kRoom);
  if (start >= kRoom || (repeats_ && random.percent(50))) {
    value = cast("bitcast", withoutNan(value), value.shape.integer());
    value = cast("zext", value, inMemory(value.shape));
    value = binary("add", value, load(pointer, alignment, value.shape));
  }
  store(pointer, alignment, value);
}

} // namespace swell::fuzz
