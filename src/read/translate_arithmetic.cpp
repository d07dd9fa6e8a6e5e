// Arithmetic, comparisons, casts and selects.
#include "read/translator.h"

namespace swell {

using enum Opcode;

IrValue Translator::integerBinary(Opcode opcode, IrValue a, IrValue b, InstFlags flags) {
  require(a.type->holdsIntegers(), "integers", a.type);
  return {a.type, apply(opcode, a.value, b.value, flags)};
}

IrValue Translator::floatOperation(Opcode opcode, std::span<const IrValue> sources,
                                   InstFlags flags) {
  const IrType* type = sources[0].type;
  require(type->holdsFloats(), "floats", type);
  if (type->scalarKind == TypeKind::BFloat)
    return bfloatOperation(opcode, sources, flags);
  SmallVector<Operand, 3> uses;
  for (IrValue source : sources)
    uses.push_back(source.value);
  return {type, build(opcode, type->low, uses, flags)};
}

IrValue Translator::comparison(Predicate predicate, IrValue a, IrValue b, InstFlags flags) {
  if (predicate < Predicate::Eq)
    require(a.type->holdsFloats(), "floats", a.type);
  else
    require(a.type->holdsIntegers() || a.type->holdsPointers(), "integers or pointers", a.type);
  const IrType* result = types_.withElement(a.type, boolean_);
  if (predicate == Predicate::False || predicate == Predicate::True)
    return {result, splat(result->low, predicate == Predicate::True)};
  Value left = promote(a);
  return {result, compare(predicate, left, promote(b), flags)};
}

Value Translator::castAddressSpace(Value pointer, Type to) {
  Type from = type(pointer);
  if (from == to)
    return pointer;
  bool gainsHighBits =
      from.addressSpace() == AddressSpace::Constant32Bit && function.info.addressHighBits != 0;
  if (!gainsHighBits && function.constantOf(pointer) == nullAddress(from.addressSpace()))
    return splat(to, nullAddress(to.addressSpace()));
  return build(G_ADDRSPACE_CAST, to, {pointer});
}

IrValue Translator::cast(Opcode opcode, IrValue source, const IrType* to, InstFlags flags) {
  checkCast(opcode, source.type, to, location);
  Type from = source.type->low;
  bool toBfloat = to->scalarKind == TypeKind::BFloat;
  switch (opcode) {
  case G_BITCAST:
    return {to, reinterpret(source.value, to->low)};
  case G_ADDRSPACE_CAST:
    return {to, castAddressSpace(source.value, to->low)};
  case G_PTRTOINT: {
    Value address = reinterpret(source.value, from.withElement(Type::scalar(from.elementBits())));
    return {to, resize(address, to->low)};
  }
  case G_INTTOPTR: {
    Value address = resize(source.value, from.withElement(Type::scalar(to->low.elementBits())));
    return {to, reinterpret(address, to->low)};
  }
  case G_FPTRUNC:
    if (toBfloat)
      return demote(to, from.elementBits() == 64 ? narrowDoubleToOdd(source.value) : source.value);
    break;
  case G_SITOFP:
  case G_UITOFP:
    if (toBfloat)
      return demote(to, integerToOddFloat(source.value, opcode == G_SITOFP));
    break;
  default:
    break;
  }
  Value promoted = promote(source);
  if (opcode == G_FPEXT && type(promoted) == to->low)
    return {to, promoted};
  return {to, build(opcode, to->low, {promoted}, flags)};
}

IrValue Translator::select(IrValue condition, IrValue a, IrValue b, InstFlags flags) {
  require(condition.type == boolean_ ||
              (condition.type->scalar() == boolean_ && condition.type->hasShapeOf(a.type)),
          "a condition of i1, or one i1 for each element", condition.type);
  require(a.type == b.type, "two values of one type", b.type);
  if (a.type->low)
    return {a.type, choose(condition.value, a.value, b.value, flags)};
  ValueList chosen = leaves(a);
  ValueList others = leaves(b);
  for (unsigned i = 0; i < chosen.size(); ++i)
    chosen[i] = choose(condition.value, chosen[i], others[i]);
  return fromLeaves(a.type, chosen);
}

IrValue Translator::freeze(IrValue source) {
  ValueList frozen = leaves(source);
  for (Value& leaf : frozen)
    leaf = build(G_FREEZE, type(leaf), {leaf});
  return fromLeaves(source.type, frozen);
}

} // namespace swell
