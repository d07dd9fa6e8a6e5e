// Each level of the host's vector unit gives the same bits, and so does each shortcut.
#include "emulator/float_shortcuts.h"
#include "emulator/vector_operations.h"

#include <gtest/gtest.h>
#include <random>

namespace swell::emulator {
namespace {

/// Special values of each width, ordinary floats, small integers and any bits.
uint32_t interestingDword(std::mt19937& random) {
  constexpr uint32_t kSpecials[] = {0,          1,          0x7c00,     0x7d00,     0x8000,
                                    0x00400000, 0x3f800000, 0x477ff000, 0x4f000000, 0x7f7fffff,
                                    0x7f800000, 0x7f800001, 0x7fc00001, 0x7ff00000, 0x7ff40000};
  const uint32_t bits = random();
  const uint32_t sign = bits & SingleLayout::kSign;
  switch (random() % 4) {
  case 0:
    return sign | kSpecials[bits % std::size(kSpecials)];
  case 1:
    return sign | (0x3c000000 + bits % 0x07800000);
  case 2:
    return bits >> random() % 32;
  default:
    return bits;
  }
}

TEST(HostVectors, EveryLevelGivesTheSameBits) {
  std::mt19937 random(1);
  unsigned tried = 0;
  for (unsigned number = 0; number < kOpcodeCount; ++number) {
    const auto opcode = static_cast<Opcode>(number);
    const LaneOperation operation = findVectorOperation(opcode);
    if (!operation.run || info(opcode).base != opcode)
      continue;
    ++tried;
    const bool rounds = isFloat(operation.result) && (operation.flags & kIgnoresRounding) == 0;
    for (unsigned round = 0; round < 8; ++round) {
      std::array<LaneDwords, 2 * kMaximumSources> sources;
      for (LaneDwords& source : sources)
        std::ranges::generate(source, [&] { return interestingDword(random); });
      sources[0][round] = 0;
      // One lane alone lets a shortcut hold.
      const uint32_t active =
          round % 2 == 0 ? random() | 1U << round : 1U << random() % kBlockLanes;
      const FloatMode mode{static_cast<uint32_t>(random() << 4 | round / 2 * 5), round > 5};
      const uint32_t maskIn = random();
      const auto resultsAt = [&](HostLevel level) {
        std::array<LaneDwords, 2> results{};
        const HostRounding rounding(rounds ? mode.rounding(true) : Rounding::NearestEven);
        const uint32_t mask =
            operation.run[level]({{results[0].data(), results[1].data(), active, maskIn, 0, mode,
                                   operation.outcomes, false},
                                  {sources[0].data(), sources[1].data(), sources[2].data()},
                                  {sources[3].data(), sources[4].data(), sources[5].data()}});
        return std::pair(results, mask);
      };
      for (const HostLevel level : {HostLevel::Avx2, HostLevel::Avx512})
        ASSERT_TRUE(resultsAt(std::min(level, hostLevel())) == resultsAt(HostLevel::Baseline))
            << mnemonic(opcode);
    }
  }
  EXPECT_GT(tried, 700U);
}

template <typename T>
T interestingFloat(std::mt19937& random) {
  const uint64_t low = interestingDword(random);
  if constexpr (std::is_same_v<T, float>)
    return std::bit_cast<float>(static_cast<uint32_t>(low));
  else
    return std::bit_cast<double>(joinDwords(low, interestingDword(random)));
}

/// Each takes a lane and three values.
template <typename T, class Shortcut, class Whole>
void expectShortcut(const char* name, Shortcut shortcut, Whole whole) {
  constexpr unsigned kRounds = 20'000;
  std::mt19937 random(2);
  unsigned held = 0;
  for (unsigned round = 0; round < kRounds; ++round) {
    const std::array values{interestingFloat<T>(random), interestingFloat<T>(random),
                            interestingFloat<T>(random)};
    Lane first{};
    Lane second{};
    const auto quick = static_cast<T>(shortcut(first, values[0], values[1], values[2]));
    const auto slow = static_cast<T>(whole(second, values[0], values[1], values[2]));
    if (first.isUnusual != 0)
      continue;
    ++held;
    ASSERT_TRUE(first.maskOut == second.maskOut &&
                (bitsOf(quick) == bitsOf(slow) || (std::isnan(quick) && std::isnan(slow))))
        << name << " of " << values[0] << ", " << values[1] << ", " << values[2];
  }
  EXPECT_GT(held, kRounds / 10) << name;
}

template <typename T>
void expectShortcutsOfAnyWidth() {
  expectShortcut<T>("scale", usual::divisionScale<T>, real::divisionScale<T>);
  expectShortcut<T>("fixup", usual::divisionFixup<T>, real::divisionFixup<T>);
  expectShortcut<T>(
      "mantissa", [](Lane& lane, T a, T, T) { return usual::mantissa(lane, a); },
      [](Lane&, T a, T, T) { return real::mantissa(a); });
  expectShortcut<T>(
      "exponent", [](Lane& lane, T a, T, T) { return usual::exponent(lane, a); },
      [](Lane&, T a, T, T) { return real::exponent(a); });
  const auto power = [](T b) { return static_cast<int8_t>(bitsOf(b)) * 9; };
  expectShortcut<T>(
      "ldexp", [&](Lane& lane, T a, T b, T) { return usual::scale(lane, a, power(b)); },
      [&](Lane&, T a, T b, T) { return real::scale(a, power(b)); });
}

template <auto Shortcut, auto Whole>
void expectSeries(const char* name) {
  expectShortcut<float>(
      name, [](Lane& lane, float a, float, float) { return flushed<float>(Shortcut(lane, a)); },
      [](Lane&, float a, float, float) { return flushed<float>(Whole(a)); });
}

TEST(HostVectors, AShortcutThatHoldsGivesTheSameBits) {
  expectShortcutsOfAnyWidth<float>();
  expectShortcutsOfAnyWidth<double>();
  expectSeries<usual::exponential, real::exponential>("exp");
  expectSeries<usual::logarithm, real::logarithm>("log");
  expectSeries<usual::sine, real::sine>("sin");
  expectSeries<usual::cosine, real::cosine>("cos");
}

} // namespace
} // namespace swell::emulator
