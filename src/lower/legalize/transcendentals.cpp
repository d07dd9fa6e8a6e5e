// Lowers logarithms, exponentials, powers, sines and cosines to the base-2 instructions. Those have
// no f64 forms: programs get them from a library, as they do with LLVM.
#include "lower/legalize/legalizer.h"

#include <cmath>
#include <numbers>

namespace swell {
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
Value Legalizer::viaSingle(const Operation& operation) {
  if (operation.type != s16)
    unsupported(operation);
  return promote({operation.opcode, s16, operation.sources,
                  operation.flags | InstFlag::ApproximateFunctions})
      .first;
}

Results Legalizer::lowerLogarithm(const Operation& operation) {
  if (operation.type != s32)
    return viaSingle(operation);
  Value x = operation[0];
  Value isDenormal = mayBeDenormal(x) ? compare(Predicate::Olt, x, number(x, 0x1p-126)) : Value();
  if (isDenormal)
    x = fmul(x, select(isDenormal, number(x, 0x1p32), number(x, 1)));
  Value result = intrinsic(Intrinsic::Log, x);
  double factor = operation.opcode == G_FLOG2  ? 1
                  : operation.opcode == G_FLOG ? std::numbers::ln2
                                               : std::numbers::ln2 / std::numbers::ln10;
  auto offset = [&] { return select(isDenormal, number(x, -32 * factor), number(x, -0.0)); };
  if (operation.opcode != G_FLOG2 && operation.has(InstFlag::ApproximateFunctions))
    return isDenormal ? fma(result, number(x, factor), offset()) : fmul(result, number(x, factor));
  if (operation.opcode != G_FLOG2) {
    auto [high, low] = split(factor);
    Value product = fmul(result, number(x, high));
    Value refined =
        fadd(product, fma(result, number(x, low), fma(result, number(x, high), fneg(product))));
    result =
        operation.flags.hasAll({InstFlag::NoNans, InstFlag::NoInfs})
            ? refined
            : select(compare(Predicate::Olt, fabs(result), number(x, INFINITY)), refined, result);
  }
  return isDenormal ? fsub(result, select(isDenormal, number(x, 32 * factor), number(x, 0)))
                    : result;
}

Results Legalizer::lowerExponential(const Operation& operation) {
  if (operation.type != s32)
    return viaSingle(operation);
  Value x = operation[0];
  if (operation.opcode == G_FEXP2) {
    if (!function_.info.mode.denormals32.mayKeepOutputs())
      return intrinsic(Intrinsic::Exp2, x);
    Value isDenormal = compare(Predicate::Olt, x, number(x, -126));
    Value scaled =
        intrinsic(Intrinsic::Exp2, fadd(x, select(isDenormal, number(x, 64), number(x, 0))));
    return fmul(scaled, select(isDenormal, number(x, 0x1p-64), number(x, 1)));
  }
  double factor =
      operation.opcode == G_FEXP ? std::numbers::log2e : std::numbers::ln10 / std::numbers::ln2;
  auto [high, low] = split(factor);
  Value product = fmul(x, number(x, high));
  if (operation.has(InstFlag::ApproximateFunctions))
    return unary(G_FEXP2, product);
  // 2^(whole + fraction), where the fraction has the bits that the product lost.
  Value lost = fma(x, number(x, low), fma(x, number(x, high), fneg(product)));
  Value whole = unary(G_INTRINSIC_ROUNDEVEN, product);
  Value result = ldexp(intrinsic(Intrinsic::Exp2, fadd(fsub(product, whole), lost)),
                       build(G_FPTOSI, s32, {whole}));
  result = select(compare(Predicate::Olt, x, number(x, -151 / factor)), number(x, 0), result);
  return operation.has(InstFlag::NoInfs)
             ? result
             : select(compare(Predicate::Ogt, x, number(x, 129 / factor)), number(x, INFINITY),
                      result);
}

Results Legalizer::lowerPower(const Operation& operation) {
  Value x = operation[0];
  Value y = operation[1];
  if (std::optional<uint64_t> fixed = operation.opcode == G_FPOWI ? constantOf(y) : std::nullopt) {
    int64_t exponent = signExtend(*fixed, std::min(bitsOf(y), 64u));
    Value result;
    for (uint64_t rest = exponent < 0 ? -static_cast<uint64_t>(exponent) : exponent; rest != 0;
         rest >>= 1, x = fmul(x, x))
      if (rest & 1)
        result = result ? fmul(result, x) : x;
    return !result        ? number(x, 1)
           : exponent < 0 ? binary(G_FDIV, number(x, 1), result, operation.flags)
                          : result;
  }
  if (operation.type != s32)
    return viaSingle(operation);
  Value exponent = operation.opcode == G_FPOWI ? build(G_SITOFP, s32, {y}) : y;
  // The legacy product of zero and anything is zero, so x^0 and 1^y are 1.
  Value magnitude = unary(
      G_FEXP2, emit(G_INTRINSIC, s32, {Intrinsic::FmulLegacy, exponent, unary(G_FLOG2, fabs(x))}));
  if (operation.opcode == G_FPOWI)
    return select(cast(y, s1), binary(G_FCOPYSIGN, magnitude, x), magnitude);
  // A negative base needs a whole exponent, and keeps its sign under an odd one.
  auto isWhole = [&](Value value) {
    return compare(Predicate::Oeq, unary(G_INTRINSIC_TRUNC, value), value);
  };
  Value isOdd = bitAnd(isWhole(y), bitNot(isWhole(fmul(y, number(y, 0.5)))));
  Value result = select(isOdd, binary(G_FCOPYSIGN, magnitude, x), magnitude);
  if (operation.has(InstFlag::NoNans))
    return result;
  constexpr unsigned kNegativeFinite = 0x18;
  return select(bitAnd(isClass(x, kNegativeFinite), bitNot(isWhole(y))), number(x, NAN), result);
}

/// The instructions take an angle in turns: before GFX9, of at most 256. As in LLVM, an f64 one
/// passes here and is refused at selection.
Results Legalizer::lowerTrigonometric(const Operation& operation) {
  if (operation.type == s16)
    return viaSingle(operation);
  Value turns = fmul(operation[0], number(operation[0], 0.5 * std::numbers::inv_pi));
  if (!target_.atLeast(Generation::Gfx9))
    turns = intrinsic(Intrinsic::Fract, turns);
  return intrinsic(operation.opcode == G_FSIN ? Intrinsic::Sin : Intrinsic::Cos, turns);
}

} // namespace swell
