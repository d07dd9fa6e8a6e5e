// Lists the dwords that differ, then strikes out those that a rerun shows to be free to differ.
#include "diff/judge.h"

#include "diff/conversion_poison.h"
#include "diff/float_noise.h"
#include "emulator/race_detector.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace swell::diff {
namespace {

using namespace emulator;

/// A tie that decides a branch goes each way about half the time, so this many reruns leave few
/// unseen. They stop once nothing is left to explain.
constexpr unsigned kNoisyRuns = 40;
constexpr unsigned kJunkRuns = 3;
/// How much further apart the builds may be than the noise moved either.
constexpr double kMargin = 4;

/// The ways to read part of the qword that holds a dword, whose type nothing says.
enum class Reading : uint8_t { Single, Double, LowHalf, HighHalf, Integer };
constexpr size_t kReadingCount = 5;

double read(uint64_t qword, uint64_t address, Reading reading) {
  const auto dword = static_cast<uint32_t>(qword >> (address % 8 * 8));
  switch (reading) {
  case Reading::Single:
    return std::bit_cast<float>(dword);
  case Reading::Double:
    return std::bit_cast<double>(qword);
  case Reading::LowHalf:
    return halfToDouble(dword);
  case Reading::HighHalf:
    return halfToDouble(dword >> 16);
  default:
    return static_cast<int32_t>(dword);
  }
}

double distance(double first, double second) {
  if (first == second || (std::isnan(first) && std::isnan(second)))
    return 0;
  return std::isfinite(first - second) ? std::abs(first - second) : HUGE_VAL;
}

struct Difference {
  uint64_t address;
  /// The qword in each build.
  std::array<uint64_t, 2> values;
  /// The furthest that noise has moved each reading.
  std::array<double, kReadingCount> spreads{};
  bool hasMoved = false;
  bool mayBeHalves = false;

  void widen(uint64_t plain, uint64_t noisy, bool readsHalves, bool readsDoubles) {
    const uint64_t mask = readsDoubles ? UINT64_MAX : uint64_t{UINT32_MAX} << (address % 8 * 8);
    mayBeHalves |= readsHalves;
    hasMoved |= ((noisy ^ plain) & mask) != 0;
    for (size_t index = 0; index < kReadingCount; ++index) {
      const auto reading = static_cast<Reading>(index);
      const bool isHalf = reading == Reading::LowHalf || reading == Reading::HighHalf;
      if ((isHalf && !readsHalves) || (reading == Reading::Double && !readsDoubles))
        continue;
      // The integer reading of a float that changed sign would excuse anything.
      const double moved = distance(read(noisy, address, reading), read(plain, address, reading));
      if (reading != Reading::Integer || moved <= UINT16_MAX)
        spreads[index] = std::max(spreads[index], moved);
    }
  }

  bool isWithin(Reading reading) const {
    return distance(read(values[0], address, reading), read(values[1], address, reading)) <=
           kMargin * spreads[static_cast<size_t>(reading)];
  }
  bool isWithinSpread() const {
    using enum Reading;
    return hasMoved && (isWithin(Single) || isWithin(Integer) ||
                        (mayBeHalves && isWithin(LowHalf) && isWithin(HighHalf)) ||
                        (spreads[static_cast<size_t>(Double)] != 0 && isWithin(Double)));
  }
};

/// Which float types a run computes with.
class FloatTypes : public Monitor {
public:
  void after(Wave&, const Step& step) override {
    hasHalves |= step.operation.result == LaneType::Half || step.conversion.count > 1 ||
                 step.operation.sources[0] == LaneType::Half ||
                 info(step.opcode).base == Opcode::V_CVT_PKRTZ_F16_F32_e64;
    hasDoubles |= step.operation.result == LaneType::Double;
  }

  bool hasHalves = false;
  bool hasDoubles = false;
};

class LastWriter : public Monitor {
public:
  explicit LastWriter(uint64_t address) : address_(address) {}

  void access(Wave& wave, const Access& access) override {
    const Place& place = access.place;
    if (access.stores && place.space == Space::Global && place.address < address_ + 4 &&
        address_ < place.address + access.size)
      side = {wave.address, wave.group->index, wave.index, place.lane.value_or(0), true};
  }

  std::optional<Race::Side> side;

private:
  uint64_t address_;
};

RunOptions rerunOf(const Outcome& outcome, std::vector<Monitor*> monitors, uint32_t junk = 0) {
  constexpr uint64_t kSlack = 10'000;
  return {2 * outcome.instructions + kSlack, junk, std::move(monitors)};
}

void forEachRace(Build& build, const Input& input, const Outcome& outcome,
                 RaceDetector::Handler handler) {
  RaceDetector detector(
      std::move(handler), RaceDetector::Lanes::InGlobalMemory,
      [&](uint64_t address) { return outcome.pages.contains(address / kPageSize * kPageSize); });
  build.run(input, rerunOf(outcome, {&detector}));
}

class Judge {
public:
  Judge(const Input& input, const Latitude& latitude, const std::array<Side, 2>& sides)
      : input_(input), latitude_(latitude), builds_{sides[0].build, sides[1].build},
        own_{sides[0].own, sides[1].own}, outcomes_{sides[0].compared, sides[1].compared} {}

  Judgement run() {
    listDifferences();
    constexpr unsigned kFirstRuns = 4;
    excuseRounding(0, kFirstRuns);
    excuseUndefinedElements();
    excuseRaces();
    excuseJunk();
    excuseSignallingNans();
    excuseRounding(kFirstRuns, kNoisyRuns);
    excusePoison();
    if (!open_.empty())
      result_.address = open_.front().address;
    result_.differences = open_.size();
    compareVariables();
    return result_;
  }

private:
  uint64_t qword(const Outcome& outcome, uint64_t address) const {
    return joinDwords(outcome.word(input_, address / 8 * 8),
                      outcome.word(input_, address / 8 * 8 + 4));
  }

  void listDifferences() {
    std::map<uint64_t, std::bitset<kPageSize / 4>> stored;
    for (const Outcome* outcome : outcomes_)
      for (const auto& [start, page] : outcome->pages)
        stored[start] |= page.isStored;
    for (const auto& [start, words] : stored) {
      for (uint64_t address = start; address < start + kPageSize; address += 4) {
        if (!words[(address - start) / 4])
          continue;
        if (outcomes_[0]->word(input_, address) == outcomes_[1]->word(input_, address))
          ++result_.tally.same;
        else
          open_.push_back(
              {address, {qword(*outcomes_[0], address), qword(*outcomes_[1], address)}});
      }
    }
  }

  void excuseRounding(unsigned firstRun, unsigned endRun) {
    for (unsigned run = firstRun; run < endRun && !open_.empty(); ++run) {
      const size_t side = run % 2;
      FloatNoise noise(latitude_.freedoms, mix(run), Poison::Kept);
      const Outcome noisy = builds_[side]->run(input_, rerunOf(*own_[side], {&noise, &types_}));
      if (!noisy.fault.empty())
        continue;
      for (Difference& difference : open_)
        difference.widen(qword(*own_[side], difference.address), qword(noisy, difference.address),
                         types_.hasHalves, types_.hasDoubles);
      result_.tally.withinFloatFreedom +=
          std::erase_if(open_, std::mem_fn(&Difference::isWithinSpread));
    }
  }

  template <class Test>
  void excuseIf(Excuse excuse, Test test) {
    if (const size_t count = std::erase_if(open_, test); count != 0) {
      result_.tally.undefined += count;
      result_.tally.excuses.set(excuse);
    }
  }

  void excuseUndefinedElements() {
    excuseIf(Excuse::UndefinedElement, [&](const Difference& difference) {
      return hasLane(latitude_.undefinedDwords, difference.address / 4 % 16);
    });
  }

  /// Waves take their turns alike in both builds, so only the lanes of one wave can swap places,
  /// unless a wave may have used up its turn.
  void excuseRaces() {
    if (open_.empty())
      return;
    std::set<uint64_t> contested;
    bool readsRacedValue = false;
    forEachRace(*builds_[0], input_, *own_[0], [&](const Race& race) {
      if (!race.isWithinWave() && !own_[0]->usedUpTurn && !own_[1]->usedUpTurn)
        return;
      contested.insert(race.address / 4 * 4);
      readsRacedValue |= !race.earlier.stores || !race.later.stores;
    });
    excuseIf(Excuse::Race, [&](const Difference& difference) {
      return readsRacedValue || contested.contains(difference.address);
    });
    // Dwords that agreed by luck say nothing either.
    if (readsRacedValue)
      result_.tally = {.undefined = result_.tally.undefined + result_.tally.compared(),
                       .excuses = result_.tally.excuses};
  }

  /// If the rerun faults, the change reached an address or a loop's bound, and so anything.
  void excuseChanged(Excuse excuse, const Outcome& rerun, const Outcome& original) {
    excuseIf(excuse, [&](const Difference& difference) {
      return !rerun.fault.empty() ||
             rerun.word(input_, difference.address) != original.word(input_, difference.address);
    });
  }

  void excuseJunk() {
    for (uint32_t junk = 1; junk <= kJunkRuns && !open_.empty(); ++junk)
      excuseChanged(Excuse::Unwritten, builds_[0]->run(input_, rerunOf(*own_[0], {}, junk)),
                    *own_[0]);
  }

  void excuseSignallingNans() {
    NanQuieter quieter;
    if (!open_.empty())
      excuseChanged(Excuse::SignallingNan, builds_[0]->run(input_, rerunOf(*own_[0], {&quieter})),
                    *own_[0]);
  }

  void excusePoison() {
    const Freedoms poisoning =
        latitude_.freedoms & Freedoms{Freedom::NoNans, Freedom::NoInfinities};
    for (unsigned run = 0; run < kNoisyRuns && !open_.empty(); ++run) {
      FloatNoise noise(poisoning, mix(~run),
                       run % 2 == 0 ? Poison::Replaced : Poison::ReplacedInComparisons);
      ConversionPoison conversions(latitude_, noise, mix(run));
      std::vector<Monitor*> monitors = {&noise};
      if (run % 2 == 0)
        monitors.push_back(&conversions);
      excuseChanged(Excuse::Poison, builds_[0]->run(input_, rerunOf(*own_[0], monitors)), *own_[0]);
    }
  }

  void compareVariables() {
    if (!outcomes_[0]->storedToVariable && !outcomes_[1]->storedToVariable)
      return;
    for (const auto& [name, bytes] : outcomes_[0]->variables) {
      const auto other = outcomes_[1]->variables.find(name);
      if (other == outcomes_[1]->variables.end())
        continue;
      const uint64_t words = divideRoundingUp(bytes.size(), 4);
      if (other->second == bytes)
        result_.tally.same += words;
      else if (!latitude_.freedoms.empty())
        result_.tally.undefined += words;
      else if (result_.variable.empty())
        result_.variable = name;
    }
  }

  const Input& input_;
  const Latitude& latitude_;
  std::array<Build*, 2> builds_;
  std::array<const Outcome*, 2> own_;
  std::array<const Outcome*, 2> outcomes_;
  FloatTypes types_;
  std::vector<Difference> open_;
  Judgement result_;
};

} // namespace

Tally& Tally::operator+=(const Tally& other) {
  same += other.same;
  withinFloatFreedom += other.withinFloatFreedom;
  undefined += other.undefined;
  excuses |= other.excuses;
  return *this;
}

std::string Tally::describeExcuses() const {
  std::string text;
  for (size_t index = 0; index < std::size(kExcuseNames); ++index)
    if (excuses.has(static_cast<Excuse>(index)))
      text += fmt::format("{}{}", text.empty() ? "" : " and ", kExcuseNames[index]);
  return text.empty() ? "floats in a variable" : text;
}

std::string findRace(Build& build, const Input& input, const Outcome& outcome) {
  std::optional<Race> first;
  forEachRace(build, input, outcome, [&](const Race& race) { first = first.value_or(race); });
  if (!first)
    return {};
  const auto side = [&](const Race::Side& which) {
    return fmt::format("{} at {}", describe(which, true),
                       build.object().describeCode(which.instruction));
  };
  return fmt::format("{} has {}, and {}",
                     first->space == Space::Lds ? fmt::format("LDS address {:#x}", first->address)
                                                : describeAddress(first->address),
                     side(first->earlier), side(first->later));
}

bool wavesRaceInLds(Build& build, const Input& input, const Outcome& outcome) {
  bool races = false;
  forEachRace(build, input, outcome,
              [&](const Race& race) { races |= race.space == Space::Lds && !race.isWithinWave(); });
  return races;
}

Judgement judge(const Input& input, const Latitude& latitude, const std::array<Side, 2>& sides) {
  return Judge(input, latitude, sides).run();
}

std::string describeValues(const Judgement& judgement, const Input& input, const Outcome& expected,
                           const Outcome& found, std::array<std::string_view, 2> names) {
  if (!judgement.address)
    return fmt::format("  the variable '{}' differs\n", judgement.variable);
  const auto value = [&](const Outcome& outcome) {
    const uint32_t word = outcome.word(input, *judgement.address);
    return fmt::format("{:#010x} ({})", word, std::bit_cast<float>(word));
  };
  return fmt::format(
      "  {} of {} dwords, the first at {}\n  {}: {}\n  {}: {}\n", judgement.differences,
      judgement.differences + judgement.tally.compared() + judgement.tally.undefined,
      describeAddress(*judgement.address), names[0], value(expected), names[1], value(found));
}

std::string findWriter(Build& build, const Input& input, const Outcome& outcome, uint64_t address) {
  LastWriter writer(address);
  build.run(input, rerunOf(outcome, {&writer}));
  if (!writer.side)
    return "no store";
  return fmt::format("{} at {}", describe(*writer.side, true),
                     build.describeInstruction(writer.side->instruction));
}

} // namespace swell::diff
