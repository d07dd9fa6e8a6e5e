// The counts of banks are from the chapter "Data Share Operations" of each manual. The manuals do
// not say which lanes share a phase; that is from published measurements of MI300X, MI350X, W7900
// and RX 9070 XT, and older processors are taken to be like their successors.
#include "runtime/access_cost.h"

#include "support/bits.h"

#include <algorithm>
#include <array>

namespace swell::runtime {
namespace {

constexpr unsigned kBankBytes = 4;
constexpr unsigned kMostBanks = 64;
constexpr unsigned kWidestLdsAccess = 4;
constexpr unsigned kMostLanes = 64;

/// A work-group processor of RDNA has 64, but each pair of SIMDs reaches 32 in a cycle.
unsigned bankCountOf(const Subtarget& target) {
  return target.has(Feature::Gfx950Insts) ? kMostBanks : kMostBanks / 2;
}

/// A phase has as many lanes as could each use banks of their own. They are neighbours, except in
/// 128-bit loads before GFX12.
unsigned phaseOf(unsigned lane, unsigned dwords, LdsUse use, const Subtarget& target) {
  const unsigned banks = bankCountOf(target);
  if (dwords != kWidestLdsAccess || use != LdsUse::Load || target.atLeast(Generation::Gfx12))
    return lane / (banks / std::min(std::bit_ceil(dwords), kWidestLdsAccess));
  const unsigned half = lane / 32;
  const unsigned quad = lane % 32 / 4;
  // Lanes 0-3 go with 20-23, and with 64 banks also with 12-15 and 24-27.
  if (banks == kMostBanks)
    return 2 * half + std::popcount(quad) % 2;
  return 4 * half + (quad < 4 ? quad : quad ^ 5);
}

} // namespace

BankCost bankCostOf(std::span<const LaneAccess> accesses, LdsUse use, const Subtarget& target) {
  constexpr unsigned kPhasesOfOneAddress = 8;
  // The phase, then the address in dwords.
  std::array<uint64_t, size_t{2} * kMostLanes*(kWidestLdsAccess + 1)> requests;
  size_t count = 0;
  unsigned turn = 0;
  for (const LaneAccess& access : accesses) {
    turn = &access != accesses.data() && (&access)[-1].lane == access.lane ? turn + 1 : 0;
    const uint64_t phase =
        turn * kPhasesOfOneAddress +
        phaseOf(access.lane, divideRoundingUp(access.size, kBankBytes), use, target);
    const uint64_t end = divideRoundingUp(access.address + access.size, kBankBytes);
    for (uint64_t dword = access.address / kBankBytes; dword < end && count < requests.size();
         ++dword)
      requests[count++] = phase << 32 | dword;
  }
  std::sort(requests.begin(), requests.begin() + count);

  const unsigned banks = bankCountOf(target);
  BankCost cost;
  for (size_t next = 0; next < count;) {
    std::array<uint8_t, kMostBanks> depths{};
    unsigned deepest = 0;
    const size_t first = next;
    for (; next < count && requests[next] >> 32 == requests[first] >> 32; ++next) {
      // Lanes share one access of a dword, but atomics take turns.
      if (use == LdsUse::Atomic || next == first || requests[next] != requests[next - 1])
        deepest = std::max<unsigned>(deepest, ++depths[requests[next] & (banks - 1)]);
    }
    cost.cycles += deepest;
    cost.conflicts += deepest - 1;
  }
  return cost;
}

SegmentCost segmentCostOf(std::span<LaneAccess> accesses) {
  std::ranges::sort(accesses, {}, &LaneAccess::address);
  uint64_t bytes = 0;
  uint64_t reached = 0;
  SegmentCost cost;
  for (const LaneAccess& access : accesses) {
    const uint64_t start = std::max(access.address, reached);
    const uint64_t end = access.address + access.size;
    if (end <= start)
      continue;
    bytes += end - start;
    cost.segments += divideRoundingUp(end, kSegmentBytes) -
                     std::max(start / kSegmentBytes, divideRoundingUp(reached, kSegmentBytes));
    reached = end;
  }
  // Consecutive bytes that are not aligned touch one more.
  cost.isUncoalesced = cost.segments > divideRoundingUp(bytes, kSegmentBytes) + 1;
  return cost;
}

} // namespace swell::runtime
