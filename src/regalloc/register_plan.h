// Chooses a function's vector registers ahead of the assigner's walk, hottest loop first.
//
// The walk sees only as far as the next instruction, so in a nearly full file it scatters the wide
// tuples of a matrix loop, and then copies them in each iteration. The plan packs whole bundles,
// and so also decides what lives in AGPRs and what is left to be spilled. It is advice: the
// assignment is right whether or not it follows it.
#pragma once

#include "regalloc/bundles.h"

namespace swell {

class RegisterPlan {
public:
  /// The `costly` registers must be saved before they are used. `peak` is the most units that are
  /// live at once. If it `isFinal`, there are no registers beyond the `usable` ones to turn to.
  RegisterPlan(Bundles bundles, size_t unitCount, RegisterSet usable, RegisterSet costly,
               uint32_t peak, bool isFinal);

  /// These give RegisterSet::kNone where there is no plan.
  unsigned placeOf(Unit unit) const { return places_[unit]; }
  unsigned placeOf(std::span<const Unit> tuple) const;
  /// Where an operand is put together.
  unsigned placeOf(const Access& use) const;

  /// Those of `among` that the plan has no use for in that stretch.
  RegisterSet idleDuring(Segment segment, RegisterSet among) const;
  const Bundles& bundles() const { return bundles_; }

private:
  static constexpr unsigned kChunkPoints = 64;
  struct Chunk {
    /// For each register, a bit for each point at which it is taken.
    std::array<uint64_t, RegisterSet::kSize> taken{};
    RegisterSet full; ///< Those that are taken at every point.
  };

  uint32_t lengthOf(Unit name) const;
  std::vector<Unit> turnAway(std::vector<Unit>& names, unsigned capacity,
                             float Bundle::* worth) const;
  std::vector<Unit> pack(std::span<const Unit> names, RegisterSet registers, unsigned attempts);
  std::vector<Unit> packOrMakeRoom(std::vector<Unit> names, RegisterSet registers);
  void clear(RegisterSet registers);
  bool place(Unit name, RegisterSet registers);
  void settle(Unit name, unsigned start);
  RegisterSet clobberedDuring(const Segments& segments) const;
  bool isIdle(unsigned r, Segment segment) const;
  void take(unsigned r, Segment segment);
  unsigned registerOf(Bundles::Member member) const;

  Bundles bundles_;
  RegisterSet costly_;
  std::vector<Chunk> chunks_;
  RegisterSet everClobbered_;
  IndexedVector<Unit, uint16_t> starts_; ///< By a bundle's name.
  IndexedVector<Unit, uint16_t> places_;
  std::vector<std::pair<const Operand*, uint16_t>> assemblies_; ///< Sorted.
};

} // namespace swell
