// Lowers floating-point arithmetic other than division: rounding, minima, signs and tests.
#include "lower/legalize/legalizer.h"
#include "mir/lane_moves.h"
#include "target/instruction_intrinsics.h"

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
  case G_UNMERGE_VALUES:
    return type(def.source(0)).element() != type(value) || mayBeSignaling(def.source(0), depth + 1);
  case G_BUILD_VECTOR:
    return std::ranges::any_of(
        def.uses(), [&](Operand element) { return mayBeSignaling(element.value(), depth + 1); });
  case G_SELECT:
    return mayBeSignaling(def.source(1), depth + 1) || mayBeSignaling(def.source(2), depth + 1);
  case G_INTRINSIC: {
    if (def.isIntrinsic(Intrinsic::UpdateDpp))
      return mayBeSignaling(def.source(2), depth + 1) ||
             (!dppWritesAllLanes(function_, def) && mayBeSignaling(def.source(1), depth + 1));
    if (def.isIntrinsic(Intrinsic::DsSwizzle) || def.isIntrinsic(Intrinsic::Readlane) ||
        def.isIntrinsic(Intrinsic::Readfirstlane))
      return mayBeSignaling(def.source(1), depth + 1);
    if (def.isIntrinsic(Intrinsic::DsBpermute))
      return mayBeSignaling(def.source(2), depth + 1);
    if (def.isIntrinsic(Intrinsic::WaveInstruction)) {
      const InstructionIntrinsic& row = instructionIntrinsics()[def[def.defCount].variant()];
      return !has(row.opcode, OpcodeFlag::Matrix) || type(value).element() != s32 ||
             operandInfo(row.opcode)[3].type != OperandType::F32;
    }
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
  return function_.info.mode.denormals32.mayKeepInputs() && !match(value, G_FPEXT) &&
         !match(value, G_SITOFP) && !match(value, G_UITOFP);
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
  bool quiets = hasNans && !keepsNans && function_.info.mode.ieee && target_.has(Feature::IeeeMode);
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

/// For GFX6. Adding 2^52 to a smaller magnitude rounds it to the nearest whole number.
Value Legalizer::roundDouble(Opcode opcode, Value x) {
  Value magnitude = fabs(x);
  Value offset = select(compare(Predicate::Olt, magnitude, number(x, 0x1p52)), number(x, 0x1p52),
                        number(x, 0));
  Value nearest = fsub(fadd(magnitude, offset), offset);
  auto stepTo = [&](Predicate overshoots, Value whole, Value exact, double step) {
    return fadd(whole, select(compare(overshoots, whole, exact), number(x, step), number(x, -0.0)));
  };
  if (opcode == G_INTRINSIC_TRUNC)
    nearest = stepTo(Predicate::Ogt, nearest, magnitude, -1);
  Value whole = binary(G_FCOPYSIGN, nearest, x);
  if (opcode == G_FFLOOR)
    return stepTo(Predicate::Ogt, whole, x, -1);
  return opcode == G_FCEIL ? binary(G_FCOPYSIGN, stepTo(Predicate::Olt, whole, x, 1), x) : whole;
}

Results Legalizer::lowerRounding(const Operation& operation) {
  Value x = operation[0];
  if (operation.opcode == G_FRINT || operation.opcode == G_FNEARBYINT)
    return unary(G_INTRINSIC_ROUNDEVEN, x, operation.flags);
  if (operation.opcode != G_INTRINSIC_ROUND) {
    if (operation.type != s64)
      unsupported(operation);
    return roundDouble(operation.opcode, x);
  }
  Value whole = unary(G_INTRINSIC_TRUNC, x);
  Value step = select(compare(Predicate::Oge, fabs(fsub(x, whole)), number(x, 0.5)), number(x, 1),
                      number(x, 0));
  return fadd(whole, binary(G_FCOPYSIGN, step, x));
}

Results Legalizer::lowerExponent(const Operation& operation) {
  Value x = operation[0];
  Type exponentType = operation.type == s16 ? s16 : s32;
  if (operation.opcode == G_FFREXP) {
    Value fraction = intrinsic(Intrinsic::FrexpMant, x);
    Value exponent = emit(G_INTRINSIC, exponentType, {Intrinsic::FrexpExp, x});
    // GFX6's instructions do not pass infinities and NaNs through.
    if (!target_.atLeast(Generation::Gfx7)) {
      Value isFinite = compare(Predicate::Olt, fabs(x), number(x, INFINITY));
      fraction = select(isFinite, fraction, x);
      exponent = select(isFinite, exponent, constant(s32, 0));
    }
    return {fraction, sext(exponent, operation.secondType)};
  }
  Value exponent = operation[1];
  if (bitsOf(exponent) > exponentType.bits()) {
    int64_t limit = lowBits(exponentType.bits() - 1);
    exponent = binary(G_SMIN, binary(G_SMAX, exponent, constantLike(exponent, -limit)),
                      constantLike(exponent, limit));
  }
  return emit(G_FLDEXP, operation.type, {x, sext(exponent, exponentType)}, operation.flags);
}

Results Legalizer::lowerMultiplyAdd(const Operation& operation) {
  // f64 holds the sum of an f16 and a product of two closely enough to round only once.
  if (operation.opcode == G_FMA) {
    if (operation.type != s16)
      unsupported(operation);
    return promote(operation, operation.has(InstFlag::AllowContract) ? s32 : s64);
  }
  // The instructions flush denormals, whatever the mode.
  bool hasInstruction = operation.type == s32 ? target_.has(Feature::MadMacF32)
                                              : operation.type == s16 && has16Bits_ &&
                                                    !target_.atLeast(Generation::Gfx10);
  if (hasInstruction && function_.info.mode.denormals(operation.type).flushesAll())
    return emit(operation);
  return fadd(fmul(operation[0], operation[1]), operation[2]);
}

Results Legalizer::lowerFloatTest(const Operation& operation) {
  if (operation.opcode == G_IS_FPCLASS) {
    if (type(operation[0]) != s16 || has16Bits_)
      return emit(operation);
    // An f32 of the same class: converting would make a denormal normal, and a NaN quiet.
    Value bits = bitAnd(ashr(shl(cast(operation[0], s32), 16), 3), constant(s32, 0x8fffffff));
    Value isSpecial = compare(Predicate::Uge, shl(bits, 4), constant(s32, 0xf8000000));
    return isClass(select(isSpecial, bitOr(bits, constant(s32, 0x70000000)), bits),
                   operation.sources[1].payload);
  }
  Predicate predicate = operation.sources[0].predicate();
  if (predicate == Predicate::False || predicate == Predicate::True)
    return constant(s1, predicate == Predicate::True);
  if (type(operation[1]) == s16 && !has16Bits_)
    return compare(predicate, build(G_FPEXT, s32, {operation[1]}),
                   build(G_FPEXT, s32, {operation[2]}));
  return emit(operation);
}

Results Legalizer::lowerOtherFloat(const Operation& operation) {
  constexpr std::pair<Opcode, Opcode> kStrict[] = {{G_STRICT_FADD, G_FADD},
                                                   {G_STRICT_FSUB, G_FSUB},
                                                   {G_STRICT_FMUL, G_FMUL},
                                                   {G_STRICT_FMA, G_FMA},
                                                   {G_STRICT_FLDEXP, G_FLDEXP}};
  Value x = operation[0];
  switch (operation.opcode) {
  case G_FSUB:
    return binary(G_FADD, x, fneg(operation[1]), operation.flags);
  case G_FREM: // One that must be exact has become a loop.
    return fma(fneg(unary(G_INTRINSIC_TRUNC, binary(G_FDIV, x, operation[1], operation.flags))),
               operation[1], x);
  case G_FMODF: {
    Value whole = unary(G_INTRINSIC_TRUNC, x);
    Value fraction =
        select(compare(Predicate::Oeq, fabs(x), number(x, INFINITY)), number(x, 0), fsub(x, whole));
    return {binary(G_FCOPYSIGN, fraction, x), whole};
  }
  case G_LROUND:
  case G_LLROUND:
    return build(G_FPTOSI, operation.type, {unary(G_INTRINSIC_ROUND, x)});
  case G_INTRINSIC_LRINT:
  case G_INTRINSIC_LLRINT:
    return build(G_FPTOSI, operation.type, {unary(G_INTRINSIC_ROUNDEVEN, x)});
  default:
    break;
  }
  // A strict operation is the plain one, neither shared nor contracted.
  changesMode_ = true;
  Value result =
      build(std::ranges::find(kStrict, operation.opcode, &std::pair<Opcode, Opcode>::first)->second,
            operation.type, operation.sources);
  changesMode_ = false;
  return result;
}

} // namespace swell
