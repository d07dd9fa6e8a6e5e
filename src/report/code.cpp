#include "report/code.h"

#include "analysis/loops.h"
#include "asm/instruction_printer.h"
#include "elf/listing.h"
#include "report/matrix_loops.h"

#include <algorithm>

namespace swell::report {
namespace {

/// A wave leaves a divergent loop when it runs out of lanes.
bool leavesForWantOfLanes(const Function& function, const LoopForest& loops, BlockId block) {
  auto testsExec = [&](InstId id) {
    Opcode opcode = function[id].opcode;
    return opcode == Opcode::S_CBRANCH_EXECZ || opcode == Opcode::S_CBRANCH_EXECNZ;
  };
  auto isOutside = [&](BlockId next) { return !loops.contains(loops.loopOf(block), next); };
  return std::ranges::any_of(function[block].insts, testsExec) &&
         std::ranges::any_of(function[block].successors, isOutside);
}

std::vector<CodeBlock> describeBlocks(const Function& function, const Listing& listing) {
  LoopForest loops(function, DominatorTree(function));
  IndexedVector<LoopId, uint8_t> isDivergent(loops.size());
  for (BlockId block : function.blocks.ids())
    if (leavesForWantOfLanes(function, loops, block))
      isDivergent[loops.loopOf(block)] = true;
  std::vector<CodeBlock> blocks;
  for (BlockId id : function.blocks.ids()) {
    CodeBlock& block = blocks.emplace_back();
    uint32_t start = id.index == 0 ? 0 : listing.blockOffsets[id.index] * sizeof(uint32_t);
    block.firstRow =
        std::ranges::lower_bound(listing.instructions, start, {}, &ListedInstruction::offset) -
        listing.instructions.begin();
    for (BlockId successor : function[id].successors)
      block.successors.push_back(successor.index);
    block.loopDepth = loops.depth(id);
    block.isLoopHeader = loops.isHeader(id);
    block.isInDivergentLoop = loops.loopOf(id) && isDivergent[loops.loopOf(id)];
  }
  return blocks;
}

} // namespace

Category categoryOf(Opcode opcode) {
  using enum OpcodeFlag;
  const OpcodeInfo& known = info(opcode);
  if (isVectorMemory(known.format))
    return Category::VectorMemory;
  if (known.flags.hasAny({Branch, Return, Call, NoFallThrough}))
    return Category::Branch;
  switch (known.format) {
  case Format::Smem:
    return Category::ScalarMemory;
  case Format::Ds:
    return Category::Lds;
  case Format::Sopp:
    return Category::Other;
  case Format::Sop1:
  case Format::Sop2:
  case Format::Sopc:
  case Format::Sopk:
    return Category::Scalar;
  default:
    return known.flags.has(Matrix) ? Category::Matrix : Category::Vector;
  }
}

Code describeCode(const Function& function, const DecisionLog& log) {
  Listing listing = listFunction(function);
  Code code{.blocks = describeBlocks(function, listing)};
  IndexedVector<InstId, InstId> partners(function.instCount());
  for (const Block& block : function.blocks)
    for (size_t i = 1; i < block.insts.size(); ++i)
      if (function[block.insts[i - 1]].has(InstFlag::DualWithNext))
        partners[block.insts[i - 1]] = block.insts[i];
  IndexedVector<InstId, uint8_t> forks(function.instCount());
  for (InstId id : log.forks)
    forks[id] = true;

  size_t block = 0;
  PerFile<uint32_t> live;
  for (const ListedInstruction& listed : listing.instructions) {
    while (block + 1 < code.blocks.size() && code.blocks[block + 1].firstRow <= code.rows.size())
      ++block;
    Row row{listed.offset, listed.textOffset};
    InstId partner = listed.origin ? partners[listed.origin] : InstId();
    std::optional<PerFile<uint32_t>> measured;
    size_t half = 0;
    for (InstId id : {listed.origin, partner}) {
      if (!id)
        break;
      row.locations[half++] = function[id].location;
      row.forks |= forks[id] != 0;
      if (id.index < log.pressures.size() && log.pressures[id] &&
          (!measured || log.pressures[id]->vector > measured->vector))
        measured = log.pressures[id];
    }
    // A copy, a spill or a wait changes nothing that is live.
    row.live = live = measured.value_or(live);
    row.loopDepth = code.blocks[block].loopDepth;
    code.rows.push_back(row);
    ++code.mix[static_cast<size_t>(partner ? Category::Dual : categoryOf(listed.opcode))];
  }
  code.matrixLoops = timeMatrixLoops(function);
  printBlockLabel(code.labelPrefix, function, BlockId(0));
  code.labelPrefix.pop_back();
  code.text = std::move(listing.text);
  return code;
}

} // namespace swell::report
