#include "runtime/gpu_model.h"

#include "runtime/occupancy.h"
#include "runtime/profiler.h"
#include "support/bits.h"

#include <algorithm>
#include <cmath>

namespace swell::runtime {
namespace {

constexpr std::pair<std::string_view, GpuModel> kProducts[] = {
    {"gfx908", {120, 1502, 1229}}, // MI100
    {"gfx90a", {104, 1700, 1638}}, // MI210
    {"gfx942", {304, 2100, 5300}}, // MI300X
    {"gfx950", {256, 2400, 8000}}, // MI355X
    {"gfx1030", {80, 2250, 512}},  // RX 6900 XT
    {"gfx1100", {96, 2500, 960}},  // RX 7900 XTX
    {"gfx1101", {60, 2430, 624}},  // RX 7800 XT
    {"gfx1102", {32, 2655, 288}},  // RX 7600
    {"gfx1200", {32, 3130, 320}},  // RX 9060 XT
    {"gfx1201", {64, 2970, 640}}}; // RX 9070 XT
constexpr GpuModel kOtherProduct{64, 1500, 500};

/// Keeps the time of an empty launch from being zero.
constexpr double kLaunchNanoseconds = 2000;

} // namespace

GpuModel gpuModelOf(const Processor& processor) {
  for (const auto& [name, model] : kProducts)
    if (name == processor.name)
      return model;
  return kOtherProduct;
}

/// The busiest compute unit sets the time, by whichever it runs out of first.
uint64_t modelNanoseconds(const emulator::Kernel& kernel, const Subtarget& target,
                          const Profiler& profiler) {
  const GpuModel gpu = gpuModelOf(*target.processor);
  const uint64_t groups = std::max<uint64_t>(profiler.groups(), 1);
  const uint64_t wavesInGroup = std::max<uint64_t>(profiler.waves() / groups, 1);
  const uint64_t simds = simdsInUnit(target);
  KernelMetadata launched = kernel.metadata;
  launched.maximumGroupSize = wavesInGroup * launched.waveSize;
  launched.resources.ldsBytes = profiler.ldsBytes();
  const uint64_t wavesOnSimd = std::max(occupancyOf(launched, target).waves, 1U);

  const uint64_t groupsOnUnit = divideRoundingUp(groups, gpu.computeUnits);
  const uint64_t wavesThroughSimd = divideRoundingUp(groupsOnUnit * wavesInGroup, simds);
  const auto ofWave = [&](uint64_t sum) {
    return static_cast<double>(sum) / static_cast<double>(groups * wavesInGroup);
  };
  const auto ofUnit = [&](uint64_t sum) { return ofWave(sum * groupsOnUnit * wavesInGroup); };
  const Cost cost = profiler.total();
  const uint64_t issue = profiler.timer().cycles()[static_cast<size_t>(emulator::Cause::Issue)];
  const uint64_t latency = cost.cycles + cost.bankConflicts + cost.segments;
  const double cycles =
      std::max({ofWave(latency * divideRoundingUp(wavesThroughSimd, wavesOnSimd)),
                ofWave(issue * wavesThroughSimd), ofUnit(cost.ldsCycles), ofUnit(cost.segments)});
  const double fromMemory =
      static_cast<double>(profiler.distinctSegments() * kSegmentBytes) / gpu.gigabytesPerSecond;
  return std::llround(kLaunchNanoseconds + std::max(cycles * 1000 / gpu.megahertz, fromMemory));
}

} // namespace swell::runtime
