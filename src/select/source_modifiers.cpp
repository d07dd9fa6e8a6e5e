#include "select/source_modifiers.h"

#include "target/inline_constants.h"
#include "target/opcode_facts.h"

#include <algorithm>

namespace swell::selection {

using enum Opcode;

namespace {

bool isFloat(OperandType type) {
  return type == OperandType::F16 || type == OperandType::F32 || type == OperandType::F64 ||
         type == OperandType::V2F16;
}

bool isPacked(OperandType type) {
  return type == OperandType::V2F16 || type == OperandType::V2I16 || type == OperandType::V2BF16;
}

} // namespace

/// A piece that is another's high half shifted down, as that other one with OpSel.
Operand foldHighHalf(const PieceMap& isel, Operand piece) {
  if (!piece.isValue())
    return piece;
  const Inst& def = isel.function.def(piece.value());
  if (def.block == isel.builder.block && def.opcode == V_LSHRREV_B32_e64 && def[1] == imm(16) &&
      isel.bankOf(def[2]) == Bank::Vgpr)
    return def[2].with(OperandFlag::OpSel);
  return piece;
}

static Operand foldPackedHalves(PieceMap& isel, Operand operand, OperandType operandType) {
  Operand whole = isel.piece(operand);
  if (whole.isImmediate() && whole.payload >> 16 == (whole.payload & 0xffff)) {
    for (Operand half : {imm(whole.payload & 0xffff), imm(signExtend(whole.payload, 16))})
      if (isInlineConstant(half.payload, operandType))
        return half.with(operand.flags);
  }
  const Inst* vector = isel.isGeneric(operand) && operand.dwords == 0
                           ? isel.match(operand.value(), G_BUILD_VECTOR)
                           : nullptr;
  if (vector && whole.isValue()) {
    Operand low = foldHighHalf(isel, isel.piece(vector->source(0)));
    Operand high = foldHighHalf(isel, isel.piece(vector->source(1)));
    if (low.isValue() && low.withoutModifiers() == high.withoutModifiers()) {
      low.flags.set(OperandFlag::OpSelHi, high.has(OperandFlag::OpSel));
      return low.with(operand.flags);
    }
  }
  return operand.with(OperandFlag::OpSelHi);
}

/// Each lane of a packed f32 instruction reads either dword of a pair of registers, or a constant
/// that both share.
static Operand foldPackedDwords(OperandFormer& isel, Operand operand) {
  Operand::Modifiers modifiers = operand.flags;
  std::array<Operand, 2> lanes = {isel.piece(operand), isel.piece(operand, 1)};
  if (const Inst* vector =
          isel.isGeneric(operand) ? isel.match(operand.value(), G_BUILD_VECTOR) : nullptr) {
    for (unsigned i = 0; i < 2; ++i) {
      if (const Inst* negation = isel.match(vector->source(i), G_FNEG)) {
        lanes[i] = isel.piece((*negation)[1]);
        modifiers.toggle(i == 0 ? OperandFlag::Neg : OperandFlag::Abs);
      }
    }
  }
  auto& [low, high] = lanes;
  if (low.isNone() || high.isNone())
    low = high = !low.isNone() ? low : !high.isNone() ? high : imm(0);
  if (low == high && low.isImmediate() &&
      isInlineConstant(low.payload, OperandType::F32, isel.target))
    return low.with(modifiers);
  if (low.isValue() && high.isValue() && low.value() == high.value() &&
      low.offset / 2 == high.offset / 2 &&
      low.offset / 2 * 2u + 2 <= isel.function.dwords(low.value())) {
    modifiers.set(OperandFlag::OpSel, low.offset % 2 != 0);
    modifiers.set(OperandFlag::OpSelHi, high.offset % 2 != 0);
    Operand first = Operand(low.value()).part(low.offset / 2 * 2);
    return isel.tuple(OperandList{first, first.part(1)}, isel.bankOf(low)).with(modifiers);
  }
  Bank bank = std::max(isel.bankOf(low), isel.bankOf(high));
  if (low != high && lanes[0] == isel.piece(operand) && lanes[1] == isel.piece(operand, 1))
    return isel.inBank(operand.withoutModifiers(), bank).with(modifiers | OperandFlag::OpSelHi);
  if (low != high)
    return isel.tuple(lanes, bank).with(modifiers | OperandFlag::OpSelHi);
  if (low.isImmediate())
    return isel.scalarConstant(low.with(OperandFlag::OpSel), OperandList{low, Operand()})
        .with(modifiers);
  constexpr uint64_t kDetail = ~uint64_t{1};
  return isel.reuse(low, kDetail, [&] { return isel.tuple(OperandList{low, Operand()}, bank); })
      .with(modifiers);
}

Operand foldModifiers(OperandFormer& isel, Operand operand, Opcode opcode,
                      const OperandInfo& wanted) {
  if (wanted.type == OperandType::V2F32)
    return foldPackedDwords(isel, operand);
  bool packed = isPacked(wanted.type);
  // A select takes the modifiers of a 32-bit float too.
  bool takesSign = wanted.takesModifiers && (isFloat(wanted.type) || opcode == V_CNDMASK_B32_e64);
  // The encoding of a second result takes the place of the bits for absolute values.
  bool takesAbsolute = !packed && info(opcode).defCount < 2;
  while (takesSign && isel.isGeneric(operand) && operand.dwords == 0) {
    const Inst& def = isel.function.def(operand.value());
    Type source = isel.type(operand.value());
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
               ? foldPackedHalves(isel, operand, wanted.type)
               : operand.with(OperandFlag::OpSelHi);
  if (wanted.is16Bit() &&
      has(opcode, isel.target.atLeast(Generation::Gfx11) ? OpcodeFlag::HalfRegisters
                                                         : OpcodeFlag::HasOpSel) &&
      !has(opcode, OpcodeFlag::Dot))
    return foldHighHalf(isel, isel.piece(operand)).with(operand.flags);
  return operand;
}

} // namespace swell::selection
