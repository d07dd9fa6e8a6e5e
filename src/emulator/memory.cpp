// Places regions in the global address space and finds them again.
#include "emulator/memory.h"

#include "emulator/bits.h"
#include "support/error.h"

#include <algorithm>
#include <mutex>
#include <sys/mman.h>

namespace swell::emulator {
namespace {

constexpr uint64_t kFourGibibytes = uint64_t{1} << 32;
constexpr uint64_t kAllocationAlignment = 256;
constexpr size_t kRememberedFrees = 4096;

} // namespace

HostBytes::HostBytes(std::vector<uint8_t> bytes) {
  auto owned = std::make_shared<std::vector<uint8_t>>(std::move(bytes));
  *this = HostBytes(*owned, owned);
}

HostBytes HostBytes::zeros(uint64_t size) {
  // One byte more keeps the next mapping from adjoining this, where an overrun would not fault.
  void* pages = size == UINT64_MAX ? MAP_FAILED
                                   : mmap(nullptr, size + 1, PROT_READ | PROT_WRITE,
                                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED)
    fail("the host has no room for {} more bytes", size);
  return HostBytes({static_cast<uint8_t*>(pages), size},
                   {pages, [size](void* start) { munmap(start, size + 1); }});
}

uint64_t Memory::takeAddresses(uint64_t size) {
  const std::unique_lock lock(mutex_);
  const uint64_t address = nextAddress_;
  // The gap is wider than a 32-bit index of dwords reaches, so a wild index lands in no region.
  nextAddress_ += alignUp(size, kFourGibibytes) + (8 * kFourGibibytes);
  return address;
}

Region Memory::reserve(uint64_t size) {
  HostBytes bytes = HostBytes::zeros(size);
  return {.address = addresses_ == Addresses::Host ? reinterpret_cast<uintptr_t>(bytes.data())
                                                   : takeAddresses(size),
          .bytes = std::move(bytes)};
}

Region& Memory::allocate(std::string name, std::vector<uint8_t> bytes, Protection protection) {
  if (addresses_ == Addresses::Own)
    return adopt(std::move(name), std::move(bytes), protection);
  // The slack aligns it, and keeps the next allocation from adjoining it.
  const HostBytes space(std::vector<uint8_t>(bytes.size() + (2 * kAllocationAlignment)));
  const auto start = reinterpret_cast<uintptr_t>(space.data());
  HostBytes aligned = space.part(alignUp(start + 1, kAllocationAlignment) - start, bytes.size());
  std::ranges::copy(bytes, aligned.begin());
  return adopt(std::move(name), std::move(aligned), protection);
}

Region& Memory::adopt(std::string name, HostBytes bytes, Protection protection) {
  auto address = reinterpret_cast<uintptr_t>(bytes.data());
  if (addresses_ == Addresses::Own) {
    // The region straddles a multiple of 4 GiB, so that a carry lost from an address shows.
    const uint64_t below = bytes.size() / 2 / kAllocationAlignment * kAllocationAlignment;
    const uint64_t boundary = alignUp(below, kFourGibibytes);
    address = takeAddresses(boundary + bytes.size()) + boundary - below;
  }
  return map({std::move(name), address, std::move(bytes), protection});
}

Region& Memory::map(Region region) {
  const std::unique_lock lock(mutex_);
  const auto next = regions_.lower_bound(region.address);
  const bool overlapsNext =
      next != regions_.end() &&
      (next->first == region.address || next->first - region.address < region.bytes.size());
  const bool overlapsPrevious =
      next != regions_.begin() && std::prev(next)->second.holds(region.address, 1);
  if (overlapsNext || overlapsPrevious) {
    fail("{} overlaps other memory at {:#x}", region.name, region.address);
  }
  bytesUsed_ += region.bytes.size();
  const uint64_t address = region.address;
  return regions_.emplace_hint(next, address, std::move(region))->second;
}

bool Memory::release(uint64_t address, Afterwards afterwards) {
  const std::unique_lock lock(mutex_);
  auto node = regions_.extract(address);
  if (!node)
    return false;
  bytesUsed_ -= node.mapped().bytes.size();
  retire(std::move(node), afterwards);
  return true;
}

void Memory::retire(std::map<uint64_t, Region>::node_type node, Afterwards afterwards) {
  if (afterwards == Afterwards::Remember)
    freed_.push_back({node.mapped().name, node.key(), node.mapped().bytes.size()});
  if (freed_.size() > kRememberedFrees)
    freed_.pop_front();
  if (const auto epoch = epoch_.lock())
    epoch->released.push_back(std::move(node));
}

const Region& Memory::borrow(std::string name, std::span<uint8_t> bytes) {
  const auto address = reinterpret_cast<uintptr_t>(bytes.data());
  const std::unique_lock lock(mutex_);
  longestLoan_ = std::max<uint64_t>(loans_.empty() ? 0 : longestLoan_, bytes.size());
  return loans_.emplace(address, Region{std::move(name), address, HostBytes(bytes)})->second;
}

void Memory::giveBack(const Region& loan) {
  const std::unique_lock lock(mutex_);
  auto entry = loans_.lower_bound(loan.address);
  while (&entry->second != &loan)
    ++entry;
  retire(loans_.extract(entry), Afterwards::Remember);
}

std::shared_ptr<void> Memory::hold() {
  const std::unique_lock lock(mutex_);
  auto latest = epoch_.lock();
  if (latest && latest->released.empty())
    return latest;
  auto epoch = std::make_shared<Epoch>();
  if (latest)
    latest->next = epoch;
  epoch_ = epoch;
  return epoch;
}

void Memory::unmap(uint64_t first, uint64_t end) {
  const std::unique_lock lock(mutex_);
  auto region = regions_.lower_bound(first);
  while (region != regions_.end() && region->first < end) {
    bytesUsed_ -= region->second.bytes.size();
    region = regions_.erase(region);
  }
}

Region* Memory::find(uint64_t address) {
  {
    const std::shared_lock lock(mutex_);
    const auto next = regions_.upper_bound(address);
    if (next != regions_.begin() && std::prev(next)->second.holds(address, 1))
      return &std::prev(next)->second;
    for (auto loan = std::reverse_iterator(loans_.upper_bound(address));
         loan != loans_.rend() && address - loan->first < longestLoan_; ++loan)
      if (loan->second.holds(address, 1))
        return &loan->second;
  }
  return mapOnDemand(address);
}

Region* Memory::mapOnDemand(uint64_t /*address*/) {
  return nullptr;
}

uint64_t Memory::bytesUsed() const {
  const std::shared_lock lock(mutex_);
  return bytesUsed_;
}

std::string Memory::describe(uint64_t address) const {
  const std::shared_lock lock(mutex_);
  const Region* nearest = nullptr;
  uint64_t least = 4 * kFourGibibytes;
  const auto weigh = [&](const auto& entry) {
    const auto& [start, region] = entry;
    const uint64_t end = start + region.bytes.size();
    const uint64_t distance = address < start ? start - address : address - std::min(address, end);
    if (distance <= least) {
      least = distance;
      nearest = &region;
    }
  };
  std::ranges::for_each(loans_, weigh);
  std::ranges::for_each(regions_, weigh);
  if (least != 0) {
    for (auto freed = freed_.rbegin(); freed != freed_.rend(); ++freed)
      if (address - freed->address < freed->size)
        return fmt::format("offset {} of {}, which had {} bytes and has been freed",
                           address - freed->address, freed->name, freed->size);
  }
  if (nearest == nullptr) {
    return "near no allocation";
  }
  return fmt::format("offset {} of {}, which has {} bytes",
                     static_cast<int64_t>(address - nearest->address), nearest->name,
                     nearest->bytes.size());
}

} // namespace swell::emulator
