// Image and sampler descriptors: building them for a launch, and reading texels through them.
// Images are plain: one mip level, one sample, and rows stored one after another.
#pragma once

#include "emulator/texel_format.h"

#include <span>
#include <vector>

namespace swell::emulator {

/// The values of the DIM field; a descriptor's TYPE is 8 more.
enum class ImageDimension : uint8_t {
  Line,
  Plane,
  Volume,
  Cube,
  LineArray,
  PlaneArray,
  Multisample,
  MultisampleArray,
};

using TexelCoordinates = std::array<int64_t, 3>;

struct Image {
  static constexpr std::array<uint32_t, 3> kLargestSize{16384, 16384, 8192};

  uint64_t address = 0;
  ImageDimension dimension = ImageDimension::Plane;
  std::array<uint32_t, 3> size{1, 1, 1};
  TexelFormat format;
  uint32_t selects = 0;

  /// Reads a descriptor of 4 or 8 dwords. Throws a Fault if it is not that of a plain image.
  static Image fromDescriptor(std::span<const uint32_t> words, Generation generation);

  /// The hardware's descriptor, then the fields that ROCm's OpenCL library reads after it.
  std::vector<uint32_t> openClDescriptor(Generation generation) const;

  unsigned axes() const { return static_cast<unsigned>(dimension) + 1; }

  /// Empty outside the image.
  std::optional<uint64_t> addressOf(const TexelCoordinates& coordinates) const;
};

/// The two texels that a sample blends along one axis. A coordinate outside the image is the
/// border.
struct AxisFootprint {
  std::array<int64_t, 2> coordinates{};
  /// Of the second.
  float weight = 0;
};

struct Sampler {
  std::array<uint8_t, 3> wrap{};
  std::array<bool, 3> linear{};
  bool unnormalized = false;
  bool truncates = false;
  uint8_t border = 0;

  /// Throws a Fault for features that are not modelled.
  static Sampler fromDescriptor(std::span<const uint32_t> words);

  /// The descriptor for OpenCL's CLK_* sampler flags; empty if they are not valid.
  static std::optional<std::array<uint32_t, 4>> openClDescriptor(uint32_t flags);

  AxisFootprint footprint(unsigned axis, float coordinate, int offset, uint32_t size) const;
  Texel borderColour(const TexelFormat& format) const;
};

} // namespace swell::emulator
