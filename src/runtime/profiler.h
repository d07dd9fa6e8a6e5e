// Watches one launch, and charges what each instruction costs to its address.
#pragma once

#include "emulator/timer.h"
#include "runtime/access_cost.h"
#include "runtime/cost.h"

#include <unordered_map>

namespace swell::runtime {

class Profiler : public emulator::Monitor {
public:
  void groupStarted(emulator::WorkGroup& group) override;
  void groupEnded(emulator::WorkGroup& group) override;
  void before(emulator::Wave& wave, const emulator::Step& step) override;
  void after(emulator::Wave& wave, const emulator::Step& step) override;
  void access(emulator::Wave& wave, const emulator::Access& access) override;

  const std::unordered_map<uint64_t, Cost>& costs() const { return costs_; }
  Cost total() const;
  const emulator::Timer& timer() const { return timer_; }
  uint64_t groups() const { return groups_; }
  uint64_t waves() const { return waves_; }
  /// Those of global memory that any lane touched.
  uint64_t distinctSegments() const;
  /// Of each work-group, with the dynamic part.
  uint32_t ldsBytes() const { return ldsBytes_; }

private:
  void addToFootprint();

  emulator::Timer timer_;
  std::unordered_map<uint64_t, Cost> costs_;
  /// A bit for each segment that has been touched, by its number over 64.
  std::unordered_map<uint64_t, uint64_t> footprint_;
  uint64_t groups_ = 0;
  uint64_t waves_ = 0;
  uint32_t ldsBytes_ = 0;
  /// The timer's cycles that have been charged: all of them, and those at barriers.
  uint64_t charged_ = 0;
  uint64_t chargedToBarriers_ = 0;
  // Of the instruction that is running.
  std::vector<LaneAccess> lds_;
  std::vector<LaneAccess> global_;
  LdsUse ldsUse_ = LdsUse::Load;
};

} // namespace swell::runtime
