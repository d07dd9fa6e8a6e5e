// Tries each variant of a mnemonic, shortest first, and takes the first that the encoder accepts.
#include "asm/assembly_matcher.h"

#include "asm/assembly_syntax.h"
#include "asm/encoder.h"
#include "target/inline_constants.h"
#include "target/opcode_facts.h"

#include <algorithm>
#include <utility>

namespace swell {
namespace {

constexpr uint64_t kMaxModifiers = 64;
constexpr unsigned kAllRowsOrBanks = 0xf;

Operand integerOperand(int64_t value, OperandType type) {
  unsigned width = OperandInfo{.type = type}.is16Bit() ? 16 : 32;
  if (!fitsSigned(value, width) && static_cast<uint64_t>(value) > lowBits(width))
    fail("{} does not fit {} bits", value, width);
  bool isWide = type == OperandType::I64 || type == OperandType::F64;
  if (!isWide || isInlineConstant(value, type))
    return imm(value);
  if (type == OperandType::F64)
    return {OperandKind::HighImmediate, static_cast<uint32_t>(value)};
  return imm(value).with(kRawLiteral);
}

Operand floatOperand(double value, OperandType type) {
  using enum OperandType;
  auto single = std::bit_cast<uint32_t>(static_cast<float>(value));
  if (type == F16 || type == V2F16)
    return imm(std::bit_cast<uint16_t>(static_cast<_Float16>(value)));
  if (type == BF16 || type == V2BF16)
    return imm(single >> 16);
  if (type == I32 || type == F32 || type == V2I16 || type == V2I32 || type == V2F32)
    return imm(single);
  auto bits = std::bit_cast<uint64_t>(value);
  if ((type != F64 && type != I64) || static_cast<uint32_t>(bits) != 0)
    fail("this operand cannot hold {}", value);
  return {OperandKind::HighImmediate, static_cast<uint32_t>(bits >> 32)};
}

/// Binds what was written to one opcode.
class Binder {
public:
  Binder(const WrittenInstruction& written, Opcode opcode, const Subtarget& target)
      : written_(written), row_(info(opcode)), expected_(operandInfo(opcode)), target_(target) {
    result.opcode = opcode;
    result.operands.resize(expected_.size(), imm(0));
  }

  /// False if the text has another variant's shape. Throws if it has this one's but is wrong.
  bool bind() {
    if (!bindVariant() || !bindFields())
      return false;
    if (row_.flags.has(OpcodeFlag::Valu))
      bindVectorModifiers();
    if (!bindOperands() || std::cmp_not_equal(std::popcount(used_), written_.modifiers.size()))
      return false;
    for (size_t i = 0; i < expected_.size(); ++i) {
      bool isSum = expected_[i].role == OperandRole::Src2;
      if (!expected_[i].tied || (isSum && row_.flags.has(OpcodeFlag::Matrix)))
        continue;
      Operand tied = result.operands[expected_[i].tiedToSecond ? 1 : 0];
      if (isSum && !row_.flags.has(OpcodeFlag::HalfRegisters))
        tied.flags = result.operands[i].flags;
      result.operands[i] = tied;
    }
    return true;
  }

  AssemblyStatement result;

private:
  const WrittenModifier* take(std::string_view name) {
    auto found = std::ranges::find(written_.modifiers, name, &WrittenModifier::name);
    if (found == written_.modifiers.end())
      return nullptr;
    used_ |= uint64_t{1} << (found - written_.modifiers.begin());
    return &*found;
  }

  Operand* operandFor(OperandRole role) {
    int index = operandIndex(result.opcode, role);
    return index < 0 ? nullptr : &result.operands[index];
  }

  bool bindVariant() {
    bool both = row_.variant == Variant::Bothen;
    if ((both || row_.variant == Variant::Offen) && !take("offen"))
      return false;
    if ((both || row_.variant == Variant::Idxen) && !take("idxen"))
      return false;
    if ((row_.variant == Variant::Addr64 && !take("addr64")) ||
        (saysLds(result.opcode, target_) && !take("lds")))
      return false;
    if (row_.flags.has(OpcodeFlag::AlwaysGds))
      take("gds");
    if (Operand* selectors = operandFor(OperandRole::Dpp8Selectors))
      return bindLanes(*selectors, "dpp8", 3);
    if (Operand* control = operandFor(OperandRole::DppControl))
      return bindLanes(*control, "quad_perm", 2) || bindDppPattern(*control);
    return true;
  }

  bool bindLanes(Operand& operand, std::string_view name, unsigned bitsEach) {
    const WrittenModifier* lanes = take(name);
    if (!lanes)
      return false;
    unsigned count = 1u << bitsEach;
    if (lanes->list.size() != count || std::ranges::max(lanes->list) >= count)
      fail("{} takes {} lanes, each below {}", name, count, count);
    for (unsigned i = 0; i < count; ++i)
      operand.payload |= lanes->list[i] << i * bitsEach;
    return true;
  }

  bool bindDppPattern(Operand& control) {
    std::string_view named;
    for (const DppPattern& pattern : dppPatterns()) {
      const WrittenModifier* modifier = pattern.existsOn(target_) ? take(pattern.name) : nullptr;
      if (!modifier)
        continue;
      named = pattern.name;
      int64_t amount = pattern.high == 0 ? 0 : modifier->value;
      if (amount < pattern.low || amount > pattern.high)
        continue;
      control = imm(pattern.base + amount);
      return true;
    }
    if (!named.empty())
      fail("{} does not take that value", named);
    return false;
  }

  bool bindFields() {
    for (const NamedField& field : namedFields())
      if (isWritten(field, result.opcode, target_))
        bindField(field, *operandFor(field.role));
    const Operand* policy = operandFor(OperandRole::CachePolicy);
    if (const WrittenModifier* hint =
            policy && target_.atLeast(Generation::Gfx12) ? take("th") : nullptr)
      if (hintName(result.opcode, policy->payload) != valueNames("th")[hint->value])
        fail("the instruction has no such temporal hint at this scope");
    return !policy || policy->payload == effectiveCachePolicy(result.opcode, policy->payload);
  }

  void bindField(const NamedField& field, Operand& operand) {
    using enum OperandRole;
    const WrittenModifier* modifier = take(field.name.substr(0, field.name.find(':')));
    if (field.name == "da")
      operand = imm(modifier ? kArrayDimension : kPlainDimension);
    else if (!modifier)
      bindDefault(field, operand);
    else if (field.name == "th")
      operand.payload |= hintNamed(modifier->value);
    else if (field.name == "scope")
      operand.payload |= modifier->value * cache::kScopeSe;
    else if (field.role == DppBoundControl && field.bit == 0 && !target_.atLeast(Generation::Gfx11))
      operand.payload |= 1; // `bound_ctrl:0` is the old way to set it.
    else if (field.style == NamedField::Bit)
      operand.payload |= modifier->value != 0 ? 1u << field.bit : 0;
    else
      operand = integerOperand(modifier->value, OperandType::I32);
  }

  void bindDefault(const NamedField& field, Operand& operand) const {
    using enum OperandRole;
    if (field.role == DppRowMask || field.role == DppBankMask)
      operand = imm(kAllRowsOrBanks);
    else if (field.role >= SdwaResult && field.role <= SdwaSource1)
      operand = imm(field.role == SdwaUnused ? sdwa::kPreserve : sdwa::kDword);
    else if (field.isRequired)
      fail("it needs '{}:'", field.name);
  }

  void bindBits(std::string_view name, OperandFlag flag, bool usual) {
    const WrittenModifier* modifier = take(name);
    SmallVector<int, 4> positions = opSelOperands(result.opcode);
    for (size_t i = 0; i < std::max(positions.size(), modifier ? modifier->list.size() : 0); ++i) {
      bool isSet = modifier ? i < modifier->list.size() && modifier->list[i] != 0 : usual;
      if (isSet && (i >= positions.size() || positions[i] < 0))
        fail("{} has too many entries", name);
      if (isSet)
        result.operands[positions[i]].flags.set(flag);
    }
  }

  /// The list of that name, as a bit for each of three sources.
  unsigned takeBits(std::string_view name) {
    const WrittenModifier* modifier = take(name);
    unsigned bits = 0;
    if (modifier && modifier->list.size() > 3)
      fail("{} has too many entries", name);
    for (size_t i = 0; modifier && i < modifier->list.size(); ++i)
      bits |= modifier->list[i] != 0 ? 1u << i : 0;
    return bits;
  }

  void bindMatrixModifiers() {
    if (negatesWithBlgp(result.opcode, target_))
      *operandFor(OperandRole::Blgp) = imm(takeBits("neg"));
    if (!operandFor(OperandRole::Scale0))
      return;
    unsigned low = takeBits("op_sel");
    unsigned high = takeBits("op_sel_hi");
    *operandFor(OperandRole::ScaleSelect0) = imm((low & 1) << 2 | (high & 1) << 3);
    *operandFor(OperandRole::ScaleSelect1) = imm((low & 2) << 1 | (high & 2) << 2);
  }

  void bindVectorModifiers() {
    bool isPacked = row_.flags.has(OpcodeFlag::HasNegLoHi);
    if (row_.flags.has(OpcodeFlag::Mfma))
      return bindMatrixModifiers();
    if (row_.format >= Format::Vop3)
      bindBits("op_sel", OperandFlag::OpSel, false);
    if (row_.flags.has(OpcodeFlag::HasOpSelHi) && !row_.flags.has(OpcodeFlag::Matrix))
      bindBits("op_sel_hi", OperandFlag::OpSelHi, isPacked);
    if (isPacked) {
      bindBits("neg_lo", OperandFlag::Neg, false);
      bindBits("neg_hi", OperandFlag::Abs, false);
    }
    result.flags.set(InstFlag::Clamp, take("clamp") != nullptr);
    if (const WrittenModifier* factor = take("mul")) {
      if (factor->value != 1 && factor->value != 2 && factor->value != 4)
        fail("mul takes 1, 2 or 4");
      result.flags.set(InstFlag::Multiply2, factor->value == 2);
      result.flags.set(InstFlag::Multiply4, factor->value == 4);
    } else if (const WrittenModifier* divisor = take("div")) {
      if (divisor->value != 1 && divisor->value != 2)
        fail("div takes 1 or 2");
      result.flags.set(InstFlag::Divide2, divisor->value == 2);
    }
  }

  bool bindOperands() {
    SmallVector<SyntaxSlot> slots = syntaxSlots(result.opcode);
    if (written_.operands.size() < slots.size()) {
      // VCC may go unsaid, and so may a zero at the end of s_endpgm or a scalar load.
      auto isVcc = [](SyntaxSlot slot) { return slot.kind == SyntaxSlot::Vcc; };
      slots.erase(std::remove_if(slots.begin(), slots.end(), isVcc), slots.end());
      if (result.opcode == Opcode::S_ENDPGM || (row_.variant == Variant::Imm && !slots.empty()))
        slots.pop_back();
    }
    if (written_.operands.size() != slots.size())
      return false;
    for (size_t i = 0; i < slots.size(); ++i)
      if (!bindSlot(slots[i], written_.operands[i]))
        return false;
    return true;
  }

  bool bindSlot(SyntaxSlot slot, const WrittenOperand& written) {
    switch (slot.kind) {
    case SyntaxSlot::Off:
      return written.kind == WrittenOperand::Off;
    case SyntaxSlot::Vcc:
      return written.registers.size() == 1 && written.modifiers.empty() &&
             written.registers[0] == physical(reg::kVccLo, target_.laneMaskDwords());
    case SyntaxSlot::M0:
      return written.registers.size() == 1 && written.registers[0] == physical(reg::kM0);
    case SyntaxSlot::ImageAddresses:
      result.operands.append(written.registers);
      return written.modifiers.empty();
    case SyntaxSlot::Stored:
      break;
    }
    if (written.kind == WrittenOperand::Off || written.registers.size() > 1)
      return false;
    if (row_.flags.has(OpcodeFlag::HasNegLoHi) && !written.modifiers.empty())
      fail("a packed instruction takes neg_lo and neg_hi, not - and |...|");
    if (written.modifiers.has(OperandFlag::Sext) && row_.variant != Variant::Sdwa)
      return false;
    // A barrier's number is a constant, and M0 there is another opcode.
    if (has(result.opcode, Trait::ConstantSource) && slot.index >= row_.defCount &&
        written.kind == WrittenOperand::Registers)
      return false;
    Operand& operand = result.operands[slot.index];
    OperandType type = constantType(operand, expected_[slot.index]);
    Operand::Modifiers modifiers = operand.flags | written.modifiers;
    if (written.kind == WrittenOperand::Registers)
      operand = written.registers[0];
    else if (written.kind == WrittenOperand::Label)
      operand = BlockId(0);
    else if (written.kind == WrittenOperand::Float)
      operand = floatOperand(written.real, type);
    else
      operand = integerOperand(written.integer, type);
    operand.flags |= modifiers;
    return true;
  }

  const WrittenInstruction& written_;
  const OpcodeInfo& row_;
  std::span<const OperandInfo> expected_;
  const Subtarget& target_;
  uint64_t used_ = 0; ///< A bit for each modifier.
};

bool stripSuffix(std::string_view& text, std::string_view suffix) {
  bool found = text.ends_with(suffix);
  text.remove_suffix(found ? suffix.size() : 0);
  return found;
}

/// Some instructions share their mnemonic with those that follow them in the table.
SmallVector<Opcode> availableVariants(Opcode base, const Subtarget& target) {
  SmallVector<Opcode> found;
  for (auto i = static_cast<unsigned>(base); i < kOpcodeCount; ++i) {
    auto opcode = static_cast<Opcode>(i);
    if (mnemonic(opcode) != mnemonic(base))
      break;
    if (isAvailable(opcode, target))
      found.push_back(opcode);
  }
  return found;
}

SmallVector<Opcode> candidates(const WrittenInstruction& written, const Subtarget& target) {
  std::string_view mnemonic = written.mnemonic;
  bool wantsSdwa = stripSuffix(mnemonic, "_sdwa");
  bool wantsDpp = !wantsSdwa && stripSuffix(mnemonic, "_dpp");
  bool wantsLong = stripSuffix(mnemonic, "_e64");
  bool wantsShort = !wantsLong && stripSuffix(mnemonic, "_e32");
  Opcode base = findMnemonic(mnemonic, target);
  if (base != Opcode::None && isVectorMemory(info(base).format) &&
      std::ranges::count(written.modifiers, "lds", &WrittenModifier::name) != 0) {
    Opcode toLds =
        findOpcode(target, info(base).format, opcodeNumber(base, target) | kExtendedNumber);
    base = toLds == Opcode::None ? base : toLds;
  }
  // The 32-bit encodings come first, and SDWA, which has a default for every field, last.
  auto rank = [](Opcode opcode) {
    return info(opcode).variant == Variant::Sdwa ? 2 : info(opcode).format >= Format::Vop3 ? 1 : 0;
  };
  SmallVector<Opcode> all = availableVariants(base, target);
  SmallVector<Opcode> found;
  for (int wanted = wantsSdwa ? 2 : 0; wanted <= (wantsLong || wantsShort ? 1 : 2); ++wanted)
    for (Opcode opcode : all)
      if (rank(opcode) == wanted && !(wanted == 1 ? wantsShort : wantsLong) &&
          (!wantsDpp || isDpp(info(opcode).variant)))
        found.push_back(opcode);
  return found;
}

/// The opcode table leaves out what compute kernels do not use, so the processor may have more.
[[noreturn]] void refuseMnemonic(std::string_view written, const Subtarget& target) {
  std::string_view stem = written;
  for (std::string_view suffix : {"_sdwa", "_dpp", "_e64", "_e32"})
    stripSuffix(stem, suffix);
  Opcode opcode = findMnemonicAnywhere(stem, target);
  if (opcode == Opcode::None)
    fail("swell knows no instruction '{}', on any processor", written);
  if (findMnemonic(stem, target) != Opcode::None)
    fail("swell knows '{}' on {}, but not in this encoding", stem, target.processor->name);
  throw Error(whyUnavailable(opcode, fmt::format("instruction '{}'", written), target));
}

} // namespace

AssemblyStatement matchInstruction(const WrittenInstruction& written, const Subtarget& target) {
  SmallVector<Opcode> opcodes = candidates(written, target);
  if (opcodes.empty())
    refuseMnemonic(written.mnemonic, target);
  std::string reason = "no form of the instruction takes these operands and modifiers";
  if (written.modifiers.size() > kMaxModifiers)
    throw Error(reason);
  bool hasReason = false;
  for (Opcode opcode : opcodes) {
    try {
      Binder binder(written, opcode, target);
      if (!binder.bind())
        continue;
      encode(binder.result.view(), target);
      return std::move(binder.result);
    } catch (const Error& error) {
      Variant variant = info(opcode).variant;
      if (!std::exchange(hasReason, true) || (variant != Variant::Sdwa && variant != Variant::Sgpr))
        reason = error.what();
    }
  }
  throw Error(reason);
}

} // namespace swell
