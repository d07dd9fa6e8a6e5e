#include "select/emitter.h"

#include "select/source_modifiers.h"
#include "target/inline_constants.h"

#include <algorithm>

namespace swell::selection {

using enum Opcode;

namespace {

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

Emitter::Emitter(Function& function) : OperandFormer(function) {
  auto mayReachLds = [&](InstId id) {
    const Inst& inst = function[id];
    return inst.memory && inst.opcode != G_FENCE &&
           (function.memory(inst).space == AddressSpace::Local ||
            function.memory(inst).space == AddressSpace::Flat);
  };
  keepsM0 = target.has(Feature::LdsNeedsM0) &&
            std::ranges::any_of(function.blocks, [&](const Block& block) {
              return std::ranges::any_of(block.insts, mayReachLds);
            });
}

Operand Emitter::laneMask(Operand operand) {
  if (isGeneric(operand) && type(operand.value()) != s1)
    return emit(V_CMP_NE_U32_e64, {imm(0), piece(operand)});
  Operand mask = operand.isRegister() || !isGeneric(operand) ? operand : piece(operand);
  if (mask.isValue() || mask.isRegister())
    return mask;
  return builder.emit(forWave(S_MOV_B32, S_MOV_B64), {newValue(1, Bank::Vcc)},
                      {mask.isNone() ? imm(0) : mask})[0];
}

/// A fused operation gains nothing if one of its sources must first be moved to a VGPR.
bool Emitter::fitsConstantBus(OperandList sources) const {
  ConstantBus bus(target.constantBusLimit(), true);
  return std::ranges::all_of(sources, [&](Operand source) {
    Operand part = piece(source);
    return bankOf(part) == Bank::Vgpr || part.isNone() ||
           (part.isImmediate() && isInlineConstant(part.payload, OperandType::I32, target)) ||
           bus.take(part);
  });
}

Value Emitter::emit(Opcode opcode, OperandList sources, InstFlags flags) {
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
bool Emitter::shortenForLiteral(Opcode& opcode, std::span<Operand> sources) {
  if (info(opcode).variant != Variant::E64 || info(opcode).defCount != 1 || sources.empty() ||
      sources.size() > 2 || operandInfo(opcode)[0].operandClass != OperandClass::Vgpr)
    return false;
  std::span<const OperandInfo> wanted = operandInfo(opcode).subspan(1);
  auto isLiteral = [&](unsigned i) {
    if (wanted[i].dwords != 1 || wanted[i].operandClass != OperandClass::VectorSource)
      return false;
    Operand source = registerOrConstant(sources[i], wanted[i]);
    return source.isImmediate() && !isInlineConstant(source.payload, wanted[i].type, target);
  };
  bool swaps = sources.size() == 2 && !isLiteral(0);
  Opcode wide = swaps ? info(opcode).commuted : opcode;
  if (!isLiteral(swaps ? 1 : 0) || wide == None || !hasShortForm(wide, target) ||
      std::ranges::any_of(sources, [](Operand source) { return !source.flags.empty(); }) ||
      (sources.size() == 2 && bankOf(piece(sources[swaps ? 0 : 1])) != Bank::Vgpr))
    return false;
  if (swaps)
    std::swap(sources[0], sources[1]);
  opcode = info(wide).e32;
  return true;
}

/// The same for a multiply-add. Of two constants, the addend goes to a VGPR.
bool Emitter::shortenMultiplyAdd(Opcode& opcode, std::span<Operand> sources) {
  bool isFused = opcode == V_FMA_F32_e64;
  if ((!isFused && opcode != V_MAD_F32_e64) || !can(isFused ? V_FMAAK_F32 : V_MADAK_F32))
    return false;
  Operand* literal = nullptr;
  for (Operand& source : sources) {
    Operand part = piece(source);
    bool isLiteral =
        part.isImmediate() && !isInlineConstant(part.payload, OperandType::F32, target);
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

Value Emitter::emitInto(Opcode opcode, OperandList defs, OperandList sources, InstFlags flags) {
  if (!can(opcode))
    fail(builder.location, "{}, which this operation needs",
         whyUnavailable(opcode, mnemonic(opcode), target));
  // A sum that only M0 needs is computed there.
  if (opcode == S_MOV_B32 && defs[0] == physical(reg::kM0) && isGeneric(sources[0]) &&
      useCounts[sources[0].value()] == 1 && isMadeBy(sources[0].value(), S_ADD_I32))
    if (const Inst& sum = function.def(piece(sources[0]).value());
        sum.block == builder.block && function.optimizing())
      return emitInto(S_ADD_I32, defs, sum.uses());
  std::span<const OperandInfo> wanted = operandInfo(opcode).subspan(defs.size());
  SWELL_CHECK(wanted.size() == sources.size());
  bool isVector = has(opcode, OpcodeFlag::Valu);
  SmallVector<Operand> legal(sources);
  for (unsigned i = 0; isVector && i < legal.size(); ++i)
    if (wanted[i].operandClass < OperandClass::LaneMask)
      legal[i] = foldModifiers(*this, legal[i], opcode, wanted[i]);
  bool takesLiteral = !isVector || target.has(Feature::Vop3Literal);
  if (!takesLiteral && flags.empty() &&
      (shortenForLiteral(opcode, legal) || shortenMultiplyAdd(opcode, legal))) {
    takesLiteral = true;
    wanted = operandInfo(opcode).subspan(1);
  }
  bool isWideShift =
      opcode == V_LSHLREV_B64_e64 || opcode == V_LSHRREV_B64_e64 || opcode == V_ASHRREV_I64_e64;
  ConstantBus bus(!isVector     ? UINT32_MAX
                  : isWideShift ? 1
                                : target.constantBusLimit(),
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
    if (source.isConstant() && isInlineConstant(wideBitsOf(source), wanted[i].type, target)) {
      if (source.payload == 0 || !misreadsInlineConstants(opcode, wanted[i].type))
        continue;
      source = inBank(source, Bank::Sgpr);
    }
    if ((kind != OperandClass::VectorSource || !wasJustReadBack(source)) && bus.take(source))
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
  if (keepsM0 && (has(opcode, OpcodeFlag::BoundedByM0) || info(opcode).format == Format::Flat))
    legal.push_back(implicitUse(physical(reg::kM0)));
  last = &builder.emit(opcode, defs, legal, flags);
  if (has(opcode, OpcodeFlag::WritesScc))
    inScc = {};
  return !defs.empty() && defs[0].isValue() ? defs[0].value() : Value();
}

Value Emitter::emitEither(bool scalar, Opcode scalarOpcode, Opcode vectorOpcode, Operand a,
                          Operand b) {
  return emit(scalar ? scalarOpcode : vectorOpcode, {a, b});
}

} // namespace swell::selection
