#include "optimize/value_facts.h"

#include "analysis/scalar_unit.h"
#include "analysis/uniformity.h"
#include "mir/cfg.h"
#include "optimize/passes.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

constexpr unsigned kMaxDistance = 16;
constexpr size_t kMaxSources = 3;

uint64_t largestBound(Type type) {
  return lowBits(std::min(type.bits(), 32u) - 1);
}

} // namespace

// Counters are bounded at the start, for a query may come while a block is being rewritten.
ValueFacts::ValueFacts(const Function& function, const LoopForest& loops)
    : function_(function), loops_(loops), known_(function) {
  for (LoopId loop : loops.ids())
    if (std::optional<LoopEdges> edges = findLoopEdges(function, loops, loop))
      boundCounters(loop, *edges);
}

void ValueFacts::boundCounters(LoopId loop, LoopEdges edges) {
  std::optional<LoopCount> count = countLoop(function_, loops_, loop, edges);
  for (InstId id : phis(function_, loops_[loop].header)) {
    const Inst& phi = function_[id];
    Known range = counterRange(function_, loops_, phi, edges.latch, false, [&](Value value) {
      return known_[value == phi.result() ? incoming(phi, edges.entering).value() : value];
    });
    // A constant count also bounds the counters that go down, and those that no test reads.
    std::optional<LoopCounter> counter = count ? asCounter(function_, phi, edges) : std::nullopt;
    if (counter && counter->start <= INT32_MAX && fitsSigned(counter->step, 32)) {
      auto first = static_cast<int64_t>(counter->start);
      if (int64_t last = first + counter->step * count->repeats; last >= 0) {
        range.most = std::min<uint64_t>(range.most, std::max(first, last));
        range.zero |= Known::atMost(range.most).zero;
      }
    }
    if (range.zero != 0)
      known_.assume(phi.result(), range);
  }
}

std::optional<uint32_t> ValueFacts::bound(Value value) {
  Type type = function_.type(value);
  uint64_t maximum = type.isScalar() ? known_[value].maximum() : UINT64_MAX;
  return maximum <= largestBound(type) ? std::optional<uint32_t>(maximum) : std::nullopt;
}

bool ValueFacts::staysBounded(const Inst& inst) {
  if (inst.opcode != G_ADD && inst.opcode != G_MUL && inst.opcode != G_SHL)
    return false;
  std::optional<uint64_t> a = bound(inst.source(0));
  std::optional<uint64_t> b = a ? bound(inst.source(1)) : std::nullopt;
  Type type = function_.type(inst.result());
  if (!a || !b || (inst.opcode == G_SHL && *b >= std::min(type.bits(), 32u)))
    return false;
  return (inst.opcode == G_ADD   ? *a + *b
          : inst.opcode == G_MUL ? *a * *b
                                 : *a << *b) <= largestBound(type);
}

Facts ValueFacts::query(Value value, unsigned distance) {
  if (value.index >= facts_.size())
    facts_.resize(function_.values.size() * 5 / 4 + 1);
  if (facts_[value].isKnown)
    return facts_[value];
  const Inst& def = function_.def(value);
  if (def.opcode == G_CONSTANT)
    return facts_[value] = {.isUniform = true, .isKnown = true};
  if (def.opcode == G_IMPLICIT_DEF)
    return {};
  // A cycle of phis finds this entry, which claims nothing.
  Facts nothing{.depth = static_cast<uint16_t>(loops_.depth(def.block)), .isKnown = true};
  if (distance == kMaxDistance)
    return nothing;
  facts_[value] = nothing;
  Facts facts = compute(def, distance + 1);
  facts.isKnown = true;
  return facts_[value] = facts;
}

Facts ValueFacts::compute(const Inst& inst, unsigned distance) {
  auto depth = static_cast<uint16_t>(loops_.depth(inst.block));
  if (inst.opcode == G_PHI)
    return computePhi(inst, distance);
  if (!inst[0].isValue() || !hasScalarForm(function_, inst))
    return {.depth = depth};
  if (std::optional<bool> isDivergent = Uniformity::ownDivergence(function_, inst))
    return {.depth = depth, .isUniform = !*isDivergent};
  if (inst.uses().size() > kMaxSources)
    return {.depth = depth};

  Facts facts{.depth = inst.opcode == COPY || isPure(inst) ? uint16_t{0} : depth,
              .isUniform = true};
  for (Operand use : inst.uses()) {
    if (use.isValue()) {
      Facts source = query(use.value(), distance);
      // Lanes may leave a loop at different times.
      facts.isUniform &= source.isUniform && source.depth <= depth;
      facts.depth = std::max(facts.depth, std::min(source.depth, depth));
    }
  }
  return facts;
}

Facts ValueFacts::computePhi(const Inst& phi, unsigned distance) {
  Facts facts{.depth = static_cast<uint16_t>(loops_.depth(phi.block))};
  LoopId loop = loops_.loopOf(phi.block);
  std::optional<LoopEdges> edges =
      loops_.isHeader(phi.block) ? findLoopEdges(function_, loops_, loop) : std::nullopt;
  if (!edges)
    return facts;
  const Inst& next = function_.def(incoming(phi, edges->latch).value());
  facts.isUniform = (next.opcode == G_ADD || next.opcode == G_PTR_ADD) &&
                    next.source(0) == phi.result() &&
                    query(incoming(phi, edges->entering).value(), distance).isUniform &&
                    query(next.source(1), distance).isUniform;
  return facts;
}

} // namespace swell
