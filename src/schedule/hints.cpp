#include "schedule/hints.h"

#include <algorithm>

namespace swell {
namespace {

constexpr uint16_t kAlu = 0x1;
constexpr uint16_t kVectorAlu = 0x2;
constexpr uint16_t kScalarAlu = 0x4;
constexpr uint16_t kProduct = 0x8;
// Each of these two is followed by a bit for its loads and a bit for its stores.
constexpr uint16_t kVectorMemory = 0x10;
constexpr uint16_t kLds = 0x80;
constexpr uint16_t kTranscendental = 0x400;

template <class Visit>
void forEachBit(unsigned bits, Visit visit) {
  for (; bits != 0; bits &= bits - 1)
    visit(std::countr_zero(bits));
}

} // namespace

uint16_t hintKindsOf(const Inst& inst) {
  using enum OpcodeFlag;
  Format format = info(inst.opcode).format;
  if (format == Format::Ds || isVectorMemory(format)) {
    unsigned any = format == Format::Ds ? kLds : kVectorMemory;
    bool stores = inst.is(MayStore) && !inst.is(LoadsToLds);
    return any | (stores ? any << 2 : any << 1);
  }
  if (inst.is(SideEffects) || !info(inst.opcode).flags.hasAny({Valu, Salu}))
    return 0;
  return kAlu | (inst.is(Matrix)           ? kProduct
                 : inst.is(Transcendental) ? kTranscendental
                 : inst.is(Valu)           ? kVectorAlu
                                           : kScalarAlu);
}

void GroupPattern::read(const Function& function, std::span<const InstId> insts) {
  constexpr size_t kMostPipelines = 16;
  pipelines_.clear();
  std::optional<uint32_t> strategy;
  for (uint32_t node = 0; node < insts.size(); ++node) {
    const Inst& inst = function[insts[node]];
    if (inst.opcode == Opcode::IGLP_OPT)
      strategy = inst[0].payload;
    if (inst.opcode != Opcode::SCHED_GROUP_BARRIER)
      continue;
    auto pipeline = std::ranges::find(pipelines_, inst[2].payload, &Pipeline::id);
    if (pipeline == pipelines_.end() && pipelines_.size() == kMostPipelines)
      --pipeline;
    else if (pipeline == pipelines_.end())
      pipeline = pipelines_.insert(pipeline, {inst[2].payload});
    pipeline->groups.push_back({static_cast<uint16_t>(inst[0].payload), inst[1].payload});
    pipeline->end = node;
  }
  if (pipelines_.empty() && !strategy)
    return;
  kinds_.clear();
  for (InstId id : insts)
    kinds_.push_back(hintKindsOf(function[id]));
  // As in LLVM, explicit groups take the place of a strategy.
  if (pipelines_.empty())
    addStrategy(*strategy);
  for (Pipeline& pipeline : pipelines_) {
    for (Group group : pipeline.groups)
      pipeline.named |= group.mask;
    for (uint16_t kinds : std::span(kinds_).first(pipeline.end))
      forEachBit(kinds, [&](unsigned bit) { ++pipeline.unplaced[bit]; });
  }
  dropFinishedPipelines();
}

/// Strategies 0 and 1 are for small matrix products, and put LDS accesses between the MFMAs. 2 and
/// 3 are for attention, and put its exponentials there. They are spread evenly.
void GroupPattern::addStrategy(uint32_t strategy) {
  constexpr uint32_t kFirstForAttention = 2;
  constexpr uint32_t kLast = 3;
  uint16_t filler = strategy < kFirstForAttention ? kLds : kTranscendental;
  auto count = [&](uint16_t mask) -> uint32_t {
    return std::ranges::count_if(kinds_, [&](uint16_t kinds) { return (kinds & mask) != 0; });
  };
  uint32_t products = count(kProduct);
  if (products == 0 || strategy > kLast)
    return;
  // A product has two factors to wait for.
  uint32_t each =
      std::max<uint32_t>(divideRoundingUp(count(filler), products), filler == kLds ? 2u : 1u);
  Pipeline& pipeline = pipelines_.emplace_back();
  pipeline.end = kinds_.size();
  for (uint32_t i = 0; i < products; ++i)
    pipeline.groups.insert(pipeline.groups.end(), {{filler, each}, {kProduct, 1}});
}

GroupPattern::Claim GroupPattern::claimOf(uint32_t node) const {
  Claim claim = Claim::None;
  for (const Pipeline& pipeline : pipelines_) {
    if (node >= pipeline.end)
      continue;
    if ((kinds_[node] & pipeline.groups[pipeline.next].mask) != 0)
      return Claim::Wanted;
    if ((kinds_[node] & pipeline.named) != 0)
      claim = Claim::Early;
  }
  return claim;
}

void GroupPattern::place(uint32_t node) {
  constexpr size_t kReach = 32;
  for (Pipeline& pipeline : pipelines_) {
    if (node >= pipeline.end)
      continue;
    forEachBit(kinds_[node], [&](unsigned bit) { --pipeline.unplaced[bit]; });
    std::span<Group> ahead = std::span(pipeline.groups).subspan(pipeline.next);
    for (Group& group : ahead.first(std::min(ahead.size(), kReach))) {
      if (group.size > 0 && (group.mask & kinds_[node]) != 0) {
        --group.size;
        break;
      }
    }
  }
  dropFinishedPipelines();
}

void GroupPattern::dropFinishedPipelines() {
  std::ranges::for_each(pipelines_, &Pipeline::skipFinishedGroups);
  std::erase_if(pipelines_, [](const Pipeline& each) { return each.next == each.groups.size(); });
}

void GroupPattern::Pipeline::skipFinishedGroups() {
  for (; next < groups.size(); ++next) {
    uint32_t candidates = 0;
    forEachBit(groups[next].mask, [&](unsigned bit) { candidates += unplaced[bit]; });
    if (candidates > 0 && groups[next].size > 0)
      return;
  }
}

} // namespace swell
