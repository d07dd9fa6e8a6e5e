// Stochastic arithmetic, after Vignes's CESTAC. The noise is a function of the instruction and the
// value, so lanes that agree go on agreeing.
#include "diff/float_noise.h"

#include "diff/input.h"
#include "emulator/wave.h"

#include <algorithm>

namespace swell::diff {
namespace {

using namespace emulator;

/// The most units in the last place that a result moves.
constexpr unsigned kNoise = 3;

/// Powers of two near 2^32 and 2^64, which scale the reciprocal of an integer.
constexpr uint64_t kDivisionScales[] = {0x4f7ffffe, 0x4f800000, 0x5f7ffffc};

/// Those under which the result of such an instruction may move.
Freedoms roundingFreedoms(Action action) {
  switch (action) {
  case Action::Multiply:
  case Action::MultiplyAdd:
    return {Freedom::Contraction, Freedom::Reassociation, Freedom::Approximation};
  case Action::Add:
  case Action::Subtract:
    return Freedom::Reassociation;
  case Action::FixDivision:
  case Action::Reciprocal:
    return {Freedom::Approximation, Freedom::Reassociation};
  case Action::Approximate:
    return Freedom::Approximation;
  default:
    return {};
  }
}

unsigned numberOf(const Location& location) {
  return location.index + (location.isVector() ? kFirstVgpr : 0);
}

template <class Layout>
uint64_t quieted(uint64_t bits) {
  return Layout::isNan(static_cast<Layout::Bits>(bits)) ? bits | Layout::kQuiet : bits;
}

void quietSource(Wave& wave, const Location& source, LaneType type) {
  forEachLane(source.isVector() ? wave.exec() : 1, [&](unsigned lane) {
    uint64_t bits = wave.read(source, lane);
    if (type == LaneType::Half)
      bits = quieted<HalfLayout>(bits) | quieted<HalfLayout>(bits >> 16) << 16;
    else
      bits = type == LaneType::Single ? quieted<SingleLayout>(bits) : quieted<DoubleLayout>(bits);
    for (unsigned dword = 0; dword < std::min<unsigned>(source.dwords, 2); ++dword)
      (source.isVector() ? wave.vgpr(source.index + dword)[lane]
                         : wave.scalars[source.index + dword]) = bits >> (32 * dword);
  });
}

} // namespace

void NanQuieter::before(Wave& wave, const Step& step) {
  for (const Step* half = &step; half != nullptr; half = half->partner) {
    if (!isFloat(half->operation.result) || !does(half->opcode, Action::Extremum))
      continue;
    for (unsigned index = 0; index < half->operation.sourceCount; ++index)
      quietSource(wave, half->sources[index], half->operation.sources[index]);
  }
}

const FloatNoise::Effect& FloatNoise::effectOf(const Step& step) {
  const auto [entry, isNew] = effects_.try_emplace(&step);
  Effect& effect = entry->second;
  if (!isNew || !isFloat(step.operation.result))
    return effect;
  const OpcodeFacts& facts = factsOf(step.opcode);
  effect.type = step.operation.result;
  effect.elements = facts.action == Action::Convert ? 1 : facts.elements;
  effect.rounds = freedoms_.hasAny(roundingFreedoms(facts.action));
  effect.mayFuse = freedoms_.has(Freedom::Contraction) && effect.type == LaneType::Single &&
                   facts.action == Action::Multiply;
  effect.dividesIntegers = info(step.opcode).base == Opcode::V_RCP_IFLAG_F32_e64 ||
                           std::ranges::any_of(step.sources, [](const Location& source) {
                             return std::ranges::count(kDivisionScales, source.constant) != 0;
                           });
  return effect;
}

bool FloatNoise::isPartOfDivision(const Wave& wave, const Location& source) const {
  const auto found = dividing_.find(&wave);
  return source.dwords != 0 && found != dividing_.end() && found->second[numberOf(source)];
}

bool FloatNoise::followDivision(const Wave& wave, const Step& step, Effect effect) {
  auto& dividing = dividing_[&wave];
  const bool divides =
      effect.type == LaneType::Single &&
      (effect.dividesIntegers || std::ranges::any_of(step.sources, [&](const Location& source) {
         return source.dwords != 0 && dividing[numberOf(source)];
       }));
  std::fill_n(dividing.begin() + numberOf(step.result), step.result.dwords, divides);
  return divides;
}

template <class Layout>
typename Layout::Bits FloatNoise::disturbed(typename Layout::Bits bits, Effect effect,
                                            uint64_t place) const {
  using Bits = typename Layout::Bits;
  const uint64_t random = mix(mix(seed_ + place) + bits);
  const Bits magnitude = Layout::magnitude(bits);
  const Bits sign = (random & 1) != 0 ? Layout::kSign : 0;
  if (magnitude >= Layout::kInfinity) {
    const bool isNan = Layout::isNan(bits);
    const bool isPoison =
        effect.dividesIntegers || freedoms_.has(isNan ? Freedom::NoNans : Freedom::NoInfinities);
    // From a sixteenth to sixteen, or as often zero.
    constexpr Bits kBinade = Bits{1} << Layout::kFractionBits;
    if (poison_ != Poison::Kept && isPoison)
      return (random & 6) == 0
                 ? 0
                 : sign | (Layout::kOne - 4 * kBinade + (random >> 3) % (8 * kBinade));
    if (!isNan && effect.mayFuse && effect.rounds && (random & 2) != 0)
      return bits - 1;
    return isNan
               ? sign | Layout::kInfinity | Layout::kQuiet | ((random >> 1) & (Layout::kQuiet - 1))
               : bits;
  }
  if (magnitude == 0)
    return freedoms_.has(Freedom::SignedZeros) && !effect.dividesIntegers ? sign : bits;
  if (!effect.rounds || magnitude <= kNoise || magnitude >= Layout::kInfinity - kNoise)
    return bits;
  return bits + (random >> 1) % (2 * kNoise + 1) - kNoise;
}

void FloatNoise::disturb(Wave& wave, const Step& step) {
  if (step.result.dwords == 0)
    return;
  Effect effect = effectOf(step);
  if (followDivision(wave, step, effect)) {
    effect.rounds = false;
    effect.dividesIntegers = true;
  }
  if (effect.type == LaneType::None || step.sdwa.isUsed)
    return;
  const bool isVector = step.result.isVector();
  const bool mayFuse = effect.mayFuse;
  forEachLane(isVector ? wave.exec() : 1, [&](unsigned lane) {
    const auto dword = [&](unsigned index) -> uint32_t& {
      return isVector ? wave.vgpr(step.result.index + index)[lane]
                      : wave.scalars[step.result.index + index];
    };
    for (unsigned element = 0; element < effect.elements; ++element) {
      effect.mayFuse = mayFuse && !hasLane(infiniteLanes_[element], lane);
      if (effect.type == LaneType::Double) {
        const uint64_t value =
            disturbed<DoubleLayout>(joinDwords(dword(0), dword(1)), effect, wave.address);
        dword(0) = value;
        dword(1) = value >> 32;
      } else if (effect.type == LaneType::Single) {
        dword(element) = disturbed<SingleLayout>(dword(element), effect, wave.address);
      } else {
        const unsigned shift = element != 0 || (step.result.high && effect.elements == 1) ? 16 : 0;
        const uint16_t half = dword(0) >> shift;
        dword(0) ^= static_cast<uint32_t>(half ^ disturbed<HalfLayout>(half, effect, wave.address))
                    << shift;
      }
    }
  });
}

/// A NaN or an infinity that was loaded can reach a comparison without being any float's result.
void FloatNoise::replacePoisonSources(Wave& wave, const Step& step) {
  for (unsigned index = 0; index < step.operation.sourceCount; ++index) {
    const Location& source = step.sources[index];
    const LaneType type = step.operation.sources[index];
    if ((type != LaneType::Single && type != LaneType::Double) || source.dwords == 0)
      continue;
    forEachLane(source.isVector() ? wave.exec() : 1, [&](unsigned lane) {
      const auto dword = [&](unsigned offset) -> uint32_t& {
        return source.isVector() ? wave.vgpr(source.index + offset)[lane]
                                 : wave.scalars[source.index + offset];
      };
      // A register that is also the result must keep that.
      if (poison_ == Poison::ReplacedInComparisons &&
          !RegisterSet(step.maskResult).meets(RegisterSet(source)))
        for (unsigned offset = 0; offset < source.dwords; ++offset)
          saved_.emplace_back(&dword(offset), dword(offset));
      if (type == LaneType::Single) {
        dword(0) = disturbed<SingleLayout>(dword(0), {}, wave.address);
      } else if (source.dwords == 2) {
        const uint64_t value =
            disturbed<DoubleLayout>(joinDwords(dword(0), dword(1)), {}, wave.address);
        dword(0) = value;
        dword(1) = value >> 32;
      }
    });
  }
}

void FloatNoise::noteInfiniteSources(Wave& wave, const Step& step) {
  for (unsigned index = 0; index < step.operation.sourceCount; ++index)
    forEachLane(wave.exec() | 1, [&](unsigned lane) {
      const uint64_t bits = wave.read(step.sources[index], lane);
      for (const unsigned element : {0, 1})
        if (SingleLayout::magnitude(bits >> (32 * element)) >= SingleLayout::kInfinity)
          infiniteLanes_[element] |= uint64_t{1} << lane;
    });
}

void FloatNoise::before(Wave& wave, const Step& step) {
  infiniteLanes_ = {};
  for (const Step* half = &step; half != nullptr; half = half->partner)
    if (effectOf(*half).mayFuse)
      noteInfiniteSources(wave, *half);
  if (poison_ == Poison::Kept || freedoms_.empty() ||
      (poison_ == Poison::ReplacedInComparisons && !does(step.opcode, Action::Compare) &&
       !does(step.opcode, Action::Classify)))
    return;
  for (const Step* half = &step; half != nullptr; half = half->partner)
    replacePoisonSources(wave, *half);
}

void FloatNoise::after(Wave& wave, const Step& step) {
  for (; !saved_.empty(); saved_.pop_back())
    *saved_.back().first = saved_.back().second;
  if (poison_ == Poison::ReplacedInComparisons)
    return;
  disturb(wave, step);
  if (step.partner != nullptr)
    disturb(wave, *step.partner);
}

} // namespace swell::diff
