#include "select/regroup.h"

#include "select/bitwise.h"
#include "select/boolean.h"
#include "select/bytes.h"
#include "select/integer.h"
#include "select/memory.h"
#include "select/mixed_precision.h"
#include "select/source_modifiers.h"

#include <algorithm>

namespace swell::selection {

using enum Opcode;

void selectConstant(PieceMap& isel, const Inst& inst) {
  Type result = isel.type(inst.result());
  if (inst.opcode == G_IMPLICIT_DEF)
    return isel.defineAs(inst.result(), {});
  // The junk above a narrow constant is its sign, which makes more of them inline.
  int64_t bits = signExtend(*isel.constantOf(inst.result()), result.bits());
  isel.defineAs(inst.result(), {imm(bits), imm(bits >> 32)});
}

/// A boolean is a mask in VCC or EXEC, or if it is divergent in SGPRs. Elsewhere it is a number.
static void copyToRegister(Emitter& isel, Operand destination, Value source) {
  Register first = destination.reg();
  Bank bank = reg::isVector(first) ? Bank::Vgpr : Bank::Sgpr;
  if (first == reg::kScc) {
    // The compare must stay, though MIR may not show who reads it.
    isel.emit(S_CMP_LG_U32,
              {isel.type(source) == s1 ? bitOf(isel, source, false) : isel.piece(source), imm(0)},
              InstFlag::SideEffects);
    return;
  }
  Pieces parts = isel.pieces(source);
  if (isel.type(source) == s1) {
    bool isMask = bank == Bank::Sgpr && (isel.function.bank(source) == Bank::Vcc ||
                                         first == reg::kVccLo || first == reg::kExecLo);
    if (isMask && destination.dwords == isel.target.laneMaskDwords()) {
      isel.builder.emit(COPY, {destination}, {isel.laneMask(source)});
      return;
    }
    parts = {isMask ? isel.builder.emit(COPY,
                                        {isel.newValue(isel.target.laneMaskDwords(), Bank::Sgpr)},
                                        {isel.laneMask(source)})[0]
                    : bitOf(isel, source, false)};
    parts = isel.pieces(parts[0]);
    parts.resize(destination.dwords, imm(0));
  }
  isel.builder.emit(COPY, {destination}, {isel.tuple(parts, bank)});
}

static void copyFromRegister(Emitter& isel, Value result, Operand source) {
  Register first = source.reg();
  if (first == reg::kScc)
    return defineFromScc(isel, result);
  bool isMask =
      isel.type(result) == s1 && !reg::isVector(first) &&
      (isel.function.bank(result) == Bank::Vcc || first == reg::kVccLo || first == reg::kExecLo) &&
      source.dwords >= isel.target.laneMaskDwords();
  if (isMask)
    source.dwords = isel.target.laneMaskDwords();
  Value copy = isel.newValue(source.dwords, isMask                 ? Bank::Vcc
                                            : reg::isVector(first) ? Bank::Vgpr
                                                                   : Bank::Sgpr);
  bool isSpecial = !reg::isVector(first) && source.dwords <= 2 &&
                   (first >= reg::kVccLo || first == reg::kStackPointer);
  isel.builder.emit(!isSpecial           ? COPY
                    : source.dwords == 1 ? S_MOV_B32
                                         : S_MOV_B64,
                    {copy}, {source});
  if (isel.type(result) != s1 || isMask)
    return isel.define(result, copy);
  defineFromMask(
      isel, result,
      isel.emit(V_CMP_NE_U32_e64, {imm(0), extractBits(isel, isel.piece(copy), 0, 1, false)}));
}

/// For an instruction that is not generic, and may name generic values.
void keepInstruction(Emitter& isel, const Inst& inst) {
  constexpr unsigned kWidestTuple = 32;
  constexpr unsigned kWidestOddTuple = 12;
  std::span<const OperandInfo> wanted = operandInfo(inst.opcode);
  Pieces operands;
  SmallVector<std::array<Value, 2>, 2> results;
  for (unsigned i = 0; i < inst.operandCount; ++i) {
    Operand operand = inst[i];
    if (!operand.isValue()) {
      operands.push_back(operand);
      continue;
    }
    Value value = operand.value();
    Bank bank = isel.type(value) == s1 ? Bank::Vcc : isel.function.bank(value);
    if (i < wanted.size() && bank != Bank::Vcc && wanted[i].operandClass <= OperandClass::Sgpr)
      bank = wanted[i].operandClass == OperandClass::Vgpr ? Bank::Vgpr : Bank::Sgpr;
    if (i < inst.defCount || operand.has(OperandFlag::ImplicitDef)) {
      Value result = isel.newValue(isel.type(value).dwords(), bank);
      operands.push_back(Operand(result).with(operand.flags));
      results.push_back({value, result});
    } else if (bank == Bank::Vcc) {
      operands.push_back(isel.laneMask(value).with(operand.flags));
    } else {
      // An implicit use of more than a tuple holds becomes several.
      Pieces parts = isel.pieces(operand);
      for (std::span<const Operand> rest = parts; !rest.empty();) {
        size_t count = rest.size() <= kWidestOddTuple
                           ? rest.size()
                           : std::min<size_t>(std::bit_floor(rest.size()), kWidestTuple);
        operands.push_back(isel.tuple(rest.first(count), bank).with(operand.flags));
        rest = rest.subspan(count);
      }
    }
  }
  Inst& kept = isel.builder.emit(inst.opcode, std::span(operands).first(inst.defCount),
                                 std::span(operands).subspan(inst.defCount), inst.flags);
  kept.memory = inst.memory;
  for (auto [generic, result] : results) {
    isel.function.values[result].def = isel.function[isel.builder.block].insts.back();
    isel.define(generic, result);
  }
  if (inst.is(OpcodeFlag::WritesScc))
    isel.inScc = {};
}

void selectCopy(Emitter& isel, const Inst& inst) {
  if (inst[0].isRegister())
    return inst[1].isValue() ? copyToRegister(isel, inst[0], inst.source(0))
                             : keepInstruction(isel, inst);
  Value result = inst.result();
  if (inst[1].isRegister())
    return copyFromRegister(isel, result, inst[1]);
  Bank bank = isel.function.bank(result);
  Value source = inst.source(0);
  if (isel.type(source) == s1 && bank == Bank::Sgpr && !isel.isScalar(source)) {
    if (Operand active = activeLanes(isel, source);
        active == isel.piece(source) || !isel.last ||
        isel.last->opcode != isel.forWave(S_AND_B32, S_AND_B64) || (*isel.last)[0] != active)
      testMask(isel, active);
    return defineFromScc(isel, result);
  }
  if ((isel.type(source) == s1) != (isel.type(result) == s1)) {
    if (isel.type(result) == s1)
      return isel.define(
          result,
          inst.opcode == G_AMDGPU_COPY_VCC_SCC
              ? isel.laneMask(source)
              : isel.builder.emit(
                    isel.forWave(S_MOV_B32, S_MOV_B64), {isel.newValue(1, Bank::Vcc)},
                    {isel.inBank(inst[1].part(0, isel.target.laneMaskDwords()), Bank::Sgpr)})[0]);
    return isel.define(result, bitOf(isel, source, false));
  }
  // What leaves a divergent loop is copied inside it. Any other copy can wait for its users.
  bool mayLeaveLoop = inst.opcode == COPY && isel.loops.loopOf(isel.builder.block);
  if (mayLeaveLoop && isel.type(result) == s1 && bank != Bank::Sgpr) {
    // Control-flow lowering makes this copy keep the bits of lanes that have left the loop.
    isel.inScc = {};
    return isel.define(
        result, isel.builder.emit(COPY, {isel.newValue(1, Bank::Vcc)}, {isel.laneMask(source)})[0]);
  }
  Pieces parts = isel.pieces(inst[1]);
  for (Operand& part : parts) {
    if (inst.opcode == G_FREEZE && part.isNone())
      part = imm(0);
    else if (isel.type(result) != s1 && (mayLeaveLoop || bank == Bank::Sgpr) &&
             (part.isValue() || part.isRegister()) && isel.bankOf(part) != bank)
      part = isel.copyPiece(part, bank);
  }
  isel.defineAs(result, parts);
}

Operand shiftRight(Emitter& isel, Operand piece, unsigned amount) {
  if (amount == 0 || piece.isNone())
    return piece;
  if (piece.isImmediate())
    return imm(piece.immediate() >> amount);
  return isel.bankOf(piece) == Bank::Sgpr ? isel.emit(S_LSHR_B32, {piece, imm(amount)})
                                          : isel.emit(V_LSHRREV_B32_e64, {imm(amount), piece});
}

Operand extractBits(Emitter& isel, Operand piece, unsigned offset, unsigned width, bool isSigned) {
  if (piece.isNone() || piece.isImmediate()) {
    uint64_t bits = piece.payload >> offset & lowBits(width);
    return imm(isSigned ? signExtend(bits, width) : bits);
  }
  bool scalar = isel.bankOf(piece) == Bank::Sgpr;
  if (offset + width >= 32 && (!isSigned || offset == 0))
    return shiftRight(isel, piece, offset);
  if (offset + width >= 32)
    return scalar ? isel.emit(S_ASHR_I32, {piece, imm(offset)})
                  : isel.emit(V_ASHRREV_I32_e64, {imm(offset), piece});
  if (offset == 0 && !isSigned)
    return isel.emitEither(scalar, S_AND_B32, V_AND_B32_e64, imm(lowBits(width)), piece);
  if (!scalar)
    return isel.emit(isSigned ? V_BFE_I32_e64 : V_BFE_U32_e64, {piece, imm(offset), imm(width)});
  if (offset == 0 && (width == 8 || width == 16))
    return isel.emit(width == 8 ? S_SEXT_I32_I8 : S_SEXT_I32_I16, {piece});
  return isel.emit(isSigned ? S_BFE_I32 : S_BFE_U32, {piece, imm(width << 16 | offset)});
}

Operand extended(Emitter& isel, Value value, bool isSigned) {
  unsigned bits = isel.type(value).bits();
  const Inst* load = isel.match(value, G_LOAD);
  if (load && !isSigned && !isel.isScalar(value) && isel.function.memory(*load).bits <= bits)
    return isel.piece(value);
  Operand source = foldHighHalf(isel, isel.piece(value));
  return extractBits(isel, source.withoutModifiers(), source.has(OperandFlag::OpSel) ? 16 : 0, bits,
                     isSigned);
}

/// Two low halves in one dword.
Operand pack(Emitter& isel, Operand low, Operand high) {
  if (high.isNone())
    return low;
  if (!low.isValue() && !low.isRegister() && high.isImmediate())
    return imm((low.payload & 0xffff) | high.payload << 16);
  if (high == imm(0))
    return extractBits(isel, low, 0, 16, false);
  bool scalar = isel.bankOf(low) == Bank::Sgpr && isel.bankOf(high) == Bank::Sgpr;
  if (scalar && isel.can(S_PACK_LL_B32_B16))
    return isel.emit(S_PACK_LL_B32_B16, {low, high});
  if (scalar || !isel.can(V_PERM_B32_e64))
    return logicPiece(isel, G_OR, extractBits(isel, low, 0, 16, false),
                      high.isImmediate() ? imm(high.payload << 16)
                      : isel.bankOf(high) == Bank::Sgpr
                          ? isel.emit(S_LSHL_B32, {high, imm(16)})
                          : Operand(isel.emit(V_LSHLREV_B32_e64, {imm(16), high})));
  low = foldHighHalf(isel, low);
  high = foldHighHalf(isel, high);
  bool lowIsHigh = low.has(OperandFlag::OpSel);
  bool highIsHigh = high.has(OperandFlag::OpSel);
  low.flags = high.flags = {};
  if (highIsHigh && !lowIsHigh && (low == high || low.isNone()))
    return high;
  if (!highIsHigh && (low.isNone() || low == imm(0)))
    return isel.emit(V_LSHLREV_B32_e64, {imm(16), high});
  // A permute numbers the bytes of its second source from 0, and those of its first from 4.
  return isel.emit(
      V_PERM_B32_e64,
      {high, low, imm((highIsHigh ? 0x07060000 : 0x05040000) | (lowIsHigh ? 0x0302 : 0x0100))});
}

void selectMerge(Emitter& isel, const Inst& inst) {
  Value result = inst.result();
  Pieces parts;
  if (inst.opcode == G_INSERT) {
    unsigned offset = inst[3].immediate();
    if (offset % 32 != 0 || isel.type(inst.source(1)).bits() % 32 != 0)
      isel.cannotSelect(inst);
    parts = isel.pieces(inst[1]);
    Pieces inserted = isel.pieces(inst[2]);
    std::copy(inserted.begin(), inserted.end(), parts.begin() + offset / 32);
    return isel.defineAs(result, parts);
  }
  unsigned bits = isel.type(result).bits() / inst.uses().size();
  if (bits % 32 == 0)
    return isel.defineAs(result, inst.uses());
  if (bits != 16)
    isel.cannotSelect(inst);
  if (Value converted = inst.uses().size() == 2
                            ? matchConvertedPair(isel, inst.source(0), inst.source(1))
                            : Value())
    return isel.define(result, converted);
  if (Operand permuted = inst.uses().size() == 2 ? matchPermute(isel, inst) : Operand();
      !permuted.isNone())
    return isel.define(result, permuted);
  for (unsigned i = 1; i < inst.operandCount; i += 2)
    parts.push_back(pack(isel, isel.piece(inst[i]),
                         i + 1 < inst.operandCount ? isel.piece(inst[i + 1]) : Operand()));
  isel.defineAs(result, parts);
}

void selectUnmerge(Emitter& isel, const Inst& inst) {
  Operand source = inst.source(0);
  unsigned bits = isel.type(inst.result()).bits();
  unsigned offset = inst.opcode == G_EXTRACT ? inst[2].immediate() : 0;
  if (inst.defCount == 2 && bits == 32 && isel.useCounts[inst.result()] == 0)
    for (Opcode opcode : {G_AMDGPU_MAD_U64_U32, G_AMDGPU_MAD_I64_I32})
      if (const Inst* product = isel.matchOnlyUse(inst.source(0), opcode);
          product && isel.function.isConstant(product->source(2), 0))
        return isel.define(inst.result(1), multiplyHigh(isel, (*product)[2], (*product)[3],
                                                        opcode == G_AMDGPU_MAD_I64_I32));
  for (Operand def : inst.defs()) {
    if (bits == 1 || (offset % 32 != 0 && offset % 32 + bits > 32))
      isel.cannotSelect(inst);
    if (isel.useCounts[def.value()] > 0)
      isel.define(def.value(),
                  offset % 32 == 0
                      ? source.part(offset / 32, divideRoundingUp(bits, 32))
                      : shiftRight(isel, isel.piece(source, offset / 32), offset % 32));
    offset += bits;
  }
}

void selectTruncate(Emitter& isel, const Inst& inst) {
  Value result = inst.result();
  Value source = inst.source(0);
  if (isel.type(result) == v2s16 && isel.type(source) == v2s32)
    return isel.define(result, pack(isel, isel.piece(source, 0), isel.piece(source, 1)));
  if (isel.type(result).isVector())
    isel.cannotSelect(inst);
  if (isel.type(result) != s1)
    return isel.define(result, source);
  if (isel.isScalar(result)) {
    if (source == isel.inScc)
      return defineFromScc(isel, result);
    isel.emit(S_BITCMP1_B32, {isel.piece(source), imm(0)});
    return defineFromScc(isel, result);
  }
  Operand bit = isel.type(source) == s32 && isel.known[source].maximum() <= 1
                    ? isel.piece(source)
                    : extractBits(isel, isel.piece(source), 0, 1, false);
  isel.define(result, isel.emit(V_CMP_NE_U32_e64, {imm(0), bit}));
}

void selectExtend(Emitter& isel, const Inst& inst) {
  Value result = inst.result();
  Value source = inst.source(0);
  bool isSigned = inst.opcode == G_SEXT || inst.opcode == G_SEXT_INREG;
  unsigned bits = inst.opcode == G_SEXT_INREG ? inst[2].immediate() : isel.type(source).bits();
  if (isel.type(result).isVector())
    isel.cannotSelect(inst);
  Pieces parts = isel.pieces(source);
  parts.resize(divideRoundingUp(bits, 32));
  if (isel.type(source) == s1) {
    parts[0] = bitOf(isel, source, isSigned);
  } else if (bits % 32 != 0 && inst.opcode != G_ANYEXT &&
             !(isSigned && foldSignIntoLoad(isel, source, bits))) {
    const Inst* shift =
        bits < 32 && isel.type(source) == s32 ? isel.matchOnlyUse(source, G_LSHR) : nullptr;
    uint64_t offset = shift ? isel.constantOf(shift->source(1)).value_or(32) : 32;
    if (offset + bits <= 32)
      parts[0] = extractBits(isel, isel.piece(shift->source(0)), offset, bits, isSigned);
    else
      parts.back() = bits == isel.type(source).bits() && bits < 32
                         ? extended(isel, source, isSigned)
                         : extractBits(isel, parts.back(), 0, bits % 32, isSigned);
  }
  if (parts.size() < isel.type(result).dwords() && inst.opcode != G_ANYEXT)
    parts.resize(isel.type(result).dwords(), !isSigned ? imm(0)
                                             : bits == 1
                                                 ? parts[0]
                                                 : extractBits(isel, parts.back(), 31, 1, true));
  isel.defineAs(result, parts);
}

} // namespace swell::selection
