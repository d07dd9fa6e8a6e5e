#include "select/scalar_memory.h"

#include "mir/buffer_access.h"
#include "select/addressing.h"
#include "select/memory.h"
#include "select/regroup.h"

namespace swell::selection {
namespace {

using enum Opcode;

struct LoadRow {
  unsigned bits;
  Opcode plain, buffer;
  Opcode signedPlain = None, signedBuffer = None;
};
#define SWELL_LOADS(name) S_LOAD_##name##_IMM, S_BUFFER_LOAD_##name##_IMM
constexpr LoadRow kScalarLoads[] = {{8, SWELL_LOADS(U8), SWELL_LOADS(I8)},
                                    {16, SWELL_LOADS(U16), SWELL_LOADS(I16)},
                                    {32, SWELL_LOADS(DWORD)},
                                    {64, SWELL_LOADS(DWORDX2)},
                                    {96, SWELL_LOADS(DWORDX3)},
                                    {128, SWELL_LOADS(DWORDX4)},
                                    {256, SWELL_LOADS(DWORDX8)},
                                    {512, SWELL_LOADS(DWORDX16)}};
#undef SWELL_LOADS

/// The narrowest load that holds so many bits, or else the widest.
const LoadRow& loadOf(unsigned bits, const Subtarget& target) {
  for (const LoadRow& row : kScalarLoads)
    if (row.bits >= bits && isAvailable(row.plain, target))
      return row;
  return std::end(kScalarLoads)[-1];
}

/// Puts a constant offset in the instruction, if it fits. GFX6 and GFX7 count it in dwords.
bool holdOffset(MemoryFields& fields, uint32_t offset, const Subtarget& target) {
  constexpr uint32_t kMaxShortOffset = 255;
  if (target.atLeast(Generation::Gfx8)) {
    if (offset >> (target.atLeast(Generation::Gfx12) ? 23 : 20) != 0)
      return false;
    fields.variant = Variant::Imm;
    fields.offset = static_cast<int32_t>(offset);
    return true;
  }
  if (offset % 4 != 0 || (offset / 4 > kMaxShortOffset && !target.atLeast(Generation::Gfx7)))
    return false;
  fields.variant = offset / 4 > kMaxShortOffset ? Variant::ImmCi : Variant::Imm;
  fields.offset = static_cast<int32_t>(offset / 4);
  return true;
}

/// From GFX9 a constant can go with the register.
bool holdOffsets(MemoryFields& fields, Operand variable, uint32_t offset, const Subtarget& target) {
  bool takesBoth = target.atLeast(Generation::Gfx9);
  if (offset != 0 && (!takesBoth || !holdOffset(fields, offset, target)))
    return false;
  fields.variant = takesBoth ? Variant::SgprImm : Variant::Sgpr;
  fields.offset = static_cast<int32_t>(offset);
  fields.scalarOffset = variable;
  return true;
}

} // namespace

/// Each part of the address is rounded down by itself, so each must be a multiple of `unit`.
static MemoryFields scalarAddress(OperandFormer& isel, Value pointer, int64_t extra,
                                  unsigned unit) {
  auto [base, offset, staysInObject] = splitAddress(isel, pointer, extra);
  if (offset < 0 || offset % unit != 0 || offset > UINT32_MAX || isel.type(pointer).bits() == 32) {
    base = pointer;
    offset = extra;
  }
  MemoryFields fields{.scalarAddress =
                          isel.type(pointer).bits() == 32 ? widePointer(isel, pointer) : base};
  if (const Inst* sum = isel.match(base, G_PTR_ADD); sum && isel.type(pointer).bits() == 64) {
    Known index = isel.known[sum->source(1)];
    if (index.activeBits() <= 32 && index.trailingZeros() >= unsigned(std::countr_zero(unit)) &&
        holdOffsets(fields, isel.piece(sum->source(1)), offset, isel.target)) {
      fields.scalarAddress = sum->source(0);
      return fields;
    }
  }
  if (!holdOffset(fields, offset, isel.target))
    holdOffsets(fields, imm(offset), 0, isel.target);
  return fields;
}

/// Before GFX12 a narrow load reads its whole dword, which its alignment keeps within the page.
void selectScalarLoad(Emitter& isel, const Inst& inst) {
  MemoryOperand memory = isel.function.memory(inst);
  if (isel.type(inst.result()) == s1 ||
      divideRoundingUp(memory.bits, 32) != isel.type(inst.result()).dwords())
    isel.cannotSelect(inst);
  bool isSigned = inst.opcode == G_SEXTLOAD;
  Pieces parts;
  const LoadRow* row = nullptr;
  for (unsigned done = 0; done < memory.bits; done += row->bits) {
    unsigned rest = alignUp(memory.bits - done, 8);
    row = &loadOf(rest, isel.target);
    if (row->bits > alignUp(rest, 32) && memory.part(done / 8, 0).alignment() * 8 < row->bits)
      row = &loadOf(std::bit_floor(rest), isel.target);
    MemoryId part = row->bits == memory.bits
                        ? inst.memory
                        : isel.function.memoryOperands.add(memory.part(done / 8, row->bits));
    parts.push_back(emitMemory(
        isel, isSigned && row->bits < 32 ? row->signedPlain : row->plain,
        scalarAddress(isel, inst.source(0), done / 8, std::min(row->bits / 8, 4u)), part));
  }
  if (inst.opcode != G_LOAD && memory.bits < std::min(row->bits, 32u))
    parts[0] = extractBits(isel, parts[0], 0, memory.bits, isSigned);
  isel.defineAs(inst.result(), parts);
}

void selectScalarBufferLoad(Emitter& isel, const Inst& inst, const BufferAccess& access) {
  MemoryOperand memory = isel.function.memory(inst);
  const LoadRow& row = loadOf(memory.bits, isel.target);
  if (row.bits < memory.bits || (memory.bits < 32 && row.bits != memory.bits))
    isel.cannotSelect(inst);
  MemoryFields fields{
      .scalarAddress = inst[access.descriptor],
      .cachePolicy = access.policy & cache::knownBits(isel.target) &
                     ~(isel.target.atLeast(Generation::Gfx12) ? 0 : cache::kSlc | cache::kScc)};
  std::optional<uint64_t> fixed = isel.constantOf(access.offset);
  const Inst* sum = isel.match(access.offset, G_ADD);
  // The hardware adds the two parts without wrapping.
  uint64_t addend =
      sum && (sum->has(InstFlag::NoUnsignedWrap)) ? isel.constantOf(sum->source(1)).value_or(1) : 1;
  if (fixed ? !holdOffset(fields, *fixed, isel.target)
            : addend % 4 != 0 || !holdOffsets(fields, sum->source(0), addend, isel.target))
    holdOffsets(fields, access.offset, 0, isel.target);
  isel.define(inst.result(), emitMemory(isel, access.isSigned ? row.signedBuffer : row.buffer,
                                        fields, inst.memory));
}

} // namespace swell::selection
