#include "regbank/scalar_forms.h"

#include "mir/buffer_access.h"
#include "target/intrinsics.h"

namespace swell {

using enum Opcode;

bool mayReadLanes(const Inst& inst) {
  return inst.opcode == G_INTRINSIC || inst.opcode == G_FPTOSI || inst.opcode == G_FPTOUI ||
         inst.opcode == G_DYN_STACKALLOC || inst.opcode == G_AMDGPU_S_BUFFER_LOAD ||
         inst.opcode == G_AMDGPU_READANYLANE;
}

SmallVector<unsigned, 2> scalarOnlyOperands(const Function& function, const Inst& inst) {
  SmallVector<unsigned, 2> positions;
  if (inst.opcode == G_SI_CALL) {
    positions.push_back(inst.defCount);
  } else if (std::optional<BufferAccess> access = bufferAccess(function, inst)) {
    positions.push_back(access->descriptor);
    if (access->scalarOffset != 0)
      positions.push_back(access->scalarOffset);
  } else if (inst.opcode == G_INTRINSIC && has(inst.intrinsic(), IntrinsicFlag::ToLds)) {
    // A buffer's descriptor and scalar offset. The LDS address must be uniform already.
    if (function.type(inst.source(1)).bits() == 128)
      positions.append({{1, inst.operandCount - 3}});
  } else if (inst.opcode == G_INTRINSIC && has(inst.intrinsic(), IntrinsicFlag::Image)) {
    // The descriptors are the only arguments this wide, apart from a store's data.
    for (unsigned i = inst.defCount + 2; i < inst.operandCount; ++i)
      if (function.type(inst[i].value()).bits() >= 128)
        positions.push_back(i);
  }
  return positions;
}

} // namespace swell
