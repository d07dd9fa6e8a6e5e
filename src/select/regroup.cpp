// Selects what only moves bits about: copies, constants, merges, extensions and vector elements.
#include "select/selector.h"

#include <algorithm>

namespace swell {

using enum Opcode;

void Selector::selectConstant(const Inst& inst) {
  Type result = type(inst.result());
  if (inst.opcode == G_IMPLICIT_DEF)
    return defineAs(inst.result(), {});
  // The junk above a narrow constant is its sign, which makes more of them inline.
  int64_t bits = signExtend(*constantOf(inst.result()), result.bits());
  defineAs(inst.result(), {imm(bits), imm(bits >> 32)});
}

/// A boolean is a mask in VCC or EXEC, or if it is divergent in SGPRs. Elsewhere it is a number.
void Selector::copyToRegister(Operand destination, Value source) {
  Register first = destination.reg();
  Bank bank = reg::isVector(first) ? Bank::Vgpr : Bank::Sgpr;
  if (first == reg::kScc) {
    // The compare must stay, though MIR may not show who reads it.
    emit(S_CMP_LG_U32, {type(source) == s1 ? bitOf(source, false) : piece(source), imm(0)},
         InstFlag::SideEffects);
    return;
  }
  Pieces parts = pieces(source);
  if (type(source) == s1) {
    bool isMask = bank == Bank::Sgpr && (function_.bank(source) == Bank::Vcc ||
                                         first == reg::kVccLo || first == reg::kExecLo);
    if (isMask && destination.dwords == target_.laneMaskDwords()) {
      builder_.emit(COPY, {destination}, {laneMask(source)});
      return;
    }
    parts = {isMask ? builder_.emit(COPY, {newValue(target_.laneMaskDwords(), Bank::Sgpr)},
                                    {laneMask(source)})[0]
                    : bitOf(source, false)};
    parts = pieces(parts[0]);
    parts.resize(destination.dwords, imm(0));
  }
  builder_.emit(COPY, {destination}, {tuple(parts, bank)});
}

void Selector::copyFromRegister(Value result, Operand source) {
  Register first = source.reg();
  if (first == reg::kScc)
    return defineFromScc(result);
  bool isMask =
      type(result) == s1 && !reg::isVector(first) &&
      (function_.bank(result) == Bank::Vcc || first == reg::kVccLo || first == reg::kExecLo) &&
      source.dwords >= target_.laneMaskDwords();
  if (isMask)
    source.dwords = target_.laneMaskDwords();
  Value copy = newValue(source.dwords, isMask                 ? Bank::Vcc
                                       : reg::isVector(first) ? Bank::Vgpr
                                                              : Bank::Sgpr);
  bool isSpecial = !reg::isVector(first) && source.dwords <= 2 &&
                   (first >= reg::kVccLo || first == reg::kStackPointer);
  builder_.emit(!isSpecial ? COPY : source.dwords == 1 ? S_MOV_B32 : S_MOV_B64, {copy}, {source});
  if (type(result) != s1 || isMask)
    return define(result, copy);
  defineFromMask(result, emit(V_CMP_NE_U32_e64, {imm(0), extractBits(piece(copy), 0, 1, false)}));
}

void Selector::selectCopy(const Inst& inst) {
  if (inst[0].isRegister())
    return inst[1].isValue() ? copyToRegister(inst[0], inst.source(0)) : keepInstruction(inst);
  Value result = inst.result();
  if (inst[1].isRegister())
    return copyFromRegister(result, inst[1]);
  Bank bank = function_.bank(result);
  Value source = inst.source(0);
  if (type(source) == s1 && bank == Bank::Sgpr && !isScalar(source)) {
    if (Operand active = activeLanes(source); active == piece(source) || !last_ ||
                                              last_->opcode != forWave(S_AND_B32, S_AND_B64) ||
                                              (*last_)[0] != active)
      testMask(active);
    return defineFromScc(result);
  }
  if ((type(source) == s1) != (type(result) == s1)) {
    if (type(result) == s1)
      return define(
          result,
          inst.opcode == G_AMDGPU_COPY_VCC_SCC
              ? laneMask(source)
              : builder_.emit(forWave(S_MOV_B32, S_MOV_B64), {newValue(1, Bank::Vcc)},
                              {inBank(inst[1].part(0, target_.laneMaskDwords()), Bank::Sgpr)})[0]);
    return define(result, bitOf(source, false));
  }
  // What leaves a divergent loop is copied inside it. Any other copy can wait for its users.
  bool mayLeaveLoop = inst.opcode == COPY && loops_.loopOf(builder_.block);
  if (mayLeaveLoop && type(result) == s1 && bank != Bank::Sgpr) {
    // Control-flow lowering makes this copy keep the bits of lanes that have left the loop.
    inScc_ = {};
    return define(result, builder_.emit(COPY, {newValue(1, Bank::Vcc)}, {laneMask(source)})[0]);
  }
  Pieces parts = pieces(inst[1]);
  for (Operand& part : parts) {
    if (inst.opcode == G_FREEZE && part.isNone())
      part = imm(0);
    else if (type(result) != s1 && (mayLeaveLoop || bank == Bank::Sgpr) &&
             (part.isValue() || part.isRegister()) && bankOf(part) != bank)
      part = copyPiece(part, bank);
  }
  defineAs(result, parts);
}

Operand Selector::shiftRight(Operand piece, unsigned amount) {
  if (amount == 0 || piece.isNone())
    return piece;
  if (piece.isImmediate())
    return imm(piece.immediate() >> amount);
  return bankOf(piece) == Bank::Sgpr ? emit(S_LSHR_B32, {piece, imm(amount)})
                                     : emit(V_LSHRREV_B32_e64, {imm(amount), piece});
}

Operand Selector::extractBits(Operand piece, unsigned offset, unsigned width, bool isSigned) {
  if (piece.isNone() || piece.isImmediate()) {
    uint64_t bits = piece.payload >> offset & lowBits(width);
    return imm(isSigned ? signExtend(bits, width) : bits);
  }
  bool scalar = bankOf(piece) == Bank::Sgpr;
  if (offset + width >= 32 && (!isSigned || offset == 0))
    return shiftRight(piece, offset);
  if (offset + width >= 32)
    return scalar ? emit(S_ASHR_I32, {piece, imm(offset)})
                  : emit(V_ASHRREV_I32_e64, {imm(offset), piece});
  if (offset == 0 && !isSigned)
    return emitEither(scalar, S_AND_B32, V_AND_B32_e64, imm(lowBits(width)), piece);
  if (!scalar)
    return emit(isSigned ? V_BFE_I32_e64 : V_BFE_U32_e64, {piece, imm(offset), imm(width)});
  if (offset == 0 && (width == 8 || width == 16))
    return emit(width == 8 ? S_SEXT_I32_I8 : S_SEXT_I32_I16, {piece});
  return emit(isSigned ? S_BFE_I32 : S_BFE_U32, {piece, imm(width << 16 | offset)});
}

Operand Selector::extended(Value value, bool isSigned) {
  unsigned bits = type(value).bits();
  const Inst* load = match(value, G_LOAD);
  if (load && !isSigned && !isScalar(value) && function_.memory(*load).bits <= bits)
    return piece(value);
  Operand source = foldHighHalf(piece(value));
  return extractBits(source.withoutModifiers(), source.has(OperandFlag::OpSel) ? 16 : 0, bits,
                     isSigned);
}

/// Two low halves in one dword.
Operand Selector::pack(Operand low, Operand high) {
  if (high.isNone())
    return low;
  if (!low.isValue() && !low.isRegister() && high.isImmediate())
    return imm((low.payload & 0xffff) | high.payload << 16);
  if (high == imm(0))
    return extractBits(low, 0, 16, false);
  bool scalar = bankOf(low) == Bank::Sgpr && bankOf(high) == Bank::Sgpr;
  if (scalar && can(S_PACK_LL_B32_B16))
    return emit(S_PACK_LL_B32_B16, {low, high});
  if (scalar || !can(V_PERM_B32_e64))
    return logicPiece(G_OR, extractBits(low, 0, 16, false),
                      high.isImmediate() ? imm(high.payload << 16)
                      : bankOf(high) == Bank::Sgpr
                          ? emit(S_LSHL_B32, {high, imm(16)})
                          : Operand(emit(V_LSHLREV_B32_e64, {imm(16), high})));
  low = foldHighHalf(low);
  high = foldHighHalf(high);
  bool lowIsHigh = low.has(OperandFlag::OpSel);
  bool highIsHigh = high.has(OperandFlag::OpSel);
  low.flags = high.flags = {};
  if (highIsHigh && !lowIsHigh && (low == high || low.isNone()))
    return high;
  if (!highIsHigh && (low.isNone() || low == imm(0)))
    return emit(V_LSHLREV_B32_e64, {imm(16), high});
  // A permute numbers the bytes of its second source from 0, and those of its first from 4.
  return emit(
      V_PERM_B32_e64,
      {high, low, imm((highIsHigh ? 0x07060000 : 0x05040000) | (lowIsHigh ? 0x0302 : 0x0100))});
}

void Selector::selectMerge(const Inst& inst) {
  Value result = inst.result();
  Pieces parts;
  if (inst.opcode == G_INSERT) {
    unsigned offset = inst[3].immediate();
    if (offset % 32 != 0 || type(inst.source(1)).bits() % 32 != 0)
      cannotSelect(inst);
    parts = pieces(inst[1]);
    Pieces inserted = pieces(inst[2]);
    std::copy(inserted.begin(), inserted.end(), parts.begin() + offset / 32);
    return defineAs(result, parts);
  }
  unsigned bits = type(result).bits() / inst.uses().size();
  if (bits % 32 == 0)
    return defineAs(result, inst.uses());
  if (bits != 16)
    cannotSelect(inst);
  if (Value converted =
          inst.uses().size() == 2 ? matchConvertedPair(inst.source(0), inst.source(1)) : Value())
    return define(result, converted);
  if (Operand permuted = inst.uses().size() == 2 ? matchPermute(inst) : Operand();
      !permuted.isNone())
    return define(result, permuted);
  for (unsigned i = 1; i < inst.operandCount; i += 2)
    parts.push_back(
        pack(piece(inst[i]), i + 1 < inst.operandCount ? piece(inst[i + 1]) : Operand()));
  defineAs(result, parts);
}

void Selector::selectUnmerge(const Inst& inst) {
  Operand source = inst.source(0);
  unsigned bits = type(inst.result()).bits();
  unsigned offset = inst.opcode == G_EXTRACT ? inst[2].immediate() : 0;
  if (inst.defCount == 2 && bits == 32 && useCounts_[inst.result()] == 0)
    for (Opcode opcode : {G_AMDGPU_MAD_U64_U32, G_AMDGPU_MAD_I64_I32})
      if (const Inst* product = matchOnlyUse(inst.source(0), opcode);
          product && function_.isConstant(product->source(2), 0))
        return define(inst.result(1),
                      multiplyHigh((*product)[2], (*product)[3], opcode == G_AMDGPU_MAD_I64_I32));
  for (Operand def : inst.defs()) {
    if (bits == 1 || (offset % 32 != 0 && offset % 32 + bits > 32))
      cannotSelect(inst);
    if (useCounts_[def.value()] > 0)
      define(def.value(), offset % 32 == 0 ? source.part(offset / 32, divideRoundingUp(bits, 32))
                                           : shiftRight(piece(source, offset / 32), offset % 32));
    offset += bits;
  }
}

void Selector::selectTruncate(const Inst& inst) {
  Value result = inst.result();
  Value source = inst.source(0);
  if (type(result) == v2s16 && type(source) == v2s32)
    return define(result, pack(piece(source, 0), piece(source, 1)));
  if (type(result).isVector())
    cannotSelect(inst);
  if (type(result) != s1)
    return define(result, source);
  if (isScalar(result)) {
    if (source == inScc_)
      return defineFromScc(result);
    emit(S_BITCMP1_B32, {piece(source), imm(0)});
    return defineFromScc(result);
  }
  Operand bit = type(source) == s32 && known_[source].maximum() <= 1
                    ? piece(source)
                    : extractBits(piece(source), 0, 1, false);
  define(result, emit(V_CMP_NE_U32_e64, {imm(0), bit}));
}

void Selector::selectExtend(const Inst& inst) {
  Value result = inst.result();
  Value source = inst.source(0);
  bool isSigned = inst.opcode == G_SEXT || inst.opcode == G_SEXT_INREG;
  unsigned bits = inst.opcode == G_SEXT_INREG ? inst[2].immediate() : type(source).bits();
  if (type(result).isVector())
    cannotSelect(inst);
  Pieces parts = pieces(source);
  parts.resize(divideRoundingUp(bits, 32));
  if (type(source) == s1) {
    parts[0] = bitOf(source, isSigned);
  } else if (bits % 32 != 0 && inst.opcode != G_ANYEXT) {
    const Inst* shift = bits < 32 && type(source) == s32 ? matchOnlyUse(source, G_LSHR) : nullptr;
    uint64_t offset = shift ? constantOf(shift->source(1)).value_or(32) : 32;
    if (offset + bits <= 32)
      parts[0] = extractBits(piece(shift->source(0)), offset, bits, isSigned);
    else
      parts.back() = bits == type(source).bits() && bits < 32
                         ? extended(source, isSigned)
                         : extractBits(parts.back(), 0, bits % 32, isSigned);
  }
  if (parts.size() < type(result).dwords() && inst.opcode != G_ANYEXT)
    parts.resize(type(result).dwords(), !isSigned   ? imm(0)
                                        : bits == 1 ? parts[0]
                                                    : extractBits(parts.back(), 31, 1, true));
  defineAs(result, parts);
}

/// A lane mask, which accesses with the same index share, or else SCC.
Value Selector::indexDiffers(Operand index, unsigned element, bool scalar) {
  if (scalar)
    return emit(S_CMP_LG_U32, {index, imm(element)});
  uint64_t detail = uint64_t{element} << 8 | static_cast<uint64_t>(Bank::Vcc);
  if (!isRecent(memoFor(index, detail), index, detail)) {
    Value differs = emit(V_CMP_NE_U32_e64, {index, imm(element)});
    memoFor(index, detail) = {index, detail, differs, builder_.block, function_.instCount()};
  }
  return memoFor(index, detail).value.value();
}

/// The width of the tuple in which a uniform index can pick among `count` elements of `size`
/// dwords, or 0 where selects are better: they need no tuple, and cost two instructions for each
/// element.
unsigned Selector::indexedDwords(const Inst& inst, unsigned count, unsigned size) const {
  constexpr unsigned kFewestElements = 6;
  constexpr unsigned kWidestOddTuple = 12;
  constexpr unsigned kWidestTuple = 32;
  // The most that a work-group's size can call for.
  constexpr unsigned kRequiredWaves = 4;
  unsigned needed = count * size;
  unsigned dwords = needed <= kWidestOddTuple ? needed : std::bit_ceil(needed);
  Value index = inst.uses().back().value();
  // The legalizer pads a vector to a tuple's width. Selects leave the padding dead.
  Pieces parts = pieces(inst[1].part(0, needed));
  unsigned defined = needed - std::ranges::count(parts, Operand());
  const FunctionInfo& own = function_.info;
  bool fits = dwords <= kWidestTuple && own.maxVgprs == 0 &&
              2 * dwords <= target_.vgprsForWaves(std::max<unsigned>(own.minWaves, kRequiredWaves));
  return fits && count >= kFewestElements && 4 * defined >= 3 * dwords && isScalar(index) &&
                 !isScalar(inst.result()) && function_.optimizing() &&
                 (can(V_MOVRELS_B32_e32) || can(S_SET_GPR_IDX_ON))
             ? dwords
             : 0;
}

/// Sets M0, and returns the tuple. An index that is out of range only makes poison, so it must not
/// reach another value's register.
Operand Selector::startIndexing(const Inst& inst, unsigned count, unsigned size, unsigned dwords) {
  Pieces parts = pieces(inst[1].part(0, count * size));
  parts.resize(dwords);
  Operand whole = tuple(parts, Bank::Vgpr);
  Operand index = piece(inst.uses().back());
  Operand m0 = physical(reg::kM0);
  if (size == 1)
    emitInto(S_MIN_U32, {m0}, {index, imm(count - 1)});
  else
    emitInto(S_MUL_I32, {m0}, {emit(S_MIN_U32, {index, imm(count - 1)}), imm(size)});
  return whole;
}

/// Otherwise a variable index becomes a compare and a select for each element.
void Selector::selectExtractElement(const Inst& inst) {
  Operand vector = inst[1];
  Type vectorType = type(inst.source(0));
  if (vectorType.elementBits() % 32 != 0)
    cannotSelect(inst);
  unsigned size = vectorType.element().dwords();
  if (std::optional<uint64_t> index = constantOf(inst.source(1)))
    return define(inst.result(),
                  *index < vectorType.count() ? vector.part(*index * size, size) : Operand());
  bool scalar = isScalar(inst.result());
  unsigned count = std::min<uint64_t>(vectorType.count() - 1, known_[inst.source(1)].maximum()) + 1;
  Pieces parts = pieces(vector.part(0, size));
  if (unsigned dwords = indexedDwords(inst, count, size)) {
    Operand whole = startIndexing(inst, count, size, dwords);
    for (unsigned i = 0; i < size; ++i)
      parts[i] = builder_.emit(INDEXED_READ, {newValue(1, Bank::Vgpr)}, {whole, imm(i)})[0];
    resetM0();
    return defineAs(inst.result(), parts);
  }
  for (unsigned element = 1; element < count; ++element) {
    Value differs = indexDiffers(piece(inst[2]), element, scalar);
    for (unsigned i = 0; i < size; ++i) {
      Operand candidate = piece(vector, element * size + i);
      if (!candidate.isNone())
        parts[i] = scalar ? emit(S_CSELECT_B32, {parts[i], candidate})
                          : emit(V_CNDMASK_B32_e64, {candidate, parts[i], differs});
    }
  }
  defineAs(inst.result(), parts);
}

void Selector::selectInsertElement(const Inst& inst) {
  Type vectorType = type(inst.result());
  if (vectorType.elementBits() % 32 != 0)
    cannotSelect(inst);
  unsigned size = vectorType.element().dwords();
  bool scalar = isScalar(inst.result());
  Known index = known_[inst.source(2)];
  Pieces parts = pieces(inst[1]);
  if (unsigned dwords = indexedDwords(inst, vectorType.count(), size);
      dwords != 0 && !index.isConstant()) {
    Operand whole = startIndexing(inst, vectorType.count(), size, dwords);
    for (unsigned i = 0; i < size; ++i) {
      Operand inserted = inBank(piece(inst[2], i), Bank::Vgpr);
      whole = builder_.emit(INDEXED_WRITE, {newValue(dwords, Bank::Vgpr)},
                            {whole, imm(i), inserted})[0];
    }
    resetM0();
    return define(inst.result(), whole);
  }
  for (unsigned element = 0; element < vectorType.count(); ++element) {
    if ((element & index.zero) != 0 || (element & index.one) != index.one)
      continue;
    Value differs = indexDiffers(piece(inst[3]), element, scalar);
    for (unsigned i = 0; i < size; ++i) {
      Operand& part = parts[element * size + i];
      Operand inserted = piece(inst[2], i);
      if (index.isConstant() || part.isNone())
        part = inserted;
      else
        part = scalar ? emit(S_CSELECT_B32, {part, inserted})
                      : emit(V_CNDMASK_B32_e64, {inserted, part, differs});
    }
  }
  defineAs(inst.result(), parts);
}

} // namespace swell
