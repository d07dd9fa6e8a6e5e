// Instructions that take a buffer descriptor: MUBUF, MTBUF and GFX12's VBUFFER.
// Outside a descriptor's range a load gives zero and a store is dropped: programs rely on that.
#include "emulator/buffer.h"
#include "emulator/fault.h"
#include "emulator/transfer.h"

namespace swell::emulator {
namespace {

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
  if (variant == Variant::Addr64)
    address.pointer = registers;
  else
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
    if (place && !wave.target().has(Feature::UnalignedBufferAccess))
      requireAlignment(*place, size);
    if (place && transfer.stores)
      storeBytes(wave, *place, &data[dword], size);
    else if (place)
      loadBytes(wave, *place, &data[dword], size, transfer.coherent);
  }
  writeData(wave, step, lane, data);
}

void executeUntyped(Wave& wave, const Step& step) {
  const Buffer buffer = issueBuffer(wave, step);
  if (const Variant variant = info(step.opcode).variant;
      variant != Variant::Idxen && variant != Variant::Bothen && variant != Variant::Addr64 &&
      wave.target().has(Feature::UnalignedBufferAccess)) {
    const auto addresses = buffer.addresses(step.sources[kAddress], step.immediate,
                                            wave.read(step.sources[kScalarOffset]));
    if (addresses && transferWave(wave, step, *addresses))
      return;
  }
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

} // namespace

void prepareBuffer(const DecodedInst& inst, const Subtarget& target, Step& step) {
  step.execute = controlCache;
  if (inst[OperandRole::Sbase].isNone())
    return;
  prepareTransfer(inst, target, step);
  if (!step.sources[kBase].isScalar())
    throw Fault("the base or descriptor is not in SGPRs");
  step.secondImmediate = inst.field(OperandRole::BufferFormat);
  step.execute = step.transfer.channels != 0 ? executeFormatted : executeUntyped;
}

} // namespace swell::emulator
