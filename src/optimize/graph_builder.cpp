#include "optimize/graph_builder.h"

#include "mir/cfg.h"
#include "optimize/properties.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

/// A divergent branch and its join take about this many instructions.
constexpr unsigned kMaxSpeculated = 7;
/// Of a block that only tests one more condition.
constexpr unsigned kMaxMergedTest = 3;
/// Only so many of the latest edges into a block are compared with each other.
constexpr size_t kMaxPaired = 8;

/// In instructions for each dword, or 0 if it is better left behind its branch.
unsigned speculatedSize(Opcode opcode) {
  constexpr Opcode kSingle[] = {
      G_ADD,   G_SUB,     G_AND,     G_OR,      G_XOR,        G_SHL,       G_LSHR,
      G_ASHR,  G_SMIN,    G_SMAX,    G_UMIN,    G_UMAX,       G_ICMP,      G_FCMP,
      G_FADD,  G_FSUB,    G_FMUL,    G_FMA,     G_ZEXT,       G_SEXT,      G_SELECT,
      G_FPEXT, G_FPTRUNC, G_FMINNUM, G_FMAXNUM, G_IS_FPCLASS, G_FCOPYSIGN, G_ADDRSPACE_CAST};
  constexpr Opcode kDouble[] = {G_MUL, G_ABS, G_SITOFP, G_UITOFP, G_FPTOSI, G_FPTOUI, G_FLDEXP};
  return std::ranges::count(kSingle, opcode) + 2 * std::ranges::count(kDouble, opcode);
}

} // namespace

GraphBuilder::GraphBuilder(Simplifier& builder) : builder_(builder), function_(builder.function) {
  builder_.block = function_.addBlock();
  nodes_.add({{}, builder_.block});
}

BlockId GraphBuilder::addBlock(BlockId idom) {
  const Node& parent = nodes_[idom];
  const Node& far = nodes_[parent.jump];
  bool skips = parent.depth - far.depth == far.depth - nodes_[far.jump].depth;
  nodes_.add({idom, skips ? far.jump : idom, parent.depth + 1});
  return function_.addBlock();
}

BlockId GraphBuilder::ancestorAt(BlockId block, uint32_t depth) const {
  while (nodes_[block].depth > depth)
    block = nodes_[nodes_[block].jump].depth >= depth ? nodes_[block].jump : nodes_[block].idom;
  return block;
}

bool GraphBuilder::dominates(BlockId a, BlockId b) const {
  return a.index == 0 || ancestorAt(b, nodes_[a].depth) == a;
}

BlockId GraphBuilder::commonDominator(BlockId a, BlockId b) const {
  a = ancestorAt(a, nodes_[b].depth);
  b = ancestorAt(b, nodes_[a].depth);
  while (a != b) {
    bool skips = nodes_[a].jump != nodes_[b].jump;
    a = skips ? nodes_[a].jump : nodes_[a].idom;
    b = skips ? nodes_[b].jump : nodes_[b].idom;
  }
  return a;
}

std::optional<bool> GraphBuilder::decide(Value condition) const {
  if (std::optional<uint64_t> bit = function_.constantOf(condition))
    return *bit != 0;
  if (condition.index < facts_.size() && facts_[condition].block &&
      isDominatedBy(facts_[condition].block))
    return facts_[condition].value;
  return std::nullopt;
}

Value GraphBuilder::selectByPhi(Value condition, Value ifTrue, Value ifFalse) {
  const Inst& phi = function_.def(function_.def(ifTrue).isPhi() ? ifTrue : ifFalse);
  if (!phi.isPhi() || phi.operandCount != 5 || phi[2].block() == phi[4].block() ||
      phi[4].block() >= phi.block)
    return {};
  BlockId fork = nodes_[phi.block].idom;
  const std::vector<InstId>& last = function_[fork].insts;
  if (last.size() < 2 || conditionalOf(fork).opcode != G_BRCOND ||
      conditionalOf(fork).source(0) != condition)
    return {};
  const Inst& conditional = conditionalOf(fork);
  Operand operands[4];
  for (unsigned i = 0; i < 4; i += 2) {
    BlockId from = phi[i + 2].block();
    BlockId arm = from == fork ? phi.block : ancestorAt(from, nodes_[fork].depth + 1);
    if (from != fork && !nodes_[arm].entry)
      return {};
    Value chosen = conditional[1].block() == arm ? ifTrue : ifFalse;
    const Inst& def = function_.def(chosen);
    if (def.isPhi() && def.block == phi.block)
      chosen = def[i + 1].value();
    else if (!dominates(def.block, fork))
      return {};
    operands[i] = chosen;
    operands[i + 1] = from;
  }
  if (operands[0] == operands[2])
    return operands[0].value();
  Builder joiner(function_, phi.block);
  joiner.location = builder_.location;
  Value result = joiner.build(G_PHI, function_.type(ifTrue), std::span<const Operand>(operands));
  std::vector<InstId>& insts = function_[phi.block].insts;
  std::rotate(insts.begin(), insts.end() - 1, insts.end());
  return result;
}

void GraphBuilder::learn(Value condition, bool value, unsigned depth) {
  constexpr unsigned kMaxDepth = 3;
  if (condition.index >= facts_.size())
    facts_.resize(function_.values.capacity());
  facts_[condition] = {builder_.block, value};
  const Inst& def = function_.def(condition);
  if (depth == kMaxDepth)
    return;
  if (def.opcode == (value ? G_AND : G_OR)) {
    learn(def.source(0), value, depth + 1);
    learn(def.source(1), value, depth + 1);
  }
  for (unsigned arm = 1; def.opcode == G_SELECT && arm <= 2; ++arm) {
    if (function_.isConstant(def.source(arm), !value)) {
      learn(def.source(0), arm == 2, depth + 1);
      learn(def.source(3 - arm), value, depth + 1);
    }
  }
}

uint32_t GraphBuilder::hold(std::span<const Value> values) {
  inputs_.insert(inputs_.end(), values.begin(), values.end());
  return inputs_.size() - values.size();
}

std::array<Edge, 2> GraphBuilder::branch(Value condition) {
  BlockId from = builder_.block;
  Operand* ifTrue = &builder_.emit(G_BRCOND, {}, {condition, from})[1];
  return {{{from, ifTrue}, {from, &builder_.emit(G_BR, {}, {from})[0]}}};
}

const Inst& GraphBuilder::conditionalOf(BlockId fork) const {
  return function_[function_[fork].insts.end()[-2]];
}

void GraphBuilder::connect(Edge edge, BlockId to) {
  if (edge.target) {
    *edge.target = to;
    return;
  }
  Builder jumper(function_, edge.from);
  const std::vector<InstId>& insts = function_[edge.from].insts;
  jumper.location = insts.empty() ? builder_.location : function_[insts.back()].location;
  jumper.emit(G_BR, {}, {to});
}

/// What an open block costs, if it can as well be run always.
std::optional<unsigned> GraphBuilder::speculationCost(BlockId arm, bool lessLast) const {
  const std::vector<InstId>& insts = function_[arm].insts;
  if (!nodes_[arm].entry || insts.size() >= 2 * kMaxSpeculated)
    return std::nullopt;
  unsigned cost = 0;
  for (InstId id : std::span(insts).first(insts.size() - lessLast)) {
    const Inst& inst = function_[id];
    if (isFree(function_, inst) || (lessLast && inst.opcode == G_PTR_ADD))
      continue;
    if (speculatedSize(inst.opcode) == 0)
      return std::nullopt;
    cost += speculatedSize(inst.opcode) * function_.type(inst.result()).dwords();
  }
  return cost;
}

void GraphBuilder::absorb(BlockId arm) {
  for (InstId id : std::exchange(function_[arm].insts, {}))
    builder_.append(id);
  hasDeleted_ = nodes_[arm].isDeleted = true;
}

Value GraphBuilder::mergeWithFork(Value condition, bool polarity, Edge other) {
  BlockId arm = builder_.block;
  if (!other.target || nodes_[arm].idom != other.from ||
      speculationCost(arm).value_or(UINT32_MAX) > kMaxMergedTest)
    return {};
  const Inst& conditional = conditionalOf(other.from);
  builder_.block = other.from;
  function_[other.from].insts.resize(function_[other.from].insts.size() - 2);
  absorb(arm);
  Operand arms[] = {condition, function_.constant(s1, polarity)};
  bool entersIfTrue = other.target != &conditional[1];
  return builder_.make(G_SELECT, s1, {conditional[0], arms[!entersIfTrue], arms[entersIfTrue]});
}

/// Does each end in a load that only gives one phi its value? One load from either address will do,
/// and the wave then waits for memory once.
bool GraphBuilder::endInLikeLoads(Edge first, Edge second, size_t count) const {
  if (first.target || second.target || function_[first.from].insts.empty() ||
      function_[second.from].insts.empty())
    return false;
  const Inst& a = function_[function_[first.from].insts.back()];
  const Inst& b = function_[function_[second.from].insts.back()];
  if (a.opcode != G_LOAD || b.opcode != G_LOAD)
    return false;
  const MemoryOperand& x = function_.memory(a);
  const MemoryOperand& y = function_.memory(b);
  // An object on the stack could no longer be promoted.
  if (!x.isSimple() || !y.isSimple() || x.space != y.space || x.bits != y.bits ||
      x.space == AddressSpace::Private || x.space == AddressSpace::Flat ||
      function_.type(a.result()) != function_.type(b.result()))
    return false;
  return std::ranges::equal(inputsOf(first, count), inputsOf(second, count), [&](Value p, Value q) {
    return (p == a.result()) == (q == b.result());
  });
}

/// If two edges are the ways of one short branch, runs both, and makes `first` stand for them.
bool GraphBuilder::convertToSelects(Edge& first, Edge second, size_t count) {
  auto forkOf = [&](Edge edge) { return edge.target ? edge.from : nodes_[edge.from].idom; };
  BlockId fork = forkOf(first);
  if (fork != forkOf(second))
    return false;
  bool loads = endInLikeLoads(first, second, count);
  unsigned limit = loads ? 2 * kMaxSpeculated : kMaxSpeculated;
  unsigned cost = 0;
  for (Edge edge : {first, second})
    cost += edge.target ? 0 : speculationCost(edge.from, loads).value_or(limit + 1);
  ValueList chosen(inputsOf(first, count));
  ValueList others(inputsOf(second, count));
  for (size_t i = 0; i < count; ++i)
    if (chosen[i] != others[i] && !function_.isUndefined(chosen[i]) &&
        !function_.isUndefined(others[i]))
      cost += function_.type(chosen[i]).dwords();
  if (cost > limit)
    return false;

  const Inst& conditional = conditionalOf(fork);
  if ((first.target ? first.target : nodes_[first.from].entry) != &conditional[1]) {
    std::swap(first, second);
    std::swap(chosen, others);
  }
  builder_.block = fork;
  builder_.location = conditional.location;
  function_[fork].insts.resize(function_[fork].insts.size() - 2);
  SmallVector<const Inst*, 2> taken;
  for (Edge edge : {first, second}) {
    if (loads) {
      taken.push_back(&function_[function_[edge.from].insts.back()]);
      function_[edge.from].insts.pop_back();
    }
    if (!edge.target)
      absorb(edge.from);
  }
  auto choose = [&](Value a, Value b) {
    return builder_.make(G_SELECT, function_.type(a), {conditional[0], a, b});
  };
  Value loaded;
  if (loads) {
    MemoryOperand memory = function_.memory(*taken[0]);
    const MemoryOperand& other = function_.memory(*taken[1]);
    memory.intersectAliasFacts(other);
    memory.flags = memory.flags & other.flags;
    memory.alignLog2 = std::min(memory.alignLog2, other.alignLog2);
    loaded = builder_.load(function_.type(taken[0]->result()),
                           choose(taken[0]->source(0), taken[1]->source(0)), memory);
  }
  for (size_t i = 0; i < count; ++i)
    chosen[i] = loads && chosen[i] == taken[0]->result() ? loaded : choose(chosen[i], others[i]);
  first = {fork, nullptr, hold(chosen)};
  return true;
}

/// An inner branch goes first, and may then be an arm of another.
void GraphBuilder::convertShortBranches(Edges& edges, size_t count) {
  if (edges.size() == 1)
    return;
  Edges kept;
  for (Edge edge : edges) {
    for (size_t other = kept.size(); other-- > 0 && kept.size() - other <= kMaxPaired;) {
      if (convertToSelects(edge, kept[other], count)) {
        kept.erase(&kept[other]);
        other = kept.size();
      }
    }
    kept.push_back(edge);
  }
  edges = std::move(kept);
}

void GraphBuilder::skipEmptyBlocks(Edges& edges) {
  for (size_t i = 0; i < edges.size(); ++i) {
    Edge& edge = edges[i];
    Node& node = nodes_[edge.from];
    if (edge.target || !node.entry || !function_[edge.from].insts.empty())
      continue;
    // A phi cannot tell two edges from one block apart.
    if (edges.size() > kMaxPaired ||
        std::ranges::any_of(edges, [&](Edge other) { return other.from == node.idom; }))
      continue;
    edge = {node.idom, node.entry, edge.inputs};
    hasDeleted_ = node.isDeleted = true;
  }
}

/// One value that will do for all the edges, or else a phi.
Value GraphBuilder::mergeInputs(std::span<const Edge> edges, size_t position) {
  Value only;
  bool differ = false;
  SmallVector<Operand> operands;
  for (Edge edge : edges) {
    Value input = inputs_[edge.inputs + position];
    if (!function_.isUndefined(input)) {
      differ |= only && only != input;
      only = input;
    }
    operands.push_back(input);
    operands.push_back(edge.from);
  }
  if (!only)
    return operands[0].value();
  if (!differ && isDominatedBy(function_.def(only).block))
    return only;
  return builder_.build(G_PHI, function_.type(only), operands);
}

/// Each way into a block may compute the same sum, as partial redundancy elimination leaves it.
/// Lanes may come by different ways, so a phi would be divergent even if the sum is uniform.
Value GraphBuilder::mergeTwins(Value value) {
  const Inst& phi = function_.def(value);
  if (!phi.isPhi() || phi.block != builder_.block)
    return value;
  const Inst& first = function_.def(phi.source(0));
  if (first.opcode != G_ADD && first.opcode != G_PTR_ADD)
    return value;
  InstFlags flags = first.flags;
  for (unsigned i = 3; i < phi.operandCount; i += 2) {
    const Inst& other = function_.def(phi[i].value());
    if (other.opcode != first.opcode || !std::ranges::equal(other.uses(), first.uses()))
      return value;
    flags = flags & other.flags;
  }
  return builder_.make(first.opcode, first.source(0), first.source(1), flags);
}

void GraphBuilder::join(Edges edges, std::span<Value> values) {
  if (function_.optimizing())
    convertShortBranches(edges, values.size());
  if (edges.size() == 1) {
    std::ranges::copy(inputsOf(edges[0], values.size()), values.begin());
    builder_.block = edges[0].from;
    if (!edges[0].target)
      return;
    const Inst& conditional = conditionalOf(edges[0].from);
    *edges[0].target = builder_.block = addBlock(edges[0].from);
    nodes_.back().entry = edges[0].target;
    return learn(conditional.source(0), edges[0].target == &conditional[1]);
  }

  skipEmptyBlocks(edges);
  BlockId idom = edges[0].from;
  for (Edge edge : edges)
    idom = commonDominator(idom, edge.from);
  builder_.block = addBlock(idom);
  for (Edge edge : edges)
    connect(edge, builder_.block);
  for (size_t i = 0; i < values.size(); ++i)
    values[i] = mergeInputs(edges, i);
  for (Value& value : values)
    value = function_.optimizing() ? mergeTwins(value) : value;
}

BlockId GraphBuilder::openLoop(std::span<Value> values) {
  BlockId preheader = builder_.block;
  builder_.block = addBlock(preheader);
  connect({preheader}, builder_.block);
  for (Value& value : values) {
    Type type = function_.type(value);
    value = builder_.build(G_PHI, type, {value, preheader, function_.undefined(type), preheader});
  }
  return builder_.block;
}

void GraphBuilder::closeLoop(BlockId header, std::optional<Edge> back, UnrollHint hint) {
  for (uint32_t position = 0; InstId id : phis(function_, header)) {
    Inst& phi = function_[id];
    if (back) {
      phi[3] = inputs_[back->inputs + position++];
      phi[4] = back->from;
    } else {
      phi.operandCount = 3;
    }
    hasNeedlessPhi_ |= !back || phi[3] == phi[0] || phi[3] == phi[1];
  }
  if (back) {
    connect(*back, header);
    function_[back->from].unrollHint = hint;
  }
}

void GraphBuilder::finish() {
  computeEdges(function_);
  if (!hasDeleted_)
    return;
  std::vector<BlockId> order;
  for (BlockId block : nodes_.ids())
    if (!nodes_[block].isDeleted)
      order.push_back(block);
  reorderBlocks(function_, order);
}

} // namespace swell
