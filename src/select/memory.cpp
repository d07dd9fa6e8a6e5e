// Selects loads, stores and atomics. Cache bits and waits come later, from the memory operand.
#include "select/selector.h"

#include "target/inline_constants.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

struct OpcodesBySpace {
  Opcode flat = None, global = None, local = None;

  Opcode operator[](AddressSpace space) const {
    return space == AddressSpace::Flat ? flat : space == AddressSpace::Local ? local : global;
  }
};

#define SWELL_SPACES(name, local) {FLAT_##name, GLOBAL_##name, local}
struct AccessRow {
  unsigned bits;
  OpcodesBySpace load, store, signedLoad, storeHighHalf;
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

struct AtomicOpcodes {
  Opcode flat = None, global = None, local = None, localReturning = None;
};
struct AtomicRow {
  Opcode generic;
  AtomicOpcodes single, wide;
};
#define SWELL_ATOMIC(generic, name, local, kind)                                                   \
  {G_ATOMICRMW_##generic,                                                                          \
   {FLAT_ATOMIC_##name, GLOBAL_ATOMIC_##name, DS_##local##_##kind##32,                             \
    DS_##local##_RTN_##kind##32},                                                                  \
   {FLAT_ATOMIC_##name##_X2, GLOBAL_ATOMIC_##name##_X2, DS_##local##_##kind##64,                   \
    DS_##local##_RTN_##kind##64}}
constexpr AtomicOpcodes kCompareSwap = {FLAT_ATOMIC_CMPSWAP, GLOBAL_ATOMIC_CMPSWAP, DS_CMPSTORE_B32,
                                        DS_CMPSTORE_RTN_B32};
constexpr AtomicOpcodes kWideCompareSwap = {FLAT_ATOMIC_CMPSWAP_X2, GLOBAL_ATOMIC_CMPSWAP_X2,
                                            DS_CMPSTORE_B64, DS_CMPSTORE_RTN_B64};
constexpr AtomicRow kAtomics[] = {
    SWELL_ATOMIC(ADD, ADD, ADD, U),
    SWELL_ATOMIC(SUB, SUB, SUB, U),
    SWELL_ATOMIC(AND, AND, AND, B),
    SWELL_ATOMIC(OR, OR, OR, B),
    SWELL_ATOMIC(XOR, XOR, XOR, B),
    SWELL_ATOMIC(MAX, SMAX, MAX, I),
    SWELL_ATOMIC(MIN, SMIN, MIN, I),
    SWELL_ATOMIC(UMAX, UMAX, MAX, U),
    SWELL_ATOMIC(UMIN, UMIN, MIN, U),
    SWELL_ATOMIC(UINC_WRAP, INC, INC, U),
    SWELL_ATOMIC(UDEC_WRAP, DEC, DEC, U),
    {G_ATOMICRMW_XCHG,
     {FLAT_ATOMIC_SWAP, GLOBAL_ATOMIC_SWAP, None, DS_WRXCHG_RTN_B32},
     {FLAT_ATOMIC_SWAP_X2, GLOBAL_ATOMIC_SWAP_X2, None, DS_WRXCHG_RTN_B64}},
    {G_ATOMIC_CMPXCHG, kCompareSwap, kWideCompareSwap},
    {G_AMDGPU_ATOMIC_CMPXCHG, kCompareSwap, kWideCompareSwap},
    {G_ATOMICRMW_FADD,
     {FLAT_ATOMIC_ADD_F32, GLOBAL_ATOMIC_ADD_F32, DS_ADD_F32, DS_ADD_RTN_F32},
     {}},
    {G_ATOMICRMW_FMIN,
     {FLAT_ATOMIC_FMIN, GLOBAL_ATOMIC_FMIN, DS_MIN_F32, DS_MIN_RTN_F32},
     {None, None, DS_MIN_F64, DS_MIN_RTN_F64}},
    {G_ATOMICRMW_FMAX,
     {FLAT_ATOMIC_FMAX, GLOBAL_ATOMIC_FMAX, DS_MAX_F32, DS_MAX_RTN_F32},
     {None, None, DS_MAX_F64, DS_MAX_RTN_F64}},
};
#undef SWELL_ATOMIC

constexpr unsigned kWidestVectorAccess = 128;

/// The bits of the next access, of what remains. LDS needs 96 and 128 bits aligned to 16 bytes,
/// though two halves that are each aligned can go in one instruction.
unsigned nextAccessBits(const MemoryOperand& remaining) {
  unsigned bits = std::min<unsigned>(alignUp(remaining.bits, 8), kWidestVectorAccess);
  if (remaining.space == AddressSpace::Local && bits > 64 &&
      remaining.alignment() < (bits == 128 ? 8 : 16))
    return 64;
  return bits;
}

} // namespace

Value Selector::emitMemory(Opcode opcode, const MemoryFields& fields, MemoryId memory,
                           bool returnsValue) {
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
      sources.push_back(inBank(fields.scalarAddress, Bank::Sgpr));
      break;
    case OperandRole::Soffset:
      // Only a buffer access takes a constant here, and only an inline one.
      sources.push_back(isVectorMemory(info(opcode).format) && fields.scalarOffset.isImmediate() &&
                                isInlineConstant(fields.scalarOffset.payload, OperandType::I32)
                            ? fields.scalarOffset
                            : inBank(fields.scalarOffset, Bank::Sgpr));
      break;
    case OperandRole::CachePolicy:
      sources.push_back(imm(fields.cachePolicy));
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
  Value result = emit(opcode, sources);
  last_->memory = memory;
  return result;
}

/// One instruction of a load, or of a store of `data`.
Value Selector::access(const Inst& inst, Value pointer, unsigned byteOffset, unsigned bits,
                       Operand data) {
  MemoryOperand memory = function_.memory(inst).part(byteOffset, bits);
  MemoryId memoryId =
      bits == function_.memory(inst).bits ? inst.memory : function_.memoryOperands.add(memory);
  bool stores = inst.opcode == G_STORE;
  const AccessRow* row = std::find_if(std::begin(kAccesses), std::end(kAccesses),
                                      [&](const AccessRow& r) { return r.bits == bits; });
  if (row == std::end(kAccesses))
    cannotSelect(inst);
  if (memory.space == AddressSpace::Local && bits >= 64 && bits != 96 &&
      memory.alignment() * 8 < bits) {
    constexpr unsigned kMaxPairOffset = 254;
    unsigned unit = bits / 16;
    MemoryFields fields = localAddress(pointer, byteOffset, kMaxPairOffset * unit);
    if (fields.offset % unit != 0)
      fields = {.vectorAddress = offsetPointer(pointer, byteOffset, Bank::Vgpr)};
    fields.offset /= unit;
    fields.secondOffset = fields.offset + 1;
    if (stores) {
      fields.data = data.part(0, unit / 4);
      fields.secondData = data.part(unit / 4, unit / 4);
    }
    return emitMemory(stores ? (bits == 64 ? DS_WRITE2_B32 : DS_WRITE2_B64)
                             : (bits == 64 ? DS_READ2_B32 : DS_READ2_B64),
                      fields, memoryId);
  }
  MemoryFields fields = address(pointer, memory.space, byteOffset);
  if (!stores)
    return emitMemory(
        (inst.opcode == G_SEXTLOAD && bits < 32 ? row->signedLoad : row->load)[memory.space],
        fields, memoryId);
  data = bits < 32 ? foldHighHalf(piece(data)) : data;
  fields.data = data.withoutModifiers();
  return emitMemory((data.has(OperandFlag::OpSel) ? row->storeHighHalf : row->store)[memory.space],
                    fields, memoryId);
}

void Selector::selectLoad(const Inst& inst) {
  MemoryOperand memory = function_.memory(inst);
  if (type(inst.result()) == s1 ||
      divideRoundingUp(memory.bits, 32) != type(inst.result()).dwords())
    cannotSelect(inst);
  if (memory.space == AddressSpace::Private)
    return selectScratchAccess(inst);
  Pieces parts;
  for (unsigned done = 0, bits = 0; done < memory.bits; done += bits) {
    bits = nextAccessBits(memory.part(done / 8, memory.bits - done));
    parts.push_back(access(inst, inst.source(0), done / 8, bits, {}));
  }
  defineAs(inst.result(), parts);
}

void Selector::selectStore(const Inst& inst) {
  MemoryOperand memory = function_.memory(inst);
  if (type(inst.source(0)) == s1)
    cannotSelect(inst);
  if (memory.space == AddressSpace::Private)
    return selectScratchAccess(inst);
  for (unsigned done = 0, bits = 0; done < memory.bits; done += bits) {
    bits = nextAccessBits(memory.part(done / 8, memory.bits - done));
    access(inst, inst.source(1), done / 8, bits,
           inst[0].part(done / 32, divideRoundingUp(bits, 32)));
  }
}

/// A narrow load reads its whole dword, which its alignment keeps within the page.
void Selector::selectScalarLoad(const Inst& inst) {
  constexpr Opcode kLoads[] = {S_LOAD_DWORD_IMM, S_LOAD_DWORDX2_IMM, S_LOAD_DWORDX4_IMM,
                               S_LOAD_DWORDX8_IMM, S_LOAD_DWORDX16_IMM};
  MemoryOperand memory = function_.memory(inst);
  unsigned total = divideRoundingUp(memory.bits, 32);
  if (type(inst.result()) == s1 || total != type(inst.result()).dwords())
    cannotSelect(inst);
  Pieces parts;
  for (unsigned done = 0, dwords = 0; done < total; done += dwords) {
    dwords = std::min(std::bit_ceil(total - done), 16u);
    if (dwords > total - done && memory.part(done * 4, 0).alignment() < dwords * 4)
      dwords /= 2;
    MemoryId part = dwords * 32 == memory.bits
                        ? inst.memory
                        : function_.memoryOperands.add(memory.part(done * 4, dwords * 32));
    parts.push_back(emitMemory(kLoads[std::countr_zero(dwords)],
                               scalarAddress(inst.source(0), done * 4), part));
  }
  if (inst.opcode != G_LOAD && memory.bits < 32)
    parts[0] = extractBits(parts[0], 0, memory.bits, inst.opcode == G_SEXTLOAD);
  defineAs(inst.result(), parts);
}

void Selector::selectAtomic(const Inst& inst) {
  const AtomicRow* row = std::find_if(std::begin(kAtomics), std::end(kAtomics),
                                      [&](const AtomicRow& r) { return r.generic == inst.opcode; });
  MemoryOperand memory = function_.memory(inst);
  if (row == std::end(kAtomics) || (memory.bits != 32 && memory.bits != 64) ||
      memory.space == AddressSpace::Private ||
      (type(inst.result()).isVector() && inst.opcode != G_ATOMICRMW_XCHG))
    cannotSelect(inst);
  const AtomicOpcodes& opcodes = memory.bits == 32 ? row->single : row->wide;
  bool returnsValue = useCounts_[inst.result()] > 0;
  bool isLocal = memory.space == AddressSpace::Local;
  Opcode opcode =
      isLocal ? (returnsValue || opcodes.local == None ? opcodes.localReturning : opcodes.local)
      : memory.space == AddressSpace::Flat ? opcodes.flat
                                           : opcodes.global;
  if (opcode == None)
    cannotSelect(inst);
  MemoryFields fields = address(inst.source(0), memory.space);
  fields.data = inst[2];
  if (inst.opcode == G_ATOMIC_CMPXCHG && isLocal) {
    fields.data = inst[3];
    fields.secondData = inst[2];
  } else if (inst.opcode == G_ATOMIC_CMPXCHG) {
    Pieces both = pieces(inst[3]);
    both.append(pieces(inst[2]));
    fields.data = tuple(both, Bank::Vgpr);
  }
  if (Value old = emitMemory(opcode, fields, inst.memory, returnsValue))
    define(inst.result(), old);
}

} // namespace swell
