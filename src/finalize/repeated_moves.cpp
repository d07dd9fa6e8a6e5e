#include "finalize/repeated_moves.h"

#include "analysis/register_access.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

bool movesConstant(const Inst& inst) {
  return (inst.opcode == V_MOV_B32_e32 || inst.opcode == V_MOV_B64_e32) && inst.operandCount == 2 &&
         inst[1].isImmediate();
}

/// Could VGPRs, or the lanes that run, be other after it than its operands say?
bool isOpaque(const Inst& inst) {
  bool isIndexed = info(inst.opcode).flags.hasAll({OpcodeFlag::SideEffects, OpcodeFlag::ReadsM0});
  return isIndexed || inst.opcode == INLINEASM || inst.is(OpcodeFlag::Call) ||
         writes(inst, reg::kExecLo, 2);
}

} // namespace

void removeRepeatedMoves(Function& function) {
  std::vector<const Inst*> made;
  for (Block& block : function.blocks) {
    if (block.predecessors.size() != 1)
      continue;
    made.clear();
    const std::vector<InstId>& before = function[block.predecessors[0]].insts;
    for (auto id = before.rbegin(); id != before.rend(); ++id) {
      const Inst& inst = function[*id];
      auto overwrites = [&](const Inst* later) {
        return writes(*later, inst[0].reg(), inst[0].dwords);
      };
      if (movesConstant(inst) && std::ranges::none_of(made, overwrites))
        made.push_back(&inst);
      else if (!inst.is(OpcodeFlag::Terminator) || isOpaque(inst))
        break;
    }
    std::erase_if(block.insts, [&](InstId id) {
      const Inst& inst = function[id];
      if (made.empty())
        return false;
      if (movesConstant(inst) && std::ranges::any_of(made, [&](const Inst* move) {
            return (*move)[0] == inst[0] && (*move)[1] == inst[1];
          }))
        return true;
      if (isOpaque(inst))
        made.clear();
      forEachWrite(inst, [&](Register first, unsigned dwords) {
        if (reg::isVector(first))
          std::erase_if(made, [&](const Inst* move) { return writes(*move, first, dwords); });
      });
      return false;
    });
  }
}

} // namespace swell
