#include "select/scratch.h"

#include "select/addressing.h"
#include "select/bitwise.h"
#include "select/integer.h"
#include "select/memory.h"
#include "select/source_modifiers.h"

#include <algorithm>

namespace swell::selection {
namespace {

using enum Opcode;

struct ScratchRow {
  unsigned bits;
  Opcode load, store, signedLoad = None, storeHighHalf = None;
};
constexpr ScratchRow kFlatAccesses[] = {
    {32, SCRATCH_LOAD_DWORD, SCRATCH_STORE_DWORD},
    {64, SCRATCH_LOAD_DWORDX2, SCRATCH_STORE_DWORDX2},
    {96, SCRATCH_LOAD_DWORDX3, SCRATCH_STORE_DWORDX3},
    {128, SCRATCH_LOAD_DWORDX4, SCRATCH_STORE_DWORDX4},
    {8, SCRATCH_LOAD_UBYTE, SCRATCH_STORE_BYTE, SCRATCH_LOAD_SBYTE, SCRATCH_STORE_BYTE_D16_HI},
    {16, SCRATCH_LOAD_USHORT, SCRATCH_STORE_SHORT, SCRATCH_LOAD_SSHORT, SCRATCH_STORE_SHORT_D16_HI},
};
constexpr ScratchRow kBufferAccesses[] = {
    {32, BUFFER_LOAD_DWORD_OFFSET, BUFFER_STORE_DWORD_OFFSET},
    {8, BUFFER_LOAD_UBYTE_OFFSET, BUFFER_STORE_BYTE_OFFSET, BUFFER_LOAD_SBYTE_OFFSET,
     BUFFER_STORE_BYTE_D16_HI_OFFSET},
    {16, BUFFER_LOAD_USHORT_OFFSET, BUFFER_STORE_SHORT_OFFSET, BUFFER_LOAD_SSHORT_OFFSET,
     BUFFER_STORE_SHORT_D16_HI_OFFSET},
};

/// The stack register that a pointer is the lane's view of, if any.
Register stackRegisterOf(const Function& function, Value pointer, unsigned scaleLog2) {
  const Inst* def = &function.def(pointer);
  if (def->opcode == G_AMDGPU_WAVE_ADDRESS)
    return (*def)[1] == physical(reg::kStackPointer) ? reg::kStackPointer : reg::kNone;
  if (def->opcode != G_INTTOPTR || function.info.hasDynamicAlloca)
    return reg::kNone;
  def = &function.def(def->source(0));
  if (def->opcode != G_LSHR || !function.isConstant(def->source(1), scaleLog2))
    return reg::kNone;
  def = &function.def(def->source(0));
  return def->opcode == COPY && (*def)[1] == physical(reg::kStackPointer) ? reg::kStackPointer
                                                                          : reg::kNone;
}

} // namespace

/// The registers of a scratch address are unsigned, so a part that may be negative cannot go in one
/// alone. Nor is the immediate ever negative, which GFX9 and GFX10 have errata for.
static MemoryFields scratchAddress(PieceMap& isel, Value pointer, int64_t extra) {
  const Subtarget& target = isel.function.target;
  bool isFlat = target.has(Feature::FlatScratch);
  int64_t limit = maxScratchOffset(target);
  auto [base, offset, staysInObject] = splitAddress(isel, pointer, extra);
  if (offset < 0 || offset > limit || !(staysInObject || isel.known.isNonNegative(base))) {
    base = pointer;
    offset = extra;
  }
  // The address is `stack`, if there is one, plus `index`, plus `offset`.
  Register stack = isFlat ? reg::kNone : stackRegisterOf(isel.function, base, isel.frame.scaleLog2);
  Operand index = stack == reg::kNone ? isel.piece(base) : imm(0);
  const Inst* sum = isel.match(base, G_PTR_ADD);
  if (const Inst* slot = isel.match(sum ? sum->source(0) : base, G_FRAME_INDEX)) {
    const FrameObject& object = isel.function.frame[(*slot)[1].frameSlot()];
    Register start = object.isFixed ? isel.frame.arguments : isel.frame.base;
    // GFX11 can swizzle an SGPR and a VGPR wrongly, and no form has two SGPRs.
    bool addsIndex = !sum || start == reg::kNone || !isFlat ||
                     (!target.has(Feature::ScratchSvsSwizzleBug) &&
                      isel.bankOf(isel.piece(sum->source(1))) == Bank::Vgpr);
    if (addsIndex && object.offset >= 0 && object.offset + offset <= limit &&
        (!sum || sum->has(InstFlag::InBounds) || isel.known.isNonNegative(sum->source(1)))) {
      stack = start;
      index = sum ? isel.piece(sum->source(1)) : imm(0);
      offset += object.offset;
    }
  }
  if (index.isImmediate() && index.payload + offset <= limit)
    offset += std::exchange(index, imm(0)).payload;

  MemoryFields fields{.offset = static_cast<int32_t>(offset)};
  bool hasIndex = index != imm(0);
  if (!isFlat) {
    fields.variant = hasIndex ? Variant::Offen : Variant::Offset;
    fields.vectorAddress = index;
    fields.scalarAddress = physical(isel.function.info.scratchResource, 4);
    fields.scalarOffset = stack == reg::kNone ? imm(0) : physical(stack);
  } else if (stack != reg::kNone) {
    fields.variant = hasIndex ? Variant::Svs : Variant::Saddr;
    fields.vectorAddress = index;
    fields.scalarAddress = physical(stack);
  } else if (!hasIndex) {
    fields.variant = Variant::St;
  } else if (isel.bankOf(index) == Bank::Sgpr) {
    fields.variant = Variant::Saddr;
    fields.scalarAddress = index;
  } else {
    fields.vectorAddress = index;
  }
  return fields;
}

void selectScratchAccess(Emitter& isel, const Inst& inst) {
  const Subtarget& target = isel.function.target;
  bool isFlat = target.has(Feature::FlatScratch);
  std::span<const ScratchRow> rows =
      isFlat ? std::span<const ScratchRow>(kFlatAccesses) : kBufferAccesses;
  MemoryOperand memory = isel.function.memory(inst);
  bool stores = inst.opcode == G_STORE;
  Pieces parts;
  for (unsigned done = 0, bits = 0; done < memory.bits; done += bits) {
    bits = std::min<unsigned>(alignUp(memory.bits - done, 8), isFlat ? 128 : 32);
    auto row = std::ranges::find(rows, bits, &ScratchRow::bits);
    if (row == rows.end())
      isel.cannotSelect(inst);
    MemoryId part = bits == memory.bits
                        ? inst.memory
                        : isel.function.memoryOperands.add(memory.part(done / 8, bits));
    MemoryFields fields = scratchAddress(isel, inst.source(stores ? 1 : 0), done / 8);
    if (!stores) {
      bool isSigned = inst.opcode == G_SEXTLOAD && bits < 32;
      parts.push_back(emitMemory(isel, isSigned ? row->signedLoad : row->load, fields, part));
      continue;
    }
    Operand data = inst[0].part(done / 32, divideRoundingUp(bits, 32));
    if (bits < 32 && isAvailable(row->storeHighHalf, target))
      data = foldHighHalf(isel, isel.piece(data));
    fields.data = data.withoutModifiers();
    emitMemory(isel, data.has(OperandFlag::OpSel) ? row->storeHighHalf : row->store, fields, part);
  }
  if (!stores)
    isel.defineAs(inst.result(), parts);
}

/// The largest of the active lanes' stack sizes, found a bit at a time.
static Operand waveMaximum(Emitter& isel, Value value) {
  if (isel.isScalar(value))
    return isel.piece(value);
  Operand largest = imm(0);
  for (unsigned bit = std::bit_width(maxScratchBytes(isel.function.target)); bit-- > 0;) {
    Operand candidate = logicPiece(isel, G_OR, largest, imm(1 << bit));
    Value reaching = isel.emit(V_CMP_GE_U32_e64, {isel.piece(value), candidate});
    // GFX6 and GFX7 cannot compare 64 bits, and this sets SCC too.
    isel.emit(isel.forWave(S_AND_B32, S_AND_B64), {reaching, isel.exec()});
    largest = isel.emit(S_CSELECT_B32, {candidate, largest});
  }
  return largest;
}

static Operand laneAddress(Emitter& isel, Operand waveAddress) {
  if (isel.frame.scaleLog2 == 0)
    return waveAddress.isRegister() ? isel.emit(S_MOV_B32, {waveAddress}) : waveAddress;
  return isel.emit(S_LSHR_B32, {waveAddress, imm(isel.frame.scaleLog2)});
}

void selectStack(Emitter& isel, const Inst& inst) {
  Operand stackPointer = physical(reg::kStackPointer);
  unsigned scale = isel.frame.scaleLog2;
  auto roundUp = [&](Operand value, int64_t alignment) {
    return logicPiece(isel, G_AND, add(isel, value, imm(alignment - 1)), imm(-alignment));
  };
  auto forWholeWave = [&](Operand bytes) -> Operand {
    if (bytes.isImmediate())
      return imm(bytes.payload << scale);
    return scale == 0 ? bytes : isel.emit(S_LSHL_B32, {bytes, imm(scale)});
  };
  if (inst.opcode == G_FRAME_INDEX) {
    const FrameObject& object = isel.function.frame[inst[1].frameSlot()];
    Register base = object.isFixed ? isel.frame.arguments : isel.frame.base;
    Operand start = base == reg::kNone ? imm(0)
                    : scale == 0       ? physical(base)
                                       : laneAddress(isel, physical(base));
    isel.define(inst.result(),
                base == reg::kNone ? imm(object.offset) : add(isel, start, imm(object.offset)));
  } else if (inst.opcode == G_AMDGPU_WAVE_ADDRESS) {
    isel.define(inst.result(),
                laneAddress(isel, inst[1].isValue() ? isel.piece(inst[1]) : inst[1]));
  } else if (inst.opcode == G_STACKSAVE) {
    isel.define(inst.result(), laneAddress(isel, stackPointer));
  } else if (inst.opcode == G_STACKRESTORE) {
    isel.emitInto(S_MOV_B32, {stackPointer}, {forWholeWave(isel.piece(inst[0]))});
  } else {
    int64_t alignment = inst[2].immediate();
    Operand start = alignment > kStackAlignment ? roundUp(stackPointer, alignment << scale)
                                                : isel.emit(S_MOV_B32, {stackPointer});
    isel.emitInto(
        S_ADD_I32, {stackPointer},
        {start, forWholeWave(roundUp(waveMaximum(isel, inst.source(0)), kStackAlignment))});
    isel.define(inst.result(), laneAddress(isel, start));
  }
}

} // namespace swell::selection
