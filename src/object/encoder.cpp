// Machine instructions to GFX11's bytes, in two steps: each operand is checked and turned into the
// value of its field, then the format places the fields.
#include "object/encoder.h"

#include "object/assembly_syntax.h"
#include "target/inline_constants.h"

#include <algorithm>

namespace swell {
namespace {

using enum OperandRole;

constexpr unsigned kRoleCount = static_cast<unsigned>(D16) + 1;
constexpr unsigned kHighHalf = 0x80; ///< In a VGPR's number, in a 32-bit encoding.
constexpr unsigned kMaxImageAddresses = 5;

/// What the two halves of a VOPD pair share: the literal and the scalar values that are read.
struct ScalarReads {
  bool hasLiteral = false;
  uint32_t literal = 0;
  Operand unresolved;
  unsigned registerCount = 0;
  std::array<uint32_t, 8> registers; ///< The first register, and above it the size.

  void addRegister(Register first, unsigned dwords) {
    uint32_t read = first | dwords << 16;
    auto end = registers.begin() + registerCount;
    if (first != reg::kNull && std::find(registers.begin(), end, read) == end)
      registers[registerCount++] = read;
  }
  unsigned count() const { return registerCount + (hasLiteral ? 1 : 0); }
};

class Encoder {
public:
  Encoder(const Inst& inst, const Subtarget& target, ScalarReads& reads)
      : inst_(inst), row_(info(inst.opcode)), target_(target), reads_(reads) {
    int number = opcodeNumber(inst.opcode, target);
    if (number < 0)
      fail(inst.location, "{} has no instruction {}", target.processor->name,
           opcodeName(inst.opcode));
    if (target.generation() != Generation::Gfx11)
      refuse("only GFX11 can be encoded yet");
    if (inst.operandCount < row_.operandCount || inst.defCount != row_.defCount)
      refuse("it has the wrong number of operands");
    number_ = number;
    std::span<const OperandInfo> operands = operandInfo(inst.opcode);
    for (size_t i = 0; i < operands.size(); ++i) {
      if (isPlainVgpr(inst[i], operands[i])) {
        setField(operands[i].role, inst[i].payload);
      } else {
        position_ = i;
        readOperand(withSignFolded(inst[i]), operands[i]);
      }
    }
    if (inst.is(OpcodeFlag::Valu))
      finishVector();
  }

  uint32_t operator[](OperandRole role) const { return fields_[static_cast<unsigned>(role)]; }
  /// For the fields that hold only VGPRs.
  uint32_t low(OperandRole role) const { return (*this)[role] & 0xff; }

  [[noreturn]] void refuse(std::string_view reason) const {
    fail(inst_.location, "cannot encode {}: {}", opcodeName(inst_.opcode), reason);
  }

  Encoding encode() {
    const Encoder& f = *this;
    switch (row_.format) {
    case Format::Sop1:
      return words(0xbe800000 | f[Sdst] << 16 | number_ << 8 | f[Src0] | bits(Message, 8));
    case Format::Sop2:
      return words(0x80000000 | number_ << 23 | f[Sdst] << 16 | f[Src1] << 8 | f[Src0]);
    case Format::Sopc:
      return words(0xbf000000 | number_ << 16 | f[Src1] << 8 | f[Src0]);
    case Format::Sopk:
      return words(0xb0000000 | number_ << 23 | f[Sdst] << 16 | shortImmediate());
    case Format::Sopp:
      return words(0xbf800000 | number_ << 16 | shortImmediate());
    case Format::Smem:
      return scalarMemory();
    case Format::Vop1:
      return words(0x7e000000 | low(Vdst) << 17 | number_ << 9 | source0());
    case Format::Vop2:
      return words(number_ << 25 | low(Vdst) << 17 | low(Src1) << 9 | source0());
    case Format::Vopc:
      return words(0x7c000000 | number_ << 17 | low(Src1) << 9 | source0());
    case Format::Vop3:
      return vop3();
    case Format::Vop3p:
      return vop3p();
    case Format::Ds:
      return dataShare();
    case Format::Flat:
    case Format::Global:
    case Format::Scratch:
      return flat();
    case Format::Mubuf:
    case Format::Mtbuf:
      return buffer();
    case Format::Mimg:
      return image();
    case Format::Pseudo:
      break;
    }
    refuse("it is a pseudo-instruction");
  }

  template <class... Words>
  Encoding words(Words... fixed) const {
    Encoding encoding{{fixed...}, sizeof...(fixed), reads_.unresolved};
    if (isDpp(row_.variant))
      encoding.words[encoding.size++] = dppWord();
    else if (reads_.hasLiteral)
      encoding.words[encoding.size++] = reads_.literal;
    return encoding;
  }

private:
  [[noreturn]] void refuseOperand(std::string_view wanted) const {
    refuse(fmt::format("operand {} must be {}", position_ + 1, wanted));
  }

  bool present(OperandRole role) const { return present_ >> static_cast<unsigned>(role) & 1; }
  bool isShort() const { return row_.format < Format::Vop3; }

  void setField(OperandRole role, uint32_t value) {
    fields_[static_cast<unsigned>(role)] = value;
    present_ |= uint64_t{1} << static_cast<unsigned>(role);
  }

  /// Most operands are such, and need none of the other checks.
  bool isPlainVgpr(Operand operand, const OperandInfo& expected) const {
    bool takesVgpr = expected.operandClass == OperandClass::Vgpr ||
                     expected.operandClass == OperandClass::VectorSource;
    return operand.isRegister() && operand.flags.empty() && operand.dwords == expected.dwords &&
           operand.payload >= reg::kVgpr0 && operand.payload + operand.dwords <= reg::kAgpr0 &&
           takesVgpr && !expected.tied && !inst_.is(OpcodeFlag::HalfRegisters);
  }

  void readOperand(Operand operand, const OperandInfo& expected) {
    if (expected.tied) {
      Operand result = inst_[expected.tiedToSecond ? 1 : 0];
      bool isSame = operand.isRegister() && operand.payload == result.payload;
      if (!isSame && !operand.has(OperandFlag::Undef))
        refuseOperand("the same register as the result");
      operand.payload = result.payload;
      operand.kind = OperandKind::Register;
    }
    if (expected.role == TiedInput)
      return;
    uint32_t field = 0;
    if (expected.operandClass == OperandClass::Field)
      field = readField(operand, expected);
    else if (expected.operandClass == OperandClass::Label)
      field = readLabel(operand);
    else if (operand.isRegister())
      field = readRegister(operand, expected);
    else
      field = readConstant(operand, expected);
    constexpr Operand::Modifiers kModifiers(OperandFlag::Neg, OperandFlag::Abs, OperandFlag::OpSel,
                                            OperandFlag::OpSelHi);
    if (operand.flags.hasAny(kModifiers))
      field |= readModifiers(operand, expected);
    // An accumulator is read through the result's fields, and leaves its own zero.
    if (expected.tied && expected.role == Src2 && row_.format == Format::Vop3) {
      field = 0;
      opSel_ &= ~(1u << sourceNumber(Src2));
    }
    setField(expected.role, field);
  }

  uint32_t readField(Operand operand, const OperandInfo& expected) {
    if (expected.role == Literal && (operand.isSymbol() || operand.isImmediate()))
      return useLiteral(operand, expected.type);
    if (!operand.isImmediate())
      refuseOperand("an immediate");
    return operand.payload;
  }

  uint32_t readLabel(Operand operand) {
    if (operand.isImmediate())
      return operand.payload;
    if (!operand.isBlock())
      refuseOperand("a label");
    reads_.unresolved = operand;
    return 0;
  }

  uint32_t readRegister(Operand operand, const OperandInfo& expected) {
    Register first = operand.reg();
    bool isMask = expected.operandClass == OperandClass::LaneMask;
    unsigned dwords = isMask ? target_.laneMaskDwords() : expected.dwords;
    bool hasAnySize = first == reg::kNull || (first > reg::kExecHi && first < reg::kVgpr0);
    if (operand.dwords != dwords && dwords != 0 && !hasAnySize)
      refuseOperand(fmt::format("{} bits wide", dwords * 32));
    if (reg::isVector(first)) {
      if (expected.operandClass != OperandClass::Vgpr &&
          expected.operandClass != OperandClass::VectorSource)
        refuseOperand("scalar");
      if (first + operand.dwords > reg::kAgpr0)
        refuseOperand("within v0 to v255");
      if (expected.is16Bit() && isShort() && inst_.is(OpcodeFlag::HalfRegisters) &&
          (first & kHighHalf) != 0)
        refuseOperand("within v0 to v127");
      return first;
    }
    if (expected.operandClass == OperandClass::Vgpr)
      refuseOperand("a VGPR");
    if (first > reg::kExecHi && !isSource(expected.role))
      refuseOperand("an SGPR");
    if (!hasAnySize && (first & (dwords > 2 ? 3 : dwords - 1)) != 0)
      refuseOperand("an aligned tuple of SGPRs");
    if (isSource(expected.role))
      reads_.addRegister(first, dwords);
    return first;
  }

  uint32_t readConstant(Operand operand, const OperandInfo& expected) {
    bool takesConstants = expected.operandClass == OperandClass::ScalarSource ||
                          expected.operandClass == OperandClass::VectorSource ||
                          (inst_.is(OpcodeFlag::Matrix) && expected.role == Src2);
    if (!takesConstants || !(operand.isConstant() || operand.isSymbol() || operand.isBlock()))
      refuseOperand("a physical register");
    if (inst_.opcode == Opcode::V_PK_FMAC_F16_e32) // It alone repeats a constant in both halves.
      refuseOperand("a register");
    OperandType type = constantType(operand, expected);
    if (operand.isConstant()) {
      unsigned field = encodeConstant(constantBits(operand), type);
      if (field != source::kLiteral)
        return field;
      // A literal is a double's high half, and is zero-extended for an unsigned operand.
      bool isHigh = operand.kind == OperandKind::HighImmediate;
      bool isNegative = type == OperandType::I64 && !isHigh && operand.immediate() < 0;
      if (isHigh != (type == OperandType::F64) || (isNegative && !operand.has(kRawLiteral)))
        refuseOperand("a constant that a 32-bit literal can give");
    }
    bool isSingleInMix = expected.type == OperandType::Mixed && type == OperandType::F32;
    bool isLane =
        expected.role == Src1 && !inst_.is(OpcodeFlag::ReadsExec) && inst_.is(OpcodeFlag::Valu);
    if (!isSource(expected.role) || isDpp(row_.variant) || isSingleInMix || isLane)
      refuseOperand("a register or an inline constant");
    return useLiteral(operand, type);
  }

  uint32_t useLiteral(Operand operand, OperandType type) {
    Operand unresolved = operand.isConstant() ? Operand() : operand.withoutModifiers();
    uint32_t literal = operand.isConstant() ? literalBits(operand, type) : 0;
    if (reads_.hasLiteral && (reads_.literal != literal || reads_.unresolved != unresolved))
      refuse("it has two different literals");
    reads_.hasLiteral = true;
    reads_.literal = literal;
    reads_.unresolved = unresolved;
    return source::kLiteral;
  }

  /// Returns any bits that the modifiers add to the operand's own field.
  uint32_t readModifiers(Operand operand, const OperandInfo& expected) {
    constexpr unsigned kResult = 3;
    unsigned bit = 1u << (isSource(expected.role) ? sourceNumber(expected.role) : kResult);
    if (operand.has(OperandFlag::Neg) || operand.has(OperandFlag::Abs)) {
      bool isDpp8 = row_.variant == Variant::Dpp8;
      if (!expected.takesModifiers || isDpp8 || (expected.tied && row_.format != Format::Vop3p))
        refuseOperand("without neg and abs");
      neg_ |= operand.has(OperandFlag::Neg) ? bit : 0;
      abs_ |= operand.has(OperandFlag::Abs) ? bit : 0;
    }
    opSelHi_ |= operand.has(OperandFlag::OpSelHi) ? bit : 0;
    if (!operand.has(OperandFlag::OpSel))
      return 0;
    bool isHalf = inst_.is(OpcodeFlag::HalfRegisters) && expected.is16Bit();
    bool isVgpr = operand.isRegister() && reg::isVector(operand.reg());
    if (isHalf && isShort() && isVgpr)
      return kHighHalf;
    // Assembly text has no op_sel for this one, only `.h`.
    bool needsVgpr = row_.base == Opcode::V_CNDMASK_B16_e64;
    if (isShort() || !(isHalf || inst_.is(OpcodeFlag::HasOpSel)) || (needsVgpr && !isVgpr))
      refuseOperand("without op_sel");
    opSel_ |= bit;
    return 0;
  }

  void finishVector() {
    outputModifier_ = inst_.has(InstFlag::Multiply2)   ? 1
                      : inst_.has(InstFlag::Multiply4) ? 2
                      : inst_.has(InstFlag::Divide2)   ? 3
                                                       : 0;
    clamp_ = inst_.has(InstFlag::Clamp) ? 1 : 0;
    if (outputModifier_ != 0 && !inst_.is(OpcodeFlag::HasOutputModifier))
      refuse("it takes no output modifier");
    if (clamp_ != 0 && !inst_.is(OpcodeFlag::HasClamp))
      refuse("it takes no clamp");
    if (inst_.is(OpcodeFlag::ReadsVcc))
      reads_.addRegister(reg::kVccLo, target_.laneMaskDwords());
    if (inst_.is(OpcodeFlag::ReadsM0))
      reads_.addRegister(reg::kM0, 1);
    if (reads_.count() > 1 && reads_.count() > constantBusLimit(inst_.opcode, target_))
      refuse("it reads too many SGPRs and literals");
  }

  /// An unsigned field.
  uint32_t bits(OperandRole role, unsigned width) const {
    if ((*this)[role] > lowBits(width))
      refuse(fmt::format("{} does not fit a field of {} bits, unsigned",
                         static_cast<int32_t>((*this)[role]), width));
    return (*this)[role];
  }

  uint32_t signedBits(OperandRole role, unsigned width) const {
    auto value = static_cast<int32_t>((*this)[role]);
    if (!fitsSigned(value, width))
      refuse(fmt::format("{} does not fit a field of {} bits, signed", value, width));
    return value & lowBits(width);
  }

  uint32_t shortImmediate() const {
    OperandRole role = present(Target) ? Target : Simm16;
    return static_cast<int32_t>((*this)[role]) < 0 ? signedBits(role, 16) : bits(role, 16);
  }

  uint32_t cacheBits(unsigned glc, unsigned slc, unsigned dlc) const {
    unsigned policy = effectiveCachePolicy(inst_.opcode, bits(CachePolicy, 3));
    return (policy & cache::kGlc ? 1u << glc : 0) | (policy & cache::kSlc ? 1u << slc : 0) |
           (policy & cache::kDlc ? 1u << dlc : 0);
  }

  uint32_t orNull(OperandRole role) const { return present(role) ? (*this)[role] : reg::kNull; }

  uint32_t source0() const {
    if (!isDpp(row_.variant))
      return (*this)[Src0];
    if (present(DppControl))
      return source::kDpp16;
    return bits(DppFetchInactive, 1) ? source::kDpp8FetchInactive : source::kDpp8;
  }

  uint32_t dppWord() const {
    if (present(Dpp8Selectors))
      return low(Src0) | bits(Dpp8Selectors, 24) << 8;
    uint32_t control = (*this)[DppControl];
    if (control > kLastQuadPermutation && !findDppPattern(control))
      refuse(fmt::format("this processor has no DPP control {:#x}", control));
    uint32_t bound = bits(DppBoundControl, 2);
    uint32_t modifiers = (neg_ & 1) | (abs_ & 1) << 1 | (neg_ & 2) << 1 | (abs_ & 2) << 2;
    return low(Src0) | control << 8 | (bound >> 1) << 18 | (bound & 1) << 19 |
           (isShort() ? modifiers << 20 : 0) | bits(DppBankMask, 4) << 24 |
           bits(DppRowMask, 4) << 28;
  }

  uint32_t sourceWord() const {
    return source0() | (*this)[Src1] << 9 | (*this)[Src2] << 18 | neg_ << 29;
  }

  Encoding vop3() const {
    uint32_t destination = low(Vdst);
    uint32_t middle = abs_ | opSel_ << 3;
    if (present(Vdst) && present(Sdst)) {
      if (middle != 0)
        refuse("an instruction with a scalar result takes neither abs nor op_sel");
      middle = (*this)[Sdst];
    } else if (!present(Vdst)) {
      destination = inst_.is(OpcodeFlag::WritesExec) ? reg::kExecLo : (*this)[Sdst];
    }
    return words(0xd4000000 | number_ << 16 | clamp_ << 15 | middle << 8 | destination,
                 sourceWord() | outputModifier_ << 27);
  }

  Encoding vop3p() const {
    // The op_sel_hi bit of a source that has none is set.
    bool hasBits = inst_.is(OpcodeFlag::HasOpSelHi) && !inst_.is(OpcodeFlag::Matrix);
    uint32_t high = !hasBits ? 7 : present(Src2) ? opSelHi_ : opSelHi_ | 4;
    return words(0xcc000000 | number_ << 16 | clamp_ << 15 | (high >> 2 & 1) << 14 |
                     (opSel_ & 7) << 11 | abs_ << 8 | low(Vdst),
                 sourceWord() | (high & 3) << 27);
  }

  Encoding scalarMemory() const {
    if ((*this)[CachePolicy] & cache::kSlc)
      refuse("a scalar load has no slc");
    bool isBuffer = present(Sbase) && inst_[1].dwords == 4;
    uint32_t offset = isBuffer ? bits(Offset, 20) : signedBits(Offset, 21);
    return words(0xf4000000 | number_ << 18 | cacheBits(14, 0, 13) | (*this)[Sdst] << 6 |
                     (*this)[Sbase] >> 1,
                 present(Sbase) ? orNull(Soffset) << 25 | offset : 0);
  }

  Encoding dataShare() const {
    bool alwaysGds = inst_.is(OpcodeFlag::AlwaysGds);
    uint32_t first = 0xd8000000 | number_ << 18 | (alwaysGds ? 1 : bits(Gds, 1)) << 17 |
                     bits(Offset, 16) | bits(Offset1, 8) << 8 | bits(Offset0, 8);
    if (alwaysGds && !present(Vdst)) // The wave-sync instructions keep their data as an address.
      return words(first, low(Vdata));
    return words(first, low(Vdst) << 24 | low(Data1) << 16 | low(Vdata) << 8 | low(Vaddr));
  }

  Encoding flat() const {
    bool isScratch = row_.format == Format::Scratch;
    uint32_t segment = row_.format == Format::Flat ? 0 : isScratch ? 1 : 2;
    uint32_t offset = segment == 0 ? bits(Offset, 12) : signedBits(Offset, 13);
    uint32_t scratchVgpr = isScratch && present(Vaddr) ? 1 : 0;
    return words(0xdc000000 | number_ << 18 | segment << 16 | cacheBits(14, 15, 13) | offset,
                 low(Vdst) << 24 | scratchVgpr << 23 | orNull(Saddr) << 16 | low(Vdata) << 8 |
                     low(Vaddr));
  }

  uint32_t data() const { return low(present(Vdst) ? Vdst : Vdata); }

  Encoding buffer() const {
    uint32_t head = row_.format == Format::Mubuf
                        ? 0xe0000000 | number_ << 18
                        : 0xe8000000 | bits(BufferFormat, 7) << 19 | number_ << 15;
    bool both = row_.variant == Variant::Bothen;
    uint32_t indexed = both || row_.variant == Variant::Idxen ? 1 : 0;
    uint32_t offsetted = both || row_.variant == Variant::Offen ? 1 : 0;
    return words(head | cacheBits(14, 12, 13) | bits(Offset, 12),
                 (*this)[Soffset] << 24 | indexed << 23 | offsetted << 22 |
                     (*this)[Sbase] >> 2 << 16 | data() << 8 | low(Vaddr));
  }

  void checkImageData() const {
    unsigned values = inst_.is(OpcodeFlag::Gather) ? 4 : std::max(std::popcount((*this)[Dmask]), 1);
    unsigned dwords = ((*this)[D16] ? divideRoundingUp(values, 2) : values) + (*this)[Tfe];
    if (inst_[0].dwords != dwords)
      refuse(fmt::format("its dmask, d16 and tfe need {} VGPRs of data", dwords));
  }

  Encoding image() const {
    checkImageData();
    std::span<const Operand> addresses = imageAddresses(inst_);
    if (addresses.empty() || addresses.size() > kMaxImageAddresses)
      refuse("it needs one to five address operands");
    uint64_t numbers = 0;
    for (size_t i = 0; i < addresses.size(); ++i) {
      bool mayBeTuple = addresses.size() == 1 || i + 1 == kMaxImageAddresses;
      if (!addresses[i].isRegister() || !reg::isVector(addresses[i].reg()) ||
          (addresses[i].dwords != 1 && !mayBeTuple))
        refuse("its addresses must be one tuple or a list of VGPRs");
      numbers |= uint64_t{addresses[i].reg() & 0xffu} << 8 * i;
    }
    uint32_t scattered = addresses.size() > 1 ? 1 : 0;
    Encoding encoding =
        words(0xf0000000 | number_ << 18 | bits(D16, 1) << 17 | bits(A16, 1) << 16 |
                  bits(R128, 1) << 15 | cacheBits(14, 12, 13) | bits(Dmask, 4) << 8 |
                  bits(Unnormalized, 1) << 7 | bits(Dimension, 3) << 2 | scattered,
              (*this)[Sampler] >> 2 << 26 | bits(Lwe, 1) << 22 | bits(Tfe, 1) << 21 |
                  (*this)[Sbase] >> 2 << 16 | data() << 8 | static_cast<uint8_t>(numbers));
    if (scattered)
      encoding.words[encoding.size++] = numbers >> 8;
    return encoding;
  }

  const Inst& inst_;
  const OpcodeInfo& row_;
  const Subtarget& target_;
  ScalarReads& reads_;
  uint32_t number_ = 0;
  size_t position_ = 0;
  std::array<uint32_t, kRoleCount> fields_{};
  uint64_t present_ = 0;
  // One bit for each source; op_sel has a fourth for the result.
  uint32_t neg_ = 0;
  uint32_t abs_ = 0;
  uint32_t opSel_ = 0;
  uint32_t opSelHi_ = 0;
  uint32_t clamp_ = 0;
  uint32_t outputModifier_ = 0;
};

} // namespace

unsigned constantBusLimit(Opcode opcode, const Subtarget& target) {
  bool isWideShift = opcode == Opcode::V_LSHLREV_B64_e64 || opcode == Opcode::V_LSHRREV_B64_e64 ||
                     opcode == Opcode::V_ASHRREV_I64_e64;
  return isWideShift ? 1 : target.constantBusLimit();
}

Encoding encode(const Inst& inst, const Subtarget& target) {
  ScalarReads reads;
  return Encoder(inst, target, reads).encode();
}

Encoding encodeDual(const Inst& x, const Inst& y, const Subtarget& target) {
  ScalarReads reads;
  Encoder first(x, target, reads);
  Encoder second(y, target, reads);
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
  if (shareBank(first[Src0], second[Src0], 4) ||
      (!xAdds && !yAdds && shareBank(first[Src1], second[Src1], 4)) ||
      shareBank(first[xAdds ? Src1 : Src2], second[yAdds ? Src1 : Src2], 2))
    first.refuse("the halves of a VOPD pair read the same bank of VGPRs");
  return first.words(
      0xc8000000 | numberX << 22 | numberY << 17 | first.low(Src1) << 9 | first[Src0],
      first.low(Vdst) << 24 | second.low(Vdst) >> 1 << 17 | second.low(Src1) << 9 | second[Src0]);
}

} // namespace swell
