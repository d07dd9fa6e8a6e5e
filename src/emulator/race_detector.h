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

  /// When two lanes of one wave race. They run in step, and programs count on that.
  enum class Lanes : uint8_t {
    Never,
    /// If one instruction stores different values to one place.
    InOneStore,
    /// In global memory, like any others. A store races with atomics too, though it may be one.
    InGlobalMemory,
  };

  /// Watches LDS, and the global addresses that `watchesGlobal` accepts.
  RaceDetector(Handler handler, Lanes lanes, Filter watchesGlobal = {})
      : handler_(std::move(handler)), lanes_(lanes), watchesGlobal_(std::move(watchesGlobal)) {}

  void before(Wave& wave, const Step& step) override;
  void groupEnded(WorkGroup& group) override;
  void access(Wave& wave, const Access& access) override;

private:
  enum class Kind : uint8_t {
    None,
    Store,
    /// An atomic load of a narrow scope looks the same, as does the start of a compare-and-swap
    /// loop.
    Load,
    /// Machine code does not mark an atomic store. This one is coherent, or follows an atomic.
    MaybeAtomicStore,
    AtomicLoad,
    AtomicUpdate,
  };
  struct Touch {
    /// The low half of its address.
    uint32_t instruction = 0;
    uint32_t group = 0;
    uint32_t barriers = 0;
    /// On a clock that counts memory instructions.
    uint32_t time = 0;
    uint8_t wave = 0;
    uint8_t lane = 0;
    Kind kind = Kind::None;
  };
  /// The last store that changed it and the last that did not, and the last loads of two different
  /// work-items.
  struct History {
    Touch store;
    Touch silentStore;
    std::array<Touch, 2> loads;
  };
  static constexpr unsigned kLineBytes = 64;
  /// A line has a history for each dword, until an access takes part of one; then for each byte.
  using Lines = std::unordered_map<uint64_t, std::vector<History>>;
  /// When a wave, or a group, last did what may synchronise.
  using Clocks = std::unordered_map<uint64_t, uint32_t>;

  Kind kindOf(const Wave& wave, const Access& access) const;
  void synchronise(uint64_t group, unsigned wave, uint32_t time);
  bool mayBothBeAtomic(Kind first, Kind second) const;
  bool conflicts(const Touch& earlier, const Touch& later, const Wave& wave, Space space) const;
  void record(History& history, const Touch& touch, const Wave& wave, const Access& access,
              uint64_t address);

  Handler handler_;
  Lanes lanes_;
  Filter watchesGlobal_;
  Lines global_;
  std::unordered_map<uint64_t, Lines> lds_;
  Clocks waveClocks_;
  Clocks groupClocks_;
  uint32_t clock_ = 0;
  const Step* step_ = nullptr;
};

/// "a store by wave 1, lane 3", with the group if `namesGroup`.
std::string describe(const Race::Side& side, bool namesGroup);

/// A handler that ends the launch at a race.
[[noreturn]] void faultAtRace(const Race& race, const Memory& memory);

} // namespace swell::emulator
