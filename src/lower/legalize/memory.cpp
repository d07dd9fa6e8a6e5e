// Splits loads and stores into the sizes that instructions have, and lowers pointer arithmetic
// and casts between address spaces.
#include "lower/legalize/legalizer.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

bool isSegment(AddressSpace space) {
  return space == AddressSpace::Local || space == AddressSpace::Private;
}

bool allowsUnaligned(const Subtarget& target, AddressSpace space) {
  // In a buffer of scratch memory, the bytes after a lane's dword are another lane's.
  if (space == AddressSpace::Private && !target.has(Feature::FlatScratch))
    return false;
  Feature needed = space == AddressSpace::Local || space == AddressSpace::Region
                       ? Feature::UnalignedLdsAccess
                   : space == AddressSpace::Private || space == AddressSpace::Flat
                       ? Feature::UnalignedScratchAccess
                       : Feature::UnalignedBufferAccess;
  return target.has(Feature::UnalignedAccessMode) && target.has(needed);
}

/// The most bits that one instruction can move at this alignment.
unsigned widestAccess(const Subtarget& target, const MemoryOperand& memory, bool isLoad) {
  unsigned aligned = 8 * std::min<uint64_t>(memory.alignment(), 64);
  bool isFree = allowsUnaligned(target, memory.space);
  if (aligned < 32 && !isFree)
    return aligned;
  unsigned inWgp = target.has(Feature::LdsMisalignedBug) && !target.has(Feature::CuMode)
                       ? std::clamp(aligned, 32u, 128u)
                       : 128;
  switch (memory.space) {
  case AddressSpace::Local:
  case AddressSpace::Region:
    // Two halves that are each aligned can go in one instruction, but GFX6 mishandles its offsets.
    if (!target.atLeast(Generation::Gfx7))
      return std::min(aligned, 64u);
    return std::min(inWgp, isFree ? 128 : 2 * aligned);
  case AddressSpace::Private:
    return target.has(Feature::FlatScratch) ? 128 : 32;
  case AddressSpace::Flat:
    // Before GFX9, the dwords of a lane's scratch are not next to each other for a flat access.
    return target.atLeast(Generation::Gfx9) ? inWgp : 32;
  default:
    // The load may turn out to be uniform.
    return isLoad ? 512 : 128;
  }
}

} // namespace

unsigned nextAccessBits(const Subtarget& target, const MemoryOperand& remaining, bool isLoad,
                        SourceLocation location) {
  if (remaining.isAtomic()) {
    if (remaining.bits > 64 || !std::has_single_bit(remaining.bits) ||
        remaining.alignment() < remaining.bytes())
      fail(location, "an atomic access must be of 8, 16, 32 or 64 bits, and aligned to its size");
    return remaining.bits;
  }
  uint64_t alignedBits = 8 * remaining.alignment();
  unsigned bits = remaining.bits;
  // An aligned load can read a little too much, since it cannot cross into another page.
  bool hasThreeDwords = target.atLeast(Generation::Gfx7);
  if (isLoad && remaining.isSimple() && alignedBits >= std::bit_ceil(bits) &&
      (bits < 64 || (bits < 128 && (bits != 96 || !hasThreeDwords))))
    bits = std::bit_ceil(bits);
  bits = std::min(bits, widestAccess(target, remaining, isLoad));
  bool takesThree =
      hasThreeDwords && (remaining.space != AddressSpace::Local || alignedBits >= 128 ||
                         allowsUnaligned(target, remaining.space));
  return bits >= 96 && bits < 128 && takesThree ? 96 : std::bit_floor(bits);
}

/// The function's attributes give a 32-bit constant pointer's high half.
Value Legalizer::widenConstantPointer(Value pointer, Type wide) {
  if (function_.info.addressHighBits == 0)
    return zext(pointer, wide);
  return merge(wide, Values{cast(pointer, s32), constant(s32, function_.info.addressHighBits)});
}

Value Legalizer::legalPointer(Value pointer) {
  if (type(pointer).addressSpace() == AddressSpace::Constant32Bit)
    pointer = widenConstantPointer(pointer, Type::pointer(AddressSpace::Constant));
  return legal(pointer);
}

Value Legalizer::offsetPointer(Value pointer, unsigned bytes) {
  return emit(G_PTR_ADD, type(pointer), {pointer, constant(Type::scalar(bitsOf(pointer)), bytes)},
              {InstFlag::InBounds, InstFlag::NoUnsignedWrap});
}

void Legalizer::legalizeLoad(InstId id) {
  Inst& inst = function_[id];
  Value result = inst.result();
  MemoryOperand memory = function_.memory(inst);
  if (memory.bits >= 32 && memory.bits == bitsOf(result) && isRegisterType(type(result)) &&
      nextAccessBits(target_, memory, true, builder_.location) == memory.bits) {
    inst[1] = legalPointer(inst.source(0));
    return builder_.append(id);
  }
  replacements_[result] = load(inst.opcode, type(result), inst.source(0), memory);
}

Value Legalizer::load(Opcode opcode, Type resultType, Value pointer, MemoryOperand memory) {
  pointer = legalPointer(pointer);
  unsigned total = alignUp(memory.bits, 8);
  Bits bits;
  for (unsigned done = 0, size = 0; done < total; done += size) {
    size = nextAccessBits(target_, memory.part(done / 8, total - done), true, builder_.location);
    Value address = offsetPointer(pointer, done / 8);
    Value part = function_.addValue(Type::vector(divideRoundingUp(size, 32), s32));
    bool isSigned = opcode == G_SEXTLOAD && size == memory.bits;
    builder_.emit(size >= 32 ? G_LOAD
                  : isSigned ? G_SEXTLOAD
                             : G_ZEXTLOAD,
                  {part}, {address})
        .memory = function_.memoryOperands.add(memory.part(done / 8, size));
    append(bits, part, 0, std::min(size, total - done));
  }
  Value loaded = fromBits(total <= Type::kMaxScalarBits ? Type::scalar(total) : resultType, bits);
  if (memory.bits < resultType.bits())
    loaded = cast(loaded, Type::scalar(memory.bits));
  return resize(opcode == G_SEXTLOAD   ? G_SEXT
                : opcode == G_ZEXTLOAD ? G_ZEXT
                                       : G_ANYEXT,
                loaded, resultType);
}

void Legalizer::store(Value value, Value pointer, MemoryOperand memory) {
  pointer = legalPointer(pointer);
  unsigned total = alignUp(memory.bits, 8);
  if (total != memory.bits)
    value = zext(cast(value, Type::scalar(memory.bits)), Type::scalar(total));
  for (unsigned done = 0, size = 0; done < total; done += size) {
    size = nextAccessBits(target_, memory.part(done / 8, total - done), false, builder_.location);
    bool isWhole = size >= 32 && size == bitsOf(value) && isRegisterType(type(value));
    Type partType = isWhole     ? type(value)
                    : size < 32 ? Type::scalar(size)
                                : Type::vector(size / 32, s32);
    Value part = legal(size < 32 ? cast(extract(value, done, partType), s32)
                                 : extract(value, done, partType));
    Value address = offsetPointer(pointer, done / 8);
    builder_.emit(G_STORE, {}, {part, address}).memory =
        function_.memoryOperands.add(memory.part(done / 8, size));
  }
}

/// Outside LDS, the new value and the expected one go in one tuple.
void Legalizer::legalizeCompareSwap(InstId id) {
  const Inst& inst = function_[id];
  Type data = type(inst.result());
  Type number = Type::scalar(data.bits());
  Value expected = cast(inst.source(1), number);
  Value written = cast(inst.source(2), number);
  AddressSpace space = function_.memory(inst).space;
  Value pointer = legal(inst.source(0));
  Value old = function_.addValue(number);
  if (space == AddressSpace::Local || space == AddressSpace::Region)
    builder_.emit(G_ATOMIC_CMPXCHG, {old}, {pointer, legal(expected), legal(written)}).memory =
        inst.memory;
  else
    builder_
        .emit(G_AMDGPU_ATOMIC_CMPXCHG, {old},
              {pointer, legal(merge(Type::vector(2, number), Values{written, expected}))})
        .memory = inst.memory;
  replacements_[inst.result()] = cast(old, data);
  if (inst.defCount > 1)
    replacements_[inst.result(1)] = compare(Predicate::Eq, old, expected);
}

/// Only MIR files have these: the front end expands the IR's own.
void Legalizer::lowerMemoryCopy(const Inst& inst) {
  constexpr uint64_t kMaxBytes = 4096;
  uint64_t bytes = constantOf(inst.source(2)).value_or(UINT64_MAX);
  if (bytes > kMaxBytes)
    fail(inst.location, "{} needs a constant size of at most {} bytes", opcodeName(inst.opcode),
         kMaxBytes);
  if (bytes == 0)
    return;
  Type block = Type::vector(bytes, s8);
  MemoryOperand written = function_.memory(inst).part(0, block.bits());
  Value data =
      inst.opcode == G_MEMSET
          ? merge(block, Values(bytes, cast(inst.source(1), s8)))
          : load(G_LOAD, block, inst.source(1),
                 function_.memoryOperands[MemoryId(inst.memory.index + 1)].part(0, block.bits()));
  store(data, inst.source(0), written);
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
  if (from == AddressSpace::Constant32Bit && to != from)
    return widenConstantPointer(pointer, operation.type);
  return zext(pointer, operation.type);
}

} // namespace swell
