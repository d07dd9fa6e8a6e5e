// Sums, products, logic, shifts, compares and selects that no one instruction is wide enough for.
#include "lower/legalize/legalizer.h"

#include <algorithm>

namespace swell {

using enum Opcode;

Results Legalizer::narrowAdd(const Operation& operation) {
  for (unsigned i = 0; i < 2 && operation.opcode == G_ADD && operation.type == s64; ++i) {
    const Inst& product = function_.def(legal(operation[i]));
    if ((product.opcode == G_AMDGPU_MAD_U64_U32 || product.opcode == G_AMDGPU_MAD_I64_I32) &&
        product.block == builder_.block && constantOf(product.source(2)) == 0)
      return emit({product.opcode, s64, {product[2], product[3], operation[1 - i]}, {}, s1}).first;
  }
  return lowerCarry({operation.opcode == G_ADD ? G_UADDO : G_USUBO,
                     operation.type,
                     operation.sources,
                     {},
                     s1})
      .first;
}

Value Legalizer::multiplyAdd(Value a, Value b, Value addend, bool isSigned) {
  if (constantOf(a) == 0 || constantOf(b) == 0)
    return addend;
  for (auto [factor, other] : {std::pair(a, b), std::pair(b, a)})
    if (constantOf(factor) == 1)
      return add(resize(isSigned ? G_SEXT : G_ZEXT, other, s64), addend);
  if (!isSigned && known(a).activeBits() + known(b).activeBits() <= 32)
    return add(zext(mul(a, b), s64), addend);
  return emit({isSigned ? G_AMDGPU_MAD_I64_I32 : G_AMDGPU_MAD_U64_U32, s64, {a, b, addend}, {}, s1})
      .first;
}

/// The low `count` dwords of a product. A 32-bit product plus two 32-bit numbers fits in 64 bits.
Legalizer::Values Legalizer::multiplyDwords(const Values& a, const Values& b, unsigned count) {
  Value zero = constant(s32, 0);
  Values product(count, zero);
  for (unsigned i = 0; i < a.size(); ++i) {
    Value carry = zero;
    for (unsigned j = 0; j < b.size() && i + j < count; ++j) {
      Value& digit = product[i + j];
      if (i + j + 1 == count) {
        digit = add(add(mul(a[i], b[j]), digit), carry);
        continue;
      }
      Values sum = dwords(multiplyAdd(a[i], b[j], add(zext(digit, s64), zext(carry, s64))));
      digit = sum[0];
      carry = sum[1];
    }
    if (i + b.size() < count)
      product[i + b.size()] = carry;
  }
  return product;
}

Results Legalizer::narrowMultiply(const Operation& operation) {
  constexpr unsigned kWidestProduct = 8192;
  if (operation.bits() > kWidestProduct)
    fail(builder_.location, "integers of more than {} bits cannot be multiplied", kWidestProduct);
  for (unsigned i = 0; i < 2; ++i)
    if (uint64_t factor = constantOf(operation[i]).value_or(0); std::has_single_bit(factor))
      return shl(operation[1 - i], std::countr_zero(factor));
  Values a = dwords(operation[0]);
  Values b = dwords(operation[1]);
  bool isUnsigned = constantOf(a[1]) == 0 && constantOf(b[1]) == 0;
  if (operation.type == s64 && !isUnsigned && signedBits(operation[0]) <= 32 &&
      signedBits(operation[1]) <= 32)
    return multiplyAdd(a[0], b[0], constant(s64, 0), true);
  return merge(operation.type, multiplyDwords(a, b, a.size()));
}

Results Legalizer::narrowLogic(const Operation& operation) {
  if (operation.type.elementBits() == 1 ||
      (operation.type.isVector() && operation.type.elementBits() <= 16 &&
       operation.type.elementBits() != 8))
    return splitVector(operation, operation.type.element() == s16);
  // Splitting helps the patterns that join 32-bit operations.
  if (!function_.optimizing() && operation.bits() % 64 == 0) {
    Values parts;
    for (unsigned offset = 0; offset < operation.bits(); offset += 64)
      parts.push_back(
          emit(operation.opcode, s64,
               {extract(operation[0], offset, s64), extract(operation[1], offset, s64)}));
    return merge(operation.type, parts);
  }
  Values a = dwords(operation[0]);
  Values b = dwords(operation[1]);
  for (unsigned i = 0; i < a.size(); ++i)
    a[i] = binary(operation.opcode, a[i], b[i]);
  return merge(operation.type, a);
}

Value Legalizer::shiftByConstant(Opcode opcode, Value value, unsigned amount) {
  unsigned kept = bitsOf(value) - amount;
  if (opcode != G_SHL)
    return resize(opcode == G_ASHR ? G_SEXT : G_ZEXT, extract(value, amount, Type::scalar(kept)),
                  type(value));
  Bits bits;
  appendFill(bits, constant(s32, 0), amount);
  append(bits, value, 0, kept);
  return fromBits(type(value), bits);
}

/// Moves whole dwords, one bit of the amount at a time, then the bits within them.
Value Legalizer::shiftWide(Opcode opcode, Value value, Value amount) {
  Values parts = dwords(value);
  Value zero = constant(s32, 0);
  Value fill = opcode == G_ASHR ? ashr(parts.back(), 31) : zero;
  if (opcode == G_SHL)
    std::reverse(parts.begin(), parts.end());
  auto from = [&](unsigned index) { return index < parts.size() ? parts[index] : fill; };
  for (unsigned step = 1; step < parts.size(); step *= 2) {
    Value moves = compare(Predicate::Ne, bitAnd(amount, constant(s32, 32 * step)), zero);
    for (unsigned i = 0; i < parts.size(); ++i)
      parts[i] = select(moves, from(i + step), parts[i]);
  }
  Value within = bitAnd(amount, constant(s32, 31));
  for (unsigned i = 0; i < parts.size(); ++i)
    parts[i] = opcode != G_SHL ? build(G_FSHR, s32, {from(i + 1), parts[i], amount})
               : i + 1 == parts.size()
                   ? binary(G_SHL, parts[i], within)
                   : dwords(binary(G_SHL, merge64(parts[i + 1], parts[i]), within))[1];
  if (opcode == G_SHL)
    std::reverse(parts.begin(), parts.end());
  return merge(type(value), parts);
}

Results Legalizer::lowerShift(const Operation& operation) {
  Opcode opcode = operation.opcode;
  Value value = operation[0];
  unsigned bits = operation.bits();
  if (operation.type == v2s16)
    return type(operation[1]) == v2s16 ? emit(operation) : splitVector(operation, false);
  if (bits == 32 && type(operation[1]) == s32)
    return emit(operation);
  std::optional<uint64_t> fixed = constantOf(operation[1]);
  if (fixed && *fixed >= bits)
    return constant(operation.type, 0);
  bool isHalf = bits == 16 && has16Bits_;
  Value amount = zext(operation[1], isHalf ? s16 : s32);
  if (isHalf || bits == 32)
    return emit(opcode, operation.type, {value, amount}, operation.flags);
  if (bits == 64) {
    unsigned most = std::min<uint64_t>(fixed.value_or(known(amount).maximum()), 63);
    unsigned active = known(value).activeBits();
    if (most < 32 && active + (opcode == G_SHL ? most : 0) <= 32)
      return zext(binary(opcode == G_SHL ? G_SHL : G_LSHR, cast(value, s32), amount), s64);
    if (!fixed || (*fixed > 0 && *fixed < 32))
      return emit(opcode, s64, {value, amount}, operation.flags);
  }
  if (fixed)
    return shiftByConstant(opcode, value, *fixed);
  if (bits % 32 == 0)
    return shiftWide(opcode, value, amount);
  Value wide = resize(opcode == G_SHL    ? G_ANYEXT
                      : opcode == G_LSHR ? G_ZEXT
                                         : G_SEXT,
                      value, Type::scalar(alignUp(bits, 32)));
  return cast(binary(opcode, wide, amount), operation.type);
}

Results Legalizer::lowerCompare(const Operation& operation) {
  using enum Predicate;
  Predicate predicate = operation.sources[0].predicate();
  Value a = operation[1];
  Value b = operation[2];
  unsigned bits = bitsOf(a);
  bool isSigned = predicate >= Sgt;
  bool isEquality = predicate == Eq || predicate == Ne;
  if (bits == 1 && isEquality)
    return predicate == Ne ? bitXor(a, b) : bitNot(bitXor(a, b));
  if (bits > 32 && bits % 32 == 0 && !isSigned && !isEquality && function_.optimizing())
    if (Value carry = predicate == Ult || predicate == Uge ? carryOf(a, b) : carryOf(b, a))
      return predicate == Ult || predicate == Ugt ? carry : bitNot(carry);
  if (bits == 64 && type(a).isScalar()) {
    // Sign extension keeps the unsigned order too.
    if ((!isSigned && known(b).activeBits() <= 32 && known(a).activeBits() <= 32) ||
        (signedBits(b) <= 32 && signedBits(a) <= 32))
      return compare(predicate, cast(a, s32), cast(b, s32));
    if (constantOf(b) == (predicate == Slt ? 0 : ~uint64_t{0}) &&
        (predicate == Slt || predicate == Sgt))
      return compare(predicate, dwords(a)[1], dwords(b)[1]);
  }
  if ((bits == 16 && has16Bits_) || bits == 32 || bits == 64)
    return emit(operation);
  if (bits % 32 != 0) {
    Type wide = Type::scalar(alignUp(bits, 32));
    return compare(predicate, resize(isSigned ? G_SEXT : G_ZEXT, a, wide),
                   resize(isSigned ? G_SEXT : G_ZEXT, b, wide));
  }
  Type integer = Type::scalar(bits);
  a = cast(a, integer);
  b = cast(b, integer);
  if (isEquality) {
    Value differences = constant(s32, 0);
    for (Value part : dwords(bitXor(a, b)))
      differences = bitOr(differences, part);
    return compare(predicate, differences, constant(s32, 0));
  }
  if (isSigned) {
    a = bitXor(a, signBit(integer));
    b = bitXor(b, signBit(integer));
  }
  if (predicate == Ugt || predicate == Ule || predicate == Sgt || predicate == Sle)
    std::swap(a, b);
  Value isLess = withCarry(G_USUBO, a, b).second;
  return predicate == Ugt || predicate == Ult || predicate == Sgt || predicate == Slt
             ? isLess
             : bitNot(isLess);
}

Results Legalizer::lowerSelect(const Operation& operation) {
  Value condition = operation[0];
  Value a = operation[1];
  Value b = operation[2];
  if (type(condition).isVector())
    return splitVector(operation, false);
  if (operation.type == s1) {
    if (std::optional<uint64_t> fixed = constantOf(b))
      return *fixed ? bitOr(bitNot(condition), a) : bitAnd(condition, a);
    if (std::optional<uint64_t> fixed = constantOf(a))
      return *fixed ? bitOr(condition, b) : bitAnd(bitNot(condition), b);
    return bitOr(bitAnd(condition, a), bitAnd(bitNot(condition), b));
  }
  // High halves are chosen where they are, since many users can read one.
  if (operation.type == s16 && function_.optimizing() && !(constantOf(a) && constantOf(b)))
    if (Value first = asHighHalf(a), second = first ? asHighHalf(b) : Value(); second)
      return extract(select(condition, first, second), 16, s16);
  if (isRegisterType(operation.type) && operation.bits() <= 64 &&
      (operation.bits() == 32 || !operation.type.isVector() || !function_.optimizing()))
    return emit(operation);
  Bits bits;
  for (unsigned offset = 0; Type part : partsOf(operation.type)) {
    append(bits,
           select(condition, legal(extract(a, offset, part)), legal(extract(b, offset, part))), 0,
           part.bits());
    offset += part.bits();
  }
  return fromBits(operation.type, bits);
}

} // namespace swell
