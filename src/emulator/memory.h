// The device's global address space: named regions with exact bounds and wide gaps between them.
// A subclass can make regions appear where they are first touched.
#pragma once

#include <cstdint>
#include <map>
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

/// The most that the regions of one memory may hold in all.
constexpr uint64_t kMemoryLimit = uint64_t{1} << 31;

/// Throws if `size` more bytes, for `what`, would pass the limit. Call it before making them.
void requireRoom(uint64_t used, uint64_t size, std::string_view what);

enum class Protection : uint8_t { ReadOnly, ReadWrite, Executable };

struct Region {
  std::string name;
  uint64_t address = 0;
  std::vector<uint8_t> bytes;
  Protection protection = Protection::ReadWrite;

  bool holds(uint64_t start, uint64_t size) const {
    return start - address < bytes.size() && size <= bytes.size() - (start - address);
  }
  uint8_t* at(uint64_t start) { return bytes.data() + (start - address); }
};

class Memory {
public:
  Memory() = default;
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  virtual ~Memory() = default;

  /// Adds a region at an address of the memory's choosing, aligned to 256 bytes. Regions never
  /// move.
  Region& allocate(std::string name, std::vector<uint8_t> bytes, Protection protection);

  /// Sets aside address space, aligned to 4 GiB, for regions that the caller places with map().
  uint64_t reserve(uint64_t size);

  /// Adds a region at a given address. Throws if it overlaps another.
  Region& map(Region region);

  /// The region that holds the byte at `address`, or null.
  Region* find(uint64_t address);

  uint64_t bytesUsed() const { return bytesUsed_; }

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
  uint64_t bytesUsed_ = 0;
};

} // namespace swell::emulator
