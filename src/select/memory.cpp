#include "select/memory.h"

#include "mir/atomic_expansion.h"
#include "select/addressing.h"
#include "select/scratch.h"
#include "select/source_modifiers.h"
#include "select/system.h"
#include "target/inline_constants.h"
#include "target/memory_opcodes.h"

#include <algorithm>

namespace swell::selection {
namespace {

using enum Opcode;

#define SWELL_SPACES(name, local) {FLAT_##name, GLOBAL_##name, BUFFER_##name##_OFFSET, local}
struct AccessRow {
  unsigned bits;
  OpcodesByFormat load, store, signedLoad, storeHighHalf;
};
constexpr AccessRow kAccesses[] = {
    {32, SWELL_SPACES(LOAD_DWORD, DS_READ_B32), SWELL_SPACES(STORE_DWORD, DS_WRITE_B32)},
    {64, SWELL_SPACES(LOAD_DWORDX2, DS_READ_B64), SWELL_SPACES(STORE_DWORDX2, DS_WRITE_B64)},
    {96, SWELL_SPACES(LOAD_DWORDX3, DS_READ_B96), SWELL_SPACES(STORE_DWORDX3, DS_WRITE_B96)},
    {128, SWELL_SPACES(LOAD_DWORDX4, DS_READ_B128), SWELL_SPACES(STORE_DWORDX4, DS_WRITE_B128)},
    {8, SWELL_SPACES(LOAD_UBYTE, DS_READ_U8), SWELL_SPACES(STORE_BYTE, DS_WRITE_B8),
     SWELL_SPACES(LOAD_SBYTE, DS_READ_I8), SWELL_SPACES(STORE_BYTE_D16_HI, DS_WRITE_B8_D16_HI)},
    {16, SWELL_SPACES(LOAD_USHORT, DS_READ_U16), SWELL_SPACES(STORE_SHORT, DS_WRITE_B16),
     SWELL_SPACES(LOAD_SSHORT, DS_READ_I16), SWELL_SPACES(STORE_SHORT_D16_HI, DS_WRITE_B16_D16_HI)},
};
#undef SWELL_SPACES

constexpr unsigned kWidestVectorAccess = 128;

/// The bits of the next access, of what remains. LDS needs 96 and 128 bits aligned to 16 bytes,
/// though two halves that are each aligned can go in one instruction.
unsigned nextAccessBits(const MemoryOperand& remaining, const Subtarget& target) {
  unsigned bits = std::min<unsigned>(alignUp(remaining.bits, 8), kWidestVectorAccess);
  bool isLocal = accessFormat(remaining.space, target) == Format::Ds;
  if (!target.atLeast(Generation::Gfx7) && (bits == 96 || (isLocal && bits > 64)))
    return 64;
  return isLocal && bits > 64 && remaining.alignment() < (bits == 128 ? 8 : 16) ? 64 : bits;
}

} // namespace

/// Only a buffer access before GFX12 takes a constant here, and only an inline one.
static Operand scalarOffset(OperandFormer& isel, Opcode opcode, Operand offset) {
  if (isVectorMemory(info(opcode).format) && offset.isImmediate()) {
    if (!isel.target.atLeast(Generation::Gfx12) &&
        isInlineConstant(offset.payload, OperandType::I32, isel.target))
      return offset;
    if (offset == imm(0))
      return physical(reg::kNull);
  }
  return isel.inBank(offset, Bank::Sgpr);
}

Value emitMemory(Emitter& isel, Opcode opcode, const MemoryFields& fields, MemoryId memory,
                 bool returnsValue) {
  // M0 has the base and the size of the GDS that an instruction can reach.
  constexpr uint32_t kWholeGds = 0xffff;
  bool isGds = memory && isel.function.memoryOperands[memory].space == AddressSpace::Region;
  if (info(opcode).format != Format::Ds)
    opcode = withVariant(opcode, fields.variant, returnsValue);
  SWELL_CHECK(opcode != None);
  SmallVector<Operand> sources;
  for (const OperandInfo& operand : operandInfo(opcode).subspan(info(opcode).defCount)) {
    switch (operand.role) {
    case OperandRole::Vaddr:
      sources.push_back(fields.vectorAddress);
      break;
    case OperandRole::Saddr:
    case OperandRole::Sbase:
      sources.push_back(isel.inBank(fields.scalarAddress, Bank::Sgpr));
      break;
    case OperandRole::Soffset:
      sources.push_back(scalarOffset(isel, opcode, fields.scalarOffset));
      break;
    case OperandRole::CachePolicy:
      sources.push_back(imm(fields.cachePolicy));
      break;
    case OperandRole::BufferFormat:
      sources.push_back(imm(fields.bufferFormat));
      break;
    case OperandRole::Gds:
      sources.push_back(imm(isGds));
      break;
    case OperandRole::Swizzle:
      sources.push_back(imm(fields.isSwizzled));
      break;
    case OperandRole::Vdata:
      sources.push_back(fields.data);
      break;
    case OperandRole::Data1:
      sources.push_back(fields.secondData);
      break;
    case OperandRole::Offset:
    case OperandRole::Offset0:
      sources.push_back(imm(fields.offset));
      break;
    case OperandRole::Offset1:
      sources.push_back(imm(fields.secondOffset));
      break;
    default:
      sources.push_back(imm(0));
      break;
    }
  }
  Value result =
      isGds ? emitWithM0(isel, imm(kWholeGds), opcode, sources) : isel.emit(opcode, sources);
  isel.last->memory = memory;
  if (isGds && !isel.keepsM0) {
    Pieces operands(isel.last->operands());
    operands.push_back(implicitUse(physical(reg::kM0)));
    isel.function.setOperands(*isel.last, operands);
  }
  return result;
}

/// One instruction of a load, or of a store of `data`.
static Value access(Emitter& isel, const Inst& inst, Value pointer, unsigned byteOffset,
                    unsigned bits, Operand data) {
  MemoryOperand memory = isel.function.memory(inst).part(byteOffset, bits);
  MemoryId memoryId = bits == isel.function.memory(inst).bits
                          ? inst.memory
                          : isel.function.memoryOperands.add(memory);
  bool stores = inst.opcode == G_STORE;
  const AccessRow* row = std::find_if(std::begin(kAccesses), std::end(kAccesses),
                                      [&](const AccessRow& r) { return r.bits == bits; });
  if (row == std::end(kAccesses))
    isel.cannotSelect(inst);
  Format format = accessFormat(memory.space, isel.target);
  if (format == Format::Ds && bits >= 64 && bits != 96 && memory.alignment() * 8 < bits) {
    constexpr unsigned kMaxPairOffset = 254;
    unsigned unit = bits / 16;
    MemoryFields fields = localAddress(isel, pointer, byteOffset, kMaxPairOffset * unit);
    if (fields.offset % unit != 0)
      fields = {.vectorAddress = offsetPointer(isel, pointer, byteOffset, Bank::Vgpr)};
    fields.offset /= unit;
    fields.secondOffset = fields.offset + 1;
    if (stores) {
      fields.data = data.part(0, unit / 4);
      fields.secondData = data.part(unit / 4, unit / 4);
    }
    return emitMemory(isel,
                      stores ? (bits == 64 ? DS_WRITE2_B32 : DS_WRITE2_B64)
                             : (bits == 64 ? DS_READ2_B32 : DS_READ2_B64),
                      fields, memoryId);
  }
  MemoryFields fields = address(isel, pointer, memory.space, byteOffset);
  if (!stores)
    return emitMemory(
        isel, (inst.opcode == G_SEXTLOAD && bits < 32 ? row->signedLoad : row->load)[format],
        fields, memoryId);
  data = bits < 32 && isel.can(row->storeHighHalf[format]) ? foldHighHalf(isel, isel.piece(data))
                                                           : data;
  fields.data = data.withoutModifiers();
  return emitMemory(isel, (data.has(OperandFlag::OpSel) ? row->storeHighHalf : row->store)[format],
                    fields, memoryId);
}

void selectLoad(Emitter& isel, const Inst& inst) {
  MemoryOperand memory = isel.function.memory(inst);
  if (isel.type(inst.result()) == s1 ||
      divideRoundingUp(memory.bits, 32) != isel.type(inst.result()).dwords())
    isel.cannotSelect(inst);
  if (memory.space == AddressSpace::Private)
    return selectScratchAccess(isel, inst);
  Pieces parts;
  for (unsigned done = 0, bits = 0; done < memory.bits; done += bits) {
    bits = nextAccessBits(memory.part(done / 8, memory.bits - done), isel.target);
    parts.push_back(access(isel, inst, inst.source(0), done / 8, bits, {}));
  }
  isel.defineAs(inst.result(), parts);
}

bool foldSignIntoLoad(PieceMap& isel, Value loaded, unsigned bits) {
  const Inst& generic = isel.function.def(loaded);
  if ((generic.opcode != G_ZEXTLOAD && generic.opcode != G_LOAD) || isel.useCounts[loaded] != 1 ||
      isel.function.memory(generic).bits != bits || isel.type(loaded).bits() > 32 ||
      !isel.piece(loaded).isValue() || !isel.function.optimizing())
    return false;
  Inst& load = isel.function.def(isel.piece(loaded).value());
  Format format = accessFormat(isel.function.memory(generic).space, isel.target);
  const AccessRow* row = std::ranges::find(kAccesses, bits, &AccessRow::bits);
  if (bits >= 32 || row == std::end(kAccesses) ||
      isel.function.memory(generic).space == AddressSpace::Private ||
      info(load.opcode).base != info(row->load[format]).base)
    return false;
  load.opcode = withVariant(row->signedLoad[format], info(load.opcode).variant);
  return true;
}

void selectStore(Emitter& isel, const Inst& inst) {
  MemoryOperand memory = isel.function.memory(inst);
  if (isel.type(inst.source(0)) == s1)
    isel.cannotSelect(inst);
  if (memory.space == AddressSpace::Private)
    return selectScratchAccess(isel, inst);
  for (unsigned done = 0, bits = 0; done < memory.bits; done += bits) {
    bits = nextAccessBits(memory.part(done / 8, memory.bits - done), isel.target);
    access(isel, inst, inst.source(1), done / 8, bits,
           inst[0].part(done / 32, divideRoundingUp(bits, 32)));
  }
}

Opcode atomicInstruction(const GenericView& isel, const Inst& inst, Opcode generic, Format format) {
  std::optional<AtomicData> data = atomicData(isel.function, inst);
  Opcode opcode =
      data ? atomicOpcode(generic, *data, format, isel.useCounts[inst.result()] > 0, isel.target)
           : None;
  if (!data)
    isel.cannotSelect(inst);
  if (opcode == None)
    fail(inst.location,
         "{} has no instruction for {} of {} in this memory, with its features as they are",
         isel.target.processor->name, opcodeName(generic), toString(isel.type(inst.result())));
  return opcode;
}

void selectAtomic(Emitter& isel, const Inst& inst) {
  MemoryOperand memory = isel.function.memory(inst);
  if (inst.defCount != 1 || memory.bits != isel.type(inst.result()).bits())
    isel.cannotSelect(inst);
  Format format = accessFormat(memory.space, isel.target);
  Opcode opcode = atomicInstruction(isel, inst, inst.opcode, format);
  MemoryFields fields = address(isel, inst.source(0), memory.space);
  fields.data = inst[2];
  if (inst.opcode == G_ATOMIC_CMPXCHG && format == Format::Ds) {
    // GFX11 changed the order.
    fields.secondData = inst[3];
    if (isel.can(DS_CMPSTORE_B32))
      std::swap(fields.data, fields.secondData);
  } else if (inst.opcode == G_ATOMIC_CMPXCHG) {
    Pieces both = isel.pieces(inst[3]);
    both.append(isel.pieces(inst[2]));
    fields.data = isel.tuple(both, Bank::Vgpr);
  }
  if (Value old =
          emitMemory(isel, opcode, fields, inst.memory, has(opcode, OpcodeFlag::AtomicReturn)))
    isel.define(inst.result(), old);
}

} // namespace swell::selection
