// What runs show of a kernel: the instructions that ran, and hints at inputs that would run more.
#pragma once

#include "diff/build.h"

#include <set>
#include <unordered_map>
#include <unordered_set>

namespace swell::diff {

/// The instructions of one build's kernel that have run with an active lane.
class Coverage {
public:
  explicit Coverage(const Build& build) : build_(build) {}

  /// Returns how many are new.
  size_t add(std::span<const uint64_t> addresses);
  size_t count() const { return addresses_.size(); }
  /// The instructions that the kernel and its callees have.
  size_t total() const;

private:
  const Build& build_;
  std::unordered_set<uint64_t> addresses_;
};

class Trace : public emulator::Monitor {
public:
  void before(emulator::Wave& wave, const emulator::Step& step) override;
  void access(emulator::Wave& wave, const emulator::Access& access) override;

  /// Each once.
  std::vector<uint64_t> addresses;
  /// Those that ran for several lanes at once, and so on varied data.
  std::vector<uint64_t> wideAddresses;
  /// The arguments that were read through, in the order of their first loads.
  std::vector<size_t> buffers;
  /// What integers were compared with.
  std::set<uint32_t> constants;
  /// Dwords of generated memory that scalar loads read, which are most often parameters.
  std::set<uint64_t> fields;
  /// Dwords of generated memory that were compared with something, and what that was.
  std::map<uint64_t, uint32_t> matches;

private:
  void noteComparison(emulator::Wave& wave, const emulator::Step& step);

  /// Where each value was last loaded from, by the scalar unit or an instruction's first lane.
  std::unordered_map<uint32_t, uint64_t> loads_;
  /// By the address, in dwords from the start of the object: the most lanes that it has run for.
  std::vector<uint8_t> lanes_;
};

} // namespace swell::diff
