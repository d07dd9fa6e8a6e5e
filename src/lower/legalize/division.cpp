#include "lower/legalize/division.h"

namespace swell::legalization {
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

} // namespace

static Value divideUnsignedByConstant(LegalBuilder& mir, Value x, uint64_t divisor) {
  unsigned bits = mir.bitsOf(x);
  if (std::has_single_bit(divisor))
    return mir.lshr(x, std::countr_zero(divisor));
  if (divisor >> (bits - 1) != 0)
    return mir.zext(mir.compare(Predicate::Uge, x, mir.constantLike(x, divisor)), mir.type(x));
  unsigned active = mir.known(x).activeBits();
  // A small dividend needs only a 24-bit multiplication.
  constexpr unsigned kSmallBits = 15;
  if (bits == 32 && active <= kSmallBits) {
    if (divisor >> active != 0)
      return mir.constantLike(x, 0);
    Magic magic = findMagic(divisor, active, active);
    return mir.lshr(mir.mul(x, mir.constantLike(x, static_cast<int64_t>(magic.multiplier))),
                    active + magic.shift);
  }
  Magic magic = findMagic(divisor, bits, active);
  if (unsigned even = std::countr_zero(divisor); magic.multiplier >> bits != 0 && even > 0) {
    x = mir.lshr(x, even);
    magic = findMagic(divisor >> even, bits, active - even);
  }
  Value high = mir.binary(G_UMULH, x, mir.constantLike(x, static_cast<int64_t>(magic.multiplier)));
  if (magic.multiplier >> bits == 0)
    return mir.lshr(high, magic.shift);
  // The multiplier has one bit too many: add x once more, halving so as not to overflow.
  return mir.lshr(mir.add(mir.lshr(mir.sub(x, high), 1), high), magic.shift - 1);
}

static Value divideSignedByConstant(LegalBuilder& mir, Value x, int64_t divisor) {
  unsigned bits = mir.bitsOf(x);
  uint64_t magnitude = divisor < 0 ? -static_cast<uint64_t>(divisor) : divisor;
  Value quotient = x;
  if (!std::has_single_bit(magnitude)) {
    Magic magic = findMagic(magnitude, bits, bits - 1);
    Value high =
        mir.binary(G_SMULH, x, mir.constantLike(x, static_cast<int64_t>(magic.multiplier)));
    if (magic.multiplier >> (bits - 1) != 0)
      high = mir.add(high, x);
    quotient = mir.add(mir.ashr(high, magic.shift), mir.lshr(x, bits - 1));
  } else if (unsigned shift = std::countr_zero(magnitude); shift > 0) {
    quotient =
        mir.ashr(mir.add(x, mir.lshr(shift == 1 ? x : mir.ashr(x, bits - 1), bits - shift)), shift);
  }
  return divisor < 0 ? mir.sub(mir.constantLike(x, 0), quotient) : quotient;
}

/// An estimate of 2^64 / y from below, good to about 22 bits.
static Value reciprocal64(LegalBuilder& mir, Value y) {
  Values halves = mir.dwords(y);
  Value low = mir.build(G_UITOFP, s32, {halves[0]});
  Value top = mir.build(G_UITOFP, s32, {halves[1]});
  Value inverse = mir.unary(G_AMDGPU_RCP_IFLAG, mir.fma(top, mir.number(low, 0x1p32), low));
  Value scaled = mir.fmul(inverse, mir.constant(s32, kScale64));
  Value high = mir.unary(G_INTRINSIC_TRUNC, mir.fmul(scaled, mir.number(low, 0x1p-32)));
  Value rest = mir.build(G_FPTOUI, s32, {mir.fma(high, mir.number(low, -0x1p32), scaled)});
  return mir.merge64(rest, mir.build(G_FPTOUI, s32, {high}));
}

static Value reciprocal32(LegalBuilder& mir, Value y) {
  Value inverse = mir.unary(G_AMDGPU_RCP_IFLAG, mir.build(G_UITOFP, s32, {y}));
  return mir.build(G_FPTOUI, s32, {mir.fmul(inverse, mir.constant(s32, kScale32))});
}

/// The quotient and the remainder.
static Results divideUnsigned(LegalBuilder& mir, Value x, Value y) {
  unsigned active = std::max(mir.known(x).activeBits(), mir.known(y).activeBits());
  if (mir.type(x) == s64 && active <= 32) {
    Results narrow = divideUnsigned(mir, mir.cast(x, s32), mir.cast(y, s32));
    return {mir.zext(narrow.first, s64), mir.zext(narrow.second, s64)};
  }
  if (std::optional<uint64_t> divisor = mir.constantOf(y); divisor > 0) {
    Value quotient = divideUnsignedByConstant(mir, x, *divisor);
    return {quotient, std::has_single_bit(*divisor)
                          ? mir.bitAnd(x, mir.constantLike(x, *divisor - 1))
                          : mir.sub(x, mir.mul(quotient, y))};
  }
  if (active <= kFloatDivisionBits) {
    Value dividend = mir.build(G_UITOFP, s32, {x});
    Value divisor = mir.build(G_UITOFP, s32, {y});
    Value estimate =
        mir.unary(G_INTRINSIC_TRUNC, mir.fmul(dividend, mir.unary(G_AMDGPU_RCP_IFLAG, divisor)));
    Value isShort =
        mir.compare(Predicate::Oge, mir.fma(mir.fneg(estimate), divisor, dividend), divisor);
    Value quotient = mir.add(mir.build(G_FPTOUI, s32, {estimate}), mir.zext(isShort, s32));
    return {quotient, mir.sub(x, mir.mul(quotient, y))};
  }
  Value z = mir.type(x) == s64 ? reciprocal64(mir, y) : reciprocal32(mir, y);
  Value negated = mir.sub(mir.constantLike(y, 0), y);
  for (unsigned step = 0; step < mir.type(x).dwords(); ++step)
    z = mir.add(z, mir.binary(G_UMULH, z, mir.mul(negated, z)));
  Value quotient = mir.binary(G_UMULH, x, z);
  Value remainder = mir.sub(x, mir.mul(quotient, y));
  for (unsigned step = 0; step < 2; ++step) {
    Value isShort = mir.compare(Predicate::Uge, remainder, y);
    quotient = mir.select(isShort, mir.add(quotient, mir.constantLike(x, 1)), quotient);
    remainder = mir.select(isShort, mir.sub(remainder, y), remainder);
  }
  return {quotient, remainder};
}

Results lowerDivision(LegalBuilder& mir, const Operation& operation) {
  Opcode opcode = operation.opcode;
  Value x = operation[0];
  Value y = operation[1];
  unsigned bits = operation.bits();
  if (bits > 64)
    mir.unsupported(operation);
  bool isSigned = opcode == G_SDIV || opcode == G_SREM || opcode == G_SDIVREM;
  uint64_t divisor = mir.constantOf(y).value_or(0);
  if (isSigned)
    divisor = signExtend(divisor, bits);
  if (divisor != 0 && operation.has(InstFlag::Exact) && (opcode == G_SDIV || opcode == G_UDIV)) {
    unsigned even = std::countr_zero(divisor);
    uint64_t odd = isSigned ? static_cast<int64_t>(divisor) >> even : divisor >> even;
    return mir.mul(isSigned ? mir.ashr(x, even) : mir.lshr(x, even),
                   mir.constantLike(x, inverseOf(odd)));
  }

  Results results;
  if (!isSigned || (mir.known(x).activeBits() < bits && mir.known(y).activeBits() < bits)) {
    results = divideUnsigned(mir, x, y);
  } else if (divisor != 0) {
    results.first = divideSignedByConstant(mir, x, divisor);
    results.second = mir.sub(x, mir.mul(results.first, y));
  } else {
    Value xSign = mir.ashr(x, bits - 1);
    Value ySign = mir.ashr(y, bits - 1);
    auto magnitude = [&](Value value, Value sign) {
      Value absolute = bits == 32 && mir.function.optimizing()
                           ? mir.unary(G_ABS, value)
                           : mir.bitXor(mir.add(value, sign), sign);
      unsigned needed = mir.signedBits(value);
      return needed <= (bits == 32 ? kFloatDivisionBits : 32)
                 ? mir.bitAnd(absolute, mir.constantLike(value, lowBits(needed)))
                 : absolute;
    };
    Value dividend = magnitude(x, xSign);
    Results plain = divideUnsigned(mir, dividend, magnitude(y, ySign));
    Value sign = mir.bitXor(xSign, ySign);
    results = {mir.sub(mir.bitXor(plain.first, sign), sign),
               mir.sub(mir.bitXor(plain.second, xSign), xSign)};
  }
  return opcode == G_SREM || opcode == G_UREM ? results.second : results;
}

} // namespace swell::legalization
