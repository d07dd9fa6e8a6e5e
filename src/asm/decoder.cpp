// The microcode formats, read back. An instruction's words are first split into fields by role, and
// its opcode's operand list then picks from those.
#include "asm/decoder.h"

#include "asm/assembly_syntax.h"
#include "asm/encoder.h"
#include "asm/layouts.h"
#include "target/inline_constants.h"
#include "target/opcode_facts.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace swell {
namespace {

using Role = OperandRole;
using enum Generation;

constexpr size_t kMaximumWords = 5;
constexpr unsigned kResultSelectBit = 3;

/// The leading bits of an ALU instruction. The first match decides; VOPD has no Format of its own.
struct Prefix {
  uint16_t value;
  uint8_t width;
  Format format;
  uint8_t words;
  uint8_t opcodeFirst;
  uint8_t opcodeWidth;
  Generation first = Gfx6;
  Generation last = Gfx12;
};

constexpr Prefix kPrefixes[] = {
    {0b101111101, 9, Format::Sop1, 1, 8, 8},
    {0b101111110, 9, Format::Sopc, 1, 16, 7},
    {0b101111111, 9, Format::Sopp, 1, 16, 7},
    {0b1011, 4, Format::Sopk, 1, 23, 5},
    {0b10, 2, Format::Sop2, 1, 23, 7},
    {0b0111111, 7, Format::Vop1, 1, 9, 8},
    {0b0111110, 7, Format::Vopc, 1, 17, 8},
    {0b0, 1, Format::Vop2, 1, 25, 6},
    {0b110100, 6, Format::Vop3, 2, 17, 9, Gfx6, Gfx7},
    {0b110100111, 9, Format::Vop3p, 2, 16, 7, Gfx9, Gfx9},
    {0b110100, 6, Format::Vop3, 2, 16, 10, Gfx8, Gfx9},
    {0b110101, 6, Format::Vop3, 2, 16, 10, Gfx10},
    {0b11001100, 8, Format::Vop3p, 2, 16, 7, Gfx10},
    {0b110010, 6, Format::Pseudo, 2, 22, 4, Gfx11},
};

Opcode following(Opcode opcode) {
  return static_cast<Opcode>(static_cast<unsigned>(opcode) + 1);
}

class Decoder {
public:
  Decoder(std::span<const uint8_t> bytes, const Subtarget& target) : target_(target) {
    available_ = std::min(bytes.size() / sizeof(uint32_t), kMaximumWords);
    if (available_ != 0)
      std::memcpy(words_.data(), bytes.data(), available_ * sizeof(uint32_t));
  }

  std::optional<Decoded> run();

private:
  uint32_t bits(unsigned first, unsigned width) const {
    return (words_[first / 32] >> (first % 32)) & lowBits(width);
  }
  uint32_t& field(Role role) { return fields_[static_cast<size_t>(role)]; }
  uint32_t vgpr(unsigned first) const { return reg::vgpr(bits(first, 8)); }
  /// The dword after the fixed ones: a literal, or the controls of DPP or SDWA.
  uint32_t extraWord() {
    extraWords_ = 1;
    return words_[fixedWords_];
  }
  void setAgpr(Role role, uint32_t isAgpr) {
    if (isAgpr != 0 && field(role) >= reg::kVgpr0)
      field(role) += reg::kAgpr0 - reg::kVgpr0;
  }

  Opcode splitScalar(Opcode opcode);
  Opcode splitShortVector(Opcode opcode);
  Opcode splitLongVector(Opcode opcode);
  Opcode splitMfma(Opcode opcode, unsigned first);
  Opcode splitDpp(Opcode opcode, bool isShort);
  Opcode splitSdwa(Opcode opcode);
  Opcode splitAlu(Format format, unsigned number);
  Opcode splitScalarMemory(Opcode opcode, const Layout& layout);
  Opcode splitFlat(Opcode opcode, const Layout& layout);
  Opcode splitBuffer(Opcode opcode);
  Opcode splitImage(Opcode opcode);
  Opcode splitMemory(const Layout& layout);
  DecodedInst dualHalf(unsigned number, unsigned firstBit, unsigned result);

  DecodedInst build(Opcode opcode);
  Operand operand(DecodedInst& inst, unsigned index);
  Operand source(DecodedInst& inst, unsigned index, unsigned code, unsigned dwords);
  unsigned dwordsOf(Opcode opcode, const OperandInfo& operand);
  void addImageAddresses(DecodedInst& inst);

  const Subtarget& target_;
  std::array<uint32_t, kMaximumWords> words_{};
  size_t available_ = 0;
  unsigned fixedWords_ = 0;
  unsigned extraWords_ = 0;
  bool valid_ = true;
  /// A register's field holds its number as a 9-bit source. AGPRs follow the VGPRs.
  std::array<uint32_t, kRoleCount> fields_{};
  Parts parts_;
  /// A bit for each source, as in the VOP3 encodings.
  unsigned negate_ = 0;
  unsigned absolute_ = 0;
  unsigned extend_ = 0;
  unsigned select_ = 0;
  unsigned selectHigh_ = 0;
  InstFlags flags_;
};

Opcode Decoder::splitScalar(Opcode opcode) {
  const Format format = info(opcode).format;
  field(Role::Sdst) = bits(16, 7);
  field(Role::Src0) = field(Role::Message) = bits(0, 8);
  field(Role::Src1) = bits(8, 8);
  field(Role::Target) = signExtend(bits(0, 16), 16);
  const bool isSigned = format == Format::Sopk && factsOf(opcode).types[0].kind == DataType::Signed;
  field(Role::Simm16) = isSigned ? field(Role::Target) : bits(0, 16);
  field(Role::Count) = bits(8, 4);
  if (format == Format::Sop1 && namesM0(following(opcode)) &&
      registerWithNumber(bits(0, 8), target_) == reg::kM0 &&
      mnemonic(opcode) == mnemonic(following(opcode)))
    return following(opcode);
  return opcode;
}

Opcode Decoder::splitDpp(Opcode opcode, bool isShort) {
  const uint32_t code = field(Role::Src0);
  const bool dpp8 = code == source::kDpp8 || code == source::kDpp8FetchInactive;
  if (!dpp8 && code != source::kDpp16)
    return opcode;
  const unsigned word = 32 * fixedWords_;
  field(Role::Src0) = reg::vgpr(extraWord() & 0xff);
  if (dpp8) {
    field(Role::Dpp8Selectors) = bits(word + 8, 24);
    field(Role::DppFetchInactive) = code == source::kDpp8FetchInactive;
    return withVariant(opcode, isShort ? Variant::Dpp8 : Variant::E64Dpp8);
  }
  field(Role::DppControl) = bits(word + 8, 9);
  field(Role::DppBoundControl) = bits(word + 19, 1) | bits(word + 18, 1) << 1;
  field(Role::DppBankMask) = bits(word + 24, 4);
  field(Role::DppRowMask) = bits(word + 28, 4);
  if (isShort) {
    negate_ = bits(word + 20, 1) | bits(word + 22, 1) << 1;
    absolute_ = bits(word + 21, 1) | bits(word + 23, 1) << 1;
  }
  return withVariant(opcode, isShort ? Variant::Dpp : Variant::E64Dpp);
}

constexpr InstFlags kScales[] = {{}, InstFlag::Multiply2, InstFlag::Multiply4, InstFlag::Divide2};

Opcode Decoder::splitSdwa(Opcode opcode) {
  bool takesScalars = target_.has(Feature::SdwaScalar);
  auto sourceAt = [&](unsigned number, unsigned scalarBit) {
    return takesScalars && bits(scalarBit, 1) != 0 ? number : reg::vgpr(number);
  };
  field(Role::Src0) = sourceAt(extraWord() & 0xff, 55);
  field(Role::Src1) = sourceAt(bits(9, 8), 63);
  field(Role::SdwaSource0) = bits(48, 3);
  field(Role::SdwaSource1) = bits(56, 3);
  extend_ = bits(51, 1) | bits(59, 1) << 1;
  negate_ = bits(52, 1) | bits(60, 1) << 1;
  absolute_ = bits(53, 1) | bits(61, 1) << 1;
  valid_ = std::max(bits(48, 3), bits(56, 3)) <= sdwa::kDword;
  if (info(opcode).format == Format::Vopc) {
    field(Role::Sdst) = takesScalars && bits(47, 1) != 0 ? bits(40, 7) : reg::kVccLo;
    flags_.set(InstFlag::Clamp, !takesScalars && bits(45, 1) != 0);
  } else {
    field(Role::SdwaResult) = bits(40, 3);
    field(Role::SdwaUnused) = bits(43, 2);
    valid_ &= bits(40, 3) <= sdwa::kDword && bits(43, 2) <= sdwa::kPreserve;
    flags_.set(InstFlag::Clamp, bits(45, 1) != 0);
    flags_ |= kScales[takesScalars ? bits(46, 2) : 0];
  }
  return withVariant(opcode, Variant::Sdwa);
}

Opcode Decoder::splitShortVector(Opcode opcode) {
  field(Role::Src0) = bits(0, 9);
  field(Role::Src1) = isLaneAccessInVop2(opcode, target_) ? bits(9, 8) : vgpr(9);
  field(Role::Vdst) = vgpr(17);
  return field(Role::Src0) == source::kSdwa ? splitSdwa(opcode) : splitDpp(opcode, true);
}

/// `first` is the bit at which the MFMA starts, after any scales.
Opcode Decoder::splitMfma(Opcode opcode, unsigned first) {
  field(Role::Vdst) = vgpr(first);
  field(Role::Cbsz) = bits(first + 8, 3);
  field(Role::Abid) = bits(first + 11, 4);
  field(Role::Src0) = bits(first + 32, 9);
  field(Role::Src1) = bits(first + 41, 9);
  field(Role::Src2) = bits(first + 50, 9);
  field(Role::Blgp) = bits(first + 61, 3);
  uint32_t sumsInAgprs = target_.has(Feature::Gfx90aInsts) ? bits(first + 15, 1) : 1;
  setAgpr(Role::Vdst, sumsInAgprs);
  setAgpr(Role::Src0, bits(first + 59, 1));
  setAgpr(Role::Src1, bits(first + 60, 1));
  // A sparse product has its index there.
  setAgpr(Role::Src2, operandIndex(opcode, Role::Blgp) >= 0 ? sumsInAgprs : 0);
  if (operandIndex(opcode, Role::Abid) >= 0)
    return opcode;
  // The table has a row for each pair of sizes.
  for (Opcode row = opcode; row != Opcode::None && mnemonic(row) == mnemonic(opcode);
       row = following(row))
    if (operandInfo(row)[1].dwords == matrixFormatDwords(field(Role::Cbsz)) &&
        operandInfo(row)[2].dwords == matrixFormatDwords(field(Role::Blgp)))
      return row;
  return Opcode::None;
}

Opcode Decoder::splitLongVector(Opcode opcode) {
  field(Role::Vdst) = vgpr(0);
  field(Role::Sdst) = bits(0, 8);
  field(Role::Src0) = bits(32, 9);
  field(Role::Src1) = bits(41, 9);
  field(Role::Src2) = bits(50, 9);
  negate_ = bits(61, 3);
  auto takes = [&](Role role) { return operandIndex(opcode, role) >= 0; };
  bool hasTwoResults = takes(Role::Vdst) && takes(Role::Sdst);
  flags_.set(InstFlag::Clamp,
             target_.atLeast(Gfx8) ? bits(15, 1) != 0 : !hasTwoResults && bits(11, 1) != 0);
  if (info(opcode).format == Format::Vop3p) {
    absolute_ = bits(8, 3);
    field(Role::IndexKey) = bits(11, 2);
    select_ = takes(Role::IndexKey) ? 0 : bits(11, 3);
    selectHigh_ = bits(59, 2) | bits(14, 1) << 2;
    return splitDpp(opcode, false);
  }
  if (hasTwoResults) {
    field(Role::Sdst) = bits(8, 7);
  } else {
    absolute_ = bits(8, 3);
    select_ = target_.atLeast(Gfx9) ? bits(11, 4) : 0;
  }
  // Some fields borrow the bits of modifiers that their instructions lack.
  if (takes(Role::TruthTable))
    field(Role::TruthTable) =
        bits(59, 2) << 6 | std::exchange(absolute_, 0) << 3 | std::exchange(negate_, 0);
  else
    flags_ |= kScales[bits(59, 2)];
  field(Role::ByteSelect) = takes(Role::Src1) ? bits(13, 2) : bits(11, 1) << 1 | bits(12, 1);
  field(Role::DppFetchInactive) = bits(11, 1);
  field(Role::DppBoundControl) = bits(12, 1);
  if (takes(Role::ByteSelect) || takes(Role::DppBoundControl))
    select_ = 0;
  return splitDpp(opcode, false);
}

Opcode Decoder::splitAlu(Format format, unsigned number) {
  if (format == Format::Vop3p && number == kScalePrefixNumber &&
      target_.has(Feature::Gfx950Insts)) {
    fixedWords_ *= 2;
    field(Role::Scale0) = bits(32, 9);
    field(Role::Scale1) = bits(41, 9);
    field(Role::ScaleSelect0) = bits(11, 1) << 2 | bits(59, 1) << 3;
    field(Role::ScaleSelect1) = bits(12, 1) << 2 | bits(60, 1) << 3;
    Opcode scaled = findOpcode(target_, format, bits(80, 7) | kExtendedNumber);
    return scaled == Opcode::None || bits(87, 9) != bits(23, 9) ? Opcode::None
                                                                : splitMfma(scaled, 64);
  }
  for (Opcode lane : {Opcode::V_READLANE_B32, Opcode::V_WRITELANE_B32})
    if (format == Format::Vop2 && isLaneAccessInVop2(lane, target_) &&
        std::cmp_equal(opcodeNumber(lane, target_), number + kVop2InVop3))
      return splitShortVector(lane);
  const Opcode opcode = findOpcode(target_, format, number);
  if (opcode == Opcode::None)
    return opcode;
  if (has(opcode, OpcodeFlag::Mfma))
    return splitMfma(opcode, 0);
  if (has(opcode, OpcodeFlag::Salu))
    return splitScalar(opcode);
  return format >= Format::Vop3 ? splitLongVector(opcode) : splitShortVector(opcode);
}

Opcode Decoder::splitScalarMemory(Opcode opcode, const Layout& layout) {
  field(Role::Sdst) = field(Role::Count) = parts_[Part::Sdata];
  if (target_.atLeast(Gfx9))
    field(Role::Offset) = signExtend(parts_[Part::Offset], layout.widthOf(Part::Offset));
  if (info(opcode).variant == Variant::Plain)
    return opcode;
  Variant variant = parts_[Part::HasSoffset] != 0 ? Variant::SgprImm : Variant::Imm;
  if (target_.atLeast(Gfx10)) {
    if (registerWithNumber(parts_[Part::Soffset], target_) != reg::kNull)
      variant =
          field(Role::Offset) == 0 && !target_.atLeast(Gfx12) ? Variant::Sgpr : Variant::SgprImm;
  } else if (parts_[Part::HasOffset] == 0 && layout.words == 1 &&
             parts_[Part::Offset] == source::kLiteral) {
    variant = Variant::ImmCi;
    field(Role::Offset) = extraWord();
  } else if (parts_[Part::HasOffset] == 0) {
    variant = Variant::Sgpr;
    if (parts_[Part::HasSoffset] == 0)
      field(Role::Soffset) = parts_[Part::Offset] & lowBits(7);
  }
  return withVariant(opcode, variant, (parts_[Part::Policy] & cache::kGlc) != 0);
}

Opcode Decoder::splitFlat(Opcode opcode, const Layout& layout) {
  const Format format = info(opcode).format;
  if (operandIndex(opcode, Role::Offset) < 0)
    return opcode;
  if (unsigned width = layout.widthOf(Part::Offset);
      format != Format::Flat || target_.atLeast(Gfx12))
    field(Role::Offset) = signExtend(parts_[Part::Offset], width);
  else if (width != 0)
    field(Role::Offset) &= lowBits(width - 1);
  const uint32_t address = field(Role::Saddr) = parts_[Part::Saddr];
  const bool scalarBase = format != Format::Flat && address != kNoScalarAddress &&
                          registerWithNumber(address, target_) != reg::kNull;
  Variant variant = scalarBase ? Variant::Saddr : Variant::Plain;
  if (format == Format::Scratch && layout.widthOf(Part::HasVaddr) != 0) {
    if (scalarBase == (parts_[Part::HasVaddr] != 0))
      variant = scalarBase ? Variant::Svs : Variant::St;
  } else if (format == Format::Scratch && target_.atLeast(Gfx10) && address == kNoScalarAddress) {
    variant = Variant::St;
  }
  return withVariant(opcode, variant, (parts_[Part::Policy] & cache::kGlc) != 0);
}

Opcode Decoder::splitBuffer(Opcode opcode) {
  field(Role::BufferFormat) = parts_[Part::Format];
  field(Role::Vdst) = field(Role::Vdata);
  if (info(opcode).variant == Variant::Plain)
    return opcode;
  // The table has no buffer instruction with TFE.
  valid_ = parts_[Part::Tfe] == 0;
  constexpr Variant kModes[] = {Variant::Offset, Variant::Offen, Variant::Idxen, Variant::Bothen};
  Variant variant = parts_[Part::Addr64] != 0
                        ? Variant::Addr64
                        : kModes[parts_[Part::Offen] | parts_[Part::Idxen] << 1];
  return withVariant(opcode, variant, (parts_[Part::Policy] & cache::kGlc) != 0);
}

Opcode Decoder::splitImage(Opcode opcode) {
  constexpr std::pair<Role, Part> kCopied[] = {{Role::Dimension, Part::Dimension},
                                               {Role::Unnormalized, Part::Unnormalized},
                                               {Role::Dmask, Part::Dmask},
                                               {Role::R128, Part::R128},
                                               {Role::A16, Part::A16},
                                               {Role::D16, Part::D16},
                                               {Role::Tfe, Part::Tfe},
                                               {Role::Lwe, Part::Lwe},
                                               {Role::Sampler, Part::Sampler}};
  for (auto [role, part] : kCopied)
    field(role) = parts_[part];
  field(Role::Vdst) = field(Role::Vdata);
  if (!target_.atLeast(Gfx10))
    field(Role::Dimension) = parts_[Part::IsArray] != 0 ? kArrayDimension : kPlainDimension;
  return withVariant(opcode, Variant::Plain, (parts_[Part::Policy] & cache::kGlc) != 0);
}

Opcode Decoder::splitMemory(const Layout& layout) {
  fixedWords_ = layout.words;
  for (const LayoutField& place : layout.fields)
    parts_[place.part] |= bits(place.first, place.width) << place.from;
  Format format = layout.format;
  unsigned number = parts_[Part::Number];
  if (format == Format::Flat) {
    constexpr Format kSegments[] = {Format::Flat, Format::Scratch, Format::Global, Format::Pseudo};
    format = kSegments[parts_[Part::Segment]];
  } else if (format == Format::Mubuf && target_.atLeast(Gfx12) && number >= kTypedBufferNumber) {
    format = Format::Mtbuf;
    number -= kTypedBufferNumber;
  }
  const Opcode opcode = findOpcode(target_, format, number);
  if (opcode == Opcode::None ||
      memoryLayout(format, target_, goesThroughSampler(opcode)).prefix != layout.prefix)
    return Opcode::None;
  field(Role::CachePolicy) = parts_[Part::Policy];
  field(Role::Offset) = parts_[Part::Offset];
  field(Role::Sbase) = parts_[Part::Sbase];
  field(Role::Soffset) = parts_[Part::Soffset];
  field(Role::Vaddr) = reg::vgpr(parts_[Part::Vaddr]);
  // The instructions that synchronize through GDS put their datum in the address field.
  const Part data =
      has(opcode, OpcodeFlag::AlwaysGds) && info(opcode).defCount == 0 ? Part::Vaddr : Part::Vdata;
  for (auto [role, part] : {std::pair(Role::Vdata, data), std::pair(Role::Data1, Part::Data1),
                            std::pair(Role::Vdst, Part::Vdst)}) {
    field(role) = reg::vgpr(parts_[part]);
    setAgpr(role, parts_[Part::Accumulator]);
  }
  switch (layout.format) {
  case Format::Smem:
    return splitScalarMemory(opcode, layout);
  case Format::Ds:
    field(Role::Offset0) = bits(0, 8);
    field(Role::Offset1) = bits(8, 8);
    field(Role::Gds) = parts_[Part::Gds];
    return opcode;
  case Format::Flat:
    return splitFlat(opcode, layout);
  case Format::Mimg:
    return splitImage(opcode);
  default:
    return splitBuffer(opcode);
  }
}

DecodedInst Decoder::dualHalf(unsigned number, unsigned firstBit, unsigned result) {
  field(Role::Src0) = bits(firstBit, 9);
  field(Role::Src1) = vgpr(firstBit + 9);
  field(Role::Vdst) = reg::vgpr(result);
  return build(findDualOpcode(number));
}

unsigned Decoder::dwordsOf(Opcode opcode, const OperandInfo& operand) {
  if (operand.operandClass == OperandClass::LaneMask)
    return target_.laneMaskDwords();
  if (info(opcode).format != Format::Mimg)
    return operand.dwords;
  if (operand.dwords != 0)
    return operand.role == Role::Sbase && field(Role::R128) != 0 ? 4 : operand.dwords;
  return imageDataDwords(opcode, field(Role::Dmask), field(Role::D16) != 0, target_) +
         (field(Role::Tfe) | field(Role::Lwe));
}

Operand Decoder::source(DecodedInst& inst, unsigned index, unsigned code, unsigned dwords) {
  if (code >= reg::kVgpr0)
    return physical(code, dwords);
  if (Register scalar = registerWithNumber(code, target_); scalar != reg::kNone)
    return physical(scalar, dwords);
  const OperandInfo& slot = operandInfo(inst.opcode)[index];
  OperandType type = slot.type;
  if (type == OperandType::Mixed) {
    const unsigned position = static_cast<unsigned>(slot.role) - static_cast<unsigned>(Role::Src0);
    type = ((selectHigh_ >> position) & 1) != 0 ? OperandType::F16 : OperandType::F32;
  }
  uint64_t value = 0;
  if (code < source::kZero) {
    valid_ = false;
  } else if (code == source::kLiteral) {
    valid_ &= fixedWords_ == 1
                  ? info(inst.opcode).variant != Variant::Sdwa
                  : has(inst.opcode, OpcodeFlag::Valu) && target_.has(Feature::Vop3Literal) &&
                        !isDpp(info(inst.opcode).variant);
    // A double takes it as its upper half; an integer extends it by the operation's signedness.
    value = extraWord();
    if (type == OperandType::F64)
      value <<= 32;
    else if (type == OperandType::I64 &&
             std::ranges::count(factsOf(inst.opcode).types, DataType{DataType::Signed, 64}) != 0)
      value = signExtend(value, 32);
  } else if (code <= source::kMinusSixteen) {
    value = code < source::kMinusOne ? code - source::kZero : source::kMinusOne - int64_t{code} - 1;
  } else if (code - source::kFirstFloat < source::kFloatCount) {
    valid_ &= code != source::kInverseTwoPi || target_.has(Feature::InverseTwoPiConstant);
    const bool lacksHalves = type == OperandType::F16 && !target_.has(Feature::Insts16Bit);
    value = inlineFloatBits(code - source::kFirstFloat, lacksHalves ? OperandType::F32 : type);
  } else {
    valid_ = false;
  }
  inst.constants[index] = value;
  inst.inlineConstants |= unsigned{code != source::kLiteral} << index;
  if (code == source::kLiteral && type == OperandType::I64)
    return imm(value).with(kRawLiteral);
  if ((value >> 32) != 0 && !fitsSigned(value, 32))
    return {OperandKind::HighImmediate, static_cast<uint32_t>(value >> 32)};
  return imm(value);
}

Operand Decoder::operand(DecodedInst& inst, unsigned index) {
  const OperandInfo& slot = operandInfo(inst.opcode)[index];
  if (slot.operandClass == OperandClass::Field || slot.operandClass == OperandClass::Label) {
    const uint32_t value = slot.role == Role::Literal ? extraWord() : field(slot.role);
    inst.constants[index] = signExtend(value, 32);
    return imm(value);
  }
  const bool accumulates =
      slot.tied && slot.role == Role::Src2 && !has(inst.opcode, OpcodeFlag::Matrix);
  if (slot.role == Role::TiedInput)
    return inst.operands[slot.tiedToSecond ? 1 : 0];

  unsigned code = field(slot.role);
  if (slot.role == Role::Vdst && slot.operandClass == OperandClass::Sgpr)
    code -= reg::kVgpr0;
  else if (slot.operandClass == OperandClass::Agpr && code >= reg::kVgpr0)
    code += reg::kAgpr0 - reg::kVgpr0;
  const unsigned position = isSource(slot.role) ? sourceNumber(slot.role) : kResultSelectBit;
  const auto bit = [&](unsigned mask) { return ((mask >> position) & 1) != 0; };
  Operand::Modifiers modifiers;
  modifiers.set(OperandFlag::Neg, bit(negate_));
  modifiers.set(OperandFlag::Abs, bit(absolute_));
  modifiers.set(OperandFlag::OpSelHi, bit(selectHigh_));
  modifiers.set(OperandFlag::Sext, bit(extend_));
  if (accumulates && has(inst.opcode, OpcodeFlag::HalfRegisters))
    return inst.operands[0].with(modifiers);
  modifiers.set(OperandFlag::OpSel, bit(select_) && slot.role != Role::Sdst);
  if (accumulates)
    return inst.operands[0].withoutModifiers().with(modifiers);
  if (fixedWords_ == 1 && namesHalves(inst.opcode, target_) && slot.is16Bit() &&
      code >= reg::vgpr(kHighHalf)) {
    code -= kHighHalf;
    modifiers.set(OperandFlag::OpSel);
  }
  const Operand result = source(inst, index, code, dwordsOf(inst.opcode, slot));
  if (index < info(inst.opcode).defCount && !result.isRegister())
    valid_ = false;
  return result.with(modifiers);
}

void Decoder::addImageAddresses(DecodedInst& inst) {
  const unsigned dwords =
      imageAddressLayout(inst.opcode, field(Role::Dimension), field(Role::A16) != 0).dwords;
  extraWords_ = parts_[Part::ExtraWords];
  const unsigned room =
      target_.atLeast(Gfx12) ? maxImageAddresses(inst.opcode, target_) : 1 + 4 * extraWords_;
  const unsigned count = std::min(dwords, room);
  auto numberOf = [&](unsigned i) {
    if (!target_.atLeast(Gfx12))
      return bits(56 + 8 * i, 8);
    return i < 4 ? bits(64 + 8 * i, 8) : parts_[Part::Vaddr4];
  };
  // The last register starts a run that holds all that remain.
  for (unsigned i = 0; i < count; ++i)
    inst.operands[inst.operandCount++] = physical(
        reg::vgpr(i == 0 ? parts_[Part::Vaddr] : numberOf(i)), i + 1 < count ? 1 : dwords - i);
}

DecodedInst Decoder::build(Opcode opcode) {
  DecodedInst inst{.opcode = opcode, .flags = flags_};
  if (opcode == Opcode::None || !isAvailable(opcode, target_)) {
    valid_ = false;
    return inst;
  }
  inst.operandCount = info(opcode).operandCount;
  for (unsigned index = 0; index < inst.operandCount; ++index)
    inst.operands[index] = operand(inst, index);
  if (info(opcode).format == Format::Mimg)
    addImageAddresses(inst);
  return inst;
}

std::optional<Decoded> Decoder::run() {
  const Prefix* prefix = std::ranges::find_if(kPrefixes, [&](const Prefix& candidate) {
    return words_[0] >> (32 - candidate.width) == candidate.value &&
           target_.atLeast(candidate.first) && target_.generation() <= candidate.last;
  });
  Decoded decoded;
  if (prefix == std::end(kPrefixes)) {
    const Layout* layout = findMemoryLayout(words_[0], target_);
    decoded.first = build(layout ? splitMemory(*layout) : Opcode::None);
  } else if (fixedWords_ = prefix->words; prefix->format == Format::Pseudo) {
    // The two results have opposite parity, so Y's lowest bit is left out.
    const unsigned resultX = bits(56, 8);
    decoded.first = dualHalf(bits(prefix->opcodeFirst, prefix->opcodeWidth), 0, resultX);
    decoded.first.flags.set(InstFlag::DualWithNext);
    decoded.second = dualHalf(bits(17, 5), 32, bits(49, 7) << 1 | (~resultX & 1));
    valid_ &= target_.has(Feature::Vopd) && target_.waveSize() == 32;
  } else {
    decoded.first = build(splitAlu(prefix->format, bits(prefix->opcodeFirst, prefix->opcodeWidth)));
  }
  const unsigned words = fixedWords_ + extraWords_;
  decoded.size = words * sizeof(uint32_t);
  if (!valid_ || words > available_)
    return std::nullopt;
  return decoded;
}

} // namespace

std::optional<Decoded> decode(std::span<const uint8_t> bytes, const Subtarget& target) {
  return Decoder(bytes, target).run();
}

ImageAddressLayout imageAddressLayout(Opcode opcode, unsigned dimension, bool a16) {
  // By DIM: 1-D, 2-D, 3-D, cube, 1-D array, 2-D array, multisample and its array.
  constexpr uint8_t kCoordinates[] = {1, 2, 3, 3, 2, 3, 3, 4};
  constexpr uint8_t kSlopes[] = {1, 2, 3, 2, 1, 2, 2, 2};
  const OpcodeFacts& facts = factsOf(opcode);
  ImageAddressLayout layout{.hasOffset = facts.has(Trait::TexelOffset),
                            .compares = facts.has(Trait::DepthCompare)};
  layout.leadingDwords = layout.hasOffset + layout.compares + facts.has(Trait::Bias);
  if (facts.has(Trait::Slopes))
    layout.leadingDwords +=
        2 * divideRoundingUp(kSlopes[dimension], 1 + facts.has(Trait::HalfSlopes));
  layout.components =
      facts.action == Action::GetImageSize
          ? 1
          : kCoordinates[dimension] + facts.traits.hasAny({Trait::MipLevel, Trait::Lod});
  layout.dwords = layout.leadingDwords + divideRoundingUp(layout.components, 1 + a16);
  return layout;
}

} // namespace swell
