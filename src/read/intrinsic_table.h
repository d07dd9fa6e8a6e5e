// The intrinsics that swell knows, by name: their signatures, and what each is translated to.
#pragma once

#include "read/ir_module.h"
#include "target/intrinsics.h"

namespace swell {

enum class IntrinsicAction : uint8_t {
  Target,  ///< G_INTRINSIC.
  Generic, ///< The opcode, on the arguments that are not immediates.
  Float,   ///< The same, by way of f32 for bfloat.
  CountZeros,
  MultiplyAdd,
  RoundToInteger,
  Saturate,
  Frexp,
  Modf,
  SinCos,
  Classify,
  Reduce,
  Subvector,
  Reverse,
  Steps,
  FirstElementSet,
  Copy,
  Move,
  Fill,
  MaskedLoad,
  MaskedStore,
  Identity, ///< Its result is its first argument.
  Ignore,   ///< A hint. Any result is undefined.
  Lifetime,
  IsConstant,
  ObjectSize,
  ReadRegister,
};

struct IntrinsicRule {
  std::string_view name; ///< After "llvm.".
  std::string_view signature;
  IntrinsicAction action;
  Opcode opcode{};
};

/// One of a module's intrinsics. It is looked up at its first call, and its signature is checked
/// again only when the types change.
struct IntrinsicUse {
  std::string_view name;
  const IntrinsicRule* rule = nullptr;
  Operand target; ///< For G_INTRINSIC.
  std::string signature;
  std::vector<const IrType*> checkedTypes; ///< The result's, then the arguments'.
  uint32_t immediates = 0;                 ///< A bit for each argument that must be a constant.
};

/// Fills in the rule, target and signature for `use.name`. False if there is no such intrinsic.
bool lookUpIntrinsic(IntrinsicUse& use, const Subtarget& target);
/// The same, but it throws.
void findIntrinsic(IntrinsicUse& use, const Subtarget& target, SourceLocation location);

/// The name of a G_INTRINSIC's intrinsic, with any image dimension but no types.
std::string intrinsicName(Operand intrinsic);

/// Throws if the intrinsic is unknown, the processor lacks it, or the types do not fit it.
void checkIntrinsic(IntrinsicUse& use, const Subtarget& target, const IrType* result,
                    std::span<const IrValue> arguments, SourceLocation location);

} // namespace swell
