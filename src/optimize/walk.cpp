// The walk's order, and how it copies instructions and edges.
#include "mir/cfg.h"
#include "optimize/properties.h"
#include "optimize/rebuilder.h"
#include "target/intrinsics.h"

#include <algorithm>

namespace swell {

using enum Opcode;

Walk::Walk(Construction& construction, const Outline& outline)
    : made_(construction), function_(construction.function), builder_(construction.builder),
      graph_(construction.graph), outline_(outline), source_(outline.function),
      values_(source_.values.size()), pending_(source_.blocks.size()) {}

void Walk::run() {
  if (made_.options.isFinal)
    findAddresses();
  walkBlocks();
}

/// The pointers of loads and stores, and those that they are offsets from.
void Walk::findAddresses() {
  isAddress_.resize(source_.values.size());
  for (auto block = source_.blocks.rbegin(); block != source_.blocks.rend(); ++block) {
    for (auto id = block->insts.rbegin(); id != block->insts.rend(); ++id) {
      const Inst& inst = source_[*id];
      if (isAccess(inst) || (inst.opcode == G_PTR_ADD && isAddress_[inst.result()]))
        isAddress_[inst.source(pointerPosition(inst))] = true;
    }
  }
}

void Walk::walkBlocks() {
  copyBlock(BlockId(0));
  for (BlockId block(1);;) {
    while (!loops_.empty() && (*outline_.loops)[loops_.back().id].last < block) {
      if (endIteration(loops_.back()))
        block = (*outline_.loops)[loops_.back().id].header;
      else
        loops_.pop_back();
    }
    if (block.index == source_.blocks.size())
      return;
    if (outline_.loops && outline_.loops->isHeader(block)) {
      block = startIteration(outline_.loopOf(block));
      continue;
    }
    if (enter(block))
      copyBlock(block);
    ++block.index;
  }
}

Value Walk::map(Value value) {
  Value& mapped = values_[value];
  if (!mapped) [[unlikely]] {
    std::optional<uint64_t> bits = source_.constantOf(value);
    SWELL_CHECK(bits || source_.isUndefined(value));
    mapped = bits ? function_.constant(source_.type(value), *bits)
                  : function_.undefined(source_.type(value));
  }
  return mapped;
}

void Walk::define(Value old, Value value) {
  values_[old] = value;
  builder_.noteUses(value, outline_.useCounts[old]);
}

Operand Walk::map(Operand operand) {
  if (operand.isValue())
    operand.payload = map(operand.value()).index;
  else if (operand.isSymbol())
    operand.payload = function_.symbols.add(source_.symbols[operand.symbol()]).index;
  else if (operand.kind == OperandKind::FrameSlot && isCallee_)
    operand.payload = slots_[operand.frameSlot()].index;
  return operand;
}

/// Joins the edges that wait for a block, if there are any, and gives its phis their values.
bool Walk::enter(BlockId block) {
  if (pending_[block].empty())
    return false;
  std::span<const InstId> merged = phis(source_, block);
  ValueList values(merged.size());
  builder_.location = source_[source_[block].insts.front()].location;
  graph_.join(std::move(pending_[block]), values);
  for (size_t i = 0; i < merged.size(); ++i)
    define(source_[merged[i]].result(), values[i]);
  return true;
}

void Walk::copyBlock(BlockId block) {
  const std::vector<InstId>& insts = source_[block].insts;
  for (InstId id : insts) {
    const Inst& inst = source_[id];
    if (inst.isPhi())
      continue;
    builder_.location = inst.location;
    if (inst.opcode == G_BRCOND)
      return copyBranch(inst, source_[insts.back()][0].block());
    if (inst.opcode == G_BR)
      return pending_[inst[0].block()].push_back(
          withInputs({builder_.block}, block, inst[0].block()));
    if (!copy(inst))
      return;
  }
}

bool Walk::copy(const Inst& inst) {
  if (isLifetimeMarker(inst) && inst.operandCount == 1 &&
      (isCallee_ ? source_ : function_).frame[inst[0].frameSlot()].bytes == 0)
    return true;
  SmallVector<Operand, 16> sources;
  for (Operand use : inst.uses())
    sources.push_back(map(use));
  if (inst.opcode == G_CALL)
    return copyCall(inst, sources);
  if (isCallee_ && inst.opcode == G_ARGUMENT) {
    define(inst.result(), receive(inst[1].immediate()));
  } else if (isCallee_ && inst.opcode == G_RETURN) {
    returning_ = builder_.block;
    for (Operand result : sources)
      results_.push_back(result.value());
  } else if (!function_.optimizing()) {
    copyPlainly(inst, sources);
  } else if (inst.opcode == G_LOAD && source_.memory(inst).isSimple()) {
    define(inst.result(),
           made_.load(source_.type(inst.result()), sources[0].value(), memoryOf(inst.memory)));
  } else if (inst.opcode == G_STORE && source_.memory(inst).isSimple()) {
    made_.memory.store(sources[0].value(), sources[1].value(), memoryOf(inst.memory));
  } else if (!copyPure(inst, sources)) {
    copyPlainly(inst, sources);
  }
  return true;
}

bool Walk::copyPure(const Inst& inst, OperandList sources) {
  if (inst.defCount == 0 || !inst[0].isValue() || inst.opcode == G_IMPLICIT_DEF ||
      !(isPure(inst) || inst.isIntrinsic(Intrinsic::Readfirstlane)))
    return false;
  Type type = source_.type(inst.result());
  if (inst.opcode == G_UNMERGE_VALUES) {
    for (unsigned i = 0; Value part : builder_.makeParts(sources[0].value(), type))
      define(inst.result(i++), part);
    return true;
  }
  if (inst.defCount > 2)
    return false;
  Operation operation{inst.opcode, type, sources, inst.flags,
                      inst.defCount > 1 ? source_.type(inst.result(1)) : Type()};
  Results results;
  if (inst.opcode == G_PTR_ADD && !isAddress_.empty() && isAddress_[inst.result()])
    results = separateConstantOffset(builder_, operation);
  if (!results.first)
    results = made_.produce(operation);
  define(inst.result(), results.first);
  if (inst.defCount > 1)
    define(inst.result(1), results.second);
  return true;
}

void Walk::copyPlainly(const Inst& inst, OperandList sources) {
  SmallVector<Operand> defs(inst.defs());
  for (Operand& def : defs) {
    if (def.isValue()) {
      Value value = function_.addValue(source_.type(def.value()), source_.bank(def.value()));
      define(def.value(), value);
      def.payload = value.index;
    }
  }
  Inst& made = builder_.emit(inst.opcode, defs, sources, inst.flags);
  if (inst.memory) {
    made.memory = function_.memoryOperands.add(memoryOf(inst.memory));
    if (inst.opcode == G_MEMCPY || inst.opcode == G_MEMCPY_INLINE || inst.opcode == G_MEMMOVE)
      function_.memoryOperands.add(memoryOf(MemoryId(inst.memory.index + 1)));
  }
  made_.memory.record(made);
}

MemoryOperand Walk::memoryOf(MemoryId id) const {
  MemoryOperand memory = source_.memoryOperands[id];
  // They say nothing of another call of the callee, or of the caller's own accesses.
  if (isCallee_)
    memory.scopes = {};
  return memory;
}

/// Which operand of a phi is that block. A switch's join has too many to search for each.
uint32_t Walk::positionOf(BlockId from, const Inst& phi) {
  constexpr uint32_t kMaxSearched = 32;
  if (phi.operandCount <= kMaxSearched)
    return &incoming(phi, from) - phi.operandData + 1;
  positions_.resize(source_.blocks.size());
  auto known = [&](BlockId block) -> uint32_t& {
    return positions_[block][source_[block].successors[0] != phi.block];
  };
  if (known(from) == 0 || phi[known(from)].block() != from)
    for (uint32_t position = 2; position < phi.operandCount; position += 2)
      known(phi[position].block()) = position;
  return known(from);
}

Edge Walk::withInputs(Edge edge, BlockId from, BlockId to) {
  ValueList inputs;
  uint32_t position = 2;
  for (InstId id : phis(source_, to)) {
    // The phis of a block usually list its predecessors in one order.
    const Inst& phi = source_[id];
    if (phi[position].block() != from)
      position = positionOf(from, phi);
    inputs.push_back(map(phi[position - 1].value()));
  }
  edge.inputs = graph_.hold(inputs);
  return edge;
}

/// Where a test follows another with the same way out, as in `a && b`, makes them one.
Value Walk::mergeTests(Value condition, BlockId from, std::array<BlockId, 2> targets) {
  for (BlockId target : targets)
    if (outline_.loopOf(target) != outline_.loopOf(from) || target <= from)
      return condition;
  for (unsigned way = 0; way < 2; ++way) {
    Edges& waiting = pending_[targets[way]];
    if (waiting.empty() || !waiting.back().target)
      continue;
    size_t count = phis(source_, targets[way]).size();
    Edge own = withInputs({}, from, targets[way]);
    if (!std::ranges::equal(graph_.inputsOf(own, count), graph_.inputsOf(waiting.back(), count)))
      continue;
    if (Value both = graph_.mergeWithFork(condition, way == 0, waiting.back())) {
      waiting.pop_back();
      return both;
    }
  }
  return condition;
}

void Walk::copyBranch(const Inst& conditional, BlockId ifFalse) {
  BlockId from = conditional.block;
  std::array<BlockId, 2> targets = {conditional[1].block(), ifFalse};
  Value condition = map(conditional.source(0));
  std::optional<bool> way = forcedWay(conditional);
  if (!way)
    way = targets[0] == targets[1] ? true : graph_.decide(condition);
  for (unsigned i = 0; i < 2 && !way && function_.optimizing(); ++i)
    if (source_[source_[targets[i]].insts.front()].opcode == SI_MASKED_UNREACHABLE)
      way = i != 0;
  if (way) {
    BlockId target = targets[!*way];
    return pending_[target].push_back(withInputs({builder_.block}, from, target));
  }
  if (function_.optimizing()) {
    condition = mergeTests(condition, from, targets);
    if (Simplifier::WithConstant inverted = builder_.matchConstant(condition, G_XOR)) {
      condition = inverted.value;
      std::swap(targets[0], targets[1]);
    }
  }
  for (unsigned i = 0; Edge edge : graph_.branch(condition)) {
    pending_[targets[i]].push_back(withInputs(edge, from, targets[i]));
    ++i;
  }
}

} // namespace swell
