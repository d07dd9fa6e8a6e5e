// Lets work-groups run on several threads and still give the result of one. Each thread notes the
// bytes that it reads and writes. If no two share a byte that either wrote, their order made no
// difference; otherwise their stores are undone.
#pragma once

#include "emulator/host_vectors.h"
#include "emulator/memory.h"

#include <atomic>
#include <list>
#include <mutex>

namespace swell::emulator {

/// Thrown by a thread that cannot go on without knowing its order with the others.
struct OrderMatters {
  /// It wrote where reads had gone unnoted, so a try that notes them may succeed.
  bool missedReads = false;
};

class Speculation;

/// One thread's accesses to one region.
class RegionFootprint {
public:
  static constexpr uint64_t kPageBytes = 1 << 16;

  /// Call it before a store. The offset is from the region's start.
  void add(uint64_t offset, uint64_t size, bool stores);
  void addLanes(uint64_t base, const LaneDwords& offsets, uint32_t lanes, unsigned size,
                bool stores);

private:
  friend class Footprint;
  friend class Speculation;

  /// A bit for each byte.
  using Page = std::array<uint64_t, kPageBytes / 64>;

  Page& addPage(uint64_t index, bool stores);

  Speculation* speculation_ = nullptr;
  const Region* region_ = nullptr;
  enum class Reads : uint8_t { None, Unnoted, Noted } reads_ = Reads::None;
  /// What was read, and what was written. Empty until there is such an access.
  std::array<std::vector<std::unique_ptr<Page>>, 2> pages_;
};

/// One thread's accesses.
class Footprint {
public:
  explicit Footprint(Speculation& speculation) : speculation_(speculation) {}

  /// Where to note an access to a writable region; null if there is no need.
  RegionFootprint* follow(const Region& region, bool stores);
  /// Whether so much is held that the threads should finish their groups and start afresh.
  bool isFull() const;

private:
  friend class Speculation;

  Speculation& speculation_;
  std::map<const Region*, RegionFootprint> regions_;
  std::array<RegionFootprint*, 8> recent_{};
};

class Speculation {
public:
  /// Most regions are only read, so unless it `notesAllReads`, reads of one count only from when it
  /// is first written.
  explicit Speculation(bool notesAllReads) : notesAllReads_(notesAllReads) {}

  Footprint& addThread() { return threads_.emplace_back(*this); }

  // For when the threads have stopped.
  bool hasConflict() const;
  void undo() const;

private:
  friend class Footprint;
  friend class RegionFootprint;

  struct Shared {
    bool isWritten = false;
    bool hasUnnotedReads = false;
    /// The old contents of each page that has been written; empty for zeros.
    std::map<uint64_t, std::vector<uint8_t>> saved;
  };

  /// Returns whether reads must be noted.
  bool join(const Region& region, bool stores);
  void save(const Region& region, uint64_t page);

  bool notesAllReads_;
  std::list<Footprint> threads_;
  std::atomic<uint64_t> heldBytes_ = 0;
  std::mutex mutex_;
  std::map<const Region*, Shared> regions_;
};

} // namespace swell::emulator
