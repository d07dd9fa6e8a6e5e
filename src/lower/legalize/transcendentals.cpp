#include "lower/legalize/transcendentals.h"

#include "lower/legalize/floats.h"
#include "lower/legalize/retyping.h"

#include <cmath>
#include <numbers>

namespace swell::legalization {
namespace {

using enum Opcode;

/// A constant as the sum of two floats, for a product of twice the precision.
struct SplitConstant {
  double high, low;
};
SplitConstant split(double value) {
  double high = static_cast<float>(value);
  return {high, value - high};
}

} // namespace

/// Every f16 is a normal f32, and rounding back hides the error of the quick forms.
Value viaSingle(LegalBuilder& mir, const Operation& operation) {
  if (operation.type != s16)
    mir.unsupported(operation);
  return promote(mir, {operation.opcode, s16, operation.sources,
                       operation.flags | InstFlag::ApproximateFunctions})
      .first;
}

Results lowerLogarithm(LegalBuilder& mir, const Operation& operation) {
  if (operation.type != s32)
    return viaSingle(mir, operation);
  Value x = operation[0];
  Value isDenormal =
      mayBeDenormal(mir, x) ? mir.compare(Predicate::Olt, x, mir.number(x, 0x1p-126)) : Value();
  if (isDenormal)
    x = mir.fmul(x, mir.select(isDenormal, mir.number(x, 0x1p32), mir.number(x, 1)));
  Value result = mir.intrinsic(Intrinsic::Log, x);
  double factor = operation.opcode == G_FLOG2  ? 1
                  : operation.opcode == G_FLOG ? std::numbers::ln2
                                               : std::numbers::ln2 / std::numbers::ln10;
  auto offset = [&] {
    return mir.select(isDenormal, mir.number(x, -32 * factor), mir.number(x, -0.0));
  };
  if (operation.opcode != G_FLOG2 && operation.has(InstFlag::ApproximateFunctions))
    return isDenormal ? mir.fma(result, mir.number(x, factor), offset())
                      : mir.fmul(result, mir.number(x, factor));
  if (operation.opcode != G_FLOG2) {
    auto [high, low] = split(factor);
    Value product = mir.fmul(result, mir.number(x, high));
    Value refined =
        mir.fadd(product, mir.fma(result, mir.number(x, low),
                                  mir.fma(result, mir.number(x, high), mir.fneg(product))));
    result =
        operation.flags.hasAll({InstFlag::NoNans, InstFlag::NoInfs})
            ? refined
            : mir.select(mir.compare(Predicate::Olt, mir.fabs(result), mir.number(x, INFINITY)),
                         refined, result);
  }
  return isDenormal ? mir.fsub(result,
                               mir.select(isDenormal, mir.number(x, 32 * factor), mir.number(x, 0)))
                    : result;
}

Results lowerExponential(LegalBuilder& mir, const Operation& operation) {
  if (operation.type != s32)
    return viaSingle(mir, operation);
  Value x = operation[0];
  if (operation.opcode == G_FEXP2) {
    if (!mir.function.info.mode.denormals32.mayKeepOutputs())
      return mir.intrinsic(Intrinsic::Exp2, x);
    Value isDenormal = mir.compare(Predicate::Olt, x, mir.number(x, -126));
    Value scaled = mir.intrinsic(
        Intrinsic::Exp2, mir.fadd(x, mir.select(isDenormal, mir.number(x, 64), mir.number(x, 0))));
    return mir.fmul(scaled, mir.select(isDenormal, mir.number(x, 0x1p-64), mir.number(x, 1)));
  }
  double factor =
      operation.opcode == G_FEXP ? std::numbers::log2e : std::numbers::ln10 / std::numbers::ln2;
  auto [high, low] = split(factor);
  Value product = mir.fmul(x, mir.number(x, high));
  if (operation.has(InstFlag::ApproximateFunctions))
    return mir.unary(G_FEXP2, product);
  // 2^(whole + fraction), where the fraction has the bits that the product lost.
  Value lost = mir.fma(x, mir.number(x, low), mir.fma(x, mir.number(x, high), mir.fneg(product)));
  Value whole = mir.unary(G_INTRINSIC_ROUNDEVEN, product);
  Value result = mir.ldexp(mir.intrinsic(Intrinsic::Exp2, mir.fadd(mir.fsub(product, whole), lost)),
                           mir.build(G_FPTOSI, s32, {whole}));
  result = mir.select(mir.compare(Predicate::Olt, x, mir.number(x, -151 / factor)),
                      mir.number(x, 0), result);
  return operation.has(InstFlag::NoInfs)
             ? result
             : mir.select(mir.compare(Predicate::Ogt, x, mir.number(x, 129 / factor)),
                          mir.number(x, INFINITY), result);
}

Results lowerPower(LegalBuilder& mir, const Operation& operation) {
  Value x = operation[0];
  Value y = operation[1];
  if (std::optional<uint64_t> fixed =
          operation.opcode == G_FPOWI ? mir.constantOf(y) : std::nullopt) {
    int64_t exponent = signExtend(*fixed, std::min(mir.bitsOf(y), 64u));
    Value result;
    for (uint64_t rest = exponent < 0 ? -static_cast<uint64_t>(exponent) : exponent; rest != 0;
         rest >>= 1, x = mir.fmul(x, x))
      if (rest & 1)
        result = result ? mir.fmul(result, x) : x;
    return !result        ? mir.number(x, 1)
           : exponent < 0 ? mir.binary(G_FDIV, mir.number(x, 1), result, operation.flags)
                          : result;
  }
  if (operation.type != s32)
    return viaSingle(mir, operation);
  Value exponent = operation.opcode == G_FPOWI ? mir.build(G_SITOFP, s32, {y}) : y;
  // The legacy product of zero and anything is zero, so x^0 and 1^y are 1.
  Value magnitude = mir.unary(
      G_FEXP2, mir.emit(G_INTRINSIC, s32,
                        {Intrinsic::FmulLegacy, exponent, mir.unary(G_FLOG2, mir.fabs(x))}));
  if (operation.opcode == G_FPOWI)
    return mir.select(mir.cast(y, s1), mir.binary(G_FCOPYSIGN, magnitude, x), magnitude);
  // A negative base needs a whole exponent, and keeps its sign under an odd one.
  auto isWhole = [&](Value value) {
    return mir.compare(Predicate::Oeq, mir.unary(G_INTRINSIC_TRUNC, value), value);
  };
  Value isOdd = mir.bitAnd(isWhole(y), mir.bitNot(isWhole(mir.fmul(y, mir.number(y, 0.5)))));
  Value result = mir.select(isOdd, mir.binary(G_FCOPYSIGN, magnitude, x), magnitude);
  if (operation.has(InstFlag::NoNans))
    return result;
  constexpr unsigned kNegativeFinite = 0x18;
  return mir.select(mir.bitAnd(mir.isClass(x, kNegativeFinite), mir.bitNot(isWhole(y))),
                    mir.number(x, NAN), result);
}

/// The instructions take an angle in turns: before GFX9, of at most 256. As in LLVM, an f64 one
/// passes here and is refused at selection.
Results lowerTrigonometric(LegalBuilder& mir, const Operation& operation) {
  if (operation.type == s16)
    return viaSingle(mir, operation);
  Value turns = mir.fmul(operation[0], mir.number(operation[0], 0.5 * std::numbers::inv_pi));
  if (!mir.target.atLeast(Generation::Gfx9))
    turns = mir.intrinsic(Intrinsic::Fract, turns);
  return mir.intrinsic(operation.opcode == G_FSIN ? Intrinsic::Sin : Intrinsic::Cos, turns);
}

} // namespace swell::legalization
