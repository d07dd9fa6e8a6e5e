// Stack objects, addresses, loads, stores and atomics.
#include "read/translator.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

constexpr Type kStackAddress = Type::pointer(AddressSpace::Private);
/// A lane's scratch offsets, scaled by the wave size, must fit in 31 bits.
constexpr uint64_t kMaxStackObjectBytes = 1 << 24;

} // namespace

void Translator::markLifetime(Opcode marker, Value pointer) {
  if (!function.optimizing())
    return;
  auto defOf = [&](Value value) {
    return function.values[value].def ? &function.def(value) : nullptr;
  };
  const Inst* def = defOf(pointer);
  if (def && def->opcode == G_ADDRSPACE_CAST)
    def = defOf(def->source(0));
  if (!def || def->opcode != G_FRAME_INDEX) {
    emit(marker, {}, {});
    return;
  }
  emit(marker, {}, {(*def)[1]});
  function.frame[(*def)[1].frameSlot()].hasLifetime = true;
}

IrValue Translator::allocate(const IrType* type, IrValue count, std::optional<uint8_t> alignLog2,
                             AddressSpace space) {
  if (space != AddressSpace::Private && space != AddressSpace::Flat)
    fail(location, "an alloca must be in address space 5");
  layOut(type, location);
  uint8_t alignment = alignLog2.value_or(type->alignLog2);
  if (!count.type)
    count = {types_.integer(32), function.constant(s32, 1)};
  require(count.type->is(TypeKind::Integer), "an integer count", count.type);
  auto fixedCount = function.constantOf(count.value);
  if (std::max(type->size, uint64_t{1} << alignment) > kMaxStackObjectBytes ||
      (fixedCount && type->size > 0 && *fixedCount > kMaxStackObjectBytes / type->size))
    fail(location, "this alloca is larger than scratch memory can be");

  Value address;
  if (fixedCount && head_.index == 0) {
    auto bytes = static_cast<uint32_t>(std::max<uint64_t>(*fixedCount * type->size, 1));
    address = build(G_FRAME_INDEX, kStackAddress, {function.frame.add({bytes, alignment})});
  } else {
    Value bytes = apply(G_MUL, resize(count.value, s32), type->size);
    address = build(G_DYN_STACKALLOC, kStackAddress, {bytes, imm(1 << alignment)});
    function.info.hasDynamicAlloca = true;
  }
  return {types_.pointer(space), castAddressSpace(address, Type::pointer(space))};
}

IrValue Translator::elementPointer(const IrType* type, IrValue base,
                                   std::span<const IrValue> indices, InstFlags flags) {
  require(base.type->holdsPointers(), "a pointer", base.type);
  const IrType* result = base.type;
  for (IrValue index : indices) {
    require(index.type->holdsIntegers(), "an integer index", index.type);
    if (!result->is(TypeKind::Vector))
      result = types_.withElement(index.type, result);
    require(!index.type->is(TypeKind::Vector) || index.type->hasShapeOf(result),
            "vectors of one length", index.type);
  }
  auto spread = [&](Value value) {
    Type element = this->type(value);
    if (element.count() == result->count)
      return value;
    return join(element.withCount(result->count), ValueList(result->count, value));
  };
  auto commonConstant = [&](Value value) {
    if (!this->type(value).isVector())
      return function.constantOf(value);
    ValueList parts = elements(value);
    bool isSplat = std::equal(parts.begin() + 1, parts.end(), parts.begin());
    return isSplat ? function.constantOf(parts[0]) : std::nullopt;
  };

  Type offsetType = indexType(result->low);
  InstFlags scaleFlags;
  scaleFlags.set(InstFlag::NoUnsignedWrap, flags.has(InstFlag::NoUnsignedWrap));
  scaleFlags.set(InstFlag::NoSignedWrap, flags.has(InstFlag::NoUnsignedSignedWrap));
  Value pointer = spread(base.value);
  uint64_t offset = 0;
  layOut(type, location);
  for (const IrValue& index : indices) {
    std::optional<uint64_t> known = commonConstant(index.value);
    if (&index != indices.data()) {
      require(type->isAggregate() || type->is(TypeKind::Vector), "a type with parts", type);
      if (type->is(TypeKind::Struct)) {
        if (!known || *known >= type->members.size())
          fail(location, "an index into '{}' must be a constant below {}", toString(type),
               type->members.size());
        offset += type->members[*known].offset;
        type = type->members[*known].type;
        continue;
      }
      type = type->element;
    }
    if (known || type->size == 0) {
      offset += known ? signExtend(*known, index.type->low.elementBits()) * type->size : 0;
      continue;
    }
    Value scaled = resize(spread(index.value), offsetType, G_SEXT);
    if (!std::has_single_bit(type->size))
      scaled = apply(G_MUL, scaled, type->size, scaleFlags);
    else if (unsigned shift = std::countr_zero(type->size); shift >= offsetType.elementBits())
      continue;
    else if (shift > 0)
      scaled = apply(G_SHL, scaled, shift, scaleFlags);
    // With a constant moved past it, a negative index could step outside the object on the way.
    if (offset != 0 && !flags.has(InstFlag::NoUnsignedWrap))
      flags = {};
    pointer = apply(G_PTR_ADD, pointer, scaled, flags);
  }
  return {result, offsetPointer(pointer, signExtend(offset, offsetType.elementBits()), flags)};
}

MemoryOperand Translator::describeAccess(IrValue pointer, const IrType* type,
                                         const IrAccess& access) const {
  require(pointer.type->is(TypeKind::Pointer), "a pointer", pointer.type);
  checkValueType(layOut(type, location), location);
  MemoryOperand memory = access.memory;
  memory.space = pointer.type->low.addressSpace();
  memory.bits = type->low.bits();
  memory.alignLog2 = access.alignLog2.value_or(type->alignLog2);
  if (memory.isAtomic()) {
    require(type->low && memory.bits >= 8 && std::has_single_bit(memory.bits),
            "a power of two of bytes in an atomic access", type);
    if (memory.alignment() < memory.bytes())
      fail(location, "an atomic access of {0} bytes must be aligned to {0}", memory.bytes());
  }
  return memory;
}

IrValue Translator::loadValue(const IrType* type, IrValue pointer, const IrAccess& access) {
  MemoryOperand memory = describeAccess(pointer, type, access);
  if (memory.ordering != withoutRelease(memory.ordering))
    fail(location, "a load cannot have release ordering");
  if (memory.isSimple() &&
      (memory.space == AddressSpace::Constant || memory.space == AddressSpace::Constant32Bit))
    memory.flags.set(MemoryFlag::Invariant);
  if (type->low)
    return {type, load(type->low, pointer.value, memory)};
  ValueList parts;
  forEachLeaf(type, 0, [&](const IrType* leaf, uint64_t offset) {
    parts.push_back(load(leaf->low, offsetPointer(pointer.value, offset),
                         memory.part(offset, leaf->low.bits())));
  });
  return fromLeaves(type, parts);
}

void Translator::storeValue(IrValue value, IrValue pointer, const IrAccess& access) {
  MemoryOperand memory = describeAccess(pointer, value.type, access);
  memory.flags.clear({MemoryFlag::Invariant, MemoryFlag::NoClobber});
  if (memory.ordering == Ordering::Acquire || memory.ordering == Ordering::AcquireRelease)
    fail(location, "a store cannot have acquire ordering");
  if (value.type->low)
    return store(value.value, pointer.value, memory);
  ValueList parts = leaves(value);
  const Value* next = parts.begin();
  forEachLeaf(value.type, 0, [&](const IrType* leaf, uint64_t offset) {
    store(*next++, offsetPointer(pointer.value, offset), memory.part(offset, leaf->low.bits()));
  });
}

IrValue Translator::atomicUpdate(Opcode opcode, IrValue pointer, IrValue value,
                                 const IrAccess& access) {
  MemoryOperand memory = describeAccess(pointer, value.type, access);
  if (memory.ordering < Ordering::Monotonic)
    fail(location, "an atomicrmw cannot be unordered");
  if (has(opcode, OpcodeFlag::FloatData)) {
    require(value.type->holdsFloats(), "floats", value.type);
    memory.flags.set(MemoryFlag::BFloat, value.type->scalarKind == TypeKind::BFloat);
  } else if (opcode != G_ATOMICRMW_XCHG) {
    require(value.type->is(TypeKind::Integer), "an integer", value.type);
  }
  Value old = function.addValue(value.type->low);
  emit(opcode, {old}, {pointer.value, value.value}).memory = function.memoryOperands.add(memory);
  return {value.type, old};
}

IrValue Translator::compareExchange(IrValue pointer, IrValue expected, IrValue desired,
                                    const IrAccess& access) {
  const IrType* type = expected.type;
  require(type->is(TypeKind::Integer) || type->is(TypeKind::Pointer), "an integer or pointer",
          type);
  require(desired.type == type, "two values of one type", desired.type);
  MemoryOperand memory = describeAccess(pointer, type, access);
  if (std::min(memory.ordering, memory.failureOrdering) < Ordering::Monotonic ||
      memory.failureOrdering != withoutRelease(memory.failureOrdering))
    fail(location, "a cmpxchg cannot be unordered, nor release when it fails");
  Value old = function.addValue(type->low);
  emit(G_ATOMIC_CMPXCHG, {old}, {pointer.value, expected.value, desired.value}).memory =
      function.memoryOperands.add(memory);
  return fromLeaves(layOut(types_.structure(std::array{type, boolean_}), location),
                    std::array{old, compare(Predicate::Eq, old, expected.value)});
}

void Translator::fence(const IrAccess& access) {
  if (access.memory.ordering < Ordering::Acquire)
    fail(location, "a fence must acquire or release");
  emit(G_FENCE, {}, {}).memory = function.memoryOperands.add(access.memory);
}

} // namespace swell
