#include "optimize/value_numbering.h"

#include <algorithm>

namespace swell {

using enum Opcode;

Findings numberValues(Function& function, const DominatorTree& dominators) {
  return ValueNumbering(function, dominators).run();
}

Findings ValueNumbering::run() {
  findAddresses();
  table_.resize(std::bit_ceil(function.instCount() * size_t{2}));
  Findings findings;
  for (BlockId current : function.blocks.ids()) {
    memory_.enter(current);
    for (InstId id : rewrite(current)) {
      const Inst& inst = function[id];
      location = inst.location;
      if (!inst.isPhi() && !twinPhis_.empty())
        replaceTwinPhis();
      values_.apply(inst);
      visit(id);
      if (inst.isPhi() && values_(inst.result()) == inst.result() && joinsTwins(inst))
        twinPhis_.push_back(id);
      findings.hasWideDivision |= isWideDivision(function, inst);
      findings.hasConstantBranch |= inst.opcode == G_BRCOND && function.constantOf(inst.source(0));
    }
  }
  // Only a phi can use a value that was replaced after the phi was visited.
  for (const Block& current : function.blocks)
    for (size_t i = 0; function[current.insts[i]].isPhi(); ++i)
      values_.apply(function[current.insts[i]]);
  return findings;
}

/// Does each way into a block compute the same sum, as partial redundancy elimination leaves it?
/// Lanes may come by different ways, so the phi would be divergent even if the sum is uniform.
bool ValueNumbering::joinsTwins(const Inst& phi) const {
  const Inst& first = function.def(phi.source(0));
  if (first.opcode != G_ADD && first.opcode != G_PTR_ADD)
    return false;
  for (unsigned i = 1; i < phi.operandCount; i += 2)
    if (phi[i + 1].block() >= block || !isSame(first, function.def(phi[i].value())))
      return false;
  return true;
}

void ValueNumbering::replaceTwinPhis() {
  for (InstId id : std::exchange(twinPhis_, {})) {
    const Inst& phi = function[id];
    const Inst& first = function.def(phi.source(0));
    InstFlags flags = first.flags;
    for (unsigned i = 1; i < phi.operandCount; i += 2)
      flags = flags & function.def(phi[i].value()).flags;
    values_.replace(phi.result(), make(first.opcode, first.source(0), first.source(1), flags));
  }
}

void ValueNumbering::findAddresses() {
  isAddress_.resize(function.values.size());
  for (auto current = function.blocks.rbegin(); current != function.blocks.rend(); ++current) {
    for (auto id = current->insts.rbegin(); id != current->insts.rend(); ++id) {
      const Inst& inst = function[*id];
      if (isAccess(inst) || (inst.opcode == G_PTR_ADD && isAddress_[inst.result()]))
        isAddress_[inst.source(pointerPosition(inst))] = true;
    }
  }
}

void ValueNumbering::visit(InstId id) {
  Inst& inst = function[id];
  if (inst.opcode == G_UNMERGE_VALUES && foldSplit(inst))
    return;
  if (Value folded = inst.defCount == 1 && inst[0].isValue() ? fold(inst) : Value())
    return values_.replace(inst.result(), folded);
  bool isNumbered = canNumber(inst);
  if (!isNumbered)
    memory_.record(inst);
  InstId earlier = isNumbered ? lookUp(id) : InstId();
  if (!earlier)
    return append(id);
  const Inst& kept = function[earlier];
  standIn(kept.result(), inst.flags);
  for (unsigned i = 0; i < inst.defCount; ++i)
    values_.replace(inst.result(i), kept.result(i));
}

Value ValueNumbering::standIn(Value earlier, InstFlags flags) {
  Inst& def = function.def(earlier);
  def.flags = def.flags & flags;
  return earlier;
}

Value ValueNumbering::make(Opcode opcode, Type type, OperandList uses, InstFlags flags) {
  Value result = build(opcode, type, uses, flags);
  function[block].insts.pop_back();
  visit(function.values[result].def);
  return values_(result);
}

bool ValueNumbering::canNumber(const Inst& inst) const {
  if (inst.opcode == G_LOAD)
    return function.memory(inst).has(MemoryFlag::Invariant) && function.memory(inst).isSimple();
  return inst.defCount > 0 && isPure(inst);
}

bool ValueNumbering::isSame(const Inst& a, const Inst& b) const {
  if (a.opcode != b.opcode || a.defCount != b.defCount || a.operandCount != b.operandCount)
    return false;
  for (unsigned i = 0; i < a.defCount; ++i)
    if (type(a.result(i)) != type(b.result(i)))
      return false;
  if (a.opcode == G_GLOBAL_VALUE) {
    const Symbol& x = function.symbols[a[1].symbol()];
    const Symbol& y = function.symbols[b[1].symbol()];
    return x.global == y.global && x.offset == y.offset;
  }
  return std::equal(a.uses().begin(), a.uses().end(), b.uses().begin());
}

InstId ValueNumbering::lookUp(InstId id) {
  constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  const Inst& inst = function[id];
  uint64_t mixed = static_cast<uint64_t>(inst.opcode) * kGoldenRatio + type(inst.result()).raw();
  for (Operand use : inst.uses()) {
    uint32_t word = use.isSymbol() ? function.symbols[use.symbol()].global.index : use.payload;
    mixed = (std::rotl(mixed, 23) + word) * kGoldenRatio;
  }
  auto hash = static_cast<uint32_t>(mixed >> 32);

  size_t mask = table_.size() - 1;
  size_t slot = hash & mask;
  for (; table_[slot].inst; slot = (slot + 1) & mask) {
    const Inst& other = function[table_[slot].inst];
    if (table_[slot].hash != hash || !isSame(other, inst))
      continue;
    // To put a tuple together again costs less than to keep it and its parts alive.
    bool isLocal = inst.opcode == G_BUILD_VECTOR || inst.opcode == G_MERGE_VALUES;
    if (other.block == block || (!isLocal && dominators_.dominates(other.block, block)))
      return table_[slot].inst;
    table_[slot].inst = id;
    return {};
  }
  table_[slot] = {id, hash};
  if (++entryCount_ * 4 > table_.size() * 3)
    grow();
  return {};
}

void ValueNumbering::grow() {
  std::vector<Entry> old = std::exchange(table_, std::vector<Entry>(table_.size() * 2));
  size_t mask = table_.size() - 1;
  for (Entry entry : old) {
    size_t slot = entry.hash & mask;
    while (entry.inst && table_[slot].inst)
      slot = (slot + 1) & mask;
    if (entry.inst)
      table_[slot] = entry;
  }
}

} // namespace swell
