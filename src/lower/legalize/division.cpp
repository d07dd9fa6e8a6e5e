// Exact integer division of 32 and 64 bits: by a multiplication if the divisor is constant
// (Granlund and Montgomery), otherwise by a reciprocal and corrections (Rodeheffer).
#include "lower/legalize/legalizer.h"

namespace swell {
namespace {

using enum Opcode;
__extension__ using Wide = unsigned __int128;

// Just under 2^32 and 2^64: far enough under that the estimate is never too large, even if the
// hardware's reciprocal is one unit high in the last place.
constexpr uint32_t kScale32 = 0x4f7ffffd;
constexpr uint32_t kScale64 = 0x5f7ffffa;
/// Up to this size, one float multiplication comes within one of the quotient.
constexpr unsigned kFloatDivisionBits = 22;

struct Magic {
  Wide multiplier;
  unsigned shift;
};

/// The least shift for which x / divisor is x * multiplier >> (bits + shift), for x < 2^active.
Magic findMagic(uint64_t divisor, unsigned bits, unsigned active) {
  for (unsigned shift = 0;; ++shift) {
    Wide power = Wide{1} << (bits + shift);
    Wide multiplier = power / divisor + 1;
    if (multiplier * divisor - power <= power >> active)
      return {multiplier, shift};
  }
}

/// The inverse of an odd number modulo 2^64, by Newton's iteration.
uint64_t inverseOf(uint64_t odd) {
  uint64_t inverse = odd;
  while (odd * inverse != 1)
    inverse *= 2 - odd * inverse;
  return inverse;
}

} // namespace

Value Legalizer::divideUnsignedByConstant(Value x, uint64_t divisor) {
  unsigned bits = bitsOf(x);
  if (std::has_single_bit(divisor))
    return lshr(x, std::countr_zero(divisor));
  if (divisor >> (bits - 1) != 0)
    return zext(compare(Predicate::Uge, x, constantLike(x, divisor)), type(x));
  unsigned active = known(x).activeBits();
  // A small dividend needs only a 24-bit multiplication.
  constexpr unsigned kSmallBits = 15;
  if (bits == 32 && active <= kSmallBits) {
    if (divisor >> active != 0)
      return constantLike(x, 0);
    Magic magic = findMagic(divisor, active, active);
    return lshr(mul(x, constantLike(x, static_cast<int64_t>(magic.multiplier))),
                active + magic.shift);
  }
  Magic magic = findMagic(divisor, bits, active);
  if (unsigned even = std::countr_zero(divisor); magic.multiplier >> bits != 0 && even > 0) {
    x = lshr(x, even);
    magic = findMagic(divisor >> even, bits, active - even);
  }
  Value high = binary(G_UMULH, x, constantLike(x, static_cast<int64_t>(magic.multiplier)));
  if (magic.multiplier >> bits == 0)
    return lshr(high, magic.shift);
  // The multiplier has one bit too many: add x once more, halving so as not to overflow.
  return lshr(add(lshr(sub(x, high), 1), high), magic.shift - 1);
}

Value Legalizer::divideSignedByConstant(Value x, int64_t divisor) {
  unsigned bits = bitsOf(x);
  uint64_t magnitude = divisor < 0 ? -static_cast<uint64_t>(divisor) : divisor;
  Value quotient = x;
  if (!std::has_single_bit(magnitude)) {
    Magic magic = findMagic(magnitude, bits, bits - 1);
    Value high = binary(G_SMULH, x, constantLike(x, static_cast<int64_t>(magic.multiplier)));
    if (magic.multiplier >> (bits - 1) != 0)
      high = add(high, x);
    quotient = add(ashr(high, magic.shift), lshr(x, bits - 1));
  } else if (unsigned shift = std::countr_zero(magnitude); shift > 0) {
    quotient = ashr(add(x, lshr(shift == 1 ? x : ashr(x, bits - 1), bits - shift)), shift);
  }
  return divisor < 0 ? sub(constantLike(x, 0), quotient) : quotient;
}

/// An estimate of 2^64 / y from below, good to about 22 bits.
Value Legalizer::reciprocal64(Value y) {
  Values halves = dwords(y);
  Value low = build(G_UITOFP, s32, {halves[0]});
  Value top = build(G_UITOFP, s32, {halves[1]});
  Value inverse = unary(G_AMDGPU_RCP_IFLAG, fma(top, number(low, 0x1p32), low));
  Value scaled = fmul(inverse, constant(s32, kScale64));
  Value high = unary(G_INTRINSIC_TRUNC, fmul(scaled, number(low, 0x1p-32)));
  Value rest = build(G_FPTOUI, s32, {fma(high, number(low, -0x1p32), scaled)});
  return merge64(rest, build(G_FPTOUI, s32, {high}));
}

Value Legalizer::reciprocal32(Value y) {
  Value inverse = unary(G_AMDGPU_RCP_IFLAG, build(G_UITOFP, s32, {y}));
  return build(G_FPTOUI, s32, {fmul(inverse, constant(s32, kScale32))});
}

/// The quotient and the remainder.
Results Legalizer::divideUnsigned(Value x, Value y) {
  unsigned active = std::max(known(x).activeBits(), known(y).activeBits());
  if (type(x) == s64 && active <= 32) {
    Results narrow = divideUnsigned(cast(x, s32), cast(y, s32));
    return {zext(narrow.first, s64), zext(narrow.second, s64)};
  }
  if (std::optional<uint64_t> divisor = constantOf(y); divisor > 0) {
    Value quotient = divideUnsignedByConstant(x, *divisor);
    return {quotient, std::has_single_bit(*divisor) ? bitAnd(x, constantLike(x, *divisor - 1))
                                                    : sub(x, mul(quotient, y))};
  }
  if (active <= kFloatDivisionBits) {
    Value dividend = build(G_UITOFP, s32, {x});
    Value divisor = build(G_UITOFP, s32, {y});
    Value estimate = unary(G_INTRINSIC_TRUNC, fmul(dividend, unary(G_AMDGPU_RCP_IFLAG, divisor)));
    Value isShort = compare(Predicate::Oge, fma(fneg(estimate), divisor, dividend), divisor);
    Value quotient = add(build(G_FPTOUI, s32, {estimate}), zext(isShort, s32));
    return {quotient, sub(x, mul(quotient, y))};
  }
  Value z = type(x) == s64 ? reciprocal64(y) : reciprocal32(y);
  Value negated = sub(constantLike(y, 0), y);
  for (unsigned step = 0; step < type(x).dwords(); ++step)
    z = add(z, binary(G_UMULH, z, mul(negated, z)));
  Value quotient = binary(G_UMULH, x, z);
  Value remainder = sub(x, mul(quotient, y));
  for (unsigned step = 0; step < 2; ++step) {
    Value isShort = compare(Predicate::Uge, remainder, y);
    quotient = select(isShort, add(quotient, constantLike(x, 1)), quotient);
    remainder = select(isShort, sub(remainder, y), remainder);
  }
  return {quotient, remainder};
}

Results Legalizer::lowerDivision(const Operation& operation) {
  Opcode opcode = operation.opcode;
  Value x = operation[0];
  Value y = operation[1];
  unsigned bits = operation.bits();
  if (bits > 64)
    unsupported(operation);
  bool isSigned = opcode == G_SDIV || opcode == G_SREM || opcode == G_SDIVREM;
  uint64_t divisor = constantOf(y).value_or(0);
  if (isSigned)
    divisor = signExtend(divisor, bits);
  if (divisor != 0 && operation.has(InstFlag::Exact) && (opcode == G_SDIV || opcode == G_UDIV)) {
    unsigned even = std::countr_zero(divisor);
    uint64_t odd = isSigned ? static_cast<int64_t>(divisor) >> even : divisor >> even;
    return mul(isSigned ? ashr(x, even) : lshr(x, even), constantLike(x, inverseOf(odd)));
  }

  Results results;
  if (!isSigned || (known(x).activeBits() < bits && known(y).activeBits() < bits)) {
    results = divideUnsigned(x, y);
  } else if (divisor != 0) {
    results.first = divideSignedByConstant(x, divisor);
    results.second = sub(x, mul(results.first, y));
  } else {
    Value xSign = ashr(x, bits - 1);
    Value ySign = ashr(y, bits - 1);
    auto magnitude = [&](Value value, Value sign) {
      Value absolute = bits == 32 && function_.optimizing() ? unary(G_ABS, value)
                                                            : bitXor(add(value, sign), sign);
      unsigned needed = signedBits(value);
      return needed <= (bits == 32 ? kFloatDivisionBits : 32)
                 ? bitAnd(absolute, constantLike(value, lowBits(needed)))
                 : absolute;
    };
    Value dividend = magnitude(x, xSign);
    Results plain = divideUnsigned(dividend, magnitude(y, ySign));
    Value sign = bitXor(xSign, ySign);
    results = {sub(bitXor(plain.first, sign), sign), sub(bitXor(plain.second, xSign), xSign)};
  }
  return opcode == G_SREM || opcode == G_UREM ? results.second : results;
}

} // namespace swell
