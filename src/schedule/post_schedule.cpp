// A list scheduler over physical registers. It looks only at a window that starts at the oldest
// instruction not yet placed, so it is linear, and a dependence is one bit of a word.
// Of the instructions that could issue soonest it takes the one with the longest path below it,
// then looks for a VOPD partner.
#include "schedule/post_schedule.h"

#include "analysis/register_access.h"
#include "schedule/vopd.h"
#include "target/machine_model.h"

#include <algorithm>

namespace swell {
namespace {

/// Bit k stands for the instruction k + 1 places away.
using Neighbours = uint32_t;
constexpr uint32_t kWindow = 32;
constexpr uint32_t kNoNode = UINT32_MAX;
/// Cycles for which a pair may wait for its second half. Other waves can use those cycles, but
/// nothing wins back an issue slot.
constexpr uint32_t kPairSlack = 5;
/// Makes a memory instruction the first choice among those that are ready.
constexpr uint32_t kMemoryUrgency = 1 << 30;

bool isMemory(const OpcodeInfo& row) {
  return row.format == Format::Smem || row.format >= Format::Ds;
}

/// Nothing moves across such an instruction. That covers the implicit reads of EXEC and MODE.
bool endsRegion(const Inst& inst) {
  constexpr OpcodeFlags kFixed{OpcodeFlag::SideEffects, OpcodeFlag::Terminator, OpcodeFlag::Call,
                               OpcodeFlag::WritesExec, OpcodeFlag::WritesMode};
  const OpcodeInfo& row = info(inst.opcode);
  if (row.flags.hasAny(kFixed) || inst.has(InstFlag::SideEffects) || isJoinedToNext(inst) ||
      inst.opcode == Opcode::S_GETPC_B64)
    return true;
  if (row.format == Format::Pseudo)
    return inst.opcode != Opcode::IMPLICIT_DEF && inst.opcode != Opcode::SI_PC_ADD_REL_OFFSET;
  return writes(inst, reg::kExecLo, 2);
}

class PostScheduler {
public:
  explicit PostScheduler(Function& function)
      : function_(function), pairs_(hasVopd(function.target)) {}

  void scheduleBlock(std::vector<InstId>& insts) {
    size_t start = 0;
    for (size_t i = 0; i <= insts.size(); ++i) {
      bool isFixed = i == insts.size() || endsRegion(function_[insts[i]]) ||
                     (i != 0 && isJoinedToNext(function_[insts[i - 1]]));
      if (!isFixed)
        continue;
      if (i - start > 2)
        scheduleRegion(std::span(insts).subspan(start, i - start));
      start = i + 1;
    }
  }

private:
  struct Node {
    InstId id;
    Neighbours predecessors = 0;
    Neighbours successors = 0;
    uint32_t firstProducer = 0; ///< Its part of `producers_` ends where the next node's starts.
    uint32_t priority = 0;
    uint32_t cycle = 0; ///< When its sources arrive; once it is placed, when its result does.
    uint16_t latency = 0;
    uint8_t issue = 1;
    bool isMemory = false;
    bool continuesCluster = false;
    bool isPlaced = false;
    DualProfile dual;
  };

  /// Positions count on from one region to the next, so this never needs clearing.
  struct RegisterUse {
    uint32_t writer = 0;
    uint32_t lastReader = 0;
    Neighbours readers = 0; ///< Since the last write. Bit k is k places before `lastReader`.
  };

  static Neighbours shifted(Neighbours set, uint32_t distance) {
    return distance < kWindow ? set << distance : 0;
  }

  void addDependences(Node& node, const Inst& inst, uint32_t position) {
    Neighbours before = 0;
    forEachRead(inst, [&](Register first, unsigned dwords) {
      for (unsigned r = first; r < first + dwords; ++r) {
        RegisterUse& use = registers_[r];
        if (use.writer >= base_) {
          before |= shifted(1, position - use.writer - 1);
          producers_.push_back(use.writer - base_);
        }
        use.readers = shifted(use.readers, position - use.lastReader) | 1;
        use.lastReader = position;
      }
    });
    auto write = [&](Register first, unsigned dwords) {
      for (unsigned r = first; r < first + dwords; ++r) {
        RegisterUse& use = registers_[r];
        if (use.writer >= base_ && use.writer != position) {
          before |= shifted(1, position - use.writer - 1);
          // Overwriting a load's result means waiting for it.
          if (nodes_[use.writer - base_].isMemory)
            producers_.push_back(use.writer - base_);
        }
        before |= use.lastReader == position ? use.readers >> 1
                                             : shifted(use.readers, position - use.lastReader - 1);
        use.readers = 0;
        use.writer = position;
      }
    };
    forEachWrite(inst, write);

    node.predecessors = before & lowBits(position - base_);
  }

  void buildGraph(std::span<const InstId> region) {
    nodes_.clear();
    producers_.clear();
    uint32_t lastMemory = kNoNode;
    uint32_t clusterStart = 0;
    for (uint32_t i = 0; i < region.size(); ++i) {
      const Inst& inst = function_[region[i]];
      const OpcodeInfo& row = info(inst.opcode);
      Node& node = nodes_.emplace_back();
      node.id = region[i];
      node.firstProducer = producers_.size();
      node.latency = row.latency;
      if (function_.target.atLeast(Generation::Gfx10))
        node.issue = timingOf(inst.opcode, function_.target).issue;
      node.isMemory = isMemory(row);
      if (pairs_ && row.dualNumber != kNoDualNumber)
        node.dual = dualProfile(inst, function_.target);
      addDependences(node, inst, base_ + i);
      if (!node.isMemory)
        continue;
      if (lastMemory != kNoNode) {
        node.predecessors |= shifted(1, i - lastMemory - 1);
        node.continuesCluster =
            lastMemory + 1 == i && info(function_[region[lastMemory]].opcode).format == row.format;
      }
      // A cluster starts only when all its members can follow.
      if (!node.continuesCluster)
        clusterStart = i;
      else if (i - clusterStart < kWindow)
        nodes_[clusterStart].predecessors |= node.predecessors >> (i - clusterStart);
      lastMemory = i;
    }
    nodes_.emplace_back().firstProducer = producers_.size();
    base_ += region.size();
  }

  std::span<const uint32_t> producersOf(uint32_t i) const {
    return {producers_.data() + nodes_[i].firstProducer,
            producers_.data() + nodes_[i + 1].firstProducer};
  }

  void linkAndRank(uint32_t count) {
    for (uint32_t i = count; i-- > 0;) {
      Node& node = nodes_[i];
      for (Neighbours rest = node.predecessors; rest != 0; rest &= rest - 1) {
        unsigned k = std::countr_zero(rest);
        Node& predecessor = nodes_[i - 1 - k];
        predecessor.successors |= Neighbours{1} << k;
        predecessor.priority = std::max(predecessor.priority, node.priority + 1);
      }
      for (uint32_t producer : producersOf(i))
        nodes_[producer].priority =
            std::max(nodes_[producer].priority, node.priority + nodes_[producer].latency);
      node.priority =
          std::min(node.priority, kMemoryUrgency - 1) + (node.isMemory ? kMemoryUrgency : 0);
    }
  }

  void makeReady(uint32_t i) {
    for (uint32_t producer : producersOf(i))
      nodes_[i].cycle = std::max(nodes_[i].cycle, nodes_[producer].cycle);
    ready_[readyCount_++] = i;
  }

  /// Smaller is better.
  uint64_t rank(const Node& node) const {
    return uint64_t{std::max(node.cycle, now_)} << 32 | ~node.priority;
  }

  uint32_t pickBest(uint32_t last) const {
    bool inCluster = last != kNoNode && nodes_[last + 1].continuesCluster;
    uint32_t best = 0;
    uint64_t bestRank = UINT64_MAX;
    for (uint32_t slot = 0; slot < readyCount_; ++slot) {
      uint64_t candidate = inCluster && ready_[slot] == last + 1 ? 0 : rank(nodes_[ready_[slot]]);
      if (candidate < bestRank || (candidate == bestRank && ready_[slot] < ready_[best])) {
        bestRank = candidate;
        best = slot;
      }
    }
    return best;
  }

  uint32_t pickPartner(const Node& first) const {
    uint32_t best = kNoNode;
    uint64_t bestRank = UINT64_MAX;
    for (uint32_t slot = 0; slot < readyCount_; ++slot) {
      const Node& node = nodes_[ready_[slot]];
      if (!node.dual || node.cycle > now_ + kPairSlack)
        continue;
      bool isBetter =
          rank(node) < bestRank || (rank(node) == bestRank && ready_[slot] < ready_[best]);
      if (isBetter && planDual(function_[first.id], first.dual, function_[node.id], node.dual)) {
        bestRank = rank(node);
        best = slot;
      }
    }
    return best;
  }

  /// Issues the node in that slot of the ready list, and returns its index.
  uint32_t place(uint32_t slot, uint32_t count) {
    uint32_t i = ready_[slot];
    ready_[slot] = ready_[--readyCount_];
    Node& node = nodes_[i];
    now_ = std::max(now_, node.cycle);
    node.cycle = now_ + node.latency;
    node.isPlaced = true;
    for (Neighbours rest = node.successors; rest != 0; rest &= rest - 1) {
      unsigned k = std::countr_zero(rest);
      uint32_t successor = i + 1 + k;
      nodes_[successor].predecessors &= ~(Neighbours{1} << k);
      if (nodes_[successor].predecessors == 0 && successor < windowEnd_)
        makeReady(successor);
    }
    slideWindow(count);
    return i;
  }

  void slideWindow(uint32_t count) {
    while (nodes_[oldest_].isPlaced)
      ++oldest_;
    for (; windowEnd_ < std::min(oldest_ + kWindow, count); ++windowEnd_)
      if (nodes_[windowEnd_].predecessors == 0)
        makeReady(windowEnd_);
  }

  void scheduleRegion(std::span<InstId> region) {
    uint32_t count = region.size();
    buildGraph(region);
    linkAndRank(count);
    now_ = oldest_ = windowEnd_ = 0;
    slideWindow(count);
    uint32_t last = kNoNode;
    for (uint32_t placed = 0; placed < count; now_ += nodes_[last].issue) {
      last = place(pickBest(last), count);
      region[placed++] = nodes_[last].id;
      uint32_t partner = nodes_[last].dual ? pickPartner(nodes_[last]) : kNoNode;
      if (partner != kNoNode) {
        last = place(partner, count);
        region[placed++] = nodes_[last].id;
      }
    }
  }

  Function& function_;
  bool pairs_;
  std::vector<Node> nodes_; ///< With one more at the end.
  std::vector<uint32_t> producers_;
  std::array<RegisterUse, reg::kCount> registers_;
  uint32_t base_ = 1; ///< The position of the region's first instruction.
  std::array<uint32_t, kWindow> ready_;
  uint32_t readyCount_ = 0;
  uint32_t oldest_ = 0;
  uint32_t windowEnd_ = 0;
  uint32_t now_ = 0;
};

} // namespace

void schedulePostAllocation(Function& function) {
  PostScheduler scheduler(function);
  // What is planned round CDNA's matrix unit stays as it is.
  for (Block& block : function.blocks)
    if (std::ranges::none_of(block.insts,
                             [&](InstId id) { return function[id].is(OpcodeFlag::Mfma); }))
      scheduler.scheduleBlock(block.insts);
}

} // namespace swell
