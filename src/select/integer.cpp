// Selects integer arithmetic. Sums and products of 16 bits use the 32-bit instructions where those
// are shorter, since the junk above the low half cannot reach it.
#include "select/selector.h"

#include <algorithm>

namespace swell {

using enum Opcode;

int Selector::fits24Bits(Value a, Value b) {
  if (type(a) != s32 || !function_.optimizing())
    return 0;
  if (known_[a].activeBits() <= 24 && known_[b].activeBits() <= 24)
    return 1;
  return known_.signedBits(a) <= 24 && known_.signedBits(b) <= 24 ? -1 : 0;
}

/// Adds two pieces, on whichever unit they allow.
Operand Selector::add(Operand a, Operand b) {
  if (a.isImmediate() && b.isImmediate())
    return imm(a.payload + b.payload);
  if (a == imm(0) || b == imm(0))
    return a == imm(0) ? b : a;
  return emitEither(bankOf(a) == Bank::Sgpr && bankOf(b) == Bank::Sgpr, S_ADD_I32, V_ADD_U32_e64, a,
                    b);
}

Value Selector::vectorAdd(Value first, Value second) {
  if (Value product = matchDotProduct(first, second))
    return product;
  const std::pair<Value, Value> orders[] = {{first, second}, {second, first}};
  // A scalar operation is left on the scalar unit, which runs beside the vector one.
  auto inner = [&](Value value, Opcode opcode) {
    return isScalar(value) ? nullptr : matchOnlyUse(value, opcode);
  };
  for (auto [a, b] : orders) {
    if (const Inst* product = inner(a, G_MUL)) {
      int fit = fits24Bits(product->source(0), product->source(1));
      if (fit != 0 || type(a) == s16)
        return emit(fit < 0 ? V_MAD_I32_I24_e64 : V_MAD_U32_U24_e64,
                    {(*product)[1], (*product)[2], b});
    }
    if (const Inst* shift = inner(a, G_SHL); shift && can(V_LSHL_ADD_U32_e64))
      return emit(V_LSHL_ADD_U32_e64, {(*shift)[1], (*shift)[2], b});
    if (const Inst* count = inner(a, G_CTPOP); count && type(count->source(0)) == s32)
      return emit(V_BCNT_U32_B32_e64, {(*count)[1], b});
    for (Opcode extension : {G_ZEXT, G_SEXT})
      if (const Inst* bit = inner(a, extension); bit && type(bit->source(0)) == s1) {
        const Inst* sum = extension == G_ZEXT ? inner(b, G_ADD) : nullptr;
        if (sum && isMadeBy(b, V_ADD_U32_e64) && !isScalar(sum->source(0)) &&
            !isScalar(sum->source(1)))
          return emit(V_ADDC_U32_e64, {(*sum)[1], (*sum)[2], (*bit)[1]});
        return emit(extension == G_ZEXT ? V_ADDC_U32_e64 : V_SUBB_U32_e64, {b, imm(0), (*bit)[1]});
      }
  }
  // An inner sum that has already absorbed an operation would lose it.
  for (auto [a, b] : orders)
    for (Opcode opcode : {G_ADD, G_PTR_ADD})
      if (const Inst* sum = inner(a, opcode);
          sum && isMadeBy(a, V_ADD_U32_e64) && fitsConstantBus({(*sum)[1], (*sum)[2], b}))
        return emit(V_ADD3_U32_e64, {(*sum)[1], (*sum)[2], b});
  for (auto [a, b] : orders)
    if (const Inst* bits = inner(a, G_XOR);
        bits && can(V_XAD_U32_e64) && isMadeBy(a, V_XOR_B32_e64))
      return emit(V_XAD_U32_e64, {(*bits)[1], (*bits)[2], b});
  return emit(V_ADD_U32_e64, {first, second});
}

void Selector::selectAdd(const Inst& inst) {
  Value result = inst.result();
  Value a = inst.source(0);
  Value b = inst.source(1);
  if (type(result) == v2s16)
    return define(result, emit(V_PK_ADD_U16, {a, b}));
  if (type(result).dwords() != 1)
    return selectPointerAdd(inst);
  if (!isScalar(result))
    return define(result, piece(a) == imm(0) ? b : vectorAdd(a, b));
  constexpr Opcode kShiftedAdds[] = {S_LSHL1_ADD_U32, S_LSHL2_ADD_U32, S_LSHL3_ADD_U32,
                                     S_LSHL4_ADD_U32};
  for (auto [shifted, other] : {std::pair(a, b), std::pair(b, a)})
    if (const Inst* shift = matchOnlyUse(shifted, G_SHL); shift && can(S_LSHL1_ADD_U32))
      if (uint64_t index = constantOf(shift->source(1)).value_or(0) - 1;
          index < std::size(kShiftedAdds))
        return define(result, emit(kShiftedAdds[index], {(*shift)[1], other}));
  define(result, add(piece(a), piece(b)));
}

void Selector::selectSubtract(const Inst& inst) {
  Value result = inst.result();
  Value a = inst.source(0);
  Value b = inst.source(1);
  if (type(result) == v2s16)
    return define(result, emit(V_PK_SUB_U16, {a, b}));
  if (type(result) == s64) {
    bool scalar = isScalar(result);
    Value low = emit(scalar ? S_SUB_U32 : V_SUB_CO_U32_e64, {piece(a), piece(b)});
    return defineAs(
        result, {low, scalar ? emit(S_SUBB_U32, {piece(a, 1), piece(b, 1)})
                             : emit(V_SUBB_U32_e64, {piece(a, 1), piece(b, 1), last_->result(1)})});
  }
  if (type(result).dwords() != 1)
    cannotSelect(inst);
  if (const Inst* bit = matchOnlyUse(b, G_ZEXT); bit && !isScalar(b) && type(bit->source(0)) == s1)
    return define(result, emit(V_SUBB_U32_e64, {a, imm(0), (*bit)[1]}));
  define(result, emitEither(isScalar(result), S_SUB_I32, V_SUB_U32_e64, a, b));
}

/// The one-instruction sum, if the processor has it and nothing needs copying for it.
Value Selector::addPairs(std::array<Operand, 2> a, std::array<Operand, 2> b, bool scalar) {
  if (!can(scalar ? S_ADD_U64 : V_LSHL_ADD_U64_e64))
    return {};
  auto isConstant = [](std::array<Operand, 2> pair) {
    return pair[0].isImmediate() && pair[1].isImmediate();
  };
  auto copies = [&](std::array<Operand, 2> pair) {
    return !isConstant(pair) &&
           (!pair[0].isValue() || !pair[1].isValue() || bankOf(pair[0]) != bankOf(pair[1]));
  };
  if (copies(a))
    return {};
  if (Operand held = bankOf(b[0]) == Bank::Vgpr && b[1] == imm(0) && !isConstant(a)
                         ? heldThroughLoop(b[0])
                         : Operand();
      !held.isNone())
    b = {piece(held), piece(held, 1)};
  if (copies(b))
    return {};
  auto whole = [&](std::array<Operand, 2> pair) {
    if (isConstant(pair) && pair[1] == imm(pair[0].immediate() >> 31))
      return pair[0];
    return tuple(pair, bankOf(pair[0]));
  };
  Operand first = whole(a);
  Operand second = whole(b);
  return scalar ? emit(S_ADD_U64, {first, second})
                : emit(V_LSHL_ADD_U64_e64, {first, imm(0), second});
}

/// A sum of 64 bits that the legalizer split, at its high half.
bool Selector::matchWideSum(const Inst& inst) {
  const Inst* low = inst.opcode == G_UADDE && useCounts_[inst.result(1)] == 0
                        ? matchOnlyUse(inst.source(2), G_UADDO)
                        : nullptr;
  if (!low || lastSelected_ != low || isScalar(low->result()) != isScalar(inst.result()))
    return false;
  Value sum = addPairs({piece((*low)[2]), piece(inst[2])}, {piece((*low)[3]), piece(inst[3])},
                       isScalar(inst.result()));
  if (sum) {
    define(low->result(), piece(sum));
    define(inst.result(), piece(sum, 1));
  }
  return bool(sum);
}

std::array<Operand, 2> Selector::addWide(Operand a, Operand low, Operand high) {
  if (low == imm(0))
    return {piece(a), add(piece(a, 1), high)};
  bool scalar =
      std::max({bankOf(piece(a)), bankOf(piece(a, 1)), bankOf(low), bankOf(high)}) == Bank::Sgpr;
  if (Value sum = addPairs({piece(a), piece(a, 1)}, {low, high}, scalar))
    return {piece(sum), piece(sum, 1)};
  if (scalar) {
    Value sum = emit(S_ADD_U32, {piece(a), low});
    return {sum, emit(S_ADDC_U32, {piece(a, 1), high})};
  }
  Value sum = emit(V_ADD_CO_U32_e64, {piece(a), low});
  return {sum, emit(V_ADDC_U32_e64, {piece(a, 1), high, last_->result(1)})};
}

/// One multiply-add does the extension, the scaling and both halves of the sum. It takes four
/// cycles to issue, so it pays only if the scaled index has few other users.
Value Selector::matchScaledIndex(Value base, Value offset) {
  constexpr unsigned kMaxUsers = 2;
  constexpr unsigned kMaxAddShift = 4;
  const Inst& def = function_.def(offset);
  uint64_t shift = def.opcode == G_SHL ? constantOf(def.source(1)).value_or(64) : 64;
  const Inst* index = shift < 31 ? match(def.source(0), G_MERGE_VALUES) : nullptr;
  const Inst* sign = index ? match(index->source(1), G_ASHR) : nullptr;
  bool isSigned =
      sign && sign->source(0) == index->source(0) && function_.isConstant(sign->source(1), 31);
  bool multiplies = useCounts_[offset] <= kMaxUsers && def.block == builder_.block &&
                    function_.optimizing() && can(V_MAD_U64_U32_e64);
  // Where there is v_lshl_add_u64 the multiply-add is as fast, and needs no shift for the sign.
  if (shift <= kMaxAddShift && can(V_LSHL_ADD_U64_e64) &&
      !(multiplies && isSigned && useCounts_[def.source(0)] == 1))
    return emit(V_LSHL_ADD_U64_e64, {def[1], imm(shift), base});
  if (!multiplies)
    return {};
  if ((def.opcode == G_AMDGPU_MAD_U64_U32 || def.opcode == G_AMDGPU_MAD_I64_I32) &&
      function_.isConstant(def.source(2), 0))
    return emit(def.opcode == G_AMDGPU_MAD_U64_U32 ? V_MAD_U64_U32_e64 : V_MAD_I64_I32_e64,
                {def[2], def[3], base});
  if (!index || (!isSigned && !function_.isConstant(index->source(1), 0)))
    return {};
  return emit(isSigned ? V_MAD_I64_I32_e64 : V_MAD_U64_U32_e64,
              {(*index)[1], imm(1 << shift), base});
}

void Selector::selectPointerAdd(const Inst& inst) {
  if (type(inst.result()).bits() == 32)
    return selectAdd(inst);
  if (type(inst.result()).bits() != 64 || type(inst.result()).isVector())
    cannotSelect(inst);
  if (Value sum =
          isScalar(inst.source(1)) ? Value() : matchScaledIndex(inst.source(0), inst.source(1)))
    return define(inst.result(), sum);
  defineAs(inst.result(), addWide(inst[1], piece(inst[2], 0), piece(inst[2], 1)));
}

void Selector::selectMultiply(const Inst& inst) {
  Value result = inst.result();
  if (type(result) == s64 && isScalar(result))
    return define(result, emit(S_MUL_U64, inst.uses()));
  Opcode opcode =
      OpcodesByType{V_MUL_U32_U24_e64, V_MUL_LO_U32_e64, None, V_PK_MUL_LO_U16}[type(result)];
  if (opcode == None)
    cannotSelect(inst);
  if (int fit = isScalar(result) ? 0 : fits24Bits(inst.source(0), inst.source(1)))
    opcode = fit > 0 ? V_MUL_U32_U24_e64 : V_MUL_I32_I24_e64;
  define(result, emitEither(isScalar(result), S_MUL_I32, opcode, inst[1], inst[2]));
}

/// Before GFX9 only the vector unit has it.
Operand Selector::multiplyHigh(Operand a, Operand b, bool isSigned) {
  bool scalar = bankOf(piece(a)) == Bank::Sgpr && bankOf(piece(b)) == Bank::Sgpr;
  if (scalar && can(S_MUL_HI_U32))
    return emit(isSigned ? S_MUL_HI_I32 : S_MUL_HI_U32, {a, b});
  Value high = emit(isSigned ? V_MUL_HI_I32_e64 : V_MUL_HI_U32_e64, {a, b});
  return scalar ? copyPiece(high, Bank::Sgpr) : high;
}

void Selector::selectMultiplyHigh(const Inst& inst) {
  Value result = inst.result();
  bool isSigned = inst.opcode == G_SMULH;
  if (type(result) != s32)
    cannotSelect(inst);
  if (int fit = isScalar(result) ? 0 : fits24Bits(inst.source(0), inst.source(1));
      fit > 0 || (fit < 0 && isSigned))
    return define(result, emit(fit > 0 ? V_MUL_HI_U32_U24_e64 : V_MUL_HI_I32_I24_e64, inst.uses()));
  define(result, multiplyHigh(inst[1], inst[2], isSigned));
}

void Selector::selectWideMultiplyAdd(const Inst& inst) {
  bool isSigned = inst.opcode == G_AMDGPU_MAD_I64_I32;
  Value result = inst.result();
  Value carry = inst.result(1);
  bool scalar = isScalar(inst.source(0)) && isScalar(inst.source(1));
  if ((scalar || !can(V_MAD_U64_U32_e64)) && useCounts_[carry] == 0) {
    Value low = emitEither(scalar, S_MUL_I32, V_MUL_LO_U32_e64, inst[2], inst[3]);
    Operand high = multiplyHigh(inst[2], inst[3], isSigned);
    if (function_.isConstant(inst.source(2), 0))
      return defineAs(result, {low, high});
    return defineAs(result, addWide(inst[4], low, high));
  }
  Value sum = emit(isSigned ? V_MAD_I64_I32_e64 : V_MAD_U64_U32_e64, inst.uses());
  Value carried = last_->result(1);
  defineFromVector(result, sum);
  if (useCounts_[carry] > 0)
    defineFromMask(carry, carried);
}

/// The sum overflows if its sign is neither addend's.
void Selector::selectSignedCarry(const Inst& inst) {
  Value result = inst.result();
  Value overflow = inst.result(1);
  bool adds = inst.opcode == G_SADDO || inst.opcode == G_SADDE;
  bool hasCarryIn = inst.uses().size() == 3;
  bool scalar = isScalar(result);
  if (type(result) != s32)
    cannotSelect(inst);
  if (scalar && !hasCarryIn) {
    define(result, emit(adds ? S_ADD_I32 : S_SUB_I32, inst.uses()));
    return defineFromScc(overflow);
  }
  if (scalar)
    setCarry(inst.source(2));
  Value sum = scalar       ? emit(adds ? S_ADDC_U32 : S_SUBB_U32, {inst[2], inst[3]})
              : hasCarryIn ? emit(adds ? V_ADDC_U32_e64 : V_SUBB_U32_e64, inst.uses())
                           : emit(adds ? V_ADD_U32_e64 : V_SUB_U32_e64, inst.uses());
  define(result, sum);
  Operand first = logicPiece(G_XOR, piece(inst[2]), sum);
  Operand both =
      logicPiece(G_AND, first, logicPiece(G_XOR, piece(inst[3]), adds ? sum : piece(inst[2])));
  if (!scalar)
    return defineFromMask(overflow, emit(V_CMP_GT_I32_e64, {imm(0), both}));
  emit(S_CMP_LT_I32, {both, imm(0)});
  defineFromScc(overflow);
}

void Selector::setCarry(Value carry) {
  if (!setScc(carry)) {
    testMask(carry);
    inScc_ = carry;
  }
}

void Selector::selectCarry(const Inst& inst) {
  Value result = inst.result();
  Value carry = inst.result(1);
  if (type(result) != s32)
    cannotSelect(inst);
  if (matchWideSum(inst))
    return;
  bool adds = inst.opcode == G_UADDO || inst.opcode == G_UADDE;
  bool hasCarryIn = inst.opcode == G_UADDE || inst.opcode == G_USUBE;
  if (!isScalar(result)) {
    Opcode opcode = hasCarryIn ? (adds ? V_ADDC_U32_e64 : V_SUBB_U32_e64)
                               : (adds ? V_ADD_CO_U32_e64 : V_SUB_CO_U32_e64);
    if (!hasCarryIn && useCounts_[carry] == 0)
      return define(result, adds ? vectorAdd(inst.source(0), inst.source(1))
                                 : emit(V_SUB_U32_e64, inst.uses()));
    define(result, emit(opcode, inst.uses()));
    return defineFromMask(carry, last_->result(1));
  }
  if (hasCarryIn)
    setCarry(inst.source(2));
  define(result,
         emit(hasCarryIn ? (adds ? S_ADDC_U32 : S_SUBB_U32) : (adds ? S_ADD_U32 : S_SUB_U32),
              {inst[2], inst[3]}));
  defineFromScc(carry);
}

void Selector::selectMinMax(const Inst& inst) {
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
  Type resultType = type(result);
  if (row->vector[resultType] == None)
    cannotSelect(inst);
  if (isScalar(result) && !resultType.isVector()) {
    bool isSigned = inst.opcode == G_SMIN || inst.opcode == G_SMAX;
    return define(result, emit(row->scalar, {extended(inst.source(0), isSigned),
                                             extended(inst.source(1), isSigned)}));
  }
  for (unsigned i = 0; i < 2; ++i) {
    Value inner = inst.source(i);
    if (isScalar(inner) || resultType.isVector() || !piece(inner).isValue() ||
        function_.def(piece(inner).value()).operandCount != 3)
      continue;
    if (const Inst* same = matchOnlyUse(inner, inst.opcode); same && can(row->ofThree[resultType]))
      return define(result,
                    emit(row->ofThree[resultType], {(*same)[1], (*same)[2], inst.source(1 - i)}));
    if (const Inst* other = matchOnlyUse(inner, row->opposite);
        other && resultType == s32 && can(row->afterOpposite))
      return define(result,
                    emit(row->afterOpposite, {(*other)[1], (*other)[2], inst.source(1 - i)}));
  }
  define(result, emit(row->vector[resultType], inst.uses()));
}

void Selector::selectAbsolute(const Inst& inst) {
  Value result = inst.result();
  Opcode maximum = OpcodesByType{V_MAX_I16_e64, V_MAX_I32_e64, None, V_PK_MAX_I16}[type(result)];
  if (maximum == None)
    cannotSelect(inst);
  if (isScalar(result))
    return define(result, emit(S_ABS_I32, {extended(inst.source(0), true)}));
  Value negated = emit(type(result).isVector() ? V_PK_SUB_U16 : V_SUB_U32_e64, {imm(0), inst[1]});
  define(result, emit(maximum, {inst[1], negated}));
}

void Selector::selectSaturating(const Inst& inst) {
  OpcodesByType opcodes =
      inst.opcode == G_UADDSAT ? OpcodesByType{V_ADD_NC_U16_e64, V_ADD_U32_e64, None, V_PK_ADD_U16}
      : inst.opcode == G_USUBSAT
          ? OpcodesByType{V_SUB_NC_U16_e64, V_SUB_U32_e64, None, V_PK_SUB_U16}
      : inst.opcode == G_SADDSAT ? OpcodesByType{V_ADD_I16_e64, V_ADD_I32_e64, None, V_PK_ADD_I16}
                                 : OpcodesByType{V_SUB_I16_e64, V_SUB_I32_e64, None, V_PK_SUB_I16};
  Opcode opcode = opcodes[type(inst.result())];
  if (opcode == None)
    cannotSelect(inst);
  define(inst.result(), emit(opcode, inst.uses(), InstFlag::Clamp));
}

} // namespace swell
