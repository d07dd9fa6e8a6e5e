// Parts of vectors and aggregates. With constant indices, these only pick among values.
#include "read/translator.h"

#include "mir/large_vectors.h"

#include <algorithm>

namespace swell {

using enum Opcode;

ValueList Translator::elementsOf(IrValue vector) {
  require(vector.type->is(TypeKind::Vector), "a vector", vector.type);
  if (unmerges_.size() <= vector.value.index)
    unmerges_.resize(function.values.size());
  InstId& unmerge = unmerges_[vector.value];
  ValueList parts;
  if (unmerge && function[unmerge].block == block) {
    for (Operand def : function[unmerge].defs())
      parts.push_back(def.value());
    return parts;
  }
  size_t before = function[block].insts.size();
  parts = elements(vector.value);
  if (function[block].insts.size() != before)
    unmerge = function[block].insts.back();
  return parts;
}

IrValue Translator::extractElement(IrValue vector, IrValue index) {
  require(vector.type->is(TypeKind::Vector), "a vector", vector.type);
  require(index.type->is(TypeKind::Integer), "an integer index", index.type);
  const IrType* element = vector.type->element;
  if (vector.type->count == 1)
    return {element, vector.value};
  auto position = function.constantOf(index.value);
  if (position >= vector.type->count)
    return {element, function.undefined(element->low)};
  if (position && !isLargeVector(vector.type->low))
    return {element, elementsOf(vector)[*position]};
  return {element,
          build(G_EXTRACT_VECTOR_ELT, element->low, {vector.value, resize(index.value, s32)})};
}

Value Translator::elementAt(IrValue vector, uint64_t position) {
  return extractElement(vector, {types_.integer(32), function.constant(s32, position)}).value;
}

IrValue Translator::insertElement(IrValue vector, IrValue element, IrValue index) {
  const IrType* result = vector.type;
  require(result->is(TypeKind::Vector), "a vector", result);
  require(element.type == result->element, "a value of the vector's element type", element.type);
  require(index.type->is(TypeKind::Integer), "an integer index", index.type);
  if (result->count == 1)
    return {result, element.value};
  auto position = function.constantOf(index.value);
  if (position >= result->count)
    return {result, function.undefined(result->low)};
  if (!position || isLargeVector(result->low))
    return {result, build(G_INSERT_VECTOR_ELT, result->low,
                          {vector.value, element.value, resize(index.value, s32)})};
  ValueList parts = elementsOf(vector);
  parts[*position] = element.value;
  return {result, join(result->low, parts)};
}

IrValue Translator::shuffle(IrValue a, IrValue b, const Constant& mask) {
  require(a.type->is(TypeKind::Vector) && a.type == b.type, "two vectors of one type", b.type);
  require(mask.type->is(TypeKind::Vector) && mask.type->element == types_.integer(32),
          "a vector of i32 as the mask", mask.type);
  const IrType* result = types_.vector(mask.type->count, a.type->element, location);
  uint64_t count = a.type->count;
  ValueList sources[2];
  ValueList parts;
  for (uint64_t i = 0; i < result->count; ++i) {
    Constant entry = mask.part(i);
    if (entry.kind == ConstantKind::Undefined) {
      parts.push_back(function.undefined(result->element->low));
      continue;
    }
    if (entry.kind > ConstantKind::Bits || entry.bits >= 2 * count)
      fail(entry.location, "a mask's element must be a number below {}", 2 * count);
    if (isLargeVector(a.type->low)) {
      parts.push_back(elementAt(entry.bits < count ? a : b, entry.bits % count));
      continue;
    }
    ValueList& source = sources[entry.bits / count];
    if (source.empty())
      source = elementsOf(entry.bits < count ? a : b);
    parts.push_back(source[entry.bits % count]);
  }
  return {result, join(result->low, parts)};
}

IrType::Member Translator::findPart(const IrType* type, std::span<const uint64_t> indices) const {
  IrType::Member found{type, 0, 0};
  for (uint64_t index : indices) {
    require(found.type->isAggregate(), "a structure or array", found.type);
    if (index >= found.type->partCount())
      fail(location, "'{}' has no member {}", toString(found.type), index);
    IrType::Member part = found.type->part(index);
    found = {part.type, 0, found.firstLeaf + part.firstLeaf};
  }
  return found;
}

IrValue Translator::extractValue(IrValue aggregate, std::span<const uint64_t> indices) {
  IrType::Member part = findPart(aggregate.type, indices);
  if (part.type->low)
    return {part.type, leaves_.at(aggregate, part.firstLeaf)};
  return leaves_.part(aggregate, part.firstLeaf, part.type);
}

IrValue Translator::insertValue(IrValue aggregate, IrValue value,
                                std::span<const uint64_t> indices) {
  IrType::Member part = findPart(aggregate.type, indices);
  require(part.type == value.type, "a value of the member's type", value.type);
  return leaves_.with(aggregate, part.firstLeaf, leaves(value));
}

IrValue Translator::reduce(Opcode opcode, const IrCall& call) {
  const IrType* result = call.resultType;
  auto combine = [&](Value a, Value b) {
    if (result->holdsIntegers())
      return apply(opcode, a, b);
    return floatOperation(opcode, std::array<IrValue, 2>{{{result, a}, {result, b}}}, call.flags)
        .value;
  };
  ValueList parts = elementsOf(call.arguments.back());
  bool hasStart = call.arguments.size() == 2;
  if (!hasStart || call.flags.has(InstFlag::Reassociate)) {
    while (parts.size() > 1) {
      unsigned half = (parts.size() + 1) / 2;
      for (unsigned i = half; i < parts.size(); ++i)
        parts[i - half] = combine(parts[i - half], parts[i]);
      parts.resize(half);
    }
  }
  if (!hasStart)
    return {result, parts[0]};
  Value total = call.arguments[0].value;
  for (Value part : parts)
    total = combine(total, part);
  return {result, total};
}

/// llvm.vector.extract, or with three arguments llvm.vector.insert.
IrValue Translator::subvector(const IrCall& call) {
  bool inserts = call.arguments.size() == 3;
  const IrType* whole = call.arguments[0].type;
  const IrType* part = inserts ? call.arguments[1].type : call.resultType;
  uint64_t first = *function.constantOf(call.arguments.back().value);
  require(whole->is(TypeKind::Vector), "a vector", whole);
  require(part->is(TypeKind::Vector) && part->element == whole->element && first <= whole->count &&
              part->count <= whole->count - first,
          "a part of the vector", part);
  if (!inserts) {
    ValueList parts;
    for (uint64_t i = 0; i < part->count; ++i)
      parts.push_back(elementAt(call.arguments[0], first + i));
    return {part, join(part->low, parts)};
  }
  if (isLargeVector(whole->low)) {
    IrValue result = call.arguments[0];
    for (Value element : elementsOf(call.arguments[1]))
      result = insertElement(result, {part->element, element},
                             {types_.integer(32), function.constant(s32, first++)});
    return result;
  }
  ValueList all = elementsOf(call.arguments[0]);
  ValueList inserted = elementsOf(call.arguments[1]);
  std::copy(inserted.begin(), inserted.end(), all.begin() + first);
  return {whole, join(whole->low, all)};
}

} // namespace swell
