// The values that the hardware gives a kernel or shader, and that it hands on to its callees.
#pragma once

#include "mir/generic_builder.h"

namespace swell {

constexpr unsigned kWorkItemIdBits = 10;

unsigned inputDwords(Input input);

/// Where a callable function finds an input. The three work-item IDs share one register.
Operand inputRegister(Input input);

/// The inputs that a call must pass. A callee that is not known may read any.
Flags<Input> inputsOfCallee(const Module& module, GlobalId callee);

/// The inputs that a function's own instructions need.
Flags<Input> directInputs(const Function& function);

/// Adds the inputs that a kernel or shader always has, and takes away those that it cannot have.
void completeInputs(Function& function);

/// Gives each input its register, and chooses those of the scratch descriptor. A shader's own
/// arguments and results take that many SGPRs.
void placeInputs(Function& function, unsigned argumentSgprs = 0, unsigned resultSgprs = 0);

/// A function's inputs, as values.
class InputValues {
public:
  /// Copies from its register each input that is `wanted`.
  InputValues(GenericBuilder& builder, Flags<Input> wanted);

  /// The result of an intrinsic that reads an input.
  Value read(Intrinsic id);
  /// An input as a callee expects it.
  Value pass(Input input);
  Value kernelArguments() const {
    return values_[static_cast<unsigned>(Input::KernargSegmentPointer)];
  }

private:
  Value& value(Input input) { return values_[static_cast<unsigned>(input)]; }
  Value workItemId(unsigned dimension);
  Value workGroupId(Input input);

  GenericBuilder& builder_;
  Function& function_;
  std::array<Value, kInputCount> values_;
};

/// Replaces the intrinsics that read inputs, which only MIR from elsewhere still has.
void lowerInputIntrinsics(Function& function);

/// Before GFX9, ROCm's trap handler expects the queue's address in s[0:1].
void passQueueToTraps(Function& function);

/// Before GFX9 the LDS and scratch apertures are in memory. This replaces the legalizer's
/// copies of the registers that later processors have by loads of them.
void loadApertures(Function& function);

} // namespace swell
