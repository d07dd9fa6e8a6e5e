// GFX11's memory mnemonics are regular, so their words give the operation: "global_load_d16_hi_i8",
// "ds_max_rtn_f32". The opcode table holds those mnemonics for every generation.
#include "emulator/transfer.h"

#include "emulator/vector_operands.h"

namespace swell::emulator {
namespace {

struct AtomicWord {
  std::string_view word;
  Atomic ifUnsigned;
  Atomic ifSigned = ifUnsigned;
  Atomic ifFloat = Atomic::None;
};

using enum Atomic;

constexpr AtomicWord kAtomicWords[] = {
    {"swap", Swap},
    {"storexchg", Swap},
    {"cmpswap", CompareSwap, CompareSwap, FloatCompareSwap},
    {"cmpstore", CompareSwap, CompareSwap, FloatCompareSwap},
    {"add", Add, Add, FloatAdd},
    {"sub", Subtract},
    {"rsub", SubtractReversed},
    {"csub", SubtractClamped},
    {"inc", Increment},
    {"dec", Decrement},
    {"min", MinimumUnsigned, MinimumSigned, FloatMinimum},
    {"max", MaximumUnsigned, MaximumSigned, FloatMaximum},
    {"umin", MinimumUnsigned},
    {"smin", MinimumSigned},
    {"umax", MaximumUnsigned},
    {"smax", MaximumSigned},
    {"and", And},
    {"or", Or},
    {"xor", Xor},
    {"mskor", MaskedOr},
    {"wrap", Wrap},
    {"condxchg32", ExchangeIfNegative},
};

constexpr std::pair<std::string_view, uint8_t> kSizes[] = {{"8", 1},  {"16", 2},  {"32", 4},
                                                           {"64", 8}, {"96", 12}, {"128", 16}};

Transfer parseMnemonic(std::string_view text) {
  Transfer transfer;
  const AtomicWord* atomic = nullptr;
  char kind = 'b';
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find('_'));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
    if (word == "d16" || word == "hi") {
      transfer.part = word == "hi" ? Transfer::Part::HighHalf : Transfer::Part::LowHalf;
    } else if (std::string_view("xyzw").starts_with(word)) {
      transfer.channels = lowBits(word.size());
    } else if (const auto* size = std::ranges::find(kSizes, word.substr(1),
                                                    [](const auto& row) { return row.first; });
               size != std::end(kSizes)) {
      kind = word[0];
      transfer.bytes = size->second;
    } else if (const auto* row = std::ranges::find(kAtomicWords, word, &AtomicWord::word);
               row != std::end(kAtomicWords)) {
      atomic = row;
    }
  }
  transfer.isSigned = kind == 'i';
  if (atomic != nullptr)
    transfer.atomic = kind == 'f'   ? atomic->ifFloat
                      : kind == 'i' ? atomic->ifSigned
                                    : atomic->ifUnsigned;
  return transfer;
}

/// The register and half of each enabled channel, in order.
template <class Visit>
void forEachChannel(const Transfer& transfer, Visit visit) {
  unsigned slot = transfer.part == Transfer::Part::HighHalf ? 1 : 0;
  const bool halves = transfer.part != Transfer::Part::Whole;
  forEachLane(transfer.channels, [&](unsigned channel) {
    visit(channel, halves ? slot / 2 : slot, halves && slot % 2 != 0);
    ++slot;
  });
}

} // namespace

void prepareTransfer(const DecodedInst& inst, Step& step) {
  step.transfer = parseMnemonic(mnemonic(inst.opcode));
  step.transfer.stores = has(inst.opcode, OpcodeFlag::MayStore);
  step.transfer.coherent = (inst.field(OperandRole::CachePolicy) & cache::kGlc) != 0;
  step.immediate = inst.field(OperandRole::Offset);
  step.result = locate(inst, OperandRole::Vdst);
  step.sources[kAddress] = locate(inst, OperandRole::Vaddr);
  step.sources[kData] = locate(inst, OperandRole::Vdata);
  step.sources[kSecondData] = locate(inst, OperandRole::Data1);
  step.sources[kBase] =
      locate(inst, inst[OperandRole::Sbase].isNone() ? OperandRole::Saddr : OperandRole::Sbase);
  step.sources[kScalarOffset] = locate(inst, OperandRole::Soffset);
}

void issueVectorMemory(Wave& wave, const Step& step) {
  wave.counters.issue(step.result.exists() ? Queue::Load : Queue::Store, step.result, wave.address);
  retireStores(wave);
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
  if (!step.result.exists())
    return;
  const Transfer& transfer = step.transfer;
  uint32_t* result = wave.vgpr(step.result.index + firstDword) + lane;
  if (transfer.bytes >= 4) {
    for (size_t dword = 0; 4 * dword < transfer.bytes; ++dword)
      result[dword * wave.laneCount] = data[dword];
    return;
  }
  const uint32_t value = transfer.isSigned ? signExtend(data[0], 8 * transfer.bytes) : data[0];
  if (transfer.part == Transfer::Part::Whole)
    *result = value;
  else
    writeHalf(*result, value, transfer.part == Transfer::Part::HighHalf);
}

void transferLane(Wave& wave, const Step& step, const Place& place) {
  const Transfer& transfer = step.transfer;
  const unsigned lane = *place.lane;
  LaneData data{};
  if (!transfer.stores) {
    loadBytes(wave, place, data.data(), transfer.bytes, transfer.coherent);
    return writeData(wave, step, lane, data);
  }
  data = readData(wave, transfer, step.sources[kData], lane);
  if (transfer.atomic == None)
    return storeBytes(wave, place, data.data(), transfer.bytes);
  // LDS has a field for the second datum; elsewhere it follows the first.
  const LaneData second =
      step.sources[kSecondData].exists()
          ? readData(wave, transfer, step.sources[kSecondData], lane)
          : readData(wave, transfer, step.sources[kData], lane, transfer.bytes / 4);
  const uint64_t old =
      updateAtomically(wave, place, transfer.atomic, transfer.bytes, joinDwords(data[0], data[1]),
                       joinDwords(second[0], second[1]));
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
  forEachChannel(step.transfer, [&](unsigned channel, unsigned dword, bool high) {
    uint32_t& result = wave.vgpr(step.result.index + dword)[lane];
    if (step.transfer.part == Transfer::Part::Whole)
      result = texel[channel];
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
