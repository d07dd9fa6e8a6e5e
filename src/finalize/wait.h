// A wait for the hardware's counters, and the instructions that spell it on each generation.
#pragma once

#include "mir/builder.h"

#include <array>

namespace swell {

/// Before GFX12, `Loads` is vmcnt and counts samples too, and `Lds` is lgkmcnt and counts scalar
/// loads and messages too. Before GFX10, `Loads` also counts stores.
enum Counter : uint8_t { Loads, Lds, Samples, Scalars, Exports, CounterCount };
constexpr Counter kCounters[] = {Loads, Lds, Samples, Scalars, Exports};

constexpr unsigned kNoWait = 63;

/// The largest count that can be waited for. Waiting for it does nothing.
unsigned largestCount(Counter counter, const Subtarget& target);

struct alignas(8) Wait {
  std::array<uint8_t, CounterCount> counts{kNoWait, kNoWait, kNoWait, kNoWait, kNoWait};
  uint8_t stores = kNoWait;
  uint8_t rays = kNoWait; ///< GFX12's bvhcnt, which nothing here adds to.
  uint8_t unused = 0;

  bool operator==(const Wait& other) const {
    return std::bit_cast<uint64_t>(*this) == std::bit_cast<uint64_t>(other);
  }
  void need(Counter counter, unsigned count) {
    counts[counter] = count < counts[counter] ? count : counts[counter];
  }
  void needStores(const Subtarget& target);
  void add(const Wait& other);
};

/// What an instruction waits for, if it is one that can be merged with others.
std::optional<Wait> readWait(const Inst& inst, const Subtarget& target);
/// A soft wait may be dropped where there is nothing to wait for.
bool isSoftWait(Opcode opcode);
void emitWait(Builder& builder, const Wait& wait, bool isSoft = false);

} // namespace swell
