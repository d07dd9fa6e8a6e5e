#include "select/bitwise.h"

#include "select/bytes.h"
#include "select/mixed_precision.h"
#include "select/opcodes_by_type.h"
#include "select/regroup.h"

#include <algorithm>

namespace swell::selection {

using enum Opcode;

namespace {

struct ShiftRow {
  Opcode scalar, scalarWide;
  OpcodesByType vector;
};
constexpr ShiftRow kLeft = {
    S_LSHL_B32,
    S_LSHL_B64,
    {V_LSHLREV_B32_e64, V_LSHLREV_B32_e64, V_LSHLREV_B64_e64, V_PK_LSHLREV_B16}};
constexpr ShiftRow kRight = {
    S_LSHR_B32,
    S_LSHR_B64,
    {V_LSHRREV_B16_e64, V_LSHRREV_B32_e64, V_LSHRREV_B64_e64, V_PK_LSHRREV_B16}};
constexpr ShiftRow kArithmetic = {
    S_ASHR_I32,
    S_ASHR_I64,
    {V_ASHRREV_I16_e64, V_ASHRREV_I32_e64, V_ASHRREV_I64_e64, V_PK_ASHRREV_I16}};

const ShiftRow& shiftRow(Opcode generic) {
  return generic == G_SHL ? kLeft : generic == G_LSHR ? kRight : kArithmetic;
}

} // namespace

Operand logicPiece(Emitter& isel, Opcode opcode, Operand a, Operand b) {
  if (a.isImmediate())
    std::swap(a, b);
  bool isAnd = opcode == G_AND || opcode == G_PTRMASK;
  if (a.isImmediate())
    return imm(isAnd            ? a.payload & b.payload
               : opcode == G_OR ? a.payload | b.payload
                                : a.payload ^ b.payload);
  if (b == imm(isAnd ? -1 : 0))
    return a;
  bool scalar = isel.bankOf(a) == Bank::Sgpr && isel.bankOf(b) == Bank::Sgpr;
  if (b == imm(isAnd ? 0 : -1))
    return opcode != G_XOR ? b : isel.emit(scalar ? S_NOT_B32 : V_NOT_B32_e64, {a});
  if (isAnd)
    return isel.emitEither(scalar, S_AND_B32, V_AND_B32_e64, a, b);
  return opcode == G_OR ? isel.emitEither(scalar, S_OR_B32, V_OR_B32_e64, a, b)
                        : isel.emitEither(scalar, S_XOR_B32, V_XOR_B32_e64, a, b);
}

/// (x >> offset) & lowBits(width)
static Operand matchBitfieldExtract(Emitter& isel, const Inst& inst) {
  uint64_t mask = isel.constantOf(inst.source(1)).value_or(0);
  if (inst.opcode != G_AND || mask == 0 || !std::has_single_bit(mask + 1))
    return {};
  const Inst& shift = isel.function.def(inst.source(0));
  if ((shift.opcode != G_LSHR && shift.opcode != G_ASHR) || shift.block != isel.builder.block)
    return {};
  uint64_t offset = isel.constantOf(shift.source(1)).value_or(32);
  unsigned width = std::bit_width(mask);
  if (offset >= 32 || offset + width > isel.type(inst.result()).bits())
    return {};
  return extractBits(isel, isel.piece(shift.source(0)), offset, width, false);
}

/// (x & mask) | (y & ~mask), and the form with exclusive ors that optimisers make of it.
static Value matchBitfieldInsert(Emitter& isel, const Inst& inst) {
  for (unsigned i = 0; i < 2; ++i) {
    const Inst* masked = isel.matchOnlyUse(inst.source(i), G_AND);
    Value other = inst.source(1 - i);
    for (unsigned j = 0; masked && j < 2; ++j) {
      Value mask = masked->source(j);
      Value bits = masked->source(1 - j);
      const Inst* difference = inst.opcode == G_XOR ? isel.match(bits, G_XOR) : nullptr;
      for (unsigned k = 0; difference && k < 2; ++k)
        if (difference->source(k) == other)
          return isel.emit(V_BFI_B32_e64, {mask, difference->source(1 - k), other});
      const Inst* rest = isel.matchOnlyUse(other, G_AND);
      for (unsigned k = 0; rest && k < 2; ++k)
        if (isel.matchNot(rest->source(k)) == mask ||
            (isel.constantOf(mask) &&
             isel.function.isConstant(rest->source(k), ~*isel.constantOf(mask))))
          return isel.emit(V_BFI_B32_e64, {mask, bits, rest->source(1 - k)});
    }
  }
  return {};
}

static Value matchScalarLogic(Emitter& isel, const Inst& inst) {
  for (unsigned i = 0; i < 2; ++i)
    if (Value complemented = isel.matchNot(inst.source(i)))
      return isel.emit(inst.opcode == G_AND  ? S_ANDN2_B32
                       : inst.opcode == G_OR ? S_ORN2_B32
                                             : S_XNOR_B32,
                       {inst.source(1 - i), complemented});
  return {};
}

/// Any tree of logic on at most three values, which have these truth tables.
static std::optional<uint8_t> truthTableOf(PieceMap& isel, const Inst& inst,
                                           SmallVector<Operand, 3>& leaves, unsigned depth) {
  constexpr uint8_t kTables[] = {0xf0, 0xcc, 0xaa};
  constexpr unsigned kMaxDepth = 3;
  auto tableOf = [&](Value value) -> std::optional<uint8_t> {
    if (isel.function.isConstant(value, -1))
      return UINT8_MAX;
    // One that has absorbed a shift would lose it.
    for (auto [generic, plain] : {std::pair(G_AND, V_AND_B32_e64), std::pair(G_OR, V_OR_B32_e64),
                                  std::pair(G_XOR, V_XOR_B32_e64)}) {
      const Inst* inner =
          depth < kMaxDepth && !isel.isScalar(value) ? isel.matchOnlyUse(value, generic) : nullptr;
      if (!inner || !(isel.isMadeBy(value, plain) || isel.isMadeBy(value, V_BITOP3_B32_e64) ||
                      isel.isMadeBy(value, V_NOT_B32_e64)))
        continue;
      size_t count = leaves.size();
      if (std::optional<uint8_t> table = truthTableOf(isel, *inner, leaves, depth + 1))
        return table;
      leaves.resize(count);
    }
    size_t position = std::ranges::find(leaves, isel.piece(value)) - leaves.begin();
    if (position == std::size(kTables))
      return std::nullopt;
    if (position == leaves.size())
      leaves.push_back(isel.piece(value));
    return kTables[position];
  };
  // If the first source's tree leaves no room for the second, it stays whole.
  size_t count = leaves.size();
  for (unsigned levels : {depth, kMaxDepth}) {
    unsigned own = std::exchange(depth, levels);
    std::optional<uint8_t> a = tableOf(inst.source(0));
    depth = own;
    if (std::optional<uint8_t> b = a ? tableOf(inst.source(1)) : std::nullopt)
      return inst.opcode == G_AND ? *a & *b : inst.opcode == G_OR ? *a | *b : *a ^ *b;
    leaves.resize(count);
  }
  return std::nullopt;
}

static Value matchTruthTable(Emitter& isel, const Inst& inst) {
  SmallVector<Operand, 3> leaves;
  std::optional<uint8_t> table = isel.can(V_BITOP3_B32_e64) && inst.opcode != G_PTRMASK
                                     ? truthTableOf(isel, inst, leaves, 0)
                                     : std::nullopt;
  auto isAbsorbed = [&](Value value) {
    return !isel.function.isConstant(value, -1) && !leaves.contains(isel.piece(value));
  };
  // It has no room for a literal, and room for one SGPR.
  if (!table || (!isAbsorbed(inst.source(0)) && !isAbsorbed(inst.source(1))) ||
      std::ranges::count_if(leaves, [&](Operand leaf) { return isel.bankOf(leaf) == Bank::Sgpr; }) >
          1)
    return {};
  leaves.resize(3, imm(0));
  return isel.emit(V_BITOP3_B32_e64, {leaves[0], leaves[1], leaves[2], imm(*table)});
}

static Value matchVectorLogic(Emitter& isel, const Inst& inst) {
  if (Value looked = matchTruthTable(isel, inst))
    return looked;
  if (inst.opcode != G_AND)
    if (Value inserted = matchBitfieldInsert(isel, inst))
      return inserted;
  struct Fusion {
    Opcode outer, inner, plainInner, fused;
  };
  static constexpr Fusion kFusions[] = {
      {G_OR, G_SHL, V_LSHLREV_B32_e64, V_LSHL_OR_B32_e64},
      {G_OR, G_AND, V_AND_B32_e64, V_AND_OR_B32_e64},
      {G_OR, G_OR, V_OR_B32_e64, V_OR3_B32_e64},
      {G_XOR, G_XOR, V_XOR_B32_e64, V_XOR3_B32_e64},
  };
  for (const Fusion& fusion : kFusions) {
    for (unsigned i = 0; i < 2 && fusion.outer == inst.opcode; ++i) {
      const Inst* inner = isel.matchOnlyUse(inst.source(i), fusion.inner);
      if (inner && isel.can(fusion.fused) && isel.isMadeBy(inst.source(i), fusion.plainInner) &&
          isel.fitsConstantBus({(*inner)[1], (*inner)[2], inst.source(1 - i)}))
        return isel.emit(fusion.fused, {(*inner)[1], (*inner)[2], inst.source(1 - i)});
    }
  }
  for (unsigned i = 0; i < 2; ++i) {
    Value complemented =
        isel.matchOnlyUse(inst.source(i), G_XOR) ? isel.matchNot(inst.source(i)) : Value();
    Value other = inst.source(1 - i);
    if (!complemented || isel.isScalar(complemented))
      continue;
    if (inst.opcode == G_XOR)
      return isel.can(V_XNOR_B32_e64) ? isel.emit(V_XNOR_B32_e64, {complemented, other}) : Value();
    return inst.opcode == G_AND ? isel.emit(V_BFI_B32_e64, {complemented, imm(0), other})
                                : isel.emit(V_BFI_B32_e64, {complemented, other, imm(-1)});
  }
  return {};
}

void selectLogic(Emitter& isel, const Inst& inst) {
  Value result = inst.result();
  unsigned dwords = isel.type(result).dwords();
  if (dwords == 1 && isel.type(result).isScalar() && isel.function.optimizing()) {
    if (Value converted = inst.opcode == G_OR ? matchJoinedConversions(isel, inst)
                                              : matchBFloatConversion(isel, inst))
      return isel.define(result, converted);
    if (Operand field = matchBitfieldExtract(isel, inst); !field.isNone())
      return isel.define(result, field);
    if (Operand permuted = inst.opcode == G_OR ? matchPermute(isel, inst) : Operand();
        !permuted.isNone())
      return isel.define(result, permuted);
    if (Value fused =
            isel.isScalar(result) ? matchScalarLogic(isel, inst) : matchVectorLogic(isel, inst))
      return isel.define(result, fused);
  }
  auto isPair = [&](Value value) {
    return isel.piece(value).isValue() && isel.piece(value, 1) == isel.piece(value).part(1) &&
           isel.piece(value).offset % 2 == 0;
  };
  if (dwords == 2 && isel.isScalar(result) && isPair(inst.source(0)) && isPair(inst.source(1)))
    return isel.define(result, isel.emit(inst.opcode == G_OR    ? S_OR_B64
                                         : inst.opcode == G_XOR ? S_XOR_B64
                                                                : S_AND_B64,
                                         inst.uses()));
  Pieces parts;
  for (unsigned i = 0; i < dwords; ++i)
    parts.push_back(logicPiece(isel, inst.opcode, isel.piece(inst[1], i), isel.piece(inst[2], i)));
  isel.defineAs(result, parts);
}

void selectShift(Emitter& isel, const Inst& inst) {
  const ShiftRow& row = shiftRow(inst.opcode);
  Value result = inst.result();
  Value shifted = inst.source(0);
  Value amount = inst.source(1);
  Type resultType = isel.type(result);
  if (row.vector[resultType] == None)
    isel.cannotSelect(inst);
  if (Value converted = matchBFloatConversion(isel, inst))
    return isel.define(result, converted);
  // The hardware masks the amount itself.
  if (const Inst* mask = isel.match(amount, G_AND);
      mask && resultType.bits() >= 32 && resultType.isScalar() &&
      (~isel.constantOf(mask->source(1)).value_or(0) & (resultType.bits() - 1)) == 0)
    amount = mask->source(0);
  Operand count = resultType.isVector() ? amount : isel.piece(amount);

  if (const Inst* left =
          inst.opcode != G_SHL && resultType == s32 ? isel.matchOnlyUse(shifted, G_SHL) : nullptr) {
    uint64_t up = isel.constantOf(left->source(1)).value_or(32);
    if (uint64_t down = isel.constantOf(amount).value_or(32); up <= down && down < 32)
      return isel.define(result, extractBits(isel, isel.piece(left->source(0)), down - up,
                                             32 - down, inst.opcode == G_ASHR));
  }
  if (isel.isScalar(result) && !resultType.isVector()) {
    Operand source = resultType == s16 && inst.opcode != G_SHL
                         ? extended(isel, shifted, inst.opcode == G_ASHR)
                         : shifted;
    return isel.define(
        result, isel.emit(resultType.bits() == 64 ? row.scalarWide : row.scalar, {source, count}));
  }
  if (const Inst* sum = inst.opcode == G_SHL && resultType == s32 && !isel.isScalar(shifted)
                            ? isel.matchOnlyUse(shifted, G_ADD)
                            : nullptr)
    if (isel.isMadeBy(shifted, V_ADD_U32_e64) &&
        isel.fitsConstantBus({(*sum)[1], (*sum)[2], count}))
      return isel.define(result, isel.emit(V_ADD_LSHL_U32_e64, {(*sum)[1], (*sum)[2], count}));
  isel.define(result, isel.emit(row.vector[resultType], {count, shifted}));
}

static Value shiftWide(Emitter& isel, Opcode generic, Operand value, Operand amount, bool scalar) {
  const ShiftRow& row = shiftRow(generic);
  return scalar ? isel.emit(row.scalarWide, {value, amount})
                : isel.emit(row.vector.wide, {amount, value});
}

void selectBitfield(Emitter& isel, const Inst& inst) {
  Value result = inst.result();
  bool isSigned = inst.opcode == G_SBFX;
  if (isel.type(result) != s32 && isel.type(result) != s64)
    isel.cannotSelect(inst);
  Operand offset = isel.piece(inst[2]);
  Operand width = isel.piece(inst[3]);
  bool scalar = isel.isScalar(result);
  if (isel.type(result) == s64 && scalar)
    return isel.define(
        result, isel.emit(isSigned ? S_BFE_I64 : S_BFE_U64, {inst[1], pack(isel, offset, width)}));
  if (isel.type(result) == s64) {
    // The field goes to the top and comes back. That fails for an empty one, as a shift by 64 is
    // one by 0.
    Operand spare = isel.emit(V_SUB_U32_e64, {imm(64), width});
    Value atTop = shiftWide(isel, G_SHL, inst[1], isel.emit(V_SUB_U32_e64, {spare, offset}), false);
    Value field = shiftWide(isel, isSigned ? G_ASHR : G_LSHR, atTop, spare, false);
    Value isEmpty = isel.emit(V_CMP_EQ_U32_e64, {imm(0), width});
    return isel.defineAs(result,
                         {isel.emit(V_CNDMASK_B32_e64, {isel.piece(field), imm(0), isEmpty}),
                          isel.emit(V_CNDMASK_B32_e64, {isel.piece(field, 1), imm(0), isEmpty})});
  }
  if (offset.isImmediate() && width.isImmediate() && width.payload > 0)
    return isel.define(result, extractBits(isel, isel.piece(inst[1]), offset.payload % 32,
                                           width.payload, isSigned));
  isel.defineFromVector(result, isel.emit(isSigned ? V_BFE_I32_e64 : V_BFE_U32_e64, inst.uses()));
}

void selectBitCount(Emitter& isel, const Inst& inst) {
  Value result = inst.result();
  Operand source = inst[1];
  unsigned bits = isel.type(inst.source(0)).bits();
  if (isel.type(result) != s32 || (bits != 32 && bits != 64))
    isel.cannotSelect(inst);
  bool isLeading = inst.opcode == G_CTLZ_ZERO_UNDEF || inst.opcode == G_AMDGPU_FFBH_U32;
  if (isel.isScalar(result)) {
    if (inst.opcode == G_CTPOP)
      return isel.define(result,
                         isel.emit(bits == 64 ? S_BCNT1_I32_B64 : S_BCNT1_I32_B32, {source}));
    return isel.define(result,
                       isel.emit(isLeading ? (bits == 64 ? S_FLBIT_I32_B64 : S_FLBIT_I32_B32)
                                           : (bits == 64 ? S_FF1_I32_B64 : S_FF1_I32_B32),
                                 {source}));
  }
  if (inst.opcode == G_CTPOP) {
    Operand count = imm(0);
    for (Operand part : isel.pieces(source))
      if (part != imm(0))
        count = isel.emit(V_BCNT_U32_B32_e64, {part, count});
    return isel.define(result, count);
  }
  Opcode opcode = isLeading ? V_FFBH_U32_e64 : V_FFBL_B32_e64;
  if (bits == 32)
    return isel.define(result, isel.emit(opcode, {source}));
  // A half with no bit set gives -1, which stays the largest unsigned number when 32 is or-ed in.
  Value near = isel.emit(opcode, {isel.piece(source, isLeading ? 1 : 0)});
  Value far = isel.emit(V_OR_B32_e64,
                        {imm(32), isel.emit(opcode, {isel.piece(source, isLeading ? 0 : 1)})});
  isel.define(result, isel.emit(V_MIN_U32_e64, {near, far}));
}

void selectBitOrder(Emitter& isel, const Inst& inst) {
  Value result = inst.result();
  Type resultType = isel.type(result);
  if (inst.opcode == G_BSWAP && resultType == s32 && !isel.can(V_PERM_B32_e64)) {
    Value left = isel.emit(V_ALIGNBIT_B32_e64, {inst[1], inst[1], imm(24)});
    Value right = isel.emit(V_ALIGNBIT_B32_e64, {inst[1], inst[1], imm(8)});
    return isel.define(result, isel.emit(V_BFI_B32_e64, {imm(0x00ff00ff), left, right}));
  }
  if (inst.opcode == G_BSWAP && resultType.dwords() == 1) {
    uint32_t selectors = resultType.elementBits() == 32 ? 0x00010203 : 0x02030001;
    return isel.define(result, isel.emit(V_PERM_B32_e64, {imm(0), inst[1], imm(selectors)}));
  }
  if (inst.opcode == G_FSHR && resultType == s32)
    return isel.define(result, isel.emit(V_ALIGNBIT_B32_e64, inst.uses()));
  if (inst.opcode != G_BITREVERSE || (resultType != s32 && resultType != s64))
    isel.cannotSelect(inst);
  Pieces parts;
  for (unsigned i = resultType.dwords(); i-- > 0;)
    parts.push_back(
        isel.emit(isel.isScalar(result) ? S_BREV_B32 : V_BFREV_B32_e64, {isel.piece(inst[1], i)}));
  isel.defineAs(result, parts);
}

} // namespace swell::selection
