#include "select/addressing.h"

#include "select/integer.h"
#include "target/memory_opcodes.h"

namespace swell::selection {
namespace {

using enum Opcode;

constexpr uint32_t kMaxLocalOffset = 65535;
constexpr int64_t kMaxBufferOffset = 4095;

/// With the sign.
unsigned globalOffsetBits(const Subtarget& target) {
  return target.atLeast(Generation::Gfx12)          ? 24
         : target.generation() == Generation::Gfx10 ? 12
                                                    : 13;
}

int64_t maxFlatOffset(const Subtarget& target) {
  return target.has(Feature::GlobalInsts) && !target.has(Feature::Gfx10_1Bugs)
             ? lowBits(globalOffsetBits(target) - 1)
             : 0;
}

} // namespace

BaseAndOffset splitAddress(const GenericView& isel, Value pointer, int64_t extra) {
  constexpr unsigned kMaxSteps = 4;
  BaseAndOffset split{pointer, extra};
  for (unsigned step = 0; step < kMaxSteps; ++step) {
    const Inst* sum = isel.match(split.base, G_PTR_ADD);
    std::optional<uint64_t> constant = sum ? isel.constantOf(sum->source(1)) : std::nullopt;
    if (!constant)
      break;
    int64_t offset = signExtend(*constant, isel.type(pointer).bits());
    if (!fitsSigned(offset, 32))
      break;
    // With `nuw` alone, a flat base can lie below the aperture that the sum is in.
    bool stays =
        sum->has(InstFlag::InBounds) || (sum->has(InstFlag::NoUnsignedWrap) &&
                                         isel.type(pointer).addressSpace() != AddressSpace::Flat);
    split = {sum->source(0), split.offset + offset, split.staysInObject && stays};
  }
  return split;
}

/// The sum in registers, made once for the neighbouring accesses that share it.
Operand offsetPointer(Emitter& isel, Value pointer, int64_t offset, Bank bank) {
  if (offset == 0)
    return isel.inBank(pointer, bank);
  uint64_t detail = static_cast<uint64_t>(offset) << 8 | static_cast<uint64_t>(bank);
  return isel.reuse(pointer, detail, [&] {
    return isel.type(pointer).bits() == 32
               ? isel.inBank(add(isel, isel.piece(pointer), imm(offset)), bank)
               : isel.tuple(addWide(isel, pointer, imm(offset), imm(offset >> 32)), bank);
  });
}

/// A 32-bit constant pointer's high half is zero.
Operand widePointer(OperandFormer& isel, Value pointer) {
  return isel.tuple(OperandList{isel.piece(pointer), imm(0)}, isel.function.bank(pointer));
}

MemoryFields globalAddress(Emitter& isel, Value pointer, int64_t extra) {
  auto [base, offset, staysInObject] = splitAddress(isel, pointer, extra);
  unsigned bits = globalOffsetBits(isel.target);
  int64_t near = fitsSigned(offset, bits) ? offset : offset & lowBits(bits - 1);
  int64_t far = offset - near;
  MemoryFields fields{.variant = Variant::Saddr, .offset = static_cast<int32_t>(near)};
  if (isel.isScalar(base)) {
    bool farFits = far >= 0 && fitsSigned(far, 32);
    fields.scalarAddress = offsetPointer(isel, base, farFits ? 0 : far, Bank::Sgpr);
    fields.vectorAddress = imm(farFits ? far : 0);
    return fields;
  }
  // A scalar base takes an unsigned 32-bit offset from a VGPR.
  const Inst* sum = isel.match(base, G_PTR_ADD);
  if (sum && isel.isScalar(sum->source(0)) &&
      (isel.piece(sum->source(1), 1) == imm(0) || isel.known[sum->source(1)].activeBits() <= 32)) {
    fields.scalarAddress = offsetPointer(isel, sum->source(0), far, Bank::Sgpr);
    fields.vectorAddress = isel.piece(sum->source(1));
    return fields;
  }
  return {.vectorAddress = offsetPointer(isel, base, far, Bank::Vgpr), .offset = fields.offset};
}

/// The register alone decides which aperture an access goes to.
static MemoryFields flatAddress(Emitter& isel, Value pointer, int64_t extra) {
  auto [base, offset, staysInObject] = splitAddress(isel, pointer, extra);
  int64_t limit = maxFlatOffset(isel.target);
  if (staysInObject && offset >= 0 && offset <= limit)
    return {.vectorAddress = base, .offset = static_cast<int32_t>(offset)};
  if (extra <= limit)
    return {.vectorAddress = pointer, .offset = static_cast<int32_t>(extra)};
  return {.vectorAddress = offsetPointer(isel, base, offset, Bank::Vgpr)};
}

/// A buffer with no bounds, whose descriptor holds the uniform part of the address.
static MemoryFields addr64Address(OperandFormer& isel, Value pointer, int64_t extra) {
  constexpr uint32_t kDwordFormat = 0xf000;
  constexpr uint32_t kTranslatedAddress = 1 << 24;
  constexpr uint64_t kDetail = ~uint64_t{2};
  auto [base, offset, staysInObject] = splitAddress(isel, pointer, extra);
  if (offset < 0 || offset > INT32_MAX) {
    base = pointer;
    offset = extra;
  }
  MemoryFields fields{.variant = Variant::Addr64,
                      .vectorAddress = base,
                      .scalarOffset = imm(offset & ~kMaxBufferOffset),
                      .offset = static_cast<int32_t>(offset & kMaxBufferOffset)};
  Operand start = imm(0);
  if (isel.isScalar(base)) {
    fields.variant = Variant::Offset;
    start = base;
  } else if (const Inst* sum = isel.match(base, G_PTR_ADD);
             sum && isel.isScalar(sum->source(0)) && sum->has(InstFlag::InBounds)) {
    start = sum->source(0);
    fields.vectorAddress = sum->source(1);
  }
  fields.scalarAddress = isel.reuse(start, kDetail, [&] {
    Operand flags = imm(kDwordFormat | (isel.target.os == Os::Hsa ? kTranslatedAddress : 0));
    return isel.tuple(OperandList{isel.piece(start), isel.piece(start, 1), imm(-1), flags},
                      Bank::Sgpr);
  });
  return fields;
}

MemoryFields localAddress(Emitter& isel, Value pointer, int64_t extra, uint32_t limit) {
  auto [base, offset, staysInObject] = splitAddress(isel, pointer, extra);
  const Inst* sum = isel.match(base, G_PTR_ADD);
  if (std::optional<uint64_t> start = isel.constantOf(base); start && *start + offset <= limit)
    return {.vectorAddress = imm(0), .offset = static_cast<int32_t>(*start + offset)};
  if (std::optional<uint64_t> start = sum ? isel.constantOf(sum->source(0)) : std::nullopt) {
    base = sum->source(1);
    offset += *start;
  }
  // GFX6 checks the register alone against the bounds, so that must not be negative.
  if (offset < 0 || (!isel.target.atLeast(Generation::Gfx7) && !isel.known.isNonNegative(base)))
    return {.vectorAddress = offsetPointer(isel, pointer, extra, Bank::Vgpr)};
  int64_t near = offset <= limit ? offset : offset % std::bit_floor(limit + 1);
  return {.vectorAddress = offsetPointer(isel, base, offset - near, Bank::Vgpr),
          .offset = static_cast<int32_t>(near)};
}

MemoryFields address(Emitter& isel, Value pointer, AddressSpace space, int64_t extra) {
  // ROCm gives a kernel no GDS, and the latest processors have none.
  bool lacksGds = isel.target.os == Os::Hsa || isel.target.atLeast(Generation::Gfx12) ||
                  isel.target.has(Feature::Gfx90aInsts);
  if (space == AddressSpace::Region && lacksGds)
    fail(isel.builder.location, "{} has no GDS{}, which address space 2 needs",
         isel.target.processor->name, isel.target.os == Os::Hsa ? " under amdhsa" : "");
  if (space == AddressSpace::Flat && !isel.target.has(Feature::FlatAddressSpace))
    fail(isel.builder.location,
         "{} has no flat instructions, which this access to address space 0 needs",
         isel.target.processor->name);
  if (space == AddressSpace::Private || isel.type(pointer).bits() > 64)
    fail(isel.builder.location, "swell does not support this access to address space {} yet",
         static_cast<unsigned>(space));
  Format format = accessFormat(space, isel.target);
  if (format == Format::Ds)
    return localAddress(isel, pointer, extra, kMaxLocalOffset);
  if (isel.type(pointer).bits() == 32) {
    if (format != Format::Global)
      fail(isel.builder.location, "a 32-bit constant pointer must be widened before selection");
    return {.vectorAddress = widePointer(isel, pointer), .offset = static_cast<int32_t>(extra)};
  }
  return format == Format::Global ? globalAddress(isel, pointer, extra)
         : format == Format::Flat ? flatAddress(isel, pointer, extra)
                                  : addr64Address(isel, pointer, extra);
}

} // namespace swell::selection
