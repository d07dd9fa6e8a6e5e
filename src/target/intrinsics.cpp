#include "target/intrinsics.h"

namespace swell {

const IntrinsicInfo& info(Intrinsic id) {
  using enum IntrinsicFlag;
  static constexpr IntrinsicInfo kIntrinsics[] = {
#define SWELL_INTRINSIC(id, name, ...) {"llvm.amdgcn." name, Flags<IntrinsicFlag>(__VA_ARGS__)},
#include "target/intrinsics.def"
  };
  return kIntrinsics[static_cast<unsigned>(id)];
}

static unsigned bufferForm(Intrinsic id) {
  return (static_cast<unsigned>(id) - static_cast<unsigned>(Intrinsic::RawBufferLoad)) % 4;
}

Intrinsic rawBufferForm(Intrinsic id) {
  return static_cast<Intrinsic>(static_cast<unsigned>(id) - bufferForm(id));
}

bool isStructuredBuffer(Intrinsic id) {
  return bufferForm(id) >= bufferForm(Intrinsic::StructBufferLoad);
}

} // namespace swell
