#include "select/float.h"

#include "select/bitwise.h"
#include "select/mixed_precision.h"
#include "select/opcodes_by_type.h"

namespace swell::selection {
namespace {

using enum Opcode;

struct FloatRow {
  Opcode generic;
  OpcodesByType opcodes;
};

constexpr OpcodesByType kProduct = {V_MUL_F16_e64, V_MUL_F32_e64, V_MUL_F64_e64, V_PK_MUL_F16};

// By the type of the first source.
constexpr FloatRow kFloatRows[] = {
    {G_FMUL, kProduct},
    {G_STRICT_FMUL, kProduct},
    {G_FLDEXP, {V_LDEXP_F16_e64, V_LDEXP_F32_e64, V_LDEXP_F64_e64}},
    {G_STRICT_FLDEXP, {V_LDEXP_F16_e64, V_LDEXP_F32_e64, V_LDEXP_F64_e64}},
    {G_FMAD, {V_MAD_F16_e64, V_MAD_F32_e64}},
    {G_FMINIMUM, {V_MINIMUM_F16_e64, V_MINIMUM_F32_e64, V_MINIMUM_F64_e64, V_PK_MINIMUM_F16}},
    {G_FMAXIMUM, {V_MAXIMUM_F16_e64, V_MAXIMUM_F32_e64, V_MAXIMUM_F64_e64, V_PK_MAXIMUM_F16}},
    {G_AMDGPU_FMIN_LEGACY, {None, V_MIN_LEGACY_F32_e64}},
    {G_AMDGPU_FMAX_LEGACY, {None, V_MAX_LEGACY_F32_e64}},
    {G_AMDGPU_CVT_F32_UBYTE0, {None, V_CVT_F32_UBYTE0_e64}},
    {G_AMDGPU_CVT_F32_UBYTE1, {None, V_CVT_F32_UBYTE1_e64}},
    {G_AMDGPU_CVT_F32_UBYTE2, {None, V_CVT_F32_UBYTE2_e64}},
    {G_AMDGPU_CVT_F32_UBYTE3, {None, V_CVT_F32_UBYTE3_e64}},
    {G_AMDGPU_CVT_PK_I16_I32, {None, V_CVT_PK_I16_I32_e64}},
    {G_FNEARBYINT, {V_RNDNE_F16_e64, V_RNDNE_F32_e64, V_RNDNE_F64_e64}},
    {G_FCEIL, {V_CEIL_F16_e64, V_CEIL_F32_e64, V_CEIL_F64_e64}},
    {G_FFLOOR, {V_FLOOR_F16_e64, V_FLOOR_F32_e64, V_FLOOR_F64_e64}},
    {G_INTRINSIC_TRUNC, {V_TRUNC_F16_e64, V_TRUNC_F32_e64, V_TRUNC_F64_e64}},
    {G_INTRINSIC_ROUNDEVEN, {V_RNDNE_F16_e64, V_RNDNE_F32_e64, V_RNDNE_F64_e64}},
    {G_FRINT, {V_RNDNE_F16_e64, V_RNDNE_F32_e64, V_RNDNE_F64_e64}},
    {G_FSQRT, {V_SQRT_F16_e64}},
    {G_FLOG2, {V_LOG_F16_e64}},
    {G_FEXP2, {V_EXP_F16_e64}},
    {G_AMDGPU_RCP_IFLAG, {None, V_RCP_IFLAG_F32_e64}},
    {G_AMDGPU_FMED3, {V_MED3_F16_e64, V_MED3_F32_e64}},
    {G_AMDGPU_SMED3, {V_MED3_I16_e64, V_MED3_I32_e64}},
    {G_AMDGPU_UMED3, {V_MED3_U16_e64, V_MED3_U32_e64}},
    {G_IS_FPCLASS, {V_CMP_CLASS_F16_e64, V_CMP_CLASS_F32_e64, V_CMP_CLASS_F64_e64}},
};

constexpr OpcodesByType kMaximum = {V_MAX_F16_e64, V_MAX_F32_e64, V_MAX_F64_e64, V_PK_MAX_F16};
constexpr OpcodesByType kMinimum = {V_MIN_F16_e64, V_MIN_F32_e64, V_MIN_F64_e64, V_PK_MIN_F16};

Operand negated(Operand operand, Type type) {
  operand.flags.toggle(OperandFlag::Neg);
  if (type.isVector())
    operand.flags.toggle(OperandFlag::Abs);
  return operand;
}

uint64_t one(Type type) {
  return type == s16 ? 0x3c00 : type == s32 ? 0x3f800000 : 0x3ff0000000000000;
}

Operand floatOneOperand(Type type) {
  if (type == s64)
    return {OperandKind::HighImmediate, static_cast<uint32_t>(one(s64) >> 32)};
  return imm(type == v2s16 ? one(s16) << 16 | one(s16) : one(type));
}

} // namespace

/// A maximum flushes only its inputs, and before GFX9 not even those. With IEEE mode off it does
/// not quiet a NaN. A product with 1 always does both.
bool maximumCanonicalizes(const GenericView& isel, Type source) {
  const FloatMode& mode = isel.function.info.mode;
  DenormalMode denormals = mode.denormals(source);
  return isel.target.atLeast(Generation::Gfx9) &&
         (mode.ieee || !isel.target.has(Feature::IeeeMode)) &&
         (denormals.output == Denormals::Keep || denormals.input == Denormals::Flush);
}

/// The unfused instructions give what a product and a sum would, if denormals are flushed.
static bool canMultiplyAdd(const GenericView& isel, Type resultType) {
  return (resultType == s32 ? isel.can(V_MAD_F32_e64)
                            : resultType == s16 && isel.can(V_MAD_LEGACY_F16_e64)) &&
         isel.function.info.mode.denormals(resultType).flushesAll();
}

static Value fusedMultiplyAdd(Emitter& isel, Type resultType, Operand a, Operand b, Operand c) {
  if (resultType == v2s32)
    return isel.emit(V_PK_FMA_F32, {a, b, c});
  if (resultType == s32 &&
      (matchWidenedHalf(isel, a) || matchWidenedHalf(isel, b) || matchWidenedHalf(isel, c)) &&
      canMixPrecisions(isel))
    return emitMixed(isel, V_FMA_MIX_F32, {a, b, c});
  return isel.emit(
      OpcodesByType{V_FMA_F16_e64, V_FMA_F32_e64, V_FMA_F64_e64, V_PK_FMA_F16}[resultType],
      {a, b, c});
}

/// A minimum or maximum that keeps NaNs. gfx950 has only the forms with three sources.
static Value matchExtremeOfThree(Emitter& isel, const Inst& inst) {
  Type resultType = isel.type(inst.result());
  Opcode opcode = (inst.opcode == G_FMINIMUM ? OpcodesByType{V_MINIMUM3_F16_e64, V_MINIMUM3_F32_e64,
                                                             None, V_PK_MINIMUM3_F16}
                                             : OpcodesByType{V_MAXIMUM3_F16_e64, V_MAXIMUM3_F32_e64,
                                                             None, V_PK_MAXIMUM3_F16})[resultType];
  if (opcode == None || !isel.can(opcode))
    return {};
  for (unsigned i = 0; i < 2; ++i) {
    const Inst* inner =
        isel.isScalar(inst.source(i)) ? nullptr : isel.matchOnlyUse(inst.source(i), inst.opcode);
    if (!inner)
      continue;
    const Inst& selected = isel.function.def(isel.piece(inst.source(i)).value());
    if (selected.opcode != opcode || selected[2] == selected[3])
      return isel.emit(opcode, {(*inner)[1], (*inner)[2], inst.source(1 - i)});
  }
  return isel.can(V_MAXIMUM_F32_e64) ? Value() : isel.emit(opcode, {inst[1], inst[2], inst[2]});
}

void selectFloat(Emitter& isel, const Inst& inst) {
  if (inst.defCount != 1 || inst.uses().empty() || !inst[1].isValue())
    isel.cannotSelect(inst);
  Value result = inst.result();
  Type source = isel.type(inst.source(0));
  if (kMaximum[source] == None && source != v2s32)
    isel.cannotSelect(inst);
  if (inst.opcode == G_FMA || inst.opcode == G_STRICT_FMA)
    return isel.define(result, fusedMultiplyAdd(isel, source, inst[1], inst[2], inst[3]));
  if (source == v2s32 && inst.opcode == G_FMUL)
    return isel.define(result, isel.emit(V_PK_MUL_F32, inst.uses()));
  if (source == v2s32)
    isel.cannotSelect(inst);
  if (Value mixed = inst.opcode == G_FMUL && source == s32
                        ? matchMixedArithmetic(isel, G_FMUL, inst[1], inst[2])
                        : Value())
    return isel.define(result, mixed);
  if (inst.opcode == G_FCANONICALIZE && !maximumCanonicalizes(isel, source))
    return isel.define(result, isel.emit(kProduct[source], {floatOneOperand(source), inst[1]}));
  if (inst.opcode == G_FCANONICALIZE)
    return isel.define(result, isel.emit(kMaximum[source], {inst[1], inst[1]}));
  if (Value extreme = inst.opcode == G_FMINIMUM || inst.opcode == G_FMAXIMUM
                          ? matchExtremeOfThree(isel, inst)
                          : Value())
    return isel.define(result, extreme);
  if (inst.opcode == G_AMDGPU_CLAMP)
    return defineClamped(isel, inst, inst.source(0));
  for (const FloatRow& row : kFloatRows)
    if (row.generic == inst.opcode && row.opcodes[source] != None)
      return isel.define(result, isel.emit(row.opcodes[source], inst.uses()));
  isel.cannotSelect(inst);
}

/// The instruction that made the value clamps it, if nothing else wants it unclamped.
void defineClamped(Emitter& isel, const Inst& inst, Value source) {
  Opcode generic = isel.function.def(source).opcode;
  bool isArithmetic =
      generic == G_FADD || generic == G_FSUB || generic == G_FMUL || generic == G_FMA;
  if (isArithmetic && isel.matchOnlyUse(source, generic) &&
      isel.function.def(isel.piece(source).value()).is(OpcodeFlag::HasClamp) &&
      info(isel.function.def(isel.piece(source).value()).opcode).variant != Variant::E32) {
    isel.function.def(isel.piece(source).value()).flags.set(InstFlag::Clamp);
    return isel.define(inst.result(), source);
  }
  isel.define(inst.result(),
              isel.emit(kMaximum[isel.type(source)], {source, source}, InstFlag::Clamp));
}

void selectFloatAdd(Emitter& isel, const Inst& inst) {
  Value result = inst.result();
  Type resultType = isel.type(result);
  if (kMaximum[resultType] == None && resultType != v2s32)
    isel.cannotSelect(inst);
  bool subtracts = inst.opcode == G_FSUB || inst.opcode == G_STRICT_FSUB;
  Operand terms[] = {inst[1], subtracts ? negated(inst[2], resultType) : inst[2]};
  bool mayFuse = inst.has(InstFlag::AllowContract) &&
                 (resultType != s32 || isel.target.has(Feature::FastFmaF32));
  // Where both will do, the one with a 32-bit encoding is better.
  bool usesMad = canMultiplyAdd(isel, resultType) &&
                 (inst.opcode == G_FADD || inst.opcode == G_FSUB) &&
                 !(mayFuse && isel.can(V_FMAC_F32_e32));
  for (unsigned i = 0; i < 2 && (mayFuse || usesMad); ++i) {
    const Inst* product = isel.matchOnlyUse(inst.source(i), G_FMUL);
    if (!product)
      continue;
    Operand factor = (*product)[1].with(terms[i].flags);
    if (usesMad)
      return isel.define(result, isel.emit(resultType == s32 ? V_MAD_F32_e64 : V_MAD_F16_e64,
                                           {factor, (*product)[2], terms[1 - i]}));
    if (product->has(InstFlag::AllowContract))
      return isel.define(result,
                         fusedMultiplyAdd(isel, resultType, factor, (*product)[2], terms[1 - i]));
  }
  if (resultType == v2s32)
    return isel.define(result, isel.emit(V_PK_ADD_F32, terms));
  if (Value mixed = resultType == s32 && (inst.opcode == G_FADD || inst.opcode == G_FSUB)
                        ? matchMixedArithmetic(isel, G_FADD, terms[0], terms[1])
                        : Value())
    return isel.define(result, mixed);
  // A subtraction has a 32-bit encoding, which an addition with a negated source lacks.
  if (Opcode subtraction = OpcodesByType{V_SUB_F16_e64, V_SUB_F32_e64}[resultType];
      subtraction != None) {
    if (subtracts)
      return isel.define(result, isel.emit(subtraction, inst.uses()));
    for (unsigned i = 0; i < 2; ++i)
      if (const Inst* negation = isel.match(inst.source(i), G_FNEG))
        return isel.define(result, isel.emit(subtraction, {inst.source(1 - i), (*negation)[1]}));
  }
  isel.define(result, isel.emit(OpcodesByType{V_ADD_F16_e64, V_ADD_F32_e64, V_ADD_F64_e64,
                                              V_PK_ADD_F16}[resultType],
                                terms));
}

/// `min(x - floor(x), the float just below 1)` of a finite x. GFX6's instruction can give 1.
static Value matchFraction(Emitter& isel, const Inst& minimum) {
  constexpr uint32_t kJustBelowOne = 0x3f7fffff;
  const Inst* difference = isel.matchOnlyUse(minimum.source(0), G_FSUB);
  const Inst* floor = difference ? isel.match(difference->source(1), G_FFLOOR) : nullptr;
  if (!floor || isel.type(minimum.result()) != s32 ||
      isel.constantOf(minimum.source(1)) != kJustBelowOne ||
      floor->source(0) != difference->source(0) || !isel.target.atLeast(Generation::Gfx7))
    return {};
  InstFlags flags = difference->flags | isel.function.def(floor->source(0)).flags;
  return flags.hasAll({InstFlag::NoNans, InstFlag::NoInfs})
             ? isel.emit(V_FRACT_F32_e64, {(*floor)[1]})
             : Value();
}

void selectFloatMinMax(Emitter& isel, const Inst& inst) {
  Value result = inst.result();
  Type resultType = isel.type(result);
  bool isMinimum = inst.opcode == G_FMINNUM || inst.opcode == G_FMINNUM_IEEE;
  Opcode plain = (isMinimum ? kMinimum : kMaximum)[resultType];
  if (plain == None)
    isel.cannotSelect(inst);
  if (Value fraction = isMinimum ? matchFraction(isel, inst) : Value())
    return isel.define(result, fraction);
  Opcode opposite = inst.opcode == G_FMINNUM   ? G_FMAXNUM
                    : inst.opcode == G_FMAXNUM ? G_FMINNUM
                    : isMinimum                ? G_FMAXNUM_IEEE
                                               : G_FMINNUM_IEEE;
  Opcode ofThree = (isMinimum ? OpcodesByType{V_MIN3_F16_e64, V_MIN3_F32_e64}
                              : OpcodesByType{V_MAX3_F16_e64, V_MAX3_F32_e64})[resultType];
  Opcode afterOpposite =
      (isMinimum ? OpcodesByType{V_MAXMIN_F16_e64, V_MAXMIN_F32_e64}
                 : OpcodesByType{V_MINMAX_F16_e64, V_MINMAX_F32_e64})[resultType];
  for (unsigned i = 0; i < 2 && ofThree != None && isel.can(ofThree); ++i) {
    Value inner = inst.source(i);
    Value other = inst.source(1 - i);
    const Inst* same = isel.matchOnlyUse(inner, inst.opcode);
    const Inst* reverse = isel.matchOnlyUse(inner, opposite);
    if ((!same && !reverse) || isel.isScalar(inner))
      continue;
    if (const Inst& selected = isel.function.def(isel.piece(inner).value());
        selected.operandCount != 3 || selected.has(InstFlag::Clamp))
      continue;
    if (same)
      return isel.define(result, isel.emit(ofThree, {(*same)[1], (*same)[2], other}));
    // A clamp turns NaN into 0, as min(max(x, 0), 1) does; max(min(x, 1), 0) turns it into 1.
    if (isel.function.info.mode.dx10Clamp && (isMinimum || reverse->has(InstFlag::NoNans)) &&
        isel.constantOf(isMinimum ? other : reverse->source(1)) == one(resultType) &&
        isel.constantOf(isMinimum ? reverse->source(1) : other) == 0)
      return defineClamped(isel, inst, reverse->source(0));
    if (isel.can(afterOpposite))
      return isel.define(result, isel.emit(afterOpposite, {(*reverse)[1], (*reverse)[2], other}));
  }
  isel.define(result, isel.emit(plain, inst.uses()));
}

/// For the users that cannot take a source modifier.
void selectFloatSign(Emitter& isel, const Inst& inst) {
  Type resultType = isel.type(inst.result());
  if (kMaximum[resultType] == None)
    isel.cannotSelect(inst);
  uint32_t sign = resultType == s16 ? 0x8000 : resultType == v2s16 ? 0x80008000 : 0x80000000;
  const Inst* absolute = inst.opcode == G_FNEG ? isel.match(inst.source(0), G_FABS) : nullptr;
  Pieces parts = isel.pieces(absolute ? (*absolute)[1] : inst[1]);
  parts.back() = inst.opcode == G_FABS
                     ? logicPiece(isel, G_AND, parts.back(), imm(~sign))
                     : logicPiece(isel, absolute ? G_OR : G_XOR, parts.back(), imm(sign));
  isel.defineAs(inst.result(), parts);
}

void selectConversion(Emitter& isel, const Inst& inst) {
  struct Row {
    Opcode generic;
    uint8_t to, from;
    Opcode first, second = None;
  };
  static constexpr Row kRows[] = {
      {G_SITOFP, 32, 32, V_CVT_F32_I32_e64},
      {G_UITOFP, 32, 32, V_CVT_F32_U32_e64},
      {G_FPTOSI, 32, 32, V_CVT_I32_F32_e64},
      {G_FPTOUI, 32, 32, V_CVT_U32_F32_e64},
      {G_FPEXT, 32, 16, V_CVT_F32_F16_e64},
      {G_FPEXT, 64, 32, V_CVT_F64_F32_e64},
      {G_FPTRUNC, 16, 32, V_CVT_F16_F32_e64},
      {G_FPTRUNC, 32, 64, V_CVT_F32_F64_e64},
      {G_SITOFP, 64, 32, V_CVT_F64_I32_e64},
      {G_UITOFP, 64, 32, V_CVT_F64_U32_e64},
      {G_FPTOSI, 32, 64, V_CVT_I32_F64_e64},
      {G_FPTOUI, 32, 64, V_CVT_U32_F64_e64},
      {G_SITOFP, 16, 16, V_CVT_F16_I16_e64},
      {G_UITOFP, 16, 16, V_CVT_F16_U16_e64},
      {G_FPTOSI, 16, 16, V_CVT_I16_F16_e64},
      {G_FPTOUI, 16, 16, V_CVT_U16_F16_e64},
      // An integer that f32 must round is past the largest f16, so these round only once.
      {G_SITOFP, 16, 32, V_CVT_F32_I32_e64, V_CVT_F16_F32_e64},
      {G_UITOFP, 16, 32, V_CVT_F32_U32_e64, V_CVT_F16_F32_e64},
      {G_FPTOSI, 32, 16, V_CVT_F32_F16_e64, V_CVT_I32_F32_e64},
      {G_FPTOUI, 32, 16, V_CVT_F32_F16_e64, V_CVT_U32_F32_e64},
  };
  Value result = inst.result();
  Value source = inst.source(0);
  if ((inst.opcode == G_UITOFP || inst.opcode == G_SITOFP) && isel.type(result) == s32 &&
      isel.type(source) == s32 && !isel.isScalar(source) && isel.known[source].activeBits() <= 8) {
    constexpr Opcode kBytes[] = {V_CVT_F32_UBYTE0_e64, V_CVT_F32_UBYTE1_e64, V_CVT_F32_UBYTE2_e64,
                                 V_CVT_F32_UBYTE3_e64};
    if (const Inst* mask = isel.match(source, G_AND);
        mask && isel.constantOf(mask->source(1)) == 0xff)
      source = mask->source(0);
    const Inst* shift = isel.match(source, G_LSHR);
    uint64_t offset = shift ? isel.constantOf(shift->source(1)).value_or(1) : 1;
    bool isByte = offset % 8 == 0 && offset < 32;
    return isel.define(
        result, isel.emit(kBytes[isByte ? offset / 8 : 0], {isByte ? shift->source(0) : source}));
  }
  // Unlike the plain conversion, this one does not turn a NaN into zero.
  if (const Inst* floor = inst.opcode == G_FPTOSI ? isel.match(source, G_FFLOOR) : nullptr;
      floor && isel.type(source) == s32 && isel.type(result) == s32 && isel.function.optimizing() &&
      floor->block == isel.builder.block &&
      (floor->flags | isel.function.def(floor->source(0)).flags).has(InstFlag::NoNans))
    return isel.defineFromVector(result, isel.emit(V_CVT_FLR_I32_F32_e64, {(*floor)[1]}));
  if (inst.opcode == G_FPTRUNC && isel.type(source) == s32 && canMixPrecisions(isel))
    if (std::optional<std::array<Operand, 3>> terms = matchMixedTerms(isel, source))
      return isel.define(result, emitMixed(isel, V_FMA_MIXLO_F16, *terms));
  for (const Row& row : kRows) {
    if (row.generic == inst.opcode && isel.type(result) == Type::scalar(row.to) &&
        isel.type(source) == Type::scalar(row.from)) {
      Value converted = isel.emit(row.first, {source});
      return isel.defineFromVector(result, row.second == None ? converted
                                                              : isel.emit(row.second, {converted}));
    }
  }
  isel.cannotSelect(inst);
}

} // namespace swell::selection
