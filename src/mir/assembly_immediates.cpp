#include "mir/assembly_immediates.h"

#include "mir/module.h"
#include "support/bits.h"

namespace swell {

Operand asAssemblyImmediate(const Function& function, Value value) {
  std::optional<uint64_t> bits = function.constantOf(value);
  unsigned width = function.type(value).bits();
  if (!bits || !fitsSigned(signExtend(*bits, width), 32))
    return value;
  return imm(width == 1 ? *bits : signExtend(*bits, width));
}

void resolveAssemblyImmediates(Function& function) {
  if (function.module.inlineAssembly.empty())
    return;
  for (const Block& block : function.blocks) {
    for (InstId id : block.insts) {
      const Inst& inst = function[id];
      if (inst.opcode != Opcode::INLINEASM)
        continue;
      const auto& constraints =
          function.module.inlineAssembly[inst[inst.defCount].immediate()].constraints;
      // The index of the assembly comes between the outputs and the inputs.
      for (size_t i = inst.defCount; i < constraints.size(); ++i) {
        Operand& input = inst[i + 1];
        if (constraints[i].bank == Bank::None && input.isValue() &&
            (input = asAssemblyImmediate(function, input.value())).isValue())
          fail(inst.location, "the assembly's operand ${} needs a constant that fits in 32 bits",
               i);
      }
    }
  }
}

} // namespace swell
