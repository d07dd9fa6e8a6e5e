// What is legal, and what becomes of the rest. A vector is split into pairs of halves or into
// elements; an odd size is widened; anything else is lowered.
#include "lower/legalize/legalizer.h"

#include <algorithm>

namespace swell {

using enum Opcode;

struct Rule {
  // s1, s16, s32, s64, <2 x s16>, <2 x s32>
  enum Types : uint8_t { B = 1, H = 2, S = 4, D = 8, P = 16, Q = 32 };
  using Lowering = Results (Legalizer::*)(const Operation&);

  uint8_t legal = 0;
  /// Lowered as they are, instead of being split into elements.
  bool lowersPairs = false;
  /// If set, a size that is not a multiple of 32 is computed in the next that is. G_FPEXT applies
  /// only where there is no 16-bit arithmetic.
  Opcode widenWith = None;
  Lowering lower = nullptr;
  bool takesVectors = false;

  static constexpr Rule legalFor(unsigned types) { return {.legal = static_cast<uint8_t>(types)}; }
  static constexpr Rule lowered(Lowering lowering) { return {.lower = lowering}; }
  static constexpr Rule whole(Lowering lowering) {
    return {.lower = lowering, .takesVectors = true};
  }
  constexpr Rule widen(Opcode extension) const { return {legal, lowersPairs, extension, lower}; }
  constexpr Rule promote() const { return widen(G_FPEXT); }
  constexpr Rule otherwise(Lowering lowering) const {
    return {legal, lowersPairs, widenWith, lowering};
  }
  constexpr Rule inPairs(bool pairs) const { return {legal, pairs, widenWith, lower}; }

  static Rule of(Opcode opcode, const Subtarget& target) {
    auto with = [&](Feature feature, unsigned types) { return target.has(feature) ? types : 0; };
    auto since = [&](Generation first, unsigned types) {
      return target.atLeast(first) ? types : 0;
    };
    // These are H and P where there is arithmetic on them.
    unsigned half = with(Feature::Insts16Bit, H);
    unsigned pair = with(Feature::PackedMath, P);
    using L = Legalizer;
    switch (opcode) {
    case COPY:
    case G_CONSTANT:
    case G_IMPLICIT_DEF:
    case G_ASSERT_SEXT:
    case G_ASSERT_ZEXT:
    case G_ASSERT_ALIGN:
    case G_CONSTANT_FOLD_BARRIER:
    case G_EXTRACT_SUBVECTOR:
    case G_INSERT_SUBVECTOR:
    case G_MERGE_VALUES:
    case G_BUILD_VECTOR:
    case G_BUILD_VECTOR_TRUNC:
    case G_CONCAT_VECTORS:
    case G_EXTRACT:
    case G_INSERT:
    case G_BITCAST:
    case G_PTRTOINT:
    case G_INTTOPTR:
    case G_TRUNC:
    case G_ANYEXT:
    case G_ZEXT:
    case G_SEXT:
      return whole(&L::regroup);
    case G_FREEZE:
      return whole(&L::lowerFreeze);
    case G_SHUFFLE_VECTOR:
      return whole(&L::lowerShuffle);
    case G_EXTRACT_VECTOR_ELT:
      return whole(&L::lowerExtractElement);
    case G_INSERT_VECTOR_ELT:
      return whole(&L::lowerInsertElement);
    case G_SELECT:
      return whole(&L::lowerSelect);
    case G_AND:
    case G_OR:
    case G_XOR:
      return {.legal = B | H | S | P, .lower = &L::narrowLogic, .takesVectors = true};
    case G_PTR_ADD:
    case G_PTRMASK:
      return lowered(&L::lowerPointerAdd);
    case G_ADDRSPACE_CAST:
      return lowered(&L::lowerAddressSpaceCast);

    case G_ADD:
    case G_SUB:
      return legalFor(half | S | pair).widen(G_ANYEXT).otherwise(&L::narrowAdd);
    case G_MUL:
      return legalFor(half | S | pair).widen(G_ANYEXT).otherwise(&L::narrowMultiply);
    case G_UMULH:
    case G_SMULH:
      return legalFor(S).otherwise(&L::lowerMultiplyHigh);
    case G_AMDGPU_MAD_U64_U32:
    case G_AMDGPU_MAD_I64_I32:
      return legalFor(D);
    case G_SMIN:
    case G_SMAX:
      return legalFor(half | S | pair).widen(G_SEXT).otherwise(&L::lowerMinMax);
    case G_UMIN:
    case G_UMAX:
      return legalFor(half | S | pair).widen(G_ZEXT).otherwise(&L::lowerMinMax);
    case G_ABS:
      return legalFor(half | S | pair).widen(G_SEXT).otherwise(&L::lowerAbsolute);
    case G_SDIV:
    case G_SREM:
    case G_SDIVREM:
      return lowered(&L::lowerDivision).widen(G_SEXT);
    case G_UDIV:
    case G_UREM:
    case G_UDIVREM:
      return lowered(&L::lowerDivision).widen(G_ZEXT);
    case G_SHL:
    case G_LSHR:
    case G_ASHR:
      return lowered(&L::lowerShift).inPairs(pair != 0);
    case G_ICMP:
      return lowered(&L::lowerCompare);
    case G_UADDO:
    case G_USUBO:
    case G_UADDE:
    case G_USUBE:
      return legalFor(S).otherwise(&L::lowerCarry);
    case G_SADDO:
    case G_SSUBO:
    case G_SADDE:
    case G_SSUBE:
    case G_UMULO:
    case G_SMULO:
      return lowered(&L::lowerOverflow);
    case G_UADDSAT:
    case G_USUBSAT:
      return legalFor(with(Feature::IntegerClamp, H | S) | pair).otherwise(&L::lowerSaturating);
    case G_SADDSAT:
    case G_SSUBSAT:
      return legalFor(with(Feature::AddNoCarry, H | S | P)).otherwise(&L::lowerSaturating);
    case G_ABDS:
    case G_ABDU:
      return lowered(&L::lowerDifference);
    case G_USHLSAT:
    case G_SSHLSAT:
      return lowered(&L::lowerSaturating);
    case G_SCMP:
    case G_UCMP:
      return lowered(&L::lowerThreeWay);
    case G_FSHL:
    case G_FSHR:
    case G_ROTL:
    case G_ROTR:
      return lowered(&L::lowerFunnelShift);
    case G_CTLZ:
    case G_CTLZ_ZERO_UNDEF:
    case G_CTTZ:
    case G_CTTZ_ZERO_UNDEF:
    case G_CTPOP:
      return lowered(&L::lowerBitCount);
    case G_BSWAP:
      return legalFor(S | with(Feature::Insts16Bit, H | P)).otherwise(&L::lowerBitOrder);
    case G_BITREVERSE:
      return legalFor(S).otherwise(&L::lowerBitOrder);
    case G_UBFX:
    case G_SBFX:
      return legalFor(S).otherwise(&L::lowerBitfield);
    case G_SEXT_INREG:
      return legalFor(S).otherwise(&L::lowerSignExtendInRegister);
    case G_AMDGPU_FFBH_U32:
    case G_AMDGPU_FFBL_B32:
    case G_AMDGPU_RCP_IFLAG:
    case G_AMDGPU_CVT_F32_UBYTE0:
    case G_AMDGPU_CVT_F32_UBYTE1:
    case G_AMDGPU_CVT_F32_UBYTE2:
    case G_AMDGPU_CVT_F32_UBYTE3:
    case G_AMDGPU_FMIN_LEGACY:
    case G_AMDGPU_FMAX_LEGACY:
      return legalFor(S);
    case G_AMDGPU_CVT_PK_I16_I32:
      return legalFor(P);
    case G_AMDGPU_S_MUL_U64_U32:
    case G_AMDGPU_S_MUL_I64_I32:
      return legalFor(D);
    case G_AMDGPU_SMED3:
    case G_AMDGPU_UMED3:
    case G_AMDGPU_FMED3:
    case G_INTRINSIC_FPTRUNC_ROUND:
      return legalFor(H | S);

    case G_FNEG:
    case G_FABS:
      return legalFor(H | S | D | P);
    case G_FADD:
    case G_FMUL:
      return legalFor(half | S | D | pair | with(Feature::PackedF32, Q)).promote();
    case G_FSUB:
      return legalFor(half | S).promote().otherwise(&L::lowerOtherFloat).inPairs(pair != 0);
    case G_FMA:
      return legalFor(half | S | D | pair | with(Feature::PackedF32, Q))
          .otherwise(&L::lowerMultiplyAdd);
    case G_FMAD:
      return lowered(&L::lowerMultiplyAdd);
    case G_FCANONICALIZE:
    case G_FMINNUM_IEEE:
    case G_FMAXNUM_IEEE:
    case G_AMDGPU_CLAMP:
      return legalFor(half | S | D | pair).promote();
    case G_FCEIL:
    case G_FFLOOR:
    case G_INTRINSIC_TRUNC:
    case G_INTRINSIC_ROUNDEVEN:
      return legalFor(half | S | since(Generation::Gfx7, D)).promote().otherwise(&L::lowerRounding);
    case G_FRINT:
    case G_FNEARBYINT:
    case G_INTRINSIC_ROUND:
      return lowered(&L::lowerRounding).promote();
    case G_FMINNUM:
    case G_FMAXNUM:
    case G_FMINIMUMNUM:
    case G_FMAXIMUMNUM:
      return lowered(&L::lowerFloatMinMax).promote().inPairs(pair != 0);
    case G_FMINIMUM:
    case G_FMAXIMUM:
      return legalFor(since(Generation::Gfx12, H | S | D | P) |
                      (isAvailable(V_MAXIMUM3_F32_e64, target) ? S : 0) |
                      (isAvailable(V_PK_MAXIMUM3_F16, target) ? P : 0))
          .promote()
          .otherwise(&L::lowerFloatMinMax);
    case G_FCMP:
    case G_IS_FPCLASS:
      return lowered(&L::lowerFloatTest);
    case G_FREM:
    case G_FMODF:
      return lowered(&L::lowerOtherFloat).promote();
    case G_LROUND:
    case G_LLROUND:
    case G_INTRINSIC_LRINT:
    case G_INTRINSIC_LLRINT:
    case G_STRICT_FADD:
    case G_STRICT_FSUB:
    case G_STRICT_FMUL:
    case G_STRICT_FMA:
    case G_STRICT_FLDEXP:
      return whole(&L::lowerOtherFloat);
    case G_FCOPYSIGN:
      return lowered(&L::lowerCopySign);
    case G_FLDEXP:
    case G_FFREXP:
      return lowered(&L::lowerExponent).promote();
    case G_FDIV:
      return lowered(&L::lowerFloatDivide).promote();
    case G_FSQRT:
      return legalFor(half).otherwise(&L::lowerSquareRoot);
    case G_FLOG2:
      return legalFor(half).otherwise(&L::lowerLogarithm);
    case G_FLOG:
    case G_FLOG10:
      return lowered(&L::lowerLogarithm);
    case G_FEXP2:
      return legalFor(half).otherwise(&L::lowerExponential);
    case G_FEXP:
    case G_FEXP10:
      return lowered(&L::lowerExponential);
    case G_FPOW:
    case G_FPOWI:
      return lowered(&L::lowerPower);
    case G_FSIN:
    case G_FCOS:
      return lowered(&L::lowerTrigonometric);
    case G_FPEXT:
    case G_FPTRUNC:
      return lowered(&L::lowerFloatResize);
    case G_FPTOSI:
    case G_FPTOUI:
      return lowered(&L::lowerFloatToInteger);
    case G_FPTOSI_SAT:
    case G_FPTOUI_SAT:
      return lowered(&L::lowerSaturatingConversion);
    case G_SITOFP:
    case G_UITOFP:
      return lowered(&L::lowerIntegerToFloat);
    default:
      return {};
    }
  }

  static unsigned classify(Type type) {
    return type == s32     ? S
           : type == s1    ? B
           : type == s64   ? D
           : type == s16   ? H
           : type == v2s16 ? P
           : type == v2s32 ? Q
                           : 0;
  }
};

std::optional<bool> legalityByRule(Opcode opcode, Type type, const Subtarget& target) {
  Rule rule = Rule::of(opcode, target);
  if ((rule.legal & Rule::classify(type)) != 0)
    return true;
  return rule.legal != 0 || rule.lower ? std::optional(false) : std::nullopt;
}

Results Legalizer::build(const Operation& operation) {
  Rule rule = Rule::of(operation.opcode, target_);
  Type resultType = operation.type;
  if (resultType == v2s32 && (rule.legal & Rule::Q) != 0 && !readsRegisterPairs(operation, 0))
    return splitVector(operation, false);
  // The second step's own carry is dead if its only use is to be joined with the first's.
  if (operation.secondType == s1 && resultType == s32 && function_.optimizing())
    if (Value sum = mergeCarries(operation.opcode, operation.sources).first)
      return {sum, emit(operation).second};
  if ((rule.legal & Rule::classify(resultType)) != 0)
    return emit(operation);
  if (resultType.isVector() && !rule.takesVectors) {
    Type pair = resultType.withCount(2);
    bool lowersPair =
        (pair == v2s16 && rule.lowersPairs) ||
        (pair == v2s32 && operation.opcode == G_FSUB && target_.has(Feature::PackedF32));
    if (resultType != pair || !lowersPair || !readsRegisterPairs(operation, 0))
      return splitVector(operation, lowersPair || (rule.legal & Rule::classify(pair)) != 0);
  } else if (rule.widenWith == G_FPEXT) {
    if (resultType == s16 && !has16Bits_)
      return promote(operation);
  } else if (rule.widenWith != None && resultType.bits() % 32 != 0) {
    return widen(operation, rule.widenWith);
  }
  if (!rule.lower)
    unsupported(operation);
  return (this->*rule.lower)(operation);
}

/// Moves that bring two f32 together cost more than the packed instruction saves.
bool Legalizer::readsRegisterPairs(const Operation& operation, unsigned first) {
  return operation.type.element() != s32 || !function_.optimizing() ||
         std::ranges::all_of(operation.sources,
                             [&](Operand source) { return isRegisterPair(source.value(), first); });
}

Results Legalizer::splitVector(const Operation& operation, bool inPairs) {
  Bits first;
  Bits second;
  unsigned total = operation.type.count();
  for (unsigned done = 0, count = 0; done < total; done += count) {
    count = inPairs && done + 1 < total && readsRegisterPairs(operation, done) ? 2 : 1;
    SmallVector<Operand, 4> sources(operation.sources);
    for (Operand& source : sources)
      if (Type whole = source.isValue() ? type(source.value()) : Type(); whole.isVector())
        source = extract(source.value(), done * whole.elementBits(), whole.withCount(count));
    Results part =
        build({operation.opcode, operation.type.withCount(count), sources, operation.flags,
               operation.secondType.withCount(operation.secondType ? count : 1)});
    append(first, part.first);
    if (operation.secondType)
      append(second, part.second);
  }
  return {fromBits(operation.type, first),
          operation.secondType ? fromBits(operation.secondType, second) : Value()};
}

Results Legalizer::widen(const Operation& operation, Opcode extension) {
  Type wide = Type::scalar(alignUp(operation.bits(), 32));
  SmallVector<Operand, 4> sources;
  for (Operand source : operation.sources)
    sources.push_back(resize(extension, source.value(), wide));
  // What was promised about wrapping does not hold for the junk above.
  Results results = build({operation.opcode, wide, sources, operation.flags & InstFlag::Exact,
                           operation.secondType ? wide : Type()});
  return {cast(results.first, operation.type),
          operation.secondType ? cast(results.second, operation.secondType) : Value()};
}

Results Legalizer::promote(const Operation& operation, Type wider) {
  bool endsInInteger = operation.opcode == G_FLDEXP || operation.opcode == G_FPOWI;
  SmallVector<Operand, 4> sources(operation.sources);
  for (unsigned i = 0; i + endsInInteger < sources.size(); ++i)
    sources[i] = build(G_FPEXT, wider, {sources[i]});
  bool hasTwoFloats = operation.opcode == G_FMODF;
  Results results = build({operation.opcode, wider, sources, operation.flags,
                           hasTwoFloats ? wider : operation.secondType});
  return {build(G_FPTRUNC, s16, {results.first}),
          hasTwoFloats ? build(G_FPTRUNC, s16, {results.second}) : results.second};
}

Results Legalizer::withCarry(Opcode opcode, Value a, Value b, Value carry) {
  Operand sources[] = {a, b, carry};
  if (carry)
    opcode = opcode == G_UADDO ? G_UADDE : G_USUBE;
  return build({opcode, type(a), OperandList(sources, carry ? 3 : 2), {}, s1});
}

} // namespace swell
