#include "optimize/counted_loops.h"

#include "analysis/constant_folding.h"
#include "mir/cfg.h"

namespace swell {
namespace {

using enum Opcode;

/// Numbers of this size can be added and subtracted with no thought of overflow.
constexpr unsigned kSafeBits = 48;

/// The constant that an addition adds, or 0.
int64_t addend(const Function& function, const Inst& inst) {
  if (inst.opcode != G_ADD && (inst.opcode != G_OR || !inst.has(InstFlag::Disjoint)))
    return 0;
  std::optional<uint64_t> bits = function.constantOf(inst.source(1));
  return bits ? signExtend(*bits, function.type(inst.result()).bits()) : 0;
}

/// How many of first, first + step and so on satisfy the predicate before one does not. There is no
/// answer if they wrap before that.
std::optional<int64_t> countWhile(Predicate predicate, uint64_t first, int64_t step, uint64_t bound,
                                  unsigned bits) {
  using enum Predicate;
  if (!evaluateCompare(predicate, first, bound, bits))
    return 0;
  bool isSigned = predicate >= Sgt || predicate == Ne;
  int64_t from = isSigned ? signExtend(first, bits) : static_cast<int64_t>(first);
  int64_t to = isSigned ? signExtend(bound, bits) : static_cast<int64_t>(bound);
  if (!fitsSigned(from, kSafeBits) || !fitsSigned(to, kSafeBits) || !fitsSigned(step, kSafeBits))
    return std::nullopt;
  int64_t distance = step > 0 ? to - from : from - to;
  int64_t stride = step > 0 ? step : -step;
  if (predicate == Ule || predicate == Sle || predicate == Uge || predicate == Sge)
    ++distance;
  if (distance <= 0)
    return std::nullopt;
  auto count = static_cast<int64_t>(divideRoundingUp(distance, stride));
  int64_t last = from + count * step;
  bool wraps = isSigned ? !fitsSigned(last, bits) : last < 0 || uint64_t(last) > lowBits(bits);
  if (wraps || (!isSigned && (from < 0 || to < 0)) ||
      evaluateCompare(predicate, last & lowBits(bits), bound, bits))
    return std::nullopt;
  return count;
}

std::optional<LoopCount> countByTest(const Function& function, const LoopForest& loops, LoopId loop,
                                     LoopEdges edges, BlockId test) {
  const std::vector<InstId>& insts = function[test].insts;
  if (function[test].successors.size() != 2 || loops.loopOf(test) != loop)
    return std::nullopt;
  const Inst& branch = function[insts[insts.size() - 2]];
  if (branch.opcode != G_BRCOND)
    return std::nullopt;
  bool staysIfTrue = loops.contains(loop, branch[1].block());
  const Inst& comparison = function.def(branch.source(0));
  if (comparison.opcode != G_ICMP ||
      staysIfTrue == loops.contains(loop, function[insts.back()][0].block()))
    return std::nullopt;
  std::optional<uint64_t> bound = function.constantOf(comparison.source(2));
  const Inst& tested = function.def(comparison.source(1));
  int64_t lead = addend(function, tested);
  const Inst& phi = lead != 0 ? function.def(tested.source(0)) : tested;
  if (!bound || phi.opcode != G_PHI || phi.block != loops[loop].header)
    return std::nullopt;
  std::optional<LoopCounter> counter = asCounter(function, phi, edges);
  if (!counter)
    return std::nullopt;
  unsigned bits = function.type(counter->phi).bits();
  Predicate predicate = comparison[1].predicate();
  std::optional<int64_t> repeats =
      countWhile(staysIfTrue ? predicate : inverse(predicate),
                 (counter->start + lead) & lowBits(bits), counter->step, *bound, bits);
  if (!repeats || *repeats >= INT32_MAX)
    return std::nullopt;
  return LoopCount{*counter, test, static_cast<uint32_t>(*repeats)};
}

} // namespace

std::optional<LoopEdges> findLoopEdges(const Function& function, const LoopForest& loops,
                                       LoopId loop) {
  const auto& predecessors = function[loops[loop].header].predecessors;
  if (predecessors.size() != 2)
    return std::nullopt;
  bool isFirstLatch = loops.contains(loop, predecessors[0]);
  return LoopEdges{predecessors[isFirstLatch], predecessors[!isFirstLatch]};
}

std::optional<LoopCounter> asCounter(const Function& function, const Inst& phi, LoopEdges edges) {
  std::optional<uint64_t> start = function.constantOf(incoming(phi, edges.entering).value());
  const Inst& next = function.def(incoming(phi, edges.latch).value());
  int64_t step = addend(function, next);
  if (!start || step == 0 || next.source(0) != phi.result())
    return std::nullopt;
  return LoopCounter{phi.result(), *start, step};
}

Known counterRange(const Function& function, const LoopForest& loops, const Inst& phi,
                   BlockId latch, bool isPastTest, const std::function<Known(Value)>& knownOf) {
  using enum Predicate;
  LoopId loop = loops.loopOf(phi.block);
  Type type = function.type(phi.result());
  auto isInvariant = [&](Value value) { return !loops.contains(loop, function.def(value).block); };
  const Inst& next = function.def(incoming(phi, latch).value());
  if (!type.isScalar() || type.bits() > 64 || next.opcode != G_ADD ||
      (next[1] != phi[0] && next[2] != phi[0]) || !isInvariant(next.source(next[1] == phi[0])))
    return {};
  Known start = knownOf(phi.result());
  Known step = knownOf(next.source(next[1] == phi[0]));
  uint64_t largest = lowBits(type.bits() - 1);
  Known range{lowBits(std::min(start.trailingZeros(), step.trailingZeros()))};
  if (start.maximum() > largest || step.maximum() > largest)
    return range;

  for (BlockId test : {phi.block, latch}) {
    const Inst* branch =
        function[test].successors.size() == 2 ? &function[function[test].insts.end()[-2]] : nullptr;
    if (!branch || branch->opcode != G_BRCOND ||
        loops.contains(loop, function[test].successors[0]) ==
            loops.contains(loop, function[test].successors[1]))
      continue;
    const Inst& comparison = function.def(branch->source(0));
    if (comparison.opcode != G_ICMP || (comparison[2] != phi[0] && comparison[2] != next[0]) ||
        !isInvariant(comparison.source(2)))
      continue;
    Predicate stays = comparison[1].predicate();
    stays = loops.contains(loop, (*branch)[1].block()) ? stays : inverse(stays);
    Known bound = knownOf(comparison.source(2));
    bool testsNext = comparison[2] == next[0];
    uint64_t passing = stays >= Sgt ? std::min(bound.maximum(), largest) : bound.maximum();
    if (stays == Ne && start.isConstant() && step.isConstant() && bound.isConstant() &&
        step.one != 0 && bound.one > start.one && (bound.one - start.one) % step.one == 0)
      passing -= step.one;
    else if (stays == Slt || stays == Ult)
      passing -= passing != 0;
    else if (stays != Sle && stays != Ule)
      continue;
    // A branch on poison is undefined, so an `nsw` step that it tests does not wrap in any run,
    // whatever becomes of the flag.
    bool isSure = testsNext || test == phi.block;
    uint64_t stepped = std::max(start.maximum(), passing) + step.maximum();
    if (passing > largest || (stepped > largest && !(isSure && next.has(InstFlag::NoSignedWrap))))
      continue;
    uint64_t most = isPastTest && test == phi.block && !testsNext
                        ? passing
                        : std::max(start.maximum(), testsNext ? passing : passing + step.maximum());
    Known bounded = Known::atMost(std::min(most, largest));
    bounded.zero |= range.zero;
    return bounded;
  }
  return range;
}

std::optional<LoopCount> countLoop(const Function& function, const LoopForest& loops, LoopId loop,
                                   LoopEdges edges) {
  std::optional<LoopCount> count = countByTest(function, loops, loop, edges, edges.latch);
  return count ? count : countByTest(function, loops, loop, edges, loops[loop].header);
}

} // namespace swell
