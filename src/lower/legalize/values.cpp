// Virtual values: lists of bit ranges, and how to put one together in a register type.
#include "lower/legalize/legalizer.h"

#include "simplify/float_constants.h"
#include "target/intrinsics.h"

#include <algorithm>
#include <cmath>

namespace swell {
namespace {

using enum Opcode;

unsigned tupleDwords(unsigned dwords) {
  return dwords <= 12 ? dwords : std::bit_ceil(dwords);
}

} // namespace

bool isRegisterType(Type type) {

  unsigned bits = type.bits();
  if (bits <= 32 && !type.isVector())
    return bits == 32 || bits == 16 || bits == 1;
  return bits % 32 == 0 && bits <= kWidestTupleBits && tupleDwords(bits / 32) == bits / 32 &&
         (type.elementBits() % 32 == 0 || type.elementBits() == 16);
}

Type Legalizer::containerOf(Type type) {
  if (isRegisterType(type))
    return type;
  unsigned dwords = tupleDwords(type.dwords());
  if (type.isVector() && type.elementBits() == 16)
    return Type::vector(2 * dwords, s16);
  return dwords == 2 ? s64 : Type::vector(dwords, s32);
}

SmallVector<Type, 8> Legalizer::partsOf(Type type) {
  unsigned bits = type.elementBits();
  if (bits == 1 || bits == 32 || bits == 64)
    return SmallVector<Type, 8>(type.count(), type.element());
  SmallVector<Type, 8> parts(type.bits() / 32, bits == 16 ? v2s16 : s32);
  if (type.bits() % 32 != 0)
    parts.push_back(Type::scalar(type.bits() % 32));
  return parts;
}

SmallVector<Type, 8> Legalizer::tuplesOf(Type type) {
  if (type.bits() <= kWidestTupleBits)
    return {type};
  SmallVector<Type, 8> parts(type.bits() / kWidestTupleBits,
                             Type::vector(kWidestTupleBits / 32, s32));
  if (unsigned rest = type.bits() % kWidestTupleBits)
    parts.push_back(rest % 32 == 0 ? Type::vector(rest / 32, s32) : Type::scalar(rest));
  return parts;
}

void Legalizer::append(Bits& bits, Value value, unsigned offset, unsigned width, unsigned depth) {
  constexpr unsigned kMaxDepth = 6;
  auto push = [&](Value source, unsigned from, unsigned count) {
    uint32_t start = bits.empty() ? 0 : bits.back().start + bits.back().width;
    if (!bits.empty() && bits.back().source == source &&
        (!source || bits.back().offset + bits.back().width == from))
      bits.back().width += count;
    else
      bits.push_back({source, from, count, start});
  };
  unsigned end = std::min(offset + width, std::max(bitsOf(value), offset));
  unsigned padding = offset + width - end;
  if (end == offset) {
    // All of it lies past the value's end.
  } else if (isVirtual(value)) {
    SegmentRange range = virtuals_[value];
    const Segment* first = &segments_[range.first];
    const Segment* segment =
        std::upper_bound(first, first + range.count, offset,
                         [](unsigned bit, const Segment& s) { return bit < s.start; }) -
        1;
    for (unsigned at = offset; at < end; ++segment) {
      unsigned count = std::min(end, segment->start + segment->width) - at;
      if (range.isTree)
        append(bits, segment->source, segment->offset + at - segment->start, count);
      else
        push(segment->source, segment->offset + at - segment->start, count);
      at += count;
    }
  } else {
    const Inst& def = function_.def(value);
    switch (depth < kMaxDepth ? def.opcode : G_FREEZE) {
    case G_IMPLICIT_DEF:
      push({}, 0, end - offset);
      break;
    case G_BITCAST:
    case G_PTRTOINT:
    case G_INTTOPTR:
    case G_TRUNC:
    case G_ANYEXT:
      if (type(value) == s1 ||
          (def.opcode == G_TRUNC && type(value).isVector() && offset / 16 != (end - 1) / 16))
        push(value, offset, end - offset);
      else if (def.opcode == G_TRUNC && type(value).isVector())
        append(bits, def.source(0), offset / 16 * 32 + offset % 16, end - offset, depth + 1);
      else
        append(bits, def.source(0), offset, end - offset, depth + 1);
      break;
    case G_LSHR:
      // A high half that was taken out, and may be going back where it was.
      if (type(value) == s32 && function_.isConstant(def.source(1), 16) && end <= 16 &&
          function_.optimizing())
        append(bits, def.source(0), offset + 16, end - offset, depth);
      else
        push(value, offset, end - offset);
      break;
    case G_UNMERGE_VALUES:
      append(bits, def.source(0), (value.index - def.result().index) * bitsOf(value) + offset,
             end - offset, depth + 1);
      break;
    case G_MERGE_VALUES:
    case G_BUILD_VECTOR:
    case G_CONCAT_VECTORS:
      for (unsigned at = offset, size = bitsOf(def.source(0)), count = 0; at < end; at += count) {
        count = std::min(end - at, size - at % size);
        append(bits, def.source(at / size), at % size, count, depth + 1);
      }
      break;
    default:
      push(value, offset, end - offset);
      break;
    }
  }
  if (padding > 0)
    push({}, 0, padding);
}

void Legalizer::appendFill(Bits& bits, Value dword, unsigned width) {
  for (unsigned done = 0; done < width; done += 32)
    append(bits, dword, 0, std::min(32u, width - done));
}

/// A value of one register is put together at once, where it is defined, since that can take
/// instructions. Putting a tuple together takes none, so it waits for a use.
Value Legalizer::fromBits(Type resultType, const Bits& bits) {
  if (bits.size() == 1 && bits[0].source && bits[0].offset == 0 &&
      type(bits[0].source) == resultType && isRegisterType(resultType))
    return bits[0].source;
  if (resultType.bits() <= 32 && isRegisterType(resultType))
    return materialize(resultType, bits, 0);
  return addVirtual(resultType, bits);
}

Value Legalizer::addVirtual(Type resultType, const Bits& bits, bool isTree) {
  Value value = function_.addValue(resultType);
  if (value.index >= virtuals_.size())
    virtuals_.resize(function_.values.size() * 3 / 2 + 1);
  virtuals_[value] = {static_cast<uint32_t>(segments_.size()), bits.size(), isTree};
  segments_.insert(segments_.end(), bits.begin(), bits.end());
  return value;
}

Value Legalizer::legal(Value value) {
  if (!isVirtual(value) && isRegisterType(type(value)))
    return value;
  Type container = containerOf(type(value));
  if (!isRegisterType(container))
    fail(builder_.location, "a value of type {} does not fit in registers here",
         toString(type(value)));
  Bits bits;
  append(bits, value, 0, container.bits());
  return materialize(container, bits, 0);
}

Value Legalizer::unmerged(Value source, Type part, unsigned index) {
  return builder_.numberedSplit(source, part).result(index);
}

/// A boolean gives 0 or 1, unless it was cut from a dword, which then comes back whole.
Value Legalizer::dwordOf(Value source, unsigned index) {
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
Value Legalizer::composeDword(std::span<const Segment> bits, unsigned offset, unsigned width) {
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
    if (std::optional<uint64_t> value = function_.constantOf(segment->source))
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
    return definedBits == 0 ? function_.undefined(s32)
                            : function_.constant(s32, signExtend(constantBits, definedBits));
  if (fields.size() == 2 && fields[0].to == 0 && fields[1].to == fields[0].width &&
      fields[1].to + fields[1].width == definedBits && fields[0].from + fields[0].width == 32 &&
      fields[1].from == 0)
    return emit(G_FSHR, s32, {fields[1].dword, fields[0].dword, constant(s32, fields[0].from)});
  Value result = function_.constant(s32, constantBits);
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

Value Legalizer::materialize(Type resultType, std::span<const Segment> bits, unsigned offset) {
  unsigned width = resultType.bits();
  const Segment& first =
      std::upper_bound(bits.begin(), bits.end(), offset,
                       [](unsigned bit, const Segment& s) { return bit < s.start; })[-1];
  bool isOneSegment = offset + width <= first.start + first.width;
  if (isOneSegment && !first.source)
    return function_.undefined(resultType);
  bool isConstant = first.source && function_.constantOf(first.source);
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
    if (resultType == s16 && from % 32 == 16 && target_.generation() == Generation::Gfx11)
      return unmerged(dwordOf(first.source, from / 32), s16, 1);
  }
  bool packsHalves = target_.has(Feature::PackedMath) && !(isOneSegment && !isConstant);
  if (resultType.isVector() && (resultType != v2s16 || packsHalves)) {
    Type part = resultType.elementBits() == 16 && width > 32 ? v2s16 : resultType.element();
    SmallVector<Operand, 16> parts;
    for (unsigned at = 0; at < width; at += part.bits())
      parts.push_back(materialize(part, bits, offset + at));
    return emit(part.isVector() ? G_CONCAT_VECTORS : G_BUILD_VECTOR, resultType, parts);
  }
  if (width <= 32) {
    Value dword = composeDword(bits, offset, width);
    if (std::optional<uint64_t> value = function_.constantOf(dword);
        value && !resultType.isVector())
      return function_.constant(resultType, *value);
    return resultType == s32 ? dword
                             : emit(width < 32               ? G_TRUNC
                                    : resultType.isPointer() ? G_INTTOPTR
                                                             : G_BITCAST,
                                    resultType, {dword});
  }
  SmallVector<Operand, 16> parts;
  for (unsigned at = 0; at < width; at += 32)
    parts.push_back(composeDword(bits, offset + at, 32));
  std::optional<uint64_t> low = function_.constantOf(parts[0].value());
  if (std::optional<uint64_t> high = function_.constantOf(parts[1].value());
      width == 64 && low && high)
    return function_.constant(resultType, *low | *high << 32);
  return emit(G_MERGE_VALUES, resultType, parts);
}

Value Legalizer::extract(Value value, unsigned offset, Type resultType) {
  if (offset == 0 && type(value) == resultType)
    return value;
  Bits bits;
  append(bits, value, offset, resultType.bits());
  return fromBits(resultType, bits);
}

Value Legalizer::merge(Type resultType, std::span<const Value> parts) {
  Bits bits;
  for (unsigned done = 0; Value part : parts) {
    append(bits, part, 0, std::min(bitsOf(part), resultType.bits() - done));
    done += bitsOf(part);
  }
  return fromBits(resultType, bits);
}

Legalizer::Values Legalizer::dwords(Value value) {
  Bits bits;
  append(bits, value, 0, type(value).dwords() * 32);
  Values parts;
  for (unsigned i = 0; i < type(value).dwords(); ++i)
    parts.push_back(composeDword(bits, 32 * i, 32));
  return parts;
}

Value Legalizer::asHighHalf(Value half) {
  if (std::optional<uint64_t> bits = constantOf(half))
    return constant(s32, *bits << 16);
  Bits bits;
  append(bits, half);
  return bits.size() == 1 && bits[0].source && bits[0].offset % 32 == 16
             ? dwordOf(bits[0].source, bits[0].offset / 32)
             : Value();
}

/// A dword that is in no tuple can be given any register.
bool Legalizer::isRegisterPair(Value vector, unsigned first) {
  Bits low;
  Bits high;
  append(low, vector, 32 * first, 32);
  append(high, vector, 32 * first + 32, 32);
  auto isInTuple = [&](const Segment& dword) { return dword.source && bitsOf(dword.source) > 32; };
  // A lane move folds into an operation on one dword.
  if (low[0].source && function_.def(low[0].source).isIntrinsic(Intrinsic::UpdateDpp))
    return false;
  return !low[0].source || !high[0].source || (!isInTuple(low[0]) && !isInTuple(high[0])) ||
         (low[0].source == high[0].source && low[0].offset / 64 == high[0].offset / 64);
}

Value Legalizer::signExtendedDword(Value value) {
  unsigned width = bitsOf(value);
  if (width == 32)
    return value;
  if (width == 1 && !match(value, G_TRUNC))
    return emit(G_SEXT, s32, {value});
  Bits bits;
  append(bits, value);
  if (const Segment& only = bits[0]; bits.size() == 1 && only.source &&
                                     only.offset % 32 + width == 32 &&
                                     !function_.constantOf(only.source))
    return ashr(dwordOf(only.source, only.offset / 32), 32 - width);
  return emit(G_SEXT_INREG, s32, {cast(value, s32), imm(width)});
}

Value Legalizer::resize(Opcode extension, Value value, Type resultType) {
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

Value Legalizer::constant(Type resultType, int64_t value) {
  if (resultType.isVector())
    return merge(resultType, Values(resultType.count(), constant(resultType.element(), value)));
  return resultType.bits() <= 64 ? function_.constant(resultType, value)
                                 : sext(function_.constant(s64, value), resultType);
}

Value Legalizer::floatConstant(Type resultType, double value) {
  return constant(resultType, static_cast<int64_t>(roundToFloat(value, resultType.element())));
}

bool Legalizer::findVirtualConstant(Value value, uint64_t& result) const {
  result = 0;
  for (const Segment& segment :
       std::span(segments_).subspan(virtuals_[value].first, virtuals_[value].count)) {
    std::optional<uint64_t> source =
        segment.source ? function_.constantOf(segment.source) : std::nullopt;
    uint64_t field = source.value_or(0) >> segment.offset % 64 & lowBits(segment.width);
    if (!source || (field != 0 && segment.start + std::bit_width(field) > 64))
      return false;
    result |= field ? field << segment.start : 0;
  }
  return true;
}

Known Legalizer::known(Value value) {
  if (bitsOf(value) > 64 || type(value).isVector())
    return {~lowBits(bitsOf(value)), 0};
  Known result = builder_.known[legal(value)];
  return {result.zero | ~lowBits(bitsOf(value)), result.one & lowBits(bitsOf(value))};
}

unsigned Legalizer::signedBits(Value value) {
  if (!isRegisterType(type(value)))
    return bitsOf(value);
  if (type(value) == s64 && isVirtual(value)) {
    Values halves = dwords(value);
    const Inst* sign = match(halves[1], G_ASHR);
    if (sign && sign->source(0) == halves[0] && function_.isConstant(sign->source(1), 31))
      return builder_.known.signedBits(halves[0]);
  }
  return builder_.known.signedBits(legal(value));
}

/// Only an undefined value can differ between its uses: poison is whatever the hardware gave. When
/// optimizing, each dword is frozen alone so that the constant ones stay constants. Otherwise a
/// value is frozen whole, in the type that LLVM widens it to.
Results Legalizer::lowerFreeze(const Operation& operation) {
  constexpr unsigned kWidestOddScalar = 256;
  Value value = operation[0];
  Type whole = operation.type;
  bool inParts = function_.optimizing();
  if (!inParts && whole.isVector() && whole.elementBits() < 16) {
    bool pads = whole.elementBits() > 1 && whole.count() % 2 != 0;
    Value wide = cast(build(G_ANYEXT, whole.withElement(s32), {value}),
                      Type::vector(whole.count() + pads, s32));
    return build(G_TRUNC, whole, {cast(unary(G_FREEZE, wide), whole.withElement(s32))});
  }
  Bits bits;
  for (unsigned offset = 0; Type part : inParts ? partsOf(whole) : tuplesOf(whole)) {
    Type container = containerOf(part);
    if (part.isScalar() && (container != part || part.bits() > kWidestOddScalar))
      container = Type::scalar(std::bit_ceil(container.bits()));
    Value frozen = legal(cast(extract(value, offset, part), container));
    append(bits,
           inParts && function_.constantOf(frozen) ? frozen : emit(G_FREEZE, container, {frozen}),
           0, part.bits());
    offset += part.bits();
  }
  return fromBits(whole, bits);
}

Results Legalizer::regroup(const Operation& operation) {
  Bits bits;
  switch (operation.opcode) {
  case G_CONSTANT:
    return constant(operation.type,
                    operation.sources[0].payload | uint64_t{operation.sources[1].payload} << 32);
  case G_IMPLICIT_DEF:
    return function_.undefined(operation.type);
  case COPY:
  case G_BITCAST:
  case G_ASSERT_SEXT:
  case G_ASSERT_ZEXT:
  case G_ASSERT_ALIGN:
  case G_CONSTANT_FOLD_BARRIER:
    return cast(operation[0], operation.type);
  case G_EXTRACT_SUBVECTOR:
    return extract(operation[0], operation.sources[1].immediate() * operation.type.elementBits(),
                   operation.type);
  case G_EXTRACT:
    return extract(operation[0], operation.sources[1].immediate(), operation.type);
  case G_INSERT:
  case G_INSERT_SUBVECTOR: {
    unsigned offset = operation.sources[2].immediate() *
                      (operation.opcode == G_INSERT ? 1 : operation.type.elementBits());
    unsigned end = offset + bitsOf(operation[1]);
    append(bits, operation[0], 0, offset);
    append(bits, operation[1]);
    append(bits, operation[0], end, operation.bits() - end);
    return fromBits(operation.type, bits);
  }
  case G_TRUNC:
  case G_ANYEXT:
  case G_SEXT:
  case G_ZEXT:
  case G_PTRTOINT:
  case G_INTTOPTR:
    // With no instruction that packs two halves, LLVM keeps this form whole.
    if (operation.opcode == G_TRUNC && operation.type.element() == s16 &&
        operation.type.isVector() && type(operation[0]).element() == s32 &&
        !target_.has(Feature::PackedMath))
      return operation.type == v2s16 ? emit(operation) : splitVector(operation, true);
    if (operation.type.isVector())
      return splitVector(operation, false);
    return resize(operation.opcode == G_SEXT || operation.opcode == G_ANYEXT ? operation.opcode
                                                                             : G_ZEXT,
                  operation[0], operation.type);
  default:
    for (Operand source : operation.sources)
      append(bits, source.value(), 0, operation.bits() / operation.sources.size());
    return fromBits(operation.type, bits);
  }
}

} // namespace swell
