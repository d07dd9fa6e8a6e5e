#include "select/boolean.h"

#include "select/opcodes_by_type.h"
#include "select/regroup.h"

namespace swell::selection {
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

Value vectorCompare(Emitter& isel, Predicate predicate, Operand a, Operand b, Type compared) {
  // GFX12 has no compares that are always true or false.
  if (predicate == Predicate::False || predicate == Predicate::True)
    return isel.emit(predicate == Predicate::True ? V_CMP_EQ_U32_e64 : V_CMP_NE_U32_e64,
                     {imm(0), imm(0)});
  if (compared == s16 && !isel.target.has(Feature::Insts16Bit)) {
    for (Operand* source : {&a, &b})
      *source = predicate >= Predicate::Eq
                    ? extended(isel, source->value(), predicate >= Predicate::Sgt)
                    : isel.emit(V_CVT_F32_F16_e64, {*source});
    compared = s32;
  }
  Opcode opcode =
      (predicate >= Predicate::Eq ? kIntegerCompares[integerIndex(predicate)]
                                  : kFloatCompares[static_cast<unsigned>(predicate)])[compared];
  if (opcode == None)
    fail(isel.builder.location, "swell does not support a comparison of {} at this stage",
         toString(compared));
  return isel.emit(opcode, {a, b});
}

/// The low halves decide the borrow into the difference of the high ones, whose own is the answer.
static void orderWideScalars(Emitter& isel, Predicate predicate, Value a, Value b) {
  using enum Predicate;
  if (predicate == Ugt || predicate == Uge || predicate == Sgt || predicate == Sge) {
    std::swap(a, b);
    predicate = swapped(predicate);
  }
  std::array<Operand, 2> high = {isel.piece(a, 1), isel.piece(b, 1)};
  if (predicate >= Sgt)
    for (Operand& half : high)
      half = half.isImmediate() ? imm(half.payload ^ 0x80000000)
                                : isel.emit(S_XOR_B32, {half, imm(0x80000000)});
  isel.emit(predicate == Ult || predicate == Slt ? S_CMP_LT_U32 : S_CMP_LE_U32,
            {isel.piece(a), isel.piece(b)});
  isel.emit(S_SUBB_U32, high);
}

/// Sets SCC, or returns false if the scalar unit has no such compare.
static bool scalarCompare(Emitter& isel, const Inst& inst) {
  Predicate predicate = inst[1].predicate();
  Value a = inst.source(1);
  Value b = inst.source(2);
  bool isEquality = predicate == Predicate::Eq || predicate == Predicate::Ne;
  if (inst.opcode == G_FCMP) {
    Opcode opcode = kScalarFloatCompares[static_cast<unsigned>(predicate)][isel.type(a)];
    if (opcode == None || !isel.can(opcode))
      return false;
    isel.emit(opcode, {a, b});
    return true;
  }
  if (isel.type(a).bits() == 64 && !isEquality) {
    orderWideScalars(isel, predicate, a, b);
    return true;
  }
  if (isel.type(a).bits() == 64 && !isel.can(S_CMP_EQ_U64))
    return false;
  const Inst* test = isEquality && isel.type(a) == s32 && isel.function.isConstant(b, 0)
                         ? isel.matchOnlyUse(a, G_AND)
                         : nullptr;
  if (uint64_t bit = test ? isel.constantOf(test->source(1)).value_or(0) : 0;
      std::has_single_bit(bit)) {
    isel.emit(predicate == Predicate::Eq ? S_BITCMP0_B32 : S_BITCMP1_B32,
              {(*test)[1], imm(std::countr_zero(bit))});
  } else if (isel.type(a).bits() == 64) {
    isel.emit(predicate == Predicate::Eq ? S_CMP_EQ_U64 : S_CMP_LG_U64, {a, b});
  } else {
    bool isSigned = predicate >= Predicate::Sgt;
    isel.emit(kScalarCompares[integerIndex(predicate)],
              {extended(isel, a, isSigned), extended(isel, b, isSigned)});
  }
  return true;
}

void selectCompare(Emitter& isel, const Inst& inst) {
  Type compared = isel.type(inst.source(1));
  if (compared.isVector() || compared == s1)
    isel.cannotSelect(inst);
  if (isel.isScalar(inst.result()) && scalarCompare(isel, inst))
    return defineFromScc(isel, inst.result());
  defineFromMask(isel, inst.result(),
                 vectorCompare(isel, inst[1].predicate(), inst[2], inst[3], compared));
}

void defineFromScc(Emitter& isel, Value generic) {
  if (isel.useCounts[generic] > 0)
    isel.define(generic, isel.type(generic) != s1
                             ? isel.emit(S_CSELECT_B32, {imm(1), imm(0)})
                             : isel.emitInto(isel.forWave(S_CSELECT_B32, S_CSELECT_B64),
                                             {isel.newValue(1, Bank::Vcc)}, {imm(-1), imm(0)}));
  isel.inScc = generic;
}

void defineFromMask(Emitter& isel, Value generic, Operand mask) {
  if (!isel.isScalar(generic))
    return isel.define(generic, isel.type(generic) == s1
                                    ? mask
                                    : isel.emit(V_CNDMASK_B32_e64, {imm(0), imm(1), mask}));
  testMask(isel, mask);
  defineFromScc(isel, generic);
}

void testMask(Emitter& isel, Operand mask) {
  if (Opcode compare = isel.forWave(S_CMP_LG_U32, S_CMP_LG_U64); isel.can(compare))
    isel.emit(compare, {mask, imm(0)});
  else
    isel.emit(S_OR_B64, {mask, imm(0)});
}

/// A boolean as the number 1, or -1.
Operand bitOf(Emitter& isel, Value condition, bool isSigned) {
  Operand set = imm(isSigned ? -1 : 1);
  Operand clear = imm(0);
  if (!isel.isScalar(condition))
    return isel.emit(V_CNDMASK_B32_e64, {clear, set, condition});
  if (!setScc(isel, condition))
    std::swap(set, clear);
  return isel.emit(S_CSELECT_B32, {set, clear});
}

bool setScc(Emitter& isel, Value condition) {
  bool isPositive = true;
  while (condition != isel.inScc && isel.type(condition) == s1 && isel.matchNot(condition)) {
    condition = isel.matchNot(condition);
    isPositive = !isPositive;
  }
  if (condition == isel.inScc)
    return isPositive;
  // Comparing again is no dearer than testing the mask, and the mask may then be dead.
  const Inst* compare = isel.match(condition, G_ICMP);
  bool isRepeated =
      compare && isel.isScalar(condition) && isel.type(compare->source(1)).bits() >= 32 &&
      (isel.type(compare->source(1)).bits() == 32 || (*compare)[1].predicate() <= Predicate::Ne) &&
      (compare->block == isel.builder.block || isel.constantOf(compare->source(2))) &&
      scalarCompare(isel, *compare);
  if (!isRepeated && isel.type(condition) != s1)
    isel.emit(S_CMP_LG_U32, {isel.piece(condition), imm(0)});
  else if (!isRepeated)
    testMask(isel, isel.isScalar(condition) ? Operand(condition) : activeLanes(isel, condition));
  isel.inScc = condition;
  return isPositive;
}

void selectMaskLogic(Emitter& isel, const Inst& inst) {
  Value result = inst.result();
  Value a = inst.source(0);
  Value b = inst.source(1);
  if (Value complemented = isel.matchNot(result)) {
    for (Opcode opcode : {G_ICMP, G_FCMP})
      if (const Inst* compare = isel.matchOnlyUse(complemented, opcode);
          compare && !isel.isScalar(result))
        return isel.define(result,
                           vectorCompare(isel, inverse((*compare)[1].predicate()), (*compare)[2],
                                         (*compare)[3], isel.type(compare->source(1))));
    if (isel.inScc == complemented)
      return isel.define(result, isel.emitInto(isel.forWave(S_CSELECT_B32, S_CSELECT_B64),
                                               {isel.newValue(1, Bank::Vcc)}, {imm(0), imm(-1)}));
  }
  auto isComplement = [&](Value value) {
    return isel.matchNot(value) && isel.piece(value).isValue() &&
           !isel.function.def(isel.piece(value).value()).is(OpcodeFlag::Valu) &&
           !isel.matchOnlyUse(isel.matchNot(value), G_ICMP);
  };
  if (isComplement(a))
    std::swap(a, b);
  Opcode opcode = inst.opcode == G_AND  ? isel.forWave(S_AND_B32, S_AND_B64)
                  : inst.opcode == G_OR ? isel.forWave(S_OR_B32, S_OR_B64)
                                        : isel.forWave(S_XOR_B32, S_XOR_B64);
  if (isComplement(b)) {
    b = isel.matchNot(b);
    opcode = inst.opcode == G_AND  ? isel.forWave(S_ANDN2_B32, S_ANDN2_B64)
             : inst.opcode == G_OR ? isel.forWave(S_ORN2_B32, S_ORN2_B64)
                                   : isel.forWave(S_XNOR_B32, S_XNOR_B64);
  }
  isel.define(result, isel.emitInto(opcode, {isel.newValue(1, Bank::Vcc)}, {a, b}));
  if (isel.isScalar(result))
    isel.inScc = result;
}

void selectSelect(Emitter& isel, const Inst& inst) {
  Value result = inst.result();
  Value condition = inst.source(0);
  Value whenTrue = inst.source(1);
  Value whenFalse = inst.source(2);
  if (isel.type(condition).isVector())
    isel.cannotSelect(inst);
  if (isel.type(result) == s1) {
    Operand mask = isel.laneMask(condition);
    Value kept = isel.emitInto(isel.forWave(S_AND_B32, S_AND_B64), {isel.newValue(1, Bank::Vcc)},
                               {whenTrue, mask});
    Value rest = isel.emitInto(isel.forWave(S_ANDN2_B32, S_ANDN2_B64),
                               {isel.newValue(1, Bank::Vcc)}, {whenFalse, mask});
    return isel.define(result, isel.emitInto(isel.forWave(S_OR_B32, S_OR_B64),
                                             {isel.newValue(1, Bank::Vcc)}, {kept, rest}));
  }
  bool scalar = isel.isScalar(result);
  if (scalar && !setScc(isel, condition))
    std::swap(whenTrue, whenFalse);
  if (Value complemented =
          scalar || isel.type(condition) != s1 ? Value() : isel.matchNot(condition);
      complemented && isel.useCounts[complemented] > 1) {
    condition = complemented;
    std::swap(whenTrue, whenFalse);
  }
  unsigned dwords = isel.type(result).dwords();
  Pieces parts;
  for (unsigned i = 0; i < dwords; ++i) {
    Operand a = isel.piece(whenTrue, i);
    Operand b = isel.piece(whenFalse, i);
    if (a == b || a.isNone() || b.isNone())
      parts.push_back(a.isNone() ? b : a);
    else if (scalar)
      parts.push_back(isel.emit(S_CSELECT_B32, {a, b}));
    else
      parts.push_back(isel.emit(
          V_CNDMASK_B32_e64, {dwords == 1 ? whenFalse : b, dwords == 1 ? whenTrue : a, condition}));
  }
  isel.defineAs(result, parts);
}

/// A boolean's mask with zeros for the lanes that are inactive, as a compare here leaves it.
Operand activeLanes(Emitter& isel, Value condition) {
  Operand mask = isel.piece(condition);
  if (mask == imm(0))
    return isel.laneMask(mask);
  if (mask.isValue() && isel.function.def(mask.value()).is(OpcodeFlag::Valu) &&
      isel.function.def(mask.value()).block == isel.builder.block)
    return mask;
  if (mask == imm(-1))
    return isel.emitInto(isel.forWave(S_MOV_B32, S_MOV_B64), {isel.newValue(1, Bank::Vcc)},
                         {isel.exec()});
  return isel.emitInto(isel.forWave(S_AND_B32, S_AND_B64), {isel.newValue(1, Bank::Vcc)},
                       {condition, isel.exec()});
}

} // namespace swell::selection
