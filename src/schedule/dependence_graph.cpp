#include "schedule/dependence_graph.h"

#include <algorithm>

namespace swell {

using enum OpcodeFlag;

bool isSchedulingBoundary(const Inst& inst) {
  if (info(inst.opcode).flags.hasAny({Terminator, Call, WritesExec, WritesMode}) ||
      (inst.defCount > 0 && inst[0].isRegister()))
    return true;
  switch (inst.opcode) {
  case Opcode::PHI:
  case Opcode::ENTRY:
  case Opcode::SPLIT_LANES:
  case Opcode::SCHED_BARRIER:
  case Opcode::S_SETPRIO:
    return true;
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
/// iteration. A load gains more than that by going early.
void DependenceGraph::orderUpdates(uint32_t node) {
  units_.forEachDef(insts_[node], [&](Unit unit, RegisterFile) {
    Unit phi = carried_[unit].replaced;
    if (!phi || nodes[node].latency >= info(Opcode::DS_READ_B32).latency)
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
      addEdge(sccWriter_, node, nodes[sccWriter_].latency);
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

bool DependenceGraph::mayAlias(uint32_t a, uint32_t b) const {
  const Inst& first = function_[insts_[a]];
  const Inst& second = function_[insts_[b]];
  if (!first.memory || !second.memory)
    return true;
  const MemoryOperand& x = function_.memory(first);
  const MemoryOperand& y = function_.memory(second);
  if (!x.isSimple() || !y.isSimple())
    return true;
  if (x.object && y.object && x.object != y.object)
    return false;
  auto kind = [](AddressSpace space) {
    return space == AddressSpace::Local || space == AddressSpace::Private ? space
                                                                          : AddressSpace::Global;
  };
  return x.space == AddressSpace::Flat || y.space == AddressSpace::Flat ||
         kind(x.space) == kind(y.space);
}

/// Stores, and all else with an effect, form one chain. Loads hang between its links.
void DependenceGraph::orderMemory(uint32_t node) {
  const Inst& inst = function_[insts_[node]];
  const MemoryOperand* memory = inst.memory ? &function_.memory(inst) : nullptr;
  if (info(inst.opcode).flags.hasAny({MayStore, SideEffects}) || inst.has(InstFlag::SideEffects) ||
      (memory && !memory->isSimple())) {
    if (!stores_.empty())
      addEdge(stores_.back(), node, 0);
    stores_.push_back(node);
    std::erase_if(loads_, [&](uint32_t load) {
      bool ordered = node - load >= kWindow || mayAlias(load, node);
      if (ordered)
        addEdge(load, node, 0);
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

void DependenceGraph::build(std::span<const InstId> insts) {
  firstWriter_ += nodes.size();
  insts_ = insts;
  nodes.assign(insts.size(), {});
  edges.clear();
  sccWriter_ = sccReader_ = kNone;
  for (auto* list : {&sccClobbers_, &loads_, &stores_})
    list->clear();
  for (uint32_t node = 0; node < insts.size(); ++node) {
    const Inst& inst = function_[insts[node]];
    nodes[node].latency = info(inst.opcode).latency;
    if (Format format = info(inst.opcode).format;
        format >= Format::Ds && inst.defCount > 0 && inst[0].isValue()) {
      nodes[node].urgency = format == Format::Ds ? Urgency::Lds : Urgency::Memory;
      nodes[node].loadedVgprs = units_.of(inst[0]).size();
    }
    auto afterWriter = [&](Unit unit, RegisterFile) {
      if (uint32_t writer = writers_[unit] - firstWriter_; writer < node)
        addEdge(writer, node, nodes[writer].latency);
    };
    units_.forEachUse(insts[node], afterWriter);
    // A variable is only read by the instruction that next writes it, or in a later block.
    units_.forEachDef(insts[node], [&](Unit unit, RegisterFile file) {
      afterWriter(unit, file);
      writers_[unit] = firstWriter_ + node;
    });
    if (!carried_.empty())
      orderUpdates(node);
    orderScc(node);
    orderMemory(node);
  }
  for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
    node->height = node->latency;
    for (uint32_t edge = node->firstEdge; edge != kNone; edge = edges[edge].next) {
      const Node& successor = nodes[edges[edge].successor];
      node->height = std::max(node->height, edges[edge].latency + successor.height);
      if (edges[edge].latency != 0)
        node->urgency = std::max(node->urgency, successor.urgency);
    }
  }
}

} // namespace swell
