// The memory that a program allocates from HSA's pools, and the host's memory that it pins.
#pragma once

#include "emulator/memory.h"

#include <mutex>
#include <optional>

namespace swell::exec {

constexpr uint64_t kPageSize = 4096;

/// HSA's handles. They all hold the host's memory, and differ only in what they claim.
enum class Pool : uint64_t { Host = 1, Kernargs, HostCoarse, Device, DeviceFine, Lds };

constexpr bool isOnDevice(Pool pool) {
  return pool >= Pool::Device;
}

/// hsa_amd_memory_pool_global_flag_t
constexpr uint32_t flagsOf(Pool pool) {
  constexpr uint32_t kKernargs = 1;
  constexpr uint32_t kFineGrained = 2;
  constexpr uint32_t kCoarseGrained = 4;
  if (pool == Pool::Lds)
    return 0;
  if (pool == Pool::Device || pool == Pool::HostCoarse)
    return kCoarseGrained;
  return kFineGrained | (pool == Pool::Kernargs ? kKernargs : 0);
}

struct Allocation {
  enum class Kind : uint32_t { Unknown, Allocated, Pinned, Imported = 4 };

  Kind kind = Kind::Unknown;
  std::span<uint8_t> bytes;
  Pool pool = Pool::Host;
};

/// hsa_amd_ipc_memory_t: a file that one process has open and another can map.
struct SharedHandle {
  int32_t process;
  int32_t file;
  uint64_t inode;
  uint64_t size;
  uint64_t unused;
};

/// Keeps the addresses that were freed last from reuse, so that a stale pointer faults.
class Quarantine {
public:
  void add(emulator::HostBytes pages);

private:
  std::deque<emulator::HostBytes> pages_;
  uint64_t bytes_ = 0;
};

/// Whether every page of the range is mapped in this process.
bool isMapped(std::span<uint8_t> bytes);

class Allocations {
public:
  explicit Allocations(emulator::Memory& memory);

  /// The host's physical memory.
  uint64_t capacity() const { return capacity_; }
  uint64_t available() const;

  void* allocate(Pool pool, uint64_t size);
  void free(const void* start);

  /// Ranges may overlap, and one address may be pinned many times.
  void pin(void* start, uint64_t size);
  void unpin(const void* start);

  /// Moves an allocation, in place, to a file. The other process frees what it attaches.
  SharedHandle share(const void* start);
  void* attach(const SharedHandle& handle);

  Allocation find(const void* address) const;

private:
  struct Block {
    Allocation allocation;
    /// With the unused space around it.
    emulator::HostBytes pages;
    int file = -1;
  };
  struct Pin {
    unsigned count = 0;
    /// Of growing lengths. They all stay until the last unpinning, which gives no length.
    std::vector<const emulator::Region*> loans;
  };

  Block& place(Allocation::Kind kind, Pool pool, uint64_t size);

  emulator::Memory& memory_;
  uint64_t capacity_;
  mutable std::mutex mutex_;
  uint64_t used_ = 0;
  std::map<const void*, Block> blocks_;
  std::map<const void*, Pin> pins_;
  Quarantine quarantine_;
};

} // namespace swell::exec
