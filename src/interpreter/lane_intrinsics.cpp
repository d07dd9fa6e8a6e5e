// Intrinsics and opcodes that stand for one vector instruction. The emulator computes them.
#include "emulator/vector_operations.h"
#include "interpreter/activation.h"
#include "target/intrinsics.h"

#include <algorithm>

namespace swell::interpreter {
namespace {

using enum Opcode;
using enum Intrinsic;
using emulator::kBlockLanes;

struct Row {
  Intrinsic intrinsic;
  /// By the width of the first source. The first serves for any that has none of its own.
  Opcode single;
  Opcode half = Opcode::None;
  Opcode wide = Opcode::None;
};

constexpr Row kRows[] = {
    {Rcp, V_RCP_F32_e64, V_RCP_F16_e64, V_RCP_F64_e64},
    {Rsq, V_RSQ_F32_e64, V_RSQ_F16_e64, V_RSQ_F64_e64},
    {Sqrt, V_SQRT_F32_e64, V_SQRT_F16_e64, V_SQRT_F64_e64},
    {Log, V_LOG_F32_e64, V_LOG_F16_e64},
    {Exp2, V_EXP_F32_e64, V_EXP_F16_e64},
    {Sin, V_SIN_F32_e64, V_SIN_F16_e64},
    {Cos, V_COS_F32_e64, V_COS_F16_e64},
    {Fract, V_FRACT_F32_e64, V_FRACT_F16_e64, V_FRACT_F64_e64},
    {FrexpMant, V_FREXP_MANT_F32_e64, V_FREXP_MANT_F16_e64, V_FREXP_MANT_F64_e64},
    {FrexpExp, V_FREXP_EXP_I32_F32_e64, V_FREXP_EXP_I16_F16_e64, V_FREXP_EXP_I32_F64_e64},
    {Class, V_CMP_CLASS_F32_e64, V_CMP_CLASS_F16_e64, V_CMP_CLASS_F64_e64},
    {Fmed3, V_MED3_F32_e64, V_MED3_F16_e64},
    {FmulLegacy, V_MUL_LEGACY_F32_e64},
    {FmaLegacy, V_FMA_LEGACY_F32_e64},
    {DivScale, V_DIV_SCALE_F32_e64, Opcode::None, V_DIV_SCALE_F64_e64},
    {DivFmas, V_DIV_FMAS_F32_e64, Opcode::None, V_DIV_FMAS_F64_e64},
    {DivFixup, V_DIV_FIXUP_F32_e64, V_DIV_FIXUP_F16_e64, V_DIV_FIXUP_F64_e64},
    {TrigPreop, V_TRIG_PREOP_F64_e64},
    {Cubeid, V_CUBEID_F32_e64},
    {Cubema, V_CUBEMA_F32_e64},
    {Cubesc, V_CUBESC_F32_e64},
    {Cubetc, V_CUBETC_F32_e64},
    {CvtPkrtz, V_CVT_PKRTZ_F16_F32_e64},
    {CvtPknormI16, V_CVT_PKNORM_I16_F32_e64},
    {CvtPknormU16, V_CVT_PKNORM_U16_F32_e64},
    {CvtPkI16, V_CVT_PK_I16_I32_e64},
    {CvtPkU16, V_CVT_PK_U16_U32_e64},
    {CvtPkU8F32, V_CVT_PK_U8_F32_e64},
    {CvtOffF32I4, V_CVT_OFF_F32_I4_e64},
    {MulhiI24, V_MUL_HI_I32_I24_e64},
    {MulhiU24, V_MUL_HI_U32_U24_e64},
    {Sffbh, V_FFBH_I32_e64},
    {Alignbyte, V_ALIGNBYTE_B32_e64},
    {Perm, V_PERM_B32_e64},
    {Lerp, V_LERP_U8_e64},
    {SadU8, V_SAD_U8_e64},
    {SadHiU8, V_SAD_HI_U8_e64},
    {SadU16, V_SAD_U16_e64},
    {MsadU8, V_MSAD_U8_e64},
    {QsadPkU16U8, V_QSAD_PK_U16_U8_e64},
    {MqsadPkU16U8, V_MQSAD_PK_U16_U8_e64},
    {Fdot2, V_DOT2_F32_F16},
    {Fdot2F16F16, V_DOT2_F16_F16_e64},
    {Fdot2Bf16Bf16, V_DOT2_BF16_BF16_e64},
    {Fdot2F32Bf16, V_DOT2_F32_BF16},
    {Udot4, V_DOT4_U32_U8},
    {Udot8, V_DOT8_U32_U4},
    {MbcntLo, V_MBCNT_LO_U32_B32_e64},
    {MbcntHi, V_MBCNT_HI_U32_B32_e64},
};

constexpr std::pair<Opcode, Opcode> kOpcodes[] = {
    {G_AMDGPU_CVT_F32_UBYTE0, V_CVT_F32_UBYTE0_e64},
    {G_AMDGPU_CVT_F32_UBYTE1, V_CVT_F32_UBYTE1_e64},
    {G_AMDGPU_CVT_F32_UBYTE2, V_CVT_F32_UBYTE2_e64},
    {G_AMDGPU_CVT_F32_UBYTE3, V_CVT_F32_UBYTE3_e64},
    {G_AMDGPU_CVT_PK_I16_I32, V_CVT_PK_I16_I32_e64},
};

/// A source beyond the operation's own is its carry in, or else its clamp bit.
struct Call {
  emulator::LaneOperation operation;
  SmallVector<Operand, 4> sources;
};

Call callOf(Activation& activation, const Inst& inst) {
  for (const auto& [generic, machine] : kOpcodes)
    if (generic == inst.opcode)
      return {emulator::findVectorOperation(machine), SmallVector<Operand, 4>(explicitUses(inst))};
  const bool isIntrinsic = inst.opcode == G_INTRINSIC;
  if (!isIntrinsic && inst.opcode != G_AMDGPU_RCP_IFLAG && inst.opcode != G_AMDGPU_FMED3)
    return {};
  const auto uses = explicitUses(inst).subspan(isIntrinsic ? 1 : 0);
  const Intrinsic id = isIntrinsic ? inst.intrinsic() : inst.opcode == G_AMDGPU_FMED3 ? Fmed3 : Rcp;
  const auto flag = [&](unsigned index) { return activation.read(uses[index], 0).bit(0); };
  Call call{.sources = SmallVector<Operand, 4>(uses)};
  if (id == Sdot4 || id == Sdot8)
    return {emulator::mixedSignDot(id == Sdot4 ? 8 : 4, true, true), call.sources};
  if (id == Sudot4 || id == Sudot8)
    return {emulator::mixedSignDot(id == Sudot4 ? 8 : 4, flag(0), flag(2)),
            {uses[1], uses[3], uses[4], uses[5]}};
  const Row* row = std::ranges::find(kRows, id, &Row::intrinsic);
  if (row == std::end(kRows))
    return {};
  // The arguments are the numerator, the denominator, and whether to scale the first.
  if (id == DivScale)
    call.sources = {uses[flag(2) ? 0 : 1], uses[1], uses[0]};
  const unsigned width = activation.typeOf(uses[0]).bits();
  const Opcode sized = width == 16 ? row->half : width == 64 ? row->wide : Opcode::None;
  call.operation = emulator::findVectorOperation(sized != Opcode::None ? sized : row->single);
  return call;
}

} // namespace

bool executeAsLaneOperation(Activation& activation, const Inst& inst) {
  const auto [operation, sources] = callOf(activation, inst);
  if (!operation.run)
    return false;
  const emulator::Wave& wave = activation.wave;
  const bool hasFlag = sources.size() > operation.sourceCount;
  const bool carries = (operation.flags & emulator::kReadsMask) != 0;
  for (unsigned first = 0; first < wave.laneCount; first += kBlockLanes) {
    emulator::LaneBlock block{
        .firstLane = first, .mode = wave.mode, .reciprocalError = wave.device->reciprocalError};
    std::array<emulator::LaneDwords, emulator::kMaximumSources> low{};
    std::array<emulator::LaneDwords, emulator::kMaximumSources> high{};
    for (unsigned lane = 0; lane < kBlockLanes; ++lane) {
      for (unsigned i = 0; i < operation.sourceCount; ++i) {
        const WideInteger value = activation.read(sources[i], first + lane);
        low[i][lane] = value.word(0);
        high[i][lane] = value.word(1);
        block.low[i] = low[i].data();
        block.high[i] = high[i].data();
      }
      if (hasFlag)
        block.maskIn |= uint32_t{activation.read(sources.back(), first + lane).bit(0)} << lane;
    }
    evaluate(operation, {.clamp = !carries && block.maskIn != 0}, block);
    forEachLane((activation.lanesFor(inst) >> first) & UINT32_MAX, [&](unsigned lane) {
      const uint64_t bits = emulator::joinDwords(block.resultLow[lane], block.resultHigh[lane]);
      // The only 16-bit result that may be wider here is an exponent.
      const WideInteger result(64, is16Bit(operation.result) ? signExtend(bits, 16) : bits);
      const WideInteger flag(1, hasLane(block.maskOut, lane));
      activation.write(inst[0], first + lane,
                       operation.result == emulator::LaneType::None ? flag : result);
      if (inst.defCount > 1)
        activation.write(inst[1], first + lane, flag);
    });
  }
  return true;
}

} // namespace swell::interpreter
