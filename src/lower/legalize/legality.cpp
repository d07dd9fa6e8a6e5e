// Checks a legalized function against the rules.
#include "lower/legalize/memory.h"
#include "lower/legalize/rules.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;
using legalization::Rule;

bool isLegal(const Function& function, const Inst& inst) {
  const Subtarget& target = function.target;
  if (!std::ranges::all_of(inst.operands(), [&](Operand operand) {
        return !operand.isValue() || isRegisterType(function.type(operand.value()));
      }))
    return false;
  switch (inst.opcode) {
  case G_LOAD:
  case G_ZEXTLOAD:
  case G_SEXTLOAD:
  case G_STORE: {
    const MemoryOperand& memory = function.memory(inst);
    return legalization::nextAccessBits(target, memory, inst.opcode != G_STORE, inst.location) ==
           memory.bits;
  }
  case G_MEMCPY:
  case G_MEMCPY_INLINE:
  case G_MEMMOVE:
  case G_MEMSET:
  case G_ATOMIC_CMPXCHG_WITH_SUCCESS:
    return false;
  default:
    break;
  }
  Rule rule = legalization::ruleFor(inst.opcode, target);
  if (rule.forms)
    return rule.forms(function, inst);
  return (rule.legal == 0 && !rule.lower) || rule.isLegalFor(function.type(inst.result()));
}

} // namespace

void verifyLegality(const Function& function) {
  for (const Block& block : function.blocks) {
    for (InstId id : block.insts) {
      const Inst& inst = function[id];
      if (!inst.is(OpcodeFlag::Generic) || isLegal(function, inst))
        continue;
      std::string types;
      for (Operand operand : inst.operands())
        if (operand.isValue())
          types += (types.empty() ? "" : ", ") + toString(function.type(operand.value()));
      fail(inst.location, "{} of {} is not legal on {}", opcodeName(inst.opcode), types,
           function.target.processor->name);
    }
  }
}

} // namespace swell
