// Lowers the integer operations that have no instruction at their size, other than division.
#include "lower/legalize/legalizer.h"

#include <algorithm>

namespace swell {

using enum Opcode;

Results Legalizer::lowerMultiplyHigh(const Operation& operation) {
  unsigned bits = operation.bits();
  if (operation.opcode == G_SMULH && bits % 32 == 0) {
    Value high = binary(G_UMULH, operation[0], operation[1]);
    for (unsigned i = 0; i < 2; ++i)
      high = sub(high, bitAnd(ashr(operation[i], bits - 1), operation[1 - i]));
    return high;
  }
  Type wide = Type::scalar(alignUp(2 * bits, 32));
  Opcode extension = operation.opcode == G_SMULH ? G_SEXT : G_ZEXT;
  return extract(mul(resize(extension, operation[0], wide), resize(extension, operation[1], wide)),
                 bits, operation.type);
}

Results Legalizer::lowerMinMax(const Operation& operation) {
  Opcode opcode = operation.opcode;
  Predicate predicate = opcode == G_SMIN   ? Predicate::Slt
                        : opcode == G_SMAX ? Predicate::Sgt
                        : opcode == G_UMIN ? Predicate::Ult
                                           : Predicate::Ugt;
  return select(compare(predicate, operation[0], operation[1]), operation[0], operation[1]);
}

Results Legalizer::lowerAbsolute(const Operation& operation) {
  Value sign = ashr(operation[0], operation.bits() - 1);
  return sub(bitXor(operation[0], sign), sign);
}

Results Legalizer::lowerCarry(const Operation& operation) {
  Opcode opcode = operation.opcode == G_UADDO || operation.opcode == G_UADDE ? G_UADDO : G_USUBO;
  Value carry = operation.sources.size() == 3 ? operation[2] : Value();
  unsigned bits = operation.bits();
  Type wide = Type::scalar(alignUp(bits, 32));
  Values a = dwords(zext(operation[0], wide));
  Values b = dwords(zext(operation[1], wide));
  for (unsigned i = 0; i < a.size(); ++i) {
    Results sum = withCarry(opcode, a[i], b[i], carry);
    a[i] = sum.first;
    carry = sum.second;
  }
  Value result = merge(wide, a);
  return {cast(result, operation.type), bits % 32 == 0 ? carry : extract(result, bits, s1)};
}

Results Legalizer::lowerOverflow(const Operation& operation) {
  Opcode opcode = operation.opcode;
  Value a = operation[0];
  Value b = operation[1];
  Value zero = constantLike(a, 0);
  if (opcode == G_UMULO || opcode == G_SMULO) {
    Value low = mul(a, b);
    Value high = binary(opcode == G_UMULO ? G_UMULH : G_SMULH, a, b);
    return {low, compare(Predicate::Ne, high,
                         opcode == G_UMULO ? zero : ashr(low, operation.bits() - 1))};
  }
  bool adds = opcode == G_SADDO || opcode == G_SADDE;
  if (operation.sources.size() == 3) {
    Value result = withCarry(adds ? G_UADDO : G_USUBO, a, b, operation[2]).first;
    return {result,
            compare(Predicate::Slt, bitAnd(bitXor(a, result), bitXor(b, adds ? result : a)), zero)};
  }
  Value result = adds ? add(a, b) : sub(a, b);
  return {result, bitXor(compare(Predicate::Slt, result, a),
                         compare(adds ? Predicate::Slt : Predicate::Sgt, b, zero))};
}

Results Legalizer::lowerSaturating(const Operation& operation) {
  Opcode opcode = operation.opcode;
  Value a = operation[0];
  Value b = operation[1];
  unsigned bits = operation.bits();
  auto extremeOf = [&](Value sign) {
    return bitXor(ashr(sign, bits - 1), bitNot(signBit(operation.type)));
  };
  if (opcode == G_USHLSAT || opcode == G_SSHLSAT) {
    Value shifted = binary(G_SHL, a, b);
    Value isLost =
        compare(Predicate::Ne, binary(opcode == G_SSHLSAT ? G_ASHR : G_LSHR, shifted, b), a);
    return select(isLost, opcode == G_SSHLSAT ? extremeOf(a) : constantLike(a, -1), shifted);
  }
  bool isSigned = opcode == G_SADDSAT || opcode == G_SSUBSAT;
  bool hasClamp = target_.has(isSigned ? Feature::AddNoCarry : Feature::IntegerClamp);
  if (!isSigned && !hasClamp && bits == 32)
    return opcode == G_UADDSAT ? add(binary(G_UMIN, bitNot(a), b), a)
                               : sub(a, binary(G_UMIN, a, b));
  if (bits < 32 && !hasClamp) {
    // The exact result fits in a dword.
    Opcode extension = isSigned ? G_SEXT : G_ZEXT;
    Value exact = binary(opcode == G_UADDSAT || opcode == G_SADDSAT ? G_ADD : G_SUB,
                         resize(extension, a, s32), resize(extension, b, s32));

    if (opcode != G_UADDSAT)
      exact = binary(G_SMAX, exact, constant(s32, isSigned ? ~lowBits(bits - 1) : 0));
    if (opcode != G_USUBSAT)
      exact = binary(isSigned ? G_SMIN : G_UMIN, exact, constant(s32, lowBits(bits - isSigned)));
    return cast(exact, operation.type);
  }
  // At the top of a dword, a narrow sum saturates where the dword does.
  if (bits < 32)
    return extract(binary(opcode, shl(cast(a, s32), 32 - bits), shl(cast(b, s32), 32 - bits)),
                   32 - bits, operation.type);
  if (opcode == G_UADDSAT || opcode == G_USUBSAT) {
    Results sum = withCarry(opcode == G_UADDSAT ? G_UADDO : G_USUBO, a, b);
    return select(sum.second, constantLike(a, opcode == G_UADDSAT ? -1 : 0), sum.first);
  }
  Results sum = build({opcode == G_SADDSAT ? G_SADDO : G_SSUBO, operation.type, {a, b}, {}, s1});
  return select(sum.second, extremeOf(a), sum.first);
}

Results Legalizer::lowerThreeWay(const Operation& operation) {
  bool isSigned = operation.opcode == G_SCMP;
  Value isGreater = compare(isSigned ? Predicate::Sgt : Predicate::Ugt, operation[0], operation[1]);
  Value isLess = compare(isSigned ? Predicate::Slt : Predicate::Ult, operation[0], operation[1]);
  return sext(select(isLess, constant(s32, -1), zext(isGreater, s32)), operation.type);
}

Results Legalizer::lowerDifference(const Operation& operation) {
  bool isSigned = operation.opcode == G_ABDS;
  return sub(binary(isSigned ? G_SMAX : G_UMAX, operation[0], operation[1]),
             binary(isSigned ? G_SMIN : G_UMIN, operation[0], operation[1]));
}

Results Legalizer::lowerFunnelShift(const Operation& operation) {
  bool rotates = operation.opcode == G_ROTL || operation.opcode == G_ROTR;
  bool isLeft = operation.opcode == G_FSHL || operation.opcode == G_ROTL;
  Value high = operation[0];
  Value low = operation[rotates ? 0 : 1];
  Value amount = operation[rotates ? 1 : 2];
  unsigned bits = operation.bits();
  if (std::optional<uint64_t> fixed = constantOf(amount)) {
    unsigned right = isLeft ? bits - *fixed % bits : *fixed % bits;
    if (bits == 32 && right < 32)
      return emit(G_FSHR, s32, {high, low, constant(s32, right)});
    Bits joined;
    append(joined, low, right, bits - right);
    append(joined, high, 0, right);
    return fromBits(operation.type, joined);
  }
  if (bits == 32) {
    amount = zext(amount, s32);
    if (isLeft && high == low)
      return emit(G_FSHR, s32, {high, low, sub(constant(s32, 0), amount)});
    if (isLeft)
      return emit(
          G_FSHR, s32,
          {lshr(high, 1), emit(G_FSHR, s32, {high, low, constant(s32, 1)}), bitNot(amount)});
    return emit(G_FSHR, s32, {high, low, amount});
  }
  if (bits == 1)
    return isLeft ? high : low;
  if (std::has_single_bit(bits)) {
    amount = bitAnd(zext(amount, s32), constant(s32, bits - 1));
  } else {
    // Horner's rule, a dword at a time, needs no wide division.
    static_assert(Type::kMaxScalarBits <= 1 << 16);
    auto reduce = [&](Value value) { return binary(G_UREM, value, constant(s32, bits)); };
    Values digits = dwords(zext(amount, Type::scalar(alignUp(bitsOf(amount), 32))));
    Value base = constant(s32, (uint64_t{1} << 32) % bits);
    amount = reduce(digits.back());
    for (size_t i = digits.size() - 1; i-- > 0;)
      amount = reduce(add(mul(amount, base), reduce(digits[i])));
  }
  Value rest = sub(constant(s32, bits - 1), amount);
  if (isLeft)
    return bitOr(binary(G_SHL, high, amount), binary(G_LSHR, lshr(low, 1), rest));
  return bitOr(binary(G_SHL, shl(high, 1), rest), binary(G_LSHR, low, amount));
}

Results Legalizer::lowerBitCount(const Operation& operation) {
  Opcode opcode = operation.opcode;
  unsigned bits = bitsOf(operation[0]);
  Type wide = Type::scalar(alignUp(bits, 32));
  // The scalar unit counts 64 bits at once.
  bool isWhole = bits == 64 && !isVirtual(operation[0]);
  if (opcode == G_CTPOP && isWhole)
    return zext(emit(G_CTPOP, s32, {operation[0]}), operation.type);
  if (opcode == G_CTPOP) {
    Value count = constant(s32, 0);
    for (Value part : dwords(zext(operation[0], wide)))
      if (constantOf(part) != 0)
        count = add(emit(G_CTPOP, s32, {part}), count);
    return zext(count, operation.type);
  }
  // The instructions give -1 for zero, which is the largest unsigned number, even with an offset
  // or-ed in.
  bool isLeading = opcode == G_CTLZ || opcode == G_CTLZ_ZERO_UNDEF;
  if (isWhole) {
    Value found = emit(isLeading ? G_AMDGPU_FFBH_U32 : G_AMDGPU_FFBL_B32, s32, {operation[0]});
    return zext(opcode == G_CTLZ || opcode == G_CTTZ ? binary(G_UMIN, found, constant(s32, bits))
                                                     : found,
                operation.type);
  }
  Values parts = dwords(isLeading ? shl(cast(operation[0], wide), wide.bits() - bits)
                                  : cast(operation[0], wide));
  if (isLeading)
    std::reverse(parts.begin(), parts.end());
  Value count = opcode == G_CTLZ || opcode == G_CTTZ ? constant(s32, bits) : Value();
  for (unsigned i = 0; i < parts.size(); ++i) {
    Value found = bitOr(emit(isLeading ? G_AMDGPU_FFBH_U32 : G_AMDGPU_FFBL_B32, s32, {parts[i]}),
                        constant(s32, 32 * i));
    count = count ? binary(G_UMIN, found, count) : found;
  }
  return zext(count, operation.type);
}

Results Legalizer::lowerBitOrder(const Operation& operation) {
  if (operation.opcode == G_BITREVERSE && operation.type == s64 && !isVirtual(operation[0]))
    return emit(operation);
  Values parts = dwords(operation[0]);
  std::reverse(parts.begin(), parts.end());
  for (Value& part : parts)
    part = unary(operation.opcode, part);
  unsigned wide = 32 * parts.size();
  return extract(merge(Type::scalar(wide), parts), wide - operation.bits(), operation.type);
}

Results Legalizer::lowerBitfield(const Operation& operation) {
  if (operation.bits() < 32)
    return cast(build(operation.opcode, s32,
                      {cast(operation[0], s32), zext(operation[1], s32), zext(operation[2], s32)}),
                operation.type);
  if (operation.type == s64)
    return emit(operation.opcode, s64,
                {operation[0], zext(operation[1], s32), zext(operation[2], s32)});
  Value unused = sub(constant(s32, operation.bits()), zext(operation[2], s32));
  Value atTop = binary(G_SHL, operation[0], sub(unused, zext(operation[1], s32)));
  return binary(operation.opcode == G_SBFX ? G_ASHR : G_LSHR, atTop, unused);
}

Results Legalizer::lowerSignExtendInRegister(const Operation& operation) {
  return sext(cast(operation[0], Type::scalar(operation.sources[1].immediate())), operation.type);
}

} // namespace swell
