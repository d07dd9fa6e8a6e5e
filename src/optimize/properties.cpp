#include "optimize/properties.h"

#include "target/intrinsics.h"

namespace swell {

using enum Opcode;

bool isPure(const Inst& inst) {
  using enum OpcodeFlag;
  if (inst.opcode == G_INTRINSIC)
    return !info(inst.intrinsic())
                .flags.hasAny({IntrinsicFlag::SideEffects, IntrinsicFlag::ReadsMemory,
                               IntrinsicFlag::WritesMemory, IntrinsicFlag::Convergent});
  OpcodeFlags flags = info(inst.opcode).flags;
  return flags.has(Generic) && !flags.hasAny({MayLoad, MayStore, SideEffects, Terminator}) &&
         !inst.isPhi();
}

bool isConvergent(const Inst& inst) {
  return inst.is(OpcodeFlag::Convergent) ||
         (inst.opcode == G_INTRINSIC && has(inst.intrinsic(), IntrinsicFlag::Convergent));
}

bool isFree(const Function& function, const Inst& inst) {
  switch (inst.opcode) {
  case G_FREEZE:
  case G_FRAME_INDEX:
  case G_MERGE_VALUES:
  case G_UNMERGE_VALUES:
  case G_BUILD_VECTOR:
  case G_BITCAST:
  case G_PTRTOINT:
  case G_INTTOPTR:
  case G_TRUNC:
  case G_ANYEXT:
  case G_FNEG:
  case G_FABS:
    return true;
  case G_ZEXT:
    return function.type(inst.source(0)) == s32;
  case G_PTR_ADD:
    return function.constantOf(inst.source(1)) || function.def(inst.source(1)).opcode == G_ZEXT;
  default:
    return false;
  }
}

bool mayChangeMemory(const Function& function, const Inst& inst) {
  if (inst.has(InstFlag::SideEffects) || (inst.memory && !function.memory(inst).isSimple()))
    return true;
  if (inst.opcode == G_INTRINSIC)
    return info(inst.intrinsic())
        .flags.hasAny({IntrinsicFlag::SideEffects, IntrinsicFlag::WritesMemory});
  return inst.opcode == INLINEASM ||
         info(inst.opcode).flags.hasAny({OpcodeFlag::MayStore, OpcodeFlag::SideEffects});
}

} // namespace swell
