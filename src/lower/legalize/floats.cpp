#include "lower/legalize/floats.h"

#include "lower/legalize/retyping.h"
#include "mir/lane_moves.h"
#include "target/instruction_intrinsics.h"

#include <algorithm>
#include <cmath>

namespace swell::legalization {

using enum Opcode;

/// Arithmetic never gives a signalling NaN. Only moving bits about can.
static bool mayBeSignaling(const VirtualValues& mir, Value value, unsigned depth = 0) {
  constexpr unsigned kMaxDepth = 4;
  if (mir.isVirtual(value) || depth > kMaxDepth)
    return true;
  const Inst& def = mir.function.def(value);
  switch (def.opcode) {
  case G_CONSTANT: {
    unsigned bits = mir.bitsOf(value);
    unsigned fraction = bits == 16 ? 10 : bits == 32 ? 23 : 52;
    uint64_t magnitude = *mir.function.constantOf(value) & lowBits(bits - 1);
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
    return mayBeSignaling(mir, def.source(0), depth + 1);
  case G_UNMERGE_VALUES:
    return mir.type(def.source(0)).element() != mir.type(value) ||
           mayBeSignaling(mir, def.source(0), depth + 1);
  case G_BUILD_VECTOR:
    return std::ranges::any_of(def.uses(), [&](Operand element) {
      return mayBeSignaling(mir, element.value(), depth + 1);
    });
  case G_SELECT:
    return mayBeSignaling(mir, def.source(1), depth + 1) ||
           mayBeSignaling(mir, def.source(2), depth + 1);
  case G_INTRINSIC: {
    if (def.isIntrinsic(Intrinsic::UpdateDpp))
      return mayBeSignaling(mir, def.source(2), depth + 1) ||
             (!dppWritesAllLanes(mir.function, def) &&
              mayBeSignaling(mir, def.source(1), depth + 1));
    if (def.isIntrinsic(Intrinsic::DsSwizzle) || def.isIntrinsic(Intrinsic::Readlane) ||
        def.isIntrinsic(Intrinsic::Readfirstlane))
      return mayBeSignaling(mir, def.source(1), depth + 1);
    if (def.isIntrinsic(Intrinsic::DsBpermute))
      return mayBeSignaling(mir, def.source(2), depth + 1);
    if (def.isIntrinsic(Intrinsic::WaveInstruction)) {
      const InstructionIntrinsic& row = instructionIntrinsics()[def[def.defCount].variant()];
      return !has(row.opcode, OpcodeFlag::Matrix) || mir.type(value).element() != s32 ||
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
bool mayBeDenormal(const VirtualValues& mir, Value value) {
  return mir.function.info.mode.denormals32.mayKeepInputs() && !mir.match(value, G_FPEXT) &&
         !mir.match(value, G_SITOFP) && !mir.match(value, G_UITOFP);
}

static Value quieted(LegalBuilder& mir, Value value) {
  return mayBeSignaling(mir, value) ? mir.unary(G_FCANONICALIZE, value) : value;
}

/// In IEEE mode the instructions give NaN for a signalling one, where the other source is wanted.
Results lowerFloatMinMax(LegalBuilder& mir, const Operation& operation) {
  Opcode opcode = operation.opcode;
  Value a = operation[0];
  Value b = operation[1];
  bool isMinimum = opcode == G_FMINNUM || opcode == G_FMINIMUM || opcode == G_FMINIMUMNUM;
  bool keepsNans = opcode == G_FMINIMUM || opcode == G_FMAXIMUM;
  bool hasNans = !operation.has(InstFlag::NoNans);
  bool quiets =
      hasNans && !keepsNans && mir.function.info.mode.ieee && mir.target.has(Feature::IeeeMode);
  Value result =
      mir.binary(isMinimum ? G_FMINNUM_IEEE : G_FMAXNUM_IEEE, quiets ? quieted(mir, a) : a,
                 quiets ? quieted(mir, b) : b, operation.flags);
  if (!keepsNans || !hasNans)
    return result;
  Value quietNan = mir.constantLike(a, operation.bits() == 16   ? 0x7e00
                                       : operation.bits() == 32 ? 0x7fc00000
                                                                : 0x7ff8000000000000);
  return mir.select(mir.compare(Predicate::Ord, a, b), result, quietNan);
}

Results lowerCopySign(LegalBuilder& mir, const Operation& operation) {
  unsigned bits = std::min(operation.bits(), 32u);
  Type top = Type::scalar(bits);
  unsigned signBits = mir.bitsOf(operation[1]);
  Value sign = signBits >= bits ? mir.extract(operation[1], signBits - bits, top)
                                : mir.shl(mir.cast(operation[1], top), bits - signBits);
  Value magnitude = mir.extract(operation[0], operation.bits() - bits, top);
  Value joined = mir.bitOr(mir.bitAnd(magnitude, mir.constant(top, lowBits(bits - 1))),
                           mir.bitAnd(sign, mir.signBit(top)));
  return operation.bits() == 64 ? mir.merge64(mir.cast(operation[0], s32), joined) : joined;
}

/// For GFX6. Adding 2^52 to a smaller magnitude rounds it to the nearest whole number.
static Value roundDouble(LegalBuilder& mir, Opcode opcode, Value x) {
  Value magnitude = mir.fabs(x);
  Value offset = mir.select(mir.compare(Predicate::Olt, magnitude, mir.number(x, 0x1p52)),
                            mir.number(x, 0x1p52), mir.number(x, 0));
  Value nearest = mir.fsub(mir.fadd(magnitude, offset), offset);
  auto stepTo = [&](Predicate overshoots, Value whole, Value exact, double step) {
    return mir.fadd(whole, mir.select(mir.compare(overshoots, whole, exact), mir.number(x, step),
                                      mir.number(x, -0.0)));
  };
  if (opcode == G_INTRINSIC_TRUNC)
    nearest = stepTo(Predicate::Ogt, nearest, magnitude, -1);
  Value whole = mir.binary(G_FCOPYSIGN, nearest, x);
  if (opcode == G_FFLOOR)
    return stepTo(Predicate::Ogt, whole, x, -1);
  return opcode == G_FCEIL ? mir.binary(G_FCOPYSIGN, stepTo(Predicate::Olt, whole, x, 1), x)
                           : whole;
}

Results lowerRounding(LegalBuilder& mir, const Operation& operation) {
  Value x = operation[0];
  if (operation.opcode == G_FRINT || operation.opcode == G_FNEARBYINT)
    return mir.unary(G_INTRINSIC_ROUNDEVEN, x, operation.flags);
  if (operation.opcode != G_INTRINSIC_ROUND) {
    if (operation.type != s64)
      mir.unsupported(operation);
    return roundDouble(mir, operation.opcode, x);
  }
  Value whole = mir.unary(G_INTRINSIC_TRUNC, x);
  Value step =
      mir.select(mir.compare(Predicate::Oge, mir.fabs(mir.fsub(x, whole)), mir.number(x, 0.5)),
                 mir.number(x, 1), mir.number(x, 0));
  return mir.fadd(whole, mir.binary(G_FCOPYSIGN, step, x));
}

Results lowerExponent(LegalBuilder& mir, const Operation& operation) {
  Value x = operation[0];
  Type exponentType = operation.type == s16 ? s16 : s32;
  if (operation.opcode == G_FFREXP) {
    Value fraction = mir.intrinsic(Intrinsic::FrexpMant, x);
    Value exponent = mir.emit(G_INTRINSIC, exponentType, {Intrinsic::FrexpExp, x});
    // GFX6's instructions do not pass infinities and NaNs through.
    if (!mir.target.atLeast(Generation::Gfx7)) {
      Value isFinite = mir.compare(Predicate::Olt, mir.fabs(x), mir.number(x, INFINITY));
      fraction = mir.select(isFinite, fraction, x);
      exponent = mir.select(isFinite, exponent, mir.constant(s32, 0));
    }
    return {fraction, mir.sext(exponent, operation.secondType)};
  }
  Value exponent = operation[1];
  if (mir.bitsOf(exponent) > exponentType.bits()) {
    int64_t limit = lowBits(exponentType.bits() - 1);
    exponent = mir.binary(G_SMIN, mir.binary(G_SMAX, exponent, mir.constantLike(exponent, -limit)),
                          mir.constantLike(exponent, limit));
  }
  return mir.emit(G_FLDEXP, operation.type, {x, mir.sext(exponent, exponentType)}, operation.flags);
}

Results lowerMultiplyAdd(LegalBuilder& mir, const Operation& operation) {
  // f64 holds the sum of an f16 and a product of two closely enough to round only once.
  if (operation.opcode == G_FMA) {
    if (operation.type != s16)
      mir.unsupported(operation);
    return promote(mir, operation, operation.has(InstFlag::AllowContract) ? s32 : s64);
  }
  // The instructions flush denormals, whatever the mode.
  bool hasInstruction = operation.type == s32 ? mir.target.has(Feature::MadMacF32)
                                              : operation.type == s16 && mir.has16Bits &&
                                                    !mir.target.atLeast(Generation::Gfx10);
  if (hasInstruction && mir.function.info.mode.denormals(operation.type).flushesAll())
    return mir.emit(operation);
  return mir.fadd(mir.fmul(operation[0], operation[1]), operation[2]);
}

Results lowerFloatTest(LegalBuilder& mir, const Operation& operation) {
  if (operation.opcode == G_IS_FPCLASS) {
    if (mir.type(operation[0]) != s16 || mir.has16Bits)
      return mir.emit(operation);
    // An f32 of the same class: converting would make a denormal normal, and a NaN quiet.
    Value bits = mir.bitAnd(mir.ashr(mir.shl(mir.cast(operation[0], s32), 16), 3),
                            mir.constant(s32, 0x8fffffff));
    Value isSpecial = mir.compare(Predicate::Uge, mir.shl(bits, 4), mir.constant(s32, 0xf8000000));
    return mir.isClass(mir.select(isSpecial, mir.bitOr(bits, mir.constant(s32, 0x70000000)), bits),
                       operation.sources[1].payload);
  }
  Predicate predicate = operation.sources[0].predicate();
  if (predicate == Predicate::False || predicate == Predicate::True)
    return mir.constant(s1, predicate == Predicate::True);
  if (mir.type(operation[1]) == s16 && !mir.has16Bits)
    return mir.compare(predicate, mir.build(G_FPEXT, s32, {operation[1]}),
                       mir.build(G_FPEXT, s32, {operation[2]}));
  return mir.emit(operation);
}

Results lowerOtherFloat(LegalBuilder& mir, const Operation& operation) {
  constexpr std::pair<Opcode, Opcode> kStrict[] = {{G_STRICT_FADD, G_FADD},
                                                   {G_STRICT_FSUB, G_FSUB},
                                                   {G_STRICT_FMUL, G_FMUL},
                                                   {G_STRICT_FMA, G_FMA},
                                                   {G_STRICT_FLDEXP, G_FLDEXP}};
  Value x = operation[0];
  switch (operation.opcode) {
  case G_FSUB:
    return mir.binary(G_FADD, x, mir.fneg(operation[1]), operation.flags);
  case G_FREM: // One that must be exact has become a loop.
    return mir.fma(mir.fneg(mir.unary(G_INTRINSIC_TRUNC,
                                      mir.binary(G_FDIV, x, operation[1], operation.flags))),
                   operation[1], x);
  case G_FMODF: {
    Value whole = mir.unary(G_INTRINSIC_TRUNC, x);
    Value fraction = mir.select(mir.compare(Predicate::Oeq, mir.fabs(x), mir.number(x, INFINITY)),
                                mir.number(x, 0), mir.fsub(x, whole));
    return {mir.binary(G_FCOPYSIGN, fraction, x), whole};
  }
  case G_LROUND:
  case G_LLROUND:
    return mir.build(G_FPTOSI, operation.type, {mir.unary(G_INTRINSIC_ROUND, x)});
  case G_INTRINSIC_LRINT:
  case G_INTRINSIC_LLRINT:
    return mir.build(G_FPTOSI, operation.type, {mir.unary(G_INTRINSIC_ROUNDEVEN, x)});
  default:
    break;
  }
  // A strict operation is the plain one, neither shared nor contracted.
  mir.changesMode = true;
  Value result = mir.build(
      std::ranges::find(kStrict, operation.opcode, &std::pair<Opcode, Opcode>::first)->second,
      operation.type, operation.sources);
  mir.changesMode = false;
  return result;
}

} // namespace swell::legalization
