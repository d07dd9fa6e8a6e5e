// Finds where a kernel depends on registers or memory that nothing wrote. Compilers copy and mask
// such values freely, so a read alone says nothing. Instead each wave has a twin that has zeros for
// junk, and it is a fault if the two branch, address or store differently.
#pragma once

#include "emulator/lane_access.h"
#include "emulator/monitor.h"

#include <memory>
#include <unordered_map>

namespace swell::emulator {

/// What a runtime fills new global memory with, for the detector. As a float, or as two 16-bit
/// ones, it is a signalling NaN, which arithmetic never gives.
constexpr uint32_t kUnwrittenDword = 0xffadfda7;

void markUnwritten(std::span<uint8_t> bytes);

class UnwrittenReadDetector : public Monitor {
public:
  explicit UnwrittenReadDetector(bool watchesGlobal) : watchesGlobal_(watchesGlobal) {}

  void groupStarted(WorkGroup& group) override;
  void groupEnded(WorkGroup& group) override;
  void before(Wave& wave, const Step& step) override;
  void after(Wave& wave, const Step& step) override;
  void access(Wave& wave, const Access& access) override;

private:
  /// The read from which a value's dependence on junk comes.
  struct Origin {
    uint64_t instruction = 0; ///< Zero if there is none.
    /// If it is empty, `place` is the number of a register.
    std::optional<Space> space;
    uint64_t place = 0;
  };

  struct Event {
    Place place;
    unsigned size;
    bool stores;
    /// As many as a scalar load brings.
    std::array<uint8_t, 64> data;
  };

  struct Twins {
    WorkGroup group;
    /// By wave and register; and by the key of a dword of LDS or scratch.
    std::vector<std::array<Origin, kRegisterCount>> registers;
    std::unordered_map<uint64_t, Origin> dwords;
  };

  static bool differs(Wave& wave, Wave& twin, unsigned number, uint64_t lanes);
  Origin originOfSources(Wave& wave, Twins& twins, const Step& step) const;
  void replayLoad(Wave& twin, const Access& access) const;
  void runTwin(Wave& wave, Wave& twin, const Step& step);
  void compareAccesses(const Wave& wave, Twins& twins);
  [[noreturn]] void report(std::string_view what, std::optional<unsigned> lane = {}) const;

  bool watchesGlobal_;
  std::unique_ptr<Device> device_;
  Monitor* self_ = this;
  std::unordered_map<const WorkGroup*, Twins> twins_;
  /// Of the instruction in hand: the wave's accesses, its twin's, and why they might differ.
  std::array<std::vector<Event>, 2> events_;
  Origin origin_;
};

} // namespace swell::emulator
