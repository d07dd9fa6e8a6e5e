#include "optimize/outline.h"

#include "analysis/irreducible.h"
#include "mir/cfg.h"
#include "optimize/closing.h"
#include "optimize/properties.h"
#include "optimize/unroll_plan.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

constexpr uint64_t kBranchSize = 4;
constexpr size_t kMaxTests = 4;
constexpr uint32_t kGuessedIterations = 4;

bool hasCycle(const Function& function) {
  for (BlockId block : function.blocks.ids())
    for (BlockId successor : function[block].successors)
      if (successor <= block)
        return true;
  return false;
}

/// Reverse post-order, but with the whole of each loop where its header is.
std::vector<BlockId> orderByLoops(const DominatorTree& dominators, const LoopForest& loops) {
  IndexedVector<LoopId, std::vector<BlockId>> members(loops.size());
  std::vector<BlockId> outside;
  for (BlockId block : dominators.order()) {
    LoopId loop = loops.isHeader(block) ? loops[loops.loopOf(block)].parent : loops.loopOf(block);
    (loop ? members[loop] : outside).push_back(block);
  }
  std::vector<BlockId> order;
  std::vector<BlockId> stack(outside.rbegin(), outside.rend());
  while (!stack.empty()) {
    BlockId block = order.emplace_back(stack.back());
    stack.pop_back();
    if (loops.isHeader(block))
      stack.insert(stack.end(), members[loops.loopOf(block)].rbegin(),
                   members[loops.loopOf(block)].rend());
  }
  return order;
}

bool isIndexArithmetic(const Inst& inst) {
  constexpr Opcode kOpcodes[] = {G_ADD,  G_SUB,  G_MUL,   G_SHL,    G_LSHR,   G_ASHR, G_AND,
                                 G_OR,   G_XOR,  G_SDIV,  G_UDIV,   G_SREM,   G_UREM, G_ICMP,
                                 G_SEXT, G_ZEXT, G_TRUNC, G_SELECT, G_PTR_ADD};
  return std::ranges::find(kOpcodes, inst.opcode) != std::end(kOpcodes);
}

/// The space of the object that a pointer is offset from.
AddressSpace rootSpace(const Function& function, Value pointer) {
  constexpr unsigned kMaxSteps = 8;
  const Inst* def = &function.def(pointer);
  for (unsigned step = 0; step < kMaxSteps && (def->opcode == G_PTR_ADD ||
                                               def->opcode == G_ADDRSPACE_CAST || def->isPhi());
       ++step)
    def = &function.def(def->source(0));
  return def->opcode == G_FRAME_INDEX || def->opcode == G_GLOBAL_VALUE || def->opcode == G_CONSTANT
             ? function.type(def->result()).addressSpace()
             : AddressSpace::Flat;
}

/// How a value varies with the counters of the loops around it.
enum class Variation : uint8_t {
  Other,
  Offset,  ///< It is made of counters and invariants, so its copies are likely to share their work.
  Counted, ///< It is made of counters and constants, so its copies are constants.
};

} // namespace

Outline::Outline(Function& source, IndexedVector<Value, uint32_t> counts, const CallSize& callSize)
    : function(source), useCounts(std::move(counts)) {
  if (!hasCycle(source))
    return;
  DominatorTree dominators(source);
  if (!isReducible(source, dominators)) {
    makeReducible(source);
    dominators = DominatorTree(source);
  }
  loops.emplace(source, dominators);
  if (std::vector<BlockId> order = orderByLoops(dominators, *loops);
      order.size() != source.blocks.size() || !std::ranges::is_sorted(order)) {
    reorderBlocks(source, order);
    dominators = DominatorTree(source);
    loops.emplace(source, dominators);
  }
  shapes.resize(loops->size());
  for (LoopId loop : loops->ids())
    findTests(loop, dominators);
  measure(callSize);
  effects = findLoopEffects(source, *loops);
  IndexedVector<LoopId, Span> spans;
  IndexedVector<BlockId, LoopId> spanOf;
  for (LoopId loop : loops->ids())
    spans.push_back({(*loops)[loop].last, (*loops)[loop].parent});
  for (BlockId block : source.blocks.ids())
    spanOf.push_back(loopOf(block));
  closeSpans(source, dominators, spans, spanOf);
  useCounts.resize(source.values.size(), 2);
}

void Outline::findTests(LoopId loop, const DominatorTree& dominators) {
  constexpr unsigned kMaxClimb = 64;
  LoopShape& shape = shapes[loop];
  BlockId header = (*loops)[loop].header;
  unsigned latches = 0;
  for (BlockId predecessor : function[header].predecessors) {
    if (predecessor < header)
      continue;
    shape.latch = ++latches == 1 ? predecessor : BlockId();
    if (function[predecessor].unrollHint != UnrollHint::None)
      shape.hint = function[predecessor].unrollHint;
  }
  auto consider = [&](BlockId block) {
    const auto& successors = function[block].successors;
    if (loopOf(block) == loop && successors.size() == 2 &&
        isIn(loop, successors[0]) != isIn(loop, successors[1]) && shape.tests.size() < kMaxTests)
      shape.tests.push_back(block);
  };
  if (!shape.latch)
    return;
  consider(header);
  BlockId block = shape.latch;
  for (unsigned step = 0; step < kMaxClimb && block != header; ++step) {
    consider(block);
    block = dominators.idom(block);
  }
}

void Outline::measure(const CallSize& callSize) {
  constexpr unsigned kMaxIndexedDepth = 8;
  struct Dependence {
    Variation variation = Variation::Other;
    uint32_t outermost = UINT32_MAX; ///< The least depth of the loops whose counters it follows.
  };
  IndexedVector<Value, Dependence> dependences(function.values.size());
  auto dependenceOf = [&](const Inst& inst, LoopId loop) {
    Dependence result{Variation::Counted};
    for (Operand use : inst.uses()) {
      const Inst* def = use.isValue() ? &function.def(use.value()) : nullptr;
      if (!def || def->opcode == G_CONSTANT)
        continue;
      Dependence source = dependences[use.value()];
      if (source.variation == Variation::Other && !isIn(loop, def->block))
        source.variation =
            function.type(use.value()).isPointer() ? Variation::Counted : Variation::Offset;
      result = {std::min(result.variation, source.variation),
                std::min(result.outermost, source.outermost)};
    }
    return result;
  };
  // A callee's argument may be a constant where it is inlined.
  auto startOf = [&](const Inst& phi, BlockId latch, uint32_t depth) {
    Value start = phi.source(phi[2].block() == latch ? 2 : 0);
    Opcode opcode = function.def(start).opcode;
    if (opcode == G_CONSTANT || opcode == G_ARGUMENT || function.type(start).isPointer())
      return Dependence{Variation::Counted, depth};
    return Dependence{std::max(dependences[start].variation, Variation::Offset),
                      std::min(dependences[start].outermost, depth)};
  };
  auto noteIndex = [&](Value index, LoopId loop, bool LoopShape::* flag) {
    if (flag == &LoopShape::indexesArray && dependences[index].variation != Variation::Counted)
      return;
    uint32_t outermost = dependences[index].outermost;
    for (unsigned step = 0; loop && step < kMaxIndexedDepth && (*loops)[loop].depth >= outermost;
         ++step, loop = (*loops)[loop].parent)
      shapes[loop].*flag = true;
  };

  for (BlockId block : function.blocks.ids()) {
    LoopId loop = loopOf(block);
    if (!loop)
      continue;
    LoopShape& shape = shapes[loop];
    for (InstId id : function[block].insts) {
      const Inst& inst = function[id];
      if (inst.isPhi() && loops->isHeader(block)) {
        if (shape.latch && isCounter(function, inst, shape.latch))
          dependences[inst.result()] = startOf(inst, shape.latch, (*loops)[loop].depth);
      } else if (Dependence found = isIndexArithmetic(inst) || inst.opcode == G_ADDRSPACE_CAST
                                        ? dependenceOf(inst, loop)
                                        : Dependence();
                 found.variation != Variation::Other) {
        dependences[inst.result()] = found;
      } else if (inst.opcode == G_BRCOND) {
        bool stays = dependences[inst.source(0)].variation != Variation::Counted;
        shape.size += stays ? kBranchSize : 0;
        shape.branches |= stays && (!shape.tests.contains(block) || shape.tests.size() > 1);
      } else if (inst.is(OpcodeFlag::Call)) {
        shape.size += callSize(inst);
        shape.calls = true;
      } else if (inst.opcode != G_BR && !isFree(function, inst) && !isLifetimeMarker(inst)) {
        AddressSpace space = isAccess(inst)
                                 ? rootSpace(function, inst.source(pointerPosition(inst)))
                                 : AddressSpace::Flat;
        // SROA removes an access to the stack, once its offset is a constant.
        shape.size += space != AddressSpace::Private;
        if (inst.opcode == G_EXTRACT_VECTOR_ELT || inst.opcode == G_INSERT_VECTOR_ELT)
          noteIndex(inst.uses().back().value(), loop, &LoopShape::indexesArray);
        else if (space == AddressSpace::Private || space == AddressSpace::Local)
          noteIndex(inst.source(pointerPosition(inst)), loop,
                    space == AddressSpace::Private ? &LoopShape::indexesArray
                                                   : &LoopShape::indexesLds);
      }
    }
  }

  // Inner loops come first.
  for (LoopId loop : loops->ids()) {
    LoopId parent = (*loops)[loop].parent;
    if (!parent)
      continue;
    const LoopShape& inner = shapes[loop];
    LoopShape& outer = shapes[parent];
    uint32_t copies = countFullCopies(*this, loop, [&](Value value) {
      const Inst& def = function.def(value);
      bool isCarried = def.isPhi() && def.block == (*loops)[loop].header;
      return symbolicOf(function,
                        isCarried ? def.source(def[2].block() == inner.latch ? 2 : 0) : value);
    });
    // One whose count follows from the counters around it is known in each copy of those.
    if (copies == 0 && inner.hint != UnrollHint::Never &&
        std::ranges::any_of(inner.tests, [&](BlockId test) {
          Dependence found = dependences[function[function[test].insts.end()[-2]].source(0)];
          return found.variation == Variation::Counted && found.outermost < (*loops)[loop].depth;
        }))
      copies = kGuessedIterations;
    outer.size += copies != 0 ? inner.size * copies : inner.size + kBranchSize;
    outer.hasInnerLoop |= copies == 0 || inner.hasInnerLoop;
    outer.branches |= inner.branches;
    outer.calls |= inner.calls;
  }
}

} // namespace swell
