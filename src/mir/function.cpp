#include "mir/function.h"

#include "mir/module.h"

namespace swell {

Function::Function(const Module& module, GlobalId global)
    : module(module), target(module.target), global(global), poolTable_(256) {
  constexpr size_t kUsualValues = 256;
  values.reserve(kUsualValues);
  pooled_.reserve(poolTable_.size() / 4);
}

std::string_view Function::name() const {
  return module.globals[global].name;
}

bool Function::optimizing() const {
  return module.optimizationLevel > 0;
}

void Function::swapBody(Function& other) {
  callSites.swap(other.callSites);
  blocks.swap(other.blocks);
  values.swap(other.values);
  symbols.swap(other.symbols);
  memoryOperands.swap(other.memoryOperands);
  arena_.swap(other.arena_);
  chunks_.swap(other.chunks_);
  std::swap(instCount_, other.instCount_);
  pooled_.swap(other.pooled_);
  poolTable_.swap(other.poolTable_);
}

void Function::setOperands(Inst& inst, std::span<const Operand> operands) {
  if (operands.size() > inst.operandCount)
    inst.operandData = arena_.allocate<Operand>(operands.size());
  inst.operandCount = operands.size();
  for (size_t i = 0; i < operands.size(); ++i)
    inst[i] = operands[i];
}

Value Function::findPooled(Type type, uint64_t bits, bool isDefined) {
  constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  uint64_t mixed = (bits + (uint64_t{type.raw()} * 2 + isDefined) * kGoldenRatio) * kGoldenRatio;
  auto hash = static_cast<uint32_t>(mixed >> 32);
  auto mask = static_cast<uint32_t>(poolTable_.size() - 1);
  for (uint32_t slot = hash >> std::countl_zero(mask);; slot = (slot + 1) & mask) {
    PoolEntry entry = poolTable_[slot];
    if (!entry.value) {
      Value value = addPooled(type, bits, isDefined);
      poolTable_[slot] = {hash, value};
      if (pooled_.size() * 3 > poolTable_.size())
        growPool();
      return value;
    }
    if (entry.hash == hash && this->type(entry.value) == type &&
        (isDefined ? constantOf(entry.value) == bits : !constantOf(entry.value)))
      return entry.value;
  }
}

Value Function::addPooled(Type type, uint64_t bits, bool isDefined) {
  InstId id = isDefined ? addInst(Opcode::G_CONSTANT, 1, 3) : addInst(Opcode::G_IMPLICIT_DEF, 1, 1);
  Value value = addValue(type, Bank::Sgpr);
  values[value].def = id;
  Inst& inst = (*this)[id];
  inst.block = BlockId(0);
  inst[0] = value;
  if (isDefined) {
    inst[1] = imm(static_cast<uint32_t>(bits));
    inst[2] = imm(static_cast<uint32_t>(bits >> 32));
  }
  pooled_.push_back(value);
  return value;
}

void Function::growPool() {
  std::vector<PoolEntry> old(poolTable_.size() * 4);
  old.swap(poolTable_);
  auto mask = static_cast<uint32_t>(poolTable_.size() - 1);
  for (PoolEntry entry : old) {
    if (!entry.value)
      continue;
    uint32_t slot = entry.hash >> std::countl_zero(mask);
    while (poolTable_[slot].value)
      slot = (slot + 1) & mask;
    poolTable_[slot] = entry;
  }
}

Value Function::constant(Type type, uint64_t bits) {
  SWELL_CHECK(!type.isVector() && type.bits() <= 64);
  return findPooled(type, bits & lowBits(type.bits()), true);
}

Value Function::undefined(Type type) {
  return findPooled(type, 0, false);
}

} // namespace swell
