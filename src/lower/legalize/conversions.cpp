// Lowers conversions between floats, and between floats and integers of any size. Each rounds once.
#include "lower/legalize/legalizer.h"

#include <cmath>

namespace swell {

using enum Opcode;

Results Legalizer::lowerFloatResize(const Operation& operation) {
  Value x = operation[0];
  if (std::optional<uint64_t> half = type(x) == s16 ? constantOf(x) : std::nullopt) {
    // Zeros and normal numbers convert the same way in every mode.
    uint64_t exponent = *half >> 10 & 0x1f;
    if ((*half & 0x7fff) == 0 || (exponent != 0 && exponent != 0x1f)) {
      double magnitude =
          exponent == 0 ? 0 : std::ldexp(1024 + (*half & 1023), static_cast<int>(exponent) - 25);
      return floatConstant(operation.type, *half >> 15 ? -magnitude : magnitude);
    }
  }
  if (operation.type == s32 || type(x) == s32)
    return emit(operation);
  if (operation.opcode == G_FPEXT)
    return build(G_FPEXT, s64, {build(G_FPEXT, s32, {x})});
  // Rounding to the odd neighbour in f32 keeps all that a second rounding needs to know.
  Value nearest = build(G_FPTRUNC, s32, {x});
  Value back = fabs(build(G_FPEXT, s64, {nearest}));
  Value towardsZero = sub(nearest, zext(compare(Predicate::Ogt, back, fabs(x)), s32));
  return build(G_FPTRUNC, s16,
               {bitOr(towardsZero, zext(compare(Predicate::One, back, fabs(x)), s32))});
}

Results Legalizer::lowerFloatToInteger(const Operation& operation) {
  Value x = operation[0];
  unsigned bits = operation.bits();
  // A negative source is poison, but kernels rely on llc's answer: from GFX8 it wraps if the result
  // is narrower than the instruction's.
  bool isSigned = operation.opcode == G_FPTOSI || (has16Bits_ && bits < 32 && bits != 16);
  Opcode opcode = isSigned ? G_FPTOSI : G_FPTOUI;
  if (type(x) == s16 && bits <= 16 && has16Bits_)
    return cast(emit(opcode, s16, {x}), operation.type);
  if (type(x) == s16)
    return resize(isSigned ? G_SEXT : G_ZEXT, build(opcode, s32, {build(G_FPEXT, s32, {x})}),
                  operation.type);
  if (bits <= 32)
    return cast(emit(opcode, s32, {x}), operation.type);
  if (isSigned) {
    Value sign = sext(ashr(dwords(x).back(), 31), operation.type);
    return sub(bitXor(build(G_FPTOUI, operation.type, {fabs(x)}), sign), sign);
  }
  if (bits <= 64) {
    Value whole = unary(G_INTRINSIC_TRUNC, x);
    Value high = unary(G_FFLOOR, fmul(whole, number(x, 0x1p-32)));
    return cast(merge64(build(G_FPTOUI, s32, {fma(high, number(x, -0x1p32), whole)}),
                        build(G_FPTOUI, s32, {high})),
                operation.type);
  }
  // Scale down to 64 bits, which loses nothing, and shift back up.
  Value exponent = build({G_FFREXP, type(x), {x}, {}, s32}).second;
  Value excess = binary(G_SMAX, sub(exponent, constant(s32, 64)), constant(s32, 0));
  return binary(
      G_SHL, zext(build(G_FPTOUI, s64, {ldexp(x, sub(constant(s32, 0), excess))}), operation.type),
      excess);
}

Results Legalizer::lowerSaturatingConversion(const Operation& operation) {
  Value x = type(operation[0]) == s16 ? build(G_FPEXT, s32, {operation[0]}) : operation[0];
  bool isSigned = operation.opcode == G_FPTOSI_SAT;
  Opcode plain = isSigned ? G_FPTOSI : G_FPTOUI;
  unsigned valueBits = operation.bits() - isSigned;
  if (operation.bits() <= 32) {
    // The instructions saturate, and give 0 for NaN.
    Value result = emit(plain, s32, {x});
    if (operation.bits() < 32 && isSigned)
      result = binary(G_SMAX, result, constant(s32, ~lowBits(valueBits)));
    return cast(operation.bits() < 32
                    ? binary(isSigned ? G_SMIN : G_UMIN, result, constant(s32, lowBits(valueBits)))
                    : result,
                operation.type);
  }
  Value least = isSigned ? signBit(operation.type) : constant(operation.type, 0);
  Value limit =
      number(x, valueBits >= (type(x) == s32 ? 128 : 1024) ? INFINITY : std::ldexp(1.0, valueBits));
  Value result =
      select(compare(Predicate::Oge, x, limit), bitNot(least), build(plain, operation.type, {x}));
  result = select(compare(Predicate::Ole, x, isSigned ? fneg(limit) : number(x, 0)), least, result);
  return select(compare(Predicate::Ord, x, x), result, constant(operation.type, 0));
}

Results Legalizer::lowerIntegerToFloat(const Operation& operation) {
  Value x = operation[0];
  Type resultType = operation.type;
  bool isSigned = operation.opcode == G_SITOFP;
  unsigned bits = bitsOf(x);
  if (bits == 1)
    return select(x, floatConstant(resultType, isSigned ? -1 : 1), floatConstant(resultType, 0));
  if (std::optional<uint64_t> fixed =
          bits == 32 && resultType != s16 ? constantOf(x) : std::nullopt)
    return floatConstant(resultType, isSigned ? static_cast<double>(signExtend(*fixed, 32))
                                              : static_cast<double>(*fixed));
  if (resultType == s16 && has16Bits_ && bits != 16 && bits <= 32 && function_.optimizing() &&
      (isSigned ? signedBits(x) : known(x).activeBits()) <= 16)
    return emit(operation.opcode, s16, {resize(isSigned ? G_SEXT : G_ZEXT, x, s16)});
  if (bits == 32 || (bits == 16 && resultType == s16 && has16Bits_))
    return emit(operation);
  if (bits % 32 != 0)
    return build(operation.opcode, resultType,
                 {resize(isSigned ? G_SEXT : G_ZEXT, x, Type::scalar(alignUp(bits, 32)))});
  if ((isSigned ? signedBits(x) : known(x).activeBits()) <= 32 && bits == 64)
    return emit(operation.opcode, resultType, {cast(x, s32)});
  // An integer that f32 must round is past the largest f16.
  if (resultType == s16)
    return build(G_FPTRUNC, s16, {build(operation.opcode, s32, {x})});
  if (bits == 64 && resultType == s64) {
    Values halves = dwords(x);
    return fma(emit(operation.opcode, s64, {halves[1]}), floatConstant(s64, 0x1p32),
               emit(G_UITOFP, s64, {halves[0]}));
  }
  if (isSigned) {
    Values result = dwords(build(G_UITOFP, resultType, {unary(G_ABS, x)}));
    result.back() = bitOr(result.back(), bitAnd(dwords(x).back(), signBit(s32)));
    return merge(resultType, result);
  }
  // Convert the leading bits, with the lowest of them set if any below it is.
  unsigned rest = bits - resultType.bits();
  Value shift = build(G_CTLZ, s32, {extract(x, resultType.bits(), Type::scalar(rest))});
  Value normalized = binary(G_SHL, x, shift);
  Value lower = cast(normalized, Type::scalar(rest));
  Value sticky = zext(compare(Predicate::Ne, lower, constantLike(lower, 0)), resultType);
  return ldexp(build(G_UITOFP, resultType, {bitOr(extract(normalized, rest, resultType), sticky)}),
               sub(constant(s32, rest), shift));
}

} // namespace swell
