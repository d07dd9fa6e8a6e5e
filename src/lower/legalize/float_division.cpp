#include "lower/legalize/float_division.h"

#include "lower/legalize/floats.h"
#include "lower/legalize/transcendentals.h"

#include <cmath>

namespace swell::legalization {

using enum Opcode;

namespace {

/// The MODE register's four bits from bit 4, as S_GETREG and S_SETREG name them.
constexpr unsigned kDenormalField = 1 | 4 << 6 | (4 - 1) << 11;

} // namespace

static void setDenormalMode(LegalBuilder& mir, const FloatMode& mode) {
  Operand bits = imm(mode.denormalField());
  if (isAvailable(S_DENORM_MODE, mir.target))
    mir.builder.emit(S_DENORM_MODE, {}, {bits});
  else
    mir.builder.emit(S_SETREG_IMM32_B32, {}, {bits, imm(kDenormalField)});
}

/// Returns the mode that was in force, unless the function's attributes say what it is.
static Value keepDenormals(LegalBuilder& mir) {
  const FloatMode& mode = mir.function.info.mode;
  Value saved;
  if (mode.denormals32.isDynamic() || mode.denormals16And64.isDynamic())
    saved =
        mir.builder.build(G_INTRINSIC, s32, {Intrinsic::SGetreg, mir.constant(s32, kDenormalField)},
                          InstFlag::SideEffects);
  setDenormalMode(mir, {});
  mir.changesMode = true;
  return saved;
}

static void restoreDenormalMode(LegalBuilder& mir, Value saved) {
  mir.changesMode = false;
  if (!saved)
    return setDenormalMode(mir, mir.function.info.mode);
  mir.builder.emit(G_INTRINSIC, {}, {Intrinsic::SSetreg, mir.constant(s32, kDenormalField), saved},
                   InstFlag::SideEffects);
}

/// The reciprocal of a large divisor would be flushed, so it is scaled.
Value divideWithoutDenormals(LegalBuilder& mir, Value a, Value b) {
  Value scale = mir.select(mir.compare(Predicate::Ogt, mir.fabs(b), mir.number(b, 0x1p96)),
                           mir.number(b, 0x1p-32), mir.number(b, 1));
  return mir.fmul(scale, mir.fmul(a, mir.intrinsic(Intrinsic::Rcp, mir.fmul(b, scale))));
}

/// V_DIV_FIXUP handles zeros, infinities and NaNs. To it the quotient is an input, so a mode that
/// flushes only inputs would lose a denormal one. None of those cases gives a denormal quotient.
static Value fixUpQuotient(LegalBuilder& mir, Value quotient, Value a, Value b) {
  Value fixed = mir.emit(G_INTRINSIC, mir.type(a), {Intrinsic::DivFixup, quotient, b, a});
  DenormalMode mode = mir.function.info.mode.denormals(mir.type(a));
  if (mode.input == Denormals::Keep || !mode.mayKeepOutputs())
    return fixed;
  return mir.select(mir.isClass(quotient, float_class::kDenormal), quotient, fixed);
}

/// Correctly rounded: Newton's iteration on operands that V_DIV_SCALE has moved clear of the ends
/// of the range. Its residuals can be denormal, so those are switched on while it runs.
static Value divideExactly(LegalBuilder& mir, Value a, Value b) {
  Type resultType = mir.type(a);
  auto scale = [&](bool numerator) {
    return mir.emit({G_INTRINSIC,
                     resultType,
                     {Intrinsic::DivScale, a, b, mir.constant(s1, numerator)},
                     {},
                     s1});
  };
  Value divisor = scale(false).first;
  auto [dividend, isScaled] = scale(true);
  // On GFX6 the f64 form's flag is wrong. It should say that exactly one of the two was scaled.
  if (resultType == s64 && !mir.target.atLeast(Generation::Gfx7))
    isScaled = mir.bitXor(mir.compare(Predicate::Eq, mir.dwords(a)[1], mir.dwords(dividend)[1]),
                          mir.compare(Predicate::Eq, mir.dwords(b)[1], mir.dwords(divisor)[1]));
  Value reciprocal = mir.intrinsic(Intrinsic::Rcp, divisor);
  Value negated = mir.fneg(divisor);
  bool switchesMode = !mir.function.info.mode.denormals(resultType).keepsAll();
  Value savedMode = switchesMode ? keepDenormals(mir) : Value();
  for (unsigned step = 0; step < resultType.dwords(); ++step)
    reciprocal = mir.fma(mir.fma(negated, reciprocal, mir.number(a, 1)), reciprocal, reciprocal);
  Value quotient = mir.fmul(dividend, reciprocal);
  if (resultType == s32)
    quotient = mir.fma(mir.fma(negated, quotient, dividend), reciprocal, quotient);
  Value residual = mir.fma(negated, quotient, dividend);
  if (switchesMode)
    restoreDenormalMode(mir, savedMode);
  Value rounded = mir.emit(G_INTRINSIC, resultType,
                           {Intrinsic::DivFmas, residual, reciprocal, quotient, isScaled});
  return fixUpQuotient(mir, rounded, a, b);
}

/// One correction in f32 leaves a quotient that is exact if it can be, and otherwise too far from
/// any f16 tie to round the wrong way.
static Value divideHalves(LegalBuilder& mir, Value a, Value b) {
  Value dividend = mir.build(G_FPEXT, s32, {a});
  Value divisor = mir.build(G_FPEXT, s32, {b});
  Value reciprocal = mir.intrinsic(Intrinsic::Rcp, divisor);
  Value quotient = mir.fmul(dividend, reciprocal);
  quotient = mir.fma(mir.fma(mir.fneg(divisor), quotient, dividend), reciprocal, quotient);
  return fixUpQuotient(mir, mir.build(G_FPTRUNC, s16, {quotient}), a, b);
}

Results lowerFloatDivide(LegalBuilder& mir, const Operation& operation) {
  Value a = operation[0];
  Value b = operation[1];
  bool isApproximate = operation.has(InstFlag::ApproximateFunctions);
  bool isOne = mir.constantOf(a) && mir.constantOf(a) == mir.constantOf(mir.number(a, 1));
  if (mir.constantOf(a) && mir.constantOf(a) == mir.constantOf(mir.number(a, -1)))
    return mir.build(G_FDIV, operation.type, {mir.number(a, 1), mir.fneg(b)}, operation.flags);
  auto times = [&](Value reciprocal) {
    return isOne ? reciprocal : mir.binary(G_FMUL, a, reciprocal, operation.flags);
  };
  if (operation.type == s16)
    return isApproximate || (operation.has(InstFlag::Allows1Ulp) && isOne)
               ? times(mir.intrinsic(Intrinsic::Rcp, b))
               : divideHalves(mir, a, b);
  if (operation.type == s64) {
    if (!isApproximate)
      return divideExactly(mir, a, b);
    Value reciprocal = mir.intrinsic(Intrinsic::Rcp, b);
    for (unsigned step = 0; step < 2; ++step)
      reciprocal =
          mir.fma(mir.fma(mir.fneg(b), reciprocal, mir.number(b, 1)), reciprocal, reciprocal);
    Value quotient = mir.fmul(a, reciprocal);
    return mir.fma(mir.fma(mir.fneg(b), quotient, a), reciprocal, quotient);
  }
  if (operation.type != s32)
    mir.unsupported(operation);
  if (std::optional<uint64_t> divisor = mir.constantOf(b)) {
    float reciprocal = 1 / std::bit_cast<float>(static_cast<uint32_t>(*divisor));
    bool isPowerOfTwo = (*divisor & lowBits(23)) == 0;
    if (std::isnormal(reciprocal) &&
        (isPowerOfTwo || isApproximate || operation.has(InstFlag::AllowReciprocal)))
      return mir.binary(G_FMUL, a, mir.number(a, reciprocal), operation.flags);
  }
  if (isApproximate) {
    const Inst* root = mir.match(b, G_INTRINSIC);
    bool isRoot = root && root->isIntrinsic(Intrinsic::Sqrt) &&
                  root->has(InstFlag::AllowContract) && operation.has(InstFlag::AllowContract);
    return times(isRoot ? mir.intrinsic(Intrinsic::Rsq, root->source(1))
                        : mir.intrinsic(Intrinsic::Rcp, b));
  }
  bool byReciprocal =
      operation.has(InstFlag::Allows1Ulp) && (isOne || operation.has(InstFlag::AllowReciprocal));
  if (!byReciprocal && !operation.has(InstFlag::Allows2Point5Ulp))
    return divideExactly(mir, a, b);
  if (mir.function.info.mode.denormals32.flushesAll())
    return byReciprocal ? times(mir.intrinsic(Intrinsic::Rcp, b))
                        : divideWithoutDenormals(mir, a, b);
  auto split = [&](Value x) { return mir.build({G_FFREXP, s32, {x}, {}, s32}); };
  Results divisor = split(b);
  Value reciprocal = mir.intrinsic(Intrinsic::Rcp, divisor.first);
  if (byReciprocal)
    return times(mir.ldexp(reciprocal, mir.sub(mir.constant(s32, 0), divisor.second)));
  Results dividend = split(a);
  return mir.ldexp(mir.fmul(dividend.first, reciprocal), mir.sub(dividend.second, divisor.second));
}

/// Goldschmidt's iteration, then two corrections. Small inputs are scaled up first.
static Value squareRoot64(LegalBuilder& mir, Value x) {
  Value isSmall = mir.compare(Predicate::Olt, x, mir.number(x, 0x1p-767));
  Value zero = mir.constant(s32, 0);
  x = mir.ldexp(x, mir.select(isSmall, mir.constant(s32, 256), zero));
  Value estimate = mir.intrinsic(Intrinsic::Rsq, x);
  Value root = mir.fmul(x, estimate);
  Value half = mir.fmul(estimate, mir.number(x, 0.5));
  Value error = mir.fma(mir.fneg(half), root, mir.number(x, 0.5));
  root = mir.fma(root, error, root);
  half = mir.fma(half, error, half);
  for (unsigned step = 0; step < 2; ++step)
    root = mir.fma(mir.fma(mir.fneg(root), root, x), half, root);
  return mir.select(mir.isClass(x, float_class::kZero | float_class::kPositiveInfinity), x,
                    mir.ldexp(root, mir.select(isSmall, mir.constant(s32, -128), zero)));
}

Results lowerSquareRoot(LegalBuilder& mir, const Operation& operation) {
  Value x = operation[0];
  if (operation.type == s64)
    return squareRoot64(mir, x);
  if (operation.type == s16)
    return viaSingle(mir, operation);
  if (operation.type != s32)
    mir.unsupported(operation);
  if (operation.has(InstFlag::ApproximateFunctions) ||
      (operation.has(InstFlag::Allows1Ulp) && !mayBeDenormal(mir, x)))
    return mir.emit(G_INTRINSIC, s32, {Intrinsic::Sqrt, x}, operation.flags);
  Value zero = mir.constant(s32, 0);
  if (operation.has(InstFlag::Allows2Ulp)) {
    Value isDenormal = mir.compare(Predicate::Olt, x, mir.number(x, 0x1p-126));
    return mir.ldexp(
        mir.intrinsic(Intrinsic::Sqrt,
                      mir.ldexp(x, mir.select(isDenormal, mir.constant(s32, 32), zero))),
        mir.select(isDenormal, mir.constant(s32, -16), zero));
  }
  // The instruction is within one unit. The sign of a residual says whether a neighbour is closer.
  // Scaling keeps that residual from being denormal.
  Value isSmall = mir.compare(Predicate::Olt, x, mir.number(x, 0x1p-64));
  x = mir.fmul(x, mir.select(isSmall, mir.number(x, 0x1p96), mir.number(x, 1)));
  Value root = mir.intrinsic(Intrinsic::Sqrt, x);
  Value below = mir.add(root, mir.constant(s32, -1));
  Value above = mir.add(root, mir.constant(s32, 1));
  Value best =
      mir.select(mir.compare(Predicate::Ole, mir.fma(mir.fneg(below), root, x), zero), below, root);
  best =
      mir.select(mir.compare(Predicate::Ogt, mir.fma(mir.fneg(above), root, x), zero), above, best);
  best = mir.fmul(best, mir.select(isSmall, mir.number(x, 0x1p-48), mir.number(x, 1)));
  return mir.select(mir.isClass(x, float_class::kZero | float_class::kPositiveInfinity), x, best);
}

} // namespace swell::legalization
