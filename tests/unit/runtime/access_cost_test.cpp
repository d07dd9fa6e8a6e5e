// Bank conflicts and coalescing, for patterns whose cost is well known.
#include "runtime/access_cost.h"

#include <gtest/gtest.h>

namespace swell::runtime {
namespace {

std::vector<LaneAccess> strided(unsigned lanes, uint16_t size, unsigned stride,
                                uint64_t start = 0) {
  std::vector<LaneAccess> accesses;
  for (uint8_t lane = 0; lane < lanes; ++lane)
    accesses.push_back({start + uint64_t{lane} * stride, size, lane});
  return accesses;
}

unsigned conflicts(const char* cpu, const std::vector<LaneAccess>& accesses,
                   LdsUse use = LdsUse::Load) {
  return bankCostOf(accesses, use, Subtarget(findProcessor(cpu))).conflicts;
}

TEST(Banks, ConsecutiveAccessesNeverConflict) {
  for (const char* cpu : {"gfx803", "gfx942", "gfx950", "gfx1100", "gfx1201"})
    for (const uint16_t size : {1, 2, 4, 8, 16})
      for (const LdsUse use : {LdsUse::Load, LdsUse::Store})
        EXPECT_EQ(conflicts(cpu, strided(64, size, size), use), 0U) << cpu << ' ' << size;
}

TEST(Banks, StridesConflictByTheNumberOfBanks) {
  EXPECT_EQ(conflicts("gfx1100", strided(32, 4, 8)), 1U);
  EXPECT_EQ(conflicts("gfx1100", strided(32, 4, 128)), 31U);
  EXPECT_EQ(conflicts("gfx1100", strided(32, 4, 132)), 0U);
  EXPECT_EQ(conflicts("gfx942", strided(64, 4, 128)), 2 * 31U);
  EXPECT_EQ(conflicts("gfx950", strided(64, 4, 128)), 31U);
  EXPECT_EQ(conflicts("gfx950", strided(64, 4, 256)), 63U);
}

TEST(Banks, OneAddressIsBroadcastExceptToAtomics) {
  EXPECT_EQ(conflicts("gfx1100", strided(32, 4, 0)), 0U);
  EXPECT_EQ(conflicts("gfx1100", strided(32, 4, 0), LdsUse::Atomic), 31U);
}

TEST(Banks, WideLoadsHaveTheMeasuredPhases) {
  const auto sharesWithLaneZero = [](const char* cpu, LdsUse use) {
    std::vector<unsigned> quads;
    for (uint8_t lane = 4; lane < 64; lane += 4)
      if (conflicts(cpu, {{0, 16, 0}, {1024, 16, lane}}, use) != 0)
        quads.push_back(lane);
    return quads;
  };
  EXPECT_EQ(sharesWithLaneZero("gfx942", LdsUse::Load), (std::vector<unsigned>{20}));
  EXPECT_EQ(sharesWithLaneZero("gfx942", LdsUse::Store), (std::vector<unsigned>{4}));
  EXPECT_EQ(sharesWithLaneZero("gfx950", LdsUse::Load), (std::vector<unsigned>{12, 20, 24}));
  EXPECT_EQ(sharesWithLaneZero("gfx1100", LdsUse::Load), (std::vector<unsigned>{20}));
  EXPECT_EQ(sharesWithLaneZero("gfx1201", LdsUse::Load), (std::vector<unsigned>{4}));
}

TEST(Banks, TheTwoAddressesOfALaneTakeTurns) {
  EXPECT_EQ(conflicts("gfx1100", {{0, 4, 0}, {128, 4, 0}, {4, 4, 1}, {256, 4, 1}}), 1U);
}

TEST(Segments, CountWhatIsTouched) {
  const auto costOf = [](std::vector<LaneAccess> accesses) {
    const SegmentCost cost = segmentCostOf(accesses);
    return std::pair(cost.segments, cost.isUncoalesced);
  };
  EXPECT_EQ(costOf(strided(64, 4, 4)), std::pair(4U, false));
  EXPECT_EQ(costOf(strided(64, 4, 4, 4)), std::pair(5U, false));
  EXPECT_EQ(costOf(strided(64, 4, 0, 60)), std::pair(1U, false));
  EXPECT_EQ(costOf(strided(64, 4, 8)), std::pair(8U, true));
  EXPECT_EQ(costOf(strided(32, 16, 4096, 56)), std::pair(64U, true));
  EXPECT_EQ(costOf({{64, 4, 0}, {0, 4, 1}, {68, 4, 2}}), std::pair(2U, false));
}

} // namespace
} // namespace swell::runtime
