// Puts the bit ranges of a virtual value together in a register type.
#include "lower/legalize/legal_builder.h"

#include <algorithm>

namespace swell::legalization {

using enum Opcode;

/// A value of one register is put together at once, where it is defined, since that can take
/// instructions. Putting a tuple together takes none, so it waits for a use.
Value LegalBuilder::fromBits(Type resultType, const Bits& bits) {
  if (bits.size() == 1 && bits[0].source && bits[0].offset == 0 &&
      type(bits[0].source) == resultType && isRegisterType(resultType))
    return bits[0].source;
  if (resultType.bits() <= 32 && isRegisterType(resultType))
    return materialize(resultType, bits, 0);
  return addVirtual(resultType, bits);
}

Value LegalBuilder::legal(Value value) {
  if (!isVirtual(value) && isRegisterType(type(value)))
    return value;
  Type container = containerOf(type(value));
  if (!isRegisterType(container))
    fail(builder.location, "a value of type {} does not fit in registers here",
         toString(type(value)));
  Bits bits;
  append(bits, value, 0, container.bits());
  return materialize(container, bits, 0);
}

Value LegalBuilder::unmerged(Value source, Type part, unsigned index) {
  return builder.numberedSplit(source, part).result(index);
}

/// A boolean gives 0 or 1, unless it was cut from a dword, which then comes back whole.
Value LegalBuilder::dwordOf(Value source, unsigned index) {
  Type sourceType = type(source);
  if (sourceType.bits() > 32)
    return unmerged(source, s32, index);
  if (const Inst* whole = sourceType == s1 ? match(source, G_TRUNC) : nullptr)
    return whole->source(0);
  return sourceType == s32 ? source
                           : emit(sourceType == s1         ? G_ZEXT
                                  : sourceType == s16      ? G_ANYEXT
                                  : sourceType.isPointer() ? G_PTRTOINT
                                                           : G_BITCAST,
                                  s32, {source});
}

/// Up to 32 bits, with junk above them.
Value LegalBuilder::composeDword(std::span<const Segment> bits, unsigned offset, unsigned width) {
  struct Field {
    Value dword;
    unsigned from, to, width;
  };
  SmallVector<Field, 4> fields;
  uint32_t constantBits = 0;
  unsigned definedBits = 0;
  auto segment = std::upper_bound(bits.begin(), bits.end(), offset,
                                  [](unsigned bit, const Segment& s) { return bit < s.start; }) -
                 1;
  for (unsigned at = 0, count = 0; at < width; at += count) {
    if (offset + at == segment->start + segment->width)
      ++segment;
    unsigned from = segment->offset + offset + at - segment->start;
    count = std::min({width - at, segment->start + segment->width - offset - at, 32 - from % 32});
    if (!segment->source)
      continue;
    definedBits = at + count;
    if (std::optional<uint64_t> value = function.constantOf(segment->source))
      constantBits |= (*value >> from & lowBits(count)) << at;
    else if (count == 32)
      return dwordOf(segment->source, from / 32);
    else if (at == 0 && type(segment->source) == s1 && !match(segment->source, G_TRUNC) &&
             (width == 1 || (!segment[1].source && segment[1].width + 1 >= width)))
      return emit(G_ANYEXT, s32, {segment->source});
    else
      fields.push_back({dwordOf(segment->source, from / 32), from % 32, at, count});
  }
  if (fields.empty())
    return definedBits == 0 ? function.undefined(s32)
                            : function.constant(s32, signExtend(constantBits, definedBits));
  if (fields.size() == 2 && fields[0].to == 0 && fields[1].to == fields[0].width &&
      fields[1].to + fields[1].width == definedBits && fields[0].from + fields[0].width == 32 &&
      fields[1].from == 0)
    return emit(G_FSHR, s32, {fields[1].dword, fields[0].dword, constant(s32, fields[0].from)});
  Value result = function.constant(s32, constantBits);
  for (auto [dword, from, to, count] : fields) {
    bool isTop = to + count == definedBits;
    if (from == to && from > 0) {
      dword = bitAnd(dword, constant(s32, lowBits(isTop ? 32 : count) << to));
    } else {
      dword = lshr(dword, from);
      dword = shl(isTop ? dword : bitAnd(dword, constant(s32, lowBits(count))), to);
    }
    result = bitOr(dword, result);
  }
  return result;
}

Value LegalBuilder::materialize(Type resultType, std::span<const Segment> bits, unsigned offset) {
  unsigned width = resultType.bits();
  const Segment& first =
      std::upper_bound(bits.begin(), bits.end(), offset,
                       [](unsigned bit, const Segment& s) { return bit < s.start; })[-1];
  bool isOneSegment = offset + width <= first.start + first.width;
  if (isOneSegment && !first.source)
    return function.undefined(resultType);
  bool isConstant = first.source && function.constantOf(first.source);
  if (isOneSegment && !isConstant && bitsOf(first.source) == width) {
    Type from = type(first.source);
    if (from == resultType)
      return first.source;
    if (!from.element().isPointer() && !resultType.element().isPointer())
      return emit(G_BITCAST, resultType, {first.source});
    if (!from.isVector() && !resultType.isVector())
      return emit(from.isScalar()         ? G_INTTOPTR
                  : resultType.isScalar() ? G_PTRTOINT
                                          : G_BITCAST,
                  resultType, {first.source});
  }
  if (isOneSegment && !isConstant) {
    // An element comes out in its own type where that saves a cast or a shift.
    unsigned from = first.offset + offset - first.start;
    Type whole = type(first.source);
    if (resultType.isPointer() && whole.element() == resultType && from % width == 0)
      return unmerged(first.source, resultType, from / width);
    if (resultType == s16 && from % 32 == 16 && target.generation() == Generation::Gfx11)
      return unmerged(dwordOf(first.source, from / 32), s16, 1);
  }
  bool packsHalves = target.has(Feature::PackedMath) && !(isOneSegment && !isConstant);
  if (resultType.isVector() && (resultType != v2s16 || packsHalves)) {
    Type part = resultType.elementBits() == 16 && width > 32 ? v2s16 : resultType.element();
    SmallVector<Operand, 16> parts;
    for (unsigned at = 0; at < width; at += part.bits())
      parts.push_back(materialize(part, bits, offset + at));
    return emit(part.isVector() ? G_CONCAT_VECTORS : G_BUILD_VECTOR, resultType, parts);
  }
  if (width <= 32) {
    Value dword = composeDword(bits, offset, width);
    if (std::optional<uint64_t> value = function.constantOf(dword); value && !resultType.isVector())
      return function.constant(resultType, *value);
    return resultType == s32 ? dword
                             : emit(width < 32               ? G_TRUNC
                                    : resultType.isPointer() ? G_INTTOPTR
                                                             : G_BITCAST,
                                    resultType, {dword});
  }
  SmallVector<Operand, 16> parts;
  for (unsigned at = 0; at < width; at += 32)
    parts.push_back(composeDword(bits, offset + at, 32));
  std::optional<uint64_t> low = function.constantOf(parts[0].value());
  if (std::optional<uint64_t> high = function.constantOf(parts[1].value());
      width == 64 && low && high)
    return function.constant(resultType, *low | *high << 32);
  return emit(G_MERGE_VALUES, resultType, parts);
}

Value LegalBuilder::extract(Value value, unsigned offset, Type resultType) {
  if (offset == 0 && type(value) == resultType)
    return value;
  Bits bits;
  append(bits, value, offset, resultType.bits());
  return fromBits(resultType, bits);
}

Value LegalBuilder::merge(Type resultType, std::span<const Value> parts) {
  Bits bits;
  for (unsigned done = 0; Value part : parts) {
    append(bits, part, 0, std::min(bitsOf(part), resultType.bits() - done));
    done += bitsOf(part);
  }
  return fromBits(resultType, bits);
}

Values LegalBuilder::dwords(Value value) {
  Bits bits;
  append(bits, value, 0, type(value).dwords() * 32);
  Values parts;
  for (unsigned i = 0; i < type(value).dwords(); ++i)
    parts.push_back(composeDword(bits, 32 * i, 32));
  return parts;
}

Value LegalBuilder::asHighHalf(Value half) {
  if (std::optional<uint64_t> bits = constantOf(half))
    return constant(s32, *bits << 16);
  Bits bits;
  append(bits, half);
  return bits.size() == 1 && bits[0].source && bits[0].offset % 32 == 16
             ? dwordOf(bits[0].source, bits[0].offset / 32)
             : Value();
}

Value LegalBuilder::signExtendedDword(Value value) {
  unsigned width = bitsOf(value);
  if (width == 32)
    return value;
  if (width == 1 && !match(value, G_TRUNC))
    return emit(G_SEXT, s32, {value});
  Bits bits;
  append(bits, value);
  if (const Segment& only = bits[0]; bits.size() == 1 && only.source &&
                                     only.offset % 32 + width == 32 &&
                                     !function.constantOf(only.source))
    return ashr(dwordOf(only.source, only.offset / 32), 32 - width);
  return emit(G_SEXT_INREG, s32, {cast(value, s32), imm(width)});
}

Value LegalBuilder::resize(Opcode extension, Value value, Type resultType) {
  unsigned from = bitsOf(value);
  unsigned to = resultType.bits();
  if (to <= from || extension == G_ANYEXT)
    return cast(value, resultType);
  Bits bits;
  if (extension == G_ZEXT) {
    append(bits, value);
    appendFill(bits, constant(s32, 0), to - from);
    return fromBits(resultType, bits);
  }
  unsigned whole = (from - 1) / 32 * 32;
  Value top = signExtendedDword(extract(value, whole, Type::scalar(from - whole)));
  append(bits, value, 0, whole);
  append(bits, top, 0, std::min(32u, to - whole));
  if (to > whole + 32)
    appendFill(bits, ashr(top, 31), to - whole - 32);
  return fromBits(resultType, bits);
}

} // namespace swell::legalization
