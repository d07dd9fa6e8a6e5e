// Places regions in the global address space and finds them again.
#include "emulator/memory.h"

#include "emulator/bits.h"
#include "support/error.h"

namespace swell::emulator {
namespace {

constexpr uint64_t kFourGibibytes = uint64_t{1} << 32;
constexpr uint64_t kAllocationAlignment = 256;

} // namespace

void requireRoom(uint64_t used, uint64_t size, std::string_view what) {
  if (size > kMemoryLimit - used)
    fail("{} needs {} bytes, and the emulator's memory has {} left of its {} GiB", what, size,
         kMemoryLimit - used, kMemoryLimit >> 30);
}

uint64_t Memory::reserve(uint64_t size) {
  const uint64_t address = nextAddress_;
  // The gap is wider than a 32-bit index of dwords reaches, so a wild index lands in no region.
  nextAddress_ += alignUp(size, kFourGibibytes) + (8 * kFourGibibytes);
  return address;
}

Region& Memory::allocate(std::string name, std::vector<uint8_t> bytes, Protection protection) {
  // The region straddles a multiple of 4 GiB, so that a carry lost from an address shows.
  const uint64_t below = bytes.size() / 2 / kAllocationAlignment * kAllocationAlignment;
  const uint64_t boundary = alignUp(below, kFourGibibytes);
  const uint64_t address = reserve(boundary + bytes.size()) + boundary - below;
  return map({std::move(name), address, std::move(bytes), protection});
}

Region& Memory::map(Region region) {
  const auto next = regions_.lower_bound(region.address);
  const bool overlapsNext =
      next != regions_.end() &&
      (next->first == region.address || next->first - region.address < region.bytes.size());
  const bool overlapsPrevious =
      next != regions_.begin() && std::prev(next)->second.holds(region.address, 1);
  if (overlapsNext || overlapsPrevious) {
    fail("{} overlaps other memory at {:#x}", region.name, region.address);
  }
  requireRoom(bytesUsed_, region.bytes.size(), region.name);
  bytesUsed_ += region.bytes.size();
  const uint64_t address = region.address;
  return regions_.emplace_hint(next, address, std::move(region))->second;
}

void Memory::unmap(uint64_t first, uint64_t end) {
  auto region = regions_.lower_bound(first);
  while (region != regions_.end() && region->first < end) {
    bytesUsed_ -= region->second.bytes.size();
    region = regions_.erase(region);
  }
}

Region* Memory::find(uint64_t address) {
  const auto next = regions_.upper_bound(address);
  if (next != regions_.begin() && std::prev(next)->second.holds(address, 1)) {
    return &std::prev(next)->second;
  }
  return mapOnDemand(address);
}

Region* Memory::mapOnDemand(uint64_t /*address*/) {
  return nullptr;
}

std::string Memory::describe(uint64_t address) const {
  const Region* nearest = nullptr;
  uint64_t least = 4 * kFourGibibytes;
  for (const auto& [start, region] : regions_) {
    const uint64_t end = start + region.bytes.size();
    const uint64_t distance = address < start ? start - address : address - std::min(address, end);
    if (distance <= least) {
      least = distance;
      nearest = &region;
    }
  }
  if (nearest == nullptr) {
    return "near no allocation";
  }
  return fmt::format("offset {} of {}, which has {} bytes",
                     static_cast<int64_t>(address - nearest->address), nearest->name,
                     nearest->bytes.size());
}

} // namespace swell::emulator
