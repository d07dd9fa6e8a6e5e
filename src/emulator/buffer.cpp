// "Buffer Addressing" and "Buffer Resource" in the Vega, CDNA and RDNA manuals. GFX6 to GFX8 follow
// Vega's, but for the swizzle's element size, which they take from the descriptor.
#include "emulator/buffer.h"

#include "emulator/fault.h"

#include <algorithm>
#include <fmt/core.h>

namespace swell::emulator {
namespace {

using enum Generation;

constexpr Field kBase{0, 48};
constexpr Field kStride{48, 14};
constexpr Field kSwizzleSize{62, 2};
constexpr Field kSwizzles{63, 1};
constexpr Field kRecords{64, 32};
constexpr Field kSelects{96, 12};
constexpr unsigned kFormatBit = 108;
constexpr Field kNumberFormat{108, 3};
constexpr Field kDataFormat{111, 4};
constexpr Field kStrideScale{114, 2};
constexpr Field kElementSize{115, 2};
constexpr Field kIndexStride{117, 2};
constexpr Field kAddLane{119, 1};
constexpr Field kResourceLevel{120, 1};
constexpr Field kRangeCheck{124, 2};
constexpr Field kType{126, 2};

enum RangeCheck : uint8_t { kStructured, kIndexOnly, kOnlyEmpty, kRaw };

constexpr uint32_t kIdentitySelects = 0xfac;
constexpr unsigned kSmallestIndexStride = 8;

} // namespace

Buffer::Buffer(const Wave& wave, const uint32_t* words)
    : wave_(wave), generation_(wave.target().generation()) {
  std::copy_n(words, words_.size(), words_.begin());
}

BufferWords Buffer::raw(const Subtarget& target, uint64_t address, uint32_t size) {
  // One channel of 32-bit unsigned integers.
  constexpr uint32_t kDword = 4;
  constexpr uint32_t kUnifiedDword = 20;
  BufferWords words{};
  kBase.set(words.data(), address);
  kRecords.set(words.data(), size);
  kSelects.set(words.data(), kIdentitySelects);
  if (target.generation() < Gfx10) {
    kNumberFormat.set(words.data(), kDword);
    kDataFormat.set(words.data(), kDword);
    return words;
  }
  Field{kFormatBit, 6}.set(words.data(), kUnifiedDword);
  kResourceLevel.set(words.data(), target.generation() == Gfx10);
  kRangeCheck.set(words.data(), kRaw);
  return words;
}

BufferWords Buffer::forScratch(const Subtarget& target) {
  BufferWords words{};
  kBase.set(words.data(), kScratchBacking);
  kRecords.set(words.data(), UINT32_MAX);
  kSelects.set(words.data(), kIdentitySelects);
  (target.generation() < Gfx11 ? kSwizzles : kSwizzleSize).set(words.data(), 1);
  kElementSize.set(words.data(), target.generation() < Gfx9);
  kIndexStride.set(words.data(), std::countr_zero(target.waveSize() / kSmallestIndexStride));
  kAddLane.set(words.data(), 1);
  kRangeCheck.set(words.data(), target.generation() < Gfx10 ? 0 : kOnlyEmpty);
  return words;
}

void Buffer::requireBuffer() const {
  if (get(kType) != 0)
    throw Fault("the resource descriptor is not that of a buffer");
}

/// Before GFX10 a code is the data format, then the number format, as in an MTBUF instruction.
uint32_t Buffer::formatCode() const {
  if (generation_ < Gfx10)
    return get(kDataFormat) == 0 ? 0 : get(kDataFormat) | get(kNumberFormat) << kDataFormat.width;
  return get({kFormatBit, generation_ == Gfx10 ? 7U : 6U});
}

uint32_t Buffer::selects() const {
  return get(kSelects);
}

uint64_t Buffer::stride() const {
  constexpr uint8_t kScales[] = {1, 4, 8, 32};
  if (generation_ >= Gfx12)
    return get(kStride) * kScales[get(kStrideScale)];
  const bool extended = (generation_ == Gfx8 || generation_ == Gfx9) && get(kAddLane) != 0;
  return get(kStride) | (extended ? get(kDataFormat) << kStride.width : 0);
}

/// Zero if the buffer is not swizzled.
uint64_t Buffer::elementSize() const {
  if (generation_ >= Gfx11)
    return get(kSwizzleSize) == 0 ? 0 : uint64_t{2} << get(kSwizzleSize);
  if (get(kSwizzles) == 0)
    return 0;
  return generation_ >= Gfx9 ? 4 : uint64_t{2} << get(kElementSize);
}

/// Where the offsets that are in range end.
uint64_t Buffer::rangeEnd(const BufferAddress& address, uint64_t index) const {
  const uint64_t records = get(kRecords);
  const auto allIf = [](bool holds) { return holds ? UINT64_MAX : 0; };
  const auto bytesAfter = [&](uint64_t start) { return records - std::min(records, start); };
  // A descriptor with no format is unbound.
  if (formatCode() == 0 && get(kAddLane) == 0)
    return 0;
  if (address.pointer)
    return UINT64_MAX;
  const uint64_t inBytes = bytesAfter(address.scalarOffset);
  if (generation_ < Gfx10) {
    if (get(kAddLane) != 0 && !address.index)
      return UINT64_MAX;
    // GFX8 counts the records of an unswizzled buffer in bytes, whatever its stride.
    if (generation_ == Gfx8 && elementSize() == 0)
      return bytesAfter(index * stride() + address.scalarOffset);
    return stride() != 0 && (address.index || generation_ < Gfx9) ? allIf(index < records)
                                                                  : inBytes;
  }
  const uint64_t inRecord = index < records ? stride() : 0;
  switch (get(kRangeCheck)) {
  case kStructured:
    return inRecord;
  case kIndexOnly:
    return allIf(index < records);
  case kOnlyEmpty:
    return allIf(records != 0);
  default:
    return elementSize() != 0 && stride() != 0 ? inRecord : inBytes;
  }
}

[[gnu::flatten]] std::optional<WaveAddresses>
Buffer::addresses(const Location& offsets, uint32_t offset, uint32_t scalarOffset) const {
  const BufferAddress address{.scalarOffset = scalarOffset};
  if (get(kBase) - kScratchBacking > UINT32_MAX) {
    if (get(kAddLane) != 0 || elementSize() != 0)
      return std::nullopt;
    return WaveAddresses{Space::Global, offsets, get(kBase) + scalarOffset, offset,
                         rangeEnd(address, 0)};
  }
  // As forScratch() has it, an offset counts a lane's own bytes.
  const uint64_t start = get(kBase) + scalarOffset - kScratchBacking - wave_.scratchOffset;
  const uint64_t row = uint64_t{4} * wave_.laneCount;
  if (get(kAddLane) == 0 || elementSize() != 4 || stride() != 0 || start % row != 0 ||
      kSmallestIndexStride << get(kIndexStride) != wave_.laneCount ||
      rangeEnd(address, wave_.laneCount - 1) != UINT64_MAX || start > UINT32_MAX)
    return std::nullopt;
  return WaveAddresses{.space = Space::Scratch,
                       .registers = offsets,
                       .base = start / wave_.laneCount,
                       .wrapping = offset,
                       .mustBeAligned = true};
}

/// The backing holds a dword of each lane in turn. The emulator keeps each lane's bytes together,
/// so that it can tell when one strays.
Place Buffer::scratchPlace(uint64_t position, unsigned lane, unsigned size) const {
  const auto offset = static_cast<int64_t>(position - wave_.scratchOffset);
  const int64_t dword = offset >> 2;
  // LLVM, as ROCm ships it, counts on an unaligned access going on in the lane's next dword.
  const bool mayCross = wave_.target().has(Feature::UnalignedScratchAccess);
  if ((dword & (wave_.laneCount - 1)) != lane || ((offset & 3) + size > 4 && !mayCross))
    throw Fault(fmt::format("offset {:#x} of the wave's scratch is not within a dword of this lane",
                            offset),
                lane);
  const int64_t row = dword >> std::countr_zero(wave_.laneCount);
  return {Space::Scratch, static_cast<uint64_t>(row * 4 + (offset & 3)), lane};
}

std::optional<Place> Buffer::place(const BufferAddress& address, unsigned skipped,
                                   unsigned size) const {
  const uint64_t index = uint32_t{address.index.value_or(0) + (get(kAddLane) != 0) * address.lane};
  const uint64_t offset = uint64_t{address.offset} + skipped;
  if (offset + size > rangeEnd(address, index))
    return std::nullopt;
  // ADDR64 takes only the base from the descriptor, and its sum wraps as the base's bits do.
  if (address.pointer)
    return Place{Space::Global,
                 (get(kBase) + *address.pointer + address.scalarOffset + offset) &
                     lowBits(kBase.width),
                 address.lane};
  uint64_t position = index * stride() + offset;
  if (const uint64_t element = elementSize(); element != 0) {
    const uint64_t indices = uint64_t{kSmallestIndexStride} << get(kIndexStride);
    position = (index / indices * stride() + offset / element * element) * indices +
               index % indices * element + offset % element;
  }
  position += get(kBase) + address.scalarOffset;
  if (get(kBase) - kScratchBacking <= UINT32_MAX)
    return scratchPlace(position - kScratchBacking, address.lane, size);
  return Place{Space::Global, position, address.lane};
}

std::optional<Place> Buffer::scalarPlace(uint64_t offset, unsigned size) const {
  const uint64_t aligned = ~uint64_t{size - 1};
  if ((offset & aligned) >= std::max<uint64_t>(get(kStride), 1) * get(kRecords))
    return std::nullopt;
  return Place{Space::Global, (get(kBase) & aligned) + (offset & aligned)};
}

TexelFormat bufferFormat(const Wave& wave, uint32_t code) {
  const auto format =
      code == 0 ? TexelFormat{} : TexelFormat::fromCode(code, wave.target().generation());
  if (!format)
    throw Fault(fmt::format("buffer format {} is not implemented", code));
  return *format;
}

} // namespace swell::emulator
