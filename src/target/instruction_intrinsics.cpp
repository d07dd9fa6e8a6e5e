#include "target/instruction_intrinsics.h"

namespace swell {

std::span<const InstructionIntrinsic> instructionIntrinsics() {
  static constexpr InstructionIntrinsic kRows[] = {
#define SWELL_INSTRUCTION(kind, name, opcode, signature, places)                                   \
  {Intrinsic::kind##Instruction, "llvm.amdgcn." name, Opcode::opcode, signature, places},
#include "target/instruction_intrinsics.def"
  };
  return kRows;
}

} // namespace swell
