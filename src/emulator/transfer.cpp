#include "emulator/transfer.h"

#include "emulator/fault.h"
#include "emulator/vector_operands.h"

#include <fmt/core.h>

namespace swell::emulator {
namespace {

Transfer transferOf(const OpcodeFacts& facts) {
  return {.bytes = static_cast<uint8_t>(facts.accessBytes()),
          .isSigned = facts.types[0].kind == DataType::Signed,
          .part = facts.has(Trait::HighHalf)  ? Transfer::Part::HighHalf
                  : facts.has(Trait::LowHalf) ? Transfer::Part::LowHalf
                                              : Transfer::Part::Whole,
          .atomic = facts.atomic,
          .channels = static_cast<uint8_t>(lowBits(facts.channels))};
}

/// Whether a load goes past the compute unit's cache, as an atomic one must.
bool isCoherent(unsigned policy, const Subtarget& target) {
  if (target.atLeast(Generation::Gfx12))
    return (policy & cache::kScopeMask) != cache::kScopeCu;
  return (policy & (cache::kGlc | cache::kScc)) != 0;
}

/// Each lane's data follows the last's: a dword, or 16 bytes for the wider loads.
void writeToLds(Wave& wave, const Step& step, unsigned lane, const LaneData& data) {
  constexpr uint32_t kBaseInM0 = 0x3ffff;
  const unsigned size = std::max<unsigned>(step.transfer.bytes, 4);
  const uint32_t address =
      (wave.scalars[kM0] & kBaseInM0) + step.immediate + lane * std::bit_ceil(size);
  wave.group->ldsLoads.start(wave, lane, address, size, data);
}

/// The register and half of each enabled channel, in order.
template <class Visit>
void forEachChannel(const Transfer& transfer, Visit visit) {
  unsigned slot = transfer.part == Transfer::Part::HighHalf ? 1 : 0;
  const bool halves =
      transfer.part == Transfer::Part::LowHalf || transfer.part == Transfer::Part::HighHalf;
  forEachLane(transfer.channels, [&](unsigned channel) {
    visit(channel, halves ? slot / 2 : slot, halves && slot % 2 != 0);
    ++slot;
  });
}

} // namespace

void prepareTransfer(const DecodedInst& inst, const Subtarget& target, Step& step) {
  step.transfer = transferOf(factsOf(inst.opcode));
  step.transfer.stores =
      has(inst.opcode, OpcodeFlag::MayStore) && !has(inst.opcode, OpcodeFlag::LoadsToLds);
  step.transfer.coherent = isCoherent(inst.field(OperandRole::CachePolicy), target);
  step.transfer.toLds = has(inst.opcode, OpcodeFlag::LoadsToLds);
  if (step.transfer.part == Transfer::Part::LowHalf && target.has(Feature::UnpackedD16))
    step.transfer.part = Transfer::Part::Unpacked;
  step.immediate = inst.field(OperandRole::Offset);
  step.result = locate(inst, OperandRole::Vdst);
  step.sources[kAddress] = locate(inst, OperandRole::Vaddr);
  step.sources[kData] = locate(inst, OperandRole::Vdata);
  step.sources[kSecondData] = locate(inst, OperandRole::Data1);
  step.sources[kBase] =
      locate(inst, inst[OperandRole::Sbase].isNone() ? OperandRole::Saddr : OperandRole::Sbase);
  step.sources[kScalarOffset] = locate(inst, OperandRole::Soffset);
  const Transfer& transfer = step.transfer;
  const Location& data = transfer.stores ? step.sources[kData] : step.result;
  step.transfer.isPlain =
      transfer.atomic == Atomic::None && transfer.bytes != 0 &&
      transfer.bytes <= sizeof(LaneData) && !(transfer.stores && step.result.exists()) &&
      (transfer.toLds || (data.isVector() && 4 * data.dwords >= transfer.bytes)) &&
      (step.sources[kAddress].isVector() || !step.sources[kAddress].exists());
}

void loadToLds(Wave& wave, const Step& step, unsigned firstLane, uint32_t lanes,
               std::span<const LaneDwords> data) {
  forEachLane(lanes, [&](unsigned lane) {
    LaneData own{};
    for (size_t dword = 0; dword < data.size(); ++dword)
      own[dword] = data[dword][lane];
    writeToLds(wave, step, firstLane + lane, own);
  });
}

void controlCache(Wave& wave, const Step& step) {
  if (wave.device->isShared)
    orderAccesses(std::memory_order_seq_cst);
  // An acquire ends by invalidating the caches.
  if (has(step.opcode, Trait::Invalidates))
    wave.acquiredFlag = wave.observedFlag;
  if (wave.target().atLeast(Generation::Gfx12))
    wave.counters.issue(has(step.opcode, Trait::WritesBack) ? Queue::Store : Queue::Load, {},
                        wave.address);
}

void requireAlignment(const Place& place, unsigned alignment) {
  if (place.address % alignment != 0)
    throw Fault(fmt::format("address {:#x} is not a multiple of {}, as this processor needs",
                            place.address, alignment),
                place.lane);
}

void transposeResult(Wave& wave, const Step& step, unsigned side, unsigned width) {
  if (wave.exec() == 0)
    return;
  if (wave.exec() != lowBits(wave.laneCount))
    throw Fault("a transposing load needs every lane to be active");
  const unsigned items = 32 * step.result.dwords / width;
  std::vector<uint64_t> elements;
  for (unsigned lane = 0; lane < wave.laneCount; ++lane)
    for (unsigned item = 0; item < items; ++item)
      elements.push_back(readItem(wave, step.result, lane, item, width));
  for (unsigned lane = 0; lane < wave.laneCount; ++lane)
    for (unsigned item = 0; item < items; ++item)
      writeItem(wave, step.result, lane, item, width,
                elements[lane / side * side * items + item * side + lane % side]);
}

LaneData readData(Wave& wave, const Transfer& transfer, const Location& source, unsigned lane,
                  unsigned firstDword) {
  LaneData data{};
  for (unsigned dword = 0; 4 * dword < transfer.bytes && firstDword + dword < source.dwords;
       ++dword)
    data[dword] = wave.vgpr(source.index + firstDword + dword)[lane];
  if (transfer.part == Transfer::Part::HighHalf)
    data[0] >>= 16;
  return data;
}

void writeData(Wave& wave, const Step& step, unsigned lane, const LaneData& data,
               unsigned firstDword) {
  const Transfer& transfer = step.transfer;
  const uint32_t value =
      transfer.isSigned && transfer.bytes < 4 ? signExtend(data[0], 8 * transfer.bytes) : data[0];
  if (transfer.toLds)
    return writeToLds(wave, step, lane, {value, data[1], data[2], data[3]});
  if (!step.result.exists())
    return;
  uint32_t* result = wave.vgpr(step.result.index + firstDword) + lane;
  if (transfer.bytes >= 4) {
    for (size_t dword = 0; 4 * dword < transfer.bytes; ++dword)
      result[dword * wave.laneCount] = data[dword];
    return;
  }
  if (transfer.part == Transfer::Part::Whole)
    *result = value;
  else
    *result = HalfLoad(wave, transfer).merge(*result, value);
}

void transferLane(Wave& wave, const Step& step, const Place& place) {
  const Transfer& transfer = step.transfer;
  const unsigned lane = *place.lane;
  LaneData data{};
  if (!transfer.stores) {
    loadBytes(wave, place, data.data(), transfer.bytes, transfer.coherent);
    return writeData(wave, step, lane, data);
  }
  const Location& source = step.sources[kData];
  if (transfer.atomic == Atomic::None)
    return storeBytes(wave, place, readData(wave, transfer, source, lane).data(), transfer.bytes);
  const unsigned dwords = transfer.bytes / 4;
  const auto datum = [&](const Location& from, unsigned first) -> uint64_t {
    return first < from.dwords ? wave.read(Location::vector(from.index + first, dwords), lane) : 0;
  };
  // LDS has a field for the second datum; elsewhere it follows the first.
  const uint64_t second = step.sources[kSecondData].exists() ? datum(step.sources[kSecondData], 0)
                                                             : datum(source, dwords);
  const uint64_t old =
      updateAtomically(wave, place, transfer.atomic, transfer.bytes, datum(source, 0), second);
  writeData(wave, step, lane, {static_cast<uint32_t>(old), static_cast<uint32_t>(old >> 32)});
}

Texel readChannels(Wave& wave, const Step& step, unsigned lane, const TexelFormat& format) {
  Texel texel{};
  forEachChannel(step.transfer, [&](unsigned channel, unsigned dword, bool high) {
    const uint32_t value = wave.vgpr(step.sources[kData].index + dword)[lane];
    texel[channel] = step.transfer.part == Transfer::Part::Whole
                         ? value
                         : format.widen(value >> (high ? 16 : 0));
  });
  return texel;
}

void writeChannels(Wave& wave, const Step& step, unsigned lane, const TexelFormat& format,
                   const Texel& texel) {
  if (step.transfer.toLds)
    return writeToLds(wave, step, lane, texel);
  forEachChannel(step.transfer, [&](unsigned channel, unsigned dword, bool high) {
    uint32_t& result = wave.vgpr(step.result.index + dword)[lane];
    if (step.transfer.part == Transfer::Part::Whole)
      result = texel[channel];
    else if (step.transfer.part == Transfer::Part::Unpacked)
      result = format.narrow(texel[channel]);
    else
      writeHalf(result, format.narrow(texel[channel]), high);
  });
}

Texel loadTexel(Wave& wave, const Place& place, const TexelFormat& format, bool coherent) {
  std::array<uint8_t, kMaximumTexelBytes> bytes{};
  loadBytes(wave, place, bytes.data(), format.size(), coherent);
  return format.unpack(bytes.data());
}

void storeTexel(Wave& wave, const Place& place, const TexelFormat& format, const Texel& texel) {
  std::array<uint8_t, kMaximumTexelBytes> bytes{};
  format.pack(texel, bytes.data());
  storeBytes(wave, place, bytes.data(), format.size());
}

} // namespace swell::emulator
