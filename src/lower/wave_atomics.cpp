// Where all of a wave's lanes update one address, one lane does it for them all. Each lane still
// gets what it would have if they had gone one by one, in order.
#include "analysis/uniformity.h"
#include "lower/passes.h"
#include "mir/atomic_expansion.h"
#include "target/intrinsics.h"

namespace swell {
namespace {

using enum Opcode;

class WaveAtomics : LoopBuilder {
public:
  using LoopBuilder::LoopBuilder;

  bool run() {
    std::vector<const Inst*> chosen;
    std::vector<const Inst*> sums; // Found now, since the expansion splits blocks.
    for (const Block& current : function.blocks)
      for (InstId id : current.insts)
        if (function[id].memory && gains(function[id]))
          chosen.push_back(&function[id]);
    if (chosen.empty())
      return false;
    std::ranges::sort(chosen);
    for (const Inst* inst : chosen)
      if (isUniformSum(*inst))
        sums.push_back(inst);
    expandEach([&](const Inst& inst) { return std::ranges::binary_search(chosen, &inst); },
               [&](const Inst& inst) {
                 findLanes();
                 bool isSum = std::ranges::binary_search(sums, &inst);
                 emit(COPY, {inst[0]}, {isSum ? applyOnce(inst) : applyInOrder(inst)});
               });
    return true;
  }

private:
  /// Code under `if (id == 0)` most likely has one lane already.
  bool looksElected(BlockId current) const {
    if (function[current].predecessors.size() != 1)
      return false;
    const Block& before = function[function[current].predecessors[0]];
    if (before.successors.size() != 2)
      return false;
    const Inst& branch = function[before.insts[before.insts.size() - 2]];
    const Inst& test = function.def(branch.source(0));
    return test.opcode == G_ICMP && function.isConstant(test.source(2), 0) &&
           test[1].predicate() == (branch[1].block() == current ? Predicate::Eq : Predicate::Ne);
  }

  bool isUniformSum(const Inst& inst) const {
    return (inst.opcode == G_ATOMICRMW_ADD || inst.opcode == G_ATOMICRMW_SUB) &&
           isSurelyUniform(function, inst.source(1), inst.block);
  }

  bool gains(const Inst& inst) const {
    if (!inst.is(OpcodeFlag::AtomicUpdate) || plainUpdate(inst.opcode) == None)
      return false;
    const MemoryOperand& memory = function.memory(inst);
    Type data = type(inst.result());
    if ((memory.space != AddressSpace::Global && memory.space != AddressSpace::Local) ||
        memory.has(MemoryFlag::Volatile) || (data != s32 && data != s64) ||
        memory.alignment() < memory.bytes() || looksElected(inst.block) ||
        !isSurelyUniform(function, inst.source(0), inst.block))
      return false;
    // To go through the lanes pays only where they would otherwise fight in a loop. An update by
    // zero needs none.
    return isUniformSum(inst) ||
           (needsAtomicExpansion(function, inst) && !function.isConstant(inst.source(1), 0));
  }

  Value intrinsic(Type result, OperandList operands) {
    return build(G_INTRINSIC, result, operands);
  }

  void findLanes() {
    Type mask = Type::scalar(function.target.waveSize());
    active_ = intrinsic(mask, {Intrinsic::Ballot, function.constant(s1, 1)});
    ValueList halves = split(active_, s32);
    rank_ = intrinsic(s32, {Intrinsic::MbcntLo, halves[0], splat(s32, 0)});
    if (halves.size() > 1)
      rank_ = intrinsic(s32, {Intrinsic::MbcntHi, halves[1], rank_});
  }

  /// Runs an atomic in the first lane, and gives its result to all.
  Value inFirstLane(Opcode opcode, OperandList sources, const MemoryOperand& memory) {
    Type data = type(sources[1].value());
    BlockId before = block;
    BlockId first = function.addBlock();
    BlockId after = function.addBlock();
    moveSuccessors(function, before, after);
    branch(compare(Predicate::Eq, rank_, 0), first, after);
    start(first);
    Value old = build(opcode, data, sources);
    function.def(old).memory = function.memoryOperands.add(memory);
    jump(after);
    start(after);
    Value joined = build(G_PHI, data, {function.undefined(data), before, old, first});
    return intrinsic(data, {Intrinsic::Readfirstlane, joined});
  }

  Value applyOnce(const Inst& inst) {
    Value step = inst.source(1);
    Value count = resize(build(G_CTPOP, s32, {active_}), type(step));
    Value old = inFirstLane(inst.opcode, {inst[1], apply(G_MUL, step, count)},
                            MemoryOperand(function.memory(inst)));
    return apply(inst.opcode == G_ATOMICRMW_ADD ? G_ADD : G_SUB, old,
                 apply(G_MUL, step, resize(rank_, type(step))));
  }

  /// Each try applies the lanes' values to what memory holds, one at a time, so no rounding
  /// changes.
  Value applyInOrder(const Inst& inst) {
    MemoryOperand memory = function.memory(inst);
    memory.failureOrdering = withoutRelease(memory.ordering);
    Type data = type(inst.result());
    Value guess = load(data, inst.source(0),
                       {.bits = memory.bits, .space = memory.space, .alignLog2 = memory.alignLog2});
    Value own;
    loop<1>({intrinsic(data, {Intrinsic::Readfirstlane, guess})}, [&](std::array<Value, 1>& tried) {
      Value expected = tried[0];
      std::array<Value, 4> summed =
          loop<4>({active_, splat(s32, 0), expected, expected}, [&](std::array<Value, 4>& state) {
            auto& [left, done, sum, seen] = state;
            Value lane = build(G_CTTZ_ZERO_UNDEF, s32, {left});
            seen = choose(compare(Predicate::Eq, rank_, done), sum, seen);
            sum = apply(plainUpdate(inst.opcode), sum,
                        intrinsic(data, {Intrinsic::Readlane, inst[2], lane}));
            done = apply(G_ADD, done, 1);
            left = apply(G_AND, left, apply(G_SUB, left, 1));
            return compare(Predicate::Ne, left, 0);
          });
      own = summed[3];
      tried[0] = inFirstLane(G_ATOMIC_CMPXCHG, {inst[1], expected, summed[2]}, memory);
      return compare(Predicate::Ne, tried[0], expected);
    });
    return own;
  }

  Value active_;
  Value rank_; ///< How many active lanes come before this one.
};

} // namespace

bool combineWaveAtomics(Function& function) {
  // A pixel shader's helper lanes are active, but must not count.
  return function.target.os == Os::Hsa && WaveAtomics(function).run();
}

} // namespace swell
