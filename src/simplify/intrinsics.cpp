// Rules for the target's intrinsics.
#include "simplify/simplifier.h"

#include "analysis/pointers.h"
#include "target/intrinsics.h"

namespace swell {

Value Simplifier::foldIntrinsic(const Operation& operation) {
  switch (Intrinsic id = operation.sources[0].intrinsic()) {
  case Intrinsic::Wavefrontsize:
    return function.constant(operation.type, function.target.waveSize());
  case Intrinsic::Readfirstlane: {
    const Inst& def = function.def(operation[1]);
    bool isUniform =
        def.opcode == Opcode::G_CONSTANT || (def.isIntrinsic(id) && def.block == block);
    return isUniform ? operation[1] : Value();
  }
  case Intrinsic::MbcntHi:
    return function.target.waveSize() == 32 ? operation[2] : Value();
  case Intrinsic::IsShared:
  case Intrinsic::IsPrivate: {
    ObjectAddress address = objectAddressOf(function, operation[1]);
    if (!address.object || address.offset != 0)
      return {};
    AddressSpace space = type(address.object->result()).addressSpace();
    AddressSpace asked = id == Intrinsic::IsShared ? AddressSpace::Local : AddressSpace::Private;
    return function.constant(operation.type, space == asked);
  }
  default:
    return {};
  }
}

} // namespace swell
