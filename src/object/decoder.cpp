// The microcode formats of chapter 15 of the RDNA3 ISA manual, read back. An instruction's words
// are first split into fields by role, and its opcode's operand list then picks from those.
#include "object/decoder.h"

#include "object/encoder.h"
#include "target/inline_constants.h"

#include <algorithm>
#include <cstring>

namespace swell {
namespace {

using Role = OperandRole;

constexpr size_t kRoleCount = static_cast<size_t>(Role::D16) + 1;
constexpr size_t kMaximumWords = 3;
constexpr unsigned kHighHalfBit = 0x80;
constexpr unsigned kResultSelectBit = 3;
constexpr unsigned kSeparateAddresses = 5;

/// The leading bits of the first dword. The first match decides; VOPD has no Format of its own.
struct Prefix {
  uint16_t value;
  uint8_t width;
  Format format;
  uint8_t words;
  uint8_t opcodeFirst;
  uint8_t opcodeWidth;
};

constexpr Prefix kPrefixes[] = {
    {0b101111101, 9, Format::Sop1, 1, 8, 8},  {0b101111110, 9, Format::Sopc, 1, 16, 7},
    {0b101111111, 9, Format::Sopp, 1, 16, 7}, {0b1011, 4, Format::Sopk, 1, 23, 5},
    {0b10, 2, Format::Sop2, 1, 23, 7},        {0b0111111, 7, Format::Vop1, 1, 9, 8},
    {0b0111110, 7, Format::Vopc, 1, 17, 8},   {0b0, 1, Format::Vop2, 1, 25, 6},
    {0b111101, 6, Format::Smem, 2, 18, 8},    {0b110101, 6, Format::Vop3, 2, 16, 10},
    {0b11001100, 8, Format::Vop3p, 2, 16, 7}, {0b110010, 6, Format::Pseudo, 2, 22, 4},
    {0b110110, 6, Format::Ds, 2, 18, 8},      {0b110111, 6, Format::Flat, 2, 18, 7},
    {0b111000, 6, Format::Mubuf, 2, 18, 8},   {0b111010, 6, Format::Mtbuf, 2, 15, 4},
    {0b111100, 6, Format::Mimg, 2, 18, 8},
};

bool hasWord(std::string_view text, std::string_view word) {
  for (size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    const size_t end = at + word.size();
    if (at > 0 && text[at - 1] == '_' && (end == text.size() || text[end] == '_'))
      return true;
  }
  return false;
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
  uint32_t cachePolicy(unsigned glc, unsigned slc, unsigned dlc) const {
    return bits(glc, 1) * cache::kGlc | bits(slc, 1) * cache::kSlc | bits(dlc, 1) * cache::kDlc;
  }
  /// The dword after the fixed ones: a literal, DPP's controls, or more image addresses.
  uint32_t extraWord() {
    usesExtraWord_ = true;
    return words_[fixedWords_];
  }

  Opcode splitScalar(Opcode opcode);
  Opcode splitScalarMemory(Opcode opcode);
  Opcode splitShortVector(Opcode opcode);
  Opcode splitLongVector(Opcode opcode);
  Opcode splitDpp(Opcode opcode, bool isShort);
  Opcode splitLds(Opcode opcode);
  Opcode splitFlat(Opcode opcode);
  Opcode splitBuffer(Opcode opcode);
  Opcode splitImage(Opcode opcode);
  Opcode split(Format format, unsigned number);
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
  bool usesExtraWord_ = false;
  bool valid_ = true;
  /// A register's field holds its number as a 9-bit source.
  std::array<uint32_t, kRoleCount> fields_{};
  /// A bit for each source, as in the VOP3 encodings.
  unsigned negate_ = 0;
  unsigned absolute_ = 0;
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
  const bool isSigned = format == Format::Sopk && mnemonic(opcode).ends_with("_i32");
  field(Role::Simm16) = isSigned ? field(Role::Target) : bits(0, 16);
  return opcode;
}

Opcode Decoder::splitScalarMemory(Opcode opcode) {
  field(Role::Sbase) = bits(0, 6) * 2;
  field(Role::Sdst) = bits(6, 7);
  field(Role::CachePolicy) = bits(14, 1) * cache::kGlc | bits(13, 1) * cache::kDlc;
  field(Role::Offset) = signExtend(bits(32, 21), 21);
  field(Role::Soffset) = bits(57, 7);
  if (info(opcode).operandCount == 0 || field(Role::Soffset) == reg::kNull)
    return opcode;
  return withVariant(opcode, field(Role::Offset) == 0 ? Variant::Sgpr : Variant::SgprImm);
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

Opcode Decoder::splitShortVector(Opcode opcode) {
  field(Role::Src0) = bits(0, 9);
  field(Role::Src1) = vgpr(9);
  field(Role::Vdst) = vgpr(17);
  return splitDpp(opcode, true);
}

Opcode Decoder::splitLongVector(Opcode opcode) {
  field(Role::Vdst) = vgpr(0);
  field(Role::Sdst) = bits(0, 8);
  field(Role::Src0) = bits(32, 9);
  field(Role::Src1) = bits(41, 9);
  field(Role::Src2) = bits(50, 9);
  negate_ = bits(61, 3);
  flags_.set(InstFlag::Clamp, bits(15, 1) != 0);
  if (info(opcode).format == Format::Vop3p) {
    absolute_ = bits(8, 3);
    select_ = bits(11, 3);
    selectHigh_ = bits(59, 2) | bits(14, 1) << 2;
    return splitDpp(opcode, false);
  }
  constexpr InstFlags kScales[] = {{}, InstFlag::Multiply2, InstFlag::Multiply4, InstFlag::Divide2};
  flags_ |= kScales[bits(59, 2)];
  if (info(opcode).defCount == 2) {
    field(Role::Sdst) = bits(8, 7);
  } else {
    absolute_ = bits(8, 3);
    select_ = bits(11, 4);
  }
  return splitDpp(opcode, false);
}

Opcode Decoder::splitLds(Opcode opcode) {
  field(Role::Offset) = bits(0, 16);
  field(Role::Offset0) = bits(0, 8);
  field(Role::Offset1) = bits(8, 8);
  field(Role::Gds) = bits(17, 1);
  field(Role::Vaddr) = vgpr(32);
  // The instructions that synchronize through GDS put their datum in the address field.
  field(Role::Vdata) = vgpr(hasWord(mnemonic(opcode), "gws") ? 32 : 40);
  field(Role::Data1) = vgpr(48);
  field(Role::Vdst) = vgpr(56);
  return opcode;
}

Opcode Decoder::splitFlat(Opcode opcode) {
  const Format format = info(opcode).format;
  field(Role::Offset) = format == Format::Flat ? bits(0, 12) : signExtend(bits(0, 13), 13);
  field(Role::CachePolicy) = cachePolicy(14, 15, 13);
  field(Role::Vaddr) = vgpr(32);
  field(Role::Vdata) = vgpr(40);
  field(Role::Saddr) = bits(48, 7);
  field(Role::Vdst) = vgpr(56);
  const bool scalarBase = field(Role::Saddr) != reg::kNull;
  Variant variant = scalarBase ? Variant::Saddr : Variant::Plain;
  if (format == Format::Scratch && scalarBase == (bits(55, 1) != 0))
    variant = scalarBase ? Variant::Svs : Variant::St;
  return withVariant(opcode, variant, bits(14, 1) != 0);
}

Opcode Decoder::splitBuffer(Opcode opcode) {
  field(Role::Offset) = bits(0, 12);
  field(Role::CachePolicy) = cachePolicy(14, 12, 13);
  field(Role::BufferFormat) = bits(19, 7);
  field(Role::Vaddr) = vgpr(32);
  field(Role::Vdata) = field(Role::Vdst) = vgpr(40);
  field(Role::Sbase) = bits(48, 5) * 4;
  field(Role::Soffset) = bits(56, 8);
  if (info(opcode).operandCount == 0)
    return opcode;
  // The table has no buffer instruction with TFE.
  valid_ = bits(53, 1) == 0;
  constexpr Variant kModes[] = {Variant::Offset, Variant::Offen, Variant::Idxen, Variant::Bothen};
  return withVariant(opcode, kModes[bits(54, 2)], bits(14, 1) != 0);
}

Opcode Decoder::splitImage(Opcode opcode) {
  field(Role::Dimension) = bits(2, 3);
  field(Role::Unnormalized) = bits(7, 1);
  field(Role::Dmask) = bits(8, 4);
  field(Role::CachePolicy) = cachePolicy(14, 12, 13);
  field(Role::R128) = bits(15, 1);
  field(Role::A16) = bits(16, 1);
  field(Role::D16) = bits(17, 1);
  field(Role::Vdata) = field(Role::Vdst) = vgpr(40);
  field(Role::Sbase) = bits(48, 5) * 4;
  field(Role::Tfe) = bits(53, 1);
  field(Role::Lwe) = bits(54, 1);
  field(Role::Sampler) = bits(58, 5) * 4;
  return withVariant(opcode, Variant::Plain, bits(14, 1) != 0);
}

Opcode Decoder::split(Format format, unsigned number) {
  if (format == Format::Flat) {
    constexpr Format kSegments[] = {Format::Flat, Format::Scratch, Format::Global, Format::Pseudo};
    format = kSegments[bits(16, 2)];
  }
  const Opcode opcode = findOpcode(target_, format, number);
  if (opcode == Opcode::None || !isAvailable(opcode, target_))
    return Opcode::None;
  switch (format) {
  case Format::Smem:
    return splitScalarMemory(opcode);
  case Format::Vop1:
  case Format::Vop2:
  case Format::Vopc:
    return splitShortVector(opcode);
  case Format::Vop3:
  case Format::Vop3p:
    return splitLongVector(opcode);
  case Format::Ds:
    return splitLds(opcode);
  case Format::Flat:
  case Format::Global:
  case Format::Scratch:
    return splitFlat(opcode);
  case Format::Mubuf:
  case Format::Mtbuf:
    return splitBuffer(opcode);
  case Format::Mimg:
    return splitImage(opcode);
  default:
    return splitScalar(opcode);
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
  const unsigned channels =
      has(opcode, OpcodeFlag::Gather) ? 4 : std::max(std::popcount(field(Role::Dmask)), 1);
  return divideRoundingUp(channels, 1 + field(Role::D16)) + (field(Role::Tfe) | field(Role::Lwe));
}

Operand Decoder::source(DecodedInst& inst, unsigned index, unsigned code, unsigned dwords) {
  const bool special =
      (code >= reg::kSharedBase && code <= reg::kPrivateLimit) || code == reg::kScc;
  if (code < source::kZero || code >= reg::kVgpr0 || special)
    return physical(code, dwords);
  const OperandInfo& slot = operandInfo(inst.opcode)[index];
  OperandType type = slot.type;
  if (type == OperandType::Mixed) {
    const unsigned position = static_cast<unsigned>(slot.role) - static_cast<unsigned>(Role::Src0);
    type = ((selectHigh_ >> position) & 1) != 0 ? OperandType::F16 : OperandType::F32;
  }
  uint64_t value = 0;
  if (code == source::kLiteral) {
    // A double takes it as its upper half; an integer extends it by the operation's signedness.
    value = extraWord();
    if (type == OperandType::F64)
      value <<= 32;
    else if (type == OperandType::I64 && hasWord(mnemonic(inst.opcode), "i64"))
      value = signExtend(value, 32);
  } else if (code <= source::kMinusSixteen) {
    value = code < source::kMinusOne ? code - source::kZero : source::kMinusOne - int64_t{code} - 1;
  } else if (code - source::kFirstFloat < source::kFloatCount) {
    value = inlineFloatBits(code - source::kFirstFloat, type);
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
  const bool isSource = slot.role >= Role::Src0 && slot.role <= Role::Src2;
  const unsigned position =
      isSource ? static_cast<unsigned>(slot.role) - static_cast<unsigned>(Role::Src0)
               : kResultSelectBit;
  const auto bit = [&](unsigned mask) { return ((mask >> position) & 1) != 0; };
  Operand::Modifiers modifiers;
  modifiers.set(OperandFlag::Neg, bit(negate_));
  modifiers.set(OperandFlag::Abs, bit(absolute_));
  modifiers.set(OperandFlag::OpSelHi, bit(selectHigh_));
  if (accumulates)
    return inst.operands[0].with(modifiers);
  modifiers.set(OperandFlag::OpSel, bit(select_) && slot.role != Role::Sdst);
  if (fixedWords_ == 1 && has(inst.opcode, OpcodeFlag::HalfRegisters) && slot.is16Bit() &&
      code >= reg::vgpr(kHighHalfBit)) {
    code -= kHighHalfBit;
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
  const bool separate = bits(0, 1) != 0;
  const unsigned count = separate ? std::min(dwords, kSeparateAddresses) : 1;
  usesExtraWord_ = separate;
  // The last register starts a run that holds all that remain.
  for (unsigned i = 0; i < count; ++i)
    inst.operands[inst.operandCount++] =
        physical(vgpr(i == 0 ? 32 : 56 + 8 * i), i + 1 < count ? 1 : dwords - i);
}

DecodedInst Decoder::build(Opcode opcode) {
  DecodedInst inst{.opcode = opcode, .flags = flags_};
  if (opcode == Opcode::None) {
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
    return words_[0] >> (32 - candidate.width) == candidate.value;
  });
  if (prefix == std::end(kPrefixes))
    return std::nullopt;
  fixedWords_ = prefix->words;
  const unsigned number = bits(prefix->opcodeFirst, prefix->opcodeWidth);
  Decoded decoded;
  if (prefix->format == Format::Pseudo) {
    // The two results have opposite parity, so Y's lowest bit is left out.
    const unsigned resultX = bits(56, 8);
    decoded.first = dualHalf(number, 0, resultX);
    decoded.first.flags.set(InstFlag::DualWithNext);
    decoded.second = dualHalf(bits(17, 5), 32, bits(49, 7) << 1 | (~resultX & 1));
    valid_ &= target_.has(Feature::Vopd) && target_.waveSize() == 32;
  } else {
    decoded.first = build(split(prefix->format, number));
  }
  const unsigned words = fixedWords_ + usesExtraWord_;
  decoded.size = words * sizeof(uint32_t);
  if (!valid_ || words > available_)
    return std::nullopt;
  return decoded;
}

} // namespace

std::optional<Decoded> decode(std::span<const uint8_t> bytes, const Subtarget& target) {
  if (target.generation() != Generation::Gfx11)
    fail("machine code for {} cannot be decoded yet", target.processor->name);
  return Decoder(bytes, target).run();
}

ImageAddressLayout imageAddressLayout(Opcode opcode, unsigned dimension, bool a16) {
  // By DIM: 1-D, 2-D, 3-D, cube, 1-D array, 2-D array, multisample and its array.
  constexpr uint8_t kCoordinates[] = {1, 2, 3, 3, 2, 3, 3, 4};
  constexpr uint8_t kSlopes[] = {1, 2, 3, 2, 1, 2, 2, 2};
  const auto named = [&](std::string_view word) { return hasWord(mnemonic(opcode), word); };
  ImageAddressLayout layout{.hasOffset = named("o"), .compares = named("c")};
  layout.leadingDwords = layout.hasOffset + layout.compares + named("b");
  if (named("d"))
    layout.leadingDwords += 2 * divideRoundingUp(kSlopes[dimension], 1 + named("g16"));
  layout.components =
      named("resinfo") ? 1 : kCoordinates[dimension] + (named("mip") || named("l") || named("cl"));
  layout.dwords = layout.leadingDwords + divideRoundingUp(layout.components, 1 + a16);
  return layout;
}

} // namespace swell
