#include "select/mixed_precision.h"

#include "select/source_modifiers.h"
#include "target/inline_constants.h"

namespace swell::selection {
namespace {

using enum Opcode;

constexpr Operand kSingleOne = imm(0x3f800000);
/// The addend that leaves every product as it is. With +0, a product of -0 would lose its sign.
constexpr Operand kNegativeZero = imm(0).with(OperandFlag::Neg);

} // namespace

bool canMixPrecisions(const GenericView& isel) {
  const FloatMode& mode = isel.function.info.mode;
  return isel.can(V_FMA_MIX_F32) && isel.function.optimizing() &&
         mode.denormals16And64.keepsAll() &&
         (mode.denormals32.keepsAll() || mode.denormals32.flushesAll());
}

/// The extension of a half in a VGPR, if that is what an f32 or its negation is.
const Inst* matchWidenedHalf(const PieceMap& isel, Operand source) {
  if (const Inst* negation = isel.isGeneric(source) ? isel.match(source.value(), G_FNEG) : nullptr)
    source = (*negation)[1];
  const Inst* extension = isel.isGeneric(source) ? isel.match(source.value(), G_FPEXT) : nullptr;
  return extension && isel.type(extension->source(0)) == s16 &&
                 !isel.isScalar(extension->result()) &&
                 isel.piece(extension->source(0)).isValue() &&
                 extension->block == isel.builder.block
             ? extension
             : nullptr;
}

/// `kept` is the dword whose other half a 16-bit result leaves alone.
Value emitMixed(Emitter& isel, Opcode opcode, std::array<Operand, 3> terms, Operand kept) {
  SmallVector<Operand, 4> sources;
  for (Operand term : terms) {
    while (const Inst* negation =
               isel.isGeneric(term) ? isel.match(term.value(), G_FNEG) : nullptr) {
      term.payload = negation->source(0).index;
      term.flags.toggle(OperandFlag::Neg);
    }
    if (const Inst* extension = matchWidenedHalf(isel, term))
      term = foldHighHalf(isel, isel.piece(extension->source(0)))
                 .with(term.flags | OperandFlag::OpSelHi);
    // Whether a literal is read as f16 or f32 differs between processors.
    else if (Operand constant = isel.piece(term);
             constant.isImmediate() &&
             !isInlineConstant(constant.payload, OperandType::F32, isel.target))
      term = isel.inBank(constant, Bank::Sgpr).with(term.flags);
    sources.push_back(term);
  }
  if (opcode != V_FMA_MIX_F32)
    sources.push_back(kept.isNone() ? isel.copyPiece(kept, Bank::Vgpr) : kept);
  return isel.emit(opcode, sources);
}

/// A sum or a product with a half that nothing else needs as an f32.
Value matchMixedArithmetic(Emitter& isel, Opcode opcode, Operand a, Operand b) {
  auto savesConversion = [&](Operand source) {
    const Inst* extension = matchWidenedHalf(isel, source);
    return extension && isel.useCounts[extension->result()] == 1 &&
           isel.useCounts[source.value()] == 1;
  };
  if ((!savesConversion(a) && !savesConversion(b)) || !canMixPrecisions(isel))
    return {};
  return emitMixed(isel, V_FMA_MIX_F32,
                   opcode == G_FMUL ? std::array{a, b, kNegativeZero}
                                    : std::array{a, kSingleOne, b});
}

/// The terms of an f32 as a multiply-add, if only a conversion to f16 uses it.
std::optional<std::array<Operand, 3>> matchMixedTerms(const GenericView& isel, Value single) {
  if (isel.isScalar(single))
    return std::nullopt;
  if (const Inst* sum = isel.matchOnlyUse(single, G_FMA))
    return std::array{(*sum)[1], (*sum)[2], (*sum)[3]};
  if (const Inst* product = isel.matchOnlyUse(single, G_FMUL))
    return std::array{(*product)[1], (*product)[2], kNegativeZero};
  return std::nullopt;
}

/// The f32 that `GenericBuilder::roundToBFloat` rounds, if this holds the result in its high half.
static Value matchRoundedBFloat(const GenericView& isel, Value bits) {
  const Inst* choice = isel.can(V_CVT_PK_BF16_F32_e64) ? isel.match(bits, G_SELECT) : nullptr;
  const Inst* quiet = choice ? isel.match(choice->source(1), G_FCANONICALIZE) : nullptr;
  if (!quiet || isel.type(bits) != s32 || isel.isScalar(bits) ||
      !isel.function.info.mode.denormals32.keepsAll())
    return {};
  auto without = [&](Value value, Opcode opcode, uint32_t constant) {
    const Inst* def = value ? isel.match(value, opcode) : nullptr;
    return def && isel.constantOf(def->source(1)) == constant ? def->source(0) : Value();
  };
  Value single = quiet->source(0);
  const Inst* test = isel.match(choice->source(0), G_FCMP);
  Value biased = without(choice->source(2), G_ADD, 0x7fff);
  const Inst* sum = biased ? isel.match(biased, G_ADD) : nullptr;
  bool rounds = test && (*test)[1].predicate() == Predicate::Uno && test->source(1) == single &&
                test->source(2) == single && sum && sum->source(0) == single &&
                without(without(sum->source(1), G_AND, 1), G_LSHR, 16) == single;
  return rounds ? single : Value();
}

/// An `or` that packs two results of conversions.
Value matchJoinedConversions(Emitter& isel, const Inst& inst) {
  auto halfUnder = [&](Value value, Opcode opcode, uint32_t constant) {
    const Inst* def = isel.matchOnlyUse(value, opcode);
    const Inst* extension = def && isel.constantOf(def->source(1)) == constant
                                ? isel.matchOnlyUse(def->source(0), G_ANYEXT)
                                : nullptr;
    return extension && isel.type(extension->source(0)) == s16 ? extension->source(0) : Value();
  };
  for (unsigned i = 0; i < 2 && isel.type(inst.result()) == s32; ++i) {
    Value low = inst.source(i);
    Value high = inst.source(1 - i);
    if (Value half = halfUnder(high, G_SHL, 16); half && halfUnder(low, G_AND, 0xffff))
      return matchConvertedPair(isel, halfUnder(low, G_AND, 0xffff), half);
    if (!isel.isMadeBy(low, V_CVT_PK_BF16_F32_e64) || !isel.isMadeBy(high, V_CVT_PK_BF16_F32_e64))
      continue;
    const Inst& first = isel.function.def(isel.piece(low).value());
    const Inst& second = isel.function.def(isel.piece(high).value());
    if (first[2] == imm(0) && second[1] == imm(0) && first.block == isel.builder.block &&
        second.block == first.block)
      return isel.emit(first.opcode, {first[1], second[2]});
  }
  return {};
}

/// A shift or a mask that keeps only such a high half.
Value matchBFloatConversion(Emitter& isel, const Inst& inst) {
  bool shifts = inst.opcode == G_LSHR;
  if (!isel.can(V_CVT_PK_BF16_F32_e64) || (!shifts && inst.opcode != G_AND) ||
      isel.constantOf(inst.source(1)) != (shifts ? 16 : 0xffff0000))
    return {};
  Value single = matchRoundedBFloat(isel, inst.source(0));
  if (!single)
    return {};
  return shifts ? isel.emit(V_CVT_PK_BF16_F32_e64, {single, imm(0)})
                : isel.emit(V_CVT_PK_BF16_F32_e64, {imm(0), single});
}

/// Two halves in one dword, where the conversion that made the high one can put it there.
Value matchConvertedPair(Emitter& isel, Value low, Value high) {
  if (isel.isScalar(high) || !isel.piece(low).isValue() || !isel.piece(high).isValue() ||
      !isel.function.optimizing())
    return {};
  const Inst& first = isel.function.def(isel.piece(low).value());
  const Inst& second = isel.function.def(isel.piece(high).value());
  if (first.opcode == V_CVT_PK_BF16_F32_e64 && second.opcode == first.opcode &&
      first.block == isel.builder.block && second.block == first.block)
    return isel.emit(first.opcode, {first[1], second[1]});

  auto narrowed = [&](Value half) {
    const Inst* conversion = isel.matchOnlyUse(half, G_FPTRUNC);
    return conversion && isel.type(conversion->source(0)) == s32 ? conversion->source(0) : Value();
  };
  Value single = narrowed(high);
  if (!single)
    return {};
  if (narrowed(low) && isel.can(V_CVT_PK_F16_F32_e64) && !isel.isMadeBy(high, V_FMA_MIXLO_F16))
    return isel.emit(V_CVT_PK_F16_F32_e64, {narrowed(low), single});
  if (!canMixPrecisions(isel) || isel.useCounts[low] != 1)
    return {};
  return emitMixed(isel, V_FMA_MIXHI_F16,
                   matchMixedTerms(isel, single)
                       .value_or(std::array<Operand, 3>{single, kSingleOne, kNegativeZero}),
                   isel.piece(low));
}

} // namespace swell::selection
