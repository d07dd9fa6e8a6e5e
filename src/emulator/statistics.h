// What a launch executed, counted in instructions issued by waves, whatever their active lanes.
#pragma once

#include <array>
#include <cstdint>
#include <numeric>

namespace swell::emulator {

/// A VOPD pair is one Dual instruction. Control is branches, waits, barriers and hints.
enum class Unit : uint8_t { Scalar, Vector, Dual, ScalarMemory, VectorMemory, Lds, Control };
constexpr size_t kUnitCount = 7;

struct Statistics {
  uint64_t groups = 0;
  uint64_t waves = 0;
  std::array<uint64_t, kUnitCount> instructions{};

  Statistics& operator+=(const Statistics& other) {
    groups += other.groups;
    waves += other.waves;
    for (size_t unit = 0; unit < kUnitCount; ++unit)
      instructions[unit] += other.instructions[unit];
    return *this;
  }
  uint64_t total() const {
    return std::accumulate(instructions.begin(), instructions.end(), uint64_t{0});
  }
  uint64_t of(Unit unit) const { return instructions[static_cast<size_t>(unit)]; }
  uint64_t memoryInstructions() const {
    return of(Unit::ScalarMemory) + of(Unit::VectorMemory) + of(Unit::Lds);
  }
};

} // namespace swell::emulator
