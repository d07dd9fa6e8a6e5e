#include "exec/virtual_memory.h"

#include "exec/allocations.h"
#include "exec/status.h"
#include "support/bits.h"
#include "support/error.h"

#include <algorithm>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace swell::exec {
namespace {

constexpr int kReservedFlags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

uintptr_t addressOf(const void* pointer) {
  return reinterpret_cast<uintptr_t>(pointer);
}

} // namespace

void* VirtualMemory::reserve(uint64_t size, uint64_t address, uint64_t alignment) {
  alignment = std::max(alignment, kPageSize);
  require(size != 0 && size % kPageSize == 0 && std::has_single_bit(alignment));
  const uint64_t spare = alignment - kPageSize;
  require(size + spare >= size, Status::OutOfResources);
  void* pages =
      mmap(reinterpret_cast<void*>(address), size + spare, PROT_NONE, kReservedFlags, -1, 0);
  require(pages != MAP_FAILED, Status::OutOfResources);
  const uint64_t before = alignUp(addressOf(pages), alignment) - addressOf(pages);
  uint8_t* start = static_cast<uint8_t*>(pages) + before;
  if (before != 0)
    munmap(pages, before);
  if (before != spare)
    munmap(start + size, spare - before);
  const std::scoped_lock lock(mutex_);
  reservations_[addressOf(start)] = size;
  return start;
}

void VirtualMemory::free(void* start, uint64_t size) {
  const std::scoped_lock lock(mutex_);
  const auto reservation = reservations_.find(addressOf(start));
  require(reservation != reservations_.end() && reservation->second == size);
  require(mappings_.lower_bound(addressOf(start)) ==
          mappings_.lower_bound(addressOf(start) + size));
  reservations_.erase(reservation);
  munmap(start, size);
}

VirtualMemory::Storage* VirtualMemory::create(uint64_t size) {
  require(size != 0 && size % kPageSize == 0);
  const int file = memfd_create("swell", MFD_CLOEXEC);
  require(file >= 0, Status::OutOfResources);
  if (ftruncate(file, static_cast<off_t>(size)) != 0) {
    close(file);
    throw Refusal{Status::OutOfResources};
  }
  return new Storage{file, size};
}

VirtualMemory::Storage* VirtualMemory::import(int file) {
  const off_t size = lseek(file, 0, SEEK_END);
  require(size > 0);
  const int copy = fcntl(file, F_DUPFD_CLOEXEC, 0);
  require(copy >= 0, Status::OutOfResources);
  return new Storage{copy, static_cast<uint64_t>(size)};
}

void VirtualMemory::release(Storage* storage) {
  close(storage->file);
  delete storage;
}

void VirtualMemory::map(void* start, uint64_t size, const Storage& storage, uint64_t offset) {
  const uintptr_t first = addressOf(start);
  require(size != 0 && (first | size | offset) % kPageSize == 0 && offset <= storage.size &&
          size <= storage.size - offset);
  const std::scoped_lock lock(mutex_);
  const auto after = reservations_.upper_bound(first);
  require(after != reservations_.begin() &&
          first + size <= std::prev(after)->first + std::prev(after)->second);
  const auto next = mappings_.lower_bound(first + size);
  require(next == mappings_.begin() ||
          std::prev(next)->first + std::prev(next)->second.size <= first);
  require(mmap(start, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, storage.file,
               static_cast<off_t>(offset)) != MAP_FAILED,
          Status::OutOfResources);
  mappings_[first] = {size};
}

auto VirtualMemory::covering(void* start, uint64_t size)
    -> std::pair<Mappings::iterator, Mappings::iterator> {
  const auto first = mappings_.find(addressOf(start));
  auto end = first;
  uint64_t covered = 0;
  for (; end != mappings_.end() && covered < size && end->first == addressOf(start) + covered;
       ++end)
    covered += end->second.size;
  require(covered == size && size != 0, Status::InvalidAllocation);
  return {first, end};
}

void VirtualMemory::unmap(void* start, uint64_t size) {
  const std::scoped_lock lock(mutex_);
  const auto [first, end] = covering(start, size);
  for (auto mapping = first; mapping != end; ++mapping)
    memory_.release(mapping->first);
  mappings_.erase(first, end);
  require(mmap(start, size, PROT_NONE, kReservedFlags | MAP_FIXED, -1, 0) != MAP_FAILED,
          Status::OutOfResources);
}

void VirtualMemory::setAccess(void* start, uint64_t size, Access access) {
  const std::scoped_lock lock(mutex_);
  for (auto [entry, end] = covering(start, size); entry != end; ++entry) {
    auto& [address, mapping] = *entry;
    if (mapping.access == access)
      continue;
    memory_.release(address);
    mapping.access = access;
    if (access != Access::None)
      memory_.adopt(fmt::format("the mapping at {:#x}", address),
                    emulator::HostBytes({reinterpret_cast<uint8_t*>(address), mapping.size}, {}),
                    access == Access::Read ? emulator::Protection::ReadOnly
                                           : emulator::Protection::ReadWrite);
  }
}

VirtualMemory::Access VirtualMemory::access(const void* address) const {
  const std::scoped_lock lock(mutex_);
  const auto next = mappings_.upper_bound(addressOf(address));
  require(next != mappings_.begin() &&
              addressOf(address) - std::prev(next)->first < std::prev(next)->second.size,
          Status::InvalidAllocation);
  return std::prev(next)->second.access;
}

} // namespace swell::exec
