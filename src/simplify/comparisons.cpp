// Rules for integer comparisons and selects.
#include "simplify/simplifier.h"

#include "analysis/constant_folding.h"

namespace swell {

using enum Opcode;
using enum Predicate;

Value Simplifier::foldCompare(const Operation& operation) {
  Predicate predicate = operation.sources[0].predicate();
  Value a = operation[1];
  Value b = operation[2];
  if (type(a).bits() > 64 || operation.type != s1)
    return {};
  std::optional<uint64_t> left = function.constantOf(a);
  std::optional<uint64_t> right = function.constantOf(b);
  if (a == b || (left && right))
    return function.constant(
        s1, evaluateCompare(predicate, left.value_or(0), right.value_or(0), type(a).bits()));
  if (left)
    return makeCompare(swapped(predicate), b, a);
  if (type(a).isPointer())
    return isGeneric() ? foldPointerCompare(predicate, a, b) : Value();
  if (right)
    return foldCompareWith(predicate, a, *right);
  if (!isGeneric())
    return {};
  if (type(a) == s1 && predicate <= Ne)
    return predicate == Ne ? foldBooleanDifference(a, b) : makeNot(foldBooleanDifference(a, b));
  const Inst& x = function.def(a);
  const Inst& y = function.def(b);
  if (x.opcode == G_ZEXT && y.opcode == G_ZEXT && predicate <= Ne && type(x.source(0)) == s1 &&
      type(y.source(0)) == s1)
    return makeCompare(predicate, x.source(0), y.source(0));
  if (x.opcode == y.opcode && (x.opcode == G_SEXT || (x.opcode == G_ZEXT && predicate < Sgt)) &&
      type(x.source(0)) == s32 && type(y.source(0)) == s32)
    return makeCompare(predicate, x.source(0), y.source(0));
  WithConstant first = matchOffset(a);
  WithConstant second = matchOffset(b);
  if (first.value == b)
    second = {b, 0, kNoWrap};
  else if (second.value == a)
    first = {a, 0, kNoWrap};
  InstFlag noWrap = predicate >= Sgt ? InstFlag::NoSignedWrap : InstFlag::NoUnsignedWrap;
  if (first && first.value == second.value &&
      (predicate <= Ne || (first.flags & second.flags).has(noWrap)))
    return function.constant(
        s1, evaluateCompare(predicate, first.constant, second.constant, type(a).bits()));
  return {};
}

Value Simplifier::foldCompareWith(Predicate predicate, Value a, uint64_t constant) {
  unsigned bits = type(a).bits();
  if (predicate <= Ne)
    return foldEquality(predicate, a, constant);
  // An order holds for all of a range if it holds for both ends.
  Known range = known[a];
  uint64_t sign = uint64_t{1} << (bits - 1);
  bool isSplit = predicate >= Sgt && range.maximum() >= sign;
  bool atLeast = evaluateCompare(predicate, isSplit ? sign : range.one, constant, bits);
  if (atLeast == evaluateCompare(predicate, isSplit ? sign - 1 : range.maximum(), constant, bits))
    return function.constant(s1, atLeast);
  if (!isGeneric())
    return {};

  const Inst& def = function.def(a);
  if ((def.opcode == G_ZEXT || def.opcode == G_SEXT) && type(def.source(0)) == s32) {
    constexpr int kSignedToUnsigned = static_cast<int>(Ugt) - static_cast<int>(Sgt);
    if (def.opcode == G_ZEXT && predicate >= Sgt)
      predicate = static_cast<Predicate>(static_cast<int>(predicate) + kSignedToUnsigned);
    if (def.opcode == G_ZEXT ? constant <= UINT32_MAX : fitsSigned(signExtend(constant, bits), 32))
      return makeCompare(predicate, def.source(0), function.constant(s32, constant));
  }
  // A loop's test is left on the counter's next value, so that the old one can die.
  if (WithConstant sum = matchOffset(a); sum && !match(sum.value, G_PHI) && bits <= 32) {
    int64_t bound = signExtend(constant, bits) - signExtend(sum.constant, bits);
    if (predicate >= Sgt ? sum.flags.has(InstFlag::NoSignedWrap) && fitsSigned(bound, bits)
                         : sum.flags.has(InstFlag::NoUnsignedWrap) && constant >= sum.constant)
      return makeCompare(predicate, sum.value, constantLike(a, bound));
  }
  return {};
}

Value Simplifier::foldEquality(Predicate predicate, Value a, uint64_t constant) {
  auto holdsIf = [&](Value condition, bool isEqual) {
    return isEqual == (predicate == Eq) ? condition : makeNot(condition);
  };
  Known bits = known[a];
  if ((constant & bits.zero) != 0 || (~constant & bits.one) != 0 || constant > bits.maximum())
    return function.constant(s1, predicate == Ne);
  const Inst& def = function.def(a);
  if (def.opcode == G_ZEXT && type(def.source(0)) == s1)
    return holdsIf(def.source(0), constant != 0);
  if (!isGeneric())
    return {};
  if (type(a) == s1)
    return holdsIf(a, constant != 0);
  if (def.opcode == G_SELECT) {
    std::optional<uint64_t> ifTrue = function.constantOf(def.source(1));
    std::optional<uint64_t> ifFalse = function.constantOf(def.source(2));
    if (ifTrue && ifFalse)
      return ifTrue == constant || ifFalse == constant ? holdsIf(def.source(0), ifTrue == constant)
                                                       : function.constant(s1, predicate == Ne);
  }
  if (def.opcode == G_ZEXT || def.opcode == G_SEXT) {
    Type narrow = type(def.source(0));
    bool fits =
        def.opcode == G_ZEXT || fitsSigned(signExtend(constant, type(a).bits()), narrow.bits());
    if (!fits)
      return function.constant(s1, predicate == Ne);
    if (narrow == s32 || narrow == s1)
      return makeCompare(predicate, def.source(0), function.constant(narrow, constant));
  }
  if (!hasOneUse(a))
    return {};
  if (constant == 0 && (def.opcode == G_SUB || def.opcode == G_XOR))
    return makeCompare(predicate, def.source(0), def.source(1));
  if (WithConstant sum = matchConstant(a, G_ADD))
    return makeCompare(predicate, sum.value, constantLike(a, constant - sum.constant));
  // The inverse takes the multiples of an odd number to their quotients, and nothing else there.
  if (WithConstant rest = matchConstant(a, G_UREM); rest && constant == 0 && rest.constant % 2)
    return makeCompare(predicate == Eq ? Ule : Ugt,
                       makeWith(G_MUL, rest.value, inverseOf(rest.constant)),
                       constantLike(a, lowBits(type(a).bits()) / rest.constant));
  return {};
}

/// Floored division asks whether two signs differ.
Value Simplifier::foldBooleanDifference(Value a, Value b) {
  auto signSource = [&](Value bit) {
    const Inst* test = match(bit, G_ICMP);
    return test && (*test)[1].predicate() == Slt && function.isConstant(test->source(2), 0) &&
                   type(test->source(1)) == s32
               ? test->source(1)
               : Value();
  };
  if (!signSource(a) || !signSource(b))
    return make(G_XOR, a, b);
  return makeCompare(Slt, make(G_XOR, signSource(a), signSource(b)), function.constant(s32, 0));
}

Value Simplifier::foldSelect(const Operation& operation) {
  Value condition = operation[0];
  Value a = operation[1];
  Value b = operation[2];
  if (std::optional<uint64_t> bit = function.constantOf(condition))
    return *bit != 0 ? a : b;
  if (a == b)
    return a;
  if (!isGeneric() || type(condition) != s1)
    return {};
  if (function.isUndefined(a) || function.isUndefined(b))
    return function.isUndefined(a) ? b : a;
  if (WithConstant inverted = matchConstant(condition, G_XOR))
    return make(G_SELECT, operation.type, {inverted.value, b, a}, operation.flags);
  for (unsigned arm : {1, 2})
    if (const Inst* inner = match(operation[arm], G_SELECT); inner && inner->source(0) == condition)
      return make(G_SELECT, operation.type,
                  {condition, arm == 1 ? inner->source(1) : a, arm == 2 ? inner->source(2) : b});
  if (const Inst *x = match(a, G_PTR_ADD), *y = match(b, G_PTR_ADD);
      x && y && (*x)[2] == (*y)[2] && !function.constantOf(x->source(1)))
    return make(G_PTR_ADD, make(G_SELECT, operation.type, {condition, (*x)[1], (*y)[1]}),
                x->source(1), x->flags & y->flags);
  std::optional<uint64_t> ifTrue = function.constantOf(a);
  std::optional<uint64_t> ifFalse = function.constantOf(b);
  // These stay selects, whose other arm may be poison; the legalizer makes logic of them.
  if (operation.type == s1 && !(ifTrue && ifFalse))
    return {};
  if (ifTrue && ifFalse && operation.type.isScalar())
    return foldSelectOfConstants(operation, *ifTrue, *ifFalse);
  return foldSelectOfCompared(operation);
}

Value Simplifier::foldSelectOfConstants(const Operation& operation, uint64_t ifTrue,
                                        uint64_t ifFalse) {
  Value condition = operation[0];
  if (operation.type == s1)
    return ifTrue != 0 ? condition : makeNot(condition);
  // A bit that chooses a bit is moved there.
  const Inst* test = match(condition, G_ICMP);
  if (test && (*test)[1].predicate() <= Ne && function.isConstant(test->source(2), 0) &&
      type(test->source(1)) == operation.type) {
    bool isEqual = (*test)[1].predicate() == Eq;
    uint64_t from = known[test->source(1)].possible();
    uint64_t to = isEqual ? ifFalse : ifTrue;
    if (std::has_single_bit(from) && std::has_single_bit(to) && (isEqual ? ifTrue : ifFalse) == 0) {
      int distance = std::countr_zero(to) - std::countr_zero(from);
      return makeWith(distance >= 0 ? G_SHL : G_LSHR, test->source(1), std::abs(distance));
    }
  }
  return ifTrue == 1 && ifFalse == 0 ? make(G_ZEXT, operation.type, {condition}) : Value();
}

/// The lesser or greater of two integers, or a magnitude.
Value Simplifier::foldSelectOfCompared(const Operation& operation) {
  const Inst* test = match(operation[0], G_ICMP);
  if (!test || !operation.type.isScalar() || operation.bits() > 32)
    return {};
  Predicate predicate = (*test)[1].predicate();
  Value x = test->source(1);
  Value y = test->source(2);
  Value a = operation[1];
  Value b = operation[2];
  if (b == x) {
    std::swap(a, b);
    predicate = inverse(predicate);
  }
  if (a != x)
    return {};
  if (const Inst* negation = match(b, G_SUB);
      negation && function.isConstant(negation->source(0), 0) && negation->source(1) == x &&
      (((predicate == Sge || predicate == Sgt) && function.isConstant(y, 0)) ||
       (predicate == Sgt && function.isConstant(y, -1))))
    return make(G_ABS, operation.type, {x});
  if (b != y)
    return {};
  if (predicate <= Ne)
    return predicate == Eq ? b : a;
  bool isLess = predicate == Ult || predicate == Ule || predicate == Slt || predicate == Sle;
  return make(predicate >= Sgt ? (isLess ? G_SMIN : G_SMAX) : (isLess ? G_UMIN : G_UMAX), a, b);
}

} // namespace swell
