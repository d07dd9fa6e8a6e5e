#include "mir/function.h"

#include "mir/module.h"

namespace swell {

Function::Function(const Module& module, GlobalId global)
    : module(module), target(module.target), global(global), poolTable_(64) {}

std::string_view Function::name() const {
  return module.globals[global].name;
}

bool Function::optimizing() const {
  return module.optimizationLevel > 0;
}

void Function::setOperands(Inst& inst, std::span<const Operand> operands) {
  if (operands.size() > inst.operandCount)
    inst.operandData = arena_.allocate<Operand>(operands.size());
  inst.operandCount = operands.size();
  for (size_t i = 0; i < operands.size(); ++i)
    inst[i] = operands[i];
}

Value& Function::poolEntry(Type type, std::optional<uint64_t> bits) {
  constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  uint64_t hash = (bits.value_or(kGoldenRatio) + type.raw() * kGoldenRatio) * kGoldenRatio;
  size_t mask = poolTable_.size() - 1;
  for (size_t slot = hash >> std::countl_zero(mask);; slot = (slot + 1) & mask) {
    Value& entry = poolTable_[slot];
    if (!entry || (this->type(entry) == type && constantOf(entry) == bits))
      return entry;
  }
}

Value Function::addPooled(Type type, std::optional<uint64_t> bits) {
  Value& entry = poolEntry(type, bits);
  if (entry)
    return entry;
  InstId id = bits ? addInst(Opcode::G_CONSTANT, 1, 3) : addInst(Opcode::G_IMPLICIT_DEF, 1, 1);
  Value value = entry = values.add({type, id, Bank::Sgpr});
  Inst& inst = (*this)[id];
  inst.block = BlockId(0);
  inst[0] = value;
  if (bits) {
    inst[1] = imm(static_cast<uint32_t>(*bits));
    inst[2] = imm(static_cast<uint32_t>(*bits >> 32));
  }
  pooled_.push_back(value);
  if (pooled_.size() * 2 > poolTable_.size()) {
    poolTable_.assign(poolTable_.size() * 4, Value());
    for (Value old : pooled_)
      poolEntry(this->type(old), constantOf(old)) = old;
  }
  return value;
}

Value Function::constant(Type type, uint64_t bits) {
  SWELL_CHECK(!type.isVector() && type.bits() <= 64);
  return addPooled(type, bits & lowBits(type.bits()));
}

Value Function::undefined(Type type) {
  return addPooled(type, std::nullopt);
}

} // namespace swell
