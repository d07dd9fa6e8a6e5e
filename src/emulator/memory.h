// The device's global address space: named regions with exact bounds. Threads may share it. A
// subclass can make regions appear where they are first touched.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <shared_mutex>
#include <span>
#include <string>
#include <vector>

namespace swell::emulator {

/// Flat addresses with these upper 32 bits reach LDS and scratch.
constexpr uint64_t kSharedAperture = 0x1000'0000'0000'0000;
constexpr uint64_t kPrivateAperture = 0x2000'0000'0000'0000;
/// Where scratch is, to a buffer descriptor and to FLAT_SCRATCH. No region is there.
constexpr uint64_t kScratchBacking = 0x6000'fff0'0000;
/// The same before GFX9, where FLAT_SCRATCH counts from a base that programs cannot see.
constexpr uint32_t kFlatScratchOffset = 0x40000;

enum class Protection : uint8_t { ReadOnly, ReadWrite, Executable };

/// Some of the host's memory, and what keeps it alive. A copy shares it.
class HostBytes : public std::span<uint8_t> {
public:
  HostBytes() = default;
  HostBytes(std::vector<uint8_t> bytes); // NOLINT(google-explicit-constructor)
  /// With no owner, the caller keeps the bytes alive.
  explicit HostBytes(std::span<uint8_t> bytes, std::shared_ptr<void> owner = nullptr)
      : span(bytes), owner_(std::move(owner)) {}

  /// Whole pages, which cost nothing until they are touched. Throws if the host has no room.
  static HostBytes zeros(uint64_t size);

  HostBytes part(uint64_t offset, uint64_t size) const {
    return HostBytes(subspan(offset, size), owner_);
  }

private:
  std::shared_ptr<void> owner_;
};

struct Region {
  std::string name;
  uint64_t address = 0;
  HostBytes bytes;
  Protection protection = Protection::ReadWrite;

  bool holds(uint64_t start, uint64_t size) const {
    return start - address < bytes.size() && size <= bytes.size() - (start - address);
  }
  uint8_t* at(uint64_t start) const { return bytes.data() + (start - address); }
};

enum class Addresses : uint8_t {
  /// The same in every run, with wide gaps between regions.
  Own,
  /// Those of the bytes in this process, so that the host and kernels can share pointers.
  Host,
};

/// What only one launch used is forgotten: a later access there is no use after free.
enum class Afterwards : uint8_t { Remember, Forget };

class Memory {
public:
  explicit Memory(Addresses addresses = Addresses::Own) : addresses_(addresses) {}
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  virtual ~Memory() = default;

  /// Adds a region with these contents, aligned to 256 bytes. Regions never move.
  Region& allocate(std::string name, std::vector<uint8_t> bytes, Protection protection);

  /// Adds a region that is those very bytes. Throws if, at the host's address, it overlaps another.
  Region& adopt(std::string name, HostBytes bytes, Protection protection);

  /// Zeros and their address, aligned to a page. The caller maps parts of them with map().
  Region reserve(uint64_t size);

  /// Adds a region at a given address. Throws if it overlaps another.
  Region& map(Region region);

  /// Removes the region that starts there, and returns whether there was one. The latest such
  /// regions are remembered, to name a use after free.
  bool release(uint64_t address, Afterwards afterwards = Afterwards::Remember);

  /// Adds the host's own bytes, at the host's address, until they are given back. They may overlap
  /// anything, and are found only where no other kind of region is.
  const Region& borrow(std::string name, std::span<uint8_t> bytes);
  void giveBack(const Region& loan);

  /// While the result lives, regions that are released stay valid for those who have found them.
  std::shared_ptr<void> hold();

  /// The region that holds the byte at `address`, or null.
  Region* find(uint64_t address);

  uint64_t bytesUsed() const;

  /// Says where an address lies in relation to the nearest region, for a fault message.
  std::string describe(uint64_t address) const;

protected:
  /// Called when no region holds `address`. An override may map() one and return it.
  virtual Region* mapOnDemand(uint64_t address);

  /// Removes the regions that start from `first` and before `end`.
  void unmap(uint64_t first, uint64_t end);

  static constexpr uint64_t kFirstAddress = 0x7000'0000'0000;

  std::map<uint64_t, Region> regions_;
  uint64_t nextAddress_ = kFirstAddress;

private:
  /// The regions released while this was the latest epoch. A holder keeps all later ones too.
  struct Epoch {
    std::vector<std::map<uint64_t, Region>::node_type> released;
    std::shared_ptr<Epoch> next;
  };
  struct Freed {
    std::string name;
    uint64_t address;
    uint64_t size;
  };

  uint64_t takeAddresses(uint64_t size);
  void retire(std::map<uint64_t, Region>::node_type node, Afterwards afterwards);

  Addresses addresses_;
  mutable std::shared_mutex mutex_;
  uint64_t bytesUsed_ = 0;
  std::multimap<uint64_t, Region> loans_;
  uint64_t longestLoan_ = 0;
  std::weak_ptr<Epoch> epoch_;
  std::deque<Freed> freed_;
};

} // namespace swell::emulator
