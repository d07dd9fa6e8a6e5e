// Lowers floating-point division and square roots, to the accuracy that their flags ask for.
#include "lower/legalize/legalizer.h"

#include <cmath>

namespace swell {

using enum Opcode;

namespace {

/// The MODE register's four bits from bit 4, as S_GETREG and S_SETREG name them.
constexpr unsigned kDenormalField = 1 | 4 << 6 | (4 - 1) << 11;

} // namespace

void Legalizer::setDenormalMode(const FloatMode& mode) {
  Operand bits = imm(mode.denormalField());
  if (isAvailable(S_DENORM_MODE, target_))
    builder_.emit(S_DENORM_MODE, {}, {bits});
  else
    builder_.emit(S_SETREG_IMM32_B32, {}, {bits, imm(kDenormalField)});
}

/// Returns the mode that was in force, unless the function's attributes say what it is.
Value Legalizer::keepDenormals() {
  const FloatMode& mode = function_.info.mode;
  Value saved;
  if (mode.denormals32.isDynamic() || mode.denormals16And64.isDynamic())
    saved = builder_.build(G_INTRINSIC, s32, {Intrinsic::SGetreg, constant(s32, kDenormalField)},
                           InstFlag::SideEffects);
  setDenormalMode({});
  changesMode_ = true;
  return saved;
}

void Legalizer::restoreDenormalMode(Value saved) {
  changesMode_ = false;
  if (!saved)
    return setDenormalMode(function_.info.mode);
  builder_.emit(G_INTRINSIC, {}, {Intrinsic::SSetreg, constant(s32, kDenormalField), saved},
                InstFlag::SideEffects);
}

/// The reciprocal of a large divisor would be flushed, so it is scaled.
Value Legalizer::divideWithoutDenormals(Value a, Value b) {
  Value scale =
      select(compare(Predicate::Ogt, fabs(b), number(b, 0x1p96)), number(b, 0x1p-32), number(b, 1));
  return fmul(scale, fmul(a, intrinsic(Intrinsic::Rcp, fmul(b, scale))));
}

/// V_DIV_FIXUP handles zeros, infinities and NaNs. To it the quotient is an input, so a mode that
/// flushes only inputs would lose a denormal one. None of those cases gives a denormal quotient.
Value Legalizer::fixUpQuotient(Value quotient, Value a, Value b) {
  Value fixed = emit(G_INTRINSIC, type(a), {Intrinsic::DivFixup, quotient, b, a});
  DenormalMode mode = function_.info.mode.denormals(type(a));
  if (mode.input == Denormals::Keep || !mode.mayKeepOutputs())
    return fixed;
  return select(isClass(quotient, float_class::kDenormal), quotient, fixed);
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
  // On GFX6 the f64 form's flag is wrong. It should say that exactly one of the two was scaled.
  if (resultType == s64 && !target_.atLeast(Generation::Gfx7))
    isScaled = bitXor(compare(Predicate::Eq, dwords(a)[1], dwords(dividend)[1]),
                      compare(Predicate::Eq, dwords(b)[1], dwords(divisor)[1]));
  Value reciprocal = intrinsic(Intrinsic::Rcp, divisor);
  Value negated = fneg(divisor);
  bool switchesMode = !function_.info.mode.denormals(resultType).keepsAll();
  Value savedMode = switchesMode ? keepDenormals() : Value();
  for (unsigned step = 0; step < resultType.dwords(); ++step)
    reciprocal = fma(fma(negated, reciprocal, number(a, 1)), reciprocal, reciprocal);
  Value quotient = fmul(dividend, reciprocal);
  if (resultType == s32)
    quotient = fma(fma(negated, quotient, dividend), reciprocal, quotient);
  Value residual = fma(negated, quotient, dividend);
  if (switchesMode)
    restoreDenormalMode(savedMode);
  Value rounded =
      emit(G_INTRINSIC, resultType, {Intrinsic::DivFmas, residual, reciprocal, quotient, isScaled});
  return fixUpQuotient(rounded, a, b);
}

/// One correction in f32 leaves a quotient that is exact if it can be, and otherwise too far from
/// any f16 tie to round the wrong way.
Value Legalizer::divideHalves(Value a, Value b) {
  Value dividend = build(G_FPEXT, s32, {a});
  Value divisor = build(G_FPEXT, s32, {b});
  Value reciprocal = intrinsic(Intrinsic::Rcp, divisor);
  Value quotient = fmul(dividend, reciprocal);
  quotient = fma(fma(fneg(divisor), quotient, dividend), reciprocal, quotient);
  return fixUpQuotient(build(G_FPTRUNC, s16, {quotient}), a, b);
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
  if (function_.info.mode.denormals32.flushesAll())
    return byReciprocal ? times(intrinsic(Intrinsic::Rcp, b)) : divideWithoutDenormals(a, b);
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
  if (operation.type == s16)
    return viaSingle(operation);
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

} // namespace swell
