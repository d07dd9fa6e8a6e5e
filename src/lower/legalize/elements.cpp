// Lowers shuffles, and reads and writes of a vector's elements.
#include "lower/legalize/legalizer.h"

#include "mir/large_vectors.h"

#include <algorithm>

namespace swell {

using enum Opcode;

namespace {

constexpr unsigned kTreeFanOut = 8;

/// Do elements of this type lie within dwords, several to each?
bool isPacked(Type element) {
  return element.bits() == 8 || element.bits() == 16;
}

/// How many elements of whole dwords the widest tuple holds, if that is a power of two.
unsigned elementsPerTuple(Type element) {
  return element.bits() == 32 || element.bits() == 64 ? kWidestTupleBits / element.bits() : 0;
}

} // namespace

Results Legalizer::lowerShuffle(const Operation& operation) {
  unsigned count = type(operation[0]).count();
  unsigned width = operation.type.elementBits();
  Bits bits;
  for (Operand position : operation.sources.subspan(2)) {
    if (position.payload >= 2 * count)
      append(bits, function_.undefined(s1), 0, width);
    else
      append(bits, operation[position.payload / count], position.payload % count * width, width);
  }
  return fromBits(operation.type, bits);
}

Results Legalizer::lowerExtractElement(const Operation& operation) {
  Value vector = operation[0];
  Type vectorType = type(vector);
  unsigned count = vectorType.count();
  if (std::optional<uint64_t> index = constantOf(operation[1]); index || count == 1)
    return element(vector, index < count ? index.value_or(0) : 0); // Past the end it is poison.
  Value index = zext(operation[1], s32);
  if (operation.type == s8 && vectorType.dwords() == 2 && isAvailable(V_PERM_B32_e64, target_) &&
      function_.optimizing()) {
    Values halves = dwords(vector);
    return cast(emit(G_INTRINSIC, s32, {Intrinsic::Perm, halves[1], halves[0], index}), s8);
  }
  if (isPacked(operation.type)) {
    Value dword = build(G_EXTRACT_VECTOR_ELT, s32,
                        {cast(vector, Type::vector(vectorType.dwords(), s32)),
                         lshr(index, std::countr_zero(32 / operation.bits()))});
    return cast(binary(G_LSHR, dword, bitPosition(index, operation.type)), operation.type);
  }
  unsigned step = elementsPerTuple(operation.type);
  if (step != 0 && isRegisterType(vectorType))
    return emit(G_EXTRACT_VECTOR_ELT, operation.type, {vector, index});
  // One tuple at a time, or failing that one element.
  step = std::max(step, 1u);
  Value within = count > step ? bitAnd(index, constant(s32, step - 1)) : index;
  Value result;
  for (unsigned first = 0; first < count; first += step) {
    Value part = extract(vector, first * operation.bits(), tupleFor(operation.type, count, step));
    Value candidate = build(G_EXTRACT_VECTOR_ELT, operation.type, {part, within});
    result = first == 0
                 ? candidate
                 : select(compare(Predicate::Uge, index, constant(s32, first)), candidate, result);
  }
  return result;
}

/// A large vector is a persistent radix tree, so an insertion copies one path and not every
/// element. `old` is a subtree with room for `span` bits.
Legalizer::Segment Legalizer::insertInTree(Segment old, unsigned span, Value inserted,
                                           unsigned offset) {
  if (old.width == bitsOf(inserted))
    return {inserted, 0, old.width, old.start};
  span /= kTreeFanOut;
  Bits children;
  if (SegmentRange node = isVirtual(old.source) ? virtuals_[old.source] : SegmentRange();
      node.isTree)
    children.append(std::span(segments_).subspan(node.first, node.count));
  else
    for (unsigned at = old.start, end = at + old.width; at < end; at += span)
      children.push_back({old.source, at, std::min(span, end - at), at});
  Segment& child = children[(offset - old.start) / span];
  child = insertInTree(child, span, inserted, offset);
  return {addVirtual(type(old.source), children, true), old.start, old.width, old.start};
}

Results Legalizer::lowerInsertElement(const Operation& operation) {
  Value vector = operation[0];
  Value inserted = operation[1];
  Type elementType = type(inserted);
  unsigned count = operation.type.count();
  if (std::optional<uint64_t> index = constantOf(operation[2]); index || count == 1) {
    if (index >= count)
      return vector;
    unsigned offset = index.value_or(0) * bitsOf(inserted);
    if (!isLargeVector(operation.type))
      return regroup({G_INSERT, operation.type, {vector, inserted, imm(offset)}});
    unsigned span = bitsOf(inserted);
    while (span < operation.bits())
      span *= kTreeFanOut;
    return insertInTree({vector, 0, operation.bits(), 0}, span, inserted, offset).source;
  }
  Value index = zext(operation[2], s32);
  Values parts;
  if (isPacked(elementType)) {
    Value shift = bitPosition(index, elementType);
    Value kept = bitNot(binary(G_SHL, constant(s32, lowBits(elementType.bits())), shift));
    Value field = binary(G_SHL, zext(inserted, s32), shift);
    Value position = lshr(index, std::countr_zero(32 / elementType.bits()));
    Value whole = cast(vector, Type::vector(operation.type.dwords(), s32));
    Value dword = bitOr(bitAnd(build(G_EXTRACT_VECTOR_ELT, s32, {whole, position}), kept), field);
    return cast(build(G_INSERT_VECTOR_ELT, type(whole), {whole, dword, position}), operation.type);
  }
  unsigned step = elementsPerTuple(elementType);
  if (step != 0 && isRegisterType(operation.type))
    return emit(G_INSERT_VECTOR_ELT, operation.type, {vector, inserted, index});
  step = std::max(step, 1u);
  Value within = count > step ? bitAnd(index, constant(s32, step - 1)) : index;
  for (unsigned first = 0; first < count; first += step) {
    Value part = extract(vector, first * elementType.bits(), tupleFor(elementType, count, step));
    // A tuple that the index is not in gets back the element that it had.
    Value written =
        count <= step ? inserted
                      : select(compare(Predicate::Eq, sub(index, within), constant(s32, first)),
                               inserted, build(G_EXTRACT_VECTOR_ELT, elementType, {part, within}));
    parts.push_back(build(G_INSERT_VECTOR_ELT, type(part), {part, written, within}));
  }
  return merge(operation.type, parts);
}

/// Where in its dword a packed element starts.
Value Legalizer::bitPosition(Value index, Type element) {
  return bitAnd(shl(index, std::countr_zero(element.bits())), constant(s32, 31));
}

Type Legalizer::tupleFor(Type element, unsigned count, unsigned most) {
  return Type::vector(std::min(std::bit_ceil(count), most), element);
}

} // namespace swell
