// Follows AMDGPUUsage's "Initial Kernel Execution State" and HSA's dispatch packet. Whatever those
// leave undefined is junk, so that a kernel that relies on it goes wrong.
#include "emulator/dispatch.h"

#include "emulator/buffer.h"
#include "support/error.h"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <numeric>

namespace swell::emulator {
namespace {

constexpr unsigned kWorkItemIdBits = 10;

/// Null unless one region holds them all.
const uint8_t* bytesAt(Memory& memory, uint64_t address, uint64_t size) {
  const Region* region = memory.find(address);
  return region != nullptr && region->holds(address, size) ? region->at(address) : nullptr;
}

} // namespace

uint64_t timeOf(Wave& wave) {
  using Ticks = std::chrono::duration<uint64_t, std::ratio<1, kClockHertz>>;
  ++wave.clock;
  if (const Dispatch* dispatch = wave.device->dispatch; dispatch && dispatch->hasRealTime()) {
    const auto now = std::chrono::steady_clock::now().time_since_epoch();
    wave.clock = std::max(wave.clock, std::chrono::duration_cast<Ticks>(now).count());
  }
  return wave.clock;
}

Dispatch::Dispatch(const CodeObject& object, const Kernel& kernel, const Launch& launch)
    : kernel_(kernel), launch_(launch), target_(object.targetOf(kernel)) {
  Memory& memory = object.memory();
  submission_ = launch.submission ? *launch.submission
                                  : writer_.emplace(memory, target_, kernel, launch).submission();
  const uint8_t* packet = bytesAt(memory, submission_.packet, sizeof packet_);
  SWELL_CHECK(packet != nullptr);
  std::memcpy(&packet_, packet, sizeof packet_);
  scratchSize_ = kernel.descriptor.hasScratch ? alignUp(uint64_t{packet_.scratchSize}, 4) : 0;
  checkPacket();
  groupCount_ = 1;
  for (size_t axis = 0; axis < grid_.size(); ++axis) {
    grid_[axis] = divideRoundingUp(uint64_t{packet_.workItems[axis]}, packet_.block[axis]);
    if (__builtin_mul_overflow(groupCount_, grid_[axis], &groupCount_))
      fail("the grid has too many work-groups");
  }
  wavesInGroup_ = divideRoundingUp(unsigned{packet_.block[0]} * packet_.block[1] * packet_.block[2],
                                   kernel.descriptor.waveSize);
  chooseUserSgprs(memory);
}

GlobalWaveSync& Dispatch::waveSync() const {
  if (submission_.waveSync != nullptr)
    return *submission_.waveSync;
  std::call_once(waveSyncMade_, [&] { ownWaveSync_ = std::make_unique<GlobalWaveSync>(); });
  return *ownWaveSync_;
}

void Dispatch::checkPacket() const {
  // The hardware knows nothing of the metadata's limit, and HIP's own kernels exceed theirs.
  const uint64_t size = uint64_t{packet_.block[0]} * packet_.block[1] * packet_.block[2];
  if (size == 0 || size > kMaximumGroupSize)
    fail("the packet gives kernel '{}' a block of {} work-items", kernel_.metadata.name, size);
  checkSegments(target_, packet_.ldsSize, scratchSize_);
}

void Dispatch::chooseUserSgprs(Memory& memory) {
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
  const std::pair<UserSgpr, uint64_t> pairs[] = {{UserSgpr::DispatchPointer, submission_.packet},
                                                 {UserSgpr::QueuePointer, submission_.queue},
                                                 {UserSgpr::KernargPointer, packet_.kernargs},
                                                 {UserSgpr::DispatchId, submission_.index},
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
    const uint8_t* bytes =
        bytesAt(memory, packet_.kernargs + (4 * (descriptor.preloadStart + dword)), 4);
    if (bytes == nullptr)
      fail("the descriptor of kernel '{}' preloads more than its arguments", kernel_.metadata.name);
    std::memcpy(&userSgprs_.emplace_back(), bytes, 4);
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

void Dispatch::setWorkItemIds(Wave& wave, const Extent& block) const {
  const unsigned first = wave.index * wave.laneCount;
  const unsigned lanes = std::min((block[0] * block[1] * block[2]) - first, wave.laneCount);
  const bool packs = target_.has(Feature::PackedWorkItemIds);
  wave.write(Location::scalar(kExec, 2), lowBits(lanes));
  const unsigned axes = kernel_.descriptor.workItemAxes;
  // A row of the block at a time.
  for (unsigned lane = 0; lane < lanes;) {
    const unsigned row = (first + lane) / block[0];
    const unsigned x = (first + lane) % block[0];
    const unsigned count = std::min(block[0] - x, lanes - lane);
    const Extent ids{x, row % block[1], row / block[1]};
    uint32_t start = x;
    for (unsigned axis = 1; axis < axes; ++axis) {
      if (packs)
        start |= ids[axis] << (kWorkItemIdBits * axis);
      else
        std::fill_n(wave.vgpr(axis) + lane, count, ids[axis]);
    }
    std::iota(wave.vgpr(0) + lane, wave.vgpr(0) + lane + count, start);
    lane += count;
  }
}

void Dispatch::startWave(Wave& wave, WorkGroup& group, unsigned index) const {
  constexpr uint64_t kScratchGranule = 1024;
  const KernelDescriptor& descriptor = kernel_.descriptor;
  const auto seed =
      static_cast<uint32_t>(junkWord(group.index * wavesInGroup_ + index + launch_.junkSeed));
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
}

void Dispatch::start(WorkGroup& group, uint64_t index, Device& device) const {
  group.index = index;
  uint64_t rest = index;
  Extent block;
  for (size_t axis = 0; axis < group.id.size(); ++axis) {
    group.id[axis] = rest % grid_[axis];
    rest /= grid_[axis];
    // A group at the edge of the grid is a smaller block, whose work-items fill its waves.
    block[axis] = std::min<uint32_t>(
        packet_.block[axis], packet_.workItems[axis] - (group.id[axis] * packet_.block[axis]));
  }
  group.ldsSize = packet_.ldsSize;
  group.lds.resize(divideRoundingUp(packet_.ldsSize, 4));
  fillWithJunk(group.lds, junkWord(~index - launch_.junkSeed));
  if (device.startsWithZeros)
    std::ranges::fill(group.lds, 0);
  group.ldsReleases = {};
  group.globalReleases = {};
  group.ldsLoads = {};
  group.waves.resize(divideRoundingUp(block[0] * block[1] * block[2], kernel_.descriptor.waveSize));
  for (unsigned wave = 0; wave < group.waves.size(); ++wave) {
    group.waves[wave].device = &device;
    startWave(group.waves[wave], group, wave);
    setWorkItemIds(group.waves[wave], block);
  }
}

} // namespace swell::emulator
