#include "lower/legalize/integers.h"

#include <algorithm>

namespace swell::legalization {

using enum Opcode;

Results lowerMultiplyHigh(LegalBuilder& mir, const Operation& operation) {
  unsigned bits = operation.bits();
  if (operation.opcode == G_SMULH && bits % 32 == 0) {
    Value high = mir.binary(G_UMULH, operation[0], operation[1]);
    for (unsigned i = 0; i < 2; ++i)
      high = mir.sub(high, mir.bitAnd(mir.ashr(operation[i], bits - 1), operation[1 - i]));
    return high;
  }
  Type wide = Type::scalar(alignUp(2 * bits, 32));
  Opcode extension = operation.opcode == G_SMULH ? G_SEXT : G_ZEXT;
  return mir.extract(
      mir.mul(mir.resize(extension, operation[0], wide), mir.resize(extension, operation[1], wide)),
      bits, operation.type);
}

Results lowerMinMax(LegalBuilder& mir, const Operation& operation) {
  Opcode opcode = operation.opcode;
  Predicate predicate = opcode == G_SMIN   ? Predicate::Slt
                        : opcode == G_SMAX ? Predicate::Sgt
                        : opcode == G_UMIN ? Predicate::Ult
                                           : Predicate::Ugt;
  return mir.select(mir.compare(predicate, operation[0], operation[1]), operation[0], operation[1]);
}

Results lowerAbsolute(LegalBuilder& mir, const Operation& operation) {
  Value sign = mir.ashr(operation[0], operation.bits() - 1);
  return mir.sub(mir.bitXor(operation[0], sign), sign);
}

Results lowerCarry(LegalBuilder& mir, const Operation& operation) {
  Opcode opcode = operation.opcode == G_UADDO || operation.opcode == G_UADDE ? G_UADDO : G_USUBO;
  Value carry = operation.sources.size() == 3 ? operation[2] : Value();
  unsigned bits = operation.bits();
  Type wide = Type::scalar(alignUp(bits, 32));
  Values a = mir.dwords(mir.zext(operation[0], wide));
  Values b = mir.dwords(mir.zext(operation[1], wide));
  for (unsigned i = 0; i < a.size(); ++i) {
    Results sum = mir.withCarry(opcode, a[i], b[i], carry);
    a[i] = sum.first;
    carry = sum.second;
  }
  Value result = mir.merge(wide, a);
  return {mir.cast(result, operation.type), bits % 32 == 0 ? carry : mir.extract(result, bits, s1)};
}

Results lowerOverflow(LegalBuilder& mir, const Operation& operation) {
  Opcode opcode = operation.opcode;
  Value a = operation[0];
  Value b = operation[1];
  Value zero = mir.constantLike(a, 0);
  if (opcode == G_UMULO || opcode == G_SMULO) {
    Value low = mir.mul(a, b);
    Value high = mir.binary(opcode == G_UMULO ? G_UMULH : G_SMULH, a, b);
    return {low, mir.compare(Predicate::Ne, high,
                             opcode == G_UMULO ? zero : mir.ashr(low, operation.bits() - 1))};
  }
  bool adds = opcode == G_SADDO || opcode == G_SADDE;
  if (operation.sources.size() == 3) {
    Value result = mir.withCarry(adds ? G_UADDO : G_USUBO, a, b, operation[2]).first;
    return {result,
            mir.compare(Predicate::Slt,
                        mir.bitAnd(mir.bitXor(a, result), mir.bitXor(b, adds ? result : a)), zero)};
  }
  Value result = adds ? mir.add(a, b) : mir.sub(a, b);
  return {result, mir.bitXor(mir.compare(Predicate::Slt, result, a),
                             mir.compare(adds ? Predicate::Slt : Predicate::Sgt, b, zero))};
}

Results lowerSaturating(LegalBuilder& mir, const Operation& operation) {
  Opcode opcode = operation.opcode;
  Value a = operation[0];
  Value b = operation[1];
  unsigned bits = operation.bits();
  auto extremeOf = [&](Value sign) {
    return mir.bitXor(mir.ashr(sign, bits - 1), mir.bitNot(mir.signBit(operation.type)));
  };
  if (opcode == G_USHLSAT || opcode == G_SSHLSAT) {
    Value shifted = mir.binary(G_SHL, a, b);
    Value isLost = mir.compare(Predicate::Ne,
                               mir.binary(opcode == G_SSHLSAT ? G_ASHR : G_LSHR, shifted, b), a);
    return mir.select(isLost, opcode == G_SSHLSAT ? extremeOf(a) : mir.constantLike(a, -1),
                      shifted);
  }
  bool isSigned = opcode == G_SADDSAT || opcode == G_SSUBSAT;
  bool hasClamp = mir.target.has(isSigned ? Feature::AddNoCarry : Feature::IntegerClamp);
  if (!isSigned && !hasClamp && bits == 32)
    return opcode == G_UADDSAT ? mir.add(mir.binary(G_UMIN, mir.bitNot(a), b), a)
                               : mir.sub(a, mir.binary(G_UMIN, a, b));
  if (bits < 32 && !hasClamp) {
    // The exact result fits in a dword.
    Opcode extension = isSigned ? G_SEXT : G_ZEXT;
    Value exact = mir.binary(opcode == G_UADDSAT || opcode == G_SADDSAT ? G_ADD : G_SUB,
                             mir.resize(extension, a, s32), mir.resize(extension, b, s32));

    if (opcode != G_UADDSAT)
      exact = mir.binary(G_SMAX, exact, mir.constant(s32, isSigned ? ~lowBits(bits - 1) : 0));
    if (opcode != G_USUBSAT)
      exact = mir.binary(isSigned ? G_SMIN : G_UMIN, exact,
                         mir.constant(s32, lowBits(bits - isSigned)));
    return mir.cast(exact, operation.type);
  }
  // At the top of a dword, a narrow sum saturates where the dword does.
  if (bits < 32)
    return mir.extract(mir.binary(opcode, mir.shl(mir.cast(a, s32), 32 - bits),
                                  mir.shl(mir.cast(b, s32), 32 - bits)),
                       32 - bits, operation.type);
  if (opcode == G_UADDSAT || opcode == G_USUBSAT) {
    Results sum = mir.withCarry(opcode == G_UADDSAT ? G_UADDO : G_USUBO, a, b);
    return mir.select(sum.second, mir.constantLike(a, opcode == G_UADDSAT ? -1 : 0), sum.first);
  }
  Results sum =
      mir.build({opcode == G_SADDSAT ? G_SADDO : G_SSUBO, operation.type, {a, b}, {}, s1});
  return mir.select(sum.second, extremeOf(a), sum.first);
}

Results lowerThreeWay(LegalBuilder& mir, const Operation& operation) {
  bool isSigned = operation.opcode == G_SCMP;
  Value isGreater =
      mir.compare(isSigned ? Predicate::Sgt : Predicate::Ugt, operation[0], operation[1]);
  Value isLess =
      mir.compare(isSigned ? Predicate::Slt : Predicate::Ult, operation[0], operation[1]);
  return mir.sext(mir.select(isLess, mir.constant(s32, -1), mir.zext(isGreater, s32)),
                  operation.type);
}

Results lowerDifference(LegalBuilder& mir, const Operation& operation) {
  bool isSigned = operation.opcode == G_ABDS;
  return mir.sub(mir.binary(isSigned ? G_SMAX : G_UMAX, operation[0], operation[1]),
                 mir.binary(isSigned ? G_SMIN : G_UMIN, operation[0], operation[1]));
}

Results lowerFunnelShift(LegalBuilder& mir, const Operation& operation) {
  bool rotates = operation.opcode == G_ROTL || operation.opcode == G_ROTR;
  bool isLeft = operation.opcode == G_FSHL || operation.opcode == G_ROTL;
  Value high = operation[0];
  Value low = operation[rotates ? 0 : 1];
  Value amount = operation[rotates ? 1 : 2];
  unsigned bits = operation.bits();
  if (std::optional<uint64_t> fixed = mir.constantOf(amount)) {
    unsigned right = isLeft ? bits - *fixed % bits : *fixed % bits;
    if (bits == 32 && right < 32)
      return mir.emit(G_FSHR, s32, {high, low, mir.constant(s32, right)});
    Bits joined;
    mir.append(joined, low, right, bits - right);
    mir.append(joined, high, 0, right);
    return mir.fromBits(operation.type, joined);
  }
  if (bits == 32) {
    amount = mir.zext(amount, s32);
    if (isLeft && high == low)
      return mir.emit(G_FSHR, s32, {high, low, mir.sub(mir.constant(s32, 0), amount)});
    if (isLeft)
      return mir.emit(G_FSHR, s32,
                      {mir.lshr(high, 1), mir.emit(G_FSHR, s32, {high, low, mir.constant(s32, 1)}),
                       mir.bitNot(amount)});
    return mir.emit(G_FSHR, s32, {high, low, amount});
  }
  if (bits == 1)
    return isLeft ? high : low;
  if (std::has_single_bit(bits)) {
    amount = mir.bitAnd(mir.zext(amount, s32), mir.constant(s32, bits - 1));
  } else {
    // Horner's rule, a dword at a time, needs no wide division.
    static_assert(Type::kMaxScalarBits <= 1 << 16);
    auto reduce = [&](Value value) { return mir.binary(G_UREM, value, mir.constant(s32, bits)); };
    Values digits = mir.dwords(mir.zext(amount, Type::scalar(alignUp(mir.bitsOf(amount), 32))));
    Value base = mir.constant(s32, (uint64_t{1} << 32) % bits);
    amount = reduce(digits.back());
    for (size_t i = digits.size() - 1; i-- > 0;)
      amount = reduce(mir.add(mir.mul(amount, base), reduce(digits[i])));
  }
  Value rest = mir.sub(mir.constant(s32, bits - 1), amount);
  if (isLeft)
    return mir.bitOr(mir.binary(G_SHL, high, amount), mir.binary(G_LSHR, mir.lshr(low, 1), rest));
  return mir.bitOr(mir.binary(G_SHL, mir.shl(high, 1), rest), mir.binary(G_LSHR, low, amount));
}

Results lowerBitCount(LegalBuilder& mir, const Operation& operation) {
  Opcode opcode = operation.opcode;
  unsigned bits = mir.bitsOf(operation[0]);
  Type wide = Type::scalar(alignUp(bits, 32));
  // The scalar unit counts 64 bits at once.
  bool isWhole = bits == 64 && !mir.isVirtual(operation[0]);
  if (opcode == G_CTPOP && isWhole)
    return mir.zext(mir.emit(G_CTPOP, s32, {operation[0]}), operation.type);
  if (opcode == G_CTPOP) {
    Value count = mir.constant(s32, 0);
    for (Value part : mir.dwords(mir.zext(operation[0], wide)))
      if (mir.constantOf(part) != 0)
        count = mir.add(mir.emit(G_CTPOP, s32, {part}), count);
    return mir.zext(count, operation.type);
  }
  // The instructions give -1 for zero, which is the largest unsigned number, even with an offset
  // or-ed in.
  bool isLeading = opcode == G_CTLZ || opcode == G_CTLZ_ZERO_UNDEF;
  if (isWhole) {
    Value found = mir.emit(isLeading ? G_AMDGPU_FFBH_U32 : G_AMDGPU_FFBL_B32, s32, {operation[0]});
    return mir.zext(opcode == G_CTLZ || opcode == G_CTTZ
                        ? mir.binary(G_UMIN, found, mir.constant(s32, bits))
                        : found,
                    operation.type);
  }
  Values parts = mir.dwords(isLeading ? mir.shl(mir.cast(operation[0], wide), wide.bits() - bits)
                                      : mir.cast(operation[0], wide));
  if (isLeading)
    std::reverse(parts.begin(), parts.end());
  Value count = opcode == G_CTLZ || opcode == G_CTTZ ? mir.constant(s32, bits) : Value();
  for (unsigned i = 0; i < parts.size(); ++i) {
    Value found =
        mir.bitOr(mir.emit(isLeading ? G_AMDGPU_FFBH_U32 : G_AMDGPU_FFBL_B32, s32, {parts[i]}),
                  mir.constant(s32, 32 * i));
    count = count ? mir.binary(G_UMIN, found, count) : found;
  }
  return mir.zext(count, operation.type);
}

Results lowerBitOrder(LegalBuilder& mir, const Operation& operation) {
  if (operation.opcode == G_BITREVERSE && operation.type == s64 && !mir.isVirtual(operation[0]))
    return mir.emit(operation);
  Values parts = mir.dwords(operation[0]);
  std::reverse(parts.begin(), parts.end());
  for (Value& part : parts)
    part = mir.unary(operation.opcode, part);
  unsigned wide = 32 * parts.size();
  return mir.extract(mir.merge(Type::scalar(wide), parts), wide - operation.bits(), operation.type);
}

Results lowerBitfield(LegalBuilder& mir, const Operation& operation) {
  if (operation.bits() < 32)
    return mir.cast(mir.build(operation.opcode, s32,
                              {mir.cast(operation[0], s32), mir.zext(operation[1], s32),
                               mir.zext(operation[2], s32)}),
                    operation.type);
  if (operation.type == s64)
    return mir.emit(operation.opcode, s64,
                    {operation[0], mir.zext(operation[1], s32), mir.zext(operation[2], s32)});
  Value unused = mir.sub(mir.constant(s32, operation.bits()), mir.zext(operation[2], s32));
  Value atTop = mir.binary(G_SHL, operation[0], mir.sub(unused, mir.zext(operation[1], s32)));
  return mir.binary(operation.opcode == G_SBFX ? G_ASHR : G_LSHR, atTop, unused);
}

Results lowerSignExtendInRegister(LegalBuilder& mir, const Operation& operation) {
  return mir.sext(mir.cast(operation[0], Type::scalar(operation.sources[1].immediate())),
                  operation.type);
}

} // namespace swell::legalization
