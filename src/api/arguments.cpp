// Arguments that overlap on the host share one region on the device, so that a kernel which works
// in place sees its own stores. Every other argument has a region with its exact bounds.
#include "api/arguments.h"

#include "api/boundary.h"
#include "emulator/image.h"

#include <algorithm>

namespace swell::api {
namespace {

using namespace emulator;
using Kind = Argument::Kind;

/// By SWELL_CHANNEL_*.
constexpr NumberFormat kChannelTypes[] = {NumberFormat::Float, NumberFormat::Uint,
                                          NumberFormat::Sint, NumberFormat::Unorm,
                                          NumberFormat::Snorm};

swell_image imageOf(const swell_argument& argument) {
  swell_image image = readSized(static_cast<const swell_image*>(argument.data),
                                SWELL_SIZE_THROUGH(swell_image, reserved), "swell_image");
  require(image.reserved == 0, "the swell_image sets a field that is newer than this library");
  return image;
}

Image describeImage(const swell_image& given, size_t index, Generation generation) {
  unsigned axes = given.size[2] != 0 ? 3 : given.size[1] != 0 ? 2 : 1;
  Image image{.dimension = static_cast<ImageDimension>(axes - 1)};
  for (unsigned axis = 0; axis < axes; ++axis) {
    image.size[axis] = given.size[axis];
    if (image.size[axis] == 0 || image.size[axis] > Image::kLargestSize[axis])
      fail("argument {} is empty, or too large for an image", index);
  }
  require(given.channel_type < std::size(kChannelTypes), "the type is no SWELL_CHANNEL_ value");
  image.format = {static_cast<uint8_t>(given.channels), static_cast<uint8_t>(given.channel_bytes),
                  kChannelTypes[given.channel_type]};
  if ((given.channels != 1 && given.channels != 2 && given.channels != 4) ||
      given.channel_bytes > sizeof(uint32_t) || !image.format.code(generation))
    fail("argument {} has no image format: there are 1, 2 or 4 channels, of floats of 16 or 32 "
         "bits, integers of up to 32, or normalised integers of 8 or 16",
         index);
  image.selects = image.format.identitySelects();
  return image;
}

uint32_t narrowSize(const swell_argument& argument, size_t index) {
  if (argument.size > UINT32_MAX)
    fail("argument {} is too large", index);
  return static_cast<uint32_t>(argument.size);
}

} // namespace

BoundArguments::BoundArguments(std::span<const swell_argument> arguments, const CodeObject& object)
    : object_(object) {
  for (const swell_argument& argument : arguments)
    bind(argument);
  placeRanges();
  Generation generation = object.target().generation();
  for (const HostRange& range : ranges_) {
    size_t index = range.argument;
    if (values_[index].kind == Kind::Buffer) {
      values_[index] = Argument::pointer(Kind::Buffer, range.address);
      continue;
    }
    Image image = describeImage(imageOf(arguments[index]), index, generation);
    image.address = range.address;
    values_[index] = describedBy(Kind::Image, index, image.openClDescriptor(generation));
  }
}

/// A buffer or image gets its address once all are known.
void BoundArguments::bind(const swell_argument& argument) {
  size_t index = values_.size();
  std::string name = fmt::format("argument {}", index);
  switch (argument.kind) {
  case SWELL_ARGUMENT_VALUE: {
    std::span<const uint8_t> bytes = bytesOf(argument.data, argument.size, name);
    values_.push_back({Kind::Value, {bytes.begin(), bytes.end()}});
    break;
  }
  case SWELL_ARGUMENT_BUFFER:
  case SWELL_ARGUMENT_CONST_BUFFER:
    ranges_.push_back({index, bytesOf(argument.data, argument.size, name),
                       argument.kind == SWELL_ARGUMENT_BUFFER});
    values_.push_back({Kind::Buffer});
    break;
  case SWELL_ARGUMENT_NULL:
    values_.push_back({Kind::Null});
    break;
  case SWELL_ARGUMENT_LOCAL:
    values_.push_back({.kind = Kind::Local, .localSize = narrowSize(argument, index)});
    break;
  case SWELL_ARGUMENT_IMAGE: {
    swell_image given = imageOf(argument);
    Image image = describeImage(given, index, object_.target().generation());
    size_t size = size_t{image.format.size()} * image.size[0] * image.size[1] * image.size[2];
    ranges_.push_back({index, bytesOf(given.texels, size, name), given.is_const == 0});
    values_.push_back({Kind::Image});
    break;
  }
  case SWELL_ARGUMENT_SAMPLER: {
    auto words = Sampler::openClDescriptor(narrowSize(argument, index));
    if (!words)
      fail("{} is not a valid combination of OpenCL's sampler flags", name);
    values_.push_back(describedBy(Kind::Sampler, index, *words));
    break;
  }
  default:
    require(false, fmt::format("the kind of {} is no SWELL_ARGUMENT_ value", name));
  }
}

void BoundArguments::placeRanges() {
  std::ranges::sort(
      ranges_, {}, [](const HostRange& range) { return std::pair(range.begin(), range.argument); });
  for (auto first = ranges_.begin(); first != ranges_.end();) {
    auto last = first + 1;
    uintptr_t end = first->end();
    for (; last != ranges_.end() && last->begin() < end; ++last)
      end = std::max(end, last->end());
    std::span<HostRange> group(first, last);
    std::string name;
    requireRoom(object_.memory().bytesUsed(), end - first->begin(),
                fmt::format("argument {}", first->argument));
    std::vector<uint8_t> bytes(end - first->begin());
    for (const HostRange& range : group) {
      name += fmt::format("{}argument {}", name.empty() ? "" : " and ", range.argument);
      std::ranges::copy(range.bytes, bytes.data() + (range.begin() - first->begin()));
    }
    bool isWritable = std::ranges::any_of(group, &HostRange::isWritable);
    Region& region =
        object_.memory().allocate(std::move(name), std::move(bytes),
                                  isWritable ? Protection::ReadWrite : Protection::ReadOnly);
    for (HostRange& range : group) {
      range.region = &region;
      range.address = region.address + (range.begin() - first->begin());
    }
    first = last;
  }
}

Argument BoundArguments::describedBy(Kind kind, size_t index,
                                     std::span<const uint32_t> words) const {
  const auto* bytes = reinterpret_cast<const uint8_t*>(words.data());
  const Region& region =
      object_.memory().allocate(fmt::format("the descriptor of argument {}", index),
                                {bytes, bytes + words.size_bytes()}, Protection::ReadOnly);
  return Argument::pointer(kind, region.address);
}

void BoundArguments::copyBack() const {
  for (const HostRange& range : ranges_) {
    const uint8_t* device = range.region->at(range.address);
    // Threads may share an input that they did not mark as constant.
    if (range.isWritable && !std::equal(range.bytes.begin(), range.bytes.end(), device))
      std::copy_n(device, range.bytes.size(), const_cast<uint8_t*>(range.bytes.data()));
  }
}

} // namespace swell::api
