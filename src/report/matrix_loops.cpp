// Issues a loop's blocks in order for one wave, by the machine model, until the loads in flight are
// those of a steady state. Time in which the matrix unit is idle goes to what the wave is doing.
#include "report/matrix_loops.h"

#include "analysis/loops.h"
#include "analysis/register_access.h"
#include "elf/emit.h"
#include "finalize/wait.h"
#include "target/machine_model.h"

#include <algorithm>

namespace swell::report {
namespace {

class LoopTimer {
public:
  explicit LoopTimer(const Subtarget& target)
      : target_(target), isRdna_(target.atLeast(Generation::Gfx10)), ready_(reg::kCount) {}

  /// Adds the instruction's share to `loop`.
  void issue(const Inst& inst, MatrixLoop& loop) {
    if (emitsNothing(inst.opcode))
      return;
    if (std::optional<Wait> wait = readWait(inst, target_))
      waitFor(*wait, loop);
    // Before GFX10 a result is ready at the next turn, or else an s_nop covers it.
    uint64_t sources = 0;
    if (isRdna_)
      forEachRead(inst, [&](Register first, unsigned dwords) {
        sources = std::max(sources, std::ranges::max(std::span(ready_).subspan(first, dwords)));
      });
    advance(sources, Gap::Dependencies, loop);

    Timing timing = timingOf(inst.opcode, target_);
    std::optional<Counter> counter = counterOf(inst);
    if (counter)
      pending_[*counter].push_back(now_ + timing.latency);
    forEachWrite(inst, [&](Register first, unsigned dwords) {
      std::fill_n(ready_.begin() + first, dwords, counter ? 0 : now_ + timing.latency);
    });
    if (inst.is(OpcodeFlag::Matrix))
      return multiply(timing, loop);
    if (inst.opcode == Opcode::S_NOP)
      advance(now_ + inst[0].payload + 1, Gap::Dependencies, loop);
    else if (!inst.has(InstFlag::DualWithNext))
      advance(now_ + timing.issue * (inst.is(OpcodeFlag::Valu) ? halves() : 1), gapOf(inst), loop);
  }

private:
  /// RDNA runs a wave of 64 as two of 32.
  unsigned halves() const { return isRdna_ ? target_.waveSize() / 32 : 1; }
  unsigned cyclesPerTurn() const { return isRdna_ ? 1 : 4; }

  static Gap gapOf(const Inst& inst) {
    Format format = info(inst.opcode).format;
    if (format == Format::Smem || format == Format::Ds || isVectorMemory(format))
      return Gap::Memory;
    return inst.is(OpcodeFlag::Valu) ? Gap::Vector : Gap::Scalar;
  }

  std::optional<Counter> counterOf(const Inst& inst) const {
    Format format = info(inst.opcode).format;
    if (format == Format::Smem && target_.atLeast(Generation::Gfx12))
      return Scalars;
    if (format == Format::Smem || format == Format::Ds)
      return Lds;
    if (isVectorMemory(format) && (!isRdna_ || inst.defCount != 0))
      return Loads;
    return std::nullopt;
  }

  void advance(uint64_t until, Gap gap, MatrixLoop& loop) {
    if (until <= now_)
      return;
    loop.gaps[static_cast<size_t>(gap)] +=
        cyclesPerTurn() * (until - std::clamp(busyUntil_, now_, until));
    now_ = until;
  }

  void waitFor(const Wait& wait, MatrixLoop& loop) {
    for (Counter counter : {Lds, Scalars, Loads}) {
      std::vector<uint64_t>& pending = pending_[counter];
      if (wait.counts[counter] == kNoWait || pending.size() <= wait.counts[counter])
        continue;
      auto end = pending.end() - wait.counts[counter];
      advance(*std::max_element(pending.begin(), end),
              counter == Loads ? Gap::MemoryWaits : Gap::LdsWaits, loop);
      pending.erase(pending.begin(), end);
    }
  }

  /// A WMMA runs in the vector unit, so the wave issues nothing meanwhile.
  void multiply(Timing timing, MatrixLoop& loop) {
    unsigned busy = isRdna_ ? timing.latency : timing.matrixBusy;
    now_ = std::max(now_, busyUntil_);
    busyUntil_ = now_ + busy;
    now_ += isRdna_ ? busy : timing.issue;
    ++loop.products;
    loop.bound += cyclesPerTurn() * busy;
  }

  const Subtarget& target_;
  bool isRdna_;
  uint64_t now_ = 0;
  uint64_t busyUntil_ = 0;
  /// By register, for the results of ALU instructions.
  std::vector<uint64_t> ready_;
  /// When each operation in flight ends, the oldest first.
  std::array<std::vector<uint64_t>, CounterCount> pending_;
};

MatrixLoop timeLoop(const Function& function, std::span<const InstId> body) {
  // A pipelined loop waits for what the iteration before the last began.
  constexpr unsigned kIterations = 4;
  LoopTimer timer(function.target);
  MatrixLoop loop;
  for (unsigned iteration = 0; iteration < kIterations; ++iteration) {
    loop = {};
    for (InstId id : body)
      timer.issue(function[id], loop);
  }
  auto isProduct = [&](InstId id) { return function[id].is(OpcodeFlag::Matrix); };
  loop.location = function[*std::ranges::find_if(body, isProduct)].location;
  return loop;
}

} // namespace

std::vector<MatrixLoop> timeMatrixLoops(const Function& function) {
  LoopForest loops(function, DominatorTree(function));
  IndexedVector<LoopId, uint8_t> hasProducts(loops.size());
  IndexedVector<LoopId, uint8_t> holdsMatrixLoop(loops.size());
  for (BlockId block : function.blocks.ids()) {
    LoopId loop = loops.loopOf(block);
    if (!loop || std::ranges::none_of(function[block].insts, [&](InstId id) {
          return function[id].is(OpcodeFlag::Matrix);
        }))
      continue;
    hasProducts[loop] = true;
    while ((loop = loops[loop].parent))
      holdsMatrixLoop[loop] = true;
  }
  std::vector<MatrixLoop> timed;
  for (BlockId header : function.blocks.ids()) {
    LoopId loop = loops.loopOf(header);
    if (!loops.isHeader(header) || !hasProducts[loop] || holdsMatrixLoop[loop])
      continue;
    std::vector<InstId> body;
    for (BlockId block : function.blocks.ids())
      if (loops.contains(loop, block))
        body.insert(body.end(), function[block].insts.begin(), function[block].insts.end());
    timed.push_back(timeLoop(function, body));
    timed.back().header = header.index;
  }
  return timed;
}

} // namespace swell::report
