// Chooses the rules for an operation, and numbers what they leave.
#include "simplify/simplifier.h"

#include "simplify/float_constants.h"
#include "target/intrinsics.h"

#include <algorithm>

namespace swell {

using enum Opcode;

Simplifier::Simplifier(Function& function, Client& client, Code code, size_t expectedSize)
    : GenericBuilder(function), known(function), client_(client), code_(code),
      table_(std::bit_ceil(std::max<size_t>(expectedSize, 16))) {}

Results Simplifier::compute(Operation operation, InstId spare, bool isShared) {
  constexpr unsigned kMaxDepth = 12;
  Operand exchanged[2];
  if (has(operation.opcode, OpcodeFlag::Commutative) && function.constantOf(operation[0])) {
    exchanged[0] = operation.sources[1];
    exchanged[1] = operation.sources[0];
    operation.sources = std::span<const Operand>(exchanged);
  }
  if (depth_ < kMaxDepth) {
    ++depth_;
    Results simpler = fold(operation);
    --depth_;
    if (simpler.first)
      return simpler;
  }

  unsigned defCount = operation.secondType ? 2 : 1;
  Entry unshared;
  Entry& entry = isShared ? lookUp(operation, defCount) : unshared;
  if (entry.inst) {
    standIn(function[entry.inst].result(), operation.flags);
  } else if (spare) {
    entry.inst = spare;
    std::copy(operation.sources.begin(), operation.sources.end(), function[spare].uses().begin());
    append(spare);
  } else {
    Operand defs[] = {function.addValue(operation.type),
                      operation.secondType ? function.addValue(operation.secondType) : Value()};
    emit(operation.opcode, OperandList(defs, defCount), operation.sources, operation.flags);
    entry.inst = function.values[defs[0].value()].def;
  }
  const Inst& inst = function[entry.inst];
  return {inst.result(), defCount > 1 ? inst.result(1) : Value()};
}

Results Simplifier::fold(Operation& operation) {
  switch (operation.opcode) {
  case G_BITCAST:
  case G_PTRTOINT:
  case G_INTTOPTR:
    return isGeneric() ? foldReinterpretation(operation) : Value();
  case G_BUILD_VECTOR:
  case G_MERGE_VALUES:
    return isGeneric() ? foldJoin(operation) : Value();
  case G_EXTRACT_VECTOR_ELT:
    return isGeneric() ? foldExtraction(operation) : Value();
  case G_INSERT_VECTOR_ELT:
    return isGeneric() ? foldInsertion(operation) : Value();
  case G_SELECT:
    return foldSelect(operation);
  case G_FREEZE:
    return foldFreeze(operation);
  case G_INTRINSIC:
    return isGeneric() ? foldIntrinsic(operation) : Value();
  default:
    break;
  }
  if (operation.type.isVector())
    return isGeneric() ? foldConstantVector(operation) : Value();
  if (operation.bits() > 64)
    return {};
  switch (operation.opcode) {
  case G_ADD:
  case G_SUB:
  case G_MUL:
  case G_AND:
  case G_OR:
  case G_XOR:
  case G_SHL:
  case G_LSHR:
  case G_ASHR:
  case G_UDIV:
  case G_UREM:
  case G_SDIV:
  case G_SREM:
  case G_UMULH:
  case G_UMIN:
  case G_UMAX:
  case G_SMIN:
  case G_SMAX:
    return foldBinary(operation);
  case G_ABS:
  case G_CTLZ:
  case G_CTLZ_ZERO_UNDEF:
  case G_CTTZ:
  case G_CTTZ_ZERO_UNDEF:
  case G_CTPOP:
  case G_BSWAP:
  case G_BITREVERSE:
  case G_SEXT_INREG:
    return foldUnary(operation);
  case G_UADDO:
  case G_USUBO:
  case G_UADDE:
  case G_USUBE:
    return foldCarry(operation);
  case G_FSHL:
  case G_FSHR:
    return foldFunnelShift(operation);
  case G_ICMP:
    return foldCompare(operation);
  case G_TRUNC:
    return foldTruncation(operation);
  case G_ZEXT:
  case G_SEXT:
  case G_ANYEXT:
    return foldExtension(operation);
  case G_PTR_ADD:
    return foldPointerAdd(operation);
  case G_ADDRSPACE_CAST:
    return foldAddressSpaceCast(operation);
  case G_FNEG:
  case G_FABS:
    return foldFloatSign(operation);
  default:
    return isGeneric() && has(operation.opcode, OpcodeFlag::FloatOperation) ? foldFloat(operation)
                                                                            : Value();
  }
}

/// An operation on vectors of constants is done element by element.
Value Simplifier::foldConstantVector(const Operation& operation) {
  if (operation.secondType || operation.sources.empty() || operation.opcode == G_CONCAT_VECTORS ||
      operation.opcode == G_SHUFFLE_VECTOR)
    return {};
  for (Operand source : operation.sources) {
    if (!source.isValue())
      continue;
    const Inst* vector = match(source.value(), G_BUILD_VECTOR);
    if (!vector || vector->uses().size() != operation.type.count() ||
        !std::ranges::all_of(vector->uses(), [&](Operand element) {
          return function.constantOf(element.value()).has_value();
        }))
      return {};
  }
  SmallVector<Operand, 16> elements;
  for (unsigned i = 0; i < operation.type.count(); ++i) {
    SmallVector<Operand, 4> sources;
    for (Operand source : operation.sources)
      sources.push_back(source.isValue() ? function.def(source.value()).uses()[i] : source);
    Operation single{operation.opcode, operation.type.element(), sources, operation.flags};
    Value element = fold(single).first;
    if (!element || !function.constantOf(element))
      return {};
    elements.push_back(element);
  }
  return make(G_BUILD_VECTOR, operation.type, elements);
}

bool Simplifier::isSame(const Inst& inst, const Operation& operation, unsigned defCount) const {
  if (inst.opcode != operation.opcode || inst.defCount != defCount ||
      type(inst.result()) != operation.type ||
      (operation.secondType && type(inst.result(1)) != operation.secondType))
    return false;
  if (inst.opcode == G_GLOBAL_VALUE) {
    const Symbol& x = function.symbols[inst[1].symbol()];
    const Symbol& y = function.symbols[operation.sources[0].symbol()];
    return x.global == y.global && x.offset == y.offset;
  }
  return std::ranges::equal(inst.uses(), operation.sources) ||
         (inst.is(OpcodeFlag::Commutative) && inst.uses()[0] == operation.sources[1] &&
          inst.uses()[1] == operation.sources[0]);
}

/// The entry for an operation: an instruction that computes it here, or none, to be filled in.
Simplifier::Entry& Simplifier::lookUp(const Operation& operation, unsigned defCount) {
  constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  if (entryCount_ * 4 >= table_.size() * 3)
    grow();
  uint64_t mixed = static_cast<uint64_t>(operation.opcode) << 32 | operation.type.raw();
  auto mix = [&](uint64_t word) { mixed = (std::rotl(mixed, 23) + word) * kGoldenRatio; };
  if (has(operation.opcode, OpcodeFlag::Commutative)) {
    mix(std::min(operation[0], operation[1]).index);
    mix(std::max(operation[0], operation[1]).index);
  } else if (operation.opcode == G_GLOBAL_VALUE) {
    mix(function.symbols[operation.sources[0].symbol()].global.index);
    mix(function.symbols[operation.sources[0].symbol()].offset);
  } else {
    for (Operand source : operation.sources)
      mix(source.payload);
  }
  auto hash = static_cast<uint32_t>(mixed >> 32);

  size_t mask = table_.size() - 1;
  size_t slot = hash & mask;
  for (; table_[slot].inst; slot = (slot + 1) & mask) {
    Entry& entry = table_[slot];
    if (entry.hash != hash || !isSame(function[entry.inst], operation, defCount))
      continue;
    // To put a tuple together again costs less than to keep it and its parts alive.
    bool isLocal =
        (isGeneric() && (operation.opcode == G_BUILD_VECTOR || operation.opcode == G_MERGE_VALUES));
    // Which lane is first depends on the lanes that run the block.
    isLocal |= function[entry.inst].isIntrinsic(Intrinsic::Readfirstlane);
    if (BlockId home = function[entry.inst].block;
        home != block && (isLocal || !client_.isDominatedBy(home)))
      entry.inst = {};
    return entry;
  }
  ++entryCount_;
  return table_[slot] = {{}, hash};
}

void Simplifier::grow() {
  std::vector<Entry> old = std::exchange(table_, std::vector<Entry>(table_.size() * 4));
  size_t mask = table_.size() - 1;
  for (Entry entry : old) {
    size_t slot = entry.hash & mask;
    while (entry.inst && table_[slot].inst)
      slot = (slot + 1) & mask;
    if (entry.inst)
      table_[slot] = entry;
  }
}

Value Simplifier::standIn(Value earlier, InstFlags flags) {
  Inst& def = function.def(earlier);
  def.flags = def.flags & flags;
  return earlier;
}

void Simplifier::noteUses(Value value, uint32_t count) {
  if (value.index >= uses_.size())
    uses_.resize(function.values.capacity());
  uses_[value] = std::min<uint32_t>(uses_[value] + count, 2);
}

Value Simplifier::makeWith(Opcode opcode, Value a, uint64_t constant, InstFlags flags) {
  bool isShift = opcode == G_SHL || opcode == G_LSHR || opcode == G_ASHR;
  Type second = isShift && !isGeneric() ? s32 : Type::scalar(type(a).bits());
  return make(opcode, a, function.constant(second, constant), flags);
}

Simplifier::WithConstant Simplifier::matchConstant(Value value, Opcode opcode) const {
  const Inst* def = match(value, opcode);
  std::optional<uint64_t> constant = def ? function.constantOf(def->source(1)) : std::nullopt;
  return constant ? WithConstant{def->source(0), *constant, def->flags} : WithConstant();
}

Simplifier::WithConstant Simplifier::matchOffset(Value value) {
  if (WithConstant sum = matchConstant(value, G_ADD)) {
    if (!sum.flags.hasAll(kNoWrap))
      sum.flags |= provenFlags(G_ADD, sum.value, function.def(value).source(1));
    return sum;
  }
  WithConstant sum = matchConstant(value, G_OR);
  return sum.flags.has(InstFlag::Disjoint) ? WithConstant{sum.value, sum.constant, kNoWrap}
                                           : WithConstant();
}

} // namespace swell
