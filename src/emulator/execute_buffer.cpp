// Instructions that take a buffer descriptor, and scalar loads (RDNA3 ISA, chapters 8 and 9).
// Outside a descriptor's range a load gives zero and a store is dropped: programs rely on that.
#include "emulator/buffer.h"
#include "emulator/fault.h"
#include "emulator/transfer.h"

namespace swell::emulator {
namespace {

constexpr uint64_t kDwordAligned = ~uint64_t{3};

Buffer bufferOf(const Wave& wave, const Step& step) {
  return {wave, &wave.scalars[step.sources[kBase].index]};
}

BufferAddress addressOf(Wave& wave, const Step& step, unsigned lane) {
  const Variant variant = info(step.opcode).variant;
  BufferAddress address{.lane = lane,
                        .offset = static_cast<uint32_t>(step.immediate),
                        .scalarOffset =
                            static_cast<uint32_t>(wave.read(step.sources[kScalarOffset]))};
  uint64_t registers = wave.read(step.sources[kAddress], lane);
  if (variant == Variant::Idxen || variant == Variant::Bothen) {
    address.index = registers;
    registers >>= 32;
  }
  address.offset += registers;
  return address;
}

Buffer issueBuffer(Wave& wave, const Step& step) {
  const Buffer buffer = bufferOf(wave, step);
  if (wave.exec() != 0)
    buffer.requireBuffer();
  issueVectorMemory(wave, step);
  return buffer;
}

/// Each dword has its own range check, and with swizzling its own address.
void transferDwords(Wave& wave, const Step& step, const Buffer& buffer,
                    const BufferAddress& address) {
  const unsigned lane = address.lane;
  const Transfer& transfer = step.transfer;
  LaneData data = readData(wave, transfer, step.sources[kData], lane);
  const unsigned size = std::min<unsigned>(transfer.bytes, 4);
  for (unsigned dword = 0; 4 * dword < transfer.bytes; ++dword) {
    const auto place = buffer.place(address, 4 * dword, size);
    if (place && transfer.stores)
      storeBytes(wave, *place, &data[dword], size);
    else if (place)
      loadBytes(wave, *place, &data[dword], size, transfer.coherent);
  }
  writeData(wave, step, lane, data);
}

void executeUntyped(Wave& wave, const Step& step) {
  const Buffer buffer = issueBuffer(wave, step);
  forEachLane(wave.exec(), [&](unsigned lane) {
    const BufferAddress address = addressOf(wave, step, lane);
    if (step.transfer.atomic == Atomic::None)
      transferDwords(wave, step, buffer, address);
    else if (const auto place = buffer.place(address, 0, step.transfer.bytes))
      transferLane(wave, step, *place);
    else
      writeData(wave, step, lane, {});
  });
}

void executeFormatted(Wave& wave, const Step& step) {
  const Buffer buffer = issueBuffer(wave, step);
  const bool typed = info(step.opcode).format == Format::Mtbuf;
  const uint32_t code = typed ? step.secondImmediate : buffer.formatCode();
  forEachLane(wave.exec(), [&](unsigned lane) {
    const TexelFormat format = bufferFormat(wave, code);
    const uint32_t selects = typed ? format.identitySelects() : buffer.selects();
    const auto place =
        code == 0 ? std::nullopt : buffer.place(addressOf(wave, step, lane), 0, format.size());
    if (!step.transfer.stores) {
      const Texel texel = place ? loadTexel(wave, *place, format, step.transfer.coherent) : Texel{};
      writeChannels(wave, step, lane, format, format.selectForLoad(texel, selects));
    } else if (place) {
      storeTexel(wave, *place, format,
                 TexelFormat::selectForStore(readChannels(wave, step, lane, format), selects));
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
  const Buffer buffer = bufferOf(wave, step);
  uint64_t offset = (uint64_t{scalarOffsetOf(wave, step)} + step.immediate) & kDwordAligned;
  wave.counters.issue(Queue::Scalar, step.result, wave.address);
  for (unsigned dword = 0; dword < step.result.dwords; ++dword, offset += 4) {
    uint32_t& result = wave.scalars[step.result.index + dword] = 0;
    if (const auto place = buffer.scalarPlace(offset, 4))
      loadBytes(wave, *place, &result, 4);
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
