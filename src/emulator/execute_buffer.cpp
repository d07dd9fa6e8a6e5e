// Instructions that take a buffer descriptor, and scalar loads (RDNA3 ISA, chapters 8 and 9).
// Outside a descriptor's range a load gives zero and a store is dropped: programs rely on that.
#include "emulator/fault.h"
#include "emulator/transfer.h"

namespace swell::emulator {
namespace {

constexpr Field kBufferAddress{0, 48};
constexpr Field kStride{48, 14};
constexpr Field kSwizzle{62, 2};
constexpr Field kRecords{64, 32};
constexpr Field kSelects{96, 12};
constexpr Field kFormat{108, 6};
constexpr Field kIndexStride{117, 2};
constexpr Field kAddLane{119, 1};
constexpr Field kRangeCheck{124, 2};
constexpr Field kType{126, 2};

enum RangeCheck : uint8_t { kStructured, kIndexOnly, kOnlyEmpty, kRaw };

constexpr uint64_t kDwordAligned = ~uint64_t{3};

const uint32_t* descriptorOf(const Wave& wave, const Step& step) {
  return &wave.scalars[step.sources[kBase].index];
}

/// One lane's view of a buffer.
class BufferLane {
public:
  BufferLane(Wave& wave, const Step& step, unsigned lane)
      : words_(descriptorOf(wave, step)), lane_(lane),
        scalarOffset_(wave.read(step.sources[kScalarOffset])), offset_(step.immediate) {
    const Variant variant = info(step.opcode).variant;
    uint64_t registers = wave.read(step.sources[kAddress], lane);
    if (variant == Variant::Idxen || variant == Variant::Bothen) {
      index_ = registers;
      registers >>= 32;
    }
    offset_ += registers;
    index_ += get(kAddLane) * lane;
  }

  /// Where the `size` bytes that start `skipped` into the access are, unless they are out of range.
  std::optional<Place> place(unsigned skipped, unsigned size) const {
    const uint64_t offset = uint64_t{offset_} + skipped;
    if (!inRange(offset + size))
      return std::nullopt;
    uint64_t position = index_ * get(kStride) + offset;
    if (get(kSwizzle) != 0) {
      const uint64_t element = uint64_t{2} << get(kSwizzle);
      const uint64_t indices = uint64_t{8} << get(kIndexStride);
      position = (index_ / indices * get(kStride) + offset / element * element) * indices +
                 index_ % indices * element + offset % element;
    }
    return Place{Space::Global, get(kBufferAddress) + scalarOffset_ + position, lane_};
  }

private:
  uint64_t get(Field field) const { return field.get(words_); }

  bool inRange(uint64_t end) const {
    // A descriptor with no format is unbound.
    if (get(kFormat) == 0 && get(kAddLane) == 0)
      return false;
    const bool inRecord = index_ < get(kRecords) && end <= get(kStride);
    switch (get(kRangeCheck)) {
    case kStructured:
      return inRecord;
    case kIndexOnly:
      return index_ < get(kRecords);
    case kOnlyEmpty:
      return get(kRecords) != 0;
    default:
      return get(kSwizzle) != 0 && get(kStride) != 0 ? inRecord
                                                     : end + scalarOffset_ <= get(kRecords);
    }
  }

  const uint32_t* words_;
  unsigned lane_;
  uint32_t scalarOffset_;
  uint32_t offset_;
  uint32_t index_ = 0;
};

void issueBuffer(Wave& wave, const Step& step) {
  if (wave.exec() != 0 && kType.get(descriptorOf(wave, step)) != 0)
    throw Fault("the resource descriptor is not that of a buffer");
  issueVectorMemory(wave, step);
}

/// Each dword has its own range check, and with swizzling its own address.
void transferDwords(Wave& wave, const Step& step, const BufferLane& buffer, unsigned lane) {
  const Transfer& transfer = step.transfer;
  LaneData data = readData(wave, transfer, step.sources[kData], lane);
  const unsigned size = std::min<unsigned>(transfer.bytes, 4);
  for (unsigned dword = 0; 4 * dword < transfer.bytes; ++dword) {
    const auto place = buffer.place(4 * dword, size);
    if (place && transfer.stores)
      storeBytes(wave, *place, &data[dword], size);
    else if (place)
      loadBytes(wave, *place, &data[dword], size, transfer.coherent);
  }
  writeData(wave, step, lane, data);
}

void executeUntyped(Wave& wave, const Step& step) {
  issueBuffer(wave, step);
  forEachLane(wave.exec(), [&](unsigned lane) {
    const BufferLane buffer(wave, step, lane);
    if (step.transfer.atomic == Atomic::None)
      transferDwords(wave, step, buffer, lane);
    else if (const auto place = buffer.place(0, step.transfer.bytes))
      transferLane(wave, step, *place);
    else
      writeData(wave, step, lane, {});
  });
}

void executeFormatted(Wave& wave, const Step& step) {
  issueBuffer(wave, step);
  const bool typed = info(step.opcode).format == Format::Mtbuf;
  const uint32_t code = typed ? step.secondImmediate : kFormat.get(descriptorOf(wave, step));
  const auto format = code == 0 ? TexelFormat{} : TexelFormat::fromCode(code);
  forEachLane(wave.exec(), [&](unsigned lane) {
    if (!format)
      throw Fault(fmt::format("buffer format {} is not implemented", code));
    const uint32_t selects =
        typed ? format->identitySelects() : kSelects.get(descriptorOf(wave, step));
    const auto place =
        code == 0 ? std::nullopt : BufferLane(wave, step, lane).place(0, format->size());
    if (!step.transfer.stores) {
      const Texel texel =
          place ? loadTexel(wave, *place, *format, step.transfer.coherent) : Texel{};
      writeChannels(wave, step, lane, *format, format->selectForLoad(texel, selects));
    } else if (place) {
      storeTexel(wave, *place, *format,
                 TexelFormat::selectForStore(readChannels(wave, step, lane, *format), selects));
    }
  });
}

/// An acquire ends by invalidating the caches.
void invalidateCache(Wave& wave, const Step&) {
  wave.acquiredFlag = wave.observedFlag;
}

uint32_t scalarOffsetOf(const Wave& wave, const Step& step) {
  return wave.read(step.sources[kScalarOffset]);
}

/// Each part of the address loses its two low bits before they are added.
void executeScalarLoad(Wave& wave, const Step& step) {
  const uint64_t address = (wave.read(step.sources[kBase]) & kDwordAligned) +
                           (scalarOffsetOf(wave, step) & kDwordAligned) +
                           (int64_t{step.immediate} & kDwordAligned);
  wave.counters.issue(Queue::Scalar, step.result, wave.address);
  loadBytes(wave, {Space::Global, address}, &wave.scalars[step.result.index],
            4 * step.result.dwords, step.transfer.coherent);
}

void executeScalarBufferLoad(Wave& wave, const Step& step) {
  if (step.immediate < 0)
    throw Fault("a scalar buffer load has a negative offset");
  const uint32_t* words = descriptorOf(wave, step);
  const uint64_t base = kBufferAddress.get(words) & kDwordAligned;
  const uint64_t size = std::max<uint64_t>(kStride.get(words), 1) * kRecords.get(words);
  uint64_t offset = (uint64_t{scalarOffsetOf(wave, step)} + step.immediate) & kDwordAligned;
  wave.counters.issue(Queue::Scalar, step.result, wave.address);
  for (unsigned dword = 0; dword < step.result.dwords; ++dword, offset += 4) {
    uint32_t& result = wave.scalars[step.result.index + dword] = 0;
    if (offset < size)
      loadBytes(wave, {Space::Global, base + offset}, &result, 4);
  }
}

void requireDescriptor(const Step& step) {
  if (!step.sources[kBase].isScalar())
    throw Fault("the base or descriptor is not in SGPRs");
}

} // namespace

void prepareBuffer(const DecodedInst& inst, Step& step) {
  step.execute = invalidateCache;
  if (inst.operandCount == 0)
    return;
  prepareTransfer(inst, step);
  requireDescriptor(step);
  step.secondImmediate = inst.field(OperandRole::BufferFormat);
  step.execute = step.transfer.channels != 0 ? executeFormatted : executeUntyped;
}

void prepareScalarMemory(const DecodedInst& inst, Step& step) {
  step.execute = executeNothing;
  if (inst.operandCount == 0)
    return;
  prepareTransfer(inst, step);
  requireDescriptor(step);
  step.result = locate(inst, OperandRole::Sdst);
  if (step.result.exists())
    step.execute = step.sources[kBase].dwords == 2 ? executeScalarLoad : executeScalarBufferLoad;
}

} // namespace swell::emulator
