// The table of processors, and a processor with the user's choices applied.
// Passes ask for features and limits here and never compare names.
#pragma once

#include "support/bits.h"

#include <span>
#include <string_view>

namespace swell {

enum class Generation : uint8_t { Gfx6, Gfx7, Gfx8, Gfx9, Gfx10, Gfx11, Gfx12 };

enum class Feature : uint8_t {
#define SWELL_FEATURE(name, spelling) name,
#include "target/features.def"
};
using Features = Flags<Feature, uint64_t>;

struct Processor {
  std::string_view name;
  Generation generation;
  uint8_t elfMachine; ///< EF_AMDGPU_MACH
  Features features;
  uint16_t vgprsPerSimd; ///< For each lane of a wave of the default size.
  uint8_t vgprGranule;   ///< The hardware allocates this many at a time, at that size.
  uint8_t maxWaves;      ///< For each SIMD.
  uint8_t sgprCount;     ///< Addressable, without VCC.
  uint32_t ldsBytes;     ///< For one work-group.
};

std::span<const Processor> processors();
/// Throws, with the known names, if there is none.
const Processor& findProcessor(std::string_view name);
std::string_view featureName(Feature feature);

struct Subtarget {
  const Processor* processor = nullptr;
  Features features;

  Subtarget() = default;
  explicit Subtarget(const Processor& base) : processor(&base), features(base.features) {}
  /// Applies "+a,-b", as -mattr gives it. With `lenient`, as for a function's "target-features",
  /// which lists all that the processor has, names that change nothing here are passed over.
  void applyFeatures(std::string_view list, bool lenient = false);

  bool has(Feature feature) const { return features.has(feature); }
  Generation generation() const { return processor->generation; }
  unsigned waveSize() const { return has(Feature::Wave64) ? 64 : 32; }
  unsigned laneMaskDwords() const { return waveSize() / 32; }
  /// Distinct SGPRs and literals that one vector instruction may read (64-bit shifts: one).
  unsigned constantBusLimit() const { return generation() >= Generation::Gfx10 ? 2 : 1; }
  unsigned wavesForVgprs(unsigned vgprs) const;
  unsigned vgprsForWaves(unsigned waves) const;
  /// The waves that each SIMD must hold for a work-group of that size to launch at all.
  unsigned wavesForWorkGroup(unsigned workItems) const;
  /// The most waves on a SIMD that LDS use and work-group size allow.
  unsigned wavesForLds(unsigned ldsBytes, unsigned workItems) const;
};

} // namespace swell
