// What `sched.barrier`, `sched.group.barrier` and `iglp.opt` ask of the scheduler.
#pragma once

#include "mir/function.h"

namespace swell {

/// The bits of a hint's mask that name the instruction. One with side effects has none.
uint16_t hintKindsOf(const Inst& inst);

inline bool namesGroups(const Inst& inst) {
  return inst.opcode == Opcode::SCHED_GROUP_BARRIER || inst.opcode == Opcode::IGLP_OPT;
}

/// The orders of kinds that a run's hints ask for: so many of one, then so many of another. The
/// group barriers of one ID make one pipeline, of the instructions before the last of them.
class GroupPattern {
public:
  enum class Claim : uint8_t { Wanted, None, Early };

  void read(const Function& function, std::span<const InstId> insts);
  bool isActive() const { return !pipelines_.empty(); }
  Claim claimOf(uint32_t node) const;
  /// In each pipeline, counts an instruction in the first group that has room for it.
  void place(uint32_t node);

private:
  struct Group {
    uint16_t mask;
    uint32_t size;
  };
  struct Pipeline {
    uint32_t id = 0;
    uint32_t end = 0; ///< The nodes from here on are not its own.
    std::vector<Group> groups;
    size_t next = 0;
    uint16_t named = 0;
    std::array<uint32_t, 16> unplaced{}; ///< For each bit of a mask.

    void skipFinishedGroups();
  };
  void addStrategy(uint32_t strategy);
  void dropFinishedPipelines();

  std::vector<Pipeline> pipelines_;
  std::vector<uint16_t> kinds_;
};

} // namespace swell
