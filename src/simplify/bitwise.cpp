// Rules for logic and shifts, on scalars of up to 64 bits.
#include "simplify/simplifier.h"

#include "analysis/constant_folding.h"

namespace swell {

using enum Opcode;

Value Simplifier::foldLogic(const Operation& operation) {
  Opcode opcode = operation.opcode;
  if (operation[0] == operation[1])
    return opcode == G_XOR ? constantLike(operation[0], 0) : operation[0];
  if (!isGeneric())
    return {};
  // C does the logic of truth values in integers.
  if (const Inst* a = match(operation[0], G_ZEXT); a && type(a->source(0)) == s1)
    if (const Inst* b = match(operation[1], G_ZEXT); b && type(b->source(0)) == s1)
      return make(G_ZEXT, operation.type, {make(opcode, a->source(0), b->source(0))});
  uint64_t ones = lowBits(operation.bits());
  for (unsigned i = 0; i < 2; ++i) {
    Value other = operation[1 - i];
    const Inst& inner = function.def(operation[i]);
    if (inner.opcode != G_AND && inner.opcode != G_OR && inner.opcode != G_XOR)
      continue;
    if (inner.source(0) == other || inner.source(1) == other) {
      Value rest = inner.source(inner.source(0) == other);
      if (inner.opcode == G_XOR && opcode == G_XOR)
        return rest;
      if (inner.opcode == G_XOR && function.constantOf(rest) == ones)
        return constantLike(other, opcode == G_OR ? ones : 0);
      if (inner.opcode != G_XOR && opcode != G_XOR)
        return inner.opcode == opcode ? standIn(operation[i]) : other;
    }
    // Constants go outermost, where they meet each other and an address's offset field.
    if (inner.opcode == opcode && opcode != G_AND && operation.type != s1 &&
        function.constantOf(inner.source(1)).value_or(ones) != ones && hasOneUse(operation[i])) {
      InstFlags flags = operation.flags & inner.flags;
      return make(opcode, make(opcode, inner.source(0), other, flags), inner.source(1), flags);
    }
  }
  if (opcode == G_AND)
    return {};
  if (Value rotation = foldRotation(operation))
    return rotation;
  return foldFields(operation);
}

/// Two shifts of one value that leave each other's bits alone.
Value Simplifier::foldRotation(const Operation& operation) {
  for (unsigned i = 0; i < 2 && (operation.type == s32 || operation.type == s64); ++i) {
    WithConstant left = matchConstant(operation[i], G_SHL);
    WithConstant right = left ? matchConstant(operation[1 - i], G_LSHR) : WithConstant();
    if (right && left.value == right.value && left.constant < operation.bits() &&
        left.constant + right.constant == operation.bits())
      return make(G_FSHR, operation.type,
                  {left.value, left.value, constantLike(left.value, right.constant)});
  }
  return {};
}

/// Two fields of one value that move by the same distance are one field: side by side, or with one
/// taken out of the other.
Value Simplifier::foldFields(const Operation& operation) {
  /// (value << left) & mask, where a negative shift is a logical one to the right.
  struct Field {
    Value value;
    uint64_t mask = 0;
    int left = 0;
  };
  constexpr unsigned kMaxSteps = 4;
  auto bits = static_cast<int>(operation.bits());
  auto moved = [&](uint64_t mask, int left) { return left >= 0 ? mask << left : mask >> -left; };
  auto fieldOf = [&](Value value) {
    Field field{value, lowBits(bits)};
    for (unsigned step = 0; step < kMaxSteps; ++step) {
      Opcode opcode = function.def(field.value).opcode;
      WithConstant inner = opcode == G_AND || opcode == G_SHL || opcode == G_LSHR
                               ? matchConstant(field.value, opcode)
                               : WithConstant();
      if (!inner || (opcode != G_AND && inner.constant >= operation.bits()))
        break;
      int left =
          opcode == G_AND ? 0 : static_cast<int>(inner.constant) * (opcode == G_SHL ? 1 : -1);
      if (std::abs(field.left + left) >= bits)
        break;
      uint64_t kept = opcode == G_AND ? inner.constant : moved(lowBits(bits), left) & lowBits(bits);
      field = {inner.value, field.mask & moved(kept, field.left), field.left + left};
    }
    return field;
  };
  Field a = fieldOf(operation[0]);
  Field b = fieldOf(operation[1]);
  if (a.value != b.value || a.left != b.left ||
      (b.mask & (operation.opcode == G_SUB ? ~a.mask : a.mask)) != 0)
    return {};
  return makeWith(G_AND, makeWith(a.left >= 0 ? G_SHL : G_LSHR, a.value, std::abs(a.left)),
                  a.mask ^ b.mask);
}

Value Simplifier::demand(Value value, uint64_t demanded, unsigned depth) {
  constexpr unsigned kMaxDepth = 4;
  const Inst& def = function.def(value);
  if (depth == kMaxDepth ||
      (def.opcode != G_AND && def.opcode != G_OR && def.opcode != G_XOR && def.opcode != G_ADD))
    return value;
  // A carry goes up, so a sum needs every bit below those too.
  uint64_t needed = def.opcode == G_ADD ? lowBits(std::bit_width(demanded)) : demanded;
  for (unsigned i = 0; i < 2; ++i) {
    Known other = known[def.source(1 - i)];
    if ((needed & ~(def.opcode == G_AND ? other.one : other.zero)) == 0)
      return demand(def.source(i), demanded, depth + 1);
    if (def.opcode == G_ADD && (other.possible() & demanded) == 0 &&
        (other.possible() & known[def.source(i)].possible()) == 0)
      return demand(def.source(i), demanded, depth + 1);
  }
  return value;
}

Value Simplifier::foldMask(const Operation& operation, uint64_t mask) {
  Value a = operation[0];
  Known bits = known[a];
  if ((bits.possible() & ~mask) == 0)
    return a;
  if (((bits.zero | bits.one) & mask) == mask)
    return constantLike(a, bits.one & mask);
  if (WithConstant inner = matchConstant(a, G_AND))
    return makeWith(G_AND, inner.value, mask & inner.constant);
  if (!isGeneric())
    return {};
  if (Value simpler = demand(a, mask); simpler != a)
    return make(G_AND, simpler, operation[1]);
  // The copies of an unrolled body then share the masked value.
  if (WithConstant sum = matchOffset(a); sum && (known[sum.value].possible() & sum.constant) == 0)
    return makeWith(G_ADD, make(G_AND, sum.value, operation[1]), sum.constant & mask);
  if (WithConstant sum = matchConstant(a, G_ADD); sum &&
                                                  sum.constant > lowBits(std::bit_width(mask)) &&
                                                  signExtend(sum.constant, operation.bits()) > 0)
    return make(G_AND, makeWith(G_ADD, sum.value, sum.constant & lowBits(std::bit_width(mask))),
                operation[1]);
  if (WithConstant shift = matchConstant(a, G_ASHR);
      shift && shift.constant < operation.bits() &&
      mask <= lowBits(operation.bits() - shift.constant) && hasOneUse(a))
    return make(G_AND, makeWith(G_LSHR, shift.value, shift.constant), operation[1]);
  if (const Inst* extension = match(a, G_SEXT);
      extension && mask <= lowBits(type(extension->source(0)).bits()))
    return make(G_AND, make(G_ZEXT, operation.type, {extension->source(0)}), operation[1]);
  return {};
}

/// An `or` or an `xor` with a constant.
Value Simplifier::foldSetBits(Operation& operation, uint64_t bits) {
  Value a = operation[0];
  Opcode opcode = operation.opcode;
  if (bits == 0)
    return a;
  if (opcode == G_OR && bits == lowBits(operation.bits()))
    return operation[1];
  if (WithConstant inner = matchConstant(a, opcode); inner && (opcode == G_XOR || isGeneric()))
    return makeWith(opcode, inner.value, *evaluateBinary(opcode, inner.constant, bits, 64),
                    operation.flags & inner.flags);
  if (!isGeneric())
    return {};
  if (operation.type == s1) {
    const Inst& test = function.def(a);
    if ((test.opcode == G_ICMP || test.opcode == G_FCMP) && hasOneUse(a))
      return make(test.opcode, s1, {inverse(test[1].predicate()), test[2], test[3]}, test.flags);
    return {};
  }
  if (opcode == G_OR && operation.has(InstFlag::Disjoint))
    return {};
  if ((known[a].possible() & bits) == 0) {
    if (opcode == G_XOR)
      return make(G_OR, a, operation[1], InstFlag::Disjoint);
    operation.flags.set(InstFlag::Disjoint);
  } else if (WithConstant inner = matchConstant(a, G_OR);
             opcode == G_XOR && inner && (known[inner.value].possible() & inner.constant) == 0) {
    return makeWith(G_XOR, inner.value, inner.constant ^ bits);
  }
  return {};
}

Value Simplifier::foldShift(Operation& operation, uint64_t amount) {
  Value a = operation[0];
  unsigned bits = operation.bits();
  if (amount == 0)
    return a;
  if (amount >= bits)
    return {};
  if (operation.opcode != G_SHL)
    return foldRightShift(operation, amount);
  uint64_t kept = lowBits(bits - amount);
  if (WithConstant inner = matchConstant(a, G_SHL);
      !isGeneric() && inner && inner.constant < bits - amount)
    return makeWith(G_SHL, inner.value, inner.constant + amount);
  if (bits == 32 && function.optimizing()) {
    if (WithConstant inner = matchConstant(a, G_LSHR); inner && inner.constant == amount)
      return makeWith(G_AND, inner.value, kept << amount);
    if (WithConstant inner = matchConstant(a, G_AND); inner && inner.constant == kept)
      return make(G_SHL, inner.value, operation[1]);
  }
  return isGeneric() ? foldScaling(operation, amount) : Value();
}

Value Simplifier::foldRightShift(const Operation& operation, unsigned amount) {
  Value a = operation[0];
  unsigned bits = operation.bits();
  Opcode opcode = operation.opcode;
  if (opcode == G_ASHR && known.isNonNegative(a))
    return make(G_LSHR, a, operation[1], operation.flags);
  if (opcode == G_ASHR && known.signedBits(a) == 1)
    return a;
  if (opcode == G_LSHR && known[a].activeBits() <= amount)
    return constantLike(a, 0);
  if (WithConstant inner = matchConstant(a, opcode); inner && inner.constant < bits - amount)
    return makeWith(opcode, inner.value, inner.constant + amount);
  // A shift and then a mask of low bits are one bit-field extract.
  if (WithConstant masked = matchConstant(a, G_AND);
      masked && opcode == G_LSHR && bits == 32 &&
      std::has_single_bit((masked.constant >> amount) + 1) &&
      (isGeneric() ? hasOneUse(a) : function.optimizing() && match(masked.value, G_LSHR)))
    return makeWith(G_AND, make(G_LSHR, masked.value, operation[1]), masked.constant >> amount);
  if (!isGeneric())
    return {};

  InstFlag noWrap = opcode == G_ASHR ? InstFlag::NoSignedWrap : InstFlag::NoUnsignedWrap;
  if (WithConstant inner = matchConstant(a, G_SHL); inner && inner.constant < bits) {
    if (inner.flags.has(noWrap))
      return inner.constant >= amount
                 ? makeWith(G_SHL, inner.value, inner.constant - amount, noWrap)
                 : makeWith(opcode, inner.value, amount - inner.constant);
    if (opcode == G_LSHR && inner.constant == amount)
      return makeWith(G_AND, inner.value, lowBits(bits - amount));
  }
  if (WithConstant sum = matchOffset(a); sum.flags.has(noWrap)) {
    // The bits that are shifted out must not carry into those that stay.
    uint64_t lost = lowBits(amount);
    if ((sum.constant & lost) + (known[sum.value].possible() & lost) <= lost)
      return makeWith(G_ADD, make(opcode, sum.value, operation[1]),
                      opcode == G_ASHR ? signExtend(sum.constant, bits) >> amount
                                       : sum.constant >> amount,
                      noWrap);
  }
  if (Value simpler = demand(a, lowBits(bits) & ~lowBits(amount)); simpler != a)
    return make(opcode, simpler, operation[1]);
  if (const Inst* extension = match(a, opcode == G_LSHR ? G_ZEXT : G_SEXT);
      extension && type(extension->source(0)) == s32 && amount < 32)
    return make(extension->opcode, operation.type,
                {makeWith(opcode, extension->source(0), amount)});
  return {};
}

Value Simplifier::foldFunnelShift(const Operation& operation) {
  std::optional<uint64_t> amount = function.constantOf(operation[2]);
  if (!amount)
    return {};
  unsigned bits = operation.bits();
  unsigned left = *amount % bits;
  if (left == 0)
    return operation[operation.opcode == G_FSHR];
  if (operation.opcode == G_FSHR)
    left = bits - left;
  std::optional<uint64_t> high = function.constantOf(operation[0]);
  std::optional<uint64_t> low = function.constantOf(operation[1]);
  if (high != 0u && low != 0u && !(high && low))
    return {};
  Value upper = makeWith(G_SHL, operation[0], left);
  return make(G_OR, upper, makeWith(G_LSHR, operation[1], bits - left));
}

} // namespace swell
