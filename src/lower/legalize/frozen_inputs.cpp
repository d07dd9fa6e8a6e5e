// An undefined value is whatever its register held, and in a VGPR that differs between lanes. What
// is computed from it can still count as uniform, so a freeze of that would be one value for a
// branch and another for each lane. This makes zero of each undefined value that reaches a freeze.
#include "lower/legalize/legalize.h"
#include "mir/generic_builder.h"
#include "target/intrinsics.h"

namespace swell {
namespace {

using enum Opcode;

/// Can a lane's garbage in a source reach a result that counts as uniform?
bool passesGarbage(const Inst& inst) {
  if (inst.opcode == G_INTRINSIC)
    return !inst.memory && !has(inst.intrinsic(), IntrinsicFlag::Convergent);
  return inst.opcode == COPY || (inst.is(OpcodeFlag::Generic) && !inst.memory);
}

} // namespace

void defineFrozenInputs(Function& function) {
  // The selector gives zero for a freeze whose own source is undefined.
  std::vector<Value> pending;
  for (const Block& block : function.blocks)
    for (InstId id : block.insts)
      if (function[id].opcode == G_FREEZE)
        pending.push_back(function[id].source(0));
  if (pending.empty())
    return;

  GenericBuilder builder(function, BlockId(0));
  std::vector<InstId> entry = builder.rewrite(BlockId(0));
  IndexedVector<InstId, uint8_t> isSeen(function.instCount());
  while (!pending.empty()) {
    InstId id = function.values[pending.back()].def;
    pending.pop_back();
    if (!id || std::exchange(isSeen[id], true) || !passesGarbage(function[id]))
      continue;
    for (Operand& use : function[id].uses()) {
      if (use.isValue() && function.isUndefined(use.value()))
        use.payload = builder.splat(function.type(use.value()), 0).index;
      else if (use.isValue())
        pending.push_back(use.value());
    }
  }
  std::vector<InstId>& zeros = function[BlockId(0)].insts;
  zeros.insert(zeros.end(), entry.begin(), entry.end());
}

} // namespace swell
