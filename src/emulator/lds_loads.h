// Loads that go straight to LDS. Each reads its source when it is issued, and writes LDS as late as
// the wave's counters allow, so no timing can hide a missing wait.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

namespace swell::emulator {

struct Wave;

/// One lane's data, on its way.
struct LdsLoad {
  std::array<uint32_t, 4> data;
  uint32_t address;
  uint8_t size;
  uint8_t lane;
  uint64_t ticket;
  uint64_t instruction;
};

/// Those of one work-group.
class LdsLoads {
public:
  bool empty() const { return count_ == 0; }

  /// The instruction must be issued to the wave's counters first.
  void start(Wave& wave, unsigned lane, uint32_t address, unsigned size,
             const std::array<uint32_t, 4>& data);
  /// Writes the data of the wave's loads, up to the one with that ticket.
  void deliver(Wave& wave, uint64_t lastTicket);
  /// If not, checkRead() would pass.
  bool isAwaited(uint64_t address, unsigned size) const {
    uint16_t count = 0;
    for (uint64_t dword = address / 4; 4 * dword < address + size && dword < awaited_.size();
         ++dword)
      count |= awaited_[dword];
    return count != 0;
  }
  /// Faults if a load to one of these bytes has not arrived.
  void checkRead(const Wave& wave, std::optional<unsigned> lane, uint64_t address,
                 unsigned size) const;

private:
  void tally(const LdsLoad& load, int change);

  /// Oldest first, for each wave.
  std::vector<std::deque<LdsLoad>> queues_;
  /// How many loads are bound for each dword.
  std::vector<uint16_t> awaited_;
  size_t count_ = 0;
};

} // namespace swell::emulator
