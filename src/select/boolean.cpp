// Selects compares, selects and logic on booleans, and keeps track of what SCC holds.
#include "select/selector.h"

namespace swell {
namespace {

using enum Opcode;

#define SWELL_SIZES(name, kind)                                                                    \
  {V_CMP_##name##_##kind##16_e64, V_CMP_##name##_##kind##32_e64, V_CMP_##name##_##kind##64_e64}
// In the order of Predicate.
constexpr OpcodesByType kFloatCompares[] = {
    SWELL_SIZES(F, F),   SWELL_SIZES(EQ, F),  SWELL_SIZES(GT, F),  SWELL_SIZES(GE, F),
    SWELL_SIZES(LT, F),  SWELL_SIZES(LE, F),  SWELL_SIZES(LG, F),  SWELL_SIZES(O, F),
    SWELL_SIZES(U, F),   SWELL_SIZES(NLG, F), SWELL_SIZES(NLE, F), SWELL_SIZES(NLT, F),
    SWELL_SIZES(NGE, F), SWELL_SIZES(NGT, F), SWELL_SIZES(NEQ, F), SWELL_SIZES(TRU, F)};
constexpr OpcodesByType kIntegerCompares[] = {
    SWELL_SIZES(EQ, U), SWELL_SIZES(NE, U), SWELL_SIZES(GT, U), SWELL_SIZES(GE, U),
    SWELL_SIZES(LT, U), SWELL_SIZES(LE, U), SWELL_SIZES(GT, I), SWELL_SIZES(GE, I),
    SWELL_SIZES(LT, I), SWELL_SIZES(LE, I)};
#undef SWELL_SIZES
constexpr Opcode kScalarCompares[] = {S_CMP_EQ_U32, S_CMP_LG_U32, S_CMP_GT_U32, S_CMP_GE_U32,
                                      S_CMP_LT_U32, S_CMP_LE_U32, S_CMP_GT_I32, S_CMP_GE_I32,
                                      S_CMP_LT_I32, S_CMP_LE_I32};

#define SWELL_SIZES(name) {S_CMP_##name##_F16, S_CMP_##name##_F32}
constexpr OpcodesByType kScalarFloatCompares[] = {{},
                                                  SWELL_SIZES(EQ),
                                                  SWELL_SIZES(GT),
                                                  SWELL_SIZES(GE),
                                                  SWELL_SIZES(LT),
                                                  SWELL_SIZES(LE),
                                                  SWELL_SIZES(LG),
                                                  SWELL_SIZES(O),
                                                  SWELL_SIZES(U),
                                                  SWELL_SIZES(NLG),
                                                  SWELL_SIZES(NLE),
                                                  SWELL_SIZES(NLT),
                                                  SWELL_SIZES(NGE),
                                                  SWELL_SIZES(NGT),
                                                  SWELL_SIZES(NEQ),
                                                  {}};
#undef SWELL_SIZES

unsigned integerIndex(Predicate predicate) {
  return static_cast<unsigned>(predicate) - static_cast<unsigned>(Predicate::Eq);
}

} // namespace

Value Selector::vectorCompare(Predicate predicate, Operand a, Operand b, Type compared) {
  // GFX12 has no compares that are always true or false.
  if (predicate == Predicate::False || predicate == Predicate::True)
    return emit(predicate == Predicate::True ? V_CMP_EQ_U32_e64 : V_CMP_NE_U32_e64,
                {imm(0), imm(0)});
  if (compared == s16 && !target_.has(Feature::Insts16Bit)) {
    for (Operand* source : {&a, &b})
      *source = predicate >= Predicate::Eq ? extended(source->value(), predicate >= Predicate::Sgt)
                                           : emit(V_CVT_F32_F16_e64, {*source});
    compared = s32;
  }
  Opcode opcode =
      (predicate >= Predicate::Eq ? kIntegerCompares[integerIndex(predicate)]
                                  : kFloatCompares[static_cast<unsigned>(predicate)])[compared];
  if (opcode == None)
    fail(builder_.location, "swell does not support a comparison of {} at this stage",
         toString(compared));
  return emit(opcode, {a, b});
}

/// The low halves decide the borrow into the difference of the high ones, whose own is the answer.
void Selector::orderWideScalars(Predicate predicate, Value a, Value b) {
  using enum Predicate;
  if (predicate == Ugt || predicate == Uge || predicate == Sgt || predicate == Sge) {
    std::swap(a, b);
    predicate = swapped(predicate);
  }
  std::array<Operand, 2> high = {piece(a, 1), piece(b, 1)};
  if (predicate >= Sgt)
    for (Operand& half : high)
      half = half.isImmediate() ? imm(half.payload ^ 0x80000000)
                                : emit(S_XOR_B32, {half, imm(0x80000000)});
  emit(predicate == Ult || predicate == Slt ? S_CMP_LT_U32 : S_CMP_LE_U32, {piece(a), piece(b)});
  emit(S_SUBB_U32, high);
}

/// Sets SCC, or returns false if the scalar unit has no such compare.
bool Selector::scalarCompare(const Inst& inst) {
  Predicate predicate = inst[1].predicate();
  Value a = inst.source(1);
  Value b = inst.source(2);
  bool isEquality = predicate == Predicate::Eq || predicate == Predicate::Ne;
  if (inst.opcode == G_FCMP) {
    Opcode opcode = kScalarFloatCompares[static_cast<unsigned>(predicate)][type(a)];
    if (opcode == None || !can(opcode))
      return false;
    emit(opcode, {a, b});
    return true;
  }
  if (type(a).bits() == 64 && !isEquality) {
    orderWideScalars(predicate, a, b);
    return true;
  }
  if (type(a).bits() == 64 && !can(S_CMP_EQ_U64))
    return false;
  const Inst* test =
      isEquality && type(a) == s32 && function_.isConstant(b, 0) ? matchOnlyUse(a, G_AND) : nullptr;
  if (uint64_t bit = test ? constantOf(test->source(1)).value_or(0) : 0; std::has_single_bit(bit)) {
    emit(predicate == Predicate::Eq ? S_BITCMP0_B32 : S_BITCMP1_B32,
         {(*test)[1], imm(std::countr_zero(bit))});
  } else if (type(a).bits() == 64) {
    emit(predicate == Predicate::Eq ? S_CMP_EQ_U64 : S_CMP_LG_U64, {a, b});
  } else {
    bool isSigned = predicate >= Predicate::Sgt;
    emit(kScalarCompares[integerIndex(predicate)], {extended(a, isSigned), extended(b, isSigned)});
  }
  return true;
}

void Selector::selectCompare(const Inst& inst) {
  Type compared = type(inst.source(1));
  if (compared.isVector() || compared == s1)
    cannotSelect(inst);
  if (isScalar(inst.result()) && scalarCompare(inst))
    return defineFromScc(inst.result());
  defineFromMask(inst.result(), vectorCompare(inst[1].predicate(), inst[2], inst[3], compared));
}

void Selector::defineFromScc(Value generic) {
  if (useCounts_[generic] > 0)
    define(generic, type(generic) != s1 ? emit(S_CSELECT_B32, {imm(1), imm(0)})
                                        : emitInto(forWave(S_CSELECT_B32, S_CSELECT_B64),
                                                   {newValue(1, Bank::Vcc)}, {imm(-1), imm(0)}));
  inScc_ = generic;
}

void Selector::defineFromMask(Value generic, Operand mask) {
  if (!isScalar(generic))
    return define(generic,
                  type(generic) == s1 ? mask : emit(V_CNDMASK_B32_e64, {imm(0), imm(1), mask}));
  testMask(mask);
  defineFromScc(generic);
}

void Selector::testMask(Operand mask) {
  if (Opcode compare = forWave(S_CMP_LG_U32, S_CMP_LG_U64); can(compare))
    emit(compare, {mask, imm(0)});
  else
    emit(S_OR_B64, {mask, imm(0)});
}

/// A boolean as the number 1, or -1.
Operand Selector::bitOf(Value condition, bool isSigned) {
  Operand set = imm(isSigned ? -1 : 1);
  Operand clear = imm(0);
  if (!isScalar(condition))
    return emit(V_CNDMASK_B32_e64, {clear, set, condition});
  if (!setScc(condition))
    std::swap(set, clear);
  return emit(S_CSELECT_B32, {set, clear});
}

bool Selector::setScc(Value condition) {
  bool isPositive = true;
  while (condition != inScc_ && type(condition) == s1 && matchNot(condition)) {
    condition = matchNot(condition);
    isPositive = !isPositive;
  }
  if (condition == inScc_)
    return isPositive;
  // Comparing again is no dearer than testing the mask, and the mask may then be dead.
  const Inst* compare = match(condition, G_ICMP);
  bool isRepeated =
      compare && isScalar(condition) && type(compare->source(1)).bits() >= 32 &&
      (type(compare->source(1)).bits() == 32 || (*compare)[1].predicate() <= Predicate::Ne) &&
      (compare->block == builder_.block || constantOf(compare->source(2))) &&
      scalarCompare(*compare);
  if (!isRepeated && type(condition) != s1)
    emit(S_CMP_LG_U32, {piece(condition), imm(0)});
  else if (!isRepeated)
    testMask(isScalar(condition) ? Operand(condition) : activeLanes(condition));
  inScc_ = condition;
  return isPositive;
}

void Selector::selectMaskLogic(const Inst& inst) {
  Value result = inst.result();
  Value a = inst.source(0);
  Value b = inst.source(1);
  if (Value complemented = matchNot(result)) {
    for (Opcode opcode : {G_ICMP, G_FCMP})
      if (const Inst* compare = matchOnlyUse(complemented, opcode); compare && !isScalar(result))
        return define(result, vectorCompare(inverse((*compare)[1].predicate()), (*compare)[2],
                                            (*compare)[3], type(compare->source(1))));
    if (inScc_ == complemented)
      return define(result, emitInto(forWave(S_CSELECT_B32, S_CSELECT_B64),
                                     {newValue(1, Bank::Vcc)}, {imm(0), imm(-1)}));
  }
  auto isComplement = [&](Value value) {
    return matchNot(value) && piece(value).isValue() &&
           !function_.def(piece(value).value()).is(OpcodeFlag::Valu) &&
           !matchOnlyUse(matchNot(value), G_ICMP);
  };
  if (isComplement(a))
    std::swap(a, b);
  Opcode opcode = inst.opcode == G_AND  ? forWave(S_AND_B32, S_AND_B64)
                  : inst.opcode == G_OR ? forWave(S_OR_B32, S_OR_B64)
                                        : forWave(S_XOR_B32, S_XOR_B64);
  if (isComplement(b)) {
    b = matchNot(b);
    opcode = inst.opcode == G_AND  ? forWave(S_ANDN2_B32, S_ANDN2_B64)
             : inst.opcode == G_OR ? forWave(S_ORN2_B32, S_ORN2_B64)
                                   : forWave(S_XNOR_B32, S_XNOR_B64);
  }
  define(result, emitInto(opcode, {newValue(1, Bank::Vcc)}, {a, b}));
  if (isScalar(result))
    inScc_ = result;
}

void Selector::selectSelect(const Inst& inst) {
  Value result = inst.result();
  Value condition = inst.source(0);
  Value whenTrue = inst.source(1);
  Value whenFalse = inst.source(2);
  if (type(condition).isVector())
    cannotSelect(inst);
  if (type(result) == s1) {
    Operand mask = laneMask(condition);
    Value kept =
        emitInto(forWave(S_AND_B32, S_AND_B64), {newValue(1, Bank::Vcc)}, {whenTrue, mask});
    Value rest =
        emitInto(forWave(S_ANDN2_B32, S_ANDN2_B64), {newValue(1, Bank::Vcc)}, {whenFalse, mask});
    return define(result,
                  emitInto(forWave(S_OR_B32, S_OR_B64), {newValue(1, Bank::Vcc)}, {kept, rest}));
  }
  bool scalar = isScalar(result);
  if (scalar && !setScc(condition))
    std::swap(whenTrue, whenFalse);
  if (Value complemented = scalar || type(condition) != s1 ? Value() : matchNot(condition);
      complemented && useCounts_[complemented] > 1) {
    condition = complemented;
    std::swap(whenTrue, whenFalse);
  }
  unsigned dwords = type(result).dwords();
  Pieces parts;
  for (unsigned i = 0; i < dwords; ++i) {
    Operand a = piece(whenTrue, i);
    Operand b = piece(whenFalse, i);
    if (a == b || a.isNone() || b.isNone())
      parts.push_back(a.isNone() ? b : a);
    else if (scalar)
      parts.push_back(emit(S_CSELECT_B32, {a, b}));
    else
      parts.push_back(emit(V_CNDMASK_B32_e64,
                           {dwords == 1 ? whenFalse : b, dwords == 1 ? whenTrue : a, condition}));
  }
  defineAs(result, parts);
}

/// A boolean's mask with zeros for the lanes that are inactive, as a compare here leaves it.
Operand Selector::activeLanes(Value condition) {
  Operand mask = piece(condition);
  if (mask == imm(0))
    return laneMask(mask);
  if (mask.isValue() && function_.def(mask.value()).is(OpcodeFlag::Valu) &&
      function_.def(mask.value()).block == builder_.block)
    return mask;
  if (mask == imm(-1))
    return emitInto(forWave(S_MOV_B32, S_MOV_B64), {newValue(1, Bank::Vcc)}, {exec()});
  return emitInto(forWave(S_AND_B32, S_AND_B64), {newValue(1, Bank::Vcc)}, {condition, exec()});
}

} // namespace swell
