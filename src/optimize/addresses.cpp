// Moves the constant parts of an address outermost, where the selector puts them in an offset
// field. Accesses that differ only by constants then share one base, and can be merged.
#include "optimize/value_numbering.h"

namespace swell {
namespace {

using enum Opcode;

constexpr unsigned kMaxDepth = 5;
/// What the offset fields of every generation can hold, or nearly.
constexpr int64_t kMaxLocalOffset = 65535;
constexpr int64_t kMaxOffset = 4095;

/// An `or` with no common bits is an addition that wraps in neither sense.
bool isAddition(const Inst& inst) {
  return inst.opcode == G_ADD || (inst.opcode == G_OR && inst.has(InstFlag::Disjoint));
}

bool isWorthMoving(int64_t constant, AddressSpace space, bool staysInObject) {
  switch (space) {
  case AddressSpace::Local:
    return constant > 0 && constant <= kMaxLocalOffset;
  case AddressSpace::Flat:
  case AddressSpace::Private:
    // The hardware checks the register alone, so it must hold a valid address.
    return constant > 0 && constant <= kMaxOffset && staysInObject;
  default:
    return constant != 0 && constant >= -kMaxOffset && constant <= kMaxOffset;
  }
}

} // namespace

/// A constant that fits in the other addend's trailing zeros causes no carry.
void ValueNumbering::inferNoWrap(Inst& addition) {
  constexpr InstFlags kNoWrap = {InstFlag::NoUnsignedWrap, InstFlag::NoSignedWrap};
  if (addition.opcode != G_ADD || addition.flags.hasAll(kNoWrap))
    return;
  auto constant = function.constantOf(addition.source(1));
  if (constant && *constant <= lowBits(known_[addition.source(0)].trailingZeros()))
    addition.flags |= kNoWrap;
}

ValueNumbering::Sum ValueNumbering::separateExtension(const Inst& extension, bool mustNotWrap,
                                                      unsigned depth, bool builds) {
  Value narrow = extension.source(0);
  Type wide = type(extension.result());
  Opcode opcode = G_ZEXT;
  Sum sum{narrow};
  inferNoWrap(function.def(narrow));
  if (extension.opcode == G_ZEXT)
    sum = separate(narrow, true, depth + 1, builds);
  if (sum.constant == 0 && !mustNotWrap &&
      (extension.opcode == G_SEXT || extension.has(InstFlag::NonNegative))) {
    // Only one step: without its constant, a longer expression could overflow.
    const Inst& inner = function.def(narrow);
    if (isAddition(inner) && inner.flags.hasAny({InstFlag::NoSignedWrap, InstFlag::Disjoint})) {
      uint64_t constant = function.constantOf(inner.source(1)).value_or(0);
      sum = {inner.source(0), static_cast<uint64_t>(signExtend(constant, type(narrow).bits())),
             false};
      opcode = G_SEXT;
    }
  }
  if (sum.constant == 0)
    return {extension.result()};
  if (builds && sum.variable)
    sum.variable = make(opcode, wide, {sum.variable});
  return sum;
}

/// An `xor` adds those bits of its constant that are zero in the other source. The rows of a
/// swizzled tile then share a few addresses.
ValueNumbering::Sum ValueNumbering::separateSwizzle(const Inst& swizzle, bool builds) {
  uint64_t flipped = function.constantOf(swizzle.source(1)).value_or(0);
  uint64_t added = flipped != 0 ? flipped & known_[swizzle.source(0)].zero : 0;
  if (added == 0)
    return {swizzle.result()};
  Value rest = function.constant(type(swizzle.result()), flipped ^ added);
  return {builds ? make(G_XOR, swizzle.source(0), rest) : swizzle.source(0), added};
}

/// Under a zero extension (`mustNotWrap`), only steps that cannot wrap are looked through. Without
/// `builds`, it only finds the constant.
ValueNumbering::Sum ValueNumbering::separate(Value offset, bool mustNotWrap, unsigned depth,
                                             bool builds) {
  if (auto constant = function.constantOf(offset))
    return {{}, *constant};
  const Inst& def = function.def(offset);
  if (depth == kMaxDepth)
    return {offset};
  if (def.opcode == G_ZEXT || def.opcode == G_SEXT)
    return separateExtension(def, mustNotWrap, depth, builds);
  if (def.opcode == G_XOR)
    return separateSwizzle(def, builds);
  bool isUnsigned = def.flags.hasAny({InstFlag::NoUnsignedWrap, InstFlag::Disjoint});
  if (mustNotWrap && !isUnsigned)
    return {offset};

  Sum sum;
  Value other;
  if (isAddition(def)) {
    sum = separate(def.source(0), mustNotWrap, depth + 1, builds);
    Sum second = separate(def.source(1), mustNotWrap, depth + 1, builds);
    sum.constant += second.constant;
    sum.isUnsigned &= second.isUnsigned;
    other = second.variable;
    if (!sum.variable)
      std::swap(sum.variable, other);
  } else if (def.opcode == G_SHL || def.opcode == G_MUL) {
    other = def.source(1);
    auto factor = function.constantOf(other);
    if (!factor || (def.opcode == G_SHL && *factor >= type(offset).bits()))
      return {offset};
    sum = separate(def.source(0), mustNotWrap, depth + 1, builds);
    sum.constant = def.opcode == G_SHL ? sum.constant << *factor : sum.constant * *factor;
  }
  sum.constant &= lowBits(type(offset).bits());
  sum.isUnsigned &= isUnsigned;
  if (sum.constant == 0 || (mustNotWrap && !sum.isUnsigned))
    return {offset};
  if (builds && sum.variable && other)
    sum.variable = make(isAddition(def) ? G_ADD : def.opcode, sum.variable, other,
                        sum.isUnsigned ? InstFlags(InstFlag::NoUnsignedWrap) : InstFlags());
  return sum;
}

Value ValueNumbering::foldAddress(const Inst& inst) {
  Type pointer = type(inst.result());
  Value base = inst.source(0);
  Value offset = inst.source(1);
  if (pointer.isVector() || pointer.bits() > 64)
    return {};
  const Inst* inner = match(base, G_PTR_ADD);
  auto earlier = inner ? function.constantOf(inner->source(1)) : std::nullopt;
  InstFlags flags = earlier ? inst.flags & inner->flags : inst.flags;
  if (auto constant = function.constantOf(offset)) {
    if (*constant == 0)
      return base;
    if (auto start = function.constantOf(base))
      return function.constant(pointer, *start + *constant);
    if (!earlier)
      return {};
    if (!flags.has(InstFlag::InBounds))
      flags.clear(InstFlag::NoUnsignedSignedWrap);
    return make(G_PTR_ADD, inner->source(0), function.constant(type(offset), *earlier + *constant),
                flags);
  }
  if (inst.result().index >= isAddress_.size() || !isAddress_[inst.result()])
    return {};

  int64_t constant = 0;
  auto isWorthwhile = [&](const Sum& sum) {
    // If nothing wraps, the pointer without the constant is between the base and the result.
    if (!sum.isUnsigned || !flags.has(InstFlag::NoUnsignedWrap))
      flags = {};
    constant = signExtend(sum.constant + earlier.value_or(0), pointer.bits());
    return isWorthMoving(constant, pointer.addressSpace(), !flags.empty());
  };
  Sum sum = separate(offset, false, 0, false);
  if (!isWorthwhile(sum))
    return {};
  // Building one part can drop a flag of another, and so find a different constant.
  if (sum.constant != 0 && !isWorthwhile(sum = separate(offset, false, 0, true)))
    return {};
  Value variable = sum.constant != 0 ? sum.variable : offset;
  Value shared = earlier ? inner->source(0) : base;
  if (variable)
    shared = make(G_PTR_ADD, shared, variable, flags);
  return make(G_PTR_ADD, shared, function.constant(type(offset), constant), flags);
}

} // namespace swell
