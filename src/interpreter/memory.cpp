// Generic loads, stores and atomics in every address space, and the buffer intrinsics. Each lane
// has its own address and its own descriptor.
#include "emulator/buffer.h"
#include "emulator/transfer.h"
#include "interpreter/activation.h"
#include "target/intrinsics.h"

#include <algorithm>
#include <cmath>

namespace swell::interpreter {
namespace {

using enum Opcode;
using emulator::Buffer;
using emulator::BufferAddress;
using emulator::Place;
using emulator::Space;

/// One lane's address: a place, or a position in a buffer.
class Target {
public:
  Target(emulator::Wave& wave, const Place& place) : wave_(wave), place_(place) {}
  Target(emulator::Wave& wave, const WideInteger& descriptor, const BufferAddress& address)
      : wave_(wave), buffer_(std::in_place, wave, descriptor.resized(128).words().data()),
        address_(address) {
    buffer_->requireBuffer();
  }

  WideInteger load(unsigned bytes) const {
    SmallVector<uint32_t, 4> words(divideRoundingUp(bytes, 4));
    forEachPiece(bytes, [&](const Place& place, unsigned offset, unsigned size) {
      emulator::loadBytes(wave_, place, &words[offset / 4], size);
    });
    return {8 * bytes, words};
  }

  void store(const WideInteger& value) const {
    forEachPiece(divideRoundingUp(value.width(), 8),
                 [&](const Place& place, unsigned offset, unsigned size) {
                   emulator::storeBytes(wave_, place, &value.words()[offset / 4], size);
                 });
  }

  /// The whole access, if it is in range.
  std::optional<Place> place(unsigned bytes) const {
    return buffer_ ? buffer_->place(address_, 0, bytes) : place_;
  }
  const Buffer& buffer() const { return *buffer_; }

private:
  /// In a buffer each dword has its own range check.
  template <class Visit>
  void forEachPiece(unsigned bytes, Visit visit) const {
    if (!buffer_)
      return visit(place_, 0, bytes);
    for (unsigned offset = 0; offset < bytes; offset += 4) {
      const unsigned size = std::min(bytes - offset, 4U);
      if (const auto piece = buffer_->place(address_, offset, size))
        visit(*piece, offset, size);
    }
  }

  emulator::Wave& wave_;
  Place place_{};
  std::optional<Buffer> buffer_;
  BufferAddress address_;
};

Target targetOf(Activation& activation, Operand operand, unsigned lane, uint64_t offset = 0) {
  WideInteger pointer = activation.read(operand, lane);
  pointer = pointer + WideInteger(64, offset);
  emulator::Wave& wave = activation.wave;
  switch (activation.typeOf(operand).addressSpace()) {
  case AddressSpace::Flat:
    return {wave, emulator::flatPlace(pointer.low(), lane)};
  case AddressSpace::Local:
    return {wave, Place{Space::Lds, pointer.low(), lane}};
  case AddressSpace::Private:
    return {wave, Place{Space::Scratch, pointer.low(), lane}};
  case AddressSpace::Constant32Bit:
    return {wave,
            Place{Space::Global,
                  emulator::joinDwords(pointer.word(0), activation.function.info.addressHighBits),
                  lane}};
  case AddressSpace::BufferFatPointer:
    return {wave, pointer >> 32, {.lane = lane, .offset = pointer.word(0)}};
  case AddressSpace::Region:
  case AddressSpace::BufferResource:
  case AddressSpace::BufferStridedPointer:
    refuse("an access in this address space");
  default:
    return {wave, Place{Space::Global, pointer.low(), lane}};
  }
}

/// Memory holds `bits` of a value of that type. A vector's elements shrink alike.
WideInteger extendLoaded(Opcode opcode, const WideInteger& loaded, unsigned bits, Type type) {
  const unsigned count = bits < type.bits() && bits % type.count() == 0 ? type.count() : 1;
  const unsigned width = type.bits() / count;
  WideInteger result = junk(type.bits());
  for (unsigned i = 0; i < count; ++i) {
    const WideInteger element = loaded.extract(i * (bits / count), bits / count);
    result.insert(i * width,
                  opcode == G_LOAD ? element : element.resized(width, opcode == G_SEXTLOAD));
  }
  return result;
}

WideInteger truncateStored(const WideInteger& value, unsigned bits, Type type) {
  if (bits >= type.bits() || bits % type.count() != 0)
    return value.resized(bits);
  WideInteger result(bits, 0);
  for (unsigned i = 0, width = bits / type.count(); i < type.count(); ++i)
    result.insert(i * width, value.extract(i * type.elementBits(), width));
  return result;
}

struct AtomicRow {
  Opcode opcode;
  Intrinsic intrinsic;
  /// What computes the new value, if an ordinary opcode does.
  Opcode operation = Opcode::None;
};

constexpr Intrinsic kNoIntrinsic = Intrinsic::Count;
constexpr AtomicRow kAtomics[] = {
    {G_ATOMICRMW_XCHG, Intrinsic::RawBufferAtomicSwap},
    {G_ATOMIC_CMPXCHG, Intrinsic::RawBufferAtomicCmpswap},
    {G_ATOMIC_CMPXCHG_WITH_SUCCESS, kNoIntrinsic},
    {G_AMDGPU_ATOMIC_CMPXCHG, kNoIntrinsic},
    {G_ATOMICRMW_ADD, Intrinsic::RawBufferAtomicAdd, G_ADD},
    {G_ATOMICRMW_SUB, Intrinsic::RawBufferAtomicSub, G_SUB},
    {G_ATOMICRMW_AND, Intrinsic::RawBufferAtomicAnd, G_AND},
    {G_ATOMICRMW_NAND, kNoIntrinsic},
    {G_ATOMICRMW_OR, Intrinsic::RawBufferAtomicOr, G_OR},
    {G_ATOMICRMW_XOR, Intrinsic::RawBufferAtomicXor, G_XOR},
    {G_ATOMICRMW_MAX, Intrinsic::RawBufferAtomicSmax, G_SMAX},
    {G_ATOMICRMW_MIN, Intrinsic::RawBufferAtomicSmin, G_SMIN},
    {G_ATOMICRMW_UMAX, Intrinsic::RawBufferAtomicUmax, G_UMAX},
    {G_ATOMICRMW_UMIN, Intrinsic::RawBufferAtomicUmin, G_UMIN},
    {G_ATOMICRMW_FADD, Intrinsic::RawBufferAtomicFadd, G_FADD},
    {G_ATOMICRMW_FSUB, kNoIntrinsic, G_FSUB},
    {G_ATOMICRMW_FMAX, Intrinsic::RawBufferAtomicFmax, G_FMAXNUM},
    {G_ATOMICRMW_FMIN, Intrinsic::RawBufferAtomicFmin, G_FMINNUM},
    {G_ATOMICRMW_FMAXIMUM, kNoIntrinsic, G_FMAXIMUM},
    {G_ATOMICRMW_FMINIMUM, kNoIntrinsic, G_FMINIMUM},
    {G_ATOMICRMW_FMAXIMUMNUM, kNoIntrinsic, G_FMAXIMUMNUM},
    {G_ATOMICRMW_FMINIMUMNUM, kNoIntrinsic, G_FMINIMUMNUM},
    {G_ATOMICRMW_UINC_WRAP, Intrinsic::RawBufferAtomicInc},
    {G_ATOMICRMW_UDEC_WRAP, Intrinsic::RawBufferAtomicDec},
    {G_ATOMICRMW_USUB_COND, Intrinsic::RawBufferAtomicCondSub},
    {G_ATOMICRMW_USUB_SAT, Intrinsic::RawBufferAtomicSubClamp, G_USUBSAT},
};

struct Update {
  const AtomicRow& row;
  Type type;
  WideInteger data;
  WideInteger expected;
  bool isBFloat = false;
};

bool updatesBFloats(const Activation& activation, const Inst& inst) {
  return inst.memory && activation.function.memory(inst).has(MemoryFlag::BFloat);
}

/// f32 has over twice the precision, so rounding twice gives what rounding once would.
WideInteger computeBFloat(ElementOperation operation) {
  constexpr unsigned kDropped = 16;
  for (WideInteger& source : std::span(operation.sources).first(2))
    source = {32, source.low() << kDropped};
  operation.results[0] = junk(32);
  computeFloat(operation);
  const uint64_t bits = operation.results[0].low();
  const bool isNan = std::isnan(std::bit_cast<float>(static_cast<uint32_t>(bits)));
  const uint64_t half = lowBits(kDropped - 1) + (bits >> kDropped & 1);
  return {kDropped, (isNan ? bits : bits + half) >> kDropped};
}

WideInteger updated(const Update& update, const WideInteger& old, emulator::FloatMode mode) {
  const WideInteger& data = update.data;
  const WideInteger one(old.width(), 1);
  switch (update.row.opcode) {
  case G_ATOMICRMW_XCHG:
    return data;
  case G_ATOMIC_CMPXCHG:
  case G_ATOMIC_CMPXCHG_WITH_SUCCESS:
  case G_AMDGPU_ATOMIC_CMPXCHG:
    return old == update.expected ? data : old;
  case G_ATOMICRMW_NAND:
    return ~(old & data);
  case G_ATOMICRMW_UINC_WRAP:
    return old.isLess(data) ? old + one : WideInteger(old.width(), 0);
  case G_ATOMICRMW_UDEC_WRAP:
    return old.isZero() || data.isLess(old) ? data : old - one;
  case G_ATOMICRMW_USUB_COND:
    return old.isLess(data) ? old : old - data;
  default:
    break;
  }
  WideInteger result = old;
  for (unsigned first = 0, width = update.type.elementBits(); first < old.width(); first += width) {
    ElementOperation operation{.opcode = update.row.operation,
                               .mode = mode,
                               .sources = {old.extract(first, width), data.extract(first, width)},
                               .results = {junk(width)}};
    if (update.isBFloat)
      operation.results[0] = computeBFloat(operation);
    else if (!computeInteger(operation))
      computeFloat(operation);
    result.insert(first, operation.results[0]);
  }
  return result;
}

WideInteger applyAtomic(emulator::Wave& wave, const Target& target, const Update& update) {
  const unsigned bytes = update.type.bytes();
  const auto place = target.place(bytes);
  if (!place)
    return {update.type.bits(), 0};
  if (place->address % bytes != 0)
    throw Fault(fmt::format("{}-byte atomic at misaligned address {:#x}", bytes, place->address),
                place->lane);
  WideInteger old = target.load(bytes).resized(update.type.bits());
  target.store(updated(update, old, wave.mode));
  return old;
}

void executeAtomic(Activation& activation, const Inst& inst, const AtomicRow& row, unsigned lane) {
  Update update{row, activation.typeOf(inst[0]), activation.read(explicitUses(inst).back(), lane)};
  update.isBFloat = updatesBFloats(activation, inst);
  if (inst.opcode == G_ATOMIC_CMPXCHG || inst.opcode == G_ATOMIC_CMPXCHG_WITH_SUCCESS) {
    update.expected = activation.read(inst.uses()[1], lane);
  } else if (inst.opcode == G_AMDGPU_ATOMIC_CMPXCHG) {
    update.expected = update.data.extract(update.type.bits(), update.type.bits());
    update.data = update.data.resized(update.type.bits());
  }
  const WideInteger old =
      applyAtomic(activation.wave, targetOf(activation, inst.uses()[0], lane), update);
  activation.write(inst[0], lane, old);
  if (inst.defCount > 1)
    activation.write(inst[1], lane, {1, old == update.expected});
}

/// Byte by byte, in the direction that suits overlapping ranges.
void moveBytes(Activation& activation, const Inst& inst, unsigned lane) {
  const uint64_t size = activation.read(inst[2], lane).low();
  const bool backwards =
      activation.read(inst[1], lane).low() < activation.read(inst[0], lane).low();
  for (uint64_t i = 0; i < size; ++i) {
    const uint64_t offset = backwards ? size - 1 - i : i;
    targetOf(activation, inst[0], lane, offset)
        .store(inst.opcode == G_MEMSET ? activation.read(inst[1], lane).resized(8)
                                       : targetOf(activation, inst[1], lane, offset).load(1));
  }
}

/// One lane's buffer access, whether an intrinsic or an opcode asked for it.
struct BufferAccess {
  /// The raw form of the intrinsic that does the same.
  Intrinsic form;
  Target target;
  /// That of a typed access, which ignores the descriptor's.
  std::optional<uint32_t> format;
  /// What is stored, then what an exchange compares with.
  std::span<const Operand> data;
  /// If it is not 0, how much of the value memory holds.
  unsigned bytes = 0;
  bool isSigned = false;
};

void accessFormatted(Activation& activation, const BufferAccess& access, Operand data, bool stores,
                     unsigned lane) {
  using emulator::TexelFormat;
  const Target& target = access.target;
  const uint32_t code = access.format.value_or(target.buffer().formatCode());
  const TexelFormat format = emulator::bufferFormat(activation.wave, code);
  const auto place = code == 0 ? std::nullopt : target.place(format.size());
  const uint32_t selects = access.format ? format.identitySelects() : target.buffer().selects();
  const Type type = activation.typeOf(data);
  const unsigned width = type.elementBits();
  emulator::Texel texel{};
  if (type.count() > texel.size())
    refuse("a formatted access of more than four channels");
  if (stores) {
    for (unsigned i = 0; i < type.count(); ++i) {
      const uint32_t channel = activation.read(data, lane).extract(i * width, width).word(0);
      texel[i] = width == 16 ? format.widen(channel) : channel;
    }
    if (place)
      storeTexel(activation.wave, *place, format, TexelFormat::selectForStore(texel, selects));
    return;
  }
  texel = format.selectForLoad(place ? loadTexel(activation.wave, *place, format, false) : texel,
                               selects);
  WideInteger result(type.bits(), 0);
  for (unsigned i = 0; i < type.count(); ++i)
    result.insert(i * width, {width, width == 16 ? format.narrow(texel[i]) : texel[i]});
  activation.write(data, lane, result);
}

void accessBuffer(Activation& activation, const Inst& inst, const BufferAccess& access,
                  unsigned lane) {
  const Operand value = access.data.empty() ? inst[0] : access.data[0];
  const Type type = activation.typeOf(value);
  const unsigned bytes = access.bytes != 0 ? access.bytes : type.bytes();
  switch (access.form) {
  case Intrinsic::RawBufferLoad:
    return activation.write(value, lane,
                            access.target.load(bytes).resized(type.bits(), access.isSigned));
  case Intrinsic::RawBufferStore:
    return access.target.store(activation.read(value, lane).resized(8 * bytes));
  case Intrinsic::RawBufferLoadFormat:
  case Intrinsic::RawBufferStoreFormat:
  case Intrinsic::RawTbufferLoad:
  case Intrinsic::RawTbufferStore:
    return accessFormatted(activation, access, value, !access.data.empty(), lane);
  default:
    break;
  }
  const AtomicRow* row = std::ranges::find(kAtomics, access.form, &AtomicRow::intrinsic);
  if (row == std::end(kAtomics))
    refuse(info(access.form).name);
  const Update update{*row, type, activation.read(value, lane),
                      activation.read(access.data.back(), lane), updatesBFloats(activation, inst)};
  const WideInteger old = applyAtomic(activation.wave, access.target, update);
  if (inst.defCount != 0)
    activation.write(inst[0], lane, old);
}

/// The last three operands are the descriptor, the offset and the cache policy.
void loadScalarBuffer(Activation& activation, const Inst& inst, unsigned bytes, bool isSigned,
                      unsigned lane) {
  const auto uses = explicitUses(inst).last(3);
  const Buffer buffer(activation.wave, activation.read(uses[0], lane).resized(128).words().data());
  const uint64_t start = activation.read(uses[1], lane).low();
  const Type type = activation.typeOf(inst[0]);
  bytes = bytes != 0 ? bytes : type.bytes();
  const unsigned size = std::min(std::bit_ceil(bytes), 4U);
  SmallVector<uint32_t, 4> words(divideRoundingUp(bytes, 4));
  for (unsigned dword = 0; dword < words.size(); ++dword)
    if (const auto place = buffer.scalarPlace(start + uint64_t{4} * dword, size))
      emulator::loadBytes(activation.wave, *place, &words[dword], size);
  activation.write(inst[0], lane, WideInteger(8 * bytes, words).resized(type.bits(), isSigned));
}

/// The arguments are any data, the descriptor, any index, two offsets, any format and the cache
/// policy.
BufferAccess accessOfIntrinsic(Activation& activation, const Inst& inst, unsigned lane) {
  const auto uses = explicitUses(inst).subspan(1);
  const bool typed = has(inst.intrinsic(), IntrinsicFlag::Typed);
  const bool structured = isStructuredBuffer(inst.intrinsic());
  const unsigned offset = uses.size() - (typed ? 4 : 3);
  const unsigned descriptor = offset - (structured ? 2 : 1);
  const auto word = [&](unsigned index) { return activation.read(uses[index], lane).word(0); };
  return {rawBufferForm(inst.intrinsic()),
          {activation.wave,
           activation.read(uses[descriptor], lane),
           {.lane = lane,
            .index = structured ? std::optional(word(offset - 1)) : std::nullopt,
            .offset = word(offset),
            .scalarOffset = word(offset + 1)}},
          typed ? std::optional(word(offset + 2)) : std::nullopt,
          uses.first(descriptor)};
}

struct BufferRow {
  Opcode opcode;
  Intrinsic form;
  uint8_t bytes = 0;
  bool isSigned = false;
};

constexpr BufferRow kBufferOpcodes[] = {
    {G_AMDGPU_S_BUFFER_LOAD, Intrinsic::SBufferLoad},
    {G_AMDGPU_S_BUFFER_LOAD_UBYTE, Intrinsic::SBufferLoad, 1},
    {G_AMDGPU_S_BUFFER_LOAD_SBYTE, Intrinsic::SBufferLoad, 1, true},
    {G_AMDGPU_S_BUFFER_LOAD_USHORT, Intrinsic::SBufferLoad, 2},
    {G_AMDGPU_S_BUFFER_LOAD_SSHORT, Intrinsic::SBufferLoad, 2, true},
    {G_AMDGPU_BUFFER_LOAD, Intrinsic::RawBufferLoad},
    {G_AMDGPU_BUFFER_LOAD_UBYTE, Intrinsic::RawBufferLoad, 1},
    {G_AMDGPU_BUFFER_LOAD_SBYTE, Intrinsic::RawBufferLoad, 1, true},
    {G_AMDGPU_BUFFER_LOAD_USHORT, Intrinsic::RawBufferLoad, 2},
    {G_AMDGPU_BUFFER_LOAD_SSHORT, Intrinsic::RawBufferLoad, 2, true},
    {G_AMDGPU_BUFFER_STORE, Intrinsic::RawBufferStore},
    {G_AMDGPU_BUFFER_STORE_BYTE, Intrinsic::RawBufferStore, 1},
    {G_AMDGPU_BUFFER_STORE_SHORT, Intrinsic::RawBufferStore, 2},
    {G_AMDGPU_BUFFER_LOAD_FORMAT, Intrinsic::RawBufferLoadFormat},
    {G_AMDGPU_BUFFER_LOAD_FORMAT_D16, Intrinsic::RawBufferLoadFormat},
    {G_AMDGPU_BUFFER_STORE_FORMAT, Intrinsic::RawBufferStoreFormat},
    {G_AMDGPU_BUFFER_STORE_FORMAT_D16, Intrinsic::RawBufferStoreFormat},
    {G_AMDGPU_TBUFFER_LOAD_FORMAT, Intrinsic::RawTbufferLoad},
    {G_AMDGPU_TBUFFER_LOAD_FORMAT_D16, Intrinsic::RawTbufferLoad},
    {G_AMDGPU_TBUFFER_STORE_FORMAT, Intrinsic::RawTbufferStore},
    {G_AMDGPU_TBUFFER_STORE_FORMAT_D16, Intrinsic::RawTbufferStore},
    {G_AMDGPU_BUFFER_ATOMIC_SWAP, Intrinsic::RawBufferAtomicSwap},
    {G_AMDGPU_BUFFER_ATOMIC_ADD, Intrinsic::RawBufferAtomicAdd},
    {G_AMDGPU_BUFFER_ATOMIC_SUB, Intrinsic::RawBufferAtomicSub},
    {G_AMDGPU_BUFFER_ATOMIC_SMIN, Intrinsic::RawBufferAtomicSmin},
    {G_AMDGPU_BUFFER_ATOMIC_UMIN, Intrinsic::RawBufferAtomicUmin},
    {G_AMDGPU_BUFFER_ATOMIC_SMAX, Intrinsic::RawBufferAtomicSmax},
    {G_AMDGPU_BUFFER_ATOMIC_UMAX, Intrinsic::RawBufferAtomicUmax},
    {G_AMDGPU_BUFFER_ATOMIC_AND, Intrinsic::RawBufferAtomicAnd},
    {G_AMDGPU_BUFFER_ATOMIC_OR, Intrinsic::RawBufferAtomicOr},
    {G_AMDGPU_BUFFER_ATOMIC_XOR, Intrinsic::RawBufferAtomicXor},
    {G_AMDGPU_BUFFER_ATOMIC_INC, Intrinsic::RawBufferAtomicInc},
    {G_AMDGPU_BUFFER_ATOMIC_DEC, Intrinsic::RawBufferAtomicDec},
    {G_AMDGPU_BUFFER_ATOMIC_CMPSWAP, Intrinsic::RawBufferAtomicCmpswap},
    {G_AMDGPU_BUFFER_ATOMIC_FADD, Intrinsic::RawBufferAtomicFadd},
    {G_AMDGPU_BUFFER_ATOMIC_FMIN, Intrinsic::RawBufferAtomicFmin},
    {G_AMDGPU_BUFFER_ATOMIC_FMAX, Intrinsic::RawBufferAtomicFmax},
};

/// The operands are any data, the descriptor, the index and three offsets, then any format, the
/// cache policy and whether the index counts.
BufferAccess accessOfOpcode(Activation& activation, const Inst& inst, const BufferRow& row,
                            unsigned lane) {
  const auto uses = explicitUses(inst);
  const bool typed = has(row.form, IntrinsicFlag::Typed);
  const unsigned descriptor = uses.size() - (typed ? 8 : 7);
  const auto word = [&](unsigned index) {
    return activation.read(uses[descriptor + index], lane).word(0);
  };
  return {row.form,
          {activation.wave,
           activation.read(uses[descriptor], lane),
           {.lane = lane,
            .index = uses.back().payload != 0 ? std::optional(word(1)) : std::nullopt,
            .offset = word(2) + word(4),
            .scalarOffset = word(3)}},
          typed ? std::optional(word(5)) : std::nullopt,
          uses.first(descriptor),
          row.bytes,
          row.isSigned};
}

bool executeBufferOpcode(Activation& activation, const Inst& inst) {
  const BufferRow* row = std::ranges::find(kBufferOpcodes, inst.opcode, &BufferRow::opcode);
  if (row == std::end(kBufferOpcodes))
    return false;
  forEachLane(activation.lanesFor(inst), [&](unsigned lane) {
    if (row->form == Intrinsic::SBufferLoad)
      loadScalarBuffer(activation, inst, row->bytes, row->isSigned, lane);
    else
      accessBuffer(activation, inst, accessOfOpcode(activation, inst, *row, lane), lane);
  });
  return true;
}

} // namespace

bool executeMemory(Activation& activation, const Inst& inst) {
  if (!inst.is(OpcodeFlag::MayLoad) && !inst.is(OpcodeFlag::MayStore))
    return false;
  if (inst.opcode == G_MEMCPY || inst.opcode == G_MEMCPY_INLINE || inst.opcode == G_MEMMOVE ||
      inst.opcode == G_MEMSET) {
    forEachLane(activation.wave.exec(), [&](unsigned lane) { moveBytes(activation, inst, lane); });
    return true;
  }
  const bool loads =
      inst.opcode == G_LOAD || inst.opcode == G_ZEXTLOAD || inst.opcode == G_SEXTLOAD;
  const AtomicRow* atomic = std::ranges::find(kAtomics, inst.opcode, &AtomicRow::opcode);
  if (!loads && inst.opcode != G_STORE && atomic == std::end(kAtomics))
    return executeBufferOpcode(activation, inst);
  const MemoryOperand& memory = activation.function.memory(inst);
  const Type type = activation.typeOf(inst[0]);
  forEachLane(activation.lanesFor(inst), [&](unsigned lane) {
    const bool isAtomic = atomic != std::end(kAtomics);
    const Target target = targetOf(activation, isAtomic ? inst.uses()[0] : inst[1], lane);
    if (Claims* claims = activation.program.claims)
      if (const auto place = target.place(memory.bytes()))
        claims->check(activation.wave, *place, memory, !loads);
    if (isAtomic)
      return executeAtomic(activation, inst, *atomic, lane);
    if (loads)
      activation.write(inst[0], lane,
                       extendLoaded(inst.opcode, target.load(memory.bytes()), memory.bits, type));
    else
      target.store(truncateStored(activation.read(inst[0], lane), memory.bits, type));
  });
  return true;
}

void executeBufferIntrinsic(Activation& activation, const Inst& inst) {
  forEachLane(activation.lanesFor(inst), [&](unsigned lane) {
    if (inst.intrinsic() == Intrinsic::SBufferLoad)
      loadScalarBuffer(activation, inst, 0, false, lane);
    else
      accessBuffer(activation, inst, accessOfIntrinsic(activation, inst, lane), lane);
  });
}

} // namespace swell::interpreter
