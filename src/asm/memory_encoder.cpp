// Encodes the memory instructions: their operands give the parts, and the generation's layout
// places those. A bit that the layout has no place for is refused.
#include "asm/assembly_syntax.h"
#include "asm/encoded_operands.h"
#include "asm/layouts.h"

namespace swell {
namespace {

using enum OperandRole;

class MemoryEncoder {
public:
  explicit MemoryEncoder(const EncodedOperands& operands)
      : f_(operands), inst_(operands.inst), target_(operands.target),
        variant_(operands.row.variant),
        layout_(memoryLayout(operands.row.format, target_, goesThroughSampler(inst_.opcode))) {}

  Encoding encode() {
    encoding_.size = layout_.words;
    parts_[Part::Number] = f_.number;
    if (f_.present(CachePolicy))
      parts_[Part::Policy] = effectiveCachePolicy(inst_.opcode, f_[CachePolicy]);
    parts_[Part::Vaddr] = f_.low(Vaddr);
    parts_[Part::Sbase] = f_[Sbase];
    parts_[Part::Accumulator] = areDataInAgprs();
    if (target_.atLeast(Generation::Gfx12) && f_.present(CachePolicy) &&
        !hintName(inst_.opcode, parts_[Part::Policy]))
      f_.refuse("it has no such temporal hint");
    if ((f_[CachePolicy] & cache::kScc) != 0 && inst_.is(OpcodeFlag::Atomic) &&
        target_.has(Feature::Gfx90aInsts) && !target_.has(Feature::Gfx940Insts))
      f_.refuse("an atomic takes no scc");
    switch (layout_.format) {
    case Format::Smem:
      scalar();
      break;
    case Format::Ds:
      dataShare();
      break;
    case Format::Flat:
      flat();
      break;
    case Format::Mimg:
      image();
      break;
    default:
      buffer();
    }
    place();
    return encoding_;
  }

private:
  void place() {
    encoding_.words[0] |= layout_.prefix;
    for (const LayoutField& field : layout_.fields) {
      uint32_t bits = parts_[field.part] & lowBits(field.width) << field.from;
      parts_[field.part] ^= bits;
      encoding_.words[field.first / 32] |= bits >> field.from << field.first % 32;
    }
    for (unsigned i = 0; i < kPartCount; ++i)
      if (parts_.values[i] != 0)
        f_.refuse(fmt::format("{} has no field for its {}", target_.processor->name,
                              partName(static_cast<Part>(i))));
  }

  uint32_t areDataInAgprs() const {
    uint32_t any = f_.isAgpr(Vdst) | f_.isAgpr(Vdata) | f_.isAgpr(Data1);
    for (OperandRole role : {Vdst, Vdata, Data1})
      if (any && f_.present(role) && !f_.isAgpr(role))
        f_.refuse("its result and data must all be VGPRs, or all AGPRs");
    return any;
  }

  uint32_t null() const { return hardwareNumber(reg::kNull, target_); }
  uint32_t data() const { return f_.low(f_.present(Vdst) ? Vdst : Vdata); }

  void scalar() {
    parts_[Part::Sdata] = f_[Sdst] | f_.bits(Count, 5);
    if (!f_.present(Offset) && !f_.present(Soffset))
      return;
    if (variant_ == Variant::ImmCi) {
      parts_[Part::Offset] = source::kLiteral;
      encoding_.words[encoding_.size++] = f_[Offset];
      return;
    }
    // From GFX9 the field has a sign, which a buffer's offset may not use.
    unsigned width = layout_.widthOf(Part::Offset);
    bool hasSign = target_.atLeast(Generation::Gfx9);
    bool isBuffer = f_.present(Sbase) && inst_[operandIndex(inst_.opcode, Sbase)].dwords == 4;
    parts_[Part::Offset] =
        hasSign && !isBuffer ? f_.signedBits(Offset, width) : f_.bits(Offset, width - hasSign);
    if (target_.atLeast(Generation::Gfx10)) {
      parts_[Part::Soffset] = f_.present(Soffset) ? f_[Soffset] : null();
    } else if (variant_ == Variant::Sgpr) {
      parts_[Part::Offset] = f_[Soffset];
    } else {
      parts_[Part::HasOffset] = 1;
      parts_[Part::HasSoffset] = f_.present(Soffset);
      parts_[Part::Soffset] = f_[Soffset];
    }
  }

  void dataShare() {
    bool alwaysGds = inst_.is(OpcodeFlag::AlwaysGds);
    if (f_[Gds] != 0 && target_.has(Feature::Gfx90aInsts))
      f_.refuse("this processor has no GDS");
    parts_[Part::Gds] = alwaysGds ? 1 : f_[Gds];
    parts_[Part::Offset] = f_.bits(Offset, 16) | f_.bits(Offset1, 8) << 8 | f_.bits(Offset0, 8);
    // The wave-sync instructions keep their data as an address.
    bool synchronizes = alwaysGds && !f_.present(Vdst);
    if (synchronizes && f_.low(Vdata) % 2 != 0 && target_.has(Feature::Gfx90aInsts))
      f_.refuse("its data must be in an even register");
    parts_[synchronizes ? Part::Vaddr : Part::Vdata] = f_.low(Vdata);
    parts_[Part::Data1] = f_.low(Data1);
    parts_[Part::Vdst] = f_.low(Vdst);
  }

  void flat() {
    bool isFlat = f_.row.format == Format::Flat;
    bool isScratch = f_.row.format == Format::Scratch;
    parts_[Part::Segment] = isFlat      ? segment::kFlat
                            : isScratch ? segment::kScratch
                                        : segment::kGlobal;
    parts_[Part::Vdata] = f_.low(Vdata);
    parts_[Part::Vdst] = f_.low(Vdst);
    unsigned width = layout_.widthOf(Part::Offset);
    bool hasSign = !isFlat || target_.atLeast(Generation::Gfx12);
    parts_[Part::Offset] =
        hasSign ? f_.signedBits(Offset, width) : f_.bits(Offset, std::max(width, 1u) - 1);
    bool saysVaddr = isScratch && layout_.widthOf(Part::HasVaddr) != 0;
    parts_[Part::HasVaddr] = saysVaddr && f_.present(Vaddr);
    if (f_.present(Saddr) && (f_[Saddr] == kNoScalarAddress || f_[Saddr] == null()))
      f_.refuse("that register stands for no scalar address");
    if (f_.present(Saddr))
      parts_[Part::Saddr] = f_[Saddr];
    else if (!target_.atLeast(Generation::Gfx10))
      parts_[Part::Saddr] = isFlat ? 0 : kNoScalarAddress;
    else
      parts_[Part::Saddr] = variant_ == Variant::St && !saysVaddr ? kNoScalarAddress : null();
  }

  void buffer() {
    bool isGfx12 = target_.atLeast(Generation::Gfx12);
    if ((target_.generation() == Generation::Gfx10 && inst_.is(OpcodeFlag::Atomic) &&
         (f_[CachePolicy] & cache::kDlc) != 0) ||
        (variant_ == Variant::Plain && (f_[CachePolicy] & cache::kNt) != 0))
      f_.refuse("it has no such cache policy");
    bool isTyped = f_.row.format == Format::Mtbuf;
    parts_[Part::Number] |= isGfx12 && isTyped ? kTypedBufferNumber : 0;
    // The hardware ignores an untyped access's format. This is the one that LLVM writes.
    parts_[Part::Format] = isGfx12 && !isTyped ? 1 : f_.bits(BufferFormat, 7);
    parts_[Part::Offset] = f_.bits(Offset, isGfx12 ? 23 : 12);
    parts_[Part::Offen] = variant_ == Variant::Offen || variant_ == Variant::Bothen;
    parts_[Part::Idxen] = variant_ == Variant::Idxen || variant_ == Variant::Bothen;
    parts_[Part::Addr64] = variant_ == Variant::Addr64;
    parts_[Part::Vdata] = data();
    parts_[Part::Soffset] = f_[Soffset];
  }

  void image() {
    unsigned dwords = imageDataDwords(inst_.opcode, f_[Dmask], f_[D16] != 0, target_) + f_[Tfe];
    bool isPadded = f_[D16] != 0 && f_[Tfe] == 0 &&
                    inst_[0].dwords == imageDataSpan(inst_.opcode, f_[Dmask], target_);
    if (inst_[0].dwords != dwords && !isPadded)
      f_.refuse(fmt::format("its dmask, d16 and tfe need {} VGPRs of data", dwords));
    for (auto [part, role] :
         {std::pair(Part::Sampler, Sampler), std::pair(Part::Dmask, Dmask),
          std::pair(Part::R128, R128), std::pair(Part::A16, A16), std::pair(Part::Tfe, Tfe),
          std::pair(Part::Lwe, Lwe), std::pair(Part::D16, D16)})
      parts_[part] = f_[role];
    parts_[Part::Vdata] = data();
    // Without a sampler, coordinates are never normalised.
    if (layout_.widthOf(Part::Unnormalized) != 0)
      parts_[Part::Unnormalized] = f_[Unnormalized];
    if (target_.atLeast(Generation::Gfx10))
      parts_[Part::Dimension] = f_[Dimension];
    else
      parts_[Part::IsArray] = isArrayDimension(f_.bits(Dimension, 3));
    addresses();
  }

  void addresses() {
    SmallVector<Operand> list = spreadAddresses(inst_.opcode, imageAddresses(inst_), target_);
    unsigned most = maxImageAddresses(inst_.opcode, target_);
    if (list.empty() || list.size() > most)
      f_.refuse(fmt::format("it takes from one to {} address operands", most));
    bool isInline = target_.atLeast(Generation::Gfx12);
    std::array<uint32_t, 3> more{};
    for (size_t i = 0; i < list.size(); ++i) {
      Operand address = list[i];
      bool mayBeTuple = list.size() == 1 || (i + 1 == most && target_.atLeast(Generation::Gfx11));
      if (!address.isRegister() || !reg::isVector(address.reg()) ||
          address.reg() + address.dwords > reg::kAgpr0 || (address.dwords != 1 && !mayBeTuple))
        f_.refuse("its addresses must be one tuple or a list of VGPRs");
      if (address.dwords > 1 && address.reg() % 2 != 0 && target_.has(Feature::Gfx90aInsts))
        f_.refuse("its addresses must start at an even register");
      if (i == 0)
        parts_[Part::Vaddr] = address.reg() - reg::kVgpr0;
      else
        more[(i - 1) / 4] |= static_cast<uint32_t>(address.reg() - reg::kVgpr0) << (i - 1) % 4 * 8;
    }
    if (isInline) {
      parts_[Part::Vaddr1To3] = more[0] & lowBits(24);
      parts_[Part::Vaddr4] = more[0] >> 24;
      return;
    }
    parts_[Part::ExtraWords] = divideRoundingUp(list.size() - 1, 4);
    for (unsigned i = 0; i < parts_[Part::ExtraWords]; ++i)
      encoding_.words[encoding_.size++] = more[i];
  }

  const EncodedOperands& f_;
  const Inst& inst_;
  const Subtarget& target_;
  Variant variant_;
  const Layout& layout_;
  Parts parts_;
  Encoding encoding_;
};

} // namespace

Encoding encodeMemory(const EncodedOperands& operands) {
  return MemoryEncoder(operands).encode();
}

} // namespace swell
