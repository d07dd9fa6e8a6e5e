// Shared virtual memory, which HIP calls managed: ranges that the program maps and lets the device
// reach. Nothing ever migrates, so advice is only remembered.
#pragma once

#include "exec/allocations.h"

#include <mutex>

namespace swell::exec {

/// hsa_amd_svm_attribute_pair_t
struct Advice {
  enum class Kind : uint64_t {
    Coherence,
    PrefetchLocation = 5,
    LastPlain = 7,
    Accessible = 0x200,
    AccessibleInPlace,
    NoAccess,
    AccessQuery,
  };

  Kind kind;
  uint64_t value;
};

class ManagedMemory {
public:
  explicit ManagedMemory(emulator::Memory& memory) : memory_(memory) {}

  void advise(std::span<uint8_t> bytes, const Advice& advice);
  /// Fills in what holds for every page of the range.
  void query(std::span<uint8_t> bytes, Advice& advice) const;

  /// HSA is not told when such a range is unmapped, so HIP's own call is watched. The number of
  /// the range that starts there, or 0, tells it from a later one at the same address.
  uint64_t identify(const void* start) const;
  void forget(const void* start, uint64_t number);

private:
  /// A kind of advice, and for access the agent.
  using Key = std::pair<Advice::Kind, uint64_t>;
  /// The value from each page up to the next that is listed. It starts as zero.
  using Steps = std::map<uint64_t, uint64_t>;
  struct Range {
    const emulator::Region* loan;
    uint64_t number;
  };

  static void assign(Steps& steps, std::span<uint8_t> bytes, uint64_t value);

  emulator::Memory& memory_;
  mutable std::mutex mutex_;
  std::map<const void*, Range> ranges_;
  uint64_t count_ = 0;
  std::map<Key, Steps> advice_;
  Quarantine quarantine_;
};

} // namespace swell::exec
