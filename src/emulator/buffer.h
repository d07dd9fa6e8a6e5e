// Buffer descriptors: where an access through one lands, and whether it is in range.
#pragma once

#include "emulator/lane_access.h"
#include "emulator/texel_format.h"
#include "emulator/wave_access.h"

namespace swell::emulator {

using BufferWords = std::array<uint32_t, 4>;

/// What one lane adds to a descriptor.
struct BufferAddress {
  unsigned lane = 0;
  std::optional<uint32_t> index;
  /// The sum of the instruction's offset and the lane's.
  uint32_t offset = 0;
  uint32_t scalarOffset = 0;
  /// The address of GFX6 and GFX7's ADDR64 forms, which have no range check.
  std::optional<uint64_t> pointer;
};

class Buffer {
public:
  Buffer(const Wave& wave, const uint32_t* words);

  /// The private segment buffer, as the command processor sets it up.
  static BufferWords forScratch(const Subtarget& target);
  /// A buffer of plain bytes.
  static BufferWords raw(const Subtarget& target, uint64_t address, uint32_t size);

  /// Faults if the descriptor is that of an image.
  void requireBuffer() const;
  /// Where the `size` bytes that start `skipped` into an access are, unless they are out of range.
  std::optional<Place> place(const BufferAddress& address, unsigned skipped, unsigned size) const;
  /// The same for a whole wave that gives no index, if that is simple.
  std::optional<WaveAddresses> addresses(const Location& offsets, uint32_t offset,
                                         uint32_t scalarOffset) const;
  /// The same for a scalar load, which uses only the base, the stride and the number of records.
  std::optional<Place> scalarPlace(uint64_t offset, unsigned size) const;

  uint32_t formatCode() const;
  uint32_t selects() const;

private:
  uint64_t get(Field field) const { return field.get(words_.data()); }
  uint64_t stride() const;
  uint64_t elementSize() const;
  uint64_t rangeEnd(const BufferAddress& address, uint64_t index) const;
  Place scratchPlace(uint64_t position, unsigned lane, unsigned size) const;

  const Wave& wave_;
  Generation generation_;
  BufferWords words_{};
};

/// The format with that code in a descriptor or an instruction. Faults if it is not implemented.
TexelFormat bufferFormat(const Wave& wave, uint32_t code);

} // namespace swell::emulator
