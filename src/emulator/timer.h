// A simple model of the time that each wave takes when it has a SIMD to itself: issue cost, memory
// latency, waits, and the stalls of dependent ALU instructions. docs/emulator.md gives its figures.
#pragma once

#include "emulator/monitor.h"
#include "emulator/wave.h"

#include <numeric>
#include <unordered_map>

namespace swell::emulator {

/// What a wave spends a cycle on.
enum class Cause : uint8_t { Issue, Memory, Dependency, Undeclared, Branch, Barrier };
constexpr size_t kCauseCount = 6;

class Timer : public Monitor {
public:
  void groupStarted(WorkGroup& group) override;
  void groupEnded(WorkGroup& group) override;
  void before(Wave& wave, const Step& step) override;
  void after(Wave& wave, const Step& step) override;
  bool watchesAccesses() const override { return false; }

  /// Summed over the waves.
  const std::array<uint64_t, kCauseCount>& cycles() const { return cycles_; }
  uint64_t total() const { return std::accumulate(cycles_.begin(), cycles_.end(), uint64_t{0}); }

private:
  /// When the operations on one of the wave's counters finish.
  struct Counter {
    /// By ticket. It is longer than any counter counts.
    std::array<uint64_t, 128> ordered{};
    uint64_t unordered = 0;
    uint64_t issued = 0;
    uint64_t emptied = 0;
  };

  struct Clock {
    uint64_t now = 0;
    /// When the ALU result in each register can be used.
    std::array<uint64_t, kRegisterCount> ready{};
    /// The same for the latest instructions of each kind, newest first.
    std::array<uint64_t, 4> vector{};
    std::array<uint64_t, 3> transcendental{};
    uint64_t scalar = 0;
    uint64_t anyVector = 0;
    uint64_t vectorToScalar = 0;
    /// When the unit that works beside the VALU, for transcendentals or MFMA, takes its next.
    uint64_t sideUnit = 0;
    /// What the last s_delay_alu asked for: four bits for each instruction to come, and its other
    /// dependency if both are for the next.
    uint32_t delays = 0;
    uint8_t secondDelay = 0;
    std::array<Counter, kQueueCount> counters;
    uint64_t barriersPassed = 0;
  };

  struct Group {
    std::vector<Clock> clocks;
    /// The latest arrival at the even barriers, and at the odd.
    std::array<uint64_t, 2> arrivals{};
  };

  Group& groupOf(const Wave& wave);
  void waitUntil(Clock& clock, uint64_t time, Cause cause);
  void applyDelays(Clock& clock);
  void issueAlu(Clock& clock, const Wave& wave, const Step& step);
  void issueControl(Clock& clock, const Wave& wave, const Step& step);
  void followCounters(Clock& clock, const Wave& wave, const Step& step);

  std::unordered_map<const WorkGroup*, Group> groups_;
  const WorkGroup* lastKey_ = nullptr;
  Group* last_ = nullptr;
  std::array<uint64_t, kCauseCount> cycles_{};
};

} // namespace swell::emulator
