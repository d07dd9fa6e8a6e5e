// Selects accesses to private memory, and the addresses of the stack.
#include "select/selector.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

constexpr int64_t kMaxFlatOffset = 4095;
constexpr unsigned kWidestAccess = 128;

struct AccessRow {
  unsigned bits;
  Opcode load, store, signedLoad = None, storeHighHalf = None;
};
constexpr AccessRow kFlatAccesses[] = {
    {32, SCRATCH_LOAD_DWORD, SCRATCH_STORE_DWORD},
    {64, SCRATCH_LOAD_DWORDX2, SCRATCH_STORE_DWORDX2},
    {96, SCRATCH_LOAD_DWORDX3, SCRATCH_STORE_DWORDX3},
    {128, SCRATCH_LOAD_DWORDX4, SCRATCH_STORE_DWORDX4},
    {8, SCRATCH_LOAD_UBYTE, SCRATCH_STORE_BYTE, SCRATCH_LOAD_SBYTE, SCRATCH_STORE_BYTE_D16_HI},
    {16, SCRATCH_LOAD_USHORT, SCRATCH_STORE_SHORT, SCRATCH_LOAD_SSHORT, SCRATCH_STORE_SHORT_D16_HI},
};

} // namespace

/// The registers of a scratch address are unsigned, so a part that may be negative cannot go in one
/// alone. An SGPR and a VGPR are never used together, which keeps clear of GFX11's swizzle erratum.
MemoryFields Selector::scratchAddress(Value pointer, int64_t extra) {
  auto [base, offset, staysInObject] = splitAddress(pointer, extra);
  if (offset < 0 || offset > kMaxFlatOffset || !(staysInObject || known_.isNonNegative(base))) {
    base = pointer;
    offset = extra;
  }
  Operand address = piece(base);
  if (const Inst* index = match(base, G_FRAME_INDEX); index && frame_.base != reg::kNone) {
    const FrameObject& object = function_.frame[(*index)[1].frameSlot()];
    if (object.offset >= 0 && object.offset + offset <= kMaxFlatOffset) {
      address = physical(object.isFixed ? frame_.arguments : frame_.base);
      offset += object.offset;
    }
  } else if (const Inst* sum = match(base, G_PTR_ADD);
             sum && match(sum->source(0), G_FRAME_INDEX)) {
    Operand start = piece(sum->source(0));
    if (start.isImmediate() && start.payload + offset <= kMaxFlatOffset &&
        (sum->has(InstFlag::InBounds) || known_.isNonNegative(sum->source(1)))) {
      address = piece(sum->source(1));
      offset += start.payload;
    }
  }
  if (address.isImmediate() && address.payload + offset <= kMaxFlatOffset)
    return {.variant = Variant::St, .offset = static_cast<int32_t>(address.payload + offset)};
  if (bankOf(address) == Bank::Sgpr)
    return {.variant = Variant::Saddr,
            .scalarAddress = address,
            .offset = static_cast<int32_t>(offset)};
  return {.vectorAddress = address, .offset = static_cast<int32_t>(offset)};
}

void Selector::selectScratchAccess(const Inst& inst) {
  MemoryOperand memory = function_.memory(inst);
  bool stores = inst.opcode == G_STORE;
  Pieces parts;
  for (unsigned done = 0, bits = 0; done < memory.bits; done += bits) {
    bits = std::min<unsigned>(alignUp(memory.bits - done, 8), kWidestAccess);
    const AccessRow* row = std::find_if(std::begin(kFlatAccesses), std::end(kFlatAccesses),
                                        [&](const AccessRow& r) { return r.bits == bits; });
    if (row == std::end(kFlatAccesses))
      cannotSelect(inst);
    MemoryId part = bits == memory.bits ? inst.memory
                                        : function_.memoryOperands.add(memory.part(done / 8, bits));
    MemoryFields fields = scratchAddress(inst.source(stores ? 1 : 0), done / 8);
    if (!stores) {
      bool isSigned = inst.opcode == G_SEXTLOAD && bits < 32;
      parts.push_back(emitMemory(isSigned ? row->signedLoad : row->load, fields, part));
      continue;
    }
    Operand data = inst[0].part(done / 32, divideRoundingUp(bits, 32));
    data = bits < 32 ? foldHighHalf(piece(data)) : data;
    fields.data = data.withoutModifiers();
    emitMemory(data.has(OperandFlag::OpSel) ? row->storeHighHalf : row->store, fields, part);
  }
  if (!stores)
    defineAs(inst.result(), parts);
}

/// The largest of the active lanes' stack sizes, found a bit at a time.
Operand Selector::waveMaximum(Value value) {
  constexpr unsigned kStackSizeBits = 18;
  if (isScalar(value))
    return piece(value);
  Operand largest = imm(0);
  for (unsigned bit = kStackSizeBits; bit-- > 0;) {
    Operand candidate = logicPiece(G_OR, largest, imm(1 << bit));
    emit(forWave(S_CMP_LG_U32, S_CMP_LG_U64),
         {emit(V_CMP_GE_U32_e64, {piece(value), candidate}), imm(0)});
    largest = emit(S_CSELECT_B32, {candidate, largest});
  }
  return largest;
}

void Selector::selectStack(const Inst& inst) {
  Operand stackPointer = physical(reg::kStackPointer);
  auto roundUp = [&](Operand value, unsigned alignment) {
    return logicPiece(G_AND, add(value, imm(alignment - 1)), imm(-int64_t{alignment}));
  };
  if (inst.opcode == G_FRAME_INDEX) {
    const FrameObject& object = function_.frame[inst[1].frameSlot()];
    Register base = object.isFixed ? frame_.arguments : frame_.base;
    define(inst.result(),
           base == reg::kNone ? imm(object.offset) : add(physical(base), imm(object.offset)));
  } else if (inst.opcode == G_STACKSAVE) {
    define(inst.result(), emit(S_MOV_B32, {stackPointer}));
  } else if (inst.opcode == G_STACKRESTORE) {
    emitInto(S_MOV_B32, {stackPointer}, {inst[0]});
  } else {
    unsigned alignment = inst[2].immediate();
    Operand start = alignment > kStackAlignment ? roundUp(stackPointer, alignment)
                                                : emit(S_MOV_B32, {stackPointer});
    emitInto(S_ADD_I32, {stackPointer},
             {start, roundUp(waveMaximum(inst.source(0)), kStackAlignment)});
    define(inst.result(), start);
  }
}

} // namespace swell
