// Turns generic values into operands that an instruction can encode: tuples, copies between banks,
// source modifiers, and the limits on literals and on the constant bus.
#include "select/selector.h"

#include "target/inline_constants.h"
#include "target/opcode_facts.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

bool isFloat(OperandType type) {
  return type == OperandType::F16 || type == OperandType::F32 || type == OperandType::F64 ||
         type == OperandType::V2F16;
}

bool isPacked(OperandType type) {
  return type == OperandType::V2F16 || type == OperandType::V2I16 || type == OperandType::V2BF16;
}

uint64_t constantBits(Operand constant) {
  return constant.isImmediate() ? static_cast<uint64_t>(constant.immediate())
                                : uint64_t{constant.payload} << 32;
}

/// A 64-bit constant as one operand, if it can be. An integer literal is extended with its sign by
/// some instructions and with zeros by others; a float one is the high half.
Operand wideConstant(Operand low, Operand high, OperandType type, const Subtarget& target) {
  uint64_t bits = low.payload | uint64_t{high.payload} << 32;
  bool isInline = isInlineConstant(bits, type, target);
  if (fitsSigned(bits, 32) && (isInline || (high.payload == 0 && type != OperandType::F64)))
    return imm(low.payload);
  if (low.payload == 0 && (isInline || type == OperandType::F64))
    return {OperandKind::HighImmediate, high.payload};
  return {};
}

/// What older processors have in an instruction's place. It may have a second result.
struct OlderForm {
  Opcode opcode, older;
  bool swapsSources = false;
};
constexpr OlderForm kOlderForms[] = {
    {V_ADD_U32_e64, V_ADD_CO_U32_e64},
    {V_SUB_U32_e64, V_SUB_CO_U32_e64},
    {V_ADD_NC_U16_e64, V_ADD_U16_e64},
    {V_SUB_NC_U16_e64, V_SUB_U16_e64},
    {V_FMA_F16_e64, V_FMA_LEGACY_F16_e64},
    {V_MAD_F16_e64, V_MAD_LEGACY_F16_e64},
    {V_DIV_FIXUP_F16_e64, V_DIV_FIXUP_LEGACY_F16_e64},
    {V_LSHLREV_B64_e64, V_LSHL_B64_e64, true},
    {V_LSHRREV_B64_e64, V_LSHR_B64_e64, true},
    {V_ASHRREV_I64_e64, V_ASHR_I64_e64, true},
};

/// The SGPRs and literals that one instruction reads.
class ConstantBus {
public:
  ConstantBus(unsigned limit, bool allowsLiteral) : limit_(limit), allowsLiteral_(allowsLiteral) {}

  bool take(Operand operand) {
    // The encoder folds modifiers into a double's literal, which makes it a different one.
    if (operand.kind != OperandKind::HighImmediate)
      operand.flags = {};
    if (taken_.contains(operand))
      return true;
    if (taken_.size() >= limit_ || (operand.isConstant() && !std::exchange(allowsLiteral_, false)))
      return false;
    taken_.push_back(operand);
    return true;
  }

private:
  SmallVector<Operand, 4> taken_;
  unsigned limit_;
  bool allowsLiteral_;
};

/// Dot products copy an inline constant to both halves of a pair, or take it as an f32, and a
/// bfloat is the high half of one. Only zero reads the same in every way.
bool misreadsInlineConstants(Opcode opcode, OperandType type) {
  return type == OperandType::BF16 || type == OperandType::V2BF16 ||
         (type == OperandType::V2F16 && has(opcode, OpcodeFlag::Dot));
}

} // namespace

unsigned Selector::pieceCount(Operand operand) const {
  if (operand.dwords)
    return operand.dwords;
  return operand.isValue()                            ? type(operand.value()).dwords()
         : operand.kind == OperandKind::HighImmediate ? 2
                                                      : 1;
}

Operand Selector::piece(Operand operand, unsigned position) const {
  operand.flags = {};
  if (isGeneric(operand))
    return pieces_[firstPiece_[operand.value()] + operand.offset + position];
  if (operand.isConstant())
    return imm(constantBits(operand) >> 32 * position);
  return pieceCount(operand) > 1 ? operand.part(position) : operand;
}

Selector::Pieces Selector::pieces(Operand operand) const {
  Pieces parts;
  for (unsigned i = 0, count = pieceCount(operand); i < count; ++i)
    parts.push_back(piece(operand, i));
  return parts;
}

Bank Selector::bankOf(Operand piece) const {
  return piece.isValue() && function_.bank(piece.value()) == Bank::Vgpr ? Bank::Vgpr : Bank::Sgpr;
}

void Selector::define(Value generic, Operand source) {
  defineAs(generic, {source});
}

void Selector::defineAs(Value generic, OperandList parts) {
  size_t first = pieces_.size();
  for (Operand part : parts)
    for (unsigned i = 0, count = pieceCount(part); i < count; ++i)
      pieces_.push_back(piece(part, i));
  pieces_.resize(first + type(generic).dwords());
  firstPiece_[generic] = first;
}

void Selector::defineFromVector(Value generic, Operand source) {
  if (!isScalar(generic))
    return define(generic, source);
  Pieces parts = pieces(source);
  for (Operand& part : parts) {
    Operand original = std::exchange(part, copyPiece(part, Bank::Sgpr));
    auto detail = static_cast<uint64_t>(Bank::Vgpr);
    memoFor(part, detail) = {part, detail, original, builder_.block, function_.instCount()};
  }
  defineAs(generic, parts);
}

Selector::Memo& Selector::memoFor(Operand key, uint64_t detail) {
  uint64_t hash = (std::bit_cast<uint64_t>(key) ^ std::rotl(detail, 20)) * 0x9e3779b97f4a7c15;
  return memos_[hash >> std::countl_zero(memos_.size() - 1)];
}

/// Keeping a copy for long would cost a register where making it again costs one instruction.
bool Selector::isRecent(const Memo& memo, Operand key, uint64_t detail) const {
  constexpr uint32_t kLifetime = 400;
  return memo.key == key && memo.detail == detail && memo.block == builder_.block &&
         function_.instCount() - memo.time < kLifetime;
}

/// Constants in SGPRs are made outside all loops. The allocator makes them again if it must.
Operand Selector::scalarConstant(Operand key, std::span<const Operand> parts) {
  constexpr uint64_t kDetail = ~uint64_t{0};
  Memo& memo = memoFor(key, kDetail);
  if (memo.key == key && memo.detail == kDetail &&
      dominators_.dominates(memo.block, builder_.block))
    return memo.value;
  auto build = [&] {
    Operand value = parts.size() == 1 ? copyPiece(parts[0], Bank::Sgpr) : tuple(parts, Bank::Sgpr);
    memo = {key, kDetail, value, builder_.block};
  };
  if (LoopId loop = loops_.outermostLeft(builder_.block, BlockId(0)))
    builder_.atEndOf(dominators_.idom(loops_[loop].header), build);
  else
    build();
  return memo.value;
}

/// A constant in a VGPR, or a dword and a zero in two, that are written before the loop. A loop has
/// only a few, so there may be none.
Operand Selector::heldThroughLoop(Operand piece) {
  constexpr size_t kMostPerLoop = 3;
  LoopId loop = loops_.loopOf(builder_.block);
  if (!loop || !function_.optimizing() ||
      (piece.isValue() && function_.def(piece.value()).block >= loops_[loop].header))
    return {};
  loopInvariants_.resize(loops_.size());
  SmallVector<std::array<Operand, 2>, 2>& made = loopInvariants_[loop];
  for (auto [known, value] : made)
    if (known == piece)
      return value;
  if (made.size() == kMostPerLoop)
    return {};
  builder_.atEndOf(dominators_.idom(loops_[loop].header), [&] {
    Operand copy = copyPiece(piece, Bank::Vgpr);
    made.push_back({piece, piece.isValue() ? tuple(OperandList{copy, imm(0)}, Bank::Vgpr) : copy});
  });
  return made.back()[1];
}

Operand Selector::copyPiece(Operand piece, Bank bank) {
  Opcode opcode = piece.isNone()                ? IMPLICIT_DEF
                  : bank == Bank::Vgpr          ? V_MOV_B32_e32
                  : bankOf(piece) == Bank::Vgpr ? V_READFIRSTLANE_B32
                                                : S_MOV_B32;
  return builder_.emit(opcode, {newValue(1, bank)}, OperandList(&piece, piece.isNone() ? 0 : 1))[0];
}

/// A descriptor that is put together, or a pair that is not aligned, gets SGPRs of its own, outside
/// the loops that it does not change in. Otherwise each access would copy the parts that live in
/// other tuples.
Operand Selector::descriptor(std::span<const Operand> parts) {
  constexpr size_t kRemembered = 16;
  for (const Descriptor& known : descriptors_)
    if (std::ranges::equal(known.parts, parts) &&
        dominators_.dominates(function_.def(known.value.value()).block, builder_.block))
      return known.value;
  BlockId latest(0);
  for (Operand part : parts)
    latest = std::max(latest, part.isValue()      ? function_.def(part.value()).block
                              : part.isRegister() ? builder_.block
                                                  : latest);
  Operand value;
  auto build = [&] {
    Pieces own(parts);
    for (Operand& part : own)
      if (part.isValue() && part.dwords != 0)
        part = copyPiece(part, Bank::Sgpr);
    value = tuple(own, Bank::Sgpr);
  };
  LoopId loop = loops_.outermostLeft(builder_.block, latest);
  if (loop && std::ranges::none_of(parts, [&](Operand part) { return bankOf(part) == Bank::Vgpr; }))
    builder_.atEndOf(dominators_.idom(loops_[loop].header), build);
  else
    build();
  if (descriptors_.size() == kRemembered)
    descriptors_.erase(descriptors_.begin());
  if (std::ranges::all_of(
          parts, [&](Operand part) { return !part.isRegister() && bankOf(part) == Bank::Sgpr; }))
    descriptors_.push_back({SmallVector<Operand, 4>(parts), value});
  return value;
}

bool Selector::isWhole(std::span<const Operand> parts, Bank bank) const {
  Operand first = parts[0];
  unsigned alignment = parts.size() == 1    ? 1
                       : bank == Bank::Vgpr ? (target_.has(Feature::Gfx90aInsts) ? 2 : 1)
                       : parts.size() == 2  ? 2
                                            : 4;
  bool isRun = first.isValue() && bankOf(first) == bank && first.offset % alignment == 0;
  for (unsigned i = 1; isRun && i < parts.size(); ++i)
    isRun = parts[i] == first.part(i);
  return isRun;
}

Operand Selector::tuple(std::span<const Operand> parts, Bank bank) {
  if (Operand first = parts[0]; isWhole(parts, bank))
    return function_.dwords(first.value()) == parts.size() ? first.value()
                                                           : first.part(0, parts.size());

  Pieces sources(parts);
  for (Operand& source : sources)
    if (!source.isValue() || bankOf(source) != bank)
      source = copyPiece(source, bank);
  return sources.size() == 1
             ? sources[0]
             : builder_.emit(REG_SEQUENCE, {newValue(parts.size(), bank)}, sources)[0];
}

Operand Selector::inBank(Operand operand, Bank bank) {
  Operand::Modifiers modifiers = operand.flags;
  Operand key = pieceCount(operand) == 1 ? piece(operand) : operand.withoutModifiers();
  if (!isGeneric(key) &&
      (key.isValue() ? bankOf(key) == bank : key.isRegister() && bank == Bank::Sgpr))
    return key.with(modifiers);
  // To share an undefined register would cost a copy wherever it is tied to a result.
  if (key.isNone() && bank == Bank::Vgpr)
    return copyPiece(key, bank).with(modifiers);
  Pieces parts = pieces(key);
  if (bank == Bank::Sgpr && std::none_of(parts.begin(), parts.end(),
                                         [](Operand p) { return p.isValue() || p.isRegister(); }))
    return scalarConstant(key, parts).with(modifiers);
  bool isOddPair = parts.size() == 2 && parts[0].isValue() && parts[1] == parts[0].part(1);
  if (bank == Bank::Sgpr && (parts.size() == 4 || isOddPair) && function_.optimizing() &&
      !isWhole(parts, bank))
    return descriptor(parts).with(modifiers);
  auto detail = static_cast<uint64_t>(bank);
  Memo& memo = memoFor(key, detail);
  if (!isRecent(memo, key, detail))
    memo = {key, detail, tuple(parts, bank), builder_.block};
  memo.time = function_.instCount();
  return memo.value.with(modifiers);
}

Operand Selector::laneMask(Operand operand) {
  if (isGeneric(operand) && type(operand.value()) != s1)
    return emit(V_CMP_NE_U32_e64, {imm(0), piece(operand)});
  Operand mask = operand.isRegister() || !isGeneric(operand) ? operand : piece(operand);
  if (mask.isValue() || mask.isRegister())
    return mask;
  return builder_.emit(forWave(S_MOV_B32, S_MOV_B64), {newValue(1, Bank::Vcc)},
                       {mask.isNone() ? imm(0) : mask})[0];
}

/// The cheapest form of a source that may be a constant or in either bank.
Operand Selector::registerOrConstant(Operand operand, const OperandInfo& wanted) {
  Operand::Modifiers modifiers = operand.flags;
  Operand low = piece(operand);
  if (wanted.dwords == 1 || (operand.isValue() && type(operand.value()) == s1)) {
    if (low.isNone())
      low = imm(0);
    if (low.isImmediate() && wanted.is16Bit())
      low.payload &= 0xffff;
    return low.with(modifiers);
  }
  if (operand.isRegister() || wanted.type == OperandType::V2F32)
    return operand;
  Operand high = piece(operand, 1);
  if (wanted.dwords == 2 && low.isImmediate() && high.isImmediate()) {
    if (Operand constant = wideConstant(low, high, wanted.type, target_); !constant.isNone())
      return constant.with(modifiers);
    if (operand.isConstant())
      return tuple(OperandList{low, high}, Bank::Sgpr).with(modifiers);
  }
  Bank bank = Bank::Sgpr;
  for (Operand part : pieces(operand))
    bank = std::max(bank, bankOf(part));
  return inBank(operand, bank);
}

/// A piece that is another's high half shifted down, as that other one with OpSel.
Operand Selector::foldHighHalf(Operand piece) const {
  if (!piece.isValue())
    return piece;
  const Inst& def = function_.def(piece.value());
  if (def.block == builder_.block && def.opcode == V_LSHRREV_B32_e64 && def[1] == imm(16) &&
      bankOf(def[2]) == Bank::Vgpr)
    return def[2].with(OperandFlag::OpSel);
  return piece;
}

Operand Selector::foldPackedHalves(Operand operand, OperandType operandType) {
  Operand whole = piece(operand);
  if (whole.isImmediate() && whole.payload >> 16 == (whole.payload & 0xffff)) {
    for (Operand half : {imm(whole.payload & 0xffff), imm(signExtend(whole.payload, 16))})
      if (isInlineConstant(half.payload, operandType))
        return half.with(operand.flags);
  }
  const Inst* vector =
      isGeneric(operand) && operand.dwords == 0 ? match(operand.value(), G_BUILD_VECTOR) : nullptr;
  if (vector && whole.isValue()) {
    Operand low = foldHighHalf(piece(vector->source(0)));
    Operand high = foldHighHalf(piece(vector->source(1)));
    if (low.isValue() && low.withoutModifiers() == high.withoutModifiers()) {
      low.flags.set(OperandFlag::OpSelHi, high.has(OperandFlag::OpSel));
      return low.with(operand.flags);
    }
  }
  return operand.with(OperandFlag::OpSelHi);
}

/// Each lane of a packed f32 instruction reads either dword of a pair of registers, or a constant
/// that both share.
Operand Selector::foldPackedDwords(Operand operand) {
  Operand::Modifiers modifiers = operand.flags;
  std::array<Operand, 2> lanes = {piece(operand), piece(operand, 1)};
  if (const Inst* vector = isGeneric(operand) ? match(operand.value(), G_BUILD_VECTOR) : nullptr) {
    for (unsigned i = 0; i < 2; ++i) {
      if (const Inst* negation = match(vector->source(i), G_FNEG)) {
        lanes[i] = piece((*negation)[1]);
        modifiers.toggle(i == 0 ? OperandFlag::Neg : OperandFlag::Abs);
      }
    }
  }
  auto& [low, high] = lanes;
  if (low.isNone() || high.isNone())
    low = high = !low.isNone() ? low : !high.isNone() ? high : imm(0);
  if (low == high && low.isImmediate() && isInlineConstant(low.payload, OperandType::F32, target_))
    return low.with(modifiers);
  if (low.isValue() && high.isValue() && low.value() == high.value() &&
      low.offset / 2 == high.offset / 2 &&
      low.offset / 2 * 2u + 2 <= function_.dwords(low.value())) {
    modifiers.set(OperandFlag::OpSel, low.offset % 2 != 0);
    modifiers.set(OperandFlag::OpSelHi, high.offset % 2 != 0);
    Operand first = Operand(low.value()).part(low.offset / 2 * 2);
    return tuple(OperandList{first, first.part(1)}, bankOf(low)).with(modifiers);
  }
  Bank bank = std::max(bankOf(low), bankOf(high));
  if (low != high && lanes[0] == piece(operand) && lanes[1] == piece(operand, 1))
    return inBank(operand.withoutModifiers(), bank).with(modifiers | OperandFlag::OpSelHi);
  if (low != high)
    return tuple(lanes, bank).with(modifiers | OperandFlag::OpSelHi);
  if (low.isImmediate())
    return scalarConstant(low.with(OperandFlag::OpSel), OperandList{low, Operand()})
        .with(modifiers);
  constexpr uint64_t kDetail = ~uint64_t{1};
  if (!isRecent(memoFor(low, kDetail), low, kDetail)) {
    Operand pair = tuple(OperandList{low, Operand()}, bank);
    memoFor(low, kDetail) = {low, kDetail, pair, builder_.block, function_.instCount()};
  }
  return memoFor(low, kDetail).value.with(modifiers);
}

Operand Selector::foldModifiers(Operand operand, Opcode opcode, const OperandInfo& wanted) {
  if (wanted.type == OperandType::V2F32)
    return foldPackedDwords(operand);
  bool packed = isPacked(wanted.type);
  // A select takes the modifiers of a 32-bit float too.
  bool takesSign = wanted.takesModifiers && (isFloat(wanted.type) || opcode == V_CNDMASK_B32_e64);
  // The encoding of a second result takes the place of the bits for absolute values.
  bool takesAbsolute = !packed && info(opcode).defCount < 2;
  while (takesSign && isGeneric(operand) && operand.dwords == 0) {
    const Inst& def = function_.def(operand.value());
    Type source = type(operand.value());
    if (packed ? source != v2s16
               : source.isVector() || source.bits() != (wanted.is16Bit() ? 16 : 32 * wanted.dwords))
      break;
    Operand::Modifiers modifiers = operand.flags;
    if (def.opcode == G_FNEG && packed) {
      modifiers.toggle(OperandFlag::Neg);
      modifiers.toggle(OperandFlag::Abs);
    } else if (def.opcode == G_FNEG) {
      modifiers.set(OperandFlag::Neg,
                    modifiers.has(OperandFlag::Neg) == modifiers.has(OperandFlag::Abs));
    } else if (def.opcode == G_FABS && takesAbsolute) {
      modifiers.set(OperandFlag::Abs);
    } else {
      break;
    }
    operand = def[1].with(modifiers);
  }
  if (info(opcode).format == Format::Vop3p && wanted.type != OperandType::Mixed &&
      has(opcode, OpcodeFlag::HasOpSelHi))
    // GFX11's dot products ignore op_sel.
    return packed && wanted.role != OperandRole::TiedInput && factsOf(opcode).elements == 2
               ? foldPackedHalves(operand, wanted.type)
               : operand.with(OperandFlag::OpSelHi);
  if (wanted.is16Bit() &&
      has(opcode,
          target_.atLeast(Generation::Gfx11) ? OpcodeFlag::HalfRegisters : OpcodeFlag::HasOpSel) &&
      !has(opcode, OpcodeFlag::Dot))
    return foldHighHalf(piece(operand)).with(operand.flags);
  return operand;
}

/// A fused operation gains nothing if one of its sources must first be moved to a VGPR.
bool Selector::fitsConstantBus(OperandList sources) const {
  ConstantBus bus(target_.constantBusLimit(), true);
  return std::ranges::all_of(sources, [&](Operand source) {
    Operand part = piece(source);
    return bankOf(part) == Bank::Vgpr || part.isNone() ||
           (part.isImmediate() && isInlineConstant(part.payload, OperandType::I32, target_)) ||
           bus.take(part);
  });
}

Value Selector::emit(Opcode opcode, OperandList sources, InstFlags flags) {
  if (!can(opcode)) {
    const OlderForm* form = std::ranges::find(kOlderForms, opcode, &OlderForm::opcode);
    if (form != std::end(kOlderForms))
      return form->swapsSources ? emit(form->older, {sources[1], sources[0]}, flags)
                                : emit(form->older, sources, flags);
  }
  SmallVector<Operand, 2> defs;
  for (const OperandInfo& def : operandInfo(opcode).first(info(opcode).defCount)) {
    OperandClass kind = def.operandClass;
    defs.push_back(newValue(def.dwords, kind == OperandClass::Vgpr       ? Bank::Vgpr
                                        : kind == OperandClass::LaneMask ? Bank::Vcc
                                                                         : Bank::Sgpr));
  }
  return emitInto(opcode, defs, sources, flags);
}

/// Before GFX10 only a 32-bit encoding takes a literal: as its first source, with a VGPR second.
bool Selector::shortenForLiteral(Opcode& opcode, std::span<Operand> sources) {
  if (info(opcode).variant != Variant::E64 || info(opcode).defCount != 1 || sources.empty() ||
      sources.size() > 2 || operandInfo(opcode)[0].operandClass != OperandClass::Vgpr)
    return false;
  std::span<const OperandInfo> wanted = operandInfo(opcode).subspan(1);
  auto isLiteral = [&](unsigned i) {
    if (wanted[i].dwords != 1 || wanted[i].operandClass != OperandClass::VectorSource)
      return false;
    Operand source = registerOrConstant(sources[i], wanted[i]);
    return source.isImmediate() && !isInlineConstant(source.payload, wanted[i].type, target_);
  };
  bool swaps = sources.size() == 2 && !isLiteral(0);
  Opcode wide = swaps ? info(opcode).commuted : opcode;
  if (!isLiteral(swaps ? 1 : 0) || wide == None || !hasShortForm(wide, target_) ||
      std::ranges::any_of(sources, [](Operand source) { return !source.flags.empty(); }) ||
      (sources.size() == 2 && bankOf(piece(sources[swaps ? 0 : 1])) != Bank::Vgpr))
    return false;
  if (swaps)
    std::swap(sources[0], sources[1]);
  opcode = info(wide).e32;
  return true;
}

/// The same for a multiply-add. Of two constants, the addend goes to a VGPR.
bool Selector::shortenMultiplyAdd(Opcode& opcode, std::span<Operand> sources) {
  bool isFused = opcode == V_FMA_F32_e64;
  if ((!isFused && opcode != V_MAD_F32_e64) || !can(isFused ? V_FMAAK_F32 : V_MADAK_F32))
    return false;
  Operand* literal = nullptr;
  for (Operand& source : sources) {
    Operand part = piece(source);
    bool isLiteral =
        part.isImmediate() && !isInlineConstant(part.payload, OperandType::F32, target_);
    if (!source.flags.empty() || (!isLiteral && bankOf(part) != Bank::Vgpr) ||
        (isLiteral && literal && &source != &sources[2]))
      return false;
    literal = isLiteral && !literal ? &source : literal;
  }
  if (!literal)
    return false;
  *literal = piece(*literal);
  if (literal == sources.data())
    std::swap(sources[0], sources[1]);
  opcode = literal == &sources[2] ? (isFused ? V_FMAAK_F32 : V_MADAK_F32)
                                  : (isFused ? V_FMAMK_F32 : V_MADMK_F32);
  return true;
}

Value Selector::emitInto(Opcode opcode, OperandList defs, OperandList sources, InstFlags flags) {
  if (!can(opcode))
    fail(builder_.location, "{}, which this operation needs",
         whyUnavailable(opcode, mnemonic(opcode), target_));
  // A sum that only M0 needs is computed there.
  if (opcode == S_MOV_B32 && defs[0] == physical(reg::kM0) && isGeneric(sources[0]) &&
      useCounts_[sources[0].value()] == 1 && isMadeBy(sources[0].value(), S_ADD_I32))
    if (const Inst& sum = function_.def(piece(sources[0]).value());
        sum.block == builder_.block && function_.optimizing())
      return emitInto(S_ADD_I32, defs, sum.uses());
  std::span<const OperandInfo> wanted = operandInfo(opcode).subspan(defs.size());
  SWELL_CHECK(wanted.size() == sources.size());
  bool isVector = has(opcode, OpcodeFlag::Valu);
  SmallVector<Operand> legal(sources);
  for (unsigned i = 0; isVector && i < legal.size(); ++i)
    if (wanted[i].operandClass < OperandClass::LaneMask)
      legal[i] = foldModifiers(legal[i], opcode, wanted[i]);
  bool takesLiteral = !isVector || target_.has(Feature::Vop3Literal);
  if (!takesLiteral && flags.empty() &&
      (shortenForLiteral(opcode, legal) || shortenMultiplyAdd(opcode, legal))) {
    takesLiteral = true;
    wanted = operandInfo(opcode).subspan(1);
  }
  bool isWideShift =
      opcode == V_LSHLREV_B64_e64 || opcode == V_LSHRREV_B64_e64 || opcode == V_ASHRREV_I64_e64;
  ConstantBus bus(!isVector     ? UINT32_MAX
                  : isWideShift ? 1
                                : target_.constantBusLimit(),
                  takesLiteral);
  if (has(opcode, OpcodeFlag::ReadsVcc))
    bus.take(physical(reg::kVccLo));

  // Lane masks have nowhere else to be, so they take the bus first.
  for (unsigned i = legal.size(); i-- > 0;)
    if (wanted[i].operandClass == OperandClass::LaneMask)
      bus.take(legal[i] = laneMask(legal[i]));

  for (unsigned i = 0; i < legal.size(); ++i) {
    Operand& source = legal[i];
    OperandClass kind = wanted[i].operandClass;
    if (kind >= OperandClass::LaneMask)
      continue;
    if (Operand held = wanted[i].role == OperandRole::Vaddr && source.isImmediate()
                           ? heldThroughLoop(source)
                           : Operand();
        !held.isNone())
      source = held;
    if (kind == OperandClass::Vgpr || kind == OperandClass::Sgpr) {
      source = inBank(source, kind == OperandClass::Vgpr ? Bank::Vgpr : Bank::Sgpr);
      continue;
    }
    Operand original = std::exchange(source, registerOrConstant(source, wanted[i]));
    if (bankOf(source) == Bank::Vgpr) {
      if (kind == OperandClass::ScalarSource)
        bus.take(source = inBank(source, Bank::Sgpr));
      continue;
    }
    if (source.isConstant() && isInlineConstant(constantBits(source), wanted[i].type, target_)) {
      if (source.payload == 0 || !misreadsInlineConstants(opcode, wanted[i].type))
        continue;
      source = inBank(source, Bank::Sgpr);
    }
    bool wasReadBack =
        kind == OperandClass::VectorSource && source.isValue() &&
        function_.def(source.value()).opcode == V_READFIRSTLANE_B32 &&
        isRecent(memoFor(source.withoutModifiers(), static_cast<uint64_t>(Bank::Vgpr)),
                 source.withoutModifiers(), static_cast<uint64_t>(Bank::Vgpr));
    if (!wasReadBack && bus.take(source))
      continue;
    Operand copied = wanted[i].dwords == 1 ? source : original;
    if (source.isConstant() &&
        (kind == OperandClass::ScalarSource || bus.take(physical(reg::kNone - i))))
      source = copied.isConstant() && wanted[i].dwords > 1
                   ? scalarConstant(copied.withoutModifiers().with(OperandFlag::OpSelHi),
                                    OperandList{piece(copied), piece(copied, 1)})
                         .with(copied.flags)
                   : inBank(copied, Bank::Sgpr);
    else if (Operand held = copied.isImmediate() && wanted[i].dwords == 1
                                ? heldThroughLoop(copied.withoutModifiers())
                                : Operand();
             !held.isNone())
      source = held.with(copied.flags);
    else
      source = inBank(copied, Bank::Vgpr);
  }
  if (keepsM0_ && (has(opcode, OpcodeFlag::BoundedByM0) || info(opcode).format == Format::Flat))
    legal.push_back(implicitUse(physical(reg::kM0)));
  last_ = &builder_.emit(opcode, defs, legal, flags);
  if (has(opcode, OpcodeFlag::WritesScc))
    inScc_ = {};
  return !defs.empty() && defs[0].isValue() ? defs[0].value() : Value();
}

Value Selector::emitEither(bool scalar, Opcode scalarOpcode, Opcode vectorOpcode, Operand a,
                           Operand b) {
  return emit(scalar ? scalarOpcode : vectorOpcode, {a, b});
}

} // namespace swell
