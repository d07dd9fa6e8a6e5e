// Finds two accesses to one byte, one of them a store, that nothing puts in order. Barriers order
// the waves of a group. Machine code does not say which atomics synchronise, so any may.
#pragma once

#include "emulator/lane_access.h"
#include "emulator/monitor.h"

#include <functional>
#include <unordered_map>

namespace swell::emulator {

struct Race {
  struct Side {
    uint64_t instruction = 0;
    uint64_t group = 0;
    unsigned wave = 0;
    unsigned lane = 0;
    bool stores = false;
  };

  Space space = Space::Lds;
  uint64_t address = 0;
  Side earlier;
  Side later;

  bool isWithinWave() const { return earlier.group == later.group && earlier.wave == later.wave; }
};

class RaceDetector : public Monitor {
public:
  using Handler = std::function<void(const Race&)>;
  using Filter = std::function<bool(uint64_t address)>;

  /// Watches LDS, and the global addresses that `watchesGlobal` accepts. The lanes of a wave run in
  /// step, and programs count on that in LDS; in global memory they race like any others.
  explicit RaceDetector(Handler handler, Filter watchesGlobal = {})
      : handler_(std::move(handler)), watchesGlobal_(std::move(watchesGlobal)) {}

  void groupEnded(WorkGroup& group) override;
  void access(Wave& wave, const Access& access) override;

private:
  struct Touch {
    uint64_t instruction = 0; ///< Zero if there has been none.
    uint32_t group = 0;
    uint32_t barriers = 0;
    /// The atomics that the launch had done.
    uint32_t atomics = 0;
    uint8_t wave = 0;
    uint8_t lane = 0;
    bool isAtomic = false;
  };
  /// The last store that changed it and the last that did not, and the last loads of two different
  /// work-items.
  struct History {
    Touch store;
    Touch silentStore;
    std::array<Touch, 2> loads;
  };
  static constexpr unsigned kLineBytes = 64;
  using Lines = std::unordered_map<uint64_t, std::array<History, kLineBytes>>;
  /// When a wave last did an atomic, on a clock that counts all of them.
  using Clocks = std::unordered_map<uint64_t, uint32_t>;

  bool conflicts(const Touch& earlier, const Touch& later, const Wave& wave, Space space) const;

  Handler handler_;
  Filter watchesGlobal_;
  Lines global_;
  std::unordered_map<uint64_t, Lines> lds_;
  Clocks waveClocks_;
  Clocks groupClocks_;
  uint32_t clock_ = 0;
};

/// "a store by wave 1, lane 3", with the group if `namesGroup`.
std::string describe(const Race::Side& side, bool namesGroup);

/// A handler that ends the launch at a race on LDS.
[[noreturn]] void faultAtRace(const Race& race);

} // namespace swell::emulator
