// Unrolls innermost loops whose count is known, in full or in part. What is left of them, and of
// loops with no known count, tests at the bottom. The copies are plain: numbering folds them later.
#include "mir/cfg.h"
#include "mir/generic_builder.h"
#include "mir/substitution.h"
#include "mir/unroll_hint.h"
#include "optimize/counted_loops.h"
#include "optimize/passes.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

// Sizes once unrolled, in instructions that are likely to be left.
constexpr uint64_t kFullSize = 200;
constexpr uint64_t kPartialSize = 72;
/// For when an array can then live in registers, or the program asks.
constexpr uint64_t kLargeSize = 2048;
constexpr uint64_t kBranchSize = 4;
constexpr uint32_t kMaxFactor = 8;
/// The instructions of a test that may be repeated to turn a loop.
constexpr size_t kMaxTestSize = 8;
/// A function gains at most this many instructions, and its own number a few times, in one round.
constexpr uint64_t kGrowth = 16384;
constexpr uint64_t kGrowthFactor = 2;

struct Body {
  LoopEdges edges;
  std::optional<LoopCount> count;
  BlockId test;                    ///< The one block that leaves the loop.
  std::span<const BlockId> blocks; ///< The header is first and the latch last.
  BlockId exit;
  uint64_t instCount = 0;
  uint64_t size = 1; ///< Without what depends only on counters, or costs nothing.
  bool indexesArray = false;
  bool branches = false;

  bool testsAtTop() const { return test != edges.latch; }
  uint32_t iterations() const { return count->repeats + !testsAtTop(); }
};

class Unroller : GenericBuilder {
public:
  Unroller(Function& function, const LoopForest& loops, bool isUnoptimized)
      : GenericBuilder(function), loops_(loops), isUnoptimized_(isUnoptimized),
        allowance_(kGrowth + kGrowthFactor * function.instCount()) {}

  Unrolling run() {
    IndexedVector<LoopId, std::vector<BlockId>> members(loops_.size());
    IndexedVector<LoopId, uint8_t> hasInnerLoop(loops_.size());
    for (BlockId current : function.blocks.ids())
      if (LoopId loop = loops_.loopOf(current))
        members[loop].push_back(current);
    for (LoopId loop : loops_.ids())
      if (loops_[loop].parent)
        hasInnerLoop[loops_[loop].parent] = true;

    // All is planned first, since one loop's exit may be the next one's entry.
    std::vector<std::pair<Body, uint32_t>> plans;
    for (LoopId loop : loops_.ids())
      if (auto body = hasInnerLoop[loop] ? std::nullopt : examine(loop, members[loop]))
        if (std::optional<uint32_t> factor = plan(*body))
          plans.emplace_back(*body, *factor);
    if (plans.empty())
      return Unrolling::None;
    copies_.resize(function.values.size());
    blockCopies_.resize(function.blocks.size());
    for (const auto& [body, factor] : plans)
      unroll(body, factor);
    computeEdges(function);
    sortBlocks(function);
    results_.apply(function);
    bool copied = std::ranges::any_of(plans, [](const auto& plan) { return plan.second != 1; });
    return copied ? Unrolling::Copied : Unrolling::Rotated;
  }

private:
  UnrollHint hintOf(BlockId latch) const { return function[latch].unrollHint; }

  /// LLVM leaves its loops with the test at the bottom, and has weighed unrolling them.
  bool isWanted(const Body& body) const {
    return isUnoptimized_ || body.testsAtTop() || body.iterations() <= 1 ||
           hintOf(body.edges.latch) > UnrollHint::Never;
  }

  bool canRepeatTest(const Body& body) const {
    std::span<const InstId> insts = function[body.test].insts;
    size_t first = phis(function, body.test).size();
    insts = insts.subspan(first, firstTerminator(function, body.test) - first);
    // The test and the body would each get a copy of a freeze, and the copies need not agree.
    return body.testsAtTop() && insts.size() <= kMaxTestSize &&
           std::ranges::all_of(insts, [&](InstId id) {
             return isPure(function[id]) && function[id].opcode != G_FREEZE;
           });
  }

  std::optional<Body> examine(LoopId loop, std::span<const BlockId> blocks) {
    std::optional<LoopEdges> edges = findLoopEdges(function, loops_, loop);
    if (!edges || blocks.front() != loops_[loop].header || blocks.back() != edges->latch)
      return std::nullopt;
    std::optional<LoopCount> count = countLoop(function, loops_, loop, *edges);
    Body body{*edges, count, count ? count->test : blocks.front(), blocks};
    if (count ? !isWanted(body) && function.frame.empty() : !canRepeatTest(body))
      return std::nullopt;
    for (BlockId current : blocks) {
      for (BlockId successor : function[current].successors) {
        bool leaves = loops_.loopOf(successor) != loop;
        if (leaves ? current != body.test : successor <= current && successor != blocks.front())
          return std::nullopt;
        if (leaves)
          body.exit = successor;
      }
    }
    return body.exit && measure(body) ? std::optional(body) : std::nullopt;
  }

  /// Returns whether the body can be copied.
  bool measure(Body& body) {
    followsCounter_.resize(function.values.size());
    auto follows = [&](Operand use) { return use.isValue() && followsCounter_[use.value()]; };
    auto isFixed = [&](Operand use) {
      if (!use.isValue())
        return true;
      const Inst& def = function.def(use.value());
      return follows(use) || def.opcode == G_CONSTANT || def.opcode == G_FRAME_INDEX ||
             (loops_.loopOf(def.block) != loops_.loopOf(body.edges.latch) &&
              !function.type(use.value()).isVector());
    };
    for (BlockId current : body.blocks) {
      for (InstId id : function[current].insts) {
        const Inst& inst = function[id];
        ++body.instCount;
        if ((!inst.is(OpcodeFlag::Generic) && inst.opcode != COPY) || inst.is(OpcodeFlag::Call) ||
            (inst.opcode >= G_MEMCPY && inst.opcode <= G_MEMSET))
          return false;
        if (inst.isPhi() && current == body.blocks.front()) {
          followsCounter_[inst.result()] = asCounter(function, inst, body.edges).has_value();
        } else if (isIndexArithmetic(inst) && std::ranges::all_of(inst.uses(), isFixed)) {
          followsCounter_[inst.result()] = std::ranges::any_of(inst.uses(), follows);
        } else if (inst.opcode == G_BRCOND) {
          body.size += current == body.test ? 0 : kBranchSize;
          body.branches |= current != body.test;
        } else if (inst.opcode != G_BR && !isFree(function, inst)) {
          ++body.size;
          bool picks = inst.opcode == G_EXTRACT_VECTOR_ELT || inst.opcode == G_INSERT_VECTOR_ELT;
          body.indexesArray |= picks && follows(inst.uses().back());
          body.indexesArray |= isAccess(inst) &&
                               function.memory(inst).space == AddressSpace::Private &&
                               isCounterPlusConstant(inst.source(pointerPosition(inst)));
        }
      }
    }
    return true;
  }

  static bool isIndexArithmetic(const Inst& inst) {
    constexpr Opcode kOpcodes[] = {G_ADD, G_MUL, G_SHL, G_OR, G_SEXT, G_ZEXT, G_TRUNC, G_PTR_ADD};
    return std::ranges::find(kOpcodes, inst.opcode) != std::end(kOpcodes);
  }

  /// Is this an address in a stack object that only counters move?
  bool isCounterPlusConstant(Value pointer) const {
    constexpr unsigned kMaxSteps = 4;
    const Inst* def = &function.def(pointer);
    for (unsigned step = 0; step < kMaxSteps && def->opcode == G_PTR_ADD; ++step)
      def = &function.def(def->source(0));
    return followsCounter_[pointer] && def->opcode == G_FRAME_INDEX;
  }

  /// The copies of the body in the loop that is left, which is none for 0.
  std::optional<uint32_t> plan(const Body& body) {
    if (!body.count)
      return 1;
    std::optional<uint32_t> factor = chooseFactor(body);
    if (!factor)
      return factor;
    uint64_t copies = *factor == 0 ? body.iterations() : *factor + body.iterations() % *factor;
    if (copies * body.instCount > allowance_)
      return std::nullopt;
    allowance_ -= copies * body.instCount;
    return factor;
  }

  std::optional<uint32_t> chooseFactor(const Body& body) const {
    UnrollHint hint = hintOf(body.edges.latch);
    uint32_t iterations = body.iterations();
    uint64_t fullSize = body.size * iterations;
    std::optional<uint32_t> rotated = body.testsAtTop() ? std::optional(1) : std::nullopt;
    if (iterations <= 1)
      return 0;
    if (hint == UnrollHint::Never)
      return rotated;
    if (auto asked = static_cast<uint32_t>(hint); asked > 0 && hint < UnrollHint::Wanted)
      return asked * body.size > kLargeSize ? rotated : iterations < 2 * asked ? 0 : asked;
    if ((hint != UnrollHint::None || body.indexesArray) && fullSize <= kLargeSize)
      return 0;
    if (!isWanted(body))
      return std::nullopt;
    if (fullSize <= kFullSize)
      return 0;
    // Copies that branches keep apart share nothing.
    if (hint == UnrollHint::None && body.branches)
      return rotated;
    uint64_t limit = hint == UnrollHint::None ? kPartialSize : kFullSize;
    auto most = static_cast<uint32_t>(std::min<uint64_t>(kMaxFactor, limit / body.size));
    // A factor that leaves nothing over is best, and a power of two suits wide accesses.
    uint32_t power = std::bit_floor(most);
    if (power > 1 && iterations % power == 0)
      return power;
    for (uint32_t factor = most; factor > 1 && factor * 2 > most; --factor)
      if (iterations % factor == 0)
        return factor;
    return power > 1 && power * 2 <= iterations ? power : rotated;
  }

  Value copyOf(Value value) const {
    return value.index < copies_.size() && copies_[value] ? copies_[value] : value;
  }

  void copy(const Inst& inst) {
    SmallVector<Operand, 8> operands(inst.operands());
    for (Operand& use : std::span(operands).subspan(inst.defCount)) {
      if (use.isValue())
        use.payload = copyOf(use.value()).index;
      else if (use.isBlock())
        use = blockCopies_[use.block()];
    }
    for (Operand& def : std::span(operands).first(inst.defCount))
      if (def.isValue())
        def = copies_[def.value()] = function.addValue(type(def.value()));
    location = inst.location;
    Inst& made = emit(inst.opcode, std::span<const Operand>(operands).first(inst.defCount),
                      std::span<const Operand>(operands).subspan(inst.defCount), inst.flags);
    if (inst.memory)
      made.memory = function.memoryOperands.add(function.memory(inst));
  }

  /// Appends one iteration, or its header alone, with no test and no final branch. `carried` has
  /// the values of the header's phis before, and after.
  void copyIteration(const Body& body, std::span<const BlockId> blocks, std::span<Value> carried) {
    BlockId header = blocks.front();
    std::span<const InstId> headerPhis = phis(function, header);
    for (size_t i = 0; i < carried.size(); ++i)
      copies_[function[headerPhis[i]].result()] = carried[i];
    for (BlockId original : blocks)
      blockCopies_[original] = original == header ? block : function.addBlock();
    for (BlockId original : blocks) {
      block = blockCopies_[original];
      bool keepsBranch = original != blocks.back() && original != body.test;
      size_t end =
          keepsBranch ? function[original].insts.size() : firstTerminator(function, original);
      for (size_t i = original == header ? carried.size() : 0; i < end; ++i)
        copy(function[function[original].insts[i]]);
      if (!keepsBranch && original != blocks.back()) {
        const auto& successors = function[original].successors;
        emit(G_BR, {}, {blockCopies_[successors[successors[0] == body.exit]]});
      }
    }
    for (size_t i = 0; i < carried.size(); ++i)
      carried[i] = copyOf(incoming(function[headerPhis[i]], body.edges.latch).value());
  }

  /// Starts a loop's header. The second input of each phi is left to be filled in.
  std::vector<Value> openHeader(BlockId header, std::span<Value> carried) {
    BlockId entering = std::exchange(block, header);
    for (Value& value : carried)
      value = build(G_PHI, type(value), {value, entering, value, entering});
    return {carried.begin(), carried.end()};
  }

  /// The header's test, for these values of its phis.
  void repeatTest(const Body& body, std::vector<Value> carried, BlockId stay, BlockId leave) {
    copyIteration(body, body.blocks.first(1), carried);
    const Inst& branch = function[function[body.test].insts[firstTerminator(function, body.test)]];
    bool leavesIfTrue = branch[1].block() == body.exit;
    emit(G_BRCOND, {}, {copyOf(branch.source(0)), leavesIfTrue ? leave : stay});
    emit(G_BR, {}, {leavesIfTrue ? stay : leave});
    function[block].unrollHint = UnrollHint::Never;
  }

  /// Tests once before the loop, and then at its bottom.
  void buildGuardedLoop(const Body& body, std::vector<Value>& carried) {
    BlockId guard = block;
    BlockId entering = function.addBlock();
    BlockId header = function.addBlock();
    BlockId after = function.addBlock();
    repeatTest(body, carried, entering, after);
    block = entering;
    emit(G_BR, {}, {header});
    std::vector<Value> newPhis = openHeader(header, carried);
    copyIteration(body, body.blocks, carried);
    repeatTest(body, carried, header, after);
    BlockId latch = std::exchange(block, after);
    for (size_t i = 0; i < carried.size(); ++i) {
      Inst& phi = function.def(newPhis[i]);
      phi[3] = carried[i];
      phi[4] = latch;
      carried[i] = build(G_PHI, type(carried[i]), {phi[1], guard, carried[i], latch});
    }
  }

  void buildCountedLoop(const Body& body, uint32_t factor, std::span<Value> carried) {
    BlockId header = function.addBlock();
    emit(G_BR, {}, {header});
    std::vector<Value> newPhis = openHeader(header, carried);
    for (uint32_t i = 0; i < factor; ++i)
      copyIteration(body, body.blocks, carried);

    const LoopCounter& counter = body.count->counter;
    uint64_t done = body.iterations() - body.iterations() % factor;
    Value more;
    for (size_t i = 0; i < carried.size(); ++i) {
      if (function[function[body.blocks.front()].insts[i]].result() == counter.phi) {
        // The last step was not tested before, so its flags may not hold.
        Value next = apply(G_ADD, newPhis[i], static_cast<uint64_t>(counter.step) * factor);
        more = compare(Predicate::Ne, next, counter.start + done * counter.step);
        carried[i] = function.constant(type(next), counter.start + done * counter.step);
        function.def(newPhis[i])[3] = next;
      } else {
        function.def(newPhis[i])[3] = carried[i];
      }
      function.def(newPhis[i])[4] = block;
    }
    BlockId after = function.addBlock();
    emit(G_BRCOND, {}, {more, header});
    emit(G_BR, {}, {after});
    function[block].unrollHint = UnrollHint::Never;
    block = after;
  }

  void unroll(const Body& body, uint32_t factor) {
    BlockId header = body.blocks.front();
    std::vector<Value> carried;
    for (InstId id : phis(function, header))
      carried.push_back(function[id].source(function[id][2].block() == body.edges.latch ? 2 : 0));
    BlockId first = block = function.addBlock();
    location = function[function[header].insts.back()].location;
    if (!body.count)
      buildGuardedLoop(body, carried);
    else if (factor > 0)
      buildCountedLoop(body, factor, carried);
    uint32_t rest = !body.count ? 0 : factor > 0 ? body.iterations() % factor : body.iterations();
    for (; rest > 0; --rest)
      copyIteration(body, body.blocks, carried);
    std::span<const BlockId> last = body.testsAtTop() ? body.blocks.first(1) : body.blocks;
    if (body.testsAtTop())
      copyIteration(body, last, carried);
    emit(G_BR, {}, {body.exit});

    for (InstId id : phis(function, body.exit))
      std::ranges::replace(function[id].uses(), Operand(body.test), Operand(block));
    for (BlockId original : last)
      for (InstId id : function[original].insts)
        for (Operand def : function[id].defs())
          if (def.isValue())
            results_.replace(def.value(), copies_[def.value()]);
    for (BlockId original : body.blocks)
      function[original].insts.clear();
    block = header;
    emit(G_BR, {}, {first});
  }

  const LoopForest& loops_;
  bool isUnoptimized_;
  uint64_t allowance_;
  IndexedVector<Value, uint8_t> followsCounter_;
  /// The latest copy of each value and block.
  IndexedVector<Value, Value> copies_;
  IndexedVector<BlockId, BlockId> blockCopies_;
  Substitution results_;
};

} // namespace

Unrolling unrollLoops(Function& function, const LoopForest& loops, bool isUnoptimized) {
  return loops.size() > 0 ? Unroller(function, loops, isUnoptimized).run() : Unrolling::None;
}

} // namespace swell
