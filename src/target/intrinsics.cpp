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

} // namespace swell
