#include "exec/allocations.h"

#include "exec/status.h"
#include "support/bits.h"
#include "support/error.h"

#include <algorithm>
#include <cstring>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace swell::exec {
namespace {

/// AMD's runtime aligns an allocation of this size to it, and the device's malloc counts on that.
constexpr uint64_t kHugePageSize = 2 << 20;
/// The space on each side of an allocation is as long as it is, within these bounds. It is never
/// touched, so it costs only addresses.
constexpr uint64_t kLeastGap = 64 << 10;
constexpr uint64_t kMostGap = 256 << 20;
constexpr size_t kQuarantinedBlocks = 1024;
constexpr uint64_t kQuarantinedBytes = uint64_t{16} << 30;

std::string nameOf(std::string_view kind, const void* start) {
  return fmt::format("the {} at {:#x}", kind, reinterpret_cast<uintptr_t>(start));
}

bool mapOver(std::span<uint8_t> bytes, int file) {
  const int flags = file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE : MAP_SHARED;
  return mmap(bytes.data(), bytes.size(), PROT_READ | PROT_WRITE, flags | MAP_FIXED, file, 0) !=
         MAP_FAILED;
}

uint64_t inodeOf(int file) {
  struct stat status{};
  return fstat(file, &status) == 0 ? status.st_ino : 0;
}

} // namespace

void Quarantine::add(emulator::HostBytes pages) {
  bytes_ += pages_.emplace_back(std::move(pages)).size();
  while (pages_.size() > kQuarantinedBlocks || bytes_ > kQuarantinedBytes) {
    bytes_ -= pages_.front().size();
    pages_.pop_front();
  }
}

bool isMapped(std::span<uint8_t> bytes) {
  const uintptr_t inPage = reinterpret_cast<uintptr_t>(bytes.data()) % kPageSize;
  return msync(bytes.data() - inPage, bytes.size() + inPage, MS_ASYNC) == 0;
}

Allocations::Allocations(emulator::Memory& memory)
    : memory_(memory), capacity_(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)) {}

uint64_t Allocations::available() const {
  const std::scoped_lock lock(mutex_);
  return capacity_ - used_;
}

Allocations::Block& Allocations::place(Allocation::Kind kind, Pool pool, uint64_t size) {
  require(size <= capacity_ - used_, Status::OutOfResources);
  const uint64_t gap = std::clamp(size, kLeastGap, kMostGap);
  const uint64_t alignment = size >= kHugePageSize ? kHugePageSize : kPageSize;
  emulator::HostBytes pages;
  try {
    pages = emulator::HostBytes::zeros(gap + alignment + size + gap);
  } catch (const Error&) {
    throw Refusal{Status::OutOfResources};
  }
  const auto base = reinterpret_cast<uintptr_t>(pages.data());
  const emulator::HostBytes bytes = pages.part(alignUp(base + gap, alignment) - base, size);
  memory_.adopt(nameOf(isOnDevice(pool) ? "device allocation" : "host allocation", bytes.data()),
                bytes, emulator::Protection::ReadWrite);
  used_ += size;
  return blocks_[bytes.data()] = {{kind, bytes, pool}, pages};
}

void* Allocations::allocate(Pool pool, uint64_t size) {
  require(size != 0);
  require(pool != Pool::Lds, Status::InvalidAllocation);
  const std::scoped_lock lock(mutex_);
  return place(Allocation::Kind::Allocated, pool, size).allocation.bytes.data();
}

void Allocations::free(const void* start) {
  const std::scoped_lock lock(mutex_);
  const auto node = blocks_.extract(start);
  require(!node.empty(), Status::InvalidAllocation);
  const Block& block = node.mapped();
  memory_.release(reinterpret_cast<uintptr_t>(start));
  used_ -= block.allocation.bytes.size();
  mapOver(block.allocation.bytes, -1);
  if (block.file >= 0)
    close(block.file);
  quarantine_.add(block.pages);
}

void Allocations::pin(void* start, uint64_t size) {
  require(start != nullptr && size != 0);
  // The kernel's driver refuses pages that are not mapped, and the runtime then takes another way.
  require(isMapped({static_cast<uint8_t*>(start), size}), Status::Error);
  const std::scoped_lock lock(mutex_);
  Pin& pin = pins_[start];
  ++pin.count;
  if (pin.loans.empty() || pin.loans.back()->bytes.size() < size)
    pin.loans.push_back(
        &memory_.borrow(nameOf("pinned memory", start), {static_cast<uint8_t*>(start), size}));
}

void Allocations::unpin(const void* start) {
  const std::scoped_lock lock(mutex_);
  const auto pin = pins_.find(start);
  require(pin != pins_.end());
  if (--pin->second.count != 0)
    return;
  for (const emulator::Region* loan : pin->second.loans)
    memory_.giveBack(*loan);
  pins_.erase(pin);
}

SharedHandle Allocations::share(const void* start) {
  const std::scoped_lock lock(mutex_);
  const auto found = blocks_.find(start);
  require(found != blocks_.end());
  Block& block = found->second;
  const std::span<uint8_t> bytes = block.allocation.bytes;
  if (block.file < 0) {
    const int file = memfd_create("swell", MFD_CLOEXEC);
    require(file >= 0, Status::OutOfResources);
    uint64_t done = 0;
    for (ssize_t count; (count = write(file, bytes.data() + done, bytes.size() - done)) > 0;)
      done += count;
    if (done != bytes.size() || !mapOver(bytes, file)) {
      close(file);
      throw Refusal{Status::OutOfResources};
    }
    block.file = file;
  }
  return {getpid(), block.file, inodeOf(block.file), bytes.size()};
}

void* Allocations::attach(const SharedHandle& handle) {
  const std::scoped_lock lock(mutex_);
  const int file =
      open(fmt::format("/proc/{}/fd/{}", handle.process, handle.file).c_str(), O_RDWR | O_CLOEXEC);
  require(file >= 0);
  try {
    // The number is another file's if the owner has freed the memory.
    require(inodeOf(file) == handle.inode);
    Block& block = place(Allocation::Kind::Imported, Pool::Device, handle.size);
    require(mapOver(block.allocation.bytes, file), Status::OutOfResources);
    block.file = file;
    return block.allocation.bytes.data();
  } catch (...) {
    close(file);
    throw;
  }
}

Allocation Allocations::find(const void* address) const {
  const auto place = reinterpret_cast<uintptr_t>(address);
  const std::scoped_lock lock(mutex_);
  if (const auto next = blocks_.upper_bound(address); next != blocks_.begin()) {
    const Allocation& found = std::prev(next)->second.allocation;
    if (place - reinterpret_cast<uintptr_t>(found.bytes.data()) < found.bytes.size())
      return found;
  }
  for (auto pin = std::reverse_iterator(pins_.upper_bound(address)); pin != pins_.rend(); ++pin)
    if (const emulator::Region& loan = *pin->second.loans.back(); loan.holds(place, 1))
      return {Allocation::Kind::Pinned, loan.bytes};
  return {};
}

} // namespace swell::exec
