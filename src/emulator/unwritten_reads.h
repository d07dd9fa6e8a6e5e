// Finds where a kernel depends on registers, LDS or scratch that nothing wrote. Compilers copy and
// mask such values freely, so a read alone says nothing. Instead each wave has a twin that starts
// with zeros for junk, and it is a fault if the two branch, address or store differently.
#pragma once

#include "emulator/lane_access.h"
#include "emulator/monitor.h"

#include <memory>
#include <unordered_map>

namespace swell::emulator {

class UnwrittenReadDetector : public Monitor {
public:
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
    uint32_t place = 0;
  };

  struct Event {
    Place place;
    unsigned size;
    bool stores;
    std::array<uint8_t, 16> data;
  };

  /// Copies each region when the twins first touch it, which is before any wave has changed it.
  struct CopiedMemory : Memory {
    Region* mapOnDemand(uint64_t address) override;

    Memory* original = nullptr;
  };

  struct Twins {
    WorkGroup group;
    /// By wave and register; and by the key of a dword of LDS or scratch.
    std::vector<std::array<Origin, kRegisterCount>> registers;
    std::unordered_map<uint64_t, Origin> dwords;
  };

  static bool differs(Wave& wave, Wave& twin, unsigned number, uint64_t lanes);
  Origin originOfSources(Wave& wave, Twins& twins, const Step& step) const;
  void compareAccesses(const Wave& wave, Twins& twins);
  [[noreturn]] void report(std::string_view what, std::optional<unsigned> lane = {}) const;

  CopiedMemory memory_;
  std::unique_ptr<Device> device_;
  Monitor* self_ = this;
  std::unordered_map<const WorkGroup*, Twins> twins_;
  /// Of the instruction in hand: the wave's accesses, its twin's, and why they might differ.
  std::array<std::vector<Event>, 2> events_;
  Origin origin_;
};

} // namespace swell::emulator
