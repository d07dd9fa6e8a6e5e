#include "lower/legalize/wide_integers.h"

#include "lower/legalize/carry_chains.h"
#include "lower/legalize/integers.h"
#include "lower/legalize/retyping.h"

#include <algorithm>

namespace swell::legalization {

using enum Opcode;

Results narrowAdd(LegalBuilder& mir, const Operation& operation) {
  for (unsigned i = 0; i < 2 && operation.opcode == G_ADD && operation.type == s64; ++i) {
    const Inst& product = mir.function.def(mir.legal(operation[i]));
    if ((product.opcode == G_AMDGPU_MAD_U64_U32 || product.opcode == G_AMDGPU_MAD_I64_I32) &&
        product.block == mir.builder.block && mir.constantOf(product.source(2)) == 0)
      return mir.emit({product.opcode, s64, {product[2], product[3], operation[1 - i]}, {}, s1})
          .first;
  }
  return lowerCarry(mir, {operation.opcode == G_ADD ? G_UADDO : G_USUBO,
                          operation.type,
                          operation.sources,
                          {},
                          s1})
      .first;
}

static Value multiplyAdd(LegalBuilder& mir, Value a, Value b, Value addend, bool isSigned = false) {
  if (mir.constantOf(a) == 0 || mir.constantOf(b) == 0)
    return addend;
  for (auto [factor, other] : {std::pair(a, b), std::pair(b, a)})
    if (mir.constantOf(factor) == 1)
      return mir.add(mir.resize(isSigned ? G_SEXT : G_ZEXT, other, s64), addend);
  if (!isSigned && mir.known(a).activeBits() + mir.known(b).activeBits() <= 32)
    return mir.add(mir.zext(mir.mul(a, b), s64), addend);
  return mir
      .emit({isSigned ? G_AMDGPU_MAD_I64_I32 : G_AMDGPU_MAD_U64_U32, s64, {a, b, addend}, {}, s1})
      .first;
}

/// The low `count` dwords of a product. A 32-bit product plus two 32-bit numbers fits in 64 bits.
static Values multiplyDwords(LegalBuilder& mir, const Values& a, const Values& b, unsigned count) {
  Value zero = mir.constant(s32, 0);
  Values product(count, zero);
  for (unsigned i = 0; i < a.size(); ++i) {
    Value carry = zero;
    for (unsigned j = 0; j < b.size() && i + j < count; ++j) {
      Value& digit = product[i + j];
      if (i + j + 1 == count) {
        digit = mir.add(mir.add(mir.mul(a[i], b[j]), digit), carry);
        continue;
      }
      Values sum = mir.dwords(
          multiplyAdd(mir, a[i], b[j], mir.add(mir.zext(digit, s64), mir.zext(carry, s64))));
      digit = sum[0];
      carry = sum[1];
    }
    if (i + b.size() < count)
      product[i + b.size()] = carry;
  }
  return product;
}

Results narrowMultiply(LegalBuilder& mir, const Operation& operation) {
  constexpr unsigned kWidestProduct = 8192;
  if (operation.bits() > kWidestProduct)
    fail(mir.builder.location, "integers of more than {} bits cannot be multiplied",
         kWidestProduct);
  for (unsigned i = 0; i < 2; ++i)
    if (uint64_t factor = mir.constantOf(operation[i]).value_or(0); std::has_single_bit(factor))
      return mir.shl(operation[1 - i], std::countr_zero(factor));
  Values a = mir.dwords(operation[0]);
  Values b = mir.dwords(operation[1]);
  bool isUnsigned = mir.constantOf(a[1]) == 0 && mir.constantOf(b[1]) == 0;
  if (operation.type == s64 && !isUnsigned && mir.signedBits(operation[0]) <= 32 &&
      mir.signedBits(operation[1]) <= 32)
    return multiplyAdd(mir, a[0], b[0], mir.constant(s64, 0), true);
  return mir.merge(operation.type, multiplyDwords(mir, a, b, a.size()));
}

Results narrowLogic(LegalBuilder& mir, const Operation& operation) {
  if (operation.type.elementBits() == 1 ||
      (operation.type.isVector() && operation.type.elementBits() <= 16 &&
       operation.type.elementBits() != 8))
    return splitVector(mir, operation, operation.type.element() == s16);
  // Splitting helps the patterns that join 32-bit operations.
  if (!mir.function.optimizing() && operation.bits() % 64 == 0) {
    Values parts;
    for (unsigned offset = 0; offset < operation.bits(); offset += 64)
      parts.push_back(mir.emit(
          operation.opcode, s64,
          {mir.extract(operation[0], offset, s64), mir.extract(operation[1], offset, s64)}));
    return mir.merge(operation.type, parts);
  }
  Values a = mir.dwords(operation[0]);
  Values b = mir.dwords(operation[1]);
  for (unsigned i = 0; i < a.size(); ++i)
    a[i] = mir.binary(operation.opcode, a[i], b[i]);
  return mir.merge(operation.type, a);
}

static Value shiftByConstant(LegalBuilder& mir, Opcode opcode, Value value, unsigned amount) {
  unsigned kept = mir.bitsOf(value) - amount;
  if (opcode != G_SHL)
    return mir.resize(opcode == G_ASHR ? G_SEXT : G_ZEXT,
                      mir.extract(value, amount, Type::scalar(kept)), mir.type(value));
  Bits bits;
  mir.appendFill(bits, mir.constant(s32, 0), amount);
  mir.append(bits, value, 0, kept);
  return mir.fromBits(mir.type(value), bits);
}

/// Moves whole dwords, one bit of the amount at a time, then the bits within them.
static Value shiftWide(LegalBuilder& mir, Opcode opcode, Value value, Value amount) {
  Values parts = mir.dwords(value);
  Value zero = mir.constant(s32, 0);
  Value fill = opcode == G_ASHR ? mir.ashr(parts.back(), 31) : zero;
  if (opcode == G_SHL)
    std::reverse(parts.begin(), parts.end());
  auto from = [&](unsigned index) { return index < parts.size() ? parts[index] : fill; };
  for (unsigned step = 1; step < parts.size(); step *= 2) {
    Value moves =
        mir.compare(Predicate::Ne, mir.bitAnd(amount, mir.constant(s32, 32 * step)), zero);
    for (unsigned i = 0; i < parts.size(); ++i)
      parts[i] = mir.select(moves, from(i + step), parts[i]);
  }
  Value within = mir.bitAnd(amount, mir.constant(s32, 31));
  for (unsigned i = 0; i < parts.size(); ++i)
    parts[i] = opcode != G_SHL ? mir.build(G_FSHR, s32, {from(i + 1), parts[i], amount})
               : i + 1 == parts.size()
                   ? mir.binary(G_SHL, parts[i], within)
                   : mir.dwords(mir.binary(G_SHL, mir.merge64(parts[i + 1], parts[i]), within))[1];
  if (opcode == G_SHL)
    std::reverse(parts.begin(), parts.end());
  return mir.merge(mir.type(value), parts);
}

Results lowerShift(LegalBuilder& mir, const Operation& operation) {
  Opcode opcode = operation.opcode;
  Value value = operation[0];
  unsigned bits = operation.bits();
  if (operation.type == v2s16)
    return mir.type(operation[1]) == v2s16 ? mir.emit(operation)
                                           : splitVector(mir, operation, false);
  if (bits == 32 && mir.type(operation[1]) == s32)
    return mir.emit(operation);
  std::optional<uint64_t> fixed = mir.constantOf(operation[1]);
  if (fixed && *fixed >= bits)
    return mir.constant(operation.type, 0);
  bool isHalf = bits == 16 && mir.has16Bits;
  Value amount = mir.zext(operation[1], isHalf ? s16 : s32);
  if (isHalf || bits == 32)
    return mir.emit(opcode, operation.type, {value, amount}, operation.flags);
  if (bits == 64) {
    unsigned most = std::min<uint64_t>(fixed.value_or(mir.known(amount).maximum()), 63);
    unsigned active = mir.known(value).activeBits();
    if (most < 32 && active + (opcode == G_SHL ? most : 0) <= 32)
      return mir.zext(mir.binary(opcode == G_SHL ? G_SHL : G_LSHR, mir.cast(value, s32), amount),
                      s64);
    if (!fixed || (*fixed > 0 && *fixed < 32))
      return mir.emit(opcode, s64, {value, amount}, operation.flags);
  }
  if (fixed)
    return shiftByConstant(mir, opcode, value, *fixed);
  if (bits % 32 == 0)
    return shiftWide(mir, opcode, value, amount);
  Value wide = mir.resize(opcode == G_SHL    ? G_ANYEXT
                          : opcode == G_LSHR ? G_ZEXT
                                             : G_SEXT,
                          value, Type::scalar(alignUp(bits, 32)));
  return mir.cast(mir.binary(opcode, wide, amount), operation.type);
}

Results lowerCompare(LegalBuilder& mir, const Operation& operation) {
  using enum Predicate;
  Predicate predicate = operation.sources[0].predicate();
  Value a = operation[1];
  Value b = operation[2];
  unsigned bits = mir.bitsOf(a);
  bool isSigned = predicate >= Sgt;
  bool isEquality = predicate == Eq || predicate == Ne;
  if (bits == 1 && isEquality)
    return predicate == Ne ? mir.bitXor(a, b) : mir.bitNot(mir.bitXor(a, b));
  if (bits > 32 && bits % 32 == 0 && !isSigned && !isEquality && mir.function.optimizing())
    if (Value carry =
            predicate == Ult || predicate == Uge ? carryOf(mir, a, b) : carryOf(mir, b, a))
      return predicate == Ult || predicate == Ugt ? carry : mir.bitNot(carry);
  if (bits == 64 && mir.type(a).isScalar()) {
    // Sign extension keeps the unsigned order too.
    if ((!isSigned && mir.known(b).activeBits() <= 32 && mir.known(a).activeBits() <= 32) ||
        (mir.signedBits(b) <= 32 && mir.signedBits(a) <= 32))
      return mir.compare(predicate, mir.cast(a, s32), mir.cast(b, s32));
    if (mir.constantOf(b) == (predicate == Slt ? 0 : ~uint64_t{0}) &&
        (predicate == Slt || predicate == Sgt))
      return mir.compare(predicate, mir.dwords(a)[1], mir.dwords(b)[1]);
  }
  if ((bits == 16 && mir.has16Bits) || bits == 32 || bits == 64)
    return mir.emit(operation);
  if (bits % 32 != 0) {
    Type wide = Type::scalar(alignUp(bits, 32));
    return mir.compare(predicate, mir.resize(isSigned ? G_SEXT : G_ZEXT, a, wide),
                       mir.resize(isSigned ? G_SEXT : G_ZEXT, b, wide));
  }
  Type integer = Type::scalar(bits);
  a = mir.cast(a, integer);
  b = mir.cast(b, integer);
  if (isEquality) {
    Value differences = mir.constant(s32, 0);
    for (Value part : mir.dwords(mir.bitXor(a, b)))
      differences = mir.bitOr(differences, part);
    return mir.compare(predicate, differences, mir.constant(s32, 0));
  }
  if (isSigned) {
    a = mir.bitXor(a, mir.signBit(integer));
    b = mir.bitXor(b, mir.signBit(integer));
  }
  if (predicate == Ugt || predicate == Ule || predicate == Sgt || predicate == Sle)
    std::swap(a, b);
  Value isLess = mir.withCarry(G_USUBO, a, b).second;
  return predicate == Ugt || predicate == Ult || predicate == Sgt || predicate == Slt
             ? isLess
             : mir.bitNot(isLess);
}

Results lowerSelect(LegalBuilder& mir, const Operation& operation) {
  Value condition = operation[0];
  Value a = operation[1];
  Value b = operation[2];
  if (mir.type(condition).isVector())
    return splitVector(mir, operation, false);
  if (operation.type == s1) {
    if (std::optional<uint64_t> fixed = mir.constantOf(b))
      return *fixed ? mir.bitOr(mir.bitNot(condition), a) : mir.bitAnd(condition, a);
    if (std::optional<uint64_t> fixed = mir.constantOf(a))
      return *fixed ? mir.bitOr(condition, b) : mir.bitAnd(mir.bitNot(condition), b);
    return mir.bitOr(mir.bitAnd(condition, a), mir.bitAnd(mir.bitNot(condition), b));
  }
  // High halves are chosen where they are, since many users can read one.
  if (operation.type == s16 && mir.function.optimizing() &&
      !(mir.constantOf(a) && mir.constantOf(b)))
    if (Value first = mir.asHighHalf(a), second = first ? mir.asHighHalf(b) : Value(); second)
      return mir.extract(mir.select(condition, first, second), 16, s16);
  if (isRegisterType(operation.type) && operation.bits() <= 64 &&
      (operation.bits() == 32 || !operation.type.isVector() || !mir.function.optimizing()))
    return mir.emit(operation);
  Bits bits;
  for (unsigned offset = 0; Type part : partsOf(operation.type)) {
    mir.append(bits,
               mir.select(condition, mir.legal(mir.extract(a, offset, part)),
                          mir.legal(mir.extract(b, offset, part))),
               0, part.bits());
    offset += part.bits();
  }
  return mir.fromBits(operation.type, bits);
}

} // namespace swell::legalization
