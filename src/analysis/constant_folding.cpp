#include "analysis/constant_folding.h"

#include <algorithm>

namespace swell {

using enum Opcode;

std::optional<uint64_t> evaluateBinary(Opcode opcode, uint64_t a, uint64_t b, unsigned bits) {
  int64_t signedA = signExtend(a, bits);
  int64_t signedB = signExtend(b, bits);
  bool isShift = opcode == G_SHL || opcode == G_LSHR || opcode == G_ASHR;
  bool isDivision = opcode == G_UDIV || opcode == G_UREM || opcode == G_SDIV || opcode == G_SREM;
  if ((isShift && b >= bits) || (isDivision && (b == 0 || (signedA == INT64_MIN && signedB == -1))))
    return std::nullopt;
  switch (opcode) {
  case G_ADD:
    return a + b;
  case G_SUB:
    return a - b;
  case G_MUL:
    return a * b;
  case G_AND:
    return a & b;
  case G_OR:
    return a | b;
  case G_XOR:
    return a ^ b;
  case G_SHL:
    return a << b;
  case G_LSHR:
    return a >> b;
  case G_ASHR:
    return signedA >> b;
  case G_UDIV:
    return a / b;
  case G_UREM:
    return a % b;
  case G_SDIV:
    return signedA / signedB;
  case G_SREM:
    return signedA % signedB;
  case G_UMULH:
    return bits <= 32 ? std::optional(a * b >> bits) : std::nullopt;
  case G_UMIN:
    return std::min(a, b);
  case G_UMAX:
    return std::max(a, b);
  case G_SMIN:
    return std::min(signedA, signedB);
  case G_SMAX:
    return std::max(signedA, signedB);
  default:
    return std::nullopt;
  }
}

uint64_t evaluateUnary(Opcode opcode, uint64_t a, unsigned bits) {
  switch (opcode) {
  case G_ABS:
    return signExtend(a, bits) < 0 ? -a : a;
  case G_CTLZ:
  case G_CTLZ_ZERO_UNDEF:
    return bits - std::bit_width(a);
  case G_CTTZ:
  case G_CTTZ_ZERO_UNDEF:
    return std::min<unsigned>(std::countr_zero(a), bits);
  case G_CTPOP:
    return std::popcount(a);
  default: {
    unsigned unit = opcode == G_BSWAP ? 8 : 1;
    uint64_t reversed = 0;
    for (unsigned position = 0; position < bits; position += unit)
      reversed = reversed << unit | (a >> position & lowBits(unit));
    return reversed;
  }
  }
}

bool evaluateCompare(Predicate predicate, uint64_t a, uint64_t b, unsigned bits) {
  using enum Predicate;
  std::strong_ordering order =
      predicate >= Sgt ? signExtend(a, bits) <=> signExtend(b, bits) : a <=> b;
  switch (predicate) {
  case Eq:
    return order == 0;
  case Ne:
    return order != 0;
  case Ugt:
  case Sgt:
    return order > 0;
  case Uge:
  case Sge:
    return order >= 0;
  case Ult:
  case Slt:
    return order < 0;
  default:
    return order <= 0;
  }
}

} // namespace swell
