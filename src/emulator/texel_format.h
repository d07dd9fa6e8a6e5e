// The data formats of images and formatted buffers whose channels all have one width, and the
// conversion between a texel in memory and the four dwords that a shader sees.
#pragma once

#include "target/processor.h"

#include <array>
#include <cstdint>
#include <optional>

namespace swell::emulator {

enum class NumberFormat : uint8_t { Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Float };

/// Red, green, blue and alpha: floats, or integers for the Uint and Sint formats.
using Texel = std::array<uint32_t, 4>;

constexpr unsigned kMaximumTexelBytes = 16;

struct TexelFormat {
  uint8_t channels = 0;
  uint8_t channelBytes = 0;
  NumberFormat number = NumberFormat::Float;

  /// From and to the FORMAT field; empty for a packed, compressed or invalid format. Before GFX10
  /// the code is four bits of data format, then the number format.
  static std::optional<TexelFormat> fromCode(uint32_t code, Generation generation);
  std::optional<uint32_t> code(Generation generation) const;

  unsigned size() const { return unsigned{channels} * channelBytes; }
  bool isInteger() const { return number == NumberFormat::Uint || number == NumberFormat::Sint; }
  uint32_t one() const;

  /// Channels that the format lacks are zero.
  Texel unpack(const uint8_t* bytes) const;
  void pack(const Texel& texel, uint8_t* bytes) const;

  /// Applies a descriptor's four DST_SEL fields to a loaded texel, or undoes them for a store.
  Texel selectForLoad(const Texel& texel, uint32_t selects) const;
  static Texel selectForStore(const Texel& texel, uint32_t selects);
  /// The DST_SEL fields that keep the format's channels, and read 0 (or 1 for alpha) in the others.
  uint32_t identitySelects() const;

  /// A channel as a D16 instruction holds it in a register, and back.
  uint16_t narrow(uint32_t channel) const;
  uint32_t widen(uint16_t channel) const;
};

} // namespace swell::emulator
