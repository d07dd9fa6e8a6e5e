// Rules for truncations, extensions and freezes.
#include "simplify/simplifier.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

bool isExtension(Opcode opcode) {
  return opcode == G_ZEXT || opcode == G_SEXT || opcode == G_ANYEXT;
}

} // namespace

Value Simplifier::makeResize(Opcode extension, Value value, Type to) {
  if (type(value) == to)
    return value;
  return make(type(value).bits() > to.bits() ? G_TRUNC : extension, to, {value});
}

/// Can its low bits be computed in a narrow type, from values that already have that type?
bool Simplifier::narrowsFreely(Value value, Type to, unsigned depth) const {
  constexpr unsigned kMaxDepth = 4;
  const Inst& def = function.def(value);
  if (def.opcode == G_CONSTANT || isExtension(def.opcode))
    return true;
  if (depth == kMaxDepth)
    return false;
  switch (def.opcode) {
  case G_SHL:
    return function.constantOf(def.source(1)).value_or(UINT64_MAX) < to.bits() &&
           narrowsFreely(def.source(0), to, depth + 1);
  case G_ADD:
  case G_SUB:
  case G_MUL:
  case G_AND:
  case G_OR:
  case G_XOR:
    return narrowsFreely(def.source(0), to, depth + 1) &&
           narrowsFreely(def.source(1), to, depth + 1);
  default:
    return false;
  }
}

Value Simplifier::foldTruncation(const Operation& operation) {
  Type to = operation.type;
  Value source = operation[0];
  if (std::optional<uint64_t> bits = function.constantOf(source))
    return function.constant(to, *bits);
  if (!isGeneric())
    return {};
  if (function.isUndefined(source))
    return function.undefined(to);
  const Inst& inner = function.def(source);
  if (isExtension(inner.opcode) || inner.opcode == G_TRUNC)
    return makeResize(inner.opcode, inner.source(0), to);
  if (type(source).bits() <= 64)
    if (Value simpler = demand(source, lowBits(to.bits())); simpler != source)
      return make(G_TRUNC, to, {simpler});
  if ((to == s32 || to == s1) && narrowsFreely(source, to, 0)) {
    Value first = make(G_TRUNC, to, {inner.source(0)});
    return make(inner.opcode, first, makeResize(G_ZEXT, inner.source(1), to));
  }
  // A field of a value that was put together from such fields.
  WithConstant shift = matchConstant(source, G_LSHR);
  Value whole = shift ? shift.value : source;
  const Inst& join = function.def(originOf(whole, 0).value);
  if ((join.opcode == G_BUILD_VECTOR || join.opcode == G_MERGE_VALUES) &&
      type(join.result()).bits() == type(whole).bits() && to.bits() % 8 == 0 &&
      type(join.source(0)).bits() == to.bits() && shift.constant % to.bits() == 0 &&
      shift.constant < type(whole).bits())
    return makeCast(join.source(shift.constant / to.bits()), to);
  return {};
}

Value Simplifier::foldExtension(const Operation& operation) {
  Type to = operation.type;
  Value source = operation[0];
  unsigned from = type(source).bits();
  if (std::optional<uint64_t> bits = function.constantOf(source))
    return function.constant(to, operation.opcode == G_SEXT ? signExtend(*bits, from) : *bits);
  if (!isGeneric())
    return {};
  const Inst& inner = function.def(source);
  if (isExtension(inner.opcode) && (inner.opcode == operation.opcode || inner.opcode == G_ZEXT))
    return make(inner.opcode, to, {inner.source(0)}, inner.flags);
  if (operation.opcode == G_SEXT && known.isNonNegative(source))
    return make(G_ZEXT, to, {source}, InstFlag::NonNegative);
  if (inner.opcode == G_TRUNC && type(inner.source(0)).bits() <= 64) {
    Value original = inner.source(0);
    if (operation.opcode == G_SEXT ? known.signedBits(original) <= from
                                   : known[original].activeBits() <= from)
      return makeResize(operation.opcode, original, to);
    if (operation.opcode == G_ZEXT && type(original) == s32 && to == s32 && from > 1)
      return makeWith(G_AND, original, lowBits(from));
  }
  return {};
}

Value Simplifier::foldFreeze(const Operation& operation) {
  Value source = operation[0];
  const Inst& def = function.def(source);
  if (isGeneric())
    return def.opcode == G_CONSTANT || def.opcode == G_FREEZE ? source : Value();
  // A load or a compare gives all its uses the same bits, unless a source is undefined.
  bool isSettled = function.optimizing() && !operation.type.isVector() &&
                   (def.memory || def.opcode == G_ICMP || def.opcode == G_FCMP) &&
                   std::ranges::none_of(def.uses(), [&](Operand use) {
                     return use.isValue() && function.isUndefined(use.value());
                   });
  return isSettled ? source : Value();
}

} // namespace swell
