#include "mir/cfg.h"

#include "mir/builder.h"

#include <algorithm>

namespace swell {
namespace {

void renamePredecessor(Function& function, BlockId block, BlockId from, BlockId to) {
  auto& predecessors = function[block].predecessors;
  std::replace(predecessors.begin(), predecessors.end(), from, to);
  for (InstId id : phis(function, block))
    for (Operand& operand : function[id].uses())
      if (operand == Operand(from))
        operand = to;
}

void renumber(SmallVector<BlockId, 2>& list, const IndexedVector<BlockId, BlockId>& numbers) {
  uint32_t kept = 0;
  for (BlockId block : list)
    if (numbers[block])
      list[kept++] = numbers[block];
  list.resize(kept);
}

void renumberPhi(Inst& phi, const IndexedVector<BlockId, BlockId>& numbers) {
  uint32_t kept = 1;
  for (uint32_t i = 1; i < phi.operandCount; i += 2) {
    if (BlockId predecessor = numbers[phi[i + 1].block()]) {
      phi[kept++] = phi[i];
      phi[kept++] = predecessor;
    }
  }
  phi.operandCount = kept;
}

} // namespace

void addEdge(Function& function, BlockId from, BlockId to) {
  if (function[from].successors.contains(to))
    return;
  function[from].successors.push_back(to);
  function[to].predecessors.push_back(from);
}

void computeEdges(Function& function) {
  for (Block& block : function.blocks) {
    block.predecessors.clear();
    block.successors.clear();
  }
  for (BlockId block : function.blocks.ids()) {
    const std::vector<InstId>& insts = function[block].insts;
    for (size_t i = firstTerminator(function, block); i < insts.size(); ++i)
      if (function[insts[i]].is(OpcodeFlag::Branch))
        for (Operand operand : function[insts[i]].uses())
          if (operand.isBlock())
            addEdge(function, block, operand.block());
  }
}

size_t firstTerminator(const Function& function, BlockId block) {
  const std::vector<InstId>& insts = function[block].insts;
  size_t position = insts.size();
  while (position > 0 && function[insts[position - 1]].is(OpcodeFlag::Terminator))
    --position;
  return position;
}

std::span<const InstId> phis(const Function& function, BlockId block) {
  const std::vector<InstId>& insts = function[block].insts;
  size_t count = 0;
  while (count < insts.size() && function[insts[count]].isPhi())
    ++count;
  return {insts.data(), count};
}

Operand& incoming(const Inst& phi, BlockId predecessor) {
  uint32_t position = 2;
  while (position < phi.operandCount && phi[position].block() != predecessor)
    position += 2;
  SWELL_CHECK(position < phi.operandCount);
  return phi[position - 1];
}

void redirectBranches(Function& function, BlockId block, BlockId from, BlockId to) {
  const std::vector<InstId>& insts = function[block].insts;
  for (size_t i = firstTerminator(function, block); i < insts.size(); ++i)
    for (Operand& operand : function[insts[i]].uses())
      if (operand == Operand(from))
        operand = to;
}

void moveSuccessors(Function& function, BlockId from, BlockId to) {
  function[to].successors = std::move(function[from].successors);
  function[to].unrollHint = std::exchange(function[from].unrollHint, UnrollHint::None);
  for (BlockId successor : function[to].successors)
    renamePredecessor(function, successor, from, to);
}

BlockId splitEdge(Function& function, BlockId from, BlockId to, Opcode branch) {
  BlockId middle = function.addBlock();
  Builder(function, middle).emit(branch, {}, {to});
  redirectBranches(function, from, to, middle);
  auto& successors = function[from].successors;
  std::replace(successors.begin(), successors.end(), to, middle);
  renamePredecessor(function, to, from, middle);
  function[middle].predecessors = {from};
  function[middle].successors = {to};
  return middle;
}

void reorderBlocks(Function& function, std::span<const BlockId> order) {
  IndexedVector<BlockId, BlockId> numbers(function.blocks.size());
  bool changed = order.size() != function.blocks.size();
  for (size_t i = 0; i < order.size(); ++i) {
    numbers[order[i]] = BlockId(i);
    changed |= order[i].index != i;
  }
  if (!changed)
    return;
  IndexedVector<BlockId, Block> blocks;
  blocks.reserve(order.size());
  for (BlockId old : order) {
    Block& block = blocks.emplace_back(std::move(function[old]));
    renumber(block.predecessors, numbers);
    renumber(block.successors, numbers);
    for (InstId id : block.insts) {
      Inst& inst = function[id];
      inst.block = numbers[old];
      if (inst.isPhi()) {
        renumberPhi(inst, numbers);
      } else if (inst.is(OpcodeFlag::Terminator) || inst.opcode == Opcode::SPLIT_LANES) {
        for (Operand& operand : inst.uses())
          if (operand.isBlock())
            operand = numbers[operand.block()];
      }
    }
  }
  function.blocks = std::move(blocks);
}

std::vector<BlockId> reversePostOrder(const Function& function) {
  struct Visit {
    BlockId block;
    uint32_t remaining;
  };
  std::vector<BlockId> order;
  order.reserve(function.blocks.size());
  IndexedVector<BlockId, uint8_t> seen(function.blocks.size());
  std::vector<Visit> stack;
  auto visit = [&](BlockId block) {
    if (!std::exchange(seen[block], true))
      stack.push_back({block, function[block].successors.size()});
  };
  visit(BlockId(0));
  while (!stack.empty()) {
    Visit& top = stack.back();
    // The successor that is visited last comes first, which keeps the source's order.
    if (top.remaining > 0) {
      visit(function[top.block].successors[--top.remaining]);
    } else {
      order.push_back(top.block);
      stack.pop_back();
    }
  }
  std::reverse(order.begin(), order.end());
  return order;
}

void sortBlocks(Function& function) {
  reorderBlocks(function, reversePostOrder(function));
}

} // namespace swell
