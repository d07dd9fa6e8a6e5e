// Splits loads and stores into the sizes that instructions have, and lowers pointer arithmetic,
// casts between address spaces and variable indices into vectors.
#include "legalize/legalizer.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

bool isSegment(AddressSpace space) {
  return space == AddressSpace::Local || space == AddressSpace::Private;
}

} // namespace

unsigned Legalizer::nextAccessBits(const MemoryOperand& remaining, bool isLoad) const {
  if (remaining.isAtomic()) {
    if (remaining.bits > 64 || !std::has_single_bit(remaining.bits) ||
        remaining.alignment() < remaining.bytes())
      fail(builder_.location,
           "an atomic access must be of 8, 16, 32 or 64 bits, and aligned to its size");
    return remaining.bits;
  }
  // A load from memory that the scalar unit reads may turn out to be uniform.
  bool mayBeScalar = isLoad && !isSegment(remaining.space) && remaining.space != AddressSpace::Flat;
  unsigned bits = std::min(remaining.bits, mayBeScalar ? 512u : 128u);
  if (remaining.alignment() < 4 && !function_.target.has(Feature::UnalignedAccessMode))
    bits = std::min<unsigned>(bits, 8 * remaining.alignment());
  if (bits == 24 && isLoad && remaining.alignment() >= 4 && remaining.isSimple())
    return 32;
  return bits >= 96 && bits < 128 ? 96 : std::bit_floor(bits);
}

Value Legalizer::offsetPointer(Value pointer, unsigned bytes) {
  return emit(G_PTR_ADD, type(pointer), {pointer, constant(Type::scalar(bitsOf(pointer)), bytes)},
              {InstFlag::InBounds, InstFlag::NoUnsignedWrap});
}

void Legalizer::legalizeLoad(InstId id) {
  Inst& inst = function_[id];
  Value result = inst.result();
  Value pointer = legal(inst.source(0));
  MemoryOperand memory = function_.memory(inst);
  unsigned total = alignUp(memory.bits, 8);
  if (total >= 32 && total == bitsOf(result) && isRegisterType(type(result)) &&
      nextAccessBits(memory, true) == total) {
    inst[1] = pointer;
    return builder_.append(id);
  }
  Bits bits;
  for (unsigned done = 0, size = 0; done < total; done += size) {
    size = nextAccessBits(memory.part(done / 8, total - done), true);
    Value address = offsetPointer(pointer, done / 8);
    Value part = function_.addValue(Type::vector(divideRoundingUp(size, 32), s32));
    builder_.emit(size < 32 ? G_ZEXTLOAD : G_LOAD, {part}, {address}).memory =
        function_.memoryOperands.add(memory.part(done / 8, size));
    append(bits, part, 0, std::min(size, total - done));
  }
  Value loaded = fromBits(total <= Type::kMaxScalarBits ? Type::scalar(total) : type(result), bits);
  if (memory.bits < bitsOf(result))
    loaded = cast(loaded, Type::scalar(memory.bits));
  replacements_[result] = resize(inst.opcode == G_SEXTLOAD   ? G_SEXT
                                 : inst.opcode == G_ZEXTLOAD ? G_ZEXT
                                                             : G_ANYEXT,
                                 loaded, type(result));
}

void Legalizer::legalizeStore(InstId id) {
  Inst& inst = function_[id];
  Value value = inst.source(0);
  Value pointer = legal(inst.source(1));
  MemoryOperand memory = function_.memory(inst);
  unsigned total = alignUp(memory.bits, 8);
  if (total != memory.bits)
    value = zext(cast(value, Type::scalar(memory.bits)), Type::scalar(total));
  for (unsigned done = 0, size = 0; done < total; done += size) {
    size = nextAccessBits(memory.part(done / 8, total - done), false);
    bool isWhole = size >= 32 && size == bitsOf(value) && isRegisterType(type(value));
    Value part =
        legal(isWhole ? value
                      : extract(value, done,
                                size < 32 ? Type::scalar(size) : Type::vector(size / 32, s32)));
    Value address = offsetPointer(pointer, done / 8);
    builder_.emit(G_STORE, {}, {size == 16 ? cast(part, s32) : part, address}).memory =
        size == memory.bits ? inst.memory
                            : function_.memoryOperands.add(memory.part(done / 8, size));
  }
}

Results Legalizer::lowerPointerAdd(const Operation& operation) {
  if (operation.bits() > 64)
    fail(builder_.location, "pointers to address space {} are not supported",
         static_cast<unsigned>(operation.type.addressSpace()));
  Type integer = Type::scalar(operation.bits());
  if (operation.opcode == G_PTRMASK)
    return cast(bitAnd(cast(operation[0], integer), zext(operation[1], integer)), operation.type);
  return type(operation[1]) == integer
             ? emit(operation)
             : emit(G_PTR_ADD, operation.type, {operation[0], sext(operation[1], integer)},
                    operation.flags);
}

/// The high half of the flat addresses of LDS or of scratch.
Value Legalizer::aperture(AddressSpace space) {
  return dwords(
      emit(COPY, s64,
           {physical(space == AddressSpace::Local ? reg::kSharedBase : reg::kPrivateBase, 2)}))[1];
}

/// A descriptor is a 48-bit address, a stride, a number of records and a word of flags.
Value Legalizer::makeBufferDescriptor(const Inst& inst) {
  return merge(type(inst.result()), Values{cast(inst.source(1), Type::scalar(48)), inst.source(2),
                                           cast(inst.source(3), s32), inst.source(4)});
}

/// Records the size of the access, which the data's type will no longer show once it is legal.
void Legalizer::describeBufferAccess(Inst& inst) {
  constexpr uint64_t kVolatileBit = 1u << 31;
  MemoryOperand memory{.bits = bitsOf(inst.defCount > 0 ? inst.result() : inst.source(1)),
                       .space = AddressSpace::BufferResource};
  memory.flags.set(MemoryFlag::Volatile,
                   (constantOf(inst.uses().back().value()).value_or(0) & kVolatileBit) != 0);
  inst.memory = function_.memoryOperands.add(memory);
}

/// Null is -1 in LDS and scratch, and 0 elsewhere.
Results Legalizer::lowerAddressSpaceCast(const Operation& operation) {
  Value pointer = operation[0];
  AddressSpace from = type(pointer).addressSpace();
  AddressSpace to = operation.type.addressSpace();
  if (isSegment(from) && to == AddressSpace::Flat) {
    Value flat = merge(operation.type, Values{cast(pointer, s32), aperture(from)});
    return select(compare(Predicate::Ne, cast(pointer, s32), constant(s32, -1)), flat,
                  constant(operation.type, 0));
  }
  if (from == AddressSpace::Flat && isSegment(to))
    return select(compare(Predicate::Ne, pointer, constantLike(pointer, 0)),
                  cast(pointer, operation.type), constant(operation.type, -1));
  auto isGlobal = [](AddressSpace space) {
    return pointerBits(space) == 64 || space == AddressSpace::Constant32Bit;
  };
  if (!isGlobal(from) || !isGlobal(to))
    fail(builder_.location, "a pointer cannot be cast from address space {} to {}",
         static_cast<unsigned>(from), static_cast<unsigned>(to));
  return zext(pointer, operation.type);
}

Results Legalizer::lowerExtractElement(const Operation& operation) {
  Value vector = operation[0];
  Type vectorType = type(vector);
  unsigned bits = operation.bits();
  if (std::optional<uint64_t> index = constantOf(operation[1]))
    return *index < vectorType.count() ? element(vector, *index)
                                       : function_.undefined(operation.type);
  Value index = zext(operation[1], s32);
  if (bits % 32 == 0 && vectorType.isVector() && isRegisterType(vectorType))
    return emit(G_EXTRACT_VECTOR_ELT, operation.type, {vector, index});
  if (bits == 8 || bits == 16) {
    Value dword = build(G_EXTRACT_VECTOR_ELT, s32,
                        {cast(vector, Type::vector(vectorType.dwords(), s32)),
                         lshr(index, std::countr_zero(32 / bits))});
    return cast(
        binary(G_LSHR, dword, bitAnd(shl(index, std::countr_zero(bits)), constant(s32, 31))),
        operation.type);
  }
  Value result = element(vector, 0);
  for (unsigned i = 1; i < vectorType.count(); ++i)
    result = select(compare(Predicate::Eq, index, constant(s32, i)), element(vector, i), result);
  return result;
}

Results Legalizer::lowerInsertElement(const Operation& operation) {
  Value vector = operation[0];
  Value inserted = operation[1];
  unsigned bits = bitsOf(inserted);
  if (std::optional<uint64_t> index = constantOf(operation[2]))
    return *index < operation.type.count()
               ? regroup({G_INSERT, operation.type, {vector, inserted, imm(*index * bits)}})
               : vector;
  Value index = zext(operation[2], s32);
  if (bits % 32 == 0 && operation.type.isVector() && isRegisterType(operation.type))
    return emit(G_INSERT_VECTOR_ELT, operation.type, {vector, inserted, index});
  Values parts;
  if (bits == 8 || bits == 16) {
    Value shift = bitAnd(shl(index, std::countr_zero(bits)), constant(s32, 31));
    Value mask = binary(G_SHL, constant(s32, lowBits(bits)), shift);
    Value field = binary(G_SHL, zext(inserted, s32), shift);
    Value position = lshr(index, std::countr_zero(32 / bits));
    for (Value dword : dwords(vector))
      parts.push_back(select(compare(Predicate::Eq, position, constant(s32, parts.size())),
                             bitOr(bitAnd(dword, bitNot(mask)), field), dword));
  } else {
    for (unsigned i = 0; i < operation.type.count(); ++i)
      parts.push_back(
          select(compare(Predicate::Eq, index, constant(s32, i)), inserted, element(vector, i)));
  }
  return merge(operation.type, parts);
}

} // namespace swell
