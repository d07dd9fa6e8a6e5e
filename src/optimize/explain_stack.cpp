#include "optimize/explain_stack.h"

#include "analysis/loops.h"
#include "optimize/passes.h"

namespace swell {

bool keepOnStack(const Function& function, FrameSlot slot, StackVerdict verdict) {
  if (DecisionLog* log = function.decisions) {
    log->stackVerdicts.resize(function.frame.size());
    log->stackVerdicts[slot] = verdict;
  }
  return false;
}

void explainStack(const Function& function) {
  DecisionLog& log = *function.decisions;
  log.stackVerdicts.resize(function.frame.size());
  LoopForest loops(function, DominatorTree(function));
  IndexedVector<FrameSlot, StackObject> objects(function.frame.size());
  IndexedVector<Value, FrameSlot> pointees(function.values.size());
  for (BlockId block : function.blocks.ids()) {
    for (InstId id : function[block].insts) {
      const Inst& inst = function[id];
      Site site{inst.location, loops.depth(block)};
      if (inst.opcode == Opcode::G_DYN_STACKALLOC) {
        log.dynamicAllocas.push_back(site);
      } else if (inst.opcode == Opcode::G_FRAME_INDEX) {
        FrameSlot slot = pointees[inst.result()] = inst[1].frameSlot();
        if (!function.frame[slot].isFixed && objects[slot].bytes == 0)
          objects[slot] = {inst.location, function.frame[slot].bytes, log.stackVerdicts[slot]};
      } else if (isAccess(inst) && inst.uses()[pointerPosition(inst)].isValue()) {
        if (FrameSlot slot = pointees[inst.source(pointerPosition(inst))])
          objects[slot].accesses.push_back(site);
      } else if (inst.defCount == 1 && inst[0].isValue() &&
                 function.type(inst.result()).isPointer()) {
        for (Operand use : inst.uses())
          if (use.isValue() && pointees[use.value()])
            pointees[inst.result()] = pointees[use.value()];
      }
    }
  }
  for (StackObject& object : objects)
    if (object.bytes > 0)
      log.stackObjects.push_back(std::move(object));
}

} // namespace swell
