// Rules for pointers: offsets, casts between address spaces, and comparisons.
#include "simplify/simplifier.h"

#include "analysis/pointers.h"

namespace swell {

using enum Opcode;

Value Simplifier::foldPointerAdd(const Operation& operation) {
  Value base = operation[0];
  std::optional<uint64_t> offset = function.constantOf(operation[1]);
  if (!offset || *offset == 0 || !isGeneric())
    return offset == 0u ? base : Value();
  if (std::optional<uint64_t> start = function.constantOf(base))
    return constantLike(base, *start + *offset);
  WithConstant inner = matchConstant(base, G_PTR_ADD);
  if (!inner)
    return {};
  InstFlags flags = operation.flags & inner.flags;
  if (!flags.has(InstFlag::InBounds))
    flags.clear(InstFlag::NoUnsignedSignedWrap);
  return make(G_PTR_ADD, inner.value, constantLike(operation[1], inner.constant + *offset), flags);
}

Value Simplifier::foldAddressSpaceCast(const Operation& operation) {
  const Inst* inner = match(operation[0], G_ADDRSPACE_CAST);
  // A flat pointer holds all of any other.
  if (inner && type(inner->source(0)) == operation.type &&
      type(operation[0]).addressSpace() == AddressSpace::Flat)
    return inner->source(0);
  return {};
}

/// Offsets from one pointer, or addresses in one stack object, as an iterator compares them.
Value Simplifier::foldPointerCompare(Predicate predicate, Value a, Value b) {
  SplitPointer first = splitPointer(function, a);
  SplitPointer second = splitPointer(function, b);
  auto isInBounds = [&](Value pointer, SplitPointer split) {
    return split.offset == 0 || (split.offset > 0 && function.def(pointer).has(InstFlag::InBounds));
  };
  if (first.base && first.base == second.base &&
      (predicate <= Predicate::Ne ||
       (predicate < Predicate::Sgt && isInBounds(a, first) && isInBounds(b, second))))
    return makeCompare(predicate, function.constant(s64, first.offset),
                       function.constant(s64, second.offset));
  ObjectAddress x = objectAddressOf(function, a);
  if (!x.isInStackObject(function))
    return {};
  if (type(b).addressSpace() == AddressSpace::Flat && function.isConstant(b, 0) &&
      predicate <= Predicate::Ne)
    return function.constant(s1, predicate == Predicate::Ne);
  ObjectAddress y = objectAddressOf(function, b);
  if (!y.isInStackObject(function) || (*x.object)[1] != (*y.object)[1] ||
      predicate >= Predicate::Sgt)
    return {};
  return makeCompare(predicate, function.constant(s64, x.offset), function.constant(s64, y.offset));
}

} // namespace swell
