// The facts about each input that both choosing the inputs and reading them need.
#pragma once

#include "mir/function.h"
#include "mir/module.h"
#include "target/intrinsics.h"

#include <algorithm>

namespace swell {

constexpr Type kConstantPointer = Type::pointer(AddressSpace::Constant);
constexpr Input kWorkItemIds[] = {Input::WorkItemIdX, Input::WorkItemIdY, Input::WorkItemIdZ};

struct InputInfo {
  Input input;
  Intrinsic reader;
  Type type;
  Register inCallee;
};

inline constexpr InputInfo kInputs[] = {
    {Input::ImplicitBufferPointer, Intrinsic::ImplicitBufferPtr, kConstantPointer, reg::kNone},
    {Input::DispatchPointer, Intrinsic::DispatchPtr, kConstantPointer, reg::sgpr(4)},
    {Input::QueuePointer, Intrinsic::QueuePtr, kConstantPointer, reg::sgpr(6)},
    {Input::KernargSegmentPointer, Intrinsic::KernargSegmentPtr, kConstantPointer, reg::kNone},
    {Input::ImplicitArgumentPointer, Intrinsic::ImplicitargPtr, kConstantPointer, reg::sgpr(8)},
    {Input::DispatchId, Intrinsic::DispatchId, s64, reg::sgpr(10)},
    {Input::WorkGroupIdX, Intrinsic::WorkgroupIdX, s32, reg::sgpr(12)},
    {Input::WorkGroupIdY, Intrinsic::WorkgroupIdY, s32, reg::sgpr(13)},
    {Input::WorkGroupIdZ, Intrinsic::WorkgroupIdZ, s32, reg::sgpr(14)},
    {Input::WorkItemIdX, Intrinsic::WorkitemIdX, s32, reg::vgpr(31)},
    {Input::WorkItemIdY, Intrinsic::WorkitemIdY, s32, reg::vgpr(31)},
    {Input::WorkItemIdZ, Intrinsic::WorkitemIdZ, s32, reg::vgpr(31)},
};

inline const InputInfo& describe(Input input) {
  return *std::ranges::find(kInputs, input, &InputInfo::input);
}

inline const InputInfo* inputReadBy(Intrinsic id) {
  const InputInfo* found = std::ranges::find(kInputs, id, &InputInfo::reader);
  return found == std::end(kInputs) ? nullptr : found;
}

inline bool readsInput(const Inst& inst) {
  return inst.opcode == Opcode::G_INTRINSIC && has(inst.intrinsic(), IntrinsicFlag::Input);
}

/// Where code finds the queue, and before GFX9 the apertures: from code object version 5 in the
/// hidden arguments, and before that through the queue's own pointer.
inline Input queueInput(const Function& function) {
  return function.module.codeObjectVersion < 5 ? Input::QueuePointer
                                               : Input::ImplicitArgumentPointer;
}

/// From GFX9 the trap handler can find the queue by itself.
inline bool passesQueueToTraps(const Subtarget& target) {
  return target.os == Os::Hsa && !target.atLeast(Generation::Gfx9);
}

} // namespace swell
