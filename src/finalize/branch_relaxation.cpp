// A branch reaches 128 KiB each way. After: one that might not reach computes its target in the
// spare SGPR pair instead. One round is enough, because distances assume that every branch grows.
#include "finalize/passes.h"

#include "analysis/register_access.h"
#include "asm/wait_fields.h"
#include "elf/emit.h"
#include "mir/builder.h"
#include "mir/cfg.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

constexpr int64_t kReachWords = INT16_MAX;
constexpr uint32_t kMaxGrowthWords = 18;
constexpr uint32_t kMaxInstructionWords = 9; ///< SI_PC_ADD_REL_OFFSET.

constexpr std::pair<Opcode, Opcode> kOpposites[] = {{S_CBRANCH_SCC0, S_CBRANCH_SCC1},
                                                    {S_CBRANCH_VCCZ, S_CBRANCH_VCCNZ},
                                                    {S_CBRANCH_EXECZ, S_CBRANCH_EXECNZ}};

Opcode opposite(const Inst& branch) {
  for (auto [a, b] : kOpposites)
    if (branch.opcode == a || branch.opcode == b)
      return branch.opcode == a ? b : a;
  fail(branch.location, "{} cannot reach its target", mnemonic(branch.opcode));
}

bool isDirectBranch(const Inst& inst) {
  return inst.is(OpcodeFlag::Branch) && inst.operandCount != 0 && inst[0].isBlock();
}

/// The branches among the last instructions of a block. A wait may sit between two of them.
SmallVector<InstId, 4> branchesOf(const Function& function, BlockId block) {
  SmallVector<InstId, 4> branches;
  const std::vector<InstId>& insts = function[block].insts;
  for (size_t i = insts.size(); i-- > 0;) {
    const Inst& inst = function[insts[i]];
    if (isDirectBranch(inst))
      branches.push_back(insts[i]);
    else if (!inst.is(OpcodeFlag::Terminator) && !inst.is(OpcodeFlag::SideEffects))
      break;
  }
  return branches;
}

/// `offsets` gives each block's start, and the end, or bounds that are at least as far apart.
std::vector<InstId> findFarBranches(const Function& function, std::vector<uint32_t> offsets) {
  uint32_t growth = 0;
  for (BlockId block : function.blocks.ids()) {
    growth += branchesOf(function, block).size() * kMaxGrowthWords;
    offsets[block.index + 1] += growth;
  }
  std::vector<InstId> far;
  for (BlockId block : function.blocks.ids()) {
    constexpr int64_t kTailWords = 64; // More than follows any branch in its own block.
    for (InstId id : branchesOf(function, block)) {
      int64_t distance = int64_t{offsets[function[id][0].payload]} - offsets[block.index + 1];
      if (std::abs(distance) + kTailWords > kReachWords)
        far.push_back(id);
    }
  }
  std::ranges::sort(far);
  return far;
}

std::vector<InstId> findFarBranches(const Function& function) {
  std::vector<uint32_t> bounds{0};
  for (const Block& block : function.blocks)
    bounds.push_back(bounds.back() + block.insts.size() * kMaxInstructionWords);
  if (findFarBranches(function, std::move(bounds)).empty())
    return {};
  return findFarBranches(function, blockOffsets(function));
}

/// Turns each far conditional branch into a near one that skips a far unconditional one.
void isolateFarBranches(Function& function, std::span<const InstId> far) {
  Builder builder(function);
  std::vector<BlockId> order;
  for (BlockId block : function.blocks.ids()) {
    order.push_back(block);
    for (InstId id : builder.rewrite(block)) {
      Inst& inst = function[id];
      if (!isDirectBranch(inst) || inst.opcode == S_BRANCH ||
          !std::ranges::binary_search(far, id)) {
        builder.append(id);
        continue;
      }
      BlockId taken = function.addBlock();
      BlockId rest = function.addBlock();
      builder.emit(opposite(inst), {}, {rest});
      inst.opcode = S_BRANCH;
      builder.block = taken;
      builder.append(id);
      builder.block = rest;
      order.insert(order.end(), {taken, rest});
    }
  }
  reorderBlocks(function, order);
}

void rebuildEdges(Function& function) {
  for (Block& block : function.blocks) {
    block.predecessors.clear();
    block.successors.clear();
  }
  for (BlockId block : function.blocks.ids()) {
    for (InstId id : branchesOf(function, block))
      addEdge(function, block, function[id][0].block());
    const std::vector<InstId>& insts = function[block].insts;
    bool stops =
        !insts.empty() && info(function[insts.back()].opcode)
                              .flags.hasAny({OpcodeFlag::NoFallThrough, OpcodeFlag::Return});
    if (!stops && block.index + 1 < function.blocks.size())
      addEdge(function, block, BlockId(block.index + 1));
  }
}

bool mayReadScc(const Function& function, BlockId block) {
  constexpr size_t kLookAhead = 64;
  const std::vector<InstId>& insts = function[block].insts;
  for (size_t i = 0; i < std::min(insts.size(), kLookAhead); ++i) {
    const Inst& inst = function[insts[i]];
    if (reads(inst, reg::kScc))
      return true;
    if (writes(inst, reg::kScc) || inst.is(OpcodeFlag::Return))
      return false;
  }
  return true;
}

void emitLongBranch(Builder& builder, BlockId target) {
  Function& function = builder.function;
  if (function.info.spareSgprPair == reg::kNone)
    fail(builder.location, "'{}' needs a long branch but has no SGPRs to spare for it",
         function.name());
  Operand pair = physical(function.info.spareSgprPair, 2);
  Operand low = pair.part(0);
  Operand high = pair.part(1);
  // SCC travels in the address's lowest bit, which is otherwise zero.
  bool keepsScc = mayReadScc(function, target);
  // GFX12 may not interlock these registers, and nor may GFX11 in wave64.
  bool settles = function.target.atLeast(function.target.waveSize() == 64 ? Generation::Gfx11
                                                                          : Generation::Gfx12);
  auto settle = [&](InstFlags flags = {}) {
    if (settles)
      builder.emit(S_WAITCNT_DEPCTR, {}, {imm(depctr::kSaluSgprWrites.with(depctr::kNoWait, 0))},
                   flags);
  };
  builder.emit(S_GETPC_B64, {pair}, {}, InstFlag::BundledWithNext);
  settle(InstFlag::BundledWithNext);
  builder.emit(keepsScc ? S_ADDC_U32 : S_ADD_U32, {low}, {low, target});
  // GFX12 does not extend the address's sign.
  if (function.target.atLeast(Generation::Gfx12))
    builder.emit(S_SEXT_I32_I16, {high}, {high});
  settle();
  builder.emit(S_ADDC_U32, {high}, {high, imm(target <= builder.block ? -1 : 0)});
  // The distance counts from the addition, and a wait lies between that and the address.
  if (settles) {
    settle();
    builder.emit(S_ADD_U32, {low}, {low, imm(sizeof(uint32_t))});
    builder.emit(S_ADDC_U32, {high}, {high, imm(0)});
  }
  if (keepsScc) {
    settle();
    builder.emit(S_BITCMP1_B32, {}, {low, imm(0)});
    builder.emit(S_BITSET0_B32, {low}, {imm(0), low});
  }
  // Like LLVM's, the jump leaves no write of an SGPR in flight.
  unsigned everyWrite = depctr::kNoWait;
  for (const ImmediateField& field :
       {depctr::kSaluSgprWrites, depctr::kValuVccWrites, depctr::kValuSgprWrites})
    everyWrite = field.with(everyWrite, 0);
  if (settles)
    builder.emit(S_WAITCNT_DEPCTR, {}, {imm(everyWrite)});
  builder.emit(S_SETPC_B64, {}, {pair});
}

/// GFX10.1 mishandles a branch over exactly 63 words, so such a one is made to skip another.
void avoidFaultyOffset(Function& function) {
  constexpr int64_t kFaultyOffset = 0x3f;
  for (bool changed = true; std::exchange(changed, false);) {
    std::vector<uint32_t> offsets = blockOffsets(function);
    for (BlockId block : function.blocks.ids()) {
      const std::vector<InstId>& insts = function[block].insts;
      for (InstId id : branchesOf(function, block)) {
        // All that follows a branch in its block takes one word.
        int64_t after = insts.end() - std::ranges::find(insts, id) - 1;
        if (int64_t{offsets[function[id][0].payload]} - offsets[block.index + 1] + after !=
            kFaultyOffset)
          continue;
        Builder builder(function, BlockId(block.index + 1));
        builder.emit(S_NOP, {}, {imm(0)});
        std::vector<InstId>& padded = function[builder.block].insts;
        std::rotate(padded.begin(), padded.end() - 1, padded.end());
        changed = true;
      }
    }
  }
}

void lengthenBranches(Function& function, std::span<const InstId> far) {
  isolateFarBranches(function, far);
  rebuildEdges(function);
  Builder builder(function);
  for (InstId id : far) {
    const Inst& branch = function[id];
    builder.block = branch.block;
    builder.location = branch.location;
    SWELL_CHECK(function[branch.block].insts.back() == id);
    function[branch.block].insts.pop_back();
    emitLongBranch(builder, branch[0].block());
  }
}

} // namespace

void relaxBranches(Function& function) {
  if (std::vector<InstId> far = findFarBranches(function); !far.empty())
    lengthenBranches(function, far);
  if (function.target.has(Feature::Gfx10_1Bugs))
    avoidFaultyOffset(function);
}

} // namespace swell
