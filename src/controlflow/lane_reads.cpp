#include "controlflow/lane_reads.h"

#include <algorithm>

namespace swell {

using enum Opcode;

bool crossesLanes(const Function& function, const Inst& inst) {
  if (inst.opcode == COPY) // A ballot.
    return isLaneMask(function, inst[1]) && inst[0].isValue() && !hasLanes(function, inst[0]);
  return info(inst.opcode).format != Format::Pseudo && inst.opcode != V_WRITELANE_B32 &&
         (inst.is(OpcodeFlag::Convergent) ||
          operandIndex(inst.opcode, OperandRole::DppControl) >= 0 ||
          operandIndex(inst.opcode, OperandRole::Dpp8Selectors) >= 0);
}

bool isReadAcrossLanes(const Inst& inst, unsigned index) {
  if (inst.opcode == DS_BPERMUTE_B32 || inst.opcode == DS_BPERMUTE_FI_B32)
    return operandInfo(inst.opcode)[index].role == OperandRole::Vdata;
  int source = inst.opcode == COPY ? -1 : operandIndex(inst.opcode, OperandRole::Src0);
  return source < static_cast<int>(inst.defCount) || index == static_cast<unsigned>(source);
}

/// Marks the results of V_WRITELANEs, and the phis and copies of them.
static IndexedVector<Value, uint8_t> findWrittenValues(const Function& function) {
  IndexedVector<Value, uint8_t> isWritten(function.values.size());
  auto isMarked = [&](Operand operand) { return operand.isValue() && isWritten[operand.value()]; };
  for (bool changed = true; std::exchange(changed, false);) {
    for (const Block& block : function.blocks) {
      for (InstId id : block.insts) {
        const Inst& inst = function[id];
        bool passesOn = inst.opcode == PHI || inst.opcode == COPY || inst.opcode == REG_SEQUENCE;
        if ((inst.opcode == V_WRITELANE_B32 ||
             (passesOn && std::ranges::any_of(inst.uses(), isMarked))) &&
            hasLanes(function, inst[0]))
          changed |= !std::exchange(isWritten[inst.result()], 1);
      }
    }
  }
  return isWritten;
}

LaneReadbacks findLaneReadbacks(const Function& function,
                                const IndexedVector<InstId, uint8_t>& excluded) {
  LaneReadbacks found;
  IndexedVector<Value, uint8_t> isWritten = findWrittenValues(function);
  IndexedVector<Value, uint8_t> isListed(function.values.size());
  auto follow = [&](Operand use) {
    if (!use.isValue() || !isWritten[use.value()])
      return false;
    if (!std::exchange(isListed[use.value()], 1))
      found.carriers.push_back(function.values[use.value()].def);
    return true;
  };
  for (const Block& block : function.blocks) {
    for (InstId id : block.insts) {
      const Inst& inst = function[id];
      // A product needs every lane active, and a tied operand is overwritten.
      if (excluded[id] || !crossesLanes(function, inst) || inst.is(OpcodeFlag::Matrix))
        continue;
      std::span<const OperandInfo> table = operandInfo(inst.opcode);
      for (unsigned i = inst.defCount; i < table.size(); ++i)
        if (!table[i].tied && isReadAcrossLanes(inst, i) && follow(inst[i]))
          found.reads.push_back(&inst[i]);
    }
  }
  for (size_t next = 0; next < found.carriers.size();)
    std::ranges::for_each(function[found.carriers[next++]].uses(), follow);
  return found;
}

} // namespace swell
