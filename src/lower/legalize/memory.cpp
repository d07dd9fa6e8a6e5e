#include "lower/legalize/memory.h"

#include <algorithm>

namespace swell::legalization {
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
static Value widenConstantPointer(LegalBuilder& mir, Value pointer, Type wide) {
  if (mir.function.info.addressHighBits == 0)
    return mir.zext(pointer, wide);
  return mir.merge(
      wide, Values{mir.cast(pointer, s32), mir.constant(s32, mir.function.info.addressHighBits)});
}

Value legalPointer(LegalBuilder& mir, Value pointer) {
  if (mir.type(pointer).addressSpace() == AddressSpace::Constant32Bit)
    pointer = widenConstantPointer(mir, pointer, Type::pointer(AddressSpace::Constant));
  return mir.legal(pointer);
}

static Value offsetPointer(LegalBuilder& mir, Value pointer, unsigned bytes) {
  return mir.emit(G_PTR_ADD, mir.type(pointer),
                  {pointer, mir.constant(Type::scalar(mir.bitsOf(pointer)), bytes)},
                  {InstFlag::InBounds, InstFlag::NoUnsignedWrap});
}

Value load(LegalBuilder& mir, Opcode opcode, Type resultType, Value pointer, MemoryOperand memory) {
  pointer = legalPointer(mir, pointer);
  unsigned total = alignUp(memory.bits, 8);
  Bits bits;
  for (unsigned done = 0, size = 0; done < total; done += size) {
    size =
        nextAccessBits(mir.target, memory.part(done / 8, total - done), true, mir.builder.location);
    Value address = offsetPointer(mir, pointer, done / 8);
    Value part = mir.function.addValue(Type::vector(divideRoundingUp(size, 32), s32));
    bool isSigned = opcode == G_SEXTLOAD && size == memory.bits;
    mir.builder.emit(size >= 32 ? G_LOAD
                     : isSigned ? G_SEXTLOAD
                                : G_ZEXTLOAD,
                     {part}, {address})
        .memory = mir.function.memoryOperands.add(memory.part(done / 8, size));
    mir.append(bits, part, 0, std::min(size, total - done));
  }
  Value loaded =
      mir.fromBits(total <= Type::kMaxScalarBits ? Type::scalar(total) : resultType, bits);
  if (memory.bits < resultType.bits())
    loaded = mir.cast(loaded, Type::scalar(memory.bits));
  return mir.resize(opcode == G_SEXTLOAD   ? G_SEXT
                    : opcode == G_ZEXTLOAD ? G_ZEXT
                                           : G_ANYEXT,
                    loaded, resultType);
}

void store(LegalBuilder& mir, Value value, Value pointer, MemoryOperand memory) {
  pointer = legalPointer(mir, pointer);
  unsigned total = alignUp(memory.bits, 8);
  if (total != memory.bits)
    value = mir.zext(mir.cast(value, Type::scalar(memory.bits)), Type::scalar(total));
  for (unsigned done = 0, size = 0; done < total; done += size) {
    size = nextAccessBits(mir.target, memory.part(done / 8, total - done), false,
                          mir.builder.location);
    bool isWhole = size >= 32 && size == mir.bitsOf(value) && isRegisterType(mir.type(value));
    Type partType = isWhole     ? mir.type(value)
                    : size < 32 ? Type::scalar(size)
                                : Type::vector(size / 32, s32);
    Value part = mir.legal(size < 32 ? mir.cast(mir.extract(value, done, partType), s32)
                                     : mir.extract(value, done, partType));
    Value address = offsetPointer(mir, pointer, done / 8);
    mir.builder.emit(G_STORE, {}, {part, address}).memory =
        mir.function.memoryOperands.add(memory.part(done / 8, size));
  }
}

/// Outside LDS, the new value and the expected one go in one tuple.
Results lowerCompareSwap(LegalBuilder& mir, const Inst& inst) {
  Type data = mir.type(inst.result());
  Type number = Type::scalar(data.bits());
  Value expected = mir.cast(inst.source(1), number);
  Value written = mir.cast(inst.source(2), number);
  AddressSpace space = mir.function.memory(inst).space;
  Value pointer = mir.legal(inst.source(0));
  Value old = mir.function.addValue(number);
  if (space == AddressSpace::Local || space == AddressSpace::Region)
    mir.builder.emit(G_ATOMIC_CMPXCHG, {old}, {pointer, mir.legal(expected), mir.legal(written)})
        .memory = inst.memory;
  else
    mir.builder
        .emit(G_AMDGPU_ATOMIC_CMPXCHG, {old},
              {pointer, mir.legal(mir.merge(Type::vector(2, number), Values{written, expected}))})
        .memory = inst.memory;
  Value result = mir.cast(old, data);
  return {result, inst.defCount > 1 ? mir.compare(Predicate::Eq, old, expected) : Value()};
}

/// Only MIR files have these: the front end expands the IR's own.
void lowerMemoryCopy(LegalBuilder& mir, const Inst& inst) {
  constexpr uint64_t kMaxBytes = 4096;
  uint64_t bytes = mir.constantOf(inst.source(2)).value_or(UINT64_MAX);
  if (bytes > kMaxBytes)
    fail(inst.location, "{} needs a constant size of at most {} bytes", opcodeName(inst.opcode),
         kMaxBytes);
  if (bytes == 0)
    return;
  Type block = Type::vector(bytes, s8);
  MemoryOperand written = mir.function.memory(inst).part(0, block.bits());
  Value data = inst.opcode == G_MEMSET
                   ? mir.merge(block, Values(bytes, mir.cast(inst.source(1), s8)))
                   : load(mir, G_LOAD, block, inst.source(1),
                          mir.function.memoryOperands[MemoryId(inst.memory.index + 1)].part(
                              0, block.bits()));
  store(mir, data, inst.source(0), written);
}

Results lowerPointerAdd(LegalBuilder& mir, const Operation& operation) {
  if (operation.bits() > 64)
    fail(mir.builder.location, "pointers to address space {} are not supported",
         static_cast<unsigned>(operation.type.addressSpace()));
  Type integer = Type::scalar(operation.bits());
  if (operation.opcode == G_PTRMASK)
    return mir.cast(mir.bitAnd(mir.cast(operation[0], integer), mir.zext(operation[1], integer)),
                    operation.type);
  return mir.type(operation[1]) == integer
             ? mir.emit(operation)
             : mir.emit(G_PTR_ADD, operation.type, {operation[0], mir.sext(operation[1], integer)},
                        operation.flags);
}

/// The high half of the flat addresses of LDS or of scratch.
Value aperture(LegalBuilder& mir, AddressSpace space) {
  return mir.dwords(mir.emit(
      COPY, s64,
      {physical(space == AddressSpace::Local ? reg::kSharedBase : reg::kPrivateBase, 2)}))[1];
}

/// Null is -1 in LDS and scratch, and 0 elsewhere.
Results lowerAddressSpaceCast(LegalBuilder& mir, const Operation& operation) {
  Value pointer = operation[0];
  AddressSpace from = mir.type(pointer).addressSpace();
  AddressSpace to = operation.type.addressSpace();
  if (isSegment(from) && to == AddressSpace::Flat) {
    Value flat = mir.merge(operation.type, Values{mir.cast(pointer, s32), aperture(mir, from)});
    return mir.select(mir.compare(Predicate::Ne, mir.cast(pointer, s32), mir.constant(s32, -1)),
                      flat, mir.constant(operation.type, 0));
  }
  if (from == AddressSpace::Flat && isSegment(to))
    return mir.select(mir.compare(Predicate::Ne, pointer, mir.constantLike(pointer, 0)),
                      mir.cast(pointer, operation.type), mir.constant(operation.type, -1));
  auto isGlobal = [](AddressSpace space) {
    return pointerBits(space) == 64 || space == AddressSpace::Constant32Bit;
  };
  if (!isGlobal(from) || !isGlobal(to))
    fail(mir.builder.location, "a pointer cannot be cast from address space {} to {}",
         static_cast<unsigned>(from), static_cast<unsigned>(to));
  if (from == AddressSpace::Constant32Bit && to != from)
    return widenConstantPointer(mir, pointer, operation.type);
  return mir.zext(pointer, operation.type);
}

} // namespace swell::legalization
