// A low-level type cannot tell bfloat from half, so bfloat arithmetic is done here in f32.
// f32 has more than twice the precision, so rounding twice is harmless for +, -, *, / and sqrt.
// Elsewhere the first rounding is to odd, which keeps what the second needs (Boldo and Melquiond).
#include "read/translator.h"

namespace swell {
namespace {

using enum Opcode;

constexpr unsigned kFloatPrecision = 24;
constexpr uint32_t kSignBit = 0x8000;

} // namespace

Value Translator::promote(IrValue source) {
  return source.type->scalarKind == TypeKind::BFloat ? widenBFloat(source.value) : source.value;
}

IrValue Translator::demote(const IrType* type, Value value) {
  return {type, type->scalarKind == TypeKind::BFloat ? roundToBFloat(value) : value};
}

/// Of the two floats round an inexact result, the odd one. `grew` says that rounding to nearest
/// gave the one of greater magnitude.
Value Translator::roundToOdd(Value rounded, Value isInexact, Value grew) {
  Value truncated = apply(G_SUB, rounded, resize(grew, type(rounded)));
  return choose(isInexact, apply(G_OR, truncated, 1), rounded);
}

Value Translator::narrowDoubleToOdd(Value source) {
  Type wide = type(source);
  Value rounded = build(G_FPTRUNC, wide.withElement(s32), {source});
  Value magnitude = build(G_FABS, wide, {source});
  Value back = build(G_FABS, wide, {build(G_FPEXT, wide, {rounded})});
  Value isInexact = compare(Predicate::One, back, magnitude);
  return roundToOdd(rounded, isInexact, compare(Predicate::Ogt, back, magnitude));
}

Value Translator::integerToOddFloat(Value source, bool isSigned) {
  Type integer = type(source);
  Type result = integer.withElement(s32);
  if (integer.elementBits() <= kFloatPrecision)
    return build(isSigned ? G_SITOFP : G_UITOFP, result, {source});
  // The bits that f32 cannot hold are folded into the last one that it can.
  Value magnitude = isSigned ? build(G_ABS, integer, {source}) : source;
  Value spare = splat(integer, integer.elementBits() - kFloatPrecision);
  Value excess = apply(G_USUBSAT, spare, build(G_CTLZ, integer, {magnitude}));
  Value mask = apply(G_SUB, apply(G_SHL, splat(integer, 1), excess), 1);
  Value sticky = apply(G_OR, magnitude, apply(G_ADD, apply(G_AND, magnitude, mask), mask));
  Value converted = build(G_UITOFP, result, {apply(G_XOR, sticky, apply(G_AND, sticky, mask))});
  if (!isSigned)
    return converted;
  Value negated = build(G_FNEG, result, {converted});
  return choose(compare(Predicate::Slt, source, 0), negated, converted);
}

/// The product is exact in f64, and Knuth's two-sum gives the error of the addition.
Value Translator::bfloatFma(Value a, Value b, Value c) {
  Type wide = type(a).withElement(s64);
  for (Value* source : {&a, &b, &c})
    *source = build(G_FPEXT, wide, {*source});
  Value product = apply(G_FMUL, a, b);
  Value sum = apply(G_FADD, product, c);
  Value addendPart = apply(G_FSUB, sum, product);
  Value productError = apply(G_FSUB, product, apply(G_FSUB, sum, addendPart));
  Value error = apply(G_FADD, productError, apply(G_FSUB, c, addendPart));
  Value grew = compare(Predicate::Slt, apply(G_XOR, error, sum), 0);
  return narrowDoubleToOdd(roundToOdd(sum, compare(Predicate::One, error, 0), grew));
}

IrValue Translator::bfloatOperation(Opcode opcode, std::span<const IrValue> sources,
                                    InstFlags flags) {
  const IrType* result = sources[0].type;
  if (opcode == G_FNEG)
    return {result, apply(G_XOR, sources[0].value, kSignBit)};
  if (opcode == G_FABS || opcode == G_FCOPYSIGN) {
    Value bits = apply(G_AND, sources[0].value, kSignBit - 1);
    if (opcode == G_FCOPYSIGN)
      bits = apply(G_OR, bits, apply(G_AND, sources[1].value, kSignBit));
    return {result, bits};
  }
  SmallVector<Operand, 3> uses;
  for (IrValue source : sources)
    uses.push_back(promote(source));
  if (opcode == G_FMA)
    return demote(result, bfloatFma(uses[0].value(), uses[1].value(), uses[2].value()));
  return demote(result, build(opcode, result->low.withElement(s32), uses, flags));
}

} // namespace swell
