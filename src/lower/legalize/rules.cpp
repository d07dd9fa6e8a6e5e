#include "lower/legalize/rules.h"

#include "lower/legalize/conversions.h"
#include "lower/legalize/division.h"
#include "lower/legalize/elements.h"
#include "lower/legalize/float_division.h"
#include "lower/legalize/floats.h"
#include "lower/legalize/integers.h"
#include "lower/legalize/memory.h"
#include "lower/legalize/regrouping.h"
#include "lower/legalize/transcendentals.h"
#include "lower/legalize/wide_integers.h"

namespace swell::legalization {
namespace {

using enum Opcode;

constexpr Rule legalFor(unsigned types) {
  return {.legal = static_cast<uint8_t>(types)};
}

constexpr Rule lowered(Rule::Lowering lowering) {
  return {.lower = lowering};
}

constexpr Rule whole(Rule::Lowering lowering) {
  return {.takesVectors = true, .lower = lowering};
}

Type typeOfResult(const Function& function, const Inst& inst) {
  return function.type(inst.result());
}

bool hasArithmetic(const Function& function, Type type) {
  return !type.isVector() && (type.bits() == 32 || type.bits() == 64 ||
                              (type == s16 && function.target.has(Feature::Insts16Bit)));
}

// The forms that lowerings leave.

bool anyRegisters(const Function& /*function*/, const Inst& /*inst*/) {
  return true;
}

bool dword(const Function& function, const Inst& inst) {
  return typeOfResult(function, inst) == s32;
}

bool oneOrTwoDwords(const Function& function, const Inst& inst) {
  Type result = typeOfResult(function, inst);
  return result == s32 || result == s64;
}

bool upToTwoDwords(const Function& function, const Inst& inst) {
  return typeOfResult(function, inst).bits() <= 64;
}

bool shifts(const Function& function, const Inst& inst) {
  Type result = typeOfResult(function, inst);
  return result == v2s16 ? function.target.has(Feature::PackedMath)
                         : hasArithmetic(function, result) &&
                               function.type(inst.source(1)) == (result == s16 ? s16 : s32);
}

bool comparisons(const Function& function, const Inst& inst) {
  return hasArithmetic(function, function.type(inst.source(1)));
}

bool scalarArithmetic(const Function& function, const Inst& inst) {
  return hasArithmetic(function, function.type(inst.source(0)));
}

bool pointerSums(const Function& function, const Inst& inst) {
  Type result = typeOfResult(function, inst);
  return !result.isVector() && function.type(inst.source(1)) == Type::scalar(result.bits());
}

bool bitCounts(const Function& function, const Inst& inst) {
  Type source = function.type(inst.source(0));
  return typeOfResult(function, inst) == s32 && (source == s32 || source == s64);
}

bool floatResizes(const Function& function, const Inst& inst) {
  return typeOfResult(function, inst) == s32 || function.type(inst.source(0)) == s32;
}

bool floatsToIntegers(const Function& function, const Inst& inst) {
  Type result = typeOfResult(function, inst);
  return result == s32 ? function.type(inst.source(0)).isScalar()
                       : result == s16 && hasArithmetic(function, s16);
}

bool integersToFloats(const Function& function, const Inst& inst) {
  Type source = function.type(inst.source(0));
  return source == s32 ||
         (source == s16 && typeOfResult(function, inst) == s16 && hasArithmetic(function, s16));
}

bool dwordElements(const Function& function, const Inst& inst) {
  return function.type(inst.source(0)).elementBits() % 32 == 0;
}

} // namespace

Rule ruleFor(Opcode opcode, const Subtarget& target) {
  using enum Rule::Types;
  auto with = [&](Feature feature, unsigned types) { return target.has(feature) ? types : 0; };
  auto since = [&](Generation first, unsigned types) { return target.atLeast(first) ? types : 0; };
  // These are H and P where there is arithmetic on them.
  unsigned half = with(Feature::Insts16Bit, H);
  unsigned pair = with(Feature::PackedMath, P);
  switch (opcode) {
  case COPY:
  case G_ASSERT_SEXT:
  case G_ASSERT_ZEXT:
  case G_ASSERT_ALIGN:
  case G_CONSTANT_FOLD_BARRIER:
  case G_EXTRACT_SUBVECTOR:
  case G_INSERT_SUBVECTOR:
  case G_BUILD_VECTOR_TRUNC:
  case G_EXTRACT:
  case G_INSERT:
    return whole(regroup);
  case G_CONSTANT:
  case G_IMPLICIT_DEF:
  case G_MERGE_VALUES:
  case G_BUILD_VECTOR:
  case G_CONCAT_VECTORS:
  case G_BITCAST:
  case G_PTRTOINT:
  case G_INTTOPTR:
  case G_TRUNC:
    return whole(regroup).leaving(anyRegisters);
  case G_ANYEXT:
  case G_ZEXT:
  case G_SEXT:
    return whole(regroup).leaving(dword);
  case G_FREEZE:
    return whole(lowerFreeze).leaving(anyRegisters);
  case G_SHUFFLE_VECTOR:
    return whole(lowerShuffle);
  case G_EXTRACT_VECTOR_ELT:
    return whole(lowerExtractElement).leaving(dwordElements);
  case G_INSERT_VECTOR_ELT:
    return whole(lowerInsertElement).leaving(dwordElements);
  case G_SELECT:
    return whole(lowerSelect).leaving(upToTwoDwords);
  case G_AND:
  case G_OR:
  case G_XOR:
    return {
        .legal = B | H | S | P, .takesVectors = true, .lower = narrowLogic, .forms = upToTwoDwords};
  case G_PTRMASK:
    return lowered(lowerPointerAdd);
  case G_PTR_ADD:
    return lowered(lowerPointerAdd).leaving(pointerSums);
  case G_ADDRSPACE_CAST:
    return lowered(lowerAddressSpaceCast);

  case G_ADD:
  case G_SUB:
    return legalFor(half | S | pair).widen(G_ANYEXT).otherwise(narrowAdd);
  case G_MUL:
    return legalFor(half | S | pair).widen(G_ANYEXT).otherwise(narrowMultiply);
  case G_UMULH:
  case G_SMULH:
    return legalFor(S).otherwise(lowerMultiplyHigh);
  case G_AMDGPU_MAD_U64_U32:
  case G_AMDGPU_MAD_I64_I32:
    return legalFor(D);
  case G_SMIN:
  case G_SMAX:
    return legalFor(half | S | pair).widen(G_SEXT).otherwise(lowerMinMax);
  case G_UMIN:
  case G_UMAX:
    return legalFor(half | S | pair).widen(G_ZEXT).otherwise(lowerMinMax);
  case G_ABS:
    return legalFor(half | S | pair).widen(G_SEXT).otherwise(lowerAbsolute);
  case G_SDIV:
  case G_SREM:
  case G_SDIVREM:
    return lowered(lowerDivision).widen(G_SEXT);
  case G_UDIV:
  case G_UREM:
  case G_UDIVREM:
    return lowered(lowerDivision).widen(G_ZEXT);
  case G_SHL:
  case G_LSHR:
  case G_ASHR:
    return lowered(lowerShift).inPairs(pair != 0).leaving(shifts);
  case G_ICMP:
    return lowered(lowerCompare).leaving(comparisons);
  case G_UADDO:
  case G_USUBO:
  case G_UADDE:
  case G_USUBE:
    return legalFor(S).otherwise(lowerCarry);
  case G_UMULO:
  case G_SMULO:
    return lowered(lowerOverflow);
  case G_SADDO:
  case G_SSUBO:
  case G_SADDE:
  case G_SSUBE:
    return lowered(lowerOverflow).leaving(dword);
  case G_UADDSAT:
  case G_USUBSAT:
    return legalFor(with(Feature::IntegerClamp, H | S) | pair).otherwise(lowerSaturating);
  case G_SADDSAT:
  case G_SSUBSAT:
    return legalFor(with(Feature::AddNoCarry, H | S | P)).otherwise(lowerSaturating);
  case G_ABDS:
  case G_ABDU:
    return lowered(lowerDifference);
  case G_USHLSAT:
  case G_SSHLSAT:
    return lowered(lowerSaturating);
  case G_SCMP:
  case G_UCMP:
    return lowered(lowerThreeWay);
  case G_FSHL:
  case G_ROTL:
  case G_ROTR:
    return lowered(lowerFunnelShift);
  case G_FSHR:
    return lowered(lowerFunnelShift).leaving(dword);
  case G_CTLZ:
  case G_CTLZ_ZERO_UNDEF:
  case G_CTTZ:
  case G_CTTZ_ZERO_UNDEF:
    return lowered(lowerBitCount);
  case G_CTPOP:
    return lowered(lowerBitCount).leaving(bitCounts);
  case G_BSWAP:
    return legalFor(S | with(Feature::Insts16Bit, H | P)).otherwise(lowerBitOrder);
  case G_BITREVERSE:
    return legalFor(S).otherwise(lowerBitOrder).leaving(oneOrTwoDwords);
  case G_UBFX:
  case G_SBFX:
    return legalFor(S).otherwise(lowerBitfield).leaving(oneOrTwoDwords);
  case G_SEXT_INREG:
    return legalFor(S).otherwise(lowerSignExtendInRegister);
  case G_AMDGPU_RCP_IFLAG:
  case G_AMDGPU_CVT_F32_UBYTE0:
  case G_AMDGPU_CVT_F32_UBYTE1:
  case G_AMDGPU_CVT_F32_UBYTE2:
  case G_AMDGPU_CVT_F32_UBYTE3:
  case G_AMDGPU_FMIN_LEGACY:
  case G_AMDGPU_FMAX_LEGACY:
    return legalFor(S);
  case G_AMDGPU_FFBH_U32:
  case G_AMDGPU_FFBL_B32:
    return legalFor(S).leaving(bitCounts);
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
    return legalFor(half | S).promote().otherwise(lowerOtherFloat).inPairs(pair != 0);
  case G_FMA:
    return legalFor(half | S | D | pair | with(Feature::PackedF32, Q)).otherwise(lowerMultiplyAdd);
  case G_FMAD:
    return lowered(lowerMultiplyAdd).leaving(scalarArithmetic);
  case G_FCANONICALIZE:
  case G_FMINNUM_IEEE:
  case G_FMAXNUM_IEEE:
  case G_AMDGPU_CLAMP:
    return legalFor(half | S | D | pair).promote();
  case G_FCEIL:
  case G_FFLOOR:
  case G_INTRINSIC_TRUNC:
  case G_INTRINSIC_ROUNDEVEN:
    return legalFor(half | S | since(Generation::Gfx7, D)).promote().otherwise(lowerRounding);
  case G_FRINT:
  case G_FNEARBYINT:
  case G_INTRINSIC_ROUND:
    return lowered(lowerRounding).promote();
  case G_FMINNUM:
  case G_FMAXNUM:
  case G_FMINIMUMNUM:
  case G_FMAXIMUMNUM:
    return lowered(lowerFloatMinMax).promote().inPairs(pair != 0);
  case G_FMINIMUM:
  case G_FMAXIMUM:
    return legalFor(since(Generation::Gfx12, H | S | D | P) |
                    (isAvailable(V_MAXIMUM3_F32_e64, target) ? S : 0) |
                    (isAvailable(V_PK_MAXIMUM3_F16, target) ? P : 0))
        .promote()
        .otherwise(lowerFloatMinMax);
  case G_IS_FPCLASS:
    return lowered(lowerFloatTest).leaving(scalarArithmetic);
  case G_FCMP:
    return lowered(lowerFloatTest).leaving(comparisons);
  case G_FREM:
  case G_FMODF:
    return lowered(lowerOtherFloat).promote();
  case G_LROUND:
  case G_LLROUND:
  case G_INTRINSIC_LRINT:
  case G_INTRINSIC_LLRINT:
  case G_STRICT_FADD:
  case G_STRICT_FSUB:
  case G_STRICT_FMUL:
  case G_STRICT_FMA:
  case G_STRICT_FLDEXP:
    return whole(lowerOtherFloat);
  case G_FCOPYSIGN:
    return lowered(lowerCopySign);
  case G_FFREXP:
    return lowered(lowerExponent).promote();
  case G_FLDEXP:
    return lowered(lowerExponent).promote().leaving(scalarArithmetic);
  case G_FDIV:
    return lowered(lowerFloatDivide).promote();
  case G_FSQRT:
    return legalFor(half).otherwise(lowerSquareRoot);
  case G_FLOG2:
    return legalFor(half).otherwise(lowerLogarithm);
  case G_FLOG:
  case G_FLOG10:
    return lowered(lowerLogarithm);
  case G_FEXP2:
    return legalFor(half).otherwise(lowerExponential);
  case G_FEXP:
  case G_FEXP10:
    return lowered(lowerExponential);
  case G_FPOW:
  case G_FPOWI:
    return lowered(lowerPower);
  case G_FSIN:
  case G_FCOS:
    return lowered(lowerTrigonometric);
  case G_FPEXT:
  case G_FPTRUNC:
    return lowered(lowerFloatResize).leaving(floatResizes);
  case G_FPTOSI:
  case G_FPTOUI:
    return lowered(lowerFloatToInteger).leaving(floatsToIntegers);
  case G_FPTOSI_SAT:
  case G_FPTOUI_SAT:
    return lowered(lowerSaturatingConversion);
  case G_SITOFP:
  case G_UITOFP:
    return lowered(lowerIntegerToFloat).leaving(integersToFloats);
  default:
    return {};
  }
}

} // namespace swell::legalization
