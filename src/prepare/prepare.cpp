#include "prepare/prepare.h"

#include "mir/dead_code.h"
#include "prepare/passes.h"
#include "target/intrinsics.h"

namespace swell {
namespace {

void simplify(Function& function) {
  inferAddressSpaces(function);
  if (numberValues(function))
    simplifyGraph(function);
  removeDeadCode(function);
}

} // namespace

bool isPure(const Inst& inst) {
  using enum OpcodeFlag;
  if (inst.opcode == Opcode::G_INTRINSIC)
    return !info(inst.intrinsic())
                .flags.hasAny({IntrinsicFlag::SideEffects, IntrinsicFlag::ReadsMemory,
                               IntrinsicFlag::WritesMemory, IntrinsicFlag::Convergent});
  OpcodeFlags flags = info(inst.opcode).flags;
  return flags.has(Generic) && !flags.hasAny({MayLoad, MayStore, SideEffects, Terminator}) &&
         !inst.isPhi();
}

void prepare(Function& function) {
  if (!function.optimizing()) {
    removeDeadCode(function);
    return;
  }
  simplifyGraph(function);
  simplify(function);
  // Promotion can reveal the pointers that were stored in the objects it removes.
  constexpr unsigned kMaxPromotions = 2;
  for (unsigned round = 0; round < kMaxPromotions && promoteStackObjects(function); ++round)
    simplify(function);
  markUnclobberedLoads(function);
  mergeAccesses(function);
  removeDeadCode(function);
  sinkInstructions(function);
}

} // namespace swell
