#include "select/buffer.h"

#include "mir/buffer_access.h"
#include "select/integer.h"
#include "select/memory.h"
#include "select/regroup.h"
#include "select/scalar_memory.h"
#include "target/intrinsics.h"

#include <algorithm>

namespace swell::selection {
namespace {

using enum Opcode;

// By the number of dwords, or of channels.
using OpcodesByCount = std::array<Opcode, 4>;
constexpr OpcodesByCount kLoads = {BUFFER_LOAD_DWORD_OFFSET, BUFFER_LOAD_DWORDX2_OFFSET,
                                   BUFFER_LOAD_DWORDX3_OFFSET, BUFFER_LOAD_DWORDX4_OFFSET};
constexpr OpcodesByCount kStores = {BUFFER_STORE_DWORD_OFFSET, BUFFER_STORE_DWORDX2_OFFSET,
                                    BUFFER_STORE_DWORDX3_OFFSET, BUFFER_STORE_DWORDX4_OFFSET};
/// By whether it is 16 bits wide, then: a store, a load and a signed load.
constexpr Opcode kNarrow[2][3] = {
    {BUFFER_STORE_BYTE_OFFSET, BUFFER_LOAD_UBYTE_OFFSET, BUFFER_LOAD_SBYTE_OFFSET},
    {BUFFER_STORE_SHORT_OFFSET, BUFFER_LOAD_USHORT_OFFSET, BUFFER_LOAD_SSHORT_OFFSET}};

struct FormattedRow {
  Intrinsic operation;
  OpcodesByCount dwords, halves, unpackedHalves;
};
#define SWELL_CHANNELS(name, end) {name##_X##end, name##_XY##end, name##_XYZ##end, name##_XYZW##end}
#define SWELL_FORMATTED(operation, name)                                                           \
  {Intrinsic::operation, SWELL_CHANNELS(name, _OFFSET), SWELL_CHANNELS(name##_D16, _OFFSET),       \
   SWELL_CHANNELS(name##_D16, _gfx80_OFFSET)}
constexpr FormattedRow kFormatted[] = {SWELL_FORMATTED(RawBufferLoadFormat, BUFFER_LOAD_FORMAT),
                                       SWELL_FORMATTED(RawBufferStoreFormat, BUFFER_STORE_FORMAT),
                                       SWELL_FORMATTED(RawTbufferLoad, TBUFFER_LOAD_FORMAT),
                                       SWELL_FORMATTED(RawTbufferStore, TBUFFER_STORE_FORMAT)};
#undef SWELL_FORMATTED
#undef SWELL_CHANNELS

} // namespace

/// The hardware adds the register and the instruction's offset in 32 bits, as the IR does.
static MemoryFields bufferAddress(Emitter& isel, const Inst& inst, const BufferAccess& access,
                                  uint32_t extra) {
  bool isRecent = isel.target.atLeast(Generation::Gfx12);
  uint32_t maxOffset = lowBits(isRecent ? 23 : 12);
  uint32_t swizzleBit = isRecent ? 0x40 : 0x8;
  // A scalar load that the vector unit does has no scalar offset of its own. Each of its parts
  // must have room in the instruction, and all must be addressed alike.
  bool isFree = access.scalarOffset == 0;
  uint32_t bytes = isel.function.memory(inst).bytes();
  uint32_t room = isFree && bytes > 16 ? maxOffset + 1 - bytes : maxOffset;
  auto addendOf = [&](const Inst* sum) {
    return sum ? isel.constantOf(sum->source(1)).value_or(UINT32_MAX) : UINT32_MAX;
  };

  Operand lane = isel.piece(access.offset);
  Operand scalar = isFree ? imm(0) : isel.piece(inst[access.scalarOffset]);
  uint32_t fixed = access.fixedOffset;
  const Inst* sum = isel.match(access.offset, G_ADD);
  if (const Inst* bits = isel.match(access.offset, G_OR);
      bits && isel.constantOf(bits->source(1)) &&
      (isel.known[bits->source(0)].possible() & addendOf(bits)) == 0)
    sum = bits;
  // To read a counter's old value after its step would keep both in registers.
  if (const Inst* phi = sum ? isel.match(sum->source(0), G_PHI) : nullptr;
      phi && std::ranges::count(phi->uses(), Operand(access.offset)) != 0)
    sum = nullptr;
  if (lane.isImmediate()) {
    fixed += std::exchange(lane, imm(0)).payload;
  } else if (addendOf(sum) + fixed <= room) {
    // A scalar offset is added without wrapping, so it gets the whole sum.
    if (isFree && isel.isScalar(access.offset)) {
      scalar = std::exchange(lane, imm(0));
    } else {
      fixed += addendOf(sum);
      lane = isel.piece(sum->source(0));
    }
  } else if (sum && sum->opcode == G_ADD && isel.useCounts[access.offset] == 1) {
    for (unsigned i = 0; i < 2; ++i) {
      if (const Inst* inner = isel.match(sum->source(i), G_ADD); addendOf(inner) + fixed <= room) {
        fixed += addendOf(inner);
        lane = add(isel, isel.piece(inner->source(0)), isel.piece(sum->source(1 - i)));
        break;
      }
    }
  }
  uint32_t excess = fixed <= room ? 0 : (fixed & maxOffset) <= room ? fixed & ~maxOffset : fixed;
  // Before GFX8 a scalar offset escapes the range check, and on GFX12 it cannot be a constant.
  if (isFree && isel.target.atLeast(Generation::Gfx8) && !isRecent && excess != 0)
    scalar = imm(excess);
  else
    lane = add(isel, lane, imm(excess));
  fixed += extra - excess;
  lane = add(isel, lane, imm(fixed & ~maxOffset));
  MemoryFields fields{.scalarAddress = inst[access.descriptor],
                      .scalarOffset = scalar,
                      .offset = static_cast<int32_t>(fixed & maxOffset),
                      .cachePolicy = access.policy & cache::knownBits(isel.target),
                      .isSwizzled = access.scalarOffset != 0 && (access.policy & swizzleBit) != 0,
                      .bufferFormat = access.format};
  if (lane == imm(0)) {
    fields.variant = access.index ? Variant::Idxen : Variant::Offset;
    fields.vectorAddress = access.index;
  } else {
    fields.variant = access.index ? Variant::Bothen : Variant::Offen;
    fields.vectorAddress =
        access.index ? isel.tuple(OperandList{isel.piece(access.index), lane}, Bank::Vgpr) : lane;
  }
  return fields;
}

/// For GFX8's 16-bit formats, which have a dword for each channel.
Operand unpackedHalves(Emitter& isel, Value data, unsigned count) {
  Pieces parts;
  for (unsigned i = 0; i < count; ++i)
    parts.push_back(shiftRight(isel, isel.piece(data, i / 2), i % 2 * 16));
  return isel.tuple(parts, Bank::Vgpr);
}

Pieces packedHalves(Emitter& isel, Operand channels) {
  Pieces parts;
  for (unsigned i = 0, count = isel.pieceCount(channels); i < count; i += 2)
    parts.push_back(pack(isel, isel.piece(channels, i),
                         i + 1 < count ? isel.piece(channels, i + 1) : Operand()));
  return parts;
}

void selectBuffer(Emitter& isel, const Inst& inst, const BufferAccess& access) {
  if (access.operation == Intrinsic::SBufferLoad && isel.isScalar(inst.result()))
    return selectScalarBufferLoad(isel, inst, access);
  MemoryOperand memory = isel.function.memory(inst);
  auto emitAt = [&](Opcode opcode, unsigned byteOffset, unsigned bits, Operand data) {
    MemoryFields fields = bufferAddress(isel, inst, access, byteOffset);
    fields.data = data;
    fields.cachePolicy &= ~(has(opcode, OpcodeFlag::Atomic) ? cache::kGlc : 0);
    // GFX12 reserves a load's last temporal hint.
    if (isel.target.atLeast(Generation::Gfx12) && !has(opcode, OpcodeFlag::MayStore) &&
        (fields.cachePolicy & cache::kHintMask) == cache::kHintMask)
      fields.cachePolicy &= ~cache::kHintMask;
    return emitMemory(isel, opcode, fields,
                      isel.function.memoryOperands.add(memory.part(byteOffset, bits)),
                      has(opcode, OpcodeFlag::AtomicReturn));
  };

  bool stores = inst.defCount == 0;
  unsigned firstSource = inst.defCount + (inst.opcode == G_INTRINSIC ? 1 : 0);
  Value data = firstSource < access.descriptor ? inst[firstSource].value() : inst.result();
  Pieces loaded;
  if (Opcode atomic = atomicOperation(access.operation); atomic != None) {
    Opcode opcode = atomicInstruction(isel, inst, atomic, Format::Mubuf);
    Pieces operands = isel.pieces(data);
    if (atomic == G_ATOMIC_CMPXCHG)
      operands.append(isel.pieces(inst[firstSource + 1]));
    if (Value old = emitAt(opcode, 0, memory.bits, isel.tuple(operands, Bank::Vgpr)))
      loaded.push_back(old);
  } else if (const FormattedRow* row =
                 std::ranges::find(kFormatted, access.operation, &FormattedRow::operation);
             row != std::end(kFormatted)) {
    unsigned channelBits = isel.type(data).elementBits();
    unsigned count = memory.bits / channelBits;
    if ((channelBits != 16 && channelBits != 32) || memory.bits % channelBits != 0 || count > 4)
      isel.cannotSelect(inst);
    if (channelBits == 32 || !isel.target.has(Feature::UnpackedD16))
      loaded.push_back(
          emitAt((channelBits == 32 ? row->dwords : row->halves)[count - 1], 0, memory.bits, data));
    else if (Value channels = emitAt(row->unpackedHalves[count - 1], 0, memory.bits,
                                     stores ? unpackedHalves(isel, data, count) : Operand()))
      loaded = packedHalves(isel, channels);
  } else {
    if (memory.bits % 16 != 0 && memory.bits != 8)
      isel.cannotSelect(inst);
    for (unsigned done = 0, bits = 0; done < memory.bits; done += bits) {
      bits = memory.bits - done < 32 ? memory.bits - done
                                     : std::min((memory.bits - done) / 32 * 32, 128u);
      if (bits == 96 && !isel.target.atLeast(Generation::Gfx7))
        bits = 64;
      Opcode opcode = bits < 32 ? kNarrow[bits == 16][stores ? 0 : 1 + access.isSigned]
                                : (stores ? kStores : kLoads)[bits / 32 - 1];
      loaded.push_back(emitAt(opcode, done / 8, bits,
                              Operand(data).part(done / 32, divideRoundingUp(bits, 32))));
    }
  }
  if (!stores)
    isel.defineAs(inst.result(), loaded);
}

} // namespace swell::selection
