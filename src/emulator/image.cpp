// The descriptors of "Image Resource" and "Image Sampler" in each ISA manual, and texture
// addressing.
#include "emulator/image.h"

#include "emulator/bits.h"
#include "emulator/fault.h"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>

namespace swell::emulator {
namespace {

constexpr unsigned kAddressShift = 8;
constexpr Field kAddress{0, 40};
constexpr Field kSelects{96, 12};
constexpr Field kTiling{116, 5};
constexpr Field kType{124, 4};
constexpr Field kDepthOrPitch{128, 13};

/// The fields that move between generations. A field of no bits is one that a generation lacks.
struct ImageFields {
  Field format;
  Field numberFormat;
  Field width;
  Field height;
  Field lastMip;
  Field pitch;
};

constexpr unsigned kDataFormatBits = 4;

ImageFields fieldsOf(Generation generation) {
  if (generation < Generation::Gfx10) {
    return {{52, 6}, {58, 4}, {64, 14}, {78, 14}, {112, 4}, {141, 14}};
  }
  if (generation == Generation::Gfx10) {
    return {{52, 9}, {}, {62, 14}, {78, 14}, {112, 4}, {}};
  }
  if (generation == Generation::Gfx11) {
    return {{52, 8}, {}, {62, 14}, {78, 14}, {48, 4}, {}};
  }
  return {{49, 8}, {}, {62, 16}, {78, 16}, {44, 5}, {}};
}

constexpr uint64_t kFirstImageType = 8;
constexpr size_t kImageDwords = 8;

// ROCm's runtime appends these dwords, with the values of HSA's image extension.
constexpr size_t kChannelTypeDword = 8;
constexpr size_t kChannelOrderDword = 9;
constexpr size_t kWidthDword = 10;
constexpr size_t kOpenClImageDwords = 12;
/// By the number of channels: R, RG, RGB, RGBA.
constexpr std::array<uint32_t, 5> kChannelOrders{0, 1, 3, 6, 8};
/// By NumberFormat, the type with the narrowest channels; wider ones follow it.
constexpr std::array<uint32_t, 7> kChannelTypes{2, 0, 0, 0, 11, 8, 13};

constexpr unsigned kWrapBits = 3;
constexpr Field kUnnormalized{15, 1};
constexpr Field kTruncate{27, 1};
constexpr Field kReduction{29, 2};
constexpr Field kMagnifyFilter{84, 2};
constexpr Field kMinifyFilter{86, 2};
constexpr Field kDepthFilter{88, 2};
constexpr Field kBorder{126, 2};

enum Wrap : uint8_t {
  kRepeat,
  kMirror,
  kClampToEdge,
  kMirrorOnceToEdge,
  kClampToHalfBorder,
  kMirrorOnceToHalfBorder,
  kClampToBorder,
  kMirrorOnceToBorder,
};

enum Border : uint8_t { kTransparentBlack, kOpaqueBlack, kOpaqueWhite, kBorderTable };

constexpr uint32_t kClNormalized = 0x01;
constexpr Field kClAddressing{1, 3};
constexpr Field kClFilter{4, 28};
constexpr uint32_t kClNearest = 1;
constexpr uint32_t kClLinear = 2;
/// For CLK_ADDRESS_NONE, CLAMP_TO_EDGE, CLAMP, REPEAT and MIRRORED_REPEAT.
constexpr std::array kClWraps{kClampToBorder, kClampToEdge, kClampToBorder, kRepeat, kMirror};

/// The texture unit keeps eight bits of a coordinate's fraction.
constexpr double kSubtexels = 256;
constexpr double kLargestCoordinate = 0x1p40;

int64_t wrapped(int64_t coordinate, int64_t size, uint8_t wrap) {
  if (wrap == kRepeat || wrap == kMirror) {
    const int64_t period = wrap == kMirror ? 2 * size : size;
    const int64_t reduced = ((coordinate % period) + period) % period;
    return reduced < size ? reduced : period - 1 - reduced;
  }
  if (coordinate < 0 && (wrap & kMirror) != 0) {
    coordinate = -1 - coordinate;
  }
  return wrap <= kMirrorOnceToEdge ? std::clamp<int64_t>(coordinate, 0, size - 1) : coordinate;
}

} // namespace

Image Image::fromDescriptor(std::span<const uint32_t> words, Generation generation) {
  const ImageFields fields = fieldsOf(generation);
  std::array<uint32_t, kImageDwords> whole{};
  std::ranges::copy(words, whole.begin());
  const auto get = [&](Field field) { return static_cast<uint32_t>(field.get(whole.data())); };
  if (get(kType) < kFirstImageType) {
    throw Fault("the resource descriptor is not that of an image");
  }
  Image image;
  image.address = kAddress.get(whole.data()) << kAddressShift;
  image.dimension = static_cast<ImageDimension>(get(kType) - kFirstImageType);
  const bool volume = image.dimension == ImageDimension::Volume;
  image.size = {get(fields.width) + 1, get(fields.height) + 1, volume ? get(kDepthOrPitch) + 1 : 1};
  image.selects = get(kSelects);
  const bool padded =
      (!volume && get(kDepthOrPitch) > get(fields.width)) || get(fields.pitch) > get(fields.width);
  if (image.dimension > ImageDimension::Volume || get(fields.lastMip) != 0 || get(kTiling) != 0 ||
      padded) {
    throw Fault("only plain 1-D, 2-D and 3-D images are implemented: no arrays, cubes, samples, "
                "mip levels, tiling or padding");
  }
  const uint32_t code = get(fields.format) | (get(fields.numberFormat) << kDataFormatBits);
  const auto format = TexelFormat::fromCode(code, generation);
  if (!format || (generation < Generation::Gfx10 && get(fields.format) >> kDataFormatBits != 0)) {
    throw Fault(fmt::format("image format {} is not implemented", code));
  }
  image.format = *format;
  return image;
}

std::vector<uint32_t> Image::openClDescriptor(Generation generation) const {
  const ImageFields fields = fieldsOf(generation);
  const uint32_t code = format.code(generation).value_or(0);
  std::vector<uint32_t> words(kOpenClImageDwords);
  kAddress.set(words.data(), address >> kAddressShift);
  fields.format.set(words.data(),
                    generation < Generation::Gfx10 ? code & lowBits(kDataFormatBits) : code);
  fields.numberFormat.set(words.data(), code >> kDataFormatBits);
  fields.pitch.set(words.data(), size[0] - 1);
  fields.width.set(words.data(), size[0] - 1);
  fields.height.set(words.data(), size[1] - 1);
  kDepthOrPitch.set(words.data(), size[2] - 1);
  kSelects.set(words.data(), selects);
  kType.set(words.data(), kFirstImageType + static_cast<uint64_t>(dimension));
  words[kChannelTypeDword] =
      kChannelTypes[static_cast<size_t>(format.number)] + (format.channelBytes / 2U);
  words[kChannelOrderDword] = kChannelOrders[format.channels];
  words[kWidthDword] = size[0];
  return words;
}

std::optional<uint64_t> Image::addressOf(const TexelCoordinates& coordinates) const {
  uint64_t index = 0;
  for (size_t axis = size.size(); axis-- > 0;) {
    const auto coordinate = static_cast<uint64_t>(coordinates[axis]);
    if (coordinate >= size[axis]) {
      return std::nullopt;
    }
    index = (index * size[axis]) + coordinate;
  }
  return address + (index * format.size());
}

Sampler Sampler::fromDescriptor(std::span<const uint32_t> words) {
  const auto get = [&](Field field) { return static_cast<uint8_t>(field.get(words.data())); };
  Sampler sampler;
  for (unsigned axis = 0; axis < sampler.wrap.size(); ++axis) {
    sampler.wrap[axis] = get({kWrapBits * axis, kWrapBits});
  }
  const bool linear = (get(kMagnifyFilter) & 1) != 0;
  sampler.linear = {linear, linear, get(kDepthFilter) == 0 ? linear : get(kDepthFilter) == 2};
  sampler.unnormalized = get(kUnnormalized) != 0;
  sampler.truncates = get(kTruncate) != 0;
  sampler.border = get(kBorder);
  if (get(kReduction) != 0 || sampler.border == kBorderTable ||
      get(kMagnifyFilter) != get(kMinifyFilter)) {
    throw Fault("samplers with a minimum or maximum filter, a border colour table, or different "
                "filters for magnifying and minifying are not implemented");
  }
  return sampler;
}

std::optional<std::array<uint32_t, 4>> Sampler::openClDescriptor(uint32_t flags) {
  const uint32_t addressing = kClAddressing.get(flags);
  const uint32_t filter = kClFilter.get(flags);
  if (addressing >= kClWraps.size() || (filter != kClNearest && filter != kClLinear)) {
    return std::nullopt;
  }
  std::array<uint32_t, 4> words{};
  for (unsigned axis = 0; axis < 3; ++axis) {
    Field{kWrapBits * axis, kWrapBits}.set(words.data(), kClWraps[addressing]);
  }
  kUnnormalized.set(words.data(), (flags & kClNormalized) != 0 ? 0 : 1);
  kMagnifyFilter.set(words.data(), filter - kClNearest);
  kMinifyFilter.set(words.data(), filter - kClNearest);
  return words;
}

AxisFootprint Sampler::footprint(unsigned axis, float coordinate, int offset, uint32_t size) const {
  double position = std::isnan(coordinate) ? 0 : coordinate;
  position = (unnormalized ? position : position * size) + offset;
  const bool halfBorder = wrap[axis] == kClampToHalfBorder || wrap[axis] == kMirrorOnceToHalfBorder;
  const double limit = halfBorder ? size - (1 / kSubtexels) : kLargestCoordinate;
  position = std::clamp(position, wrap[axis] == kClampToHalfBorder ? 0 : -limit, limit);
  if (linear[axis] || !truncates) {
    position = std::nearbyint(position * kSubtexels) / kSubtexels;
  }
  if (linear[axis]) {
    position -= 0.5;
  }
  const double whole = std::floor(position);
  const auto first = static_cast<int64_t>(whole);
  return {{wrapped(first, size, wrap[axis]), wrapped(first + 1, size, wrap[axis])},
          linear[axis] ? static_cast<float>(position - whole) : 0};
}

Texel Sampler::borderColour(const TexelFormat& format) const {
  const uint32_t colour = border == kOpaqueWhite ? format.one() : 0;
  return {colour, colour, colour, border == kTransparentBlack ? 0 : format.one()};
}

} // namespace swell::emulator
