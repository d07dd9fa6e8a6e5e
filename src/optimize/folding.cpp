// Constant folding and identities. Clang has done most of this; what is left comes from inlining,
// promotion and the calling convention, or from a front end with no optimiser.
#include "optimize/value_numbering.h"

#include "analysis/constant_folding.h"

namespace swell {
namespace {

using enum Opcode;

} // namespace

Value ValueNumbering::fold(Inst& inst) {
  switch (inst.opcode) {
  case G_ADD:
  case G_SUB:
  case G_MUL:
  case G_AND:
  case G_OR:
  case G_XOR:
  case G_SHL:
  case G_LSHR:
  case G_ASHR:
  case G_UDIV:
  case G_UREM:
  case G_SDIV:
  case G_SREM:
  case G_UMIN:
  case G_UMAX:
  case G_SMIN:
  case G_SMAX:
    return foldBinary(inst);
  case G_ICMP:
    return foldComparison(inst);
  case G_TRUNC:
  case G_ZEXT:
  case G_SEXT:
  case G_ANYEXT:
    return foldResize(inst);
  case G_BITCAST:
  case G_PTRTOINT:
  case G_INTTOPTR:
    return foldReinterpretation(inst);
  case G_BUILD_VECTOR:
  case G_MERGE_VALUES:
    return foldJoin(inst);
  case G_PTR_ADD:
    return foldAddress(inst);
  case G_LOAD: {
    Value known = memory_.find(inst);
    return known ? reinterpret(known, type(inst.result())) : known;
  }
  case G_FADD:
  case G_FMUL:
    return foldFloat(inst);
  case G_INSERT_VECTOR_ELT:
    return foldInsertion(inst);
  case G_PHI:
    return foldPhi(inst);
  case G_SELECT:
    if (auto condition = function.constantOf(inst.source(0)))
      return inst.source(*condition ? 1 : 2);
    return inst[2] == inst[3] ? inst.source(1) : foldChoice(inst);
  case G_FREEZE:
    return function.constantOf(inst.source(0)) ? inst.source(0) : Value();
  case G_EXTRACT_VECTOR_ELT: {
    auto index = function.constantOf(inst.source(1));
    const Inst* vector = match(inst.source(0), G_BUILD_VECTOR);
    return vector && index && *index < vector->uses().size() ? vector->source(*index) : Value();
  }
  default:
    return {};
  }
}

Value ValueNumbering::foldBinary(Inst& inst) {
  Type result = type(inst.result());
  auto left = function.constantOf(inst.source(0));
  auto right = function.constantOf(inst.source(1));
  if (left && right) {
    auto bits = evaluateBinary(inst.opcode, *left, *right, result.bits());
    return bits ? function.constant(result, *bits) : Value();
  }
  if (left && inst.is(OpcodeFlag::Commutative)) {
    std::swap(inst[1], inst[2]);
    std::swap(left, right);
  }
  if (right)
    return foldWithConstant(inst, *right);
  if (left == 0u && (inst.opcode == G_SHL || inst.opcode == G_LSHR || inst.opcode == G_ASHR))
    return inst.source(0);
  if (inst[1] == inst[2] && (inst.opcode == G_AND || inst.opcode == G_OR))
    return inst.source(0);
  bool sums = inst.opcode == G_ADD || inst.opcode == G_OR || inst.opcode == G_XOR;
  return sums ? foldSum(inst) : inst.opcode == G_MUL ? foldProduct(inst) : Value();
}

Value ValueNumbering::foldWithConstant(Inst& inst, uint64_t constant) {
  Type result = type(inst.result());
  Value source = inst.source(0);
  bool isAllOnes = constant == lowBits(result.bits());
  switch (inst.opcode) {
  case G_SUB:
    return make(G_ADD, source, function.constant(result, -constant));
  case G_MUL:
    if (std::has_single_bit(constant)) {
      // To multiply by the sign bit and to shift into it overflow differently.
      if (constant >> (result.bits() - 1))
        inst.flags.clear(InstFlag::NoSignedWrap);
      return make(G_SHL, source, function.constant(result, std::countr_zero(constant)), inst.flags);
    }
    if (isAllOnes)
      return make(G_SUB, function.constant(result, 0), source);
    return constant == 0 ? inst.source(1) : foldScaledCounter(inst, constant);
  case G_UDIV:
  case G_SDIV:
    return constant == 1 ? source : Value();
  case G_AND:
    if (isAllOnes || constant == 0)
      return inst.source(isAllOnes ? 0 : 1);
    break;
  case G_OR:
    if (isAllOnes || constant == 0)
      return inst.source(isAllOnes ? 1 : 0);
    return {};
  case G_LSHR:
    if (const Inst* extension = match(source, G_ZEXT);
        extension && type(extension->source(0)) == s32 && constant < 32)
      return make(G_ZEXT, result,
                  {make(G_LSHR, extension->source(0), function.constant(s32, constant))});
    [[fallthrough]];
  case G_ADD:
  case G_XOR:
  case G_SHL:
  case G_ASHR:
    if (constant == 0)
      return source;
    break;
  default:
    return {};
  }

  // Two operations of one kind with constants make one.
  const Inst* inner = match(source, inst.opcode);
  auto first = inner ? function.constantOf(inner->source(1)) : std::nullopt;
  if (!first)
    return inst.opcode == G_SHL ? foldScaledCounter(inst, constant) : Value();
  bool isShift = !inst.is(OpcodeFlag::Commutative);
  if (isShift && (*first >= result.bits() || constant >= result.bits() - *first))
    return {};
  uint64_t combined =
      *evaluateBinary(isShift ? G_ADD : inst.opcode, *first, constant, result.bits());
  InstFlags flags = inst.flags & inner->flags;
  bool isNegative = signExtend(constant, result.bits()) < 0;
  bool overflows = isNegative == (signExtend(*first, result.bits()) < 0) &&
                   isNegative != (signExtend(combined, result.bits()) < 0);
  if (!isShift && overflows)
    flags.clear(InstFlag::NoSignedWrap);
  return make(inst.opcode, inner->source(0), function.constant(result, combined), flags);
}

Value ValueNumbering::foldComparison(Inst& inst) {
  auto left = function.constantOf(inst.source(1));
  auto right = function.constantOf(inst.source(2));
  if (left && right)
    return function.constant(
        s1, evaluateCompare(inst[1].predicate(), *left, *right, type(inst.source(1)).bits()));
  if (left) {
    std::swap(inst[2], inst[3]);
    inst[1] = swapped(inst[1].predicate());
  }
  if (inst[1].predicate() == Predicate::Ne && type(inst.source(1)) == s1)
    return foldDifference(inst.source(1), inst.source(2));
  return left || right ? foldComparisonWithConstant(inst, left ? *left : *right) : Value();
}

Value ValueNumbering::foldResize(Inst& inst) {
  Type to = type(inst.result());
  Value source = inst.source(0);
  if (function.constantOf(source) && to.bits() <= 64)
    return resize(source, to, inst.opcode);
  const Inst& inner = function.def(source);
  bool extends = inner.opcode == G_ZEXT || inner.opcode == G_SEXT || inner.opcode == G_ANYEXT;
  if (inst.opcode == G_TRUNC && (extends || inner.opcode == G_TRUNC)) {
    Value original = inner.source(0);
    if (type(original) == to)
      return original;
    return make(type(original).bits() > to.bits() ? G_TRUNC : inner.opcode, to, {original});
  }
  if (extends && (inst.opcode == inner.opcode || inner.opcode == G_ZEXT))
    return make(inner.opcode, to, {inner.source(0)}, inner.flags);
  return {};
}

Value ValueNumbering::foldReinterpretation(Inst& inst) {
  Type to = type(inst.result());
  Value source = inst.source(0);
  if (function.isUndefined(source))
    return function.undefined(to);
  if (auto bits = function.constantOf(source); bits && !to.isVector())
    return function.constant(to, *bits);
  Opcode reverse = inst.opcode == G_BITCAST    ? G_BITCAST
                   : inst.opcode == G_PTRTOINT ? G_INTTOPTR
                                               : G_PTRTOINT;
  const Inst* inner = match(source, reverse);
  if (inner && type(inner->source(0)) == to)
    return inner->source(0);
  return inner && reverse == G_BITCAST ? make(G_BITCAST, to, {inner->source(0)}) : Value();
}

/// A value that is put together from all of its own parts.
Value ValueNumbering::foldJoin(const Inst& inst) {
  const Inst* parts = match(inst.source(0), G_UNMERGE_VALUES);
  if (!parts || type(parts->source(0)) != type(inst.result()) ||
      parts->defCount != inst.uses().size())
    return {};
  for (unsigned i = 0; i < parts->defCount; ++i)
    if (parts->result(i) != inst.source(i))
      return {};
  return parts->source(0);
}

bool ValueNumbering::foldSplit(const Inst& inst) {
  Value source = inst.source(0);
  Type part = type(inst.result());
  const Inst& whole = function.def(source);
  bool isJoin = (whole.opcode == G_BUILD_VECTOR || whole.opcode == G_MERGE_VALUES) &&
                type(whole.source(0)) == part;
  auto bits = function.constantOf(source);
  if (!isJoin && !bits && !function.isUndefined(source))
    return false;
  for (unsigned i = 0; i < inst.defCount; ++i)
    values_.replace(inst.result(i), isJoin ? whole.source(i)
                                    : bits ? function.constant(part, *bits >> i * part.bits())
                                           : function.undefined(part));
  return true;
}

Value ValueNumbering::foldPhi(const Inst& inst) {
  Value only;
  bool hasUndefined = false;
  for (unsigned i = 1; i < inst.operandCount; i += 2) {
    Value value = inst[i].value();
    if (function.isUndefined(value)) {
      hasUndefined = true;
    } else if (value != inst.result()) {
      if (only && only != value)
        return {};
      only = value;
    }
  }
  if (!only)
    return function.undefined(type(inst.result()));
  // Past an undefined input, only a constant is sure to be available.
  return hasUndefined && !function.constantOf(only) ? Value() : only;
}

} // namespace swell
