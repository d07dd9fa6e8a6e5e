// Addressing modes: how much of an address an instruction's own fields can hold.
#include "select/selector.h"

namespace swell {
namespace {

using enum Opcode;

// GFX11's offset fields.
constexpr unsigned kGlobalOffsetBits = 13;
constexpr unsigned kScalarOffsetBits = 21;
constexpr int64_t kMaxFlatOffset = 4095;
constexpr uint32_t kMaxLocalOffset = 65535;

} // namespace

Selector::BaseAndOffset Selector::splitAddress(Value pointer, int64_t extra) const {
  constexpr unsigned kMaxSteps = 4;
  BaseAndOffset split{pointer, extra};
  for (unsigned step = 0; step < kMaxSteps; ++step) {
    const Inst* sum = match(split.base, G_PTR_ADD);
    std::optional<uint64_t> constant = sum ? constantOf(sum->source(1)) : std::nullopt;
    if (!constant)
      break;
    int64_t offset = signExtend(*constant, type(pointer).bits());
    if (!fitsSigned(offset, 32))
      break;
    split = {sum->source(0), split.offset + offset,
             split.staysInObject &&
                 sum->flags.hasAny({InstFlag::InBounds, InstFlag::NoUnsignedWrap})};
  }
  return split;
}

/// The sum in registers, made once for the neighbouring accesses that share it.
Operand Selector::offsetPointer(Value pointer, int64_t offset, Bank bank) {
  if (offset == 0)
    return inBank(pointer, bank);
  uint64_t detail = static_cast<uint64_t>(offset) << 8 | static_cast<uint64_t>(bank);
  if (!isRecent(memoFor(pointer, detail), pointer, detail)) {
    Operand sum = type(pointer).bits() == 32
                      ? inBank(add(piece(pointer), imm(offset)), bank)
                      : tuple(addWide(pointer, imm(offset), imm(offset >> 32)), bank);
    memoFor(pointer, detail) = {pointer, detail, sum, builder_.block, function_.instCount()};
  }
  return memoFor(pointer, detail).value;
}

/// A 32-bit constant pointer's high half is zero.
Operand Selector::widePointer(Value pointer) {
  return tuple(OperandList{piece(pointer), imm(0)}, function_.bank(pointer));
}

MemoryFields Selector::globalAddress(Value pointer, int64_t extra) {
  if (type(pointer).bits() == 32)
    return {.vectorAddress = widePointer(pointer), .offset = static_cast<int32_t>(extra)};
  auto [base, offset, staysInObject] = splitAddress(pointer, extra);
  int64_t near =
      fitsSigned(offset, kGlobalOffsetBits) ? offset : offset & lowBits(kGlobalOffsetBits - 1);
  int64_t far = offset - near;
  MemoryFields fields{.variant = Variant::Saddr, .offset = static_cast<int32_t>(near)};
  if (isScalar(base)) {
    bool farFits = far >= 0 && fitsSigned(far, 32);
    fields.scalarAddress = offsetPointer(base, farFits ? 0 : far, Bank::Sgpr);
    fields.vectorAddress = imm(farFits ? far : 0);
    return fields;
  }
  // A scalar base takes an unsigned 32-bit offset from a VGPR.
  const Inst* sum = match(base, G_PTR_ADD);
  if (sum && isScalar(sum->source(0)) &&
      (piece(sum->source(1), 1) == imm(0) || known_[sum->source(1)].activeBits() <= 32)) {
    fields.scalarAddress = offsetPointer(sum->source(0), far, Bank::Sgpr);
    fields.vectorAddress = piece(sum->source(1));
    return fields;
  }
  return {.vectorAddress = offsetPointer(base, far, Bank::Vgpr), .offset = fields.offset};
}

/// The register alone decides which aperture an access goes to.
MemoryFields Selector::flatAddress(Value pointer, int64_t extra) {
  auto [base, offset, staysInObject] = splitAddress(pointer, extra);
  if (!staysInObject || offset < 0 || offset > kMaxFlatOffset)
    return {.vectorAddress = pointer, .offset = static_cast<int32_t>(extra)};
  return {.vectorAddress = base, .offset = static_cast<int32_t>(offset)};
}

MemoryFields Selector::localAddress(Value pointer, int64_t extra, uint32_t limit) {
  auto [base, offset, staysInObject] = splitAddress(pointer, extra);
  const Inst* sum = match(base, G_PTR_ADD);
  if (std::optional<uint64_t> start = constantOf(base); start && *start + offset <= limit)
    return {.vectorAddress = imm(0), .offset = static_cast<int32_t>(*start + offset)};
  if (std::optional<uint64_t> start = sum ? constantOf(sum->source(0)) : std::nullopt) {
    base = sum->source(1);
    offset += *start;
  }
  if (offset < 0)
    return {.vectorAddress = offsetPointer(pointer, extra, Bank::Vgpr)};
  int64_t near = offset <= limit ? offset : offset % std::bit_floor(limit + 1);
  return {.vectorAddress = offsetPointer(base, offset - near, Bank::Vgpr),
          .offset = static_cast<int32_t>(near)};
}

MemoryFields Selector::scalarAddress(Value pointer, int64_t extra) {
  MemoryFields fields{
      .variant = Variant::Imm, .scalarAddress = pointer, .offset = static_cast<int32_t>(extra)};
  if (type(pointer).bits() == 32) {
    fields.scalarAddress = widePointer(pointer);
    return fields;
  }
  // Each part of the address is rounded down to a dword by itself, so each must be aligned.
  auto [base, offset, staysInObject] = splitAddress(pointer, extra);
  if (offset < 0 || offset % 4 != 0 || !fitsSigned(offset, kScalarOffsetBits))
    return fields;
  fields.scalarAddress = base;
  fields.offset = static_cast<int32_t>(offset);
  if (const Inst* sum = match(base, G_PTR_ADD)) {
    Known index = known_[sum->source(1)];
    if (index.activeBits() <= 32 && index.trailingZeros() >= 2) {
      fields.variant = Variant::SgprImm;
      fields.scalarAddress = sum->source(0);
      fields.scalarOffset = piece(sum->source(1));
    }
  }
  return fields;
}

MemoryFields Selector::address(Value pointer, AddressSpace space, int64_t extra) {
  switch (space) {
  case AddressSpace::Flat:
    return flatAddress(pointer, extra);
  case AddressSpace::Local:
    return localAddress(pointer, extra, kMaxLocalOffset);
  case AddressSpace::Private:
  case AddressSpace::Region:
  case AddressSpace::BufferFatPointer:
  case AddressSpace::BufferResource:
  case AddressSpace::BufferStridedPointer:
    fail(builder_.location, "memory in address space {} is not supported",
         static_cast<unsigned>(space));
  default:
    return globalAddress(pointer, extra);
  }
}

} // namespace swell
