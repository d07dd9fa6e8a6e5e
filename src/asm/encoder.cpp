// Places the fields of the scalar and vector ALU instructions.
#include "asm/encoder.h"

#include "asm/assembly_syntax.h"
#include "asm/encoded_operands.h"
#include "asm/layouts.h"

namespace swell {
namespace {

using enum OperandRole;

class AluEncoder {
public:
  explicit AluEncoder(const EncodedOperands& operands) : f_(operands), target_(operands.target) {}

  Encoding encode() const {
    const EncodedOperands& f = f_;
    switch (f.row.format) {
    case Format::Sop1:
      return words(0xbe800000 | f[Sdst] << 16 | f.number << 8 | scalarSource() |
                   f.bits(Message, 8));
    case Format::Sop2:
      return words(0x80000000 | f.number << 23 | f[Sdst] << 16 | f[Src1] << 8 | f[Src0]);
    case Format::Sopc:
      return words(0xbf000000 | f.number << 16 | (f[Src1] | f.bits(Count, 4)) << 8 | f[Src0]);
    case Format::Sopk:
      return words(0xb0000000 | f.number << 23 | f[Sdst] << 16 | shortImmediate());
    case Format::Sopp:
      return words(0xbf800000 | f.number << 16 | shortImmediate());
    case Format::Vop1:
      return words(0x7e000000 | f.low(Vdst) << 17 | f.number << 9 | source0());
    case Format::Vop2:
      return vop2();
    case Format::Vopc:
      return words(0x7c000000 | f.number << 17 | f.low(Src1) << 9 | source0());
    case Format::Vop3:
      return isLaneAccessInVop2(f.inst.opcode, target_) ? vop2() : vop3();
    default:
      return f.inst.is(OpcodeFlag::Mfma) ? mfma() : vop3p();
    }
  }

  template <class... Words>
  Encoding words(Words... fixed) const {
    Encoding encoding{{fixed...}, sizeof...(fixed), f_.reads.unresolved};
    if (isDpp(f_.row.variant))
      encoding.words[encoding.size++] = dppWord();
    else if (f_.row.variant == Variant::Sdwa)
      encoding.words[encoding.size++] = sdwaWord();
    else if (f_.reads.hasLiteral)
      encoding.words[encoding.size++] = f_.reads.literal;
    return encoding;
  }

private:
  uint32_t scalarSource() const {
    return namesM0(f_.inst.opcode) ? hardwareNumber(reg::kM0, target_) : f_[Src0];
  }

  uint32_t shortImmediate() const {
    if (f_.inst.opcode == Opcode::S_SET_GPR_IDX_MODE)
      return f_.bits(Simm16, 4);
    OperandRole role = f_.present(Target) ? Target : Simm16;
    return static_cast<int32_t>(f_[role]) < 0 ? f_.signedBits(role, 16) : f_.bits(role, 16);
  }

  uint32_t source0() const {
    if (!isDpp(f_.row.variant))
      return f_.row.variant == Variant::Sdwa ? source::kSdwa : f_[Src0];
    if (f_.present(DppControl))
      return source::kDpp16;
    return f_.bits(DppFetchInactive, 1) ? source::kDpp8FetchInactive : source::kDpp8;
  }

  uint32_t dppWord() const {
    if (f_.present(Dpp8Selectors))
      return f_.low(Src0) | f_.bits(Dpp8Selectors, 24) << 8;
    uint32_t control = f_[DppControl];
    const DppPattern* pattern = findDppPattern(control, target_);
    bool isWide = std::ranges::any_of(
        operandInfo(f_.inst.opcode), [](const OperandInfo& operand) { return operand.dwords > 1; });
    if (isWide ? !pattern || pattern->base != kRowBroadcast
               : !pattern && control > kLastQuadPermutation)
      f_.refuse(fmt::format("this processor has no DPP control {:#x} for it", control));
    uint32_t bound = f_.bits(DppBoundControl, target_.atLeast(Generation::Gfx10) ? 2 : 1);
    uint32_t modifiers = (f_.neg & 1) | (f_.abs & 1) << 1 | (f_.neg & 2) << 1 | (f_.abs & 2) << 2;
    return f_.low(Src0) | control << 8 | (bound >> 1) << 18 | (bound & 1) << 19 |
           (f_.isShort() ? modifiers << 20 : 0) | f_.bits(DppBankMask, 4) << 24 |
           f_.bits(DppRowMask, 4) << 28;
  }

  uint32_t atMost(OperandRole role, uint32_t most) const {
    if (f_[role] > most)
      f_.refuse(fmt::format("{} is not from 0 to {}", static_cast<int32_t>(f_[role]), most));
    return f_[role];
  }

  /// A source's selection, modifiers and register file.
  uint32_t sdwaSource(OperandRole role, OperandRole selection) const {
    if (!f_.present(role))
      return 0;
    auto bit = [&](uint32_t mask) { return mask >> sourceNumber(role) & 1; };
    return atMost(selection, sdwa::kDword) | bit(f_.sext) << 3 | bit(f_.neg) << 4 |
           bit(f_.abs) << 5 | (reg::isVector(f_[role]) ? 0 : 1) << 7;
  }

  uint32_t sdwaWord() const {
    constexpr uint32_t kHasScalarResult = 0x80;
    bool isOld = !target_.has(Feature::SdwaScalar);
    bool hasScalarResult = f_.present(Sdst) && f_[Sdst] != reg::kVccLo;
    if (isOld ? hasScalarResult || f_.outputModifier != 0 : f_.present(Sdst) && f_.clamp != 0)
      f_.refuse("this processor's SDWA lacks that result or modifier");
    if (isOld && f_.present(Src2) && f_[SdwaResult] != sdwa::kDword)
      f_.refuse("it must write the whole accumulator");
    uint32_t result = hasScalarResult ? f_[Sdst] | kHasScalarResult : 0;
    if (f_.row.format != Format::Vopc)
      result = (f_.present(SdwaResult) ? atMost(SdwaResult, sdwa::kDword) : sdwa::kDword) |
               atMost(SdwaUnused, sdwa::kPreserve) << 3;
    return f_.low(Src0) | result << 8 | f_.clamp << 13 | f_.outputModifier << 14 |
           sdwaSource(Src0, SdwaSource0) << 16 | sdwaSource(Src1, SdwaSource1) << 24;
  }

  Encoding vop2() const {
    return words(f_.number % kVop2InVop3 << 25 | f_.low(Vdst) << 17 | f_.low(Src1) << 9 |
                 source0());
  }

  uint32_t sourceWord() const { return source0() | f_[Src1] << 9 | f_[Src2] << 18; }

  /// With the fields that borrow its bits.
  uint32_t selectBits() const {
    uint32_t byte = f_.bits(ByteSelect, 2);
    uint32_t bits = f_.opSel | (f_.present(Src1) ? byte << 2 : byte >> 1 | (byte & 1) << 1);
    if (!isDpp(f_.row.variant))
      bits |= f_.bits(DppFetchInactive, 1) | f_.bits(DppBoundControl, 1) << 1;
    return bits;
  }

  Encoding vop3() const {
    uint32_t table = f_.bits(TruthTable, 8);
    uint32_t destination = f_.low(Vdst);
    uint32_t middle = f_.abs | (table >> 3 & 7) | selectBits() << 3;
    if (f_.present(Vdst) && f_.present(Sdst)) {
      if (middle != 0)
        f_.refuse("an instruction with a scalar result takes neither abs nor op_sel");
      middle = f_[Sdst];
    } else if (!f_.present(Vdst)) {
      bool onlyExec = f_.inst.is(OpcodeFlag::WritesExec) && !f_.present(Sdst);
      destination = onlyExec ? reg::kExecLo : f_[Sdst];
    }
    uint32_t head =
        target_.atLeast(Generation::Gfx10)  ? 0xd4000000 | f_.number << 16 | f_.clamp << 15
        : target_.atLeast(Generation::Gfx8) ? 0xd0000000 | f_.number << 16 | f_.clamp << 15
                                            : 0xd0000000 | f_.number << 17 | f_.clamp << 11;
    return words(head | middle << 8 | destination, sourceWord() |
                                                       (f_.outputModifier | table >> 6) << 27 |
                                                       (f_.neg | (table & 7)) << 29);
  }

  uint32_t packedHead(unsigned number) const {
    return (target_.atLeast(Generation::Gfx10) ? 0xcc000000 : 0xd3800000) | number << 16;
  }

  Encoding vop3p() const {
    // The op_sel_hi bit of a source that has none is set.
    bool hasBits = f_.inst.is(OpcodeFlag::HasOpSelHi) && !f_.inst.is(OpcodeFlag::Matrix);
    uint32_t high = !hasBits ? 7 : f_.present(Src2) ? f_.opSelHi : f_.opSelHi | 4;
    uint32_t select = (f_.opSel & 7) | f_.bits(IndexKey, 2);
    return words(packedHead(f_.number) | f_.clamp << 15 | (high >> 2 & 1) << 14 | select << 11 |
                     f_.abs << 8 | f_.low(Vdst),
                 sourceWord() | (high & 3) << 27 | f_.neg << 29);
  }

  void checkMatrixOperands() const {
    Operand result = f_.inst[0];
    if (!f_.present(Abid))
      for (auto [position, format] : {std::pair(1, Cbsz), std::pair(2, Blgp)})
        if (f_.inst[position].dwords != matrixFormatDwords(f_[format]))
          f_.refuse("the sizes of its sources are not those of their formats");
    Operand sum = f_.inst[operandIndex(f_.inst.opcode, Src2)];
    if (!f_.present(Blgp) || !sum.isRegister() || sum.has(OperandFlag::Undef))
      return;
    if (f_.isAgpr(Src2) != f_.isAgpr(Vdst))
      f_.refuse("its result and accumulator must both be VGPRs, or both AGPRs");
    unsigned distance = std::max(sum.reg(), result.reg()) - std::min(sum.reg(), result.reg());
    if (result.dwords > 4 && distance != 0 && distance < result.dwords)
      f_.refuse("its result overlaps a part of its accumulator");
  }

  Encoding mfma() const {
    checkMatrixOperands();
    uint32_t inAgprs = target_.has(Feature::Gfx90aInsts) ? f_.isAgpr(Vdst) : 0;
    uint32_t isScaled = f_.present(Scale0) ? 1 : 0;
    uint32_t first = packedHead(f_.number % kExtendedNumber) | inAgprs << 15 |
                     (f_.bits(Abid, 4) | isScaled) << 11 | f_.bits(Cbsz, 3) << 8 | f_.low(Vdst);
    uint32_t second =
        sourceWord() | f_.isAgpr(Src0) << 27 | f_.isAgpr(Src1) << 28 | f_.bits(Blgp, 3) << 29;
    if (!isScaled)
      return words(first, second);
    uint32_t a = f_.bits(ScaleSelect0, 4) / 4;
    uint32_t b = f_.bits(ScaleSelect1, 4) / 4;
    return words(packedHead(kScalePrefixNumber) | (a & 1) << 11 | (b & 1) << 12,
                 f_[Scale0] | f_[Scale1] << 9 | (a >> 1) << 27 | (b >> 1) << 28, first, second);
  }

  const EncodedOperands& f_;
  const Subtarget& target_;
};

} // namespace

unsigned constantBusLimit(Opcode opcode, const Subtarget& target) {
  Opcode base = info(opcode).base;
  bool isWideShift = base == Opcode::V_LSHLREV_B64_e64 || base == Opcode::V_LSHRREV_B64_e64 ||
                     base == Opcode::V_ASHRREV_I64_e64;
  return isWideShift ? 1 : target.constantBusLimit();
}

Encoding encode(const Inst& inst, const Subtarget& target) {
  ScalarReads reads;
  EncodedOperands operands(inst, target, reads);
  if (operands.row.format == Format::Smem || operands.row.format >= Format::Ds)
    return encodeMemory(operands);
  return AluEncoder(operands).encode();
}

Encoding encodeDual(const Inst& x, const Inst& y, const Subtarget& target) {
  ScalarReads reads;
  EncodedOperands first(x, target, reads);
  EncodedOperands second(y, target, reads);
  uint32_t numberX = info(x.opcode).dualNumber;
  uint32_t numberY = info(y.opcode).dualNumber;
  if (!target.has(Feature::Vopd) || target.has(Feature::Wave64))
    first.refuse("VOPD needs GFX11 or later, in wave32");
  if (numberX >= kFirstDualNumberOnlyForY || numberY == kNoDualNumber)
    first.refuse(fmt::format("it cannot lead a VOPD pair with {}", opcodeName(y.opcode)));
  if (first[Vdst] % 2 == second[Vdst] % 2)
    first.refuse("a VOPD pair needs one even and one odd result");
  // FMAMK's addend sits in the field of src1, but is read as src2 is.
  auto shareBank = [](uint32_t a, uint32_t b, unsigned banks) {
    return reg::isVector(a) && reg::isVector(b) && a % banks == b % banks;
  };
  bool xAdds = x.opcode == Opcode::V_FMAMK_F32;
  bool yAdds = y.opcode == Opcode::V_FMAMK_F32;
  // On GFX12 the second of two moves reads through the port of src2.
  bool areMoves = x.opcode == Opcode::V_MOV_B32_e32 && y.opcode == x.opcode &&
                  target.atLeast(Generation::Gfx12);
  if ((!areMoves && shareBank(first[Src0], second[Src0], 4)) ||
      (!xAdds && !yAdds && shareBank(first[Src1], second[Src1], 4)) ||
      shareBank(first[xAdds ? Src1 : Src2], second[yAdds ? Src1 : Src2], 2))
    first.refuse("the halves of a VOPD pair read the same bank of VGPRs");
  return AluEncoder(first).words(
      0xc8000000 | numberX << 22 | numberY << 17 | first.low(Src1) << 9 | first[Src0],
      first.low(Vdst) << 24 | second.low(Vdst) >> 1 << 17 | second.low(Src1) << 9 | second[Src0]);
}

} // namespace swell
