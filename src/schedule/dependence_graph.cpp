#include "schedule/dependence_graph.h"

#include "analysis/aliasing.h"
#include "analysis/register_access.h"
#include "schedule/hints.h"

#include <algorithm>

namespace swell {

using enum OpcodeFlag;

static bool setsM0(const Inst& inst) {
  return inst.defCount == 1 && inst[0] == physical(reg::kM0) && inst.is(Salu);
}

bool isSchedulingBoundary(const Inst& inst) {
  if (info(inst.opcode).flags.hasAny({Terminator, Call, WritesExec, WritesMode}) ||
      (inst.defCount > 0 && inst[0].isRegister() && !setsM0(inst)))
    return true;
  switch (inst.opcode) {
  case Opcode::PHI:
  case Opcode::ENTRY:
  case Opcode::SPLIT_LANES:
  case Opcode::S_SETPRIO:
    return true;
  case Opcode::SCHED_BARRIER:
    return inst[0] == imm(0);
  case Opcode::INLINEASM:
    return inst.operands().back().has(OperandFlag::ImplicitDef);
  default:
    return false;
  }
}

DependenceGraph::DependenceGraph(const Function& function, const RegisterUnits& units,
                                 const Liveness& liveness)
    : function_(function), units_(units), writers_(units.size()) {
  for (BlockId block : function.blocks.ids()) {
    for (RegisterFile file : kRegisterFiles) {
      for (const PhiInput& input : liveness.phiInputs(file, block)) {
        if (input.successor > block || !input.source)
          continue;
        carried_.resize(units.size());
        carried_[input.source].replaced = input.phi;
        carried_[input.phi].isPhi = true;
      }
    }
  }
}

/// A counter that is stepped before its last use needs a second register, and a copy in each
/// iteration. A load gains more than that by going early, unless products will hide it anyway.
void DependenceGraph::orderUpdates(uint32_t node) {
  units_.forEachDef(insts_[node], [&](Unit unit, RegisterFile) {
    Unit phi = carried_[unit].replaced;
    if (!phi || (!hasProducts &&
                 info(function_[insts_[node]].opcode).latency >= info(Opcode::DS_READ_B32).latency))
      return;
    for (uint32_t read = std::exchange(carried_[phi].lastRead, 0);
         read != 0 && reads_[read - 1].node >= firstWriter_; read = reads_[read - 1].previous)
      addEdge(reads_[read - 1].node - firstWriter_, node, 0);
  });
  units_.forEachUse(insts_[node], [&](Unit unit, RegisterFile) {
    if (!carried_[unit].isPhi)
      return;
    reads_.push_back({firstWriter_ + node, carried_[unit].lastRead});
    carried_[unit].lastRead = reads_.size();
  });
}

void DependenceGraph::addEdge(uint32_t from, uint32_t to, uint32_t latency) {
  uint32_t& first = nodes[from].firstEdge;
  if (first != kNone && edges[first].successor == to) {
    edges[first].latency = std::max(edges[first].latency, latency);
    return;
  }
  edges.push_back({to, first, latency});
  first = edges.size() - 1;
  ++nodes[to].waitingFor;
}

/// Most scalar instructions write SCC and nothing reads it. Those need no order among themselves,
/// only to stay out of the stretches from a write to its readers.
void DependenceGraph::orderScc(uint32_t node) {
  const Inst& inst = function_[insts_[node]];
  auto lastWriteIsRead = [&] {
    if (sccClobbers_.empty())
      return;
    sccWriter_ = sccClobbers_.back();
    sccClobbers_.pop_back();
    for (uint32_t clobber : sccClobbers_)
      addEdge(clobber, sccWriter_, 0);
    sccClobbers_.clear();
    sccReader_ = kNone;
  };
  if (inst.is(ReadsScc)) {
    lastWriteIsRead();
    if (sccWriter_ != kNone)
      addEdge(sccWriter_, node, nodes[sccWriter_].timing.latency);
    if (sccReader_ != kNone)
      addEdge(sccReader_, node, 0);
    sccReader_ = node;
  }
  if (inst.is(WritesScc)) {
    if (sccReader_ != kNone && sccReader_ != node)
      addEdge(sccReader_, node, 0);
    sccClobbers_.push_back(node);
  }
  // What follows the run may read it.
  if (node + 1 == insts_.size())
    lastWriteIsRead();
}

/// Assembly may read M0 without saying so.
void DependenceGraph::orderM0(uint32_t node) {
  constexpr uint32_t kWaitState = 2;
  const Inst& inst = function_[insts_[node]];
  bool isReader = reads(inst, reg::kM0) || inst.opcode == Opcode::INLINEASM;
  if (!isReader && !setsM0(inst))
    return;
  if (m0Writer_ != kNone)
    addEdge(m0Writer_, node, isReader ? kWaitState : 0);
  if (!setsM0(inst))
    return m0Readers_.push_back(node);
  for (uint32_t reader : std::exchange(m0Readers_, {}))
    addEdge(reader, node, 0);
  m0Writer_ = node;
}

/// Returns whether the node is itself a hint.
bool DependenceGraph::orderHints(uint32_t node) {
  constexpr size_t kHintsToPass = 16;
  const Inst& inst = function_[insts_[node]];
  auto crosses = [&](uint32_t other, uint32_t hint) {
    return (hintKindsOf(function_[insts_[other]]) & function_[insts_[hint]][0].payload) != 0;
  };
  if (namesGroups(inst))
    return true;
  size_t passed = 0;
  while (passed < std::min(hints_.size(), kHintsToPass) && crosses(node, hints_.rbegin()[passed]))
    ++passed;
  if (passed < hints_.size())
    addEdge(hints_.rbegin()[passed], node, 0);
  if (inst.opcode != Opcode::SCHED_BARRIER) {
    unfenced_.push_back(node);
    return false;
  }
  std::erase_if(unfenced_, [&](uint32_t earlier) {
    bool stays = node - earlier >= kWindow || !crosses(earlier, node);
    if (stays)
      addEdge(earlier, node, 0);
    return stays;
  });
  hints_.push_back(node);
  return true;
}

bool DependenceGraph::mayAlias(uint32_t a, uint32_t b) const {
  const Inst& first = function_[insts_[a]];
  const Inst& second = function_[insts_[b]];
  // A mark only counts the loads to LDS before it, and those are stores.
  auto passesMark = [](const Inst& load, const Inst& mark) {
    return mark.opcode == Opcode::ASYNCMARK && load.opcode != Opcode::INLINEASM;
  };
  return !passesMark(first, second) && !passesMark(second, first) &&
         swell::mayAlias(function_, first, second);
}

/// Stores, and all else with an effect, form one chain. Loads hang between its links.
void DependenceGraph::orderMemory(uint32_t node) {
  const Inst& inst = function_[insts_[node]];
  const MemoryOperand* memory = inst.memory ? &function_.memory(inst) : nullptr;
  if (info(inst.opcode).flags.hasAny({MayStore, SideEffects}) || inst.has(InstFlag::SideEffects) ||
      (memory && !memory->isSimple())) {
    // A fence waits for the LDS accesses before it. Only products can be sure to fill the time.
    auto after = [&](uint32_t earlier) {
      bool waits = hasProducts && inst.opcode == Opcode::ATOMIC_FENCE &&
                   info(function_[insts_[earlier]].opcode).format == Format::Ds;
      addEdge(earlier, node, waits ? nodes[earlier].timing.latency / 2 : 0);
    };
    if (!stores_.empty())
      after(stores_.back());
    stores_.push_back(node);
    std::erase_if(loads_, [&](uint32_t load) {
      bool ordered = node - load >= kWindow || mayAlias(load, node);
      if (ordered)
        after(load);
      return ordered;
    });
  } else if (inst.is(MayLoad) || inst.opcode == Opcode::INLINEASM) {
    if (memory && (memory->has(MemoryFlag::Invariant) || memory->space == AddressSpace::Constant))
      return;
    constexpr size_t kStoresToPass = 16;
    size_t passed = 0;
    while (passed < stores_.size() && passed < kStoresToPass &&
           !mayAlias(stores_[stores_.size() - 1 - passed], node))
      ++passed;
    if (passed < stores_.size())
      addEdge(stores_[stores_.size() - 1 - passed], node, 0);
    loads_.push_back(node);
  }
}

void DependenceGraph::orderSources(uint32_t node) {
  const Inst& inst = function_[insts_[node]];
  auto afterWriter = [&](Unit unit, RegisterFile) {
    if (uint32_t writer = writers_[unit] - firstWriter_; writer < node)
      addEdge(writer, node, nodes[writer].timing.latency);
  };
  if (inst.is(Matrix)) {
    std::span<const OperandInfo> table = operandInfo(inst.opcode);
    for (unsigned i = inst.defCount; i < table.size(); ++i)
      for (Unit unit : inst[i].isValue() ? units_.of(inst[i]) : std::span<const Unit>())
        if (uint32_t writer = writers_[unit] - firstWriter_; writer < node)
          addEdge(writer, node,
                  latencyToProduct(nodes[writer].timing, table[i].tied, function_.target));
  } else {
    units_.forEachUse(insts_[node], afterWriter);
  }
  // A variable is only read by the instruction that next writes it, or in a later block.
  units_.forEachDef(insts_[node], [&](Unit unit, RegisterFile file) {
    afterWriter(unit, file);
    writers_[unit] = firstWriter_ + node;
  });
}

/// Products share one unit, so each has all the later ones still to come. What feeds an earlier
/// product is then the higher.
void DependenceGraph::measureHeights() {
  uint32_t laterProducts = 0;
  for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
    node->height = node->timing.latency;
    for (uint32_t edge = node->firstEdge; edge != kNone; edge = edges[edge].next) {
      const Node& successor = nodes[edges[edge].successor];
      node->height = std::max(node->height, edges[edge].latency + successor.height);
      if (edges[edge].latency != 0)
        node->urgency = std::max(node->urgency, successor.urgency);
    }
    if (node->timing.matrixBusy != 0)
      laterProducts = node->height =
          std::max(node->height, laterProducts + node->timing.matrixBusy);
  }
}

void DependenceGraph::build(std::span<const InstId> insts) {
  firstWriter_ += nodes.size();
  insts_ = insts;
  nodes.assign(insts.size(), {});
  edges.clear();
  sccWriter_ = sccReader_ = m0Writer_ = kNone;
  for (auto* list : {&sccClobbers_, &m0Readers_, &hints_, &unfenced_, &loads_, &stores_})
    list->clear();
  bool writesM0 = false;
  bool hasHints = false;
  hasProducts = false;
  for (InstId id : insts) {
    const Inst& inst = function_[id];
    writesM0 |= setsM0(inst);
    hasHints |= inst.opcode == Opcode::SCHED_BARRIER || namesGroups(inst);
    hasProducts |= inst.is(Matrix);
  }
  for (uint32_t node = 0; node < insts.size(); ++node) {
    const Inst& inst = function_[insts[node]];
    nodes[node].timing = timingOf(inst.opcode, function_.target);
    if (Format format = info(inst.opcode).format;
        format >= Format::Ds && inst.defCount > 0 && inst[0].isValue()) {
      nodes[node].urgency = format == Format::Ds ? Urgency::Lds : Urgency::Memory;
      nodes[node].loadedVgprs = units_.of(inst[0]).size();
    }
    nodes[node].drainsLoads = hasProducts && inst.opcode == Opcode::ATOMIC_FENCE &&
                              function_.target.atLeast(Generation::Gfx10);
    orderSources(node);
    if (!carried_.empty())
      orderUpdates(node);
    orderScc(node);
    if (writesM0)
      orderM0(node);
    if (!hasHints || !orderHints(node))
      orderMemory(node);
  }
  measureHeights();
}

} // namespace swell
