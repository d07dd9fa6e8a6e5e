// Follows AMDGPUUsage's "Initial Kernel Execution State" and HSA's dispatch packet. Whatever those
// leave undefined is junk, so that a kernel that relies on it goes wrong.
#include "emulator/dispatch.h"

#include "emulator/buffer.h"
#include "support/error.h"

#include <algorithm>
#include <cstring>

namespace swell::emulator {
namespace {

constexpr uint32_t kMaximumGroupSize = 1024;
constexpr uint32_t kMaximumKernargSize = 1 << 20;
/// Before GFX12 a wave can have this much. Later ones could have more than is worth emulating.
constexpr uint64_t kMaximumWaveScratch = uint64_t{1} << 23;
/// The runtime hands out argument segments in whole cache lines, and scalar loads count on that.
constexpr size_t kKernargGranule = 64;
constexpr unsigned kWorkItemIdBits = 10;

struct DispatchPacket {
  uint16_t header;
  uint16_t dimensions;
  std::array<uint16_t, 4> block;
  Extent workItems;
  uint32_t scratchSize;
  uint32_t ldsSize;
  uint64_t descriptor;
  uint64_t kernargs;
  uint64_t reserved;
  uint64_t completionSignal;
};
static_assert(sizeof(DispatchPacket) == 64);
constexpr uint16_t kKernelDispatchHeader = 2;

/// The start of amd_queue_t, as far as the apertures that code before GFX9 reads from it.
struct QueueHeader {
  std::array<uint32_t, 16> unused;
  uint32_t sharedApertureHigh;
  uint32_t privateApertureHigh;
};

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

} // namespace

Argument Argument::pointer(Kind kind, uint64_t address) {
  return {kind, bytesOf(address)};
}

Dispatch::Dispatch(const CodeObject& object, const Kernel& kernel, const Launch& launch)
    : kernel_(kernel), launch_(launch), target_(object.targetOf(kernel)) {
  check();
  groupCount_ = uint64_t{launch.grid[0]} * launch.grid[1] * launch.grid[2];
  groupSize_ = launch.block[0] * launch.block[1] * launch.block[2];
  const KernelDescriptor& descriptor = kernel.descriptor;
  if (descriptor.hasScratch)
    scratchSize_ = alignUp(uint64_t{descriptor.scratchSize} +
                               (descriptor.usesDynamicStack ? launch.dynamicStack : 0),
                           4);
  if (scratchSize_ * descriptor.waveSize > kMaximumWaveScratch)
    fail("the launch needs {} bytes of scratch for each lane, and the limit is {}", scratchSize_,
         kMaximumWaveScratch / descriptor.waveSize);

  Memory& memory = object.memory();
  const auto add = [&](const char* name, std::vector<uint8_t> bytes) {
    return memory.allocate(name, std::move(bytes), Protection::ReadOnly).address;
  };
  queue_ =
      add("the queue", bytesOf(QueueHeader{{}, kSharedAperture >> 32, kPrivateAperture >> 32}));
  const Region& kernargs =
      memory.allocate("the kernel arguments", layOutArguments(), Protection::ReadOnly);
  if (ldsSize_ > target_.processor->ldsBytes)
    fail("the launch needs {} bytes of LDS, and a work-group of {} can have {}", ldsSize_,
         target_.processor->name, target_.processor->ldsBytes);
  chooseUserSgprs(add("the dispatch packet", dispatchPacket(kernargs.address)), kernargs);
}

void Dispatch::check() const {
  const KernelMetadata& metadata = kernel_.metadata;
  const Extent& block = launch_.block;
  uint64_t size = 1;
  uint64_t groups = 1;
  for (size_t axis = 0; axis < block.size(); ++axis) {
    const uint64_t workItems = uint64_t{launch_.grid[axis]} * block[axis];
    if (workItems == 0 || workItems > UINT32_MAX)
      fail("each axis of the grid must have from 1 to 2^32 - 1 work-items");
    size *= std::min(block[axis], kMaximumGroupSize + 1);
    if (__builtin_mul_overflow(groups, launch_.grid[axis], &groups))
      fail("the grid has too many work-groups");
  }
  const uint32_t limit = std::min(metadata.maximumGroupSize, kMaximumGroupSize);
  if (size > limit)
    fail("kernel '{}' allows at most {} work-items in a block", metadata.name, limit);
  const Extent& required = metadata.requiredGroupSize;
  if (required != Extent{} && required != block)
    fail("kernel '{}' requires a block of {},{},{}", metadata.name, required[0], required[1],
         required[2]);
  const size_t count = std::ranges::count(metadata.arguments, false, &ArgumentMetadata::isHidden);
  if (count != launch_.arguments.size())
    fail("kernel '{}' takes {} arguments, but {} were given", metadata.name, count,
         launch_.arguments.size());
  if (metadata.kernargSize > kMaximumKernargSize)
    fail("kernel '{}' has {} bytes of arguments, which is too many", metadata.name,
         metadata.kernargSize);
}

void Dispatch::placeExplicit(size_t index, const ArgumentMetadata& slot, uint8_t* bytes) {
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

uint64_t Dispatch::hiddenValue(std::string_view kind) const {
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
      {"hidden_queue_ptr", queue_},
      {"hidden_hostcall_buffer", launch_.services.hostcallBuffer},
      {"hidden_printf_buffer", launch_.services.printfBuffer},
      {"hidden_heap_v1", launch_.services.heap}};
  for (const auto& [name, value] : values)
    if (name == kind)
      return value;
  // The grid has no offset and no partial groups.
  return 0;
}

std::vector<uint8_t> Dispatch::layOutArguments() {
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

std::vector<uint8_t> Dispatch::dispatchPacket(uint64_t kernargs) const {
  DispatchPacket packet{.header = kKernelDispatchHeader,
                        .dimensions = static_cast<uint16_t>(launch_.dimensions),
                        .scratchSize = static_cast<uint32_t>(scratchSize_),
                        .ldsSize = static_cast<uint32_t>(ldsSize_),
                        .descriptor = kernel_.descriptor.address,
                        .kernargs = kernargs};
  for (size_t axis = 0; axis < launch_.grid.size(); ++axis) {
    packet.block[axis] = launch_.block[axis];
    packet.workItems[axis] = launch_.grid[axis] * launch_.block[axis];
  }
  return bytesOf(packet);
}

void Dispatch::chooseUserSgprs(uint64_t packet, const Region& kernargs) {
  const KernelDescriptor& descriptor = kernel_.descriptor;
  if ((descriptor.has(UserSgpr::PrivateSegmentBuffer) ||
       descriptor.has(UserSgpr::FlatScratchInit)) &&
      target_.has(Feature::ArchitectedFlatScratch))
    fail("the descriptor of kernel '{}' asks for scratch SGPRs, which {} does not have",
         kernel_.metadata.name, target_.processor->name);
  if (descriptor.has(UserSgpr::PrivateSegmentBuffer))
    std::ranges::copy(Buffer::forScratch(target_), std::back_inserter(userSgprs_));
  const uint64_t flatScratch = target_.atLeast(Generation::Gfx9)
                                   ? kScratchBacking
                                   : joinDwords(kFlatScratchOffset, scratchSize_);
  const std::pair<UserSgpr, uint64_t> pairs[] = {{UserSgpr::DispatchPointer, packet},
                                                 {UserSgpr::QueuePointer, queue_},
                                                 {UserSgpr::KernargPointer, kernargs.address},
                                                 {UserSgpr::DispatchId, 0},
                                                 {UserSgpr::FlatScratchInit, flatScratch}};
  for (const auto& [sgpr, value] : pairs) {
    if (descriptor.has(sgpr)) {
      userSgprs_.push_back(value);
      userSgprs_.push_back(value >> 32);
    }
  }
  if (descriptor.has(UserSgpr::PrivateSegmentSize))
    userSgprs_.push_back(scratchSize_);
  for (size_t dword = 0; dword < descriptor.preloadLength; ++dword) {
    const size_t offset = 4 * (descriptor.preloadStart + dword);
    if (offset >= kernargs.bytes.size())
      fail("the descriptor of kernel '{}' preloads more than its arguments", kernel_.metadata.name);
    std::memcpy(&userSgprs_.emplace_back(), &kernargs.bytes[offset], 4);
  }
  if (userSgprs_.size() > descriptor.userSgprCount)
    fail("the descriptor of kernel '{}' enables {} user SGPRs but counts only {}",
         kernel_.metadata.name, userSgprs_.size(), descriptor.userSgprCount);
}

void Dispatch::setSystemSgprs(Wave& wave) const {
  const KernelDescriptor& descriptor = kernel_.descriptor;
  const WorkGroup& group = *wave.group;
  const auto idOf = [&](unsigned axis) {
    return hasLane(descriptor.groupIds, axis) ? group.id[axis] : 0;
  };
  if (target_.has(Feature::ArchitectedSgprs)) {
    constexpr unsigned kWaveIdShift = 25;
    constexpr unsigned kValidShift = 30;
    const bool hasYZ = descriptor.groupIds > 1;
    uint32_t* const temporaries = &wave.scalars[kTrapTemporaries];
    if (hasYZ)
      temporaries[7] = (idOf(1) & UINT16_MAX) | idOf(2) << 16;
    temporaries[8] = wave.index << kWaveIdShift | unsigned{hasYZ} << kValidShift;
    temporaries[9] = group.id[0];
    return;
  }
  unsigned next = descriptor.userSgprCount;
  for (unsigned axis = 0; axis < group.id.size(); ++axis)
    if (hasLane(descriptor.groupIds, axis))
      wave.scalars[next++] = group.id[axis];
  if (descriptor.hasGroupInfo) {
    constexpr unsigned kWaveIdShift = 20;
    constexpr unsigned kFirstWaveShift = 31;
    wave.scalars[next++] = group.waves.size() | unsigned{wave.index == 0} << kFirstWaveShift |
                           (target_.atLeast(Generation::Gfx10) ? wave.index << kWaveIdShift : 0);
  }
  if (descriptor.hasScratch && !target_.has(Feature::ArchitectedFlatScratch))
    wave.scalars[next] = wave.scratchOffset;
}

void Dispatch::setWorkItemIds(Wave& wave) const {
  const unsigned first = wave.index * wave.laneCount;
  const unsigned lanes = std::min(groupSize_ - first, wave.laneCount);
  const bool packs = target_.has(Feature::PackedWorkItemIds);
  wave.write(Location::scalar(kExec, 2), lowBits(lanes));
  for (unsigned lane = 0; lane < lanes; ++lane) {
    uint32_t packed = 0;
    uint32_t rest = first + lane;
    for (unsigned axis = 0; axis < kernel_.descriptor.workItemAxes; ++axis) {
      const uint32_t id = rest % launch_.block[axis];
      packed |= id << (kWorkItemIdBits * axis);
      wave.vgpr(packs ? 0 : axis)[lane] = packs ? packed : id;
      rest /= launch_.block[axis];
    }
  }
}

void Dispatch::startWave(Wave& wave, WorkGroup& group, unsigned index) const {
  constexpr uint64_t kScratchGranule = 1024;
  const KernelDescriptor& descriptor = kernel_.descriptor;
  const auto seed =
      static_cast<uint32_t>(junkWord(group.index * group.waves.size() + index + launch_.junkSeed));
  wave.address = wave.next = descriptor.entry;
  wave.reset(descriptor.registers, scratchSize_, seed);
  wave.mode = descriptor.mode;
  wave.group = &group;
  wave.index = index;
  // Adding this to the backing's address carries into the upper half.
  wave.scratchOffset = static_cast<uint32_t>(-kScratchBacking) +
                       index * alignUp(scratchSize_ * wave.laneCount, kScratchGranule);
  std::ranges::copy(userSgprs_, wave.scalars.begin());
  setSystemSgprs(wave);
  setWorkItemIds(wave);
}

void Dispatch::start(WorkGroup& group, uint64_t index, Device& device) const {
  group.index = index;
  uint64_t rest = index;
  for (size_t axis = 0; axis < group.id.size(); ++axis) {
    group.id[axis] = rest % launch_.grid[axis];
    rest /= launch_.grid[axis];
  }
  group.ldsSize = ldsSize_;
  group.lds.resize(divideRoundingUp(ldsSize_, 4));
  fillWithJunk(group.lds, junkWord(~index - launch_.junkSeed));
  if (device.startsWithZeros)
    std::ranges::fill(group.lds, 0);
  group.releases = {};
  group.ldsLoads = {};
  group.waves.resize(divideRoundingUp(groupSize_, kernel_.descriptor.waveSize));
  for (unsigned wave = 0; wave < group.waves.size(); ++wave) {
    group.waves[wave].device = &device;
    startWave(group.waves[wave], group, wave);
  }
}

} // namespace swell::emulator
