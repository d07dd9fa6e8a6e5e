#include "mirtext/import.h"

#include "abi/inputs.h"
#include "mir/cfg.h"
#include "mirtext/structured_flow.h"

namespace swell {

/// LLVM has already made loops of the atomics that the memory might not support.
static void trustAtomics(Function& function) {
  for (MemoryOperand& memory : function.memoryOperands)
    if (memory.isAtomic())
      memory.flags |=
          {MemoryFlag::NoFineGrainedMemory, MemoryFlag::IgnoreDenormalMode, MemoryFlag::NotPrivate};
}

void importFunction(Function& function, Stage stage, ImportPurpose purpose) {
  if (stage >= Stage::Selected)
    return;
  if (stage <= Stage::Legal && !purpose.keepsStructuredFlow)
    removeStructuredFlow(function);
  if (purpose.legalizes) {
    lowerInputIntrinsics(function);
    trustAtomics(function);
    joinStructuredBranches(function);
  }
  // Until then, the passes sort the blocks themselves.
  if (purpose.selects && stage == Stage::Banked)
    sortBlocks(function);
}

} // namespace swell
