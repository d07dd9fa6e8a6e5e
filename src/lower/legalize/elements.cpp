#include "lower/legalize/elements.h"

#include "lower/legalize/regrouping.h"
#include "mir/large_vectors.h"

#include <algorithm>

namespace swell::legalization {

using enum Opcode;

namespace {

/// Do elements of this type lie within dwords, several to each?
bool isPacked(Type element) {
  return element.bits() == 8 || element.bits() == 16;
}

/// How many elements of whole dwords the widest tuple holds, if that is a power of two.
unsigned elementsPerTuple(Type element) {
  return element.bits() == 32 || element.bits() == 64 ? kWidestTupleBits / element.bits() : 0;
}

Type tupleFor(Type element, unsigned count, unsigned most) {
  return Type::vector(std::min(std::bit_ceil(count), most), element);
}

} // namespace

Results lowerShuffle(LegalBuilder& mir, const Operation& operation) {
  unsigned count = mir.type(operation[0]).count();
  unsigned width = operation.type.elementBits();
  Bits bits;
  for (Operand position : operation.sources.subspan(2)) {
    if (position.payload >= 2 * count)
      mir.append(bits, mir.function.undefined(s1), 0, width);
    else
      mir.append(bits, operation[position.payload / count], position.payload % count * width,
                 width);
  }
  return mir.fromBits(operation.type, bits);
}

/// Where in its dword a packed element starts.
static Value bitPosition(LegalBuilder& mir, Value index, Type element) {
  return mir.bitAnd(mir.shl(index, std::countr_zero(element.bits())), mir.constant(s32, 31));
}

Results lowerExtractElement(LegalBuilder& mir, const Operation& operation) {
  Value vector = operation[0];
  Type vectorType = mir.type(vector);
  unsigned count = vectorType.count();
  if (std::optional<uint64_t> index = mir.constantOf(operation[1]); index || count == 1)
    return mir.element(vector, index < count ? index.value_or(0) : 0); // Past the end it is poison.
  Value index = mir.zext(operation[1], s32);
  if (operation.type == s8 && vectorType.dwords() == 2 && isAvailable(V_PERM_B32_e64, mir.target) &&
      mir.function.optimizing()) {
    Values halves = mir.dwords(vector);
    return mir.cast(mir.emit(G_INTRINSIC, s32, {Intrinsic::Perm, halves[1], halves[0], index}), s8);
  }
  if (isPacked(operation.type)) {
    Value dword = mir.build(G_EXTRACT_VECTOR_ELT, s32,
                            {mir.cast(vector, Type::vector(vectorType.dwords(), s32)),
                             mir.lshr(index, std::countr_zero(32 / operation.bits()))});
    return mir.cast(mir.binary(G_LSHR, dword, bitPosition(mir, index, operation.type)),
                    operation.type);
  }
  unsigned step = elementsPerTuple(operation.type);
  if (step != 0 && isRegisterType(vectorType))
    return mir.emit(G_EXTRACT_VECTOR_ELT, operation.type, {vector, index});
  // One tuple at a time, or failing that one element.
  step = std::max(step, 1u);
  Value within = count > step ? mir.bitAnd(index, mir.constant(s32, step - 1)) : index;
  Value result;
  for (unsigned first = 0; first < count; first += step) {
    Value part =
        mir.extract(vector, first * operation.bits(), tupleFor(operation.type, count, step));
    Value candidate = mir.build(G_EXTRACT_VECTOR_ELT, operation.type, {part, within});
    result = first == 0 ? candidate
                        : mir.select(mir.compare(Predicate::Uge, index, mir.constant(s32, first)),
                                     candidate, result);
  }
  return result;
}

Results lowerInsertElement(LegalBuilder& mir, const Operation& operation) {
  Value vector = operation[0];
  Value inserted = operation[1];
  Type elementType = mir.type(inserted);
  unsigned count = operation.type.count();
  if (std::optional<uint64_t> index = mir.constantOf(operation[2]); index || count == 1) {
    if (index >= count)
      return vector;
    unsigned offset = index.value_or(0) * mir.bitsOf(inserted);
    if (!isLargeVector(operation.type))
      return regroup(mir, {G_INSERT, operation.type, {vector, inserted, imm(offset)}});
    return mir.insertInLarge(vector, inserted, offset);
  }
  Value index = mir.zext(operation[2], s32);
  Values parts;
  if (isPacked(elementType)) {
    Value shift = bitPosition(mir, index, elementType);
    Value kept =
        mir.bitNot(mir.binary(G_SHL, mir.constant(s32, lowBits(elementType.bits())), shift));
    Value field = mir.binary(G_SHL, mir.zext(inserted, s32), shift);
    Value position = mir.lshr(index, std::countr_zero(32 / elementType.bits()));
    Value whole = mir.cast(vector, Type::vector(operation.type.dwords(), s32));
    Value dword =
        mir.bitOr(mir.bitAnd(mir.build(G_EXTRACT_VECTOR_ELT, s32, {whole, position}), kept), field);
    return mir.cast(mir.build(G_INSERT_VECTOR_ELT, mir.type(whole), {whole, dword, position}),
                    operation.type);
  }
  unsigned step = elementsPerTuple(elementType);
  if (step != 0 && isRegisterType(operation.type))
    return mir.emit(G_INSERT_VECTOR_ELT, operation.type, {vector, inserted, index});
  step = std::max(step, 1u);
  Value within = count > step ? mir.bitAnd(index, mir.constant(s32, step - 1)) : index;
  for (unsigned first = 0; first < count; first += step) {
    Value part =
        mir.extract(vector, first * elementType.bits(), tupleFor(elementType, count, step));
    // A tuple that the index is not in gets back the element that it had.
    Value written =
        count <= step
            ? inserted
            : mir.select(
                  mir.compare(Predicate::Eq, mir.sub(index, within), mir.constant(s32, first)),
                  inserted, mir.build(G_EXTRACT_VECTOR_ELT, elementType, {part, within}));
    parts.push_back(mir.build(G_INSERT_VECTOR_ELT, mir.type(part), {part, written, within}));
  }
  return mir.merge(operation.type, parts);
}

} // namespace swell::legalization
