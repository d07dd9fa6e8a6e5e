#include "optimize/unroll_plan.h"

#include "analysis/constant_folding.h"
#include "mir/cfg.h"
#include "optimize/properties.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

// Sizes once unrolled. They trade code size and registers for loop overhead, and are near LLVM's
// for this target, which is what kernels are tuned under.
constexpr uint64_t kFullSize = 300;
constexpr uint64_t kLdsSize = 1000;   ///< LDS accesses then get constant offsets, and merge.
constexpr uint64_t kArraySize = 2700; ///< An array can then live in registers.
constexpr uint64_t kAskedSize = 16384;
constexpr uint64_t kPartialSize = 72;
constexpr uint64_t kAskedPartialSize = 200;
constexpr uint32_t kMaxPartialCopies = 8;
constexpr uint64_t kRuntimeSize = 96;
constexpr uint32_t kFewestRuntimeCopies = 4;
/// The instructions of a test that may be repeated to rotate a loop.
constexpr size_t kMaxTestSize = 16;

std::optional<uint32_t> askedCopies(UnrollHint hint) {
  bool isCount = hint > UnrollHint::Never && hint < UnrollHint::Wanted;
  return isCount ? std::optional(static_cast<uint32_t>(hint)) : std::nullopt;
}

} // namespace

bool isCounter(const Function& function, const Inst& phi, BlockId latch) {
  const Inst& next = function.def(incoming(phi, latch).value());
  return !function.type(phi.result()).isVector() && next.operandCount == 3 && next[1] == phi[0] &&
         next[2].isValue() && function.constantOf(next.source(1)) &&
         (next.opcode == G_PTR_ADD || evaluateBinary(next.opcode, 1, 1, 32));
}

uint32_t countFullCopies(const Outline& outline, LoopId loop, const EntryValues& entry) {
  const LoopShape& shape = outline.shapes[loop];
  if (shape.tests.empty())
    return 0;
  uint64_t size = shape.hint != UnrollHint::None ? kAskedSize
                  : shape.indexesArray           ? kArraySize
                  : shape.hasInnerLoop           ? 0
                  : shape.indexesLds             ? kLdsSize
                  : shape.branches               ? kFullSize / 2
                                                 : kFullSize;
  uint64_t limit = shape.hint == UnrollHint::Never ? 1 : std::max<uint64_t>(size / shape.size, 1);
  if (std::optional<uint32_t> asked = askedCopies(shape.hint))
    limit = std::min<uint64_t>(limit, 2 * *asked - 1);
  // The last run of a header that tests is only its test.
  bool testsAtTop = !shape.tests.contains(shape.latch);
  return countIterations(outline, loop, entry, limit + testsAtTop);
}

uint32_t choosePartialCopies(const LoopShape& shape, std::optional<uint32_t> iterations) {
  if (std::optional<uint32_t> asked = askedCopies(shape.hint))
    return *asked * shape.size <= kAskedSize && iterations.value_or(*asked) >= *asked ? *asked : 1;
  // Copies that branches keep apart share nothing.
  if (!iterations || shape.hint == UnrollHint::Never || shape.hasInnerLoop || shape.calls ||
      (shape.hint == UnrollHint::None && shape.branches))
    return 1;
  uint64_t limit = shape.hint == UnrollHint::None ? kPartialSize : kAskedPartialSize;
  auto most = static_cast<uint32_t>(std::min<uint64_t>(kMaxPartialCopies, limit / shape.size));
  // A factor that leaves nothing over is best, and a power of two suits wide accesses.
  uint32_t power = std::bit_floor(most);
  if (power > 1 && *iterations % power == 0)
    return power;
  for (uint32_t factor = most; factor > 1 && factor * 2 > most; --factor)
    if (*iterations % factor == 0)
      return factor;
  return power > 1 && power * 2 <= *iterations ? power : 1;
}

std::optional<LoopBound> findBound(const Outline& outline, LoopId loop) {
  using enum Predicate;
  constexpr uint64_t kMaxStep = 1 << 20;
  const Function& function = outline.function;
  const LoopShape& shape = outline.shapes[loop];
  const Loop& blocks = (*outline.loops)[loop];
  if (shape.hasInnerLoop || shape.hint == UnrollHint::Never || shape.latch != blocks.last)
    return std::nullopt;
  const Inst& branch = function[function[shape.latch].insts.end()[-2]];
  const Inst& test = function.def(branch.source(0));
  if (test.opcode != G_ICMP)
    return std::nullopt;
  Predicate goesOnIf =
      branch[1].block() == blocks.header ? test[1].predicate() : inverse(test[1].predicate());
  bool isEndFirst = !outline.isIn(loop, function.def(test.source(1)).block);
  Value end = test.source(isEndFirst ? 1 : 2);
  const Inst& next = function.def(test.source(isEndFirst ? 2 : 1));
  goesOnIf = isEndFirst ? swapped(goesOnIf) : goesOnIf;
  uint64_t step = next.opcode == G_ADD ? function.constantOf(next.source(1)).value_or(0) : 0;
  if (step == 0 || step > kMaxStep || (function.type(end) != s32 && function.type(end) != s64) ||
      outline.isIn(loop, function.def(end).block) ||
      (goesOnIf != Slt && goesOnIf != Ult && goesOnIf != Ne))
    return std::nullopt;
  const Inst& phi = function.def(next.source(0));
  if (!phi.isPhi() || phi.block != blocks.header || incoming(phi, shape.latch) != next[0])
    return std::nullopt;
  for (BlockId block = blocks.header; block <= blocks.last; ++block.index)
    if (outline.loopOf(block) != loop ||
        std::ranges::any_of(function[block].insts,
                            [&](InstId id) { return isConvergent(function[id]); }) ||
        (block != shape.latch && std::ranges::any_of(function[block].successors, [&](BlockId to) {
           return !outline.isIn(loop, to);
         })))
      return std::nullopt;
  return LoopBound{phi.result(), end, step, goesOnIf};
}

/// With no hint, only so that the loads of several iterations are in flight at once.
uint32_t chooseRuntimeCopies(const Outline& outline, LoopId loop, const LoopBound& bound) {
  constexpr uint32_t kMaxAsked = 1 << 10;
  const Function& function = outline.function;
  const LoopShape& shape = outline.shapes[loop];
  if (askedCopies(shape.hint))
    return std::min(choosePartialCopies(shape, {}), kMaxAsked);
  const Inst& phi = function.def(bound.counter);
  bool waits = std::ranges::any_of(function[phi.block].insts, [&](InstId id) {
    const Inst& inst = function[id];
    return inst.opcode == G_LOAD && function.memory(inst).isSimple() &&
           regionsOf(function.memory(inst).space) == Regions(Region::Device) &&
           outline.isIn(loop, function.def(inst.source(0)).block) &&
           !outline.effects[loop].mayOverwrite(function.memory(inst));
  });
  // A loop that starts at a lane's number and strides by the group's size often runs only once.
  if (!waits || shape.latch != phi.block ||
      !function.constantOf(phi.source(phi[2].block() == shape.latch ? 2 : 0)))
    return 1;
  auto most =
      static_cast<uint32_t>(std::min<uint64_t>(kMaxPartialCopies, kRuntimeSize / shape.size));
  return most >= kFewestRuntimeCopies ? std::bit_floor(most) : 1;
}

bool shouldRotate(const Outline& outline, LoopId loop) {
  const Function& function = outline.function;
  BlockId header = (*outline.loops)[loop].header;
  BlockId body(header.index + 1);
  auto leaves = [&](BlockId block) {
    return std::ranges::any_of(function[block].successors,
                               [&](BlockId successor) { return !outline.isIn(loop, successor); });
  };
  if (!leaves(header) || !outline.isIn(loop, body) || function[body].predecessors.size() != 1 ||
      std::ranges::any_of(function[header].predecessors,
                          [&](BlockId from) { return from >= header && leaves(from); }))
    return false;
  std::span<const InstId> insts = function[header].insts;
  size_t first = phis(function, header).size();
  insts = insts.subspan(first, firstTerminator(function, header) - first);
  return insts.size() <= kMaxTestSize && std::ranges::all_of(insts, [&](InstId id) {
           const Inst& inst = function[id];
           return isPure(inst) || isLifetimeMarker(inst) ||
                  (inst.opcode == G_LOAD && function.memory(inst).isSimple());
         });
}

} // namespace swell
