#include "simplify/offsets.h"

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

/// An offset as a variable part, which may be absent, plus a constant.
struct Sum {
  Value variable;
  uint64_t constant = 0;
  bool isUnsigned = true; ///< No part of it wraps, as unsigned numbers.
};

class Separator {
public:
  explicit Separator(Simplifier& builder) : builder_(builder), function_(builder.function) {}
  Value run(const Operation& operation);

private:
  Sum separate(Value offset, bool mustNotWrap, unsigned depth, bool builds);
  Sum separateSwizzle(const Inst& swizzle, bool builds);
  Sum separateExtension(const Inst& extension, bool mustNotWrap, unsigned depth, bool builds);

  Simplifier& builder_;
  Function& function_;
};

Sum Separator::separateExtension(const Inst& extension, bool mustNotWrap, unsigned depth,
                                 bool builds) {
  Value narrow = extension.source(0);
  Type wide = function_.type(extension.result());
  Opcode opcode = G_ZEXT;
  Sum sum{narrow};
  if (extension.opcode == G_ZEXT)
    sum = separate(narrow, true, depth + 1, builds);
  if (sum.constant == 0 && !mustNotWrap &&
      (extension.opcode == G_SEXT || extension.has(InstFlag::NonNegative))) {
    // Only one step: without its constant, a longer expression could overflow.
    const Inst& inner = function_.def(narrow);
    if (isAddition(inner) && inner.flags.hasAny({InstFlag::NoSignedWrap, InstFlag::Disjoint})) {
      uint64_t constant = function_.constantOf(inner.source(1)).value_or(0);
      sum = {inner.source(0),
             static_cast<uint64_t>(signExtend(constant, function_.type(narrow).bits())), false};
      opcode = G_SEXT;
    }
  }
  if (sum.constant == 0)
    return {extension.result()};
  if (builds && sum.variable)
    sum.variable = builder_.make(opcode, wide, {sum.variable});
  return sum;
}

/// An `xor` adds those bits of its constant that are zero in the other source. The rows of a
/// swizzled tile then share a few addresses.
Sum Separator::separateSwizzle(const Inst& swizzle, bool builds) {
  uint64_t flipped = function_.constantOf(swizzle.source(1)).value_or(0);
  uint64_t added = flipped != 0 ? flipped & builder_.known[swizzle.source(0)].zero : 0;
  if (added == 0)
    return {swizzle.result()};
  Value rest = function_.constant(function_.type(swizzle.result()), flipped ^ added);
  return {builds ? builder_.make(G_XOR, swizzle.source(0), rest) : swizzle.source(0), added};
}

/// Under a zero extension (`mustNotWrap`), only steps that cannot wrap are looked through. Without
/// `builds`, it only finds the constant.
Sum Separator::separate(Value offset, bool mustNotWrap, unsigned depth, bool builds) {
  if (auto constant = function_.constantOf(offset))
    return {{}, *constant};
  const Inst& def = function_.def(offset);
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
    auto factor = function_.constantOf(other);
    if (!factor || (def.opcode == G_SHL && *factor >= function_.type(offset).bits()))
      return {offset};
    sum = separate(def.source(0), mustNotWrap, depth + 1, builds);
    sum.constant = def.opcode == G_SHL ? sum.constant << *factor : sum.constant * *factor;
  }
  sum.constant &= lowBits(function_.type(offset).bits());
  sum.isUnsigned &= isUnsigned;
  if (sum.constant == 0 || (mustNotWrap && !sum.isUnsigned))
    return {offset};
  if (builds && sum.variable && other)
    sum.variable =
        builder_.make(isAddition(def) ? G_ADD : def.opcode, sum.variable, other,
                      sum.isUnsigned ? InstFlags(InstFlag::NoUnsignedWrap) : InstFlags());
  return sum;
}

Value Separator::run(const Operation& operation) {
  Type pointer = operation.type;
  Value base = operation[0];
  Value offset = operation[1];
  if (pointer.isVector() || pointer.bits() > 64 || function_.constantOf(offset))
    return {};
  const Inst* inner = builder_.match(base, G_PTR_ADD);
  auto earlier = inner ? function_.constantOf(inner->source(1)) : std::nullopt;
  InstFlags flags = earlier ? operation.flags & inner->flags : operation.flags;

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
    shared = builder_.make(G_PTR_ADD, shared, variable, flags);
  return builder_.make(G_PTR_ADD, shared, function_.constant(function_.type(offset), constant),
                       flags);
}

} // namespace

Value separateConstantOffset(Simplifier& builder, const Operation& operation) {
  return Separator(builder).run(operation);
}

} // namespace swell
