// Arguments that overlap on the host share one region on the device, so that a kernel which works
// in place sees its own stores. Every other argument has a region with its exact bounds.
#include "runtime/arguments.h"

#include <algorithm>

namespace swell::runtime {

using namespace emulator;
using Kind = Argument::Kind;

ArgumentBinder::~ArgumentBinder() {
  for (const uint64_t address : regions_)
    object_.memory().release(address, Afterwards::Forget);
}

void ArgumentBinder::addValue(std::span<const uint8_t> bytes) {
  values_.push_back({Kind::Value, {bytes.begin(), bytes.end()}});
}

void ArgumentBinder::addNull() {
  values_.push_back({Kind::Null});
}

void ArgumentBinder::addLocal(uint64_t bytes) {
  if (bytes > UINT32_MAX)
    fail("argument {} is too large", values_.size());
  values_.push_back({.kind = Kind::Local, .localSize = static_cast<uint32_t>(bytes)});
}

void ArgumentBinder::addSampler(uint64_t flags) {
  const auto words = flags <= UINT32_MAX ? Sampler::openClDescriptor(flags) : std::nullopt;
  if (!words)
    fail("argument {} is not a valid combination of OpenCL's sampler flags", values_.size());
  values_.push_back(describedBy(Kind::Sampler, values_.size(), *words));
}

void ArgumentBinder::addBuffer(HostMemory memory) {
  ranges_.push_back({memory, values_.size()});
  values_.emplace_back();
}

void ArgumentBinder::reach(HostMemory memory) {
  ranges_.push_back({memory});
}

void ArgumentBinder::addImage(const ImageShape& shape,
                              const std::function<HostMemory(size_t)>& texels) {
  Image image{.dimension = static_cast<ImageDimension>(shape.axes - 1)};
  for (unsigned axis = 0; axis < shape.axes; ++axis) {
    if (shape.size[axis] == 0 || shape.size[axis] > Image::kLargestSize[axis])
      fail("argument {} is empty, or too large for an image", values_.size());
    image.size[axis] = shape.size[axis];
  }
  image.format = {static_cast<uint8_t>(shape.channels), static_cast<uint8_t>(shape.channelBytes),
                  shape.number};
  if ((shape.channels != 1 && shape.channels != 2 && shape.channels != 4) ||
      shape.channelBytes > sizeof(uint32_t) || !image.format.code(object_.target().generation()))
    fail("argument {} has no image format: there are 1, 2 or 4 channels, of floats of 16 or 32 "
         "bits, integers of up to 32, or normalised integers of 8 or 16",
         values_.size());
  image.selects = image.format.identitySelects();
  addBuffer(texels(size_t{image.format.size()} * image.size[0] * image.size[1] * image.size[2]));
  ranges_.back().image = image;
}

/// In the order of the arguments, so that no device address depends on the host's.
std::vector<std::span<ArgumentBinder::Range>> ArgumentBinder::groupOverlaps() {
  std::ranges::sort(ranges_, {},
                    [](const Range& range) { return std::pair(range.begin(), range.argument); });
  std::vector<std::span<Range>> groups;
  for (auto first = ranges_.begin(); first != ranges_.end();) {
    auto last = first + 1;
    for (uintptr_t end = first->end(); last != ranges_.end() && last->begin() < end; ++last)
      end = std::max(end, last->end());
    groups.emplace_back(first, last);
    first = last;
  }
  std::ranges::sort(groups, {}, [](std::span<Range> group) { return group[0].argument; });
  return groups;
}

std::string ArgumentBinder::nameOf(std::span<const Range> group) {
  std::string name;
  for (const Range& range : group)
    if (range.argument != kNoArgument)
      name += fmt::format("{}argument {}", name.empty() ? "" : " and ", range.argument);
  if (name.empty())
    return "memory that the launch may reach";
  const auto firstArgument =
      std::ranges::find_if(group, [](const Range& range) { return range.argument != kNoArgument; });
  return firstArgument->begin() == group[0].begin() ? name : "the allocation that holds " + name;
}

Region& ArgumentBinder::regionFor(std::span<const Range> group, std::span<const uint8_t> bytes) {
  const Protection protection =
      std::ranges::any_of(group, &Range::isWritable) ? Protection::ReadWrite : Protection::ReadOnly;
  Memory& memory = object_.memory();
  // An empty array's address may be null, or that of another.
  Region& region =
      placement_ == Placement::Copied || bytes.empty()
          ? memory.allocate(nameOf(group), {bytes.begin(), bytes.end()}, protection)
          : memory.adopt(nameOf(group),
                         HostBytes({const_cast<uint8_t*>(bytes.data()), bytes.size()}, nullptr),
                         protection);
  regions_.push_back(region.address);
  return region;
}

void ArgumentBinder::place(std::span<Range> group) {
  const uintptr_t begin = group[0].begin();
  const size_t size = std::ranges::max_element(group, {}, &Range::end)->end() - begin;
  // The host can see a module's variables and the heap, which are device memory already.
  Region* region = placement_ == Placement::InPlace ? object_.memory().find(begin) : nullptr;
  const bool isMapped =
      region != nullptr && region->holds(begin, size) && region->at(begin) == group[0].bytes.data();
  if (!isMapped)
    region = &regionFor(group, {group[0].bytes.data(), size});
  for (Range& range : group) {
    range.region = region;
    range.address = (isMapped ? begin : region->address) + (range.begin() - begin);
    if (range.argument == kNoArgument)
      continue;
    values_[range.argument] = Argument::pointer(Kind::Buffer, range.address);
    if (!range.image)
      continue;
    range.image->address = range.address;
    values_[range.argument] = describedBy(
        Kind::Image, range.argument, range.image->openClDescriptor(object_.target().generation()));
  }
}

std::vector<Argument> ArgumentBinder::bind() {
  for (const std::span<Range> group : groupOverlaps())
    place(group);
  return values_;
}

Argument ArgumentBinder::describedBy(Kind kind, size_t index, std::span<const uint32_t> words) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(words.data());
  const Region& region =
      object_.memory().allocate(fmt::format("the descriptor of argument {}", index),
                                {bytes, bytes + words.size_bytes()}, Protection::ReadOnly);
  regions_.push_back(region.address);
  return Argument::pointer(kind, region.address);
}

void ArgumentBinder::copyBack() const {
  if (placement_ == Placement::InPlace)
    return;
  for (const Range& range : ranges_) {
    const uint8_t* device = range.region->at(range.address);
    // Threads may share an input that they did not mark as constant.
    if (range.isWritable && !std::equal(range.bytes.begin(), range.bytes.end(), device))
      std::copy_n(device, range.bytes.size(), const_cast<uint8_t*>(range.bytes.data()));
  }
}

} // namespace swell::runtime
