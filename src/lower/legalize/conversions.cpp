#include "lower/legalize/conversions.h"

#include <cmath>

namespace swell::legalization {

using enum Opcode;

Results lowerFloatResize(LegalBuilder& mir, const Operation& operation) {
  Value x = operation[0];
  if (std::optional<uint64_t> half = mir.type(x) == s16 ? mir.constantOf(x) : std::nullopt) {
    // Zeros and normal numbers convert the same way in every mode.
    uint64_t exponent = *half >> 10 & 0x1f;
    if ((*half & 0x7fff) == 0 || (exponent != 0 && exponent != 0x1f)) {
      double magnitude =
          exponent == 0 ? 0 : std::ldexp(1024 + (*half & 1023), static_cast<int>(exponent) - 25);
      return mir.floatConstant(operation.type, *half >> 15 ? -magnitude : magnitude);
    }
  }
  if (operation.type == s32 || mir.type(x) == s32)
    return mir.emit(operation);
  if (operation.opcode == G_FPEXT)
    return mir.build(G_FPEXT, s64, {mir.build(G_FPEXT, s32, {x})});
  // Rounding to the odd neighbour in f32 keeps all that a second rounding needs to know.
  Value nearest = mir.build(G_FPTRUNC, s32, {x});
  Value back = mir.fabs(mir.build(G_FPEXT, s64, {nearest}));
  Value towardsZero =
      mir.sub(nearest, mir.zext(mir.compare(Predicate::Ogt, back, mir.fabs(x)), s32));
  return mir.build(
      G_FPTRUNC, s16,
      {mir.bitOr(towardsZero, mir.zext(mir.compare(Predicate::One, back, mir.fabs(x)), s32))});
}

Results lowerFloatToInteger(LegalBuilder& mir, const Operation& operation) {
  Value x = operation[0];
  unsigned bits = operation.bits();
  // A negative source is poison, but kernels rely on llc's answer: from GFX8 it wraps if the result
  // is narrower than the instruction's.
  bool isSigned = operation.opcode == G_FPTOSI || (mir.has16Bits && bits < 32 && bits != 16);
  Opcode opcode = isSigned ? G_FPTOSI : G_FPTOUI;
  if (mir.type(x) == s16 && bits <= 16 && mir.has16Bits)
    return mir.cast(mir.emit(opcode, s16, {x}), operation.type);
  if (mir.type(x) == s16)
    return mir.resize(isSigned ? G_SEXT : G_ZEXT,
                      mir.build(opcode, s32, {mir.build(G_FPEXT, s32, {x})}), operation.type);
  if (bits <= 32)
    return mir.cast(mir.emit(opcode, s32, {x}), operation.type);
  if (isSigned) {
    Value sign = mir.sext(mir.ashr(mir.dwords(x).back(), 31), operation.type);
    return mir.sub(mir.bitXor(mir.build(G_FPTOUI, operation.type, {mir.fabs(x)}), sign), sign);
  }
  if (bits <= 64) {
    Value whole = mir.unary(G_INTRINSIC_TRUNC, x);
    Value high = mir.unary(G_FFLOOR, mir.fmul(whole, mir.number(x, 0x1p-32)));
    return mir.cast(
        mir.merge64(mir.build(G_FPTOUI, s32, {mir.fma(high, mir.number(x, -0x1p32), whole)}),
                    mir.build(G_FPTOUI, s32, {high})),
        operation.type);
  }
  // Scale down to 64 bits, which loses nothing, and shift back up.
  Value exponent = mir.build({G_FFREXP, mir.type(x), {x}, {}, s32}).second;
  Value excess = mir.binary(G_SMAX, mir.sub(exponent, mir.constant(s32, 64)), mir.constant(s32, 0));
  return mir.binary(
      G_SHL,
      mir.zext(mir.build(G_FPTOUI, s64, {mir.ldexp(x, mir.sub(mir.constant(s32, 0), excess))}),
               operation.type),
      excess);
}

Results lowerSaturatingConversion(LegalBuilder& mir, const Operation& operation) {
  Value x = mir.type(operation[0]) == s16 ? mir.build(G_FPEXT, s32, {operation[0]}) : operation[0];
  bool isSigned = operation.opcode == G_FPTOSI_SAT;
  Opcode plain = isSigned ? G_FPTOSI : G_FPTOUI;
  unsigned valueBits = operation.bits() - isSigned;
  if (operation.bits() <= 32) {
    // The instructions saturate, and give 0 for NaN.
    Value result = mir.emit(plain, s32, {x});
    if (operation.bits() < 32 && isSigned)
      result = mir.binary(G_SMAX, result, mir.constant(s32, ~lowBits(valueBits)));
    return mir.cast(operation.bits() < 32 ? mir.binary(isSigned ? G_SMIN : G_UMIN, result,
                                                       mir.constant(s32, lowBits(valueBits)))
                                          : result,
                    operation.type);
  }
  Value least = isSigned ? mir.signBit(operation.type) : mir.constant(operation.type, 0);
  Value limit = mir.number(
      x, valueBits >= (mir.type(x) == s32 ? 128 : 1024) ? INFINITY : std::ldexp(1.0, valueBits));
  Value result = mir.select(mir.compare(Predicate::Oge, x, limit), mir.bitNot(least),
                            mir.build(plain, operation.type, {x}));
  result = mir.select(mir.compare(Predicate::Ole, x, isSigned ? mir.fneg(limit) : mir.number(x, 0)),
                      least, result);
  return mir.select(mir.compare(Predicate::Ord, x, x), result, mir.constant(operation.type, 0));
}

Results lowerIntegerToFloat(LegalBuilder& mir, const Operation& operation) {
  Value x = operation[0];
  Type resultType = operation.type;
  bool isSigned = operation.opcode == G_SITOFP;
  unsigned bits = mir.bitsOf(x);
  if (bits == 1)
    return mir.select(x, mir.floatConstant(resultType, isSigned ? -1 : 1),
                      mir.floatConstant(resultType, 0));
  if (std::optional<uint64_t> fixed =
          bits == 32 && resultType != s16 ? mir.constantOf(x) : std::nullopt)
    return mir.floatConstant(resultType, isSigned ? static_cast<double>(signExtend(*fixed, 32))
                                                  : static_cast<double>(*fixed));
  if (resultType == s16 && mir.has16Bits && bits != 16 && bits <= 32 && mir.function.optimizing() &&
      (isSigned ? mir.signedBits(x) : mir.known(x).activeBits()) <= 16)
    return mir.emit(operation.opcode, s16, {mir.resize(isSigned ? G_SEXT : G_ZEXT, x, s16)});
  if (bits == 32 || (bits == 16 && resultType == s16 && mir.has16Bits))
    return mir.emit(operation);
  if (bits % 32 != 0)
    return mir.build(operation.opcode, resultType,
                     {mir.resize(isSigned ? G_SEXT : G_ZEXT, x, Type::scalar(alignUp(bits, 32)))});
  if ((isSigned ? mir.signedBits(x) : mir.known(x).activeBits()) <= 32 && bits == 64)
    return mir.emit(operation.opcode, resultType, {mir.cast(x, s32)});
  // An integer that f32 must round is past the largest f16.
  if (resultType == s16)
    return mir.build(G_FPTRUNC, s16, {mir.build(operation.opcode, s32, {x})});
  if (bits == 64 && resultType == s64) {
    Values halves = mir.dwords(x);
    return mir.fma(mir.emit(operation.opcode, s64, {halves[1]}), mir.floatConstant(s64, 0x1p32),
                   mir.emit(G_UITOFP, s64, {halves[0]}));
  }
  if (isSigned) {
    Values result = mir.dwords(mir.build(G_UITOFP, resultType, {mir.unary(G_ABS, x)}));
    result.back() = mir.bitOr(result.back(), mir.bitAnd(mir.dwords(x).back(), mir.signBit(s32)));
    return mir.merge(resultType, result);
  }
  // Convert the leading bits, with the lowest of them set if any below it is.
  unsigned rest = bits - resultType.bits();
  Value shift = mir.build(G_CTLZ, s32, {mir.extract(x, resultType.bits(), Type::scalar(rest))});
  Value normalized = mir.binary(G_SHL, x, shift);
  Value lower = mir.cast(normalized, Type::scalar(rest));
  Value sticky =
      mir.zext(mir.compare(Predicate::Ne, lower, mir.constantLike(lower, 0)), resultType);
  return mir.ldexp(mir.build(G_UITOFP, resultType,
                             {mir.bitOr(mir.extract(normalized, rest, resultType), sticky)}),
                   mir.sub(mir.constant(s32, rest), shift));
}

} // namespace swell::legalization
