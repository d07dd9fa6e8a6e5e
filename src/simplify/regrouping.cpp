// Rules for what only moves bits between types: casts, and the parts of vectors and wide integers.
// SROA leaves many of these, where an object is written in one type and read in another.
#include "simplify/simplifier.h"

#include "mir/large_vectors.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

/// How far a rule looks back through casts, parts and insertions.
constexpr unsigned kMaxTraced = 8;

bool isCast(Opcode opcode) {
  return opcode == G_BITCAST || opcode == G_PTRTOINT || opcode == G_INTTOPTR;
}

bool isJoin(Opcode opcode) {
  return opcode == G_BUILD_VECTOR || opcode == G_MERGE_VALUES;
}

Type integerType(Type type) {
  return type.withElement(Type::scalar(type.elementBits()));
}

} // namespace

/// The value that this one is a cast of, or the smallest of at least so many bits that it is part
/// of.
Simplifier::Origin Simplifier::originOf(Value value, unsigned bits) const {
  Origin origin{value};
  for (unsigned step = 0; step < kMaxTraced; ++step) {
    const Inst& def = function.def(origin.value);
    if (def.opcode == G_UNMERGE_VALUES && type(origin.value).bits() < bits) {
      // The parts of one split are numbered in order.
      origin.offset += (origin.value.index - def.result().index) * type(origin.value).bits();
    } else if (!isCast(def.opcode) || type(def.source(0)).bits() != type(origin.value).bits()) {
      break;
    }
    origin.value = def.source(0);
  }
  return origin;
}

Value Simplifier::makeCast(Value value, Type to) {
  Type from = type(value);
  if (from == to)
    return value;
  if (from.element().isPointer())
    value = make(G_PTRTOINT, integerType(from), {value});
  if (integerType(from) != integerType(to))
    value = make(G_BITCAST, integerType(to), {value});
  return to.element().isPointer() ? make(G_INTTOPTR, to, {value}) : value;
}

Value Simplifier::foldReinterpretation(const Operation& operation) {
  Type to = operation.type;
  Value source = operation[0];
  if (type(source) == to)
    return source;
  if (type(source).bits() != to.bits())
    return {};
  if (function.isUndefined(source))
    return function.undefined(to);
  const Inst& inner = function.def(source);
  if (isCast(inner.opcode) && type(inner.source(0)) == to)
    return inner.source(0);
  // Clang passes a kernel's pointer as a global one, and reads it back from memory as a flat one.
  if (inner.opcode == G_PTRTOINT && to == Type::pointer(AddressSpace::Flat) &&
      type(inner.source(0)) == Type::pointer(AddressSpace::Global) && function.info.isKernel() &&
      match(inner.source(0), G_ARGUMENT))
    return make(G_ADDRSPACE_CAST, to, {inner.source(0)});
  if (inner.opcode == G_BITCAST && operation.opcode == G_BITCAST)
    return make(G_BITCAST, to, {inner.source(0)});
  if (std::optional<uint64_t> bits = function.constantOf(source); bits && !to.isVector())
    return function.constant(to, *bits);
  if (!isJoin(inner.opcode) || to.isVector() || to.bits() > 64)
    return {};
  uint64_t bits = 0;
  for (unsigned offset = 0; Operand part : inner.uses()) {
    std::optional<uint64_t> constant = function.constantOf(part.value());
    if (!constant)
      return {};
    bits |= *constant << offset;
    offset += type(part.value()).bits();
  }
  return function.constant(to, bits);
}

/// A value that is put together from all the parts of another, or of a part of it.
Value Simplifier::foldJoin(const Operation& operation) {
  auto isUndefined = [&](Operand part) { return function.isUndefined(part.value()); };
  if (std::ranges::all_of(operation.sources, isUndefined))
    return function.undefined(operation.type);
  unsigned partBits = type(operation[0]).bits();
  if (operation.opcode == G_MERGE_VALUES && operation.bits() <= 64 &&
      function.constantOf(operation[0]))
    if (Value bits =
            make(G_BITCAST, operation.type,
                 {make(G_BUILD_VECTOR, type(operation[0]).withCount(operation.sources.size()),
                       operation.sources)});
        function.constantOf(bits))
      return bits;
  Origin first = originOf(operation[0], operation.bits());
  unsigned wholeBits = type(first.value).bits();
  bool isDword = operation.bits() == 32 && wholeBits % 32 == 0 && first.offset % 32 == 0;
  if ((wholeBits != operation.bits() && !isDword) ||
      (partBits % 8 != 0 && type(first.value) != operation.type))
    return {};
  for (unsigned i = 0; i < operation.sources.size(); ++i)
    if (Origin next = originOf(operation[i], operation.bits());
        next.value != first.value || next.offset != first.offset + i * partBits)
      return {};
  if (wholeBits == operation.bits())
    return makeCast(first.value, operation.type);
  Value dwords = makeCast(first.value, s32.withCount(wholeBits / 32));
  return makeCast(makeParts(dwords, s32)[first.offset / 32], operation.type);
}

bool Simplifier::foldParts(Value value, Type part, ValueList& parts) {
  unsigned count = type(value).bits() / part.bits();
  if (function.isUndefined(value)) {
    parts.resize(count, function.undefined(part));
    return true;
  }
  const Inst* def = &function.def(value);
  for (unsigned step = 0; step < kMaxTraced && def->opcode == G_BITCAST; ++step)
    def = &function.def(def->source(0));
  if (std::optional<uint64_t> bits = function.constantOf(def->result()); bits && !part.isVector()) {
    for (unsigned i = 0; i < count; ++i)
      parts.push_back(function.constant(part, *bits >> i * part.bits()));
    return true;
  }
  if (!isJoin(def->opcode))
    return false;
  Type piece = type(def->source(0));
  if (piece == part) {
    for (Operand source : def->uses())
      parts.push_back(source.value());
    return true;
  }
  if (piece.bits() % 8 != 0 || part.bits() % 8 != 0 || !piece.isScalar() || !part.isScalar())
    return false;
  if (piece.bits() % part.bits() == 0) {
    for (Operand source : def->uses())
      parts.append(
          makeParts(makeCast(source.value(), part.withCount(piece.bits() / part.bits())), part));
    return true;
  }
  if (part.bits() % piece.bits() != 0)
    return false;
  unsigned each = part.bits() / piece.bits();
  for (size_t i = 0; i < count; ++i)
    parts.push_back(makeCast(
        make(G_BUILD_VECTOR, piece.withCount(each), def->uses().subspan(i * each, each)), part));
  return true;
}

ValueList Simplifier::makeParts(Value value, Type part) {
  unsigned count = type(value).bits() / part.bits();
  ValueList parts;
  if (count == 1)
    return {makeCast(value, part)};
  if (foldParts(value, part, parts))
    return parts;
  for (Operand def : numberedSplit(value, part).defs())
    parts.push_back(def.value());
  return parts;
}

const Inst& Simplifier::numberedSplit(Value value, Type part) {
  unsigned count = type(value).bits() / part.bits();
  Operand source = value;
  Entry& entry = lookUp({G_UNMERGE_VALUES, part, {&source, 1}}, count);
  if (!entry.inst) {
    SmallVector<Operand, 16> defs;
    for (unsigned i = 0; i < count; ++i)
      defs.push_back(function.addValue(part));
    emit(G_UNMERGE_VALUES, defs, {source});
    entry.inst = function[block].insts.back();
  }
  return function[entry.inst];
}

Value Simplifier::foldExtraction(const Operation& operation) {
  Value vector = operation[0];
  std::optional<uint64_t> index = function.constantOf(operation[1]);
  if (!index)
    return {};
  if (*index >= type(vector).count())
    return function.undefined(operation.type);
  if (!isLargeVector(type(vector)))
    return makeParts(vector, operation.type)[*index];
  for (unsigned step = 0; step < kMaxTraced; ++step) {
    const Inst& def = function.def(vector);
    if (def.opcode == G_BUILD_VECTOR)
      return def.source(*index);
    std::optional<uint64_t> written =
        def.opcode == G_INSERT_VECTOR_ELT ? function.constantOf(def.source(2)) : std::nullopt;
    if (!written || written == index)
      return written ? def.source(1) : Value();
    vector = def.source(0);
  }
  return {};
}

Value Simplifier::foldInsertion(const Operation& operation) {
  std::optional<uint64_t> index = function.constantOf(operation[2]);
  if (!index || *index >= operation.type.count() || isLargeVector(operation.type))
    return {};
  SmallVector<Operand, 16> elements;
  for (Value element : makeParts(operation[0], operation.type.element()))
    elements.push_back(element);
  elements[*index] = operation[1];
  return make(G_BUILD_VECTOR, operation.type, elements);
}

} // namespace swell
