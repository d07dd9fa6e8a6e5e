// Selects the buffer intrinsics. Their arguments are: any data; the descriptor; a structured
// buffer's index; the lane's offset; the scalar offset; the cache policy.
#include "select/selector.h"

#include "target/intrinsics.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

constexpr uint32_t kMaxOffset = 4095;
constexpr uint32_t kCacheBits = cache::kGlc | cache::kSlc | cache::kDlc;
constexpr uint32_t kSwizzleBit = 8;

// By the number of dwords, or of channels.
using OpcodesByCount = std::array<Opcode, 4>;
constexpr OpcodesByCount kLoads = {BUFFER_LOAD_DWORD_OFFSET, BUFFER_LOAD_DWORDX2_OFFSET,
                                   BUFFER_LOAD_DWORDX3_OFFSET, BUFFER_LOAD_DWORDX4_OFFSET};
constexpr OpcodesByCount kStores = {BUFFER_STORE_DWORD_OFFSET, BUFFER_STORE_DWORDX2_OFFSET,
                                    BUFFER_STORE_DWORDX3_OFFSET, BUFFER_STORE_DWORDX4_OFFSET};
#define SWELL_CHANNELS(name)                                                                       \
  {name##_X_OFFSET, name##_XY_OFFSET, name##_XYZ_OFFSET, name##_XYZW_OFFSET}
/// By whether it stores, then by whether the channels have 16 bits.
constexpr OpcodesByCount kFormatted[2][2] = {
    {SWELL_CHANNELS(BUFFER_LOAD_FORMAT), SWELL_CHANNELS(BUFFER_LOAD_FORMAT_D16)},
    {SWELL_CHANNELS(BUFFER_STORE_FORMAT), SWELL_CHANNELS(BUFFER_STORE_FORMAT_D16)}};
#undef SWELL_CHANNELS

#define SWELL_ATOMIC(id, name)                                                                     \
  {                                                                                                \
    Intrinsic::RawBufferAtomic##id, {                                                              \
      None, BUFFER_ATOMIC_##name##_OFFSET, BUFFER_ATOMIC_##name##_X2_OFFSET                        \
    }                                                                                              \
  }
constexpr std::pair<Intrinsic, OpcodesByType> kAtomics[] = {
    SWELL_ATOMIC(Swap, SWAP),
    SWELL_ATOMIC(Add, ADD),
    SWELL_ATOMIC(Sub, SUB),
    SWELL_ATOMIC(Smin, SMIN),
    SWELL_ATOMIC(Umin, UMIN),
    SWELL_ATOMIC(Smax, SMAX),
    SWELL_ATOMIC(Umax, UMAX),
    SWELL_ATOMIC(And, AND),
    SWELL_ATOMIC(Or, OR),
    SWELL_ATOMIC(Xor, XOR),
    SWELL_ATOMIC(Inc, INC),
    SWELL_ATOMIC(Dec, DEC),
    SWELL_ATOMIC(Cmpswap, CMPSWAP),
    {Intrinsic::RawBufferAtomicFadd, {None, BUFFER_ATOMIC_ADD_F32_OFFSET}},
    {Intrinsic::RawBufferAtomicFmin, {None, BUFFER_ATOMIC_FMIN_OFFSET}},
    {Intrinsic::RawBufferAtomicFmax, {None, BUFFER_ATOMIC_FMAX_OFFSET}}};
#undef SWELL_ATOMIC

} // namespace

/// The range check sees the two parts of the offset added without wrapping, so a constant leaves
/// the register only if the sum cannot wrap.
MemoryFields Selector::bufferAddress(Value descriptor, Value index, Value offset, uint32_t extra) {
  Operand lane = piece(offset);
  uint32_t fixed = extra;
  const Inst* sum = match(offset, G_ADD);
  if (lane.isImmediate()) {
    fixed += std::exchange(lane, imm(0)).payload;
  } else if (uint64_t addend = sum ? constantOf(sum->source(1)).value_or(UINT32_MAX) : UINT32_MAX;
             addend + extra <= kMaxOffset &&
             (sum->has(InstFlag::NoUnsignedWrap) || known_.isNonNegative(sum->source(0)))) {
    lane = piece(sum->source(0));
    fixed += addend;
  }
  lane = add(lane, imm(fixed & ~kMaxOffset));
  MemoryFields fields{.scalarAddress = descriptor,
                      .scalarOffset = imm(0),
                      .offset = static_cast<int32_t>(fixed & kMaxOffset)};
  if (lane == imm(0)) {
    fields.variant = index ? Variant::Idxen : Variant::Offset;
    fields.vectorAddress = index;
  } else {
    fields.variant = index ? Variant::Bothen : Variant::Offen;
    fields.vectorAddress = index ? tuple(OperandList{piece(index), lane}, Bank::Vgpr) : lane;
  }
  return fields;
}

void Selector::selectBuffer(const Inst& inst) {
  Intrinsic operation = rawBufferForm(inst.intrinsic());
  unsigned count = inst.uses().size() - 1;
  auto fromEnd = [&](unsigned position) { return inst.source(count - position); };
  bool isStructured = isStructuredBuffer(inst.intrinsic());
  uint32_t policy = constantArgument(inst, count - 1);
  MemoryOperand memory = function_.memory(inst);
  auto emitAt = [&](Opcode opcode, unsigned byteOffset, unsigned bits, Operand data,
                    bool returnsValue) {
    MemoryFields fields = bufferAddress(
        fromEnd(isStructured ? 4 : 3), isStructured ? fromEnd(3) : Value(), fromEnd(2), byteOffset);
    fields.scalarOffset = piece(fromEnd(1));
    fields.data = data;
    fields.cachePolicy = policy & kCacheBits & ~(has(opcode, OpcodeFlag::Atomic) ? cache::kGlc : 0);
    fields.isSwizzled = (policy & kSwizzleBit) != 0;
    return emitMemory(opcode, fields, function_.memoryOperands.add(memory.part(byteOffset, bits)),
                      returnsValue);
  };

  bool stores = inst.defCount == 0;
  Value data =
      stores || has(operation, IntrinsicFlag::WritesMemory) ? inst.source(1) : inst.result();
  Pieces loaded;
  if (const auto* atomic =
          std::ranges::find(kAtomics, operation, &std::pair<Intrinsic, OpcodesByType>::first);
      atomic != std::end(kAtomics)) {
    Opcode opcode = atomic->second[type(data)];
    if (opcode == None || memory.bits != type(data).bits())
      cannotSelect(inst);
    Pieces operands = pieces(data);
    if (operation == Intrinsic::RawBufferAtomicCmpswap)
      operands.append(pieces(inst.source(2)));
    if (Value old = emitAt(opcode, 0, memory.bits, tuple(operands, Bank::Vgpr),
                           useCounts_[inst.result()] > 0))
      loaded.push_back(old);
  } else if (operation == Intrinsic::RawBufferLoadFormat ||
             operation == Intrinsic::RawBufferStoreFormat) {
    unsigned channelBits = type(data).elementBits();
    if ((channelBits != 16 && channelBits != 32) || memory.bits % channelBits != 0 ||
        memory.bits > 4 * channelBits)
      cannotSelect(inst);
    loaded.push_back(emitAt(kFormatted[stores][channelBits == 16][memory.bits / channelBits - 1], 0,
                            memory.bits, data, false));
  } else {
    if ((memory.bits % 16 != 0 && memory.bits != 8) ||
        (operation != Intrinsic::RawBufferLoad && operation != Intrinsic::RawBufferStore))
      cannotSelect(inst);
    for (unsigned done = 0, bits = 0; done < memory.bits; done += bits) {
      bits = memory.bits - done < 32 ? memory.bits - done
                                     : std::min((memory.bits - done) / 32 * 32, 128u);
      Opcode opcode = bits == 8 ? (stores ? BUFFER_STORE_BYTE_OFFSET : BUFFER_LOAD_UBYTE_OFFSET)
                      : bits == 16
                          ? (stores ? BUFFER_STORE_SHORT_OFFSET : BUFFER_LOAD_USHORT_OFFSET)
                          : (stores ? kStores : kLoads)[bits / 32 - 1];
      loaded.push_back(emitAt(opcode, done / 8, bits,
                              Operand(data).part(done / 32, divideRoundingUp(bits, 32)), false));
    }
  }
  if (!stores)
    defineAs(inst.result(), loaded);
}

/// With an offset that differs between lanes, the vector unit does the load.
void Selector::selectScalarBufferLoad(const Inst& inst) {
  constexpr Opcode kScalarLoads[] = {S_BUFFER_LOAD_DWORD_IMM, S_BUFFER_LOAD_DWORDX2_IMM,
                                     S_BUFFER_LOAD_DWORDX4_IMM, S_BUFFER_LOAD_DWORDX8_IMM,
                                     S_BUFFER_LOAD_DWORDX16_IMM};
  constexpr uint32_t kMaxScalarOffset = (1 << 20) - 1;
  MemoryOperand memory = function_.memory(inst);
  memory.flags.set(MemoryFlag::Invariant);
  unsigned dwords = memory.bits / 32;
  if (memory.bits % 32 != 0 || dwords > 16)
    cannotSelect(inst);
  Value offset = inst.source(2);
  uint32_t policy = constantArgument(inst, 2) & (cache::kGlc | cache::kDlc);
  if (isScalar(inst.result())) {
    MemoryFields fields{.variant = Variant::SgprImm,
                        .scalarAddress = inst.source(1),
                        .scalarOffset = offset,
                        .cachePolicy = policy};
    const Inst* sum = match(offset, G_ADD);
    if (uint64_t fixed = constantOf(offset).value_or(UINT32_MAX); fixed <= kMaxScalarOffset) {
      fields.variant = Variant::Imm;
      fields.offset = static_cast<int32_t>(fixed);
    } else if (uint64_t addend = sum ? constantOf(sum->source(1)).value_or(UINT32_MAX) : UINT32_MAX;
               addend <= kMaxScalarOffset && addend % 4 == 0 &&
               sum->has(InstFlag::NoUnsignedWrap)) {
      fields.scalarOffset = sum->source(0);
      fields.offset = static_cast<int32_t>(addend);
    }
    return define(inst.result(), emitMemory(kScalarLoads[std::bit_width(dwords - 1)], fields,
                                            function_.memoryOperands.add(memory)));
  }
  Pieces loaded;
  for (unsigned done = 0; done < dwords; done += 4) {
    unsigned count = std::min(dwords - done, 4u);
    MemoryFields fields = bufferAddress(inst.source(1), {}, offset, 4 * done);
    fields.cachePolicy = policy;
    loaded.push_back(emitMemory(kLoads[count - 1], fields,
                                function_.memoryOperands.add(memory.part(4 * done, 32 * count))));
  }
  defineAs(inst.result(), loaded);
}

} // namespace swell
