#include "analysis/register_units.h"

#include <algorithm>

namespace swell {

using enum Opcode;

RegisterUnits::RegisterUnits(Function& function) : ranges_(function.values.size()) {
  size_t estimate = 0;
  for (const Block& block : function.blocks)
    estimate += block.insts.size();
  slots_.reserve(estimate * 2);
  units_.reserve(estimate * 3 / 2);
  for (Block& block : function.blocks) {
    std::erase_if(block.insts, [&](InstId id) {
      const Inst& inst = function[id];
      if (inst.opcode == REG_SEQUENCE || inst.opcode == COPY) {
        Range range = {static_cast<uint32_t>(slots_.size()),
                       static_cast<uint8_t>(function.dwords(inst.result())), fileOf(inst[1])};
        for (Operand part : inst.uses())
          for (size_t i = 0; i < of(part).size(); ++i)
            slots_.push_back(Unit(of(part)[i]));
        SWELL_CHECK(slots_.size() == range.first + range.count &&
                    (range.file == RegisterFile::Vector) ==
                        (function.bank(inst.result()) == Bank::Vgpr));
        ranges_[inst.result()] = range;
        return true;
      }
      for (unsigned i = 0; i < inst.operandCount; ++i)
        if (inst[i].isValue() && (i < inst.defCount || inst[i].has(OperandFlag::ImplicitDef)) &&
            ranges_[inst[i].value()].count == 0)
          addUnits(function, inst, inst[i].value());
      return false;
    });
  }
}

void RegisterUnits::addUnits(const Function& function, const Inst& inst, Value value) {
  UnitInfo unit{function.bank(value) == Bank::Vgpr ? RegisterFile::Vector : RegisterFile::Scalar,
                function.values[value].isVariable};
  if (!unit.isVariable && (inst.opcode == S_MOV_B32 || inst.opcode == V_MOV_B32_e32) &&
      inst[1].isImmediate())
    unit.constant = inst[1];
  unit.isRematerializable =
      !unit.constant.isNone() || (!unit.isVariable && inst.opcode == IMPLICIT_DEF);
  unsigned count = function.dwords(value);
  ranges_[value] = {static_cast<uint32_t>(slots_.size()), static_cast<uint8_t>(count), unit.file};
  for (unsigned i = 0; i < count; ++i)
    slots_.push_back(units_.add(unit));
}

} // namespace swell
