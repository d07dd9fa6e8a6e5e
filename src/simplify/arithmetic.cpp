// Rules for integer sums, products, quotients and their kin, on scalars of up to 64 bits.
#include "simplify/simplifier.h"

#include "analysis/constant_folding.h"

#include <algorithm>

namespace swell {

using enum Opcode;

InstFlags Simplifier::provenFlags(Opcode opcode, Value a, Value b) {
  unsigned bits = type(a).bits();
  Known x = known[a];
  Known y = known[b];
  if (bits > 64 || type(a).isVector())
    return {};
  if (opcode == G_ADD && (x.possible() & y.possible()) == 0)
    return kNoWrap;
  uint64_t largest = 0;
  if (opcode == G_ADD ? __builtin_add_overflow(x.maximum(), y.maximum(), &largest)
      : opcode == G_MUL
          ? __builtin_mul_overflow(x.maximum(), y.maximum(), &largest)
          : y.maximum() >= bits ||
                __builtin_mul_overflow(x.maximum(), uint64_t{1} << y.maximum(), &largest))
    return {};
  if (largest <= lowBits(bits - 1))
    return kNoWrap;
  return largest <= lowBits(bits) ? InstFlags(InstFlag::NoUnsignedWrap) : InstFlags();
}

Value Simplifier::foldBinary(Operation& operation) {
  Opcode opcode = operation.opcode;
  std::optional<uint64_t> left = function.constantOf(operation[0]);
  std::optional<uint64_t> right = function.constantOf(operation[1]);
  // Where there is no answer the result is poison, or the program is undefined.
  if (left && right && (opcode != G_UMULH || operation.bits() <= 32))
    return function.constant(operation.type,
                             evaluateBinary(opcode, *left, *right, operation.bits()).value_or(0));
  switch (opcode) {
  case G_ADD:
    return right ? foldOffset(operation, *right) : foldSum(operation);
  case G_SUB:
    return foldDifference(operation);
  case G_MUL:
    return right ? foldScaling(operation, *right) : foldProduct(operation);
  case G_AND:
    return right ? foldMask(operation, *right) : foldLogic(operation);
  case G_OR:
  case G_XOR:
    return right ? foldSetBits(operation, *right) : foldLogic(operation);
  case G_SHL:
  case G_LSHR:
  case G_ASHR:
    if (right)
      return foldShift(operation, *right);
    if (opcode == G_ASHR && isGeneric() && known.isNonNegative(operation[0]))
      return make(G_LSHR, operation[0], operation[1]);
    return left == 0u ? operation[0] : Value();
  case G_UDIV:
  case G_UREM:
  case G_SDIV:
  case G_SREM:
    return foldDivision(operation);
  case G_UMULH:
    return right && *right <= 1 ? constantLike(operation[0], 0) : Value();
  default:
    if (operation[0] == operation[1])
      return operation[0];
    return right ? foldMinMax(operation, *right) : Value();
  }
}

Value Simplifier::foldSum(const Operation& operation) {
  if (!isGeneric())
    return {};
  for (unsigned i = 0; i < 2; ++i) {
    Value other = operation[1 - i];
    if (const Inst* difference = match(operation[i], G_SUB)) {
      if (function.isConstant(difference->source(0), 0))
        return make(G_SUB, other, difference->source(1));
      if (difference->source(1) == other)
        return difference->source(0);
    }
    // The selector knows an `or` that puts bytes together.
    if (WithConstant shift = matchConstant(operation[i], G_SHL);
        shift && shift.constant % 8 == 0 && operation.type == s32 && match(shift.value, G_ZEXT) &&
        (known[operation[i]].possible() & known[other].possible()) == 0)
      return make(G_OR, operation[0], operation[1], InstFlag::Disjoint);
  }
  if (Value rotation = foldRotation(operation))
    return rotation;
  return foldFields(operation);
}

Value Simplifier::foldOffset(Operation& operation, uint64_t addend) {
  Value a = operation[0];
  if (addend == 0)
    return a;
  if (!isGeneric())
    return {};
  if (operation.type == s1)
    return makeNot(a);
  unsigned bits = operation.bits();
  if (WithConstant inner = matchOffset(a)) {
    InstFlags flags = operation.flags & inner.flags;
    bool isNegative = signExtend(addend, bits) < 0;
    if (isNegative == (signExtend(inner.constant, bits) < 0) &&
        isNegative != (signExtend(addend + inner.constant, bits) < 0))
      flags.clear(InstFlag::NoSignedWrap);
    return makeWith(G_ADD, inner.value, addend + inner.constant, flags);
  }
  if (const Inst* difference = match(a, G_SUB))
    if (std::optional<uint64_t> minuend = function.constantOf(difference->source(0)))
      return make(G_SUB, constantLike(a, *minuend + addend), difference->source(1));
  if (WithConstant inverted = matchConstant(a, G_XOR); inverted.constant == lowBits(bits))
    return make(G_SUB, constantLike(a, addend - 1), inverted.value);
  if (!operation.flags.hasAll(kNoWrap))
    operation.flags |= provenFlags(G_ADD, a, operation[1]);
  return {};
}

Value Simplifier::foldDifference(const Operation& operation) {
  Value a = operation[0];
  Value b = operation[1];
  if (a == b)
    return constantLike(a, 0);
  if (std::optional<uint64_t> constant = function.constantOf(b)) {
    InstFlags flags;
    if (isGeneric() && *constant != uint64_t{1} << (operation.bits() - 1))
      flags = operation.flags & InstFlags(InstFlag::NoSignedWrap);
    return makeWith(G_ADD, a, -*constant, flags);
  }
  if (!isGeneric())
    return {};
  const Inst* left = match(a, G_ADD);
  const Inst* right = match(b, G_ADD);
  for (unsigned i = 0; i < 2; ++i) {
    if (left && left->source(i) == b)
      return left->source(1 - i);
    if (right && right->source(i) == a)
      return make(G_SUB, constantLike(a, 0), right->source(1 - i));
    for (unsigned j = 0; j < 2 && left && right; ++j)
      if (left->source(i) == right->source(j))
        return make(G_SUB, left->source(1 - i), right->source(1 - j));
  }
  if (const Inst* inner = match(b, G_SUB)) {
    if (inner->source(0) == a)
      return inner->source(1);
    if (function.isConstant(inner->source(0), 0))
      return make(G_ADD, a, inner->source(1));
  }
  if (WithConstant sum = matchConstant(b, G_ADD); sum && function.constantOf(a))
    return make(G_SUB, constantLike(a, *function.constantOf(a) - sum.constant), sum.value);
  if (Value field = foldFields(operation))
    return field;
  if (WithConstant product = matchConstant(b, G_MUL))
    if (WithConstant quotient = matchConstant(product.value, G_UDIV);
        quotient.value == a && quotient.constant == product.constant)
      return makeWith(G_UREM, a, product.constant);
  if (const Inst* address = match(a, G_PTRTOINT); address && match(b, G_PTRTOINT))
    if (const Inst* step = match(address->source(0), G_PTR_ADD);
        step && step->source(0) == function.def(b).source(0) &&
        type(step->source(1)) == operation.type)
      return step->source(1);
  return {};
}

Value Simplifier::foldProduct(const Operation& operation) {
  for (unsigned i = 0; i < 2 && isGeneric(); ++i)
    if (const Inst* bit = match(operation[i], G_ZEXT); bit && type(bit->source(0)) == s1)
      return make(G_SELECT, operation.type,
                  {bit->source(0), operation[1 - i], function.constant(operation.type, 0)});
  return {};
}

/// A multiplication by a constant, or a left shift by one that is in range.
Value Simplifier::foldScaling(Operation& operation, uint64_t constant) {
  Value a = operation[0];
  unsigned bits = operation.bits();
  uint64_t factor = operation.opcode == G_SHL ? uint64_t{1} << constant : constant;
  if (factor == 0)
    return operation[1];
  // To multiply by the sign bit and to shift into it overflow differently.
  InstFlags flags = isGeneric() ? operation.flags : InstFlags();
  if (factor >> (bits - 1))
    flags.clear(InstFlag::NoSignedWrap);
  if (operation.opcode == G_MUL && std::has_single_bit(factor))
    return makeWith(G_SHL, a, std::countr_zero(factor), flags);
  if (!isGeneric())
    return {};
  if (factor == lowBits(bits))
    return make(G_SUB, constantLike(a, 0), a);

  WithConstant inner = matchConstant(a, G_MUL);
  if (WithConstant shift = matchConstant(a, G_SHL); shift && shift.constant < bits)
    inner = {shift.value, uint64_t{1} << shift.constant, shift.flags};
  // A shift of a shared product is cheaper than another product.
  if (inner && (operation.opcode == G_MUL || std::has_single_bit(inner.constant) || hasOneUse(a))) {
    uint64_t product = 0;
    bool isSmall =
        !__builtin_mul_overflow(factor, inner.constant, &product) && product <= lowBits(bits - 1);
    return makeWith(G_MUL, inner.value, product, isSmall ? flags & inner.flags : InstFlags());
  }
  if (!operation.flags.hasAll(kNoWrap))
    operation.flags |= provenFlags(operation.opcode, a, operation[1]);
  // The copies of an unrolled body then share one product, and differ by constants.
  if (WithConstant sum = matchOffset(a)) {
    bool isPositive = signExtend(sum.constant, bits) > 0 && signExtend(factor, bits) > 0;
    InstFlags kept = operation.flags & sum.flags & kNoWrap;
    if (!isPositive || !(kept.has(InstFlag::NoUnsignedWrap) || known.isNonNegative(sum.value)))
      kept.clear(InstFlag::NoSignedWrap);
    if (kept == (operation.flags & kNoWrap) &&
        (!kept.empty() || match(sum.value, G_PHI) || hasOneUse(a)))
      return makeWith(G_ADD, make(operation.opcode, sum.value, operation[1], kept),
                      sum.constant * factor, kept);
  }
  return {};
}

bool Simplifier::isPowerOfTwoOrZero(Value value) const {
  constexpr unsigned kMaxShifts = 4;
  const Inst* def = &function.def(value);
  for (unsigned step = 0; step < kMaxShifts &&
                          (def->opcode == G_SHL || def->opcode == G_LSHR || def->opcode == G_ZEXT);
       ++step)
    def = &function.def(def->source(0));
  return std::has_single_bit(function.constantOf(def->result()).value_or(0)) ||
         std::ranges::binary_search(powersOfTwo_, def->result());
}

Value Simplifier::foldDivision(const Operation& operation) {
  Value a = operation[0];
  Value b = operation[1];
  if (function.isConstant(a, 0))
    return a;
  bool isSigned = operation.opcode == G_SDIV || operation.opcode == G_SREM;
  if (isSigned && known.isNonNegative(a) && known.isNonNegative(b))
    return make(operation.opcode == G_SDIV ? G_UDIV : G_UREM, a, b, operation.flags);
  if (std::optional<uint64_t> divisor = function.constantOf(b); divisor && *divisor != 0)
    if (Value simpler = foldDivisionBy(operation, *divisor))
      return simpler;
  if (isSigned)
    return {};
  if (isPowerOfTwoOrZero(b))
    return operation.opcode == G_UREM ? make(G_AND, a, makeWith(G_ADD, b, UINT64_MAX))
           : match(b, G_SHL) && function.isConstant(function.def(b).source(0), 1)
               ? make(G_LSHR, a, function.def(b).source(1))
               : make(G_LSHR, a, make(G_CTTZ_ZERO_UNDEF, operation.type, {b}));
  if (operation.type == s64 && known[a].activeBits() <= 32 && known[b].activeBits() <= 32)
    return makeResize(
        G_ZEXT, make(operation.opcode, makeResize(G_ZEXT, a, s32), makeResize(G_ZEXT, b, s32)),
        s64);
  return {};
}

Value Simplifier::foldDivisionBy(const Operation& operation, uint64_t divisor) {
  Value a = operation[0];
  unsigned bits = operation.bits();
  bool isSigned = operation.opcode == G_SDIV || operation.opcode == G_SREM;
  bool isQuotient = operation.opcode == G_SDIV || operation.opcode == G_UDIV;
  if (isSigned && signExtend(divisor, bits) < 0)
    return {};
  if (std::has_single_bit(divisor)) {
    unsigned shift = std::countr_zero(divisor);
    if (!isSigned || operation.has(InstFlag::Exact) || known[a].trailingZeros() >= shift)
      return isQuotient ? makeWith(isSigned ? G_ASHR : G_LSHR, a, shift)
                        : makeWith(G_AND, a, divisor - 1);
  }
  if (!isSigned && known[a].maximum() < divisor)
    return isQuotient ? constantLike(a, 0) : a;
  InstFlag noWrap = isSigned ? InstFlag::NoSignedWrap : InstFlag::NoUnsignedWrap;
  if (WithConstant product = matchConstant(a, G_MUL); product.flags.has(noWrap) &&
                                                      signExtend(product.constant, bits) > 0 &&
                                                      product.constant % divisor == 0)
    return makeWith(G_MUL, product.value, isQuotient ? product.constant / divisor : 0, noWrap);
  if (WithConstant sum = isSigned ? WithConstant() : matchOffset(a);
      sum.flags.has(noWrap) && sum.constant >= divisor) {
    Value rest = make(operation.opcode, makeWith(G_ADD, sum.value, sum.constant % divisor, noWrap),
                      operation[1]);
    return isQuotient ? makeWith(G_ADD, rest, sum.constant / divisor, noWrap) : rest;
  }
  return {};
}

Value Simplifier::foldMinMax(const Operation& operation, uint64_t constant) {
  Value a = operation[0];
  bool isSigned = operation.opcode == G_SMIN || operation.opcode == G_SMAX;
  bool isMinimum = operation.opcode == G_SMIN || operation.opcode == G_UMIN;
  if (isSigned && !known.isNonNegative(a))
    return {};
  bool isAbove =
      (isSigned && signExtend(constant, operation.bits()) < 0) || known[a].one >= constant;
  if (!isAbove && known[a].maximum() > constant)
    return {};
  return isAbove == isMinimum ? operation[1] : a;
}

Value Simplifier::foldUnary(const Operation& operation) {
  Value a = operation[0];
  unsigned bits = type(a).bits();
  std::optional<uint64_t> constant = function.constantOf(a);
  if (operation.opcode == G_SEXT_INREG) {
    unsigned kept = operation.sources[1].immediate();
    return constant                      ? constantLike(a, signExtend(*constant, kept))
           : known.signedBits(a) <= kept ? a
                                         : Value();
  }
  if (constant)
    return function.constant(operation.type, evaluateUnary(operation.opcode, *constant, bits));
  return operation.opcode == G_ABS && known.isNonNegative(a) ? a : Value();
}

Results Simplifier::foldCarry(const Operation& operation) {
  bool adds = operation.opcode == G_UADDO || operation.opcode == G_UADDE;
  Value a = operation[0];
  Value b = operation[1];
  if (operation.secondType != s1)
    return {};
  if (operation.sources.size() == 3)
    return function.isConstant(operation[2], 0)
               ? client_.produce({adds ? G_UADDO : G_USUBO, operation.type, {a, b}, {}, s1})
               : Results();
  std::optional<uint64_t> left = function.constantOf(a);
  std::optional<uint64_t> right = function.constantOf(b);
  bool carries = false;
  if (left && right)
    carries = adds ? *right > lowBits(operation.bits()) - *left : *right > *left;
  else if (right != 0u && !(adds && provenFlags(G_ADD, a, b).has(InstFlag::NoUnsignedWrap)))
    return {};
  return {make(adds ? G_ADD : G_SUB, a, b), function.constant(s1, carries)};
}

} // namespace swell
