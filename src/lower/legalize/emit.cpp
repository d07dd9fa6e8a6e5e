// Emits legal instructions, through the simplifier. Splitting and lowering expose constants, dead
// halves and repeated work, and this is where they go.
#include "lower/legalize/legalizer.h"

namespace swell {

using enum Opcode;

Results Legalizer::produce(const Operation& operation) {
  Results results = build(operation);
  return {legal(results.first), results.second ? legal(results.second) : Value()};
}

Results Legalizer::emit(const Operation& operation) {
  SmallVector<Operand, 8> sources(operation.sources);
  for (Operand& source : sources)
    if (source.isValue())
      source = legal(source.value());
  if (operation.type == s1 && (operation.opcode == G_OR || operation.opcode == G_XOR) &&
      sources[0] != sources[1] && function_.optimizing())
    if (Value carry = simplifyCarryUnion(sources[0].value(), sources[1].value()))
      return carry;

  bool isInHand = reusable_ && function_[reusable_].uses().data() == operation.sources.data() &&
                  function_[reusable_].opcode == operation.opcode &&
                  type(function_[reusable_].result()) == operation.type;
  // Two freezes of an undefined value need not agree, and at -O0 each stays.
  bool isShared = !changesMode_ && (operation.opcode != G_FREEZE || function_.optimizing());
  return builder_.compute(
      {operation.opcode, operation.type, sources, operation.flags, operation.secondType},
      isInHand ? std::exchange(reusable_, {}) : InstId(), isShared);
}

} // namespace swell
