#include "select/intrinsics.h"

#include "select/cross_lane.h"
#include "select/float.h"
#include "select/image.h"
#include "select/instruction_intrinsics.h"
#include "select/opcodes_by_type.h"
#include "select/regroup.h"
#include "select/system.h"
#include "target/intrinsics.h"

#include <algorithm>

namespace swell::selection {
namespace {

using enum Opcode;

struct SimpleRow {
  Intrinsic intrinsic;
  OpcodesByType opcodes;
};

constexpr OpcodesByType always(Opcode opcode) {
  return {opcode, opcode, opcode, opcode};
}

// One instruction with the same arguments, chosen by the type of the first.
constexpr SimpleRow kSimple[] = {
    {Intrinsic::Rcp, {V_RCP_F16_e64, V_RCP_F32_e64, V_RCP_F64_e64}},
    {Intrinsic::Rsq, {V_RSQ_F16_e64, V_RSQ_F32_e64, V_RSQ_F64_e64}},
    {Intrinsic::Sqrt, {V_SQRT_F16_e64, V_SQRT_F32_e64, V_SQRT_F64_e64}},
    {Intrinsic::Log, {V_LOG_F16_e64, V_LOG_F32_e64}},
    {Intrinsic::Exp2, {V_EXP_F16_e64, V_EXP_F32_e64}},
    {Intrinsic::Sin, {V_SIN_F16_e64, V_SIN_F32_e64}},
    {Intrinsic::Cos, {V_COS_F16_e64, V_COS_F32_e64}},
    {Intrinsic::Fract, {V_FRACT_F16_e64, V_FRACT_F32_e64, V_FRACT_F64_e64}},
    {Intrinsic::FrexpMant, {V_FREXP_MANT_F16_e64, V_FREXP_MANT_F32_e64, V_FREXP_MANT_F64_e64}},
    {Intrinsic::FrexpExp,
     {V_FREXP_EXP_I16_F16_e64, V_FREXP_EXP_I32_F32_e64, V_FREXP_EXP_I32_F64_e64}},
    {Intrinsic::Class, {V_CMP_CLASS_F16_e64, V_CMP_CLASS_F32_e64, V_CMP_CLASS_F64_e64}},
    {Intrinsic::Fmed3, {V_MED3_F16_e64, V_MED3_F32_e64}},
    {Intrinsic::DivFixup, {V_DIV_FIXUP_F16_e64, V_DIV_FIXUP_F32_e64, V_DIV_FIXUP_F64_e64}},
    {Intrinsic::TrigPreop, {None, None, V_TRIG_PREOP_F64_e64}},
    {Intrinsic::RcpLegacy, {None, V_RCP_LEGACY_F32_e64}},
    {Intrinsic::RsqLegacy, {None, V_RSQ_LEGACY_F32_e64}},
    {Intrinsic::RsqClamp, {None, V_RSQ_CLAMP_F32_e64, V_RSQ_CLAMP_F64_e64}},
    {Intrinsic::FmadFtz, {V_MAD_F16_e64, V_MAD_F32_e64}},
    {Intrinsic::FmulLegacy, always(V_MUL_LEGACY_F32_e64)},
    {Intrinsic::FmaLegacy, always(V_FMA_LEGACY_F32_e64)},
    {Intrinsic::Cubeid, always(V_CUBEID_F32_e64)},
    {Intrinsic::Cubema, always(V_CUBEMA_F32_e64)},
    {Intrinsic::Cubesc, always(V_CUBESC_F32_e64)},
    {Intrinsic::Cubetc, always(V_CUBETC_F32_e64)},
    {Intrinsic::CvtPkrtz, always(V_CVT_PKRTZ_F16_F32_e64)},
    {Intrinsic::CvtPknormI16, always(V_CVT_PKNORM_I16_F32_e64)},
    {Intrinsic::CvtPknormU16, always(V_CVT_PKNORM_U16_F32_e64)},
    {Intrinsic::CvtPkI16, always(V_CVT_PK_I16_I32_e64)},
    {Intrinsic::CvtPkU16, always(V_CVT_PK_U16_U32_e64)},
    {Intrinsic::CvtPkU8F32, always(V_CVT_PK_U8_F32_e64)},
    {Intrinsic::CvtOffF32I4, always(V_CVT_OFF_F32_I4_e64)},
    {Intrinsic::MulhiI24, always(V_MUL_HI_I32_I24_e64)},
    {Intrinsic::MulhiU24, always(V_MUL_HI_U32_U24_e64)},
    {Intrinsic::Ubfe, {None, V_BFE_U32_e64}},
    {Intrinsic::Sbfe, {None, V_BFE_I32_e64}},
    {Intrinsic::Sffbh, {None, V_FFBH_I32_e64}},
    {Intrinsic::Alignbyte, always(V_ALIGNBYTE_B32_e64)},
    {Intrinsic::Perm, always(V_PERM_B32_e64)},
    {Intrinsic::Lerp, always(V_LERP_U8_e64)},
    {Intrinsic::SadU8, always(V_SAD_U8_e64)},
    {Intrinsic::SadHiU8, always(V_SAD_HI_U8_e64)},
    {Intrinsic::SadU16, always(V_SAD_U16_e64)},
    {Intrinsic::MsadU8, always(V_MSAD_U8_e64)},
    {Intrinsic::QsadPkU16U8, always(V_QSAD_PK_U16_U8_e64)},
    {Intrinsic::MqsadPkU16U8, always(V_MQSAD_PK_U16_U8_e64)},
    {Intrinsic::MqsadU32U8, always(V_MQSAD_U32_U8_e64)},
    {Intrinsic::Fdot2F16F16, always(V_DOT2_F16_F16_e64)},
    {Intrinsic::Fdot2Bf16Bf16, always(V_DOT2_BF16_BF16_e64)},
    {Intrinsic::MbcntLo, always(V_MBCNT_LO_U32_B32_e64)},
    {Intrinsic::MbcntHi, always(V_MBCNT_HI_U32_B32_e64)},
};

} // namespace

static bool selectSimpleIntrinsic(Emitter& isel, const Inst& inst) {
  for (const SimpleRow& row : kSimple) {
    if (row.intrinsic != inst.intrinsic())
      continue;
    Opcode opcode = row.opcodes[isel.type(inst.source(1))];
    if (opcode == None)
      isel.cannotSelect(inst);
    Value result = isel.emit(opcode, inst.uses().subspan(1));
    bool widens = opcode == V_FREXP_EXP_I16_F16_e64 && isel.type(inst.result()) == s32;
    isel.define(inst.result(), widens ? extractBits(isel, result, 0, 16, true) : result);
    return true;
  }
  return false;
}

/// The last argument asks for a clamp. The mixed-sign forms say "signed" with `neg_lo`.
static void selectDotProduct(Emitter& isel, const Inst& inst) {
  Intrinsic id = inst.intrinsic();
  bool isMixed = id == Intrinsic::Sudot4 || id == Intrinsic::Sudot8;
  // From GFX11 the signed forms are the mixed ones.
  bool isSigned = (id == Intrinsic::Sdot4 || id == Intrinsic::Sdot8) && isel.can(V_DOT4_I32_IU8);
  constexpr std::pair<Intrinsic, Opcode> kProducts[] = {
      {Intrinsic::Fdot2, V_DOT2_F32_F16},  {Intrinsic::Fdot2F32Bf16, V_DOT2_F32_BF16},
      {Intrinsic::Udot2, V_DOT2_U32_U16},  {Intrinsic::Sdot2, V_DOT2_I32_I16},
      {Intrinsic::Udot4, V_DOT4_U32_U8},   {Intrinsic::Udot8, V_DOT8_U32_U4},
      {Intrinsic::Sdot4, V_DOT4_I32_I8},   {Intrinsic::Sdot8, V_DOT8_I32_I4},
      {Intrinsic::Sudot4, V_DOT4_I32_IU8}, {Intrinsic::Sudot8, V_DOT8_I32_IU4}};
  Opcode opcode =
      isSigned ? (id == Intrinsic::Sdot4 ? V_DOT4_I32_IU8 : V_DOT8_I32_IU4)
               : std::ranges::find(kProducts, id, &std::pair<Intrinsic, Opcode>::first)->second;
  unsigned last = inst.uses().size() - 2;
  Operand a = inst.source(isMixed ? 2 : 1);
  Operand b = inst.source(isMixed ? 4 : 2);
  a.flags.set(OperandFlag::Neg, isMixed ? isel.constantArgument(inst, 0) : isSigned);
  b.flags.set(OperandFlag::Neg, isMixed ? isel.constantArgument(inst, 2) : isSigned);
  // The form that overwrites its addend can be half of a VOPD pair.
  auto isPlainVgpr = [&](Operand source) {
    return isel.bankOf(isel.piece(source)) == Bank::Vgpr && !isel.match(source.value(), G_FNEG) &&
           !isel.match(source.value(), G_FABS);
  };
  if (id == Intrinsic::Fdot2 && isel.target.generation() == Generation::Gfx11 &&
      isel.function.optimizing() && isel.constantArgument(inst, last) == 0 && isPlainVgpr(a) &&
      isPlainVgpr(b) && isPlainVgpr(inst.source(last)) && isel.useCounts[inst.source(last)] == 1)
    return isel.define(inst.result(), isel.emit(V_DOT2C_F32_F16_e32, {a, b, inst.source(last)}));
  isel.define(
      inst.result(),
      isel.emit(opcode, {a, b, inst.source(last)},
                isel.constantArgument(inst, last) ? InstFlags(InstFlag::Clamp) : InstFlags()));
}

void selectIntrinsic(Emitter& isel, const Inst& inst) {
  Intrinsic id = inst.intrinsic();
  auto argument = [&](unsigned position) { return inst.source(position + 1); };
  if (has(id, IntrinsicFlag::Image))
    return selectImage(isel, inst);
  if (has(id, IntrinsicFlag::Instruction))
    return selectInstructionIntrinsic(isel, inst);
  if (has(id, IntrinsicFlag::ToLds))
    return selectLoadToLds(isel, inst);
  switch (id) {
  case Intrinsic::Ballot:
  case Intrinsic::InverseBallot:
  case Intrinsic::Icmp:
  case Intrinsic::Fcmp:
    return selectBallot(isel, inst);
  case Intrinsic::Readfirstlane:
  case Intrinsic::Readlane:
  case Intrinsic::Writelane:
  case Intrinsic::MovDpp:
  case Intrinsic::MovDpp8:
  case Intrinsic::UpdateDpp:
  case Intrinsic::Permlane16:
  case Intrinsic::Permlanex16:
  case Intrinsic::Permlane64:
  case Intrinsic::DsSwizzle:
  case Intrinsic::DsPermute:
  case Intrinsic::DsBpermute:
  case Intrinsic::SetInactive:
  case Intrinsic::StrictWwm:
  case Intrinsic::Wwm:
    return selectLaneMove(isel, inst);
  case Intrinsic::Fdot2:
  case Intrinsic::Fdot2F32Bf16:
  case Intrinsic::Udot2:
  case Intrinsic::Sdot2:
  case Intrinsic::Udot4:
  case Intrinsic::Udot8:
  case Intrinsic::Sdot4:
  case Intrinsic::Sdot8:
  case Intrinsic::Sudot4:
  case Intrinsic::Sudot8:
    return selectDotProduct(isel, inst);
  case Intrinsic::MulI24:
  case Intrinsic::MulU24: {
    bool isSigned = id == Intrinsic::MulI24;
    return isel.defineAs(
        inst.result(),
        {isel.emit(isSigned ? V_MUL_I32_I24_e64 : V_MUL_U32_U24_e64, {argument(0), argument(1)}),
         isel.emit(isSigned ? V_MUL_HI_I32_I24_e64 : V_MUL_HI_U32_U24_e64,
                   {argument(0), argument(1)})});
  }
  case Intrinsic::DivScale: {
    // The first source says which of the other two to scale.
    Operand scaled = argument(isel.constantArgument(inst, 2) ? 0 : 1);
    Operand sources[] = {scaled, argument(1), argument(0)};
    // The first must be in the same register as its twin, which one slot of the bus cannot promise.
    for (Operand& source : sources)
      if (isel.target.constantBusLimit() < 2)
        source = isel.inBank(source, Bank::Vgpr);
    isel.define(inst.result(), isel.emit(isel.type(inst.result()) == s32 ? V_DIV_SCALE_F32_e64
                                                                         : V_DIV_SCALE_F64_e64,
                                         sources));
    return isel.define(inst.result(1), isel.last->result(1));
  }
  case Intrinsic::DivFmas:
    isel.builder.emit(COPY, {physical(reg::kVccLo, isel.target.laneMaskDwords())},
                      {isel.laneMask(argument(3))});
    return isel.define(
        inst.result(),
        isel.emit(isel.type(inst.result()) == s32 ? V_DIV_FMAS_F32_e64 : V_DIV_FMAS_F64_e64,
                  {argument(0), argument(1), argument(2)}));
  case Intrinsic::Fmed3:
    if (isel.type(inst.result()) == s32 && isel.function.info.mode.dx10Clamp &&
        isel.constantOf(argument(1)) == 0 &&
        isel.constantOf(argument(2)) == std::bit_cast<uint32_t>(1.0f))
      return defineClamped(isel, inst, argument(0));
    break;
  case Intrinsic::MbcntHi:
    if (isel.target.waveSize() == 32)
      return isel.define(inst.result(), argument(1));
    break;
  case Intrinsic::EndCf:
    isel.builder.emit(SI_END_CF, {}, {isel.inBank(argument(0), Bank::Sgpr)});
    isel.inScc = {};
    return;
  case Intrinsic::IfBreak:
    isel.inScc = {};
    return isel.define(
        inst.result(),
        isel.builder.emit(SI_IF_BREAK,
                          {isel.newValue(isel.type(inst.result()).dwords(), Bank::Sgpr)},
                          {isel.laneMask(argument(0)), isel.inBank(argument(1), Bank::Sgpr)})[0]);
  default:
    break;
  }
  if (has(id, IntrinsicFlag::Unlisted))
    isel.cannotSelect(inst);
  if (!selectSimpleIntrinsic(isel, inst) && !selectSystemIntrinsic(isel, inst))
    fail(inst.location, "swell does not support {} yet", info(id).name);
}

} // namespace swell::selection
