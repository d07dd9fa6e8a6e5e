#include "select/integer.h"

#include "select/bitwise.h"
#include "select/boolean.h"
#include "select/dot_products.h"
#include "select/opcodes_by_type.h"
#include "select/regroup.h"

#include <algorithm>

namespace swell::selection {

using enum Opcode;

/// 1 if both fit 24 bits as unsigned numbers, -1 if they do as signed ones, otherwise 0.
static int fits24Bits(GenericView& isel, Value a, Value b) {
  if (isel.type(a) != s32 || !isel.function.optimizing())
    return 0;
  if (isel.known[a].activeBits() <= 24 && isel.known[b].activeBits() <= 24)
    return 1;
  return isel.known.signedBits(a) <= 24 && isel.known.signedBits(b) <= 24 ? -1 : 0;
}

/// Adds two pieces, on whichever unit they allow.
Operand add(Emitter& isel, Operand a, Operand b) {
  if (a.isImmediate() && b.isImmediate())
    return imm(a.payload + b.payload);
  if (a == imm(0) || b == imm(0))
    return a == imm(0) ? b : a;
  return isel.emitEither(isel.bankOf(a) == Bank::Sgpr && isel.bankOf(b) == Bank::Sgpr, S_ADD_I32,
                         V_ADD_U32_e64, a, b);
}

static Value vectorAdd(Emitter& isel, Value first, Value second) {
  if (Value product = matchDotProduct(isel, first, second))
    return product;
  const std::pair<Value, Value> orders[] = {{first, second}, {second, first}};
  // A scalar operation is left on the scalar unit, which runs beside the vector one.
  auto inner = [&](Value value, Opcode opcode) {
    return isel.isScalar(value) ? nullptr : isel.matchOnlyUse(value, opcode);
  };
  for (auto [a, b] : orders) {
    if (const Inst* product = inner(a, G_MUL)) {
      int fit = fits24Bits(isel, product->source(0), product->source(1));
      if (fit != 0 || isel.type(a) == s16)
        return isel.emit(fit < 0 ? V_MAD_I32_I24_e64 : V_MAD_U32_U24_e64,
                         {(*product)[1], (*product)[2], b});
    }
    if (const Inst* shift = inner(a, G_SHL); shift && isel.can(V_LSHL_ADD_U32_e64))
      return isel.emit(V_LSHL_ADD_U32_e64, {(*shift)[1], (*shift)[2], b});
    if (const Inst* count = inner(a, G_CTPOP); count && isel.type(count->source(0)) == s32)
      return isel.emit(V_BCNT_U32_B32_e64, {(*count)[1], b});
    for (Opcode extension : {G_ZEXT, G_SEXT})
      if (const Inst* bit = inner(a, extension); bit && isel.type(bit->source(0)) == s1) {
        const Inst* sum = extension == G_ZEXT ? inner(b, G_ADD) : nullptr;
        if (sum && isel.isMadeBy(b, V_ADD_U32_e64) && !isel.isScalar(sum->source(0)) &&
            !isel.isScalar(sum->source(1)))
          return isel.emit(V_ADDC_U32_e64, {(*sum)[1], (*sum)[2], (*bit)[1]});
        return isel.emit(extension == G_ZEXT ? V_ADDC_U32_e64 : V_SUBB_U32_e64,
                         {b, imm(0), (*bit)[1]});
      }
  }
  // An inner sum that has already absorbed an operation would lose it.
  for (auto [a, b] : orders)
    for (Opcode opcode : {G_ADD, G_PTR_ADD})
      if (const Inst* sum = inner(a, opcode);
          sum && isel.isMadeBy(a, V_ADD_U32_e64) && isel.fitsConstantBus({(*sum)[1], (*sum)[2], b}))
        return isel.emit(V_ADD3_U32_e64, {(*sum)[1], (*sum)[2], b});
  for (auto [a, b] : orders)
    if (const Inst* bits = inner(a, G_XOR);
        bits && isel.can(V_XAD_U32_e64) && isel.isMadeBy(a, V_XOR_B32_e64))
      return isel.emit(V_XAD_U32_e64, {(*bits)[1], (*bits)[2], b});
  return isel.emit(V_ADD_U32_e64, {first, second});
}

void selectAdd(Emitter& isel, const Inst& inst) {
  Value result = inst.result();
  Value a = inst.source(0);
  Value b = inst.source(1);
  if (isel.type(result) == v2s16)
    return isel.define(result, isel.emit(V_PK_ADD_U16, {a, b}));
  if (isel.type(result).dwords() != 1)
    return selectPointerAdd(isel, inst);
  if (!isel.isScalar(result))
    return isel.define(result, isel.piece(a) == imm(0) ? b : vectorAdd(isel, a, b));
  constexpr Opcode kShiftedAdds[] = {S_LSHL1_ADD_U32, S_LSHL2_ADD_U32, S_LSHL3_ADD_U32,
                                     S_LSHL4_ADD_U32};
  for (auto [shifted, other] : {std::pair(a, b), std::pair(b, a)})
    if (const Inst* shift = isel.matchOnlyUse(shifted, G_SHL); shift && isel.can(S_LSHL1_ADD_U32))
      if (uint64_t index = isel.constantOf(shift->source(1)).value_or(0) - 1;
          index < std::size(kShiftedAdds))
        return isel.define(result, isel.emit(kShiftedAdds[index], {(*shift)[1], other}));
  isel.define(result, add(isel, isel.piece(a), isel.piece(b)));
}

void selectSubtract(Emitter& isel, const Inst& inst) {
  Value result = inst.result();
  Value a = inst.source(0);
  Value b = inst.source(1);
  if (isel.type(result) == v2s16)
    return isel.define(result, isel.emit(V_PK_SUB_U16, {a, b}));
  if (isel.type(result) == s64) {
    bool scalar = isel.isScalar(result);
    Value low = isel.emit(scalar ? S_SUB_U32 : V_SUB_CO_U32_e64, {isel.piece(a), isel.piece(b)});
    return isel.defineAs(
        result, {low, scalar ? isel.emit(S_SUBB_U32, {isel.piece(a, 1), isel.piece(b, 1)})
                             : isel.emit(V_SUBB_U32_e64, {isel.piece(a, 1), isel.piece(b, 1),
                                                          isel.last->result(1)})});
  }
  if (isel.type(result).dwords() != 1)
    isel.cannotSelect(inst);
  if (const Inst* bit = isel.matchOnlyUse(b, G_ZEXT);
      bit && !isel.isScalar(b) && isel.type(bit->source(0)) == s1)
    return isel.define(result, isel.emit(V_SUBB_U32_e64, {a, imm(0), (*bit)[1]}));
  isel.define(result, isel.emitEither(isel.isScalar(result), S_SUB_I32, V_SUB_U32_e64, a, b));
}

/// The one-instruction sum, if the processor has it and nothing needs copying for it.
static Value addPairs(Emitter& isel, std::array<Operand, 2> a, std::array<Operand, 2> b,
                      bool scalar) {
  if (!isel.can(scalar ? S_ADD_U64 : V_LSHL_ADD_U64_e64))
    return {};
  auto isConstant = [](std::array<Operand, 2> pair) {
    return pair[0].isImmediate() && pair[1].isImmediate();
  };
  auto copies = [&](std::array<Operand, 2> pair) {
    return !isConstant(pair) && (!pair[0].isValue() || !pair[1].isValue() ||
                                 isel.bankOf(pair[0]) != isel.bankOf(pair[1]));
  };
  if (copies(a))
    return {};
  if (Operand held = isel.bankOf(b[0]) == Bank::Vgpr && b[1] == imm(0) && !isConstant(a)
                         ? isel.heldThroughLoop(b[0])
                         : Operand();
      !held.isNone())
    b = {isel.piece(held), isel.piece(held, 1)};
  if (copies(b))
    return {};
  auto whole = [&](std::array<Operand, 2> pair) {
    if (isConstant(pair) && pair[1] == imm(pair[0].immediate() >> 31))
      return pair[0];
    return isel.tuple(pair, isel.bankOf(pair[0]));
  };
  Operand first = whole(a);
  Operand second = whole(b);
  return scalar ? isel.emit(S_ADD_U64, {first, second})
                : isel.emit(V_LSHL_ADD_U64_e64, {first, imm(0), second});
}

/// A sum of 64 bits that the legalizer split, at its high half.
static bool matchWideSum(Emitter& isel, const Inst& inst) {
  const Inst* low = inst.opcode == G_UADDE && isel.useCounts[inst.result(1)] == 0
                        ? isel.matchOnlyUse(inst.source(2), G_UADDO)
                        : nullptr;
  if (!low || isel.lastSelected != low ||
      isel.isScalar(low->result()) != isel.isScalar(inst.result()))
    return false;
  Value sum = addPairs(isel, {isel.piece((*low)[2]), isel.piece(inst[2])},
                       {isel.piece((*low)[3]), isel.piece(inst[3])}, isel.isScalar(inst.result()));
  if (sum) {
    isel.define(low->result(), isel.piece(sum));
    isel.define(inst.result(), isel.piece(sum, 1));
  }
  return bool(sum);
}

std::array<Operand, 2> addWide(Emitter& isel, Operand a, Operand low, Operand high) {
  if (low == imm(0))
    return {isel.piece(a), add(isel, isel.piece(a, 1), high)};
  bool scalar = std::max({isel.bankOf(isel.piece(a)), isel.bankOf(isel.piece(a, 1)),
                          isel.bankOf(low), isel.bankOf(high)}) == Bank::Sgpr;
  if (Value sum = addPairs(isel, {isel.piece(a), isel.piece(a, 1)}, {low, high}, scalar))
    return {isel.piece(sum), isel.piece(sum, 1)};
  if (scalar) {
    Value sum = isel.emit(S_ADD_U32, {isel.piece(a), low});
    return {sum, isel.emit(S_ADDC_U32, {isel.piece(a, 1), high})};
  }
  Value sum = isel.emit(V_ADD_CO_U32_e64, {isel.piece(a), low});
  return {sum, isel.emit(V_ADDC_U32_e64, {isel.piece(a, 1), high, isel.last->result(1)})};
}

/// One multiply-add does the extension, the scaling and both halves of the sum. It takes four
/// cycles to issue, so it pays only if the scaled index has few other users.
static Value matchScaledIndex(Emitter& isel, Value base, Value offset) {
  constexpr unsigned kMaxUsers = 2;
  constexpr unsigned kMaxAddShift = 4;
  const Inst& def = isel.function.def(offset);
  uint64_t shift = def.opcode == G_SHL ? isel.constantOf(def.source(1)).value_or(64) : 64;
  const Inst* index = shift < 31 ? isel.match(def.source(0), G_MERGE_VALUES) : nullptr;
  const Inst* sign = index ? isel.match(index->source(1), G_ASHR) : nullptr;
  bool isSigned =
      sign && sign->source(0) == index->source(0) && isel.function.isConstant(sign->source(1), 31);
  bool multiplies = isel.useCounts[offset] <= kMaxUsers && def.block == isel.builder.block &&
                    isel.function.optimizing() && isel.can(V_MAD_U64_U32_e64);
  // Where there is v_lshl_add_u64 the multiply-add is as fast, and needs no shift for the sign.
  if (shift <= kMaxAddShift && isel.can(V_LSHL_ADD_U64_e64) &&
      !(multiplies && isSigned && isel.useCounts[def.source(0)] == 1))
    return isel.emit(V_LSHL_ADD_U64_e64, {def[1], imm(shift), base});
  if (!multiplies)
    return {};
  if ((def.opcode == G_AMDGPU_MAD_U64_U32 || def.opcode == G_AMDGPU_MAD_I64_I32) &&
      isel.function.isConstant(def.source(2), 0))
    return isel.emit(def.opcode == G_AMDGPU_MAD_U64_U32 ? V_MAD_U64_U32_e64 : V_MAD_I64_I32_e64,
                     {def[2], def[3], base});
  if (!index || (!isSigned && !isel.function.isConstant(index->source(1), 0)))
    return {};
  return isel.emit(isSigned ? V_MAD_I64_I32_e64 : V_MAD_U64_U32_e64,
                   {(*index)[1], imm(1 << shift), base});
}

void selectPointerAdd(Emitter& isel, const Inst& inst) {
  if (isel.type(inst.result()).bits() == 32)
    return selectAdd(isel, inst);
  if (isel.type(inst.result()).bits() != 64 || isel.type(inst.result()).isVector())
    isel.cannotSelect(inst);
  if (Value sum = isel.isScalar(inst.source(1))
                      ? Value()
                      : matchScaledIndex(isel, inst.source(0), inst.source(1)))
    return isel.define(inst.result(), sum);
  isel.defineAs(inst.result(),
                addWide(isel, inst[1], isel.piece(inst[2], 0), isel.piece(inst[2], 1)));
}

/// A factor of 2^n + 1. On most processors a full multiplication runs at a quarter of the rate.
static Value multiplyByShift(Emitter& isel, const Inst& inst) {
  uint64_t power = isel.constantOf(inst.source(1)).value_or(0) - 1;
  if (!std::has_single_bit(power) || !isel.can(V_LSHL_ADD_U32_e64) || !isel.function.optimizing())
    return {};
  return isel.emit(V_LSHL_ADD_U32_e64, {inst[1], imm(std::countr_zero(power)), inst[1]});
}

void selectMultiply(Emitter& isel, const Inst& inst) {
  Value result = inst.result();
  if (isel.type(result) == s64 && isel.isScalar(result))
    return isel.define(result, isel.emit(S_MUL_U64, inst.uses()));
  Opcode opcode =
      OpcodesByType{V_MUL_U32_U24_e64, V_MUL_LO_U32_e64, None, V_PK_MUL_LO_U16}[isel.type(result)];
  if (opcode == None)
    isel.cannotSelect(inst);
  if (int fit = isel.isScalar(result) ? 0 : fits24Bits(isel, inst.source(0), inst.source(1)))
    opcode = fit > 0 ? V_MUL_U32_U24_e64 : V_MUL_I32_I24_e64;
  if (Value shifted = opcode == V_MUL_LO_U32_e64 && !isel.isScalar(result)
                          ? multiplyByShift(isel, inst)
                          : Value())
    return isel.define(result, shifted);
  isel.define(result, isel.emitEither(isel.isScalar(result), S_MUL_I32, opcode, inst[1], inst[2]));
}

/// Before GFX9 only the vector unit has it.
Operand multiplyHigh(Emitter& isel, Operand a, Operand b, bool isSigned) {
  bool scalar =
      isel.bankOf(isel.piece(a)) == Bank::Sgpr && isel.bankOf(isel.piece(b)) == Bank::Sgpr;
  if (scalar && isel.can(S_MUL_HI_U32))
    return isel.emit(isSigned ? S_MUL_HI_I32 : S_MUL_HI_U32, {a, b});
  Value high = isel.emit(isSigned ? V_MUL_HI_I32_e64 : V_MUL_HI_U32_e64, {a, b});
  return scalar ? isel.copyPiece(high, Bank::Sgpr) : high;
}

void selectMultiplyHigh(Emitter& isel, const Inst& inst) {
  Value result = inst.result();
  bool isSigned = inst.opcode == G_SMULH;
  if (isel.type(result) != s32)
    isel.cannotSelect(inst);
  if (int fit = isel.isScalar(result) ? 0 : fits24Bits(isel, inst.source(0), inst.source(1));
      fit > 0 || (fit < 0 && isSigned))
    return isel.define(
        result, isel.emit(fit > 0 ? V_MUL_HI_U32_U24_e64 : V_MUL_HI_I32_I24_e64, inst.uses()));
  isel.define(result, multiplyHigh(isel, inst[1], inst[2], isSigned));
}

void selectWideMultiplyAdd(Emitter& isel, const Inst& inst) {
  bool isSigned = inst.opcode == G_AMDGPU_MAD_I64_I32;
  Value result = inst.result();
  Value carry = inst.result(1);
  bool scalar = isel.isScalar(inst.source(0)) && isel.isScalar(inst.source(1));
  if ((scalar || !isel.can(V_MAD_U64_U32_e64)) && isel.useCounts[carry] == 0) {
    Value low = isel.emitEither(scalar, S_MUL_I32, V_MUL_LO_U32_e64, inst[2], inst[3]);
    Operand high = multiplyHigh(isel, inst[2], inst[3], isSigned);
    if (isel.function.isConstant(inst.source(2), 0))
      return isel.defineAs(result, {low, high});
    return isel.defineAs(result, addWide(isel, inst[4], low, high));
  }
  Value sum = isel.emit(isSigned ? V_MAD_I64_I32_e64 : V_MAD_U64_U32_e64, inst.uses());
  Value carried = isel.last->result(1);
  isel.defineFromVector(result, sum);
  if (isel.useCounts[carry] > 0)
    defineFromMask(isel, carry, carried);
}

static void setCarry(Emitter& isel, Value carry) {
  if (!setScc(isel, carry)) {
    testMask(isel, carry);
    isel.inScc = carry;
  }
}

/// The sum overflows if its sign is neither addend's.
void selectSignedCarry(Emitter& isel, const Inst& inst) {
  Value result = inst.result();
  Value overflow = inst.result(1);
  bool adds = inst.opcode == G_SADDO || inst.opcode == G_SADDE;
  bool hasCarryIn = inst.uses().size() == 3;
  bool scalar = isel.isScalar(result);
  if (isel.type(result) != s32)
    isel.cannotSelect(inst);
  if (scalar && !hasCarryIn) {
    isel.define(result, isel.emit(adds ? S_ADD_I32 : S_SUB_I32, inst.uses()));
    return defineFromScc(isel, overflow);
  }
  if (scalar)
    setCarry(isel, inst.source(2));
  Value sum = scalar       ? isel.emit(adds ? S_ADDC_U32 : S_SUBB_U32, {inst[2], inst[3]})
              : hasCarryIn ? isel.emit(adds ? V_ADDC_U32_e64 : V_SUBB_U32_e64, inst.uses())
                           : isel.emit(adds ? V_ADD_U32_e64 : V_SUB_U32_e64, inst.uses());
  isel.define(result, sum);
  Operand first = logicPiece(isel, G_XOR, isel.piece(inst[2]), sum);
  Operand both =
      logicPiece(isel, G_AND, first,
                 logicPiece(isel, G_XOR, isel.piece(inst[3]), adds ? sum : isel.piece(inst[2])));
  if (!scalar)
    return defineFromMask(isel, overflow, isel.emit(V_CMP_GT_I32_e64, {imm(0), both}));
  isel.emit(S_CMP_LT_I32, {both, imm(0)});
  defineFromScc(isel, overflow);
}

void selectCarry(Emitter& isel, const Inst& inst) {
  Value result = inst.result();
  Value carry = inst.result(1);
  if (isel.type(result) != s32)
    isel.cannotSelect(inst);
  if (matchWideSum(isel, inst))
    return;
  bool adds = inst.opcode == G_UADDO || inst.opcode == G_UADDE;
  bool hasCarryIn = inst.opcode == G_UADDE || inst.opcode == G_USUBE;
  if (!isel.isScalar(result)) {
    Opcode opcode = hasCarryIn ? (adds ? V_ADDC_U32_e64 : V_SUBB_U32_e64)
                               : (adds ? V_ADD_CO_U32_e64 : V_SUB_CO_U32_e64);
    if (!hasCarryIn && isel.useCounts[carry] == 0)
      return isel.define(result, adds ? vectorAdd(isel, inst.source(0), inst.source(1))
                                      : isel.emit(V_SUB_U32_e64, inst.uses()));
    isel.define(result, isel.emit(opcode, inst.uses()));
    return defineFromMask(isel, carry, isel.last->result(1));
  }
  if (hasCarryIn)
    setCarry(isel, inst.source(2));
  isel.define(result, isel.emit(hasCarryIn ? (adds ? S_ADDC_U32 : S_SUBB_U32)
                                           : (adds ? S_ADD_U32 : S_SUB_U32),
                                {inst[2], inst[3]}));
  defineFromScc(isel, carry);
}

void selectMinMax(Emitter& isel, const Inst& inst) {
  struct Row {
    Opcode generic, opposite, scalar;
    OpcodesByType vector, ofThree;
    Opcode afterOpposite;
  };
  static constexpr Row kRows[] = {
      {G_SMIN,
       G_SMAX,
       S_MIN_I32,
       {V_MIN_I16_e64, V_MIN_I32_e64, None, V_PK_MIN_I16},
       {V_MIN3_I16_e64, V_MIN3_I32_e64},
       V_MAXMIN_I32_e64},
      {G_SMAX,
       G_SMIN,
       S_MAX_I32,
       {V_MAX_I16_e64, V_MAX_I32_e64, None, V_PK_MAX_I16},
       {V_MAX3_I16_e64, V_MAX3_I32_e64},
       V_MINMAX_I32_e64},
      {G_UMIN,
       G_UMAX,
       S_MIN_U32,
       {V_MIN_U16_e64, V_MIN_U32_e64, None, V_PK_MIN_U16},
       {V_MIN3_U16_e64, V_MIN3_U32_e64},
       V_MAXMIN_U32_e64},
      {G_UMAX,
       G_UMIN,
       S_MAX_U32,
       {V_MAX_U16_e64, V_MAX_U32_e64, None, V_PK_MAX_U16},
       {V_MAX3_U16_e64, V_MAX3_U32_e64},
       V_MINMAX_U32_e64},
  };
  const Row* row = kRows;
  while (row->generic != inst.opcode)
    ++row;
  Value result = inst.result();
  Type resultType = isel.type(result);
  if (row->vector[resultType] == None)
    isel.cannotSelect(inst);
  if (isel.isScalar(result) && !resultType.isVector()) {
    bool isSigned = inst.opcode == G_SMIN || inst.opcode == G_SMAX;
    return isel.define(result, isel.emit(row->scalar, {extended(isel, inst.source(0), isSigned),
                                                       extended(isel, inst.source(1), isSigned)}));
  }
  for (unsigned i = 0; i < 2; ++i) {
    Value inner = inst.source(i);
    if (isel.isScalar(inner) || resultType.isVector() || !isel.piece(inner).isValue() ||
        isel.function.def(isel.piece(inner).value()).operandCount != 3)
      continue;
    if (const Inst* same = isel.matchOnlyUse(inner, inst.opcode);
        same && isel.can(row->ofThree[resultType]))
      return isel.define(result, isel.emit(row->ofThree[resultType],
                                           {(*same)[1], (*same)[2], inst.source(1 - i)}));
    if (const Inst* other = isel.matchOnlyUse(inner, row->opposite);
        other && resultType == s32 && isel.can(row->afterOpposite))
      return isel.define(
          result, isel.emit(row->afterOpposite, {(*other)[1], (*other)[2], inst.source(1 - i)}));
  }
  isel.define(result, isel.emit(row->vector[resultType], inst.uses()));
}

void selectAbsolute(Emitter& isel, const Inst& inst) {
  Value result = inst.result();
  Opcode maximum =
      OpcodesByType{V_MAX_I16_e64, V_MAX_I32_e64, None, V_PK_MAX_I16}[isel.type(result)];
  if (maximum == None)
    isel.cannotSelect(inst);
  if (isel.isScalar(result))
    return isel.define(result, isel.emit(S_ABS_I32, {extended(isel, inst.source(0), true)}));
  Value negated =
      isel.emit(isel.type(result).isVector() ? V_PK_SUB_U16 : V_SUB_U32_e64, {imm(0), inst[1]});
  isel.define(result, isel.emit(maximum, {inst[1], negated}));
}

void selectSaturating(Emitter& isel, const Inst& inst) {
  OpcodesByType opcodes =
      inst.opcode == G_UADDSAT ? OpcodesByType{V_ADD_NC_U16_e64, V_ADD_U32_e64, None, V_PK_ADD_U16}
      : inst.opcode == G_USUBSAT
          ? OpcodesByType{V_SUB_NC_U16_e64, V_SUB_U32_e64, None, V_PK_SUB_U16}
      : inst.opcode == G_SADDSAT ? OpcodesByType{V_ADD_I16_e64, V_ADD_I32_e64, None, V_PK_ADD_I16}
                                 : OpcodesByType{V_SUB_I16_e64, V_SUB_I32_e64, None, V_PK_SUB_I16};
  Opcode opcode = opcodes[isel.type(inst.result())];
  if (opcode == None)
    isel.cannotSelect(inst);
  isel.define(inst.result(), isel.emit(opcode, inst.uses(), InstFlag::Clamp));
}

} // namespace swell::selection
