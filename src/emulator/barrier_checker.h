// Finds a barrier that part of a work-group misses. The hardware lets that pass: it counts waves
// and not lanes, takes any barrier for any other, and does not wait for waves that have ended.
#pragma once

#include "emulator/monitor.h"

#include <unordered_map>
#include <vector>

namespace swell::emulator {

class BarrierChecker : public Monitor {
public:
  void groupStarted(WorkGroup& group) override;
  void groupEnded(WorkGroup& group) override;
  void after(Wave& wave, const Step& step) override;
  bool watchesAccesses() const override { return false; }

private:
  struct Group {
    /// By wave: the lanes that it started with, and the barriers that it had reached.
    std::vector<uint64_t> lanes;
    std::vector<uint64_t> counted;
    /// The first arrival at the latest barrier.
    uint64_t barriers = 0;
    uint64_t instruction = 0;
    unsigned wave = 0;
  };

  std::unordered_map<const WorkGroup*, Group> groups_;
};

} // namespace swell::emulator
