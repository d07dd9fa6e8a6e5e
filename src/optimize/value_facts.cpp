#include "optimize/value_facts.h"

#include "mir/cfg.h"
#include "optimize/passes.h"
#include "target/intrinsics.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

constexpr unsigned kMaxDistance = 16;
constexpr size_t kMaxSources = 3;
constexpr uint64_t kNone = UINT64_MAX;

uint32_t boundFor(uint64_t maximum, Type type) {
  return !type.isVector() && maximum <= lowBits(std::min(type.bits(), 32u) - 1) ? maximum
                                                                                : Facts::kUnbounded;
}

bool hasScalarForm(Opcode opcode) {
  return opcode < G_FADD && opcode != G_IMPLICIT_DEF;
}

} // namespace

ValueFacts::ValueFacts(const Function& function, const LoopForest& loops)
    : function_(function), loops_(loops), counts_(loops.size()) {
  for (LoopId loop : loops.ids())
    if (std::optional<LoopEdges> edges = findLoopEdges(function, loops, loop))
      counts_[loop] = countLoop(function, loops, loop, *edges);
}

Facts ValueFacts::query(Value value, unsigned distance) {
  if (value.index >= facts_.size())
    facts_.resize(function_.values.size() * 5 / 4 + 1);
  if (facts_[value].isKnown)
    return facts_[value];
  const Inst& def = function_.def(value);
  if (def.opcode == G_CONSTANT)
    return facts_[value] = {boundFor(*function_.constantOf(value), function_.type(value)), 0, true,
                            true};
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
  if (inst.opcode == COPY && inst[1].isRegister())
    return {.depth = depth, .isUniform = !reg::isVector(inst[1].reg())};
  if (inst.opcode == G_LOAD) {
    const MemoryOperand& memory = function_.memory(inst);
    bool isFixed = memory.flags.hasAny({MemoryFlag::Invariant, MemoryFlag::NoClobber});
    return {.depth = depth, .isUniform = isFixed && query(inst.source(0), distance).isUniform};
  }
  if (inst.opcode != COPY &&
      (!hasScalarForm(inst.opcode) || !isPure(inst) || inst.uses().size() > kMaxSources))
    return {.depth = depth, .isUniform = inst.isIntrinsic(Intrinsic::Readfirstlane)};

  Facts facts{.isUniform = true};
  std::array<Facts, kMaxSources> sources;
  for (unsigned i = 0; i < inst.uses().size(); ++i) {
    if (inst.uses()[i].isValue()) {
      sources[i] = query(inst.source(i), distance);
      // Lanes may leave a loop at different times.
      facts.isUniform &= sources[i].isUniform && sources[i].depth <= depth;
      facts.depth = std::max(facts.depth, std::min(sources[i].depth, depth));
    }
  }
  if (inst.defCount == 1)
    facts.maximum = boundFor(maximumOf(inst, sources), function_.type(inst.result()));
  return facts;
}

uint64_t ValueFacts::maximumOf(const Inst& inst, std::span<const Facts> sources) const {
  auto bound = [&](unsigned i) { return sources[i].isBounded() ? sources[i].maximum : kNone; };
  auto ofType = [&] { return std::min(bound(0), lowBits(function_.type(inst.source(0)).bits())); };
  auto constant = [&](unsigned i) { return function_.constantOf(inst.source(i)).value_or(kNone); };
  uint64_t a = bound(0);
  uint64_t b = bound(1);
  bool hasBoth = a != kNone && b != kNone;
  switch (inst.opcode) {
  case G_ZEXT:
    return ofType();
  case G_SEXT:
  case G_TRUNC:
    return a;
  case G_ADD:
  case G_OR:
  case G_XOR:
    return hasBoth ? a + b : kNone;
  case G_MUL:
    return hasBoth ? a * b : kNone;
  case G_SHL:
    return hasBoth && b < std::min(32u, function_.type(inst.result()).bits()) ? a << b : kNone;
  case G_LSHR:
    return constant(1) < std::min(64u, function_.type(inst.result()).bits()) &&
                   function_.type(inst.result()).bits() <= 64
               ? ofType() >> constant(1)
               : kNone;
  case G_ASHR:
    return a != kNone && constant(1) < std::min(32u, function_.type(inst.result()).bits())
               ? a >> constant(1)
               : kNone;
  case G_AND:
  case G_UMIN:
    return std::min(a, b);
  case G_UDIV:
  case G_SDIV:
    return a != kNone && b != kNone && constant(1) == b && b > 0 ? a / b : kNone;
  case G_UREM:
    return constant(1) == b && b != kNone ? b - 1 : kNone;
  case G_SREM:
    return hasBoth && constant(1) == b ? b - 1 : kNone;
  case G_UBFX:
    return constant(2) < 32 ? lowBits(constant(2)) : kNone;
  case G_SELECT:
    return std::max(b, bound(2));
  default:
    return kNone;
  }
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
  std::optional<LoopCounter> counter = asCounter(function_, phi, *edges);
  const std::optional<LoopCount>& count = counts_[loop];
  if (count && counter && counter->start <= INT32_MAX && fitsSigned(counter->step, 32)) {
    auto first = static_cast<int64_t>(counter->start);
    if (int64_t last = first + counter->step * count->repeats; last >= 0)
      facts.maximum = boundFor(std::max(first, last), function_.type(phi.result()));
  }
  return facts;
}

} // namespace swell
