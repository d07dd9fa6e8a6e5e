// Tries each variant of a mnemonic, shortest first, and takes the first that the encoder accepts.
#include "asm/assembly_matcher.h"

#include "asm/layouts.h"
#include "asm/symbolic_operands.h"
#include "target/inline_constants.h"
#include "target/opcode_facts.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace swell {
namespace {

constexpr unsigned kAllRowsOrBanks = 0xf;

/// An operand holds only the high half, which is all but for 1 / (2 pi).
Operand wideConstant(uint64_t bits) {
  if (static_cast<uint32_t>(bits) != 0)
    return inlineSource(encodeConstant(bits, OperandType::F64));
  return {OperandKind::HighImmediate, static_cast<uint32_t>(bits >> 32)};
}

Operand integerOperand(int64_t value, OperandType type, bool isLiteral = false) {
  bool isWide = type == OperandType::I64 || type == OperandType::F64;
  if (isWide && !isLiteral && isInlineConstant(value, type) && !fitsSigned(value, 32))
    return wideConstant(value);
  unsigned width = OperandInfo{.type = type}.is16Bit() ? 16 : 32;
  if (!fitsSigned(value, width) && static_cast<uint64_t>(value) > lowBits(width))
    fail("{} does not fit {} bits", value, width);
  if (!isWide || (!isLiteral && isInlineConstant(value, type)))
    return imm(value);
  if (type == OperandType::F64)
    return {OperandKind::HighImmediate, static_cast<uint32_t>(value)};
  return imm(value).with(kRawLiteral);
}

/// Rounds to the nearest float of that format, or to the even one. Empty if that overflows, or if
/// it loses bits below the normal range.
std::optional<uint32_t> narrowed(double value, int exponentBits, int fractionBits) {
  int bias = (1 << (exponentBits - 1)) - 1;
  int exponent = std::max(value == 0 ? -bias : std::ilogb(value), 1 - bias);
  double exact = std::ldexp(std::abs(value), fractionBits - exponent);
  auto significand = static_cast<uint64_t>(std::nearbyint(exact));
  uint64_t bits = (static_cast<uint64_t>(exponent + bias - 1) << fractionBits) + significand;
  if (bits >> fractionBits >= lowBits(exponentBits) ||
      (bits >> fractionBits == 0 && static_cast<double>(significand) != exact))
    return std::nullopt;
  return bits | uint32_t{std::signbit(value)} << (exponentBits + fractionBits);
}

Operand floatOperand(double value, OperandType type) {
  using enum OperandType;
  auto bits = std::bit_cast<uint64_t>(value);
  if (type == F64 || type == I64) {
    if (!isInlineConstant(bits, type) && static_cast<uint32_t>(bits) != 0)
      fail("a literal has only the high half of a double, which cannot hold {}", value);
    return wideConstant(bits);
  }
  // The bfloat constant for 1 / (2 pi) is cut short, and not rounded.
  constexpr unsigned kInverseTwoPi = source::kInverseTwoPi - source::kFirstFloat;
  std::optional<uint32_t> single = narrowed(value, 8, 23);
  std::optional<uint32_t> narrow = single;
  if (type == BF16 || type == V2BF16)
    narrow = single == inlineFloatBits(kInverseTwoPi, F32) ? inlineFloatBits(kInverseTwoPi, BF16)
                                                           : narrowed(value, 8, 7);
  else if (type == F16 || type == V2F16)
    narrow = narrowed(value, 5, 10);
  // A 16-bit integer reads the low half of a float constant.
  if (type == I16 && single && isInlineConstant(*single, F32))
    return *single == 0 ? imm(0) : inlineSource(encodeConstant(*single, F32));
  if (!narrow || type == Bits || type == I16)
    fail("this operand cannot hold {}", value);
  return imm(*narrow);
}

/// Where the encoding has no neg and abs, they can still be applied to a constant.
void foldSign(WrittenOperand& written, OperandType type) {
  unsigned width = type == OperandType::F64 ? 64 : OperandInfo{.type = type}.is16Bit() ? 16 : 32;
  uint64_t sign = uint64_t{1} << (width - 1);
  if (written.modifiers.has(OperandFlag::Abs)) {
    written.real = std::abs(written.real);
    written.integer &= sign - 1;
  }
  if (written.modifiers.has(OperandFlag::Neg)) {
    written.real = -written.real;
    written.integer = (written.integer ^ sign) & lowBits(width);
  }
  written.modifiers = {};
}

/// Binds what was written to one opcode.
class Binder {
public:
  /// A quiet one passes over the commonest misfits, to save the cost of an exception.
  Binder(const WrittenInstruction& written, const InstructionForm& form, const Subtarget& target,
         bool isQuiet, AssemblyStatement& result)
      : result(result), written_(written), form_(form), row_(info(form.opcode)),
        expected_(operandInfo(form.opcode)), target_(target), isQuiet_(isQuiet) {
    result.opcode = form.opcode;
    result.flags = {};
    result.operands.clear();
    result.operands.resize(expected_.size(), imm(0));
  }

  /// False if the text has another variant's shape. Throws if it has this one's but is wrong.
  bool bind() {
    if (!bindVariant() || !bindFields())
      return false;
    if (row_.flags.has(OpcodeFlag::Valu))
      bindVectorModifiers();
    if (!bindOperands() || used_ != lowBits(written_.modifiers.size()))
      return false;
    for (size_t i = 0; form_.hasTies && i < expected_.size(); ++i) {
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

  AssemblyStatement& result;

private:
  const WrittenModifier* take(std::string_view name) {
    for (unsigned i = 0; i < written_.modifiers.size(); ++i) {
      std::string_view written = written_.modifiers[i].name;
      if (written[0] == name[0] && written == name) {
        used_ |= 1u << i;
        return &written_.modifiers[i];
      }
    }
    return nullptr;
  }

  bool takeFlag(std::string_view name) {
    const WrittenModifier* modifier = take(name);
    return modifier && modifier->value != 0;
  }

  Operand* operandFor(OperandRole role) {
    int index = operandIndex(result.opcode, role);
    return index < 0 ? nullptr : &result.operands[index];
  }

  bool bindVariant() {
    bool both = row_.variant == Variant::Bothen;
    if ((both || row_.variant == Variant::Offen) && !takeFlag("offen"))
      return false;
    if ((both || row_.variant == Variant::Idxen) && !takeFlag("idxen"))
      return false;
    if ((row_.variant == Variant::Addr64 && !takeFlag("addr64")) ||
        (form_.saysLds && !takeFlag("lds")))
      return false;
    if (row_.flags.has(OpcodeFlag::AlwaysGds))
      if (const WrittenModifier* gds = take("gds"); gds && gds->value == 0)
        return false;
    if (!isDpp(row_.variant))
      return true;
    if (Operand* selectors = operandFor(OperandRole::Dpp8Selectors))
      return bindLanes(*selectors, "dpp8", 3);
    Operand& control = *operandFor(OperandRole::DppControl);
    return bindLanes(control, "quad_perm", 2) || bindDppPattern(control);
  }

  bool bindLanes(Operand& operand, std::string_view name, unsigned bitsEach) {
    const WrittenModifier* lanes = take(name);
    if (!lanes)
      return false;
    unsigned count = 1u << bitsEach;
    if (lanes->count != count || std::ranges::max(lanes->list) >= count)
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
    if (form_.fields.empty())
      return true;
    for (const InstructionForm::Field& field : form_.fields)
      if (const WrittenModifier* modifier = take(field.name); modifier || !field.isZeroIfUnsaid)
        bindField(*field.named, modifier, result.operands[field.index]);
    if (row_.format == Format::Ds || row_.flags.has(OpcodeFlag::Valu))
      return true;
    const Operand* policy = operandFor(OperandRole::CachePolicy);
    if (const WrittenModifier* hint =
            policy && target_.atLeast(Generation::Gfx12) ? take("th") : nullptr)
      if (hintName(result.opcode, policy->payload) != valueNames("th")[hint->value])
        fail("the instruction has no such temporal hint at this scope");
    return !policy || policy->payload == effectiveCachePolicy(result.opcode, policy->payload);
  }

  void bindField(const NamedField& field, const WrittenModifier* modifier, Operand& operand) {
    using enum OperandRole;
    if (modifier && modifier->count != 0)
      fail("{} takes no list", modifier->name);
    if (field.name == "da")
      operand = imm(modifier && modifier->value != 0 ? kArrayDimension : kPlainDimension);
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

  /// `dfmt:` and `nfmt:`, the old way to give a format.
  unsigned takeSplitFormat() {
    const WrittenModifier* data = take("dfmt");
    const WrittenModifier* number = take("nfmt");
    if ((data && (data->value & ~15) != 0) || (number && (number->value & ~7) != 0))
      fail("dfmt is from 0 to 15, and nfmt from 0 to 7");
    return joinBufferFormat(data ? data->value : kDefaultBufferFormat, number ? number->value : 0,
                            target_);
  }

  void bindDefault(const NamedField& field, Operand& operand) {
    using enum OperandRole;
    if (field.role == DppRowMask || field.role == DppBankMask)
      operand = imm(kAllRowsOrBanks);
    else if (field.role >= SdwaResult && field.role <= SdwaSource1)
      operand = imm(field.role == SdwaUnused ? sdwa::kPreserve : sdwa::kDword);
    else if (field.role == BufferFormat)
      operand = imm(takeSplitFormat());
    else if (field.isRequired)
      fail("it needs '{}:'", field.name);
  }

  void bindBits(std::string_view name, OperandFlag flag, bool usual) {
    const WrittenModifier* modifier = take(name);
    if (!modifier && !usual)
      return;
    std::span<const int> positions = form_.selected;
    if (modifier && (modifier->count == 0 || std::ranges::max(modifier->list) > 1))
      fail("{} takes a list of 0 and 1", name);
    for (size_t i = 0; i < std::max(positions.size(), modifier ? modifier->count : 0); ++i) {
      bool isSet = modifier ? i < modifier->count && modifier->list[i] != 0 : usual;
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
    if (modifier && modifier->count > 3)
      fail("{} has too many entries", name);
    for (size_t i = 0; modifier && i < modifier->count; ++i)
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
    if (written_.modifiers.empty() && !isPacked)
      return;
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
    if (isQuiet_ && row_.variant == Variant::E32)
      return;
    result.flags.set(InstFlag::Clamp, takeFlag("clamp"));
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
    std::span<const SyntaxSlot> slots = form_.slots;
    SmallVector<SyntaxSlot> fewer;
    if (written_.operands.size() < slots.size()) {
      // VCC may go unsaid, and so may a zero at the end of s_endpgm or a scalar load. Not so GCN's
      // carries: the same name has none on a later generation.
      bool hasCarry = row_.format == Format::Vop2 && row_.flags.has(OpcodeFlag::WritesVcc) &&
                      !target_.atLeast(Generation::Gfx10);
      for (SyntaxSlot slot : slots)
        if (slot.kind != SyntaxSlot::Vcc || hasCarry)
          fewer.push_back(slot);
      if (result.opcode == Opcode::S_ENDPGM || (row_.variant == Variant::Imm && !fewer.empty()))
        fewer.pop_back();
      slots = fewer;
    }
    if (written_.operands.size() != slots.size())
      return false;
    for (size_t i = 0; i < slots.size(); ++i)
      if (!bindSlot(slots[i], written_.operands[i]))
        return false;
    return true;
  }

  /// Of kind None unless the text has a register, or a list of them.
  std::span<const Operand> registersOf(const WrittenOperand& written) const {
    if (written.kind == WrittenOperand::List)
      return std::span(written_.listed).subspan(written.firstListed, written.listedCount);
    return {&written.physical, 1};
  }

  Operand registerOf(const WrittenOperand& written) const {
    return written.kind == WrittenOperand::List ? joinRegisters(registersOf(written))
                                                : written.physical;
  }

  bool bindAddresses(const WrittenOperand& written) {
    std::span<const Operand> addresses = registersOf(written);
    if (maxImageAddresses(result.opcode, target_) == 1)
      result.operands.push_back(registerOf(written));
    else
      result.operands.append(addresses);
    return addresses[0].isRegister() && written.modifiers.empty();
  }

  bool bindSlot(SyntaxSlot slot, const WrittenOperand& written) {
    switch (slot.kind) {
    case SyntaxSlot::Off:
      // From GFX11, no scalar address is the register `null`.
      return written.kind == WrittenOperand::Off ||
             (&written == &written_.operands.back() && written.physical == physical(reg::kNull) &&
              target_.atLeast(Generation::Gfx11));
    case SyntaxSlot::Vcc:
      return written.modifiers.empty() &&
             registerOf(written) == physical(reg::kVccLo, target_.laneMaskDwords());
    case SyntaxSlot::M0:
      return written.modifiers.empty() && registerOf(written) == physical(reg::kM0);
    case SyntaxSlot::ImageAddresses:
      return bindAddresses(written);
    case SyntaxSlot::Stored:
      break;
    }
    const OperandInfo& expected = expected_[slot.index];
    bool isUsual = written.kind == WrittenOperand::Register && written.modifiers.empty() &&
                   reg::isVector(written.physical.payload) &&
                   expected.operandClass != OperandClass::Field;
    if (isUsual && row_.format != Format::Sop1) {
      result.operands[slot.index] = written.physical.with(result.operands[slot.index].flags);
      return true;
    }
    if (written.kind == WrittenOperand::Off || (isQuiet_ && !mayFit(written, expected)))
      return false;
    if (!written.modifiers.empty()) {
      if (row_.flags.has(OpcodeFlag::HasNegLoHi))
        fail("a packed instruction takes neg_lo and neg_hi, not - and |...|");
      if (written.modifiers.has(OperandFlag::Sext) && row_.variant != Variant::Sdwa)
        return false;
    }
    Operand& operand = result.operands[slot.index];
    if (written.kind > WrittenOperand::List) {
      operand = constantFor(written, constantType(operand, expected), expected).with(operand.flags);
      return true;
    }
    operand = registerOf(written).with(operand.flags | written.modifiers);
    if (expected.dwords > 2 && operand.payload == reg::kNull && slot.index >= row_.defCount &&
        !row_.flags.has(OpcodeFlag::Valu))
      fail("a descriptor cannot be null");
    // A barrier's number is a constant, and M0 there is another opcode.
    return row_.format != Format::Sop1 || slot.index < row_.defCount ||
           !has(result.opcode, Trait::ConstantSource);
  }

  bool mayFit(const WrittenOperand& written, const OperandInfo& expected) const {
    using enum OperandClass;
    if (isScalarBesideDpp(result.opcode, expected, target_))
      return true;
    if (written.kind > WrittenOperand::List)
      return (expected.operandClass != Vgpr || expected.tied) && expected.operandClass != Sgpr;
    Register first = registersOf(written)[0].reg();
    return expected.operandClass != Field &&
           (expected.operandClass != Vgpr || reg::isVector(first)) &&
           (written.modifiers.empty() || row_.variant != Variant::E32);
  }

  Operand constantFor(WrittenOperand written, OperandType type, const OperandInfo& expected) const {
    bool isField =
        expected.operandClass == OperandClass::Field && expected.role != OperandRole::Literal;
    if (written.kind == WrittenOperand::Unresolved && !(isField && written.isKnown)) {
      if (isField)
        fail("this operand must be a number that is known by this line");
      return (expected.operandClass == OperandClass::Label ? Operand(BlockId(written.node))
                                                           : Operand(SymbolId(written.node)))
          .with(written.modifiers);
    }
    if (isField && row_.variant == Variant::ImmCi && written.integer < 0)
      fail("{} does not fit a field of 32 bits, unsigned", written.integer);
    bool isFloat = type == OperandType::F16 || type == OperandType::F32 ||
                   type == OperandType::BF16 ||
                   (type == OperandType::F64 && written.kind == WrittenOperand::Float);
    Operand plain = written.kind == WrittenOperand::Float
                        ? floatOperand(written.real, type)
                        : integerOperand(written.integer, type, written.isLiteral);
    if (written.isLiteral && plain.isRegister() && type != OperandType::I16)
      fail("a literal cannot hold {}", written.real);
    if (isFloat && row_.variant == Variant::E32 && !written.modifiers.empty()) {
      foldSign(written, type);
      return constantFor(written, type, expected);
    }
    // LLVM takes a scalar comparison's halves for integers, and this keeps its bytes.
    written.isLiteral |= row_.format == Format::Sopc && type == OperandType::F16 &&
                         written.kind == WrittenOperand::Integer &&
                         encodeConstant(written.integer, type) >= source::kFirstFloat;
    if (written.isLiteral && plain.isRegister() && type == OperandType::I16)
      return forcedLiteral(floatOperand(written.real, OperandType::F32)).with(written.modifiers);
    if (written.isLiteral && expected.operandClass != OperandClass::Field && plain.isConstant() &&
        isInlineConstant(constantBits(plain), type, target_)) {
      if (plain.kind == OperandKind::HighImmediate && type != OperandType::F64)
        fail("a literal cannot hold {} for an integer of 64 bits", written.real);
      plain = forcedLiteral({plain.kind, literalBits(plain, type)});
    }
    return plain.with(written.modifiers);
  }

  const WrittenInstruction& written_;
  const InstructionForm& form_;
  const OpcodeInfo& row_;
  std::span<const OperandInfo> expected_;
  const Subtarget& target_;
  bool isQuiet_;
  uint32_t used_ = 0; ///< A bit for each modifier.
};

} // namespace

Operand joinRegisters(std::span<const Operand> registers) {
  Operand joined = registers[0];
  for (Operand next : registers.subspan(1)) {
    bool isSameFile = next.reg() != reg::kVccLo && next.reg() != reg::kAgpr0;
    if (next != physical(joined.reg() + joined.dwords) || !isSameFile || joined.dwords == 32)
      fail("each register of a list must follow the one before");
    ++joined.dwords;
  }
  return joined;
}

Encoding matchInstruction(const Mnemonic& mnemonic, const WrittenInstruction& written,
                          const Subtarget& target, AssemblyStatement& result) {
  std::optional<std::string> reason;
  for (bool isQuiet : {true, false}) {
    reason.reset();
    for (const InstructionForm& form : mnemonic.forms) {
      try {
        if (Binder(written, form, target, isQuiet, result).bind())
          return mnemonic.isDual ? Encoding() : encode(result.view(), target);
      } catch (const Error& error) {
        Variant variant = info(form.opcode).variant;
        if (!reason || (variant != Variant::Sdwa && variant != Variant::Sgpr))
          reason = error.what();
      }
    }
  }
  throw Error(reason.value_or("no form of the instruction takes these operands and modifiers"));
}

} // namespace swell
