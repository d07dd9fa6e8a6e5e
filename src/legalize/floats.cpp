// Lowers floating-point arithmetic: division, square roots, rounding, minima and signs.
#include "legalize/legalizer.h"

#include <algorithm>
#include <cmath>

namespace swell {

using enum Opcode;

/// Arithmetic never gives a signalling NaN. Only moving bits about can.
bool Legalizer::mayBeSignaling(Value value, unsigned depth) const {
  constexpr unsigned kMaxDepth = 4;
  if (isVirtual(value) || depth > kMaxDepth)
    return true;
  const Inst& def = function_.def(value);
  switch (def.opcode) {
  case G_CONSTANT: {
    unsigned bits = bitsOf(value);
    unsigned fraction = bits == 16 ? 10 : bits == 32 ? 23 : 52;
    uint64_t magnitude = *function_.constantOf(value) & lowBits(bits - 1);
    uint64_t infinity = lowBits(bits - 1) & ~lowBits(fraction);
    return magnitude > infinity && magnitude < infinity + (uint64_t{1} << (fraction - 1));
  }
  case G_FADD:
  case G_FSUB:
  case G_FMUL:
  case G_FMA:
  case G_FCANONICALIZE:
  case G_FMINNUM_IEEE:
  case G_FMAXNUM_IEEE:
  case G_FLDEXP:
  case G_FPEXT:
  case G_FPTRUNC:
  case G_SITOFP:
  case G_UITOFP:
  case G_FSQRT:
  case G_FLOG2:
  case G_FEXP2:
  case G_FCEIL:
  case G_FFLOOR:
  case G_INTRINSIC_TRUNC:
  case G_INTRINSIC_ROUNDEVEN:
    return false;
  case G_FNEG:
  case G_FABS:
    return mayBeSignaling(def.source(0), depth + 1);
  case G_SELECT:
    return mayBeSignaling(def.source(1), depth + 1) || mayBeSignaling(def.source(2), depth + 1);
  case G_INTRINSIC: {
    constexpr Intrinsic kArithmetic[] = {Intrinsic::Rcp, Intrinsic::Rsq,   Intrinsic::Sqrt,
                                         Intrinsic::Log, Intrinsic::Exp2,  Intrinsic::Sin,
                                         Intrinsic::Cos, Intrinsic::Fract, Intrinsic::DivFixup};
    return std::ranges::find(kArithmetic, def.intrinsic()) == std::end(kArithmetic);
  }
  default:
    return true;
  }
}

/// The f32 transcendental instructions flush denormals whatever the mode.
bool Legalizer::mayBeDenormal(Value value) const {
  return function_.info.mode.denormals32 && !match(value, G_FPEXT) && !match(value, G_SITOFP) &&
         !match(value, G_UITOFP);
}

Value Legalizer::quieted(Value value) {
  return mayBeSignaling(value) ? unary(G_FCANONICALIZE, value) : value;
}

/// In IEEE mode the instructions give NaN for a signalling one, where the other source is wanted.
Results Legalizer::lowerFloatMinMax(const Operation& operation) {
  Opcode opcode = operation.opcode;
  Value a = operation[0];
  Value b = operation[1];
  bool isMinimum = opcode == G_FMINNUM || opcode == G_FMINIMUM || opcode == G_FMINIMUMNUM;
  bool keepsNans = opcode == G_FMINIMUM || opcode == G_FMAXIMUM;
  bool hasNans = !operation.has(InstFlag::NoNans);
  bool quiets = hasNans && !keepsNans && function_.info.mode.ieee;
  Value result = binary(isMinimum ? G_FMINNUM_IEEE : G_FMAXNUM_IEEE, quiets ? quieted(a) : a,
                        quiets ? quieted(b) : b, operation.flags);
  if (!keepsNans || !hasNans)
    return result;
  Value quietNan = constantLike(a, operation.bits() == 16   ? 0x7e00
                                   : operation.bits() == 32 ? 0x7fc00000
                                                            : 0x7ff8000000000000);
  return select(compare(Predicate::Ord, a, b), result, quietNan);
}

Results Legalizer::lowerCopySign(const Operation& operation) {
  unsigned bits = std::min(operation.bits(), 32u);
  Type top = Type::scalar(bits);
  unsigned signBits = bitsOf(operation[1]);
  Value sign = signBits >= bits ? extract(operation[1], signBits - bits, top)
                                : shl(cast(operation[1], top), bits - signBits);
  Value magnitude = extract(operation[0], operation.bits() - bits, top);
  Value joined =
      bitOr(bitAnd(magnitude, constant(top, lowBits(bits - 1))), bitAnd(sign, signBit(top)));
  return operation.bits() == 64 ? merge64(cast(operation[0], s32), joined) : joined;
}

Results Legalizer::lowerRounding(const Operation& operation) {
  Value x = operation[0];
  if (operation.opcode != G_INTRINSIC_ROUND)
    return unary(G_INTRINSIC_ROUNDEVEN, x, operation.flags);
  Value whole = unary(G_INTRINSIC_TRUNC, x);
  Value step = select(compare(Predicate::Oge, fabs(fsub(x, whole)), number(x, 0.5)), number(x, 1),
                      number(x, 0));
  return fadd(whole, binary(G_FCOPYSIGN, step, x));
}

Results Legalizer::lowerExponent(const Operation& operation) {
  Value x = operation[0];
  Type exponentType = operation.type == s16 ? s16 : s32;
  if (operation.opcode == G_FFREXP)
    return {intrinsic(Intrinsic::FrexpMant, x),
            sext(emit(G_INTRINSIC, exponentType, {Intrinsic::FrexpExp, x}), operation.secondType)};
  Value exponent = operation[1];
  if (bitsOf(exponent) > exponentType.bits()) {
    int64_t limit = lowBits(exponentType.bits() - 1);
    exponent = binary(G_SMIN, binary(G_SMAX, exponent, constantLike(exponent, -limit)),
                      constantLike(exponent, limit));
  }
  return emit(G_FLDEXP, operation.type, {x, sext(exponent, exponentType)}, operation.flags);
}

/// Correctly rounded: Newton's iteration on operands that V_DIV_SCALE has moved clear of the ends
/// of the range. Its residuals can be denormal, so those are switched on while it runs.
Value Legalizer::divideExactly(Value a, Value b) {
  Type resultType = type(a);
  auto scale = [&](bool numerator) {
    return emit(
        {G_INTRINSIC, resultType, {Intrinsic::DivScale, a, b, constant(s1, numerator)}, {}, s1});
  };
  Value divisor = scale(false).first;
  auto [dividend, isScaled] = scale(true);
  Value reciprocal = intrinsic(Intrinsic::Rcp, divisor);
  Value negated = fneg(divisor);
  const FloatMode& mode = function_.info.mode;
  bool switchesMode = !(resultType == s32 ? mode.denormals32 : mode.denormals16And64);
  constexpr unsigned kKeepAll = 0xf;
  if ((changesMode_ = switchesMode))
    builder_.emit(S_DENORM_MODE, {}, {imm(kKeepAll)});
  for (unsigned step = 0; step < resultType.dwords(); ++step)
    reciprocal = fma(fma(negated, reciprocal, number(a, 1)), reciprocal, reciprocal);
  Value quotient = fmul(dividend, reciprocal);
  if (resultType == s32)
    quotient = fma(fma(negated, quotient, dividend), reciprocal, quotient);
  Value residual = fma(negated, quotient, dividend);
  if (std::exchange(changesMode_, false))
    builder_.emit(S_DENORM_MODE, {},
                  {imm((mode.denormals32 ? 0x3 : 0) | (mode.denormals16And64 ? 0xc : 0))});
  Value rounded =
      emit(G_INTRINSIC, resultType, {Intrinsic::DivFmas, residual, reciprocal, quotient, isScaled});
  return emit(G_INTRINSIC, resultType, {Intrinsic::DivFixup, rounded, b, a});
}

/// One correction in f32 leaves a quotient that is exact if it can be, and otherwise too far from
/// any f16 tie to round the wrong way.
Value Legalizer::divideHalves(Value a, Value b) {
  Value dividend = build(G_FPEXT, s32, {a});
  Value divisor = build(G_FPEXT, s32, {b});
  Value reciprocal = intrinsic(Intrinsic::Rcp, divisor);
  Value quotient = fmul(dividend, reciprocal);
  quotient = fma(fma(fneg(divisor), quotient, dividend), reciprocal, quotient);
  return emit(G_INTRINSIC, s16, {Intrinsic::DivFixup, build(G_FPTRUNC, s16, {quotient}), b, a});
}

Results Legalizer::lowerFloatDivide(const Operation& operation) {
  Value a = operation[0];
  Value b = operation[1];
  bool isApproximate = operation.has(InstFlag::ApproximateFunctions);
  bool isOne = constantOf(a) && constantOf(a) == constantOf(number(a, 1));
  if (constantOf(a) && constantOf(a) == constantOf(number(a, -1)))
    return build(G_FDIV, operation.type, {number(a, 1), fneg(b)}, operation.flags);
  auto times = [&](Value reciprocal) {
    return isOne ? reciprocal : binary(G_FMUL, a, reciprocal, operation.flags);
  };
  if (operation.type == s16)
    return isApproximate || (operation.has(InstFlag::Allows1Ulp) && isOne)
               ? times(intrinsic(Intrinsic::Rcp, b))
               : divideHalves(a, b);
  if (operation.type == s64) {
    if (!isApproximate)
      return divideExactly(a, b);
    Value reciprocal = intrinsic(Intrinsic::Rcp, b);
    for (unsigned step = 0; step < 2; ++step)
      reciprocal = fma(fma(fneg(b), reciprocal, number(b, 1)), reciprocal, reciprocal);
    Value quotient = fmul(a, reciprocal);
    return fma(fma(fneg(b), quotient, a), reciprocal, quotient);
  }
  if (operation.type != s32)
    unsupported(operation);
  if (std::optional<uint64_t> divisor = constantOf(b)) {
    float reciprocal = 1 / std::bit_cast<float>(static_cast<uint32_t>(*divisor));
    bool isPowerOfTwo = (*divisor & lowBits(23)) == 0;
    if (std::isnormal(reciprocal) &&
        (isPowerOfTwo || isApproximate || operation.has(InstFlag::AllowReciprocal)))
      return binary(G_FMUL, a, number(a, reciprocal), operation.flags);
  }
  if (isApproximate) {
    const Inst* root = match(b, G_INTRINSIC);
    bool isRoot = root && root->isIntrinsic(Intrinsic::Sqrt) &&
                  root->has(InstFlag::AllowContract) && operation.has(InstFlag::AllowContract);
    return times(isRoot ? intrinsic(Intrinsic::Rsq, root->source(1))
                        : intrinsic(Intrinsic::Rcp, b));
  }
  bool byReciprocal =
      operation.has(InstFlag::Allows1Ulp) && (isOne || operation.has(InstFlag::AllowReciprocal));
  if (!byReciprocal && !operation.has(InstFlag::Allows2Point5Ulp))
    return divideExactly(a, b);
  if (!function_.info.mode.denormals32) {
    if (byReciprocal)
      return times(intrinsic(Intrinsic::Rcp, b));
    // The reciprocal of a large divisor would be flushed.
    Value scale = select(compare(Predicate::Ogt, fabs(b), number(b, 0x1p96)), number(b, 0x1p-32),
                         number(b, 1));
    return fmul(scale, fmul(a, intrinsic(Intrinsic::Rcp, fmul(b, scale))));
  }
  auto split = [&](Value x) { return build({G_FFREXP, s32, {x}, {}, s32}); };
  Results divisor = split(b);
  Value reciprocal = intrinsic(Intrinsic::Rcp, divisor.first);
  if (byReciprocal)
    return times(ldexp(reciprocal, sub(constant(s32, 0), divisor.second)));
  Results dividend = split(a);
  return ldexp(fmul(dividend.first, reciprocal), sub(dividend.second, divisor.second));
}

/// Goldschmidt's iteration, then two corrections. Small inputs are scaled up first.
Value Legalizer::squareRoot64(Value x) {
  Value isSmall = compare(Predicate::Olt, x, number(x, 0x1p-767));
  Value zero = constant(s32, 0);
  x = ldexp(x, select(isSmall, constant(s32, 256), zero));
  Value estimate = intrinsic(Intrinsic::Rsq, x);
  Value root = fmul(x, estimate);
  Value half = fmul(estimate, number(x, 0.5));
  Value error = fma(fneg(half), root, number(x, 0.5));
  root = fma(root, error, root);
  half = fma(half, error, half);
  for (unsigned step = 0; step < 2; ++step)
    root = fma(fma(fneg(root), root, x), half, root);
  return select(isClass(x, float_class::kZero | float_class::kPositiveInfinity), x,
                ldexp(root, select(isSmall, constant(s32, -128), zero)));
}

Results Legalizer::lowerSquareRoot(const Operation& operation) {
  Value x = operation[0];
  if (operation.type == s64)
    return squareRoot64(x);
  if (operation.type != s32)
    unsupported(operation);
  if (operation.has(InstFlag::ApproximateFunctions) ||
      (operation.has(InstFlag::Allows1Ulp) && !mayBeDenormal(x)))
    return emit(G_INTRINSIC, s32, {Intrinsic::Sqrt, x}, operation.flags);
  Value zero = constant(s32, 0);
  if (operation.has(InstFlag::Allows2Ulp)) {
    Value isDenormal = compare(Predicate::Olt, x, number(x, 0x1p-126));
    return ldexp(intrinsic(Intrinsic::Sqrt, ldexp(x, select(isDenormal, constant(s32, 32), zero))),
                 select(isDenormal, constant(s32, -16), zero));
  }
  // The instruction is within one unit. The sign of a residual says whether a neighbour is closer.
  // Scaling keeps that residual from being denormal.
  Value isSmall = compare(Predicate::Olt, x, number(x, 0x1p-64));
  x = fmul(x, select(isSmall, number(x, 0x1p96), number(x, 1)));
  Value root = intrinsic(Intrinsic::Sqrt, x);
  Value below = add(root, constant(s32, -1));
  Value above = add(root, constant(s32, 1));
  Value best = select(compare(Predicate::Ole, fma(fneg(below), root, x), zero), below, root);
  best = select(compare(Predicate::Ogt, fma(fneg(above), root, x), zero), above, best);
  best = fmul(best, select(isSmall, number(x, 0x1p-48), number(x, 1)));
  return select(isClass(x, float_class::kZero | float_class::kPositiveInfinity), x, best);
}

Results Legalizer::lowerOtherFloat(const Operation& operation) {
  switch (operation.opcode) {
  case G_FMAD:
    return fadd(fmul(operation[0], operation[1]), operation[2]);
  case G_FREM: // One that must be exact has become a loop.
    return fma(
        fneg(unary(G_INTRINSIC_TRUNC, binary(G_FDIV, operation[0], operation[1], operation.flags))),
        operation[1], operation[0]);
  case G_FCMP:
    if (Predicate predicate = operation.sources[0].predicate();
        predicate == Predicate::False || predicate == Predicate::True)
      return constant(s1, predicate == Predicate::True);
    return emit(operation);
  default:
    return emit(operation);
  }
}

} // namespace swell
