// Follows the kernel's metadata. The gaps between arguments are junk.
#include "emulator/packet_writer.h"

#include "emulator/bits.h"
#include "support/error.h"

#include <algorithm>
#include <cstring>

namespace swell::emulator {
namespace {

constexpr uint32_t kMaximumKernargSize = 1 << 20;
/// Before GFX12 a wave can have this much. Later ones could have more than is worth emulating.
constexpr uint64_t kMaximumWaveScratch = uint64_t{1} << 23;
/// The runtime hands out argument segments in whole cache lines, and scalar loads count on that.
constexpr size_t kKernargGranule = 64;

template <class T>
std::vector<uint8_t> bytesOf(const T& value) {
  std::vector<uint8_t> bytes(sizeof value);
  std::memcpy(bytes.data(), &value, sizeof value);
  return bytes;
}

/// What the user must write for an argument of that `.value_kind`.
std::string_view expectedFor(const ArgumentMetadata& slot) {
  constexpr std::pair<std::string_view, std::string_view> kExpected[] = {
      {"global_buffer", "a buffer (FILE.npy or null)"},
      {"dynamic_shared_pointer", "local memory (local:BYTES)"},
      {"image", "an image (image:FILE.npy)"},
      {"sampler", "a sampler (sampler:FLAGS)"}};
  for (const auto& [kind, expected] : kExpected)
    if (kind == slot.kind)
      return expected;
  return "a value (such as i32:1, or bytes:HEX)";
}

/// IR with no OpenCL metadata calls every pointer a buffer, or a value, so pointers are accepted
/// widely.
bool suits(Argument::Kind kind, const ArgumentMetadata& slot) {
  using enum Argument::Kind;
  if (slot.kind == "dynamic_shared_pointer")
    return kind == Local || kind == Value;
  if (slot.kind == "image" || slot.kind == "sampler")
    return kind == Null || kind == (slot.kind == "image" ? Image : Sampler);
  return kind != Local && (kind == Value || slot.size == sizeof(uint64_t));
}

void checkBlock(const KernelMetadata& kernel, const Extent& block) {
  uint64_t size = 1;
  for (const uint32_t length : block)
    size *= std::min(length, kMaximumGroupSize + 1);
  const uint32_t limit = std::min(kernel.maximumGroupSize, kMaximumGroupSize);
  if (size > limit)
    fail("kernel '{}' allows at most {} work-items in a block", kernel.name, limit);
  const Extent& required = kernel.requiredGroupSize;
  if (required != Extent{} && required != block)
    fail("kernel '{}' requires a block of {},{},{}", kernel.name, required[0], required[1],
         required[2]);
}

} // namespace

Argument Argument::pointer(Kind kind, uint64_t address) {
  return {kind, bytesOf(address)};
}

void checkSegments(const Subtarget& target, uint64_t ldsSize, uint64_t scratchSize) {
  if (scratchSize * target.waveSize() > kMaximumWaveScratch)
    fail("the launch needs {} bytes of scratch for each lane, and the limit is {}", scratchSize,
         kMaximumWaveScratch / target.waveSize());
  if (ldsSize > target.processor->ldsBytes)
    fail("the launch needs {} bytes of LDS, and a work-group of {} can have {}", ldsSize,
         target.processor->name, target.processor->ldsBytes);
}

PacketWriter::PacketWriter(Memory& memory, const Subtarget& target, const Kernel& kernel,
                           const Launch& launch)
    : memory_(memory), kernel_(kernel), launch_(launch) {
  check();
  const KernelDescriptor& descriptor = kernel.descriptor;
  uint64_t scratchSize = 0;
  if (descriptor.hasScratch)
    scratchSize = alignUp(uint64_t{descriptor.scratchSize} +
                              (descriptor.usesDynamicStack ? launch.dynamicStack : 0),
                          4);
  submission_.queue =
      add("the queue", bytesOf(QueueHeader{.sharedApertureHigh = kSharedAperture >> 32,
                                           .privateApertureHigh = kPrivateAperture >> 32}));
  try {
    std::vector<uint8_t> arguments = layOutArguments();
    checkSegments(target, ldsSize_, scratchSize);
    kernargs_ = add("the kernel arguments", std::move(arguments));
  } catch (...) {
    memory.release(submission_.queue, Afterwards::Forget);
    throw;
  }

  DispatchPacket packet{.header = static_cast<uint16_t>(PacketType::KernelDispatch),
                        .dimensions = static_cast<uint16_t>(launch.dimensions),
                        .scratchSize = static_cast<uint32_t>(scratchSize),
                        .ldsSize = static_cast<uint32_t>(ldsSize_),
                        .descriptor = descriptor.address,
                        .kernargs = kernargs_};
  for (size_t axis = 0; axis < launch.grid.size(); ++axis) {
    packet.block[axis] = launch.block[axis];
    packet.workItems[axis] = launch.grid[axis] * launch.block[axis];
  }
  submission_.packet = add("the dispatch packet", bytesOf(packet));
}

PacketWriter::~PacketWriter() {
  for (const uint64_t address : {submission_.queue, kernargs_, submission_.packet})
    memory_.release(address, Afterwards::Forget);
}

uint64_t PacketWriter::add(const char* name, std::vector<uint8_t> bytes) {
  return memory_.allocate(name, std::move(bytes), Protection::ReadOnly).address;
}

void PacketWriter::check() const {
  const KernelMetadata& metadata = kernel_.metadata;
  for (size_t axis = 0; axis < launch_.block.size(); ++axis) {
    const uint64_t workItems = uint64_t{launch_.grid[axis]} * launch_.block[axis];
    if (workItems == 0 || workItems > UINT32_MAX)
      fail("each axis of the grid must have from 1 to 2^32 - 1 work-items");
  }
  checkBlock(metadata, launch_.block);
  const size_t count = std::ranges::count(metadata.arguments, false, &ArgumentMetadata::isHidden);
  if (count != launch_.arguments.size())
    fail("kernel '{}' takes {} arguments, but {} were given", metadata.name, count,
         launch_.arguments.size());
  if (metadata.kernargSize > kMaximumKernargSize)
    fail("kernel '{}' has {} bytes of arguments, which is too many", metadata.name,
         metadata.kernargSize);
}

void PacketWriter::placeExplicit(size_t index, const ArgumentMetadata& slot, uint8_t* bytes) {
  const Argument& argument = launch_.arguments[index];
  if (!suits(argument.kind, slot))
    fail("argument {} of kernel '{}' must be {}", index, kernel_.metadata.name, expectedFor(slot));
  std::vector<uint8_t> value = argument.bytes;
  if (argument.kind == Argument::Kind::Null) {
    value.assign(slot.size, 0);
  } else if (argument.kind == Argument::Kind::Local) {
    ldsSize_ = alignUp(ldsSize_, std::max(slot.pointeeAlignment, 1U));
    value = bytesOf(static_cast<uint32_t>(ldsSize_));
    ldsSize_ += argument.localSize;
  }
  if (value.size() != slot.size)
    fail("argument {} of kernel '{}' has {} bytes, but {} were given; it must be {}", index,
         kernel_.metadata.name, slot.size, value.size(), expectedFor(slot));
  std::ranges::copy(value, bytes);
}

uint64_t PacketWriter::hiddenValue(std::string_view kind) const {
  const std::pair<std::string_view, uint64_t> values[] = {
      {"hidden_block_count_x", launch_.grid[0]},
      {"hidden_block_count_y", launch_.grid[1]},
      {"hidden_block_count_z", launch_.grid[2]},
      {"hidden_group_size_x", launch_.block[0]},
      {"hidden_group_size_y", launch_.block[1]},
      {"hidden_group_size_z", launch_.block[2]},
      {"hidden_grid_dims", launch_.dimensions},
      {"hidden_dynamic_lds_size", ldsSize_ - kernel_.descriptor.ldsSize},
      {"hidden_shared_base", kSharedAperture >> 32},
      {"hidden_private_base", kPrivateAperture >> 32},
      {"hidden_queue_ptr", submission_.queue},
      {"hidden_hostcall_buffer", launch_.services.hostcallBuffer},
      {"hidden_printf_buffer", launch_.services.printfBuffer},
      {"hidden_heap_v1", launch_.services.heap}};
  for (const auto& [name, value] : values)
    if (name == kind)
      return value;
  // The grid has no offset and no partial groups.
  return 0;
}

std::vector<uint8_t> PacketWriter::layOutArguments() {
  const KernelMetadata& metadata = kernel_.metadata;
  std::vector<uint8_t> bytes(alignUp(metadata.kernargSize, kKernargGranule));
  for (size_t offset = 0; offset < bytes.size(); ++offset)
    bytes[offset] = junkWord(offset);
  // A kernel finds its dynamic LDS at the end of its static LDS.
  ldsSize_ = uint64_t{kernel_.descriptor.ldsSize} + launch_.dynamicLds;
  size_t index = 0;
  for (const ArgumentMetadata& slot : metadata.arguments)
    if (!slot.isHidden())
      placeExplicit(index++, slot, bytes.data() + slot.offset);
  for (const ArgumentMetadata& slot : metadata.arguments) {
    const uint64_t value = hiddenValue(slot.kind);
    if (slot.isHidden() && slot.kind != "hidden_none" && slot.size != 0)
      std::memcpy(bytes.data() + slot.offset, &value, std::min<size_t>(slot.size, sizeof value));
  }
  return bytes;
}

} // namespace swell::emulator
