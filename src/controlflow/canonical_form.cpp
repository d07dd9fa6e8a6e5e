#include "controlflow/canonical_form.h"

#include "analysis/irreducible.h"
#include "analysis/loops.h"
#include "mir/builder.h"
#include "mir/cfg.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

Inst& terminator(const Function& function, BlockId block) {
  return function[function[block].insts.back()];
}

/// Drops conditional branches into blocks that only say they are never reached.
void removeDeadEnds(Function& function) {
  bool changed = false;
  for (BlockId block : function.blocks.ids()) {
    auto& insts = function[block].insts;
    if (function[block].successors.size() != 2)
      continue;
    auto isDeadEnd = [&](BlockId target) {
      return function[target].insts.size() == 1 &&
             terminator(function, target).opcode == SI_MASKED_UNREACHABLE;
    };
    Operand& taken = function[insts[insts.size() - 2]][1];
    Operand& otherwise = function[insts.back()][0];
    if (!isDeadEnd(taken.block()) && !isDeadEnd(otherwise.block()))
      continue;
    otherwise = isDeadEnd(taken.block()) ? otherwise : taken;
    insts.erase(insts.end() - 2);
    changed = true;
  }
  if (changed) {
    computeEdges(function);
    sortBlocks(function);
  }
}

/// The exit comes last, so every path must lead there. An endless loop gets an edge that is never
/// taken.
void openEndlessLoops(Function& function) {
  IndexedVector<BlockId, uint8_t> ends(function.blocks.size());
  std::vector<BlockId> ending;
  size_t followed = 0;
  auto markPathsTo = [&](BlockId last) {
    ends[ending.emplace_back(last)] = true;
    for (; followed < ending.size(); ++followed)
      for (BlockId predecessor : function[ending[followed]].predecessors)
        if (!std::exchange(ends[predecessor], true))
          ending.push_back(predecessor);
  };
  for (BlockId block : function.blocks.ids())
    if (function[block].successors.empty())
      markPathsTo(block);
  if (ending.empty() || ending.size() == function.blocks.size())
    return;
  std::vector<BlockId> order = reversePostOrder(function);
  for (auto block = order.rbegin(); block != order.rend(); ++block) {
    if (ends[*block])
      continue;
    BlockId next = function[*block].successors[0];
    Builder builder(function);
    BlockId fork = splitEdge(function, *block, next, G_BR);
    BlockId end = function.addBlock();
    builder.rewrite(fork);
    builder.emit(G_BRCOND, {}, {function.constant(s1, 1), next});
    builder.emit(G_BR, {}, {end});
    addEdge(function, fork, end);
    Builder(function, end).emit(SI_MASKED_UNREACHABLE, {}, {});
    ends.resize(function.blocks.size());
    markPathsTo(end);
  }
}

/// What a block that ends in a return leaves in a register.
Inst* returnedCopy(const Function& function, BlockId block, Operand returned) {
  const auto& insts = function[block].insts;
  if (terminator(function, block).opcode == SI_RETURN)
    for (auto id = insts.rbegin(); id != insts.rend(); ++id)
      if (function[*id].opcode == COPY && function[*id][0] == returned.withoutModifiers())
        return &function[*id];
  return nullptr;
}

/// Lanes that finish early must wait for the rest, so all leave through one block.
void unifyExits(Function& function) {
  std::vector<BlockId> exits;
  SmallVector<Operand> returned;
  for (BlockId block : function.blocks.ids()) {
    if (!function[block].successors.empty())
      continue;
    exits.push_back(block);
    if (terminator(function, block).opcode == SI_RETURN)
      returned = SmallVector<Operand>(terminator(function, block).uses());
  }
  if (exits.empty() || (exits.size() == 1 && terminator(function, exits[0]).is(OpcodeFlag::Return)))
    return;

  Builder builder(function, function.addBlock());
  SmallVector<Value> values;
  for (Operand reg : returned) {
    SmallVector<Operand> operands;
    Type type = Type::scalar(32 * reg.dwords);
    for (BlockId block : exits)
      if (Inst* copy = returnedCopy(function, block, reg))
        type = function.type(copy->source(0));
    for (BlockId block : exits) {
      Inst* copy = returnedCopy(function, block, reg);
      operands.push_back(copy ? copy->source(0) : function.undefined(type));
      operands.push_back(block);
      if (copy)
        (*copy)[0] = function.addValue(type);
    }
    values.push_back(builder.build(G_PHI, type, operands));
  }
  for (unsigned i = 0; i < returned.size(); ++i)
    builder.emit(COPY, {returned[i].withoutModifiers()}, {values[i]});
  builder.emit(SI_RETURN, {}, returned);
  for (BlockId block : exits) {
    function[block].insts.pop_back();
    Builder(function, block).emit(G_BR, {}, {builder.block});
    addEdge(function, block, builder.block);
  }
}

/// Sends the edges from `sources`, which are sorted, to `target` through one new block.
void funnel(Function& function, std::span<const BlockId> sources, BlockId target) {
  Builder builder(function, function.addBlock());
  auto isSource = [&](BlockId block) {
    return std::binary_search(sources.begin(), sources.end(), block);
  };
  for (InstId id : phis(function, target)) {
    Inst& phi = function[id];
    SmallVector<Operand> moved;
    uint32_t kept = 1;
    bool allSame = true;
    for (uint32_t i = 1; i < phi.operandCount; i += 2) {
      if (isSource(phi[i + 1].block())) {
        moved.append(phi.operands().subspan(i, 2));
        allSame &= phi[i] == moved[0];
      } else {
        phi[kept++] = phi[i];
        phi[kept++] = phi[i + 1];
      }
    }
    phi[kept++] = allSame ? moved[0] : builder.build(G_PHI, function.type(phi.result()), moved);
    phi[kept++] = builder.block;
    phi.operandCount = kept;
  }
  builder.emit(G_BR, {}, {target});
  auto& predecessors = function[target].predecessors;
  predecessors.erase(std::remove_if(predecessors.begin(), predecessors.end(), isSource),
                     predecessors.end());
  addEdge(function, builder.block, target);
  for (BlockId source : sources) {
    redirectBranches(function, source, target, builder.block);
    auto& successors = function[source].successors;
    std::replace(successors.begin(), successors.end(), target, builder.block);
    function[builder.block].predecessors.push_back(source);
  }
}

void addPreheadersAndLatches(Function& function, const LoopForest& loops) {
  for (LoopId loop : loops.ids()) {
    BlockId header = loops[loop].header;
    SmallVector<BlockId> entries;
    SmallVector<BlockId> latches;
    for (BlockId predecessor : function[header].predecessors)
      (loops.contains(loop, predecessor) ? latches : entries).push_back(predecessor);
    std::sort(entries.begin(), entries.end());
    std::sort(latches.begin(), latches.end());
    if (entries.size() > 1 || function[entries[0]].successors.size() > 1)
      funnel(function, entries, header);
    if (latches.size() > 1 || loops.loopOf(latches[0]) != loop)
      funnel(function, latches, header);
  }
}

/// A pre-order of the dominator tree in which a loop's exits hang from its header, after its body.
std::vector<BlockId> structuredOrder(const Function& function, const DominatorTree& dominators,
                                     const LoopForest& loops) {
  struct Links {
    BlockId firstInside, firstOutside, next;
  };
  IndexedVector<BlockId, Links> links(function.blocks.size());
  BlockId exit;
  for (BlockId block : dominators.order().subspan(1)) {
    if (function[block].successors.empty()) {
      exit = block;
      continue;
    }
    BlockId parent = dominators.idom(block);
    LoopId left = loops.outermostLeft(parent, block);
    BlockId& first = left ? links[loops[left].header].firstOutside : links[parent].firstInside;
    links[block].next = std::exchange(first, block);
  }
  std::vector<BlockId> order;
  std::vector<BlockId> stack{BlockId(0)};
  while (!stack.empty()) {
    BlockId block = order.emplace_back(stack.back());
    stack.pop_back();
    for (BlockId first : {links[block].firstOutside, links[block].firstInside})
      for (BlockId child = first; child; child = links[child].next)
        stack.push_back(child);
  }
  if (exit)
    order.push_back(exit);
  return order;
}

} // namespace

void canonicalizeControlFlow(Function& function) {
  removeDeadEnds(function);
  openEndlessLoops(function);
  unifyExits(function);
  if (function.blocks.size() == 1)
    return;
  DominatorTree dominators(function);
  if (!isReducible(function, dominators)) {
    makeReducible(function);
    dominators = DominatorTree(function);
  }
  LoopForest loops(function, dominators);
  size_t blockCount = function.blocks.size();
  addPreheadersAndLatches(function, loops);
  if (function.blocks.size() != blockCount) {
    dominators = DominatorTree(function);
    loops = LoopForest(function, dominators);
  }
  reorderBlocks(function, structuredOrder(function, dominators, loops));
}

} // namespace swell
