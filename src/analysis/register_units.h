// The scheduler's and the allocator's view of values: each dword lives and dies by itself.
//
// A copy or a REG_SEQUENCE only gives dwords another name, so here they vanish, and a tuple is an
// operand whose units must be in consecutive registers when its instruction runs.
#pragma once

#include "analysis/register_files.h"
#include "mir/function.h"

namespace swell {

using Unit = Index<struct UnitTag>;

struct UnitInfo {
  RegisterFile file;
  bool isVariable;
  /// It can be made again from `constant`, which is absent for an undefined one.
  bool isRematerializable;
  Operand constant;
};

class RegisterUnits {
public:
  /// Removes the function's copies between values, and its REG_SEQUENCEs.
  explicit RegisterUnits(Function& function);

  size_t size() const { return units_.size(); }
  const UnitInfo& operator[](Unit unit) const { return units_[unit]; }
  /// The units of a value operand.
  std::span<const Unit> of(Operand operand) const {
    Range range = ranges_[operand.value()];
    return {&slots_[range.first + operand.offset], operand.dwords ? operand.dwords : range.count};
  }
  RegisterFile fileOf(Operand operand) const { return ranges_[operand.value()].file; }

  /// Calls `visit(unit, file)` for each dword that an instruction other than a phi reads or writes.
  template <class Visit>
  void forEachUse(const Inst& inst, Visit visit) const {
    for (Operand operand : inst.uses())
      if (operand.isValue() && !operand.has(OperandFlag::ImplicitDef))
        for (Unit unit : of(operand))
          visit(unit, fileOf(operand));
  }
  template <class Visit>
  void forEachDef(const Inst& inst, Visit visit) const {
    bool hasImplicitDefs = inst.opcode == Opcode::ENTRY || inst.opcode == Opcode::SI_CALL;
    for (Operand operand : hasImplicitDefs ? inst.operands() : inst.defs())
      if (operand.isValue() && (!hasImplicitDefs || operand.has(OperandFlag::ImplicitDef)))
        for (Unit unit : of(operand))
          visit(unit, fileOf(operand));
  }

private:
  struct Range {
    uint32_t first = 0;
    uint8_t count = 0;
    RegisterFile file = RegisterFile::Scalar;
  };
  void addUnits(const Function& function, const Inst& inst, Value value);

  IndexedVector<Value, Range> ranges_;
  std::vector<Unit> slots_;
  IndexedVector<Unit, UnitInfo> units_;
};

} // namespace swell
