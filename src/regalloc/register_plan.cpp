#include "regalloc/register_plan.h"

#include <algorithm>
#include <cmath>

namespace swell {

constexpr unsigned kAttempts = 6;

RegisterPlan::RegisterPlan(Bundles bundles, size_t unitCount, RegisterSet usable,
                           RegisterSet costly, uint32_t peak, bool isFinal)
    : bundles_(std::move(bundles)), costly_(costly),
      chunks_(bundles_.pointCount() / kChunkPoints + 1), places_(unitCount) {
  // What has no place of its own passes through these.
  constexpr unsigned kTemporaries = 4;
  for (const Bundles::Clobber& clobber : bundles_.clobbers())
    everClobbered_ |= clobber.registers;
  std::vector<Unit> names = bundles_.names();
  starts_.resize(std::max<size_t>(unitCount, names.empty() ? 0 : names.back().index + 1),
                 RegisterSet::kNone);
  RegisterSet vgprs = usable & registersOf(RegisterClass::Plain);
  RegisterSet agprs = usable & registersOf(RegisterClass::Agpr);
  std::vector<Unit> others;
  std::erase_if(names, [&](Unit name) {
    bool prefersAgprs = bundles_[name].agprAccesses > bundles_[name].vgprAccesses;
    if (prefersAgprs)
      others.push_back(name);
    return prefersAgprs;
  });
  auto append = [&](const std::vector<Unit>& more) {
    others.insert(others.end(), more.begin(), more.end());
  };
  if (peak > vgprs.count())
    append(turnAway(names, vgprs.count() - (agprs.empty() ? 1 : 4) * kTemporaries,
                    agprs.empty() ? &Bundle::accesses : &Bundle::vgprAccesses));
  append(agprs.empty() && isFinal ? packOrMakeRoom(names, vgprs)
                                  : pack(names, vgprs, agprs.empty() ? kAttempts : 1));
  if (!agprs.empty()) {
    std::vector<Unit> homeless = turnAway(others, agprs.count(), &Bundle::accesses);
    others = pack(others, agprs, kAttempts);
    append(homeless);
    for (Unit name : others)
      place(name, vgprs);
  }

  for (Unit unit : places_.ids())
    places_[unit] = registerOf(bundles_.find(unit));
  for (auto [operand, start] : bundles_.assemblies())
    assemblies_.emplace_back(operand, registerOf(start));
  std::ranges::sort(assemblies_);
}

unsigned RegisterPlan::registerOf(Bundles::Member member) const {
  unsigned start = starts_[member.name];
  return start == RegisterSet::kNone ? start : start + member.offset - bundles_[member.name].first;
}

uint32_t RegisterPlan::lengthOf(Unit name) const {
  uint32_t length = 0;
  for (Unit slot : bundles_[name].slots)
    for (Segment segment : bundles_.segments(slot))
      length += segment.end - segment.start;
  return length;
}

/// Keeps the bundles that are worth most for their length, as far as they never outnumber the
/// registers. Returns the others.
std::vector<Unit> RegisterPlan::turnAway(std::vector<Unit>& names, unsigned capacity,
                                         float Bundle::* worth) const {
  std::vector<std::pair<float, Unit>> ranked;
  ranked.reserve(names.size());
  for (Unit name : names)
    ranked.emplace_back(-(bundles_[name].*worth) / static_cast<float>(lengthOf(name)), name);
  std::ranges::sort(ranked);
  // Only the points that all of them would overfill can refuse one. This counts those before each.
  std::vector<int32_t> crowded(bundles_.pointCount() + 1);
  for (Unit name : names) {
    for (Unit slot : bundles_[name].slots) {
      for (Segment segment : bundles_.segments(slot)) {
        ++crowded[segment.start];
        --crowded[segment.end];
      }
    }
  }
  for (int32_t live = 0, count = 0; int32_t& point : crowded) {
    live += std::exchange(point, count);
    count += static_cast<unsigned>(live) > capacity;
  }
  std::vector<int16_t> loads(crowded.back());
  auto add = [&](Unit name, int16_t change) {
    int16_t most = 0;
    for (Unit slot : bundles_[name].slots)
      for (Segment segment : bundles_.segments(slot))
        for (int16_t& load :
             std::span(loads).first(crowded[segment.end]).subspan(crowded[segment.start]))
          most = std::max(most, load = static_cast<int16_t>(load + change));
    return static_cast<unsigned>(most);
  };
  names.clear();
  std::vector<Unit> refused;
  for (auto [rank, name] : ranked) {
    bool fits = add(name, 1) <= capacity;
    if (!fits)
      add(name, -1);
    (fits ? names : refused).push_back(name);
  }
  return refused;
}

/// In each loop, what lives all through it goes at the bottom. Then wide bundles go before narrow
/// ones, which fill the gaps. Those that find no room go earlier in another attempt, and the later
/// attempts put long lives first instead. Returns what the best attempt leaves out.
std::vector<Unit> RegisterPlan::pack(std::span<const Unit> names, RegisterSet registers,
                                     unsigned attempts) {
  constexpr unsigned kWidthShift = 32;
  constexpr uint64_t kPromotion = uint64_t{1} << (kWidthShift + 7);
  std::vector<std::pair<uint64_t, Unit>> ranked;
  ranked.reserve(names.size());
  auto rankOf = [&](Unit name, bool byLength) {
    const Bundle& bundle = bundles_[name];
    uint64_t width = bundle.slots.size();
    uint64_t priority = std::max(bundle.depth, bundle.carriedDepth) << 20 |
                        bundle.carriedDepth << 12 | (byLength ? 0 : width);
    return ~priority << kWidthShift | (byLength ? ~static_cast<uint32_t>(lengthOf(name) / width)
                                                : bundles_.segments(name)[0].start);
  };
  for (Unit name : names)
    ranked.emplace_back(rankOf(name, false), name);
  std::vector<Unit> fewest;
  std::vector<std::pair<Unit, uint16_t>> best;
  float leastLoss = INFINITY;
  for (bool isLast = false; !isLast;) {
    std::ranges::sort(ranked);
    std::vector<Unit> left;
    float loss = 0;
    for (auto& [rank, name] : ranked) {
      if (!place(name, registers)) {
        left.push_back(name);
        loss += bundles_[name].accesses;
        rank -= kPromotion;
      }
    }
    isLast = left.empty() || --attempts == 0;
    if (attempts == kAttempts / 2)
      for (auto& [rank, name] : ranked)
        rank = rankOf(name, /*byLength=*/true);
    if (isLast && loss < leastLoss)
      return left;
    if (loss < leastLoss) {
      leastLoss = loss;
      fewest = std::move(left);
      best.clear();
      for (Unit name : names)
        best.emplace_back(name, starts_[name]);
    }
    clear(registers);
  }
  for (auto [name, start] : best)
    settle(name, start);
  return fewest;
}

void RegisterPlan::clear(RegisterSet registers) {
  for (Chunk& chunk : chunks_) {
    registers.forEach([&](unsigned r) { chunk.taken[r] = 0; });
    chunk.full = chunk.full - registers;
  }
}

/// Gaps can keep a loop's bundle out of a file that is not quite full. Then what only passes
/// through that loop gives way, since it can be spilled outside it.
std::vector<Unit> RegisterPlan::packOrMakeRoom(std::vector<Unit> names, RegisterSet registers) {
  constexpr unsigned kRounds = 3;
  std::vector<Unit> evicted;
  std::vector<Unit> left = pack(names, registers, kAttempts / 2);
  for (unsigned round = 0; round < kRounds && !left.empty(); ++round) {
    size_t before = evicted.size();
    std::ranges::sort(names, {}, [&](Unit name) {
      return std::pair(bundles_[name].accesses / static_cast<float>(bundles_[name].slots.size()),
                       name);
    });
    std::ranges::sort(left, {},
                      [&](Unit name) { return std::pair(-bundles_[name].accesses, name); });
    for (Unit needy : left) {
      const Bundle& bundle = bundles_[needy];
      const Segments& life = bundles_.segments(needy);
      uint32_t point = life[0].start;
      auto isInTheWay = [&](Unit name) {
        return bundles_[name].depth < bundle.depth &&
               std::ranges::any_of(
                   bundles_.segments(name),
                   [&](Segment segment) { return segment.start <= point && point < segment.end; });
      };
      int missing = bundle.slots.size();
      for (Unit name : std::span(evicted).subspan(before))
        missing -= isInTheWay(name) ? static_cast<int>(bundles_[name].slots.size()) : 0;
      std::erase_if(names, [&](Unit name) {
        if (missing <= 0 || starts_[name] == RegisterSet::kNone || !isInTheWay(name))
          return false;
        missing -= static_cast<int>(bundles_[name].slots.size());
        starts_[name] = RegisterSet::kNone;
        evicted.push_back(name);
        return true;
      });
    }
    if (evicted.size() == before && round > 0)
      break;
    clear(registers);
    left = pack(names, registers, evicted.size() == before ? kAttempts : 2);
    if (evicted.size() == before)
      break;
  }
  left.insert(left.end(), evicted.begin(), evicted.end());
  return left;
}

/// The clobbers are listed last first.
RegisterSet RegisterPlan::clobberedDuring(const Segments& segments) const {
  constexpr unsigned kMostLooks = 16;
  std::span<const Bundles::Clobber> clobbers = bundles_.clobbers();
  RegisterSet clobbered;
  for (Segment segment : segments) {
    auto next =
        std::ranges::upper_bound(clobbers, segment.end, std::greater(), &Bundles::Clobber::point);
    for (unsigned looks = 0; next != clobbers.end() && next->point > segment.start; ++next) {
      if (++looks > kMostLooks)
        return everClobbered_;
      clobbered |= next->registers;
    }
  }
  return clobbered;
}

/// The bits of a segment's points in one chunk.
static uint64_t pointsIn(uint32_t chunk, Segment segment) {
  uint32_t first = 64 * chunk;
  return lowBits(segment.end - first) & ~lowBits(std::max(segment.start, first) - first);
}

bool RegisterPlan::place(Unit name, RegisterSet registers) {
  const Bundle& bundle = bundles_[name];
  unsigned width = bundle.slots.size();
  const Segments& leading = bundles_.segments(bundle.slots[0]);
  RegisterSet starts = registers.runs(width, 1);
  // Most registers are ruled out by where the first slot's life begins, or where it ends.
  Segment head = leading.empty() ? Segment{} : leading[0];
  Segment tail = leading.empty() ? Segment{} : leading.back();
  uint32_t headChunk = head.start / kChunkPoints;
  uint32_t tailChunk = (std::max(tail.end, tail.start + 1) - 1) / kChunkPoints;
  uint64_t headPoints = pointsIn(headChunk, head);
  uint64_t tailPoints = pointsIn(tailChunk, tail);
  if (!leading.empty())
    starts = starts - chunks_[headChunk].full;
  if (bundle.isOdd)
    starts = starts & RegisterSet::withParity(*bundle.isOdd != (bundle.first % 2 != 0));
  for (unsigned i = 0; i < width && !bundles_.clobbers().empty(); ++i)
    starts = starts - (clobberedDuring(bundles_.segments(bundle.slots[i])) >> i);
  auto fits = [&](unsigned r) {
    if ((chunks_[headChunk].taken[r] & headPoints) | (chunks_[tailChunk].taken[r] & tailPoints))
      return false;
    for (Unit slot : bundle.slots) {
      for (Segment segment : bundles_.segments(slot))
        if (!isIdle(r, segment))
          return false;
      ++r;
    }
    return true;
  };
  unsigned start = bundle.fixed ? *bundle.fixed + bundle.first : RegisterSet::kNone;
  if (!starts.has(start) || !fits(start))
    start = costly_.empty() ? RegisterSet::kNone
                            : (starts & (registers - costly_).runs(width, 1)).findIf(fits);
  if (start == RegisterSet::kNone)
    start = starts.findIf(fits);
  settle(name, start);
  return start != RegisterSet::kNone;
}

void RegisterPlan::settle(Unit name, unsigned start) {
  starts_[name] = start;
  if (start == RegisterSet::kNone)
    return;
  for (Unit slot : bundles_[name].slots) {
    for (Segment segment : bundles_.segments(slot))
      take(start, segment);
    ++start;
  }
}

bool RegisterPlan::isIdle(unsigned r, Segment segment) const {
  for (uint32_t chunk = segment.start / kChunkPoints; chunk * kChunkPoints < segment.end; ++chunk)
    if ((chunks_[chunk].taken[r] & pointsIn(chunk, segment)) != 0)
      return false;
  return true;
}

void RegisterPlan::take(unsigned r, Segment segment) {
  for (uint32_t chunk = segment.start / kChunkPoints; chunk * kChunkPoints < segment.end; ++chunk)
    if ((chunks_[chunk].taken[r] |= pointsIn(chunk, segment)) == UINT64_MAX)
      chunks_[chunk].full.add(r);
}

RegisterSet RegisterPlan::idleDuring(Segment segment, RegisterSet among) const {
  segment.end = std::min(segment.end, bundles_.pointCount());
  among = among - clobberedDuring({segment});
  among.forEach([&](unsigned r) {
    if (!isIdle(r, segment))
      among.remove(r);
  });
  return among;
}

unsigned RegisterPlan::placeOf(std::span<const Unit> tuple) const {
  for (size_t i = 1; i < tuple.size(); ++i)
    if (places_[tuple[i]] != places_[tuple[0]] + i)
      return RegisterSet::kNone;
  return places_[tuple[0]];
}

unsigned RegisterPlan::placeOf(const Access& use) const {
  auto found = std::ranges::lower_bound(assemblies_, use.operand, {},
                                        [](const auto& each) { return each.first; });
  return found != assemblies_.end() && found->first == use.operand ? found->second
                                                                   : placeOf(use.units);
}

} // namespace swell
